"""Broadcasting, out=, precision, NaN and zero for sample, pdf and albedo."""

import numpy as np
import pytest

import pbrpy
from tests.models.test_arrays import LAYOUTS
from tests.oracle import Spec, inputs, material
from tests.oracle.integrate import UP

V, U = (0.6, 0, 0.8), (0.25, 0.5, 0.75)
OPAQUE = [Spec(), Spec("Lambert"), Spec("Phong", normalized=True)]
SPECS = [*OPAQUE, material.example("everything")]


@pytest.fixture(params=SPECS, ids=lambda spec: spec.kind)
def model(request):
    return request.param.build()


def operands(rng, count):
    n, v, l = inputs.uniform(rng, count)
    return {
        "sample": [n, v, rng.random((count, 3))],
        "pdf": [n, v, l],
        "albedo": [rng.random(count)],
    }


def parts(result):
    return result if isinstance(result, tuple) else (result,)


@pytest.mark.parametrize("kind", ["CookTorrance", "Material"])
def test_parameters_and_operands_broadcast(main_engine, rng, kind):
    roughness, color = np.array([0.25, 0.75]), rng.random((3, 1, 3))
    spec, v = (
        Spec(kind, base_color=color, roughness=roughness),
        inputs.from_polar(0.5, rng.random((4, 1, 1))),
    )
    u, cos = rng.random((5, 1, 1, 1, 3)), rng.random((4, 1, 1))
    drawn = main_engine.sample(spec.build(), UP, v, u)
    assert drawn._fields == ("l", "pdf", "weight")
    assert [part.shape for part in drawn] == [(5, 4, 3, 2, 3), (5, 4, 3, 2), (5, 4, 3, 2, 3)]
    pdf, albedo = main_engine.pdf(spec.build(), UP, v, u), main_engine.albedo(spec.build(), cos)
    assert (pdf.shape, albedo.shape) == ((5, 4, 3, 2), (4, 3, 2, 3))
    for at in [(0, 0, 0, 0), (4, 1, 2, 0), (2, 3, 1, 1)]:
        i, j, row, column = at
        one = spec.replace(base_color=color[row, 0], roughness=roughness[column]).build()
        arguments = one, UP, v[j, 0, 0], u[i, 0, 0, 0]
        expected = *main_engine.sample(*arguments), main_engine.pdf(*arguments)
        for actual, value in zip((*drawn, pdf), expected, strict=True):
            np.testing.assert_allclose(actual[at], value, rtol=1e-4, atol=1e-6, strict=True)
        np.testing.assert_allclose(albedo[at[1:]], main_engine.albedo(one, cos[j, 0, 0]), atol=1e-5)


def test_empty_operands(backend, model):
    empty = np.empty((0, 3))
    assert [p.shape for p in model.sample(UP, V, empty, backend=backend)] == [(0, 3), (0,), (0, 3)]
    assert model.pdf(UP, V, empty, backend=backend).shape == (0,)
    assert model.albedo(empty, backend=backend).shape == (0, 3, 3)


def test_precision_follows_the_arrays(model):
    v, u = np.float32([V, U])
    assert model.sample(UP, V, u).l.dtype == model.sample(UP, v, U).l.dtype == np.float32
    assert model.sample(UP, V, U).l.dtype == model.sample(UP, v, np.array(U)).l.dtype == np.float64
    assert (model.pdf(UP, v, U).dtype, model.pdf(UP, V, U).dtype) == (np.float32, np.float64)
    assert (model.albedo(u).dtype, model.albedo(0.5).dtype) == (np.float32, np.float64)


@pytest.mark.parametrize("layout", ["every other row", "reversed", "fortran", "misaligned"])
@pytest.mark.parametrize("method", ["sample", "pdf", "albedo"])
def test_layouts_of_operands_and_out(main_engine, rng, method, layout):
    model, arrange = SPECS[0].build(), LAYOUTS[layout]
    call, arrays = getattr(main_engine, method), main_engine.cast(*operands(rng, 37)[method])
    expected = parts(call(model, *arrays))
    out = tuple(arrange(np.zeros_like(part)) for part in expected)
    result = call(model, *map(arrange, arrays), out=out if method == "sample" else out[0])
    for returned, given, value in zip(parts(result), out, expected, strict=True):
        assert returned is given
        np.testing.assert_array_equal(given, value)


