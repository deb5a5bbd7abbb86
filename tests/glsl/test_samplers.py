"""Textures for users' sampler uniforms."""

import pickle

import numpy as np
import pytest

import pbrpy
from pbrpy import Texture

UP = (0.0, 0.0, 1.0)
SOURCE = """#version 400
vec4 read1(sampler1D t, float p) { return texture(t, p); }
vec4 read2(sampler2D t, vec2 p) { return texture(t, p); }
vec4 level2(sampler2D t, float k) { return textureLod(t, vec2(0.25), k); }
vec4 read3(sampler3D t, vec3 p) { return texture(t, p); }
vec4 layer(sampler2DArray t, vec3 p) { return texture(t, p); }
vec4 cube(samplerCube t, vec3 p, float k) { return textureLod(t, p, k); }
struct Maps { sampler2D tables[2]; float gain; };
uniform Maps maps;
float both() {
    return maps.gain * texture(maps.tables[0], vec2(0)).r + texture(maps.tables[1], vec2(0)).g;
}
"""


def function(name, **values):
    return pbrpy.glsl_function(SOURCE, name, **values)


def ramp(*shape):
    """Each texel holds the coordinates of its centre, x first."""
    centres = np.meshgrid(*((np.arange(n) + 0.5) / n for n in shape), indexing="ij")
    return np.stack(centres[::-1], -1)


def test_tables_are_interpolated_and_clamped():
    p = np.random.default_rng(0).uniform(-0.2, 1.2, (50, 3))
    inside = p.clip(0.5 / np.array([8, 4, 2]), 1 - 0.5 / np.array([8, 4, 2]))
    one = np.ones((50, 1))
    for name, table, at, expected in [
        ("read1", ramp(8), p[:, 0], [inside[:, [0, 0, 0]], one]),
        ("read2", ramp(4, 8), p[:, :2], [inside[:, :2], 0 * one, one]),
        ("read3", ramp(2, 4, 8), p, [inside, one]),
        ("layer", ramp(2, 4, 8), p, [inside[:, :2], 0.25 + 0.5 * (p[:, 2:] > 0.5), one]),
    ]:
        np.testing.assert_allclose(function(name)(table, at), np.hstack(expected), atol=2e-3)


@pytest.mark.parametrize(
    ("options", "p", "expected"),
    [
        ({}, (1.25, 0.25), (0.2, 0.4, 0.8)),
        ({"wrap": "clamp"}, (1.25, 0.25), (1, 1, 1)),
        ({"filter": "nearest"}, (0.49, 0.49), (0.2, 0.4, 0.8)),
        ({"color_space": "srgb"}, (0.25, 0.25), (0.033105, 0.132868, 0.603827)),
        ({"channel": "g", "invert": True, "factor": 2, "bias": 1}, (0.25, 0.25), [2.2] * 3),
        ({"scale": (1, -1), "offset": (0, 1)}, (0.25, 0.75), (0.2, 0.4, 0.8)),
    ],
)
def test_a_textures_options(options, p, expected):
    pixels = np.full((2, 2, 3), 255, np.uint8)
    pixels[0, 0] = 51, 102, 204
    found = function("read2")(Texture(pixels, **options), p)
    np.testing.assert_allclose(found, (*expected, 1), atol=1e-5)


def test_mip_levels_are_made_or_given():
    image = np.float32([[8, 0], [0, 0]])
    assert function("level2")(Texture(image), [0, 0.5, 1])[:, 0].tolist() == [8, 5, 2]
    assert function("level2")([image, np.ones((1, 1))], [0, 1, 9])[:, 0].tolist() == [8, 1, 1]
    assert function("level2")(image, 1)[0] == 8


def test_an_environment_as_a_cube_is_what_a_render_shows():
    u, v = np.moveaxis(ramp(64, 128), -1, 0)
    longitude, polar = 2 * np.pi * (u - 0.5), np.pi * v
    x, z = np.sin(polar) * np.sin(longitude), -np.sin(polar) * np.cos(longitude)
    sky = pbrpy.Environment(np.stack([x, np.cos(polar), z], -1) + 1, rotation=90, intensity=2)
    d = pbrpy.directions.normalize(np.random.default_rng(0).standard_normal((500, 3)))
    # A quarter turn anticlockwise about +Y takes +X to -Z.
    expected = 2 * (1 + np.stack([-d[:, 2], d[:, 1], d[:, 0]], -1))
    np.testing.assert_allclose(function("cube")(sky, d, 0)[:, :3], expected, atol=0.01)
    mirror = pbrpy.render(pbrpy.CookTorrance(1, 1, 0), size=9, environment=sky, antialias=False)
    np.testing.assert_allclose(function("cube")(sky, UP, 0)[:3], mirror[4, 4, :3], atol=0.01)


