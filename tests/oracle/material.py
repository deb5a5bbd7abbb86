"""The Khronos formulas for a whole material, and the materials that the tests share."""

import numpy as np

from tests.oracle import inputs, layers, terms
from tests.oracle.layers import max3
from tests.oracle.models import Lobes, Spec, _color, _scalar, dot, length, unit

SHEEN_FIT_ERROR = 0.001

LAYERS = {
    "plain": {},
    "specular": {"ior": 2.0, "specular": 0.75, "specular_color": (1.5, 0.5, 0.25)},
    "clearcoat": {"clearcoat": 0.75, "clearcoat_roughness": 0.25},
    "sheen": {"sheen_color": (0.25, 0.5, 0.875), "sheen_roughness": 0.5},
    "anisotropy": {"anisotropy": 0.75, "anisotropy_rotation": 0.5},
    "iridescence": {"iridescence": 0.75, "iridescence_ior": 1.375, "iridescence_thickness": 320},
    "transmission": {"transmission": 0.625},
    "translucency": {"diffuse_transmission": 0.375, "diffuse_transmission_color": (0.5, 1, 0.75)},
}
LAYERS["everything"] = {key: value for layer in LAYERS.values() for key, value in layer.items()}
BASE = {"base_color": (0.875, 0.5, 0.25), "metallic": 0.25, "roughness": 0.375}
LAYERINGS = ("balanced", "gltf")


def mix(a, b, t):
    return a * (1 - t) + b * t


def alphas(roughness, anisotropy):
    """(alpha_x, alpha_y), each with its floor."""
    alpha = terms.alpha_of(roughness)
    return np.maximum(mix(roughness**2, 1, anisotropy**2), alpha), alpha


def khronos(
    n,
    v,
    l,
    tangent=None,
    *,
    base_color=0.8,
    metallic=0.0,
    roughness=0.5,
    ior=1.5,
    specular=1.0,
    specular_color=1.0,
    clearcoat=0.0,
    clearcoat_roughness=0.0,
    sheen_color=0.0,
    sheen_roughness=0.0,
    anisotropy=0.0,
    anisotropy_rotation=0.0,
    iridescence=0.0,
    iridescence_ior=1.3,
    iridescence_thickness=400.0,
    transmission=0.0,
    diffuse_transmission=0.0,
    diffuse_transmission_color=1.0,
):
    """glTF 2.0's Appendix B under its KHR_materials extensions. `sheen_roughness` is one number."""
    v, l = layers.to_local(n, tangent, _scalar(anisotropy_rotation), v, l)
    lit, above = (v[..., 2:] > 0) & (l[..., 2:] != 0), l[..., 2:] > 0
    v, l = (np.where(lit, d * np.where(d[..., 2:] < 0, (1, 1, -1), 1), (0, 0, 1)) for d in (v, l))
    h, nv, nl = unit(v + l), v[..., 2:], l[..., 2:]
    vh = np.minimum(dot(v, h), 1)
    color, m, k, t = _color(base_color), *map(_scalar, (metallic, specular, transmission))

    f0 = np.minimum(terms.f0_from_ior(_scalar(ior)) * _color(specular_color), 1)  # ior 0 gives 1
    dielectric, metal = k * terms.f_schlick(vh, f0), terms.f_schlick(vh, color)
    film = _scalar(iridescence_ior), _scalar(iridescence_thickness)
    filmed = _scalar(iridescence) * (film[1] > 0)
    if filmed.any():
        dielectric = mix(dielectric, layers.thin_film(vh, k * f0, *film), filmed)
        metal = mix(metal, layers.thin_film(vh, color, *film), filmed)

    alpha = terms.alpha_of(_scalar(roughness))
    gloss = above * layers.ggx(v, l, *alphas(_scalar(roughness), _scalar(anisotropy)))
    through = _scalar(diffuse_transmission)
    matte = np.where(above, (1 - through) * color, through * _color(diffuse_transmission_color))
    body = mix(matte / np.pi, ~above * color * layers.ggx(v, l, alpha, alpha, True), t)
    base = mix(np.maximum(1 - max3(dielectric), 0) * body + dielectric * gloss, metal * gloss, m)

    fuzz, under_fuzz, tabulated = 0.0, 1.0, 0.0
    fuzz_color, fuzz_alpha = _color(sheen_color), float(terms.alpha_of(sheen_roughness))
    if fuzz_color.any():
        fuzz = above * fuzz_color * layers.sheen(v, l, fuzz_alpha)
        albedo = np.maximum(*map(layers.sheen_albedo(fuzz_alpha), (nv, nl)))
        under_fuzz = np.maximum(1 - max3(fuzz_color) * albedo, 0)
        tabulated = SHEEN_FIT_ERROR * np.maximum(albedo, 1) * max3(fuzz_color) * base

    coat_alpha = terms.alpha_of(_scalar(clearcoat_roughness))
    coat = _scalar(clearcoat) * terms.f_schlick(nv, 0.04)
    coat_lobe = above * layers.ggx(v, l, coat_alpha, coat_alpha)
    return Lobes(
        diffuse=lit * mix(under_fuzz * base, coat_lobe, coat),
        specular=lit * (1 - coat) * fuzz,  # the one exponential lobe
        alpha=np.minimum(alpha, np.where(coat > 0, coat_alpha, 1)),
        slope=h[..., 2:] / (fuzz_alpha * np.maximum(length(h[..., :2]), 1e-30)),
        cancelling=lit * (0.01 * (body + fuzz_color) + filmed * (gloss + body)),
        tabulated=lit * tabulated,
    )


