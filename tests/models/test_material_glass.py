"""A Material with transmission and a thickness, which refracts, and diffuse transmission."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pbrpy
from buildtools import glass_table as builder
from pbrpy.models import glass_table
from pbrpy.testing import chi_square
from tests.models.test_extremes import awkward_directions
from tests.oracle import glass, inputs, material
from tests.oracle.integrate import UP

GLASS = pbrpy.Material(1.0, 0.0, 0.5, transmission=1.0, thickness=1.0)
EVERYTHING = material.example("everything", thickness=1.0, dispersion=2.0).build()
VIEWS = (0.8, 0.05, -0.05, -0.4, -0.74, -1)


def test_gltf_layering_is_walter_with_schlick_and_an_index_for_each_channel(main_engine, rng):
    v, l = glass.pairs(rng, 2000, 1.5, 0.25)
    color, indices = np.array([1, 0.5, 0.25]), 1.5 + np.array([-0.025, 0, 0.025])
    model = GLASS.replace(base_color=color, dispersion=2, layering="gltf")

    def reflectance(cosine, near, far):
        """Dispersion leaves the reflectance at normal incidence alone."""
        own = ((near - far) / (near + far)) ** 2
        return 0.04 + 0.96 * (glass.schlick(cosine, near, far) - own) / (1 - own)

    expected = glass.walter(UP, v, l, indices, 0.5, "ggx", "smith_correlated", reflectance)
    expected *= np.where(v[:, 2:] * l[:, 2:] < 0, color, 1)
    assert_allclose(main_engine.eval(model, UP, v, l), expected, rtol=3e-4, atol=1e-6)


def test_multiple_scattering_only_adds_a_wide_lobe(rng):
    v, l = glass.pairs(rng, 4000, 1.5, 0.09)
    single = glass.walter(UP, v, l, 1.5, 0.3, "ggx", "overlapping", glass.schlick)
    added = GLASS.replace(roughness=0.3).eval(UP, v, l) - single
    assert 0 <= added.min() < added.max() < 0.3
    assert single.max() > 100


@pytest.mark.parametrize(
    ("changes", "tolerance"),
    [
        *(({"ior": ior}, 0.007) for ior in (1.33, 1.5, 2.4, 6)),
        ({"specular": 0.0}, 0.007),
        ({"specular": 0.8, "specular_color": 8}, 0.007),
        ({"metallic": 0.3, "transmission": 0.6, "diffuse_transmission": 0.5}, 0.007),
        ({"clearcoat": 1, "clearcoat_roughness": 0.3}, 0.01),
        ({"sheen_color": 1, "sheen_roughness": 0.5}, 0.01),
        ({"dispersion": 2}, 0.007),
        ({"anisotropy": 0.5, "anisotropy_rotation": 0.4}, 0.02),
        ({"iridescence": 1}, 0.02),
    ],
    ids=str,
)
def test_white_glass_keeps_its_energy_from_both_sides(changes, tolerance):
    model = GLASS.replace(roughness=np.array([0.3, 0.7])[:, None], **changes)
    evaluate = lambda *directions: model.eval(*(np.float32(d) for d in directions))  # noqa: E731
    for cosine in VIEWS:
        found = glass.albedos(evaluate, cosine, model.ior, azimuth=1.0, order=3).sum(0)
        assert_allclose(found, 1, atol=tolerance, err_msg=f"n·v = {cosine}")


def test_random_white_glass_keeps_its_energy(rng):
    count = 160
    model = GLASS.replace(
        roughness=rng.random(count), ior=1 + 2 * rng.random(count) ** 2, specular=rng.random(count)
    )
    cosines = np.float32(rng.uniform(0.05, 1, count) * rng.choice([-1, 1], count))
    assert_allclose(model.albedo(cosines), 1, atol=0.01)
    grooved = model.replace(anisotropy=rng.random(count))
    assert_allclose(
        grooved.albedo(cosines, azimuth=np.float32(rng.random(count) * 7)), 1, atol=0.02
    )


@pytest.mark.parametrize("cosine", [0.4, -0.9, -0.5])
@pytest.mark.parametrize("without", ["dispersion", "iridescence"])
def test_albedo_is_the_integral_of_eval(without, cosine):
    model = EVERYTHING.replace(**{without: 0})
    expected = glass.albedos(model.eval, cosine, model.ior, azimuth=0.3, order=6).sum(0)
    assert_allclose(model.albedo(np.float32(cosine), azimuth=0.3), expected, atol=1e-3)


def test_it_is_reciprocal_with_the_squared_indices(rng):
    model = EVERYTHING.replace(clearcoat=0, sheen_color=0, ior=1.5)
    v, l = glass.pairs(rng, 2000, 1.5, 0.3)
    inside = 1.5 + np.array([-0.025, 0, 0.025])
    index_v, index_l = (np.where(d[:, 2:] < 0, inside, 1) for d in (v, l))
    assert_allclose(model.eval(UP, v, l) / index_l**2, model.eval(UP, l, v) / index_v**2, rtol=1e-6)


def test_an_index_of_1_reflects_nothing(main_engine):
    model = GLASS.replace(ior=1, roughness=np.array([0, 0.4, 1])[:, None, None])
    v = inputs.from_polar(np.array([1, 0.5, 0.05, -0.05, -0.7])[:, None], 0.0)
    assert main_engine.eval(model, UP, v, v * (-1, -1, 1)).max() < 1e-9
    l, _, weight = main_engine.sample(model, UP, v, pbrpy.directions.sobol(1024))
    assert np.median(abs(l + v).max(-1)) < 3e-4
    assert_allclose(weight.mean(-2), 1, atol=3e-3)


@pytest.mark.parametrize("cosine", [0.8, 0.1, -0.9, -0.5])
@pytest.mark.parametrize(
    "model",
    [
        GLASS.replace(roughness=0.02),
        GLASS.replace(roughness=1, base_color=(1, 0.2, 0)),
        GLASS.replace(roughness=0.3, dispersion=5),
        GLASS.replace(roughness=0.2, anisotropy=0.6),
        EVERYTHING,
        EVERYTHING.replace(layering="gltf"),
    ],
    ids=["smooth", "rough", "dispersive", "anisotropic", "everything", "gltf"],
)
def test_draws_follow_the_pdf(model, cosine):
    v = inputs.from_polar(cosine, 1.0)
    result = chi_square(partial(model.sample, UP, v), partial(model.pdf, UP, v), v, samples=50_000)
    assert result.p_value > 1e-5, str(result)
    assert result.degrees_of_freedom > 50


def test_a_stack_may_mix_thin_walls_and_solids(rng):
    changes = {"thickness": [0, 1, 1, 1], "transmission": [0.5, 0, 0.5, 1]}
    changes["dispersion"] = [1, 1, 0, 1]
    stack = EVERYTHING.replace(**{name: np.array(x)[:, None] for name, x in changes.items()})
    v, l = glass.pairs(rng, 500, 2.0, 0.14)
    u = rng.random(v.shape)

    def results(model):
        return model.eval(UP, v, l), model.pdf(UP, v, l), *model.sample(UP, v, u)

    for index in range(4):
        alone = results(EVERYTHING.replace(**{name: x[index] for name, x in changes.items()}))
        for together, expected in zip(results(stack), alone, strict=True):
            assert_allclose(together[index], expected, rtol=1e-7, atol=1e-12)
        assert alone[0][v[:, 2] < 0].any() == (index > 1)


def test_extremes_are_finite(main_engine, rng):
    n, v, l = awkward_directions(rng, main_engine.dtype)
    ends = {
        "ior": (0, 1, 1 + 1e-7, 1.0002, 1.5, 1e6),
        "dispersion": (0, 1, 1e3),
        "specular_color": (0, 1, 1e4),
    }
    ends |= dict.fromkeys(("roughness", "metallic", "transmission", "anisotropy"), (0, 1e-30, 1))
    drawn = {name: rng.choice(values, len(v)) for name, values in ends.items()}
    drawn["specular_color"] = drawn["specular_color"][:, None]
    model = EVERYTHING.replace(**drawn)
    results = main_engine.eval(model, n, v, l), main_engine.pdf(model, n, v, l)
    for values in (*results, *main_engine.sample(model, n, v, rng.random(v.shape))[1:]):
        assert np.isfinite(values).all()
        assert (values >= 0).all()


def test_diffuse_transmission_moves_light_to_the_far_side():
    leaf = pbrpy.Material(
        (0, 1, 1), diffuse_transmission=0.25, diffuse_transmission_color=(1, 0, 1)
    )
    black, white = (pbrpy.Material(grey).albedo(0.6)[0] for grey in (0.0, 1.0))
    reflected, transmitted = glass.albedos(leaf.eval, 0.6, 1.0)
    assert_allclose(reflected, black + (white - black) * np.array([0, 0.75, 0.75]), atol=1e-3)
    assert_allclose(transmitted, (white - black) * np.array([0.25, 0, 0.25]), atol=1e-3)


def test_the_stored_table_is_what_its_builder_computes():
    data = glass_table.PATH.read_bytes()
    losses = np.frombuffer(data, "<f4", 3 * np.prod(glass_table.ISOTROPIC_SHAPE))
    excess = np.frombuffer(data, np.int8, offset=losses.nbytes)
    some = np.s_[11::20, ::9]
    again = builder.isotropic(*(x[some] for x in builder.isotropic_nodes()))
    assert_allclose(losses.reshape(*glass_table.ISOTROPIC_SHAPE, 3)[some], again, atol=5e-4)
    some = np.s_[4::6, 2:3, ::4, ::5]
    again = builder.excess(*(x[some] for x in builder.excess_nodes()))
    assert_allclose(excess.reshape(*glass_table.EXCESS_SHAPE, 3)[some], again, atol=1)