def test_a_cube_from_faces_or_levels():
    axes = np.repeat(np.eye(3), 2, 0) * np.array([1, -1] * 3)[:, None]
    faces = [np.full((2, 2), float(k)) for k in range(6)]
    assert function("cube")(faces, axes, 0)[:, 0].tolist() == [0, 1, 2, 3, 4, 5]
    levels = [np.full((rows, 2 * rows, 3), float(k)) for k, rows in enumerate((16, 8, 8))]
    np.testing.assert_allclose(
        function("cube")(levels, UP, [0, 1.5, 2])[:, 0], (0, 1.5, 2), atol=1e-5
    )


def test_samplers_in_arrays_and_structs():
    both = function("both", maps={"tables": [0.25, "lime"], "gain": 2})
    assert both() == 1.5


def test_a_shader_with_a_baked_table(tmp_path):
    source = """uniform sampler2D dfg; uniform float roughness;
    vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) {
        vec2 ab = texture(dfg, vec2(dot(N, V), roughness)).rg;
        return vec3(ab.x + ab.y) / 3.14159265;
    }"""
    table = pbrpy.bake.dfg(32)
    shader = pbrpy.Shader(source, dfg=Texture(table, wrap="clamp"), roughness=[0.4, 0.9])
    metal = pbrpy.CookTorrance(1, 1, [0.4, 0.9], diffuse=None)
    np.testing.assert_allclose(shader.albedo(0.6), metal.albedo(0.6), atol=3e-3)
    for shape in ("sphere", "shader_ball"):
        scene = {"size": 9, "lights": [pbrpy.DirectionalLight(UP)], "shape": shape}
        image, white = (pbrpy.render(m, **scene) for m in (shader, pbrpy.Lambert(1)))
        assert 0.3 < image[1, ..., 0].sum() / white[..., 0].sum() < 0.6
    table.save(tmp_path / "dfg.npy")
    table.save(tmp_path / "dfg.exr")
    for same in (table, tmp_path / "dfg.npy", str(tmp_path / "dfg.exr")):
        other = shader.replace(dfg=same)
        np.testing.assert_array_equal(other.eval(UP, UP, UP), shader.eval(UP, UP, UP))
        assert pickle.loads(pickle.dumps(other)) == other != other.replace(dfg=0.5)


def test_a_table_is_uploaded_once():
    read, table = function("read2"), np.zeros((64, 64))
    read(table, 0)
    before = pbrpy.gl.traffic()["bytes_uploaded"]
    read(table, 0)
    assert pbrpy.gl.traffic()["bytes_uploaded"] == before
    table += 1
    assert read(table, 0)[0] == 1


def test_shadertoys_channels():
    source = """void mainImage(out vec4 color, vec2 p) {
        color = texture(iChannel0, p / iChannelResolution[0].xy) + texture(iChannel1, vec3(1));
    }"""
    picture = np.random.default_rng(0).random((3, 5, 3))
    image = pbrpy.render_glsl(
        source, (5, 3), {"iChannel0": picture, "iChannel1": pbrpy.Environment("white")}
    )
    np.testing.assert_allclose(image[..., :3], picture + 1, atol=1e-5)


def test_webgl_with_a_sampler_called_texture():
    source = """uniform sampler2D texture; varying vec2 vUv;
    void main() { gl_FragColor = texture2D(texture, vUv); }"""
    checks = Texture(np.indices((16, 16)).sum(0) % 2 * 1.0)
    np.testing.assert_allclose(pbrpy.render_glsl(source, 3, {"texture": checks})[..., 0], 0.5)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("read2", np.zeros((4, 4, 5)), r"t is a sampler2D.*\(H, W, C\).*\(4, 4, 5\)"),
        ("read2", np.zeros((0, 4)), "t is a sampler2D"),
        ("read2", np.full((2, 2), np.nan), "t holds NaN"),
        ("read2", [np.zeros((4, 4)), np.zeros((3, 3))], "level 1 is 3 x 3"),
        ("read2", Texture(np.zeros((2, 2)), scale=2), "computes its own UVs"),
        ("read2", np.zeros((1, 1 << 17)), "the device's limit"),
        ("layer", [np.zeros((4, 4)), np.zeros((3, 3))], "must have one size"),
        ("read3", np.zeros((4000, 1, 1)), "may have 2,048"),
        ("cube", np.zeros((4, 4, 3)), "takes an Environment"),
    ],
)
def test_a_value_that_does_not_fit_is_named(name, value, message):
    with pytest.raises(ValueError, match=message):
        function(name)(value, *[0] * (1 + (name == "cube")))
