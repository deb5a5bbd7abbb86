"""The energy that rough glass loses by scattering only once. `make tables` computes it again.

shaders/terms/glass_table.h reads the layout that `load` makes. The file has a value for each of
`CURVES` at each node: first the isotropic loss as little-endian float32, and then the excess that
anisotropy adds to it, as int8 in steps of `EXCESS_STEP`.
"""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy._base import schema
from pbrpy._base.kernel import Rows

PATH = Path(__file__).with_name("glass_table.bin")

# What the microfacets reflect short of the critical angle: nothing, or an option of `fresnel`.
CURVES = ("clear", "schlick", "exact")
EXCESS_STEP = 1 / 256

_T = schema.TABLES
ISOTROPIC_SHAPE = (_T["GLASS_DENSER"] + _T["GLASS_THINNER"] + 1, *[_T["GLASS_SIZE"]] * 2)
EXCESS_SHAPE = (
    _T["EXCESS_DENSER"] + _T["EXCESS_THINNER"] + 1,
    *(_T["EXCESS_ASPECTS"], _T["EXCESS_VIEWS"], _T["EXCESS_SIZE"], _T["EXCESS_SIZE"]),
)


def plane_etas(part: str, power: int) -> NDArray[np.float64]:
    """For each plane of "GLASS" or "EXCESS", the far side's index over that of the eye's side."""
    denser, thinner = (np.linspace(0, 1, _T[f"{part}_{s}"] + 1) for s in ("DENSER", "THINNER"))
    contrast = np.r_[-(denser[::-1] ** power), thinner[1:] ** power] * (1 - 1e-6)
    return np.asarray((1 + contrast) / (1 - contrast))


def view_azimuths(eta: NDArray[np.float64], view: NDArray[np.float64]) -> NDArray[np.float64]:
    """The inverse of the shader's `excess_view`, which counts planes."""
    critical, split = np.minimum(eta, 1 / eta), _T["EXCESS_SPLIT"]
    before = critical * np.sqrt(np.maximum(1 - (1 - view / split) ** 2, 0))
    left = np.minimum((_T["EXCESS_VIEWS"] - 1 - view) / (_T["EXCESS_VIEWS"] - 1 - split), 1)
    after = np.sqrt((1 - (1 - left**4) ** 2) * (1 - critical**2))
    return np.asarray(np.where(view < split, np.arcsin(before), np.arccos(after)))


def _azimuth_mean(means: NDArray[Any]) -> NDArray[Any]:
    """Of (etas, aspects, views, roughnesses, 2), as the shader interpolates it."""
    fine = np.linspace(0, _T["EXCESS_VIEWS"] - 1, 161)
    steps = np.diff(view_azimuths(plane_etas("EXCESS", 2)[:, None], fine)) / (np.pi / 2)
    middles = (fine[1:, None] + fine[:-1, None]) / 2
    hats = np.maximum(1 - np.abs(middles - np.arange(_T["EXCESS_VIEWS"])), 0)
    return np.asarray(np.einsum("ev,eavrk->eark", steps @ hats, means))[:, :, None]


def _cosine_mean(rows: NDArray[Any]) -> NDArray[Any]:
    """The exact mean of what the shader interpolates, so that the restored energy adds up."""
    x = np.linspace(0, 1, rows.shape[-2])
    # With x the root of the cosine, a node's weight is the integral of its hat times 4 x³.
    slopes = np.diff(x**5 / 5) / np.diff(x)
    weights = np.diff(slopes, prepend=0, append=1)
    return np.asarray(np.einsum("...ck,c->...k", rows, weights))


def _lay_out(values: NDArray[Any], means: NDArray[Any] | None = None) -> NDArray[Any]:
    rows = np.zeros((*values.shape[:-2], values.shape[-2] + 1, 4), np.float32)
    rows[..., :-1, :2] = values
    rows[..., -1, :2] = _cosine_mean(values) if means is None else means
    rows[..., :-1, :, 2:] = np.diff(rows[..., :2], axis=-3)
    return rows.reshape(-1, 4)


@cache
def load(curve: str, *, anisotropic: bool) -> Rows:
    """For a model with that `fresnel` option. Only an anisotropic one reads the second part."""
    data, columns = PATH.read_bytes(), [0, CURVES.index(curve)]
    losses = np.frombuffer(data, "<f4", np.prod(ISOTROPIC_SHAPE) * len(CURVES))
    parts = [_lay_out(losses.reshape(*ISOTROPIC_SHAPE, -1)[..., columns])]
    if anisotropic:
        steps = np.frombuffer(data, np.int8, offset=losses.nbytes).reshape(*EXCESS_SHAPE, -1)
        excess = steps[..., columns] * np.float32(EXCESS_STEP)
        parts.append(_lay_out(excess, _azimuth_mean(_cosine_mean(excess))))
    table = np.concatenate(parts)
    table.flags.writeable = False
    return table
