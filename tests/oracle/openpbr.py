"""OpenPBR Surface 1.1.1, from its specification. Comments name its sections.

It is one material, about the normal +Z and the tangent +X, seen from above. Where the specification
leaves a choice, this takes what it recommends, such as layering by albedo scaling. It prescribes no
multiple scattering between facets: here the lost light bounces twice, into a Lambertian lobe. It
gives the fuzz only as a table of Zeltner's, so the caller supplies that lobe.
"""

from types import SimpleNamespace

import numpy as np

from tests.oracle import diffuse, integrate, layers, terms
from tests.oracle.material import mix
from tests.oracle.models import dot, length, unit

DEFAULTS = {
    "base_weight": 1,
    "base_color": (0.8, 0.8, 0.8),
    "base_metalness": 0,
    "base_diffuse_roughness": 0,
    "specular_weight": 1,
    "specular_color": (1, 1, 1),
    "specular_roughness": 0.3,
    "specular_roughness_anisotropy": 0,
    "specular_ior": 1.5,
    "transmission_weight": 0,
    "transmission_color": (1, 1, 1),
    "transmission_depth": 0,
    "transmission_scatter": (0, 0, 0),
    "transmission_scatter_anisotropy": 0,
    "transmission_dispersion_scale": 0,
    "transmission_dispersion_abbe_number": 20,
    "subsurface_weight": 0,
    "subsurface_color": (0.8, 0.8, 0.8),
    "subsurface_radius": 1,
    "subsurface_radius_scale": (1, 0.5, 0.25),
    "subsurface_scatter_anisotropy": 0,
    "coat_weight": 0,
    "coat_color": (1, 1, 1),
    "coat_roughness": 0,
    "coat_roughness_anisotropy": 0,
    "coat_ior": 1.6,
    "coat_darkening": 1,
    "fuzz_weight": 0,
    "fuzz_color": (1, 1, 1),
    "fuzz_roughness": 0.5,
    "emission_luminance": 0,
    "emission_color": (1, 1, 1),
    "thin_film_weight": 0,
    "thin_film_thickness": 0.5,
    "thin_film_ior": 1.4,
    "geometry_opacity": 1,
    "geometry_thin_walled": False,
}

_WAVELENGTHS = np.arange(380.0, 781, 5)  # in nanometres


def alphas(roughness, anisotropy):
    """Microfacet model."""
    along = roughness**2 * np.sqrt(2 / (1 + (1 - anisotropy) ** 2))
    return np.maximum([[along], [(1 - anisotropy) * along]], terms.MIN_ALPHA)


def f82_tint(cos, f0, tint):
    """Metal."""
    edge = 1 / 7
    dip = terms.f_schlick(edge, f0) * (1 - tint) / (edge * (1 - edge) ** 6)
    return np.maximum(terms.f_schlick(cos, f0) - dip * cos * (1 - cos) ** 6, 0)


def dispersed(ior, abbe_number, wavelength):
    """Translucent base: Cauchy's formula through the d line."""
    b = (ior - 1) / (abbe_number * (486.1**-2 - 656.3**-2))
    return ior + b * (np.asarray(wavelength) ** -2.0 - 587.6**-2)


def _rec709_weights():
    """From a reflectance spectrum to RGB, by the fit of Wyman, Sloan and Shirley 2013."""

    def bump(height, mean, below, above):
        offset = _WAVELENGTHS - mean
        return height * np.exp(-0.5 * (offset / np.where(offset < 0, below, above)) ** 2)

    x = bump(1.056, 599.8, 37.9, 31) + bump(0.362, 442, 16, 26.7) + bump(-0.065, 501.1, 20.4, 26.2)
    y = bump(0.821, 568.8, 46.9, 40.5) + bump(0.286, 530.9, 16.3, 31.1)
    z = bump(1.217, 437, 11.8, 36) + bump(0.681, 459, 26, 13.8)
    weights = layers.XYZ_TO_REC709 @ [x, y, z]
    return weights / weights.sum(axis=1, keepdims=True)


def airy(cos, film_ior, thickness, base_ior):
    """Thin-film iridescence: all of a film's bounces, at each wavelength. `thickness` is in µm."""
    cosines = np.linspace(1e-6, 1, 257)[:, None, None]
    squares = [1, film_ior**2 + 0j, np.broadcast_to(base_ior, 3)[:, None] ** 2 + 0j]
    normal = [np.sqrt(square - 1 + cosines**2) for square in squares]  # index times cosine
    wave = np.exp(4j * np.pi * 1000 * thickness * normal[1] / _WAVELENGTHS)
    total = 0
    for a, b, c in (normal, [x / square for x, square in zip(normal, squares, strict=True)]):
        top, bottom = (a - b) / (a + b), (b - c) / (b + c) * wave
        total += np.abs((top + bottom) / (1 + top * bottom)) ** 2 / 2
    table = np.clip((total * _rec709_weights()).sum(axis=-1), 0, 1)
    return np.concatenate([np.interp(cos, cosines.ravel(), column) for column in table.T], axis=-1)


