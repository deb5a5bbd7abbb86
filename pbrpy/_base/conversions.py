"""Functions of arrays that run in C, with its broadcasting and threads."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy import _core
from pbrpy._base import schema

_CODES = {name: code for code, name in enumerate(schema.CONVERSIONS)}


def convert(name: str, *inputs: object, out: object = None, in_double: bool = False) -> Any:
    """Runs one of `schema.CONVERSIONS`. Several outputs come as a tuple.

    New outputs are float32 when every input given as an array is, whatever `in_double` says.
    """
    return _core.convert(_CODES[name], inputs, out, in_double)


def packed(array: NDArray[Any], dtype: Any = np.float32) -> NDArray[Any]:
    """The array, or a C-contiguous copy. NumPy is slow to copy rows as short as three."""
    if array.shape[-1:] == (3,) and not array.flags.c_contiguous and array.dtype.kind != "b":
        out = np.empty(array.shape, dtype)
        convert("copy", array, out=out, in_double=out.itemsize == 8)
        return out
    with np.errstate(all="ignore"):
        return np.require(array, dtype, ("C", "A", "E"))
