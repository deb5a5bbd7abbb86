"""Tells pbrpy's own previews from a library's files. docs/batch.md describes their record."""

import json
from collections.abc import Callable, Collection
from contextlib import suppress

MANIFEST = "manifest.json"
JOURNAL = ".pbrpy-journal"
FORMAT = "pbrpy-previews"

# What reading a damaged record can raise.
DAMAGE = ValueError, TypeError, KeyError, AttributeError, RecursionError


def previews_among(
    names: Collection[str], read: Callable[[str], bytes], size: Callable[[str], int]
) -> set[str]:
    """The files of one folder that a batch wrote. A file replaced since is the user's."""
    own, written = {JOURNAL}, []
    if MANIFEST in names:
        with suppress(OSError, *DAMAGE):
            manifest = json.loads(read(MANIFEST))
            if manifest["format"] == FORMAT:
                own.add(MANIFEST)
                written += manifest["files"].items()
    if JOURNAL in names:  # A run was killed before it could save its manifest.
        with suppress(OSError, *DAMAGE):
            for line in read(JOURNAL).splitlines():
                with suppress(OSError, *DAMAGE):
                    record = json.loads(line)
                    written.append((record["file"], record["stamp"]))
    for name, stamp in written:
        with suppress(OSError, *DAMAGE):
            if name in names and size(name) == stamp["size"]:
                own.add(name)
    return own
