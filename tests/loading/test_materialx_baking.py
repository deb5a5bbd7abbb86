"""Graphs that MaterialX's generator evaluates. Expected values are worked in NumPy."""

import pickle

import numpy as np
import pytest

import pbrpy
from pbrpy.loading import find
from pbrpy.rendering.shapes import SHAPES, framing_camera
from tests.loading.materialx_files import image, node, surface, write

pytestmark = pytest.mark.unsanitized

SIDE = 16
U, V = np.meshgrid((np.arange(SIDE) + 0.5) / SIDE, 1 - (np.arange(SIDE) + 0.5) / SIDE)
UV = node("texcoord", "uv", "vector2")


@pytest.fixture
def read(tmp_path):
    def read(*parts, resolution=SIDE):
        (found,) = find(write(tmp_path / "m.mtlx", *parts), resolution=resolution)
        return pickle.loads(pickle.dumps(found)).read()

    return read


@pytest.fixture
def maps(tmp_path, rng):
    pixels = rng.integers(0, 256, (2, SIDE, SIDE, 3), np.uint8)
    for name, each in zip("ab", pixels, strict=True):
        pbrpy.save(tmp_path / f"{name}.png", each)
    return pixels / 255


def texels(texture):
    return texture.source / 65535


def test_a_blend_of_two_images_is_made_in_linear_light(read, maps):
    material, _, unsupported = read(
        image("a", "color3", 'colorspace="srgb_texture"', file="a.png"),
        image("b", "color3", file="b.png"),
        node("ramplr", "r", "float", valuel="float 0", valuer="float 1"),
        node("mix", "m", "color3", bg="color3 @a", fg="color3 @b", mix="float @r"),
        surface(base_color="color3 @m"),
    )
    a = np.where(maps[0] > 0.04045, ((maps[0] + 0.055) / 1.055) ** 2.4, maps[0] / 12.92)
    expected = a + (maps[1] - a) * U[..., None]
    np.testing.assert_allclose(texels(material.base_color), expected, atol=1e-4)
    assert unsupported == ()


def test_a_clamp_keeps_its_input_and_constants_stay_constants(read, maps):
    material = read(
        image("a", "float", file="a.png"),
        node("clamp", "c", "float", in_="float @a", low="float 0.25", high="float 0.5"),
        node("sin", "s", "float", in_="float 0.5"),
        node("hsvtorgb", "h", "color3", in_="color3 0.5, 1, 1"),
        surface(specular_roughness="float @c", base="float @s", base_color="color3 @h"),
    ).material
    expected = maps[0, ..., :1].clip(0.25, 0.5)
    np.testing.assert_allclose(texels(material.specular_roughness), expected, atol=1e-4)
    np.testing.assert_allclose(material.base_weight, np.sin(0.5), atol=1e-5)
    np.testing.assert_allclose(material.base_color, (0, 1, 1), atol=1e-5)


@pytest.mark.parametrize(
    ("mode", "right_half"),
    [
        ("periodic", lambda a: a[:, :8]),
        ("clamp", lambda a: a[:, -1:].repeat(8, 1)),
        ("mirror", lambda a: a[:, :7:-1]),
        ("constant", lambda a: np.full((SIDE, 8, 1), 0.75)),
    ],
)
def test_address_modes(read, maps, mode, right_half):
    options = {"uaddressmode": f"string {mode}", "default": "float 0.75"}
    material = read(
        UV,
        node("add", "moved", "vector2", in1="vector2 @uv", in2="vector2 0.5, 0"),
        image("a", "float", file="a.png", texcoord="vector2 @moved", **options),
        node("absval", "n", "float", in_="float @a"),
        surface(metalness="float @n"),
    ).material
    red = maps[0, ..., :1]
    expected = np.hstack([red[:, 8:], right_half(red)])
    np.testing.assert_allclose(texels(material.base_metalness), expected, atol=1e-4)


def test_a_normal_is_baked_in_tangent_space(read):
    material = read(
        UV,
        node("convert", "xy", "vector3", in_="vector2 @uv"),
        node("add", "encoded", "vector3", in1="vector3 @xy", in2="vector3 0, 0, 1"),
        node("normalmap", "n", "vector3", in_="vector3 @encoded"),
        surface(normal="vector3 @n"),
    ).material
    expected = np.stack([2 * U - 1, 2 * V - 1, np.ones_like(U)], -1)
    expected /= np.linalg.norm(expected, axis=-1, keepdims=True)
    np.testing.assert_allclose(2 * texels(material.geometry_normal) - 1, expected, atol=1e-4)


POSITION = (
    node("position", "p", "vector3"),
    node("remap", "r", "vector3", in_="vector3 @p", inlow="float -1.25", inhigh="float 1.25"),
    surface(base_color="vector3 @r"),
)


