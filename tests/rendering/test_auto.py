"""The rule for backend="auto" that docs/gl.md states. tests/drivers tries it on real drivers."""

import numpy as np
import pytest

import pbrpy
from pbrpy import backends
from pbrpy.backends.gl.runtime.session import with_context
from pbrpy.rendering import auto

PLAIN = pbrpy.Material()
LAMPS = [pbrpy.DirectionalLight((0, 1, 1))] * 3000


class Chosen(Exception):
    pass


@pytest.fixture
def has_gpu(monkeypatch):
    """Records each time that a GPU is looked for."""
    asked = []
    monkeypatch.setattr(backends.gl, "hardware_available", lambda: asked.append(1) or True)
    return asked


@pytest.fixture
def backend_for(monkeypatch, has_gpu):
    def stop(name):
        def draw(*arguments):
            raise Chosen(name)

        return draw

    for name in "cpu", "gl":
        for function in "render_shape", "render_mesh":
            monkeypatch.setattr(getattr(backends, name), function, stop(name))

    def choose(subject, **scene):
        with pytest.raises(Chosen) as chosen:
            pbrpy.preview(subject, **scene)
        return str(chosen.value)

    return choose


@pytest.mark.parametrize(
    ("model", "scene", "expected"),
    [
        (PLAIN, {}, "cpu"),
        (PLAIN, {"size": 8192}, "cpu"),
        (PLAIN, {"size": 1000, "samples": 598}, "cpu"),
        (PLAIN, {"size": 1000, "samples": 600}, "gl"),
        (PLAIN, {"size": 1000, "samples": 600, "output": "normal"}, "cpu"),
        (PLAIN, {"size": 1000, "samples": 60, "turntable": 10}, "gl"),
        (pbrpy.Material(roughness=[0.2, 0.8]), {"size": 1000, "samples": 300}, "gl"),
        (PLAIN, {"size": 1000, "lights": LAMPS[1:]}, "cpu"),
        (PLAIN, {"size": 1000, "lights": LAMPS}, "gl"),
        (pbrpy.Phong(), {"size": 1500}, "cpu"),
        (pbrpy.Phong(), {"size": 1600}, "gl"),
        (PLAIN, {"size": 1000, "shape": "shader_ball", "turntable": 70}, "cpu"),
        (PLAIN, {"size": 1000, "shape": "shader_ball", "turntable": 75}, "gl"),
    ],
)
def test_the_size_of_the_job_decides(backend_for, has_gpu, model, scene, expected):
    assert backend_for(model, **scene) == expected
    assert bool(has_gpu) == (expected == "gl")


def test_compilation_and_uploads_count(backend_for):
    triangle = pbrpy.Mesh(np.eye(3), [[0, 1, 2]])
    job = {"size": 1000, "samples": 600}

    def scene(*materials):
        return pbrpy.Scene([(triangle, material) for material in materials])

    assert backend_for(scene(PLAIN, pbrpy.Material(roughness=0.1)), **job) == "gl"
    assert backend_for(scene(PLAIN, pbrpy.Material(clearcoat=1)), **job) == "cpu"
    textured = pbrpy.Material(pbrpy.Texture(np.zeros((64, 64, 3), np.uint8)))
    assert backend_for(textured, **job) == "cpu"
    assert backend_for(textured, size=1000, samples=602) == "gl"


def test_a_model_with_one_backend_keeps_it(backend_for):
    function = pbrpy.Function(lambda n, v, l: np.ones_like(n))
    assert backend_for(function, size=2000, samples=600) == "cpu"


@pytest.mark.usefixtures("has_gpu")
@pytest.mark.parametrize("shape", ["sphere", "shader_ball"])
def test_what_the_device_cannot_hold_goes_to_the_cpu(monkeypatch, shape):
    """GL promises only 65,536 texels in a buffer texture, and an environment takes more."""
    monkeypatch.setattr(auto, "_PER_SAMPLE", 10**9)
    context = with_context(lambda context: context)
    monkeypatch.setattr(context, "limits", context.limits._replace(max_texels=65536))
    sky = np.random.default_rng(0).random((256, 512, 3), np.float32)
    scene = {"size": 16, "samples": 8, "environment": sky, "shape": shape, "turntable": 2}
    with pytest.raises(pbrpy.GLError, match="limit is 65536"):
        pbrpy.render(PLAIN, backend="gl", **scene)
    expected = pbrpy.render(PLAIN, backend="cpu", **scene)
    np.testing.assert_array_equal(pbrpy.render(PLAIN, **scene), expected)
