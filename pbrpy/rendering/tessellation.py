"""The shapes of shaders/scene/shapes.h as meshes with the same UVs, to bake on or to displace."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy.meshes.mesh import Mesh

_CUBE_BEVEL, _CYLINDER_BEVEL, _TORUS_RING, _TORUS_TUBE = 0.14, 0.08, 0.66, 0.34
_X, _Y, _Z = np.eye(3)
_AROUND = np.linspace(-np.pi, np.pi, 193)[None, :, None]
_OUTWARD = np.sin(_AROUND) * _X + np.cos(_AROUND) * _Z

# Positions, normals, u and v, which broadcast to a grid whose rows run down, seen from outside.
_Patch = tuple[Any, Any, Any, Any]


def _half_bevels(bevel: float) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Across a face: the place on the core, the normal's slope, and the UV coordinate."""
    angles = np.linspace(0, np.pi / 4, 9)
    angles, core = np.r_[-angles[::-1], angles], np.repeat([bevel - 1, 1 - bevel], len(angles))
    unrolled = core + bevel * angles
    return core[:, None], np.tan(angles)[:, None], (0.5 + 0.5 * unrolled / unrolled[-1])[:, None]


def _sphere() -> Iterator[_Patch]:
    polar = np.linspace(0, np.pi, 97)[:, None, None]
    points = np.sin(polar) * _OUTWARD + np.cos(polar) * _Y
    # Mercator's projection has its poles at infinity.
    v = 0.5 + np.log(np.tan(polar.clip(0.01, np.pi - 0.01) / 2)) / np.pi
    yield points, points, 0.5 + _AROUND / np.pi, v


def _plane() -> Iterator[_Patch]:
    u = np.array([[0.0], [1.0]])
    yield (2 * u - 1) * _X + (1 - 2 * u[:, None]) * _Y, _Z, u, u[:, None]


def _cube() -> Iterator[_Patch]:
    core, slope, uv = _half_bevels(_CUBE_BEVEL)
    for face, right in (_Z, _X), (_X, -_Z), (-_Z, -_X), (-_X, _Z), (_Y, _X), (-_Y, _X):
        down = np.cross(right, face)
        normals = face + slope * right + slope[:, None] * down
        normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
        inner = (1 - _CUBE_BEVEL) * face + core * right + core[:, None] * down
        yield inner + _CUBE_BEVEL * normals, normals, uv, uv[:, None]


def _cylinder() -> Iterator[_Patch]:
    core, slope, v = (x[:, None] for x in _half_bevels(_CYLINDER_BEVEL))
    radius = 1 - _CYLINDER_BEVEL
    normals = (_OUTWARD - slope * _Y) / np.hypot(1, slope)
    positions = radius * _OUTWARD - core * _Y + _CYLINDER_BEVEL * normals
    yield positions, normals, 0.5 + 1.5 * _AROUND / np.pi, v
    slope = np.r_[slope[9:10], slope[9:]]
    reach = radius * (np.arange(len(slope)) > 0)[:, None, None]
    for up in 1, -1:
        normals = (up * _Y + slope * _OUTWARD) / np.hypot(1, slope)
        positions = (up * radius * _Y + reach * _OUTWARD + _CYLINDER_BEVEL * normals)[::up]
        u, v = 0.5 + 0.5 * positions[..., :1], 0.5 + 0.5 * up * positions[..., 2:]
        yield positions, normals[::up], u, v


def _torus() -> Iterator[_Patch]:
    v = np.linspace(-0.5, 1.5, 97)[:, None, None]
    normals = np.sin(np.pi * v) * _OUTWARD + np.cos(np.pi * v) * _Y
    yield _TORUS_RING * _OUTWARD + _TORUS_TUBE * normals, normals, 0.5 + 2.5 * _AROUND / np.pi, v


_PATCHES = {
    "sphere": _sphere,
    "plane": _plane,
    "cube": _cube,
    "cylinder": _cylinder,
    "torus": _torus,
}


@cache
def tessellated(shape: str) -> Mesh:
    patches = _PATCHES[shape]
    vertices: list[FloatArray] = []
    triangles = []
    for positions, *others in patches():
        rows, columns, _ = positions.shape
        parts = (np.broadcast_to(x, (rows, columns, x.shape[-1])) for x in (positions, *others))
        first = sum(map(len, vertices)) + np.arange(rows * columns).reshape(rows, columns)
        corners = first[:-1, :-1, None] + np.array([0, columns, 1, 1, columns, columns + 1])
        triangles.append(corners.reshape(-1, 3))
        vertices.append(np.concatenate(list(parts), -1).reshape(-1, 8))
    positions, normals, uvs = np.split(np.concatenate(vertices), [3, 6], 1)
    return Mesh(positions, np.concatenate(triangles), normals=normals, uvs=uvs)
