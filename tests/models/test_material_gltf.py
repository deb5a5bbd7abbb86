"""Material(layering="gltf") against the Khronos formulas."""

from functools import cache

import numpy as np
import pytest

from tests.oracle import Spec, bounds, inputs, integrate, layers, material, terms
from tests.oracle.integrate import UP
from tests.oracle.material import Khronos

COUNT = 3000


def reference(spec, dtype, rng):
    alphas = [
        np.broadcast_to(terms.alpha_of(spec.arguments.get(name, 0.5)), COUNT)
        for name in ("roughness", "clearcoat_roughness")
    ]
    alpha = np.where(rng.random(COUNT) < 0.7, *alphas)
    directions = [d.astype(dtype) for d in material.random_directions(rng, alpha)]
    lobes = spec.lobes(*directions)
    return spec, directions, lobes.f, bounds.sample(lobes, dtype)


def check(engine, spec, directions, expected, allowed):
    n, v, l, tangent = directions
    actual = engine.eval(spec.build(), n, v, l, tangent=tangent)
    bounds.assert_within(
        actual, expected, allowed, n=n, v=v, l=l, tangent=tangent, **spec.arguments
    )


@cache
def varying(names, dtype):
    rng = np.random.default_rng(len(names))
    arguments = material.random_arguments(rng, [*material.BASE, *names], COUNT)
    if "sheen_roughness" in arguments:
        arguments["sheen_roughness"] = 0.5
    return reference(Khronos(**arguments), dtype, rng)


@pytest.mark.parametrize("layer", material.LAYERS)
def test_every_parameter_varying(engine, layer):
    check(engine, *varying(tuple(material.LAYERS[layer]), engine.dtype))


def test_every_layer_but_the_tabulated_one(engine):
    # Without the sheen's table, the layers' interplay is held to rounding.
    names = tuple(name for name in material.LAYERS["everything"] if "sheen" not in name)
    check(engine, *varying(names, engine.dtype))


@pytest.mark.parametrize("layer", material.LAYERS)
def test_one_material(main_engine, rng, layer):
    spec = Khronos(**material.BASE, **material.LAYERS[layer])
    check(main_engine, *reference(spec, main_engine.dtype, rng))


@pytest.mark.parametrize("roughness", [0, 0.125, 0.25, 1])
@pytest.mark.parametrize("base", [{"base_color": 0.0, "specular": 0}, {}], ids=["alone", "on grey"])
def test_sheen(main_engine, rng, base, roughness):
    spec = Khronos(**base, sheen_color=(1, 0.5, 0), sheen_roughness=roughness)
    check(main_engine, *reference(spec, main_engine.dtype, rng))


def test_the_default_tangent_is_duffs(main_engine, rng):
    spec = Khronos(**material.BASE, **material.LAYERS["anisotropy"])
    n, v, l = main_engine.cast(*inputs.uniform(rng, 1000))
    bounds.assert_matches(main_engine.eval(spec.build(), n, v, l), spec, n, v, l)


def test_the_oracle_reduces_to_appendix_b(rng):
    directions = inputs.uniform(rng, 500)
    expected = Spec(**material.BASE).eval(*directions)
    np.testing.assert_allclose(Khronos(**material.BASE).eval(*directions), expected, rtol=1e-12)
    np.testing.assert_allclose(Khronos(base_color=0.5).eval(UP, UP, UP), 0.203718, atol=1e-6)


def test_the_oracles_sheen_albedo():
    def exact(cosines, alpha):
        return integrate.albedos(lambda n, v, l: layers.sheen(v, l, alpha), cosines)[:, 0]

    np.testing.assert_allclose(exact([0.05, 0.01], 0.01), [1.03, 1.92], atol=0.006)
    cosines = np.array([0.055, 0.13, 0.45, 0.55, 0.95, 0.999])
    for alpha in (1e-4, 1 / 64, 1.0):
        np.testing.assert_allclose(
            layers.sheen_albedo(alpha)(cosines), exact(cosines, alpha), atol=5e-4
        )
