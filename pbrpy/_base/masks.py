"""NumPy's masked arrays, whose masks `np.asarray` and the C core would drop."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np


def is_masked_array(value: Any) -> bool:
    """Whether it is a masked array, a list or tuple of some, or a Dask array of them."""
    # Until some thread has imported it, there are none.
    masked = getattr(sys.modules.get("numpy.ma.core"), "MaskedArray", None)
    if masked is None:
        return False
    if isinstance(value, list | tuple):
        return any(issubclass(kind, masked) for kind in set(map(type, value)))
    return isinstance(getattr(value, "_meta", value), masked)


def _as_masked(value: Any) -> Any:
    return np.ma.asarray(value.compute() if hasattr(value, "compute") else value)


def unmasked(name: str, value: Any) -> Any:
    """For an argument that needs all of its values."""
    if not is_masked_array(value):
        return value
    array = _as_masked(value)
    if count := np.count_nonzero(array.mask):
        raise ValueError(
            f"{name} has {count:,} masked of its {array.size:,} values, and needs them all: "
            "give them a value with .filled(value), or leave them out"
        )
    return array.data


def filled(value: Any, fill: float = np.nan) -> Any:
    """A masked array as a plain one of floats. Any other value is returned as it is."""
    if not is_masked_array(value):
        return value
    array = _as_masked(value)
    plain = (array.astype(float) if array.dtype.kind in "iub" else array).filled(fill)
    return plain.tolist() if isinstance(value, list | tuple) else plain  # A list sets no precision.


def propagate(
    function: Callable[..., Any],
    inputs: Sequence[Any],
    input_widths: Sequence[int],
    output_widths: Sequence[int],
) -> Any:
    """Calls an elementwise function, and masks the results of each element with a masked input.

    An operand that is wider than 1 has its components in a last axis.
    """
    mask: Any = np.False_
    for value, width in zip(inputs, input_widths, strict=True):
        if is_masked_array(value):
            own = np.ma.getmaskarray(_as_masked(value))
            mask = mask | (own.any(-1) if width > 1 else own)
    returned = function(*map(filled, inputs))
    is_tuple = isinstance(returned, tuple)
    results = []
    for result, width in zip(returned if is_tuple else [returned], output_widths, strict=True):
        result = result if is_masked_array(result) else np.ma.asarray(result)  # It may be `out`.
        result.mask = np.broadcast_to(mask[..., None] if width > 1 else mask, result.shape)
        results.append(result)
    return tuple(results) if is_tuple else results[0]
