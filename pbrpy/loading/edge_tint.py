"""OpenPBR's F82 tint of a metal, from the other ways to describe its edge."""

import numpy as np
from numpy.typing import ArrayLike

from pbrpy import terms
from pbrpy._base.arguments import FloatArray

_EDGE = 1 / 7  # the cosine of 82°


def from_index(reflectance: ArrayLike, eta: ArrayLike, k: ArrayLike) -> FloatArray:
    schlick = terms.f_schlick(_EDGE, reflectance, 1.0)
    tint: FloatArray = np.minimum(terms.f_conductor(_EDGE, eta, k) / schlick, 1)
    return tint


def from_gulbrandsen(reflectance: ArrayLike, edge: ArrayLike) -> FloatArray:
    """Gulbrandsen 2014, Artist Friendly Metallic Fresnel."""
    r, g = np.clip(reflectance, 0, 0.99), np.clip(edge, 0, 1)
    eta = g * (1 - r) / (1 + r) + (1 - g) * (1 + np.sqrt(r)) / (1 - np.sqrt(r))
    k = np.sqrt(np.maximum(r * (eta + 1) ** 2 - (eta - 1) ** 2, 0) / (1 - r))
    return from_index(r, eta, k)
