"""Where an environment's light comes from, how much of it there is, and what is refused."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pbrpy
from pbrpy import Environment
from pbrpy.environments import prepared
from tests.oracle import display, panorama, raycast
from tests.oracle.models import dot
from tests.oracle.panorama import compass, image_of, mean_error

COMPASS = Environment(image_of(compass))
MIRROR = pbrpy.Material(1.0, 1.0, 0.0)
each_path = pytest.mark.parametrize("samples", [None, 1024], ids=["prefiltered", "integrated"])


def sphere(model, size=24, **scene):
    """The colours, normals and views of the pixels that face the default camera."""
    n, v, margin = raycast.intersect(raycast.Camera(), size)
    image = pbrpy.render(model, size=size, antialias=False, **scene)
    return image[margin > 0.01, :3], n[margin > 0.01], v[margin > 0.01]


@each_path
@pytest.mark.parametrize(("rotation", "intensity"), [(0, 1), (90, 0.25), (-215, 1000)])
def test_a_mirror_shows_it_turned_and_scaled(samples, rotation, intensity):
    sky = COMPASS.replace(rotation=rotation, intensity=intensity)
    colors, n, v = sphere(MIRROR, environment=sky, samples=samples)
    seen = panorama.turned(2 * dot(n, v) * n - v, -rotation)
    assert_allclose(colors / intensity, compass(seen), atol=0.01)


@each_path
def test_a_matte_sphere_has_the_irradiance_of_a_linear_sky(samples):
    """The cosine lobe passes two thirds of the first harmonic."""
    sky = COMPASS.replace(rotation=40)
    colors, n, _ = sphere(pbrpy.Lambert(0.5), environment=sky, samples=samples)
    assert_allclose(colors, 0.5 * compass(2 / 3 * panorama.turned(n, -40)), atol=0.01)


@each_path
@pytest.mark.parametrize("radiance", [2e5, 1e11])
@pytest.mark.parametrize("texel", [(80, 40), (0, 7), (130, 511)], ids=["high", "pole", "seam"])
def test_a_sun_beyond_float16_keeps_its_energy(backend, samples, radiance, texel):
    image = np.zeros((256, 512, 3), np.float32)
    image[texel] = radiance
    toward, area = panorama.directions(256)[texel], panorama.solid_angles(256)[texel]
    scene = {"environment": Environment(image), "samples": samples, "backend": backend}
    colors, n, _ = sphere(pbrpy.Lambert(1.0), **scene)
    expected = radiance * area * np.maximum(dot(n, toward), 0) / np.pi * np.ones(3)
    assert mean_error(colors, expected) < 0.015
    assert np.isfinite(pbrpy.render(MIRROR, size=24, **scene)).all()


def test_lights_ambient_and_an_environment_add():
    model, lamp = pbrpy.Material("tomato"), pbrpy.DirectionalLight((1, 1, 1))
    parts = [{"environment": COMPASS}, {"lights": [lamp]}, {"lights": [], "ambient": 0.25}]
    total, *_ = sphere(model, environment=COMPASS, lights=[lamp], ambient=0.25)
    assert_allclose(total, sum(sphere(model, **part)[0] for part in parts), rtol=1e-4)


@pytest.mark.parametrize("scene", [{}, {"ambient": 0.25}], ids=str)
def test_the_studio_is_the_default(scene):
    expected = pbrpy.render(MIRROR, size=16, environment="studio", **scene)
    assert_array_equal(pbrpy.render(MIRROR, size=16, **scene), expected)


@pytest.mark.parametrize("name", ["studio", "outdoor", "white"])
def test_a_built_in_one_exposes_a_grey_card_about_right(name):
    colors, *_ = sphere(pbrpy.Lambert(0.18), environment=name)
    assert 0.1 < colors.mean() < 0.25


@pytest.mark.parametrize(("suffix", "rtol"), [(".exr", 0), (".hdr", 0.01)])
def test_a_file_is_the_array_that_was_saved(tmp_path, suffix, rtol):
    image = 1e5 * (1 + image_of(compass, 32))
    path = tmp_path / f"sky{suffix}"
    pbrpy.save(path, image)
    assert_allclose(Environment(path).pixels(), image, rtol=2 * rtol)
    expected = pbrpy.render(MIRROR, size=16, environment=image)
    assert_allclose(pbrpy.render(MIRROR, size=16, environment=str(path)), expected, rtol=2 * rtol)


def test_eight_bits_are_srgb_and_one_channel_is_grey():
    pixels = Environment(np.full((2, 4), 128, np.uint8)).pixels()
    assert_allclose(pixels, np.full((2, 4, 3), display.decode_srgb(np.array(128 / 255))), rtol=1e-6)


@each_path
@pytest.mark.parametrize("size", [(1, 1), (3, 5), (64, 16), (5, 4100)], ids=str)
@pytest.mark.parametrize("level", [0.0, 2.0])
def test_a_uniform_image_of_any_size_gives_uniform_light(samples, size, level):
    sky = np.full((*size, 3), level)
    colors, *_ = sphere(pbrpy.Lambert(1.0), size=8, environment=sky, samples=samples)
    assert_allclose(colors, level, rtol=0.01)


def test_it_is_prepared_once_for_every_rotation(rng, monkeypatch):
    reads, _radiance = [], Environment._radiance
    monkeypatch.setattr(Environment, "_radiance", lambda sky: reads.append(sky) or _radiance(sky))
    image = rng.random((32, 64, 3))
    for sky in (Environment(image), Environment(image.copy(), rotation=30, intensity=2)):
        pbrpy.render(MIRROR, size=8, environment=sky)
    assert len(reads) == 1


def test_the_cache_is_bounded(rng, monkeypatch):
    monkeypatch.setattr(prepared.cache, "max_bytes", 2**17)
    first, *others = (Environment(rng.random((32, 64, 3))) for _ in range(6))
    table = prepared.panorama(first)
    assert prepared.panorama(first) is table
    for sky in others:
        prepared.panorama(sky)
    assert prepared.panorama(first) is not table


@pytest.mark.parametrize(("brightest", "sun"), [(100, 65504), (1e6, 1e6)])
def test_a_sun_that_overflowed_is_the_brightest_light(tmp_path, brightest, sun):
    sky = np.ones((32, 64, 3), np.float32)
    sky[5, 5:7] = [[np.inf], [brightest]]
    pbrpy.save(tmp_path / "sky.exr", sky)
    with pytest.warns(UserWarning, match=r"sky\.exr.* 3 infinite"):
        image = pbrpy.render(MIRROR, size=8, environment=tmp_path / "sky.exr")
    sky[5, 5] = sun
    assert_array_equal(image, pbrpy.render(MIRROR, size=8, environment=sky))


def test_a_cube_map_is_not_taken_for_a_panorama(tmp_path):
    pbrpy.save(tmp_path / "cube.exr", np.ones((24, 4, 3)))
    with pytest.raises(ValueError, match="cube map"):
        Environment(tmp_path / "cube.exr")


def test_it_is_an_immutable_value():
    image = image_of(compass)
    sky = Environment(image, rotation=10)
    image[:] = 0
    assert sky == COMPASS.replace(rotation=10) != COMPASS
    assert_array_equal(pickle.loads(pickle.dumps(sky)).pixels(), image_of(compass))
    assert repr(Environment("outdoor", intensity=2)) == "Environment('outdoor', intensity=2.0)"
    with pytest.raises(AttributeError):
        sky.rotation = 20


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("studoi", {}, "Did you mean 'studio'"),
        ("absent.hdr", {}, "absent.hdr"),
        (b"not an image", {}, "image"),
        (np.ones(3), {}, "shape"),
        (np.ones((0, 4, 3)), {}, "4 x 0"),
        (np.full((2, 4, 3), np.nan), {}, "NaN"),
        (np.full((2, 4, 3), -np.inf), {}, "infinity"),
        (np.full((2, 4, 3), 1e20), {}, "above"),
        ("white", {"rotation": np.nan}, "rotation"),
        ("white", {"intensity": -1}, "intensity"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_one_says_why(source, options, message):
    with pytest.raises((OSError, ValueError), match=message):
        pbrpy.render(MIRROR, size=4, environment=Environment(source, **options))
