"""A correct float32 shader passes, a small error fails, and the failure can be acted on."""

import re

import numpy as np
import pytest

import pbrpy
from pbrpy.testing import assert_matches
from tests.testing.shaders import FORMS, PRINTED_D, reference, shader, source

pytestmark = pytest.mark.unsanitized

ROUGHNESS = np.array([0.03, 0.05, 0.08, 0.15, 0.3, 0.6, 1.0])


def failure(*models, **keywords):
    with pytest.raises(AssertionError) as caught:
        assert_matches(*models, **keywords)
    return str(caught.value)


def row(message, label):
    return re.search(rf"^ *{label}: +(.*)$", message, re.MULTILINE)[1]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", FORMS)
def test_correct_forms_pass(form, seed):
    stack = ROUGHNESS[:, None], np.array([0.0, 1.0])
    result = assert_matches(shader(*stack, **FORMS[form]), reference(*stack), seed=seed)
    assert result.status == ("note" if "printed" in form else "pass")


@pytest.mark.parametrize("roughness", [0.15, 0.3, 1.0])
@pytest.mark.parametrize(
    "result",
    [
        "diffuse + 1.02 * specular",
        "0.98 * diffuse + specular",
        "diffuse + specular * (stable < 1.1 * a2 && nv > 0.5 && a < 0.9 || a > 0.9 ? 0.98 : 1.0)",
    ],
    ids=["specular", "diffuse", "peak"],
)
def test_an_error_of_two_percent_fails(result, roughness):
    wrong = shader(roughness, 0.5, D=PRINTED_D, result=result)
    assert "differ" in failure(wrong, reference(roughness, 0.5), vary=False)


def test_lost_precision_is_a_note_unless_strict():
    models = shader(0.1, D=PRINTED_D), reference(0.1)
    assert "lost precision" in assert_matches(*models, vary=False).summary
    assert "the formula is right" in failure(*models, strict=True)
    assert_matches(shader(0.1), reference(0.1), strict=True)


@pytest.mark.parametrize(
    ("pieces", "where"),
    [
        ({"r": "max(roughness, 0.07)"}, "roughness=0.05"),
        ({"weight": "step(metallic, 0.5) * (1.0 - mix(0.04, 1.0, w))"}, "metallic=0.4"),
    ],
)
def test_other_parameters_are_probed_unless_told_not_to(pieces, where):
    models = shader(**pieces), reference()
    assert f"passes at the parameters given, and fails at {where}" in failure(*models)
    assert_matches(*models, vary=False)


@pytest.mark.parametrize("name", ["u_Roughness", "perceptualRoughness", "material.roughness"])
def test_an_engines_name_for_roughness_is_varied(name):
    declaration = f"uniform float {name};"
    if "." in name:
        declaration = "struct M { float roughness; }; uniform M material;"
    text = source(r=f"max({name}, 0.089)").replace("uniform float roughness;", declaration)
    model = pbrpy.Shader(text, base_color=0.8, metallic=0, uniforms={name: 0.5})
    line = row(failure(model, pbrpy.CookTorrance()), "reproduce")
    assert eval(line, {"np": np, "model": model}).shape == (3,)


def test_parameters_that_differ_in_meaning_are_not_varied():
    assert_matches(shader(0.25, alpha="r"), reference(0.5))


@pytest.mark.parametrize(
    "build",
    [
        lambda: shader(r="max(roughness, 0.089)"),
        lambda: shader(np.array([[0.4], [0.4]]), result="diffuse"),
        lambda: reference(base_color=0.5),
    ],
    ids=["varied", "stack", "cpu"],
)
def test_a_failure_shows_both_values_the_device_and_a_line_that_reproduces_it(build):
    model = build()
    message = failure(model, reference())
    line = row(message, "reproduce")
    assert "n·v" in row(message, "worst input")
    on_gl = isinstance(model, pbrpy.Shader)
    assert (pbrpy.current_device().name if on_gl else "CPU") in row(message, "device")
    again = eval(line, {"np": np, "model": model})
    np.testing.assert_allclose(again, eval(row(message, "value")), rtol=1e-5)
    expected = eval(re.sub(r"\[[\d, ]+\]$", "", line), {"np": np, "model": reference()})
    np.testing.assert_allclose(expected, eval(row(message, "expected").split("±")[0]), rtol=1e-2)


def test_one_wrong_model_of_a_stack_is_found():
    roughness = np.linspace(0.2, 1, 300).reshape(100, 3)
    wrong = roughness.copy()
    wrong[71, 2] *= 1.02
    assert "model [71, 2] of the stack" in failure(reference(wrong), reference(roughness))


def test_light_that_passes_through_is_compared():
    clear, black = (pbrpy.Material(transmission=t, base_color=c) for t, c in ((1, 1), (0, 0)))
    assert "n·l = -" in row(failure(black, clear, vary=False), "worst input")


def test_tolerances_can_be_set():
    models = shader(result="1.02 * (diffuse + specular)"), reference()
    assert_matches(*models, rtol=0.03)
    assert_matches(shader(Vis="G / max(4.0 * nl * nv, 1e-3)"), reference(), min_cosine=0.05)


def test_the_seed_fixes_the_inputs():
    models = reference(masking="v_cavity"), reference()
    assert failure(*models, seed=1) == failure(*models, seed=1) != failure(*models, seed=2)


@pytest.mark.parametrize(
    ("arguments", "keywords", "error", "words"),
    [
        (("vec3 BRDF", reference()), {}, TypeError, "pbrpy.Shader"),
        ((reference(np.ones(2)), reference(np.ones(3))), {}, ValueError, "do not broadcast"),
        ((reference(np.ones(0)), reference()), {}, ValueError, "nothing to compare"),
        ((reference(np.ones(5000)), reference()), {}, ValueError, "at most 4,096"),
        ((reference(), reference()), {"rtol": -1}, ValueError, "rtol"),
        ((reference(), reference()), {"seed": 0.5}, TypeError, "seed"),
        ((reference(), reference()), {"backend": "gpu"}, ValueError, "backend"),
    ],
)
def test_bad_arguments_are_named(arguments, keywords, error, words):
    with pytest.raises(error, match=words):
        assert_matches(*arguments, **keywords)


def test_a_sheens_albedo_may_come_from_an_8_bit_table():
    cloth = pbrpy.Material(0.5, sheen_color=1.0, sheen_roughness=0.6, layering="gltf")

    def scaled(model, factor):
        return pbrpy.Function(lambda n, v, l: factor * model.eval(n, v, l))

    assert_matches(scaled(cloth, 1 - 1 / 510), cloth)
    assert "differ" in failure(scaled(cloth, 0.99), cloth)
    bare = cloth.replace(sheen_color=0.0)
    assert "differ" in failure(scaled(bare, 1 - 1 / 510), bare)
