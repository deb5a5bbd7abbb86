"""From linear images to ones that are ready to show."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pbrpy import _core
from pbrpy._base import schema
from pbrpy._base.alpha import premultiplied
from pbrpy._base.arguments import choice, number, real_array
from pbrpy._base.conversions import convert
from pbrpy._base.kernel import encode

TONEMAPS = (*schema.SETTINGS["tonemap"], None)


def gain_of(exposure: float) -> float:
    return float(2 ** number("exposure", exposure, -64.0, 64.0))


@lru_cache
def _settings(tonemap: str | None) -> bytes:
    return encode(schema.SETTINGS, {"display": True, "tonemap": tonemap})


def to_display(
    linear: ArrayLike, *, tonemap: str | None = "neutral", exposure: float = 0.0
) -> NDArray[np.uint8]:
    """8-bit sRGB with straight alpha, from linear `(..., 3)` or premultiplied `(..., 4)` pixels.

    `tonemap` is "neutral" (Khronos PBR Neutral), "aces", "agx", "reinhard", or None to clip.
    `exposure` is in stops.
    """
    settings = _settings(choice("tonemap", tonemap, TONEMAPS))
    gain = gain_of(exposure)
    image = real_array("linear", premultiplied(linear))
    if image.shape[-1:] not in ((3,), (4,)):
        raise ValueError(f"linear has shape {image.shape}, but its last axis must be RGB or RGBA")
    if isinstance(linear, np.ndarray) and image.dtype.kind != "f":
        raise TypeError(f"linear must hold floats; an image of {image.dtype} is ready to show")

    has_alpha = image.shape[-1] == 4
    pixels = image
    if not (has_alpha and gain == 1 and image.dtype == np.float32 and image.flags.carray):
        pixels = np.empty((*image.shape[:-1], 4), np.float32)
        convert("rgba", image[..., :3], image[..., 3] if has_alpha else 1.0, gain, out=pixels)
    out = np.empty(pixels.shape, np.uint8)
    _core.tone_map(settings, pixels.reshape(-1, 4), out.reshape(-1, 4))
    # NumPy copies planes faster than runs of three.
    return out if has_alpha else np.stack([out[..., 0], out[..., 1], out[..., 2]], -1)
