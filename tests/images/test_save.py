import os
import resource

import numpy as np
import pytest
from PIL import Image

import pbrpy
from pbrpy.images import read_image


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def read(path):
    with Image.open(path) as image:
        return np.asarray(image)


@pytest.mark.parametrize("channels", [3, 4])
def test_display_pixels_come_back_unchanged(tmp_path, channels):
    strided = noise(10, 14, channels)[::-2, ::2]
    pbrpy.save(str(tmp_path / "a {b} $c.PNG"), strided)
    np.testing.assert_array_equal(read(tmp_path / "a {b} $c.PNG"), strided)
    assert [path.name for path in tmp_path.iterdir()] == ["a {b} $c.PNG"]


def test_the_file_says_that_it_is_srgb(tmp_path):
    pbrpy.save(tmp_path / "a.png", noise(2, 2, 4))
    with Image.open(tmp_path / "a.png") as image:
        assert "srgb" in image.info


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        # sRGB encodes 1/4, 1/2, 1/5 and 3/4 as 137, 188, 124 and 225.
        ({"tonemap": None}, [137, 255, 255, 255]),
        ({"tonemap": None, "exposure": 1}, [188, 255, 255, 255]),
        ({"tonemap": "reinhard"}, [124, 188, 225, 255]),
    ],
)
def test_a_linear_image_goes_through_its_tone_map(tmp_path, options, expected):
    pbrpy.save(tmp_path / "a.png", np.array([[[0.25, 1, 3, 1]]], np.float32), **options)
    assert read(tmp_path / "a.png").tolist() == [[expected]]


@pytest.mark.parametrize(
    ("name", "image", "options", "error", "message"),
    [
        ("a.png", np.ones((2, 2, 4), np.float32), {}, ValueError, "tonemap="),
        ("a.png", np.ones((2, 2, 4), np.float32), {"tonemap": "sepia"}, ValueError, "sepia"),
        ("a.png", noise(2, 2, 4), {"tonemap": "aces"}, ValueError, "already uint8"),
        ("a.png", noise(2, 2, 4), {"exposure": 1}, ValueError, "already uint8"),
        ("a.png", noise(3, 2, 2, 4), {}, ValueError, r"pbrpy\.grid"),
        ("a.png", noise(4, 4), {}, ValueError, r"not \(4, 4\)"),
        ("a.png", noise(0, 2, 4), {}, ValueError, "no pixels"),
        ("a.png", np.ones((2, 2, 4), np.int64), {}, TypeError, "int64"),
        ("a.jpg", noise(2, 2, 4), {}, ValueError, "transparency"),
        ("a.jpg", noise(2, 2, 2), {}, ValueError, "transparency"),
        ("a.tga", np.ones((2, 2, 3), np.uint16), {}, ValueError, "8 bits"),
        ("a.webp", noise(1, 16384, 3), {}, ValueError, "16383"),
        ("a.hdr", np.full((2, 2, 4), 0.5), {}, ValueError, "transparency"),
        ("a.hdr", np.full((2, 2, 3), -1.0), {}, ValueError, "negative"),
        ("a.exr", noise(2, 2, 4), {}, ValueError, "uint8"),
        ("a.exr", np.ones((2, 2, 4)), {"tonemap": "aces"}, ValueError, "as it is"),
        ("absent/a.exr", np.ones((2, 2, 4)), {}, FileNotFoundError, r"absent/a\.exr"),
        ("a.doc", noise(2, 2, 4), {}, ValueError, r"a\.doc.*\.png"),
        ("absent/a.png", noise(2, 2, 4), {}, FileNotFoundError, r"absent/a\.png"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, name, image, options, error, message):
    with pytest.raises(error, match=message):
        pbrpy.save(tmp_path / name, image, **options)
    assert not list(tmp_path.iterdir())


def test_a_write_that_runs_out_of_room_keeps_the_earlier_file(tmp_path):
    path = tmp_path / "a.png"
    pbrpy.save(path, noise(2, 2, 4))
    large = noise(256, 256, 4)

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"too large.*a\.png"):
            pbrpy.save(path, large)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    np.testing.assert_array_equal(read(path), noise(2, 2, 4))
    assert list(tmp_path.iterdir()) == [path]


def test_the_file_gets_the_usual_permissions(tmp_path):
    earlier = os.umask(0o027)
    try:
        pbrpy.save(tmp_path / "a.png", noise(2, 2, 4))
    finally:
        os.umask(earlier)
    assert (tmp_path / "a.png").stat().st_mode & 0o777 == 0o640


def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "link.png").symlink_to("real.png")
    pbrpy.save(tmp_path / "link.png", noise(2, 2, 4))
    assert (tmp_path / "link.png").is_symlink()
    np.testing.assert_array_equal(read(tmp_path / "real.png"), noise(2, 2, 4))


