"""Which image goes in which cell of a sheet, and under which label."""

import math
from collections.abc import Iterable, Iterator, Mapping, ValuesView
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pbrpy._base.pixels import Pixels, as_pixels, is_linear
from pbrpy.images.labels import label_texts

Images = ArrayLike | Iterable[ArrayLike] | Mapping[Any, ArrayLike]
# How many rows or columns there are, or a label for each.
Axis = int | Iterable[object] | None

_LONGEST_UNWRAPPED_ROW = 8


@dataclass(frozen=True)
class Table:
    """Images in reading order. Each list of labels is either complete or empty."""

    images: list[Pixels]
    rows: int
    columns: int
    row_labels: list[str]
    column_labels: list[str]
    captions: list[str]


def tabulate(images: Images, rows: Axis, columns: Axis, captions: Iterable[object] | None) -> Table:
    """Arrange `grid`'s images, and check that its labels match them."""
    names = list(images) if isinstance(images, Mapping) else None
    cells, shape = _unstack(list(images.values()) if isinstance(images, Mapping) else images)
    if len(shape) > 2:
        raise ValueError(f"a sheet has two axes, and this stack has {len(shape)}: {shape}")
    if len({is_linear(cell) for cell in cells}) > 1:
        raise TypeError("a sheet cannot mix uint8 and linear images; convert with pbrpy.to_display")

    if len(shape) == 2:
        rows = names if rows is None else rows
    elif captions is None:
        captions = names

    row_count, row_labels = _count_and_labels("rows", rows)
    column_count, column_labels = _count_and_labels("columns", columns)
    if len(shape) == 2:
        for name, count, size in ("rows", row_count, shape[0]), ("columns", column_count, shape[1]):
            if count not in (None, size):
                raise ValueError(f"{name}= gives {count} {name}, but the stack has {size}")
        row_count, column_count = shape
    else:
        row_count, column_count = _wrap(len(cells), row_count, column_count)
        # Most likely a label is missing or spare, and the rest would name the wrong images.
        if (row_labels or column_labels) and row_count * column_count != len(cells):
            raise ValueError(
                f"{len(cells)} images do not fill {row_count} rows of {column_count} columns, "
                "so their labels would mislead; to label each image, use captions="
            )

    return Table(
        cells, row_count, column_count, row_labels, column_labels, _captions(captions, len(cells))
    )


def _unstack(images: Any) -> tuple[list[Pixels], tuple[int, ...]]:
    """The images in reading order, and the shape of the stack that they form."""
    if isinstance(images, Iterator | ValuesView):
        images = list(images)
    if not isinstance(images, list | tuple):
        stack = as_pixels(images)
        shape = stack.shape[:-3]
        return [stack[index] for index in np.ndindex(shape)], shape

    if not images:
        raise ValueError("a sheet needs at least one image")
    parts = [_unstack(part) for part in images]
    shapes = {shape for _, shape in parts}
    if len(shapes) > 1:
        raise ValueError(f"each row needs as many images as the others, not {sorted(shapes)}")
    return [cell for cells, _ in parts for cell in cells], (len(parts), *shapes.pop())


def _count_and_labels(name: str, axis: Axis) -> tuple[int | None, list[str]]:
    if axis is None:
        return None, []
    if isinstance(axis, int | np.integer):
        count, labels = int(axis), []
    elif isinstance(axis, Iterable) and not isinstance(axis, str):
        labels = label_texts(axis)
        count = len(labels)
    else:
        raise TypeError(f"{name} must be a count or a list of labels, not {axis!r}")
    if count < 1:
        raise ValueError(f"a sheet cannot have {count} {name}")
    return count, labels


def _wrap(count: int, rows: int | None, columns: int | None) -> tuple[int, int]:
    """The rows and columns that hold `count` images, keeping those that were asked for."""
    if columns is None:
        if rows is not None:
            columns = math.ceil(count / rows)
        else:
            columns = count if count <= _LONGEST_UNWRAPPED_ROW else math.ceil(math.sqrt(count))
    if rows is None:
        rows = math.ceil(count / columns)
    if rows * columns < count:
        raise ValueError(f"{count} images do not fit in {rows} rows of {columns} columns")
    return rows, columns


def _captions(captions: Iterable[object] | None, count: int) -> list[str]:
    if captions is None:
        return []
    if isinstance(captions, str):
        raise TypeError(f"captions must be a list with one label for each image, not {captions!r}")
    texts = label_texts(captions)
    if len(texts) != count:
        raise ValueError(f"there are {len(texts)} captions for {count} images")
    return texts
