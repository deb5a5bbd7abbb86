import io
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import pbrpy
from pbrpy.textures import prepared
from pbrpy.textures.prepare import prepare
from pbrpy.textures.texture import Texture

SRGB_128 = 0.2158605


def noise(*shape):
    return np.random.default_rng(0).random(shape, np.float32)


def padded(levels, index):
    width, height, high, low = map(int, levels.table[index])
    rows = levels.table[high * 4096 + low :][: (height + 2) * (width + 2)]
    return rows.reshape(height + 2, width + 2, 4)


def level(levels, index):
    return padded(levels, index)[1:-1, 1:-1]


def texel(values, kind, dtype=np.uint8, **options):
    return level(prepare(Texture(np.array([[values]], dtype), **options), kind), 0)[0, 0]


def area_halved(image):
    for axis in 0, 1:
        size = image.shape[axis]
        half = max(size // 2, 1)
        fine = np.repeat(image.astype(float), half, axis)
        image = np.stack([part.mean(axis) for part in np.split(fine, half, axis)], axis)
    return image


def jpeg(pixels):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=95, subsampling=0)
    return buffer.getvalue()


@pytest.mark.parametrize("shape", [(1, 1), (16, 16), (13, 7), (1, 9), (22, 3), (255, 303)])
def test_mips_are_area_averages_down_to_one_texel(instruction_set, shape):
    prepared.clear()
    expected = noise(*shape, 3)
    levels = prepare(Texture(expected), "color")
    assert levels[1:6] == (*shape[::-1], max(shape).bit_length(), expected.min(), expected.max())
    for index in range(levels.count):
        assert_allclose(level(levels, index)[..., :3], expected, rtol=1e-5)
        expected = area_halved(expected)


@pytest.mark.parametrize("kind", ["color", "normal", "height", "direction"])
@pytest.mark.parametrize("shape", [(256, 400), (202, 399)])
@pytest.mark.parametrize(("max_side", "skipped"), [(9999, 0), (201, 0), (99, 2), (49, 3), (1, 8)])
def test_max_side_only_drops_levels(kind, shape, max_side, skipped):
    texture = Texture(noise(*shape, 3), channel="r" if kind == "height" else None, factor=0.01)
    full, small = prepare(texture, kind), prepare(texture, kind, max_side)
    assert small.count == full.count - skipped
    assert_allclose(padded(small, 0), padded(full, skipped), rtol=1e-4, atol=1e-4)


def test_colour_is_decoded_before_it_is_averaged():
    stripes = Texture(np.array([[0, 255]], np.uint8))
    assert_allclose(level(prepare(stripes, "color"), 1), [[[0.5, 0.5, 0.5, 0]]])


@pytest.mark.parametrize(
    ("values", "kind", "options", "expected"),
    [
        ([128, 0, 0, 9], "color", {}, SRGB_128),
        ([128 * 257], "color", {"dtype": np.uint16}, SRGB_128),
        ([7.5], "color", {"dtype": float}, 7.5),
        ([128 / 255], "color", {"dtype": float, "color_space": "srgb"}, SRGB_128),
        ([51], "color", {"color_space": "linear"}, 0.2),
        ([128], "color", {"invert": True}, 1 - SRGB_128),
        ([51, 51, 52], "number", {"factor": 3, "bias": 1}, 0.2),
        ([128], "number", {"color_space": "srgb"}, SRGB_128),
        ([0, 0, 51], "number", {"channel": "b", "invert": True}, 0.8),
        ([0, 255, 0], "number", {"channel": "luminance"}, 0.7152),
        ([0, 51], "number", {"channel": "a", "color_space": "srgb"}, 0.2),
        ([51, 0], "number", {}, 0.2),
        ([0, 0, 0, 51], "opacity", {}, 0.2),
        ([255, 0, 0, 255], "opacity", {}, 1),
        ([51, 51, 51, 255], "opacity", {}, 0.2),
        ([51], "opacity", {}, 0.2),
    ],
)
def test_what_is_baked_into_a_texel(values, kind, options, expected):
    assert texel(values, kind, **options)[0] == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(
    ("values", "kind", "options", "message"),
    [
        ([0, 1, 0], "number", {}, "channel="),
        ([0, 1, 0], "opacity", {}, "channel="),
        ([0.5, 0.5, 0.5], "normal", {}, "height="),
        ([0.5, 0.5, 1], "normal", {"invert": True}, "convention="),
        ([0.5], "height", {"factor": "red"}, "one number"),
        ([0, np.nan, 0], "color", {}, "NaN"),
        ([np.inf] * 3, "number", {}, "infinity"),
    ],
)
def test_what_cannot_be_read_is_named(values, kind, options, message):
    with pytest.raises(ValueError, match=message):
        texel(values, kind, float, **options)


