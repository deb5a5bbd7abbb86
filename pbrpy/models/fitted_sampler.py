"""Fits the sampler of shaders/models/fitted_sampler.h to a BRDF that can only be evaluated."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import FloatArray
from pbrpy.directions import from_spherical

# Rings of microfacet tilt, out to the one that reflects a head-on view to the horizon.
_RING_EDGES = np.concatenate([[0.0], np.geomspace(2e-5, math.pi / 4, 48)])
_RING_TILTS = (_RING_EDGES[1:] + _RING_EDGES[:-1]) / 2
_RING_WEIGHTS = math.pi * np.diff(np.sin(2 * _RING_EDGES) ** 2)

# A light for each ring, when the normal and the view are +Z.
RING_LIGHTS = from_spherical(2 * _RING_TILTS, math.atan2(0.8, 0.6))


def fit_sampler(f: NDArray[Any]) -> NDArray[np.float64]:
    """Rows of roughness, specular share and albedo, from f at RING_LIGHTS: (models, rings, 3)."""
    f = np.nan_to_num(np.clip(f, 0, 1e9), nan=0)
    albedo = _RING_WEIGHTS @ f
    grey = f.mean(-1)
    lobe = np.cumsum((grey - grey.min(-1, keepdims=True)) * _RING_WEIGHTS, -1)
    # Half of a GGX lobe's light comes from slopes under alpha.
    alpha = np.tan(_RING_EDGES[1:][np.argmax(lobe >= lobe[:, -1:] / 2, -1)])
    share = lobe[:, -1] / np.maximum(albedo.mean(-1), 1e-30)
    return np.column_stack([np.sqrt(np.where(share > 1e-4, alpha, 1)), share, albedo])


def find_ior(f_at: Callable[[FloatArray, FloatArray], NDArray[Any]]) -> NDArray[np.float64]:
    """For each model, the index that bends light to where it transmits most: 1 for a thin wall.

    `f_at(v, lights)` takes (lights, 3) or (models, lights, 3), and gives (models, lights, 3).
    """
    sine = 0.4
    v = from_spherical(-math.asin(sine))
    # The first of equal peaks wins, so light that is diffused counts as unbent.
    best, offsets = np.array([sine]), np.r_[0, np.linspace(-0.39, 0.59, 981)]
    for reach in 1e-3 / 8.0 ** np.arange(5):
        sines = best[:, None] + offsets
        f = np.nan_to_num(f_at(v, from_spherical(math.pi - np.arcsin(sines)))[..., 1])
        best = np.take_along_axis(np.broadcast_to(sines, f.shape), f.argmax(-1)[:, None], -1)[:, 0]
        offsets = reach * np.r_[0, np.linspace(-1, 1, 17)]
    return np.asarray(sine / best)
