"""The inputs of one check: directions, each with a member of the stack and a set of parameters."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import FloatArray, flag
from pbrpy.models.model import Model
from pbrpy.models.stacks import name_of, pick, values_of
from pbrpy.testing.inputs import Directions, dot, generator, half_vector, lit_directions
from pbrpy.testing.results import backend_of, device, table, title
from pbrpy.testing.stacks import subscript
from pbrpy.testing.tolerance import Evaluate

# Values for "roughness" and "metallic". The empty variation is the model as it was given.
Variation = dict[str, float]

VARIATIONS: tuple[Variation, ...] = (
    {"roughness": 0.05},
    {"roughness": 0.1},
    {"roughness": 0.7},
    {"metallic": 0.4},
)
DEFAULT_MIN_COSINE = 0.01

_SAMPLES, _FEWEST_SAMPLES = 4096, 32
_STACK_SAMPLES = 1 << 15


def keywords(model: Model, variation: Variation) -> dict[str, float]:
    return {str(name_of(model, role)): value for role, value in variation.items()}


def _accepts(models: Sequence[Model], variation: Variation) -> bool:
    """Whether each model has such parameters, and one value that shows they mean the same."""
    for role in variation:
        values = [values_of(model).get(name_of(model, role) or "") for model in models]
        given = [value.item() for value in values if value is not None and value.shape == (1,)]
        if len(given) < len(models) or max(given) - min(given) > 1e-6 or not 0 <= given[0] <= 1:
            return False
    try:
        for model in models:
            model.replace(**keywords(model, variation))
    except (ValueError, TypeError):  # A shader may declare a narrower range, or a bool.
        return False
    return True


def variations(
    models: Sequence[Model], vary: bool, offered: Sequence[Variation] = VARIATIONS
) -> list[Variation]:
    return [{}, *(each for each in offered if flag("vary", vary) and _accepts(models, each))]


def assignments(values: dict[str, Any]) -> str:
    return ", ".join(
        f"{name}={value!r}" if name.isidentifier() else f"**{{{name!r}: {value!r}}}"
        for name, value in values.items()
    )


def evaluate(model: Model, directions: Directions, backend: str = "auto") -> FloatArray:
    return model.eval(*directions[:3], tangent=directions.tangent, backend=backend)  # type: ignore[arg-type]


def _vector(direction: FloatArray) -> str:
    """With the fewest digits that give the same float32."""
    return f"({', '.join(map(str, direction))})"


@dataclass(frozen=True)
class Trial:
    """Row i takes `directions[i]`, model `members[i]` of the stack, and `variations[cases[i]]`."""

    directions: Directions
    shape: tuple[int, ...]
    members: NDArray[np.intp]
    variations: list[Variation]
    cases: NDArray[np.intp]

    @classmethod
    def draw(
        cls,
        shape: tuple[int, ...],
        variations: list[Variation],
        seed: int,
        min_cosine: float = DEFAULT_MIN_COSINE,
        sampler: Callable[[int, float, np.random.Generator], Directions] = lit_directions,
        most: int = _SAMPLES,
    ) -> Self:
        size = math.prod(shape)
        each = min(max(max(most, _STACK_SAMPLES) // size, _FEWEST_SAMPLES), most)
        cases, members = np.divmod(np.arange(len(variations) * size * each) // each, size)
        drawn = sampler(len(cases), min_cosine, generator(seed))
        return cls(drawn, shape, members, variations, cases)

    def take(self, rows: NDArray[Any]) -> Self:
        directions = self.directions.take(rows)
        return replace(
            self, directions=directions, members=self.members[rows], cases=self.cases[rows]
        )

    def _by_case(self, model: Model) -> Iterator[tuple[Model, NDArray[np.intp]]]:
        for case, variation in enumerate(self.variations):
            rows = np.flatnonzero(self.cases == case)
            if rows.size:
                varied = model.replace(**keywords(model, variation)) if variation else model
                yield pick(varied, self.shape, self.members[rows]), rows

    def bind(self, model: Model, backend: str = "auto", method: str = "eval") -> Evaluate:
        """Evaluates each row with its own parameters. A lone value stays a shader's uniform."""
        cases = list(self._by_case(model))
        options = {"backend": backend} if method == "eval" else {}

        def run(directions: Directions) -> FloatArray:
            values = np.empty(directions.n.shape)
            for varied, rows in cases:
                n, v, l, tangent = directions.take(rows)
                values[rows] = getattr(varied, method)(n, v, l, tangent=tangent, **options)
            return values

        return run

    def flatten(self, model: Model) -> Model:
        """One model that has each row's parameters."""
        flat = pick(model, self.shape, self.members)
        changes = {}
        for role in {role for variation in self.variations for role in variation}:
            name = str(name_of(model, role))
            given = values_of(model)[name].item()
            changes[name] = np.array([v.get(role, given) for v in self.variations])[self.cases]
        return flat.replace(**changes) if changes else flat

    def worst(self, badness: FloatArray, limit: float = 1.0) -> tuple[int, int]:
        """The row and channel to show. One at the parameters given comes before a variation's."""
        given = np.where(self.cases[:, None] == 0, badness, 0)
        chosen = given if given.max() > limit else badness
        row, channel = np.unravel_index(np.argmax(chosen), chosen.shape)
        return int(row), int(channel)

    def settings(self, model: Model, rows: Any) -> str:
        """The variations among these rows: "roughness=0.05 and at roughness=0.1"."""
        cases = np.unique(self.cases[rows])
        return " and at ".join(assignments(keywords(model, self.variations[c])) for c in cases if c)

    def only_when_varied(self, model: Model, bad: NDArray[np.bool_]) -> str:
        if bad[self.cases == 0].any():
            return ""
        return (
            f"It passes at the parameters given, and fails at {self.settings(model, bad)}. "
            "vary=False checks only those given."
        )

    def evidence(
        self, model: Model, row: int, values: dict[str, str], *backends: str, method: str = "eval"
    ) -> str:
        """The input of one row, `values`, the device, and a line that evaluates it again."""
        given = self.directions.take(row)
        exact = given.exact()
        n_dot_v, n_dot_l = (dot(exact.n, d).item() for d in (exact.v, exact.l))
        where = f"n·v = {n_dot_v:.3g}, n·l = {n_dot_l:.3g}"
        if np.any(given.v + given.l):
            tilt = math.hypot(*np.cross(exact.n, half_vector(exact)))
            where += f", h is {math.degrees(math.asin(min(tilt, 1))):.3g}° from n"
        changes = assignments(keywords(model, self.variations[self.cases[row]]))
        index = subscript(model, self.shape, int(self.members[row]))
        where += f", with {changes}" * bool(changes) + f", model {index} of the stack" * bool(index)

        backends = tuple(backend_of(model, backend) for backend in backends)
        call = "model" + f".replace({changes})" * bool(changes) + f".{method}"
        arrays = f"*np.float32([{', '.join(map(_vector, given[:3]))}])"
        chosen = f", backend={backends[-1]!r}" * (len(model.backends) > 1)
        line = f"{call}({arrays}, tangent={_vector(given.tangent)}{chosen}){index}"
        devices = " and ".join(map(device, backends))
        rows = {"checked": title(model), "worst input": where, **values, "device": devices}
        return table({**rows, "reproduce": line})
