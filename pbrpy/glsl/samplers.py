"""Turns what users give for a sampler uniform into a texture for GL."""

import math
import os
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import real_array
from pbrpy._base.cache import Cache
from pbrpy._base.colors import LUMINANCE, as_color, decode_srgb
from pbrpy._base.errors import prefixed
from pbrpy._base.files import reading
from pbrpy.backends.gl.runtime.texture import FilteredTexture
from pbrpy.textures.cube import from_panorama
from pbrpy.textures.texture import Texture

# The shape of the array that each takes. Without the last axis, it has one channel.
SHAPES = {
    "sampler1D": "(W, C)",
    "sampler2D": "(H, W, C)",
    "sampler3D": "(D, H, W, C)",
    "sampler2DArray": "(layers, H, W, C)",
    "samplerCube": "(6, S, S, C), or a panorama of shape (H, 2 H, C)",
}
MAX_TEXELS = 1 << 26
_MAX_DEPTH = 2048  # of layers, and on each side of a volume, as GL 4 promises
_MAX_CUBE_SIDE = 1024  # of one that is made from a panorama

Texels = NDArray[np.float32]

_made: Cache[FilteredTexture] = Cache(1 << 29, lambda texture: texture.nbytes + 1024)


@runtime_checkable
class Panorama(Protocol):
    """An `Environment`."""

    @property
    def rotation(self) -> float: ...
    @property
    def intensity(self) -> float: ...
    def pixels(self) -> Texels: ...


def _is_image(value: object) -> bool:
    if isinstance(value, Texture | Panorama | str | os.PathLike):
        return True
    return len(getattr(value, "shape", ())) > 1


def frozen(name: str, value: Any) -> Any:
    """A Texture, an Environment, a read-only copy of an array, or a tuple of those."""
    if isinstance(value, Texture | Panorama):
        return value
    if isinstance(value, list | tuple) and value and all(map(_is_image, value)):
        return tuple(frozen(name, item) for item in value)
    if isinstance(value, str) and not Path(value).suffix[1:].isalnum():
        with prefixed(f"{name} is a sampler, and takes a colour, a file or an Environment"):
            return as_color(name, value)
    if isinstance(value, str | os.PathLike):
        if Path(value).suffix.lower() != ".npy":
            return Texture(value, wrap="clamp")
        with reading(os.fspath(value)):
            value = np.lib.format.open_memmap(value, "r")
    array = real_array(name, value)
    if array.size > 4 * MAX_TEXELS:
        raise ValueError(f"{name} has shape {array.shape}; the limit is {MAX_TEXELS:,} texels")
    with np.errstate(over="ignore"):
        array = np.array(array, array.dtype.char if array.dtype.char in "BH" else "f", order="C")
    array.flags.writeable = False
    return array


def identity(value: Any) -> Hashable:
    """Of a `frozen` value."""
    if isinstance(value, np.ndarray):
        import hashlib

        return value.shape, value.dtype.char, hashlib.sha256(value.tobytes()).digest()
    return tuple(map(identity, value)) if isinstance(value, tuple) else value


def _rgba(name: str, stored: NDArray[Any]) -> Texels:
    """One channel fills red, green and blue. Two are red and green."""
    if stored.size // stored.shape[-1] > MAX_TEXELS:
        raise ValueError(f"{name} has shape {stored.shape}; the limit is {MAX_TEXELS:,} texels")
    texels = np.zeros((*stored.shape[:-1], 4), np.float32)
    texels[..., 3] = 1
    channels = texels[..., : 3 if stored.shape[-1] == 1 else stored.shape[-1]]
    channels[...] = stored
    if stored.dtype.kind == "u":
        channels /= np.iinfo(stored.dtype).max
    elif not np.isfinite(channels).all():
        raise ValueError(f"{name} holds NaN or infinity, which filtering would spread")
    return texels


def _of_texture(name: str, texture: Texture) -> Texels:
    """As it is stored, unless the texture says that it is sRGB: only the shader knows its use."""
    is_flipped = np.array_equal(texture.uv_transform, [[1, 0, 0], [0, -1, 1]])
    if not is_flipped and {"scale", "offset", "rotation"} & texture.options.keys():
        raise ValueError(
            f"{name} is a Texture with a scale, an offset or a rotation, but a shader computes its "
            "own UVs. Only scale=(1, -1), offset=(0, 1) is taken, which flips the image"
        )
    stored = texture._source.pixels(0, as_stored=True)[0]
    if stored.shape[2] == 2 and not isinstance(texture.source, np.ndarray):
        stored = stored[..., [0, 0, 0, 1] if stored.dtype.kind == "u" else [0, 1]]  # with alpha
    texels = _rgba(name, stored[::-1] if is_flipped else stored)
    rgb = texels[..., :3]
    if texture.color_space == "srgb":
        rgb[...] = decode_srgb(rgb)
    if texture.channel == "luminance":
        rgb[...] = (rgb @ LUMINANCE)[..., None]
    elif texture.channel:
        index = stored.shape[2] - 1 if texture.channel == "a" else "rgb".index(texture.channel)
        rgb[...] = texels[..., index, None]
    if texture.invert:
        rgb[...] = 1 - rgb
    if texture.convention == "dx":
        rgb[..., 1] = 1 - rgb[..., 1]
    if (texture.factor, texture.bias) != (1, 0):
        rgb[...] = rgb * np.array(texture.factor) + texture.bias
    return texels


