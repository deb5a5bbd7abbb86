"""pbrpy's optimiser over a jitted float32 JAX model with forward-mode derivatives."""

import jax
import jax.numpy as jnp
import numpy as np

import pbrpy
from pbrpy.fitting import optimizer, samples
from pbrpy.models import parameters

from ..cases import Call
from ..suites.fitting import PARAMS, Measurement
from .formula import cook_torrance

_FLOOR = 0.01
_brdf = cook_torrance(jnp.sqrt, jnp.maximum, jnp.where)


def _residuals(x: jax.Array, *data: jax.Array) -> jax.Array:
    n, v, l, cosine, target = data
    white, tinted = _brdf(n, v, l, x[3], x[4])
    return (jnp.log((white + tinted * x[:3, None]) * cosine + _FLOOR) - target).ravel()


@jax.jit
def _cost(x: jax.Array, *data: jax.Array) -> jax.Array:
    return jnp.sum(_residuals(x, *data) ** 2)


@jax.jit
def _normal_equations(x: jax.Array, *data: jax.Array) -> tuple[jax.Array, jax.Array]:
    def along(direction: jax.Array) -> tuple[jax.Array, jax.Array]:
        return jax.jvp(lambda x: _residuals(x, *data), (x,), (direction,))

    residuals, rows = jax.vmap(along, out_axes=(None, 0))(jnp.eye(len(x)))
    return rows @ rows.T, rows @ residuals


class _Problem:
    def __init__(self, some: samples.Samples) -> None:
        target = np.log(some.values * some.cosine + np.float32(_FLOOR))
        planes = (some.n, some.v, some.l, some.cosine, target)
        self._data = [jnp.asarray(np.ascontiguousarray(array.T)) for array in planes]
        self._last = (b"", 0.0)

    def cost(self, x: np.ndarray) -> float:
        if x.tobytes() != self._last[0]:
            self._last = (x.tobytes(), float(_cost(np.float32(x), *self._data)))
        return self._last[1]

    def normal_equations(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        curvature, gradient = _normal_equations(np.float32(x), *self._data)
        return np.asarray(curvature, np.float64), np.asarray(gradient, np.float64)


def fit(data: Measurement) -> Call:
    chosen = parameters.choose(pbrpy.CookTorrance(), PARAMS)

    def call() -> np.ndarray:
        directions = {"n": data.n, "v": data.v, "l": data.l}
        usable = samples.read(directions, data.values, None, transmits=False).samples
        return optimizer.minimize(_Problem, usable, chosen, data.starts, 0)[0].x

    return call
