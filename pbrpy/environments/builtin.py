"""The environments that pbrpy makes itself."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from pbrpy.environments.panorama import Image, centres, direction_at, row_solid_angles

_WIDTH, _HEIGHT = 1024, 512
# Of each row, in degrees.
_ELEVATIONS = 90 - 180 * centres(_HEIGHT)


def _by_elevation(stops: dict[float, tuple[float, float, float]]) -> Image:
    colors = np.array(list(stops.values())).T
    rows = np.stack([np.interp(_ELEVATIONS, list(stops), channel) for channel in colors], -1)
    return np.repeat(rows[:, None].astype(np.float32), _WIDTH, 1)


def _toward(azimuth: float, elevation: float) -> Image:
    """The azimuth runs from +Z, the default camera's side, toward +X. Both are in degrees."""
    return direction_at(1 - azimuth / 360, 0.5 - elevation / 180).astype(np.float32)


def _facing(axis: Image, rows: slice) -> Image:
    """Each texel's direction dotted with `axis`. Rows and columns separate, which is quick."""
    around = direction_at(centres(_WIDTH), 0.5).astype(np.float32) @ axis
    elevations = np.radians(_ELEVATIONS[rows, None]).astype(np.float32)
    return np.asarray(np.cos(elevations) * around + np.sin(elevations) * axis[1])


def _add_softbox(
    image: Image, azimuth: float, elevation: float, size: tuple[float, float], color: ArrayLike
) -> None:
    """A panel of `size` degrees with rounded corners, brightest in the middle."""
    reach = math.hypot(*size) / 2
    rows = slice(*np.searchsorted(-_ELEVATIONS, [-elevation - reach, -elevation + reach]))
    ahead, right = _toward(azimuth, elevation), _toward(azimuth + 90, 0)
    depth = np.maximum(_facing(ahead, rows), 1e-3)
    half_width, half_height = (math.tan(math.radians(side / 2)) for side in size)
    x = np.abs(_facing(right, rows)) / depth
    y = np.abs(_facing(np.cross(ahead, right), rows)) / depth
    inside = np.nonzero((x < half_width) & (y < half_height))
    x, y = x[inside], y[inside]
    corner = 0.3 * min(half_width, half_height)
    gap = np.hypot(np.maximum(x - half_width + corner, 0), np.maximum(y - half_height + corner, 0))
    edge = np.clip((corner - gap) / 0.02, 0, 1) ** 2
    glow = 1 - 0.25 * (x / half_width) ** 2 - 0.25 * (y / half_height) ** 2
    image[rows][inside] += (edge * glow)[:, None] * np.asarray(color, np.float32)


def _floor_tiles() -> Image:
    """A faint chequer that fades with distance, which refraction visibly bends."""
    below = np.maximum(-np.radians(_ELEVATIONS), 1e-3)[:, None].astype(np.float32)
    x, _, z = direction_at(centres(_WIDTH), 0.5).astype(np.float32).T
    phase = np.pi / 0.42 / np.tan(below)
    squares = np.clip(8 * np.sin(phase * x), -1, 1) * np.clip(8 * np.sin(phase * z), -1, 1)
    return np.asarray(1 + 0.13 * squares * np.clip(3.5 * below - 0.6, 0, 1))


def studio() -> Image:
    """A grey room with a tiled floor, a large key light, a fill, a top light and two rim strips."""
    image = _by_elevation(
        {
            -90: (0.40, 0.39, 0.38),
            -45: (0.34, 0.335, 0.33),
            -14: (0.16, 0.16, 0.16),
            -6: (0.075, 0.075, 0.08),
            -4.5: (0.17, 0.175, 0.185),
            12: (0.27, 0.275, 0.29),
            50: (0.20, 0.205, 0.22),
            90: (0.14, 0.145, 0.155),
        }
    )
    # The backdrop is lit, so that glass has something to show.
    behind = np.clip(_facing(_toward(180, 8), slice(None)), 0, None)
    image *= ((1.1 + 1.5 * behind**3) * _floor_tiles())[..., None]
    image += (0.3 * np.clip(_facing(_toward(5, 40), slice(None)), 0, None) ** 3)[..., None]
    _add_softbox(image, -46, 28, (42, 36), (8.2, 7.95, 7.55))
    _add_softbox(image, 62, 12, (24, 48), (2.3, 2.4, 2.65))
    _add_softbox(image, 150, 72, (46, 22), (2.6, 2.6, 2.6))
    _add_softbox(image, 128, 18, (11, 52), (6.0, 6.1, 6.4))
    _add_softbox(image, -132, 14, (9, 46), (3.2, 3.15, 3.1))
    return image


def relief() -> Image:
    """A dim room with one small, strong light high on the left, whose shadows show a relief."""
    image = _by_elevation(
        {
            -90: (0.42, 0.41, 0.4),
            -10: (0.3, 0.3, 0.3),
            10: (0.33, 0.335, 0.35),
            90: (0.3, 0.31, 0.33),
        }
    )
    _add_softbox(image, -42, 42, (13, 13), (150.0, 147.0, 141.0))
    _add_softbox(image, 70, 5, (30, 50), (1.5, 1.55, 1.7))
    _add_softbox(image, 135, 25, (14, 44), (6.0, 6.1, 6.4))
    return image


def outdoor() -> Image:
    """A clear afternoon: a sun, a blue sky, low hills and dry ground."""
    image = _by_elevation(
        {
            0: (0.66, 0.70, 0.74),
            8: (0.46, 0.58, 0.76),
            30: (0.22, 0.37, 0.68),
            90: (0.12, 0.23, 0.52),
        }
    )
    toward_sun = _facing(_toward(-42, 40), slice(None))
    haze = 0.03 / (1.05 - toward_sun)
    image += haze[..., None] * np.array([1.0, 0.9, 0.72], np.float32)

    azimuths = 2 * np.pi * centres(_WIDTH)
    skyline = 2.5 + sum(np.sin(k * azimuths + k * k) * 3.5 / k for k in (3, 5, 8, 13, 29))
    land = np.clip((skyline - _ELEVATIONS[:, None]) / 0.5, 0, 1).astype(np.float32)[..., None]
    ground = {-90.0: (0.25, 0.21, 0.16), -12: (0.2, 0.18, 0.12), -2: (0.08, 0.1, 0.06)}
    image += land * (_by_elevation({**ground, 8: (0.13, 0.17, 0.2)}) - image)

    disc = toward_sun > math.cos(math.radians(0.8))
    solid_angle = (disc * row_solid_angles(image)).sum()
    image[disc] += np.array([2.5, 2.3, 1.95], np.float32) / solid_angle
    return image


def white() -> Image:
    """A radiance of 1 from everywhere: the furnace."""
    return np.ones((32, 64, 3), np.float32)


MAKERS: dict[str, Callable[[], Image]] = {
    "studio": studio,
    "relief": relief,
    "outdoor": outdoor,
    "white": white,
}
