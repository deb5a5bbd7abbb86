"""A baked table, and the files that hold one."""

import re
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pbrpy._base.files import PathLike, as_path, replacing
from pbrpy.bake import containers
from pbrpy.images import oiio, png

CONTAINERS = (".ktx2", ".dds")
SUFFIXES = (".exr", ".png", *CONTAINERS, ".h", ".npy")

_LARGEST_HALF = float(np.finfo(np.float16).max)


@dataclass(frozen=True, repr=False, eq=False)
class Table:
    """float32 `values` and the `description` of their axes. NumPy takes it as an array."""

    values: NDArray[np.float32]
    description: str

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype, copy=copy)

    def __getitem__(self, index: Any) -> Any:
        return self.values[index]

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"Table of shape {self.shape}\n{self.description}"

    def save(self, path: PathLike, *, clip: bool = False) -> None:
        """Writes float32 .exr, linear 16-bit .png, .ktx2, .dds, a C header (.h) or .npy.

        Row 0 comes first. PNG holds 0 to 1, and takes other values only if `clip`. KTX2 and DDS
        hold float16, or float32 if a value is too large for that and `clip` is not set.
        """
        path = as_path("path", path)
        suffix = check_suffix(path)
        with replacing(path) as file:
            if suffix == ".npy":
                np.save(file, self.values)
            elif suffix in CONTAINERS:
                file.write(_container([self], suffix, clip, self.description))
            elif suffix == ".h":
                file.write(_header(self, path.stem).encode())
            elif suffix == ".exr":
                file.write(oiio.encode("exr", _rgb(self), self.description))
            else:
                file.write(_png(self, clip))


class Levels(list[Table]):
    """A list of tables, from the sharpest to the roughest."""

    def files(self, path: Path) -> Mapping[Path, "Table | Levels"]:
        """What `save` writes for this name."""
        if check_suffix(path) in CONTAINERS:
            return {path: self}
        return {path.with_stem(f"{path.stem}_{k}"): level for k, level in enumerate(self)}

    @property
    def description(self) -> str:
        """Those of the levels, without repeating what they share."""
        titles = (f"Level {k}: {x.description.splitlines()[0]}" for k, x in enumerate(self))
        return "\n".join([*titles, *self[0].description.splitlines()[1:]])

    def save(self, path: PathLike, *, clip: bool = False) -> None:
        """Writes one .ktx2 or .dds with mip levels, or else files named NAME_0, NAME_1 and on."""
        for name, part in self.files(as_path("path", path)).items():
            if isinstance(part, Table):
                part.save(name, clip=clip)
                continue
            with replacing(name) as file:
                file.write(_container(self, check_suffix(name), clip, self.description))


def check_suffix(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError(
            f"cannot write {str(path)!r}: the file name must end in one of {', '.join(SUFFIXES)}"
        )
    return path.suffix.lower()


def _rgb(table: Table) -> NDArray[np.float32]:
    """The faces of a cube go one below the other."""
    values = table.values.reshape(-1, *table.shape[-2:])
    return np.pad(values, [(0, 0), (0, 0), (0, 3 - values.shape[-1])])


def _container(tables: Sequence[Table], suffix: str, clip: bool, description: str) -> bytes:
    levels = [_rgb(x).reshape(6 if x.values.ndim == 4 else 1, -1, x.shape[-2], 3) for x in tables]
    for k, level in enumerate(levels):
        if level.shape[1:3] != tuple(side >> k for side in levels[0].shape[1:3]):
            raise ValueError(
                f"mip level {k} must be half as large as level {k - 1}: "
                "bake a cube map (cube=True), or fewer levels"
            )
    fits = clip or max(np.abs(level).max() for level in levels) <= _LARGEST_HALF
    limit, dtype = (_LARGEST_HALF, "<f2") if fits else (np.inf, "<f4")
    chain = [np.insert(x.clip(-limit, limit), 3, 1, -1).astype(dtype) for x in levels]
    return containers.ktx2(chain, description) if suffix == ".ktx2" else containers.dds(chain)


def _png(table: Table, clip: bool) -> bytes:
    values = _rgb(table)
    # The tables are good to 1e-3, so a smaller excess is no information.
    if not clip and not (values.min() >= -1e-3 and values.max() <= 1 + 1e-3):
        raise ValueError(
            f"PNG holds 0 to 1, and this table runs from {values.min():.3g} to {values.max():.3g}: "
            "write EXR, or ask for clipping (clip=True, --clip)"
        )
    linear = b"gAMA", struct.pack(">I", 100_000)
    text = b"tEXt", b"Description\0" + table.description.encode("ascii")
    return png.encode_png(np.rint(np.clip(values, 0, 1) * 65535).astype(np.uint16), (linear, text))


def _header(table: Table, stem: str) -> str:
    name = "pbrpy_" + re.sub(r"\W", "_", stem, flags=re.ASCII)

    def braced(values: Any, depth: int) -> str:
        if depth == 1:
            return "{" + ", ".join(f"{x:.8e}f" for x in values) + "}"
        return "{\n" + ",\n".join(braced(part, depth - 1) for part in values) + "\n}"

    comment = "".join(f"// {line}\n" for line in table.description.splitlines())
    sides = "".join(f"[{side}]" for side in table.shape)
    body = braced(table.values.tolist(), table.values.ndim)
    return f"{comment}#pragma once\n\nstatic const float {name}{sides} = {body};\n"
