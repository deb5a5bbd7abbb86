"""Turns the polygons of a mesh file into a `Mesh`'s triangles and vertices."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from pbrpy._base import stopping
from pbrpy._base.arguments import FloatArray
from pbrpy._base.colors import decode_srgb
from pbrpy._base.extras import require
from pbrpy.meshes.frames import unit, weld
from pbrpy.meshes.surface import Indices, check_count

Arrays = dict[str, Any]

# What a vertex has where only others have the attribute. A zero normal is shaded flat.
ABSENT = {"normals": (0, 0, 0), "uvs": (0, 0), "uvs1": (0, 0), "colors": (1, 1, 1)}
NO_TRIANGLES = "it has no triangles: it is empty, cut short, or only points and lines"
# Ear clipping takes quadratic time at worst.
MAX_CONCAVE_CORNERS = 2**14


class Attribute(NamedTuple):
    values: FloatArray
    indices: Indices  # for each corner of each polygon, or -1 where it has none


class Polygons:
    """Faces to be shared out among materials. `attributes` has "positions" and any others."""

    def __init__(self, sizes: Indices, attributes: Mapping[str, Attribute]) -> None:
        self.sizes, self.attributes = sizes, attributes
        self._starts = np.cumsum(sizes) - sizes

    def triangulated(self, faces: Indices, more: Mapping[str, Attribute]) -> Arrays:
        """The arguments of a `Mesh` of some faces, in a time that goes by their number alone."""
        attributes = {**self.attributes, **more}
        if len(faces) == len(self.sizes):
            return triangulate(self.sizes, **attributes)
        sizes = self.sizes[faces]
        corners = np.repeat(self._starts[faces] - (np.cumsum(sizes) - sizes), sizes)
        corners += np.arange(len(corners))
        kept = {}
        for name, (values, indices) in attributes.items():
            used, renumbered = np.unique(indices[corners], return_inverse=True)
            if used[-1] >= 0:
                kept[name] = Attribute(values[used[used >= 0]], renumbered - (used[0] < 0))
        return triangulate(sizes, **kept)


def flip_v(uvs: FloatArray) -> FloatArray:
    """In mesh files v runs up the image."""
    return np.asarray(uvs[:, :2] * (1, -1) + (0, 1))


def _converted(name: str, values: FloatArray) -> FloatArray:
    """In a `Mesh`'s conventions, with a last row for the corners that have none."""
    values = np.array(values, np.float64)
    if name in ("uvs", "uvs1"):
        values = flip_v(np.nan_to_num(values, posinf=0, neginf=0))
    known = np.isfinite(values).all(1, keepdims=True)
    if name == "colors":
        # They are fractions, bytes or 16-bit numbers, and OBJ does not say which.
        brightest = values.max(initial=0, where=known)
        white = 1 if brightest < 2 else 255 if brightest < 256 else 65535
        values = decode_srgb(values / white).clip(0, 1)
    # Exporters write NaN for the normal of a face without an area.
    return np.vstack([np.where(known, values, ABSENT[name]), ABSENT[name]])


def _clip_ears(points: FloatArray, normals: FloatArray) -> Iterator[Indices]:
    """The triangles of each of (count, sides, 3) polygons, which earcut winds anticlockwise."""
    sides = points.shape[1]
    if sides > MAX_CONCAVE_CORNERS:
        raise ValueError(
            f"a concave face has {sides:,} corners; the limit is {MAX_CONCAVE_CORNERS:,}"
        )
    x = np.cross(normals, np.eye(3)[np.abs(normals).argmin(1)])
    planes = np.stack([unit(x.T).T, unit(np.cross(normals, x).T).T], -1)
    earcut, ends = require("mapbox_earcut", "meshes"), np.array([sides], np.uint32)
    for flat in points @ planes:
        stopping.check()
        yield earcut.triangulate_float64(flat, ends).reshape(-1, 3)


def _split(polygons: Indices, positions: Attribute) -> list[Indices]:
    """Triangles that cover (count, sides) polygons. Both are given by their corners' numbers."""
    sides = polygons.shape[1]
    if sides == 3:
        return [polygons]
    points = positions.values.take(positions.indices[polygons], 0).astype(np.float64, copy=False)
    points -= points[:, :1]
    areas = np.cross(points[:, 1:-1], points[:, 2:])
    normals = areas.sum(1)
    # A fan covers a polygon exactly unless one of its triangles faces backward.
    concave = (np.einsum("pti,pi->pt", areas, normals) < 0).any(1)
    fan: Any = np.arange(sides - 2)[:, None] * (0, 1, 1) + (0, 1, 2)
    if sides == 4 or not concave.any():
        polygons[concave] = np.roll(polygons[concave], 1, 1)  # A quad's other diagonal is inside.
        return [polygons[:, fan].reshape(-1, 3)]
    ears = _clip_ears(points[concave], normals[concave])
    return [polygons[~concave][:, fan].reshape(-1, 3), *map(np.take, polygons[concave], ears)]


def _vertices(positions: Attribute, others: list[Indices]) -> tuple[Indices, Indices]:
    """A corner that stands for each vertex, and each corner's vertex.

    Vertices keep the file's order. A position that has several normals, UVs or colours is repeated
    at the end.
    """
    vertex = positions.indices
    corner = np.zeros(len(positions.values), np.int32)
    corner[vertex] = np.arange(len(vertex), dtype=np.int32)
    differs = np.zeros(len(vertex), bool)
    for indices in others:
        differs |= indices[corner][vertex] != indices
    seams = np.flatnonzero(differs)
    welded = weld(*(indices[seams, None] for indices in (vertex, *others)))
    repeated = np.zeros(welded.max(initial=-1) + 1, np.intp)
    repeated[welded] = seams
    vertex = vertex.copy()
    vertex[seams] = len(corner) + welded
    return np.concatenate([corner, repeated]), vertex


def triangulate(sizes: Indices, positions: Attribute, **others: Attribute) -> Arrays:
    """The arguments of a `Mesh`. `sizes` counts each polygon's corners, which follow in turn."""
    if sizes.max(initial=0) < 3:
        raise ValueError(NO_TRIANGLES)
    check_count("triangles", int((sizes[sizes > 2] - 2).sum()))
    count = len(positions.values)
    if positions.indices.min() < 0 or positions.indices.max() >= count:
        raise ValueError(f"a face has an index out of range for {count:,} vertices")
    vertex, arrays = positions.indices, {"positions": positions.values}
    if others:
        corner, vertex = _vertices(positions, [other.indices for other in others.values()])
        repeated = positions.values[positions.indices[corner[count:]]]
        arrays["positions"] = np.concatenate([positions.values, repeated])
        for name, (values, indices) in others.items():
            arrays[name] = _converted(name, values).take(indices[corner], 0)
    if (sizes == 3).all():
        return arrays | {"triangles": vertex.reshape(-1, 3)}
    starts, order = np.cumsum(sizes) - sizes, np.argsort(sizes, kind="stable")
    alike = np.split(order, np.flatnonzero(np.diff(sizes[order])) + 1)
    split = (
        _split(starts[f, None] + np.arange(n), positions) for f in alike if (n := sizes[f[0]]) > 2
    )
    return arrays | {"triangles": vertex[np.concatenate([t for some in split for t in some])]}
