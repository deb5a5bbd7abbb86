"""The output folder: what may be written there, and writing it."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pbrpy._base.files import PARTIAL_FILES, replacing
from pbrpy.batch.journal import Journal
from pbrpy.batch.manifest import Entry, Manifest, Stamp, journal_line
from pbrpy.loading import previews


class Folder:
    """`inputs` names the files in it that a material is made from."""

    def __init__(self, path: Path, journal: Journal, overwrite: bool) -> None:
        self.path = path
        self.manifest = Manifest(path)
        self.inputs: set[str] = set()
        self._journal = journal
        self._overwrite = overwrite

    def check_writable(self, name: str) -> None:
        """Raise FileExistsError unless a file of this name may be written."""
        path = self.path / name
        if name in self.inputs:
            raise FileExistsError(f"{str(path)!r} is an input: choose another output folder")
        if not os.path.lexists(path):
            return
        if path.is_dir() and not path.is_symlink():
            raise FileExistsError(f"{str(path)!r} is a folder: move it away")
        is_ours = (
            not self.manifest.is_foreign if name == previews.MANIFEST else self.manifest.owns(name)
        )
        if not (is_ours or self._overwrite):
            raise FileExistsError(
                f"{str(path)!r} was not written by pbrpy, or has been changed since: move it "
                "away, or pass overwrite=True (--overwrite) to replace it"
            )

    def _clear_way(self, name: str) -> Path:
        self.check_writable(name)
        path = self.path / name
        if path.is_symlink():  # The link is replaced, and not the file that it leads to.
            path.unlink()
        return path

    def write(self, name: str, data: bytes, fingerprint: str, entry: Entry | None = None) -> None:
        with replacing(self._clear_way(name)) as file:
            file.write(data)
            file.flush()
            mtime = os.fstat(file.fileno()).st_mtime_ns
            stamp = Stamp(len(data), mtime, hashlib.sha256(data).hexdigest(), fingerprint)
            self._journal.append(journal_line(name, stamp, entry))
        self.manifest.files[name] = stamp

    def remove(self, name: str) -> None:
        """Remove a file if it is pbrpy's own."""
        if self.manifest.owns(name) and name not in self.inputs:
            (self.path / name).unlink()
        if not os.path.lexists(self.path / name):
            del self.manifest.files[name]

    def save_manifest(self) -> None:
        with replacing(self._clear_way(previews.MANIFEST)) as file:
            file.writelines(piece.encode() for piece in self.manifest.text())
            # It is about to be the only record of which files are pbrpy's.
            file.flush()
            os.fsync(file.fileno())


@contextmanager
def open_folder(path: Path, overwrite: bool) -> Iterator[Folder]:
    """Lock the folder. At the end, the journal goes into the manifest if it can."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        journal = Journal(path)
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, f"cannot write previews ({error.strerror})", str(path)) from None

    saved = False
    try:
        folder = Folder(path, journal, overwrite)
        if not journal.is_empty:
            for partial in path.glob(PARTIAL_FILES):
                partial.unlink(missing_ok=True)
        try:
            yield folder
        except BaseException:
            if not journal.is_empty:
                with suppress(OSError):
                    # Ctrl-C can fall between a write and its note in memory, so ask the disk.
                    settings, folder.manifest = folder.manifest.settings, Manifest(path)
                    folder.manifest.settings = settings
                    folder.save_manifest()
                    saved = True
            raise
        folder.save_manifest()
        saved = True
    finally:
        journal.close(remove=saved or journal.is_empty)
