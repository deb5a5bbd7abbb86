"""Generates normals and tangents.

Vectors are held components first, as (3, ...), where NumPy is several times quicker.
"""

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy.meshes.surface import Indices, Surface, check_count

_NEXT, _PREVIOUS = [1, 2, 0], [2, 0, 1]
# So many triangles stay in the cache through a calculation.
_BLOCK = 8192


def _dot(a: FloatArray, b: FloatArray) -> FloatArray:
    return np.asarray(np.einsum("i...,i...->...", a, b))


def unit(vectors: FloatArray) -> FloatArray:
    """A vector without a length stays zero."""
    length = np.sqrt(_dot(vectors, vectors))
    return np.asarray(vectors / np.where(length > 0, length, 1))


def rescaled(matrices: FloatArray) -> FloatArray:
    """(N, 3, 3) with no entry above 1: they transform directions alike, and cannot overflow."""
    size = np.abs(matrices).max((1, 2), keepdims=True)
    return np.asarray(matrices / np.where(size > 0, size, 1))


def mirror_signs(matrices: FloatArray) -> FloatArray:
    return np.where(np.linalg.det(matrices) < 0, -1.0, 1.0)


def normal_matrices(matrices: FloatArray) -> FloatArray:
    """The inverse transposes, but for a positive factor. As cofactors, they always exist."""
    rows = rescaled(matrices)
    cofactors = np.cross(rows[:, _NEXT], rows[:, _PREVIOUS])
    return rescaled(cofactors * mirror_signs(rows)[:, None, None])


def _at_corners(values: FloatArray, triangles: Indices) -> FloatArray:
    """(components, 3, triangles)."""
    return np.ascontiguousarray(np.take(values, triangles, 0).T)


def _edges(surface: Surface) -> FloatArray:
    """From each corner to the next, scaled so that float32 can square them at any size."""
    corners = _at_corners(surface.positions, surface.triangles)
    edges = corners[:, _NEXT] - corners
    size = np.abs(edges[:, :2]).max((0, 1))
    return np.asarray(edges / np.where(size > 0, size, 1), np.float32)


def _plane_normals(edges: FloatArray) -> FloatArray:
    return unit(np.cross(edges[:, 0], edges[:, 1], axis=0))


def face_normals(surface: Surface) -> FloatArray:
    return _plane_normals(_edges(surface))


def _angles(leaving: FloatArray, arriving: FloatArray) -> FloatArray:
    return np.asarray(np.arccos(np.clip(-_dot(unit(leaving), unit(arriving)), -1, 1)))


def weld(*attributes: FloatArray | Indices) -> Indices:
    """A number for each vertex, shared by those whose attributes are all equal."""
    key = np.zeros(len(attributes[0]), np.uint64)
    for attribute in attributes:
        for column in attribute.T:
            # Sorting a 64-bit hash is far quicker than sorting rows. Adding 0 turns -0 into 0.
            key ^= np.add(column, 0, dtype=np.float64).view(np.uint64)
            for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # SplitMix64's
                key ^= key >> np.uint64(30)
                key *= np.uint64(multiplier)
    return np.unique(key, return_inverse=True)[1]


def _unit_sums(vectors: FloatArray, bins: Indices, count: int) -> FloatArray:
    """(count, 3): the direction of the sum of each bin's vectors."""
    sums = [np.bincount(bins.ravel(), component.ravel(), count) for component in vectors]
    return unit(np.array(sums, np.float32)).T


def smooth_normals(surface: Surface) -> FloatArray:
    """The mean over the faces at each position, weighted by angle (Thürmer and Wüthrich 1998)."""
    edges = _edges(surface)
    weighted = _plane_normals(edges)[:, None] * _angles(edges, edges[:, _PREVIOUS])
    welded = weld(surface.positions)
    return _unit_sums(weighted, welded[surface.triangles.T], len(welded))[welded]


def flat_shaded(surface: Surface) -> Surface:
    """With three vertices of its own for each triangle, and the triangle's normal at them."""
    corners = surface.triangles.ravel()
    check_count("vertices", len(corners))
    normals = np.repeat(face_normals(surface).T, 3, 0)
    separate = surface.gathered(corners, np.arange(len(corners)).reshape(-1, 3))
    return separate._replace(normals=normals)


def _corner_tangents(
    surface: Surface, normals: FloatArray, uvs: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Each corner's direction of rising u times its angle, and each triangle's sign in UV space."""
    edges = _edges(surface)
    corner_uvs = _at_corners(uvs, surface.triangles)
    (du1, du2), (dv1, dv2) = corner_uvs[:, 1:] - corner_uvs[:, :1]
    sign = np.sign(du1 * dv2 - du2 * dv1)
    along_u = unit((dv2 * edges[:, 0] + dv1 * edges[:, 2]) * sign).astype(np.float32)
    normals = unit(_at_corners(normals, surface.triangles)).astype(np.float32)

    def projected(vectors: FloatArray) -> FloatArray:
        return np.asarray(vectors - normals * _dot(normals, vectors))

    angles = _angles(projected(edges), projected(edges[:, _PREVIOUS]))
    return unit(projected(along_u[:, None])) * angles, sign


def with_tangents(surface: Surface, uv_set: int) -> Surface:
    """With MikkTSpace tangents (Mikkelsen 2008), if it has UVs to follow and none of its own.

    A vertex that lies between mirrored and unmirrored UVs becomes two.
    """
    uvs = surface.uvs1 if uv_set else surface.uvs
    if uvs is None or surface.tangents is not None:
        return surface
    if surface.normals is None:
        return with_tangents(flat_shaded(surface), uv_set)

    triangles, count = surface.triangles, len(surface.positions)
    weighted, area = np.empty((3, 3, len(triangles)), np.float32), np.empty(len(triangles))
    for start in range(0, len(triangles), _BLOCK):
        block = slice(start, start + _BLOCK)
        some = surface._replace(triangles=triangles[block])
        weighted[..., block], area[block] = _corner_tangents(some, surface.normals, uvs)

    # v runs down the image, so UVs that are not mirrored have a negative area.
    welded = weld(surface.positions, surface.normals, uvs)
    corners = np.take(welded, triangles.T)
    mirrored = np.tile(area > 0, (3, 1))
    if (collapsed := area == 0).any():
        # A triangle with no area in UV space borrows its neighbours' tangents.
        mirrored[:, collapsed] = ~np.isin(corners[:, collapsed], corners[:, area < 0])
    directions = _unit_sums(weighted, 2 * corners + mirrored, 2 * count)

    sides = 2 * triangles + mirrored.T
    used = np.zeros(2 * count, bool)
    used[sides] = True
    vertices, side = np.divmod(np.flatnonzero(used), 2)
    tangents = np.empty((len(vertices), 4), np.float32)
    tangents[:, :3] = directions[2 * welded[vertices] + side]
    tangents[:, 3] = 1 - 2 * side
    return surface.gathered(vertices, (np.cumsum(used) - 1)[sides])._replace(tangents=tangents)
