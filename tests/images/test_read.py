import io
import os
import re
import struct
import zlib
from pathlib import Path

import numpy as np
import OpenImageIO
import pytest
from PIL import Image, ImageOps

import pbrpy
from pbrpy.images import read_header, read_image

HDRI = Path(__file__).parents[3] / "shared/data/hdri"
SUFFIXES = ["png", "jpg", "tif", "tga", "webp", "hdr", "exr"]


def noise(*shape, dtype=np.uint8):
    return np.random.default_rng(0).integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def encoded(image, format, **options):
    buffer = io.BytesIO()
    image = image if isinstance(image, Image.Image) else Image.fromarray(image)
    image.save(buffer, format, **options)
    return buffer.getvalue()


def png(width, depth, color_type, rows, height=None, **extra):
    chunks = {
        "IHDR": struct.pack(">IIBB3x", width, height or len(rows), depth, color_type),
        **extra,
        "IDAT": zlib.compress(b"".join(b"\0" + row for row in rows)),
        "IEND": b"",
    }
    bodies = [name.encode() + data for name, data in chunks.items()]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
        for body in bodies
    )


def exr(**planes):
    """An uncompressed file of one row, with a channel for each keyword."""
    names = sorted(planes)
    width = len(planes[names[0]])
    listed = b"".join(name.encode() + struct.pack("<xi4xii", 2, 1, 1) for name in names)
    window = struct.pack("<4i", 0, 0, width - 1, 0)
    attributes = {
        b"channels\0chlist": listed + b"\0",
        b"compression\0compression": b"\0",
        b"dataWindow\0box2i": window,
        b"displayWindow\0box2i": window,
        b"lineOrder\0lineOrder": b"\0",
        b"pixelAspectRatio\0float": struct.pack("<f", 1),
        b"screenWindowCenter\0v2f": bytes(8),
        b"screenWindowWidth\0float": struct.pack("<f", 1),
    }
    head = b"v/1\1\2\0\0\0" + b"".join(
        name + struct.pack("<xi", len(value)) + value for name, value in attributes.items()
    )
    row = np.array([planes[name] for name in names], "<f4").tobytes()
    return head + struct.pack("<xQii", len(head) + 9, 0, len(row)) + row


def printed(capfd):
    """But for libpng's own line, which OpenImageIO cannot turn off."""
    return re.sub(r"(?m)^libpng error: .*\n", "", "".join(capfd.readouterr()))


def windowed(path, pixels, origin, display):
    """`origin` is the data's (x, y), and `display` is (x, y, width, height)."""
    spec = OpenImageIO.ImageSpec(*pixels.shape[1::-1], pixels.shape[2], "float")
    spec.x, spec.y = origin
    spec.full_x, spec.full_y, spec.full_width, spec.full_height = display
    for name in "XResolution", "YResolution":  # TIFF gives the origin in inches.
        spec.attribute(name, 1.0)
    file = OpenImageIO.ImageOutput.create(str(path))
    assert file.open(str(path), spec)
    assert file.write_image(pixels)
    file.close()
    return path


def sample_file(folder, suffix):
    pixels = noise(48, 64, 3)
    path = folder / f"sample.{suffix}"
    pbrpy.save(path, pixels / 255 if suffix in ("hdr", "exr") else pixels)
    return path


@pytest.mark.parametrize(
    ("format", "channels", "options"),
    [
        *(("PNG", channels, {}) for channels in (1, 2, 3, 4)),
        *(("TIFF", channels, {"compression": "tiff_lzw"}) for channels in (1, 2, 3, 4)),
        *(("TGA", channels, {"compression": "tga_rle"}) for channels in (1, 2, 3, 4)),
        ("TGA", 4, {"orientation": 1}),
        *(("WEBP", channels, {"lossless": True, "exact": True}) for channels in (3, 4)),
    ],
)
def test_lossless_files_keep_their_values_and_straight_alpha(tmp_path, format, channels, options):
    pixels = noise(5, 7, channels)
    data = encoded(pixels.squeeze(), format, **options)
    paths = [tmp_path / name for name in (f"ä?b=1.{format}", "wrong.jpg", os.fsdecode(b"\xff.png"))]
    for path in paths:
        path.write_bytes(data)
    for source in data, *paths:
        np.testing.assert_array_equal(read_image(source), pixels, strict=True)
        assert read_header(source)[1:] == (7, 5, channels, "uint8", False)


@pytest.mark.parametrize(("color_type", "channels"), [(0, 1), (4, 2), (2, 3), (6, 4)])
def test_16_bit_png_keeps_every_bit(color_type, channels):
    pixels = noise(3, 4, channels, dtype=np.uint16)
    data = png(4, 16, color_type, [row.astype(">u2").tobytes() for row in pixels], gAMA=b"\0\0\1\0")
    np.testing.assert_array_equal(read_image(data), pixels, strict=True)


