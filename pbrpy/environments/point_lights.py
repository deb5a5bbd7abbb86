"""An environment as a few thousand point lights, which a wide lobe can sum exactly."""

import numpy as np

from pbrpy._base.conversions import convert
from pbrpy._base.kernel import Rows
from pbrpy._base.mips import halved
from pbrpy.environments.panorama import Image, brightness, centres


def to_point_lights(sums: Image, side: int) -> Rows:
    """side² lights, from a larger octahedral image of radiance times solid angle, and solid angle.

    A light is two rows: its direction, then its texels' mean. It stands at the centre of their
    light, so that a small lamp keeps its place.
    """
    halvings = (len(sums) // side).bit_length() - 1
    across = 2 * centres(len(sums)) - 1
    weight = brightness(sums) + 1e-20
    weighted = np.stack([weight * across, weight * across[:, None], weight], -1, dtype=np.float32)
    x, z, total = halved(weighted, halvings, halvings).reshape(3, -1)
    lights = np.zeros((side**2, 2, 4), np.float32)
    lights[:, 0, :3] = convert("from_octahedral", x / total, z / total)
    lights[:, 1] = halved(sums, halvings, halvings).reshape(4, -1).T
    return lights.reshape(-1, 4)


def along_axis(lights: Rows, axis: int) -> Rows:
    """With each light's radiance times one component of its direction."""
    weighted = lights.copy()
    weighted[1::2, :3] *= lights[::2, axis, None]
    return weighted
