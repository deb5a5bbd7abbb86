"""The lobes and Fresnel terms of glTF's material extensions."""

from functools import lru_cache

import numpy as np
from scipy.interpolate import CubicSpline

from tests.oracle import integrate, terms
from tests.oracle.models import dot, length, unit

XYZ_TO_REC709 = np.array(
    [
        (3.2404542, -1.5371385, -0.4985314),
        (-0.9692660, 1.8760108, 0.0415560),
        (0.0556434, -0.2040259, 1.0572252),
    ]
)


def max3(color):
    return np.max(color, axis=-1, keepdims=True)


def default_tangent(n):
    """Duff et al. 2017."""
    x, y, z = np.moveaxis(n, -1, 0)
    sign = np.copysign(1, z)
    return np.stack([1 - sign * x * x / (sign + z), -sign * x * y / (sign + z), -sign * x], axis=-1)


def to_local(n, tangent, rotation, *directions):
    """Directions in the frame of the tangent, once it is turned toward the bitangent."""
    n = unit(n)
    bitangent = unit(np.cross(n, default_tangent(n) if tangent is None else tangent))
    t = np.cos(rotation) * np.cross(bitangent, n) + np.sin(rotation) * bitangent
    axes = t, np.cross(n, t), n
    return [
        np.concatenate(np.broadcast_arrays(*(dot(unit(d), axis) for axis in axes)), axis=-1)
        for d in directions
    ]


def ggx(v, l, alpha_x, alpha_y, separable=False):
    """D Vis for local directions above the surface (Heitz 2014)."""
    stretch = np.concatenate(np.broadcast_arrays(alpha_x, alpha_y, np.ones(1)), axis=-1)
    d = 1 / (np.pi * alpha_x * alpha_y * length(unit(v + l) / stretch) ** 4)
    nv, nl, wide_v, wide_l = v[..., 2:], l[..., 2:], length(v * stretch), length(l * stretch)
    if separable:
        return d / ((nv + wide_v) * (nl + wide_l))
    return d / (2 * (nl * wide_v + nv * wide_l))


def _sheen_lambda(x, alpha):
    share = (1 - alpha) ** 2
    rough = 21.5473, 3.82987, 0.19823, -1.97760, -4.32054
    smooth = 25.3245, 3.32435, 0.16801, -1.27393, -4.85967
    a, b, c, d, e = (p + (q - p) * share for p, q in zip(rough, smooth, strict=True))

    def fit(x):
        return a / (1 + b * x**c) + d * x + e

    return np.exp(np.where(x < 0.5, fit(x), 2 * fit(0.5) - fit(np.maximum(1 - x, 0))))


def sheen(v, l, alpha):
    """Conty Estevez and Kulla 2017, for local directions above the surface."""
    h, nv, nl = unit(v + l), v[..., 2:], l[..., 2:]
    d = (
        (2 + 1 / alpha)
        * terms.cosine_power(length(h[..., :2]), h[..., 2:], 1 / alpha)
        / (2 * np.pi)
    )
    return d / (4 * nv * nl * (1 + _sheen_lambda(nv, alpha) + _sheen_lambda(nl, alpha)))


@lru_cache
def sheen_albedo(alpha):
    """Es as a function of a cosine from 0.04 to 1."""
    # Λ has a kink at 0.5, and its slope is infinite at 1.
    pieces = np.geomspace(0.04, 0.5, 14), 1 - np.linspace(0.5**0.25, 0, 21) ** 4
    low, high = (
        integrate.albedos(lambda n, v, l: sheen(v, l, alpha), cosines, order=3)[:, 0]
        for cosines in pieces
    )
    low, high = CubicSpline(np.log(pieces[0]), low), CubicSpline(-((1 - pieces[1]) ** 0.25), high)
    return lambda cos: np.where(
        cos < 0.5, low(np.log(np.maximum(cos, 0.04))), high(-(np.maximum(1 - cos, 0) ** 0.25))
    )


def _sensitivity(path, phase):
    """The colour of interference over a path difference in nanometres."""
    p = 2e-9 * np.pi * path

    def gaussian(height, mean, variance, channel):
        wave = np.cos(mean * p + phase[..., channel : channel + 1])
        return height * np.sqrt(2 * np.pi * variance) * wave * np.exp(-variance * p**2)

    x = gaussian(5.4856e-13, 1.6810e6, 4.3278e9, 0) + gaussian(9.7470e-14, 2.2399e6, 4.5282e9, 0)
    y, z = gaussian(4.4201e-13, 1.7953e6, 9.3046e9, 1), gaussian(5.2481e-13, 2.2084e6, 6.6121e9, 2)
    return np.concatenate([x, y, z], axis=-1) @ XYZ_TO_REC709.T / 1.0685e-7


def thin_film(cos, f0, film_ior, thickness):
    """Belcour and Barla 2017, as KHR_materials_iridescence gives it."""
    inside = np.sqrt(1 - (1 - cos**2) / film_ior**2)
    base_ior = terms.ior_from_f0(np.minimum(f0 + 1e-4, 0.9999))
    top = terms.f_schlick(cos, terms.f0_from_ior(film_ior))
    bottom = terms.f_schlick(inside, terms.f0_from_ior(base_ior / film_ior))
    path, phase = 2 * film_ior * thickness * inside, np.pi * (1 + (base_ior < film_ior))
    round_trip = np.clip(top * bottom, 1e-5, 0.9999)
    escaping = (1 - top) ** 2 * bottom / (1 - round_trip)
    fringes = sum(round_trip ** (j / 2) * _sensitivity(j * path, j * phase) for j in (1, 2))
    return np.maximum(top + escaping + 2 * (escaping - (1 - top)) * fringes, 0)
