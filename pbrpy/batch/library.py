"""Lists the materials that a run covers, each with all that it is made from."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pbrpy import loading
from pbrpy._base.files import file_identity
from pbrpy._base.paths import real
from pbrpy.batch.fingerprints import Inputs
from pbrpy.batch.folder import Folder
from pbrpy.batch.items import Item
from pbrpy.batch.locations import location_of, name_digest
from pbrpy.batch.manifest import Entry, Key, digest
from pbrpy.batch.names import telling
from pbrpy.batch.redact import redact, redact_item
from pbrpy.batch.work import Settings
from pbrpy.loading import UNREADABLE, Found


class Task(NamedTuple):
    """`depth` counts the names from the path that was searched down to the material's source."""

    found: Found
    entry: Entry
    inputs: Inputs
    depth: int

    def reported(self, item: Item) -> Item:
        return Item(item.name, str(self.found.source), *item[2:])

    def recorded(self, item: Item) -> Entry:
        source = self.found.source
        folder = source if self.entry.first_map else source.parent
        return self.entry._replace(item=redact_item(item, self.entry.item.source, folder))


def list_library(
    paths: Sequence[Path], root: Path | None, folder: Folder, settings: Settings
) -> dict[Key, Task]:
    """The entries have no file names yet. The folder learns its inputs and the unused files."""
    tops = {path: path if path.is_dir() else path.parent for path in paths}
    has_one_top = len(set(tops.values())) == 1
    unused = folder.manifest.unused = {}
    tasks: dict[Key, Task] = {}
    unread: set[Path] = set()

    def search(path: Path, top: Path) -> None:
        allowed = real(root or top)

        @lru_cache(maxsize=1)
        def place(source: Path) -> tuple[str, tuple[str, ...]]:
            return str(source.relative_to(top if has_one_top else top.parent)), location_of(source)

        def note_unused(file: Path, reason: str) -> None:
            unused[place(file)[0]] = redact(reason, file.parent)
            if reason == UNREADABLE:
                unread.add(file)

        @lru_cache(maxsize=256)  # A table's rows share one file.
        def state(file: Path) -> tuple[Path, tuple[int, ...]]:
            target = real(file)
            if target.parent == folder.path:
                folder.inputs.add(target.name)
            try:
                identity = file_identity(file)
            except OSError:
                return file, ()
            # A file outside the root matches no identity, so it is not read and counts as another.
            return file, identity if target.is_relative_to(allowed) else (*identity, 0)

        exclude = [] if path.is_relative_to(folder.path) else [folder.path]
        counts: Counter[tuple[Path, str]] = Counter()
        for found in loading.find(
            path, root=root, exclude=exclude, on_unused=note_unused, **settings.search
        ):
            source, location = place(found.source)
            occurrence = counts[found.source, found.name]
            counts[found.source, found.name] += 1
            unread.update(found.unread)
            first = (found.files or [found.source])[0]
            is_set = first is not found.source and first.parent == found.source
            item = Item(telling(found.name, source), source, occurrence, "")
            if found.notes or found.unsupported:
                item = item._replace(notes=found.notes, unsupported=found.unsupported)
                item = redact_item(item, source, found.source if is_set else found.source.parent)
            entry = Entry(item, location, name_digest(first.name) if is_set else "", found.name)
            # A file that is not read can still change how the others are, which the notes then say.
            described = [file.name for file in found.files], item.notes, item.unsupported
            rest = digest(settings.fingerprint, found.name, occurrence, described)
            inputs = Inputs(rest, tuple(map(state, found.files)))
            depth = len(location) + 1 - len(path.parts)
            tasks.setdefault(entry.key, Task(found, entry, inputs, depth))

    for path, top in tops.items():
        search(path, top)
    folder.manifest.unread = Counter(file.suffix.lower() for file in unread)
    return tasks
