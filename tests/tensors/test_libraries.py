"""Which calls give tensors, and how they behave under each library's transformations."""

import pickle

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch

import pbrpy
from pbrpy.tensors import call as tensor_call, with_jax
from tests.tensors.cases import COLOR, MODELS, arguments, call, extremes, interior, ranges

pytestmark = pytest.mark.unsanitized

UP, V, L = (0, 0, 1), (0.6, 0, 0.8), (0, 0.6, 0.8)
each_library = pytest.mark.parametrize("tensor", [torch.tensor, jnp.array], ids=["torch", "jax"])


@pytest.fixture
def directions(rng):
    return [x.astype(np.float32) for x in arguments(rng, "eval", 8).values()][:3]


def slope(directions, roughness=0.4):
    """Of the sum of f by roughness, from the C kernels."""
    model = pbrpy.CookTorrance(COLOR, 0.3, roughness)
    return model.jacobian(*directions, "roughness")["roughness"].sum()


def test_neither_library_is_imported_until_it_is_used(run_python):
    run_python("""
        import sys, pbrpy
        pbrpy.Material().eval((0, 0, 1), (0, 0, 1), (0, 0, 1))
        pbrpy.shade(pbrpy.Material(), (0, 0, 1), (0, 0, 1), lights=[])
        assert not {"torch", "jax"} & sys.modules.keys()
    """)


@each_library
def test_without_a_gradient_the_kernels_work_in_the_tensors_memory(tensor, directions, monkeypatch):
    given, seen, run = list(map(tensor, directions)), [], pbrpy.Model._run
    roughness = tensor(np.linspace(0.1, 1, 8, dtype=np.float32))

    def spy(model, operation, inputs, out, backend):
        seen.extend([*inputs[:3], model._kernel.parameters[2], *out])
        return run(model, operation, inputs, out, backend)

    expected = pbrpy.CookTorrance(roughness=np.array(roughness.tolist(), "f")).eval(*directions)
    monkeypatch.setattr(pbrpy.Model, "_run", spy)
    f = pbrpy.CookTorrance(roughness=roughness).eval(*given)
    assert type(f) is type(roughness)
    np.testing.assert_array_equal(f, expected)
    for array, original in zip(seen, [*given, roughness, f], strict=True):
        assert np.shares_memory(array, np.asarray(original))


def test_a_model_follows_its_tensors_as_an_optimiser_changes_them():
    roughness = torch.nn.Parameter(torch.tensor(0.5))
    model = pbrpy.Material(roughness=roughness)
    for value in 0.5, 0.25:
        with torch.no_grad():
            roughness.fill_(value)
            unrecorded = model.eval(UP, V, L)
        plain = pbrpy.Material(roughness=value)
        assert model.roughness is roughness
        assert model.detach() == plain == pickle.loads(pickle.dumps(model))
        for f in unrecorded, model.eval(UP, V, L).detach():
            np.testing.assert_allclose(f, plain.eval(UP, V, L), rtol=1e-5)
        np.testing.assert_array_equal(pbrpy.preview(model, size=8), pbrpy.preview(plain, size=8))
        assert model.to_json() == plain.to_json()
    assert "roughness=<tensor of shape ()>" in repr(model)
    with torch.no_grad():
        roughness.fill_(1.5)
    with pytest.raises(ValueError, match=r"roughness must be from 0 to 1, not 1\.5"):
        model.eval(UP, V, L)


def test_the_result_has_the_tensors_device_precision_and_broadcast_shape():
    model = pbrpy.Lambert(torch.empty(5, 1, 3, device="meta"))
    s = model.sample(UP, np.ones((4, 3)), torch.rand(3))
    assert [(x.device.type, x.dtype, x.shape) for x in s] == [
        ("meta", torch.float32, shape) for shape in [(5, 4, 3), (5, 4), (5, 4, 3)]
    ]
    for given, result in (torch.float64,) * 2, (torch.bfloat16, torch.float32):
        for wanted in False, True:
            n = torch.ones(0, 3, dtype=given, requires_grad=wanted)
            f = pbrpy.Material().eval(n, V, L)
            assert (f.dtype, f.shape, f.requires_grad) == (result, (0, 3), wanted)


