"""Float images whose primaries are not Rec.709's, or whose values overshoot."""

import numpy as np
import OpenImageIO as oiio
import pytest
from numpy.testing import assert_allclose

import pbrpy
from pbrpy import Material, Texture

ACESCG = 0.713, 0.293, 0.165, 0.830, 0.128, 0.044, 0.32168, 0.33767
# Each space's numbers for Rec.709's (0.8, 0.2, 0.1), by its published matrix.
SPACES = {
    "acescg": (ACESCG, (0.5631, 0.2408, 0.1254)),
    "rec2020": ((0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329), (0.5721, 0.2403, 0.1203)),
    "xyz": ((1, 0, 0, 1, 0, 0, 1 / 3, 1 / 3), (0.4195, 0.3203, 0.1343)),
    "rec709": ((0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329), (0.8, 0.2, 0.1)),
    "unset": ((0,) * 8, (0.8, 0.2, 0.1)),
}


def write(path, chromaticities, color):
    spec = oiio.ImageSpec(8, 4, 3, "float")
    spec.attribute("chromaticities", "float[8]", tuple(map(float, chromaticities)))
    file = oiio.ImageOutput.create(str(path))
    assert file.open(str(path), spec)
    assert file.write_image(np.full((4, 8, 3), color, "f"))
    file.close()
    return path


def shown(material, output, backend="cpu"):
    return pbrpy.render(material, size=9, output=output, backend=backend)[4, 4, :3]


@pytest.mark.parametrize(("chromaticities", "stored"), SPACES.values(), ids=SPACES)
def test_colours_are_converted_and_data_is_not(chromaticities, stored, tmp_path):
    path = write(tmp_path / "a.exr", chromaticities, stored)
    material = Material(Texture(path), roughness=Texture(path, channel="r"))
    assert_allclose(shown(material, "base_color"), (0.8, 0.2, 0.1), atol=1e-3)
    assert_allclose(pbrpy.Environment(path).pixels()[0, 0], (0.8, 0.2, 0.1), atol=1e-3)
    assert_allclose(shown(material, "roughness"), stored[0], atol=1e-6)


@pytest.mark.parametrize("name", ["a_basecolor.exr", "a_basecolor_ACEScg.exr"])
def test_a_set_is_converted_once(name, tmp_path):
    write(tmp_path / name, *SPACES["acescg"])
    assert_allclose(shown(pbrpy.load_materials(tmp_path)["a"], "base_color"), (0.8, 0.2, 0.1), 5e-3)


def test_a_colour_outside_the_gamut_is_clipped(tmp_path):
    path = write(tmp_path / "a.exr", ACESCG, (1, 0, 0))
    assert_allclose(shown(Material(Texture(path)), "base_color"), (1, 0, 0), atol=1e-6)


def test_a_small_overshoot_is_clipped(backend, tmp_path):
    pbrpy.save(tmp_path / "map.exr", np.full((4, 4, 3), (1.02, 0.5, -0.01), "f"))
    (tmp_path / "table.csv").write_text("name,base_color\na,map.exr\n")
    material = pbrpy.load_materials(tmp_path / "table.csv")["a"]
    assert_allclose(shown(material, "base_color", backend), (1, 0.5, 0), atol=1e-6)
    scaled = Material(metallic=material.base_color.replace(channel="r", factor=0.5, bias=0.5))
    assert_allclose(shown(scaled, "metallic", backend), 1, atol=1e-6)
