"""What a run writes, and what a second one leaves alone."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

import pbrpy
from pbrpy.batch import names


def named(items):
    return sorted(item.name for item in items)


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image)


def write_set(folder, name):
    for role, color in ("Color", (200, 40, 40)), ("Roughness", (90, 90, 90)):
        Image.new("RGB", (8, 8), color).save(folder / f"{name}_{role}.png")


@pytest.mark.parametrize("format", ["png", "webp"])
def test_a_picture_is_the_materials_preview(add, run, out, backend, format):
    add("a.gltf", "yellow")
    options = {"size": (24, 16), "shape": "cube", "tonemap": "agx", "backend": backend}
    run(format=format, **options)
    expected = pbrpy.preview(pbrpy.Material((1, 1, 0), 0, 1), **options)
    assert np.abs(pixels(out / f"yellow.{format}").astype(int) - expected).max() <= 1
    assert sorted(path.name for path in out.iterdir()) == ["manifest.json", f"yellow.{format}"]


def test_jpeg_gets_a_background(add, run, out):
    add("a.gltf", "a")
    run(format="jpg", size=64, lights=iter([pbrpy.DirectionalLight((0, 0, 1), 3)]))
    picture = pixels(out / "a.jpg")
    np.testing.assert_allclose(picture[0, 0], (0x22, 0x25, 0x2B), atol=3)
    assert picture[32, 32, 0] > 200


def test_a_bad_item_is_reported_and_tried_again(add, run, library, out, caplog):
    add("a.gltf", "a")
    (library / "bad\x1b.gltf").write_text("{")
    for _ in range(2):
        report = run()
        [bad] = report.failed
    assert named(report.unchanged) == ["a"]
    assert "bad\\x1b" in caplog.text
    assert "\x1b" not in caplog.text
    manifest = json.loads((out / "manifest.json").read_text())
    assert (manifest["format"], manifest["version"]) == ("pbrpy-previews", 3)
    assert [(i["status"], i["error"]) for i in manifest["items"]] == [
        ("ok", None),
        ("failed", bad.error.replace(f"{library}/", "")),
    ]
    assert "JSON" in bad.error


def test_a_second_run_redoes_only_what_changed(add, run, library, out):
    for name in "abc":
        add(f"{name}.gltf", name)
    write_set(library, "d")
    assert len(run().rendered) == 4
    assert run().rendered == []
    add("a.gltf", "a", red=0.25)
    (out / "b.png").unlink()
    Image.new("L", (4, 4)).save(library / "d_Roughness.png")
    assert named(run().rendered) == ["a", "b", "d"]
    assert len(run(exposure=1).rendered) == 4


def test_a_changed_environment_file_is_a_changed_setting(add, run, tmp_path):
    add("a.gltf", "a")
    sky = tmp_path / "sky.exr"
    for brightness in 1, 2:
        pbrpy.save(sky, np.full((4, 8, 3), brightness, np.float32))
        assert [len(run(environment=sky).rendered) for _ in range(2)] == [1, 0]


def test_a_copied_output_folder_and_a_moved_library_keep_their_names(add, run, library, out):
    add("a.gltf", "a")
    run()
    copy = shutil.copytree(out, out.with_name("copy"), copy_function=shutil.copyfile)
    assert named(run(output_dir=copy).unchanged) == ["a"]
    [item] = run(paths=library.rename(library.with_name("moved"))).unchanged
    assert item.file == "a.png"


def test_equal_names_get_distinct_files_that_stay_theirs(add, run):
    for index, name in enumerate(["gold", "Gold", "gold", "gold-2", "a/b", "a:b"]):
        add(f"m{index}.gltf", name)
    before = {item.key: item.file for item in run().rendered}
    expected = ["gold", "Gold-3", "gold-4", "gold-2", "a_b", "a_b-2"]
    assert list(before.values()) == [f"{stem}.png" for stem in expected]
    add("first.gltf", "GOLD")
    report = run()
    assert {item.key: item.file for item in report.unchanged} == before
    assert [item.file for item in report.rendered] == ["GOLD-5.png"]


def test_another_library_shares_the_folder_and_a_removed_item_is_marked(add, run, library, out):
    add("one/a.gltf", "a")
    removed = add("one/b.gltf", "b")
    add("two/a.gltf", "a")
    run(paths=[library / "one", library / "one/a.gltf"])
    removed.unlink()
    run(paths=library / "two")
    items = json.loads((out / "manifest.json").read_text())["items"]
    statuses = {item["file"]: item["status"] for item in items}
    assert statuses == {"a.png": "ok", "b.png": "gone", "a-2.png": "ok"}
    assert (out / "b.png").exists()


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("../../up", "_.._up"),
        ("/etc/x", "_etc_x"),
        ("..", "material"),
        ("-rf", "rf"),
        ("a\0\n\ud800b", "a___b"),
        ("NUL", "_NUL"),
        ("Contact-Sheet-001", "_Contact-Sheet-001"),
        ("é" * 300, "é" * 100),
        ("木 1.5", "木 1.5"),
    ],
    ids=ascii,
)
def test_names_are_made_safe(name, stem):
    assert names.safe(name) == stem


@pytest.mark.parametrize("kind", ["foreign", "edited", "link"])
def test_a_file_that_pbrpy_did_not_write_is_replaced_only_when_asked(add, run, out, kind):
    add("a.gltf", "a", "b")
    out.mkdir()
    if kind == "edited":
        run()
    mine = out.with_name("mine") if kind == "link" else out / "a.png"
    mine.write_text("mine")
    if kind == "link":
        (out / "a.png").symlink_to(mine)
    [item] = run().failed
    assert "--overwrite" in item.error
    assert mine.read_text() == "mine"
    assert named(run(overwrite=True).rendered) == ["a"]
    assert pixels(out / "a.png").shape == (16, 16, 4)
    assert kind != "link" or mine.read_text() == "mine"


@pytest.mark.parametrize("name", ["manifest.json", "index.html", "contact-sheet-001.png"])
def test_a_foreign_manifest_or_page_stops_the_run_before_it_starts(add, run, out, name):
    add("a.gltf", "a")
    out.mkdir()
    (out / name).write_text("{}")
    with pytest.raises(FileExistsError, match=name):
        run(gallery=True, contact_sheet=True)
    assert list(out.iterdir()) == [out / name]
    assert not run(gallery=True, contact_sheet=True, overwrite=True).failed


def test_a_manifest_of_a_later_version_or_with_paths_is_refused(add, run, out):
    add("a.gltf", "a")
    path = run().manifest
    text = path.read_text()
    path.write_text(text.replace('"version": 3', '"version": 4'))
    with pytest.raises(ValueError, match="version 4"):
        run(overwrite=True)
    path.write_text(text.replace('"a.png"', '"../a.png"'))
    with pytest.raises(FileExistsError, match="manifest"):
        run()


def test_an_input_is_never_overwritten(add, run, library):
    write_set(library, "wood")
    add("a.gltf", "wood_Color")
    before = (library / "wood_Color.png").read_bytes()
    report = run(output_dir=library, overwrite=True)
    assert {item.file for item in report.rendered} == {"wood.png", "wood_Color-2.png"}
    assert (library / "wood_Color.png").read_bytes() == before


@pytest.mark.parametrize("place", [".", "previews"])
def test_output_in_the_library_is_not_read_back(add, run, library, place):
    add("a.gltf", "x_Color", "x_Roughness")
    for folder in place, "other", place:
        report = run(output_dir=library / folder, gallery=True, contact_sheet=True)
        assert named(report.rendered + report.unchanged + report.failed) == [
            "x_Color",
            "x_Roughness",
        ]
    assert len(report.unchanged) == 2


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"format": "gif"}, ValueError, "format"),
        ({"shap": "cube"}, TypeError, "shape"),
        ({"turntable": 8}, ValueError, "turntable"),
        ({"jobs": 0}, ValueError, "jobs"),
        ({"device": 0, "backend": "cpu"}, ValueError, "device"),
        ({"paths": "absent"}, FileNotFoundError, "absent"),
        ({}, ValueError, "no materials"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(run, out, options, error, message):
    with pytest.raises(error, match=message):
        run(**options)
    assert not list(out.glob("*"))


def test_a_mesh_is_a_shape_and_a_changed_one_a_changed_setting(add, run, tmp_path):
    add("a.gltf", "a")
    mesh = tmp_path / "triangle.obj"
    for top in 1, 2:
        mesh.write_text(f"v 0 0 0\nv 1 0 0\nv 0 {top} 0\nf 1 2 3\n")
        assert [len(run(shape=mesh).rendered) for _ in range(2)] == [1, 0]
    assert len(run(shape="shader_ball").rendered) == 1


def test_unused_files_are_on_record(add, run, library):
    add("a.gltf", "a")
    Image.new("RGB", (4, 4)).save(library / "holiday.png")
    run(output_dir=library / "earlier")
    assert list(json.loads(run().manifest.read_text())["unused"]) == ["holiday.png"]
