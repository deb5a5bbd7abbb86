"""JAX as a `Library`."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy.export import Code
from pbrpy.tensors.library import CHUNK, Operand, Shape, Tensor, flattened, replaced, run_whole

jax: Any = import_module("jax")
jnp, lax = jax.numpy, jax.lax

_ALIGNMENT = 64  # of the memory that XLA takes over without a copy


def _divide_with_tangent(primals: Sequence[Tensor], tangents: Sequence[Tensor]) -> Tensor:
    """JAX's own rule multiplies by 1 / b² first, which overflows at the peak of a sharp lobe."""
    quotient = _divide(*primals)
    return quotient, (tangents[0] - quotient * tangents[1]) / primals[1]


_divide = jax.custom_jvp(lambda a, b: a / b)
_divide.defjvp(_divide_with_tangent)


# The identity, but for its transpose. Unlike a custom_vjp, it leaves forward mode working.
_finite = import_module("jax.extend.core").Primitive("finite_gradient")
_finite.def_impl(lambda x: x)
_finite.def_abstract_eval(lambda x: x)
ad, batching, mlir = (import_module(f"jax.interpreters.{x}") for x in ("ad", "batching", "mlir"))
ad.deflinear2(_finite, lambda gradient, _: [jnp.where(jnp.isfinite(gradient), gradient, 0)])
batching.defvectorized(_finite)
mlir.register_lowering(_finite, lambda _, x: [x])


class _Operations:
    """All that exported code needs, and nothing of one call."""

    module = jnp
    rank = 0

    def __init__(self, precision: type[np.floating[Any]]) -> None:
        self.precision = precision
        shared = "abs", "arctan2", "cos", "exp", "floor", "isnan", "log", "log1p", "sin", "sqrt"
        vars(self).update({name: getattr(jnp, name) for name in shared})
        self.rsqrt, self.erfc, self.detach = lax.rsqrt, lax.erfc, lax.stop_gradient

    def asarray(self, value: object) -> Tensor:
        return jnp.asarray(value, self.precision)

    def indices(self, value: object) -> Tensor:
        return jnp.asarray(value).astype(np.int32)

    to_int, to_real = indices, asarray

    def spread(self, x: Tensor, *others: Tensor) -> Tensor:
        if self.precision is np.float64:
            return x
        return _finite.bind(jnp.broadcast_to(x, np.broadcast_shapes(*map(np.shape, (x, *others)))))

    def constant(self, array: NDArray[Any]) -> Tensor:
        return self.asarray(array) if array.dtype.kind == "f" else jnp.asarray(array)

    def components(self, array: Tensor) -> Sequence[Tensor]:
        """`unstack` would make the backward pass many times slower on a CPU."""
        return list(jnp.moveaxis(array, -1, 0))

    def where(self, condition: Tensor, a: Tensor, b: Tensor) -> Tensor:
        return jnp.where(condition, self.asarray(a) if type(a) is float else a, b)

    # maximum and minimum would halve the gradient at the limit.
    def at_least(self, x: Tensor, limit: float) -> Tensor:
        return jnp.where(x < limit, limit, x)

    def at_most(self, x: Tensor, limit: float) -> Tensor:
        return jnp.where(x > limit, limit, x)

    def divide(self, a: Tensor, b: Tensor) -> Tensor:
        return _divide(self.asarray(a), b)

    def take(self, column: Tensor, index: Tensor) -> Tensor:
        return jnp.take(column, jnp.asarray(index), mode="clip")

    def sum(self, x: Tensor, depth: int) -> Tensor:
        return x.sum(-1 - depth - self.rank, keepdims=True)


@lru_cache(maxsize=256)
def _compiled(code: Code, widths: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
    def run(arrays: Sequence[Tensor], shape: Shape) -> tuple[Tensor, ...]:
        xp, operands = _Operations(dtype.type), list(map(Operand, arrays, widths))
        step = max(CHUNK // code.rounds, 1)
        if code.rounds == 1 or math.prod(shape) <= step or not any(x.shape for x in operands):
            return run_whole(xp, code, operands, shape)
        one = jax.checkpoint(lambda item: run_whole(xp, code, replaced(operands, item), ()))
        results = lax.map(one, flattened(xp, operands, shape), batch_size=step)
        return tuple(x.reshape(*shape, *x.shape[1:]) for x in results)

    return jax.jit(run, static_argnums=1)


class Jax(_Operations):
    def __init__(self, tensors: Sequence[Tensor]) -> None:
        super().__init__(np.float64 if any(x.dtype == np.float64 for x in tensors) else np.float32)
        self._tensors = tensors

    @property
    def can_use_kernels(self) -> bool:
        if any(self.values_of(x) is None for x in self._tensors):
            return False
        devices = {device for x in self._tensors for device in x.devices()}
        return len(devices) == 1 and devices.pop().platform == "cpu"

    def type_name(self, tensor: Tensor) -> str:
        return str(tensor.dtype)

    def values_of(self, tensor: Tensor) -> Tensor | None:
        """Through NumPy, since under `jit` even an operation on known values is only recorded."""
        return None if isinstance(tensor, jax.core.Tracer) else np.asarray(tensor)

    def version(self, tensor: Tensor) -> object:
        return 0

    def empty(self, shape: Shape) -> NDArray[Any]:
        size = math.prod(shape) * np.dtype(self.precision).itemsize
        memory = np.empty(size + _ALIGNMENT, np.uint8)
        return memory[-memory.ctypes.data % _ALIGNMENT :][:size].view(self.precision).reshape(shape)

    def from_numpy(self, array: NDArray[Any]) -> Tensor:
        committed = [x.device for x in self._tensors if x.committed]
        return jax.device_put(array, *committed[:1], may_alias=True)

    def broadcast_shapes(self, *shapes: Shape) -> Shape:
        return np.broadcast_shapes(*shapes)

    def through_numpy(self, function: Callable[..., Any], x: Tensor, shape: Shape) -> Tensor:
        return jax.pure_callback(
            lambda values: function(np.asarray(values), shape[0]).astype(values.dtype),
            jax.ShapeDtypeStruct(shape, x.dtype),
            lax.stop_gradient(x),
            vmap_method="sequential",
        )

    def run(self, code: Code, operands: Sequence[Operand], shape: Shape) -> tuple[Tensor, ...]:
        run = _compiled(code, tuple(x.width for x in operands), np.dtype(self.precision))
        results: tuple[Tensor, ...] = run([x.array for x in operands], shape)
        return results
