"""Directions, angles and sample points, in the local frame where the normal is +Z.

Angles are in radians: theta from +Z, and phi from +X towards +Y. Directions are `(..., 3)` and of
any finite length. Arguments broadcast, and results are float32 when every one given as an array is.
"""

from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from pbrpy._base import masks, schema
from pbrpy._base.arguments import FloatArray, choice, flag, integer
from pbrpy._base.conversions import convert

__all__ = [
    "HalfDifference",
    "Hemisphere",
    "Spherical",
    "from_half_difference",
    "from_spherical",
    "half_vector",
    "hammersley",
    "hemisphere",
    "normalize",
    "reflect",
    "sobol",
    "to_half_difference",
    "to_spherical",
]

MAX_POINTS = 1 << 27
# As many binary digits as a float64 holds.
_DIGITS = 53


class Spherical(NamedTuple):
    """theta is in [0, π] and phi in [-π, π]."""

    theta: FloatArray
    phi: FloatArray


class HalfDifference(NamedTuple):
    """The angles of the half vector h, and those of l in the frame that has h for its pole."""

    theta_h: FloatArray
    phi_h: FloatArray
    theta_d: FloatArray
    phi_d: FloatArray


class Hemisphere(NamedTuple):
    """`(rows, columns, 3)` unit vectors, and the `(rows, columns)` solid angles of their cells."""

    directions: FloatArray
    weights: FloatArray


def _exactly(name: str, *inputs: ArrayLike) -> Any:
    """In float64, whatever the precision of the result."""
    if not any(map(masks.is_masked_array, inputs)):
        return convert(name, *inputs, in_double=True)
    fields = schema.CONVERSIONS[name]
    widths = ([field.width for field in side] for side in (fields.inputs, fields.outputs))
    return masks.propagate(partial(convert, name, in_double=True), inputs, *widths)


def _vectors(name: str, *inputs: ArrayLike) -> FloatArray:
    vectors: FloatArray = _exactly(name, *inputs)
    return vectors


def normalize(direction: ArrayLike) -> FloatArray:
    """Unit vectors. A zero vector stays zero."""
    return _vectors("normalize", direction)


def reflect(v: ArrayLike, n: ArrayLike = (0, 0, 1)) -> FloatArray:
    """The unit mirror direction of `v` about `n`. Both point away from the surface."""
    return _vectors("reflect", v, n)


def half_vector(v: ArrayLike, l: ArrayLike) -> FloatArray:
    """The unit vector midway between `v` and `l`; zero where they are opposite."""
    return _vectors("half_vector", v, l)


def from_spherical(theta: ArrayLike, phi: ArrayLike = 0.0) -> FloatArray:
    """Unit vectors, as `(..., 3)`."""
    return _vectors("from_spherical", theta, phi)


def to_spherical(direction: ArrayLike) -> Spherical:
    """The inverse of `from_spherical`. phi is 0 at the poles."""
    return Spherical(*_exactly("to_spherical", direction))


def to_half_difference(v: ArrayLike, l: ArrayLike, *, fold: bool = False) -> HalfDifference:
    """Rusinkiewicz's (1998) angles, oriented as in the MERL database.

    phi_d is that of `l` about h, and is 0 where `l` lies beyond h as seen from the normal. It is in
    [-π, π]; `fold` adds π to negative values, as MERL's tables do, which swaps `v` and `l` there.
    An azimuth that is undefined is 0, and opposite directions get h = +Z.
    """
    angles = HalfDifference(*_exactly("to_half_difference", v, l))
    if flag("fold", fold):
        phi_d = angles.phi_d
        phi_d += (phi_d < 0) * phi_d.dtype.type(np.pi)
    return angles


def from_half_difference(
    theta_h: ArrayLike, phi_h: ArrayLike, theta_d: ArrayLike, phi_d: ArrayLike
) -> tuple[FloatArray, FloatArray]:
    """`(v, l)`, the inverse of `to_half_difference`. Either may lie below the surface."""
    v, l = _exactly("from_half_difference", theta_h, phi_h, theta_d, phi_d)
    return v, l


def _float_type(dtype: DTypeLike) -> np.dtype[Any]:
    checked = np.dtype(dtype)
    if checked.char not in "fd":
        raise TypeError(f"dtype must be float32 or float64, not {checked}")
    return checked


