"""Reading KTX2 files that hold Basis Universal's ETC1S or UASTC, through its transcoder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from pbrpy._base.extras import require
from pbrpy._base.files import read_within
from pbrpy._base.pixels import Pixels
from pbrpy.images.header import Header, check_size

_MAX_BYTES = 1 << 30
_BOTTOM_ROW_FIRST = b"KTXorientation\0ru"


def is_one(start: bytes) -> bool:
    return start.startswith(b"\xabKTX 20\xbb")


@contextmanager
def _opened(source: Path | bytes) -> Iterator[tuple[Any, bytes]]:
    try:
        library = require("opengl_basisu", "ktx2")
    except ModuleNotFoundError as error:  # It fails one texture, and not the whole library.
        raise ValueError(error) from None
    data = read_within(source, _MAX_BYTES) if isinstance(source, Path) else source
    try:
        texture = library.open(data)
        check_size(texture.width, texture.height)
        if texture.faces > 1 or texture.layers > 1:
            raise ValueError("it is a cube map or an array of images")
        yield texture, data
    except library.BasisuError as error:
        raise ValueError(f"pbrpy reads KTX2 files that hold ETC1S or UASTC ({error})") from None


def read_header(source: Path | bytes) -> tuple[Header, int]:
    with _opened(source) as (texture, data):
        header = Header("ktx2", texture.width, texture.height, 3 + texture.has_alpha, "uint8")
        start, size = np.frombuffer(data, "<u4", 2, 56).tolist()  # of the keys and values
        return header, 4 if _BOTTOM_ROW_FIRST in data[start : start + size] else 1


def read(source: Path | bytes) -> Pixels:
    with _opened(source) as (texture, _):
        return np.asarray(texture.transcode("rgba8").data[..., : 3 + texture.has_alpha])
