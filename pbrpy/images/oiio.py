"""Reading and writing through OpenImageIO."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from pbrpy._base.pixels import Pixels
from pbrpy.images.forking import openimageio
from pbrpy.images.header import Header, check_size

# OpenImageIO's names for the formats that pbrpy reads.
_FORMATS = {"openexr": "exr", "targa": "tga"} | {
    name: name for name in ("png", "jpeg", "tiff", "webp", "hdr", "bmp", "dds")
}
_UNKNOWN = "not a PNG, JPEG, TIFF, TGA, WebP, AVIF, BMP, DDS, KTX2, HDR or EXR image"


@contextmanager
def _temporary(name: str) -> Iterator[Path]:
    import tempfile

    with tempfile.TemporaryDirectory(prefix="pbrpy-") as folder:
        yield Path(folder, name)


@contextmanager
def _as_file(source: Path | bytes) -> Iterator[Path]:
    """OpenImageIO's Python API reads only files, and only those with Unicode names."""
    if isinstance(source, Path) and source.suffix and str(source).isprintable():
        yield source
        return
    with _temporary("image") as path:
        if isinstance(source, Path):
            path.symlink_to(source.absolute())
        else:
            path.write_bytes(source)
        yield path


def _unreadable(path: Path, report: str) -> ValueError:
    with path.open("rb") as file:
        start = file.read(32)
    if not start:
        return ValueError("it is empty")
    if start.startswith(b"version https://git-lfs"):
        return ValueError("it is a Git LFS pointer; `git lfs pull` fetches the image")
    cause = report.replace(str(path), path.name).strip().partition("\n")[0]
    return ValueError(f"it is truncated, damaged or {_UNKNOWN}" + (f" ({cause})" if cause else ""))


@contextmanager
def _opened(source: Path | bytes) -> Iterator[tuple[Any, Path]]:
    with openimageio() as library, _as_file(source) as path, ExitStack() as stack:
        config = library.ImageSpec()
        config.attribute("oiio:UnassociatedAlpha", 1)
        try:
            file = library.ImageInput.open(str(path), config)
            # An error that nobody collects is printed, hence geterror() on every way out.
            report = library.geterror()
            if file is None:
                raise _unreadable(path, report)
            stack.callback(file.geterror)
            stack.callback(file.close)
            yield file, path
        except UnicodeDecodeError:  # The report quotes the damage.
            raise _unreadable(path, "") from None


def _display_window(spec: Any, format: str) -> Any:
    """In other formats an origin only places the image on a page, and a cube map's is one face."""
    is_cube_map = spec.get_string_attribute("textureformat").startswith("CubeFace")
    return spec.roi_full if format in ("exr", "tiff") and not is_cube_map else spec.roi


def _header(file: Any) -> tuple[Header, int]:
    format, spec = _FORMATS.get(file.format_name()), file.spec()
    if format is None:
        raise ValueError(f"it is a {file.format_name().upper()} file, {_UNKNOWN}")
    if spec.deep or spec.depth > 1:
        raise ValueError("it is a deep or volume image")
    window = _display_window(spec, format)
    check_size(spec.width, spec.height)
    check_size(window.width, window.height)
    channels = min(spec.nchannels, 4)
    has_alpha = channels in (2, 4) and spec.alpha_channel == channels - 1
    is_red_and_green = format == "dds" and spec.channelnames == ("R", "G")
    if is_red_and_green or (format == "exr" and channels > 1 and not has_alpha):
        channels = 3  # A fourth belongs to another layer, and a missing third is 0.
    stored = str(spec.format)
    premultiplied = (
        format in ("exr", "tiff")
        and has_alpha
        and not spec.get_int_attribute("oiio:UnassociatedAlpha")
    )
    dtype = stored if stored in ("uint8", "uint16") else "float32"
    # EXR has no orientation, though a converter may copy the attribute in.
    orientation = 1 if format == "exr" else spec.get_int_attribute("Orientation", 1)
    header = Header(format, window.width, window.height, channels, dtype, premultiplied)
    return header, orientation if 1 <= orientation <= 8 else 1


def read_header(source: Path | bytes) -> tuple[Header, int]:
    """The header of the rows as they are stored, and their TIFF or Exif orientation."""
    with _opened(source) as (file, _):
        return _header(file)


def read_chromaticities(source: Path | bytes) -> tuple[float, ...] | None:
    """An EXR file's x and y of red, green, blue and white."""
    with _opened(source) as (file, _):
        values = file.spec().getattribute("chromaticities")
    return values if isinstance(values, tuple) and len(values) == 8 else None


def read(source: Path | bytes) -> Pixels:
    """The display window, with zeros where the file has no data."""
    with _opened(source) as (file, path):
        spec, (header, _) = file.spec(), _header(file)
        dtype = "float" if header.dtype == "float32" else header.dtype
        pixels: Pixels = file.read_image(0, 0, 0, min(header.channels, spec.nchannels), dtype)
        if pixels is None or file.has_error:
            raise _unreadable(path, file.geterror())
    window = _display_window(spec, header.format)
    if window == spec.roi and pixels.shape[2] == header.channels:
        return pixels
    top, left = spec.y - window.ybegin, spec.x - window.xbegin
    image = np.zeros((header.height, header.width, header.channels), pixels.dtype)
    visible = pixels[max(-top, 0) :, max(-left, 0) :]
    target = image[max(top, 0) :, max(left, 0) :]
    overlap = tuple(map(slice, np.minimum(visible.shape, target.shape)))
    target[overlap] = visible[overlap]
    return image


def read_first_row(source: Path | bytes) -> Pixels:
    """A (1, W, C) look at an image that costs almost no decoding."""
    with _opened(source) as (file, path):
        row: Pixels = file.read_scanline(file.spec().y, 0, "float")
        if row is None:
            raise _unreadable(path, file.geterror())
        return row[None]


def resized(pixels: Pixels, width: int, height: int) -> Pixels:
    if pixels.shape[:2] == (height, width):
        return pixels
    with openimageio() as library:
        source = library.ImageBuf(np.ascontiguousarray(pixels))
        region = library.ROI(0, width, 0, height, 0, 1, 0, pixels.shape[2])
        kernel = "box" if width < pixels.shape[1] else "triangle"
        result = library.ImageBufAlgo.resize(source, kernel, roi=region)
        return np.asarray(result.get_pixels(source.spec().format))


def encode(format: str, pixels: Pixels, description: str = "") -> bytes:
    """The file for premultiplied float32 pixels, or for uint16 ones with straight alpha."""
    height, width, channels = pixels.shape
    is_float = pixels.dtype.kind == "f"
    with _temporary(f"image.{format}") as path:
        with openimageio() as library:
            spec = library.ImageSpec(width, height, channels, "float" if is_float else "uint16")
            if channels == 2:
                spec.channelnames, spec.alpha_channel = ("Y", "A"), 1
            if not is_float:
                spec.attribute("oiio:UnassociatedAlpha", 1)
            if description:
                spec.attribute("ImageDescription", description)
            file = library.ImageOutput.create(str(path))
            written = file.open(str(path), spec) and file.write_image(pixels)
            if not (file.close() and written):
                raise OSError(file.geterror().strip())
        try:
            read(path)  # close() does not notice when its last write fails.
        except ValueError:
            raise OSError(f"there is no room in {path.parent.parent} to encode it") from None
        return path.read_bytes()
