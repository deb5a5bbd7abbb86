"""Follows materials from one run to the next, when they or their whole library have moved."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from pbrpy.batch.manifest import Entry, Key


def match_moved(new: Sequence[Entry], gone: Sequence[Entry]) -> Mapping[Key, Entry]:
    """For each new entry, the earlier one of the same name whose path ends most like its own."""
    matches: dict[Key, Entry] = {}
    names = {entry.own_name for entry in new}
    left = {entry.key: entry for entry in gone if entry.own_name in names}
    deepest = max(len(entry.location) for entry in new) if left else -1
    for depth in range(deepest, -1, -1):
        for by_source in True, False:
            waiting = defaultdict(list)
            # Among equals, "oak" is taken before "oak-2".
            for entry in sorted(left.values(), key=lambda entry: -len(entry.item.file)):
                waiting[_ending(entry, depth, by_source)].append(entry)
            for entry in new:
                if entry.key not in matches and (
                    alike := waiting[_ending(entry, depth, by_source)]
                ):
                    matches[entry.key] = left.pop(alike.pop().key)
    return matches


def _ending(entry: Entry, depth: int, by_source: bool) -> object:
    item = entry.item
    return entry.own_name, item.occurrence, entry.location[::-1][:depth], by_source and item.source