def seen_points(camera, depth):
    """Where each pixel's ray has gone that far along the camera's axis."""
    right, down, forward = map(np.array, camera._axes())
    steps = ((np.arange(len(depth)) + 0.5) / len(depth) * 2 - 1) * np.tan(
        np.radians(camera.fov / 2)
    )
    return camera.position + depth * (
        forward + steps[:, None] * right + steps[:, None, None] * down
    )


@pytest.mark.parametrize("shape", [*SHAPES, "shader_ball"])
def test_a_pattern_over_position_follows_every_shape(read, shape):
    material = read(*POSITION, resolution=256).material
    camera = pbrpy.Camera((2.5, 2, 3.5), fov=36)
    options = {"shape": shape, "camera": camera, "size": 96, "antialias": False, "backend": "cpu"}
    color = pbrpy.render(material, output="base_color", **options)
    depth = pbrpy.render(pbrpy.Lambert(), output="depth", **options)
    covered = (color[..., 3] > 0) & (depth[..., 3] > 0)
    assert covered.sum() > 0.98 * (depth[..., 3] > 0).sum()
    errors = abs(2.5 * color[..., :3] - 1.25 - seen_points(camera, depth[..., :1])).max(-1)
    assert np.quantile(errors[covered], 0.9) < 0.02


def test_a_solid_keeps_its_shapes_framing_and_works_in_a_scene(read, backend):
    material = pickle.loads(pickle.dumps(read(*POSITION, resolution=64).material))
    options = {"size": 24, "output": "base_color", "backend": backend}
    alone = pbrpy.render(material, shape="cube", **options)
    camera = framing_camera(SHAPES["cube"], 24, 24, shadow=False, rotates=False)
    assert np.array_equal(alone, pbrpy.render(material, shape="cube", camera=camera, **options))
    in_scene = pbrpy.render(pbrpy.Scene([("shader_ball", material)]), **options)
    expected = pbrpy.render(material, shape="shader_ball", **options)
    np.testing.assert_allclose(in_scene, expected, atol=1e-3)


@pytest.mark.parametrize("shape", ["sphere", "cube"])
def test_a_solid_normal_points_the_same_way_in_the_world(read, shape):
    material = read(
        node("position", "p", "vector3"),
        node("add", "n", "vector3", in1="vector3 @p", in2="vector3 0.3, 0.2, 0"),
        surface(normal="vector3 @n"),
        resolution=128,
    ).material
    options = {"size": 33, "camera": pbrpy.Camera((0, 0, 5)), "backend": "cpu"}
    normal = pbrpy.render(material, shape=shape, output="normal", **options)[16, 16, :3]
    np.testing.assert_allclose(normal, np.array([0.3, 0.2, 1]) / 1.13**0.5, atol=0.02)


def test_patterns_that_agree_on_the_sphere_differ_on_a_cube(read):
    colors = []
    for category in "position", "normal":
        material = read(
            node(category, "p", "vector3"),
            node("magnitude", "m", "float", in_="vector3 @p"),
            node("ifgreater", "far", "float", value1="float @m", value2="float 1.1", in1="float 1"),
            surface(metalness="float @far"),
        ).material
        image = pbrpy.render(material, shape="cube", size=24, output="base_metalness")
        colors.append(image[..., 0].max())
    assert colors == pytest.approx([1, 0], abs=0.01)


def test_a_hexagonal_tiling_of_a_flat_normal_map_is_flat(read, tmp_path):
    pbrpy.save(tmp_path / "flat.png", np.full((4, 4, 3), (128, 128, 255), np.uint8))
    material, _, unsupported = read(
        node("hextilednormalmap", "n", "vector3", file="filename flat.png"),
        surface(normal="vector3 @n"),
    )
    normals = pbrpy.render(material, shape="plane", size=9, output="normal", backend="cpu")
    np.testing.assert_allclose(normals[4, 4, :3], (0, 0, 1), atol=0.02)
    assert unsupported == ()


def test_without_gl_the_rest_of_a_material_loads(read, monkeypatch):
    def refuse(*arguments, **options):
        raise pbrpy.GLError("there is no driver")

    monkeypatch.setattr(pbrpy.gl, "draw", refuse)
    material, _, unsupported = read(
        node("noise2d", "n", "float"), surface(specular_roughness="float @n", metalness="float 1")
    )
    assert (material.specular_roughness, material.base_metalness) == pytest.approx((0.2, 1))
    assert unsupported == ("specular_roughness: there is no driver",)


def test_a_documents_own_source_code_is_not_run(read, tmp_path):
    (tmp_path / "own.glsl").write_text("void own(out float result) { result = 1.0; }")
    material, _, unsupported = read(
        '<nodedef name="ND_own" node="own"><output name="out" type="float"/></nodedef>'
        f'<implementation name="IM" nodedef="ND_own" target="genglsl" function="own" '
        f'file="{tmp_path / "own.glsl"}"/>',
        node("own", "n", "float"),
        surface(metalness="float @n"),
    )
    assert material.base_metalness == 0
    assert "implementation" in unsupported[0]
