"""The noise-free path against the integrated one, and both in the white furnace.

`pytest -s` prints the errors.
"""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pbrpy
from tests.oracle.material import BASE, LAYERS
from tests.oracle.models import dot, unit
from tests.oracle.panorama import image_of, mean_error

HDRI = Path(__file__).resolve().parents[3] / "shared" / "data" / "hdri"
METALLIC, ROUGHNESS = np.array([[0], [0.5], [1]]), np.linspace(0, 1, 6)
SHEET = pbrpy.Material((0.9, 0.6, 0.3), METALLIC, ROUGHNESS)
# Each is nearly all one lobe, so that no diffuse light hides its error.
LONE_LOBES = {
    "satin metal": pbrpy.Material(0.9, 1, 0.4),
    "black plastic": pbrpy.Material(0.0, 0, 0.4),
    "brushed metal": pbrpy.Material(0.9, 1, 0.1, anisotropy=1),
    "frosted wall": pbrpy.Material(1.0, 0, 0.5, transmission=1),
    "sheen": pbrpy.Material(0.0, specular=0, sheen_color=1, sheen_roughness=0.3),
    "coat": pbrpy.Material(0.0, specular=0, clearcoat=1, clearcoat_roughness=0.4),
    "film": pbrpy.Material(0.0, 0, 0.4, iridescence=1),
    "fuzz": pbrpy.OpenPBR(base_color=0.02, fuzz_weight=1),
    "rough diffuse": pbrpy.OpenPBR(base_diffuse_roughness=1),
}


def error_of(model, environment, label):
    """The largest, for a stack."""
    scene = {"size": 40, "environment": environment, "backend": "cpu"}
    pictures = (pbrpy.render(model, samples=n, **scene) for n in (None, 2048))
    error = max(map(mean_error, *(picture.reshape(-1, 40, 40, 4) for picture in pictures)))
    print(f"{label}: {error:.1%}")
    return error


def random_room(seed):
    """A tilted sky over darker ground, and four coloured lamps from 3 to 30 degrees wide."""
    rng = np.random.default_rng(seed)

    def radiance(d):
        is_sky = dot(d, unit(rng.normal((0, 2, 0)))) > 0
        light = np.where(is_sky, rng.uniform(0.5, 1, 3), rng.uniform(0.05, 0.3, 3))
        for sharpness in 10 ** rng.uniform(1.3, 3.3, 4):
            lamp = np.exp(sharpness * (dot(d, unit(rng.normal(size=3))) - 1))
            light = light + lamp * sharpness * rng.uniform(0.05, 1, 3)
        return light

    return pbrpy.Environment(image_of(radiance))


@pytest.fixture(scope="module", params=range(3))
def room(request):
    return random_room(request.param)


@pytest.mark.parametrize("name", LONE_LOBES)
def test_each_lobe_under_random_lamps(room, name):
    assert error_of(LONE_LOBES[name], room, name) < 0.05


@pytest.mark.parametrize("name", ["satin metal", "brushed metal", "frosted wall", "sheen"])
def test_the_backends_agree_under_lamps(name):
    scene = {"size": 32, "environment": random_room(0)}
    cpu, gl = (pbrpy.render(LONE_LOBES[name], backend=b, **scene) for b in ("cpu", "gl"))
    assert mean_error(gl, cpu) < 1e-3


def test_lamps_leave_no_pattern_on_a_brushed_metal():
    """What differs from the integrated picture changes little from one pixel to the next."""
    scene = {"size": 64, "environment": random_room(1), "backend": "cpu"}
    metal = pbrpy.Material(0.9, 1, 0.3, anisotropy=0.7)
    default, integrated = (pbrpy.render(metal, samples=n, **scene) for n in (None, 4096))
    ratio = default[16:48, 16:48, :3] / integrated[16:48, 16:48, :3]
    assert max(np.diff(ratio, 2, axis).std() for axis in (0, 1)) < 0.03


@pytest.mark.parametrize(("name", "bound"), [("studio", 0.05), ("outdoor", 0.015)])
def test_a_sheet_under_a_built_in_environment(name, bound):
    assert error_of(SHEET, name, name) < bound


