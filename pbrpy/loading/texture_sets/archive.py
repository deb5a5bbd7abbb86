"""Reads zips in place, within limits."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from pbrpy.loading.walk import is_hidden
from pbrpy.textures import Texture
from pbrpy.textures.source import as_source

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
        raise ValueError(f"cannot read {str(path)!r}: it is damaged or no zip ({error})") from None
    except ValueError as error:
        raise ValueError(f"cannot read {str(path)!r}: {error}") from None


def list_folders(path: Path) -> dict[str, dict[str, str]]:
    """For each folder in a zip, its files' names and their entries' names."""
    folders: dict[str, dict[str, str]] = {}
    with _opened(path) as archive:
        for entry in sorted(archive.namelist()):
            *parents, name = entry.replace("\\", "/").split("/")
            parents = [part for part in parents if part not in ("", ".")]
            if name and not any(map(is_hidden, (*parents, name))):
                folders.setdefault("/".join(parents), {})[name] = entry
    return folders


def open_images(path: Path, entries: Mapping[str, str], files: Sequence[str]) -> dict[str, Texture]:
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


def _texture(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Texture:
    try:
        with archive.open(info) as file:
            # Without a size, zipfile would inflate all of an entry that understates its own.
            data = file.read(info.file_size)
        return Texture(as_source(data, f"{archive.filename}: {info.filename!r}"))
    except ValueError as error:
        raise ValueError(f"{info.filename!r}: {error}") from None
