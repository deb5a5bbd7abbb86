"""What the readers return."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.kernel import Rows

# The lookups' products and quotients of such values stay finite in float32.
MAX_VALUE = 1e9


class Measurement(NamedTuple):
    """`layout` has the fields of the shader's `Parameters` that say where things are in `table`."""

    format: str
    description: str
    table: Rows
    layout: dict[str, tuple[int, int, int]]


def check_values(name: str, values: NDArray[Any], low: float = -MAX_VALUE) -> None:
    with np.errstate(invalid="ignore"):  # a signalling NaN
        wrong = ~((values >= low) & (values <= MAX_VALUE))
        if wrong.any():
            at = [int(i) for i in np.unravel_index(wrong.argmax(), wrong.shape)]
            raise ValueError(
                f"{name}{at} is {values[tuple(at)]:g}, and must be from {low:g} to {MAX_VALUE:g}"
            )


def as_rows(*channels: NDArray[Any]) -> Rows:
    """A row for each element of up to four arrays that broadcast."""
    rows = np.zeros((*np.broadcast_shapes(*(c.shape for c in channels)), 4), np.float32)
    for index, channel in enumerate(channels):
        rows[..., index] = channel
    return rows.reshape(-1, 4)