def _conductor(reflectance, edge_tint):
    """The complex index, by Gulbrandsen 2014."""
    r = np.minimum(reflectance, terms.MAX_FITTED_REFLECTANCE)
    eta = mix(terms.ior_from_f0(r), (1 - r) / (1 + r), edge_tint)
    return eta + 1j * np.sqrt(np.maximum(r * (eta + 1) ** 2 - (eta - 1) ** 2, 0) / (1 - r))


def _reflection(v, l, widths, fresnel):
    cos = np.minimum(length(v + l) / 2, 1)
    return layers.ggx(v, l, *widths) * fresnel(cos)


def _albedo(lobe, v):
    """Of lobe(l), above the surface."""
    view = {"azimuth": float(np.arctan2(v[1], v[0])), "anisotropic": True, "order": 3}
    return integrate.albedo(lambda n, v, l: lobe(l), v[2], **view)


def _mean_fresnel(fresnel):
    cosines, weights = integrate.gauss([0, 0.3, 1], 8)
    return 2 * (cosines * weights) @ fresnel(cosines[:, None])


class Surface:
    def __init__(self, **inputs):
        assert inputs.keys() <= DEFAULTS.keys()
        p = self.inputs = SimpleNamespace(
            **{
                name: np.broadcast_to(np.asarray(inputs.get(name, x), float), np.shape(x))
                for name, x in DEFAULTS.items()
            }
        )
        # Roughening.
        rougher = min(1, p.specular_roughness**4 + 2 * p.coat_roughness**4) ** 0.25
        roughness = mix(p.specular_roughness, rougher, p.coat_weight)
        self.widths = alphas(roughness, p.specular_roughness_anisotropy)
        self.coat_widths = alphas(p.coat_roughness, p.coat_roughness_anisotropy)
        # Total internal reflection, Coat, and Base substrate.
        ratio = p.specular_ior / p.coat_ior
        eta = mix(p.specular_ior, max(ratio, 1 / ratio), p.coat_weight)
        self.f0 = min(p.specular_weight * terms.f0_from_ior(eta), 1 - 1e-9)
        self.eta = terms.ior_from_f0(self.f0) ** np.sign(eta - 1)

    def _filmed(self, cos, plain, base_ior):
        p = self.inputs
        if not p.thin_film_weight:
            return plain * np.ones(3)
        film = airy(cos, p.thin_film_ior, p.thin_film_thickness, base_ior)
        return mix(plain, film, p.thin_film_weight)

    def dielectric_fresnel(self, cos):
        return self._filmed(cos, terms.f_dielectric(cos, self.eta), self.eta)

    def metal_fresnel(self, cos):
        p = self.inputs
        f0 = p.base_weight * p.base_color
        plain = f82_tint(cos, f0, p.specular_color)
        filmed = self._filmed(cos, plain, _conductor(f0, p.specular_color))
        return np.minimum(p.specular_weight * filmed, 1)

    def coat_fresnel(self, cos):
        return terms.f_dielectric(cos, self.inputs.coat_ior) * np.ones(3)

    def _glossy(self, v, widths, fresnel, multiple):
        """A microfacet lobe as a function of l."""
        again = 0
        if multiple:
            mean = _mean_fresnel(fresnel)
            lost = 1 - _albedo(lambda l: _reflection(v, l, widths, np.ones_like), v)
            again = lost * mean**2
        return lambda l: _reflection(v, l, widths, fresnel) + again / np.pi

    def _rough_diffuse(self, v, l, color):
        """Glossy-diffuse."""
        angles = SimpleNamespace(nv=v[2:], nl=l[..., 2:], vl=dot(v, l))
        return diffuse.eon(angles, color, self.inputs.base_diffuse_roughness)

    def _base(self, v, multiple):
        """Reduction to a mixture of lobes: what the base reflects, as a function of l."""
        p = self.inputs
        metal = self._glossy(v, self.widths, self.metal_fresnel, multiple)
        specular = self._glossy(v, self.widths, self.dielectric_fresnel, multiple)
        entering = (1 - p.base_metalness) * (1 - _albedo(specular, v)) * (1 - p.transmission_weight)

        def reflected(l):
            scattered = p.subsurface_color / np.pi
            if p.geometry_thin_walled:
                share = (1 - p.subsurface_scatter_anisotropy) / 2
                scattered = share * p.subsurface_color * self._rough_diffuse(v, l, 1.0)
            matte = p.base_weight * self._rough_diffuse(v, l, p.base_color)
            glossy = mix(p.specular_color * specular(l), metal(l), p.base_metalness)
            return glossy + entering * mix(matte, scattered, p.subsurface_weight)

        return reflected

    def darkening(self, n_dot_v):
        """Darkening."""
        p = self.inputs
        mean = _mean_fresnel(self.coat_fresnel)
        roughness = mix(
            mix(1, p.specular_roughness, self.f0), p.specular_roughness, p.base_metalness
        )
        k = mix(terms.f_dielectric(n_dot_v, p.coat_ior), 1 - (1 - mean) / p.coat_ior**2, roughness)
        up = np.array(integrate.UP)
        base = _albedo(self._base(up, multiple=True), up)
        return mix(1, (1 - k) / (1 - base * k), p.coat_weight * p.coat_darkening)

    def coat_transmittance(self, *cosines):
        """View-dependent absorption, for a pass through the coat at each cosine."""
        p = self.inputs
        path = sum((1 - (1 - cos**2) / p.coat_ior**2) ** -0.5 for cos in cosines)
        return p.coat_color ** (path / 2)

    def reflection(self, v, l, *, multiple=True, fuzz=None):
        """f for one v, and l of shape (..., 3) above the surface. `fuzz(l)` is the white lobe."""
        p = self.inputs
        f = self._base(v, multiple)(l)
        if p.coat_weight:
            coat = self._glossy(v, self.coat_widths, self.coat_fresnel, multiple)
            through = self.coat_transmittance(v[2], l[..., 2:]) * (1 - _albedo(coat, v))
            f = p.coat_weight * coat(l) + mix(1, through, p.coat_weight) * self.darkening(v[2]) * f
        if p.fuzz_weight:
            f = p.fuzz_weight * p.fuzz_color * fuzz(l) + (1 - p.fuzz_weight * _albedo(fuzz, v)) * f
        return f

    def albedo(self, v, **options):
        """Of the reflection alone."""
        return _albedo(lambda l: self.reflection(v, l, **options), v)

    def refraction(self, v, l):
        """One bounce through an uncoated solid (Walter et al. 2007), scaled as Dielectric's is."""
        p = self.inputs
        h = unit(v + self.eta * l)
        h *= np.sign(h[..., 2:])
        vh, lh, stretch = dot(v, h), dot(l, h), np.append(self.widths, 1)
        d = 1 / (np.pi * np.prod(self.widths) * length(h / stretch) ** 4)
        g = 2 / sum(length(w * stretch) / np.abs(w[..., 2:]) for w in (v, l))
        jacobian = self.eta**2 * -lh / (vh + self.eta * lh) ** 2
        f = (1 - self.dielectric_fresnel(np.abs(vh))) * d * g * vh * jacobian / (v[2] * -l[..., 2:])
        tint = 1 if p.transmission_depth else p.transmission_color
        return (1 - p.base_metalness) * p.transmission_weight * tint * f * ((vh > 0) & (lh < 0))

    def sheet(self, cos):
        """Thin-walled mode: what a smooth, clear sheet reflects and transmits, over all bounces."""
        r = terms.f_dielectric(cos, self.eta)
        t = self.inputs.transmission_color ** ((1 - (1 - cos**2) / self.eta**2) ** -0.5)
        through = (1 - r) ** 2 * t / (1 - (r * t) ** 2)
        return r + r * t * through, through

    def translucent_medium(self):
        """Translucent base: the coefficients of absorption and scattering."""
        p = self.inputs
        scattering = p.transmission_scatter / p.transmission_depth
        absorption = -np.log(p.transmission_color) / p.transmission_depth - scattering
        return absorption - min(absorption.min(), 0), scattering

    def subsurface_medium(self):
        """Subsurface: the coefficients of absorption and scattering, by van de Hulst's formula."""
        p = self.inputs
        c = p.subsurface_color
        s = 4.09712 + 4.20863 * c - np.sqrt(9.59217 + 41.6808 * c + 17.7126 * c**2)
        albedo = (1 - s**2) / (1 - p.subsurface_scatter_anisotropy * s**2)
        extinction = 1 / (p.subsurface_radius * p.subsurface_radius_scale)
        return (1 - albedo) * extinction, albedo * extinction
