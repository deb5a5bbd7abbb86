"""Finds the texture sets in a folder or a zip, by names alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pbrpy.loading.archive import Archive
from pbrpy.loading.found import Found
from pbrpy.loading.maps import Opener, open_files
from pbrpy.loading.texture_sets.build import build
from pbrpy.loading.texture_sets.grouping import group
from pbrpy.loading.texture_sets.names import Map, is_image
from pbrpy.loading.texture_sets.plan import Preferences, make_plan, unused, why_stray

IsTaken = Callable[[Path, str], bool]


@dataclass(frozen=True)
class Search:
    """`on_unused` hears of each file that no set's notes mention."""

    root: Path
    preferences: Preferences
    on_unused: Callable[[Path, str], object]

    def folder(
        self, folder: Path, files: Sequence[str], is_taken: IsTaken, archive: Archive | None = None
    ) -> Iterator[Found]:
        """A set is left out if another material has taken any of its own files."""
        sets = group(files)
        taken = {file for file in files if is_taken(folder, file)}
        strays = sorted({*files} - taken - {map.file for maps in sets for map in maps})
        for maps in sets:
            own = {map.file for map in maps if not map.is_shared}
            if own & taken:
                for file in sorted(own - taken):
                    self.on_unused(folder / file, "another file describes its set's material")
                continue
            # The first set answers for the files that belong to none.
            found = self._describe(folder, maps, archive)
            unread = tuple(folder / file for file in strays if not is_image(file))
            notes, strays = (*found.notes, *(unused(x, why_stray(x)) for x in strays)), []
            yield replace(found, notes=notes, unread=unread)
        for file in strays:
            self.on_unused(folder / file, why_stray(file))

    def image(self, path: Path, neighbours: Sequence[str]) -> Iterator[Found]:
        """The sets that one map belongs to."""
        for maps in group(neighbours):
            if any(map.file == path.name for map in maps):
                yield self._describe(path.parent, maps, None)

    def _describe(self, folder: Path, maps: Sequence[Map], archive: Archive | None) -> Found:
        plan = make_plan(maps, self.preferences)
        files = tuple(folder / file for file in plan.files)
        opener: Opener = archive.opener(files) if archive else partial(open_files, self.root)
        source, files = (archive.path, (archive.path,)) if archive else (folder, files)
        builder = partial(build, plan, folder, opener)
        return Found(_name(maps[0], folder), source, builder, files, plan.notes, plan.unsupported)


def _name(map: Map, folder: Path) -> str:
    stem = map.stem[2:] if map.is_unreal else map.stem
    if not stem and not map.is_guess:  # As for "albedo.png".
        if folder.name.lower() in ("textures", "maps"):
            folder = folder.parent
        stem = (folder.stem if folder.suffix.lower() == ".zip" else folder.name) or "material"
    return "_".join(filter(None, (stem, map.variant)))