@pytest.mark.parametrize(
    ("depth", "row", "expected"),
    [(1, b"\x80", [255, 0]), (2, b"\x60", [85, 170]), (4, b"\x1f", [17, 255])],
)
def test_shallow_grey_fills_8_bits(depth, row, expected):
    assert read_image(png(2, depth, 0, [row])).ravel().tolist() == expected


def test_a_palette_and_its_transparency_are_expanded():
    data = png(2, 4, 3, [b"\x10"], PLTE=bytes([1, 2, 3, 200, 100, 50]), tRNS=b"\x40")
    assert read_image(data).tolist() == [[[200, 100, 50, 255], [1, 2, 3, 64]]]


@pytest.mark.parametrize("format", ["TIFF", "TGA"])
@pytest.mark.parametrize("mode", ["P", "1"])
def test_palettes_and_bitmaps_match_pillow(format, mode):
    image = Image.fromarray(noise(5, 8, 3)).convert(mode)
    if (format, mode) == ("TGA", "1"):  # Not in the specification.
        image = image.convert("L")
    expected = np.atleast_3d(image.convert("RGB" if mode == "P" else "L"))
    # Pillow widens a TIFF palette to 16 bits with a factor of 256, where white needs 257.
    slack = int((format, mode) == ("TIFF", "P"))
    pixels = read_image(encoded(image, format))
    np.testing.assert_allclose(pixels, expected, atol=slack, strict=True)


@pytest.mark.parametrize("pixels", [noise(3, 4, dtype=np.uint16), noise(3, 4) * np.float32(1e3)])
def test_tiff_keeps_its_precision(pixels):
    np.testing.assert_array_equal(read_image(encoded(pixels, "TIFF"))[..., 0], pixels, strict=True)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
@pytest.mark.parametrize("progressive", [False, True])
def test_jpeg_matches_pillow(mode, progressive):
    data = encoded(Image.fromarray(noise(21, 30, 3)).convert(mode), "JPEG", progressive=progressive)
    expected = np.atleast_3d(Image.open(io.BytesIO(data)).convert("L" if mode == "L" else "RGB"))
    np.testing.assert_allclose(read_image(data).astype(int), expected, atol=1, strict=False)


@pytest.mark.parametrize(("rows", "expected"), [(b"-Y", [1, 1024]), (b"+Y", [1024, 1])])
def test_hdr_has_its_top_row_first(rows, expected):
    head = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n" + rows + b" 2 +X 1\n"
    pixels = read_image(head + bytes([128, 128, 128, 129, 128, 128, 128, 139]))
    np.testing.assert_allclose(pixels[:, 0, 0], expected, rtol=0.005)


def test_exr_alpha_is_made_straight_unless_asked():
    data = exr(R=[1e6, 3], G=[0.25, 2], B=[-1, 1], A=[0.5, 0])
    assert read_image(data).tolist() == [[[2e6, 0.5, -2, 0.5], [3, 2, 1, 0]]]
    assert read_image(data, as_stored=True).tolist() == [[[1e6, 0.25, -1, 0.5], [3, 2, 1, 0]]]


@pytest.mark.parametrize("suffix", ["exr", "tif"])
def test_the_image_is_the_display_window(tmp_path, rng, suffix):
    for _ in range(40):
        pixels = rng.random((*rng.integers(1, 9, 2), 4), np.float32)
        x, y, left, top = rng.integers(-6 if suffix == "exr" else 0, 7, 4).tolist()
        if suffix == "tif":  # Its display window has only a size.
            left = top = 0
        width, height = rng.integers(9 if suffix == "tif" else 1, 12, 2).tolist()
        path = windowed(tmp_path / f"a.{suffix}", pixels, (x, y), (left, top, width, height))
        canvas = np.zeros((40, 40, 4), np.float32)
        canvas[10 + y :, 10 + x :][: len(pixels), : pixels.shape[1]] = pixels
        expected = canvas[10 + top :, 10 + left :][:height, :width]
        np.testing.assert_array_equal(read_image(path, as_stored=True), expected, strict=True)
        assert read_header(path)[1:3] == (width, height)


def test_a_display_window_has_the_limit_of_an_image(tmp_path):
    path = windowed(tmp_path / "a.exr", np.ones((1, 1, 3), "f4"), (0, 0), (0, 0, 20000, 20000))
    with pytest.raises(ValueError, match="20000 x 20000"):
        read_header(path)