def test_premultiplied_colour_is_straightened_and_data_is_not(tmp_path):
    pbrpy.save(tmp_path / "a.exr", np.array([[[0.25, 0.25, 0.25, 0.5]]]))
    texture = Texture(tmp_path / "a.exr")
    assert (prepare(texture, "color").high, prepare(texture, "number").high) == (0.5, 0.25)


@pytest.mark.parametrize(
    ("wrap", "across", "down"),
    [("repeat", "wrap", "wrap"), (("repeat", "mirror"), "wrap", "edge"), ("clamp", "edge", "edge")],
)
def test_borders_and_height_differences_follow_the_wrap_mode(wrap, across, down):
    heights = noise(200, 300)
    wide = np.pad(np.pad(heights, [(0, 0), (1, 1)], across), [(1, 1), (0, 0)], down)
    texture = Texture(heights, wrap=wrap, factor=0.01)
    np.testing.assert_array_equal(padded(prepare(texture, "number"), 0)[..., 0], wide)

    dv, du = (slope[1:-1, 1:-1] for slope in np.gradient(0.01 * wide, 1 / 200, 1 / 300))
    one = np.ones_like(du)
    normal = np.cross(np.dstack([one, 0 * one, du]), np.dstack([0 * one, one, -dv]))
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    assert_allclose(level(prepare(texture, "height"), 0), np.dstack([normal, 0 * one]), atol=1e-5)


def test_heights_can_come_from_luminance():
    colors = noise(9, 37, 3)
    weighed = Texture(1 - colors @ np.float32([0.2126, 0.7152, 0.0722]), factor=0.05)
    texture = Texture(colors, channel="luminance", invert=True, factor=0.05)
    assert_allclose(prepare(texture, "height").table, prepare(weighed, "height").table, atol=1e-5)


def test_averaged_normals_keep_the_variance_of_their_slopes():
    slopes = noise(4, 4, 2) - 0.2
    normal = np.dstack([slopes, np.ones((4, 4))])
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    levels = prepare(Texture(normal / 2 + 0.5), "normal")
    assert not level(levels, 0)[..., 3].any()
    mean = normal.mean((0, 1))
    expected = [*mean / np.linalg.norm(mean), slopes.var((0, 1)).sum()]
    assert_allclose(level(levels, 2)[0, 0], expected, atol=1e-6)


def test_vectors_are_decoded():
    assert_allclose(
        texel([0.5, 0.8, 0.9], "normal", float, convention="dx"), [0, -0.6, 0.8, 0], 1e-6
    )
    assert_allclose(texel([0.8, 0.5, 0], "normal", float), [0.6, 0, 0.8, 0], 1e-6)
    assert_allclose(texel([255, 51, 9], "direction"), [1, -0.6, 0, 0], 1e-6)


