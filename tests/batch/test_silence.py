"""Files that cannot be read, and pictures that show nothing."""

import json

import pytest
from PIL import Image

import pbrpy


def test_unread_files_are_counted_by_kind(run, add, library):
    add("a.gltf", "gold")
    (library / "oak").mkdir()
    for name in "oak/oak_color.png", "photo.png":
        Image.new("RGB", (2, 2), "brown").save(library / name)
    for name in "a.fbx", "b.FBX", "oak/oak.blend", "oak/c.fbx", "LICENSE":
        (library / name).write_bytes(b"x")
    for report in run(), run(paths=[library, library / "oak"]):
        assert report.unread == {".fbx": 3, ".blend": 1, "": 1}
        assert str(report).endswith(
            "5 files that pbrpy cannot read (3 .fbx, 1 without a suffix, 1 .blend)"
        )
        assert json.loads(report.manifest.read_text())["unread"] == report.unread


def test_a_library_of_unread_files_says_what_it_holds(run, library):
    (library / "a.fbx").write_bytes(b"x")
    with pytest.raises(ValueError, match=r"only 1 file that pbrpy cannot read \(1 \.fbx\)"):
        run()


@pytest.mark.parametrize(
    "options",
    [{}, {"format": "jpg"}, {"shadow": True}, {"background": "environment"}, {"background": 0}],
    ids=str,
)
def test_blank_pictures_are_flagged(run, library, caplog, options):
    materials = {
        "clear": pbrpy.Material(opacity=0),
        "void": pbrpy.Material(0, specular=0),
        "glare": pbrpy.Material(emissive=15),
        "coal": pbrpy.Material(0, roughness=0.3),
        "chalk": pbrpy.Material(1, roughness=1),
    }
    for name, material in materials.items():
        material.save(library / f"{name}.json")
    report = run(size=96, gallery=True, **options)
    expected = {"clear": "empty", "void": "all black", "glare": "all white"}
    assert {item.name: item.blank for item in report.rendered if item.blank} == expected
    assert "3 blank" in str(report)
    assert sum("is all black" in line for line in caplog.messages) == 1
    assert report.gallery.read_text().count('<figure class="blank">') == 3
    assert {x.name: x.blank for x in run(size=96, **options).unchanged if x.blank} == expected