@each_library
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_an_integer_image_is_srgb(tensor, dtype, rng):
    image = rng.integers(0, np.iinfo(dtype).max + 1, (4, 3), dtype)
    expected = pbrpy.Lambert(image).eval(UP, V, L)
    model = pbrpy.Lambert(tensor(image))
    if tensor is torch.tensor:
        traced = model.eval(torch.tensor(V, requires_grad=True), V, L).detach()
    else:
        traced = jax.jit(lambda x: pbrpy.Lambert(x).eval(UP, V, L))(tensor(image))
    for f in model.eval(UP, V, L), traced:
        np.testing.assert_allclose(f, expected, rtol=1e-6)


@each_library
def test_a_number_with_a_channel_axis_is_refused(tensor):
    def filled(*shape):
        return tensor(np.full(shape, 0.5, np.float32))

    advice = r"give roughness\[\.\.\., 0\]"
    for leading in (5,), (4, 5):
        with pytest.raises(ValueError, match=advice):
            pbrpy.Material(filled(*leading, 3), roughness=filled(*leading, 1))
        with pytest.raises(ValueError, match=advice):
            pbrpy.Material(roughness=filled(*leading, 1)).eval(filled(*leading, 3), V, L)
    sweep = pbrpy.Material(roughness=filled(5, 1))
    assert sweep.eval(filled(1, 5, 3), V, L).shape == (5, 5, 3)
    assert sweep.eval(filled(5, 1, 3), V, filled(5, 3)).shape == (5, 5, 3)
    assert sweep.eval(filled(7, 3), V, L).shape == (5, 7, 3)


def test_bad_tensors_get_errors_that_name_the_cause():
    wanted, model = torch.ones(3, requires_grad=True), pbrpy.Material()
    mine = pbrpy.Function(lambda n, v, l: np.full(n.shape, 0.25))
    textured = pbrpy.Material(pbrpy.Texture(np.ones((2, 2, 3))))
    for message, attempt in {
        "roughness must be from 0 to 1, not nan": lambda: pbrpy.Burley(0.5, torch.tensor(np.nan)),
        "look like sRGB levels": lambda: pbrpy.Lambert(torch.tensor([255, 200, 100])),
        "base_color has shape .4,.": lambda: pbrpy.Lambert(torch.ones(4)),
        "v has shape .2,.": lambda: model.eval(wanted, torch.ones(2), L),
        "real numbers": lambda: model.eval(torch.ones(3, dtype=torch.complex64), V, L),
        "n .4,., v .5,.": lambda: model.eval(torch.ones(4, 3), torch.ones(5, 3), L),
        "cannot mix": lambda: model.eval(wanted, jnp.ones(3), L),
        "out= cannot": lambda: model.eval(wanted, V, L, out=np.empty(3)),
        "'gl' gives no gradient": lambda: model.eval(wanted, V, L, backend="gl"),
        "Function has no gradient": lambda: mine.eval(wanted, V, L),
        "base_color is a Texture": lambda: textured.eval(wanted, V, L),
    }.items():
        with pytest.raises((TypeError, ValueError), match=message):
            attempt()
    assert mine.eval(wanted.detach(), V, L).tolist() == [0.25] * 3


