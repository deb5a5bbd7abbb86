"""The checks that need no reference."""

import re

import numpy as np
import pytest

import pbrpy
from pbrpy import terms, testing
from tests.testing.shaders import PRINTED_D, reference, shader


def reproduced(caught, **names):
    line = re.search(r"reproduce: +(.*)", str(caught.value))[1]
    return eval(line, {"np": np, "pbrpy": pbrpy, **names})


def test_normalising_a_zero_half_vector_fails():
    model = shader(guard="nl = max(nl, 1e-6); nv = max(nv, 1e-6);")
    with pytest.raises(AssertionError, match="NaN at l = −v") as caught:
        testing.assert_finite(model)
    assert np.isnan(reproduced(caught, model=model)).all()


def test_a_negative_value_fails():
    model = shader(result="diffuse + specular - 0.1 * step(nv, 0.001)", specular="vec3(0.0)")
    with pytest.raises(AssertionError, match="negative above the surface") as caught:
        testing.assert_finite(model)
    assert reproduced(caught, model=model).min() < 0


def test_a_dot_product_above_one_is_explained():
    # With the rounding written in, because some instruction sets never round a length up.
    model = pbrpy.Function(lambda n, v, l: np.arccos(np.sum(v * l, -1) + 4e-7))
    with pytest.raises(AssertionError, match="round to more than 1"):
        testing.assert_finite(model)


def test_a_mirror_that_divides_by_zero_fails_only_if_it_was_asked_for():
    result = testing.assert_finite(shader(D=PRINTED_D))
    assert result.status == "note"
    assert "roughness=0.0" in result.summary
    assert testing.assert_finite(shader(D=PRINTED_D), vary=False).status == "pass"
    with pytest.raises(AssertionError, match="only at the highlight's peak"):
        testing.assert_finite(shader(0.0, D=PRINTED_D))


def test_a_nan_on_the_horizon_is_a_note():
    model = shader(guard="if (nl < 0.0 || nv < 0.0) return vec3(0.0);")
    result = testing.assert_finite(model, vary=False)
    assert (result.status, "horizon" in result.summary) == ("note", True)


@pytest.mark.parametrize(
    ("pieces", "words"),
    [
        ({"result": "(diffuse + specular) * nl"}, "includes the cosine"),
        ({"vh": "nv"}, "n·v or n·l alone"),
        ({"result": "(diffuse + specular) * (1.0 + 0.02 * nv)"}, "n·v or n·l alone"),
    ],
)
def test_a_shader_that_is_not_reciprocal_fails(pieces, words):
    with pytest.raises(AssertionError, match=words):
        testing.assert_reciprocal(shader(**pieces))


def test_a_gain_is_measured():
    # By quadrature of the definitions, Burley's white lobe returns 1.380 at n·v = 0.1.
    model = pbrpy.Burley(1, np.array([0.0, 1.0]))
    with pytest.raises(AssertionError, match=r"gains energy.*model \[1\]") as caught:
        testing.assert_energy_conserving(model)
    assert reproduced(caught, model=model).min() > 1.38
    testing.assert_energy_conserving(model, tolerance=0.6)


def test_a_loss_is_told_from_a_gain():
    # A white GGX metal of roughness 1 returns 0.3069 of the light head-on.
    metal = reference(1.0, 1.0, 1.0)
    result = testing.assert_energy_conserving(metal)
    assert (result.status, "loses energy: 69%" in result.summary) == ("note", True)
    with pytest.raises(AssertionError, match="loses energy: 69%"):
        testing.assert_energy_conserving(metal, max_loss=0.05)
    assert testing.assert_energy_conserving(pbrpy.Material(1, 1, 1), max_loss=0.01).status == "pass"
    assert testing.assert_energy_conserving(pbrpy.Lambert(0.2)).status == "pass"


def test_a_gain_of_two_percent_fails():
    with pytest.raises(AssertionError, match="returns 2% more"):
        testing.assert_energy_conserving(pbrpy.Function(lambda n, v, l: 1.02 / np.pi))


class SkewedDraws(pbrpy.Lambert):
    def sample(self, n, v, u, **keywords):
        return super().sample(n, v, np.asarray(u) ** 1.1, **keywords)


class HeavyWeights(pbrpy.Lambert):
    def sample(self, n, v, u, **keywords):
        drawn = super().sample(n, v, u, **keywords)
        return drawn._replace(weight=1.02 * drawn.weight)


class OtherPdf(pbrpy.Lambert):
    def pdf(self, n, v, l, **keywords):
        return 0.98 * super().pdf(n, v, l, **keywords)


class OtherAlbedo(pbrpy.Lambert):
    def _integrate(self, *arguments):
        return 1.05 * super()._integrate(*arguments)


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        (SkewedDraws, "do not follow the pdf"),
        (HeavyWeights, "not what eval gives"),
        (OtherPdf, "not what pdf gives"),
        (OtherAlbedo, "do not average to the albedo"),
    ],
)
def test_a_faulty_sampler_fails(kind, words):
    model = kind([[0.8], [0.9]])
    with pytest.raises(AssertionError, match=words) as caught:
        testing.assert_sampling(model)
    assert isinstance(reproduced(caught, model=model), pbrpy.Sample)


@pytest.mark.parametrize("distribution", [terms.d_ggx, terms.d_beckmann, terms.d_blinn_phong])
def test_the_distributions_are_normalised(distribution):
    testing.assert_normalized(distribution, (0.01, 0.1, 1.0), tolerance=1e-3)


def test_a_glsl_distribution_is_normalised():
    text = """float D(float nh, float r) {
        float a2 = r * r * r * r, d = nh * nh * (a2 - 1.0) + 1.0;
        return a2 / max(3.14159265 * d * d, FLOOR);
    }"""
    testing.assert_normalized(pbrpy.glsl_function(text.replace("FLOOR", "0.0"), "D"))
    with pytest.raises(AssertionError, match="floor on its denominator"):
        testing.assert_normalized(pbrpy.glsl_function(text.replace("FLOOR", "1e-7"), "D"))


@pytest.mark.parametrize(
    ("distribution", "alpha", "words"),
    [
        (lambda x, a: np.pi * terms.d_ggx(x, a), 0.5, "too large by π"),
        (lambda x, s: (s + 1) / (2 * np.pi) * x**s, 4, "D itself integrates to 1"),
        (lambda x: 0.98 / np.pi, None, "too small by 2%"),
        (lambda x: 1 / (1 - x), None, "D is inf at n·h = 1"),
    ],
)
def test_a_distribution_that_is_not_normalised_fails(distribution, alpha, words):
    with pytest.raises(AssertionError, match=words):
        testing.assert_normalized(distribution, alpha)
