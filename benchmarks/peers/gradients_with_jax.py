"""CookTorrance's defaults and their gradients in JAX on the CPU, jitted."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from ..cases import Call
from ..workloads import Samples
from . import differentiable, formula


def _by_component(brdf: Callable[..., jax.Array], *arrays: jax.Array) -> jax.Array:
    *directions, color, metallic, roughness = arrays
    # The backward pass is ten times slower with unstack.
    white, tinted = brdf(*(list(x.T) for x in directions), metallic, roughness)
    return white[:, None] + tinted[:, None] * color


def _maximum(x: jax.Array, limit: float) -> jax.Array:
    """Its gradient is cheaper than jnp.maximum's."""
    return jnp.where(x < limit, limit, x)


components = partial(
    _by_component, differentiable.cook_torrance(jnp.sqrt, jax.lax.rsqrt, _maximum, jnp.where)
)
unguarded = partial(_by_component, formula.cook_torrance(jnp.sqrt, jnp.maximum, jnp.where))


def differentiate(brdf: Callable[..., jax.Array], compiled: bool, samples: Samples) -> Call:
    """Forward and backward, by every direction and parameter. It returns the normals' gradient."""
    arrays, weights = [jnp.asarray(x) for x in samples], jnp.ones_like(samples.n)

    def both_ways(weights: jax.Array, *arrays: jax.Array) -> tuple[jax.Array, ...]:
        f, backward = jax.vjp(brdf, *arrays)
        return *backward(weights), f

    run = jax.jit(both_ways) if compiled else both_ways
    return lambda: np.asarray(jax.block_until_ready(run(weights, *arrays))[0])