@pytest.mark.parametrize(
    "model", [pbrpy.Material(), pbrpy.OpenPBR(coat_weight=0.5)], ids=["gltf", "open"]
)
def test_a_tensor_gets_every_option_that_its_values_need(model, rng):
    directions = arguments(rng, "eval")
    for name, (low, high) in ranges(model).items():
        shape = (64, *np.shape(getattr(model, name)))
        values = low + (min(high, 100) - low) * rng.uniform(0.01, 1, shape) ** 3
        f = model.replace(**{name: torch.tensor(values)}).eval(**directions)
        expected = model.replace(**{name: values}).eval(**directions)
        np.testing.assert_allclose(f, expected, rtol=1e-9, err_msg=name)


def test_thin_walls_and_solids_mix_in_a_tensor():
    thin, below = np.array([False, True]), (0, 0.6, -0.8)
    glass = pbrpy.OpenPBR(transmission_weight=1.0)
    v = torch.tensor(V, dtype=torch.float64, requires_grad=True)
    f = glass.replace(geometry_thin_walled=torch.tensor(thin)).eval(UP, v, below).detach()
    np.testing.assert_allclose(f, glass.replace(geometry_thin_walled=thin).eval(UP, V, below))


# PyTorch's forward mode loads rules that it writes with a deprecated tool of its own.
@pytest.mark.filterwarnings("ignore:`torch.jit.script` is deprecated")
def test_torch_func_transforms(directions):
    def total(roughness):
        return pbrpy.CookTorrance(COLOR, 0.3, roughness).eval(*directions).sum()

    roughness = torch.tensor([0.4, 0.6], requires_grad=True)
    expected = [slope(directions, x) for x in (0.4, 0.6)]
    torch.vmap(total)(roughness).sum().backward()
    np.testing.assert_allclose(roughness.grad, expected, rtol=1e-3)
    for derivative in torch.func.grad, torch.func.jacfwd:
        found = torch.vmap(derivative(total))(roughness.detach())
        np.testing.assert_allclose(found, expected, rtol=1e-3)
    with torch.autograd.forward_ad.dual_level():
        dual = torch.autograd.forward_ad.make_dual(torch.tensor(0.4), torch.tensor(1.0))
        tangent = torch.autograd.forward_ad.unpack_dual(total(dual)).tangent
    assert tangent.item() == pytest.approx(expected[0], rel=1e-3)


def test_torch_compile_makes_one_graph_wherever_the_model_was_made(directions):
    n, v, l = map(torch.tensor, directions)
    graphs = []

    def compiled(function, backend=lambda graph, _: graphs.append(graph) or graph):
        return torch.compile(function, fullgraph=True, backend=backend)

    plain = pbrpy.CookTorrance(COLOR, 0.3, 0.9)
    evaluate = compiled(lambda model: model.eval(n, v, l).sum())
    inside = compiled(lambda r: pbrpy.CookTorrance(COLOR, 0.3, r).eval(n, v, l).sum(), "aot_eager")
    replacing = compiled(lambda r: plain.replace(roughness=r).eval(n, v, l).sum())
    for total in inside, replacing, lambda r: evaluate(plain.replace(roughness=r)):
        for value in 0.4, 0.6:
            roughness = torch.tensor(value, requires_grad=True)
            total(roughness).backward()
            assert roughness.grad.item() == pytest.approx(slope(directions, value), rel=1e-3)
    assert len(graphs) == 2
    for model in plain, plain.replace(metallic=1.0):
        assert evaluate(model).item() == pytest.approx(model.eval(*directions).sum(), rel=1e-5)


def test_a_model_outlives_the_compiled_code_that_made_it():
    make = torch.compile(lambda color: pbrpy.Lambert(color / 2), backend="eager", fullgraph=True)
    assert make(torch.ones(3)).shape == ()
    np.testing.assert_allclose(make(torch.ones(3)).eval(UP, V, L), 0.5 / np.pi, rtol=1e-6)


