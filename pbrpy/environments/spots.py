"""An environment as a few thousand points of light, which a wide lobe can sum exactly."""

import numpy as np

from pbrpy._base.conversions import convert
from pbrpy._base.kernel import Rows
from pbrpy._base.mips import halved
from pbrpy.environments.panorama import Image, brightness, centres


def spots_of(sums: Image, side: int) -> Rows:
    """side² spots, from a larger octahedral image of radiance times solid angle, and solid angle.

    A spot is two rows: its direction, then its texels' mean. It stands at the centre of their
    light, so that a small lamp keeps its place.
    """
    halvings = (len(sums) // side).bit_length() - 1
    across = 2 * centres(len(sums)) - 1
    weight = brightness(sums) + 1e-20
    weighted = np.stack([weight * across, weight * across[:, None], weight], -1, dtype=np.float32)
    x, z, total = halved(weighted, halvings, halvings).reshape(3, -1)
    spots = np.zeros((side**2, 2, 4), np.float32)
    spots[:, 0, :3] = convert("from_octahedral", x / total, z / total)
    spots[:, 1] = halved(sums, halvings, halvings).reshape(4, -1).T
    return spots.reshape(-1, 4)


def along_axis(spots: Rows, axis: int) -> Rows:
    """With each spot's light times one component of its direction."""
    weighted = spots.copy()
    weighted[1::2, :3] *= spots[::2, axis, None]
    return weighted
