"""A material that has been found in a file but not built yet."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, NoReturn

from pbrpy.loading.parameters import AnyMaterial
from pbrpy.scenes.scene import Scene

UNREADABLE = "pbrpy does not read this kind of file"


class Loaded(NamedTuple):
    material: AnyMaterial
    notes: tuple[str, ...] = ()
    unsupported: tuple[str, ...] = ()


@dataclass(frozen=True)
class Found:
    """A small, picklable record of one material.

    source: the file that describes it, or the folder of its maps.
    build: a picklable callable, such as a `partial` of a module's function. It returns the
        material, or a `Loaded` with what only building could tell.
    files: every file that the material depends on.
    notes: what was decided, and the files that were not used.
    unsupported: what the model cannot represent, by name.
    scene: for a whole scene, a picklable callable that returns it and what it leaves out.
    unread: those of the files in its notes that are of no kind that pbrpy reads.
    """

    name: str
    source: Path
    build: Callable[[], AnyMaterial | Loaded]
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    unsupported: tuple[str, ...] = ()
    scene: Callable[[], tuple[Scene, tuple[str, ...]]] | None = None
    unread: tuple[Path, ...] = ()

    @classmethod
    def failed(cls, name: str, source: Path, cause: object, files: Iterable[Path] = ()) -> "Found":
        """An item whose `load` raises a ValueError with the cause, so that the others go on."""
        return cls(name, source, partial(_refuse, str(cause)), tuple(files) or (source,))

    @classmethod
    def of_scene(
        cls, source: Path, files: Iterable[Path], read: Callable[[], tuple[Scene, tuple[str, ...]]]
    ) -> "Found":
        item = cls.failed(
            source.stem, source, "it is a scene, not a material", dict.fromkeys(files)
        )
        return replace(item, scene=read)

    def load(self) -> AnyMaterial:
        """Build the material. A ValueError or an OSError gives the cause of a failure."""
        return self.read().material

    def read(self) -> Loaded:
        """`load`, with the whole record: this item's, then what was decided from its contents."""
        built = self.build()
        if not isinstance(built, Loaded):
            return Loaded(built, self.notes, self.unsupported)
        return Loaded(
            built.material, (*self.notes, *built.notes), (*self.unsupported, *built.unsupported)
        )


def _refuse(cause: str) -> NoReturn:
    raise ValueError(cause)
