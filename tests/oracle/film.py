"""What a thin film costs a white material in the default layering, by docs/material.md."""

from functools import cache

import numpy as np

from tests.oracle import integrate, layers, material, terms
from tests.oracle.material import mix

F0 = 0.04
ALLOWANCE = 0.012  # by which a film may exceed the reflectance that the base is charged for


def _peak(film_ior):
    """The most that a film on glass reflects head on: Airy's sum, searched over its phase."""
    upper, lower = (1 - film_ior) / (1 + film_ior), (film_ior - 1.5) / (film_ior + 1.5)
    wave = np.exp(1j * np.linspace(0, np.pi, 5))
    return np.max(np.abs((upper + lower * wave) / (1 + upper * lower * wave)) ** 2)


def _capped(color, limit):
    return color * np.minimum(limit / np.maximum(layers.max3(color), 1e-30), 1)


def _albedo(fresnel, roughness, anisotropy, cos, azimuth):
    """Of one bounce off GGX, under fresnel(v·h)."""
    alphas = material.alphas(np.array([roughness]), anisotropy)

    def lobe(n, v, l):
        vh = np.minimum(np.linalg.norm(v + l, axis=-1, keepdims=True) / 2, 1)
        return layers.ggx(v, l, *alphas) * fresnel(vh)

    return integrate.albedo(lobe, cos, azimuth=azimuth, anisotropic=anisotropy > 0, order=2)


@cache
def _mean_albedo(roughness, anisotropy):
    cosines, weights = integrate.gauss([0, 1], 3)
    albedos = [
        [_albedo(np.ones_like, roughness, anisotropy, cos, azimuth)[0] for cos in cosines]
        for azimuth in (np.pi / 8, 3 * np.pi / 8)
    ]
    return 2 * np.mean(albedos, axis=0) @ (cosines * weights)


def white_albedo(
    cos,
    azimuth,
    *,
    roughness,
    metallic,
    iridescence,
    iridescence_ior=1.3,
    iridescence_thickness=400.0,
    anisotropy=0.0,
    clearcoat=0.0,
    sheen_color=0.0,
    sheen_roughness=0.0,
    transmission=0.0,  # which only sends the body's light elsewhere
):
    """1, less what the base is charged for and does not reflect, as seen through the layers."""
    charged_f0, mean = (
        mix(F0, _peak(iridescence_ior), iridescence),
        _mean_albedo(roughness, anisotropy),
    )

    def filmed(vh, f0):
        film = layers.thin_film(vh, np.full(3, f0), iridescence_ior, iridescence_thickness)
        return mix(terms.f_schlick(vh, f0), film, iridescence)

    def lost(vh):
        charged = terms.f_schlick(vh, charged_f0)
        dielectric = charged - _capped(filmed(vh, F0), charged + ALLOWANCE)
        return mix(dielectric, 1 - _capped(filmed(vh, 1.0), 1), metallic)

    def multiple(f0):
        average = f0 + (1 - f0) / 21
        return average**2 * mean / (1 - average * (1 - mean))

    view = roughness, anisotropy, cos, azimuth
    again = (1 - _albedo(np.ones_like, *view)) * (multiple(charged_f0) - multiple(F0))
    loss = _albedo(lost, *view) + (1 - metallic) * again
    if sheen_color:
        loss *= 1 - sheen_color * min(layers.sheen_albedo(sheen_roughness**2)(cos), 1)
    return 1 - loss * (1 - clearcoat * terms.f_schlick(cos, F0))
