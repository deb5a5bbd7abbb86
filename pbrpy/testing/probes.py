"""A model and its reference at settings and directions that isolate their parts."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import FloatArray
from pbrpy.models.model import Model
from pbrpy.models.stacks import name_of, pick, values_of
from pbrpy.testing.changes import Change, changed, changed_parts
from pbrpy.testing.comparison import Comparison
from pbrpy.testing.compensation import compensations
from pbrpy.testing.graph import Graph
from pbrpy.testing.inputs import Directions, around_z, dot, generator, local, reflect, unit
from pbrpy.testing.tolerance import measure
from pbrpy.testing.trial import evaluate, keywords

Setting = dict[str, Any]
"""A value for some roles, such as "roughness"."""

# What each way of moving a pair of directions leaves as it was. The first moves nothing.
MOVES: tuple[set[str], ...] = (
    set(),
    {"n·v", "n·l", "n·h", "v·h"},  # both, about n
    {"n·h", "v·h", "h"},  # both, about h
    {"n·h", "h"},  # apart, about a fixed h
    {"n·v", "n·l"},  # l, about n
    {"n·v", "n·l", "axes"},  # l, halfway round n, which no tangent can tell
    {"n·v", "n·h"},  # h, about n
    {"n·l", "n·h"},
    {"n·v", "v·h"},  # l, about v
    {"n·l", "v·h"},
)
ANCHORS = 144

# What a uniform with a role's value must have in its name. Earlier roles choose first.
_HINTS = {
    "coat_roughness": "(coat|cc).*r",
    "sheen_roughness": "(sheen|fuzz).*(rough|alpha)",
    "coat": "coat|cc",
    "sheen": "sheen|fuzz",
    "rotation": "rotat|angle",
    "anisotropy": "aniso",
    "film": "irid|film",
    "transmission": "transmi",
    "metallic": "metal",
    "roughness": "rough",
    "base_color": "colou?r|albedo",
}


def other(value: Any) -> Any:
    """A second value for a role, well away from this one."""
    if np.shape(value):
        return (0.3, 0.6, 0.9) if value[0] >= value[2] else (0.9, 0.6, 0.3)
    return 0.75 if value < 0.6 else 0.45


def _vectors(model: Model) -> dict[str, FloatArray]:
    return {name: np.ravel(value).astype(np.float64) for name, value in values_of(model).items()}


def shared_roles(model: Model, reference: Model) -> dict[str, str]:
    """The model's name for each role of the reference's that it was given the same value for."""
    mine, theirs, shared = _vectors(model), _vectors(reference), dict[str, str]()
    for role, hint in _HINTS.items():
        if not (name := name_of(reference, role)):
            continue
        value = theirs[name]
        equal = [
            key
            for key, own in mine.items()
            if key not in shared.values()
            and own.shape in (value.shape, (4,) * (value.size == 3))
            and np.allclose(own[:3], value, rtol=0, atol=1e-6)
        ]
        named = [key for key in equal if key == name_of(model, role)]
        named = named or [key for key in equal if re.search(hint, key.lower())]
        # Only an unusual value says by itself that two parameters are the same.
        if not named and np.any(value % 1) and not name_of(model, role):
            named = equal
        if len(named) == 1:
            shared[role] = named[0]
    return shared


def _about(axis: FloatArray, angle: FloatArray, vector: FloatArray) -> FloatArray:
    along = axis * dot(axis, vector)
    return along + (vector - along) * np.cos(angle) + np.cross(axis, vector) * np.sin(angle)


def _moved(v: FloatArray, l: FloatArray, angle: FloatArray) -> Iterator[tuple[FloatArray, ...]]:
    n, h = np.array([0.0, 0.0, 1.0]), unit(v + l)
    yield v, l
    yield _about(n, angle, v), _about(n, angle, l)
    yield _about(h, angle, v), _about(h, angle, l)
    aside = _about(unit(np.cross(h, np.add(v, (1e-3, 2e-3, 0)))), angle / 3, v)
    yield aside, reflect(aside, h)
    yield v, _about(n, angle, l)
    yield v, l * (-1, -1, 1)
    yield v, reflect(v, _about(n, angle, h))
    yield reflect(l, _about(n, angle, h)), l
    yield v, _about(v, angle, l)
    yield _about(l, angle, v), l


def _directions(found: Comparison, rng: np.random.Generator) -> Directions:
    """Each of `MOVES` in turn, of pairs that differed in the comparison and of others."""
    lowest = found.min_cosine
    v, l = local(found.trial.directions.exact())
    lit = l[:, 2] > 0
    rows = [rng.permutation(np.flatnonzero(some))[:48] for some in (lit & found.wrong, lit)]
    chosen = np.concatenate(rows)
    more_v = around_z(rng.uniform(lowest, 1, 16 * ANCHORS), rng)
    more_l = reflect(more_v, around_z(np.cos(1.3 * rng.random(len(more_v)) ** 2), rng))
    above = more_l[:, 2] > lowest
    v, l = (np.concatenate([d[chosen], e[above]])[:ANCHORS] for d, e in ((v, more_v), (l, more_l)))

    # A pair takes the widest of these turns that keeps it above the horizon.
    angles = rng.uniform(1, 3, (8, ANCHORS, 1)) * (-0.6) ** np.arange(8)[:, None, None]
    angles[-1] = 0
    tried = np.array([np.broadcast_arrays(*each, angles)[:2] for each in _moved(v, l, angles)])
    first = np.argmax(tried[..., 2].min(1) >= 0.999 * lowest, 1)
    pairs = np.take_along_axis(tried, first[:, None, None, :, None], 2)[:, :, 0]
    v, l = pairs[:, 0].reshape(-1, 3), pairs[:, 1].reshape(-1, 3)
    frame = np.broadcast_arrays((0, 0, 1), v, l, (1, 0, 0))
    return Directions(*(vectors.astype(np.float32) for vectors in frame))


@dataclass(frozen=True)
class Probes:
    """Arrays are (settings, moves × anchors, 3)."""

    settings: list[Setting]
    actual: FloatArray
    parts: Graph
    tolerance: FloatArray
    """Relative, and with all that float32 can explain."""
    rtol: float
    atol: float
    compensations: Sequence[Change]

    @property
    def noise(self) -> FloatArray:
        """How far the model's own values can be trusted."""
        return np.asarray(self.atol + (self.tolerance - self.rtol / 2) * np.abs(self.actual))

    def differs(self, expected: FloatArray) -> NDArray[np.bool_]:
        allowed = self.atol + self.tolerance * np.maximum(np.abs(expected), np.abs(self.actual))
        return np.asarray(np.abs(self.actual - expected) > allowed)

    @property
    def wrong(self) -> NDArray[np.bool_]:
        return self.differs(self.parts["total"])

    def take(self, settings: Any, rows: slice) -> Self:
        """Parts that evaluate the reference can be edited only if every setting is taken."""

        def some(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(some, value))
            if not isinstance(value, np.ndarray):
                return value
            return np.broadcast_to(value, (*self.actual.shape[:2], value.shape[-1]))[settings, rows]

        actual, tolerance = some(self.actual), some(self.tolerance)
        return replace(self, actual=actual, parts=self.parts.mapped(some), tolerance=tolerance)

    def with_actual(self, values: FloatArray) -> Self:
        return replace(self, actual=values[None])

    def given(self, **measured: FloatArray) -> Self:
        """With some parts as the model has them, so that one fault does not show twice."""
        return replace(self, parts=self.parts.fixed(measured))


