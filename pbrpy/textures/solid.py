"""Solid textures: functions of position, which are baked for each shape that they are drawn on."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy._base.pixels import Pixels
from pbrpy.textures.source import as_source
from pbrpy.textures.texture import Texture

# The sphere's UVs that are baked. Mercator's v has no end, and these stop 2.3° from each pole.
_SPHERE_SPAN = 2.0, 2.5
_SPHERE_DENSITY = 0.625  # A unit of UV is then as sharp as a picture of half the resolution.


class Points(NamedTuple):
    """The point of a surface under each texel of an image: (H, W, 3), (H, W, 3) and (H, W, 2)."""

    positions: FloatArray
    normals: FloatArray
    uvs: FloatArray


def grid(width: int, height: int, span: tuple[float, float] = (1, 1)) -> FloatArray:
    """The UVs of the texels' centres, in an image that covers `span` around the unit square's."""
    u, v = (
        0.5 + extent * ((np.arange(count, dtype=np.float32) + 0.5) / count - 0.5)
        for count, extent in zip((width, height), span, strict=True)
    )
    return np.stack(np.broadcast_arrays(u, v[:, None]), -1)


def solid_texture(pixels: Pixels, bake: Callable[[Points], Pixels]) -> Texture:
    """`pixels` are what `bake` gives for `sphere_points`."""
    return Texture(
        replace(as_source(pixels), bake=bake),
        color_space="linear",
        wrap=("repeat", "clamp"),
        scale=(1 / _SPHERE_SPAN[0], 1 / _SPHERE_SPAN[1]),
        offset=(0.5 - 0.5 / _SPHERE_SPAN[0], 0.5 - 0.5 / _SPHERE_SPAN[1]),
    )


def sphere_points(resolution: int) -> Points:
    """The inverse of `sphere_mapping` in shaders/scene/shapes.h."""
    width, height = (2 * math.ceil(x * _SPHERE_DENSITY * resolution / 2) for x in _SPHERE_SPAN)
    uvs = grid(width, height, _SPHERE_SPAN)
    longitude, stretch = np.pi * (uvs[:1, :, 0] - 0.5), np.pi * (0.5 - uvs[:, :1, 1])
    radius = 1 / np.cosh(stretch)
    axes = radius * np.sin(longitude), np.tanh(stretch), radius * np.cos(longitude)
    positions = np.stack(np.broadcast_arrays(*axes), -1)
    return Points(positions, positions, uvs)
