"""Does a model compute what its reference does?"""

from collections.abc import Collection

import numpy as np

from pbrpy._base.arguments import flag
from pbrpy.models.model import Model
from pbrpy.testing.approximations import checked_names
from pbrpy.testing.comparison import LOST_PRECISION_ADVICE, Comparison
from pbrpy.testing.diagnosis import explain
from pbrpy.testing.results import CheckResult, paragraphs, percent, require
from pbrpy.testing.search import accepting, clamp_of_peak
from pbrpy.testing.tolerance import DEFAULT_ATOL, DEFAULT_RTOL
from pbrpy.testing.trial import DEFAULT_MIN_COSINE


@np.errstate(all="ignore")
def check_matches(
    found: Comparison, accept: str | Collection[str] = (), *, strict: bool = False
) -> CheckResult:
    found = accepting(found, checked_names(accept))
    trial = found.trial
    if found.wrong.any():
        diagnosis = explain(found)
        details = paragraphs(
            diagnosis.details,
            f"{found.mismatch()}.",
            trial.only_when_varied(found.model, found.wrong),
            found.evidence(*trial.worst(found.excess)),
        )
        return CheckResult("matches", "fail", f"it {diagnosis.headline}", details, diagnosis.faults)
    accepted = "".join(f"; accepted: {change.cause}" for change in found.accepted)
    if found.lost.any():
        finding, advice = f"it has {found.lost_precision()}", LOST_PRECISION_ADVICE
        if clamp := clamp_of_peak(found):
            finding, advice = clamp.cause, f"To allow that, pass accept={[clamp.name]!r}."
        summary = f"the formula is right, but {finding}{accepted}"
        details = paragraphs(advice, found.evidence(*trial.worst(found.lost, 0)))
        return CheckResult("matches", "fail" if strict else "note", summary, details)
    largest = percent(found.relative_error.max())
    summary = f"{len(found.actual):,} samples agree with the reference, to {largest} at worst"
    return CheckResult("matches", "pass", summary + accepted)


def assert_matches(
    model: Model,
    reference: Model,
    *,
    accept: str | Collection[str] = (),
    rtol: float = DEFAULT_RTOL,
    atol: float = DEFAULT_ATOL,
    min_cosine: float = DEFAULT_MIN_COSINE,
    strict: bool = False,
    vary: bool = True,
    seed: int = 0,
    backend: str = "auto",
) -> CheckResult:
    """Checks `model`, in float32 on `backend`, against `reference` in float64.

    A sample may differ by `atol + rtol * |reference|`, plus what rounding its directions to float32
    does to the reference. Precision lost to cancellation in 1 − (n·h)² is returned as a note, and
    fails only if `strict`. With `vary`, a roughness or metallic that both models share is also
    tried at other values. A failure includes the diagnosis.

    accept: the names of approximations that the model may make, such as "hammon_visibility". The
        reference then makes them too, and the tolerances stay as they are.
    """
    __tracebackhide__ = True
    strict = flag("strict", strict)
    found = Comparison.run(model, reference, rtol, atol, min_cosine, vary, seed, backend)
    return require(check_matches(found, accept, strict=strict))