@pytest.mark.parametrize("mean", [(0, 0), (-0.75, 0), (0.75, 0), (0.3, 0.4)])
@pytest.mark.parametrize("amplitude", [0, 0.01, 0.5])
@pytest.mark.parametrize("convention", ["gl", "dx"])
def test_float_normals_may_be_signed_or_encoded(mean, amplitude, convention):
    normal = np.dstack([mean + amplitude * (noise(16, 16, 2) - 0.5), np.ones((16, 16))])
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    stored = normal * (1, -1 if convention == "dx" else 1, 1)
    for pixels in stored, (stored + 1) / 2:
        pixels[4:] = 0  # The space between an atlas's charts.
        levels = prepare(Texture(pixels, convention=convention), "normal")
        assert_allclose(level(levels, 0)[:4, :, :3], normal[:4], atol=1e-6)


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        ([-0.6, 0, 0], "normal", [-0.6, 0, 0.8]),
        ([0.06, 0.08, 0], "normal", [0.06, 0.08, 0.99**0.5]),
        ([-0.6, 0.8, 1], "direction", [-0.6, 0.8, 0]),
        ([0.5, 0.5, 0.75], "normal", [0, 0, 1]),  # Encoded, and shortened by averaging.
        ([-0.01, 0.5, 0.5], "normal", [-1, 0, 0]),  # Encoded, with a lossy file's overshoot.
    ],
)
def test_signed_vectors_are_told_from_imperfect_encoded_ones(values, kind, expected):
    assert_allclose(texel(values, kind, float)[:3], expected, atol=1e-6)


def test_an_overflow_in_a_file_costs_only_its_value(tmp_path):
    pixels = np.ones((16, 16, 3), np.float32)
    pixels[0, :3, 0] = np.inf, -np.inf, np.nan
    pbrpy.save(tmp_path / "a.exr", pixels)
    with pytest.warns(UserWarning, match=r"a\.exr.* 3 infinite or NaN"):
        levels = prepare(Texture(tmp_path / "a.exr"), "color")
    pixels[0, :3, 0] = 65504, 0, 0
    assert_allclose(level(levels, 0)[..., :3], pixels)
    pbrpy.save(tmp_path / "b.exr", pixels * np.nan)
    with pytest.raises(ValueError, match="NaN"):
        prepare(Texture(tmp_path / "b.exr"), "color")


def test_tables_are_shared_by_what_is_not_baked():
    texture = Texture(noise(8, 8))
    table = prepare(texture, "number").table
    same = Texture(noise(8, 8), factor=2, bias=1, scale=3, filter="nearest", convention="dx")
    assert prepare(same, "number", 5).table is table
    assert prepare(texture.replace(invert=True), "number").table is not table
    assert prepare(texture, "height").table is not prepare(same, "height").table


@pytest.mark.parametrize("shape", [(256, 512), (250, 510), (8, 8)])
def test_a_linear_jpeg_decoded_small_is_close_to_the_exact_average(shape):
    y, x = np.indices(shape)
    pixels = 128 + 90 * np.sin(np.dstack([x / 20, y / 30, (x + y) / 40])) + 20 * noise(*shape, 3)
    texture = Texture(jpeg(pixels.astype(np.uint8)))
    small = prepare(texture, "direction", max(shape) // 8)
    assert_allclose(level(small, 0), level(prepare(texture, "direction"), 3), atol=0.015)


@pytest.mark.parametrize("max_side", [64, 32, 8])
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("color", {}),
        ("normal", {}),
        ("height", {"channel": "r", "factor": 0.02}),
        ("number", {"channel": "g", "color_space": "srgb"}),
    ],
)
def test_a_jpeg_gives_what_its_pixels_give(kind, options, max_side):
    data = jpeg(np.uint8(255 * noise(128, 128, 3)))
    sources = data, np.asarray(Image.open(io.BytesIO(data)))
    assert_allclose(*(prepare(Texture(x, **options), kind, max_side).table for x in sources), 1e-6)


def test_a_thumbnail_of_a_large_linear_jpeg_takes_less_memory_than_its_pixels():
    texture = Texture(jpeg(np.full((2048, 4096, 3), 128, np.uint8)), color_space="linear")
    tracemalloc.start()
    levels = prepare(texture, "color", 256)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (levels.width, levels.height, levels.high) == (256, 128, pytest.approx(128 / 255))
    assert peak < 2048 * 4096 * 3 / 4
