"""CookTorrance's defaults in float32, from NumPy arrays to a NumPy array."""

from functools import partial

import numpy as np

import pbrpy

from ..cases import Call, Peer, SpeedCase, lazy
from ..checks import same_values, similar
from ..workloads import SIZES, Samples, uniform_samples, varying_samples


def model_of(samples: Samples) -> pbrpy.CookTorrance:
    return pbrpy.CookTorrance(samples.base_color, samples.metallic, samples.roughness)


def prepare_eval(samples: Samples, backend: str = "cpu") -> Call:
    n, v, l = samples[:3]
    out = np.empty(np.broadcast_shapes(n.shape, v.shape, l.shape), np.float32)
    model = model_of(samples)
    return lambda: model.eval(n, v, l, out=out, backend=backend)


_PEERS = [
    Peer("numpy", lazy("with_numpy:evaluate"), same_values),
    Peer("jax", lazy("with_jax:evaluate"), same_values),
    Peer("drjit", lazy("with_drjit:evaluate"), same_values),
    Peer("mitsuba", lazy("with_mitsuba:evaluate"), similar(0.05)),
    Peer("numba", lazy("with_numba:evaluate"), same_values),
    Peer("numba-flat", lazy("with_numba:evaluate_flat"), same_values),
    Peer("bytes", lazy("with_numba:move_bytes"), None),
]


CASES = [
    SpeedCase(f"eval {size} {kind}", partial(make, SIZES[size]), prepare_eval, _PEERS, SIZES[size])
    for kind, make in (("varying", varying_samples), ("uniform", uniform_samples))
    for size in ("64Ki", "1Mi", "8Mi")
]
