import numpy as np
import pytest

import pbrpy
from tests.oracle import Spec, inputs, material

UP = (0.0, 0.0, 1.0)
COLOR = (0.8, 0.5, 0.2)


def slope(evaluate, x, step):
    """The slope at x of a polynomial through nine points from x to x + step."""
    t = (1 - np.cos(np.linspace(0, np.pi, 9))) / 2
    values = np.stack([evaluate(x + step * share) for share in t])
    fitted = np.polynomial.polynomial.polyfit(t, (values - values[0]).reshape(9, -1), 7)
    return fitted[1].reshape(values.shape[1:]) / step


def assert_close(actual, expected, f):
    assert np.all(np.abs(actual - expected) <= 1e-6 * (np.abs(expected) + f) + 1e-12)


def rough(roughness, **options):
    return Spec(base_color=COLOR, metallic=0.4, roughness=roughness, **options)


@pytest.mark.parametrize(
    ("spec", "name", "step"),
    [
        *((rough(r), "roughness", r / 50) for r in (0.01, 0.010001, 0.05, 0.5)),
        (rough(1.0), "roughness", -0.02),
        (rough(0.2, distribution="beckmann"), "roughness", 1e-3),
        (rough(0.009999, masking="schlick_direct"), "roughness", -0.005),
        (rough(0.0, diffuse="burley"), "roughness", 0.005),
        (rough(0.3).replace(metallic=0.0), "metallic", 0.1),
        (rough(0.3).replace(metallic=1.0), "metallic", -0.1),
        (rough(0.3, fresnel="exact", ior=1.4), "ior", 0.02),
        (rough(0.3, f0=0.05), "f0", 0.02),
        (Spec("BlinnPhong", shininess=60.0, normalized=True), "shininess", 0.5),
        (Spec("OrenNayar", roughness=0.6, energy_preserving=True), "roughness", 0.02),
        *(
            (material.Khronos(**material.BASE | material.LAYERS[layer]), name, step)
            for layer, name, step in [
                ("clearcoat", "clearcoat_roughness", 0.005),
                ("anisotropy", "anisotropy", 0.01),
                ("anisotropy", "anisotropy_rotation", 0.005),
                ("specular", "ior", 0.02),
                ("transmission", "transmission", 0.1),
            ]
        ),
    ],
    ids=str,
)
def test_numbers_match_the_oracle(spec, name, step, rng):
    n, v, l = inputs.uniform(rng, 300)
    expected = slope(lambda x: spec.replace(**{name: x}).eval(n, v, l), spec.arguments[name], step)
    assert expected.any()
    assert_close(spec.build().jacobian(n, v, l, name)[name], expected, spec.eval(n, v, l))


def test_a_sharp_highlight_matches_the_oracle(rng):
    spec = rough(0.05)
    n, v, l = inputs.highlight(rng, np.full(300, 0.05**2))
    expected = slope(lambda x: spec.replace(roughness=x).eval(n, v, l), 0.05, 1e-3)
    actual = spec.build().jacobian(n, v, l, ["roughness"])["roughness"]
    assert_close(actual, expected, spec.eval(n, v, l))


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        (rough(0.3, fresnel="exact"), "base_color"),
        (rough(0.3, fresnel="exact", eta=(0.2, 0.9, 1.4), k=(3.9, 2.4, 2.1)), "eta"),
        (material.Khronos(specular_color=(1.5, 0.5, 0.25)), "specular_color"),
    ],
    ids=str,
)
def test_colours_match_the_oracle(spec, name, rng):
    n, v, l = inputs.uniform(rng, 200)
    actual = spec.build().jacobian(n, v, l, [name])[name]
    for channel, unit in enumerate(np.eye(3)):

        def moved(x, unit=unit):
            return spec.replace(**{name: spec.arguments[name] + x * unit}).eval(n, v, l)

        assert_close(actual[..., channel], slope(moved, 0.0, 0.01), spec.eval(n, v, l))


@pytest.mark.parametrize(
    ("roughness", "step"), [(20 / 63, 0.005), (20 / 63 - 1e-6, -0.005), (20 / 63 + 1e-6, 0.005)]
)
def test_no_difference_straddles_a_row_of_materials_table(roughness, step, rng):
    n, v, l = inputs.uniform(rng, 200)
    model = pbrpy.Material(COLOR, 0.7, roughness)
    expected = slope(lambda x: model.replace(roughness=x).eval(n, v, l), roughness, step)
    assert_close(model.jacobian(n, v, l, "roughness")["roughness"], expected, model.eval(n, v, l))


def test_below_the_floor_of_alpha_nothing_changes():
    assert (
        not pbrpy.CookTorrance(roughness=0.009).jacobian(UP, UP, UP, "roughness")["roughness"].any()
    )


def test_each_element_of_an_array_parameter_has_its_own_derivative():
    roughness = np.array([0.05, 0.3, 1.0], np.float32)
    up = np.float32(UP)
    found = pbrpy.CookTorrance(1.0, 1.0, roughness).jacobian(
        up, up, up, ["roughness", "base_color"]
    )
    # Head on, f = 1 / (4 π r⁴).
    np.testing.assert_allclose(found["roughness"][:, 0], -1 / (np.pi * np.float64(roughness) ** 5))
    assert found["base_color"].shape == (3, 3, 3)
    assert found["base_color"].dtype == np.float64


def test_a_python_function_has_derivatives():
    model = pbrpy.Function(lambda n, v, l, power: l[:, 2] ** power, power=3.0)
    found = model.jacobian(UP, UP, (0.6, 0, 0.8), "power")["power"]
    np.testing.assert_allclose(found, 0.8**3 * np.log(0.8), rtol=1e-8)


@pytest.mark.parametrize(
    ("model", "params", "message"),
    [
        (pbrpy.CookTorrance(), ["roughnes"], "Did you mean 'roughness'"),
        (pbrpy.CookTorrance(), ["masking"], "must be one of"),
        (pbrpy.Lambert(), ["roughness"], "must be one of"),
        (pbrpy.Lambert(), [], "params is empty"),
        (pbrpy.Material(ior=0), ["ior"], "infinity"),
    ],
)
def test_bad_names_are_explained(model, params, message):
    with pytest.raises(ValueError, match=message):
        model.jacobian(UP, UP, UP, params)
