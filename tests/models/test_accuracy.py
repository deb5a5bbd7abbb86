"""Every option of every model against the oracle, in each precision and on each backend."""

from functools import lru_cache

import numpy as np
import pytest

import pbrpy
from tests.oracle import Spec, bounds, inputs, terms

COUNT = 6000


def reference(spec, directions, dtype):
    n, v, l = (direction.astype(dtype) for direction in directions)
    lobes = spec.lobes(n, v, l)
    return spec, (n, v, l), lobes.f, bounds.sample(lobes, dtype)


def check(engine, spec, directions, expected, allowed):
    n, v, l = directions
    actual = engine.eval(spec.build(), n, v, l)
    bounds.assert_within(actual, expected, allowed, n=n, v=v, l=l, **spec.arguments)


@lru_cache(maxsize=256)
def varying_reference(variant, dtype):
    rng = np.random.default_rng(inputs.VARIANTS.index(variant))
    spec, alpha = inputs.randomized(rng, variant, COUNT)
    return reference(spec, inputs.mixed(rng, alpha), dtype)


@pytest.mark.parametrize("variant", inputs.VARIANTS, ids=str)
def test_every_operand_varying(engine, variant):
    check(engine, *varying_reference(variant, engine.dtype))


@pytest.mark.parametrize("roughness", [0, 1 / 64, 1 / 8, 1])
@pytest.mark.parametrize("distribution", inputs.DISTRIBUTIONS[:3])
def test_one_material(engine, rng, distribution, roughness):
    spec = Spec(
        base_color=(1.0, 0.75, 0.25), metallic=0.5, roughness=roughness, distribution=distribution
    )
    directions = inputs.mixed(rng, np.full(COUNT // 2, terms.alpha_of(roughness)))
    check(engine, *reference(spec, directions, engine.dtype))


@pytest.mark.parametrize("spec", inputs.CLASSES, ids=str)
def test_default_parameters(engine, rng, spec):
    check(engine, *reference(spec, inputs.mixed(rng, np.full(300, 0.25)), engine.dtype))


@pytest.mark.parametrize(
    ("fresnel", "ranges"),
    [
        ("schlick", {"f0": (0, 1)}),
        ("schlick", {"ior": (1.1, 100)}),
        ("schlick", {"ior": (0.01, 0.9)}),
        ("schlick", {"balance": (0, 1)}),
        ("spherical_gaussian", {"f0": (0, 1)}),
        ("exact", {"f0": (0.002, 0.9)}),
        ("exact", {"ior": (1.1, 4)}),
        ("exact", {"ior": (4, 100)}),
        ("exact", {"eta": (0.05, 5), "k": (0.5, 10)}),
        ("exact", {"eta": (1.1, 100), "k": (0, 100)}),
    ],
    ids=str,
)
def test_optional_parameters(engine, rng, fresnel, ranges):
    count = COUNT // 4
    spec, alpha = inputs.randomized(rng, Spec(fresnel=fresnel), count)
    arguments = {
        name: inputs.rounded(rng.uniform(*limits, (count, 3) if name in ("eta", "k") else count))
        for name, limits in ranges.items()
    }
    check(engine, *reference(spec.replace(**arguments), inputs.mixed(rng, alpha), engine.dtype))


@pytest.mark.parametrize("fresnel", inputs.FRESNELS[:3])
def test_the_little_that_a_white_near_metal_leaves_to_diffuse(engine, rng, fresnel):
    # 1 - F is small here, and Beckmann's short tail leaves no highlight to hide its error.
    spec = Spec(base_color=1.0, metallic=1023 / 1024, roughness=0.25, distribution="beckmann")
    spec = spec.replace(fresnel=fresnel, balance="fresnel")
    check(engine, *reference(spec, inputs.uniform(rng, 300), engine.dtype))


def test_total_internal_reflection(engine):
    # Fresnel's slope is infinite at the critical angle, 48.6°, so the samples keep clear of it.
    v = inputs.from_polar(np.cos(np.radians([0, 20, 40, 55, 70, 85])), 0.0)
    directions = np.tile([0.0, 0.0, 1.0], (len(v), 1)), v, v * (-1, 1, 1)
    check(engine, *reference(Spec(fresnel="exact", ior=0.75), directions, engine.dtype))


@pytest.mark.parametrize("kind", ["Phong", "BlinnPhong"])
@pytest.mark.parametrize("shininess", [0, 0.5, 1e6])
def test_extreme_shininess(engine, rng, kind, shininess):
    spec = Spec(kind, base_color=0.0, specular_color=1.0, shininess=shininess)
    directions = inputs.mixed(rng, np.full(600, np.sqrt(2 / (shininess + 2))))
    check(engine, *reference(spec, directions, engine.dtype))


def published_brdf(source, color, m, r, n, v, l):
    """Each preset in the shape that its source gives it, less epsilons and clamps."""
    h = (v + l) / np.linalg.norm(v + l, axis=-1, keepdims=True)
    nv, nl, nh, vh = (np.vecdot(a, b)[:, None] for a, b in ((n, v), (n, l), (n, h), (v, h)))
    a2, k, edge = r**4, (r + 1) ** 2 / 8, (1 - vh) ** 5
    d = a2 / (np.pi * (nh**2 * (a2 - 1) + 1) ** 2)
    smith = 0.5 / (nl * np.sqrt(a2 + (1 - a2) * nv**2) + nv * np.sqrt(a2 + (1 - a2) * nl**2))
    schlick = 0.25 / ((nv * (1 - k) + k) * (nl * (1 - k) + k))
    f0 = 0.04 * (1 - m) + color * m
    f, body = f0 + (1 - f0) * edge, (1 - m) * color / np.pi
    coat = 0.04 + 0.96 * edge
    dielectric = (1 - coat) * color / np.pi + coat * d * smith
    return {
        "gltf": (1 - m) * dielectric + m * (color + (1 - color) * edge) * d * smith,
        "learnopengl": (1 - f) * body + d * schlick * f,
        "unreal": body + d * schlick * (f0 + (1 - f0) * 2 ** ((-5.55473 * vh - 6.98316) * vh)),
        "filament": body + d * smith * f,
    }[source]


@pytest.mark.parametrize("name", ["gltf", "learnopengl", "unreal", "filament"])
def test_presets_match_their_sources(engine, rng, name):
    color, metallic, roughness = np.array([0.875, 0.5, 0.125]), 0.375, 0.4375
    directions = inputs.mixed(rng, np.full(600, roughness**2))
    n, v, l = (d / np.linalg.norm(d, axis=-1, keepdims=True) for d in directions)
    model = pbrpy.CookTorrance.preset(
        name, base_color=color, metallic=metallic, roughness=roughness
    )
    expected = published_brdf(name, color, metallic, roughness, n, v, l)
    rtol = bounds.relative(roughness**2, engine.dtype)
    np.testing.assert_allclose(engine.eval(model, n, v, l), expected, rtol=rtol)
