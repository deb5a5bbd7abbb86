"""UVs that give each point of a mesh a texel of its own, and the points under those texels."""

import numpy as np

from pbrpy import gl
from pbrpy._base.arguments import FloatArray
from pbrpy.meshes.frames import face_normals, weld
from pbrpy.meshes.projection import box_projected, sides_of
from pbrpy.meshes.surface import Indices, Surface
from pbrpy.textures.solid import Points

_PADDING = 1 / 128  # around a chart, as a share of the atlas's side
_VERTEX = """#version 330 core
uniform samplerBuffer corners;
void main() { gl_Position = vec4(2.0 * texelFetch(corners, gl_VertexID).xy - 1.0, 0.0, 1.0); }
"""
_FRAGMENT = """#version 330 core
layout(location = 0) out int triangle;
void main() { triangle = gl_PrimitiveID; }
"""


def with_atlas(surface: Surface) -> Surface:
    """With the atlas as `uvs1`. A chart is a connected patch that faces one side of a box."""
    split = box_projected(surface._replace(uvs1=surface.uvs))
    assert split.uvs is not None
    side = np.zeros((len(split.positions), 1), np.int32)
    side[split.triangles, 0] = sides_of(split)[:, None]
    welded = weld(split.positions, side)
    chart = _components(welded[split.triangles])[welded]
    low, high = (np.full((chart.max() + 1, 2), end) for end in (np.inf, -np.inf))
    np.minimum.at(low, chart, split.uvs)
    np.maximum.at(high, chart, split.uvs)
    padding = _PADDING * np.sqrt((high - low).prod(1).sum()) or 1.0
    corners, extent = _packed(high - low + 2 * padding)
    atlas = (split.uvs + (corners + padding - low)[chart]) / extent
    return split._replace(uvs=split.uvs1, uvs1=atlas)


def _components(triangles: Indices) -> Indices:
    """Each vertex's connected component, by hooking and shortcuts (Shiloach and Vishkin 1982)."""
    parent = np.arange(triangles.max() + 1)
    while ((roots := parent[triangles]) != roots[:, :1]).any():
        np.minimum.at(parent, roots.ravel(), roots.min(1).repeat(3))
        while (parent[parent] != parent).any():
            parent = parent[parent]
    return np.unique(parent, return_inverse=True)[1]


def _packed(sizes: FloatArray) -> tuple[FloatArray, float]:
    """Each rectangle's corner on shelves, tallest first, and the side of a square around them."""
    width = max(1.1 * np.sqrt(sizes.prod(1).sum()), sizes[:, 0].max())
    corners = np.empty_like(sizes)
    x, y, bottom = np.inf, 0.0, 0.0
    for index in np.argsort(-sizes[:, 1], kind="stable"):
        across, down = sizes[index]
        if x + across > width:
            x, y, bottom = 0.0, bottom, bottom + down
        corners[index] = x, y
        x += across
    return corners, float(max(width, bottom))


def _triangle_ids(corners: FloatArray, side: int) -> Indices:
    """The triangle under each texel or near it, or -1."""
    table = np.zeros((len(corners) * 3, 4), np.float32)
    table[:, :2] = corners.reshape(-1, 2)
    table.flags.writeable = False
    drawn = np.empty((side, side, 1), np.int32)
    triangles = gl.Triangles(_VERTEX, len(corners))
    gl.draw(_FRAGMENT, [drawn], triangles=triangles, tables={"corners": table})
    ids = drawn[..., 0]
    # A small chart may cover no texel's centre.
    x, y = (corners.mean(1) * side).astype(np.intp).T
    missed = np.flatnonzero(ids[y, x] < 0)
    ids[y[missed], x[missed]] = missed
    for _ in range(int(_PADDING * side) + 1):
        for view in ids, ids[::-1], ids.T, ids.T[::-1]:
            np.copyto(view[1:], view[:-1], where=view[1:] < 0)
    return ids


def atlas_points(surface: Surface, side: int) -> tuple[Points, Indices]:
    """The points, which go on in their triangles' planes past a chart's edge, and the triangles."""
    assert surface.uvs1 is not None
    triangles = surface.triangles
    corners = surface.uvs1[triangles].astype(np.float64)
    ids = _triangle_ids(corners, side)
    flat = face_normals(surface).T[:, None].repeat(3, 1)
    normals = flat if surface.normals is None else surface.normals[triangles]
    normals = np.where(normals.any(-1, keepdims=True), normals, flat)
    uvs = (surface.uvs1 if surface.uvs is None else surface.uvs)[triangles]
    values = np.concatenate([surface.positions[triangles], normals, uvs], -1)

    edges = (corners[:, 1:] - corners[:, :1]) * side
    is_sliver = abs(np.linalg.det(edges)) < 1e-9
    edges[is_sliver] = np.eye(2)
    slopes = np.linalg.solve(edges, values[:, 1:] - values[:, :1]).astype(np.float32)
    slopes[is_sliver] = 0
    origins = (corners[:, 0] * side - 0.5).astype(np.float32)
    texels = np.empty((side, side, values.shape[-1]), np.float32)
    columns = np.arange(side, dtype=np.float32)[:, None]
    for y, row in enumerate(ids):
        origin, slope = origins[row], slopes[row]
        texels[y] = values[row, 0] + (columns - origin[:, :1]) * slope[:, 0]
        texels[y] += (y - origin[:, 1:]) * slope[:, 1]
    return Points(*np.split(texels, [3, 6], -1)), ids
