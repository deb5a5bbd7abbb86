"""What a batch says of each material, and of itself."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

GLTF_SUBJECTS = "scene", "materials"
_MOST_KINDS = 12


class Item(NamedTuple):
    """What a batch says of one material.

    source: the absolute path of its file, or of the folder of its maps.
    occurrence: how many materials of this name come before it in that source.
    file: the name of its picture in the output folder, which only "ok" vouches for.
    status: "ok", "failed" with an `error`, or "gone" from the library.
    notes: what was decided, and the files that were not used.
    unsupported: what the picture leaves out.
    blank: "empty", "all black" or "all white", for a picture that shows nothing of its subject.
    """

    name: str
    source: str
    occurrence: int
    file: str
    status: Literal["ok", "failed", "gone"] = "ok"
    error: str | None = None
    notes: tuple[str, ...] = ()
    unsupported: tuple[str, ...] = ()
    blank: str | None = None

    @property
    def key(self) -> tuple[str, str, int]:
        """What tells it from every other item, while its library stays in place."""
        return self.source, self.name, self.occurrence


class Report(NamedTuple):
    """What `preview_many` did. Each item is in one of `rendered`, `unchanged` and `failed`.

    unread: by suffix, how many files were of a kind that pbrpy cannot read.
    """

    rendered: list[Item]
    unchanged: list[Item]
    failed: list[Item]
    manifest: Path
    contact_sheets: list[Path]
    gallery: Path | None
    unread: Mapping[str, int]

    def __repr__(self) -> str:
        counts = (
            f"{len(self.rendered):,} rendered, {len(self.unchanged):,} unchanged, "
            f"{len(self.failed):,} failed"
        )
        shown = self.rendered + self.unchanged
        if partial := sum(bool(item.unsupported) for item in shown):
            counts += f"; {partial:,} with unsupported features"
        if blank := sum(bool(item.blank) for item in shown):
            counts += f"; {blank:,} blank"
        return f"{counts}; {tell_unread(self.unread)}" if self.unread else counts


def tell_unread(kinds: Mapping[str, int]) -> str:
    total = sum(kinds.values())
    listed = sorted(kinds, key=lambda kind: (-kinds[kind], kind))
    parts = [
        f"{kinds[kind]:,} {printable(kind) or 'without a suffix'}" for kind in listed[:_MOST_KINDS]
    ]
    if rest := listed[_MOST_KINDS:]:
        parts.append(f"{sum(kinds[kind] for kind in rest):,} of other kinds")
    return f"{total:,} file{'s' * (total > 1)} that pbrpy cannot read ({', '.join(parts)})"


def printable(text: str) -> str:
    """A name must not be able to steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
