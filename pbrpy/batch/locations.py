"""Paths as digests, by which a published manifest recognises a source without saying where it is.

Each name along the path has a digest of its own. Two locations can therefore be compared from
either end, and one can be followed by listing folders.
"""

import hashlib
import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

Location = tuple[str, ...]


@lru_cache(maxsize=1024)
def name_digest(name: str) -> str:
    return hashlib.blake2s(os.fsencode(name), digest_size=6).hexdigest()


def location_of(path: Path) -> Location:
    return tuple(map(name_digest, path.parts[1:]))


def is_inside(location: Location, folders: set[Location]) -> bool:
    return any(location[:depth] in folders for depth in range(len(location) + 1))


class Disk:
    """Says which locations exist. The `known` paths lead through folders that cannot be listed."""

    def __init__(self, known: Iterable[Path]) -> None:
        self._paths = {location_of(each): each for path in known for each in (path, *path.parents)}
        self._listings: dict[Path, dict[str, str]] = {}

    def has(self, location: Location) -> bool:
        depth = max(n for n in range(len(location) + 1) if location[:n] in self._paths)
        path = self._paths[location[:depth]]
        try:
            for part in location[depth:]:
                if path not in self._listings:
                    self._listings[path] = {name_digest(x.name): x.name for x in path.iterdir()}
                path /= self._listings[path][part]
        except PermissionError:
            return True  # Another user's library keeps its names.
        except (KeyError, OSError):
            return False
        return True
