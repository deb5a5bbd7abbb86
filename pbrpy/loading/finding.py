"""Hands each file of a library to the module that reads its format."""

import os
import stat
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np

from pbrpy._base.arguments import choice, integer
from pbrpy._base.files import PathLike, as_path, reading, regular_size
from pbrpy._base.paths import confine, real
from pbrpy.loading.found import Found
from pbrpy.loading.scenes import GLTF, USD
from pbrpy.loading.texture_sets import Preferences, Search, is_image
from pbrpy.loading.walk import walk

_DESCRIPTIONS = (*GLTF, *USD, ".obj", ".mtl", ".mtlx", ".csv", ".tsv", ".json", ".toml")


def find(
    path: PathLike,
    *,
    root: PathLike | None = None,
    exclude: PathLike | Iterable[PathLike] = (),
    normal_convention: str = "auto",
    resolution: int | None = None,
    scenes: bool = False,
    on_unused: Callable[[Path, str], object] = lambda path, reason: None,
) -> Iterator[Found]:
    """The materials in a file, or in a folder and all below it, one at a time and not yet built.

    Those that files describe come first, then texture sets, each in sorted order. A bad item is a
    `Found` whose `load` raises. No image is opened.

    root: the folder that references must stay inside; by default `path`, or a file's own folder.
    exclude: files and folders to leave out.
    normal_convention: "gl" or "dx", for normal maps whose names do not say.
    resolution: of a map's sizes, take the smallest with this many pixels a side, not the largest.
    scenes: a glTF, USD or OBJ file with meshes is one item with a `scene`, not its materials.
    on_unused: called with each file that no item uses or mentions, and the reason.
    """
    choice("normal_convention", normal_convention, ("auto", "gl", "dx"))
    if resolution is not None:
        resolution = integer("resolution", resolution, 1, 1 << 20)
    path = as_path("path", path)
    is_folder = stat.S_ISDIR(path.stat().st_mode)
    if root is not None and not Path(root).is_dir():
        raise ValueError(f"root must be a folder, and {str(root)!r} is not one")
    folder = real(path if is_folder else path.parent)
    preferences = Preferences(normal_convention, resolution)
    search = Search(folder if root is None else real(root), preferences, on_unused)
    if not is_folder:
        return _in_named_file(folder / path.name, search, scenes)
    excluded = [exclude] if isinstance(exclude, str | os.PathLike) else exclude
    return _in_library(folder, {real(item) for item in excluded}, search, scenes)


def _in_named_file(path: Path, search: Search, scenes: bool) -> Iterator[Found]:
    if is_image(path.name):
        neighbours = next(walk(path.parent, search.root, set())).names
        items = search.image(path, [name for name in neighbours if is_image(name)])
    else:
        items = _in_file(path, search, scenes, named=True) if _is_read(path.name) else iter(())
    if first := next(items, None):
        yield first
        yield from items
    else:
        yield Found.failed(path.stem, path, nothing_in(path))


def nothing_in(path: PathLike) -> str:
    return (
        f"found no materials in {str(path)!r}: pbrpy reads texture sets with names such as "
        "wood_color.png, MaterialX, zips of those, glTF, USD, MTL, and CSV, JSON or TOML tables"
    )


def _in_library(top: Path, excluded: set[Path], search: Search, scenes: bool) -> Iterator[Found]:
    """Two passes, because a file may use images from any folder, and those are no texture set."""
    taken = array("q")  # Hashes of real paths: 8 bytes an image keeps memory flat.
    for folder, names, error in walk(top, search.root, excluded):
        if error:
            yield Found.failed(folder.name, folder, error)
        described = [name for name in names if _suffix(name) in _DESCRIPTIONS]
        in_scenes: set[Path] = set()
        # An MTL file comes last, since a scene may show its materials already.
        for path in (folder / x for x in sorted(described, key=lambda x: _suffix(x) == ".mtl")):
            if path in in_scenes and _suffix(path.name) == ".mtl":
                continue
            previous: tuple[Path, ...] = ()
            for found in _in_listed_file(path, search, scenes):
                in_scenes.update(found.files if found.scene else ())
                if found.files != previous:
                    taken.extend(hash(str(file)) for file in found.files if file != path)
                previous = found.files
                yield found
    np.frombuffer(taken, np.int64).sort()

    real_folder = lru_cache(1)(real)

    def is_taken(folder: Path, name: str) -> bool:
        if not taken:
            return False
        path = real_folder(folder) / name
        key = hash(str(real(path) if os.path.islink(path) else path))  # noqa: PTH114 (never raises)
        return taken[bisect_left(taken, key) % len(taken)] == key

    for folder, names, _ in walk(top, search.root, excluded):
        yield from search.folder(folder, [name for name in names if not _is_read(name)], is_taken)
        for name in names:
            if _suffix(name) == ".zip":
                yield from _in_listed_file(folder / name, search, scenes)


def _suffix(name: str) -> str:
    return name[name.rfind(".") :].lower()


def _is_read(name: str) -> bool:
    return _suffix(name) in _DESCRIPTIONS or _suffix(name) == ".zip"


def _in_listed_file(path: Path, search: Search, scenes: bool) -> Iterator[Found]:
    try:
        if path.is_symlink():
            confine(path, search.root)
    except (ValueError, OSError) as error:
        yield Found.failed(path.stem, path, error)
        return
    is_empty = True
    for found in _in_file(path, search, scenes):
        is_empty = False
        yield found
    if is_empty:
        search.on_unused(path, "it holds no materials")


def _in_file(path: Path, search: Search, scenes: bool, *, named: bool = False) -> Iterator[Found]:
    try:
        with reading(repr(str(path))):
            regular_size(path)
        suffix = _suffix(path.name)  # A reader loads only when a file needs it.
        if suffix == ".zip":
            from pbrpy.loading import zips

            yield from zips.find(path, search)
        elif suffix == ".mtlx":
            from pbrpy.loading import materialx

            yield from materialx.find(path, search.root, search.preferences.resolution)
        elif suffix in GLTF:
            from pbrpy.loading import gltf

            yield from gltf.find(path, search.root, scenes=scenes)
        elif suffix in USD:
            from pbrpy.loading import usd

            yield from usd.find(path, search.root, search.preferences.resolution, scenes=scenes)
        elif suffix in (".obj", ".mtl"):
            from pbrpy.loading import obj

            if suffix == ".mtl":
                yield from obj.find_in_library(path, search.root)
            elif scenes or named:
                yield from obj.find(path, search.root, scenes=scenes)
        else:
            from pbrpy.loading import tables

            # A library holds JSON and CSV files of every kind, but one that was named must be ours.
            yield from tables.find(path, search.root, named=named)
    except (ValueError, OSError, ImportError) as error:
        yield Found.failed(path.stem, path, error)
