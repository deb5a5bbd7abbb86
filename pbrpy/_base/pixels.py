"""The two kinds of image: display (uint8 sRGB, straight alpha) and linear (premultiplied)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pbrpy._base.alpha import premultiplied
from pbrpy._base.arguments import described
from pbrpy._base.masks import unmasked

Pixels = NDArray[Any]


def as_pixels(image: ArrayLike) -> Pixels:
    """Return an image, or a stack of them, as an array of one of the two kinds."""
    pixels = np.asarray(unmasked("the image", premultiplied(image)))
    if pixels.dtype.kind in "OSU":
        raise TypeError(f"an image is an array, as from pbrpy.preview, not {described(image)}")
    if pixels.ndim < 3 or pixels.shape[-1] not in (3, 4):
        raise ValueError(f"an image has shape (H, W, 4) or (H, W, 3), not {pixels.shape}")
    if pixels.size == 0:
        raise ValueError(f"an array of shape {pixels.shape} holds no pixels")
    if pixels.dtype != np.uint8 and not is_linear(pixels):
        raise TypeError(f"an image is uint8 (sRGB) or floating-point (linear), not {pixels.dtype}")
    return pixels


def is_linear(pixels: Pixels) -> bool:
    return pixels.dtype.kind == "f"


def white_of(pixels: Pixels) -> int:
    return int(np.iinfo(pixels.dtype).max) if pixels.dtype.kind == "u" else 1
