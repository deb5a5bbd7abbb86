"""From an image's stored values to linear colours and numbers."""

from functools import cache

import numpy as np

from pbrpy._base.colors import LUMINANCE, decode_srgb
from pbrpy._base.mips import Planes, Texels
from pbrpy._base.pixels import Pixels, white_of
from pbrpy._base.schema import TEXEL_KINDS

# Lossy formats leave a grey image's channels this far apart.
_GREY_TOLERANCE = 4 / 255


def is_grey(pixels: Pixels) -> bool:
    if pixels.shape[2] < 3:
        return True
    tolerance = _GREY_TOLERANCE * white_of(pixels)
    for top in range(0, len(pixels), 32):
        strip = np.ascontiguousarray(pixels[top : top + 32, :, :3].transpose(2, 0, 1))
        with np.errstate(invalid="ignore", over="ignore"):
            if (strip.max(axis=0) - strip.min(axis=0)).max() > tolerance:
                return False
    return True


def is_signed(vectors: Pixels) -> bool:
    """Whether a map's floats are its vectors v themselves, and not the usual (v + 1) / 2."""
    if vectors.dtype.kind != "f":
        return False
    rows = vectors[:: len(vectors) // 61 + 1].astype(np.float64)
    sample = rows[rows.any(axis=-1)]  # Bakers leave black between the charts.
    if not (sample.size and np.isfinite(sample).all()):
        return False
    # Lossy compression and resampling take encoded values a little below 0.
    if (sample[:, :2] < -0.1).any(axis=-1).mean() > 0.01:
        return True
    # Otherwise, decoding would have to take most texels further from the unit sphere.
    stored, decoded = (np.linalg.norm(v, axis=-1) for v in (sample, 2 * sample - 1))
    if sample.shape[1] == 2:
        return bool(np.median(decoded) > 1.2 and np.median(stored) < 0.5)
    return bool(np.median(abs(stored - 1)) < min(0.02, np.median(abs(decoded - 1))))


@cache
def decoding_table(white: int, srgb: bool) -> Planes:
    levels = np.arange(white + 1) / white
    return (decode_srgb(levels) if srgb else levels).astype(np.float32)


def texels_of(pixels: Pixels, channels: str, *, srgb: bool, invert: bool) -> Texels:
    """Some of an image's channels, as linear values.

    `channels` is "rgb", "rg", or one of `Texture`'s choices of channel.
    """
    weighted = channels == "luminance" and pixels.shape[2] >= 3
    if channels == "a":
        stored, srgb = pixels[..., -1:], False
    elif pixels.shape[2] < 3:
        stored = pixels[..., :1]
    else:
        letters = "rgb" if weighted else channels
        first = "rgb".index(letters[0])
        stored = pixels[..., first : first + len(letters)]
    if stored.dtype.kind == "u":
        texels = Texels(stored, decoding_table(white_of(stored), srgb))
    else:
        texels = Texels(_from_srgb(stored) if srgb else stored)
    weights = (*LUMINANCE, 0.0) if weighted else texels.gain
    return texels._replace(
        gain=tuple(-weight for weight in weights) if invert else weights,
        bias=weights if invert else texels.bias,
        kind=TEXEL_KINDS.index("sum" if weighted else "values"),
    )


def _from_srgb(stored: Pixels) -> Planes:
    linear = np.empty(stored.shape, np.float32)
    with np.errstate(over="ignore"):
        for top in range(0, len(stored), 32):
            linear[top : top + 32] = decode_srgb(stored[top : top + 32])
    return linear
