"""Items whose files' names say nothing."""

import json
import shutil
from pathlib import Path

import pytest
from PIL import Image

import pbrpy
from pbrpy.batch.locations import location_of
from pbrpy.batch.names import telling
from tests.loading.gltf.scene_files import File

VERSION_2 = Path(__file__).with_name("version_2")


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("model", "chair/model.gltf", "chair"),
        ("Scene", "props/cup/glTF-Binary/Scene.glb", "cup"),
        ("material_3", "oak/source/material.gltf", "oak_3"),
        ("stool", "chair/stool.gltf", "stool"),
        ("model_t", "cars/model_t.gltf", "model_t"),
        ("gold", "chair/model.gltf", "gold"),
        ("model", "models/model.gltf", "model"),
        ("model", "model.gltf", "model"),
        ("oak", ".", "oak"),
    ],
)
def test_the_name_that_an_item_gets(name, source, expected):
    assert telling(name, source) == expected


def test_a_picture_keeps_its_name_when_the_folder_is_renamed(run, library):
    for name in "chair", "table":
        (library / name).mkdir()
        File().write(library / name)
    assert [(x.name, x.file) for x in run().rendered] == [
        ("chair", "chair.png"),
        ("table", "table.png"),
    ]
    (library / "chair").rename(library / "seat")
    assert [(x.name, x.file) for x in run().unchanged] == [
        ("seat", "chair.png"),
        ("table", "table.png"),
    ]


def test_a_folder_of_version_2_keeps_its_pictures_names(tmp_path):
    shutil.copytree(VERSION_2, tmp_path, dirs_exist_ok=True)
    library, out = tmp_path / "library", tmp_path / "previews"
    # As if it had been written here: the checkout that holds the original may still have it.
    manifest = json.loads((out / "manifest.json").read_text())
    for item in manifest["items"]:
        item["location"] = " ".join(location_of(library / item["source"]))
    (out / "manifest.json").write_text(json.dumps(manifest))
    shutil.copytree(library / "chair", library / "bench")

    report = pbrpy.preview_many(library, out, size=8)
    files = {item.name: item.file for item in report.rendered}
    assert files == {"bench": "bench.png", "chair": "model.png", "table": "model-2.png"}
    with Image.open(out / "model-2.png") as image:
        red, _, blue, _ = image.getpixel((4, 4))
    assert blue > red
    assert (manifest["version"], json.loads(report.manifest.read_text())["version"]) == (2, 3)
