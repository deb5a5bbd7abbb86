"""Computes the table that pbrpy/models/glass_table.py describes. `make tables` runs this."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy import terms
from pbrpy._base.kernel import MIN_ALPHA
from pbrpy.models import glass_table

Floats = NDArray[np.floating]

_WIDEST_ALPHA = 2**0.5  # as in shaders/terms/glass_table.h

# Fibonacci lattices of visible normals: their numbers of points, and their strides.
_FINE, _COARSE = (2584, 1597), (610, 377)


def _losses(lattice: tuple[int, int], *node: Floats) -> Floats:
    """For each of `CURVES`, with the masking of shaders/lobes/glass.h."""
    eta, alpha_x, alpha_y, cosine, azimuth = (x.astype(np.float32)[:, None] for x in node)
    sine = np.sqrt(1 - cosine**2)
    v = np.array([sine * np.cos(azimuth), sine * np.sin(azimuth), cosine])
    stretch = np.maximum([alpha_x, alpha_y, np.ones_like(eta)], np.float32(MIN_ALPHA))

    def length(d: Floats) -> Any:
        return np.sqrt((d * d).sum(0))

    def masking(d: Floats) -> Any:
        """1 + Λ."""
        return 0.5 + 0.5 * length(d * stretch) / np.maximum(d[2], 1e-12)

    # As `sample_visible_ggx` draws them.
    count, stride = lattice
    index = np.arange(count)
    radial, turn = ((np.array([index, index * stride % count]) + 0.5) / count).astype(np.float32)
    view = v * stretch / length(v * stretch)
    drop, angle = radial * (1 + view[2]), 2 * np.pi * turn
    radius = np.sqrt(drop * (2 - drop))
    h = (np.array([radius * np.cos(angle), radius * np.sin(angle), 1 - drop]) + view) * stretch
    h /= length(h)

    v_dot_h = np.clip((v * h).sum(0), 1e-9, 1)
    beyond = np.sqrt(np.maximum(eta**2 - 1 + v_dot_h**2, 0)) / eta
    reflection = masking(v) / (masking(v) + masking(2 * v_dot_h * h - v) - 1)
    refraction = np.minimum(masking(v) / masking((v - h * v_dot_h) / eta + h * beyond), 1)
    refraction = np.where(beyond > 0, refraction, reflection)
    curves = {
        "clear": 0.0,
        "schlick": (1 - np.where(eta < 1, beyond, v_dot_h)) ** 5,
        "exact": terms.f_dielectric(v_dot_h, eta),
    }
    kept = [refraction + curves[name] * (reflection - refraction) for name in glass_table.CURVES]
    return np.asarray(np.maximum(np.mean(1 - np.array(kept), axis=-1).T, 0))


def losses(lattice: tuple[int, int], *nodes: Floats) -> Floats:
    """At each eta, alpha_x, alpha_y, n·v and azimuth."""
    nodes = np.broadcast_arrays(*nodes)
    rows = (x.reshape(-1, x.shape[-1]) for x in nodes)
    found = [_losses(lattice, *row) for row in zip(*rows, strict=True)]
    return np.reshape(found, (*nodes[0].shape, -1))


def _squares(count: int) -> Floats:
    return np.maximum(np.linspace(0, 1, count) ** 2, 1e-6)


def isotropic_nodes() -> list[Floats]:
    steps = _squares(glass_table.ISOTROPIC_SHAPE[-1])
    eta, alpha, cosine = np.meshgrid(
        glass_table.plane_etas("GLASS", 4), steps, steps, indexing="ij"
    )
    return [eta, alpha, alpha, cosine, np.zeros_like(eta)]


def excess_nodes() -> list[Floats]:
    _, aspects, views, size, _ = glass_table.EXCESS_SHAPE
    axes = _squares(aspects), np.arange(views), _WIDEST_ALPHA * _squares(size), _squares(size)
    eta, aspect, view, alpha, cosine = np.meshgrid(
        glass_table.plane_etas("EXCESS", 2), *axes, indexing="ij"
    )
    return [eta, alpha, alpha * aspect, cosine, glass_table.view_azimuths(eta, view)]


def isotropic(*nodes: Floats) -> NDArray[np.float32]:
    return losses(_FINE, *nodes).astype("<f4")


def excess(*nodes: Floats) -> NDArray[np.int8]:
    """Over the isotropic lobe of the same mean squared width, which is alike at every azimuth."""
    eta, alpha_x, alpha_y, cosine, _ = (x[..., :1, :, :] for x in nodes)
    alpha = np.sqrt((alpha_x**2 + alpha_y**2) / 2)
    added = losses(_COARSE, *nodes) - losses(_COARSE, eta, alpha, alpha, cosine, 0 * eta)
    added[nodes[1] == nodes[2]] = 0
    return np.clip(np.round(added / glass_table.EXCESS_STEP), -127, 127).astype(np.int8)


if __name__ == "__main__":
    parts = isotropic(*isotropic_nodes()), excess(*excess_nodes())
    glass_table.PATH.write_bytes(b"".join(part.tobytes() for part in parts))
