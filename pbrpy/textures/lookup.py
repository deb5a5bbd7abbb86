"""Reads a texture outside a shader."""

import math

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy.textures.prepare import prepare
from pbrpy.textures.texture import Texture


def _wrapped(x: FloatArray, wrap: str) -> FloatArray:
    if wrap == "clamp":
        return x.clip(0, 1)
    return x - np.floor(x) if wrap == "repeat" else np.abs(x - 2 * np.floor(x / 2 + 0.5))


def numbers_at(texture: Texture, uvs: FloatArray, step: float) -> FloatArray:
    """Its texels at (N, 2) UVs, filtered for points `step` apart, before `factor` and `bias`."""
    span = step * max(map(abs, texture.scale))
    levels = prepare(texture, "number", math.ceil(1 / max(span, 1 / max(texture.size))))
    texels, weights = [], []
    for (a, b, c), wrap, side in zip(
        texture.uv_transform.tolist(), texture.wrap, (levels.width, levels.height), strict=True
    ):
        # The first level has a border of one texel.
        x = _wrapped(a * uvs[:, 0] + b * uvs[:, 1] + c, wrap) * side + 0.5
        texels.append(x.astype(np.intp))
        weight = x - np.floor(x)
        weights.append(np.round(weight) if texture.filter == "nearest" else weight)
    rows = levels.count + 1 + texels[1] * (levels.width + 2) + texels[0]
    footprints = np.take(levels.table, rows, 0).T
    top, bottom = footprints[::2] + weights[0] * (footprints[1::2] - footprints[::2])
    return np.asarray(top + weights[1] * (bottom - top))
