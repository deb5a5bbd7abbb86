"""Where a document's files are: in a folder, or in a zip, which `Archive` reads alike."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from pbrpy._base import paths
from pbrpy._base.files import read_within
from pbrpy.loading.maps import Opener, open_files


class Files(Protocol):
    def resolve(self, reference: str, base: Path) -> Path: ...
    def names(self, folder: Path) -> list[str]: ...
    def read(self, file: Path, limit: int) -> bytes: ...
    def opener(self, files: Sequence[Path]) -> Opener: ...


class Folder(NamedTuple):
    root: Path

    def resolve(self, reference: str, base: Path) -> Path:
        return paths.resolve(reference, base, self.root)

    def names(self, folder: Path) -> list[str]:
        return [path.name for path in folder.iterdir()] if folder.is_dir() else []

    def read(self, file: Path, limit: int) -> bytes:
        return read_within(file, limit)

    def opener(self, files: Sequence[Path]) -> Opener:
        return partial(open_files, self.root)
