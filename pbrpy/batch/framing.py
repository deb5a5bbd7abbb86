"""The camera that takes an item's picture."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pbrpy._base.arguments import flag, number
from pbrpy.rendering.mesh_render import mesh_shape
from pbrpy.rendering.shapes import SHADOW_ELEVATION, Shape, framing_camera
from pbrpy.scenes.camera import Camera
from pbrpy.scenes.scene import Scene

# Enough to see into a cup, in degrees.
_SCENE_ELEVATION = 30.0
# From straight above, "up" would lie along the line of sight.
_STEEPEST = 89.99


class Framing(NamedTuple):
    """An angle of None is the subject's own default."""

    azimuth: float | None
    elevation: float | None
    own_camera: bool
    size: tuple[int, int]
    shadow: bool

    @property
    def has_angles(self) -> bool:
        return self.azimuth is not None or self.elevation is not None

    def of_shape(self, shape: Shape, view: tuple[float, float] | None = None) -> Camera:
        """In the world. With no angles and no `view`, it is the one that `preview` chooses."""
        exact = self.has_angles or view is not None
        azimuth, elevation = view or shape.view
        if self.elevation is not None:
            elevation = min(max(self.elevation, -_STEEPEST), _STEEPEST)
        elif self.shadow:
            elevation = max(elevation, SHADOW_ELEVATION)
        view = azimuth if self.azimuth is None else self.azimuth, elevation
        seen = framing_camera(
            replace(shape, view=view), *self.size, shadow=self.shadow, rotates=False, exact=exact
        )
        position, target = np.multiply([seen.position, seen.target], shape.radius) + shape.centre
        return Camera(position, target, fov=seen.fov)

    def of_scene(self, scene: Scene) -> Camera:
        if scene.cameras and self.own_camera and not self.has_angles:
            return scene.cameras[0]
        shape = mesh_shape(scene._flat)
        azimuth, elevation = shape.view
        # Something flat and upright is best seen straight on.
        return self.of_shape(shape, (azimuth, elevation and max(elevation, _SCENE_ELEVATION)))


def check_framing(
    azimuth: object, elevation: object, own_camera: object, size: tuple[int, int], shadow: bool
) -> Framing:
    return Framing(
        None if azimuth is None else number("azimuth", azimuth, -1e6, 1e6),
        None if elevation is None else number("elevation", elevation, -90.0, 90.0),
        flag("own_camera", own_camera),
        size,
        shadow,
    )
