"""Bakes meshes and their instances into the two tables that the renderer reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy._base import schema
from pbrpy._base.arguments import FloatArray, Vector, triple
from pbrpy._base.kernel import NO_TABLE, Rows
from pbrpy.meshes.frames import mirror_signs, normal_matrices, rescaled, unit
from pbrpy.meshes.hull import framing_hull
from pbrpy.meshes.surface import Surface, check_count
from pbrpy.models.model import Model

_VERTEX_ROWS = len(schema.VERTEX)
# The places among a vertex's numbers.
_POSITION, _NORMAL, _TANGENT, _COLOR, _SECOND_UV = (
    4 * schema.VERTEX.index(row)
    for row in ("position_u", "normal_v", "tangent", "color", "second_uv")
)
_HANDEDNESS = _TANGENT + 3
_UV_PLACES = (_POSITION + 3, _NORMAL + 3), (_SECOND_UV, _SECOND_UV + 1)
_BLANK_VERTEX = np.zeros(4 * _VERTEX_ROWS, np.float32)
_BLANK_VERTEX[[_HANDEDNESS, *range(_COLOR, _COLOR + 4)]] = 1
_MOST_MEASURED_TRIANGLES = 4096
# So many vertices stay in the cache while their attributes are interleaved.
_BLOCK = 4096


class Group(NamedTuple):
    """A run of triangles that are shaded alike."""

    material: Model | None
    first: int
    count: int  # type: ignore[assignment]
    double_sided: bool
    has_colors: bool
    has_alpha: bool  # below 1, in any vertex's colour


@dataclass(frozen=True, eq=False)
class FlatGeometry:
    """Geometry within the unit ball: position = (world - centre) / radius.

    vertices: the rows of `schema.VERTEX` for each.
    triangles: three vertices, anticlockwise from the front, and a group; sorted by group.
    scales: for each triangle, how its instance is scaled along its normal, if any solid's is.
    group_bounds: (groups, 2, 3), the corners of a box around each.
    low, high, hull: the bounding box and points to frame, both in the unit ball's space.
    """

    vertices: Rows
    triangles: Rows
    scales: Rows
    groups: tuple[Group, ...]
    group_bounds: NDArray[np.float32]
    centre: Vector
    radius: float
    low: Vector
    high: Vector
    hull: NDArray[np.float64]
    _tile_lengths: dict[int, float] = field(default_factory=dict)

    def tile_length(self, index: int) -> float:
        """A generous length of surface for one unit of UV, from a sample of a group's triangles."""
        if index not in self._tile_lengths:
            group = self.groups[index]
            step = -(-group.count // _MOST_MEASURED_TRIANGLES)
            corners = self.triangles[group.first : group.first + group.count : step, :3]
            vertices = self.vertices.reshape(-1, len(_BLANK_VERTEX))[corners.astype(np.intp)]
            edges = vertices[:, 1:].astype(np.float64) - vertices[:, :1]
            sides = edges[..., _POSITION : _POSITION + 3]
            area = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=-1)
            uv_area = np.abs(np.linalg.det(edges[..., _UV_PLACES[0]]))
            lengths = np.sqrt(area / np.maximum(uv_area, 1e-30))
            # A few slivers with collapsed UVs should not decide.
            order = np.argsort(lengths)
            covered = np.cumsum(area[order])
            typical = order[np.searchsorted(covered, 0.99 * covered[-1])]
            self._tile_lengths[index] = 1.5 * float(lengths[typical])
        return self._tile_lengths[index]


class Instances(NamedTuple):
    surface: Surface
    transforms: FloatArray  # (instances, 4, 4)
    material: Model | None
    double_sided: bool


def _transformed(matrices: FloatArray, vectors: FloatArray) -> FloatArray:
    """(3, instances, vertices), from (instances, 3, 3) and (vertices, 3)."""
    return np.asarray(np.einsum("kij,jv->ikv", matrices, np.ascontiguousarray(vectors.T)))


def _world_positions(batches: Sequence[Instances], count: int) -> FloatArray:
    world = np.empty((3, count))
    start = 0
    for surface, transforms, _, _ in batches:
        moved = _transformed(transforms[:, :3, :3], surface.positions)
        end = start + moved[0].size
        np.add(moved, transforms[:, :3, 3].T[..., None], world[:, start:end].reshape(moved.shape))
        start = end
    return world


def _into_unit_ball(world: FloatArray) -> tuple[FloatArray, FloatArray, float]:
    """The points, the centre and the radius. Overwrites `world`."""
    centre = (world.min(1) + world.max(1)) / 2
    world -= centre[:, None]
    radius = float(np.sqrt(np.einsum("iv,iv->v", world, world).max())) or 1.0
    world /= radius
    return world.astype(np.float32), centre, radius


