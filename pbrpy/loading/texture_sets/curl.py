"""Tells from a normal map's pixels which way its green points."""

import math

import numpy as np

from pbrpy._base.pixels import Pixels

_ROWS = 128
_LEAST_CORRELATION = 0.1
_STANDARD_ERRORS = 5


def convention_of(pixels: Pixels) -> str | None:
    """The convention, "gl" or "dx", or None if the map does not tell.

    The normals of a height field have no curl: x changes up the image as y changes across it.
    With green pointing down, the two changes are opposite.
    """
    if pixels.shape[2] < 3:
        return None
    # Between neighbours, rounding can drown the changes of a smooth map.
    steps = {1, max(min(pixels.shape[:2]) // 64, 1)}
    correlation = max((_correlation(pixels, step) for step in sorted(steps)), key=abs)
    if abs(correlation) < _LEAST_CORRELATION:
        return None
    return "gl" if correlation > 0 else "dx"


def _correlation(pixels: Pixels, step: int) -> float:
    """Over squares of `step` pixels in some of the rows; 0 if chance could explain it."""
    rows = np.arange(0, len(pixels) - step, max(len(pixels) // _ROWS, step))
    top, bottom = (pixels[at, ::step, :2].astype(np.float64) for at in (rows, rows + step))
    with np.errstate(all="ignore"):
        rise, total = top[..., 0] - bottom[..., 0], top[..., 1] + bottom[..., 1]
        x_upward, y_across = rise[:, 1:] + rise[:, :-1], total[:, 1:] - total[:, :-1]
        products = x_upward * y_across
        agreement = float(products.sum())
        if not abs(agreement) > _STANDARD_ERRORS * math.sqrt(np.square(products).sum()):
            return 0.0
        return agreement / math.sqrt(np.square(x_upward).sum() * np.square(y_across).sum())
