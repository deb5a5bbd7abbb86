"""`shade` on tensors, with its gradients by the lights and the environment."""

import jax
import numpy as np
import pytest
import torch

import pbrpy
from tests.rendering.gbuffer import LIGHTS, SCENE, sphere_points
from tests.tensors.cases import COLOR, MODELS

pytestmark = pytest.mark.unsanitized

COVERED, POINTS = sphere_points()
PAINT = pbrpy.CookTorrance(COLOR, 0.3, 0.4)


@pytest.fixture
def sky(rng):
    image = rng.uniform(0.2, 1, (4, 8, 3))
    image[1, 6] = 30, 20, 10
    return image


def leaf(value, dtype=torch.float64):
    return torch.tensor(value, dtype=dtype, requires_grad=True)


@pytest.mark.parametrize("name", ["phong", "cook_torrance", "dielectric", "glass", "openpbr"])
def test_it_equals_a_render_with_samples(name, sky):
    model = MODELS[name]
    if model._reads_tangent:
        isotropic = {"anisotropy", "specular_roughness_anisotropy"} & model.parameters.keys()
        model = model.replace(**dict.fromkeys(isotropic, 0.0))
    lighting = {"lights": LIGHTS, "samples": 16, "ambient": 0.1}
    environment = pbrpy.Environment(sky, rotation=30, intensity=0.5)
    expected = pbrpy.render(model, **SCENE, **lighting, environment=environment)[COVERED][:, :3]
    for texels in leaf(sky, torch.float32), torch.tensor(sky, dtype=torch.float32):
        environment = pbrpy.Environment(texels, rotation=30, intensity=0.5)
        radiance = pbrpy.shade(model, **POINTS, **lighting, environment=environment)
        assert radiance.requires_grad == texels.requires_grad
        np.testing.assert_allclose(radiance.detach(), expected, 2e-3, 1e-4)


def test_tensors_take_256_samples_with_or_without_a_gradient():
    expected = pbrpy.shade(PAINT, **POINTS, samples=256)
    for wanted in False, True:
        roughness = torch.tensor(0.4, requires_grad=wanted)
        radiance = pbrpy.shade(PAINT.replace(roughness=roughness), **POINTS)
        np.testing.assert_allclose(radiance.detach(), expected, 2e-3, 1e-4)


def test_gradients_by_the_points_the_material_and_the_lights_match_differences(sky):
    def shade(n, position, roughness, toward, place, target, intensity, color, rotation, ambient):
        lights = [
            pbrpy.SpotLight(place, target, 9 * intensity, color, outer_angle=30),
            pbrpy.DirectionalLight(toward, intensity, color),
            *LIGHTS,
        ]
        environment = pbrpy.Environment(sky).replace(rotation=rotation, intensity=intensity)
        lighting = {"lights": lights, "environment": environment, "ambient": ambient, "samples": 12}
        model = PAINT.replace(roughness=roughness)
        return pbrpy.shade(model, n, (0, 0, 1), position=position, **lighting)

    n = POINTS["n"][::13]
    values = n, n, 0.4, (1, 2, 3), (1, 1, 4), (0.1, 0, 0), 0.7, COLOR, 25.0, 0.1
    leaves = tuple(map(leaf, values))
    assert all(x.any() for x in torch.autograd.grad(shade(*leaves).sum(), leaves))
    assert torch.autograd.gradcheck(shade, leaves, fast_mode=True)


def test_the_gradient_by_a_texel_is_its_share_of_the_light(sky):
    """Light is linear in the texels, so a render under some of them alone gives their gradient."""
    texels = leaf(sky)
    total = pbrpy.shade(PAINT, **POINTS, environment=texels, samples=1024).sum()
    total.backward()
    assert (texels.grad >= 0).all()
    assert (texels.grad * texels).sum().item() == pytest.approx(total.item(), rel=1e-9)
    for part in np.s_[1, 6], np.s_[2:, :2], np.s_[0]:
        alone = np.zeros_like(sky)
        alone[part] = 1
        expected = pbrpy.shade(PAINT, **POINTS, environment=alone, samples=8192).sum()
        assert texels.grad[part].sum().item() == pytest.approx(expected, rel=0.05)


def test_a_black_environment_and_a_background_have_gradients():
    texels, n = leaf(np.zeros((2, 4, 3))), leaf([(0, 0, 1), (0, 0, 0), (0, 0, -1)])
    radiance = pbrpy.shade(pbrpy.Lambert(0.5), n, (0, 0, 1), environment=texels, samples=32)
    radiance.sum().backward()
    assert texels.grad.sum().item() == pytest.approx(1.5, rel=1e-5)
    assert not n.grad.any()


def test_a_uint8_environment_is_srgb(rng):
    image = rng.integers(0, 256, (4, 8, 3), np.uint8)
    points = POINTS | {"n": leaf(POINTS["n"], torch.float32), "samples": 16}
    radiance = pbrpy.shade(PAINT, **points, environment=torch.tensor(image)).detach()
    expected = pbrpy.shade(PAINT, **POINTS, environment=image, samples=16)
    np.testing.assert_allclose(radiance, expected, 2e-3, 1e-4)


def test_a_render_takes_the_tensors_present_values(sky):
    texels, intensity = leaf(sky), leaf(1.0)
    lighting = {
        "environment": pbrpy.Environment(texels),
        "lights": pbrpy.DirectionalLight((0, 0, 1), intensity),
    }
    before = pbrpy.render(PAINT, **SCENE, **lighting)[..., :3]
    with torch.no_grad():
        texels *= 2
        intensity *= 2
    np.testing.assert_allclose(pbrpy.render(PAINT, **SCENE, **lighting)[..., :3], 2 * before, 1e-3)


def test_bad_lighting_gets_an_error():
    for message, lighting in {
        "toward must not be zero": {"lights": pbrpy.DirectionalLight(leaf([0, 0, 0]))},
        "intensity must be from 0": {"lights": pbrpy.DirectionalLight((0, 0, 1), leaf(-1))},
        r"shape \(H, W, 3\)": {"environment": leaf(np.ones((3, 8, 16)))},
        "not nan": {"environment": leaf(np.full((4, 8, 3), np.nan))},
    }.items():
        with pytest.raises(ValueError, match=message):
            pbrpy.shade(PAINT, **POINTS, **lighting)


def test_it_compiles_and_maps_in_both_libraries(sky):
    sky, n = sky.astype(np.float32), POINTS["n"][::9].astype(np.float32)

    def total(texels, toward, n):
        lights = [pbrpy.DirectionalLight(toward, 2.0), LIGHTS[1]]
        model = pbrpy.Lambert(COLOR)
        return pbrpy.shade(model, n, (0, 0, 1), lights=lights, environment=texels, samples=12).sum()

    tensors = [torch.tensor(x, requires_grad=True) for x in (sky, np.float32([1, 2, 3]), n)]
    expected = torch.autograd.grad(total(*tensors), tensors)
    compiled = torch.compile(total, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(torch.autograd.grad(compiled(*tensors), tensors), expected)
    skies = torch.stack([tensors[0], tensors[0].flip(0)])
    mapped = torch.vmap(total, (0, None, None))(skies, *tensors[1:])
    torch.testing.assert_close(mapped, torch.stack([total(x, *tensors[1:]) for x in skies]))
    found = jax.jit(jax.grad(total, (0, 1, 2)))(*(x.detach().numpy() for x in tensors))
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, 1e-3, 1e-5)
