"""The directional albedos that `Material` looks up. `make tables` computes them again.

shaders/terms/albedo_tables.h reads the layout that `load` makes. The file holds only the nodes,
in the order of `nodes()`: for GGX its energy loss, 1 − E, and its DFG bias; for the sheen its
albedo and a zero. Each is a little-endian float32.
"""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy._base import schema
from pbrpy._base.kernel import MIN_ALPHA, Rows

PATH = Path(__file__).with_name("albedo_tables.f32")

_SIZE = schema.TABLES["TABLE_SIZE"]
_ANISOTROPIC_SHAPE = (
    schema.TABLES["ANISOTROPIC_STRENGTHS"],
    schema.TABLES["ANISOTROPIC_VIEWS"],
    schema.TABLES["ANISOTROPIC_SIZE"],
    schema.TABLES["ANISOTROPIC_SIZE"],
)

Nodes = dict[str, NDArray[np.float64]]


def _grid(*counts: int) -> tuple[NDArray[np.float64], ...]:
    return tuple(np.meshgrid(*(np.linspace(0, 1, count) for count in counts), indexing="ij"))


def _cosine(root: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.maximum(root**2, 1e-6)


def _roughness_range(roughness: Any, anisotropy: Any) -> tuple[Any, Any]:
    """The square roots of alpha_y and alpha_x."""
    alpha = roughness**2
    widths = np.maximum([alpha, alpha + (1 - alpha) * anisotropy**2], MIN_ALPHA)
    return np.sqrt(widths[0]), np.sqrt(widths[1])


def nodes() -> dict[str, Nodes]:
    """For each part of the table: `n_dot_v`, `azimuth` and the parameters at each node."""
    height, root = _grid(_SIZE, _SIZE)
    isotropic = {"n_dot_v": _cosine(root), "azimuth": np.zeros_like(root)}
    strength, view, roughness, root = _grid(*_ANISOTROPIC_SHAPE)
    anisotropy = strength**2
    root_y, root_x = _roughness_range(roughness, anisotropy)
    root_view = root_y + view * (root_x - root_y)
    cos2 = np.divide(
        root_view**4 - root_y**4, root_x**4 - root_y**4, out=view, where=root_x > root_y
    )
    return {
        "ggx": {**isotropic, "roughness": height},
        "sheen": {**isotropic, "sheen_roughness": (0.1 + 0.9 * height) ** 2},
        "anisotropic": {
            "n_dot_v": _cosine(root),
            "azimuth": np.arccos(np.sqrt(np.clip(cos2, 0, 1))),
            "roughness": roughness,
            "anisotropy": anisotropy,
        },
    }


def rows_of(name: str, *, anisotropic: bool) -> list[float]:
    """The values of a parameter between which the albedos are interpolated linearly."""
    if not name.endswith(("roughness", "anisotropy")):
        return []
    parts = nodes()
    if name != "anisotropy" and (name == "clearcoat_roughness" or not anisotropic):
        del parts["anisotropic"]
    axis = name.removeprefix("clearcoat_")
    return [float(x) for part in parts.values() if axis in part for x in np.unique(part[axis])]


def _cosine_mean(rows: NDArray[Any]) -> NDArray[Any]:
    """The exact mean of what the shader interpolates, so that the restored energy adds up."""
    x = np.linspace(0, 1, rows.shape[-2])
    # With x the root of the cosine, a node's weight is the integral of its hat times 4 x³.
    slopes = np.diff(x**5 / 5) / np.diff(x)
    weights = np.diff(slopes, prepend=0, append=1)
    return np.asarray(np.einsum("...ck,c->...k", rows, weights))


def _azimuth_mean(means: NDArray[Any]) -> NDArray[Any]:
    """Averages (strengths, views, roughnesses, 2) over azimuth, as the shader maps it."""
    strengths, views, roughnesses = _ANISOTROPIC_SHAPE[:3]
    strength, roughness = _grid(strengths, roughnesses)
    root_y, root_x = (root[..., None] for root in _roughness_range(roughness, strength**2))
    cos2 = np.cos((np.arange(32) + 0.5) * (np.pi / 64)) ** 2
    root_view = np.sqrt(np.sqrt(root_y**4 + (root_x**4 - root_y**4) * cos2))
    view = (root_view - root_y) / np.maximum(root_x - root_y, 1e-9)
    hats = np.maximum(1 - np.abs(view[..., None] * (views - 1) - np.arange(views)), 0)
    return np.asarray(np.einsum("srv,svrk->srk", hats.mean(-2), means))[:, None]


def lay_out(values: NDArray[Any], means: NDArray[Any] | None = None) -> NDArray[Any]:
    rows = np.zeros((*values.shape[:-2], values.shape[-2] + 1, 4), np.float32)
    rows[..., :-1, :2] = values
    rows[..., :-2, 2:] = np.diff(values, axis=-2)
    rows[..., -1, :2] = _cosine_mean(values) if means is None else means
    return rows.reshape(-1, 4)


@cache
def load() -> Rows:
    # Not .npy: its header goes through compile(), which can fail without a MemoryError.
    stored = np.frombuffer(PATH.read_bytes(), "<f4").reshape(-1, 2)
    isotropic = stored[: 2 * _SIZE**2].reshape(2, _SIZE, _SIZE, 2)
    anisotropic = stored[2 * _SIZE**2 :].reshape(*_ANISOTROPIC_SHAPE, 2)
    table = np.concatenate(
        [
            lay_out(isotropic),
            lay_out(anisotropic, _azimuth_mean(_cosine_mean(anisotropic))),
        ]
    )
    table.flags.writeable = False
    return table