def hemisphere(
    rows: int = 64,
    columns: int | None = None,
    *,
    spacing: str = "angle",
    dtype: DTypeLike = np.float64,
) -> Hemisphere:
    """The centres and solid angles of a grid of cells over z > 0. The weights sum to 2π.

    Rows run from the pole to the horizon, in equal steps of theta for `spacing="angle"` and of
    cos(theta) for "area". Columns, by default 4 × rows, run once around from phi = 0.
    """
    dtype = _float_type(dtype)
    rows = integer("rows", rows, 1, MAX_POINTS)
    columns = 4 * rows if columns is None else integer("columns", columns, 1, MAX_POINTS)
    integer("rows × columns", rows * columns, 1, MAX_POINTS)
    middles = (np.arange(rows)[:, None] + 0.5) / rows
    if choice("spacing", spacing, ("angle", "area")) == "angle":
        theta = middles * (np.pi / 2)
        heights = 2 * np.sin(np.pi / (4 * rows)) * np.sin(theta)
    else:
        theta = 2 * np.arcsin(np.sqrt(middles / 2))
        heights = np.full((rows, 1), 1 / rows)
    step = 2 * np.pi / columns
    centres = from_spherical(theta, (np.arange(columns) + 0.5) * step)
    weights = np.repeat(heights * step, columns, axis=1)
    return Hemisphere(centres.astype(dtype, copy=False), weights.astype(dtype, copy=False))


def _narrow(points: FloatArray, dtype: np.dtype[Any]) -> FloatArray:
    """Rounding down keeps a point below 1, and in its own binary interval."""
    return points if dtype.char == "d" else (np.floor(points * 2**24) / 2**24).astype(dtype)


def _radical_inverse(count: int, base: int) -> FloatArray:
    reversed_digits, scale = np.zeros(1), 1
    while scale < count:
        reversed_digits = (reversed_digits * base + np.arange(base)[:, None]).ravel()
        scale *= base
    return reversed_digits[:count] / scale


def hammersley(count: int, dimensions: int = 3, *, dtype: DTypeLike = np.float64) -> FloatArray:
    """`(count, dimensions)` points in [0, 1): i / count, then radical inverses in bases 2 and 3."""
    dtype = _float_type(dtype)
    count = integer("count", count, 0, MAX_POINTS)
    bases = (2, 3)[: integer("dimensions", dimensions, 1, 3) - 1]
    axes = [np.arange(count) / count, *(_radical_inverse(count, base) for base in bases)]
    return _narrow(np.stack(axes, axis=-1), dtype)


@cache
def _sobol_generators() -> NDArray[np.uint64]:
    """Row k is what bit k of the index adds to a point, by exclusive or (Sobol' 1967)."""
    second, third = [1, 3], [1, 3]
    while len(second) < _DIGITS:
        second.append(2 * second[-1] ^ second[-1])  # x + 1
        third.append(2 * third[-1] ^ 4 * third[-2] ^ third[-2])  # x² + x + 1
    shifts = np.arange(_DIGITS, dtype=np.uint64)[::-1, None]
    return np.array([[1] * _DIGITS, second, third], np.uint64).T << shifts


def _scrambled(
    generators: NDArray[np.uint64], seed: int
) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """Each digit flips a random set of lower ones; then all are shifted (Matoušek 1998)."""
    # NumPy keeps the raw stream the same from one version to the next.
    noise = np.random.PCG64(seed).random_raw((_DIGITS + 1, 3)) >> (64 - _DIGITS)
    digits = np.arange(_DIGITS, dtype=np.uint64)[:, None, None]
    flips = (generators >> digits & 1) * (noise[:-1, None] & (1 << digits) - 1)
    return generators ^ np.bitwise_xor.reduce(flips), noise[-1]


def sobol(
    count: int,
    dimensions: int = 3,
    *,
    seed: int = 0,
    start: int = 0,
    dtype: DTypeLike = np.float64,
) -> FloatArray:
    """`(count, dimensions)` points in [0, 1) of a scrambled Sobol' sequence, for `model.sample`.

    They are points `start` onwards, so a later call can add to an earlier one. Each point is
    uniformly distributed, and seeds give independent estimates. Counts that are powers of 2 are
    the most even.
    """
    dtype = _float_type(dtype)
    count = integer("count", count, 0, MAX_POINTS)
    dimensions = integer("dimensions", dimensions, 1, 3)
    start = integer("start", start, 0, (1 << _DIGITS) - count)
    generators, shift = _scrambled(_sobol_generators(), integer("seed", seed, 0, 2**64 - 1))

    index = np.arange(start, start + count)
    digits = np.tile(shift[:dimensions], (count, 1))
    for low in range(0, (start + count).bit_length(), 8):
        by_byte = np.zeros((1, dimensions), np.uint64)
        for generator in generators[low : low + 8, :dimensions]:
            by_byte = np.concatenate([by_byte, by_byte ^ generator])
        digits ^= by_byte.take(index >> low & 255, axis=0)
    return _narrow(digits * 2.0**-_DIGITS, dtype)
