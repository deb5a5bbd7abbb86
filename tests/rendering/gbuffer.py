"""The points that a small render shades."""

import numpy as np

import pbrpy

SCENE = {"size": 12, "antialias": False, "camera": pbrpy.Camera((0, 0, 4), height=2.2)}
LIGHTS = [
    pbrpy.PointLight((2, 1, 3), 9.0, (1, 0.8, 0.6), range=20),
    pbrpy.DirectionalLight((-1, 1, 1), 2.0),
    pbrpy.SpotLight((0, -2, 3), (0.2, 0, 0), 12.0, inner_angle=5, outer_angle=25),
]


def sphere_points():
    """Which pixels the unit sphere covers, and `shade`'s arguments there."""
    centres = (np.arange(12) - 5.5) * 2.2 / 12
    x, y = np.meshgrid(centres, -centres)
    covered = np.hypot(x, y) < 1
    x, y = x[covered], y[covered]
    n = np.stack([x, y, np.sqrt(1 - x**2 - y**2)], -1)
    return covered, {"n": n, "v": (0, 0, 1), "position": n}
