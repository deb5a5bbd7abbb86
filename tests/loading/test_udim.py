"""Every UDIM tile lies on its own square of UVs, whichever file names it."""

import numpy as np
import pytest
from PIL import Image

import pbrpy
from pbrpy.loading import udim
from tests.loading.materialx_files import image, node, surface, write

pytestmark = pytest.mark.unsanitized

# The level of each tile, and the UVs of its centre with v upward.
TILES = {1002: (51, (1.5, 0.5)), 1003: (102, (2.5, 0.5)), 1012: (204, (1.5, 1.5))}
FILE = "wall_roughness.<UDIM>.png"


def as_materialx(folder, *nodes):
    parts = image("i", "float", file=FILE.replace("<", "&lt;")), *nodes
    roughness = "float @n" if nodes else "float @i"
    return write(folder / "m.mtlx", *parts, surface("gltf_pbr", roughness=roughness))


def as_mtl(folder):
    (folder / "m.mtl").write_text(f"newmtl wall\nmap_Pr {FILE}\n")
    return folder / "m.mtl"


def as_set(folder):
    pbrpy.save(folder / "wall_color.1002.png", np.zeros((2, 2, 3), np.uint8))
    return folder


def as_baked(folder):
    return as_materialx(folder, node("absval", "n", "float", in_="float @i"))


@pytest.fixture
def folder(tmp_path):
    for (tile, (level, _)), shape in zip(TILES.items(), [(8, 8), (4, 4, 3), (8, 8)], strict=True):
        pixels = np.full(shape, level, np.uint8)
        Image.fromarray(pixels).save(tmp_path / FILE.replace("<UDIM>", str(tile)))
    return tmp_path


def roughness_at(material, u, v):
    uvs = np.array([(-1, 1), (1, 1), (0, -1)]) / 100 + (u, 1 - v)
    mesh = pbrpy.Mesh([(-1, -1, 0), (1, -1, 0), (0, 1, 0)], uvs=uvs)
    return pbrpy.render(material, shape=mesh, size=9, output="roughness", backend="cpu")[4, 4, 0]


@pytest.mark.parametrize("describe", [as_materialx, as_mtl, as_set, as_baked])
def test_each_tile_is_in_its_place(folder, describe):
    (material,) = pbrpy.load_materials(describe(folder), resolution=8).values()
    for level, centre in TILES.values():
        assert roughness_at(material, *centre) == pytest.approx(level / 255, abs=1e-3)


def test_tiles_are_reduced_to_fit(folder, monkeypatch):
    monkeypatch.setattr(udim, "MAX_TEXELS", 64)
    materials = pbrpy.load_materials(as_mtl(folder))
    assert materials["wall"].roughness.size == (8, 8)
    assert "reduced to 4 x 4" in materials.notes["wall"][0]


def test_mudboxs_names(tmp_path):
    names = ["a_u1_v1.png", "a_u3_v2.png", "a_u0_v0.png", "b_u1_v1.png"]
    assert udim.tiles_among(tmp_path / "a_<UVTILE>.png", names) == {1001: names[0], 1013: names[1]}