def _placed(environment: Panorama) -> Texels:
    """With its rotation and its intensity."""
    image = environment.pixels() * np.float32(environment.intensity)
    whole, part = divmod(environment.rotation / 360 * image.shape[1], 1)
    image = np.roll(image, -int(whole), 1)
    return image + np.float32(part) * (np.roll(image, -1, 1) - image) if part else image


def _texels(name: str, kind: str, value: Any, axes: int) -> Texels:
    """RGBA, after that many axes."""
    if isinstance(value, Panorama):
        value = _placed(value)
    if isinstance(value, tuple):
        layers = [_texels(name, kind, layer, axes - 1) for layer in value]
        if len({layer.shape for layer in layers}) > 1:
            sizes = ", ".join(str(layer.shape[:-1]) for layer in layers)
            raise ValueError(f"the layers of {name} must have one size, not {sizes}")
        return np.stack(layers)
    stored = _of_texture(name, value) if isinstance(value, Texture) else value
    shape = stored.shape
    if stored.ndim == axes:
        stored = stored[..., None]
    elif stored.ndim <= 1:  # a number or a colour
        stored = stored.reshape(*[1] * axes, -1)
    if stored.ndim != axes + 1 or stored.shape[-1] > 4 or not stored.size:
        raise ValueError(
            f"{name} is a {kind}, so an array for it has shape {SHAPES[kind]}, with 1 to 4 "
            f"channels; this one has shape {shape}"
        )
    return stored if isinstance(value, Texture) else _rgba(name, stored)


def _shape_of(value: Any) -> tuple[int, ...]:
    if isinstance(value, tuple):
        return len(value), *_shape_of(value[0])
    return value.size[::-1] if isinstance(value, Texture) else getattr(value, "shape", (1, 2))


def has_faces(value: Any) -> bool:
    """Whether a `frozen` value is six squares."""
    shape = _shape_of(value)
    return len(shape) > 2 and shape[0] == 6 and shape[1] == shape[2]


def _cube_levels(name: str, levels: tuple[Any, ...]) -> list[Texels]:
    if has_faces(levels[0]):
        return [_texels(name, "samplerCube", level, 3) for level in levels]
    images = [_texels(name, "samplerCube", level, 2) for level in levels]
    if any(1 < len(image) >= image.shape[1] for image in images):
        raise ValueError(
            f"{name} is a samplerCube, so it takes an Environment, or an array of shape "
            f"{SHAPES['samplerCube']}; this one has shape {_shape_of(levels[0])}"
        )
    # A face's texels are widest in its middle, where it needs 2 / π of the panorama's rows.
    needed = max(max(int(len(image) / 1.5), 16) << k for k, image in enumerate(images))
    largest = min(1 << (needed - 1).bit_length(), _MAX_CUBE_SIDE)
    sides = (max(largest >> k, 1) for k in range(len(images)))
    return [
        from_panorama(image, side, math.ceil(len(image) / (2 * side)))
        for image, side in zip(images, sides, strict=True)
    ]


def _check_levels(name: str, kind: str, levels: list[Texels]) -> None:
    layers, *sides = levels[0].shape[:-1]
    if (longest := max(layers, *sides * (kind == "sampler3D"), 0)) > _MAX_DEPTH:
        raise ValueError(f"{name} has a side of {longest:,}; a {kind} may have {_MAX_DEPTH:,}")
    for k, level in enumerate(levels):
        depth = max(layers >> k, 1) if kind == "sampler3D" else layers
        expected = depth, *(max(side >> k, 1) for side in sides)
        if level.shape[:-1] != expected or k >= max(sides).bit_length():
            raise ValueError(
                f"{name} is a list, so it holds mip levels, and each must be half the size of the "
                f"one before, down to 1: level 0 is {sides[1]} x {sides[0]}, and level {k} is "
                f"{level.shape[2]} x {level.shape[1]}"
            )


def _make(name: str, kind: str, value: Any) -> FilteredTexture:
    axes = {"sampler1D": 1, "sampler2D": 2}.get(kind, 3)
    if kind == "samplerCube":
        has_levels = isinstance(value, tuple) and (has_faces(value[0]) or not has_faces(value))
        levels = _cube_levels(name, value if has_levels else (value,))
    else:
        if axes == 3 and isinstance(value, Texture | Panorama):
            value = (value,)
        has_levels = isinstance(value, tuple) and (axes < 3 or len(_shape_of(value)) > 4)
        levels = [_texels(name, kind, level, axes) for level in (value if has_levels else (value,))]
    levels = [np.ascontiguousarray(level[(None,) * (4 - level.ndim)]) for level in levels]
    _check_levels(name, kind, levels)
    while isinstance(value, tuple):
        value = value[0]
    is_picture = isinstance(value, Texture | Panorama)
    made = FilteredTexture(kind, tuple(levels), generates_mipmaps=is_picture and not has_levels)
    if isinstance(value, Texture):
        return replace(made, wrap=value.wrap, linear=value.filter == "linear")
    return replace(made, wrap=("repeat", "clamp")) if is_picture else made


def texture_for(name: str, kind: str, value: Any) -> FilteredTexture:
    """For a `frozen` value."""
    return _made.get((kind, identity(value)), lambda: _make(name, kind, value))
