"""Every check of one model."""

from collections.abc import Collection
from dataclasses import replace

from pbrpy.models.model import Model
from pbrpy.testing.comparison import Comparison
from pbrpy.testing.energy import check_energy
from pbrpy.testing.finite import check_finite
from pbrpy.testing.matching import check_matches
from pbrpy.testing.precision import check_precision, in_single_precision
from pbrpy.testing.reciprocity import check_reciprocal
from pbrpy.testing.results import CheckResult
from pbrpy.testing.sampling import check_sampling
from pbrpy.testing.tolerance import DEFAULT_ATOL, DEFAULT_RTOL
from pbrpy.testing.trial import DEFAULT_MIN_COSINE


def _inherited(result: CheckResult) -> CheckResult:
    if result:
        return result
    return replace(result, status="note", summary=f"{result.summary}, like the reference")


def run_checks(
    model: Model,
    reference: Model | None = None,
    *,
    accept: str | Collection[str] = (),
    rtol: float = DEFAULT_RTOL,
    min_cosine: float = DEFAULT_MIN_COSINE,
    vary: bool = True,
    seed: int = 0,
    backend: str = "auto",
) -> list[CheckResult]:
    """The results "finite", "reciprocal", "energy", "sampling" and, with a reference, "matches".

    A shader that says `mediump`, or has precision="half", also gets "precision". Its other checks
    run in float32.

    A failed check does not raise. Two findings that fail an assertion are only notes here: the
    energy that textbook models gain at grazing views, and whatever gain or lack of reciprocity
    comes with matching the reference. `accept`, `rtol` and `min_cosine` are `assert_matches`'s.
    """
    precision = check_precision(model, vary=vary, seed=seed)
    model, matches = in_single_precision(model), []
    if reference is not None:
        limits = rtol, DEFAULT_ATOL, min_cosine
        found = Comparison.run(model, reference, *limits, vary, seed, backend)
        matches = [check_matches(found, accept)]
    reciprocal = check_reciprocal(model, vary=vary, seed=seed, backend=backend)
    if reference is not None and not reciprocal:
        is_own = check_reciprocal(reference, vary=vary, seed=seed, backend="auto")
        reciprocal = reciprocal if is_own else _inherited(reciprocal)
    physics = [reciprocal, check_energy(model, textbook_gain="note", backend=backend)]
    faithful = any(matches)
    return [
        check_finite(model, vary=vary, seed=seed, backend=backend),
        *(map(_inherited, physics) if faithful else physics),
        check_sampling(model, seed=seed, backend=backend),
        *precision,
        *matches,
    ]
