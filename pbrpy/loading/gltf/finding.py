"""The materials of a glTF file, each to be built on its own, or its scene."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from pbrpy.loading.found import Found, Loaded
from pbrpy.loading.gltf.document import Document, open_document
from pbrpy.loading.gltf.materials import MaterialReader
from pbrpy.loading.gltf.scene import read_scene

MAX_MATERIALS = 2**16


def find(path: Path, root: Path, *, scenes: bool = False) -> Iterator[Found]:
    """One item for each material, or one that fails for a file that cannot be read.

    With `scenes`, a file that has meshes is one item.
    """
    try:
        document = open_document(path, root)
        if scenes and document.json["meshes"].length():
            yield _describe_scene(document, path)
            return
        materials = document.json["materials"]
        if materials.length() > MAX_MATERIALS:
            materials.fail(f"has {materials.length():,} elements; the limit is {MAX_MATERIALS:,}")
    except (ValueError, OSError) as error:
        yield Found.failed(path.stem, path, error)
        return
    for index in range(materials.length()):
        yield _describe(document, path, index)


def _describe_scene(document: Document, path: Path) -> Found:
    files = [path]
    for array in "buffers", "images":
        for holder in document.json[array].elements():
            with suppress(ValueError):  # Reading refuses a bad reference, if the scene uses it.
                files.append(document.file(holder) or path)
    return Found.of_scene(
        path, files, partial(read_scene, document.path, None, None, document.root)
    )


def _describe(document: Document, path: Path, index: int) -> Found:
    materials = document.json["materials"]
    name = path.stem if materials.length() == 1 else f"{path.stem}_{index}"
    try:
        material = materials.at(index)
        name = material["name"].lenient([]).text("").strip() or name
        reader = MaterialReader(document, material)
        files = reader.files()
    except ValueError as error:
        return Found.failed(name, path, error)
    build = partial(_build, document.path, document.root, index)
    notes = (*reader.notes, *reader.corrections)
    return Found(name, path, build, files, notes, tuple(reader.unsupported))


def _build(path: Path, root: Path, index: int) -> Loaded:
    document = open_document(path, root)
    reader = MaterialReader(document, document.json["materials"].at(index))
    known = len(reader.unsupported)
    return Loaded(reader.build(), unsupported=tuple(reader.unsupported[known:]))
