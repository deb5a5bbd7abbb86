"""What a fit found, and how far the data support it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy.fitting.optimizer import Solution, each_unknown
from pbrpy.fitting.problem import spans
from pbrpy.models import parameters
from pbrpy.models.model import Model
from pbrpy.models.parameters import Doubles, Parameter

# An eigenvalue of the unknowns' correlations below this is the error of float32 differences.
_MIN_EIGENVALUE = 2e-6
# A parameter whose whole scale changes the residuals by less than this is lost in rounding.
_MIN_SENSITIVITY = 2e-4
# A standard error above this share of the usual range says nothing of the value.
MAX_RELATIVE_ERROR = 0.25


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """The result of `pbrpy.fit`. `print` it for a summary."""

    model: Model
    values: dict[str, Any]
    """Each fitted parameter."""
    uncertainty: dict[str, Any]
    """Standard errors, which take the residuals for independent noise. Infinite if unbounded."""
    covariance: Doubles
    """Of the unknowns, in the order of `params`, with three rows for a colour."""
    undetermined: tuple[str, ...]
    """Parameters that the data say nothing of, alone or in some combination."""
    at_bounds: tuple[str, ...]
    """Parameters that ended on a bound, where a standard error is one-sided."""
    residuals: FloatArray
    """Model less data in the loss's terms, as `(..., 3)`. NaN for a sample that was left out."""
    rms: float
    converged: bool

    def __repr__(self) -> str:
        def shown(value: Any, digits: int) -> str:
            text = ", ".join(f"{x:.{digits}g}" for x in np.ravel(value).tolist())
            return f"({text})" if np.ndim(value) else text

        ending = "" if self.converged else ", not converged"
        lines = [f"Fit of {type(self.model).__name__}: rms residual {self.rms:.3g}{ending}"]
        for name, value in self.values.items():
            note = ", at a bound" if name in self.at_bounds else ""
            note = ", not determined by the data" if name in self.undetermined else note
            lines.append(f"  {name} = {shown(value, 4)} ± {shown(self.uncertainty[name], 2)}{note}")
        return "\n".join(lines)


def _covariance(curvature: Doubles, variance: float, insensitive: Any) -> Doubles:
    """σ² (JᵀJ)⁻¹, with an infinite variance for each unknown that a flat direction moves."""
    sizes = np.where(insensitive, np.inf, np.sqrt(np.diag(curvature)))
    values, vectors = np.linalg.eigh(curvature / np.outer(sizes, sizes))
    nonzero = values > _MIN_EIGENVALUE
    covariance = (
        (vectors[:, nonzero] / values[nonzero]) @ vectors[:, nonzero].T / np.outer(sizes, sizes)
    )
    covariance *= variance
    free = np.flatnonzero((vectors[:, ~nonzero] ** 2).sum(1) > 1e-3)
    covariance[free, free] = np.inf
    return np.asarray(covariance)


def summarize(
    model: Model,
    chosen: Sequence[Parameter],
    solution: Solution,
    residuals: FloatArray,
    count: int,
    signal: float,
) -> Fit:
    """`count` residuals had weight, and `signal` is their length were f wrong by its own size."""
    x, places = solution.x, list(zip(chosen, spans(chosen), strict=True))
    scales = np.concatenate([parameters.scale(model, p.name, x[span]) for p, span in places])
    usual = np.diff(each_unknown(chosen, [p.usual_range() for p in chosen]))[:, 0]
    insensitive = (
        np.sqrt(np.diag(solution.curvature)) * np.maximum(scales, usual)
        <= _MIN_SENSITIVITY * signal
    )
    covariance = _covariance(
        solution.curvature, solution.cost / max(count - len(x), 1), insensitive
    )
    if count <= len(x):  # No residual is left to tell the noise by.
        np.fill_diagonal(covariance, np.inf)
    errors = np.sqrt(np.diag(covariance))
    undetermined = errors > MAX_RELATIVE_ERROR * np.maximum(scales, usual)
    low, high = each_unknown(chosen, [(p.low, p.high) for p in chosen]).T
    bound = np.minimum(x - low, high - x) < 1e-4 * usual

    def by_name(vector: Doubles) -> dict[str, Any]:
        return {p.name: vector[span] if p.width > 1 else vector[span].item() for p, span in places}

    return Fit(
        model=model,
        values=by_name(x),
        uncertainty=by_name(errors),
        covariance=covariance,
        undetermined=tuple(p.name for p, span in places if undetermined[span].any()),
        at_bounds=tuple(p.name for p, span in places if bound[span].any()),
        residuals=residuals,
        rms=(solution.cost / count) ** 0.5,
        converged=solution.converged,
    )
