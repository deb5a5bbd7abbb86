"""glTF files as scenes, and meshes as the shape."""

import json
import pickle

import numpy as np
import pytest
from PIL import Image

import pbrpy
from tests.loading.gltf.scene_files import File

TRIANGLE_OBJ = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image)


def names(items):
    return sorted(item.name for item in items)


@pytest.fixture
def model(library):
    """A scene of one triangle, whose buffer and image are files of their own."""
    textured = {"name": "paint", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
    file = File(
        materials=[textured, {"name": "spare"}],
        textures=[{"source": 0}],
        images=[{"uri": "paint_color.png"}],
    )
    file.primitive["material"] = 0
    file.attributes["TEXCOORD_0"] = file.accessor(np.zeros((3, 2), np.float32))
    file["buffers"] = [{"uri": "scene.bin", "byteLength": len(file.data)}]
    (library / "scene.bin").write_bytes(file.data)
    Image.new("RGB", (2, 2), "red").save(library / "paint_color.png")
    return file.write(library)


def test_a_file_with_meshes_is_drawn_as_its_scene(run, model, add, out):
    add("swatch.gltf", "swatch")
    camera = pbrpy.Camera((1, 2, 4))
    assert names(run(shape="cube", camera=camera).rendered) == ["scene", "swatch"]
    expected = pbrpy.preview(pbrpy.load_scene(model), size=16, camera=camera, quality="final")
    np.testing.assert_array_equal(pixels(out / "scene.png"), expected)


def test_its_materials_can_be_drawn_instead(run, model):
    assert names(run(gltf="materials").rendered) == ["paint", "spare"]
    with pytest.raises(ValueError, match="gltf"):
        run(gltf="material")


@pytest.mark.parametrize("name", ["scene.bin", "paint_color.png"])
def test_a_scene_is_redone_when_one_of_its_files_changes(run, model, library, name):
    run()
    assert names(run().unchanged) == ["scene"]
    (library / name).write_bytes((library / name).read_bytes() + bytes(4))
    assert names(run().rendered) == ["scene"]


def test_a_scene_can_go_to_another_process(model):
    [found] = pbrpy.loading.find(model, scenes=True)
    scene, unsupported = pickle.loads(pickle.dumps(found)).scene()
    assert (scene.triangle_count, unsupported) == (1, ())


def test_what_a_scene_leaves_out_is_recorded(run, library):
    file = File()
    file["meshes"][0]["primitives"].append(file.primitive | {"mode": 0})
    file.write(library)
    [item] = run().rendered
    assert "points" in item.unsupported[0]


def test_a_scene_may_not_read_outside_the_library(run, model, library):
    (library / "scene.bin").rename(library.parent / "scene.bin")
    model.write_text(model.read_text().replace("scene.bin", "../scene.bin"))
    [item] = run().failed
    assert "root" in item.error
    assert names(run(root=library.parent).rendered) == ["scene"]


def test_a_mesh_as_the_shape_reaches_the_picture(run, add, out, tmp_path):
    add("a.gltf", "yellow")
    file = tmp_path / "shape.obj"
    for shape, text in (
        ("shader_ball", ""),
        (file, TRIANGLE_OBJ),
        (file, "v 1 2 0\n" + TRIANGLE_OBJ),
    ):
        file.write_text(text)
        assert names(run(shape=shape).rendered) == names(run(shape=shape).unchanged) == ["yellow"]
        expected = pbrpy.preview(
            pbrpy.Material((1, 1, 0), 0, 1), shape=shape, size=16, quality="final"
        )
        np.testing.assert_array_equal(pixels(out / "yellow.png"), expected)


def test_a_bad_shape_is_one_error_before_anything_is_written(run, model, out):
    with pytest.raises(ValueError, match="shader_ball"):
        run(shape="shaderball")
    with pytest.raises(FileNotFoundError, match=r"absent\.obj"):
        run(shape="absent.obj")
    assert not out.exists()


def test_the_command_takes_both_options(run_python, model, out, tmp_path):
    (tmp_path / "shape.obj").write_text(TRIANGLE_OBJ)
    options = "--size", "8", "--gltf", "materials", "--shape", tmp_path / "shape.obj"
    source = "import runpy; runpy.run_module('pbrpy', run_name='__main__')"
    assert "2 rendered" in run_python(source, "preview", model, "-o", out, *options)
    assert "1 triangles" in json.loads((out / "manifest.json").read_text())["settings"]["shape"]
