"""Keeps what a file refers to inside the folder that the user named."""

import os
import re
import reprlib
import time
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

# A scheme has two letters or more: one letter is a Windows drive.
_REMOTE = re.compile(r"[a-z][a-z0-9+.-]+:/|//[^/]", re.IGNORECASE)
_UNSPELLABLE = re.compile(r"[\0\ud800-\udc7f\udd00-\udfff]")  # Python spells bytes with the others.
_LONGEST = 4096  # Linux's own limit. Resolving a path takes the square of its length.


def real(path: str | os.PathLike[str]) -> Path:
    """The absolute path without symbolic links. Unlike `Path.resolve`, a loop does not raise."""
    return Path(os.path.realpath(path))


def relative(file: Path, folder: str | os.PathLike[str]) -> str:
    """The reference that leads from a folder to a file. A link to a file keeps its own name."""
    return os.path.relpath(real(file.parent) / file.name, real(folder))


def resolve(reference: str, base: Path, root: Path) -> Path:
    """The real path that `reference` names from the folder `base`. It may not exist.

    As on Windows, backslashes separate folders, and letter case may differ if only one file
    matches. A URL, or a path that leads out of `root`, is a ValueError.
    """
    path = confine(base / local_name(reference), root)
    if os.path.lexists(path):
        return path
    root = real(root)
    matches = {root}
    for part in path.relative_to(root).parts:
        matches = {
            confine(folder / name, root)
            for folder in matches
            for name in _listing(folder).get(folded(part), ())
        }
    return only_match(reference, matches) or path


def local_name(reference: str) -> str:
    """The reference with forward slashes, or a ValueError if it names no local file."""
    text = reference.replace("\\", "/")
    if not 0 < len(text) <= _LONGEST or _UNSPELLABLE.search(text):
        raise ValueError(f"{reprlib.repr(reference)} is not a file name")
    if _REMOTE.match(text):
        raise ValueError(
            f"{reference!r} is a URL or a network path, and nothing is fetched: "
            "refer to a file inside root= by its path"
        )
    return text


def folded(name: str) -> str:
    """Equal for names that Windows or macOS takes for the same."""
    return unicodedata.normalize("NFC", name.casefold())


def only_match(reference: str, matches: Iterable[Path]) -> Path | None:
    first, second, *_ = *sorted(matches), None, None
    if second is not None:
        raise ValueError(
            f"there is no {reference!r}, and both {str(first)!r} and {str(second)!r} differ from "
            "it only in letter case: spell it as one of them"
        )
    return first


def _listing(folder: Path) -> dict[str, list[str]]:
    try:
        changed = folder.stat().st_ctime
        # File times are coarse: a folder that has just changed may change again unnoticed.
        return (_list if time.time() - changed > 1 else _list.__wrapped__)(folder, changed)
    except OSError:
        return {}


@lru_cache(16)
def _list(folder: Path, changed: float) -> dict[str, list[str]]:
    """Names by their folded form, cached because a file may refer to thousands in one folder."""
    names: dict[str, list[str]] = {}
    for name in os.listdir(folder):  # noqa: PTH208 (only names are wanted)
        names.setdefault(folded(name), []).append(name)
    return names


def confine(path: Path, root: Path) -> Path:
    """The real path, or a ValueError if that is outside `root`."""
    target = real(path)
    if not target.is_relative_to(real(root)):
        raise ValueError(
            f"{str(path)!r} leads outside {str(root)!r}; "
            "to allow that, pass a folder that holds both as root="
        )
    return target
