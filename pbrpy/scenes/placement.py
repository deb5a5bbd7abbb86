"""A shape is traced in its own space, and the camera and lights are moved there."""

from typing import NamedTuple

from pbrpy._base.arguments import Vector
from pbrpy.scenes.vectors import minus, rotated, scaled


class Placement(NamedTuple):
    """From the world to a shape's space: its centre and radius become 0 and 1, then it rotates."""

    rotation: float = 0.0  # in degrees about +Y
    centre: Vector = (0.0, 0.0, 0.0)
    radius: float = 1.0

    def direction(self, d: Vector) -> Vector:
        return rotated(d, self.rotation)

    def point(self, p: Vector) -> Vector:
        return rotated(scaled(minus(p, self.centre), 1 / self.radius), self.rotation)
