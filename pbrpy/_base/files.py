"""Paths as users give them, files that are safe to read, and writes that are whole or nothing."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from pbrpy._base.arguments import described
from pbrpy._base.errors import prefixed

PathLike: TypeAlias = str | os.PathLike[str]

# What `replacing` leaves beside the file if its process is killed.
PARTIAL_FILES = ".pbrpy-*.tmp"
_ACL = "system.posix_acl_access"


def as_path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"{name} must be a string or a Path, not {described(value)}")
    return Path(value)


def regular_size(path: Path) -> int:
    """The size of a file that is safe to open: a pipe or a device might never end."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise ValueError("it is not a file")
    return status.st_size


def file_identity(path: Path) -> tuple[int, ...]:
    """Changes whenever the contents may have, even if a tool keeps the size and the date."""
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def read_within(path: Path, limit: int) -> bytes:
    if regular_size(path) > limit:
        raise ValueError(f"it is larger than the limit of {limit >> 20:,} MiB")
    return path.read_bytes()


def as_text(data: bytes, *, drop_nuls: bool = False) -> str:
    """From UTF-8, UTF-16 with a byte order mark, or Windows-1252, with plain line ends.

    drop_nuls: take NUL characters for padding, as databases export it, not for a binary file.
    """
    from bs4 import UnicodeDammit

    # Latin-1 takes the five bytes that Windows-1252 lacks, so that any comment passes.
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
    text = text.replace("\0", "") if drop_nuls else text.rstrip("\0")
    if "\0" in text:
        raise ValueError("it is not text: save it as UTF-8")
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)


def reading(name: str) -> AbstractContextManager[None]:
    """Puts a file's name before the cause of a ValueError."""
    return prefixed(f"cannot read {name}")


def _copy_permissions(source: Path, status: os.stat_result, descriptor: int) -> None:
    """As far as the user and the file system allow: only root may give a file away."""
    for owner, group in (-1, status.st_gid), (status.st_uid, -1):
        with suppress(OSError):
            os.fchown(descriptor, owner, group)
    with suppress(OSError):
        os.fchmod(descriptor, status.st_mode & 0o777)
        os.setxattr(descriptor, _ACL, os.getxattr(source, _ACL))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` once it is complete, with its permissions."""
    target = path.resolve()  # Write through a symbolic link, not over it.
    # Not tempfile, whose files only their owner may read.
    partial = target.with_name(PARTIAL_FILES.replace("*", os.urandom(8).hex()))
    try:
        earlier = target.stat() if target.exists() else None
        mode = 0o600 if earlier else 0o666
        file = open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115
        try:
            with file:
                if earlier:
                    _copy_permissions(target, earlier, file.fileno())
                yield file
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        if error.errno is None:
            raise OSError(f"cannot write {str(path)!r}: {error}") from None
        # The caller knows nothing of the partial file, so name the one they asked for.
        raise OSError(error.errno, error.strerror, str(path)) from None
