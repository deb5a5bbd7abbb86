"""Bounded least squares from several starts, for any problem that gives its normal equations."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from pbrpy._base.extras import require
from pbrpy.fitting.samples import Samples
from pbrpy.models.parameters import Doubles, Parameter

# Each start is optimised on this many samples, and only the best is refined on all.
_COARSE_SAMPLES = 2048
_COARSE_TOLERANCE, _TOLERANCE = 3e-3, 1e-6
_MAX_STEPS = 200


class LeastSquares(Protocol):
    def cost(self, x: Doubles) -> float: ...

    def normal_equations(self, x: Doubles) -> tuple[Doubles, Doubles]: ...


_Problem = TypeVar("_Problem", bound=LeastSquares)


class Solution(NamedTuple):
    x: Doubles
    cost: float
    curvature: Doubles  # JᵀJ
    converged: bool


def each_unknown(chosen: Sequence[Parameter], values: Sequence[object]) -> Doubles:
    """Repeats each parameter's entry for each of its channels."""
    return np.repeat(np.array(values, np.float64), [p.width for p in chosen], 0)


def _descend(
    problem: LeastSquares, start: Doubles, chosen: Sequence[Parameter], tolerance: float
) -> Solution:
    """SciPy's trust-region method, on one more row than there are unknowns.

    Rotating the residuals so that they lie along the first axis changes no step, and leaves a
    Jacobian that follows from the normal equations. SciPy then factors that, not millions of rows.
    """

    def residuals(x: Doubles) -> Doubles:
        return np.append(math.sqrt(problem.cost(x)), np.zeros(len(x)))

    def jacobian(x: Doubles) -> Doubles:
        curvature, gradient = problem.normal_equations(x)
        if not np.isfinite(curvature).all():
            raise ValueError(f"the model is NaN or infinite near {x.tolist()}; narrow bounds=")
        along = gradient / (math.sqrt(problem.cost(x)) or 1.0)
        sizes = np.sqrt(np.diag(curvature))
        sizes[sizes == 0] = 1
        values, vectors = np.linalg.eigh(
            (curvature - np.outer(along, along)) / np.outer(sizes, sizes)
        )
        return np.vstack([along, np.sqrt(np.maximum(values, 0))[:, None] * vectors.T * sizes])

    if not math.isfinite(problem.cost(start)):
        return Solution(start, math.inf, np.zeros((len(start),) * 2), converged=False)
    found = require("scipy.optimize", "fit").least_squares(
        residuals,
        start,
        jacobian,
        bounds=each_unknown(chosen, [(p.low, p.high) for p in chosen]).T,
        x_scale=np.diff(each_unknown(chosen, [p.usual_range() for p in chosen]))[:, 0],
        ftol=tolerance,
        xtol=tolerance / 30,
        gtol=1e-12,
        max_nfev=_MAX_STEPS,
    )
    return Solution(found.x, 2 * found.cost, found.jac.T @ found.jac, found.status > 0)


def spread_starts(chosen: Sequence[Parameter], count: int, seed: int) -> Doubles:
    """A Latin hypercube over the usual ranges."""
    low, high = each_unknown(chosen, [p.usual_range() for p in chosen]).T
    rng = np.random.default_rng(seed)
    strata = rng.permuted(np.tile(np.arange(count), (len(chosen), 1)), axis=1)
    shares = each_unknown(chosen, (strata + rng.random(strata.shape)) / max(count, 1)).T
    return np.asarray(low + shares * (high - low))


def _starts(chosen: Sequence[Parameter], count: int, seed: int) -> Doubles:
    """The model's own values, then some that are spread out."""
    low, high = each_unknown(chosen, [p.usual_range() for p in chosen]).T
    own = np.concatenate([np.clip(p.value, p.low, p.high) for p in chosen])
    # A start on a bound would take many steps to leave it.
    bounds = each_unknown(chosen, [(p.low, p.high) for p in chosen]).T
    own = np.clip(own, bounds[0] + 0.02 * (high - low), bounds[1] - 0.02 * (high - low))
    return np.vstack([own, spread_starts(chosen, count - 1, seed)])


def _subsample(samples: Samples, seed: int) -> Samples:
    """Some of all, and the brightest, which may be all that there is of a sharp highlight."""
    count, bright = len(samples.values), _COARSE_SAMPLES // 16
    some = np.random.default_rng(seed).integers(count, size=_COARSE_SAMPLES - bright)
    brightest = np.argpartition(samples.values[:, 1] * samples.cosine[:, 0], -bright)[-bright:]
    return samples.take(np.concatenate([some, brightest]))


def minimize(
    make_problem: Callable[[Samples], _Problem],
    samples: Samples,
    chosen: Sequence[Parameter],
    starts: int,
    seed: int,
    search: Callable[[Samples, Doubles], Doubles] | None = None,
) -> tuple[Solution, _Problem]:
    """The best solution for the samples, and the problem that it solves.

    search: a faster way from some samples and the starts to the best of their ends.
    """
    problem = make_problem(samples)
    candidates = _starts(chosen, starts, seed)
    start = candidates[0]
    if starts > 1:
        some = _subsample(samples, seed) if len(samples.values) > 2 * _COARSE_SAMPLES else samples
        if search:
            start = search(some, candidates)
        else:
            coarse = make_problem(some)
            ends = [_descend(coarse, x, chosen, _COARSE_TOLERANCE) for x in candidates]
            start = min(ends, key=lambda solution: solution.cost).x
    return _descend(problem, start, chosen, _TOLERANCE), problem
