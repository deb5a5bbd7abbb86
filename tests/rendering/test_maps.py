"""Textures on shapes. The plane fills these pictures, so a pixel's centre is its UV."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import map_coordinates

import pbrpy
from pbrpy import Material, Texture
from pbrpy.rendering import materials, textures
from tests.oracle import display, material, shapes
from tests.oracle.models import unit

FLAT = {"shape": "plane", "camera": pbrpy.Camera(height=2), "antialias": False}
LAMP = pbrpy.DirectionalLight((0.3, 0.4, 1), 3)
EVERYTHING = (
    material.BASE
    | material.LAYERS["everything"]
    | {
        "emissive": (0.25, 0.5, 0.125),
        "emissive_strength": 0.5,
        "thickness": 1.5,
        "attenuation_color": (0.5, 0.75, 0.875),
        "attenuation_distance": 2.0,
        "occlusion": 0.75,
        "opacity": 0.875,
        "opacity_cutoff": 0.75,
    }
)


def flat(model, output=None, size=32, **options):
    return pbrpy.render(model, size=size, output=output, **FLAT, **options)


def shown(texture, size=32, **options):
    return flat(Material(texture), "base_color", size, **options)[..., :3]


def uvs(size=32):
    return (np.indices((size, size))[::-1] + 0.5) / size


def sampled(image, u, v, mode="grid-wrap", order=1):
    at = [v * image.shape[0] - 0.5, u * image.shape[1] - 0.5]
    return np.dstack(
        [map_coordinates(c, at, order=order, mode=mode) for c in image.transpose(2, 0, 1)]
    )


def normal_map(direction, **options):
    return Texture(np.full((2, 2, 3), 0.5 + unit(direction) / 2), **options)


def normal_of(**parameters):
    return flat(Material(**parameters), "normal")[..., :3]


@pytest.mark.parametrize("name", EVERYTHING)
def test_each_parameter_takes_the_value_of_its_texel(name):
    """The image's left half is the plain material, and its right half another."""
    left = np.array(EVERYTHING[name], float)
    values = np.stack([left, 0.75 * left if name != "opacity_cutoff" else 1.25 * left])
    texture = Texture(values.reshape(1, 2, -1), filter="nearest")
    lit = {"size": 12, "environment": "studio", "lights": [LAMP]}
    both = flat(Material(**EVERYTHING | {name: texture}), **lit)
    first, second = flat(Material(**EVERYTHING | {name: values}), **lit)
    assert np.abs(first - second).max() > 3e-4
    assert_allclose(both, np.hstack([first[:, :6], second[:, 6:]]), rtol=2e-5, atol=1e-5)


@pytest.mark.parametrize("filter", ["linear", "nearest"])
@pytest.mark.parametrize(
    ("wrap", "mode"), [("repeat", "grid-wrap"), ("clamp", "nearest"), ("mirror", "reflect")]
)
def test_wrap_filter_and_transform(rng, wrap, mode, filter):
    image, angle = rng.random((3, 5, 3)), 0.4
    texture = Texture(
        image, wrap=wrap, filter=filter, scale=(2.5, -1.7), rotation=angle, offset=(-0.6, 1.3)
    )
    # KHR_texture_transform: scale, turn anticlockwise as the image is seen, then offset.
    u, v = uvs() * np.array([2.5, -1.7])[:, None, None]
    u, v = u * np.cos(angle) + v * np.sin(angle) - 0.6, v * np.cos(angle) - u * np.sin(angle) + 1.3
    assert_allclose(shown(texture), sampled(image, u, v, mode, int(filter == "linear")), atol=1e-5)


def test_each_axis_has_its_own_wrap(rng):
    image = rng.random((4, 4, 3))
    u, v = 2 * uvs()
    expected = sampled(image, u, np.clip(v, 0.125, 0.875))
    assert_allclose(shown(Texture(image, wrap=("repeat", "clamp"), scale=2)), expected, atol=1e-5)


def test_colour_is_decoded_before_filtering_and_data_is_not(rng):
    image = rng.integers(0, 256, (4, 4, 3), np.uint8)
    assert_allclose(
        shown(Texture(image)), sampled(display.decode_srgb(image / 255), *uvs()), atol=1e-5
    )
    gloss = Texture(image, channel="g", invert=True, factor=0.5, bias=0.25)
    expected = 0.25 + 0.5 * (1 - sampled(image / 255, *uvs())[..., 1])
    assert_allclose(flat(Material(roughness=gloss), "roughness")[..., 0], expected, atol=1e-5)


@pytest.mark.parametrize("factor", [1, 2, 8])
def test_a_smaller_picture_shows_the_average(rng, factor):
    image = rng.random((16 * factor, 16 * factor, 3))
    assert_allclose(shown(Texture(image), 16), shapes.averaged(image, factor), atol=0.01)


