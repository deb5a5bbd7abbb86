"""Notices pictures that show nothing of their subject."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Blank = Literal["empty", "all black", "all white"]

_BLACK, _WHITE = 6, 247
# Pixels on the outline mix with the background, and displacement moves it.
_MOST = 0.99
# A file's own camera may leave its subject a speck.
_LEAST = 0.001


def blankness(pixels: NDArray[np.uint8], coverage: Callable[[], NDArray[np.uint8]]) -> Blank | None:
    """`coverage` gives the subject's alpha, which a background or a shadow would hide."""
    height, width = pixels.shape[:2]
    # Most pictures end here: there is no background, and the middle is solid and has some tone.
    middle = pixels[height // 2, width // 4 : 3 * width // 4 + 1 : width // 16 + 1]
    is_toned = (middle[:, :3].max(1) > _BLACK) & (middle[:, :3].min(1) < _WHITE)
    if is_toned.all() and middle[:, 3].min() == 255 and pixels[0, 0, 3] == 0:
        return None
    alpha = coverage()
    if np.mean(alpha > _BLACK) < _LEAST:
        return "empty"
    red, green, blue = pixels[alpha == alpha.max()].T[:3]
    if np.mean(np.maximum(np.maximum(red, green), blue) <= _BLACK) >= _MOST:
        return "all black"
    if np.mean(np.minimum(np.minimum(red, green), blue) >= _WHITE) >= _MOST:
        return "all white"
    return None
