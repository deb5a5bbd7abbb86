"""Known values, and the symmetries that every model has."""

import numpy as np
import pytest

import pbrpy
from tests.oracle import Spec, bounds, inputs

UP = (0.0, 0.0, 1.0)


@pytest.fixture(params=["pbrpy", "oracle"])
def evaluate(request):
    """Known values check the oracle too."""
    return lambda spec, *nvl: (spec.build() if request.param == "pbrpy" else spec).eval(*nvl)


@pytest.fixture(scope="module")
def hemisphere():
    """Directions, and their weights for integrating f against the cosine. f must be even in y."""
    nodes, weights = np.polynomial.legendre.leggauss(160)
    nodes, weights = (nodes + 1) / 2, weights / 2
    l = inputs.from_polar(nodes[:, None], np.pi * nodes)
    return l, 2 * np.pi * np.outer(nodes * weights, weights)


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (Spec(base_color=0.5, metallic=0), 0.203718),
        (Spec(base_color=0.5, metallic=1), 0.636620),
        (Spec(base_color=0.5, fresnel=None), 1.273240),
        (Spec(distribution=None, masking=None, fresnel=None, diffuse=None), 0.25),
        (Spec("Lambert", base_color=1.0), 0.318310),
    ],
    ids=str,
)
def test_values_head_on(evaluate, spec, expected):
    np.testing.assert_allclose(evaluate(spec, UP, UP, UP), expected, atol=1e-6)


@pytest.mark.parametrize(("balance", "weight"), [("gltf", 0.48), ("fresnel", 0.24), ("none", 0.5)])
def test_diffuse_weight_of_a_white_half_metal(evaluate, balance, weight):
    spec = Spec(base_color=1.0, metallic=0.5, balance=balance)
    diffuse = evaluate(spec, UP, UP, UP) - evaluate(spec.replace(diffuse=None), UP, UP, UP)
    np.testing.assert_allclose(diffuse, weight / np.pi, rtol=1e-12)


@pytest.mark.parametrize(
    ("spec", "albedos", "tolerance"),
    [
        (Spec(metallic=1, roughness=1), {1: 1 - np.log(2)}, 1e-6),
        (Spec(metallic=1, roughness=0.5), {0.5: 0.8573}, 1e-4),
        (Spec(roughness=0.3), {0.1: 1.284}, 1e-3),
        (Spec("Lambert"), {1: 1, 0.1: 1}, 1e-9),
        (Spec("Burley", roughness=1), {1: 1.036, 0.1: 1.380}, 1e-3),
        (Spec("Burley", roughness=0, renormalized=True), {1: 0.952, 0.5: 0.923, 0.01: 0.047}, 1e-3),
        (Spec("Burley", roughness=1, renormalized=True), {1: 0.686, 0.5: 0.700}, 1e-3),
        (Spec("Burley", roughness=1, renormalized=True), {0.01: 1.02}, 5e-3),
        (Spec("OrenNayar", roughness=1, energy_preserving=True), {1: 1, 0.5: 1, 0.1: 1}, 1e-4),
    ],
    ids=str,
)
def test_albedo_of_white(evaluate, hemisphere, spec, albedos, tolerance):
    l, weights = hemisphere
    for n_dot_v, expected in albedos.items():
        f = evaluate(spec.replace(base_color=1.0), UP, inputs.from_polar(n_dot_v, 0.0), l)
        assert np.sum(f[..., 0] * weights) == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("energy_preserving", [False, True])
def test_smooth_oren_nayar_is_lambert(engine, rng, energy_preserving):
    model = pbrpy.OrenNayar(0.5, 0.0, energy_preserving=energy_preserving)
    np.testing.assert_allclose(
        engine.eval(model, *inputs.uniform(rng, 200)), 0.5 / np.pi, rtol=1e-6
    )


@pytest.mark.parametrize("variant", inputs.VARIANTS, ids=str)
def test_reciprocity_and_rotation_invariance(rng, variant):
    spec, alpha = inputs.randomized(rng, variant, 600)
    n, v, l = inputs.mixed(rng, alpha)
    model, allowed = spec.build(), 2 * bounds.sample(spec.lobes(n, v, l), np.float64)
    f = model.eval(n, v, l)
    bounds.assert_within(model.eval(n, l, v), f, allowed)
    rotation = inputs.rotations(rng, len(n))
    bounds.assert_within(
        model.eval(rotation.apply(n), rotation.apply(v), rotation.apply(l)), f, allowed
    )


@pytest.mark.parametrize("variant", inputs.CLASSES, ids=str)
def test_reciprocity_on_every_engine(engine, rng, variant):
    spec, alpha = inputs.randomized(rng, variant, 600)
    n, v, l = engine.cast(*inputs.mixed(rng, alpha))
    model, allowed = spec.build(), 2 * bounds.sample(spec.lobes(n, v, l), engine.dtype)
    bounds.assert_within(engine.eval(model, n, l, v), engine.eval(model, n, v, l), allowed)
