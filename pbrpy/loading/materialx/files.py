"""Where a document's files are: in a folder, or in a zip, which `Archive` reads alike."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pbrpy._base import paths
from pbrpy._base.files import read_within
from pbrpy.loading.archive import Archive
from pbrpy.loading.maps import Opener, open_files


class Folder(NamedTuple):
    root: Path

    def resolve(self, reference: str, base: Path) -> Path:
        return paths.resolve(reference, base, self.root)

    def read(self, file: Path, limit: int) -> bytes:
        return read_within(file, limit)

    def opener(self, files: Sequence[Path]) -> Opener:
        return partial(open_files, self.root)


Files = Folder | Archive
