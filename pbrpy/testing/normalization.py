"""Do a distribution's microfacets cover their surface exactly once?"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from pbrpy._base.arguments import FloatArray, bounded_array, described, number, real_array
from pbrpy.models.model import Model
from pbrpy.testing.results import CheckResult, factor, numbers, paragraphs, require, table


def _cosines() -> FloatArray:
    """Crowded toward the peak, and exact in float32 so that a shader sees the same nodes."""
    nodes = np.concatenate([1 - np.geomspace(2.0**-24, 0.5, 4096), np.linspace(1e-4, 1, 2048)])
    return np.unique(nodes.astype(np.float32)).astype(np.float64)


def _integral(values: FloatArray, cosines: FloatArray) -> float:
    return 2 * np.pi * float(np.trapezoid(values, cosines))


def _failure(name: str, arguments: list[float], d: FloatArray, x: FloatArray) -> CheckResult:
    integral = _integral(d * x, x)
    where = "".join(f", at alpha = {alpha:g}" for alpha in arguments)
    invalid = ~np.isfinite(d) | (d < 0)
    row = np.flatnonzero(invalid)[-1] if invalid.any() else -1
    if invalid.any():
        summary, advice = f"D is {d[row]:.4g} at n·h = {x[row]:.9g}", ""
    elif integral == 0:
        summary, advice = "D is 0 everywhere", ""
    else:
        size = f"too {'large' if integral > 1 else 'small'} by {factor(integral)}"
        summary = f"D n·h integrates to {integral:.4g} and not 1, so D is {size}"
        if abs(_integral(d, x) - 1) < 1e-3:
            advice = "Likely cause: D itself integrates to 1, but it is D n·h that must."
        elif integral < 1 and d[-1] == d[-8]:
            advice = "Its peak is flat. If the lobe is narrow, look for a floor on its denominator."
        else:
            advice = ""
    rows = {
        "checked": name,
        "value": f"D = {numbers(d[row])} at n·h = {x[row]:.9g}",
        "reproduce": f"distribution({', '.join(map(repr, [x[row].item(), *arguments]))})",
    }
    return CheckResult("normalized", "fail", summary + where, paragraphs(advice, table(rows)))


def assert_normalized(
    distribution: Callable[..., ArrayLike],
    alpha: ArrayLike | None = (0.1, 0.2, 0.4, 0.7, 1.0),
    *,
    tolerance: float = 0.01,
) -> CheckResult:
    """Checks that D(n·h) n·h integrates to 1 over the hemisphere, for each `alpha`.

    `distribution(n_dot_h, alpha)` takes arrays, as `pbrpy.terms.d_ggx` and a `glsl_function` do.
    `alpha` is whatever sets its width, a roughness or an exponent too; with None it is left out.
    """
    __tracebackhide__ = True
    if isinstance(distribution, Model) or not callable(distribution):
        raise TypeError(
            f"distribution must be a function D(n_dot_h, alpha), not {described(distribution)}"
        )
    tolerance = number("tolerance", tolerance, 0, 1)
    widths = [] if alpha is None else bounded_array("alpha", alpha, 0, 1e30).ravel().tolist()
    if alpha is not None and not widths:
        raise ValueError("alpha is empty, so there is nothing to check")
    x, worst = _cosines(), 0.0
    for arguments in [[width] for width in widths] or [[]]:
        with np.errstate(all="ignore"):
            d = real_array("the distribution's result", distribution(x, *arguments))
            if d.shape not in ((), x.shape):
                raise ValueError(f"the distribution gave shape {d.shape} for n·h of {x.shape}")
            d = np.broadcast_to(d.astype(np.float64), x.shape)
            error = abs(_integral(d * x, x) - 1)
            if not error <= tolerance or d.min() < 0:
                name = getattr(distribution, "__name__", repr(distribution))
                require(_failure(name, arguments, d, x))
        worst = max(worst, error)
    return CheckResult("normalized", "pass", f"D n·h integrates to 1, within {worst:.1e}")
