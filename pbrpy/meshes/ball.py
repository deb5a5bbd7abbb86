"""The shader ball: a globe with a concave dish, inside a thin tilted ring, on a plinth."""

import math
from typing import Any

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy.meshes.lathe import Circle, lathe

_RADIUS = 0.8
_CENTRE = (0.0, 0.2, 0.0)
_TILE = 1.2

_PLINTH = (
    Circle(0, -0.56, 0),
    Circle(0.28, -0.575, 0.015, 2),
    Circle(0.33, -0.735, -0.125, 2),
    Circle(0.34, -0.86, 0),
    Circle(0.62, -0.89, 0.03, 3),
    Circle(0.65, -0.98, 0.02),
    Circle(0, -1, 0),
)
_RING = tuple(Circle(x, 0, 0.011, 5) for x in (0.9, 1.06, 0.9))


def _globe() -> tuple[Circle, ...]:
    """A dish at one pole and a flat at the other, so that textures pinch at neither."""

    def lip(height: float, radius: float, repeats: int) -> Circle:
        return Circle(math.sqrt((_RADIUS - radius) ** 2 - height**2), height, radius, repeats)

    rim, curve = lip(0.675, 0.03, 4), 0.48
    dish = Circle(0, rim.y + math.sqrt((curve + rim.radius) ** 2 - rim.x**2), -curve)
    edge = lip(-0.71, 0.03, 0)
    return dish, rim, Circle(0, 0, _RADIUS, 4), edge, Circle(0, edge.y - edge.radius, 0)


def _tilt(forward: float, left: float) -> FloatArray:
    """Leans +Y toward +Z, then toward -X, by angles in degrees."""
    (c, s), (d, t) = ((math.cos(a), math.sin(a)) for a in map(math.radians, (forward, left)))
    about_x = np.array([[1, 0, 0], [0, c, -s], [0, s, c]])
    return np.asarray(np.array([[d, -t, 0], [t, d, 0], [0, 0, 1]]) @ about_x)


def ball_arrays() -> dict[str, Any]:
    bands: list[Any] = list(lathe(_PLINTH, 80, _TILE))
    for circles, segments, tilt in ((_globe(), 96, _tilt(38, -40)), (_RING, 128, _tilt(8, -17))):
        band: Any
        for band in lathe(circles, segments, _TILE):
            moved = band.positions @ tilt.T + _CENTRE
            bands.append(band._replace(positions=moved, normals=band.normals @ tilt.T))
    firsts = np.cumsum([0, *(len(band.positions) for band in bands[:-1])])
    triangles = [band.triangles + first for band, first in zip(bands, firsts, strict=True)]
    return {"triangles": np.concatenate(triangles)} | {
        name: np.concatenate([getattr(band, name) for band in bands], dtype=np.float32)
        for name in ("positions", "normals", "uvs")
    }