# PyTorch warns itself of any result that crosses a break, and hides that unless it is an error.
@pytest.mark.filterwarnings("ignore:The .grad attribute of a Tensor that is not a leaf")
def test_compiled_code_may_break_its_graph_between_making_a_model_and_using_it():
    @torch.compile(backend="eager")
    def reflect(color):
        model, plain = pbrpy.Lambert(color / 2), pbrpy.Lambert(0.25)
        torch._dynamo.graph_break()
        return model.eval(UP, V, L).sum() * model.shape[0] + float(plain.eval(UP, V, L)[0])

    color = torch.ones(2, 3, requires_grad=True)
    total = reflect(color)
    assert total.item() == pytest.approx(6.25 / np.pi)
    np.testing.assert_allclose(torch.autograd.grad(total, color)[0], 1 / np.pi, rtol=1e-6)


def test_code_that_the_compiler_skips_runs_as_it_does_eagerly():
    color = torch.ones(3, requires_grad=True)
    model, graphs = pbrpy.Lambert(color), []

    @torch.compiler.disable(recursive=False)
    def skipped():
        lit = pbrpy.shade(model, UP, UP, lights=[pbrpy.DirectionalLight(UP, intensity=2)])
        return lit + model.eval(UP, V, L) + torch.as_tensor(pbrpy.Lambert(0.5).eval(UP, V, L))

    def record(graph, inputs):
        graphs.append(graph)
        return graph

    expected = skipped()
    np.testing.assert_allclose(expected.detach(), 3.5 / np.pi, rtol=1e-5)
    torch.testing.assert_close(torch.compile(lambda: skipped(), backend=record)(), expected)
    assert not graphs


def test_constant_tensors_can_be_used_inside_a_transform():
    color = torch.full((8, 3), 0.5)

    def scaled(gain):
        return gain * pbrpy.Lambert(color).eval(UP, V, L).sum()

    assert torch.func.grad(scaled)(torch.tensor(1.0)).item() == pytest.approx(12 / np.pi)


def test_jax_transforms(directions):
    def total(roughness):
        return pbrpy.CookTorrance(COLOR, 0.3, roughness).eval(*directions).sum()

    expected = [slope(directions, x) for x in (0.4, 0.6)]
    for derivative in jax.grad, jax.jacfwd:
        found = jax.jit(jax.vmap(derivative(total)))(jnp.array([0.4, 0.6]))
        np.testing.assert_allclose(found, expected, rtol=1e-3)


def test_jax_agrees_with_torch_and_is_finite_at_the_extremes(rng):
    model = MODELS["beckmann"]
    values = extremes(rng, model, "eval", 500)
    for name, value in (arguments(rng, "eval") | interior(model)).items():
        values[name][:64] = value
    found = jax.jit(jax.grad(lambda x: call(model, "eval", x)[0].sum()))(values)
    tensors = {name: torch.tensor(x, requires_grad=True) for name, x in values.items()}
    call(model, "eval", tensors)[0].sum().backward()
    assert all(np.isfinite(x).all() for x in found.values())
    for name in "n", "v", "l", "base_color", "metallic", "roughness", "f0":
        np.testing.assert_allclose(found[name][:64], tensors[name].grad[:64], rtol=1e-2, atol=1e-4)


def test_jax_integrates_in_chunks(monkeypatch):
    monkeypatch.setattr(with_jax, "CHUNK", 2 * 6144)
    colors = jnp.linspace(0.1, 0.9, 4)[:, None]
    albedo, slopes = jax.value_and_grad(lambda x: pbrpy.Lambert(x).albedo(0.5).sum())(colors)
    np.testing.assert_allclose(albedo, 3 * colors.sum(), rtol=1e-3)
    np.testing.assert_allclose(slopes, 3, rtol=1e-3)


def test_new_values_and_directions_write_no_new_code(rng):
    def evaluate():
        roughness = torch.tensor(rng.random(), requires_grad=True)
        pbrpy.Material(roughness=roughness).eval(UP, tuple(rng.random(3)), rng.random((5, 3)))
        return tensor_call.to_arrays.cache_info().misses

    assert evaluate() == evaluate()
