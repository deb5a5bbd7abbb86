"""A baked table, and the files that hold one."""

import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pbrpy._base.files import PathLike, as_path, replacing
from pbrpy.images import oiio, png

SUFFIXES = (".exr", ".png", ".h", ".npy")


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
        """Writes float32 .exr, linear 16-bit .png, a C header (.h) or .npy, row 0 first.

        All but .npy carry the description. PNG holds 0 to 1, and takes other values only if `clip`.
        """
        path = as_path("path", path)
        suffix = check_suffix(path)
        with replacing(path) as file:
            if suffix == ".npy":
                np.save(file, self.values)
            elif suffix == ".h":
                file.write(_header(self, path.stem).encode())
            elif suffix == ".exr":
                file.write(oiio.encode("exr", _rgb(self), self.description))
            else:
                file.write(_png(self, clip))


def check_suffix(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError(
            f"cannot write {str(path)!r}: the file name must end in one of {', '.join(SUFFIXES)}"
        )
    return path.suffix.lower()


def _rgb(table: Table) -> NDArray[np.float32]:
    values = table.values if table.values.ndim == 3 else table.values[None]
    return np.pad(values, [(0, 0), (0, 0), (0, 3 - values.shape[-1])])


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
