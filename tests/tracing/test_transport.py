"""Traced pictures against closed forms."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pbrpy
from tests.tracing.scenes import box, ceiling, floor

DOWN = pbrpy.Camera((0, 0.5, 0), up=(0, 0, -1), height=1e-3)
SUN = pbrpy.DirectionalLight((0, 1, 0), math.pi)
FURNACE = {"environment": "white", "background": "environment", "bounces": 400, "size": 8}


def middle(subject, samples=256, **options):
    return pbrpy.render(subject, size=1, samples=samples, **{"camera": DOWN} | options)[0, 0]


def bumps(rng):
    slopes = rng.normal(0, 0.4, (8, 8, 2))
    normals = np.dstack([slopes, np.ones((8, 8))])
    return pbrpy.Texture(0.5 + 0.5 * normals / np.linalg.norm(normals, axis=-1, keepdims=True))


@pytest.mark.parametrize("shape", ["sphere", "plane", "cube", "cylinder", "torus", "shader_ball"])
def test_white_of_any_shape_vanishes_in_the_furnace(shape, instruction_set):
    assert_allclose(pbrpy.render(pbrpy.Lambert(1), shape=shape, samples=16, **FURNACE), 1, 1e-3)


@pytest.mark.parametrize(
    "make",
    [
        lambda _: pbrpy.Material(1.0, 1.0, 0.6),
        lambda _: pbrpy.Material(1.0, 0.0, 0.3, clearcoat=1.0),
        lambda rng: pbrpy.Material(1.0, 0.0, 0.5, normal=bumps(rng), opacity=0.6),
        lambda _: pbrpy.Material(1.0, 0.0, 0.4, transmission=1.0),
        lambda _: pbrpy.Material(1.0, 0.0, 0.4, transmission=1.0, thickness=1.0),
        lambda _: pbrpy.Material(1.0, 0.0, 0.0, transmission=1.0, thickness=1.0, dispersion=5.0),
        lambda _: pbrpy.Dielectric(1.5, 0.0),
        lambda _: pbrpy.OpenPBR(
            base_color=1.0, subsurface_weight=0.7, subsurface_color=1.0, subsurface_radius=0.3
        ),
        lambda _: pbrpy.OpenPBR(
            transmission_weight=1.0, transmission_depth=0.5, transmission_scatter=(1, 1, 1)
        ),
    ],
    ids=["metal", "coat", "bumps", "wall", "glass", "prism", "smooth", "subsurface", "medium"],
)
def test_white_of_any_kind_vanishes_in_the_furnace(make, rng):
    image = pbrpy.render(make(rng), shape="shader_ball", samples=1024, **FURNACE)
    assert_allclose(image.mean((0, 1)), 1, 0.01)
    assert_allclose(image[..., :3].mean(-1), 1, 0.06)


@pytest.mark.parametrize("bounces", [0, 1, 5])
def test_a_glowing_room_sums_a_geometric_series(bounces, instruction_set):
    room = pbrpy.Mesh(*box((0, 0, 0), [1, 1, 1]))
    light = middle(pbrpy.Lambert(0.5, emissive=1.0), 4096, shape=room, lights=[], bounces=bounces)
    assert_allclose(light[:3], 2 - 0.5 ** (bounces + 1), 5e-3)


def test_a_square_emitter_lights_by_its_form_factor_and_its_texture(backend):
    half_lit = pbrpy.Texture(np.array([[[0.0] * 3, [2.0] * 3]]), filter="nearest")
    lamp = ceiling(1, 1)
    lamp = pbrpy.Mesh(lamp.positions, lamp.triangles, uvs=lamp.positions[:, ::2] / 2 + 0.5)
    glow = pbrpy.Material(0.0, specular=0.0, emissive=half_lit, emissive_strength=3.0)
    scene = pbrpy.Scene([(floor(0, 1), pbrpy.Lambert(1)), (lamp, glow)])
    options = {"lights": [], "bounces": 0, "camera": DOWN, "size": 8, "samples": 32}
    form_factor = 4 / math.pi * math.atan(0.5**0.5) * 0.5**0.5
    assert_allclose(
        pbrpy.render(scene, backend=backend, **options)[..., :3].mean(), 3 * form_factor, 0.01
    )


@pytest.mark.parametrize("opacity", [1.0, 0.25])
def test_shadows_pass_through_opacity(opacity):
    veil = pbrpy.Material(0.0, specular=0.0, opacity=opacity)
    parts = [(floor(0, 1), pbrpy.Lambert(0.5)), (floor(1, 1), veil), (floor(2, 1), veil)]
    light = middle(pbrpy.Scene(parts), lights=SUN, bounces=0)
    assert_allclose(light, [0.5 * (1 - opacity) ** 2] * 3 + [1], 1e-5)


def test_a_lamp_is_not_hidden_by_what_lies_beyond_it():
    scene = pbrpy.Scene([(floor(0, 3), pbrpy.Lambert(1)), (floor(3, 3), pbrpy.Lambert(0))])
    lamps = [pbrpy.PointLight((0, 2, 0), 4 * math.pi), pbrpy.PointLight((0, 4, 0), 16 * math.pi)]
    assert_allclose(middle(scene, 1024, lights=lamps, bounces=0)[:3], 1, 5e-3)


@pytest.mark.parametrize("scale", [1, 50])
def test_a_slab_absorbs_and_reflects_as_fresnel_and_beer_say(scale):
    color, depth = np.array([0.9, 0.5, 0.2]), 0.4
    glass = pbrpy.Material(
        *(1.0, 0.0, 0.0),
        transmission=1.0,
        thickness=1e-3,
        attenuation_color=color,
        attenuation_distance=0.2 * scale,
    )
    parts = [
        (pbrpy.Mesh(*box((0, 0, 0), [scale, scale * depth / 2, scale])), glass),
        (floor(-scale, scale), pbrpy.Lambert(0, emissive=1.0)),
    ]
    camera = pbrpy.Camera((0, scale, 0), up=(0, 0, -1), height=1e-3)
    light = middle(pbrpy.Scene(parts), 4096, lights=[], bounces=20, camera=camera)
    left, reflectance = color ** (depth / 0.2), 0.04
    assert_allclose(
        light[:3], (1 - reflectance) ** 2 * left / (1 - (reflectance * left) ** 2), 0.01
    )


def test_an_emitter_inside_glass_is_dimmed_by_the_square_of_the_index():
    parts = [
        (pbrpy.Mesh(*box((0, 0, 0), [1, 0.2, 1])), pbrpy.Dielectric(1.5, 0.0)),
        (floor(0, 0.5), pbrpy.Lambert(0, emissive=1.0)),
    ]
    assert_allclose(middle(pbrpy.Scene(parts), lights=[], bounces=4)[:3], 0.96 / 1.5**2, 0.01)


def test_a_prism_bends_blue_more_than_red():
    """A narrow emitter lies where Snell's law sends one channel through a tilted face."""
    iors = 1.5 + 0.025 * 20 * 0.5 * np.array([-1, 0, 1])
    glass = pbrpy.Material(1.0, 0.0, 0.0, transmission=1.0, thickness=1.0, dispersion=20.0)
    camera = pbrpy.Camera((-1, 1, 0), height=1e-3)
    for channel, ior in enumerate(iors):
        place = np.eye(4)
        place[0, 3] = math.tan(math.asin(0.5**0.5 / ior))
        parts = [(floor(0, 1), glass), (floor(-1, 0.02), pbrpy.Lambert(0, emissive=1.0), place)]
        light = middle(pbrpy.Scene(parts), lights=[], bounces=2, camera=camera)[:3]
        assert_allclose(light, np.eye(3)[channel] * 0.92 / ior**2, 0.08)


