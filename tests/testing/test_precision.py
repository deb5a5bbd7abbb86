"""The check of a shader in half precision."""

import pytest

import pbrpy
from pbrpy.testing.precision import check_precision

SOURCE = """#ifdef GL_ES
precision mediump float;
#endif
uniform float roughness;
vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) {
    vec3 H = normalize(L + V), across = cross(N, H);
    float a = roughness * roughness, c = dot(N, H), k = a / (SINE2 + c * a * c * a);
    return vec3(0.2) + 0.01 * LOBE / 3.14159265;
}"""


def shader(sine2="dot(across, across)", lobe="k * k", source=SOURCE, **keywords):
    return pbrpy.Shader(source, defines={"SINE2": sine2, "LOBE": lobe}, roughness=0.6, **keywords)


@pytest.mark.parametrize(
    ("model", "status", "words"),
    [
        ({}, "pass", "the highlight holds"),
        (
            {"sine2": "(1.0 - c * c)"},
            "note",
            "at roughness=0.1, the highlight is lost",
        ),
        ({"lobe": "(k * k * 100.0) * 0.01", "precision": "half"}, "fail", "overflows"),
    ],
)
def test_overflow_and_lost_highlights(model, status, words):
    (result,) = check_precision(shader(**model), vary=True, seed=0)
    assert result.status == status
    assert words in result.summary


def test_a_source_without_mediump_is_left_alone():
    assert not check_precision(shader(source=SOURCE.replace("mediump", "highp")), vary=True, seed=0)


def test_the_other_checks_run_in_float32():
    results = pbrpy.testing.run_checks(shader(precision="half"), vary=False)
    found = {result.name: result.status for result in results}
    assert (found["reciprocal"], found["precision"], found["sampling"]) == ("pass", "pass", "note")