@pytest.mark.skipif(not HDRI.is_dir(), reason="the photographed environments are not here")
@pytest.mark.parametrize("name", ["empty_warehouse_01", "rooitou_park", "studio_small_03"])
def test_a_sheet_under_a_photograph(name):
    assert error_of(SHEET, HDRI / f"{name}_1k.hdr", name) < 0.05


@pytest.mark.parametrize("name", ["studio", "outdoor"])
@pytest.mark.parametrize("layer", [*LAYERS][1:])
def test_each_layer(layer, name):
    model = pbrpy.Material(**BASE | LAYERS[layer])
    assert error_of(model, name, f"{layer}, {name}") < 0.03


@pytest.mark.parametrize(
    ("name", "bound"),
    [
        ("car_paint", 0.03),
        ("glass", 0.04),
        ("frosted_glass", 0.045),
        ("soap_bubble", 0.02),
        ("brushed_aluminum", 0.03),
        ("velvet", 0.05),
    ],
)
def test_materials_that_are_all_one_layer(name, bound):
    assert error_of(pbrpy.materials.get(name), "studio", name) < bound


@pytest.mark.parametrize(
    "model",
    [
        pbrpy.CookTorrance(metallic=0.5),
        pbrpy.Lambert(),
        pbrpy.OrenNayar(roughness=1),
        pbrpy.Burley(roughness=1),
    ],
    ids=repr,
)
def test_other_models_are_as_close_by_default(model):
    assert error_of(model, "studio", repr(model)) < 0.05


FURNACE = {"environment": "white", "background": "environment"}
WHITE_LAYERS = {
    "plain": {},
    "clearcoat": {"clearcoat": 1, "clearcoat_roughness": 0.2},
    "sheen": {"sheen_color": 1, "sheen_roughness": 0.5},
    "anisotropy": {"anisotropy": 0.8},
    "wall": {"transmission": 1},
    "solid": {"transmission": 1, "thickness": 2},
}


@pytest.mark.parametrize("samples", [None, 4096], ids=["prefiltered", "integrated"])
@pytest.mark.parametrize("layer", WHITE_LAYERS)
def test_white_vanishes_in_the_furnace(samples, layer):
    model = pbrpy.Material(1.0, METALLIC, ROUGHNESS, **WHITE_LAYERS[layer])
    image = pbrpy.render(model, size=16, samples=samples, antialias=not samples, **FURNACE)
    assert_allclose(image, 1, atol=0.01)


def test_256_samples_pass_the_furnace_on_average():
    image = pbrpy.render(pbrpy.Material(1.0, METALLIC, ROUGHNESS), size=16, samples=256, **FURNACE)
    assert np.abs(image[..., 4:12, 4:12, :3] - 1).mean() < 0.005


def test_an_antialiased_mirror_vanishes_when_integrated():
    mirror = pbrpy.Material(1.0, METALLIC, 0.0)
    assert_allclose(pbrpy.render(mirror, size=16, samples=4096, **FURNACE), 1, atol=0.01)


@pytest.mark.parametrize("samples", [None, 1024], ids=["prefiltered", "integrated"])
def test_a_film_loses_no_more_than_its_albedo_does(samples):
    film = pbrpy.Material(1.0, METALLIC, ROUGHNESS, iridescence=1)
    image = pbrpy.render(film, size=16, samples=samples, antialias=False, **FURNACE)
    assert 0.84 < image.min() < image.max() < 1.02  # as docs/material.md has it


@pytest.mark.parametrize("shape", ["plane", "cube", "cylinder", "torus"])
def test_every_shape_vanishes_with_bumps(shape, rng):
    bumps = pbrpy.Texture(rng.random((16, 16)), factor=0.05)
    scene = {"shape": shape, **FURNACE}
    image = pbrpy.render(pbrpy.Material(1.0, METALLIC, 0.3, height=bumps), size=48, **scene)
    assert_allclose(image, 1, atol=0.01)
