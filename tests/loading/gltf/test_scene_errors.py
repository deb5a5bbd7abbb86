"""Damaged and oversized glTF scenes."""

import numpy as np
import pytest

import pbrpy
from tests.loading.gltf.material_files import glb
from tests.loading.gltf.scene_files import TRIANGLE, File, instanced


def indexed(*indices):
    file = File()
    file.primitive["indices"] = file.accessor(np.uint32(indices))
    return file


def with_attribute(name, values):
    file = File()
    file.attributes[name] = file.accessor(np.float32(values))
    return file


def changed(array, **members):
    file = File()
    file[array][0] |= members
    return file


def doubling():
    nodes = [{"children": [level + 1] * 2} for level in range(60)]
    return File(nodes=[*nodes, {"mesh": 0}])


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (indexed(0, 1, 3), "indices has the index 3, which is out of range for 3 vertices"),
        (indexed(0, 1, 2**32 - 1), "out of range"),
        (indexed(0, 1, 2, 0), "do not make whole triangles"),
        (changed("accessors", count=6), r"accessors\[0\] ends at byte 72, past its buffer view"),
        (changed("accessors", byteOffset=4), "past its buffer view"),
        (changed("accessors", type="VEC2"), "type must be one of 'VEC3'"),
        (changed("bufferViews", byteLength=40), "ends at byte 40 of a buffer of 36"),
        (changed("bufferViews", byteStride=4), "less than an element"),
        (with_attribute("POSITION", TRIANGLE * [1, np.nan, 1]), "NaN .* for .*POSITION"),
        (with_attribute("NORMAL", TRIANGLE[:2]), "NORMAL has 2 elements, for 3 vertices"),
        (changed("nodes", children=[0]), "cycle"),
        (File(nodes=[{"children": [1]}, {"children": [2]}, {"children": [1]}]), "cycle"),
        (changed("nodes", children=[7]), "number of nodes is 1"),
        (changed("nodes", scale=[1e300] * 3), "transform beyond"),
        (changed("nodes", translation=[np.nan, 0, 0]), "finite"),
        (doubling(), "a child twice"),
        (instanced(1000, 3_000_000), "limit of 16,777,216 triangles"),
        (instanced(5_000_000, 3), "limit of 4,194,304 instances"),
        (File(nodes=[{}]), "no triangles"),
        (File(extensionsRequired=["EXT_texture_astc"]), "not support: EXT_texture_astc"),
    ],
)
def test_faults_are_named(tmp_path, file, message):
    with pytest.raises(ValueError, match=f"scene.gltf: .*{message}"):
        pbrpy.load_scene(file.write(tmp_path))


def test_a_deep_hierarchy_needs_no_recursion(tmp_path):
    nodes = [{"children": [level + 1], "translation": [0, 0, 1]} for level in range(2000)]
    scene = pbrpy.load_scene(File(nodes=[*nodes, {"mesh": 0}]).write(tmp_path))
    assert scene._flat.centre[2] == 2000


def test_a_file_cut_anywhere_is_refused(tmp_path):
    file = File()
    whole = glb(file | {"buffers": [{"byteLength": len(file.data)}]}, file.data)
    for length in range(0, len(whole), 7):
        (tmp_path / "cut.glb").write_bytes(whole[:length])
        with pytest.raises(ValueError, match=r"cut\.glb: .*(empty|cut short)"):
            pbrpy.load_scene(tmp_path / "cut.glb")


def test_a_camera_that_rounding_would_blind_is_refused(tmp_path):
    file = File(
        nodes=[{"mesh": 0, "translation": [0, 0, 1e20], "scale": [1e19] * 3}, {"camera": 0}],
        scenes=[],
        cameras=[{"type": "perspective", "perspective": {"yfov": 1}}],
    )
    with pytest.raises(ValueError, match="is out of scale with a shape of radius"):
        pbrpy.render(pbrpy.load_scene(file.write(tmp_path)), size=4)
