"""Where a picture is taken from."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pbrpy._base.arguments import Vector, number, vector
from pbrpy._base.kernel import Rows, pack_record
from pbrpy.scenes.vectors import MAX_COORDINATE, cross, minus, scaled, unit

MAX_ASPECT = 1e6
_MAX_FOV = 179.0


@dataclass(frozen=True, init=False)
class Camera:
    """A camera at `position` that looks at `target`.

    `fov` is the vertical field of view in degrees. With `height`, the height of the image in
    world units, the camera is orthographic instead. With `aspect`, the frame's width over its
    height, a narrower picture shows more above and below, so that the whole frame is in it.
    """

    position: Vector
    target: Vector
    up: Vector
    fov: float
    height: float | None
    aspect: float | None = None

    def __init__(
        self,
        position: ArrayLike = (0, 0, 4),
        target: ArrayLike = (0, 0, 0),
        up: ArrayLike = (0, 1, 0),
        fov: float = 35.0,
        *,
        height: float | None = None,
        aspect: float | None = None,
    ) -> None:
        vars(self).update(
            position=vector("position", position, MAX_COORDINATE),
            target=vector("target", target, MAX_COORDINATE),
            up=vector("up", up, MAX_COORDINATE),
            fov=number("fov", fov, 1e-6, _MAX_FOV),
            height=None if height is None else number("height", height, 1e-15, MAX_COORDINATE),
            aspect=None if aspect is None else number("aspect", aspect, 1 / MAX_ASPECT, MAX_ASPECT),
        )
        self._axes()

    def _axes(self) -> tuple[Vector, Vector, Vector]:
        """Right, down and forward."""
        forward = unit(minus(self.target, self.position), "position and target must differ")
        up = unit(self.up, "up must not be zero")
        right = unit(cross(forward, up), "up must not lie along the line of sight", 1e-9)
        return right, cross(forward, right), forward


def fit_frame(camera: Camera, width: int, height: int) -> Camera:
    """The camera without an `aspect` that takes a picture of this size."""
    if camera.aspect is None:
        return camera
    zoom = max(camera.aspect * height / width, 1)
    fov = 2 * math.degrees(math.atan(zoom * math.tan(math.radians(camera.fov) / 2)))
    tall = camera.height and min(zoom * camera.height, MAX_COORDINATE)
    return Camera(
        camera.position, camera.target, camera.up, min(max(fov, camera.fov), _MAX_FOV), height=tall
    )


def pixel_size(camera: Camera, height: int) -> float:
    """In world units; for a perspective camera, at a distance of 1."""
    return (camera.height or 2 * math.tan(math.radians(camera.fov) / 2)) / height


def project(camera: Camera, points: NDArray[np.float64], height: int) -> NDArray[np.float64] | None:
    """Pixels right and down from the image's centre, or None if a point is behind the camera."""
    local = (points - camera.position) @ np.array(camera._axes()).T
    depth = local[:, 2:] if camera.height is None else np.ones(1)
    return local[:, :2] / (depth * pixel_size(camera, height)) if depth.min() > 0 else None


def clip_matrix(
    camera: Camera, height: int, corner: tuple[float, float], size: tuple[int, int]
) -> NDArray[np.float64]:
    """To GL's clip volume with y down, for a window of a picture of something in the unit ball.

    The window's `corner` is in pixels from the picture's centre.
    """
    axes = np.array(camera._axes())
    x, y, depth = np.column_stack([axes, -axes @ camera.position])
    one = np.array([0.0, 0.0, 0.0, 1.0])
    # Depth loses precision as the near plane closes in, but it must stay short of the target.
    nearest = min(max(0.05 * math.dist(camera.position, camera.target), 1e-6), 1e-3)
    near = max(depth[3] - 1.01, nearest if camera.height is None else 0.0)
    far = max(depth[3] + 1.01, 2 * near, 1e-6)
    if camera.height is None:
        w, z = depth, ((far + near) * depth - 2 * far * near * one) / (far - near)
    else:
        w, z = one, (2 * depth - (far + near) * one) / (far - near)
    pixel = pixel_size(camera, height)
    x, y = (
        (axis / pixel - start * w) * 2 / side - w
        for axis, start, side in zip((x, y), corner, size, strict=True)
    )
    return np.array([x, y, z, w])


def pack_camera(camera: Camera, height: int, world_scale: float) -> Rows:
    """Each pixel's ray, as a direction and a moment that are linear in its position."""
    right, down, forward = camera._axes()
    position = camera.position
    step = pixel_size(camera, height)
    if camera.height is None:
        dx, dy = scaled(right, step), scaled(down, step)
        moment_dx, moment_dy = cross(position, dx), cross(position, dy)
        reach = step * math.hypot(*position)
    else:
        reach = step
        dx = dy = (0.0, 0.0, 0.0)
        moment_dx, moment_dy = scaled(down, -reach), scaled(right, reach)
    return pack_record(
        "Camera",
        position=position,
        direction=forward,
        direction_dx=dx,
        direction_dy=dy,
        moment=cross(position, forward),
        moment_dx=moment_dx,
        moment_dy=moment_dy,
        pixel_radius=reach / 2,
        pixel_size=(0.0, step, world_scale) if camera.height is None else (step, 0.0, world_scale),
    )
