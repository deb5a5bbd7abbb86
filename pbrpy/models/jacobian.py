"""Derivatives by fourth-order differences of the kernel, so that no formula is written twice."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from pbrpy._base import masks
from pbrpy._base.arguments import FloatArray, real_array
from pbrpy.models import parameters
from pbrpy.models.parameters import Differentiable, Doubles, Parameter

# Row k differentiates at the k-th of five evenly spaced nodes (Fornberg 1988).
_WEIGHTS = (
    np.array(
        [
            [-25, 48, -36, 16, -3],
            [-3, -10, 18, -6, 1],
            [1, -8, 0, 8, -1],
            [-1, 6, -18, 10, 3],
            [3, -16, 36, -48, 25],
        ]
    )
    / 12
)
# Shares of a parameter's scale that balance truncation against rounding. GL has only float32.
_STEP, _GL_STEP = 2e-4, 2e-2


def _stencil(model: Differentiable, parameter: Parameter, x: Doubles) -> tuple[Doubles, Doubles]:
    """Five nodes around each x that straddle no kink, and their weights: (..., 5) each."""
    edges = parameters.smooth_pieces(model, parameter)
    piece = np.clip(np.searchsorted(edges, np.round(x, 12), "right") - 1, 0, len(edges) - 2)
    low, high = edges[piece], edges[piece + 1]
    x = np.clip(x, low, high)
    share = _STEP if "cpu" in model.backends else _GL_STEP
    step = np.minimum(share * parameters.scale(model, parameter.name, x), (high - low) / 5)
    before = np.clip(2, 4 - np.floor((high - x) / step), np.floor((x - low) / step)).astype(int)
    nodes = x[..., None] + step[..., None] * (np.arange(5) - before[..., None])
    return np.clip(nodes, parameter.low, parameter.high), _WEIGHTS[before] / step[..., None]


def _derivative(
    model: Differentiable,
    parameter: Parameter,
    channel: int,
    evaluate: Callable[[Differentiable], FloatArray],
) -> Doubles:
    nodes, weights = _stencil(model, parameter, parameter.value[..., channel])

    def f_at(node: int) -> Doubles:
        value = parameter.value.copy()
        value[..., channel] = nodes[..., node]
        changed = model.replace(**{parameter.name: parameter.argument(value)})
        return np.asarray(evaluate(changed), np.float64)

    # The weights sum to 0, and taking one value from all makes a constant's derivative exact.
    first = f_at(0)
    terms = (
        (f_at(k) - first) * weights[..., k, None] for k in range(1, 5) if weights[..., k].any()
    )
    return np.asarray(sum(terms, np.zeros_like(first)))


def _as_float64(name: str, direction: ArrayLike) -> Doubles:
    return np.asarray(real_array(name, masks.filled(direction)), np.float64)


def jacobian(
    model: Differentiable,
    n: ArrayLike,
    v: ArrayLike,
    l: ArrayLike,
    params: str | Iterable[str],
    tangent: ArrayLike | None,
) -> dict[str, Doubles]:
    """See `Model.jacobian`."""
    given = {"n": n, "v": v, "l": l} | ({} if tangent is None else {"tangent": tangent})
    n, v, l, *rest = (_as_float64(name, direction) for name, direction in given.items())

    def evaluate(changed: Differentiable) -> FloatArray:
        return changed.eval(n, v, l, tangent=rest[0] if rest else None)

    derivatives = {}
    for parameter in parameters.choose(model, params):
        columns = [_derivative(model, parameter, k, evaluate) for k in range(parameter.width)]
        derivatives[parameter.name] = parameter.argument(np.stack(columns, -1))
    if any(map(masks.is_masked_array, given.values())):
        f = model.eval(**given)
        mask = np.ma.getmaskarray(f)
        for name, slope in derivatives.items():
            full = np.broadcast_to(mask[..., None] if slope.ndim > f.ndim else mask, slope.shape)
            derivatives[name] = np.ma.array(slope, mask=full.copy())
    return derivatives
