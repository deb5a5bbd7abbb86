"""From a Texture to the table of filtered texels that shaders read."""

from functools import partial
from typing import NamedTuple

from pbrpy._base.arguments import choice
from pbrpy._base.levels import MAX_ROWS
from pbrpy._base.mips import Levels, Limits, Texels, mipmap
from pbrpy._base.pixels import Pixels, white_of
from pbrpy._base.schema import TEXEL_KINDS
from pbrpy.textures import prepared
from pbrpy.textures.grooves import groove_covariances
from pbrpy.textures.texels import is_grey, is_signed, texels_of
from pbrpy.textures.texture import Texture

KINDS = ("color", "number", "opacity", "normal", "height", "direction")
_MAX_VALUE = 1e30  # Sums of texels stay finite.


class _TableOptions(NamedTuple):
    """All of a texture's options that its table depends on."""

    kind: str
    channel: str | None
    invert: bool
    srgb: bool
    repeats: tuple[bool, bool]
    flip_y: bool
    depth: float


def prepare(
    texture: Texture, kind: str, max_side: int | None = None, limits: Limits | None = None
) -> Levels:
    """The mip chain of a texture that is used as one of `KINDS`, from a cache.

    Rows are (r, g, b, 0) for "color"; a 2 x 2 footprint for "number" and "opacity"; (x, y, z,
    variance of slopes) for "normal" and "height"; (x, y, 0, 0) for "direction". The caller applies
    `factor`, `bias` and the UV transform, except that a height's factor is in the table.

    With `max_side`, the chain starts at the smallest level whose larger side is at least that.
    With `limits`, the texels are clipped.
    """
    key = texture._cache_keys.get(kind)
    if key is None:
        key = texture._cache_keys[kind] = (
            f"{_table_options(texture, kind)} {texture._source.identity}"
        )
    skipped = 0
    if max_side is not None:
        if max_side < 1:
            raise ValueError(f"max_side must be at least 1, not {max_side}")
        skipped = (int(max(texture.size) // max_side) or 1).bit_length() - 1
    owner = texture._source.owner
    levels = prepared.get(
        (key, skipped), lambda: _build(texture, _table_options(texture, kind), skipped), owner
    )
    if limits is not None:
        levels = prepared.get((key, skipped, limits), partial(levels.clipped, limits), owner)
    return levels


def is_srgb(texture: Texture, kind: str) -> bool:
    if texture.color_space is None:
        return kind == "color" and texture._source.header.dtype != "float32"
    return texture.color_space == "srgb"


def _table_options(texture: Texture, kind: str) -> _TableOptions:
    is_vector = choice("kind", kind, KINDS) in ("normal", "direction")
    if is_vector and (texture.channel or texture.invert):
        raise ValueError(
            f"{texture} is a {kind} map, which takes neither channel= nor invert=; "
            "convention='dx' flips its green"
        )
    depth = texture.factor if kind == "height" else 0.0
    if not isinstance(depth, float):
        raise ValueError(f"{texture} is a height map, so its factor must be one number")
    srgb = is_srgb(texture, kind)
    repeats = texture.wrap[0] == "repeat", texture.wrap[1] == "repeat"
    flip_y = is_vector and texture.convention == "dx"
    return _TableOptions(kind, texture.channel, texture.invert, srgb, repeats, flip_y, depth)


def _build(texture: Texture, options: _TableOptions, skipped: int) -> Levels:
    width, height = (max(side >> skipped, 1) for side in texture.size)
    if width * height * 4 // 3 > MAX_ROWS:
        raise ValueError(
            f"{texture} is too large to use at {width} x {height}: "
            f"with its mipmaps a texture may have {MAX_ROWS:,} texels"
        )
    # A JPEG decoder averages stored values, which would darken colours and lose slopes' variance.
    allowed = 0 if options.srgb or options.kind in ("normal", "height") else skipped
    pixels, halved = texture._source.pixels(allowed, as_stored=options.kind != "color")
    if options.kind == "color" and not options.channel:
        pixels = texture._source.in_rec709(pixels)
    texels = _texels(texture, options, pixels)
    levels = mipmap(texels, skipped - halved, gathered=options.kind in ("number", "opacity"))
    if max(levels.high, -levels.low) > _MAX_VALUE:
        raise ValueError(f"{texture!r} holds NaN, infinity or a value beyond {_MAX_VALUE:g}")
    if options.kind in ("normal", "height"):
        levels = levels._replace(covariances=groove_covariances(texels, skipped, levels))
    return levels


def _texels(texture: Texture, options: _TableOptions, pixels: Pixels) -> Texels:
    channels = channels_of(texture, options.kind, pixels)
    texels = texels_of(pixels, channels, srgb=options.srgb, invert=options.invert)
    if options.kind in ("normal", "direction"):
        up = -1.0 if options.flip_y else 1.0
        gain, bias = (1.0, 0.0) if is_signed(texels.pixels) else (2.0, -1.0)
        texels = texels._replace(gain=(gain, gain * up, gain, 0), bias=(bias, bias * up, bias, 0))
    if options.kind in ("normal", "height"):
        kind = TEXEL_KINDS.index(f"{options.kind}s")
        texels = texels._replace(kind=kind, depth=options.depth)
    return texels._replace(repeats=options.repeats)


def channels_of(texture: Texture, kind: str, pixels: Pixels) -> str:
    """Which of the image's channels to read."""
    if texture.channel is not None:
        return texture.channel
    if kind == "color":
        return "rgb"
    if kind == "direction":
        if pixels.shape[2] < 3:
            raise ValueError(f"{texture} is grey, but a direction needs red and green")
        return "rg"
    grey = is_grey(pixels)
    if kind == "normal":
        if grey:
            raise ValueError(f"{texture} is grey, so it is no normal map: pass it as height=")
        has_z = pixels[0, 0, 2] > 0 or pixels[..., 2].any()
        return "rgb" if has_z else "rg"
    # Editors often add a solid alpha to a grey mask.
    wants_alpha = kind == "opacity" and texture.has_alpha
    if wants_alpha and not (grey and pixels[..., -1].min() == white_of(pixels)):
        return "a"
    if not grey:
        raise ValueError(
            f"{texture} is in colour, but one number is wanted from it: "
            "choose with channel='r', 'g', 'b' or 'luminance'"
        )
    return "g"
