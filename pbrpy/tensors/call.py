"""One call on tensors: its library, its operands, and the shape that they broadcast to."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import bounded_array, is_within, real_array
from pbrpy._base.colors import as_color, decode_srgb
from pbrpy._base.schema import Field
from pbrpy.export import Input, Struct, to_arrays
from pbrpy.tensors.holder import is_tensor, to_numpy
from pbrpy.tensors.library import Library, Operand, Shape, Tensor

_WHITES = {"uint8": 255, "uint16": 65535}


def library_of(tensors: Iterable[Tensor]) -> Library:
    listed = list(tensors)
    from_torch = [hasattr(x, "requires_grad") for x in listed]
    if all(from_torch):
        from pbrpy.tensors.with_torch import Torch

        return Torch(listed)
    if any(from_torch):
        raise TypeError("one call cannot mix PyTorch's tensors and JAX's arrays")
    from pbrpy.tensors.with_jax import Jax

    return Jax(listed)


def _is_color(field: Field) -> bool:
    return field.width == 3 and field.low >= 0


def _check_real(name: str, tensor: Tensor) -> None:
    if "complex" in str(tensor.dtype):
        raise TypeError(f"{name} must hold real numbers, not {tensor.dtype}")


def check_tensor(xp: Library, field: Field, tensor: Tensor) -> Shape:
    """Makes the checks that an array would get, as far as possible. Returns the leading axes."""
    name, width, low, high = field[:4]
    _check_real(name, tensor)
    shape = tuple(tensor.shape)
    if width == 3 and shape[-1:] not in (((3,), (1,), ()) if _is_color(field) else ((3,),)):
        greys = ", or 1 for greys" * _is_color(field)
        raise ValueError(f"{name} has shape {shape}, but its last axis must have length 3{greys}")
    values = xp.values_of(tensor)
    if values is not None and math.prod(shape):
        # After a reduction, PyTorch's threads would spin on the cores that the kernels need next.
        values = to_numpy(values) if xp.can_use_kernels else values
        if not ("float" in xp.type_name(tensor) and is_within(values, low, high)):
            (as_color if _is_color(field) else bounded_array)(name, to_numpy(values), low, high)
    return shape[: -1 if width == 3 else None]


def linear(xp: Library, field: Field, tensor: Tensor) -> Tensor:
    """A parameter as floats. A colour has three channels, and is sRGB if it is uint8 or uint16."""
    if not _is_color(field):
        return xp.asarray(tensor)
    if white := _WHITES.get(xp.type_name(tensor)):
        tensor = xp.asarray(decode_srgb(np.arange(white + 1) / white))[xp.indices(tensor)]
    if tensor.shape[-1:] == (3,):
        return xp.asarray(tensor)
    return xp.module.broadcast_to(xp.asarray(tensor), (*tensor.shape[:-1], 3))


def _refuse_channel_axis(shapes: Mapping[Field, Shape]) -> None:
    """(N, 1) beside (N, 3) is how PyTorch's users write one number for each vector."""
    vectors = {field: shape for field, shape in shapes.items() if field.width == 3}
    for number, shape in shapes.items():
        if number.width > 1 or shape[-1:] != (1,) or shape in vectors.values():
            continue
        for vector, leading in vectors.items():
            if math.prod(leading) > 1 and shape[:-1][-len(leading) :] == leading:
                raise ValueError(
                    f"{number.name} has shape {shape} and {vector.name} {(*leading, 3)}, which "
                    f"would pair every {number.name} with every {vector.name}. A number has no "
                    f"channel axis: give {number.name}[..., 0]. If you do want every pair, give "
                    f"{vector.name}[None]"
                )


def checked(field: Field, value: object) -> Any:
    """An argument as a tensor or a NumPy array. No tangent is a zero one."""
    if value is None and field.name == "tangent":
        return np.zeros(3)
    array: Any = value if is_tensor(value) else real_array(field.name, value)
    _check_real(field.name, array)
    if field.width == 3 and array.shape[-1:] != (3,):
        raise ValueError(
            f"{field.name} has shape {tuple(array.shape)}, but its last axis must have length 3"
        )
    return array


def broadcast(
    arguments: Mapping[Field, Any], parameters: Mapping[Field, Shape], xp: Any = np
) -> Shape:
    shapes = {f: Operand(x, f.width).shape for f, x in arguments.items()} | dict(parameters)
    _refuse_channel_axis(shapes)
    try:
        return tuple(xp.broadcast_shapes(*shapes.values()))
    except (ValueError, RuntimeError):
        listed = ", ".join(f"{field.name} {shape}" for field, shape in shapes.items() if shape)
        raise ValueError(f"the leading axes do not broadcast: {listed}") from None


class Call:
    """Collects the operands of exported code."""

    def __init__(self, tensors: Iterable[Tensor]) -> None:
        self.xp = library_of(tensors)
        self._operands: list[Operand] = []

    def as_numpy(self, value: object) -> NDArray[Any]:
        """Without a copy, if it has the call's precision."""
        return np.asarray(to_numpy(value), self.xp.precision)

    def operand(self, value: object, width: int, *bounds: float) -> Input:
        operand = Operand(self.xp.asarray(value), width)
        axes = sum(1 << k for k, size in enumerate(reversed(operand.shape)) if size != 1)
        self._operands.append(operand)
        return Input(len(self._operands) - 1, width, axes, *bounds)

    def folded(self, value: Any, width: int, *bounds: float) -> object:
        """A single plain value goes into the code, which can then leave out much."""
        if not isinstance(value, np.ndarray) or value.ndim > (width > 1):
            return self.operand(value, width, *bounds)
        numbers = value.astype(float).tolist()
        return tuple(numbers) if width > 1 else numbers

    def argument(self, value: Any, width: int) -> object:
        """Only an axis or a zero is folded, or a sweep of directions would write code for each."""
        is_small = isinstance(value, np.ndarray) and value.size <= 3
        is_trivial = is_small and set(value.ravel().tolist()) <= {-1, 0, 1}
        return (self.folded if is_trivial else self.operand)(value, width)

    def run(
        self, shader: str, entry: str, call: str, names: Mapping[str, object], shape: Shape
    ) -> tuple[Tensor, ...]:
        """See `export.to_arrays`."""
        is_double = self.xp.precision is np.float64
        code = to_arrays(shader, entry, call, Struct(tuple(names.items())), is_double)
        return self.xp.run(code, self._operands, shape)
