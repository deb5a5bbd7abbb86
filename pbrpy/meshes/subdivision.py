"""Splits triangles until their edges are short, and leaves no T-junctions."""

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy.meshes.surface import Indices

# By the number of edges that are split, the triangles that replace one. 0 to 2 are its corners, and
# 3 to 5 the middles of the edges that leave them. The split edges come first.
_PATTERNS = (
    [(0, 1, 2)],
    [(0, 3, 2), (3, 1, 2)],
    [(0, 3, 2), (3, 1, 4), (3, 4, 2)],
    [(0, 3, 5), (3, 1, 4), (5, 4, 2), (3, 4, 5)],
)
# By a bit for each split edge: how many they are, and the first of them.
_COUNTS = 0, 1, 1, 2, 1, 2, 2, 3
_FIRSTS = 0, 0, 1, 0, 2, 2, 1, 0


def edge_keys(triangles: Indices) -> Indices:
    """(T, 3): a number for the edge that leaves each corner, the same from either end."""
    starts, ends = triangles.astype(np.int64), np.roll(triangles, -1, 1)
    return np.asarray(np.minimum(starts, ends) << 32 | np.maximum(starts, ends))


def ends_of(keys: Indices) -> tuple[Indices, Indices]:
    return keys >> 32, keys & 0xFFFFFFFF


def subdivided(
    triangles: Indices, vertices: FloatArray, longest: float, most: int
) -> tuple[Indices, FloatArray]:
    """With no edge over `longest`, or as near to that as `most` triangles allow.

    A vertex is a position, then any numbers to interpolate. Only the positions of its ends decide
    whether an edge is split, so the two sides of a seam stay together.
    """
    finished: list[Indices] = []
    while len(triangles):
        corners = vertices[:, :3][triangles]
        sides = corners - np.roll(corners, -1, 1)
        is_long = np.einsum("tec,tec->te", sides, sides) > longest**2
        if sum(map(len, finished)) + len(triangles) + np.count_nonzero(is_long) > most:
            break
        keys, numbers = np.unique(edge_keys(triangles)[is_long], return_inverse=True)
        points = np.tile(triangles, 2)
        points[:, 3:][is_long] = len(vertices) + numbers
        starts, ends = ends_of(keys)
        vertices = np.concatenate([vertices, (vertices[starts] + vertices[ends]) / 2])
        cases = is_long @ np.array([1, 2, 4])
        pieces = []
        for case, (count, first) in enumerate(zip(_COUNTS, _FIRSTS, strict=True)):
            kind, place = np.divmod(_PATTERNS[count], 3)
            pieces.append(points[cases == case][:, 3 * kind + (place + first) % 3].reshape(-1, 3))
        finished.append(pieces[0])
        triangles = np.concatenate(pieces[1:])
    return np.concatenate([*finished, triangles]), vertices
