"""A square grid of weights, as the table from which shaders/math/quadtree.h draws cells."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.kernel import Rows


def _share(part: NDArray[Any], whole: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.divide(part, whole, out=np.full(part.shape, 0.5), where=whole > 0))


def quadtree(weights: NDArray[Any]) -> Rows:
    """The side is a power of two, and at least 2. Levels go from the root down, row by row."""
    table = np.zeros((weights.size // 3, 4), np.float32)
    while len(weights) > 1:
        halves = weights[::2] + weights[1::2]
        whole = halves[:, ::2] + halves[:, 1::2]
        level = table[whole.size // 3 :][: whole.size]
        level[:, 0] = _share(halves[:, ::2], whole).ravel()
        level[:, 1:3] = _share(weights[::2], halves).reshape(-1, 2)
        weights = whole
    table.flags.writeable = False
    return table
