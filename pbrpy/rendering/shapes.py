"""What Python needs to know of the shapes in shaders/scene/shapes.h, to frame them."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pbrpy.scenes.camera import Camera
from pbrpy.scenes.vectors import cross, unit

Points = NDArray[np.float64]

_ANGLES = np.arange(64) * (2 * math.pi / 64)
# A polygon just around the unit circle.
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], -1) / math.cos(math.pi / 64)
_FOV = 35.0
_MARGIN = 1.08
SHADOW_ELEVATION = 14.0  # the least from which the ground shows well


def _rings(radius: float, *heights: float) -> Points:
    return np.concatenate([np.insert(radius * _CIRCLE, 1, height, -1) for height in heights])


def _box(depth: float) -> Points:
    return np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-depth, depth)], float)


@dataclass(frozen=True, eq=False)
class Shape:
    name: str
    hull: Points  # the shape lies within these points
    half_size: tuple[float, float, float]
    view: tuple[float, float]  # the default camera's azimuth and elevation, in degrees
    tile: float  # the longest stretch of surface that one unit of u or v covers
    shadow: tuple[float, float]  # the size that sets how the shadow falls off, and its radius
    centre: tuple[float, float, float] = (0.0, 0.0, 0.0)  # where it is in the world
    radius: float = 1.0


SHAPES = {
    "sphere": Shape(
        "sphere",
        np.concatenate(
            [_rings(math.cos(a) * 1.02, math.sin(a) * 1.02) for a in np.linspace(-1.57, 1.57, 13)]
        ),
        (1, 1, 1),
        (0, 0),
        math.pi,
        (1.0, 1.5),
    ),
    "plane": Shape("plane", _box(0), (1, 1, 0), (0, 0), 2.0, (0.25, 1.4)),
    "cube": Shape("cube", _box(1), (1, 1, 1), (34, 24), 2.0, (0.8, 2.1)),
    "cylinder": Shape("cylinder", _rings(1, -1, 1), (1, 1, 1), (0, 24), 2.1, (0.8, 1.75)),
    "torus": Shape(
        "torus",
        np.concatenate([_rings(1, -0.141, 0.141), _rings(0.801, -0.34, 0.34)]),
        (1, 0.34, 1),
        (0, 38),
        1.3,
        (0.34, 1.3),
    ),
}


def shadow_outline(shape: Shape) -> Points:
    return _rings(shape.shadow[1], -shape.half_size[1])


def silhouette(shape: Shape, camera: Camera) -> Points:
    """Points whose image holds the shape's. For the sphere, the circle that the rays touch."""
    if shape.name != "sphere":
        return shape.hull
    right, down, _ = camera._axes()
    if camera.height is not None:
        return np.asarray(_CIRCLE @ np.array([right, down]))
    axis = unit(camera.position, "the camera is at the origin")
    across = unit(max(cross(axis, right), cross(axis, down), key=lambda v: math.hypot(*v)), "")
    offset = 1 / math.hypot(*camera.position)
    circle = _CIRCLE @ np.array([across, cross(axis, across)])
    return np.asarray(circle * math.sqrt(1 - offset**2) + np.multiply(axis, offset))


def distance_to(shape: Shape, camera: Camera) -> float:
    """At most the distance from the camera to the shape. Only a mesh may hold the camera."""
    if shape.name == "mesh":
        return max(math.hypot(*camera.position) - 1, 1e-3)
    if shape.name == "sphere":
        distance, body = math.hypot(*camera.position) - 1, "the unit sphere"
    else:
        outside = np.maximum(np.abs(camera.position) - shape.half_size, 0)
        distance, body = math.hypot(*outside), f"the box around the {shape.name}"
    if distance <= 0:
        raise ValueError(f"the camera at {camera.position} is inside {body}")
    return distance


def framing_camera(
    shape: Shape, width: int, height: int, *, shadow: bool, rotates: bool, exact: bool = False
) -> Camera:
    """In the shape's own space. A portrait image has the margin across that others have down.

    exact: looks from just the shape's `view`, and centres it across the picture too.
    """
    slope = math.tan(math.radians(_FOV) / 2)
    fov = (
        min(2 * math.degrees(math.atan(slope * height / width)), 179.0) if height > width else _FOV
    )
    if shape.name == "sphere" and not (shadow or exact):
        return Camera(fov=fov)

    azimuth, elevation = map(math.radians, shape.view)
    points = shape.hull
    if rotates:
        radii = np.hypot(points[:, :1], points[:, 2:])[:, None]
        swept = radii * _CIRCLE[::4] / math.cos(math.pi / 16)
        points = np.insert(swept, 1, points[:, 1:2], -1).reshape(-1, 3)
    if shadow:
        elevation = elevation if exact else max(elevation, math.radians(SHADOW_ELEVATION))
        points = np.concatenate([points, shadow_outline(shape) * (0.92, 1, 0.92)])
    level = math.cos(elevation)
    back = np.array([level * math.sin(azimuth), math.sin(elevation), level * math.cos(azimuth)])
    right = np.array([math.cos(azimuth), 0, -math.sin(azimuth)])
    up = np.cross(back, right)

    # The nearest place from which the four sides of the view hold every point.
    slope /= _MARGIN
    depth, heights = points @ back, points @ up
    # A mesh's own proportions are worth the whole of an image's longer side.
    longer = (max(width / height, 1), max(height / width, 1)) if shape.name == "mesh" else (1, 1)
    run, rise = slope * longer[0], slope * longer[1]
    top, bottom = (heights / rise + depth).max(), (depth - heights / rise).max()
    sides = [(sign * points @ right / run + depth).max() for sign in (1, -1)]
    distance = max((top + bottom) / 2, sum(sides) / 2 if exact else max(sides))
    target = up * rise * (top - bottom) / 2 + exact * right * run * (sides[0] - sides[1]) / 2
    # A mesh that has collapsed to a point fits at any distance.
    return Camera(target + back * (distance or 1.0), target, fov=fov)
