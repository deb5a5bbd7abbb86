"""The files inside a root, where a USDZ package counts as a folder."""

import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from pbrpy._base.paths import local_name
from pbrpy.loading.archive import Archive, open_archive
from pbrpy.loading.maps import Opener
from pbrpy.loading.materialx import Folder
from pbrpy.textures.texture import Texture


class Packages(ExitStack):
    def __init__(self, root: Path) -> None:
        super().__init__()
        self._folder = Folder(root)
        self._archives: dict[Path, Archive] = {}

    def archive(self, package: Path) -> Archive:
        if package not in self._archives:
            self._archives[package] = self.enter_context(open_archive(package))
        return self._archives[package]

    def _holder(self, path: Path) -> Folder | Archive:
        return next((self._archives[x] for x in path.parents if x in self._archives), self._folder)

    def on_disk(self, path: Path) -> Path:
        """The file itself, or its package."""
        return next((x for x in path.parents if x in self._archives), path)

    def resolve(self, reference: str, base: Path) -> Path:
        """USD writes a file in a package as "a.usdz[b.png]"."""
        reference = re.sub(r"(?i)(\.usdz)\[([^][]*)\]$", r"\1/\2", local_name(reference))
        path = base / reference
        for package in reversed(path.parents):
            if package.suffix.lower() == ".usdz":
                found = self._folder.resolve(str(package), base)
                if found.is_file():
                    return self.archive(found).resolve(str(path.relative_to(package)), found)
        return self._folder.resolve(reference, base)

    def exists(self, path: Path) -> bool:
        holder = self._holder(path)
        return path in holder.entries if isinstance(holder, Archive) else path.is_file()

    def names(self, folder: Path) -> list[str]:
        return self._holder(folder / "file").names(folder)

    def read(self, file: Path, limit: int) -> bytes:
        return self._holder(file).read(file, limit)

    def opener(self, files: Sequence[Path]) -> Opener:
        return partial(_open, {file: self._holder(file).opener([file]) for file in files})


def _open(openers: Mapping[Path, Opener], files: Sequence[Path]) -> dict[Path, Texture]:
    return {file: openers[file]([file])[file] for file in files}
