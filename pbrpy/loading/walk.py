"""Lists the folders of a library, one at a time."""

import os
from collections.abc import Iterator, Set
from pathlib import Path
from typing import NamedTuple

from pbrpy._base.files import read_within
from pbrpy._base.paths import confine
from pbrpy._base.text import MAX_BYTES
from pbrpy.loading.previews import JOURNAL, previews_among


class Listing(NamedTuple):
    """The names of a folder's files, or why it could not be entered."""

    folder: Path
    names: list[str]
    error: Exception | None = None


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "@eaDir")


def walk(top: Path, root: Path, excluded: Set[Path]) -> Iterator[Listing]:
    """Each folder once, in sorted order, before those in it. `top` and `excluded` are real."""
    pending = [(top, top)]
    linked = {top}  # A folder inside one of these is reached without a further link.
    while pending:
        folder, real = pending.pop()
        try:
            names, folders, links = _list(folder)
        except OSError as error:
            yield Listing(folder, [], error)
            continue
        skipped = {path.name for path in excluded if path.parent == real}
        yield Listing(folder, [name for name in names if name not in skipped])
        inside = []
        for name in folders:
            if name in skipped:
                continue
            if name not in links:
                if real / name not in linked:
                    inside.append((folder / name, real / name))
                continue
            if top.is_relative_to((folder / name).resolve()):
                continue
            try:
                target = confine(folder / name, root)
            except ValueError as error:
                yield Listing(folder / name, [], error)
                continue
            if not any(path in linked or path in excluded for path in (target, *target.parents)):
                linked.add(target)
                inside.append((folder / name, target))
        pending += reversed(inside)


def _list(folder: Path) -> tuple[list[str], list[str], set[str]]:
    """Files other than previews, folders, and which of the folders are symbolic links."""
    names, folders, links = [], [], set()
    with os.scandir(folder) as entries:
        for entry in entries:
            if is_hidden(entry.name) and not (entry.name == JOURNAL and entry.is_file()):
                continue
            if not entry.is_symlink():
                if entry.is_dir():
                    folders.append(entry.name)
                elif entry.is_file():
                    names.append(entry.name)
            elif os.path.isdir(entry):  # noqa: PTH112 (never raises, wherever the link leads)
                folders.append(entry.name)
                links.add(entry.name)
            else:
                names.append(entry.name)
    previews = previews_among(
        {*names},
        lambda name: read_within(folder / name, MAX_BYTES),
        lambda name: (folder / name).stat().st_size,
    )
    return sorted({*names} - previews), sorted(folders), links
