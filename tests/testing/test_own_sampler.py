"""A shader's own sampler: sample= and pdf=."""

import numpy as np
import pytest

import pbrpy
from pbrpy import testing

UP = (0.0, 0.0, 1.0)
# `fault` is a uniform, so that one program serves every case.
SOURCE = """
uniform float roughness, specular;
uniform int fault = 0;
const float PI = 3.14159265;
float D(float c, float a) { float d = c * c * (a * a - 1.0) + 1.0; return a * a / (PI * d * d); }
vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) {
    vec3 H = normalize(L + V);
    float lobe = D(dot(N, H), roughness * roughness) / (4.0 * dot(L, H) * dot(L, H));
    return vec3(mix(0.5 / PI, 0.5 * lobe, specular));
}
vec3 draw(vec3 V, mat3 frame, vec3 U) {
    float a = fault == 8 ? roughness : roughness * roughness;
    float c2 = U.z < specular ? (1.0 - U.x) / (1.0 + (a * a - 1.0) * U.x) : 1.0 - U.x;
    vec2 around = vec2(cos(2.0 * PI * U.y), sin(2.0 * PI * U.y));
    vec3 d = frame * vec3(sqrt(1.0 - c2) * around, sqrt(c2));
    return (fault == 7 ? 2.0 : 1.0) * (U.z < specular ? reflect(-V, d) : d);
}
float density(vec3 N, vec3 V, vec3 L) {
    vec3 H = normalize(L + V);
    float glossy = D(dot(N, H), roughness * roughness) * (fault == 2 ? 1.0 : dot(N, H));
    glossy /= fault == 1 ? 1.0 : fault == 3 ? dot(V, H) : 4.0 * dot(fault == 6 ? N : H, V);
    return mix((fault == 4 ? 1.0 : dot(N, L)) / (fault == 5 ? 1.0 : PI), glossy, specular);
}
"""


def shader(**values):
    sampler = {"sample": "draw(V, mat3(X, Y, N), U)", "pdf": "density(N, V, L)"}
    return pbrpy.Shader(SOURCE, **sampler, **{"roughness": 0.5, "specular": 0.4, **values})


def test_sample_and_pdf_are_the_shaders():
    matte = shader(specular=0)
    u = [(0.36, 0.25, 0.5), (0.0, 0.0, 0.5), (2.0, 0.0, 0.5)]
    drawn = matte.sample(UP, [[UP], [(0, 0, -1)]], u, tangent=(1, 0, 0))
    nan = [np.nan] * 3
    np.testing.assert_allclose(drawn.l[0], [(0, 0.6, 0.8), UP, nan], atol=1e-6)
    np.testing.assert_allclose(drawn.pdf[0], [0.8 / np.pi, 1 / np.pi, np.nan], rtol=1e-6)
    np.testing.assert_allclose(drawn.weight[0], [[0.5] * 3, [0.5] * 3, nan], rtol=1e-6)
    assert not any(part[1, :2].any() for part in drawn)
    np.testing.assert_allclose(
        matte.pdf(UP, UP, [(0, 3, 4), (0, 3, -4)]), [0.8 / np.pi, 0], rtol=1e-6
    )


def test_a_right_sampler_passes():
    assert testing.assert_sampling(shader()).status == "pass"


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    ("fault", "specular", "words"),
    [
        (1, 1.0, "the pdf lacks the Jacobian"),
        (1, 0.4, "the specular part of the pdf lacks the Jacobian"),
        (2, 1.0, "the pdf lacks the cosine n·h:"),
        (3, 1.0, "not normalised: it is too large by a factor of 4"),
        (4, 0.0, "the pdf lacks the cosine n·l;"),
        (4, 0.4, "the diffuse part of the pdf lacks the cosine"),
        (5, 0.0, "not normalised: it is too large by π"),
        (5, 0.4, "the diffuse part of the pdf is not normalised"),
        (6, 1.0, "has n·v for v·h"),
        (7, 1.0, "direction is not normalised"),
        (8, 1.0, "^sampling: the draws do not follow the pdf, at"),
    ],
)
def test_a_fault_is_named(fault, specular, words):
    with pytest.raises(AssertionError, match=words):
        testing.assert_sampling(shader(fault=fault, specular=specular))


def test_pbrpys_own_sampler_earns_no_pass():
    result = testing.assert_sampling(pbrpy.Shader(SOURCE, roughness=0.5, specular=0.4))
    assert result.status == "note"
    assert "sample= and pdf=" in result.summary
    with pytest.raises(TypeError, match="go together"):
        pbrpy.Shader(SOURCE, pdf="1.0")
