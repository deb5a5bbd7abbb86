"""What crosses to the device and back, and how draws are sized and overlapped."""

import dataclasses
from collections import Counter

import numpy as np
import pytest

import pbrpy
from pbrpy import gl
from pbrpy.backends.gl.runtime import context, queue
from pbrpy.backends.gl.runtime.drawing import new_queue
from pbrpy.backends.gl.runtime.session import with_context
from pbrpy.backends.gl.runtime.storage import Buffer, Image
from tests.rendering.test_material_table import side_by_side
from tests.rendering.triangles import quad

UP = np.float32([0, 0, 1])
LIGHTS = [pbrpy.DirectionalLight((1, 1, 1), 2)]
MATTE = "vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) { return vec3(0.25); }"


@pytest.fixture(autouse=True)
def fresh_context(monkeypatch):
    """On a busy machine a draw may seem slow, and the next would be split and waited for."""
    monkeypatch.setattr(queue, "DRAW_SECONDS", 1e9)
    gl.set_device(None)
    yield
    gl.set_device(None)


@pytest.fixture
def calls(monkeypatch):
    """The name and the arguments of each call to the context."""
    log = []

    def logged(name, method):
        def call(self, *arguments):
            log.append((name, arguments))
            return method(self, *arguments)

        return call

    for name in "submit", "read":
        monkeypatch.setattr(context.Context, name, logged(name, getattr(context.Context, name)))
    return log


def second_time(call):
    """The result and its traffic, once tables are uploaded."""
    call()
    before = Counter(gl.traffic())
    result = call()
    return result, Counter(gl.traffic()) - before


PANE = quad(z=1.2), pbrpy.Material(transmission=1, roughness=0.3)
PICTURES = {
    "opaque mesh": (pbrpy.Lambert(), {"shape": "shader_ball", "lights": LIGHTS}, 1),
    "samples": (pbrpy.Lambert(), {"samples": 1100}, 1),
    "glass": (pbrpy.Scene([("shader_ball", pbrpy.Lambert()), PANE]), {"lights": LIGHTS}, 1),
    # It also asks, of each further layer and of one more, whether it is empty.
    "layers": (pbrpy.Scene([(quad(z=z), pbrpy.Material(opacity=0.5)) for z in (0, 1, 2)]), {}, 4),
}


@pytest.mark.parametrize("name", PICTURES)
def test_a_picture_is_one_read_of_its_pixels(name):
    subject, options, synchronizations = PICTURES[name]
    image, traffic = second_time(lambda: pbrpy.preview(subject, size=45, backend="gl", **options))
    assert traffic["bytes_read"] == image.nbytes
    assert traffic["bytes_uploaded"] < 256
    assert traffic["synchronizations"] == synchronizations
    expected = pbrpy.preview(subject, size=45, backend="cpu", **options)
    assert (np.abs(image.astype(int) - expected) > 2).mean() < 0.01


def test_many_small_textures_share_a_draw(rng):
    def textured(k, side=2):
        color, roughness = (np.broadcast_to(rng.random(n), (side, side, n)) for n in (3, 1))
        tinted, rough = pbrpy.Texture(color, factor=1 - k / 99), pbrpy.Texture(roughness[..., 0])
        return pbrpy.Material(tinted, roughness=rough), color[0, 0] * (1 - k / 99)

    pairs = [*map(textured, range(38)), textured(38, side=3), (pbrpy.Material(0.25), (0.25,) * 3)]
    pairs += [(material.replace(metallic=1), color) for material, color in pairs[:8]]
    materials, colors = zip(*(pairs[k] for k in rng.permutation(48)), strict=True)
    scene, camera = side_by_side(materials), pbrpy.Camera((0, 0, 4), height=2)
    options = {"size": 48, "camera": camera, "output": "base_color", "backend": "gl"}
    image, traffic = second_time(lambda: pbrpy.render(scene, **options))
    np.testing.assert_allclose(image[24, :, :3], colors, atol=1e-5)
    assert traffic["draws"] <= 8
    assert traffic["bytes_uploaded"] == 0


def test_a_shaders_sample_is_one_draw(rng):
    shader, u = pbrpy.Shader(MATTE), rng.random((64, 3), np.float32)
    drawn, traffic = second_time(lambda: shader.sample(UP, UP, u))
    assert (traffic["draws"], traffic["bytes_uploaded"]) == (1, u.nbytes)
    np.testing.assert_allclose(drawn.weight[:, 0] * drawn.pdf, 0.25 * drawn.l[:, 2].clip(0), 1e-5)


@pytest.mark.parametrize("hardware", [False, True])
def test_a_chunk_is_read_while_the_next_is_drawn(monkeypatch, calls, rng, hardware):
    device = dataclasses.replace(gl.current_device(), hardware=hardware)
    with_context(lambda current: setattr(current, "device", device))
    monkeypatch.setattr("pbrpy.backends.gl.runtime.drawing.chunk_shape", lambda: (8, 8))
    l, out = rng.random((200, 3), np.float32), np.empty((200, 6), np.float32)[:, ::2]
    calls.clear()
    pbrpy.CookTorrance().eval(UP, UP, l, out=out, backend="gl")
    assert [name for name, _ in calls] == ["submit", *["submit", "read"] * 3, "read"]
    np.testing.assert_allclose(out, pbrpy.CookTorrance().eval(UP, UP, l), rtol=1e-4)


def test_a_chunk_fits_in_the_shortest_buffer_texture_that_gl_allows():
    def shrink(current):
        current.device = dataclasses.replace(current.device, hardware=True)
        current.limits = current.limits._replace(max_texels=65536)

    with_context(shrink)
    assert np.prod(gl.chunk_shape()) == 65536


def test_a_copy_that_would_overrun_its_buffer_is_refused():
    image, buffer = Image(15, 15, 1), Buffer(15 * 15 * 4, 1)
    with new_queue() as steps:
        steps.clear([image])
        image.layout = 15, 1000, 1, "f"
        with pytest.raises(gl.GLError, match="does not fit"):
            steps.copy(image, buffer, 0)


def draw_sizes(calls):
    return [a[1].scissor[2] * a[1].scissor[3] for name, a in calls if name == "submit"]


def test_albedo_is_drawn_in_pieces_that_a_watchdog_allows(monkeypatch, calls):
    monkeypatch.setattr(queue, "DRAW_SECONDS", 1e-9)
    monkeypatch.setattr(context, "FIRST_WORK_PER_DRAW", 1 << 19)
    gl.current_device()
    calls.clear()
    np.testing.assert_allclose(pbrpy.Lambert(0.5).albedo(np.ones(256), backend="gl"), 0.5, 1e-3)
    assert sum(draw_sizes(calls)) == 256
    assert max(draw_sizes(calls)) * 6144 <= 1 << 19


@pytest.mark.parametrize(("seconds", "pixels"), [(1e-9, 1 << 12), (1e9, 1 << 17)])
def test_draws_follow_the_measured_speed(monkeypatch, calls, seconds, pixels):
    monkeypatch.setattr(queue, "DRAW_SECONDS", seconds)
    monkeypatch.setattr(context, "FIRST_USER_WORK_PER_DRAW", 1 << 14)
    out = np.empty((256, 512, 2), np.float32)
    for _ in range(2):
        calls.clear()
        gl.draw("#version 330 core\nout vec4 o; void main() { o = gl_FragCoord; }", [out])
        np.testing.assert_array_equal(out, np.indices((512, 256)).T + 0.5)
    assert max(draw_sizes(calls)) == pixels
