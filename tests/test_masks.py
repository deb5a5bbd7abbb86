"""A masked value is never read: its result is masked, it is left out, or the call is refused."""

import numpy as np
import pytest

import pbrpy
from pbrpy import directions

UP = (0, 0, 1)
PAINT = pbrpy.Material(0.5, roughness=0.4, clearcoat=1.0)


def with_gaps(rng, shape=(20, 3), dtype=np.float64):
    data = rng.uniform(0.1, 0.9, shape).astype(dtype)
    return np.ma.array(data, mask=rng.random(shape) < 0.2)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "call",
    [
        lambda x: PAINT.eval(UP, UP, x),
        lambda x: PAINT.eval(UP, UP, list(x)),
        lambda x: PAINT.eval(UP, (1, 0, 1), UP, tangent=x),
        lambda x: PAINT.pdf(x, UP, UP),
        lambda x: PAINT.sample(UP, UP, x),
        lambda x: PAINT.albedo(x[:, 0] * x[:, 1] * x[:, 2]),
        lambda x: tuple(PAINT.jacobian(UP, x, UP, ["roughness", "base_color"]).values()),
        lambda x: pbrpy.Function(lambda n, v, l: l).eval(UP, UP, x),
        lambda x: pbrpy.terms.v_smith_correlated_ggx(*x.T),
        directions.normalize,
        directions.reflect,
        directions.to_spherical,
        lambda x: directions.half_vector(UP, x),
        lambda x: directions.to_half_difference(x, UP, fold=True),
        lambda x: directions.from_half_difference(0.1, *x.T),
    ],
)
def test_a_masked_input_masks_its_own_results_alone(call, dtype, rng):
    given = with_gaps(rng, dtype=dtype)
    missing = given.mask.any(-1)
    results, plain = (x if isinstance(x, tuple) else [x] for x in map(call, (given, given.data)))
    for result, expected in zip(results, plain, strict=True):
        assert result.dtype == expected.dtype
        assert (missing == result.mask.T).all()
        np.testing.assert_array_equal(result.data[~missing], expected[~missing])


def test_a_mask_broadcasts_over_a_stack_and_goes_into_out(rng, backend):
    l = with_gaps(rng)
    stack = pbrpy.Lambert(np.array([0.2, 0.4])[:, None, None])
    out = np.ma.masked_all((2, 20, 3))
    assert stack.eval(UP, UP, l, out=out, backend=backend) is out
    assert (out.mask == l.mask.any(-1)[:, None]).all()
    np.testing.assert_allclose(out[1].compressed(), 0.4 / np.pi, 1e-6)
    assert not stack.eval(UP, UP, l.data, out=out).mask.any()
    plain = np.zeros(out.shape)
    stack.eval(UP, UP, l, out=plain)
    assert (np.isnan(plain) == l.mask.any(-1)[:, None]).all()


def test_a_lazy_result_has_nan_where_an_input_is_masked(rng):
    import dask.array as da

    l = with_gaps(rng)
    for v, light in (UP, da.from_array(l, (7, 3))), (da.ones(3), l):
        assert (np.isnan(PAINT.pdf(UP, v, light).compute()) == l.mask.any(-1)).all()
    with pytest.raises(ValueError, match="masked"):
        pbrpy.Lambert(da.from_array(l))


@pytest.mark.parametrize("argument", ["v", "l", "values", "weights"])
def test_a_fit_leaves_masked_samples_out(argument, rng):
    v, l = rng.random((2, 300, 3)) - np.array([0.5, 0.5, -0.2])
    values = pbrpy.CookTorrance(0.5, 0, 0.3).eval(UP, v, l)
    values[:100] = 99
    data = {"v": v, "l": l, "values": values, "weights": np.ones((300, 3))}
    data[argument] = np.ma.array(data[argument], mask=values == 99)
    result = pbrpy.fit(pbrpy.CookTorrance(), UP, **data, starts=1)
    assert result.values["roughness"] == pytest.approx(0.3, abs=1e-3)
    assert (np.isnan(result.residuals) == (values == 99)).all()


@pytest.mark.parametrize(
    "call",
    [
        lambda x: pbrpy.Material(roughness=x[0, 0]),
        lambda x: pbrpy.Material(x),
        lambda x: pbrpy.Material(list(x[0])),
        lambda x: pbrpy.Material((x * 255).astype(np.uint8)),
        lambda x: pbrpy.Function(lambda n, v, l, k: k, k=x),
        pbrpy.Texture,
        pbrpy.Environment,
        lambda x: pbrpy.Mesh(x[0]),
        lambda x: pbrpy.Mesh(np.eye(3), normals=x[0]),
        lambda x: pbrpy.Scene([(pbrpy.Mesh(np.eye(3)), PAINT, np.eye(4) + 0 * x[0, 0, :1])]),
        lambda x: pbrpy.DirectionalLight(x[0, 0]),
        lambda x: pbrpy.PointLight(UP, x[0, 0, 0]),
        lambda x: pbrpy.Camera(x[0, 0]),
        lambda x: pbrpy.render(PAINT, size=2, turntable=x[0, 0]),
        pbrpy.to_display,
        lambda x: pbrpy.save("a.exr", x),
        lambda x: pbrpy.grid([x]),
        lambda x: pbrpy.grid(x[None]),
        pbrpy.show,
        lambda x: pbrpy.show(x[..., 0]),
        lambda x: pbrpy.testing.assert_images_close(x, x.data),
    ],
)
def test_what_needs_every_value_refuses_a_masked_one(call, rng, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given = np.ma.array(rng.uniform(0.1, 0.9, (3, 3, 3)), mask=False)
    call(given)
    given[0, 0, 0] = np.ma.masked
    with pytest.raises(ValueError, match=r"masked.*\.filled"):
        call(given)
