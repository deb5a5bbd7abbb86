"""The checked arrays of a triangle mesh."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pbrpy._base.arguments import FloatArray, bounded_array, real_array

Indices = NDArray[np.integer[Any]]

# The renderer holds indices as float32, which counts exactly up to here.
MAX_COUNT = 2**24
MAX_POSITION = 1e30
MAX_ATTRIBUTE = 1e9


class Surface(NamedTuple):
    """Triangles, then what is known at each vertex."""

    triangles: Indices
    positions: FloatArray
    normals: FloatArray | None = None
    uvs: FloatArray | None = None
    uvs1: FloatArray | None = None
    tangents: FloatArray | None = None
    colors: FloatArray | None = None

    def gathered(self, vertices: Indices, triangles: Indices) -> "Surface":
        """These vertices, joined by `triangles`."""
        taken: list[Any] = [a if a is None else np.take(a, vertices, 0) for a in self[1:]]
        return Surface(triangles, *taken)

    def compacted(self) -> "Surface":
        """Without the vertices that no triangle uses, which must not count in the bounds."""
        used = np.zeros(len(self.positions), bool)
        used[self.triangles] = True
        if used.all():
            return self
        return self.gathered(np.flatnonzero(used), (np.cumsum(used) - 1)[self.triangles])


def check_count(what: str, count: int) -> None:
    if count > MAX_COUNT:
        raise ValueError(f"{count:,} {what} are more than the limit of {MAX_COUNT:,}")


def _rows(name: str, value: ArrayLike, widths: tuple[int, ...], count: int | None) -> NDArray[Any]:
    array = real_array(name, value)
    if array.ndim != 2 or array.shape[1] not in widths or count not in (None, len(array)):
        wanted = " or ".join(f"({'N' if count is None else count}, {width})" for width in widths)
        raise ValueError(f"{name} must have the shape {wanted}, not {array.shape}")
    if not len(array):
        raise ValueError(f"{name} is empty: a mesh needs at least one triangle")
    check_count(name, len(array))
    return array


def _triangles(value: ArrayLike | None, count: int) -> Indices:
    if value is None:
        if count % 3:
            raise ValueError(f"without triangles, positions must come in threes; there are {count}")
        value = np.arange(count).reshape(-1, 3)
    given = _rows("triangles", value, (3,), None)
    if given.dtype.kind not in "iu":
        raise TypeError(f"triangles must be whole numbers, not {given.dtype}")
    if given.min() < 0 or given.max() >= count:
        at = int(np.argmax((given < 0) | (given >= count)))
        raise ValueError(
            f"triangle {at // 3} has the index {given.flat[at]}, "
            f"which is out of range for {count} vertices"
        )
    triangles = np.array(given, np.int32, order="C")
    triangles.flags.writeable = False
    return triangles


def checked_surface(
    positions: ArrayLike, triangles: ArrayLike | None, **attributes: ArrayLike | None
) -> Surface:
    """Read-only copies, all finite and in range."""
    points = _rows("positions", positions, (3,), None)
    widths = {"normals": (3,), "uvs": (2,), "uvs1": (2,), "tangents": (4,), "colors": (3, 4)}
    checked = {}
    for name, value in attributes.items():
        if value is not None:
            rows = _rows(name, value, widths[name], len(points))
            low, high = (0, 1) if name == "colors" else (-MAX_ATTRIBUTE, MAX_ATTRIBUTE)
            checked[name] = bounded_array(name, rows, low, high)
    return Surface(
        _triangles(triangles, len(points)),
        bounded_array("positions", points, -MAX_POSITION, MAX_POSITION),
        **checked,
    )
