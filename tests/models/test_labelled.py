"""Dask and xarray inputs give what NumPy's give, lazily and with their labels."""

import dask
import dask.array as da
import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

import pbrpy

UP, V = (0, 0, 1), (0.6, 0, 0.8)
RAMP = np.linspace(0.2, 0.9, 10)
STACK = np.array([0.3, 0.6])[:, None, None]
COLORS = np.random.default_rng(0).random((4, 1, 3))
GLSL = """uniform float gain; uniform vec3 color;
vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) { return gain * color * dot(N, L); }"""


def tinted(n, v, l, gain, color):
    return color * (gain * l[:, 2])[:, None]


MODELS = {
    "plain": pbrpy.CookTorrance,
    "stack": lambda: pbrpy.CookTorrance(COLORS, metallic=STACK, roughness=RAMP),
    "layer in one chunk": lambda: pbrpy.Material(COLORS, 1, anisotropy=RAMP * (RAMP > 0.8)),
    "function": lambda: pbrpy.Function(tinted, gain=RAMP, color=COLORS),
    "shader": lambda: pbrpy.Shader(GLSL, gain=RAMP, color=COLORS),
}


def never_compute():
    return dask.config.set(scheduler=lambda *_, **__: pytest.fail("an array was computed"))


def results(model, x, **options):
    return [
        model.eval(UP, V, x, **options),
        model.pdf(UP, x, V, tangent=(1, 1, 0), **options),
        *model.sample(UP, V, x, **options),
        model.albedo(x[..., 2], **options),
    ]


def assert_lazy_results_match(model, x, chunks, **options):
    with never_compute():
        lazy = results(model, da.from_array(x, chunks), **options)
    for promised, actual, expected in zip(
        lazy, dask.compute(*lazy), results(model, x, **options), strict=True
    ):
        assert (promised.shape, promised.dtype) == (expected.shape, expected.dtype)
        assert_allclose(actual, expected, rtol=1e-5, atol=1e-7, strict=True)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_chunks_do_not_show(name, dtype, rng):
    x = rng.uniform(0.1, 1, (4, 10, 3)).astype(dtype)
    assert_lazy_results_match(MODELS[name](), x, ((1, 3), (6, 0, 4), 2))


@pytest.mark.parametrize("shape", [(3,), (1, 3), (5, 1, 1, 1, 3)])
def test_parameters_stretch_a_dask_array(shape, rng, backend):
    assert_lazy_results_match(MODELS["stack"](), rng.uniform(0.1, 1, shape), 2, backend=backend)


def test_inputs_of_every_kind_mix(rng):
    n, v, l = rng.uniform(0.1, 1, (3, 10, 3)).astype(np.float32)
    model, tangents = pbrpy.Material(roughness=RAMP, anisotropy=0.5), [[[1, 0, 0]], [[0, 1, 0]]]
    f = model.eval(n, da.from_array(v, 4), da.from_array(l, 3), tangent=tangents)
    assert_allclose(f.compute(), model.eval(n, v, l, tangent=tangents), rtol=1e-5, strict=True)


def test_unknown_lengths(rng):
    l = rng.normal(size=(20, 3))
    lazy, model = da.from_array(l, (7, 3)), pbrpy.CookTorrance()
    f = model.eval(UP, V, lazy[lazy[:, 2] > 0])
    assert_allclose(f.compute(), model.eval(UP, V, l[l[:, 2] > 0]))


def test_only_the_chunks_that_are_asked_for_are_computed():
    f = pbrpy.Lambert(0.5).eval(UP, V, da.ones((10**11, 3), chunks=(10**8, 3))[:: 10**5])
    assert_allclose(f[-2:].compute(), np.full((2, 3), 0.5 / np.pi))


def test_mistakes_are_refused_before_computing():
    model, l = pbrpy.Lambert(COLORS[:, 0]), da.ones((4, 3))
    with pytest.raises(ValueError, match=r"l has shape \(3, 4\)"):
        model.eval(UP, V, l.T)
    with pytest.raises(ValueError, match=r"l \(2,\), the model \(4,\)"):
        model.eval(UP, V, l[:2])
    with pytest.raises(TypeError, match="l must hold real numbers"):
        model.eval(UP, V, l.astype(complex))
    with pytest.raises(TypeError, match="out="):
        model.eval(UP, V, l, out=np.empty((4, 3)))
    with pytest.raises(ValueError, match="backend"):
        model.eval(UP, V, l, backend="gpu")


