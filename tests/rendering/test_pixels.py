"""Renders against the oracle's ray cast, and the two backends against each other."""

import numpy as np
import pytest

import pbrpy
from tests.oracle import Spec, display, inputs, raycast
from tests.oracle.raycast import Camera, DirectionalLight, PointLight, SpotLight

PLASTIC = Spec(base_color=(0.8, 0.4, 0.2), metallic=0.25, roughness=0.4)
WHITE = Spec("Lambert", base_color=1.0)
LIGHTS = (
    DirectionalLight((1, 2, 1.5), 2.5, (1, 0.9, 0.7)),
    PointLight((-3, 0.5, 2), 12, (0.4, 0.6, 1)),
    SpotLight((0.5, -3, 2), 20, target=(0.2, 0, 0.5), inner_angle=5, outer_angle=20),
)
CAMERAS = {
    "default": Camera(),
    "oblique": Camera((3, 2, -1.5), target=(0.2, -0.3, 0.1), fov=42),
    "rolled": Camera(up=(2, 1, 0.5)),
    "overhead": Camera((0, 5, 0), up=(0, 0, -1), fov=28),
    "close and wide": Camera((0, 0.2, 1.2), fov=130),
    "telephoto": Camera((10, 20, 200), fov=0.7),
    "sphere off the edge": Camera(target=(1.2, 0.8, 0)),
    "orthographic": Camera(height=2.3),
    "orthographic oblique": Camera((2, 1, 2), target=(0, 0.4, 0), up=(0, 1, 1), height=3),
    "orthographic far": Camera((0, 300, 1000), height=2.2),
}


def rendered(spec, backend, *, size, camera=CAMERAS["default"], lights=LIGHTS, **options):
    image = pbrpy.render(
        spec.build(),
        size=size,
        camera=camera.build(),
        lights=[light.build() for light in lights],
        antialias=False,
        backend=backend,
        **options,
    )
    assert image.dtype == np.float32
    assert np.isfinite(image).all()
    return image


def both(spec, backend, **scene):
    """(pbrpy's image, the oracle's picture) of one scene."""
    scene = {"size": 64, "camera": CAMERAS["default"], "lights": LIGHTS, **scene}
    return rendered(spec, backend, **scene), raycast.render(spec, **scene)


def check(spec, backend, **scene):
    image, picture = both(spec, backend, **scene)
    picture.assert_matches(image)
    return image


def test_each_instruction_set(instruction_set):
    check(PLASTIC, "cpu", size=(131, 97))


@pytest.mark.parametrize("camera", CAMERAS)
def test_cameras(backend, camera):
    check(PLASTIC, backend, size=(72, 56), camera=CAMERAS[camera])


@pytest.mark.parametrize("size", [1, 2, (1, 33), (33, 1), (17, 65), (257, 19), (300, 301)], ids=str)
def test_sizes(backend, size):
    check(PLASTIC, backend, size=size)


@pytest.mark.parametrize("height", [None, 3])
def test_a_sphere_behind_the_camera_is_not_seen(backend, height):
    camera = pbrpy.Camera(target=(0, 0, 9), height=height)
    assert not pbrpy.render(PLASTIC.build(), size=16, camera=camera, backend=backend).any()


@pytest.mark.parametrize(
    "light",
    [
        DirectionalLight((0, 0, 1)),
        DirectionalLight((50, -20, -10), 4, (0, 1, 0.5)),
        PointLight((0, 3, 2), 20),
        PointLight((0.3, 0.2, 1.1), 0.1),
        PointLight((0, 3, 2), 2, falloff=False),
        PointLight((0, 1, 2), 5, range=1.8),
        PointLight((0, 1, 2), 2, falloff=False, range=1.8),
        SpotLight((0, 0.5, 1.8), 3),
        SpotLight((1, 1, 3), 20, target=(0.3, 0, 1), inner_angle=6, outer_angle=14),
        SpotLight((1, 1, 3), 2, falloff=False, range=2.8, outer_angle=15),
        SpotLight((0, 0, 1.5), 1, target=(1, 0, 1.3), inner_angle=10, outer_angle=90),
    ],
    ids=repr,
)
def test_lights(backend, light):
    assert check(PLASTIC, backend, lights=[light])[..., :3].max() > 0.01


def test_a_spot_with_a_hard_edge(backend):
    light = SpotLight((0, 0, 3), 5, inner_angle=9.9, outer_angle=10)
    image, picture = both(WHITE, backend, lights=[light])
    # glTF makes the edge 0.001 wide in the cosine, of which float32 resolves a ten-thousandth.
    np.testing.assert_allclose(image[picture.facing], picture.pixels[picture.facing], atol=5e-4)


@pytest.mark.parametrize("position", [(0, 0, 0), (0, 0, 1), (0, 0, 4), (0, 0, -4), (0, 0, 1e9)])
def test_a_light_in_an_awkward_place_gives_finite_pixels(backend, position):
    lights = [pbrpy.PointLight(position)]
    image = pbrpy.render(pbrpy.CookTorrance(roughness=0), size=33, lights=lights, backend=backend)
    assert np.isfinite(image).all()
    assert (image >= 0).all()


def test_up_is_the_top_and_x_is_to_the_right(backend):
    lights = [
        DirectionalLight((1, 0, 0), color=(1, 0, 0)),
        DirectionalLight((0, 1, 0), color=(0, 1, 0)),
    ]
    image, _ = both(WHITE, backend, lights=lights)
    red, green = image[..., 0], image[..., 1]
    assert red[:, 32:].any()
    assert not red[:, :32].any()
    assert green[:32].any()
    assert not green[32:].any()


