"""Converting between straight and premultiplied alpha."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class StraightAlpha(np.ndarray[Any, np.dtype[np.float32]]):
    """Floats with straight alpha, as `read_image` gives. Any other floats are premultiplied."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if array.shape[-1:] == self.shape[-1:] and array.ndim and array.dtype.kind == "f":
            return array.view(StraightAlpha)
        return array[()] if return_scalar else np.asarray(array)


def premultiplied(image: Any) -> Any:
    """A premultiplied copy of a `StraightAlpha` image, and anything else as it is."""
    if not (isinstance(image, StraightAlpha) and image.dtype.kind == "f"):
        return image
    pixels = np.array(image)
    if pixels.shape[-1:] in ((2,), (4,)):
        color, alpha = pixels[..., :-1], pixels[..., -1:]
        with np.errstate(over="ignore", invalid="ignore"):
            np.multiply(color, alpha, out=color, where=alpha > 0)
    return pixels


def unpremultiplied(pixels: NDArray[Any]) -> NDArray[Any]:
    """Divides by alpha, in place. Where it is 0 the colour is an emission, and stays."""
    color, alpha = pixels[..., :-1], pixels[..., -1:]
    if pixels.dtype.kind == "f":
        with np.errstate(over="ignore", invalid="ignore"):
            np.divide(color, alpha, out=color, where=alpha > 0)
    else:
        white = np.iinfo(pixels.dtype).max
        gain = np.float32(white) / np.where(alpha > 0, alpha, white)
        color[...] = np.minimum(color * gain + 0.5, white)
    return pixels
