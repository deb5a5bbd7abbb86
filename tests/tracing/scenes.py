"""Small scenes whose light is known."""

import numpy as np

import pbrpy

CORNELL_CAMERA = pbrpy.Camera((0, 0, 3.9), fov=39)
CORNELL_GLOW = (17.0, 12.0, 4.0)
QUAD = np.array([(0, 1, 2), (0, 2, 3)])


def square(centre, across, up):
    """Its corners. Its front is toward across × up."""
    signs = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    return np.asarray(centre, float) + signs @ np.array([across, up], float)


def floor(height, half):
    """Facing up."""
    return pbrpy.Mesh(square((0, height, 0), (half, 0, 0), (0, 0, -half)), QUAD)


def ceiling(height, half):
    return pbrpy.Mesh(square((0, height, 0), (half, 0, 0), (0, 0, half)), QUAD)


def box(centre, half_sizes, turn=0.0):
    """Its positions and triangles, facing out."""
    cos, sin = np.cos(turn), np.sin(turn)
    axes = np.array([(cos, 0, -sin), (0, 1, 0), (sin, 0, cos)]) * np.c_[half_sizes]
    faces = [
        square(centre + sign * axes[k], sign * axes[(k + 1) % 3], axes[(k + 2) % 3])
        for k in range(3)
        for sign in (1, -1)
    ]
    return np.concatenate(faces), np.concatenate([QUAD + 4 * k for k in range(6)])


def cornell_faces():
    """The positions, the triangles and the colour of each part, and whether it emits."""
    x, y, z = np.eye(3)
    white, red, green = (0.75, 0.72, 0.68), (0.6, 0.06, 0.05), (0.12, 0.45, 0.1)
    walls = [(-y, z, x, white), (y, x, z, white), (-z, x, y, white), (-x, y, z, red)]
    return [
        *((square(*where), QUAD, color, False) for *where, color in [*walls, (x, z, y, green)]),
        (*box((-0.33, -0.4, -0.3), [0.3, 0.6, 0.3], 0.3), white, False),
        (*box((0.35, -0.7, 0.35), [0.3, 0.3, 0.3], -0.3), white, False),
        (square(0.99 * y, 0.25 * x, 0.2 * z), QUAD, white, True),
    ]


def cornell_box():
    parts = [
        pbrpy.Part(
            pbrpy.Mesh(positions, triangles),
            pbrpy.Lambert(color, emissive=np.multiply(CORNELL_GLOW, emits)),
            double_sided=not emits,
        )
        for positions, triangles, color, emits in cornell_faces()
    ]
    return pbrpy.Scene(parts, cameras=[CORNELL_CAMERA])
