"""USD's implicit surfaces, as polygons."""

from typing import Any

import numpy as np

from pbrpy.meshes.polygons import Attribute, Polygons

TYPES = "Cube", "Plane", "Sphere", "Cylinder", "Cylinder_1", "Cone", "Capsule", "Capsule_1"

_SEGMENTS = 64
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], float)
_QUARTER = np.linspace(0, np.pi / 2, 17)


def tessellate(prim: Any, time: Any) -> Polygons:
    def get(name: str, default: Any = None) -> Any:
        attribute = prim.GetAttribute(name)
        return attribute.Get(time) if attribute else default

    kind = prim.GetTypeName().removesuffix("_1")
    if kind in ("Cube", "Plane"):
        top = np.c_[_SQUARE, np.ones(4), np.zeros((4, 2)), np.ones(4)].reshape(4, 2, 3)
        faces = [np.roll(x, k, -1) for x in (top, top * (1, -1, -1)) for k in range(3)]
        points, normals = np.concatenate(faces if kind == "Cube" else faces[:1]).swapaxes(0, 1)
        size = get("size") or (get("width", 0), get("length", 0), 0)
        points, uvs = points * size / 2, np.resize(_SQUARE / 2 + 0.5, (len(points), 2))
        corners = np.arange(len(points))
    else:
        radius = get("radius", 1.0)
        profile = _profile(
            kind, get("radiusBottom", radius), get("radiusTop", radius), get("height", 0)
        )
        r, z, outward, upward = profile.T[..., None]
        u = np.linspace(0, 1, _SEGMENTS + 1)
        cos, sin = np.cos(2 * np.pi * u), np.sin(2 * np.pi * u)
        points, normals, uvs = (
            np.stack(np.broadcast_arrays(*axes), -1).reshape(-1, len(axes))
            for axes in (
                (r * cos, r * sin, z),
                (outward * cos, outward * sin, upward),
                (u, (z - z.min()) / (np.ptp(z) or 1)),
            )
        )
        first = np.arange(len(points)).reshape(len(profile), -1)[:-1, :-1, None]
        corners = (first + np.array([0, 1, len(u) + 1, len(u)])).ravel()
    turns = "ZXY".index(get("axis", "Z"))
    values = {"positions": np.roll(points, turns, 1), "normals": np.roll(normals, turns, 1)}
    attributes = {name: Attribute(x, corners) for name, x in (values | {"uvs": uvs}).items()}
    return Polygons(np.full(len(corners) // 4, 4), attributes)


def _profile(kind: str, bottom: float, top: float, height: float) -> Any:
    """From the bottom up: the radius, z, and the normal's parts along those."""
    half = height / 2
    if kind in ("Sphere", "Capsule"):
        caps = (_QUARTER - np.pi / 2, bottom, -half), (_QUARTER, top, half)
        return np.concatenate(
            [np.c_[r * np.cos(a), z + r * np.sin(a), np.cos(a), np.sin(a)] for a, r, z in caps]
        )
    top = 0 if kind == "Cone" else top
    side = height, bottom - top
    base = [(0, -half, 0, -1), (bottom, -half, 0, -1), (bottom, -half, *side)]
    return np.array([*base, (top, half, *side), (top, half, 0, 1), (0, half, 0, 1)], float)
