"""run_checks on every kind of model."""

import numpy as np
import pytest

import pbrpy
from pbrpy.testing import run_checks
from tests.testing.shaders import FORMS, SCHLICK_G, reference, shader

pytestmark = pytest.mark.unsanitized

ROUGHNESS = np.array([0.0, 0.1, 1.0])
MODELS = {
    "lambert": pbrpy.Lambert(),
    "eon": pbrpy.OrenNayar(roughness=ROUGHNESS, energy_preserving=True),
    "phong": pbrpy.Phong(0.5, 0.3, np.array([1, 1e3, 1e6]), normalized=True),
    "ggx": pbrpy.CookTorrance(metallic=1, roughness=ROUGHNESS),
    "beckmann": pbrpy.CookTorrance(0.8, 1, ROUGHNESS, distribution="beckmann", fresnel="exact"),
    "glass": pbrpy.Material(1, 0, ROUGHNESS, transmission=1),
    "brushed": pbrpy.Material(0.9, 1, 0.1, anisotropy=0.9, anisotropy_rotation=1, iridescence=1),
}


def statuses(*models, **keywords):
    return {result.name: result.status for result in run_checks(*models, **keywords)}


def failures(*models, **keywords):
    return [str(result) for result in run_checks(*models, **keywords) if result.status == "fail"]


@pytest.mark.parametrize("name", MODELS)
def test_pbrpys_models_pass(name, backend):
    assert failures(MODELS[name], backend=backend) == []
    pbrpy.testing.assert_matches(MODELS[name], MODELS[name], backend=backend, strict=True)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("roughness", "metallic"), [(0.3, 0.0), (0.05, 1.0)])
def test_a_correct_shader_raises_no_alarm(form, roughness, metallic):
    model = shader(roughness, metallic, **FORMS[form])
    assert failures(model) == []
    pbrpy.testing.assert_matches(model, reference(roughness, metallic))


def test_a_function_is_checked():
    model = pbrpy.Function(lambda n, v, l, color: color / np.pi, color=np.array([[0.2], [0.7]]))
    found = statuses(model, pbrpy.Lambert([[0.2], [0.7]]))
    assert found.pop("sampling") == "note"
    assert found == dict.fromkeys(("finite", "reciprocal", "energy", "matches"), "pass")


def test_a_mismatch_comes_with_its_diagnosis():
    (message,) = failures(shader(G=SCHLICK_G), reference())
    assert "masking='schlick_direct'" in message.splitlines()[0]


def test_a_textbook_gain_is_a_note_and_a_missing_pi_fails():
    assert statuses(shader(0.3))["energy"] == "note"
    assert statuses(shader(0.3, lobe="c"))["energy"] == "fail"


def test_what_comes_with_the_reference_is_a_note():
    coated = pbrpy.Material(clearcoat=1)
    assert statuses(coated)["reciprocal"] == "fail"
    assert statuses(coated, coated)["reciprocal"] == "note"


@pytest.mark.parametrize("value", [np.nan, np.inf, -1.0])
def test_a_broken_model_is_reported_and_does_not_raise(value):
    found = statuses(pbrpy.Function(lambda n, v, l: value), reference())
    assert (found["finite"], found["matches"]) == ("fail", "fail")


def test_a_black_model_does_not_match():
    assert statuses(pbrpy.Lambert(0), reference())["matches"] == "fail"


def test_a_bare_assert_on_a_result_can_fail():
    sound, textbook, coated = pbrpy.Lambert(), pbrpy.CookTorrance(1.0), pbrpy.Material(clearcoat=1)
    assert pbrpy.testing.diagnose(sound, sound)
    assert not pbrpy.testing.diagnose(sound, pbrpy.Lambert(0.4))
    assert all(pbrpy.testing.run_checks(textbook))  # its gain, from n·v = 0.5 down, is a note
    (failed,) = (result for result in pbrpy.testing.run_checks(coated) if not result)
    assert "by design" in failed.details


def test_a_diagnosis_reads_well_at_the_end_of_a_cell():
    assert repr(pbrpy.testing.diagnose(pbrpy.Lambert(), pbrpy.Lambert())).startswith("The model")