@pytest.mark.parametrize(
    "light",
    [
        DirectionalLight((0, 0, 1), np.pi),
        PointLight((0, 0, 3), 4 * np.pi),
        SpotLight((0, 0, 6), 25 * np.pi),
    ],
    ids=repr,
)
def test_white_facing_pi_lux_is_one(backend, light):
    image, _ = both(WHITE, backend, size=5, lights=[light])
    np.testing.assert_allclose(image[2, 2], 1, rtol=1e-5)


def test_many_lights_of_every_kind(backend, rng):
    positions = (rng.normal(size=(300, 3)) + np.array([0, 0, 6])).tolist()
    kinds = [DirectionalLight, PointLight, SpotLight] * 100
    lights = [
        kind(tuple(position), rng.random(), tuple(rng.random(3)))
        for kind, position in zip(kinds, positions, strict=True)
    ]
    check(PLASTIC, backend, size=12, lights=lights)


def test_the_most_lights_allowed_all_count(backend):
    spec = Spec(distribution="beckmann", fresnel="exact", diffuse="eon")
    first, last = (PointLight((x, 1, 3), 1e-3) for x in (-2, 2))
    image = pbrpy.render(
        spec.build(),
        size=8,
        lights=[first.build()] * 4096 + [last.build()] * 4096,
        antialias=False,
        backend=backend,
    )
    picture = raycast.render(spec, size=8, camera=Camera(), lights=[first, last], exposure=12)
    picture.assert_matches(image)


@pytest.mark.parametrize("lights", [(), LIGHTS], ids=["unlit", "lit"])
@pytest.mark.parametrize(("ambient", "exposure"), [(0, 0), (0.25, -1.5), ((0.1, 0.2, 3), 2)])
def test_ambient_emissive_and_exposure(backend, lights, ambient, exposure):
    spec = PLASTIC.replace(emissive=(0, 4, 0.5))
    check(spec, backend, lights=lights, ambient=ambient, exposure=exposure)


def test_colour_strings_of_lights_are_srgb(backend):
    lights = [pbrpy.DirectionalLight((0, 0, 1), np.pi, "#ff8000")]
    image = pbrpy.render(WHITE.build(), size=5, lights=lights, ambient="#000040", backend=backend)
    expected = display.decode_srgb(np.array([255, 128, 64]) / 255)
    np.testing.assert_allclose(image[2, 2, :3], expected, rtol=1e-5)


SHOWN = (
    *inputs.CLASSES,
    *(PLASTIC.replace(roughness=roughness) for roughness in (0, 0.05, 0.15, 1)),
    Spec(distribution="beckmann", masking="v_cavity", diffuse="burley", roughness=0.2),
    Spec(distribution="beckmann", fresnel="exact", diffuse="eon", metallic=0.5, ior=1.8),
    Spec(distribution="blinn_phong", masking="smith_separable", balance=0.5, roughness=0.2),
    Spec(masking="schlick_direct", fresnel="spherical_gaussian", balance="none", f0=0.1),
    Spec(fresnel="exact", metallic=1, eta=(0.2, 0.4, 1.4), k=(3.4, 2.3, 1.8)),
    Spec(distribution=None, masking=None, fresnel=None, diffuse=None),
)


@pytest.mark.parametrize("spec", SHOWN, ids=str)
def test_both_backends_match_the_ray_cast_and_each_other(spec):
    (cpu, picture), gl = both(spec, "cpu", size=96), rendered(spec, "gl", size=96)
    picture.assert_matches(cpu)
    picture.assert_matches(gl)
    picture.assert_matches(gl, other=cpu)
    levels = np.abs(pbrpy.to_display(cpu).astype(int) - pbrpy.to_display(gl))
    assert levels[picture.facing].max() <= 1


@pytest.mark.parametrize("varied", ["roughness", "emissive"])
@pytest.mark.parametrize(
    "scene",
    [
        {},
        {"shape": "torus", "samples": 4},
        {"background": "environment", "shadow": True},
        {"camera": pbrpy.Camera((0.3, 0.5, 1.8))},
    ],
    ids=["framed", "integrated", "backdrop", "close"],
)
def test_each_image_of_a_stack_is_its_own_render(backend, scene, varied):
    values = np.linspace(0.2, 0.9, 7)
    values = values if varied == "roughness" else values[:, None].repeat(3, 1)
    scene = {"size": (23, 300), "backend": backend, **scene}  # GL draws three at a time.
    stack = pbrpy.render(pbrpy.Material(metallic=0.5, **{varied: values}), **scene)
    for image, value in zip(stack, values, strict=True):
        alone = pbrpy.render(pbrpy.Material(metallic=0.5, **{varied: value}), **scene)
        np.testing.assert_allclose(image, alone, rtol=1e-4, atol=1e-5)


def test_array_parameters_give_a_stack(backend):
    colors, roughness = np.array([(1, 0.5, 0.2), (0.1, 0.3, 0.9)]), np.array([0.2, 0.5, 1])
    model = pbrpy.CookTorrance(colors[:, None], 0.5, roughness, emissive=roughness[:, None])
    scene = {"size": (40, 30), "ambient": 0.1}
    stack = pbrpy.render(
        model, lights=[light.build() for light in LIGHTS], antialias=False, backend=backend, **scene
    )
    assert stack.shape == (2, 3, 30, 40, 4)
    for i, j in np.ndindex(model.shape):
        spec = Spec(
            base_color=colors[i], metallic=0.5, roughness=roughness[j], emissive=roughness[j]
        )
        raycast.render(spec, camera=Camera(), lights=LIGHTS, **scene).assert_matches(stack[i, j])
