"""The geometry of an equirectangular image, as shaders/scene/environment.h reads it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pbrpy._base.kernel import Rows
from pbrpy._base.levels import pack_levels

Image = NDArray[np.float32]


def centres(count: int) -> NDArray[np.float64]:
    return (np.arange(count) + 0.5) / count


def direction_at(u: ArrayLike, v: ArrayLike) -> NDArray[np.float64]:
    """u runs right and v down, from 0 to 1."""
    longitude, polar = 2 * np.pi * (np.asarray(u) - 0.5), np.pi * np.asarray(v)
    x, z = np.sin(polar) * np.sin(longitude), -np.sin(polar) * np.cos(longitude)
    return np.stack(np.broadcast_arrays(x, np.cos(polar), z), -1)


def row_solid_angles(image: Image) -> NDArray[np.float64]:
    """Of one texel in each row, as (H, 1)."""
    height, width = image.shape[:2]
    heights = -np.diff(np.cos(np.linspace(0, np.pi, height + 1)))
    return np.asarray(heights[:, None] * (2 * np.pi / width))


def brightness(image: NDArray[Any]) -> NDArray[Any]:
    """The sum of the channels."""
    return np.asarray(image[..., 0] + image[..., 1] + image[..., 2])


def _wrap_around(padded: Image) -> None:
    padded[:, 0], padded[:, -1] = padded[:, -2], padded[:, 1]
    padded[0], padded[-1] = padded[1], padded[-2]


def as_table(image: Image) -> Rows:
    return pack_levels([image], _wrap_around)
