"""Builds every material that a file or folder holds."""

import warnings
from collections.abc import Iterable
from pathlib import Path

from pbrpy._base.arguments import choice
from pbrpy._base.files import PathLike
from pbrpy.loading.finding import find, nothing_in
from pbrpy.loading.parameters import AnyMaterial


class Materials(dict[str, AnyMaterial]):
    """Materials by name, and a record of how they were read.

    notes: what was decided, and the files that were not used.
    unsupported: what could not be represented, for the materials that have any.
    errors: why an item was left out, with `on_error="warn"`.
    unused: by path, why a file that no material's notes mention was passed over.
    """

    def __init__(self) -> None:
        super().__init__()
        self.notes: dict[str, tuple[str, ...]] = {}
        self.unsupported: dict[str, tuple[str, ...]] = {}
        self.errors: dict[str, str] = {}
        self.unused: dict[Path, str] = {}


def load_materials(
    path: PathLike,
    *,
    root: PathLike | None = None,
    exclude: PathLike | Iterable[PathLike] = (),
    normal_convention: str = "auto",
    resolution: int | None = None,
    on_error: str = "raise",
) -> Materials:
    """The materials in a file, or in a folder and all below it, by name.

    The other keywords are `pbrpy.loading.find`'s. Names that repeat get " (2)", " (3)" and so on.
    Each is an `OpenPBR` if its file is meant for that model or for Standard Surface, and otherwise
    a `Material`. Whatever these cannot represent gives a warning.

    on_error: "raise" stops at a bad item; "warn" leaves it out and keeps the cause in `.errors`.
    """
    choice("on_error", on_error, ("raise", "warn"))
    materials = Materials()
    repeats: dict[str, int] = {}
    for found in find(
        path,
        root=root,
        exclude=exclude,
        normal_convention=normal_convention,
        resolution=resolution,
        on_unused=materials.unused.__setitem__,
    ):
        name = found.name
        while name in materials or name in materials.errors:
            repeats[found.name] = repeats.get(found.name, 1) + 1
            name = f"{found.name} ({repeats[found.name]})"
        try:
            materials[name], materials.notes[name], unsupported = found.read()
        except (ValueError, OSError) as error:
            if on_error == "raise":
                error.add_note(
                    f"while loading {name!r} from {str(found.source)!r}; "
                    "on_error='warn' loads the others"
                )
                raise
            materials.errors[name] = str(error)
            warnings.warn(f"{name!r} was left out: {error}", stacklevel=2)
            continue
        if unsupported:
            materials.unsupported[name] = unsupported
            warnings.warn(f"{name!r} is loaded without: {'; '.join(unsupported)}", stacklevel=2)
    if not materials and not materials.errors:
        raise ValueError(nothing_in(path))
    return materials
