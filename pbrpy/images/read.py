"""Reading an image from a file or from a file's bytes."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from pbrpy._base.alpha import StraightAlpha, unpremultiplied
from pbrpy._base.files import reading, regular_size
from pbrpy._base.pixels import Pixels
from pbrpy.images import avif, ktx2, oiio
from pbrpy.images.header import Header

Encoded = str | os.PathLike[str] | bytes | bytearray | memoryview

# TIFF's and Exif's orientations, as steps through the stored rows and columns. 5 to 8 are 1 to 4
# followed by a transposition.
_STEPS = ((1, 1), (1, -1), (-1, -1), (-1, 1), (1, 1), (-1, 1), (-1, -1), (1, -1))


def read_image(source: Encoded, *, as_stored: bool = False) -> Pixels:
    """Read a PNG, JPEG, TIFF, TGA, WebP, AVIF, BMP, DDS, KTX2, HDR or EXR image.

    `source` is a path, or a file's bytes.

    The result is (H, W, C), row 0 at the top, in the file's precision: uint8, uint16 or float32.
    C is 1 (grey), 2 (grey and alpha), 3 or 4. Alpha is straight: the premultiplied colours of EXR
    and some TIFF files are divided by it, unless `as_stored`. No colour space is converted.

    A truncated or damaged image, or one of more than 2^28 pixels, is a ValueError.
    """
    header, orientation = read_metadata(source)
    pixels = decode(source, header.format, orientation)
    if header.premultiplied:
        if as_stored:
            return pixels
        pixels = unpremultiplied(pixels)
    is_translucent = header.channels in (2, 4) and not (pixels[..., -1] == 1).all()
    return pixels.view(StraightAlpha) if header.dtype == "float32" and is_translucent else pixels


def read_header(source: Encoded) -> Header:
    """What `read_image` would return, without decoding it."""
    return read_metadata(source)[0]


def read_metadata(source: Encoded) -> tuple[Header, int]:
    """The upright image's header, and the orientation that `decode` needs to make it upright."""
    with _reading(source) as data:
        header, orientation = _reader(data).read_header(data)
    if orientation > 4:
        header = header._replace(width=header.height, height=header.width)
    return header, orientation


def decode(source: Encoded, format: str, orientation: int, divisor: int = 1) -> Pixels:
    """The stored values. A JPEG image is averaged down by a `divisor` of 2, 4 or 8."""
    with _reading(source) as data:
        pixels = _decode_jpeg(data, divisor) if format == "jpeg" else _reader(data).read(data)
    down, across = _STEPS[orientation - 1]
    pixels = pixels[::down, ::across]
    return np.ascontiguousarray(pixels.swapaxes(0, 1) if orientation > 4 else pixels)


def _reader(source: Path | bytes) -> Any:
    """The module for the format that a file starts as."""
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        start = file.read(64)
    return next((module for module in (avif, ktx2) if module.is_one(start)), oiio)


@contextmanager
def _reading(source: Encoded) -> Iterator[Path | bytes]:
    """Names the source in any ValueError."""
    data = bytes(source) if isinstance(source, bytes | bytearray | memoryview) else Path(source)
    with reading(repr(str(data)) if isinstance(data, Path) else f"an image of {len(data):,} bytes"):
        if isinstance(data, Path):
            regular_size(data)
        yield data


def _decode_jpeg(source: Path | bytes, divisor: int) -> Pixels:
    """simplejpeg is faster than OpenImageIO, can scale, and does not fill damage with grey."""
    import simplejpeg  # type: ignore[import-untyped]

    data = source.read_bytes() if isinstance(source, Path) else source
    try:
        height, width, color_space, _ = simplejpeg.decode_jpeg_header(data)
        pixels: Pixels = simplejpeg.decode_jpeg(
            data,
            "GRAY" if color_space == "Gray" else "RGB",
            min_width=width // divisor if divisor > 1 else 0,
            min_height=height // divisor if divisor > 1 else 0,
        )
    except (ValueError, KeyError) as error:
        raise ValueError(f"it is truncated, damaged or an unusual kind of JPEG ({error})") from None
    return pixels
