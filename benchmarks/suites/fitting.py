"""CookTorrance from noisy samples: one material, and maps from flash photographs."""

from functools import partial
from typing import NamedTuple

import numpy as np

import pbrpy

from ..cases import Call, Peer, SpeedCase, lazy

COUNT = 100_000
PARAMS = ["base_color", "metallic", "roughness"]
MAPS = [*PARAMS, "n"]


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


class Capture(NamedTuple):
    v: np.ndarray
    l: np.ndarray
    photos: np.ndarray  # f |n·l|, as (H, W, 12, 3)
    truth: dict[str, np.ndarray]


def capture(size: int) -> Capture:
    """Bumpy tiles of paint and metal, from twelve places with the flash at the lens. 1% noise."""
    rng = np.random.default_rng(0)
    y, x = np.mgrid[1 : -1 : size * 1j, -1 : 1 : size * 1j].astype(np.float32)
    tile = tuple(np.indices((size, size)) * 8 // size)
    truth = {
        "base_color": rng.uniform(0.1, 0.8, (8, 8, 3))[tile]
        * (1 + 0.2 * np.sin(40 * x))[..., None],
        "metallic": (rng.random((8, 8)) < 0.3)[tile],
        "roughness": rng.uniform(0.25, 0.65, (8, 8))[tile] + 0.05 * np.sin(30 * y),
        "n": pbrpy.directions.normalize(
            np.stack([0.25 * np.sin(23 * x + 5 * y), 0.25 * np.cos(19 * y), np.ones_like(x)], -1)
        ),
    }
    truth = {name: np.asarray(value, np.float32) for name, value in truth.items()}
    turn, tilt = 2.39996 * np.arange(12), np.radians(50) * np.sqrt((np.arange(12) + 0.5) / 12)
    cameras = 4 * np.stack(
        [np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn), np.cos(tilt)], -1
    )
    v = pbrpy.directions.normalize(np.float32(cameras) - np.stack([x, y, 0 * x], -1)[:, :, None])
    *parameters, n = (value[:, :, None] for value in truth.values())
    photos = pbrpy.CookTorrance(*parameters).eval(n, v, v) * np.abs((n * v).sum(-1, keepdims=True))
    photos *= 1 + 0.01 * rng.standard_normal(photos.shape, np.float32)
    return Capture(v, v, photos, truth)


def errors(data: Capture, maps: dict[str, np.ndarray]) -> dict[str, float]:
    """Mean absolute errors. The normal's is in degrees."""
    found = {name: float(np.abs(maps[name] - data.truth[name]).mean()) for name in PARAMS}
    chord = np.linalg.norm(maps["n"] - data.truth["n"], axis=-1)
    return found | {"n": float(np.degrees(2 * np.arcsin(chord / 2)).mean())}


def prepare_maps(data: Capture) -> Call:
    fit = partial(pbrpy.fit, pbrpy.CookTorrance(), (0, 0, 1), *data[:3], params=MAPS, axis=-1)
    return lambda: errors(data, fit().values)


def no_better(ours: dict[str, float], theirs: dict[str, float]) -> None:
    """The peer is stopped before it has reached pbrpy's errors, which can only favour it."""
    print(*(f"{name}: {ours[name]:.2g} beside {theirs[name]:.2g}" for name in MAPS), sep=", ")
    assert all(ours[name] <= theirs[name] for name in MAPS)


CASES = [
    *(
        SpeedCase(
            f"fit 100k {name}",
            partial(measurement, starts),
            prepare_fit,
            [Peer("jax", lazy("fit_with_jax:fit"), same_parameters)],
        )
        for name, starts in (("one-start", 1), ("four-starts", 4))
    ),
    SpeedCase(
        "fit 512 maps",
        partial(capture, 512),
        prepare_maps,
        [Peer("adam", lazy("maps_with_torch:fit"), no_better)],
    ),
]
