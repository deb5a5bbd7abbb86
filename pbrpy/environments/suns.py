"""Takes the sun out of an environment, so that it lights the true BRDF and not a blurred image."""

import math
from typing import NamedTuple

import numpy as np

from pbrpy._base.arguments import Vector, triple
from pbrpy.environments.panorama import Image, brightness, centres, direction_at, row_solid_angles

_MOST = 3
# A sun fits in this angle, and brings at least this share of all the light.
_RADIUS = math.radians(4.0)
_LEAST_SHARE = 0.04


class Sun(NamedTuple):
    direction: Vector
    irradiance: Vector
    alpha: float  # of the GGX lobe that blurs a point to the sun's size


def _take_brightest(image: Image, lightness: Image, power: float, max_alpha: float) -> Sun | None:
    """Cuts the brightest region down to the brightness around it, if it is a sun.

    `lightness` is the image's brightness, and is kept so.
    """
    height, width = image.shape[:2]
    row, column = divmod(int(lightness.argmax()), width)
    reach = math.ceil(1.5 * _RADIUS / math.pi * height)
    rows = slice(max(row - reach, 0), row + reach + 1)
    directions = direction_at(centres(width), centres(height)[rows, None])
    cosine = directions @ direction_at((column + 0.5) / width, (row + 0.5) / height)
    inside = cosine > math.cos(_RADIUS)
    ring = ~inside & (cosine > math.cos(1.4 * _RADIUS))
    if not ring.any():
        return None
    # A large lamp is as bright in the ring as in its middle, and so stays in the image.
    ceiling = 2 * lightness[rows][ring].max()
    disc = inside & (lightness[rows] > ceiling)
    cut = image[rows][disc] * (1 - ceiling / lightness[rows][disc])[:, None]
    areas = np.broadcast_to(row_solid_angles(image)[rows], disc.shape)[disc]
    weights = brightness(cut) * areas
    if weights.sum() <= _LEAST_SHARE * power:
        return None
    mean = weights @ directions[disc] / weights.sum()
    length = float(np.linalg.norm(mean))
    # The mean's shortness gives the disc's angular variance, and a bilinear texel adds its own.
    variance = 2 * max(1 - length, 0) + (math.pi / height) ** 2 / 3
    alpha = 0.4 * math.sqrt(variance)
    if alpha > max_alpha:
        return None
    image[rows][disc] -= cut
    lightness[rows] = brightness(image[rows])
    return Sun(triple("sun", mean / length), triple("sun", areas @ cut), alpha)


def take_suns(image: Image, max_alpha: float = 1.0) -> tuple[Sun, ...]:
    """The suns, which are removed from `image`."""
    lightness = brightness(image)
    power = float(lightness.sum(-1) @ row_solid_angles(image)[:, 0])
    suns: list[Sun] = []
    while len(suns) < _MOST and (sun := _take_brightest(image, lightness, power, max_alpha)):
        suns.append(sun)
    return tuple(suns)
