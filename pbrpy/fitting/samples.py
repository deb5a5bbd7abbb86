"""The data of a fit, as flat float32 arrays."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pbrpy import directions
from pbrpy._base import masks
from pbrpy._base.arguments import real_array
from pbrpy.models.matte import Lambert
from pbrpy.models.model import Model

Floats: TypeAlias = NDArray[np.float32]

NOTHING_USABLE = (
    "no sample is usable: each is NaN or masked, has no weight, or is below the surface"
)
_UP = np.array([0, 0, 1], np.float32)


class Samples(NamedTuple):
    """N samples. A direction that they all share is (3,), and any other (N, 3)."""

    n: Floats
    v: Floats
    l: Floats
    tangent: Floats | None
    values: Floats  # (N, 3)
    cosine: Floats  # (N, 1): |n·l|
    weights: Floats | None  # (N, 3)

    def take(self, rows: NDArray[np.intp]) -> "Samples":
        return Samples._make(a if a is None or a.ndim == 1 else a.take(rows, 0) for a in self)


class Data(NamedTuple):
    """The usable samples, and their flat places in the shape that was given."""

    samples: Samples
    rows: NDArray[np.intp]
    shape: tuple[int, ...]


def _floats(name: str, value: ArrayLike) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(real_array(name, masks.filled(value)), np.float32)


def _cosine(n: Floats, d: Floats) -> Floats:
    def dot(a: Floats, b: Floats) -> Floats:
        return np.asarray(a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2])

    with np.errstate(all="ignore"):
        return np.asarray(dot(n, d) / np.sqrt(dot(n, n) * dot(d, d)))


def read_directions(given: dict[str, ArrayLike]) -> tuple[dict[str, Floats], tuple[int, ...]]:
    """With their broadcast shape."""
    arrays = {name: _floats(name, direction) for name, direction in given.items()}
    shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
    if any(array.shape[-1:] != (3,) for array in arrays.values()):
        raise ValueError(f"each direction needs a last axis of 3: {shapes}")
    try:
        shape = np.broadcast_shapes(*(array.shape[:-1] for array in arrays.values()))
    except ValueError:
        raise ValueError(f"the directions do not broadcast: {shapes}") from None
    return arrays, shape


def read_values(values: ArrayLike) -> Floats:
    f = _floats("values", values)
    if np.isinf(f).any():
        raise ValueError("values holds an infinity; mark a missing sample with NaN")
    return f


def read_weights(weights: ArrayLike) -> Floats:
    w = _floats("weights", masks.filled(weights, 0))
    if not np.all((w >= 0) & (w < np.inf)):
        raise ValueError("weights must be finite and at least 0")
    return w


def lit(
    n: Floats, v: Floats, l: Floats, *, transmits: bool, two_sided: bool
) -> tuple[Floats, NDArray[np.bool_]]:
    """|n·l|, and where the model can be other than 0."""
    cosine = _cosine(n, l)
    cosine = np.abs(cosine) if transmits else cosine
    facing = _cosine(n, v)
    if two_sided and not transmits:
        cosine = cosine * np.sign(facing)
    return cosine, (cosine > 1e-9) & ((np.abs(facing) if two_sided else facing) > 0)


def _per_channel(name: str, array: Floats, shape: tuple[int, ...]) -> Floats:
    """(N, 3), from a colour or a number for each sample."""
    try:
        full = np.broadcast_to(array[..., None] if array.shape == shape else array, (*shape, 3))
    except ValueError:
        raise ValueError(
            f"{name} has shape {array.shape}; these directions need {(*shape, 3)} or {shape}"
        ) from None
    return np.ascontiguousarray(full).reshape(-1, 3)


def read(
    given: dict[str, ArrayLike],
    values: ArrayLike,
    weights: ArrayLike | None,
    *,
    transmits: bool,
    two_sided: bool = False,
    cosine: bool = False,
) -> Data:
    """Leaves out what is NaN or masked, and directions for which the model is always 0."""
    arrays, shape = read_directions(given)
    flat = {
        name: a if a.ndim == 1 and name != "l" else np.broadcast_to(a, (*shape, 3)).reshape(-1, 3)
        for name, a in arrays.items()
    }
    f = _per_channel("values", read_values(values), shape)
    w = None if weights is None else _per_channel("weights", read_weights(weights), shape)

    n_dot_l, usable = lit(flat["n"], flat["v"], flat["l"], transmits=transmits, two_sided=two_sided)
    if np.isnan(f).any():
        usable &= ~np.isnan(f).any(-1)
    if cosine:
        f = np.divide(f, np.where(usable, n_dot_l, 1)[:, None], dtype=np.float32)
    if "tangent" in flat:
        usable &= np.isfinite(flat["tangent"]).all(-1)
    if w is not None:
        usable &= w.any(-1)
    rows = np.flatnonzero(usable)
    if not len(rows):
        raise ValueError(NOTHING_USABLE)
    samples = Samples(flat["n"], flat["v"], flat["l"], flat.get("tangent"), f, n_dot_l[:, None], w)
    return Data(samples if len(rows) == len(f) else samples.take(rows), rows, shape)


def draw(target: Model, count: int, seed: int) -> tuple[dict[str, ArrayLike], ArrayLike]:
    """Directions about +Z and the target's f there. Half of the lights follow its own lobes."""
    if target.shape:
        raise ValueError(f"the target must be one model, not a stack of shape {target.shape}")
    u = np.random.default_rng(seed).random((2, count, 3), np.float32)
    v, l = Lambert().sample(_UP, _UP, u).l
    if target._is_two_sided:
        inside = np.arange(count) % 8 < 2
        v[inside], l[inside] = -v[inside], -l[inside]
    drawn = target.sample(_UP, v[::2], u[1, ::2])
    l[::2] = np.where(drawn.pdf[:, None] > 0, drawn.l, l[::2])
    return {"n": _UP, "v": v, "l": directions.normalize(l)}, target.eval(_UP, v, l)
