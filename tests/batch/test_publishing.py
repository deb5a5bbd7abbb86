"""The output folder holds no absolute path, even if it began with a manifest of version 1."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import pbrpy
from pbrpy.batch.redact import redact

# pbrpy 0.1.0 wrote `previews` in three runs. The last was killed, and left its journal.
VERSION_1 = Path(__file__).with_name("version_1")
WRITTEN_IN = "/tmp/written-by-0.1.0"


def files_that_mention(folder, *texts):
    return [
        path.name
        for path in folder.iterdir()
        if any(text.encode() in path.read_bytes() for text in texts)
    ]


def test_no_file_says_where_anything_is(tmp_path, monkeypatch):
    home = tmp_path / "o'hara's secret (1)"
    library, out = home / "library", tmp_path / "site"
    (library / "deep").mkdir(parents=True)
    Image.new("RGB", (2, 2)).save(library / "deep/oak_color.png")
    Image.new("RGB", (2, 2)).save(library / "holiday.png")
    (library / "deep/ash_color.png").write_text("no image")
    (library / "broken.gltf").write_text("{")
    (library / "broken.zip").write_text("no zip")
    (library / "link.gltf").symlink_to(home / "elsewhere.gltf")
    maps = [home / "a.png", "absent.png", r"C:\Users\secret\a.png", "file:///home/secret/a.png"]
    rows = "".join(f"m{index},{name},1\n" for index, name in enumerate(maps))
    (library / "table.csv").write_text(f"name,base_color,roughness\n{rows}")
    pbrpy.save(home / "sky.hdr", np.ones((2, 4, 3), np.float32))
    (home / "shape.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    out.mkdir()
    (out / "ash.png").write_text("in the way")

    replace, leaks = Path.replace, []

    def look_at_the_journal_too(*paths):
        leaks.extend(files_that_mention(out, tmp_path.name, "secret"))
        replace(*paths)

    monkeypatch.setattr(Path, "replace", look_at_the_journal_too)
    scene = {"environment": home / "sky.hdr", "background": pbrpy.Environment(home / "sky.hdr")}
    report = pbrpy.preview_many(
        library, out, size=8, gallery=True, contact_sheet=True, shape=home / "shape.obj", **scene
    )
    assert leaks == []
    assert len(report.failed) == 8
    assert [item.source for item in report.rendered] == [str(library / "deep")]
    items = {item["name"]: item for item in json.loads(report.manifest.read_text())["items"]}
    assert items["oak"]["source"] == "deep"
    assert "absent.png" in items["m1"]["error"]


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("cannot read '/a/lib/maps/x.png': no", "cannot read 'maps/x.png': no"),
        ("/a/lib/x.zip: 'y/z.png' is bad", "x.zip: 'y/z.png' is bad"),
        ("'/a/library/x' leads outside '/b/a/lib/y'", "'.../x' leads outside '.../y'"),
        ("/home/Jo Smith/x.png: and/or", ".../x.png: and/or"),
        (r"'\\\\server\\share\\x.png'", "'.../x.png'"),
        ("specular/glossiness, 1 / 2, ../x.png, https://example.org/a", None),
    ],
)
def test_only_absolute_paths_are_shortened(text, redacted):
    assert redact(text, Path("/a/lib")) == (redacted or text)


@pytest.mark.parametrize("has_moved", [False, True])
def test_a_folder_of_version_1_keeps_its_names_and_loses_its_paths(has_moved, tmp_path):
    top = shutil.copytree(VERSION_1, tmp_path / "copy")
    out = top / "previews"
    if not has_moved:
        for path in out / "manifest.json", out / ".pbrpy-journal":
            path.write_text(path.read_text().replace(WRITTEN_IN, str(top)))
    assert json.loads((out / "manifest.json").read_text())["version"] == 1

    report = pbrpy.preview_many(top / "library", out, size=8)
    assert {Path(item.source).name: item.file for item in report.rendered} == {
        "z": "oak.png",
        "a": "oak-2.png",
        "m": "oak-3.png",
        "paints.csv": "slate.png",
    }
    assert [item.name for item in report.failed] == ["bad"]
    manifest = json.loads(report.manifest.read_text())
    assert manifest["version"] == 3
    assert [item["name"] for item in manifest["items"] if item["status"] == "gone"] == ["old"]
    assert "oak-3.png" in report.gallery.read_text()
    assert files_that_mention(out, WRITTEN_IN, str(tmp_path)) == []
    assert len(pbrpy.preview_many(top / "library", out, size=8).unchanged) == 4


def test_version_1_items_of_another_library_are_kept(add, run, out, tmp_path):
    shutil.copytree(VERSION_1 / "previews", out)
    manifest = out / "manifest.json"
    manifest.write_text(manifest.read_text().replace(WRITTEN_IN, str(VERSION_1)))
    add("a.gltf", "slate")
    report = run()
    assert [item.file for item in report.rendered] == ["slate-2.png"]
    assert "./slate.png" in report.gallery.read_text()
    assert files_that_mention(out, WRITTEN_IN, str(VERSION_1)) == []
