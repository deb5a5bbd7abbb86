"""Searches from several starts, on the C kernels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pbrpy.fitting.batched import Batch, Items, Solutions
from pbrpy.fitting.optimizer import each_unknown
from pbrpy.fitting.samples import Floats, Samples
from pbrpy.models.model import Model
from pbrpy.models.parameters import Doubles, Parameter

_MAX_STEPS = 100
# So many items get every start, and their residuals tell what noise a good fit leaves.
_PILOT_ITEMS = 256
# An item is searched again if its cost is this many of χ²'s deviations above that.
_DEVIATIONS = 2.5


def best_end(
    model: Model, chosen: Sequence[Parameter], floor: float, samples: Samples, starts: Doubles
) -> Doubles:
    """For one problem. Each start is an item of a batch."""
    n, v, l, tangent, values, cosine, weights = samples
    tangent = np.zeros(3, np.float32) if tangent is None else tangent
    weights = np.ones(1, np.float32) if weights is None else np.sqrt(weights)
    arrays = n, v, l, tangent, values * cosine, weights
    items = Items._make(np.broadcast_to(a, (len(starts), *values.shape)) for a in arrays)
    batch = Batch(model, chosen, items, (len(starts),), floor=floor)
    ends = batch.descend(starts.astype(np.float32), _MAX_STEPS)
    best = np.lexsort([ends.cost, -ends.residual_count])[0]
    # Rounding to float32 may have carried a bound outward.
    low, high = each_unknown(chosen, [(p.low, p.high) for p in chosen]).T
    return np.asarray(np.clip(ends.x[best], low, high, dtype=np.float64))


def _search_again(batch: Batch, best: Solutions, rows: NDArray[np.intp], start: Floats) -> None:
    start = np.broadcast_to(start, (len(rows), best.x.shape[1]))
    found = batch.descend(start, _MAX_STEPS, rows)
    better = (found.cost < best.cost[rows]) & (found.residual_count >= best.residual_count[rows])
    for kept, new in zip(best, found, strict=True):
        kept[rows[better]] = new[better]


def minimize_each(batch: Batch, own: Floats, others: Floats, seed: int) -> Solutions:
    """Each item starts from its row of `own`. One that fits badly then tries more."""
    best = batch.descend(own, _MAX_STEPS)
    freedom = np.maximum(best.residual_count - own.shape[1], 1)
    pilot = np.flatnonzero(best.residual_count)
    if not len(others) or not len(pilot):
        return best
    pilot = np.random.default_rng(seed).choice(pilot, min(len(pilot), _PILOT_ITEMS), replace=False)
    for start in others:
        _search_again(batch, best, pilot, start)
    noise = np.median(best.cost[pilot] / freedom[pilot])
    limit = noise * (freedom + _DEVIATIONS * np.sqrt(2 * freedom))

    def from_neighbours(side: int) -> None:
        """The nearest item that fits well is the best start that there is, in a picture."""
        poor = np.flatnonzero(best.cost > limit)
        good = np.flatnonzero((best.cost <= limit) & (best.residual_count > own.shape[1]))
        if len(good):
            nearest = good.take(np.searchsorted(good, poor) + side, mode="clip")
            _search_again(batch, best, poor, best.x[nearest])

    from_neighbours(-1)
    for start in others:
        _search_again(batch, best, np.flatnonzero(best.cost > limit), start)
    from_neighbours(0)
    return best
