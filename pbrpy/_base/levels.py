"""A chain of images laid out in one table, which shaders read row by row."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.conversions import convert
from pbrpy._base.kernel import Rows

MAX_ROWS = 2**27
# float32 holds whole numbers only to 2^24, so a row's number is stored as two digits.
_BASE = 4096
_NO_ROWS = np.empty((0, 4), np.float32)

FillBorder = Callable[[NDArray[np.float32]], object]


def level_header(shapes: Sequence[tuple[int, ...]]) -> tuple[Rows, int]:
    """The first rows of a table for images of these heights and widths, and its length.

    Row k is (w, h, start // 4096, start % 4096), where level k's (h + 2) x (w + 2) texels, with a
    border, begin at row `start`. The last of these rows comes twice, so level k + 1 always exists.
    """
    sizes = ((height + 2) * (width + 2) for height, width in shapes)
    *starts, rows = accumulate(sizes, initial=len(shapes) + 1)
    if rows > MAX_ROWS:
        raise ValueError(
            f"an image of {shapes[0][1]} x {shapes[0][0]} and its smaller copies take {rows:,} "
            f"texels, and the limit is {MAX_ROWS:,}"
        )
    header = [(w, h, *divmod(start, _BASE)) for (h, w), start in zip(shapes, starts, strict=True)]
    first_rows = np.array([*header, header[-1]], np.float32)
    first_rows.flags.writeable = False
    return first_rows, rows


def level_place(table: Rows, level: int) -> tuple[int, int, int]:
    """Its width, its height and its first row."""
    width, height, high, low = map(int, table[level])
    return width, height, high * _BASE + low


def empty_levels(shapes: Sequence[tuple[int, ...]], spare: int = 0) -> tuple[Rows, Rows]:
    """Such a table, and its rows that the images are to fill, with `spare` more."""
    header, rows = level_header(shapes)
    table = np.empty((rows + spare, 4), np.float32)
    table[: len(header)] = header
    return table, table[len(header) :]


def pack_levels(levels: Sequence[NDArray[Any]], border: FillBorder, tail: Rows = _NO_ROWS) -> Rows:
    """Put (h, w, 3) images of any sizes in one read-only table, and `tail` after them.

    `border(padded)` fills the one-texel border of an (h + 2, w + 2, 4) array in place.
    """
    table, free = empty_levels([level.shape[:2] for level in levels], len(tail))
    for level in levels:
        height, width = level.shape[:2]
        rows, free = np.split(free, [(height + 2) * (width + 2)])
        block = rows.reshape(height + 2, width + 2, 4)
        convert("rgba", level, 0.0, 1.0, out=block[1:-1, 1:-1])
        border(block)
    free[:] = tail
    table.flags.writeable = False
    return table
