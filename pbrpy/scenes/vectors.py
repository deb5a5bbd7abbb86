"""Points and directions of a scene, in plain floats: NumPy is slow at three numbers."""

import math

from pbrpy._base.arguments import Vector

# Squared distances stay inside float32's range.
MAX_COORDINATE = 1e15


def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def unit(a: Vector, complaint: str, shortest: float = 0.0) -> Vector:
    """`a` normalised; a ValueError that says `complaint` if it has no direction."""
    length = math.hypot(*a)
    if length <= shortest:
        raise ValueError(complaint)
    return a[0] / length, a[1] / length, a[2] / length


def rotated(a: Vector, degrees: float) -> Vector:
    """About +Y, anticlockwise from above."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return cos * a[0] + sin * a[2], a[1], cos * a[2] - sin * a[0]
