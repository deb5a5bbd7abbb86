"""Surfaces of revolution about Y, whose profile is circular arcs joined by their tangents."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy.meshes.surface import Surface

# The most that a chord may stray from its arc, and the largest angle that it may span.
_MAX_SAGITTA = 4e-4
_MAX_ANGLE = math.radians(24)


class Circle(NamedTuple):
    """A circle that the profile follows: convex with a positive radius, concave with a negative.

    `repeats` is how often u runs from 0 to 1 around the axis, from this circle to the next. With 0,
    the texture is laid on flat.
    """

    x: float
    y: float
    radius: float
    repeats: int = 0


def _tangent_normal(a: Circle, b: Circle) -> float:
    """The angle of the normal to the common tangent from one circle to the next."""
    dx, dy = b.x - a.x, b.y - a.y
    cosine = (a.radius - b.radius) / math.hypot(dx, dy)
    return math.atan2(dy, dx) + math.acos(max(-1.0, min(cosine, 1.0)))


def _profile(circles: Sequence[Circle]) -> Iterator[tuple[float, float, float, int]]:
    """x, y, the normal's angle and `repeats`, clockwise from the top of the first circle."""
    normals = [math.pi / 2, *itertools.starmap(_tangent_normal, itertools.pairwise(circles))]
    last = math.pi / 2 if circles[-1] == circles[0] else -math.pi / 2
    for circle, start, end in zip(circles, normals, [*normals[1:], last], strict=True):
        sense = -1 if circle.radius > 0 else 1
        sweep = (sense * (end - start)) % math.tau if circle.radius else 0.0
        step = min(_MAX_ANGLE, math.sqrt(8 * _MAX_SAGITTA / max(abs(circle.radius), _MAX_SAGITTA)))
        for angle in np.linspace(start, start + sense * sweep, math.ceil(sweep / step) + 1):
            x, y = circle.radius * math.cos(angle), circle.radius * math.sin(angle)
            yield circle.x + x, circle.y + y, angle, circle.repeats


def band(profile: FloatArray, repeats: int, segments: int, tile: float) -> Surface:
    """`profile` has rows of x, y and the normal's angle, clockwise."""
    x, y, angle = profile.T[:3, :, None]
    x = np.where(x < 1e-9, 0, x)
    steps = np.arange(segments + 1)
    # The seam is at the back, and both of its sides have the very same positions.
    azimuth = math.tau * (steps % segments) / segments - math.pi
    sin, cos = np.sin(azimuth), np.cos(azimuth)

    def rows(*components: FloatArray) -> FloatArray:
        return np.stack(np.broadcast_arrays(*components), -1).reshape(-1, len(components))

    if repeats:
        length = np.hypot(np.diff(x, axis=0, prepend=x[:1]), np.diff(y, axis=0, prepend=y[:1]))
        uvs = rows((steps / segments - 0.5) * repeats + 0.5, length.cumsum(0) / tile)
    else:
        facing = np.sign(np.sin(angle).sum())
        uvs = rows(x * sin, x * cos * facing) / tile + 0.5

    corner = np.arange(len(x) - 1)[:, None, None] * (segments + 1) + steps[:-1, None]
    lower = corner + np.array([0, segments + 1, segments + 2])
    upper = corner + np.array([0, segments + 2, 1])
    # On the axis, one triangle of each pair has no area.
    triangles = np.concatenate([lower[x[1:, 0] > 0], upper[x[:-1, 0] > 0]]).reshape(-1, 3)
    normals = rows(np.cos(angle) * sin, np.sin(angle), np.cos(angle) * cos)
    return Surface(triangles, rows(x * sin, y, x * cos), normals, uvs)


def lathe(circles: Sequence[Circle], segments: int, tile: float) -> Iterator[Surface]:
    """The bands of a closed solid. The first and last circles are on the axis, or the same.

    `tile` is the length that one unit of v covers.
    """
    profile = np.array(list(_profile(circles)))
    # Circles that touch share a point.
    profile = profile[np.append(np.hypot(*np.diff(profile[:, :2], axis=0).T) > 1e-6, True)]
    changes = np.flatnonzero(np.diff(profile[:, 3])) + 1
    for start, end in itertools.pairwise([0, *changes, len(profile) - 1]):
        if end > start:
            yield band(profile[start : end + 1], int(profile[start, 3]), segments, tile)
