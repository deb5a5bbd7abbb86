"""An image file's format, size and pixel type."""

from typing import NamedTuple

MAX_PIXELS = 2**28


class Header(NamedTuple):
    format: str
    width: int
    height: int
    channels: int  # Grey, grey and alpha, RGB or RGBA.
    dtype: str
    premultiplied: bool = False


def check_size(width: int, height: int) -> None:
    if min(width, height) < 1 or width * height > MAX_PIXELS:
        raise ValueError(
            f"it has {width} x {height} pixels, and an image may have from 1 to {MAX_PIXELS:,}"
        )
