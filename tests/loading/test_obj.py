"""OBJ files as scenes, and MTL files as materials."""

import numpy as np
import pytest

import pbrpy
from pbrpy import Texture
from pbrpy.loading import find

SQUARES = """mtllib my paints.mtl
v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 2 0 0\nv 2 1 1
vt 0 0\nvt 1 0\nvt 1 1
f 1 2 3
usemtl Rosé #1
f 1/1 3/2 4/3
usemtl blue
s 1
f 2 5 6 3
  usemtl Rosé #1
s off
f -1/1 -2/2 -3/3
"""
PAINTS = "newmtl Rosé #1\nKd 1 0 0.5\nnewmtl blue\nKd 0 0 1 # a remark\n"


@pytest.fixture
def model(tmp_path):
    (tmp_path / "my paints.mtl").write_text(PAINTS)
    (tmp_path / "model.obj").write_text(SQUARES)
    return tmp_path / "model.obj"


@pytest.fixture
def read(tmp_path):
    pbrpy.save(tmp_path / "a map.png", np.full((2, 2, 3), (120, 130, 250), np.uint8))
    pbrpy.save(tmp_path / "grey.png", np.full((2, 2, 3), 100, np.uint8))

    def read(*lines, header=""):
        (tmp_path / "m.mtl").write_text("\n".join([header, "newmtl m", *lines]))
        (found,) = find(tmp_path / "m.mtl")
        return found.read()

    return read


def test_each_material_has_its_own_faces(model):
    plain, rose, blue = pbrpy.load_scene(model).parts
    assert [part.name for part in (plain, rose, blue)] == ["", "Rosé #1", "blue"]
    assert (*rose.material.base_color, *blue.material.base_color) == (1, 0, 0.5, 0, 0, 1)
    corners = rose.mesh.positions[rose.mesh.triangles].tolist()
    assert corners == [[[0, 0, 0], [1, 1, 0], [0, 1, 0]], [[2, 1, 1], [2, 0, 0], [0, 1, 0]]]
    assert rose.mesh.uvs[rose.mesh.triangles[1]].tolist() == [[0, 1], [1, 1], [1, 0]]
    assert (plain.mesh.uvs, rose.mesh.normals, blue.mesh.normals.shape) == (None, None, (4, 3))


def test_a_library_lists_a_scene_or_its_materials_once(model):
    assert [found.name for found in find(model.parent, scenes=True)] == ["model"]
    for path in model, model.parent:
        assert list(pbrpy.load_materials(path)) == ["Rosé #1", "blue"]


def test_what_is_missing_is_named(model):
    (model.parent / "my paints.mtl").write_text("newmtl blue\nmap_Kd gone.png")
    with pytest.warns(UserWarning, match="'Rosé #1', which no MTL.*'gone.png', which is missing"):
        pbrpy.load_scene(model)
    (model.parent / "my paints.mtl").unlink()
    with pytest.warns(UserWarning, match="without: my paints.mtl, which is missing$"):
        pbrpy.load_scene(model)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["Ns 30", "Ks 0.25", "Ni 1"], {"roughness": 0.5, "specular_color": 0.5, "ior": 1.5}),
        (["Tr 0.25"], {"opacity": 0.75}),
        (["d 0.5", "Tr 1"], {"opacity": 0.5}),
        (["Ks 1 1 1", "illum 1"], {"specular_color": 0}),
        (["Kd 0.01", "Ks 0.9", "illum 5"], {"metallic": 1, "base_color": 0.9}),
        (["illum 7", "Ni 1.33", "Tf 1 0.5 1"], {"transmission": 1, "base_color": (1, 0.5, 1)}),
        (
            ["Ns 1", "Ks 0", "Pr 0.25", "Pm 1", "Pc 0.5", "Pcr 0.125", "Ps 0.5", "Ke 2 0 0"],
            {"roughness": 0.25, "metallic": 1, "clearcoat": 0.5, "clearcoat_roughness": 0.125}
            | {"sheen_color": 0.5, "emissive": (2, 0, 0), "specular_color": 1},
        ),
        (["aniso 0.5", "anisor 0.25"], {"anisotropy": 0.5, "anisotropy_rotation": np.pi / 2}),
    ],
)
def test_constants(read, lines, expected):
    material, _, unsupported = read(*lines)
    assert unsupported == ()
    for name, value in expected.items():
        np.testing.assert_allclose(getattr(material, name), value, err_msg=name, rtol=1e-6)


def test_blenders_exponent(read):
    assert read("Ns 640", header="# Blender 4.2 MTL File").material.roughness == pytest.approx(0.2)


def test_maps(read, tmp_path):
    material, _, unsupported = read(
        "map_Kd -s 2 3 1 -o 0.25 0.5 -clamp on a map.png",
        r"map_Pr -imfchan g C:\Users\me\A MAP.PNG",
        "map_Bump -bm 0.5 /home/someone/a map.png",
        "disp grey.png",
        "decal grey.png",
    )
    image = Texture(tmp_path / "a map.png")
    assert material.base_color.uv_transform @ (1, 1 - 1, 1) == pytest.approx((2.25, 1 - 3.5))
    assert material.base_color.wrap == ("clamp", "clamp")
    assert (material.roughness, material.normal) == (
        image.replace(channel="g"),
        image.replace(factor=0.5),
    )
    assert (material.displacement.source.name, *unsupported) == ("grey.png", "decal")
    pbrpy.save(tmp_path / "rust.png", np.full((2, 2, 3), (200, 90, 30), np.uint8))
    for file in "grey.png", "rust.png":
        assert read(f"bump -bm 2 {file}").material.height.factor == 0.04


@pytest.mark.parametrize(
    ("line", "cause"), [("Kd 0,5 0,5 0,5", "decimal comma"), ("map_Kd ../a.png", "root=")]
)
def test_a_bad_material_gives_its_cause(read, line, cause):
    with pytest.raises(ValueError, match=cause):
        read(line)