def test_a_deep_subsurface_has_its_colour():
    color = (0.8, 0.5, 0.2)
    skin = pbrpy.OpenPBR(
        specular_weight=0.0, subsurface_weight=1.0, subsurface_color=color, subsurface_radius=0.01
    )
    camera = pbrpy.Camera((0, 0, 3), height=0.1)
    light = middle(skin, 1 << 14, shape="cube", camera=camera, environment="white", bounces=0)
    assert_allclose(light[:3], color, atol=0.02)


def test_the_ground_shows_what_a_ball_hides_of_the_sky():
    """From a point at a distance d, a ball of radius 1 that rests on the ground hides 1 / d³."""
    camera = pbrpy.Camera((1.5, 5, 0), (1.5, 0, 0), (0, 0, -1), height=1e-3)
    options = {"camera": camera, "shadow": True, "background": 1.0, "bounces": 2}
    light = middle(pbrpy.Lambert(1), 4096, environment="white", **options)
    assert_allclose(light[:3], 1 - math.hypot(1.5, 1) ** -3, 5e-3)
    slanted = [pbrpy.DirectionalLight((-1.5, 1, 0)), pbrpy.DirectionalLight((1.5, 1, 0), 3)]
    assert_allclose(middle(pbrpy.Lambert(1), 1024, lights=slanted, **options)[:3], 0.75, 5e-3)
    assert (middle(pbrpy.Lambert(1), lights=SUN, **options) == 1).all()


def test_the_camera_sees_through_the_back_of_a_single_sided_part():
    lid = pbrpy.Part(ceiling(0.2, 1), pbrpy.Lambert(0, emissive=(1, 0, 0)), double_sided=False)
    scene = pbrpy.Scene([lid, (floor(0, 1), pbrpy.Lambert(0, emissive=(0, 1, 0)))])
    assert_allclose(middle(scene, lights=[], bounces=0), (0, 1, 0, 1))


@pytest.mark.parametrize("shape", ["sphere", "plane", "cube", "cylinder"])
def test_a_convex_shape_looks_as_it_does_untraced(shape, rng):
    model = pbrpy.Material(pbrpy.Texture(rng.random((3, 3, 3))), 0.3, 0.6, normal=bumps(rng))
    model = model.replace(normal=model.normal.replace(factor=0.3))
    options = {"shape": shape, "size": 48, "antialias": False, "exposure": 1}
    options["lights"] = pbrpy.DirectionalLight((0.3, 0.3, 1))
    traced, plain = (
        pbrpy.render(model, bounces=0, samples=1, **options),
        pbrpy.render(model, **options),
    )
    assert np.abs(traced - plain).sum() < 0.01 * plain.sum()


def test_an_environment_lights_as_it_does_untraced():
    sky = pbrpy.Environment("outdoor", rotation=70, intensity=0.5)
    options = {
        "environment": sky,
        "size": 12,
        "antialias": False,
        "samples": 2048,
        "turntable": [40],
    }
    model = pbrpy.Material("#c08040", 0.5, 0.5)
    traced, plain = pbrpy.render(model, bounces=0, **options), pbrpy.render(model, **options)
    assert np.abs(traced - plain)[..., :3].sum() < 0.01 * plain[..., :3].sum()


def test_the_lobes_add_up_to_the_picture():
    options = {"shape": "torus", "size": 8, "bounces": 3, "samples": 256}
    diffuse, specular, whole = (
        pbrpy.render(pbrpy.Material("#c04020", 0.2), output=output, **options)[..., :3].mean((0, 1))
        for output in ("diffuse", "specular", None)
    )
    assert_allclose(diffuse + specular, whole, 0.01)
    assert (specular > 0.02 * whole).all()
