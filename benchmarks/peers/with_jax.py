"""JAX on the CPU, jitted."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np

from ..cases import Call
from ..workloads import Samples, aligned
from .formula import cook_torrance


def evaluate(samples: Samples) -> Call:
    operands = [aligned(x) for x in samples]
    out = jnp.empty_like(samples.n)

    # Donating the last result is JAX's way to preallocate the output.
    @jax.jit(donate_argnums=0, keep_unused=True)
    def kernel(_: jax.Array, *arrays: jax.Array) -> jax.Array:
        return components(*arrays)

    def call() -> np.ndarray:
        nonlocal out
        out = kernel(out, *operands)
        return np.asarray(out)

    return call


def components(*arrays: jax.Array) -> jax.Array:
    *directions, color, metallic, roughness = arrays
    brdf = cook_torrance(jnp.sqrt, jnp.maximum, jnp.where)
    white, tinted = brdf(*(jnp.unstack(x, axis=-1) for x in directions), metallic, roughness)
    return white[:, None] + tinted[:, None] * color


def differentiate(brdf: Callable[..., jax.Array], compiled: bool, samples: Samples) -> Call:
    """Forward and backward, by every direction and parameter. It returns the normals' gradient."""
    arrays, weights = [jnp.asarray(x) for x in samples], jnp.ones_like(samples.n)

    def both_ways(weights: jax.Array, *arrays: jax.Array) -> tuple[jax.Array, ...]:
        f, backward = jax.vjp(brdf, *arrays)
        return *backward(weights), f

    run = jax.jit(both_ways) if compiled else both_ways
    return lambda: np.asarray(jax.block_until_ready(run(weights, *arrays))[0])
