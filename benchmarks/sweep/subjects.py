"""The models, directions and images that the probes share."""

from collections.abc import Callable
from functools import cache, lru_cache, partial

import numpy as np

import pbrpy
from pbrpy._base import schema

from ..workloads import varying_samples
from .probe import scratch

GLSL = """
uniform float shininess = 40.0;
vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) {
    if (dot(N, L) <= 0.0 || dot(N, V) <= 0.0) return vec3(0.0);
    return vec3(0.1 + 0.2 * pow(max(dot(N, normalize(L + V)), 0.0), shininess));
}
"""
LAYERS = {
    "coat": {"clearcoat": 0.7, "clearcoat_roughness": 0.15},
    "sheen": {"sheen_color": 0.4, "sheen_roughness": 0.4},
    "anisotropy": {"anisotropy": 0.6},
    "iridescence": {"iridescence": 0.8},
    "transmission": {"transmission": 0.9},
}
OTHER_TERMS = {
    name: [choice for choice in schema.OPTIONS[name][1:] if choice not in ("none", "fixed")]
    for name in ("distribution", "masking", "fresnel", "diffuse", "balance")
}


@cache
def measured() -> pbrpy.Measured:
    pbrpy.write_merl(scratch("plastic.binary"), pbrpy.CookTorrance())
    return pbrpy.Measured(scratch("plastic.binary"))


def _numpy_brdf(n: np.ndarray, v: np.ndarray, l: np.ndarray) -> np.ndarray:
    return 0.1 + 0.1 * (v * l) ** 2


_textbook = partial(pbrpy.CookTorrance, (0.7, 0.4, 0.2), 0.3, 0.35)
_material = partial(pbrpy.Material, (0.7, 0.4, 0.2), 0.3, 0.35)
MODELS: dict[str, Callable[[], pbrpy.Model]] = {
    "CookTorrance": _textbook,
    **{
        f"CookTorrance {name}={choice}": partial(_textbook, **{name: choice})
        for name, choices in OTHER_TERMS.items()
        for choice in choices
    },
    **{cls.__name__: cls for cls in (pbrpy.Lambert, pbrpy.Burley, pbrpy.OrenNayar)},
    **{cls.__name__: cls for cls in (pbrpy.Phong, pbrpy.BlinnPhong)},
    "Material": _material,
    "Material gltf": partial(_material, layering="gltf"),
    **{f"Material {name}": partial(_material, **layer) for name, layer in LAYERS.items()},
    "Material layers": partial(_material, **{k: x for v in LAYERS.values() for k, x in v.items()}),
    "Measured": measured,
    "Shader": partial(pbrpy.Shader, GLSL),
    "Function": partial(pbrpy.Function, _numpy_brdf),
}
MAIN_MODELS = "CookTorrance", "Material", "Material layers", "Measured", "Shader", "Function"


def backends_of(name: str) -> tuple[str, ...]:
    return {"Shader": ("gl",), "Function": ("cpu",)}.get(name, ("cpu", "gl"))


@lru_cache(maxsize=6)
def directions(count: int, dtype: str = "float32") -> tuple[np.ndarray, ...]:
    """n, v, l, a tangent, and numbers for `sample`."""
    samples = varying_samples(count)
    arrays = (*samples[:3], np.cross(samples.n, samples.l), samples.base_color)
    return tuple(array.astype(dtype) for array in arrays)


@lru_cache(maxsize=3)
def photo(width: int, height: int | None = None) -> np.ndarray:
    """8-bit RGB with smooth shapes and a fine grain. It also passes for a normal map."""
    height = height or width
    waves = np.outer(np.sin(np.arange(height) / 23), 30 * np.cos(np.arange(width) / 37))
    pixels = np.random.default_rng(0).integers(0, 12, (height, width, 3), np.uint8)
    pixels += (waves + 40).astype(np.uint8)[..., None]
    return pixels + np.uint8([82, 82, 170])


def sky(width: int) -> np.ndarray:
    radiance = photo(width, width // 2) / np.float32(255)
    radiance[width // 8 :: width, width // 3] = 1e-1 * width**2
    return radiance


@lru_cache(maxsize=3)
def terrain(triangles: int) -> dict[str, np.ndarray]:
    """A `Mesh`'s arguments, for a wavy square."""
    side = round((triangles / 2) ** 0.5) + 1
    uvs = np.stack(np.meshgrid(*[np.linspace(0, 1, side, dtype=np.float32)] * 2), -1).reshape(-1, 2)
    positions = np.c_[2 * uvs - 1, 0.1 * np.sin(9 * uvs).prod(-1)]
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1, 1)
    indices = corners + np.array([[0, 1, side], [1, side + 1, side]])
    return {"positions": positions, "triangles": indices.reshape(-1, 3), "uvs": uvs}