def test_out_may_be_an_operand(main_engine, rng, model):
    n, v, u = main_engine.cast(*operands(rng, 1000)["sample"])
    expected = main_engine.sample(model, n, v, u)
    drawn = main_engine.sample(model, n, v, u, out=(v, np.empty_like(expected.pdf), u))
    for actual, value in zip(drawn, expected, strict=True):
        np.testing.assert_array_equal(actual, value)


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda m: m.sample(UP, V, (0.5, 0.5)), "u"),
        (lambda m: m.sample(UP, np.ones((4, 3)), np.ones((5, 3))), "u"),
        (lambda m: m.sample(UP, V, U, out=np.zeros(3)), "out"),
        (lambda m: m.sample(UP, V, U, out=(np.zeros(3), np.zeros(()))), "out"),
        (lambda m: m.sample(UP, V, U, out=(np.zeros(3), np.zeros(3), np.zeros(3))), "out"),
        (lambda m: m.pdf(UP, V, U, out=np.zeros(3)), "out"),
        (lambda m: m.pdf(UP, V, (0, 1)), "l"),
        (lambda m: m.albedo(0.5, out=np.zeros(3, int)), "out"),
        (lambda m: m.albedo("steep"), "n_dot_v"),
        (lambda m: m.albedo(np.ones(2), azimuth=np.ones(5)), "azimuth"),
        (lambda m: m.albedo(0.5, backend="metal"), "backend"),
    ],
)
def test_a_bad_argument_is_named(call, name):
    with pytest.raises((ValueError, TypeError), match=rf"\b{name}\b"):
        call(pbrpy.Material(anisotropy=0.5))


@pytest.mark.parametrize("method", ["sample", "pdf"])
def test_a_degenerate_operand_affects_its_own_element_alone(engine, rng, model, method):
    call, arrays = getattr(engine, method), np.array(operands(rng, 60)[method])
    expected, rows = parts(call(model, *arrays)), iter(rng.permutation(60))
    for index, operand in enumerate(arrays):
        is_u = (method, index) == ("sample", 2)
        faults = [(axis, value, np.nan) for axis in range(3) for value in (np.nan, np.inf)]
        faults += [(0, -0.01, np.nan), (1, 1.01, np.nan), (2, 2, np.nan)] if is_u else [(..., 0, 0)]
        for axis, value, outcome in faults:
            row = next(rows)
            operand[row, axis] = value
            for part in expected:
                part[row] = outcome
    for actual, value in zip(parts(call(model, *arrays)), expected, strict=True):
        np.testing.assert_array_equal(actual, value)


@pytest.mark.parametrize("method", ["eval", "sample", "pdf"])
@pytest.mark.parametrize("options", [{"fresnel": "exact"}, {"iridescence": 1}], ids=str)
def test_an_element_has_the_same_bits_beside_any_neighbours(engine, rng, method, options):
    kind = pbrpy.CookTorrance if "fresnel" in options else pbrpy.Material
    arrays, metallic = np.array(operands(rng, 75)["pdf"]), rng.choice([0, 0.5, 1], 75)
    if method == "sample":
        arrays[2] = rng.random((75, 3))
    expected = parts(getattr(engine, method)(kind(metallic=metallic, **options), *arrays))
    # Sorted, whole vectors are metal or dielectric. Every seventh element is then extreme.
    order = np.argsort(metallic)
    arrays, kept = arrays[:, order], np.arange(75) % 7 > 0
    arrays[:2, ~kept] *= rng.choice([0, 1e-30, 1e30, np.nan], (2, 11, 1))
    actual = parts(getattr(engine, method)(kind(metallic=metallic[order], **options), *arrays))
    for moved, value in zip(actual, expected, strict=True):
        np.testing.assert_array_equal(moved[kept], value[order][kept])


def test_a_view_that_is_not_above_the_surface_gives_zero(main_engine, model):
    v = [(1, 0, 0), (0.6, 0, -0.8), (0, 0, -1)]
    for values in (
        *main_engine.sample(model, UP, v, U),
        main_engine.pdf(model, UP, v, [[V], [v[1]]]),
    ):
        np.testing.assert_array_equal(values, 0)


@pytest.mark.parametrize("spec", [*OPAQUE, Spec("Material")], ids=str)
def test_nothing_goes_below_an_opaque_surface(main_engine, rng, spec):
    model, v = spec.build(), inputs.from_polar(0.1, 0.0)
    l, pdf, weight = main_engine.sample(model, UP, v, rng.random((5000, 3)))
    assert not pdf[l[:, 2] <= 0].any()
    assert not weight[l[:, 2] <= 0].any()
    assert not main_engine.pdf(model, UP, v, np.abs(l) * (-1, 1, -1)).any()


def test_albedo_outside_the_hemisphere(main_engine, model):
    rounded_up = np.nextafter(main_engine.dtype(1), 2)
    albedo = main_engine.albedo(model, [1, rounded_up, 0, -0.5, -1, 1.01, np.nan, np.inf])
    assert (albedo[0] > 0).all()
    np.testing.assert_allclose(albedo[1], albedo[0], rtol=1e-6)
    np.testing.assert_array_equal(albedo[2:5], 0)
    assert np.isnan(albedo[5:]).all()


@pytest.mark.parametrize("method", ["sample", "pdf", "albedo"])
def test_results_do_not_depend_on_threads(rng, set_threads, method):
    model = SPECS[-1].build()
    arrays = [np.float32(a) for a in operands(rng, 100 if method == "albedo" else 30_011)[method]]
    results = []
    for threads in (1, 3):
        set_threads(threads)
        results.append(parts(getattr(model, method)(*arrays)))
    for one, many in zip(*results, strict=True):
        np.testing.assert_array_equal(one, many)
