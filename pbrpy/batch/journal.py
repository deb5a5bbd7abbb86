"""A folder's log of writes, which is also its lock."""

import fcntl
import os
import weakref
from io import FileIO
from pathlib import Path

from pbrpy.loading import previews

_open: weakref.WeakSet[FileIO] = weakref.WeakSet()


class Journal:
    """Held by one run at a time. The system frees it when the process ends, however that is."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / previews.JOURNAL
        while True:
            self._file = FileIO(self._path, "a", opener=_without_following_links)
            try:
                if self._lock():
                    break
            except BaseException:
                self._file.close()
                raise
            self._file.close()
        _open.add(self._file)

    def _lock(self) -> bool:
        """False if the run before this one has removed the file since it was opened."""
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BlockingIOError(
                f"another run is writing previews to {str(self._path.parent)!r}: "
                "wait for it, or choose another folder"
            ) from None
        try:
            return os.path.samestat(os.fstat(self._file.fileno()), self._path.stat())
        except FileNotFoundError:
            return False

    @property
    def is_empty(self) -> bool:
        return os.fstat(self._file.fileno()).st_size == 0

    def append(self, line: str) -> None:
        # The newline comes first, to end any line that a full disk cut short.
        data = f"\n{line}".encode()
        while data:
            data = data[self._file.write(data) :]

    def close(self, *, remove: bool) -> None:
        with self._file:
            if remove:
                self._path.unlink(missing_ok=True)


def _without_following_links(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW, 0o666)


def _after_fork() -> None:
    """A pool's worker may outlive a killed run, and would keep the folder locked."""
    for file in _open:
        file.close()


os.register_at_fork(after_in_child=_after_fork)
