"""Writing an image to a file."""

import enum
import io
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pbrpy._base.alpha import premultiplied
from pbrpy._base.files import PathLike, as_path, replacing
from pbrpy._base.masks import unmasked
from pbrpy._base.pixels import Pixels, as_pixels, is_linear
from pbrpy.images import oiio
from pbrpy.images.display import to_display
from pbrpy.images.png import encode_png

FORMATS = {
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".webp": "WebP",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".tga": "TGA",
    ".exr": "EXR",
    ".hdr": "HDR",
}
_LONGEST_SIDES = {"JPEG": 65500, "WebP": 16383, "TGA": 65535}
_PILLOW_OPTIONS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 95, "subsampling": "4:4:4"},
    # For lossless WebP, quality and method set only the effort.
    "WebP": {"lossless": True, "exact": True, "quality": 25, "method": 1},
    "TIFF": {"compression": "tiff_adobe_deflate"},
    "TGA": {"compression": "tga_rle"},
}


class _Unset(enum.Enum):
    """Tells a missing `tonemap` from `tonemap=None`, which asks for clipping."""

    UNSET = enum.auto()

    def __repr__(self) -> str:
        return "<not given>"


def save(
    path: PathLike,
    image: ArrayLike,
    *,
    tonemap: str | _Unset | None = _Unset.UNSET,
    exposure: float = 0,
) -> None:
    """Write an (H, W, 4) or (H, W, 3) image in the format that the file's name ends in.

    PNG, JPEG, WebP, TIFF and TGA take a uint8 image, as from `preview`, as it is. For a linear
    image, as from `render`, they need `tonemap=` (None clips) and take `exposure` in stops; see
    `to_display`. EXR and HDR take a linear image as it is, and so does TIFF without `tonemap=`.
    JPEG and HDR refuse transparency. Whatever `read_image` returns can be saved in its own format.

    The file appears whole or not at all: a failed write leaves an earlier file as it was.
    """
    path = as_path("path", path)
    format = FORMATS.get(path.suffix.lower())
    if format is None:
        raise ValueError(
            f"cannot write {str(path)!r}: the file name must end in one of {', '.join(FORMATS)}"
        )
    with replacing(path) as file:
        file.write(encode(format, image, tonemap=tonemap, exposure=exposure))


def encode(
    format: str,
    image: ArrayLike,
    *,
    tonemap: str | _Unset | None = _Unset.UNSET,
    exposure: float = 0,
) -> bytes:
    """The file that `save` would write, for one of the values of `FORMATS`."""
    pixels = _checked(image)
    if pixels.ndim > 3:
        raise ValueError(
            f"an array of shape {pixels.shape} is a stack of images: "
            "save them one by one, or make a sheet of them with pbrpy.grid"
        )
    if max(pixels.shape[:2]) > _LONGEST_SIDES.get(format, 2**31 - 1):
        raise ValueError(f"{format} holds at most {_LONGEST_SIDES[format]} pixels a side: use PNG")

    is_float_tiff = format == "TIFF" and is_linear(pixels) and isinstance(tonemap, _Unset)
    if format in ("EXR", "HDR") or is_float_tiff:
        pixels = _linear_pixels(format, pixels, tonemap, exposure)
    else:
        pixels = _display_pixels(format, pixels, tonemap, exposure)
    return _encode(format, pixels)


def _checked(image: ArrayLike) -> Pixels:
    """Beside what `as_pixels` takes, an image from a file may be grey or have 16 bits."""
    pixels = np.asarray(unmasked("the image", premultiplied(image)))
    is_image = pixels.ndim == 3 and pixels.size > 0 and pixels.shape[2] <= 4
    is_known_type = is_linear(pixels) or pixels.dtype in (np.uint8, np.uint16)
    return pixels if is_image and is_known_type else as_pixels(image)


def _as_color(pixels: Pixels) -> Pixels:
    return pixels if pixels.shape[2] > 2 else pixels[..., [0, 0, 0, 1][: pixels.shape[2] + 2]]


def _display_pixels(
    format: str, pixels: Pixels, tonemap: str | _Unset | None, exposure: float
) -> Pixels:
    if is_linear(pixels):
        if isinstance(tonemap, _Unset):
            raise ValueError(
                f"{format} cannot hold a linear image's range: pass tonemap='neutral' "
                "(or another tone map), or tonemap=None to clip, or save it as EXR"
            )
        pixels = to_display(_as_color(pixels), tonemap=tonemap, exposure=exposure)
    elif isinstance(tonemap, str) or exposure != 0:
        raise ValueError(
            "tonemap= and exposure= apply to linear images, and this one is already "
            f"{pixels.dtype}: pass them to pbrpy.preview, or save the result of pbrpy.render"
        )
    elif pixels.dtype == np.uint16 and format not in ("PNG", "TIFF"):
        raise ValueError(f"{format} holds 8 bits a channel, and this image has 16: use PNG or TIFF")
    return _opaque(format, pixels, 255, "PNG") if format == "JPEG" else pixels


def _linear_pixels(
    format: str, pixels: Pixels, tonemap: str | _Unset | None, exposure: float
) -> Pixels:
    if not is_linear(pixels):
        raise ValueError(
            f"{format} holds linear images, and this one is {pixels.dtype}: "
            "save it as PNG, or save the result of pbrpy.render"
        )
    if isinstance(tonemap, str) or exposure != 0:
        raise ValueError(f"{format} takes a linear image as it is, without tonemap= or exposure=")
    if format == "HDR":
        pixels = _opaque(format, _as_color(pixels), 1, "EXR")
        if not (pixels.min() >= 0 and float(pixels.max()) < 2.0**127):
            raise ValueError("HDR cannot hold negative, infinite or NaN values: use EXR")
    return np.ascontiguousarray(pixels, np.float32)


def _opaque(format: str, pixels: Pixels, full: int, alternative: str) -> Pixels:
    colors = 3 if pixels.shape[2] > 2 else 1
    if not np.all(pixels[..., colors:] >= full * (1 - 1e-6)):
        raise ValueError(
            f"{format} cannot hold transparency: use {alternative}, give the image a background, "
            "or drop alpha with image[..., :3]"
        )
    return pixels[..., :colors]


def _encode(format: str, pixels: Pixels) -> bytes:
    if format == "PNG":
        return encode_png(pixels)
    if pixels.dtype != np.uint8:
        return oiio.encode(format.lower(), np.ascontiguousarray(pixels))
    from PIL import Image

    buffer = io.BytesIO()  # Given a real file, libtiff prints its errors.
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    image.save(buffer, format, **_PILLOW_OPTIONS[format])
    return buffer.getvalue()
