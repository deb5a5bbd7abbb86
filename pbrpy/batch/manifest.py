"""The manifest's format: the items of an output folder, and the files in it that pbrpy wrote.

A write is logged in the journal just before the file takes its name. Reading believes a line only
if the file matches it, and so is right wherever a run was killed.
"""

import hashlib
import json
import stat
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from pbrpy._base.paths import folded
from pbrpy.batch.items import Item
from pbrpy.batch.locations import Location, location_of
from pbrpy.batch.names import stem_of
from pbrpy.batch.redact import redact_item
from pbrpy.loading import previews

VERSION = 3

Key = tuple[Location, str, int]

_item_fields = itemgetter(*Item._fields[: Item._fields.index("blank")])


class Entry(NamedTuple):
    """An item as the manifest holds it, with no absolute path.

    location: where its source is.
    first_map: for a source that is a folder, the digest of the name of one of the item's files.
    own_name: the name that its source gives it, where the item may have its folder's instead.
    """

    item: Item
    location: Location
    first_map: str
    own_name: str

    @property
    def key(self) -> Key:
        return self.location, self.own_name, self.item.occurrence

    @property
    def evidence(self) -> Location:
        """What exists for as long as the item does. Its folder may stay behind, empty."""
        return (*self.location, self.first_map) if self.first_map else self.location

    def fields(self) -> dict[str, object]:
        places = {"location": " ".join(self.location), "first_map": self.first_map}
        return self.item._asdict() | places | {"own_name": self.own_name}


class Stamp(NamedTuple):
    """A file as it was written, and a digest of all that it was made from."""

    size: int
    mtime_ns: int
    sha256: str
    fingerprint: str

    def describes(self, path: Path) -> bool:
        try:
            status = path.lstat()
            if not stat.S_ISREG(status.st_mode) or status.st_size != self.size:
                return False
            # Copying a folder changes its files' times.
            return (
                status.st_mtime_ns == self.mtime_ns
                or hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256
            )
        except OSError:
            return False


class _OtherVersionError(Exception):
    pass


class Manifest:
    """What a folder's manifest and journal say. `is_foreign`: the file is not one of pbrpy's."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.entries: dict[Key, Entry] = {}
        self.files: dict[str, Stamp] = {}
        self.settings: object = None
        self.unused: dict[str, str] = {}
        self.unread: Counter[str] = Counter()
        self.is_foreign = False
        try:
            self._read()
            self._replay()
        except _OtherVersionError as error:
            raise ValueError(
                f"the manifest in {str(folder)!r} has version {error}, and this pbrpy reads "
                f"up to version {VERSION}: upgrade pbrpy, or choose another folder"
            ) from None

    def _read(self) -> None:
        path = self.folder / previews.MANIFEST
        if path.is_symlink() or not path.is_file():
            self.is_foreign = path.is_symlink() or path.exists()
            return
        try:
            document = json.loads(path.read_bytes())
            if document["format"] != previews.FORMAT:
                raise ValueError
            version = _version(document)
            entries = [_entry(fields, version) for fields in document["items"]]
            files = {_plain(name): Stamp(**stamp) for name, stamp in document["files"].items()}
            self.entries, self.files = {entry.key: entry for entry in entries}, files
            self.settings = document["settings"] if version > 1 else None
        except previews.DAMAGE:
            self.is_foreign = True

    def _replay(self) -> None:
        path = self.folder / previews.JOURNAL
        if not path.is_file():
            return
        with path.open("rb") as lines:
            for line in lines:
                with suppress(
                    *previews.DAMAGE
                ):  # The line was cut short, so its file was not written.
                    self._apply(json.loads(line))
        # An item may have taken over the name of one that was gone.
        holders = {folded(stem_of(entry.item.file)): entry for entry in self.entries.values()}
        self.entries = {entry.key: entry for entry in holders.values()}

    def _apply(self, record: Any) -> None:
        version = _version(record)
        name, stamp = _plain(record["file"]), Stamp(**record["stamp"])
        if stamp.describes(self.folder / name):
            self.files[name] = stamp
            if record["item"]:
                entry = _entry(record["item"], version)
                self.entries.pop(entry.key, None)
                self.entries[entry.key] = entry

    def owns(self, name: str) -> bool:
        """Whether the file is there, just as pbrpy wrote it."""
        return name in self.files and self.files[name].describes(self.folder / name)

    def is_current(self, name: str, fingerprint: str) -> bool:
        return (
            name in self.files and self.files[name].fingerprint == fingerprint and self.owns(name)
        )

    def text(self) -> Iterator[str]:
        """The manifest, in pieces, with an item or a file on each line."""
        yield f'{{"format": "{previews.FORMAT}", "version": {VERSION},\n'
        yield f'"settings": {json.dumps(self.settings)},\n"items": ['
        for index, entry in enumerate(self.entries.values()):
            yield f"{',' if index else ''}\n{json.dumps(entry.fields())}"
        yield '\n],\n"files": {'
        for index, name in enumerate(sorted(self.files)):
            stamp = json.dumps(self.files[name]._asdict())
            yield f"{',' if index else ''}\n{json.dumps(name)}: {stamp}"
        yield f'\n}},\n"unread": {json.dumps(self.unread, sort_keys=True)},'
        yield f'\n"unused": {json.dumps(self.unused, indent=0)}}}\n'


def journal_line(name: str, stamp: Stamp, entry: Entry | None) -> str:
    return json.dumps(
        {
            "version": VERSION,
            "file": name,
            "stamp": stamp._asdict(),
            "item": entry and entry.fields(),
        }
    )


def digest(*parts: object) -> str:
    """A fingerprint of values whose reprs tell them apart."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def _version(record: Any) -> int:
    if record["version"] not in range(1, VERSION + 1):
        raise _OtherVersionError(repr(record["version"]))
    return int(record["version"])


def _entry(fields: Any, version: int) -> Entry:
    *scalars, notes, unsupported = _item_fields(fields)
    blank, name = (fields["blank"], fields["own_name"]) if version > 2 else (None, fields["name"])
    item = Item._make((*scalars, tuple(notes), tuple(unsupported), blank))
    texts = item.name, item.source, _plain(item.file), item.error or "", blank or "", name
    if not all(isinstance(text, str) for text in (*texts, *item.notes, *item.unsupported)):
        raise TypeError
    if version == 1:  # Its sources were absolute paths.
        source = Path(item.source)
        return Entry(redact_item(item, source.name, source.parent), location_of(source), "", name)
    return Entry(item, tuple(fields["location"].split()), fields["first_map"].strip(), name)


def _plain(name: str) -> str:
    """A manifest may have come with an untrusted library, and must not lead out of its folder."""
    if name.startswith(".") or "/" in name or not name.isprintable() or not stem_of(name):
        raise ValueError
    return name
