"""A shape is traced in its own space, and the camera and lights are moved there."""

from typing import NamedTuple

from pbrpy._base.arguments import Vector
from pbrpy.scenes.vectors import minus, scaled, turned


class Placement(NamedTuple):
    """From the world to a shape's space: its centre and radius become 0 and 1, then it turns."""

    turn: float = 0.0  # in degrees about +Y
    centre: Vector = (0.0, 0.0, 0.0)
    radius: float = 1.0

    def direction(self, d: Vector) -> Vector:
        return turned(d, self.turn)

    def point(self, p: Vector) -> Vector:
        return turned(scaled(minus(p, self.centre), 1 / self.radius), self.turn)
