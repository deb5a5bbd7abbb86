"""`shade`, against `render` at the same points and against `eval`."""

import numpy as np
import pytest

import pbrpy
from tests.rendering.gbuffer import LIGHTS, SCENE, sphere_points

MODELS = {
    "paint": pbrpy.Material("#a01010", roughness=0.3, clearcoat=1, clearcoat_roughness=0.2),
    "glowing": pbrpy.Material(emissive=0.2, opacity=0.5, occlusion=0.7, sheen_color=0.4),
    "glass": pbrpy.Material(1, 0, 0.3, transmission=1, thickness=2, dispersion=5),
    "openpbr": pbrpy.OpenPBR(base_metalness=1),
    "phong": pbrpy.Phong(),
}
UP = (0, 0, 1)


@pytest.fixture(scope="module")
def sphere():
    return sphere_points()


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
@pytest.mark.parametrize(
    "lighting",
    [{}, {"lights": LIGHTS, "ambient": 0.1}, {"environment": "outdoor", "samples": 600}],
    ids=["studio", "lights", "sampled"],
)
def test_it_equals_a_render(model, lighting, sphere):
    covered, points = sphere
    expected = pbrpy.render(model, **SCENE, **lighting)[covered][:, :3]
    assert expected.mean() > 0.01
    np.testing.assert_allclose(pbrpy.shade(model, **points, **lighting), expected, 2e-3, 1e-4)


@pytest.mark.parametrize("samples", [None, 600])
def test_each_point_has_its_own_parameters(samples, sphere, backend, rng):
    covered, points = sphere
    choice = rng.integers(3, size=covered.sum())
    values = {"base_color": rng.random((3, 3)), "roughness": np.array([0.2, 0.5, 0.8])}
    sky = pbrpy.Environment("outdoor", rotation=40, intensity=2)
    lighting = {"lights": LIGHTS, "environment": sky, "samples": samples}
    stack = pbrpy.render(pbrpy.CookTorrance(metallic=0.5, **values), **SCENE, **lighting)
    model = pbrpy.CookTorrance(metallic=0.5, **{name: x[choice] for name, x in values.items()})
    radiance = pbrpy.shade(model, **points, **lighting, backend=backend)
    np.testing.assert_allclose(radiance, stack[choice, *covered.nonzero(), :3], 2e-3, 1e-4)


def test_a_light_gives_f_times_the_cosine(instruction_set, rng):
    n, v, tangent = rng.normal(size=(3, 301, 3))
    roughness = rng.uniform(0.2, 1, (2, 1))
    model = pbrpy.Material(roughness=roughness, metallic=rng.random(301), anisotropy=0.6)
    l = np.array([0.6, 0, 0.8])
    radiance = pbrpy.shade(model, n, v, tangent=tangent, lights=pbrpy.DirectionalLight(l, 2.0))
    cosine = pbrpy.directions.normalize(n) @ l
    expected = 2 * model.eval(n, v, l, tangent=tangent) * cosine[:, None]
    assert (radiance.dtype, radiance.shape) == (np.float32, (2, 301, 3))
    np.testing.assert_allclose(radiance, expected, 1e-3, 1e-6)


def test_your_own_models_shade_too(sphere):
    source = "vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) { return vec3(0.2); }"
    function = pbrpy.Function(lambda n, v, l: np.full(n.shape, 0.2))
    expected = pbrpy.shade(pbrpy.Lambert(0.2 * np.pi), **sphere[1], lights=LIGHTS)
    for model in pbrpy.Shader(source), function:
        radiance = pbrpy.shade(model, **sphere[1], lights=LIGHTS)
        np.testing.assert_allclose(radiance, expected, 1e-4, 1e-6)


def test_the_background_is_black_and_nan_stays_in_its_place(backend):
    n, out = [UP, (0, 0, 0), (0, 0, -1), (np.nan, 0, 1)], np.empty((4, 3))
    model = pbrpy.Lambert(0.5, emissive=0.25)
    assert pbrpy.shade(model, n, UP, environment="white", out=out, backend=backend) is out
    np.testing.assert_allclose(out, np.outer([0.75, 0, 0, np.nan], [1, 1, 1]), 1e-3)
    assert pbrpy.shade(model, np.empty((0, 3)), UP, backend=backend).shape == (0, 3)


def test_errors_name_their_cause():
    model, image = pbrpy.Material(), np.ones((4, 5, 3))
    for message, attempt in {
        "must be a pbrpy model": lambda: pbrpy.shade("gold", UP, UP),
        "needs position=": lambda: pbrpy.shade(model, UP, UP, lights=pbrpy.PointLight(UP)),
        "position has shape": lambda: pbrpy.shade(model, UP, UP, position=(0, 0)),
        r"n \(4, 5\), v \(4,\)": lambda: pbrpy.shade(model, image, np.ones((4, 3))),
        "Texture in base_color": lambda: pbrpy.shade(pbrpy.Material(pbrpy.Texture(image)), UP, UP),
        r"metallic\[\.\.\., 0\]": lambda: pbrpy.shade(pbrpy.Material(1, image[..., :1]), image, UP),
    }.items():
        with pytest.raises((TypeError, ValueError), match=message):
            attempt()
