"""A model's methods on masked, xarray and Dask arrays. It imports only the arrays' own library."""

import sys
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from pbrpy._base import masks, schema
from pbrpy._base.arguments import FloatArray, real_array
from pbrpy._base.kernel import MODEL_NAMES, NO_TABLE, OPERATION_NAMES, Kernel, encode
from pbrpy.backends import cpu
from pbrpy.models.labels import Axis, Labels, checked_labels

_PYTHON_VALUES = (tuple, list, int, float)
_BLACK = Kernel(
    MODEL_NAMES.index("matte"),
    encode(schema.OPTIONS, {}),
    tuple(np.zeros((3,) * (field.width > 1)) for field in schema.MODELS["matte"]),
    NO_TABLE,
)


class Runnable(Protocol):
    """What this module needs of a `Model`."""

    backends: ClassVar[tuple[str, ...]]
    shape: tuple[int, ...]
    _labels: Labels

    def _check_backend(self, backend: str) -> None: ...
    def _map_parameters(self, change: Callable[[Any, int], Any]) -> Self: ...
    def _run(self, operation: int, inputs: tuple[object, ...], out: Any, backend: str) -> Any: ...


def run(model: Runnable, operation: int, inputs: tuple[Any, ...], out: object, backend: str) -> Any:
    """The same contract as `Model._run`, for inputs of any kind."""
    if any(map(_is_labelled, inputs)):
        return _run_labelled(model, operation, inputs, out, backend)
    if not any(map(_is_lazy, inputs)):
        if not any(map(masks.is_masked_array, (*inputs, out))):
            return model._run(operation, inputs, out, backend)
        fields = _fields(operation)
        return masks.propagate(
            lambda *filled: model._run(operation, filled, out, backend),
            inputs,
            [field.width for field in fields.inputs],
            [field.width for field in fields.outputs],
        )
    if out is not None:
        raise TypeError("out= cannot be used with Dask arrays; use dask.array.store on the result")
    inputs = tuple(value if _is_lazy(value) else masks.filled(value) for value in inputs)
    return _run_lazily(model, operation, inputs, backend)


def _is_labelled(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("xarray"), "DataArray", ()))


def _is_lazy(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("dask.array"), "Array", ()))


def _fields(operation: int) -> schema.Operation:
    return schema.OPERATIONS[OPERATION_NAMES[operation]]


def _leading(axes: tuple[Any, ...], width: int) -> tuple[Any, ...]:
    """A shape or its names, without the last axis of a direction or a colour."""
    return axes[:-1] if width > 1 else axes


def _run_labelled(
    model: Runnable, operation: int, inputs: tuple[Any, ...], out: object, backend: str
) -> Any:
    import xarray

    fields = _fields(operation)
    given = dict(zip(fields.inputs, inputs, strict=True))
    labelled = {field: value for field, value in given.items() if _is_labelled(value)}
    own_dims = {field: _leading(value.dims, field.width) for field, value in labelled.items()}
    dims = list(dict.fromkeys(dim for names in own_dims.values() for dim in names))
    components = {dim for f, x in labelled.items() for dim in x.dims if dim not in own_dims[f]}
    for dim in components.intersection(dims):
        raise ValueError(
            f"{dim!r} holds the components of one argument, so it must come last in every one: "
            f"use .transpose(..., {dim!r})"
        )

    coords: Any = xarray.Coordinates()
    for array in xarray.align(*labelled.values(), join="exact", copy=False, exclude=components):
        dropped = [name for name, coord in array.coords.items() if components & {*coord.dims}]
        coords = coords.merge(array.drop_vars(dropped).coords).coords
    sizes = {dim: array.sizes[dim] for field, array in labelled.items() for dim in own_dims[field]}
    axes = [Axis(dim, sizes[dim], coords.indexes.get(dim)) for dim in dims]
    checked_labels(model._labels | {"the directions": axes})
    for field, array in labelled.items():
        ordered = array.transpose(*(dim for dim in dims if dim in own_dims[field]), ...)
        given[field] = ordered.data[
            (*(slice(None) if d in ordered.dims else None for d in dims), ...)
        ]
    directions = [array for field, array in labelled.items() if field.is_direction]

    def label(field: schema.Field, result: Any) -> Any:
        shape = _leading(result.shape, field.width)
        added = len(shape) - len(dims)
        for dim, size in zip(dims, shape[added:], strict=True):
            if size != sizes[dim]:
                raise ValueError(
                    f"{dim!r} has length 1, and an array without labels would stretch it to {size}"
                )
        names: list[Hashable] = [*_unused_names(added, dims), *dims]
        last: dict[Hashable, Any] = {}
        if field.name == "l" and directions:
            names.append(directions[0].dims[-1])
            last = {name: c for name, c in directions[0].coords.items() if c.dims == (names[-1],)}
        elif field.width > 1:
            names.append("xyz" if field.name == "l" else "rgb")
            last = {names[-1]: list(str(names[-1]))}
        if len(set(names)) < len(names):
            raise ValueError(f"the result's last dimension is {names[-1]!r}: rename the argument's")
        return xarray.DataArray(result, coords, names, field.name).assign_coords(last)

    results = run(model, operation, tuple(given.values()), out, backend)
    if len(fields.outputs) == 1:
        return label(fields.outputs[0], results)
    return tuple(map(label, fields.outputs, results))


