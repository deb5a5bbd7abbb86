"""What pbrpy needs of an array library. with_torch.py and with_jax.py supply it."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pbrpy.export import Code

Tensor: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]

# Elements times the rounds of a loop. Beyond this the backward pass computes each chunk again,
# which bounds the memory.
CHUNK = 1 << 17


class Operand(NamedTuple):
    """A number for each element, a vector for each, or with a width of 4 a table for them all."""

    array: Tensor
    width: int

    @property
    def shape(self) -> Shape:
        return () if self.width == 4 else tuple(self.array.shape[: -1 if self.width > 1 else None])


class Library(Protocol):
    """It has the precision and the device of one call's tensors.

    Exported code also calls it for abs, arctan2, at_least, at_most, cos, detach, divide, erfc, exp,
    floor, isnan, log, log1p, rsqrt, sin, sqrt, sum, take, to_int, to_real and where.
    """

    module: Any
    """The library's own functions, for those that both spell as NumPy does."""

    precision: type[np.floating[Any]]

    @property
    def can_use_kernels(self) -> bool:
        """Whether the tensors are on the CPU, with values, and nothing will ask for a gradient."""

    def asarray(self, value: object) -> Tensor:
        """In the call's precision."""

    def indices(self, value: object) -> Tensor: ...

    def spread(self, x: Tensor, *others: Tensor) -> Tensor:
        """x, broadcast against the others. In float32, a gradient that is not finite becomes 0.

        The exported guards keep every derivative finite, but a chain of them can still overflow, as
        at the peak of a mirror's lobe near the horizon. This confines the loss to that element.
        """

    def type_name(self, tensor: Tensor) -> str:
        """As NumPy would name it."""

    def values_of(self, tensor: Tensor) -> Tensor | None:
        """A tensor that can be read, or None while code is being traced."""

    def version(self, tensor: Tensor) -> object:
        """Changes when the tensor's values do."""

    def empty(self, shape: Shape) -> NDArray[Any]:
        """An array that `from_numpy` takes without a copy."""

    def from_numpy(self, array: NDArray[Any]) -> Tensor: ...

    def broadcast_shapes(self, *shapes: Shape) -> Shape:
        """Raises ValueError or RuntimeError."""

    def through_numpy(
        self, function: Callable[[NDArray[Any], int], NDArray[Any]], x: Tensor, shape: Shape
    ) -> Tensor:
        """`function(x, shape[0])`, with no gradient. It is called even from compiled code."""

    def run(self, code: Code, operands: Sequence[Operand], shape: Shape) -> tuple[Tensor, ...]: ...


@lru_cache(maxsize=256)
def _function(source: str) -> Callable[..., Any]:
    names: dict[str, Any] = {}
    exec(compile(source, "<pbrpy's shaders>", "exec"), names)
    function: Callable[..., Any] = names["run"]
    return function


def run_whole(xp: Any, code: Code, operands: Sequence[Operand], shape: Shape) -> tuple[Tensor, ...]:
    """The code's results, for every element at once. Its loops' axes come before the elements'."""
    xp.rank = len(shape)
    arrays = ((xp.spread(array), width) for array, width in operands)
    inputs = [xp.components(array) if width > 1 else (array,) for array, width in arrays]
    constants = [xp.constant(x.reshape(x.shape + (1,) * xp.rank)) for x in code.constants]

    def whole(x: Tensor) -> Tensor:
        x = xp.asarray(x)
        x = x.reshape(x.shape[x.ndim - xp.rank :]) if x.ndim > xp.rank else x
        return x if x.shape == shape else xp.module.broadcast_to(x, shape)

    return tuple(
        xp.module.stack([whole(x) for x in parts], -1) if len(parts) > 1 else whole(parts[0])
        for parts in _function(code.source)(xp, inputs, constants)
    )


def flattened(xp: Any, operands: Sequence[Operand], shape: Shape) -> dict[int, Tensor]:
    """Those operands that vary, by position, with one axis for all the elements."""
    last = {1: (), 3: (3,)}
    return {
        index: xp.module.broadcast_to(x.array, shape + last[x.width]).reshape(-1, *last[x.width])
        for index, x in enumerate(operands)
        if x.shape
    }


def replaced(operands: Sequence[Operand], arrays: dict[int, Tensor]) -> list[Operand]:
    return [Operand(arrays.get(index, x.array), x.width) for index, x in enumerate(operands)]