def test_a_tga_origin_moves_nothing():
    data = bytearray(encoded(noise(5, 7, 3), "TGA"))
    struct.pack_into("<HH", data, 8, 2, 3)
    np.testing.assert_array_equal(read_image(data), noise(5, 7, 3))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_image_is_upright_as_viewers_show_it(format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = encoded(noise(8, 24, 3), format, exif=exif, lossless=True)
    expected = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))))
    np.testing.assert_array_equal(read_image(data), expected)
    assert pbrpy.Texture(data).size == ((8, 24) if orientation > 4 else (24, 8))


def test_exr_channels_that_are_not_alpha_are_not_taken_for_it():
    assert read_image(exr(R=[1], G=[2], B=[3], Z=[4])).tolist() == [[[1, 2, 3]]]
    assert read_image(exr(R=[1], G=[2])).tolist() == [[[1, 2, 0]]]
    assert read_image(exr(Y=[5])).tolist() == [[[5]]]


@pytest.mark.skipif(not HDRI.exists(), reason="needs ../shared/data")
def test_one_panorama_reads_alike_from_hdr_and_exr():
    rgbe, full = (read_image(HDRI / f"empty_warehouse_01_1k.{end}") for end in ("hdr", "exr"))
    assert rgbe.dtype == full.dtype == np.float32
    assert np.abs(rgbe - full[..., :3]).sum() < 0.01 * rgbe.sum()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_truncated_files_are_quiet_errors(tmp_path, capfd, suffix):
    path = sample_file(tmp_path, suffix)
    data = path.read_bytes()
    for length in 0, 3, 10, 20, 60, len(data) // 2, len(data) * 9 // 10:
        path.write_bytes(data[:length])
        with pytest.raises(ValueError, match=rf"cannot read .*sample\.{suffix}"):
            read_image(path)
    assert not printed(capfd)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_damage_gives_an_image_or_a_quiet_error(tmp_path, capfd, suffix):
    original = np.fromfile(sample_file(tmp_path, suffix), np.uint8)
    rng = np.random.default_rng(0)
    errors = []
    for _ in range(60):
        data = original.copy()
        data[[rng.integers(40), rng.integers(-200, 400), rng.integers(len(data))]] ^= 0x91
        try:
            read_image(data.tobytes())
        except ValueError as error:
            errors.append(str(error))
    assert errors
    assert all(error.startswith("cannot read an image of") for error in errors)
    assert not printed(capfd)


def test_a_jpeg_with_a_hole_is_not_filled_with_grey():
    data = encoded(noise(64, 64, 3), "JPEG")
    with pytest.raises(ValueError, match="damaged"):
        read_image(data[: len(data) // 2] + b"\xff\xd9")


def test_oversized_images_are_refused_from_their_headers():
    jpeg = bytearray(encoded(noise(8, 8), "JPEG"))
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, 20000, 20000)
    for data in png(20000, 8, 0, [bytes(20000)], height=20000), jpeg:
        with pytest.raises(ValueError, match=r"20000 x 20000.*268,435,456"):
            read_image(data)


def test_what_is_not_an_image_is_named(tmp_path):
    os.mkfifo(tmp_path / "pipe.png")
    for source, message in [
        (tmp_path / "pipe.png", "not a file"),
        (b"<!doctype html>", "not a PNG"),
        (b"", "empty"),
        (encoded(noise(2, 2, 3), "GIF"), "a GIF file, not a PNG"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ]:
        with pytest.raises(ValueError, match=message):
            read_image(source)
    with pytest.raises(FileNotFoundError, match="absent"):
        read_image(tmp_path / "absent.png")


def test_a_forked_child_reads_and_writes_and_the_users_thread_counts_stay(tmp_path, run_python):
    source = """
        import os, signal, sys, threading, warnings
        import numpy as np, OpenImageIO, pbrpy
        warnings.filterwarnings("ignore", ".*fork")
        counts = {"threads": 4, "exr_threads": 3}
        for name, count in counts.items():
            OpenImageIO.attribute(name, count)
        def round_trip(name):
            for path in (f"{sys.argv[1]}/{name}.{suffix}" for suffix in ("exr", "tif")):
                pbrpy.save(path, np.ones((256, 256, 3)))
                assert pbrpy.images.read_image(path).min() == 1
            assert counts == {name: OpenImageIO.get_int_attribute(name) for name in counts}
        def keep_reading():
            while not done:
                pbrpy.images.read_image(f"{sys.argv[1]}/parent.exr")
        signal.alarm(60)
        round_trip("parent")
        done = False
        threading.Thread(target=keep_reading).start()
        for _ in range(4):
            if os.fork() == 0:
                signal.alarm(20)
                round_trip("child")
                sys.exit()
            status = os.wait()[1]
            done = status != 0
            assert status == 0
        done = True
        round_trip("again")
    """
    run_python(source, str(tmp_path))