def test_a_4k_map_does_not_sparkle_on_a_small_sphere(rng):
    speckles = Texture(255 * rng.integers(0, 2, (4096, 4096), np.uint8))
    image = pbrpy.render(Material(speckles), size=48, antialias=False, output="base_color")
    assert_allclose(image[image[..., 3] == 1, :3], 0.5, atol=0.02)


def test_bumps_too_fine_to_see_roughen(rng):
    slopes = rng.normal(0, 0.15, (512, 512, 2))
    bumps = Texture(0.5 + unit(np.dstack([slopes, np.ones((512, 512))])) / 2)
    bumpy = flat(Material(1.0, 1.0, 0.1, normal=bumps), size=4, lights=[LAMP])
    # Beckmann's α² is the mean square of the slope.
    rough = Material(1.0, 1.0, (0.1**4 + 2 * 0.15**2) ** 0.25)
    assert_allclose(bumpy, flat(rough, size=4, lights=[LAMP]), rtol=0.05)


def grooves(across, down, **options):
    """A normal map of waves, so many to a tile, whose slopes have a variance of 0.02."""
    u, v = np.meshgrid(*[np.arange(256) / 256] * 2)
    slope = 0.2 * np.sin(2 * np.pi * (across * u + down * v))[..., None]
    normals = slope * unit((across, -down, 0)) + (0, 0, 1)
    return Texture(0.5 + unit(normals) / 2, **options)


@pytest.mark.parametrize(
    ("waves", "turn"), [((64, 0), 0), ((0, 64), 0), ((64, 32), 0), ((64, -32), 0), ((64, 0), 0.5)]
)
def test_grooves_too_fine_to_see_stretch_the_highlight(backend, waves, turn):
    grooved = Material(1.0, 1.0, 0.25, normal=grooves(*waves, rotation=turn))
    long_alpha = (0.25**4 + 2 * 0.02) ** 0.5
    brushed = Material(
        *(1.0, 1.0, 0.25),
        anisotropy=((long_alpha - 0.25**2) / (1 - 0.25**2)) ** 0.5,
        anisotropy_rotation=np.arctan2(-waves[1], waves[0]) - turn,
    )
    for toward in (0.3, 0.1, 1), (-0.2, 0.3, 1):
        scene = {"size": 4, "lights": [pbrpy.DirectionalLight(toward)], "backend": backend}
        assert_allclose(flat(grooved, **scene), flat(brushed, **scene), rtol=0.03)


def test_grooves_stretch_openpbr_too(backend):
    metal = pbrpy.OpenPBR(base_metalness=1, specular_roughness=0.25)
    long_alpha = (0.25**4 + 2 * 0.02) ** 0.5
    brushed = metal.replace(
        specular_roughness=((long_alpha**2 + 0.25**4) / 2) ** 0.25,
        specular_roughness_anisotropy=1 - 0.25**2 / long_alpha,
    )
    grooved, scene = metal.replace(geometry_normal=grooves(64, 0)), {"size": 4, "lights": [LAMP]}
    assert_allclose(flat(grooved, backend=backend, **scene), flat(brushed, **scene), rtol=0.03)


@pytest.mark.parametrize("shape", shapes.NAMES)
@pytest.mark.parametrize(
    "camera",
    [
        None,
        pbrpy.Camera((1.2, 1.2, 1.3), fov=120),
        pbrpy.Camera((0, 0.1, 1.6), (3, 0, 0), fov=140),
        pbrpy.Camera((1, 2, 3), height=2),
    ],
    ids=["default", "close", "in a corner", "orthographic"],
)
def test_leaving_out_fine_levels_changes_no_pixel(monkeypatch, rng, shape, camera):
    image = rng.random((256, 512, 3), np.float32)
    model = Material(Texture(image, scale=(1, 3), rotation=0.5), emissive=Texture(image))
    options = {"shape": shape, "camera": camera, "ambient": 1, "lights": []}
    sizes = 9, 14, 20, 27, 37, (50, 20)
    quick = [pbrpy.render(model, size=size, **options) for size in sizes]
    monkeypatch.setattr(
        materials, "bind_texture", lambda *args, **k: textures.bind_texture(*args[:2], 1e9, **k)
    )
    for size, image in zip(sizes, quick, strict=True):
        assert_allclose(image, pbrpy.render(model, size=size, **options), atol=2e-4)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, (0.3, 0.4, 1)),
        ({"convention": "dx"}, (0.3, -0.4, 1)),
        ({"factor": 2}, (0.6, 0.8, 1)),
        ({"factor": 0}, (0, 0, 1)),
        ({"scale": (-2, 3)}, (-0.3, 0.4, 1)),
        # The image's right is now down the surface, and its top is to the right.
        ({"rotation": np.pi / 2}, (0.4, -0.3, 1)),
        ({"rotation": np.pi / 2, "scale": (-1, 1)}, (-0.4, -0.3, 1)),
    ],
    ids=str,
)
def test_a_normal_map(options, expected):
    normals = normal_of(normal=normal_map((0.3, 0.4, 1), **options))
    assert_allclose(normals, np.broadcast_to(unit(expected), normals.shape), atol=1e-4)


