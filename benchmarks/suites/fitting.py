"""Five unknowns of CookTorrance from noisy samples. The peer shares pbrpy's optimiser."""

from functools import partial
from typing import NamedTuple

import numpy as np

import pbrpy

from ..cases import Call, Peer, SpeedCase, lazy

COUNT = 100_000
PARAMS = ["base_color", "metallic", "roughness"]


class Measurement(NamedTuple):
    n: np.ndarray
    v: np.ndarray
    l: np.ndarray
    values: np.ndarray
    starts: int


def measurement(starts: int) -> Measurement:
    rng = np.random.default_rng(0)
    n = np.array([0, 0, 1], np.float32)
    v, l = pbrpy.Lambert().sample(n, n, rng.random((2, COUNT, 3), np.float32)).l
    values = pbrpy.CookTorrance((0.7, 0.4, 0.2), 0.3, 0.25).eval(n, v, l)
    values *= 1 + 0.02 * rng.standard_normal(values.shape, np.float32)
    return Measurement(n, v, l, values, starts)


def prepare_fit(data: Measurement) -> Call:
    def call() -> np.ndarray:
        found = pbrpy.fit(pbrpy.CookTorrance(), *data[:4], params=PARAMS, starts=data.starts)
        return np.hstack(list(found.values.values()))

    return call


def same_parameters(ours: np.ndarray, theirs: np.ndarray) -> None:
    np.testing.assert_allclose(theirs, ours, rtol=1e-3)


CASES = [
    SpeedCase(
        f"fit 100k {name}",
        partial(measurement, starts),
        prepare_fit,
        [Peer("jax", lazy("fit_with_jax:fit"), same_parameters)],
    )
    for name, starts in (("one-start", 1), ("four-starts", 4))
]
