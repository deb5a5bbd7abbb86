"""Tells whether a picture's inputs have changed: by their status, and if need be by their contents.

The status is quick to read and misses no edit, but a copy or a `chown` changes it too.
"""

import hashlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pbrpy._base.files import file_identity, regular_size
from pbrpy.batch.manifest import digest

# A larger file, such as a zip of many resolutions, takes longer to hash than to draw again.
_MAX_HASHED_BYTES = 64 << 20

_digest_once = lru_cache(maxsize=1)(digest)


class Inputs(NamedTuple):
    """`rest` is a digest of all but the files, each of which has its identity, or () if absent."""

    rest: str
    files: tuple[tuple[Path, tuple[int, ...]], ...]

    def _status(self) -> str:
        return f"{self.rest} {_digest_once(*(identity for _, identity in self.files))}"

    def _contents(self) -> str:
        return digest([_hash(*file) for file in self.files])

    def fingerprint(self) -> str:
        return f"{self._status()} {self._contents()}"

    def renew(self, earlier: str) -> str | None:
        """The present fingerprint if these inputs are those of the `earlier` one, or else None."""
        if earlier.startswith(self._status()):
            return earlier
        if earlier.startswith(self.rest) and earlier.endswith(self._contents()):
            return self.fingerprint()
        return None


@lru_cache(maxsize=256)  # A table's rows share one file.
def _hash(path: Path, identity: tuple[int, ...]) -> object:
    """The identity stands in for contents that cannot be read, or have changed since."""
    with suppress(OSError, ValueError):
        if file_identity(path) == identity and regular_size(path) <= _MAX_HASHED_BYTES:
            with path.open("rb") as file:
                contents = hashlib.file_digest(file, "sha256").hexdigest()
            if file_identity(path) == identity:
                return contents
    return identity