@pytest.fixture
def views(rng):
    coords = {"view": [10, 20], "side": ("view", ["a", "b"]), "axis": ["e", "n", "u"], "day": 3}
    return xr.DataArray(rng.uniform(0.1, 1, (2, 3)), coords, ("view", "axis"))


@pytest.fixture
def lights(rng):
    coords = {"light": RAMP, "view": [10, 20]}
    return xr.DataArray(rng.uniform(0.1, 1, (10, 2, 3)), coords, ("light", "view", "xyz"))


@pytest.mark.parametrize("lazy", [False, True])
def test_dimensions_match_by_name(views, lights, lazy):
    model = pbrpy.CookTorrance(metallic=STACK, roughness=RAMP)
    with never_compute():
        f = model.eval(UP, views, lights.chunk(light=3) if lazy else lights)
    assert isinstance(f.data, da.Array) == lazy
    assert f.dims == ("dim_0", "view", "light", "rgb")
    assert set(f.coords) == {"view", "side", "day", "light", "rgb"}
    one = pbrpy.CookTorrance(metallic=0.6, roughness=RAMP[7])
    expected = one.eval(UP, views.values[1], lights.values[7, 1])
    assert_allclose(f[1].sel(view=20, light=RAMP[7], rgb="g"), expected[1])


def test_each_result_is_labelled(views):
    model = pbrpy.CookTorrance()
    for actual, expected in zip(results(model, views), results(model, views.values), strict=True):
        assert_array_equal(actual.values, expected)
        assert_array_equal(actual.side, ["a", "b"])
    sample = model.sample(UP, views, (0.1, 0.2, 0.3))
    assert [part.dims[1:] for part in sample] == [("axis",), (), ("rgb",)]
    assert_array_equal(sample.l.axis, ["e", "n", "u"])
    assert model.pdf(UP, views[0], V).dims == ()


def test_labels_that_disagree_are_refused(views, lights):
    model = pbrpy.CookTorrance()
    with pytest.raises(ValueError, match="view"):
        model.eval(UP, views, lights.assign_coords(view=[20, 10]))
    with pytest.raises(ValueError, match="must come last"):
        model.eval(UP, views.T, views)
    with pytest.raises(ValueError, match="'view' has length 1"):
        model.replace(roughness=RAMP).eval(UP, views[:1], V)


@pytest.mark.parametrize(
    "make",
    [
        lambda x: pbrpy.CookTorrance(roughness=x).replace(base_color=0.5),
        lambda x: pbrpy.Material(x.expand_dims(rgb=3, axis=-1)),
        lambda x: pbrpy.Function(lambda n, v, l, k: k, k=x),
        lambda x: pbrpy.Shader("uniform float k;\n", call="vec3(k)", k=x).replace(
            includes_cosine=True
        ),
    ],
)
def test_labelled_parameters_are_never_paired_with_another_dimension(make, views, lights):
    by_view = xr.DataArray([0.2, 0.7], {"view": [10, 20]})
    f = make(by_view).eval(UP, views, V)
    assert_allclose(f.sel(view=20), make(by_view[1]).eval(UP, views.values[1], V), 1e-6)
    for wrong in by_view.rename(view="material"), by_view[::-1]:
        with pytest.raises(ValueError, match=r"by position|different coordinates"):
            make(wrong).eval(UP, views, V)
    with pytest.raises(ValueError, match="by position"):
        make(by_view).eval(UP, views, lights[:2])


def test_parameters_of_two_dimensions_are_not_paired():
    roughness, metallic = (xr.DataArray([0.2, 0.7], dims=dim) for dim in "rm")
    with pytest.raises(ValueError, match=r"xarray\.broadcast"):
        pbrpy.Material(0.5, metallic, roughness)
    assert pbrpy.Material(0.5, *xr.broadcast(metallic, roughness)).shape == (2, 2)


def test_neither_library_is_imported_for_other_inputs(run_python):
    source = """
        import sys, pbrpy
        pbrpy.Lambert().albedo(0.5)
        print("dask" in sys.modules, "xarray" in sys.modules)
        import dask.array
        pbrpy.Lambert().albedo(dask.array.ones(2)).compute()
        print("xarray" in sys.modules)
    """
    assert run_python(source).split() == ["False"] * 3
