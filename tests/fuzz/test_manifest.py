"""Whatever a folder's manifest and journal hold, a batch finishes or says why it cannot."""

import json
import shutil

import pytest

import pbrpy
from pbrpy.loading.previews import JOURNAL
from tests.fuzz import mutate
from tests.fuzz.harness import fuzz

pytestmark = pytest.mark.unsanitized


def test_manifests_and_journals(tmp_path):
    table, sound, folder = tmp_path / "paints.csv", tmp_path / "sound", tmp_path / "mutant"
    options = {"size": 4, "backend": "cpu", "jobs": 1, "progress": False, "gallery": True}
    table.write_text("name,roughness\nkept,0.5\ngone,0.2\nbad,7\n")
    pbrpy.preview_many(table, sound, **options)
    table.write_text("name,roughness\nkept,0.5\nnew,0.3\n")
    manifest = json.loads((sound / "manifest.json").read_text())
    journal = [
        {"version": 2, "file": name, "stamp": manifest["files"][name], "item": item}
        for item in manifest["items"]
        if (name := item["file"]) in manifest["files"]
    ]

    def case(rng):
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(sound, folder)
        if rng.random() < 0.5:
            (folder / "manifest.json").write_text(json.dumps(mutate.of_tree(rng, manifest)))
        else:
            (folder / JOURNAL).write_text("\n".join(map(json.dumps, mutate.of_tree(rng, journal))))
        report = pbrpy.preview_many(table, folder, contact_sheet=True, **options)
        assert len(report.rendered + report.unchanged + report.failed) == 2
        json.loads(report.manifest.read_text())

    fuzz(case, 60, (ValueError, OSError), "mutant")
