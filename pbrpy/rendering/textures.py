"""Binds a model's textures for a render."""

import math
from collections.abc import Sequence

import numpy as np

from pbrpy._base import schema
from pbrpy._base.cache import Cache
from pbrpy._base.kernel import BoundTexture, Rows, decode_named, encode, pack_record
from pbrpy._base.mips import Limits
from pbrpy.models.mapping import Mapped
from pbrpy.textures.prepare import prepare
from pbrpy.textures.texture import Texture

_MOST_SQUEEZE = 1e6  # Beyond it a slope's square could leave float32's range.
_MAX_OVERSHOOT = 0.1  # A texture that is further out of range is a mistake.
_VECTORS = ("normal", "height", "direction")


_samplers: Cache[tuple[bytes, Rows, Limits | None]] = Cache(2**18, lambda _: 1024)


def tangent_transform(texture: Texture, kind: str) -> dict[str, tuple[float, float, float]]:
    """Takes a vector from the image's right and up to the surface's tangent and bitangent."""
    scale = float(np.mean(texture.factor)) if kind == "normal" else 1.0
    cos, sin = scale * math.cos(texture.rotation), scale * math.sin(texture.rotation)
    across, down = (math.copysign(1, factor) for factor in texture.scale)
    if kind == "height" and all(texture.scale):
        # Its depth scales with the texture, and it is steeper along the axis that is squeezed more.
        least = max(min(map(abs, texture.scale)), max(map(abs, texture.scale)) / _MOST_SQUEEZE)
        across, down = (factor / least for factor in texture.scale)
    return {"to_x": (across * cos, across * sin, 0), "to_y": (-down * sin, down * cos, 0)}


def _texel_limits(mapped: Mapped, low: float, high: float) -> Limits | None:
    """What to clip texels to, if compression, resampling or a wide gamut took them out of range."""
    texture, field = mapped.texture, mapped.field
    factor = np.broadcast_to(texture.factor, 3)
    ends = np.add(texture.bias, np.multiply.outer([low, high], factor))
    least = 1.0 if field.name == "ior" else field.low
    if least - 1e-6 <= ends.min() and ends.max() <= field.high * (1 + 1e-6):
        return None
    with np.errstate(divide="ignore", invalid="ignore"):
        limits = np.sort(np.subtract([[least], [field.high]], texture.bias) / factor, axis=0)
    lowest, highest = float(np.fmax.reduce(limits[0])), float(np.fmin.reduce(limits[1]))
    is_close = max(lowest - low, high - highest) <= _MAX_OVERSHOOT
    if lowest < highest and (is_close or texture._source.to_rec709 is not None):
        return max(lowest, min(low, highest)), min(highest, max(high, lowest))
    raise ValueError(
        f"{field.name} must be from {least:g} to {field.high:g}, but {texture!r} runs from "
        f"{ends.min():g} to {ends.max():g}"
    )


def _sampler(
    mapped: Mapped, size: tuple[int, int, int], low: float, high: float, on_mesh: bool
) -> tuple[bytes, Rows, Limits | None]:
    texture, kind = mapped.texture, mapped.kind
    if on_mesh and texture.uv_set > 1:
        raise ValueError(f"{texture!r} asks for a third set of UVs, and a mesh has two")
    is_vector = kind in _VECTORS
    limits = None if is_vector else _texel_limits(mapped, low, high)
    codes = {
        "field": mapped.index,
        "content": "vector" if is_vector else "color" if kind == "color" else "number",
        "wrap_u": texture.wrap[0],
        "wrap_v": texture.wrap[1],
        "nearest": texture.filter == "nearest",
        "second_uv": on_mesh and texture.uv_set > 0,  # a built-in shape has one set for all
    }
    to_u, to_v = texture.uv_transform
    rows = pack_record(
        "Sampler",
        to_u=to_u,
        to_v=to_v,
        size=size,
        bias=texture.bias,
        **tangent_transform(texture, kind),
    )
    return encode(schema.TEXTURE_SETTINGS, codes), rows, limits


def bind_texture(
    mapped: Mapped, fields: Sequence[schema.Field], pixels_per_uv: float, *, on_mesh: bool
) -> list[BoundTexture]:
    """Its table, then that of any grooves, without the mip levels that no pixel can reach."""
    texture = mapped.texture
    texels_per_uv = min(abs(s) * side for s, side in zip(texture.scale, texture.size, strict=True))
    needed = max(texture.size) * min(pixels_per_uv / max(texels_per_uv, 1e-9), 1.0)
    side = max(math.ceil(needed), 1)
    levels = prepare(texture, mapped.kind, side)
    size = (levels.width, levels.height, levels.count - 1)
    # Not the Texture itself, which would keep an embedded image's bytes alive.
    key = (mapped.index, texture._identity, size, levels.low, levels.high, on_mesh)
    settings, rows, limits = _samplers.get(
        key, lambda: _sampler(mapped, size, levels.low, levels.high, on_mesh)
    )
    table = prepare(texture, mapped.kind, side, limits).table if limits else levels.table
    bound = [BoundTexture(settings, rows, table)]
    if levels.covariances is not None:
        for index, field in enumerate(fields):
            if field.name == f"{mapped.field.name}_covariances":
                codes = decode_named(schema.TEXTURE_SETTINGS, settings)
                settings = encode(
                    schema.TEXTURE_SETTINGS, {**codes, "field": index, "content": "covariances"}
                )
                bound.append(BoundTexture(settings, rows, levels.covariances))
    return bound
