"""`show`."""

from collections.abc import Iterator, ValuesView
from dataclasses import dataclass
from typing import Any

import numpy as np

from pbrpy._base.extras import require
from pbrpy._base.masks import unmasked
from pbrpy._base.pixels import Pixels, as_pixels, is_linear
from pbrpy.images import Images, encode_png, grid, to_display

# A notebook keeps its pictures in its own file, and a browser has to hold them all.
MAX_PIXELS = 8192 * 4096


@dataclass(frozen=True, repr=False)
class _Picture:
    pixels: Pixels

    def _repr_png_(self) -> bytes:
        return encode_png(self.pixels)

    def __repr__(self) -> str:
        height, width = self.pixels.shape[:2]
        return f"<image of {width} x {height} pixels; outside a notebook, use pbrpy.save>"


def _ready(images: Any, tonemap: str | None, exposure: float) -> Any:
    """The same nesting of lists and dicts, with every image 8-bit."""
    if isinstance(images, dict):
        return {key: _ready(image, tonemap, exposure) for key, image in images.items()}
    if isinstance(images, list | tuple | Iterator | ValuesView):
        return [_ready(image, tonemap, exposure) for image in images]
    if getattr(images, "dtype", None) == np.bool_:
        images = np.uint8(255) * images
    images = unmasked("the image", images)
    pixels = as_pixels(np.stack([images] * 3, -1) if np.ndim(images) == 2 else images)
    _check_size(pixels)
    return to_display(pixels, tonemap=tonemap, exposure=exposure) if is_linear(pixels) else pixels


def _check_size(pixels: Pixels) -> None:
    count = pixels.size // pixels.shape[-1]
    if count > MAX_PIXELS:
        raise ValueError(
            f"{count:,} pixels are too many for a notebook, where the limit is {MAX_PIXELS:,}: "
            "show fewer or smaller images, or write them with pbrpy.save"
        )


def show(
    images: Images, *, tonemap: str | None = "neutral", exposure: float = 0, **layout: Any
) -> None:
    """Displays an image, or a sheet of a stack, a list or a dict of them, in a notebook.

    Linear images go through `to_display` with `tonemap` and `exposure`; 8-bit ones are shown as
    they are, and the two may be mixed. An (H, W) array is grey. Other keywords go to `grid`:
    `rows`, `columns`, `captions`, `title` and the like.
    """
    display = require("IPython.display", "notebook").display
    ready = _ready(images, tonemap, exposure)
    is_alone = isinstance(ready, np.ndarray) and ready.ndim == 3 and not layout
    sheet = ready if is_alone else grid(ready, **layout)
    _check_size(sheet)
    display(_Picture(sheet))
