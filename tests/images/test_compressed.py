"""The formats of engines and the web, each written by another library than the one that reads."""

import io
import json
import sys

import alktx2
import numpy as np
import pytest
from PIL import Image

import pbrpy
from pbrpy.images import read_header, read_image

pytestmark = pytest.mark.unsanitized

# Four flat quarters, which block compression keeps.
COLORS = [[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (132, 130, 132, 136)]]
PIXELS = np.array(COLORS, np.uint8).repeat(8, 0).repeat(12, 1)


def by_pillow(format, channels=3, **options):
    file = io.BytesIO()
    Image.fromarray(PIXELS[..., :channels]).save(file, format, **options)
    return file.getvalue()


def by_basis(codec):
    return alktx2.encode_raw_rgba_to_ktx2(PIXELS.tobytes(), 24, 16, codec=codec, threads=1)


FILES = {
    "a.bmp": (lambda: by_pillow("BMP"), 3, 0),
    "a.dds": (lambda: by_pillow("DDS", 4), 4, 0),
    "bc3.dds": (lambda: by_pillow("DDS", 4, pixel_format="DXT5"), 4, 4),
    "a.avif": (lambda: by_pillow("AVIF", 4, quality=100, subsampling="4:4:4"), 4, 3),
    "etc1s.ktx2": (lambda: by_basis("etc1s"), 4, 12),
    "uastc.ktx2": (lambda: by_basis("uastc"), 4, 2),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_read_whole_or_refused(tmp_path, name):
    encode, channels, tolerance = FILES[name]
    data, suffix = encode(), name.partition(".")[2]
    path = tmp_path / f"oak_color.{suffix}"
    path.write_bytes(data)
    for source in data, path:
        assert read_header(source)[:5] == (suffix, 24, 16, channels, "uint8")
        np.testing.assert_allclose(read_image(source), 1.0 * PIXELS[..., :channels], atol=tolerance)
    assert pbrpy.load_materials(tmp_path)["oak"].base_color.source == path
    with pytest.raises(ValueError, match="cannot read"):
        read_image(data[: len(data) * 2 // 3])


def test_two_channels_are_grey_and_alpha_unless_they_are_compressed():
    file = io.BytesIO()
    Image.fromarray(PIXELS[..., 2:].copy()).save(file, "DDS")
    assert read_header(file.getvalue()).channels == 2
    expected = PIXELS[..., :3] * (1.0, 1, 0)
    data = bytearray(by_pillow("DDS", pixel_format="BC5"))
    data[128] = 83  # BC5_UNORM, where Pillow leaves the type open
    np.testing.assert_allclose(read_image(data), expected, atol=2)


@pytest.mark.parametrize(
    ("extension", "name"),
    [("KHR_texture_basisu", "uastc.ktx2"), ("EXT_texture_avif", "a.avif")],
)
def test_gltf(tmp_path, extension, name):
    (tmp_path / name).write_bytes(FILES[name][0]())
    document = {
        "asset": {"version": "2.0"},
        "extensionsRequired": [extension],
        "images": [{"uri": name}],
        "textures": [{"extensions": {extension: {"source": 0}}}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
    }
    (tmp_path / "a.gltf").write_text(json.dumps(document))
    assert pbrpy.load_materials(tmp_path / "a.gltf")["a"].base_color.source == tmp_path / name


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "opengl_basisu", None)
    with pytest.raises(ValueError, match=r"pbrpy\[ktx2\]"):
        read_image(by_basis("etc1s"))
