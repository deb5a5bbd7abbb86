"""Halving images by area."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy import _core
from pbrpy._base import schema
from pbrpy._base.kernel import Rows
from pbrpy._base.levels import empty_levels, level_place

Planes = NDArray[np.float32]


class Texels(NamedTuple):
    """An (h, w, c) image and how to read it, as csrc/cpu/mips.h explains. C reads by position."""

    pixels: NDArray[Any]
    decoded: NDArray[np.float32] = np.empty(0, np.float32)
    gain: tuple[float, ...] = (1.0,) * 4
    bias: tuple[float, ...] = (0.0,) * 4
    kind: int = schema.TEXEL_KINDS.index("values")
    depth: float = 0.0
    repeats: tuple[bool, bool] = (False, False)
    covariances: bool = False


Limits = tuple[float, float]


class Levels(NamedTuple):
    """A mip chain as `empty_levels` lays it out, its first level's size, and its values' range.

    A normal map with grooves has a second chain, of its slopes' covariances.
    """

    table: Rows
    width: int
    height: int
    count: int  # type: ignore[assignment]
    low: float
    high: float
    covariances: Rows | None = None

    def level(self, index: int) -> NDArray[np.float32]:
        """Its (h, w, 4) texels."""
        width, height, start = level_place(self.table, index)
        padded = self.table[start:][: (height + 2) * (width + 2)]
        return padded.reshape(height + 2, width + 2, 4)[1:-1, 1:-1]

    def clipped(self, limits: Limits) -> "Levels":
        table = self.table.copy()
        texels = table[self.count + 1 :]
        np.clip(texels, *limits, out=texels)
        table.flags.writeable = False
        return self._replace(table=table, low=limits[0], high=limits[1])


def halved(image: NDArray[np.float32], across: int = 1, down: int = 1) -> Planes:
    """Each halving averages n texels of an (h, w, c) image down to max(n // 2, 1).

    The result is (c, h, w) planes, which is what SIMD lanes want.
    """
    return _core.shrink(Texels(image), across, down)


def mipmap(texels: Texels, skipped: int = 0, *, gathered: bool = False) -> Levels:
    """An image's halves down to one texel, from the one that is halved `skipped` times.

    One channel is grey, other missing ones are 0, and normals have their slopes' variance fourth.
    With `gathered`, each row holds what a bilinear lookup of one channel needs: p[y, x],
    p[y, x + 1], p[y + 1, x], p[y + 1, x + 1].
    """
    height, width = (max(side >> skipped, 1) for side in texels.pixels.shape[:2])
    count = max(height, width).bit_length()
    table, free = empty_levels([(max(height >> k, 1), max(width >> k, 1)) for k in range(count)])
    low, high = _core.mipmap(texels, skipped, gathered, free)
    table.flags.writeable = False
    return Levels(table, width, height, count, low, high)
