"""The checks, on models that refract and can be seen from inside."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pbrpy
from pbrpy import testing
from tests.oracle import glass
from tests.oracle.integrate import UP
from tests.oracle.models import dot

GLASS = pbrpy.Material(1.0, 0.0, 0.4, transmission=1.0, thickness=1.0)
BELOW = (0.4, 0.1, -0.9)

WALTER = """
uniform float ior, roughness;
float masking(float c, float a2) { return 2.0 * c / (c + sqrt(a2 + (1.0 - a2) * c * c)); }
vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) {
    float eta = dot(N, V) > 0.0 ? ior : 1.0 / ior, a2 = pow(max(roughness, 0.01), 4.0);
    N *= sign(dot(N, V));
    float nv = dot(N, V), nl = dot(N, L);
    vec3 sum = V + (nl > 0.0 ? 1.0 : eta) * L;
    if (nv * nl == 0.0 || dot(N, sum) == 0.0) return vec3(0.0);
    vec3 H = normalize(sum) * sign(dot(N, sum));
    float c = dot(V, H), lh = dot(L, H), nh = dot(N, H);
    if (c <= 0.0 || lh * nl <= 0.0) return vec3(0.0);
    float t = nl > 0.0 ? sqrt(max(1.0 - (1.0 - c * c) / (eta * eta), 0.0)) : -lh;
    vec2 r = vec2(c - eta * t, eta * c - t) / vec2(c + eta * t, eta * c + t);
    float f = 0.5 * dot(r, r), spread = dot(cross(N, H), cross(N, H)) + a2 * nh * nh;
    float dg = a2 / (3.14159265 * spread * spread) * masking(nv, a2) * masking(abs(nl), a2) / nv;
    return vec3(dg * (nl > 0.0 ? f / 4.0 : max(1.0 - f, 0.0) * c * t * eta * eta / dot(sum, sum)));
}
"""


def written_out(change=lambda n, v, l: 1, roughness=0.3):
    def walter(n, v, l, ior, roughness):
        return glass.walter(n, v, l, ior[:, None], roughness[:, None]) * change(n, v, l)

    return pbrpy.Function(walter, transmits=True, ior=1.5, roughness=roughness)


def as_radiance(n, v, l):
    return 1.5 ** (np.sign(dot(n, l)) - np.sign(dot(n, v)))


@pytest.mark.parametrize(
    "model",
    [
        pbrpy.Dielectric(0.7, 0.6, distribution="beckmann"),
        GLASS.replace(dispersion=1, base_color=(1, 0.5, 0.2), thickness=[1, 0]),
        GLASS.replace(ior=1),
    ],
    ids=["bubble", "with a thin wall", "air"],
)
def test_built_in_glass_passes(model):
    results = testing.run_checks(model)
    assert all(results), [str(result) for result in results]


@pytest.mark.unsanitized
def test_the_backends_agree():
    testing.assert_backends_agree(pbrpy.Dielectric(2.4, 0.05))


def test_the_furnace_looks_from_inside_too():
    testing.assert_energy_conserving(GLASS.replace(thickness=[1, 0]), max_loss=0.01)
    with pytest.raises(AssertionError, match="missing at n·v = -"):
        testing.assert_energy_conserving(pbrpy.Dielectric(1.5, 0.5), max_loss=0.2)


def test_a_function_can_be_glass():
    testing.assert_matches(written_out(), pbrpy.Dielectric(1.5, 0.3), vary=False)
    assert "η² = 2.25" in testing.assert_reciprocal(written_out(), vary=False).summary


@pytest.mark.unsanitized
def test_so_can_a_shader():
    mine = pbrpy.Shader(WALTER, transmits=True, includes_cosine=True, ior=1.5, roughness=0.3)
    results = testing.run_checks(mine, pbrpy.Dielectric(1.5, 0.3))
    status = {result.name: result.status for result in results}
    assert {status[name] for name in ("finite", "reciprocal", "energy", "matches")} == {"pass"}
    result = testing.chi_square(*(partial(f, UP, BELOW) for f in (mine.sample, mine.pdf)), BELOW)
    assert result.p_value > 1e-5
    assert mine != mine.replace(transmits=False)
    lamp = [pbrpy.DirectionalLight((0, 0, -1), 1.0)]
    pixel = pbrpy.render(mine, shape="plane", size=1, lights=lamp, antialias=False)[0, 0, 0]
    assert pixel == pytest.approx(glass.walter(UP, UP, (0, 0, -1), 1.5, 0.3)[0], rel=0.01)


@pytest.mark.parametrize("roughness", [0.03, 0.3, 0.9])
def test_its_albedo_and_its_draws_find_the_refracted_light(roughness):
    mine, cosines = written_out(roughness=roughness), [0.9, 0.2, -0.95, -0.5]
    expected = pbrpy.Dielectric(1.5, roughness).albedo(cosines)
    assert_allclose(mine.albedo(cosines), expected, atol=2e-3)
    weight = mine.sample(UP, (0.6, 0, 0.8), pbrpy.directions.sobol(4096)).weight
    assert weight.std() < 2


def test_a_function_is_kept_above_the_surface_unless_it_transmits():
    def anywhere(n, v, l):
        return 0.5 / np.pi

    v, l = np.array([(0, 0, 1), (0, 0, 1), (0, 0, -1)]), [(0, 1, 1), (0, 1, -1), (0, 1, -1)]
    assert (pbrpy.Function(anywhere).eval(UP, v, l)[:, 0] > 0).tolist() == [True, False, False]
    paper = pbrpy.Function(anywhere, transmits=True)
    assert paper.eval(UP, v, l).all()
    assert_allclose(paper.albedo([0.3, -0.8]), 1, atol=1e-3)
    assert paper.replace() == paper != pbrpy.Function(anywhere)
    testing.assert_reciprocal(paper)


def test_radiance_scaling_is_named():
    with pytest.raises(AssertionError, match="index squared"):
        testing.assert_reciprocal(written_out(as_radiance), vary=False)
    with pytest.raises(AssertionError, match="1/η² of radiance"):
        testing.assert_energy_conserving(written_out(as_radiance))


def test_a_fault_that_shows_only_inside_is_found():
    def dimmed(n, v, l):
        return np.where((dot(n, v) < 0) & (dot(n, l) < 0), 1 + 0.1 * dot(n, v), 1)

    with pytest.raises(AssertionError, match="swapping"):
        testing.assert_reciprocal(written_out(dimmed), vary=False)
    with pytest.raises(AssertionError, match="n·v = -"):
        testing.assert_matches(written_out(dimmed), pbrpy.Dielectric(1.5, 0.3), vary=False)
