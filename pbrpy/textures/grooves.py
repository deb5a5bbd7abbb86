"""Finds fine parallel grooves in a normal map, whose slopes vary in one direction."""

import numpy as np

from pbrpy._base.kernel import Rows
from pbrpy._base.mips import Levels, Texels, mipmap

# Anisotropic shading costs more, so a map gets it only if this share of it is grooved. There, the
# slopes' variance is at least so much greater in one direction, and mostly in that direction.
_LEAST_SHARE, _LEAST_EXCESS, _LEAST_ALIGNMENT = 0.05, 0.005, 0.7
# That is judged over squares that are 2 to these powers of texels across.
_SCALES = 3, 5, 7


def groove_covariances(texels: Texels, skipped: int, means: Levels) -> Rows | None:
    """The chain of covariances to go with `means`, if there are grooves."""
    levels = sorted({min(max(scale - skipped, 0), means.count - 1) for scale in _SCALES})
    variances = [means.level(level)[..., 3] for level in levels]
    if all((variance > _LEAST_EXCESS).mean() < _LEAST_SHARE for variance in variances):
        return None
    chain = mipmap(texels._replace(covariances=True), skipped)
    for level in levels:
        along_x, along_y, both, _ = np.moveaxis(chain.level(level), -1, 0)
        least = np.maximum(_LEAST_ALIGNMENT * (along_x + along_y), _LEAST_EXCESS)
        if (np.hypot(along_x - along_y, 2 * both) > least).mean() >= _LEAST_SHARE:
            return chain.table
    return None
