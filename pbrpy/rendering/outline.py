"""A convex polygon around a shape's image. Neither backend traces pixels outside it."""

import math

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.schema import OUTLINE_SIDES
from pbrpy.scenes.camera import Camera, project

# Covers an antialiased edge, and a rasteriser's rounding of the corners.
_MARGIN_PIXELS = 1.0

_ANGLES = np.arange(OUTLINE_SIDES) * (2 * math.pi / OUTLINE_SIDES)
_NORMALS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], -1)
# Corner i is where side i meets side i + 1.
_MEETINGS = np.linalg.inv(np.stack([_NORMALS, np.roll(_NORMALS, -1, 0)], 1))


def outline(
    points: NDArray[np.float64], camera: Camera, width: int, height: int
) -> NDArray[np.float32]:
    """The corners, in pixels from the image's centre, of a polygon that holds all the points."""
    pixels = project(camera, points, height)
    if pixels is None or np.abs(pixels).max() > 4 * max(width, height):
        pixels = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]) * (width / 2, height / 2)
    reach = (pixels @ _NORMALS.T).max(0) + _MARGIN_PIXELS
    pairs = np.stack([reach, np.roll(reach, -1)], -1)
    return np.ascontiguousarray((_MEETINGS @ pairs[..., None])[..., 0], np.float32)
