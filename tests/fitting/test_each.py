"""`fit` with `axis`. The photographs come from the oracle."""

import numpy as np
import pytest
from scipy.optimize import least_squares

import pbrpy
from tests.oracle import Spec, inputs

UP = (0.0, 0.0, 1.0)
MAIN = ["base_color", "metallic", "roughness"]
MAPS = [*MAIN, "n"]
FLASH = inputs.from_polar(np.cos(0.87 * np.sqrt((np.arange(12) + 0.5) / 12)), 2.4 * np.arange(12))


def surface(rng, shape):
    slopes = rng.uniform(-0.25, 0.25, (*shape, 2))
    n = np.concatenate([slopes, np.ones((*shape, 1))], -1)
    return {
        "base_color": rng.uniform(0.1, 0.8, (*shape, 3)),
        "metallic": 1.0 * (rng.random(shape) < 0.3),
        "roughness": rng.uniform(0.3, 0.6, shape),
        "n": n / np.linalg.norm(n, axis=-1, keepdims=True),
    }


def photograph(rng, truth, noise=0.01):
    """(..., 12, 3), with the flash at the lens."""
    axis = truth["roughness"].ndim
    *values, n = (np.expand_dims(truth[name], axis) for name in MAPS)
    f = Spec(**dict(zip(MAIN, values, strict=True))).eval(n, FLASH, FLASH)
    return f * np.sum(n * FLASH, -1, keepdims=True) * (1 + noise * rng.normal(size=f.shape))


def from_photographs(photos, model=None, **options):
    model = model or pbrpy.CookTorrance()
    return pbrpy.fit(model, UP, FLASH, FLASH, photos, params=MAPS, axis=-1, **options)


def degrees(a, b):
    return np.degrees(2 * np.arcsin(np.linalg.norm(a - b, axis=-1) / 2))


def scattered(rng, shape):
    return inputs.from_polar(rng.uniform(0.2, 1, (2, *shape)), rng.uniform(0, 7, (2, *shape)))


def test_twelve_flash_photographs_give_the_maps(rng, instruction_set):
    truth = surface(rng, (31, 33))
    found = from_photographs(photograph(rng, truth))
    assert found.model.shape == (31, 33)
    errors = {name: np.abs(found.values[name] - truth[name]) for name in MAIN}
    assert errors["base_color"].mean() < 0.01
    assert errors["metallic"].mean() < 0.01
    # A paint's highlight is faint, and some texels show little of it.
    assert errors["roughness"][truth["metallic"] == 1].mean() < 0.005
    assert np.median(errors["roughness"][truth["metallic"] == 0]) < 0.015
    assert degrees(found.values["n"], truth["n"]).mean() < 0.4
    assert found.converged.mean() > 0.99
    assert 0.007 < np.median(found.rms) < 0.01


def test_exact_data_give_the_parameters_to_three_digits(rng):
    truth = surface(rng, (200,))
    found = from_photographs(photograph(rng, truth, noise=0))
    for name in MAPS:
        assert np.quantile(np.abs(found.values[name] - truth[name]), 0.98) < 1e-3, name


@pytest.mark.parametrize("loss", ["log", "linear"])
def test_each_item_is_at_the_minimum_that_scipy_finds_for_the_oracle(rng, loss):
    v, l = scattered(rng, (5, 40))
    truth = rng.uniform(0.3, 0.7, (5, 5))
    weights = rng.uniform(0.5, 2, (5, 40))

    def shown(f, i):
        return np.log(f * l[i, :, 2:] + 0.01) if loss == "log" else f * l[i, :, 2:]

    def model(x, i):
        return Spec(base_color=x[:3], metallic=x[3], roughness=x[4]).eval(UP, v[i], l[i])

    values = np.stack([model(x, i) for i, x in enumerate(truth)]) * rng.normal(1, 0.02, (5, 40, 3))
    found = pbrpy.fit(pbrpy.CookTorrance(), UP, v, l, values, axis=1, loss=loss, weights=weights)
    for i, start in enumerate(truth):

        def residuals(x, i=i):
            difference = shown(model(x, i), i) - shown(values[i], i)
            return (difference * np.sqrt(weights[i])[:, None]).ravel()

        best = least_squares(residuals, start)
        covariance = np.linalg.inv(best.jac.T @ best.jac) * 2 * best.cost / (120 - 5)
        errors = np.sqrt(np.diag(covariance))
        ours = np.hstack([found.values[name][i] for name in MAIN])
        assert np.all(np.abs(ours - best.x) < 0.3 * errors)
        np.testing.assert_allclose(np.sqrt(np.diag(found.covariance[i])), errors, rtol=0.03)
        np.testing.assert_allclose(found.residuals[i].ravel(), residuals(ours), atol=1e-5)


def test_uncertainty_is_the_scatter_among_like_texels(rng):
    one = {"base_color": (0.6, 0.4, 0.2), "metallic": 0.4, "roughness": 0.4, "n": (0.28, 0, 0.96)}
    truth = {name: np.broadcast_to(x, (500, *np.shape(x))) for name, x in one.items()}
    found = from_photographs(photograph(rng, truth))
    for name in MAIN:
        scatter = found.values[name].std(0)
        np.testing.assert_allclose(found.uncertainty[name].mean(0), scatter, rtol=0.15)
    scatter = np.sqrt(np.mean(np.radians(degrees(found.values["n"], truth["n"])) ** 2))
    assert found.uncertainty["n"].mean() == pytest.approx(scatter, rel=0.15)


