"""Contact sheets: pages of a folder's pictures, small and captioned."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pbrpy.backends.cpu import get_threads
from pbrpy.batch import names
from pbrpy.batch.dispatch import finished
from pbrpy.batch.folder import Folder
from pbrpy.batch.items import Item
from pbrpy.batch.manifest import digest
from pbrpy.batch.work import DARK_GREY
from pbrpy.images import encode_png, grid

PER_PAGE = 100
_TILE = 192
_LONGEST_CAPTION = 60


def write_sheets(folder: Folder, items: Sequence[Item]) -> list[Path]:
    """Draw the pages that have changed."""
    manifest = folder.manifest
    shown = [item for item in items if item.status == "ok" and manifest.owns(item.file)]
    pages = {
        names.SHEET.format(start // PER_PAGE + 1): shown[start : start + PER_PAGE]
        for start in range(0, len(shown), PER_PAGE)
    }
    fingerprints = {
        name: digest([(_caption(item), manifest.files[item.file].sha256) for item in page])
        for name, page in pages.items()
    }
    stale = [name for name in pages if not manifest.is_current(name, fingerprints[name])]
    with ThreadPoolExecutor(get_threads()) as pool:
        drawn = finished(
            lambda name: pool.submit(_draw_page, folder.path, pages[name]), stale, get_threads()
        )
        with closing(drawn):
            for name, future in drawn:
                folder.write(name, future.result(), fingerprints[name])
    return [folder.path / name for name in pages]


def _caption(item: Item) -> str:
    """The file's stem, since unlike the name it is printable and tells the items apart."""
    stem = names.stem_of(item.file)
    half = _LONGEST_CAPTION // 2
    short = stem if len(stem) <= _LONGEST_CAPTION else f"{stem[:half]}...{stem[-half:]}"
    remark = item.blank or (item.unsupported and "partial")
    return f"{short} ({remark})" if remark else short


def _draw_page(folder: Path, page: Sequence[Item]) -> bytes:
    sheet = grid(
        [_tile(folder / item.file) for item in page],
        columns=min(len(page), math.ceil(math.sqrt(1.5 * len(page))), 10),
        captions=map(_caption, page),
        background=DARK_GREY,
        gap=8,
        font_size=13,
    )
    return encode_png(sheet[..., :3])


def _tile(path: Path) -> NDArray[np.uint8]:
    from PIL import Image

    with Image.open(path) as image:
        image.thumbnail((_TILE, _TILE), Image.Resampling.HAMMING)
        return np.asarray(image.convert("RGBA"))
