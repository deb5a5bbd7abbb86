"""The data of a fit for each item, as arrays by item and sample."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pbrpy._base.arguments import integer
from pbrpy.fitting import samples
from pbrpy.fitting.batched import Items
from pbrpy.fitting.samples import Floats

MAX_SAMPLES = 1 << 16


class Layout(NamedTuple):
    """The broadcast shape of the samples, and which of its axes holds an item's."""

    shape: tuple[int, ...]
    axis: int

    @property
    def items(self) -> tuple[int, ...]:
        return self.shape[: self.axis] + self.shape[self.axis + 1 :]

    def flatten(self, array: Floats) -> Floats:
        """(items, samples, 3). What all of an item's samples share is not copied for each."""
        full = np.moveaxis(np.broadcast_to(array, (*self.shape, 3)), self.axis, -2)
        compact = full if full.strides[-2] else full[..., :1, :]
        count = math.prod(self.items)
        flat = np.require(compact.reshape(count, -1, 3), requirements="A")
        return np.broadcast_to(flat, (count, self.shape[self.axis], 3))


def _with_channels(array: Floats, shape: tuple[int, ...]) -> Floats:
    is_grey = array.shape == shape or array.shape[-1:] not in ((1,), (3,))
    return array[..., None] if is_grey else array


def read(
    given: dict[str, ArrayLike],
    values: ArrayLike,
    weights: ArrayLike | None,
    axis: int,
    *,
    cosine: bool,
    fits_normal: bool,
    transmits: bool,
    two_sided: bool,
) -> tuple[Items, Layout]:
    arrays, shape = samples.read_directions(given)
    f = _with_channels(samples.read_values(values), shape)
    try:
        shape = np.broadcast_shapes(shape, f.shape[:-1])
    except ValueError:
        raise ValueError(
            f"values has shape {np.shape(values)}, which does not broadcast against "
            f"the directions' {(*shape, 3)}"
        ) from None
    if not shape or not math.prod(shape):
        raise ValueError(f"axis= needs samples along an axis, but they have shape {shape}")
    layout = Layout(shape, integer("axis", axis, -len(shape), len(shape) - 1) % len(shape))
    if shape[layout.axis] > MAX_SAMPLES:
        raise ValueError(
            f"axis {axis} holds {shape[layout.axis]:,} samples, and the limit is {MAX_SAMPLES:,}: "
            "fit such items one at a time, without axis="
        )
    w = np.ones(1, np.float32)
    if weights is not None:
        w = _with_channels(samples.read_weights(weights), shape)
        try:
            np.broadcast_to(w, (*shape, 3))
        except ValueError:
            raise ValueError(
                f"weights has shape {np.shape(weights)}; "
                f"these samples need {(*shape, 3)} or {shape}"
            ) from None
    n, v, l = arrays["n"], arrays["v"], arrays["l"]
    # A fitted normal decides for itself which samples are in shadow.
    if not (fits_normal and cosine):
        n_dot_l, usable = samples.lit(n, v, l, transmits=transmits, two_sided=two_sided)
        f = (
            f
            * np.where(usable, np.float32(1) if cosine else n_dot_l, np.float32(np.nan))[..., None]
        )
    tangent = arrays.get("tangent", np.zeros(3, np.float32))
    items = Items._make(map(layout.flatten, (n, v, l, tangent, f, np.sqrt(w))))
    for name, array in (("n", items.n), ("tangent", items.tangent)) if fits_normal else ():
        if array.strides[1] and not np.array_equal(array[:, 1:], array[:, :-1], equal_nan=True):
            raise ValueError(
                f"to fit the normal, {name} must be the same for all of an item's samples"
            )
    return items, layout