def _unused_names(count: int, taken: Sequence[Hashable]) -> list[str]:
    names = (f"dim_{index}" for index in range(count + len(taken)))
    return [name for name in names if name not in taken][:count]


def _run_lazily(model: Runnable, operation: int, inputs: tuple[Any, ...], backend: str) -> Any:
    import dask.array
    from dask.delayed import delayed

    da: Any = dask.array
    model._check_backend(backend)
    fields = _fields(operation)
    arrays = {
        field: value if _is_lazy(value) else real_array(field.name, value)
        for field, value in zip(fields.inputs, inputs, strict=True)
        if value is not None
    }
    precision = _precision(operation, inputs, arrays)
    shapes = {field.name: _leading(array.shape, field.width) for field, array in arrays.items()}
    axes = _broadcast_axes(shapes | {"the model": model.shape})

    def indices(count: int) -> tuple[int, ...]:
        return tuple(range(axes - count, axes))

    # Pairs of an argument and its axes; `axes` itself stands for the components.
    pairs: list[Any] = []
    for field, value in zip(fields.inputs, inputs, strict=True):
        if value is None or (isinstance(value, _PYTHON_VALUES) and not shapes[field.name]):
            pairs += [value, None]
            continue
        array: Any = arrays[field]
        if not _is_lazy(array):
            follows = isinstance(value, _PYTHON_VALUES)
            array = da.from_array(array.astype(precision) if follows else array, chunks=-1)
        if field.width > 1:
            array = array.rechunk({-1: -1})
        pairs += [array, indices(len(shapes[field.name])) + (axes,) * (field.width > 1)]
    # Dask cuts these as it cuts the inputs, which tells each task its part of the parameters.
    for axis, size in zip(indices(len(model.shape)), model.shape, strict=True):
        pairs += [da.arange(size, chunks=-1), (axis,)]

    on_gl = backend == "gl" or "cpu" not in model.backends
    dtype = np.dtype(np.float32) if on_gl else precision
    columns = da.blockwise(
        partial(_run_block, operation, backend),
        (*indices(axes), axes + 1),
        *(delayed(model, traverse=False), None),
        *pairs,
        token=OPERATION_NAMES[operation],
        new_axes={axes + 1: sum(field.width for field in fields.outputs)},
        concatenate=True,
        meta=np.empty((0,) * (axes + 1), dtype),
    )
    results, start = [], 0
    for field in fields.outputs:
        results.append(
            columns[..., slice(start, start + field.width) if field.width > 1 else start]
        )
        start += field.width
    return results[0] if len(results) == 1 else tuple(results)


def _precision(operation: int, inputs: tuple[Any, ...], arrays: dict[schema.Field, Any]) -> Any:
    """The type that these inputs are computed in, from a call on none of their elements."""
    stand_ins: list[Any] = []
    for field, value in zip(_fields(operation).inputs, inputs, strict=True):
        if value is None:
            stand_ins.append(None)
            continue
        array = arrays[field]
        last = array.shape[-1:] if field.width > 1 else ()
        if field.width > 1 and last != (field.width,):
            raise ValueError(
                f"{field.name} has shape {array.shape}, "
                f"but its last axis must have length {field.width}"
            )
        follows = isinstance(value, _PYTHON_VALUES) and not isinstance(value, np.generic)
        stand_ins.append(np.ones(last).tolist() if follows else np.empty((0, *last), array.dtype))
    result = cpu.run(operation, _BLACK, tuple(stand_ins), None)
    return (result[0] if isinstance(result, tuple) else result).dtype


def _broadcast_axes(shapes: dict[str, tuple[Any, ...]]) -> int:
    # Dask gives a length that it does not know yet as NaN.
    known = [tuple(1 if np.isnan(size) else size for size in shape) for shape in shapes.values()]
    try:
        return len(np.broadcast_shapes(*known))
    except ValueError:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items() if shape)
        raise ValueError(f"the leading axes do not broadcast: {listed}") from None


def _run_block(operation: int, backend: str, model: Runnable, *blocks: Any) -> FloatArray:
    """Every result of one chunk, side by side in the last axis."""
    fields = _fields(operation)
    inputs, positions = blocks[: len(fields.inputs)], blocks[len(fields.inputs) :]
    results = _part(model, positions)._run(
        operation, tuple(map(masks.filled, inputs)), None, backend
    )
    results = (results,) if len(fields.outputs) == 1 else results
    columns = [
        result if field.width > 1 else np.expand_dims(result, -1)
        for field, result in zip(fields.outputs, results, strict=True)
    ]
    return columns[0] if len(columns) == 1 else np.concatenate(columns, -1)


def _part(model: Runnable, positions: Sequence[NDArray[np.intp]]) -> Runnable:
    """The models of a stack at a run of consecutive positions along each of its axes."""
    if tuple(map(len, positions)) == model.shape:
        return model
    window = [slice(at[0], at[-1] + 1) if len(at) else slice(0) for at in positions]

    def cut(array: Any, width: int) -> Any:
        shape = _leading(np.shape(array), width)
        cuts = zip(shape, window[len(window) - len(shape) :], strict=True)
        return array[(*(slice(None) if size == 1 else part for size, part in cuts), ...)]

    return model._map_parameters(cut)
