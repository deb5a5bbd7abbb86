"""JAX on the CPU, jitted."""

import jax
import jax.numpy as jnp
import numpy as np

from ..cases import Call
from ..workloads import Samples, aligned
from .formula import cook_torrance


def evaluate(samples: Samples) -> Call:
    brdf = cook_torrance(jnp.sqrt, jnp.maximum, jnp.where)
    operands = [aligned(x) for x in samples]
    out = jnp.empty_like(samples.n)

    # Donating the last result is JAX's way to preallocate the output.
    @jax.jit(donate_argnums=0, keep_unused=True)
    def kernel(_: jax.Array, *arrays: jax.Array) -> jax.Array:
        *directions, color, metallic, roughness = arrays
        white, tinted = brdf(*(jnp.unstack(x, axis=-1) for x in directions), metallic, roughness)
        return white[:, None] + tinted[:, None] * color

    def call() -> np.ndarray:
        nonlocal out
        out = kernel(out, *operands)
        return np.asarray(out)

    return call