@pytest.mark.parametrize("suffix", ["webp", "tif", "tga"])
@pytest.mark.parametrize("channels", [3, 4])
def test_other_lossless_formats_keep_every_value(tmp_path, suffix, channels):
    pbrpy.save(tmp_path / f"a.{suffix}", noise(20, 30, channels))
    np.testing.assert_array_equal(read_image(tmp_path / f"a.{suffix}"), noise(20, 30, channels))


def test_jpeg_takes_an_opaque_image(tmp_path):
    pbrpy.save(tmp_path / "a.jpg", np.full((8, 8, 4), (200, 100, 50, 255), np.uint8))
    np.testing.assert_allclose(read(tmp_path / "a.jpg")[3, 3], (200, 100, 50), atol=2)


def test_exr_holds_a_linear_image_exactly(tmp_path):
    linear = np.random.default_rng(0).normal(0, 1e6, (5, 7, 4)).astype(np.float32)[::-1]
    pbrpy.save(tmp_path / "a.exr", linear)
    np.testing.assert_array_equal(read_image(tmp_path / "a.exr", as_stored=True), linear)


@pytest.mark.parametrize(
    ("suffix", "dtype"),
    [
        *((suffix, np.uint8) for suffix in ("png", "tif", "tga")),
        *((suffix, np.uint16) for suffix in ("png", "tif")),
        *((suffix, np.float32) for suffix in ("exr", "tif")),
    ],
)
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_what_was_read_is_saved_unchanged(tmp_path, rng, suffix, dtype, channels):
    white = 1 if dtype == np.float32 else np.iinfo(dtype).max
    pixels = (rng.random((5, 7, channels)) * white).astype(dtype)
    pixels[0, 0, -1] = 0  # A colour under no alpha survives too.
    first, second = tmp_path / f"a.{suffix}", tmp_path / f"b.{suffix}"
    pbrpy.save(first, pixels)
    for as_stored in False, True:
        pbrpy.save(second, read_image(first, as_stored=as_stored))
        np.testing.assert_allclose(read_image(second, as_stored=True), pixels, 1e-6, strict=True)


def test_straight_floats_are_shown_as_the_render_was(tmp_path):
    pbrpy.save(tmp_path / "a.exr", np.full((2, 2, 4), (0.125, 0.25, 0.375, 0.5)))
    image = read_image(tmp_path / "a.exr")
    assert image[0, 0].tolist() == [0.25, 0.5, 0.75, 0.5]
    assert type(image.max()) is np.float32
    for edited in image, image[::-1].copy(), np.clip(image, 0, 1), image * (1, 1, 1, 1):
        pbrpy.save(tmp_path / "a.png", edited, tonemap=None)
        sheet = pbrpy.grid([edited], gap=0)
        shown = (pbrpy.to_display(each, tonemap=None) for each in (edited, sheet))
        for pixels in read(tmp_path / "a.png"), *shown:
            assert pixels[0, 0].tolist() == [137, 188, 225, 128]
    assert image[0, 0, 0] == 0.25


def test_hdr_holds_shared_exponents(tmp_path):
    pbrpy.save(tmp_path / "a.hdr", np.array([[[1024.0, 512, 256, 1]]]))
    assert (tmp_path / "a.hdr").read_bytes().endswith(b"-Y 1 +X 1\n" + bytes([128, 64, 32, 139]))


@pytest.mark.parametrize("suffix", ["exr", "hdr"])
@pytest.mark.parametrize("side", [16, 256])
def test_a_linear_image_that_runs_out_of_room_leaves_no_file(tmp_path, suffix, side, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # It would be left truncated.
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (600, limits[1]))
    try:
        with pytest.raises(OSError, match=rf"a\.{suffix}"):
            pbrpy.save(tmp_path / f"a.{suffix}", noise(side, side, 3) / 255)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())
