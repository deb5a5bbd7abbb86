"""An OpenPBR's JSON and MaterialX forms."""

import shutil
import sys

import MaterialX
import numpy as np
import pytest
from PIL import Image

import pbrpy
from pbrpy import Material, OpenPBR, Texture
from tests import materialx
from tests.oracle.openpbr import DEFAULTS

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 8, 4), np.uint8)
NORMALS = np.dstack([PIXELS[..., :2] // 4 + 96, np.full((6, 8), 250, np.uint8)])
PLACED = {"scale": (2, -3), "rotation": 0.4, "offset": (0.1, 0.2), "wrap": ("mirror", "clamp")}

# Files like this one are on users' disks: never edit it.
VERSION_1 = """{"format": "pbrpy.openpbr", "version": 1, "parameters": {
  "base_color": [0.1, 0.2, 0.3], "coat_weight": [0.0, 1.0], "geometry_thin_walled": true,
  "geometry_tangent": [1.0, 1.0, 0.0], "specular_roughness": {"texture": 0, "factor": 0.5}},
  "images": [{"dtype": "uint16", "shape": [1, 2, 1], "data": "AQAAAQ=="}]}"""


def assert_valid(path):
    document = MaterialX.createDocument()
    MaterialX.readFromXmlFile(document, str(path))
    document.setDataLibrary(materialx.definitions())
    assert document.validate() == (True, "")
    assert all(node.getNodeDef() for node in document.getNodes())
    assert materialx.generate(document.getMaterialNodes()[0])
    for element in document.traverseTree():
        if element.getAttribute("type") == "filename":
            assert (path.parent / element.getValueString()).is_file()


def every_input():
    rng = np.random.default_rng(1)
    inputs = {name: rng.uniform(0.1, 1, np.shape(value)) for name, value in DEFAULTS.items()}
    return OpenPBR(**inputs | {"geometry_thin_walled": True})


def test_version_1_still_loads():
    assert OpenPBR.from_json(VERSION_1) == OpenPBR(
        **DEFAULTS
        | {"base_color": (0.1, 0.2, 0.3), "coat_weight": [0, 1], "geometry_thin_walled": True}
        | {"specular_roughness": Texture(np.array([[1, 256]], np.uint16), factor=0.5)},
        geometry_tangent=(1, 1, 0),
    )


@pytest.mark.parametrize("suffix", ["json", "mtlx"])
@pytest.mark.parametrize(
    "model", [OpenPBR(), every_input(), every_input().replace(coat_weight=0, subsurface_weight=0)]
)
def test_constants_come_back_exactly(model, suffix, tmp_path):
    path = tmp_path / f"paint.{suffix}"
    model.save(path)
    loaded = pbrpy.load_materials(tmp_path)
    assert (loaded, loaded.unsupported) == ({"paint": model}, {})
    assert OpenPBR.load(path) == model


@pytest.mark.parametrize("stem", ["paint", "3 <é> & 'x'", "a.b"])
def test_any_file_name_gives_valid_materialx_without_the_library(stem, tmp_path, monkeypatch):
    pbrpy.save(tmp_path / "a & <UDIM>.png", PIXELS)
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "MaterialX", None)
        model = every_input().replace(base_color=Texture(tmp_path / "a & <UDIM>.png"))
        model.save(tmp_path / f"{stem}.mtlx")
    assert_valid(tmp_path / f"{stem}.mtlx")


def test_constant_directions_stay_in_tangent_space(tmp_path):
    vectors = {"geometry_normal": (0.6, 0, 0.8), "geometry_tangent": (0.6, -0.8, 0)}
    OpenPBR(specular_roughness_anisotropy=0.5, **vectors).save(tmp_path / "m.mtlx")
    assert_valid(tmp_path / "m.mtlx")
    for name, vector in vectors.items():
        np.testing.assert_allclose(getattr(OpenPBR.load(tmp_path / "m.mtlx"), name), vector)


def rotated_photo(folder):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(PIXELS[..., :3]).save(folder / "photo.jpg", exif=exif)
    return folder / "photo.jpg"


MAPS = {
    "files": lambda png, bumps: {
        "base_color": Texture(png, factor=(0.5, 1, 0.25), **PLACED),
        "base_metalness": Texture(png, channel="b", filter="nearest", uv_set=1),
        "specular_roughness": Texture(png, channel="g", invert=True, factor=0.5, bias=0.3),
        "coat_weight": Texture(png, channel="luminance"),
        "coat_roughness": Texture(png, channel="r", color_space="srgb"),
        "coat_color": Texture(png, channel="g", factor=(0.5, 0.2, 0.1), bias=0.5),
        "geometry_opacity": Texture(png),
        "geometry_normal": Texture(bumps, factor=0.7, convention="dx", **PLACED),
        "geometry_coat_normal": Texture(bumps),
        "specular_roughness_anisotropy": 0.7,
        "geometry_tangent": Texture(png),
    },
    "arrays": lambda png, bumps: {
        "base_color": Texture(PIXELS / 255),
        "specular_color": Texture(PIXELS[..., 0]),
        "specular_roughness": Texture(PIXELS[..., 1].astype(np.uint16) * 200, bias=0.2),
        "emission_color": Texture(png.read_bytes()),
        "emission_luminance": Texture(PIXELS / 100, channel="a"),
        "geometry_opacity": Texture(PIXELS[..., 2:]),
        "geometry_normal": Texture(NORMALS / 127.5 - 1),
        "coat_weight": 1,
        "coat_roughness": 0.3,
        "geometry_coat_normal": Texture(NORMALS * np.uint8([1, 1, 0])),
    },
    "exif": lambda png, bumps: {"base_color": Texture(rotated_photo(png.parent))},
}


@pytest.mark.parametrize("embed", [False, True])
@pytest.mark.parametrize("kind", MAPS)
def test_textures_come_back_and_move_with_the_file(kind, embed, tmp_path):
    (home := tmp_path / "a").mkdir()
    (maps := tmp_path / "maps" if embed else home / "maps").mkdir()
    pbrpy.save(maps / "color.png", PIXELS)
    pbrpy.save(maps / "bumps.png", NORMALS)
    model = OpenPBR(**MAPS[kind](maps / "color.png", maps / "bumps.png"))
    model.save(home / "m.mtlx", embed=embed)
    model.save(home / "j.json", embed=embed)
    moved = shutil.copytree(home, tmp_path / "b")
    assert_valid(moved / "m.mtlx")
    loaded = pbrpy.load_materials(moved)
    assert not loaded.unsupported
    expected = pbrpy.render(model, size=32)
    for copy in loaded["j"], loaded["m"]:
        np.testing.assert_allclose(pbrpy.render(copy, size=32), expected, rtol=2e-3, atol=2e-4)


def test_a_file_is_referred_to_where_it_is(tmp_path):
    pbrpy.save(tmp_path / "color.png", PIXELS)
    OpenPBR(base_color=Texture(tmp_path / "color.png")).save(tmp_path / "m.mtlx")
    assert OpenPBR.load(tmp_path / "m.mtlx").base_color.source == tmp_path / "color.png"
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (OpenPBR(coat_weight=[0, 1]), "not a stack"),
        (OpenPBR(base_color=Texture(PIXELS), geometry_thin_walled=Texture([[1.0]])), "a constant"),
        (Material(), "only an OpenPBR"),
    ],
)
def test_what_materialx_cannot_hold_is_refused_and_nothing_is_written(model, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        model.save(tmp_path / "m.mtlx")
    assert not list(tmp_path.iterdir())


def test_the_other_class_is_named(tmp_path):
    OpenPBR().save(tmp_path / "m.mtlx")
    with pytest.raises(ValueError, match=r"holds a pbrpy\.OpenPBR"):
        Material.load(tmp_path / "m.mtlx")
    with pytest.raises(ValueError, match=r"holds a pbrpy\.OpenPBR"):
        Material.from_json(OpenPBR().to_json())
    with pytest.raises(ValueError, match=r"holds a pbrpy\.Material"):
        OpenPBR.from_json(Material().to_json())


def test_a_batch_follows_saved_files(tmp_path):
    (library := tmp_path / "library").mkdir()
    red = OpenPBR(base_color=(0.8, 0.1, 0.1))
    red.save(library / "a.json")
    red.save(library / "b.mtlx")
    report = pbrpy.preview_many(library, tmp_path / "out", size=16, gallery=True)
    assert "b.png" in report.gallery.read_text()
    for name in "a.png", "b.png":
        picture = pbrpy.images.read_image(tmp_path / "out" / name)
        np.testing.assert_array_equal(picture, pbrpy.preview(red, size=16))
    red.replace(fuzz_weight=1).save(library / "b.mtlx")
    report = pbrpy.preview_many(library, tmp_path / "out", size=16)
    assert [item.name for item in report.rendered] == ["b"]
