"""Triangles that emit, as a light that the path tracer can sample."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy._base import schema
from pbrpy._base.kernel import NO_TABLE, MaterialBinding, Rows
from pbrpy._base.quadtree import quadtree
from pbrpy.meshes.flat import FlatGeometry

_FACTORS = ("emissive", "emissive_strength", "emission_color", "emission_luminance")


class Emitters(NamedTuple):
    pdfs: NDArray[np.float64]  # per area, for each group
    power: float = 0.0  # radiance times area, summed over the channels too
    levels: int = 0
    grid: Rows = NO_TABLE
    triangles: Rows = NO_TABLE


def _radiances(binding: MaterialBinding) -> NDArray[np.float64]:
    """Of each material, where its textures are white."""
    factors = [
        binding.parameters[:, index, : field.width].sum(-1, np.float64)
        for index, field in enumerate(binding.kernel.fields)
        if field.name in _FACTORS
    ]
    return np.asarray(np.prod(factors, 0) if factors else np.zeros(len(binding.parameters)))


def find_emitters(flat: FlatGeometry, bindings: Sequence[MaterialBinding], rows: Rows) -> Emitters:
    """`rows` holds each group's binding, and its material in that."""
    by_binding = list(map(_radiances, bindings))
    radiances = np.array([by_binding[k][place] for k, place in rows[:, :2].astype(int).tolist()])
    if not radiances.any():
        return Emitters(np.zeros(len(rows)))
    weights = radiances[flat.triangles[:, 3].astype(np.intp)]
    (chosen,) = np.nonzero(weights)
    positions = flat.vertices[schema.VERTEX.index("position_u") :: len(schema.VERTEX), :3]
    a, b, c = positions[flat.triangles[chosen, :3].astype(np.intp).T].astype(np.float64)
    powers = weights[chosen] * np.linalg.norm(np.cross(b - a, c - a), axis=-1) / 2
    power = float(powers.sum())
    if not power > 0:
        return Emitters(np.zeros(len(rows)))
    levels = max(((len(chosen) - 1).bit_length() + 1) // 2, 1)
    grid = np.pad(powers, (0, 4**levels - len(chosen))).reshape(1 << levels, -1)
    triangles = np.zeros((len(chosen), 4), np.float32)
    triangles[:, 0] = chosen
    triangles.flags.writeable = False
    return Emitters(radiances / power, power, levels, quadtree(grid), triangles)