class Khronos(Spec):
    """Material(layering="gltf")."""

    def __init__(self, **arguments):
        super().__init__("Material", **arguments | {"layering": "gltf"})

    def replace(self, **changes):
        return Khronos(**self.arguments | changes)

    def lobes(self, n, v, l, tangent=None):
        arguments = {key: value for key, value in self.arguments.items() if key != "layering"}
        return khronos(n, v, l, tangent, **arguments)


def random_arguments(rng, names, count):
    """An array for each named parameter, with the ends of its range well represented."""

    def uniform(low, high, *shape):
        return inputs.rounded(rng.uniform(low, high, (count, *shape)))

    def or_zero(values):
        return np.where(rng.random(count) < 0.1, 0, values)

    draws = {
        "base_color": lambda: inputs.fractions(rng, (count, 3)),
        "diffuse_transmission_color": lambda: inputs.fractions(rng, (count, 3)),
        "sheen_color": lambda: inputs.fractions(rng, (count, 3)),
        "specular_color": lambda: uniform(0, 3, 3),
        "roughness": lambda: inputs.roughnesses(rng, count),
        "clearcoat_roughness": lambda: inputs.roughnesses(rng, count),
        "ior": lambda: or_zero(inputs.rounded(100 ** rng.random(count) ** 3)),
        "anisotropy_rotation": lambda: uniform(-7, 7),
        "iridescence_ior": lambda: uniform(1, 3),
        "iridescence_thickness": lambda: or_zero(uniform(0, 1200)),
    }
    return {name: draws.get(name, lambda: inputs.fractions(rng, count))() for name in names}


def random_directions(rng, alpha):
    """(n, v, l, tangent), with a third of the lights below the surface."""
    n, v, l = inputs.mixed(rng, alpha)
    below = rng.random((len(n), 1)) < 1 / 3
    # Not so near the normal that projecting it would lose digits.
    tangent = unit(np.cross(n, rng.normal(size=n.shape))) + rng.uniform(-1, 1, below.shape) * unit(
        n
    )
    return n, v, l - 2 * below * dot(unit(n), l) * unit(n), 3 * tangent


def example(layer, layering="balanced", **changes):
    return Spec("Material", **BASE | LAYERS[layer] | changes, layering=layering)
