"""OpenPBR materials that between them have every lobe."""

import numpy as np

import pbrpy

UP = (0.0, 0.0, 1.0)

_DARK = {"base_color": 0.02, "specular_weight": 0.2}
_GLASS = {"transmission_weight": 1, "transmission_color": (0.9, 0.6, 0.3)}
_SHEET = {"geometry_thin_walled": True, "base_diffuse_roughness": 0.7}

LOBES = {
    "default": {},
    "rough diffuse": {"base_color": (0.7, 0.4, 0.1), "base_diffuse_roughness": 1},
    "subsurface": {"subsurface_weight": 0.7, "subsurface_color": (0.67, 0.5, 0.37)},
    "dielectric": {"base_weight": 0, "specular_ior": 2, "specular_color": (1, 0.5, 0.2)},
    "low index": {"base_weight": 0.2, "specular_ior": 0.7},
    "metal": {"base_metalness": 1, "specular_color": (0.9, 0.6, 0.3), "specular_roughness": 0.7},
    "brushed": {
        "base_metalness": 1,
        "specular_roughness_anisotropy": 0.9,
        "geometry_tangent": (1, 2, 0),
    },
    "glass": _GLASS | {"specular_color": (0.2, 0.5, 0), "specular_roughness": 0.5},
    "dispersion": _GLASS | {"transmission_dispersion_scale": 1},
    "coated glass": _GLASS | {"coat_weight": 1, "coat_color": 0.7, "coat_roughness": 0.2},
    "window": _GLASS | _SHEET,
    "leaf": _SHEET | {"subsurface_weight": 1, "subsurface_scatter_anisotropy": 0.4},
    "coat": _DARK | {"coat_weight": 1, "coat_roughness": 0.3, "coat_color": (0.9, 0.5, 0.2)},
    "brushed coat": _DARK
    | {"coat_weight": 1, "coat_roughness": 0.4, "coat_roughness_anisotropy": 0.8},
    "tilted coat": _DARK
    | {"coat_weight": 1, "coat_roughness": 0.3, "geometry_coat_normal": (0.2, -0.1, 1)},
    "steep coat": _DARK
    | {"coat_weight": 1, "coat_roughness": 0.3, "geometry_coat_normal": (-0.8, -0.3, 1)},
    "fuzz": _DARK | {"fuzz_weight": 1, "fuzz_color": (0.3, 0.6, 0.9), "fuzz_roughness": 0.6},
    "fine fuzz": _DARK | {"fuzz_weight": 1, "fuzz_roughness": 0.2},
    "film": {"base_color": 0.1, "base_metalness": 0.3, "thin_film_weight": 1, "thin_film_ior": 2},
    "filmed glass": _GLASS | {"thin_film_weight": 0.8, "thin_film_ior": 2},
    "everything": {
        "base_color": (0.7, 0.4, 0.1),
        "base_metalness": 0.3,
        "base_diffuse_roughness": 0.5,
        "specular_color": (0.9, 0.8, 1),
        "specular_roughness_anisotropy": 0.5,
        "transmission_weight": 0.4,
        "transmission_dispersion_scale": 0.5,
        "subsurface_weight": 0.3,
        "coat_weight": 0.6,
        "coat_color": (0.8, 0.9, 0.7),
        "coat_roughness": 0.25,
        "coat_roughness_anisotropy": 0.3,
        "fuzz_weight": 0.5,
        "thin_film_weight": 0.5,
    },
}


def example(name, **changes):
    return pbrpy.OpenPBR(**LOBES[name] | changes)


def view(cosine, azimuth=0.0):
    sine = np.sqrt(1 - np.square(cosine))
    return np.stack(np.broadcast_arrays(sine * np.cos(azimuth), sine * np.sin(azimuth), cosine), -1)


def sampled_albedo(model, v, count=2**14):
    u = pbrpy.directions.sobol(count).reshape(count, *[1] * (np.ndim(v) - 1), 3)
    return model.sample(UP, v, u).weight.mean(0)
