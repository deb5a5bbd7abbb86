"""A few points that stand for many when a picture is framed."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import FloatArray

_MOST_POINTS = 512
_CELLS = 64


@cache
def _directions() -> FloatArray:
    """The six axes and a Fibonacci spiral."""
    steps = np.arange(_MOST_POINTS - 6) + 0.5
    z, azimuth = 1 - 2 * steps / len(steps), steps * math.pi * (3 - math.sqrt(5))
    ring = np.sqrt(1 - z * z)
    spiral = np.stack([ring * np.cos(azimuth), ring * np.sin(azimuth), z], -1)
    return np.concatenate([np.eye(3), -np.eye(3), spiral], dtype=np.float32)


def _outer_cells(points: FloatArray) -> FloatArray:
    """The centres of the first and last occupied cell of each column of a grid."""
    x, y, z = (points * np.float32(_CELLS - 1e-3)).astype(np.int32)
    grid = np.zeros(_CELLS**3, bool)
    grid[(x * _CELLS + y) * _CELLS + z] = True
    columns = grid.reshape(-1, _CELLS)
    occupied = np.flatnonzero(columns.any(1))
    columns = columns[occupied]
    ends = columns.argmax(1), _CELLS - 1 - columns[:, ::-1].argmax(1)
    cells = np.concatenate([[*np.divmod(occupied, _CELLS), end] for end in ends], 1)
    return np.asarray((cells + 0.5) / _CELLS, np.float32)


def framing_hull(points: FloatArray, low: FloatArray, high: FloatArray) -> NDArray[np.float64]:
    """The outermost of `points`, which are (3, N) within a box, in each of many directions."""
    if points.shape[1] <= _MOST_POINTS:
        return np.array(points.T, np.float64, order="C")
    size = high - low
    in_box: FloatArray = (points - low[:, None]) / np.maximum(size, np.float32(1e-20))[:, None]
    directions, slack = _directions(), 0.0
    if points.shape[1] > 2 * _CELLS**2:
        in_box, slack = _outer_cells(in_box), 0.5 / _CELLS
    # einsum does not wake BLAS's threads, which would then spin beside the renderer's.
    outermost = np.einsum("di,in->dn", directions, np.ascontiguousarray(in_box)).argmax(1)
    found = in_box.T[outermost] + slack * np.sign(directions)
    return np.asarray(low + found * size, np.float64)
