"""Reads zips in place, within limits."""

import io
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from pbrpy._base.errors import prefixed
from pbrpy._base.files import reading
from pbrpy._base.paths import folded, local_name, only_match
from pbrpy._base.text import MAX_BYTES
from pbrpy.loading.maps import Opener
from pbrpy.loading.previews import JOURNAL, previews_among
from pbrpy.loading.walk import is_hidden
from pbrpy.textures.source import as_source
from pbrpy.textures.texture import Texture

MAX_ENTRIES = 20_000
MAX_DIRECTORY_BYTES = 4 << 20
MAX_FILE_BYTES = 1 << 30
MAX_SET_BYTES = 2 << 30
MAX_RATIO = 100
RATIO_APPLIES_FROM = 64 << 20  # A flat image shrinks a thousandfold, and a small one is harmless.

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, KeyError, OverflowError)


class _Guarded(io.FileIO):
    """zipfile reads a whole directory in one call, before its entries can be counted."""

    is_listing = True

    def read(self, size: int | None = -1, /) -> bytes:
        if self.is_listing and size is not None and size > MAX_DIRECTORY_BYTES:
            raise ValueError(
                f"its list of files takes {size:,} bytes, and the limit is {MAX_DIRECTORY_BYTES:,}"
            )
        return super().read(size)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    with reading(repr(str(path))):
        try:
            with _Guarded(path) as file, zipfile.ZipFile(file) as archive:
                file.is_listing = False
                if (count := len(archive.infolist())) > MAX_ENTRIES:
                    raise ValueError(f"it has {count:,} entries, and the limit is {MAX_ENTRIES:,}")
                size = path.stat().st_size
                if not all(0 <= info.header_offset < size for info in archive.infolist()):
                    raise zipfile.BadZipFile("an entry lies outside the file")
                yield archive
        except _DAMAGE as error:
            raise ValueError(f"it is damaged or no zip ({error})") from None


class Archive:
    """An open zip, as a folder: the entry "a/b.png" of "c.zip" has the path "c.zip/a/b.png"."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self.path, self._archive = path, archive
        self.entries: dict[Path, str] = {}
        self._by_folded_name: dict[str, list[Path]] = {}
        self._unpacked = 0
        for entry in sorted(archive.namelist()):
            *parents, name = entry.replace("\\", "/").split("/")
            parents = [part for part in parents if part not in ("", ".")]
            if name and not any(map(is_hidden, parents if name == JOURNAL else (*parents, name))):
                self.entries[path.joinpath(*parents, name)] = entry
        for file in self.entries:
            self._by_folded_name.setdefault(folded(str(file)), []).append(file)

    def folders(self) -> Iterator[tuple[Path, list[str]]]:
        """Each folder, and the names of its files other than previews."""
        listed: dict[Path, set[str]] = {}
        for file in self.entries:
            listed.setdefault(file.parent, set()).add(file.name)
        for folder, names in listed.items():
            yield folder, sorted(names - self._previews(folder, names))

    def _previews(self, folder: Path, names: set[str]) -> set[str]:
        return previews_among(
            names,
            lambda name: self.read(folder / name, MAX_BYTES),
            lambda name: self._info(folder / name).file_size,
        )

    def resolve(self, reference: str, base: Path) -> Path:
        """As `paths.resolve` does, with the zip for its root."""
        file = Path(os.path.normpath(base / local_name(reference)))
        if not file.is_relative_to(self.path):
            raise ValueError(f"{reference!r} leads outside the zip")
        matches = (
            [file] if file in self.entries else self._by_folded_name.get(folded(str(file)), [])
        )
        return only_match(reference, matches) or file

    def first(self, suffixes: Sequence[str]) -> Path | None:
        """The earliest file in the zip that has one of these."""
        files = (file for file in self.entries if file.suffix.lower() in suffixes)
        return min(files, key=lambda file: self._info(file).header_offset, default=None)

    def names(self, folder: Path) -> list[str]:
        return [file.name for file in self.entries if file.parent == folder]

    def read(self, file: Path, limit: int) -> bytes:
        """A document's bytes. Those of one zip count together against the limits on a set."""
        info = self._info(file)
        _within(repr(info.filename), info.file_size, limit)
        _check([info])
        self._unpacked += info.file_size
        ratio_limit = max(RATIO_APPLIES_FROM, MAX_RATIO * self.path.stat().st_size)
        _within("its text", self._unpacked, min(ratio_limit, MAX_SET_BYTES))
        return _read(self._archive, info)

    def opener(self, files: Sequence[Path]) -> Opener:
        """Opens these images later, and in any process."""
        return partial(_open_images, self.path, {x: self._info(x).filename for x in files})

    def _info(self, file: Path) -> zipfile.ZipInfo:
        if file not in self.entries:
            raise ValueError(f"the zip has no file {str(file.relative_to(self.path))!r}")
        return self._archive.getinfo(self.entries[file])


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    with _opened(path) as archive:
        yield Archive(path, archive)


def _open_images(
    path: Path, entries: Mapping[Path, str], files: Sequence[Path]
) -> dict[Path, Texture]:
    with _opened(path) as archive:
        infos = {file: archive.getinfo(entries[file]) for file in files}
        _check(list(infos.values()))
        return {file: _texture(archive, info) for file, info in infos.items()}


def _check(infos: Sequence[zipfile.ZipInfo]) -> None:
    for info in infos:
        if info.flag_bits & 1:
            raise ValueError(f"{info.filename!r} is encrypted")
        # zipfile puts no bound on what the other methods unpack to.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{info.filename!r} is neither stored nor deflated; extract it first")
        _within(repr(info.filename), info.file_size, MAX_FILE_BYTES)
    total = sum(info.file_size for info in infos)
    _within("the set", total, MAX_SET_BYTES)
    if total > max(RATIO_APPLIES_FROM, MAX_RATIO * sum(info.compress_size for info in infos)):
        raise ValueError(
            f"the set unpacks to {total:,} bytes, past the limit of {MAX_RATIO} times its packed "
            "size; if you trust it, extract it first"
        )


def _within(subject: str, size: int, limit: int) -> None:
    if size > limit:
        raise ValueError(
            f"{subject} unpacks to {size:,} bytes, and the limit is {limit:,}; "
            "if you trust it, extract it first"
        )


def _read(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with archive.open(info) as file:
        # Without a size, zipfile would inflate all of an entry that understates its own.
        return file.read(info.file_size)


def _texture(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Texture:
    with prefixed(repr(info.filename)):
        return Texture(as_source(_read(archive, info), f"{archive.filename}: {info.filename!r}"))
