"""Chooses the items of a batch that deserve another search, and where it starts."""

import numpy as np
from numpy.typing import NDArray

from pbrpy.fitting.batched import Batch, Solutions
from pbrpy.fitting.samples import Floats

_MAX_STEPS = 100
# So many items get every start, and their residuals tell what noise a good fit leaves.
_PILOT_ITEMS = 256
# An item is searched again if its cost is this many of χ²'s deviations above that.
_DEVIATIONS = 2.5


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
