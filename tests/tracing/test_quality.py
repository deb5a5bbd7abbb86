"""`quality=`, adaptive sampling and denoising."""

import numpy as np
import pytest
from PIL import Image

import pbrpy
from pbrpy import Material, Texture
from pbrpy.rendering import denoising
from pbrpy.rendering.adaptive import converge
from pbrpy.rendering.options import check_options
from pbrpy.rendering.path_tracer import PathTracer

BUMPS = Texture(np.random.default_rng(0).random((8, 8)), factor=0.02)
UP = Texture(np.tile([0.5, 0.5, 1], (2, 2, 1)))
GREY = pbrpy.Lambert(0.5)


@pytest.mark.parametrize(
    ("model", "shape", "expected"),
    [
        (Material(), "sphere", "fast"),
        (Material(normal=UP), "cube", "fast"),
        (Material(transmission=1), "sphere", "fast"),
        (Material(transmission=1, thickness=1), "sphere", "final"),
        (pbrpy.OpenPBR(subsurface_weight=1), "sphere", "final"),
        (Material(height=BUMPS), "plane", "final"),
        (Material(normal=UP, displacement=BUMPS), "plane", "final"),
        (GREY, "shader_ball", "final"),
    ],
)
def test_what_auto_chooses(model, shape, expected):
    def draw(**quality):
        return pbrpy.preview(model, shape=shape, size=8, samples=4, denoise=False, **quality)

    np.testing.assert_array_equal(draw(quality="auto"), draw(quality=expected))
    np.testing.assert_array_equal(draw(), draw(quality="fast"))
    assert not np.array_equal(draw(quality="final"), draw())


@pytest.mark.parametrize("denoise", [False, True])
def test_a_final_picture_is_within_a_few_levels_of_the_converged_one(denoise):
    options = {"shape": "torus", "size": 40, "shadow": True, "background": 0.5}
    truth = pbrpy.preview(GREY, bounces=32, samples=1024, seed=1, **options).astype(float)
    final = pbrpy.preview(GREY, quality="final", denoise=denoise, **options)
    rough = pbrpy.preview(GREY, bounces=32, samples=16, **options)
    assert np.sqrt(np.mean((final - truth)[..., :3] ** 2)) < 2
    assert np.sqrt(np.mean((rough - truth)[..., :3] ** 2)) > 2.5


def test_samples_go_where_the_noise_is():
    setup = check_options(
        False, None, size=48, shape="torus", bounces=4, samples=100, denoise=False
    )
    film = PathTracer("torus", GREY, "cpu").film(setup)
    converge(film, setup)
    assert (film.counts[0, 0], film.counts.max()) == (16, 100)


def test_a_displaced_white_surface_vanishes_in_the_furnace():
    white = Material(1, roughness=1, specular=0, height=BUMPS.replace(factor=0.005))
    image = pbrpy.render(white, size=24, environment="white", quality="final", denoise=False)
    assert image[..., :3].sum() / 3 == pytest.approx(image[..., 3].sum(), rel=0.01)


def test_relief_gets_its_own_light_unless_one_is_given():
    def draw(model, **light):
        return pbrpy.preview(model, size=8, samples=4, quality="final", denoise=False, **light)

    bumpy = Material(0.3, normal=UP)
    np.testing.assert_array_equal(draw(bumpy), draw(bumpy, environment="relief"))
    np.testing.assert_array_equal(draw(GREY), draw(GREY, environment="studio"))
    assert not np.array_equal(draw(bumpy), draw(bumpy, environment="studio"))
    metal = bumpy.replace(metallic=Texture(np.ones((2, 2))))
    np.testing.assert_array_equal(draw(metal), draw(metal, environment="studio"))
    pale, dimmed = bumpy.replace(base_color=1), pbrpy.Environment("relief", intensity=0.5)
    np.testing.assert_array_equal(draw(pale), draw(pale, environment=dimmed))


def test_stacks_and_turntables():
    stack = Material([(0.8, 0.1, 0.1), (0.1, 0.1, 0.8)], height=BUMPS)
    images = pbrpy.render(
        stack, shape="plane", size=8, samples=4, turntable=[0, 20], quality="final"
    )
    assert images.shape == (2, 2, 8, 8, 4)
    assert images[:, :, 4, 4, :3].argmax(-1).tolist() == [[0, 0], [2, 2]]


def test_bad_options(monkeypatch):
    with pytest.raises(ValueError, match="quality"):
        pbrpy.render(GREY, quality="best")
    with pytest.raises(ValueError, match="quality='final'"):
        pbrpy.render(GREY, denoise=True)
    monkeypatch.setattr(denoising, "_MODULE", "no_such_denoiser")
    with pytest.raises(ModuleNotFoundError, match=r"pbrpy\[denoise\]"):
        pbrpy.render(GREY, quality="final", denoise=True)
    options = {"size": 8, "samples": 4, "quality": "final"}
    np.testing.assert_array_equal(
        pbrpy.render(GREY, **options), pbrpy.render(GREY, denoise=False, **options)
    )


def test_denoising_gives_the_same_bits_on_any_threads_and_after_a_fork(run_python):
    source = """
import os, signal, pbrpy
draw = lambda: pbrpy.render(pbrpy.Lambert(0.5), size=24, samples=8, quality="final", denoise=True)
pbrpy.set_threads(3)
first = draw()
if not os.fork():
    signal.alarm(120)
    pbrpy.set_threads(1)
    raise SystemExit(int((draw() != first).any()))
print(os.wait()[1])
"""
    assert run_python(source).strip() == "0"


def test_a_batch_is_auto_by_default_and_keeps_a_sets_height_map(tmp_path):
    library, out = tmp_path / "library", tmp_path / "out"
    library.mkdir()
    for name in "rock", "paper":
        Image.new("RGB", (8, 8), "tan").save(library / f"{name}_color.png")
        Image.new("RGB", (8, 8), (128, 128, 255)).save(library / f"{name}_normalgl.png")
    Image.new("L", (8, 8), 255).save(library / "rock_displacement.png")
    materials = pbrpy.load_materials(library)
    assert (materials["rock"].height, materials["rock"].displacement.factor) == (None, 0.04)

    options = {"size": 12, "shape": "plane"}
    for given, rock, paper in (
        ({}, "final", "fast"),
        ({"quality": "fast"}, "fast", "fast"),
        ({"quality": "final"}, "final", "final"),
    ):
        assert len(pbrpy.preview_many(library, out, **given, **options).rendered) == 2
        for name, quality in ("rock", rock), ("paper", paper):
            with Image.open(out / f"{name}.png") as image:
                expected = pbrpy.preview(materials[name], quality=quality, **options)
                np.testing.assert_array_equal(np.asarray(image), expected)