@pytest.mark.parametrize(
    "options", [{}, {"rotation": 0.7}, {"scale": (-1, 1), "rotation": 2.0}], ids=str
)
def test_a_height_map_tilts_by_its_slope(options):
    u, v = 2 * np.pi * uvs(64)
    waves = Texture(0.5 + 0.25 * np.sin(u) + 0.25 * np.cos(v), **options)
    heights = 0.1 * flat(Material(metallic=waves), "metallic")[..., 0]
    down, across = np.gradient(heights, 1 / 32)
    expected = unit(np.dstack([-across, down, np.ones_like(down)]))
    assert_allclose(
        normal_of(height=waves.replace(factor=0.1))[1:-1, 1:-1], expected[1:-1, 1:-1], atol=0.01
    )


def test_the_base_and_the_coat_are_shaded_by_their_own_normals():
    tilt, up = unit((0.2, 0.1, 1)), (0, 0, 1)

    def lit(model, n):
        return 3 * model.eval(n, up, LAMP.toward) * np.dot(n, unit(LAMP.toward))

    def drawn(model):
        return flat(model, size=2, lights=[LAMP])[0, 0, :3]

    base = Material("tomato", 0.5, 0.4)
    assert_allclose(drawn(base.replace(normal=normal_map(tilt))), lit(base, tilt), rtol=1e-4)
    coat = Material(0.0, specular=0, clearcoat=1, clearcoat_roughness=0.4)
    assert_allclose(drawn(coat.replace(normal=normal_map(tilt))), lit(coat, up), rtol=1e-3)
    assert_allclose(
        drawn(coat.replace(clearcoat_normal=normal_map(tilt))), lit(coat, tilt), rtol=1e-3
    )


def test_a_map_of_directions_turns_the_anisotropy():
    brushed = Material(1.0, 1.0, 0.3, anisotropy=0.8, anisotropy_rotation=0.25)
    directions = Texture(np.full((2, 2, 3), (0.5 + np.cos(0.5) / 2, 0.5 + np.sin(0.5) / 2, 1)))
    mapped = flat(brushed.replace(anisotropy_direction=directions), lights=[LAMP])
    assert_allclose(
        mapped, flat(brushed.replace(anisotropy_rotation=0.75), lights=[LAMP]), rtol=1e-3
    )


@pytest.mark.parametrize("samples", [None, 64])
def test_occlusion_dims_the_environment_and_ambient_but_not_lamps(samples):
    model = Material(occlusion=[1, 0.25])
    bright, dim = flat(model, environment="outdoor", ambient=0.5, samples=samples)[..., :3]
    assert_allclose(dim, 0.25 * bright, rtol=1e-5)
    assert_array_equal(*flat(model, lights=[LAMP]))


def test_opacity_is_coverage(rng):
    image = rng.random((32, 32, 4))
    solid, veiled = flat(Material()), Material(opacity=Texture(image))
    assert_allclose(flat(veiled), solid * image[..., 3:], atol=0.01)
    cut = flat(veiled.replace(opacity=Texture(image[:4, :4], filter="nearest"), opacity_cutoff=0.4))
    assert_allclose(
        cut, solid * np.kron(image[:4, :4, 3] >= 0.4, np.ones((8, 8)))[..., None], atol=1e-6
    )


def test_a_stack_shares_its_textures(backend, rng):
    model = Material(Texture(rng.random((4, 4, 3))), roughness=[0.2, 0.7])
    stack = pbrpy.render(model, size=12, backend=backend)
    assert_allclose(stack[1], pbrpy.render(model.replace(roughness=0.7), size=12), atol=1e-4)


def test_a_bad_map_is_named():
    grey = np.full((2, 2), 0.75)
    with pytest.raises(ValueError, match=r"roughness must be from 0 to 1.*1\.5"):
        flat(Material(roughness=Texture(grey, factor=2)))
    with pytest.raises(ValueError, match="ior must be from 1"):
        flat(Material(ior=Texture(grey)))
    with pytest.raises(ValueError, match="metallic is a number"):
        Material(metallic=Texture(grey, factor="tomato"))
    with pytest.raises(TypeError, match="normal must be a Texture"):
        Material(normal=(0, 0, 1))
    with pytest.raises(ValueError, match="roughness is a Texture"):
        Material(roughness=Texture(grey)).eval((0, 0, 1), (0, 0, 1), (0, 0, 1))
    with pytest.raises(TypeError, match="base_color"):
        pbrpy.CookTorrance(Texture(grey))
