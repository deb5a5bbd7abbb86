"""Moves a mesh's surface by a height map.

Normals and tangents stay as they were, because the material's maps already hold the slopes.
"""

from typing import Any, NamedTuple

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy.meshes.frames import flat_shaded, unit, weld
from pbrpy.meshes.subdivision import edge_keys, ends_of, subdivided
from pbrpy.meshes.surface import Indices, Surface
from pbrpy.textures.lookup import numbers_at
from pbrpy.textures.texture import Texture

# Positions that differ by less than this share of the mesh's size are two sides of one seam.
_SEAM = 2.0**-18
# A few slivers with collapsed UVs must not become spikes.
_MOST_STRETCH = 2.0


class Tessellation(NamedTuple):
    """A fine surface, ready for any height map.

    lifts: (3, V), each vertex's normal, divided among those at its position.
    lengths, length: of surface that one unit of UV covers, around each vertex and typically.
    places: for each vertex, a number that it shares with those at the same position.
    uv_step: about the length of an edge, in units of UV.
    """

    surface: Surface
    lifts: FloatArray
    lengths: FloatArray
    length: float
    places: Indices
    uv_step: float

    @property
    def nbytes(self) -> int:
        return sum(
            a.nbytes
            for a in (*self.surface, self.lifts, self.lengths, self.places)
            if a is not None
        )


def tile_lengths(surface: Surface, uvs: FloatArray) -> tuple[FloatArray, float]:
    """The length of surface that a unit of UV covers around each vertex, and its median by area."""
    a, b, c = surface.positions[surface.triangles.T].astype(np.float64)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=-1)
    corners = uvs[surface.triangles].astype(np.float64)
    uv_areas = np.abs(np.linalg.det(corners[:, 1:] - corners[:, :1]))
    area, uv_area = (
        np.bincount(surface.triangles.ravel(), np.repeat(x * (uv_areas > 0), 3), len(uvs))
        for x in (areas, uv_areas)
    )
    lengths = np.sqrt(area / np.where(uv_area > 0, uv_area, 1))
    order = np.argsort(lengths)
    covered = np.cumsum(area[order])
    median = float(lengths[order[np.searchsorted(covered, covered[-1] / 2)]])
    return np.minimum(lengths, _MOST_STRETCH * median), median


def tessellate(
    surface: Surface, uv_set: int, longest: float, most: int, *, pins_border: bool
) -> Tessellation | None:
    """With edges up to `longest` and at most `most` triangles, or None if it has no such UVs.

    pins_border: holds its open edges still, since another mesh may meet it there.
    """
    surface = flat_shaded(surface) if surface.normals is None else surface
    uvs = surface.uvs1 if uv_set else surface.uvs
    if uvs is None or surface.normals is None:
        return None
    lengths, typical = tile_lengths(surface, uvs)
    if not typical:
        return None
    positions = surface.positions.astype(np.float64)
    places = weld(np.round(positions / (_SEAM * np.ptp(positions, axis=0).max())))
    snapped = np.empty_like(positions)
    snapped[places] = positions
    surface = surface._replace(positions=snapped[places], normals=unit(surface.normals.T).T)

    given = {name: a for name, a in surface._asdict().items() if a is not None}
    del given["triangles"]
    vertices = np.concatenate([*given.values(), lengths[:, None]], 1)
    triangles, vertices = subdivided(surface.triangles, vertices, longest, most)
    *columns, lengths = np.split(vertices, np.cumsum([a.shape[1] for a in given.values()]), 1)
    fine: dict[str, Any] = {
        name: np.ascontiguousarray(a, np.float64 if name == "positions" else np.float32)
        for name, a in zip(given, columns, strict=True)
    }
    places = weld(fine["positions"])
    lifts = unit(fine["normals"].T) / np.bincount(places)[places]
    if pins_border:
        keys, uses = np.unique(edge_keys(places[triangles]), return_counts=True)
        starts, ends = ends_of(keys[uses == 1])
        lifts[:, np.isin(places, np.compress(starts != ends, [starts, ends], 1))] = 0
    lifts = np.ascontiguousarray(lifts, np.float32)
    lengths = lengths[:, 0].astype(np.float32)
    return Tessellation(
        Surface(triangles, **fine), lifts, lengths, typical, places, longest / typical
    )


def displaced(fine: Tessellation, height: Texture) -> Surface:
    """Mid-grey stays where it is. Vertices at one position move by their mean, so no seam opens."""
    uvs = fine.surface.uvs1 if height.uv_set else fine.surface.uvs
    assert uvs is not None
    texels = numbers_at(height, uvs, fine.uv_step)
    # As its slopes do, the depth scales with the texture.
    repeats = min(map(abs, height.scale)) or max(map(abs, height.scale)) or 1.0
    # Where UVs are denser the relief is shallower. Its mean is not, or a sphere would be squashed.
    mean = float(texels.mean())
    level = fine.length * np.add(np.multiply(height.factor, mean - 0.5), height.bias)
    heights = (level + fine.lengths * np.multiply(height.factor, texels - mean)) / repeats
    moves = [np.bincount(fine.places, lift * heights)[fine.places] for lift in fine.lifts]
    return fine.surface._replace(positions=fine.surface.positions + np.stack(moves, -1))
