"""Is a model the same with the eye and the light swapped?"""

import numpy as np

from pbrpy._base.arguments import number
from pbrpy.models.material import Material
from pbrpy.models.model import Model
from pbrpy.testing.inputs import Directions, dot
from pbrpy.testing.results import CheckResult, numbers, paragraphs, percent, require
from pbrpy.testing.stacks import shape_of
from pbrpy.testing.tolerance import DEFAULT_RTOL, measure
from pbrpy.testing.trial import Trial, variations


def _swapped(directions: Directions) -> Directions:
    """Light that passes through is seen from the other side."""
    n, v, l, tangent = directions
    side = np.sign(dot(n, l))
    return Directions(n * side, l, v, tangent)


@np.errstate(all="ignore")
def check_reciprocal(
    model: Model, *, rtol: float = DEFAULT_RTOL, vary: bool, seed: int, backend: str
) -> CheckResult:
    rtol = number("rtol", rtol, 0, 1)
    trial = Trial.draw(shape_of(model=model), variations([model], vary), seed, most=2048)
    run = trial.bind(model, backend)
    forward, backward = run(trial.directions), run(_swapped(trial.directions))
    # Each of the two values is rounded.
    expected = measure(trial.bind(model), trial.directions)
    expected = expected._replace(values=backward, rounding=2 * expected.rounding)
    excess = expected.excess(forward, rtol)
    bad = excess.max(-1) > 1
    if not bad.any():
        summary = f"swapping v and l changes none of {bad.size:,} samples"
        return CheckResult("reciprocal", "pass", summary)

    n, v, l, _ = trial.directions.exact()
    if expected.excess(forward * np.abs(dot(n, v) / dot(n, l)), rtol).max() <= 1:
        cause = (
            "Likely cause: it includes the cosine, since f / n·l is reciprocal. "
            "If that is meant, give Shader includes_cosine=True."
        )
    elif isinstance(model, Material):
        cause = "That is by design: a clearcoat or a sheen dims the base by the view alone."
    else:
        cause = (
            "Look for a term that takes n·v or n·l alone, such as Fresnel at n·v, "
            "or masking for one direction only."
        )
    at = trial.worst(excess)
    values = {"f(v, l)": numbers(forward[at[0]]), "f(l, v)": numbers(backward[at[0]])}
    return CheckResult(
        "reciprocal",
        "fail",
        f"swapping v and l changes {percent(bad.mean())} of the samples, "
        f"at worst from {forward[at]:.4g} to {backward[at]:.4g}",
        paragraphs(
            cause, trial.only_when_varied(model, bad), trial.evidence(model, at[0], values, backend)
        ),
    )


def assert_reciprocal(
    model: Model,
    *,
    rtol: float = DEFAULT_RTOL,
    vary: bool = True,
    seed: int = 0,
    backend: str = "auto",
) -> CheckResult:
    """Checks that f(n, v, l) = f(n, l, v), or f(−n, l, v) for light that passes through.

    The tolerance and `vary` are those of `assert_matches`.
    """
    __tracebackhide__ = True
    return require(check_reciprocal(model, rtol=rtol, vary=vary, seed=seed, backend=backend))
