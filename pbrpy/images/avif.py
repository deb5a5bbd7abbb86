"""Reading AVIF through Pillow, which gives 8 bits a channel."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from pbrpy._base.pixels import Pixels
from pbrpy.images.header import Header, check_size

_ORIENTATION = 0x0112


def is_one(start: bytes) -> bool:
    return start[4:8] == b"ftyp" and (b"avif" in start or b"avis" in start)


@contextmanager
def _opened(source: Path | bytes) -> Iterator[Any]:
    from PIL.AvifImagePlugin import AvifImageFile

    try:
        with AvifImageFile(source if isinstance(source, Path) else io.BytesIO(source)) as image:
            check_size(*image.size)
            yield image
    except (SyntaxError, RuntimeError, OSError, EOFError) as error:
        raise ValueError(f"it is a truncated or damaged AVIF image ({error})") from None


def read_header(source: Path | bytes) -> tuple[Header, int]:
    with _opened(source) as image:
        orientation = image.getexif().get(_ORIENTATION)
        header = Header("avif", image.width, image.height, len(image.getbands()), "uint8")
    return header, orientation if orientation in range(1, 9) else 1


def read(source: Path | bytes) -> Pixels:
    with _opened(source) as image:
        return np.atleast_3d(np.array(image))