class Bench:
    """The member of the stack and the variation at which a comparison was worst."""

    def __init__(self, found: Comparison) -> None:
        trial, self.found = found.trial, found
        row, _ = trial.worst(np.where(np.isfinite(found.actual), found.excess, 0))
        variation = trial.variations[trial.cases[row]]
        self.model, self.reference = (
            pick(each, trial.shape, trial.members[row]).replace(**keywords(each, variation))
            for each in (found.model, found.reference)
        )
        self.directions = _directions(found, generator(0))
        self._names = {
            role: name
            for role, name in shared_roles(self.model, self.reference).items()
            if self._takes(name)
        }
        self.given: Setting = {}
        for role in self._names:
            value = values_of(self.reference)[str(name_of(self.reference, role))].tolist()
            self.given[role] = tuple(value) if len(value) > 1 else value[0]
        self._measured: dict[tuple[Any, ...], FloatArray] = {}

    def _takes(self, name: str) -> bool:
        """A shader may declare an integer or a bool."""
        try:
            self.model.replace(
                **{name: np.full_like(values_of(self.model)[name], 0.5, float).squeeze()}
            )
        except (ValueError, TypeError):
            return False
        return True

    def settings(self, **choices: Sequence[Any]) -> list[Setting]:
        """Every combination, of the roles that both models have."""
        options = [list(dict.fromkeys(choices.get(r, [v]))) for r, v in self.given.items()]
        return [dict(zip(self.given, each, strict=True)) for each in itertools.product(*options)]

    def model_at(self, setting: Setting) -> Model:
        values, changes = values_of(self.model), {}
        for role, name in self._names.items():
            array = values[name].astype(np.float64)
            array[:3] = setting[role]  # A vec4 has opacity too.
            changes[name] = array.squeeze()
        return self.model.replace(**changes)

    def _metal(self, level: float, roughness: float, directions: Directions) -> FloatArray:
        setting = dict.fromkeys(self.given, 0.0) | {"base_color": level, "metallic": 1.0}
        setting |= {role: roughness for role in self.given if role.endswith("roughness")}
        return evaluate(self.model_at(setting), directions, self.found.backend)

    @cached_property
    def compensations(self) -> list[Change]:
        is_free = self.given.keys() >= {"base_color", "metallic", "roughness"}
        return compensations(self._metal) if is_free else []

    def _actual(self, setting: Setting) -> FloatArray:
        key = tuple(setting[role] for role in self._names)
        if key not in self._measured:
            model = self.model_at(setting)
            self._measured[key] = evaluate(model, self.directions, self.found.backend)
        return self._measured[key]

    def actual(self, settings: Sequence[Setting], **changes: Any) -> FloatArray:
        return np.array([self._actual(each | changes) for each in settings], np.float64)

    def probe(self, settings: list[Setting], changes: Sequence[Change] = ()) -> Probes:
        stacked = {}
        for role, given in self.given.items():
            rows = [np.broadcast_to(each[role], np.shape(given)) for each in settings]
            stacked[str(name_of(self.reference, role))] = np.array(rows, np.float64)[:, None]
        reference, found = self.reference.replace(**stacked), self.found
        values, rounding, cancellation = measure(changed((), reference), self.directions)
        tolerance = found.rtol + (rounding + cancellation) / (np.abs(values) + 1e-30)
        parts = changed_parts((*found.accepted, *changes), reference, self.directions.exact())
        actual = self.actual(settings)
        tolerance = np.broadcast_to(np.minimum(tolerance, 10), actual.shape)
        return Probes(
            settings, actual, parts, tolerance, found.rtol, found.atol, self.compensations
        )
