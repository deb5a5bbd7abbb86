"""Where the path tracer's samples of an environment go. See shaders/integrators/path/lights.h."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.kernel import NO_TABLE, Rows
from pbrpy._base.quadtree import quadtree
from pbrpy.environments.panorama import Image, brightness, centres, row_solid_angles

_MOST_LEVELS = 10


class Distribution(NamedTuple):
    """Its numbers are sums of the three channels."""

    table: Rows = NO_TABLE
    levels: int = 0  # 0 if the light is so even that a BSDF's samples do better alone
    threshold: float = 0.0
    power: float = 0.0  # the integral of what exceeds the threshold
    irradiance: float = 0.0  # on the ground


def _cell_sums(padded: NDArray[Any], cells: int) -> NDArray[np.float64]:
    """Integrals over equal parts of the first axis, of rows that are interpolated linearly.

    There is a row of padding at each end.
    """
    row, along = np.divmod(np.linspace(0.5, len(padded) - 1.5, cells + 1), 1)
    row, along = row.astype(np.intp), along[:, None].astype(np.float32)
    here, after = padded[row], padded[row + 1]
    beyond_centre = here * (0.5 + along - 0.5 * along**2) + after * (0.5 * along**2)
    between = np.add.reduceat(padded, row, dtype=np.float64)[:-1] * (np.diff(row) > 0)[:, None]
    return np.asarray(np.maximum(between - beyond_centre[:-1] + beyond_centre[1:], 0))


def distribution(image: Image) -> Distribution:
    light, angles = brightness(image), row_solid_angles(image)[:, 0]
    row_powers = light.sum(-1, np.float64) * angles
    irradiance = float(row_powers @ np.cos(np.pi * centres(len(light))).clip(0))
    mean = float(row_powers.sum()) / (4 * np.pi)
    excess = np.maximum(light - np.float32(mean), 0, out=light)
    power = float(excess.sum(-1, np.float64) @ angles)
    if not power > max(0.5 * mean, 1e-30):
        return Distribution(irradiance=irradiance)
    levels = min((len(light) - 1).bit_length(), _MOST_LEVELS)
    cells = _cell_sums(np.pad(excess, [(1, 1), (0, 0)], "edge"), 1 << levels)
    cells = _cell_sums(np.pad(cells.T, [(1, 1), (0, 0)], "wrap"), 1 << levels).T
    cells *= np.sin(np.pi * centres(1 << levels))[:, None]
    return Distribution(quadtree(cells), levels, mean, power, irradiance)