def _write_vertices(
    out: FloatArray, surface: Surface, linear: FloatArray, signs: FloatArray, points: FloatArray
) -> None:
    """`out` is (instances, vertices, numbers), and `points` (3, instances, vertices)."""
    linear, cofactors = rescaled(linear), normal_matrices(linear)
    for start in range(0, out.shape[1], _BLOCK):
        block = slice(start, start + _BLOCK)
        out[:, block] = _BLANK_VERTEX
        fields = np.moveaxis(out[:, block], 2, 0)
        columns = {_POSITION: points[..., block]}
        if surface.normals is not None:
            columns[_NORMAL] = unit(_transformed(cofactors, surface.normals[block]))
        if surface.tangents is not None:
            columns[_TANGENT] = unit(_transformed(linear, surface.tangents[block, :3]))
            fields[_HANDEDNESS] = np.where(surface.tangents[block, 3] < 0, -1, 1) * signs[:, None]
        if surface.colors is not None:
            columns[_COLOR] = surface.colors[block].T
        for first, components in columns.items():
            for place, component in enumerate(components, first):
                fields[place] = component
        for (u, v), uvs in zip(_UV_PLACES, (surface.uvs, surface.uvs1), strict=True):
            if uvs is not None:
                fields[u], fields[v] = uvs[block].T


def _write_triangles(
    out: FloatArray, surface: Surface, signs: FloatArray, first_vertex: int, group: int
) -> None:
    """`out` is (instances, triangles, 4)."""
    firsts = first_vertex + len(surface.positions) * np.arange(len(out), dtype=np.int32)[:, None]
    for start in range(0, out.shape[1], 4 * _BLOCK):
        block = slice(start, start + 4 * _BLOCK)
        for corner, indices in enumerate(surface.triangles[block].T):
            out[:, block, corner] = indices + firsts
        out[:, block, 3] = group
    mirrored = signs < 0
    out[mirrored, :, 1:3] = out[mirrored, :, 2:0:-1]


def _scales_along_normals(surface: Surface, linear: FloatArray) -> FloatArray:
    """(instances, triangles): the factor on the distance between planes parallel to each face."""
    a, b, c = surface.positions[surface.triangles.T].astype(np.float64)
    normals = np.cross(b - a, c - a)
    x, y, z = np.moveaxis(linear, 2, 0)
    cofactors = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], -1)
    areas = np.linalg.norm(_transformed(cofactors, normals), axis=0)
    volumes = np.abs(np.linalg.det(linear))[:, None] * np.linalg.norm(normals, axis=-1)
    return np.asarray(np.divide(volumes, areas, out=np.ones_like(areas), where=areas > 0))


def flatten(batches: Sequence[Instances]) -> FlatGeometry:
    vertex_count = sum(len(b.transforms) * len(b.surface.positions) for b in batches)
    triangle_count = sum(len(b.transforms) * len(b.surface.triangles) for b in batches)
    check_count("vertices", vertex_count)
    check_count("triangles", triangle_count)

    alike: dict[tuple[int, bool, bool], list[Instances]] = {}
    for batch in batches:
        key = id(batch.material), batch.double_sided, batch.surface.colors is not None
        alike.setdefault(key, []).append(batch)
    ordered = [batch for members in alike.values() for batch in members]
    points, centre, radius = _into_unit_ball(_world_positions(ordered, vertex_count))

    vertices = np.empty((_VERTEX_ROWS * vertex_count, 4), np.float32)
    triangles = np.empty((triangle_count, 4), np.float32)
    scales = NO_TABLE
    groups: list[Group] = []
    starts = []
    vertex = triangle = 0
    for (_, double_sided, has_colors), members in alike.items():
        first, material = triangle, members[0].material
        starts.append(vertex)
        for surface, transforms, _, _ in members:
            linear, copies = transforms[:, :3, :3], len(transforms)
            signs = mirror_signs(linear)
            vertex_end = vertex + copies * len(surface.positions)
            triangle_end = triangle + copies * len(surface.triangles)
            rows = vertices[_VERTEX_ROWS * vertex : _VERTEX_ROWS * vertex_end]
            rows = rows.reshape(copies, -1, len(_BLANK_VERTEX))
            placed = points[:, vertex:vertex_end].reshape(3, copies, -1)
            _write_vertices(rows, surface, linear, signs, placed)
            corners = triangles[triangle:triangle_end].reshape(copies, -1, 4)
            _write_triangles(corners, surface, signs, vertex, len(groups))
            if material and material._is_solid and (linear != np.eye(3)).any():
                if scales is NO_TABLE:
                    scales = np.ones((triangle_count, 4), np.float32)
                scales[triangle:triangle_end, 0] = _scales_along_normals(surface, linear).ravel()
            vertex, triangle = vertex_end, triangle_end
        colors = (member.surface.colors for member in members)
        has_alpha = any(c is not None and (c[:, 3:] < 1).any() for c in colors)
        groups.append(Group(material, first, triangle - first, double_sided, has_colors, has_alpha))

    bounds = np.stack([end.reduceat(points, starts, 1).T for end in (np.minimum, np.maximum)], 1)
    low, high = bounds[:, 0].min(0), bounds[:, 1].max(0)
    hull = framing_hull(points, low, high)
    for array in (vertices, triangles, scales, hull):
        array.flags.writeable = False
    return FlatGeometry(
        vertices,
        triangles,
        scales,
        tuple(groups),
        bounds,
        triple("centre", centre),
        radius,
        triple("low", low),
        triple("high", high),
        hull,
    )
