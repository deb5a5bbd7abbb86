"""Where a texture's pixels come from: a file, a file's bytes or an array."""

import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pbrpy._base.alpha import unpremultiplied
from pbrpy._base.arguments import FloatArray, real_array
from pbrpy._base.cache import Cache
from pbrpy._base.errors import prefixed
from pbrpy._base.files import file_identity
from pbrpy._base.pixels import Pixels
from pbrpy.images import (
    Header,
    check_size,
    decode,
    matrix_to_rec709,
    read_chromaticities,
    read_metadata,
)

_HALF_MAX = 65504.0
_MAX_NAN_FRACTION = 0.01

# Lets the maps that are packed in one file's channels share its decoding.
_decoded: Cache[Pixels] = Cache(2**26, lambda pixels: pixels.nbytes)


@dataclass(frozen=True, eq=False)
class Source:
    data: Path | bytes | Pixels
    header: Header
    identity: str
    origin: str = ""  # the file and the place in it that hold these bytes
    orientation: int = 1
    bake: Callable[[Any], Pixels] | None = None  # a solid texture's pixels for any `Points`

    def __repr__(self) -> str:
        if isinstance(self.data, Path):
            return repr(str(self.data))
        form = "array" if isinstance(self.data, np.ndarray) else self.header.format.upper()
        return f"<{self.header.width} x {self.header.height} {self.header.dtype} {form}>"

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if isinstance(self.data, np.ndarray):
            self.data.flags.writeable = False

    @property
    def owner(self) -> "Source | None":
        """For a cache: what is made from an array dies with it, but a file may be opened again."""
        return self if isinstance(self.data, np.ndarray) else None

    @cached_property
    def to_rec709(self) -> FloatArray | None:
        """The matrix for the colours of a file that declares other primaries."""
        data, header = self.data, self.header
        if isinstance(data, np.ndarray) or header.format != "exr" or header.channels < 3:
            return None
        chromaticities = read_chromaticities(data)
        return matrix_to_rec709(chromaticities) if chromaticities else None

    def in_rec709(self, pixels: Pixels) -> Pixels:
        """For pixels that are used as colours. Channels that hold data must stay as they are."""
        if self.to_rec709 is None:
            return pixels
        return np.concatenate([pixels[..., :3] @ self.to_rec709.T, pixels[..., 3:]], axis=-1)

    def ignoring_exif(self) -> "Source":
        """The rows as they are stored, which is what a model's UVs refer to."""
        data, format = self.data, self.header.format
        if (
            self.orientation == 1
            or format in ("tiff", "hdr", "ktx2")
            or isinstance(data, np.ndarray)
        ):
            return self
        return as_source(decode(data, format, orientation=1))

    def pixels(self, halvings: int, *, as_stored: bool) -> tuple[Pixels, int]:
        """The pixels, and how many of the allowed `halvings` the decoder has done.

        It averages stored values, so allow none if they will be converted other than linearly.
        """
        data, header = self.data, self.header
        if isinstance(data, np.ndarray):
            return data, 0
        done = min(halvings, 3) if header.format == "jpeg" else 0
        while (header.width | header.height) % 2**done:  # A part of a pixel would shift the rest.
            done -= 1
        straighten = header.premultiplied and not as_stored

        def read() -> Pixels:
            if isinstance(data, Path) and _has_changed(data, self.identity):
                raise ValueError(f"{self} has changed since its Texture was made: make a new one")
            try:
                pixels = decode(data, header.format, self.orientation, 2**done)
            except ValueError as error:
                raise ValueError(f"{self.origin}: {error}" if self.origin else error) from None
            if header.dtype == "float32":
                _make_finite(pixels, self.origin or repr(self))
            return unpremultiplied(pixels) if straighten else pixels

        values = header.width * header.height * header.channels // 4**done
        if values * np.dtype(header.dtype).itemsize > _decoded.max_bytes:
            return read(), done
        return _decoded.get((self.identity, done, straighten), read), done


def _make_finite(pixels: Pixels, name: str) -> None:
    """A sun overflows half floats, and filtering such a file leaves NaN around it."""
    is_finite = np.isfinite(pixels)
    if is_finite.all():
        return
    values = pixels[~is_finite]
    if np.isnan(values).sum() > _MAX_NAN_FRACTION * pixels.size:
        return  # It is refused if the channels that hold them are used.
    brightest = float(pixels.max(where=is_finite, initial=_HALF_MAX))
    pixels[~is_finite] = np.where(values > 0, brightest, 0)
    warnings.warn(
        f"{name} has {len(values):,} infinite or NaN values: positive infinity is read as "
        f"{brightest:g}, and the others as 0",
        stacklevel=2,
    )


def as_source(source: object, origin: str = "") -> Source:
    if isinstance(source, Source):
        return source
    if isinstance(source, str | os.PathLike):
        path = Path(source).absolute()
        header, orientation = read_metadata(path)
        return Source(path, header, _file_identity(path), orientation=orientation)
    if isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
        header, orientation = read_metadata(data)
        return Source(data, header, _digest(data), origin, orientation)
    pixels = _copy_pixels(source)
    height, width, channels = pixels.shape
    header = Header("array", width, height, channels, pixels.dtype.name)
    return Source(pixels, header, f"{header} {_digest(pixels.data)}")


def _file_identity(path: Path) -> str:
    inode, size, modified, changed = file_identity(path)
    return f"{inode} {changed}: {size} {modified} {path.resolve()}"


def _has_changed(path: Path, identity: str) -> bool:
    """By size and date alone, since a worker on another machine may hold a copy of the file."""
    return _file_identity(path).partition(":")[2] != identity.partition(":")[2]


def _digest(data: bytes | memoryview) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()


def _copy_pixels(source: object) -> Pixels:
    if getattr(source, "mode", None) in ("P", "PA", "CMYK"):
        raise TypeError("this Pillow image does not hold RGB values: call .convert('RGBA') on it")
    array = real_array("source", source)
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim != 3 or not 1 <= array.shape[2] <= 4:
        raise ValueError(
            "source must be a path, a file's bytes, or an array of shape (H, W) or (H, W, 1 to 4), "
            f"not one of shape {array.shape}"
        )
    with prefixed("source cannot be a texture"):
        check_size(array.shape[1], array.shape[0])
    if array.dtype.kind not in "fb" and array.dtype.char not in "BH":
        raise TypeError(
            f"source holds {array.dtype}, which has no value for white: use floats, uint8 or uint16"
        )
    with np.errstate(over="ignore"):
        pixels = np.array(array, array.dtype.char if array.dtype.kind == "u" else "f", order="C")
    pixels.flags.writeable = False
    return pixels