def test_texels_that_the_photographs_do_not_determine_are_flagged(rng):
    photos = photograph(rng, surface(rng, (40,)))
    photos[0] = np.nan
    photos[1, 2:] = np.nan
    photos[2, :2] = np.nan
    found = from_photographs(photos)
    for name in MAPS:
        assert found.undetermined[name][:2].all()
        assert not found.undetermined[name][2:].any()
        assert np.isinf(found.uncertainty[name][:2]).all()
        assert np.isfinite(found.values[name]).all()
    assert not found.converged[0]
    np.testing.assert_array_equal(np.isnan(found.residuals), np.isnan(photos))
    masked = from_photographs(np.ma.masked_invalid(photos))
    np.testing.assert_array_equal(masked.values["roughness"], found.values["roughness"])


def test_a_parameter_with_no_effect_is_flagged_alone(rng):
    v, l = scattered(rng, (4, 50))
    values = Spec(base_color=(0.7, 0.4, 0.2), metallic=1.0, roughness=0.4).eval(UP, v, l)
    metal = pbrpy.CookTorrance(metallic=1.0)
    found = pbrpy.fit(metal, UP, v, l, values, params=["base_color", "roughness", "ior"], axis=-1)
    assert found.undetermined["ior"].all()
    assert not found.undetermined["roughness"].any()


@pytest.mark.parametrize(
    ("model", "truth"),
    [
        (pbrpy.Material(), {"clearcoat": 0.7, "clearcoat_roughness": 0.3, "roughness": 0.6}),
        (pbrpy.Material(metallic=1), {"anisotropy": 0.6, "roughness": 0.4}),
        (pbrpy.OpenPBR(), {"base_color": (0.2, 0.5, 0.7), "fuzz_weight": 0.5}),
        (pbrpy.CookTorrance(), {"ior": 1.8, "roughness": 0.35}),
        (pbrpy.Dielectric(), {"ior": 1.7, "roughness": 0.4}),
        (pbrpy.BlinnPhong(), {"shininess": 20.0, "specular_color": (0.2, 0.3, 0.4)}),
        (pbrpy.OrenNayar(), {"base_color": (0.2, 0.5, 0.7)}),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else type(value).__name__,
)
def test_every_kind_of_model_comes_back(rng, model, truth):
    v, l = scattered(rng, (3, 200))
    found = pbrpy.fit(model, UP, v, l, model.replace(**truth), params=list(truth), axis=-1)
    for name, value in truth.items():
        np.testing.assert_allclose(found.values[name], [value] * 3, rtol=3e-3, err_msg=name)


def test_any_axis_and_any_number_of_threads_give_the_same_bits(rng, set_threads):
    photos = photograph(rng, surface(rng, (40, 50)))
    last = from_photographs(photos)
    set_threads(1)
    flash, stack = FLASH[:, None, None], np.moveaxis(photos, 2, 0).copy()
    first = pbrpy.fit(pbrpy.CookTorrance(), UP, flash, flash, stack, params=MAPS, axis=0)
    for name in MAPS:
        np.testing.assert_array_equal(first.values[name], last.values[name])
    np.testing.assert_array_equal(np.moveaxis(first.residuals, 0, 2), last.residuals)


def test_a_stack_supplies_each_items_other_parameters(rng):
    truth = surface(rng, (6, 7))
    photos, n = photograph(rng, truth, noise=0), truth["n"][:, :, None]
    for index in np.s_[:, :], np.s_[:, :, None]:
        model = pbrpy.CookTorrance(truth["base_color"][index], truth["metallic"][index])
        found = pbrpy.fit(model, n, FLASH, FLASH, photos, params="roughness", axis=-1, cosine=True)
        np.testing.assert_allclose(found.values["roughness"], truth["roughness"], atol=1e-4)


def test_bounds_hold(rng):
    truth = surface(rng, (100,)) | {"metallic": np.ones(100)}
    found = from_photographs(photograph(rng, truth), bounds={"roughness": (0.1, 0.45)})
    assert found.model.roughness.max() <= 0.45
    assert found.at_bounds["roughness"][truth["roughness"] > 0.5].all()
    assert not found.at_bounds["roughness"][truth["roughness"] < 0.42].any()


def test_the_maps_load_again_as_a_texture_set(rng, tmp_path):
    found = from_photographs(photograph(rng, surface(rng, (8, 8))))
    assert len(found.save(tmp_path, "tile")) == 4
    (loaded,) = pbrpy.load_materials(tmp_path).values()
    for output in "base_color", "roughness", "metallic", "normal":
        a, b = (pbrpy.render(m, size=48, output=output) for m in (loaded, found.to_material()))
        assert np.ptp(a[16:32, 16:32]) > 0.1
        np.testing.assert_allclose(a, b, atol=2e-3, err_msg=output)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"axis": None}, "give axis="),
        ({"axis": 2}, "axis"),
        ({"values": np.ones((5, 11, 3))}, "does not broadcast"),
        ({"values": np.full((5, 12, 3), np.nan)}, "no sample is usable"),
        ({"values": np.ones((0, 12, 3))}, "needs samples"),
        ({"weights": np.ones(7)}, "weights has shape"),
        ({"n": FLASH}, "the same for all"),
        ({"model": pbrpy.CookTorrance(roughness=[0.2, 0.4])}, "stack of shape"),
    ],
)
def test_a_mistake_is_named(changes, message):
    arguments = {"model": pbrpy.CookTorrance(), "n": UP, "v": FLASH, "l": FLASH}
    arguments |= {"values": np.ones((5, 12, 3)), "params": MAPS, "axis": -1}
    with pytest.raises(ValueError, match=message):
        pbrpy.fit(**arguments | changes)
