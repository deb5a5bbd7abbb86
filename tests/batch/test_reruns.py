"""However a library is edited or moved, a rerun gives what a fresh run gives."""

import os
import random
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

import pbrpy

ROLES = "basecolor", "normal", "roughness", "displacement", "metalness", "preview"


def published(folder):
    return {p.name: p.read_bytes() for p in folder.iterdir() if p.name != "manifest.json"}


def image(path, color):
    """TGA files of one size have one length, and these have one date too."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (4, 4), color).save(path)
    os.utime(path, (1e9, 1e9))
    return path


class Library:
    """Random edits. The materials' names are distinct, so their files' are the same in any run."""

    def __init__(self, top, rng):
        self.top, self.rng, self.path = top, rng, top / "library"
        self.options = {"size": 8, "jobs": 1, "backend": "cpu"}
        image(self.path / "kept/base_color.tga", "white")

    def color(self):
        return tuple(self.rng.randrange(256) for _ in range(3))

    def pick(self, count=1):
        files = sorted(p for p in self.path.rglob("*.*") if p.parent.name != "kept")
        return self.rng.sample(files, min(count, len(files)))

    def write_map(self):
        name = self.rng.choice(["oak", "ash"])
        folder = next(self.path.glob(f"{name}*"), self.path / name)
        image(folder / f"{name}_{self.rng.choice(ROLES)}.tga", self.color())

    def write_table(self):
        image(self.path / "shared/picture.tga", self.color())
        names = self.rng.sample(["red", "tan", "blue"], 2)
        colors = f"0.{self.rng.randrange(10)}", "shared/picture.tga"
        rows = "".join(f"{name},{color},1\n" for name, color in zip(names, colors, strict=True))
        (self.path / "table.csv").write_text(f"name,base_color,roughness\n{rows}")
        os.utime(self.path / "table.csv", (1e9, 1e9))

    def write_zip(self):
        with zipfile.ZipFile(self.path / "elm.zip", "w") as archive:
            archive.write(image(self.top / "new.tga", self.color()), "elm_color.tga")
        os.utime(self.path / "elm.zip", (1e9, 1e9))

    def remove(self):
        for path in self.pick():
            path.unlink()

    def damage(self):
        for path in self.pick():
            path.write_bytes(bytes(path.stat().st_size))
            os.utime(path, (1e9, 1e9))

    def swap(self):
        if len(pair := self.pick(2)) == 2 and pair[0].suffix == pair[1].suffix:
            spare = pair[0].rename(self.top / "spare")
            pair[1].rename(pair[0])
            spare.rename(pair[1])

    def rename_folder(self):
        for folder in list(self.path.glob("oak*")):
            folder.rename(f"{folder}x")

    def move(self):
        self.path = self.path.rename(self.path.with_name(f"{self.path.name}x"))

    def change_option(self):
        self.options |= self.rng.choice([{"format": "png"}, {"format": "webp"}, {"exposure": 1}])

    def edit(self):
        edits = [self.write_map] * 5 + [self.write_table, self.write_zip, self.remove, self.damage]
        self.rng.choice([*edits, self.swap, self.rename_folder, self.move, self.change_option])()

    def preview(self, out, **pages):
        return pbrpy.preview_many(self.path, self.top / out, **self.options, **pages)


@pytest.mark.parametrize("seed", range(int(os.environ.get("PBRPY_FUZZ", "1")) * 4))
def test_a_rerun_after_random_edits_equals_a_fresh_run(seed, tmp_path):
    library = Library(tmp_path, random.Random(seed))
    library.preview("out", gallery=True, contact_sheet=True)
    for step in range(10):
        for _ in range(3):
            library.edit()
        library.preview("out")
        library.preview(f"fresh{step}", gallery=True, contact_sheet=True)
        assert published(tmp_path / "out") == published(tmp_path / f"fresh{step}")
    assert library.preview("out").rendered == []


def test_a_swapped_environment_is_seen(add, run, out, tmp_path):
    add("a.gltf", "a")
    for color in "white", "black":
        run(environment=image(tmp_path / "sky.tga", color))
    with Image.open(out / "a.png") as picture:
        assert picture.getpixel((8, 8)) == (0, 0, 0, 255)


def test_a_file_that_is_edited_during_a_run_is_drawn_again(run, library):
    table = library / "table.csv"
    table.write_text("name,base_color,roughness\na,0.5,1\n")

    class Editing(ThreadPoolExecutor):
        def submit(self, *arguments):
            table.write_text("name,base_color,roughness\na,0.25,1\n")
            return super().submit(*arguments)

    with Editing() as executor:
        run(executor=executor)
    assert len(run().rendered) == 1


def test_a_narrower_root_is_seen(run, library, out, tmp_path):
    (library / "oak_color.tga").symlink_to(image(tmp_path / "outside.tga", "red"))
    assert len(run(root=tmp_path).rendered) == 1
    assert len(run().failed) == 1
    assert published(out) == {}


def copy_and_remove(old, new):
    shutil.copytree(old, new, copy_function=shutil.copyfile)
    shutil.rmtree(old)


def leave_the_folders(old, new):
    shutil.copytree(old, new)
    for path in old.rglob("*.tga"):
        path.unlink()


@pytest.mark.parametrize("move", [os.renames, copy_and_remove, leave_the_folders])
@pytest.mark.parametrize("place", ["moved", "far/away/a"])
def test_names_stay_with_their_materials_when_the_library_moves(move, place, run, library, out):
    for folder, color in ("z", "red"), (".", "blue"), ("z/a", "white"), ("a", "green"):
        image(library / folder / "oak_color.tga", color)
        run()
    before = published(out)
    move(library, library.parent / place)
    assert run(paths=library.parent / place).rendered == []
    assert published(out) == before


def test_names_stay_when_folders_move_inside_the_library(run, library, out):
    for folder, color in ("z", "red"), ("a", "green"):
        image(library / folder / "oak_color.tga", color)
        run()
    before = published(out)
    for folder in "za":
        os.renames(library / folder, library / "woods" / folder)
    assert run().rendered == []
    assert published(out) == before


def test_a_picture_that_was_edited_is_never_deleted(add, run, out):
    add("a.gltf", "a", "b", "c")
    run()
    (out / "b.png").write_text("mine")
    add("a.gltf", "a")
    run()
    assert sorted(published(out)) == ["a.png", "b.png"]
