"""An environment's lamps, as the tree of lights that shaders/integrators/lamps.h walks."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.conversions import convert
from pbrpy._base.kernel import Rows
from pbrpy._base.mips import halved
from pbrpy._base.schema import LAMP_DEPTH, LAMP_ROWS
from pbrpy.environments.filtering import resampled
from pbrpy.environments.panorama import Image, brightness, row_solid_angles

# The tree is a quadtree over an octahedral image of this size.
_SIDE = 8 << LAMP_DEPTH - 1
# A lamp is the light above this many times the mean of the rest.
_CEILING = 2.5
# No lobe errs by more than five times as much as a plain metal's.
_HARMLESS = 0.2
_PAIRS = [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]
_TEXEL_VARIANCE = 4 * np.pi / _SIDE**2 / 12


class Lamps(NamedTuple):
    """`harshness` is about how far prefiltered light is off on a plain metal, in units of 5%."""

    tree: Rows
    harshness: float


def _harshness(contrast: float, irradiance: Image) -> float:
    """`contrast` is the lamps' root mean square radiance over the environment's mean.

    Their highlights also count for more where a side of the object is left dim.
    """
    light = brightness(irradiance)
    unevenness = light.mean() / max(light.min(), 0.01 * light.mean())
    return float(0.56 * contrast**0.5 * unevenness**0.35)


def take_lamps(image: Image, irradiance: Image, margin: float) -> Lamps | None:
    """The lamps, which are removed from the panorama `image`, if any material could need them."""
    lightness, areas = brightness(image), row_solid_angles(image)[:, 0] / (4 * np.pi)
    ceiling = mean = float(lightness.sum(-1) @ areas)
    for _ in range(5):
        ceiling = _CEILING * float(np.minimum(lightness, ceiling).sum(-1) @ areas)
    # Below this, a dim glow beside far brighter lamps would fill the tree.
    ceiling = max(ceiling, 0.1 * mean)
    if mean < 1e-20 or lightness.max() <= ceiling:
        return None
    excess = np.maximum(lightness - ceiling, 0)
    contrast = math.sqrt(np.square(excess / mean).sum(-1) @ areas)
    harshness = margin * _harshness(contrast, irradiance)
    if harshness < _HARMLESS:
        return None
    lamps = image * (excess / (excess + ceiling))[..., None]
    image -= lamps
    *light, sizes = halved(resampled(lamps, 2 * _SIDE))
    tree = _tree(np.stack(light), 4 * np.pi / sizes.sum(dtype=float))
    return Lamps(tree, harshness)


def _z_order(rows: NDArray[Any], columns: NDArray[Any]) -> NDArray[Any]:
    spread = sum((np.arange(_SIDE) >> bit & 1) << 2 * bit for bit in range(_SIDE.bit_length()))
    return np.asarray(2 * np.take(spread, rows) + np.take(spread, columns))


def _tree(planes: Image, scale: float) -> Rows:
    """From the planes of an octahedral image, which times `scale` hold each texel's irradiance.

    A node is four rows, which `lamp_at` reads. It comes just before its children.
    """
    rows, columns = np.nonzero(planes.sum(0))
    codes = _z_order(rows, columns)
    order = np.argsort(codes)
    codes, rows, columns = codes[order], rows[order], columns[order]
    light = planes[:, rows, columns].astype(np.float64) * scale
    d = convert("from_octahedral", (2 * columns + 1) / _SIDE - 1, (2 * rows + 1) / _SIDE - 1).T
    weight = light.sum(0)
    sums = np.concatenate([light, weight * d, weight * d[_PAIRS[0]] * d[_PAIRS[1]]])

    # From the texels up. A node covers the texels from its `start` to the next one's.
    starts, levels = np.arange(len(codes)), []
    for depth in reversed(range(LAMP_DEPTH)):
        is_first = np.diff(codes >> 2, prepend=-1) > 0
        # An only child would repeat its parent.
        kept = ~(is_first & np.append(is_first[1:], True)) | (depth == 0)
        ends = np.append(starts[1:], len(rows))
        levels.append(np.vstack([starts, ends, sums])[:, kept])
        sums = np.add.reduceat(sums, np.flatnonzero(is_first), axis=1)
        codes, starts = codes[is_first] >> 2, starts[is_first]
    nodes = np.concatenate(levels[::-1], axis=1)
    nodes = nodes[:, np.argsort(nodes[0], kind="stable")]

    (start, end), light, moments = nodes[:2], nodes[2:5], nodes[5:]
    beyond = np.searchsorted(start, end)
    depths = np.arange(len(start)) - np.cumsum(np.bincount(beyond))[:-1]
    mean, products = np.split(moments / light.sum(0), [3])
    products -= mean[_PAIRS[0]] * mean[_PAIRS[1]] * (1 + _TEXEL_VARIANCE)
    products[:3] += _TEXEL_VARIANCE
    table = np.zeros((len(start), LAMP_ROWS, 4), np.float32)
    table[..., :3] = np.concatenate([mean, light, products]).T.reshape(-1, LAMP_ROWS, 3)
    table[:, 0, 3], table[:, 1, 3] = beyond, depths
    table[:, 2, 3], table[:, 3, 3] = np.sqrt(1.5 * products[:3].sum(0)), light.sum(0)
    return table.reshape(-1, 4)
