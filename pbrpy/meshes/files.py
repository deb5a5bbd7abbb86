"""Chooses the reader of a mesh file."""

from pathlib import Path

import numpy as np

from pbrpy._base.files import read_within
from pbrpy.meshes import obj, ply, trimeshes
from pbrpy.meshes.polygons import Arrays

_READERS = {".obj": obj.read, ".ply": ply.read, ".stl": trimeshes.read_stl}
MAX_FILE_BYTES = 2**31


def read(path: Path) -> Arrays:
    """The arguments of a `Mesh`."""
    suffix = path.suffix.lower()
    if suffix not in _READERS:
        raise ValueError("a mesh file must be OBJ, PLY or STL; pbrpy.load_scene reads glTF and USD")
    data = read_within(path, MAX_FILE_BYTES)
    try:
        with np.errstate(all="ignore"):  # A Mesh refuses whatever is not finite.
            return _READERS[suffix](data)
    except ValueError as error:
        raise ValueError(f"cannot be read as {suffix[1:].upper()}: {error!s:.300}") from None
