"""The xarray labels of a model's parameters.

Parameters broadcast by position. Their labels are kept only to refuse a pairing of axes that xarray
would not have made.
"""

from collections.abc import Hashable, Mapping
from itertools import combinations
from sys import modules
from typing import Any, NamedTuple


class Axis(NamedTuple):
    name: Hashable
    size: int
    coordinates: Any


Labels = dict[str, list[Axis]]


def labels_of(values: Mapping[str, Any], widths: Mapping[str, int]) -> Labels:
    """The axes of each `DataArray`, without the last of a colour."""
    if "xarray" not in modules:
        return {}
    labelled: Any = getattr(modules["xarray"], "DataArray", ())  # It may still be importing.
    return {
        name: [Axis(dim, value.sizes[dim], value.indexes.get(dim)) for dim in dims]
        for name, value in values.items()
        if isinstance(value, labelled)
        and (dims := value.dims[: -1 if widths.get(name, 1) > 1 else None])
    }


def checked_labels(labels: Labels) -> Labels:
    for (one, axes), (other, other_axes) in combinations(labels.items(), 2):
        for place, a in enumerate(reversed(axes)):
            for other_place, b in enumerate(reversed(other_axes)):
                if 1 in (a.size, b.size):
                    continue
                if (a.name == b.name) != (place == other_place):
                    raise ValueError(
                        f"the dimensions of {one} are {_names(axes)} and those of {other} are "
                        f"{_names(other_axes)}, but parameters are matched by position: give them "
                        "the same dimensions with xarray.broadcast, or pass their .values"
                    )
                has_both = a.coordinates is not None and b.coordinates is not None
                if a.name == b.name and has_both and not a.coordinates.equals(b.coordinates):
                    raise ValueError(f"{one} and {other} have different coordinates on {a.name!r}")
    return labels


def _names(axes: list[Axis]) -> tuple[Hashable, ...]:
    return tuple(axis.name for axis in axes)
