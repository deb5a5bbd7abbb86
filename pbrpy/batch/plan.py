"""What each material's picture is called, and which pictures are out of date."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from pbrpy._base.paths import folded
from pbrpy.batch import names
from pbrpy.batch.folder import Folder
from pbrpy.batch.items import Item
from pbrpy.batch.library import Task
from pbrpy.batch.locations import Disk, is_inside, location_of
from pbrpy.batch.manifest import Entry, Key, Manifest
from pbrpy.batch.moves import match_moved


class Plan(NamedTuple):
    """`spared` names the pictures of other libraries, which may only be out of reach for now."""

    tasks: list[Task]
    unchanged: list[Item]
    spared: set[str]


def make_plan(
    library: Mapping[Key, Task], paths: Sequence[Path], folder: Folder, suffix: str
) -> Plan:
    """Enter the library's materials in the manifest, and sort them by whether they need drawing."""
    manifest = folder.manifest
    searched = set(map(location_of, paths))
    disk = Disk([folder.path, *paths])
    earlier, absent = {}, {}
    for key, entry in manifest.entries.items():
        if key in library:
            earlier[key] = entry
        elif is_inside(entry.location, searched) or not disk.has(entry.evidence):
            absent[key] = entry._replace(item=entry.item._replace(status="gone", error=None))
        else:
            absent[key] = entry

    new = [task.entry for key, task in library.items() if key not in earlier]
    gone = [manifest.entries[key] for key, entry in absent.items() if entry.item.status == "gone"]
    for key, entry in match_moved(new, gone).items():
        earlier[key] = entry
        del absent[entry.key]
        if entry.item.source == library[key].entry.item.source and library[key].depth >= 0:
            # The library used to be here, so whatever else was here has left it.
            searched.add(entry.location[: len(entry.location) - library[key].depth])

    stems = _stems(library, earlier, list(absent.values()), folder, suffix)
    plan = Plan([], [], set())
    manifest.entries = {}
    for key, task in library.items():
        item, file = task.entry.item, f"{stems[key]}.{suffix}"
        last = earlier[key].item if key in earlier else None
        if last and (last.status, last.file) == ("ok", file) and _is_current(file, task, manifest):
            item = last._replace(name=item.name, source=item.source)
            entry = task.entry._replace(item=item)
            plan.unchanged.append(task.reported(item))
        else:
            entry = task.entry._replace(item=item._replace(file=file))
            plan.tasks.append(task._replace(entry=entry))
        manifest.entries[key] = entry

    used = set(map(folded, stems.values()))
    for key, entry in absent.items():
        if folded(names.stem_of(entry.item.file)) not in used:
            manifest.entries[key] = entry
            if not is_inside(entry.location, searched):
                plan.spared.add(entry.item.file)
    return plan


def _is_current(file: str, task: Task, manifest: Manifest) -> bool:
    if not manifest.owns(file):
        return False
    stamp = manifest.files[file]
    fingerprint = task.inputs.renew(str(stamp.fingerprint))
    if fingerprint and fingerprint != stamp.fingerprint:
        manifest.files[file] = stamp._replace(fingerprint=fingerprint)
    return fingerprint is not None


def _stems(
    library: Mapping[Key, Task],
    earlier: Mapping[Key, Entry],
    absent: Sequence[Entry],
    folder: Folder,
    suffix: str,
) -> dict[Key, str]:
    """An item keeps the stem that it has, and a new one may take over that of one that is gone."""
    inputs = {
        folded(names.stem_of(name)) for name in folder.inputs if name.lower().endswith(f".{suffix}")
    }
    kept = {
        key: stem
        for key, entry in earlier.items()
        if folded(stem := names.stem_of(entry.item.file)) not in inputs
    }
    others = (names.stem_of(entry.item.file) for entry in absent if entry.item.status != "gone")
    wanted = {key: task.entry.item.name for key, task in library.items() if key not in kept}
    return kept | names.assign(wanted, [*inputs, *kept.values(), *others])
