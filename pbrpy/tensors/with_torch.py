"""PyTorch as a `Library`."""

import math
import pkgutil
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy.export import Code
from pbrpy.tensors.holder import to_numpy
from pbrpy.tensors.library import CHUNK, Operand, Shape, Tensor, flattened, replaced, run_whole

torch: Any = import_module("torch")
_unwrap = torch.func.debug_unwrap


def _is_transformed(tensor: Tensor) -> bool:
    """By torch.func's vmap, grad or jvp."""
    return _unwrap(tensor) is not tensor


def _has_values(tensor: Tensor) -> bool:
    is_ordinary = type(tensor) in (torch.Tensor, torch.nn.Parameter) and not tensor.is_meta
    return is_ordinary and not torch.compiler.is_compiling() and not torch.jit.is_tracing()


def _is_only_data(tensor: Tensor) -> bool:
    return bool(
        tensor.is_cpu
        and not (tensor.requires_grad and torch.is_grad_enabled())
        and _has_values(tensor)
        and not _is_transformed(tensor.detach())  # Under func.grad, that wraps a constant too.
        and not torch.overrides.has_torch_function((tensor,))
        and torch.autograd.forward_ad.unpack_dual(tensor).tangent is None
    )


def _finite(gradient: Tensor | None) -> Tensor | None:
    return None if gradient is None else gradient.nan_to_num(0.0, 0.0, 0.0)


def _call_numpy(name: str, x: Tensor, shape: list[int]) -> Tensor:
    return x.new_tensor(pkgutil.resolve_name(name)(to_numpy(x), shape[0]))


@cache
def _numpy_operator() -> Any:
    """To a compiler, an operator is opaque."""
    schema = "(str name, Tensor x, int[] shape) -> Tensor"
    made = torch.library.custom_op("pbrpy::numpy", _call_numpy, mutates_args=(), schema=schema)
    made.register_fake(lambda name, x, shape: x.new_empty(shape))

    def for_each(_: object, axes: Sequence[int], name: str, x: Tensor, shape: Shape) -> Tensor:
        return torch.stack([made(name, item, shape) for item in x.unbind(axes[1])]), 0

    made.register_vmap(for_each)
    return made


class Torch:
    module = torch
    rank = 0

    abs, cos, erfc, exp, floor = torch.abs, torch.cos, torch.erfc, torch.exp, torch.floor
    isnan, log, log1p, rsqrt = torch.isnan, torch.log, torch.log1p, torch.rsqrt
    sin, sqrt, detach = torch.sin, torch.sqrt, torch.detach
    at_least, at_most = torch.clamp_min, torch.clamp_max

    def __init__(self, tensors: Sequence[Tensor]) -> None:
        is_double = any(x.dtype == torch.float64 for x in tensors)
        self.precision: type[np.floating[Any]] = np.float64 if is_double else np.float32
        self._dtype = torch.float64 if is_double else torch.float32
        self._device = next((x.device for x in tensors if not x.is_cpu), tensors[0].device)
        self._tensors = tensors

    @property
    def can_use_kernels(self) -> bool:
        return all(map(_is_only_data, self._tensors))

    def _convert(self, value: object, dtype: object) -> Tensor:
        if isinstance(value, torch.Tensor):
            if value.dtype is dtype and value.device == self._device:
                return value
            return value.to(self._device, dtype)
        if isinstance(value, np.ndarray):
            value = np.array(value, value.dtype.newbyteorder("="), order="C")
        return torch.as_tensor(value, dtype=dtype, device=self._device)

    def asarray(self, value: object) -> Tensor:
        return self._convert(value, self._dtype)

    def indices(self, value: object) -> Tensor:
        return self._convert(value, torch.int64)

    def constant(self, array: NDArray[Any]) -> Tensor:
        return self._convert(array, self._dtype if array.dtype.kind == "f" else None)

    def spread(self, x: Tensor, *others: Tensor) -> Tensor:
        # Under vmap, the gradient belongs to the tensor that holds the whole batch.
        if self._dtype is torch.float64 or not (x.requires_grad or _unwrap(x).requires_grad):
            return x
        x = x.expand(self.broadcast_shapes(x.shape, *(other.shape for other in others)))
        tracked = x if x.requires_grad else _unwrap(x)
        if tracked.requires_grad:
            tracked.register_hook(_finite)
        return x

    def type_name(self, tensor: Tensor) -> str:
        return str(tensor.dtype).removeprefix("torch.")

    def values_of(self, tensor: Tensor) -> Tensor | None:
        return tensor.detach() if _has_values(tensor) and not _is_transformed(tensor) else None

    def version(self, tensor: Tensor) -> object:
        return object() if tensor.is_inference() else tensor._version

    def empty(self, shape: Shape) -> NDArray[Any]:
        return np.empty(shape, self.precision)

    def from_numpy(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array)

    def broadcast_shapes(self, *shapes: Shape) -> Shape:
        # NumPy's would fix the sizes that torch.compile keeps variable.
        if len(distinct := [shape for shape in shapes if shape]) < 2:
            return tuple(distinct[0]) if distinct else ()
        is_fixed = all(type(size) is int for shape in shapes for size in shape)
        return tuple((np if is_fixed else torch).broadcast_shapes(*shapes))

    def through_numpy(self, function: Callable[..., Any], x: Tensor, shape: Shape) -> Tensor:
        name = f"{function.__module__}:{function.__qualname__}"
        call = _call_numpy if self.values_of(x) is not None else _numpy_operator()
        return call(name, x.detach(), list(shape))

    def components(self, array: Tensor) -> Sequence[Tensor]:
        parts: Sequence[Tensor] = array.unbind(-1)
        return parts

    def where(self, condition: Tensor, a: Tensor, b: Tensor) -> Tensor:
        return torch.where(condition, self.asarray(a) if type(a) is float else a, b)

    def divide(self, a: Tensor, b: Tensor) -> Tensor:
        return b.reciprocal() if type(a) is float and a == 1 else a / b

    def arctan2(self, y: Tensor, x: Tensor) -> Tensor:
        return torch.atan2(self.asarray(y), self.asarray(x))

    to_int, to_real = indices, asarray

    def take(self, column: Tensor, index: Tensor) -> Tensor:
        index = self.indices(index).clamp(0, len(column) - 1)
        return column.gather(0, index.reshape(-1)).reshape(index.shape)

    def sum(self, x: Tensor, depth: int) -> Tensor:
        return x.sum(-1 - depth - self.rank, keepdim=True)

    def run(self, code: Code, operands: Sequence[Operand], shape: Shape) -> tuple[Tensor, ...]:
        step = max(CHUNK // code.rounds, 1)
        is_traced = code.rounds > 1 and any(self.values_of(x) is None for x in self._tensors)
        if code.rounds == 1 or is_traced or math.prod(shape) <= step:
            return run_whole(self, code, operands, shape)
        checkpoint = partial(
            import_module("torch.utils.checkpoint").checkpoint,
            use_reentrant=False,
            preserve_rng_state=False,
        )
        split = {index: x.split(step) for index, x in flattened(self, operands, shape).items()}
        if not split:
            whole = run_whole(self, code, operands, ())
            return tuple(x.expand(*shape, *x.shape) for x in whole)
        chunks = []
        for pieces in zip(*split.values(), strict=True):
            part = replaced(operands, dict(zip(split, pieces, strict=True)))
            chunks.append(checkpoint(run_whole, self, code, part, (len(pieces[0]),)))
        joined = map(torch.cat, zip(*chunks, strict=True))
        return tuple(x.reshape(*shape, *x.shape[1:]) for x in joined)
