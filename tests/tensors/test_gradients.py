"""The exported array code, against the C kernels and their differences."""

import numpy as np
import pytest
import torch

import pbrpy
from pbrpy.tensors import with_torch
from tests.tensors.cases import MODELS, arguments, call, extremes, interior

pytestmark = pytest.mark.unsanitized

METHODS = ("eval", "pdf", "sample", "albedo")
every_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


def leaves(values, dtype=None):
    return {k: torch.tensor(x, dtype=dtype, requires_grad=True) for k, x in values.items()}


def gradients(total, tensors):
    if total.requires_grad:
        total.backward()
    return {k: np.zeros(x.shape) if x.grad is None else x.grad.numpy() for k, x in tensors.items()}


@every_model
@pytest.mark.parametrize("method", METHODS)
def test_values_and_gradients_match_the_kernels(model, method, rng):
    values = arguments(rng, method) | interior(model)
    tensors = leaves(values)
    results, expected = call(model, method, tensors), call(model, method, values)
    for result, value in zip(results, expected, strict=True):
        assert value.any()
        np.testing.assert_allclose(result.detach(), value, rtol=1e-9, atol=1e-12)

    weights = [rng.normal(size=x.shape) / (1 + np.abs(x)) for x in expected]

    def total(outputs, convert=np.asarray):
        return sum((x * convert(w)).sum() for x, w in zip(outputs, weights, strict=True))

    found = gradients(total(results, torch.tensor), tensors)
    # An integral is slow, so there all of them move at once.
    for names in [found] if method == "albedo" else [[name] for name in found]:
        steps = {
            name: 1e-7 * rng.uniform(0.5, 1, values[name].shape) * np.maximum(abs(values[name]), 1)
            for name in names
        }
        ahead, behind = (
            total(call(model, method, values | {k: values[k] + side * x for k, x in steps.items()}))
            for side in (1, -1)
        )
        change = sum((found[name] * step).sum() for name, step in steps.items())
        assert change == pytest.approx((ahead - behind) / 2, rel=1e-4, abs=1e-12), names


@pytest.mark.parametrize("name", ["cook_torrance", "dielectric", "material", "openpbr"])
def test_float32_is_as_close_to_float64_as_it_allows(name, rng):
    model = MODELS[name]
    values = arguments(rng, "eval") | interior(model)
    single, double = leaves(values, torch.float32), leaves(values)
    (f,), (exact,) = (call(model, "eval", tensors) for tensors in (single, double))
    assert f.dtype == torch.float32
    np.testing.assert_allclose(f.detach(), exact.detach(), rtol=2e-4, atol=1e-6)
    found, expected = gradients(f.sum(), single), gradients(exact.sum(), double)
    for key, value in expected.items():
        np.testing.assert_allclose(found[key], value, rtol=2e-3, atol=1e-4 * np.abs(value).max())


@pytest.mark.parametrize(
    ("model", "name", "step"),
    [
        *((pbrpy.Material(), name, 1e-7) for name in ("metallic", "clearcoat", "transmission")),
        *((pbrpy.Material(), name, 1e-7) for name in ("iridescence", "diffuse_transmission")),
        (pbrpy.Material(sheen_roughness=0.5), "sheen_color", 1e-7),
        (pbrpy.Material(), "specular", -1e-7),
        (pbrpy.CookTorrance(fresnel="exact"), "metallic", 1e-7),
        (pbrpy.CookTorrance(0.8, 1.0, 1.0), "metallic", -1e-7),
        (pbrpy.CookTorrance(0.8, 1.0, 1.0), "roughness", -1e-7),
        *((pbrpy.OpenPBR(), name, 1e-7) for name in ("coat_weight", "fuzz_weight")),
        (pbrpy.OpenPBR(), "base_metalness", 1e-7),
        (pbrpy.OpenPBR(subsurface_color=0.3), "subsurface_weight", 1e-7),
    ],
)
def test_a_parameter_at_the_end_of_its_range_has_the_gradient_from_inside(model, name, step, rng):
    values = arguments(rng, "eval") | {name: np.array(np.ravel(getattr(model, name))[0])}
    tensors = leaves(values)
    gradient = gradients(call(model, "eval", tensors)[0].sum(), tensors)[name]
    near, far = (call(model, "eval", values | {name: values[name] + k * step}) for k in (1, 2))
    difference = (far[0] - near[0]).sum() / step
    assert abs(difference) > 1e-3
    assert gradient == pytest.approx(difference, rel=1e-3)


@every_model
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_gradients_are_finite_at_every_extreme(model, dtype, rng):
    for method in METHODS[: 4 if model is MODELS["cook_torrance"] else 3]:
        tensors = leaves(extremes(rng, model, method, 30 if method == "albedo" else 500), dtype)
        results = call(model, method, tensors)
        assert all(x.isfinite().all() for x in results)
        found = gradients(sum(x.sum() for x in results), tensors)
        assert [name for name, x in found.items() if not np.isfinite(x).all()] == []


def test_an_overflow_in_one_element_leaves_the_others_their_gradient(rng):
    n, v, l, tangent = (x.astype(np.float32) for x in arguments(rng, "eval").values())

    def gradient(n, v, l, tangent):
        roughness = torch.tensor(0.02, requires_grad=True)
        model = pbrpy.Material(roughness=roughness, anisotropy=0.5)
        model.eval(n, v, l, tangent=tangent).sum().backward()
        return roughness.grad.item()

    # With no normal, the half vector is so long that its square overflows.
    n[0], v[0], l[0] = 0, (1, 0, 0), (0, 1, 0)
    assert gradient(n, v, l, tangent) == pytest.approx(gradient(n[1:], v[1:], l[1:], tangent[1:]))
    assert gradient(n, v, l, tangent) != 0


def test_directions_of_any_length_and_nan_behave_as_in_the_kernels():
    model, lengths = MODELS["cook_torrance"], np.float32([[1], [1e-30], [1e30], [0], [np.nan]])
    v, l = np.float32([0.6, 0, 0.8]) * lengths, (0, 0.6, 0.8)
    f = model.eval((0, 0, 1), torch.tensor(v, requires_grad=True), l).detach()
    np.testing.assert_allclose(f, model.eval((0, 0, 1), v, l), rtol=1e-5)


def test_a_long_integral_in_chunks_equals_it_whole(monkeypatch):
    def integrate():
        roughness = torch.tensor([[0.3], [0.6]], requires_grad=True)
        n_dot_v = torch.tensor([0.2, 0.5, 0.9], requires_grad=True)
        albedo = pbrpy.CookTorrance(roughness=roughness).albedo(n_dot_v)
        return albedo, *torch.autograd.grad(albedo.sum(), (roughness, n_dot_v))

    whole = integrate()
    monkeypatch.setattr(with_torch, "CHUNK", 4 * 6144)
    torch.testing.assert_close(integrate(), whole, rtol=1e-3, atol=1e-5)


def test_second_derivatives_match_differences(rng):
    n, v, l = (torch.tensor(x) for x in list(arguments(rng, "eval", 4).values())[:3])
    roughness = torch.tensor(0.4, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradgradcheck(
        lambda r: pbrpy.CookTorrance(roughness=r).eval(n, v, l), (roughness,)
    )
