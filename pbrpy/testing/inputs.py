"""Seeded directions that go where shaders break."""

from typing import Any, NamedTuple

import numpy as np

from pbrpy._base.arguments import FloatArray, integer


class Directions(NamedTuple):
    """`(N, 3)` directions."""

    n: FloatArray
    v: FloatArray
    l: FloatArray
    tangent: FloatArray

    def take(self, index: Any) -> "Directions":
        return Directions(*(d[index] for d in self))

    def exact(self) -> "Directions":
        """The same directions in float64, and of unit length there."""
        return Directions(*(unit(d.astype(np.float64)) for d in self))


def dot(a: FloatArray, b: FloatArray) -> FloatArray:
    """As `(..., 1)`, to broadcast against vectors and colours."""
    return np.asarray(np.einsum("...i,...i", a, b))[..., None]


def unit(vectors: FloatArray) -> FloatArray:
    return vectors / np.maximum(np.sqrt(dot(vectors, vectors)), 1e-300)


def reflect(v: FloatArray, h: FloatArray) -> FloatArray:
    return 2 * dot(v, h) * h - v


def half_vector(directions: Directions) -> FloatArray:
    """A light across the surface is first mirrored to the eye's side, as a thin wall does."""
    n, v, l, _ = directions
    n = np.where(dot(n, v) < 0, -n, n)
    return unit(v + l - 2 * np.minimum(dot(n, l), 0) * n)


def local(directions: Directions) -> tuple[FloatArray, FloatArray]:
    """v and l in the frame of the tangent, the bitangent and the normal."""
    n, v, l, tangent = directions
    bitangent = unit(np.cross(n, tangent))
    axes = np.cross(bitangent, n), bitangent, n
    view, light = (np.concatenate([dot(d, axis) for axis in axes], -1) for d in (v, l))
    return view, light


def generator(seed: int) -> np.random.Generator:
    return np.random.default_rng(integer("seed", seed, 0, 2**64 - 1))


def around_z(cosine: FloatArray, rng: np.random.Generator) -> FloatArray:
    azimuth = rng.uniform(0, 2 * np.pi, cosine.shape)
    sine = np.sqrt(1 - cosine**2)
    return np.stack([sine * np.cos(azimuth), sine * np.sin(azimuth), cosine], -1)


def in_frames(v: FloatArray, l: FloatArray, rng: np.random.Generator) -> Directions:
    """Local directions as float32, in random frames. One in seven stays in the axes' own."""
    n = unit(rng.normal(size=v.shape))
    tangent = unit(np.cross(n, rng.normal(size=v.shape)))
    n[::7], tangent[::7] = (0, 0, 1), (1, 0, 0)
    frames = np.stack([tangent, np.cross(n, tangent), n], -2)
    v, l = (np.einsum("ni,nij->nj", local, frames) for local in (v, l))
    return Directions(*(vectors.astype(np.float32) for vectors in (n, v, l, tangent)))


def lit_directions(count: int, min_cosine: float, rng: np.random.Generator) -> Directions:
    """Every run of 16 has each kind of pair. No cosine is nearer 0 than `min_cosine`."""

    def spread() -> FloatArray:
        return around_z(rng.uniform(min_cosine, 1, count), rng)

    def grazing() -> FloatArray:
        return around_z(min_cosine ** (1 - 0.8 * rng.random(count) ** 3), rng)

    v, l, low_v, low_l = spread(), spread(), grazing(), grazing()
    up = np.broadcast_to((0.0, 0.0, 1.0), v.shape)
    # Tilts at every scale meet a highlight of any width.
    h = around_z(np.cos(10 ** rng.uniform(-5, -0.3, count)), rng)
    highlight = v, reflect(v, h)
    kinds = [
        *[highlight] * 4,
        *[(v, l)] * 3,
        (v, reflect(v, up)),
        (up, np.where(rng.random((count, 1)) < 0.5, up, h)),
        (v, v),
        (low_v, reflect(low_v, h)),
        *[(low_v, low_l)] * 2,
        (low_v, l),
        (v, low_l),
        (v, reflect(v, h) * (1, 1, -1)),
    ]
    pairs = np.empty((2, count, 3))
    for kind, (view, light) in enumerate(kinds):
        rows = slice(kind, None, len(kinds))
        pairs[:, rows] = view[rows], light[rows]
    return in_frames(pairs[0], np.where(np.abs(pairs[1, :, 2:]) < min_cosine, l, pairs[1]), rng)
