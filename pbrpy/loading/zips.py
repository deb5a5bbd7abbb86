"""Finds the materials in a zip: those of its MaterialX files, then its other texture sets."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pbrpy.loading import materialx
from pbrpy.loading.archive import open_archive
from pbrpy.loading.found import Found
from pbrpy.loading.texture_sets import Search


def find(path: Path, search: Search) -> Iterator[Found]:
    with open_archive(path) as archive:
        taken: set[Path] = set()
        needs_library = {}
        for file in (x for x in archive.entries if x.suffix.lower() == ".mtlx"):
            try:
                for found in materialx.find_in(file, archive, search.preferences.resolution):
                    taken.update(found.files)
                    yield replace(found, source=path, files=(path,))
            except ImportError as error:
                needs_library[file] = str(error)
            except ValueError as error:
                yield Found.failed(file.stem, path, f"{path.name}: {error}")
            taken.add(file)

        has_sets = False
        for folder, names in archive.folders():
            nested = {name for name in names if name.lower().endswith(".zip")}
            for name in sorted(nested):
                cause = (
                    f"{archive.entries[folder / name]!r} is a zip inside {str(path)!r}, and the "
                    "limit on nesting is one level: extract the outer zip first"
                )
                yield Found.failed(Path(name).stem, path, cause)
            others = [name for name in names if name not in nested]
            for found in search.folder(folder, others, lambda at, x: at / x in taken, archive):
                has_sets = True
                yield found

    # Vendors ship a MaterialX file with every set, and the maps alone need no extra.
    for file, cause in needs_library.items():
        if has_sets:
            search.on_unused(file, cause)
        else:
            yield Found.failed(file.stem, path, cause)
