"""Colours as users write them: linear numbers, or sRGB strings."""

import re
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pbrpy._base.arguments import FloatArray, Vector, bounded_array, real_array, triple
from pbrpy._base.masks import unmasked

ColorLike: TypeAlias = ArrayLike | str

LUMINANCE = 0.2126, 0.7152, 0.0722  # of Rec.709's primaries

# A vec3 uniform or an index of refraction is read as a colour is, and may well be three integers.
_COLOR_NAME = re.compile(
    "colou?r|albedo|tint|emissi|diffuse|specular|ambient|background|factor$|bias$", re.IGNORECASE
)
# As sRGB levels, integers up to here would be too dark for any light, so they are linear.
_BRIGHTEST_INTEGER = 16


def decode_srgb(encoded: ArrayLike) -> FloatArray:
    """From sRGB in [0, 1] to linear (IEC 61966-2-1)."""
    x = np.asarray(encoded, np.float64)
    return np.where(x <= 0.04045, x / 12.92, ((np.maximum(x, 0) + 0.055) / 1.055) ** 2.4)


def encode_srgb(linear: ArrayLike) -> FloatArray:
    x = np.asarray(linear, np.float64)
    return np.where(x <= 0.0031308, 12.92 * x, 1.055 * np.maximum(x, 0) ** (1 / 2.4) - 0.055)


def _parse(name: str, text: str) -> FloatArray:
    from PIL import ImageColor

    try:
        levels = ImageColor.getrgb(text.strip())
    except ValueError:
        raise ValueError(
            f"{name} must be a colour such as '#ffb54a' or 'tomato', not {text!r}"
        ) from None
    if not all(0 <= level <= 255 for level in levels):
        raise ValueError(f"{name} is {text!r}, and sRGB levels run from 0 to 255, or to 100%")
    if levels[3:] not in ((), (255,)):
        raise ValueError(f"{name} cannot be translucent, as {text!r} is")
    return decode_srgb(np.array(levels[:3]) / 255)


def _decode_strings(name: str, value: object) -> object:
    if isinstance(value, str):
        return _parse(name, value)
    if isinstance(value, np.ndarray) and value.dtype.kind == "U":
        return _decode_strings(name, value.tolist())
    if isinstance(value, list | tuple) and _holds_text(value):
        return [_decode_strings(name, item) for item in value]
    return value


def _holds_text(value: object) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_holds_text, value))
    return isinstance(value, str)


def refuse_srgb_levels(name: str, array: NDArray[Any], high: float) -> None:
    """Integers such as (255, 200, 100) are nearly always meant as sRGB, and are too bright.

    `high` is the largest value that the colour may have.
    """
    if array.dtype.kind not in "iu" or array.shape[-1:] not in ((3,), (4,)) or not array.size:
        return
    colors = array.reshape(-1, array.shape[-1])[:, :3]
    may_be_dark = high <= 1 or re.search("ambient|background", name, re.IGNORECASE)
    brightest_integer = 1 if may_be_dark else _BRIGHTEST_INTEGER
    if brightest_integer < colors.max() <= 255 and colors.min() >= 0 and _COLOR_NAME.search(name):
        levels = tuple(colors[colors.max(-1).argmax()].tolist())
        remedy = f"For sRGB write 'rgb{levels}'" + ", or give a uint8 array" * (array.ndim > 1)
        if high > 1:
            remedy += f"; for linear values this bright, write floats: {tuple(map(float, levels))}"
        raise ValueError(
            f"{name} has the integers {levels}, which look like sRGB levels from 0 to 255, but "
            f"numbers are linear and white is 1. {remedy}"
        )


def as_color(name: str, value: object, low: float = 0.0, high: float = 1.0) -> FloatArray:
    """A read-only, linear `(..., 3)` array, from colours, greys, strings or an sRGB image."""
    value = unmasked(name, value)
    if isinstance(value, np.ndarray) and value.dtype.char in "BH":
        value = decode_srgb(value / np.iinfo(value.dtype).max)
    given = real_array(name, _decode_strings(name, value))
    refuse_srgb_levels(name, given, high)
    array = bounded_array(name, given, low, high)
    if array.shape[-1:] == (3,):
        return array
    if array.shape[-1:] not in ((), (1,)):
        raise ValueError(
            f"{name} has shape {array.shape}, but a colour's last axis has length 3 (it has no "
            "alpha), or 1 for greys (add one with [..., None])"
        )
    return np.broadcast_to(array, (*array.shape[:-1], 3))


def one_color(name: str, value: object, high: float) -> Vector:
    return triple(name, as_color(name, value, 0.0, high))
