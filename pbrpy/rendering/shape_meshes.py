"""The built-in shapes as triangles, for tracing. They stray from the true ones by under 10⁻³."""

import itertools
from dataclasses import replace
from functools import cache

import numpy as np

from pbrpy._base import schema
from pbrpy.meshes.flat import FlatGeometry, Instances, flatten
from pbrpy.meshes.lathe import band
from pbrpy.meshes.surface import Surface

# These repeat the sizes in shaders/scene/shapes.h, which also maps the textures.
_CUBE_BEVEL = 0.14
# Profiles, as arcs: the centre, the radius, the first and last normal in degrees, and the steps.
_ARCS: dict[str, list[tuple[float, float, float, float, float, int]]] = {
    "sphere": [(0, 0, 1, 90, -90, 64)],
    "cylinder": [
        *((0, 1, 0, 90, 90, 0), (0.92, 0.92, 0.08, 90, 0, 8)),
        *((0.92, -0.92, 0.08, 0, -90, 8), (0, -1, 0, -90, -90, 0)),
    ],
    "torus": [(0.66, 0, 0.34, 180, -180, 64)],
}
_SEGMENTS = 128


def _square(steps: list[float]) -> Surface:
    """In the plane z = 0, facing +Z."""
    points = np.array([(x, y, 0) for y in steps for x in steps], float)
    side = len(steps)
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    triangles = corners + np.array([0, 1, side + 1, 0, side + 1, side])
    return Surface(triangles.reshape(-1, 3), points)


def _cube_faces() -> list[Surface]:
    core = 1 - _CUBE_BEVEL
    bevel = core + _CUBE_BEVEL * np.tan(np.linspace(0, np.pi / 4, 7))
    square = _square([*-bevel[::-1], *bevel])
    faces = []
    for axis, sign in itertools.product(range(3), (1, -1)):
        points = np.roll((square.positions + np.array([0, 0, 1])) * (sign, 1, sign), axis, -1)
        nearest = points.clip(-core, core)
        normals = (points - nearest) / np.linalg.norm(points - nearest, axis=-1, keepdims=True)
        faces.append(Surface(square.triangles, nearest + _CUBE_BEVEL * normals, normals))
    return faces


def _surfaces(name: str) -> list[Surface]:
    if name == "plane":
        return [_square([-1, 1])]
    if name == "cube":
        return _cube_faces()
    profile = [
        (x + radius * np.cos(angle), y + radius * np.sin(angle), angle)
        for x, y, radius, first, last, steps in _ARCS[name]
        for angle in np.radians(np.linspace(first, last, steps + 1))
    ]
    return [band(np.array(profile), 0, _SEGMENTS, 1.0)]


@cache
def shape_geometry(name: str) -> FlatGeometry:
    """Unlike a mesh's, it keeps its size, and its UVs are not used."""
    flat = flatten([Instances(part, np.eye(4)[None], None, True) for part in _surfaces(name)])
    vertices = flat.vertices.copy()
    positions = vertices[schema.VERTEX.index("position_u") :: len(schema.VERTEX), :3]
    positions[...] = positions * flat.radius + flat.centre
    vertices.flags.writeable = False
    return replace(flat, vertices=vertices, centre=(0.0, 0.0, 0.0), radius=1.0)
