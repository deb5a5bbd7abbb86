"""The materials of an OBJ or MTL file, each to be built on its own, or an OBJ file's scene."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from pbrpy._base.files import as_text, read_within, reading
from pbrpy.loading.found import Found
from pbrpy.loading.obj import mtl
from pbrpy.loading.obj.materials import build, files_of
from pbrpy.loading.obj.scene import libraries_in, read_scene
from pbrpy.meshes.files import MAX_FILE_BYTES


def find(path: Path, root: Path, *, scenes: bool) -> Iterator[Found]:
    with reading(path.name):
        libraries = libraries_in(as_text(read_within(path, MAX_FILE_BYTES)), path, root)
    if not scenes:
        for library in libraries:
            yield from find_in_library(library, root)
        return
    files = [path, *libraries]
    for library in libraries:
        with suppress(ValueError, OSError):  # Reading the scene says what is wrong.
            files += (file for found in find_in_library(library, root) for file in found.files)
    yield Found.of_scene(path, files, partial(read_scene, path, root))


def find_in_library(path: Path, root: Path) -> Iterator[Found]:
    for definition in mtl.read(path):
        name = definition.name or path.stem
        try:
            images = [x for tiles in files_of(definition, root).values() for x in tiles.values()]
        except ValueError as error:
            yield Found.failed(name, path, f"{path.name}, {name!r}: {error}")
        else:
            yield Found(
                name, path, partial(build, definition, root), (path, *dict.fromkeys(images))
            )
