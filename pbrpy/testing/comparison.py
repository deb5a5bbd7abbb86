"""A model beside its reference, sample by sample."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import FloatArray, number
from pbrpy.models.material import Material
from pbrpy.models.measured import Measured
from pbrpy.models.model import Model
from pbrpy.testing.changes import Change, changed
from pbrpy.testing.results import brightness, factor, numbers, percent, title
from pbrpy.testing.sides import on_both_sides
from pbrpy.testing.stacks import shape_of
from pbrpy.testing.tolerance import Expected, float32_spread, measure, ratio, table_rounding
from pbrpy.testing.trial import Trial, evaluate, variations

LOST_PRECISION_ADVICE = (
    "In float32, 1 − (n·h)² cancels near the highlight's peak, as in D's usual "
    "(n·h)² (α² − 1) + 1. Take it as the squared length of cross(N, H)."
)


def _table_error(reference: Model) -> float:
    """glTF's sheen dims the base by an albedo that every engine must tabulate, often in 8 bits."""
    if not isinstance(reference, Material) or reference.layering != "gltf":
        return 0.0
    reference._check_textures()
    return 0.004 * float(np.max(reference.parameters["sheen_color"], initial=0))


@dataclass(frozen=True)
class Comparison:
    model: Model
    reference: Model
    backend: str
    trial: Trial
    actual: FloatArray
    expected: Expected
    rtol: float
    atol: float
    min_cosine: float
    accepted: tuple[Change, ...] = ()
    """The approximations that `expected` includes."""

    @classmethod
    @np.errstate(all="ignore")
    def run(
        cls,
        model: Model,
        reference: Model,
        rtol: float,
        atol: float,
        min_cosine: float,
        vary: bool,
        seed: int,
        backend: str,
    ) -> Self:
        limits = number("rtol", rtol, 0, 1) + _table_error(reference), number("atol", atol, 0, 1e30)
        shape = shape_of(model=model, reference=reference)
        lowest = number("min_cosine", min_cosine, 1e-4, 0.9)
        trial = Trial.draw(shape, variations([model, reference], vary), seed, lowest)
        if model._is_two_sided:
            trial = on_both_sides(trial, reference, seed, lowest)
        actual = trial.bind(model, backend)(trial.directions)
        expected = measure(trial.bind(reference), trial.directions)
        if reference._is_two_sided:
            expected = expected.refracted(trial.directions)
        if isinstance(reference, Measured):
            run = partial(evaluate, reference)
            rounding = table_rounding(
                actual - expected.values,
                expected.allowed(*limits),
                lambda rows: float32_spread(run, trial.directions.take(rows)),
            )
            expected = expected._replace(rounding=expected.rounding + rounding)
        return cls(model, reference, backend, trial, actual, expected, *limits, lowest)

    def accepting(self, changes: tuple[Change, ...]) -> Self:
        """Against the reference as these changes leave it, at the same tolerances."""
        reference = changed(changes, self.trial.flatten(self.reference))
        return replace(self, expected=measure(reference, self.trial.directions), accepted=changes)

    @cached_property
    def excess(self) -> FloatArray:
        """Above 1 where no float32 form of the reference would give the model's value."""
        return self.expected.excess(self.actual, self.rtol, self.atol)

    @cached_property
    def wrong(self) -> NDArray[np.bool_]:
        return np.asarray(self.excess.max(-1) > 1)

    @cached_property
    def relative_error(self) -> FloatArray:
        values = self.expected.values
        return ratio(self.actual - values, np.abs(values) + 1e3 * self.atol)

    @cached_property
    def lost(self) -> FloatArray:
        """The relative error where it takes cancellation to explain it, and elsewhere 0."""
        allowed = self.expected.allowed(self.rtol, self.atol)
        beyond = np.abs(self.actual - self.expected.values) > allowed
        return np.where(beyond & (self.excess <= 1), self.relative_error, 0)

    def lost_precision(self) -> str:
        """A phrase, or nothing if none is lost."""
        errors = []
        for case in np.unique(self.trial.cases[self.lost.any(-1)]):
            rows = self.trial.cases == case
            where = self.trial.settings(self.model, rows) or "the parameters given"
            error = self.lost[rows].max()
            errors.append(f"{percent(error) if error < 1 else factor(1 + error)} at {where}")
        return f"lost precision: the highlight errs by {', '.join(errors)}" if errors else ""

    def mismatch(self) -> str:
        at = self.trial.worst(self.excess)
        worst = brightness(self.actual[at], self.expected.values[at])
        return f"{percent(self.wrong.mean())} of the samples differ, and the worst is {worst}"

    def evidence(self, row: int, channel: int) -> str:
        allowed = self.expected.allowed(self.rtol, self.atol)[row, channel]
        values = {
            "value": numbers(self.actual[row]),
            "expected": f"{numbers(self.expected.values[row])} ± {allowed:.2g}",
            "reference": title(self.reference),
        }
        return self.trial.evidence(self.model, row, values, self.backend)
