"""Makes a file's images fit the parameters that they are for."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pbrpy._base.colors import LUMINANCE, decode_srgb
from pbrpy._base.paths import confine
from pbrpy._base.pixels import Pixels, white_of
from pbrpy._base.schema import Field
from pbrpy.images import read_first_row, resized
from pbrpy.textures import texels
from pbrpy.textures.prepare import is_srgb
from pbrpy.textures.texture import Texture

Opener = Callable[[Sequence[Path]], Mapping[Path, Texture]]

_SAMPLE_SIDE = 256


class ColorSpace(NamedTuple):
    """A transfer function, which is sRGB's if `gamma` is None, and a matrix to Rec.709."""

    gamma: float | None
    matrix: tuple[tuple[float, ...], ...]


# AP1 to Rec.709, with Bradford's adaptation from the ACES white to D65.
ACESCG = ColorSpace(
    1.0, ((1.70505, -0.62179, -0.08326), (-0.13026, 1.1408, -0.01055), (-0.024, -0.12897, 1.15297))
)


def open_files(root: Path, files: Sequence[Path]) -> dict[Path, Texture]:
    return {file: Texture(confine(file, root)) for file in files}


def sample(image: Texture) -> Pixels:
    """The pixels, through the cache that a render shares, and fewer if the decoder can do that."""
    halvings = (min(image.size) // _SAMPLE_SIDE or 1).bit_length() - 1
    return image._source.pixels(halvings, as_stored=True)[0]


def is_grey(image: Texture) -> bool:
    """The first row of a real normal map almost always spares decoding the rest."""
    if image._source.header.channels < 3:
        return True
    with suppress(ValueError):  # Decoding gives a better message.
        if isinstance(image.source, Path | bytes) and not texels.is_grey(
            read_first_row(image.source)
        ):
            return False
    return texels.is_grey(sample(image))


def points_up(image: Texture) -> bool:
    """Whether a map that is called a bump map holds normals."""
    if is_grey(image):
        return False
    pixels = sample(image)
    mean = pixels[::4, ::4, :3].mean(axis=(0, 1), dtype=np.float64) / white_of(pixels)
    return bool(np.allclose(mean, (0.5, 0.5, 0.9), atol=0.15))


def to_rec709(image: Texture, space: ColorSpace) -> Texture:
    pixels = rgba(image, as_stored=False)
    color = pixels[..., :3]
    if space.gamma != 1:
        color = decode_srgb(color) if space.gamma is None else np.maximum(color, 0) ** space.gamma
    pixels[..., :3] = color @ np.array(space.matrix, np.float32).T
    return image.replace(source=pixels[..., : 3 + image.has_alpha], color_space="linear")


def values_of(field: Field, texture: Texture) -> Pixels:
    """What the map gives the parameter at each texel."""
    is_color = field.width == 3
    pixels = rgba(texture, as_stored=not is_color)
    if is_color and not texture.channel:
        pixels = texture._source.in_rec709(pixels)
    if is_srgb(texture, "color" if is_color else "number"):
        pixels[..., :3] = decode_srgb(pixels[..., :3])
    if texture.channel == "luminance":
        values = pixels[..., :3] @ np.array(LUMINANCE, np.float32)[:, None]
    elif texture.channel:
        values = pixels[..., ["rgba".index(texture.channel)]]
    else:
        values = pixels[..., :3]
    gain, bias = (np.array(x, np.float32) for x in (texture.factor, texture.bias))
    scaled: Pixels = bias + gain * (1 - values if texture.invert else values)
    return scaled


def with_values(texture: Texture, values: Pixels) -> Texture:
    """A map that is placed as `texture` is, and holds these values."""
    plain = {"channel": None, "factor": 1, "bias": 0, "invert": False, "color_space": "linear"}
    return texture.replace(source=values, **plain)


def clipped(field: Field, texture: Texture) -> Texture | None:
    """The map within its parameter's range, or None if it is so already.

    A render refuses a map that is far out of range.
    """
    low, high = 1.0 if field.name == "ior" else field.low, field.high
    ends = np.array([np.add(texture.bias, end * np.array(texture.factor)) for end in (0, 1)])
    if texture._source.header.dtype != "float32" and low <= ends.min() and ends.max() <= high:
        return None
    values = values_of(field, texture)
    if low <= values.min() and values.max() <= high:
        return None
    return with_values(texture, np.clip(np.nan_to_num(values), low, high))


def reduced(image: Texture, halvings: int) -> Pixels:
    """The stored values, averaged down."""
    pixels, _ = image._source.pixels(halvings, as_stored=True)
    return resized(pixels, *(max(side >> halvings, 1) for side in image.size))


def rgba(image: Texture, *, as_stored: bool) -> Pixels:
    """A copy in floats, with alpha last if there is any."""
    pixels = image._source.pixels(0, as_stored=as_stored)[0]
    count = pixels.shape[2]
    order = [0, 1, 2, count - 1] if count > 2 else [0, 0, 0, count - 1]
    return np.divide(pixels[..., order], white_of(pixels), dtype=np.float32)
