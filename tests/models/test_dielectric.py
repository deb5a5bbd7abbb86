"""Dielectric against Walter's formulas, Mitsuba and the laws of Snell and Fresnel."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pbrpy
from pbrpy.testing import chi_square
from tests.models.test_extremes import awkward_directions
from tests.models.test_mitsuba import each, mi  # noqa: F401 (a fixture)
from tests.oracle import glass, inputs
from tests.oracle.integrate import UP

DISTRIBUTIONS = ("ggx", "beckmann", "blinn_phong")
VIEWS = (0.9, 0.15, -0.95, -0.74, -0.3)  # the critical cosine at 1.5 is 0.745


@pytest.mark.parametrize("masking", ["smith_separable", "smith_correlated"])
@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_it_follows_the_paper(rng, distribution, masking):
    for ior, roughness in ((1.5, 0.25), (1.0625, 0.75), (2.5, 0.0625), (0.75, 1.0)):
        v, l = glass.pairs(rng, 2000, ior, roughness**2)
        expected = glass.walter(UP, v, l, ior, roughness, distribution, masking)
        model = pbrpy.Dielectric(ior, roughness, distribution=distribution, masking=masking)
        assert_allclose(model.eval(UP, v, l), expected.repeat(3, -1), rtol=1e-7, atol=1e-12)
        assert (expected[v[:, 2] * l[:, 2] < 0] > 1e-3).mean() > 0.2


def test_float32_in_any_frame(engine, rng):
    v, l = glass.pairs(rng, 2000, 1.5, 0.14)
    turn = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    n, v, l = (inputs.rounded(d @ turn) for d in (np.array(UP), v, l))
    actual = engine.eval(pbrpy.Dielectric(1.5, 0.375), n, v, l)[:, :1]
    assert_allclose(actual, glass.walter(n, v, l, 1.5, 0.375), rtol=2e-4, atol=1e-6)


@pytest.mark.parametrize(("ior", "roughness"), [(1.5, 0.25), (1.33, 0.5), (2.4, 1.0), (0.75, 0.5)])
def test_it_matches_mitsuba(mi, rng, ior, roughness):  # noqa: F811
    v, l = glass.pairs(rng, 400, ior, roughness**2)
    description = {"distribution": "ggx", "alpha": roughness**2, "int_ior": ior, "ext_ior": 1.0}
    bsdf, hit = mi.load_dict({"type": "roughdielectric", **description}), mi.SurfaceInteraction3f()

    def theirs(v, l):
        hit.wi = v
        value, pdf = bsdf.eval_pdf(mi.BSDFContext(mi.TransportMode.Importance), hit, l)
        return value[0] / abs(l[2]), pdf

    model = pbrpy.Dielectric(ior, roughness)
    mine = np.column_stack([model.eval(UP, v, l)[:, 0], model.pdf(UP, v, l)])
    assert_allclose(mine, each(theirs, v, l), rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("cosine", [1, 0.6, 0.1, -1, -0.8, -0.7])
def test_smooth_glass_obeys_snell_and_fresnel(main_engine, cosine):
    v, u = inputs.from_polar(cosine, 0.0), pbrpy.directions.sobol(4096)
    l, _, weight = main_engine.sample(pbrpy.Dielectric(1.5, 0), UP, v, u)
    near, far = (1, 1.5) if cosine > 0 else (1.5, 1)
    crosses = l[:, 2] * cosine < 0
    assert 1 - crosses.mean() == pytest.approx(glass.fresnel(abs(cosine), near, far), abs=1e-3)
    assert np.median(abs(l[:, 0] + v[0] * np.where(crosses, near / far, 1))) < 3e-4
    assert_allclose(weight.mean(0), 1, atol=1e-3)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS[:2])
def test_an_index_of_1_reflects_nothing_and_passes_everything(main_engine, distribution):
    model = pbrpy.Dielectric(1.0, np.array([0, 0.3, 1])[:, None, None], distribution=distribution)
    v = inputs.from_polar(np.array([1, 0.5, 0.05, -0.05, -0.7])[:, None], 0.0)
    assert not main_engine.eval(model, UP, v, v * (-1, -1, 1)).any()
    l, pdf, weight = main_engine.sample(model, UP, v, pbrpy.directions.sobol(4096))
    assert np.median(abs(l + v).max(-1)[pdf > 0]) < 3e-4
    assert_allclose(weight.mean(-2), 1, atol=5e-3)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS[:2])
def test_albedo_from_both_sides(backend, distribution):
    roughness = np.array([0.25, 0.8])[:, None]
    model = pbrpy.Dielectric(1.5, roughness, distribution=distribution)
    oracle = partial(glass.walter, roughness=roughness[..., None], distribution=distribution)
    expected = [glass.albedos(oracle, cosine, 1.5, order=11).sum(0)[:, 0] for cosine in VIEWS]
    assert_allclose(model.albedo(VIEWS, backend=backend)[..., 0].T, expected, atol=1e-3)


@pytest.mark.parametrize("cosine", VIEWS)
@pytest.mark.parametrize(
    "arguments",
    [
        {"roughness": 0.02},
        {"roughness": 0.6},
        {"ior": 0.7, "roughness": 1.0},
        {"roughness": 0.4, "distribution": "beckmann"},
        {"ior": 1.1, "roughness": 0.3, "distribution": "blinn_phong"},
    ],
    ids=str,
)
def test_draws_follow_the_pdf(arguments, cosine):
    model, v = pbrpy.Dielectric(**arguments), inputs.from_polar(cosine, 1.0)
    result = chi_square(partial(model.sample, UP, v), partial(model.pdf, UP, v), v, samples=50_000)
    assert result.p_value > 1e-5, str(result)
    assert result.degrees_of_freedom > 50


@pytest.mark.parametrize("cosine", [0.6, -0.9])
def test_a_slightly_wrong_index_fails(cosine):
    model, v = pbrpy.Dielectric(1.5, 0.1), inputs.from_polar(cosine, 1.0)
    pdf = partial(model.replace(ior=1.501).pdf, UP, v)
    assert chi_square(partial(model.sample, UP, v), pdf, v).p_value < 1e-9


@pytest.mark.parametrize("distribution", DISTRIBUTIONS[:2])
def test_extremes_are_finite(main_engine, rng, distribution):
    ior = np.array([0.01, 1 - 2e-4, 1, 1 + 1e-7, 1.0002, 100])[:, None, None]
    model = pbrpy.Dielectric(ior, np.array([0, 1])[:, None], distribution=distribution)
    n, v, l = awkward_directions(rng, main_engine.dtype)
    results = main_engine.eval(model, n, v, l), main_engine.pdf(model, n, v, l)
    for values in (*results, *main_engine.sample(model, n, v, rng.random(v.shape))[1:]):
        assert np.isfinite(values).all()
        assert (values >= 0).all()


def test_it_names_the_terms_that_it_has():
    with pytest.raises(ValueError, match="smith_separable"):
        pbrpy.Dielectric(masking="v_cavity")
    with pytest.raises(ValueError, match="ior"):
        pbrpy.Dielectric(ior=0)


def test_a_fit_finds_the_index_and_the_roughness():
    found = pbrpy.fit(pbrpy.Dielectric(), pbrpy.Dielectric(1.33, 0.35)).model
    assert_allclose([found.ior, found.roughness], [1.33, 0.35], rtol=1e-3)


def test_a_fit_uses_samples_from_inside(rng):
    v, l = glass.pairs(rng, 2000, 1.7, 0.25)
    v, l = (d[v[:, 2] < 0] for d in (v, l))
    found = pbrpy.fit(pbrpy.Dielectric(), UP, v, l, glass.walter(UP, v, l, 1.7, 0.5)[:, 0]).model
    assert_allclose([found.ior, found.roughness], [1.7, 0.5], rtol=1e-3)
