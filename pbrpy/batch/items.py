"""What a batch says of each material, and of itself."""

from pathlib import Path
from typing import Literal, NamedTuple

GLTF_SUBJECTS = "scene", "materials"


class Item(NamedTuple):
    """What a batch says of one material.

    source: the absolute path of its file, or of the folder of its maps.
    occurrence: how many materials of this name come before it in that source.
    file: the name of its picture in the output folder, which only "ok" vouches for.
    status: "ok", "failed" with an `error`, or "gone" from the library.
    notes: what was decided, and the files that were not used.
    unsupported: what the picture leaves out.
    """

    name: str
    source: str
    occurrence: int
    file: str
    status: Literal["ok", "failed", "gone"] = "ok"
    error: str | None = None
    notes: tuple[str, ...] = ()
    unsupported: tuple[str, ...] = ()

    @property
    def key(self) -> tuple[str, str, int]:
        """What tells it from every other item, while its library stays in place."""
        return self.source, self.name, self.occurrence


class Report(NamedTuple):
    """What `preview_many` did. Each item is in one of `rendered`, `unchanged` and `failed`."""

    rendered: list[Item]
    unchanged: list[Item]
    failed: list[Item]
    manifest: Path
    contact_sheets: list[Path]
    gallery: Path | None

    def __repr__(self) -> str:
        counts = (
            f"{len(self.rendered):,} rendered, {len(self.unchanged):,} unchanged, "
            f"{len(self.failed):,} failed"
        )
        partial = sum(bool(item.unsupported) for item in self.rendered + self.unchanged)
        return counts + (f"; {partial:,} with unsupported features" if partial else "")
