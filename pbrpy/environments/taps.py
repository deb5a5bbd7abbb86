"""Where to read an environment to average it over a narrow GGX lobe.

Far from its peak, GGX falls off as alpha² times a curve that all narrow lobes share. So a lobe is
a share of a wider one, which has all of its long tail, plus a compact core that few taps cover.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy import directions
from pbrpy._base.kernel import Rows
from pbrpy.models.cook_torrance import CookTorrance

_UP = (0.0, 0.0, 1.0)
_RINGS = 1024


class Taps(NamedTuple):
    """`rows` are as `convolve` in shaders/scene/convolution.h reads them."""

    rows: Rows
    wider_share: float


def _pdf(
    alpha: float, angles: NDArray[np.float64], areas: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Of the light that a lobe gathers when it is seen head on."""
    l = directions.from_spherical(angles)
    light = CookTorrance(1.0, 1.0, alpha**0.5).eval(_UP, _UP, l)[:, 0] * l[:, 2]
    return np.asarray(light / (light @ areas))


@lru_cache(maxsize=64)
def core_taps(alpha: float, wider_alpha: float, count: int, side: int, last_level: int) -> Taps:
    """For a chain of octahedral images whose first is `side` across."""
    edges = np.append(0, np.geomspace(alpha / 20, math.pi / 2, _RINGS))
    angles, areas = (edges[:-1] + edges[1:]) / 2, -2 * math.pi * np.diff(np.cos(edges))
    narrow, wide = (_pdf(a, angles, areas) for a in (alpha, wider_alpha))
    wider_share = float((narrow / wide).min())
    core = np.maximum(narrow - wider_share * wide, 0)
    # Taps lie further out than the light does, so that no outer one weighs much.
    kept = np.cumsum(core * areas) < 0.998 * (core @ areas)
    crowding = core**0.6 * kept
    crowding *= count / (crowding @ areas)
    taps_within, light_within = (np.append(0, np.cumsum(d * areas)) for d in (crowding, core))
    index = np.arange(count)
    angle = np.interp(index + 0.5, taps_within, edges)
    weights = np.diff(np.interp(np.append(index, count - 1e-6), taps_within, light_within))
    texels_per_tap = side**2 / (4 * math.pi * np.interp(angle, angles, crowding))

    rows = np.zeros((count, 2, 4), np.float32)
    # A sunflower's spiral covers a disc evenly.
    rows[:, 0, :3] = directions.from_spherical(angle, index * math.pi * (3 - math.sqrt(5)))
    rows[:, 0, 3] = weights / weights.sum() * (1 - wider_share)
    # A little finer, because a bilinear read is wider than a texel.
    rows[:, 1, 0] = np.clip(np.round(0.5 * np.log2(texels_per_tap) - 0.4), 0, last_level)
    return Taps(rows.reshape(-1, 4), wider_share)
