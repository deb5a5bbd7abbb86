"""Integrals over directions, about the normal +Z, that resolve any highlight at any view.

The rule is Gauss-Legendre over the half vector, on panels that shrink geometrically toward each
place where an integrand can be narrow.
"""

from functools import lru_cache

import numpy as np

from tests.oracle.inputs import from_polar

UP = (0.0, 0.0, 1.0)
THROUGH = np.array([1.0, 1.0, -1.0])


def gauss(edges, order):
    """Nodes and weights on the panels between `edges`."""
    nodes, weights = np.polynomial.legendre.leggauss(order)
    edges = np.unique(np.round(edges, 14))
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (1 + nodes)).ravel(), (half * weights).ravel()


def _closing_in(centres, finest):
    steps = 0.4 / 3.0 ** np.arange(max(np.log(0.4 / finest) / np.log(3), 0) + 1)
    return np.add.outer(centres, [*-steps, 0, *steps]).ravel()


@lru_cache(maxsize=32)
def hemisphere(n_dot_v, azimuth=0.0, anisotropic=False, order=5):
    """(v, l, solid angles). `anisotropic` also resolves a lobe that is wider along the X axis."""
    v = from_polar(n_dot_v, azimuth)
    phis = [np.linspace(0, 2 * np.pi, 9), _closing_in([np.pi / 2, 3 * np.pi / 2], n_dot_v / 2)]
    if anisotropic:
        phis.append(_closing_in([-azimuth, np.pi - azimuth], 1e-4) % (2 * np.pi))
    phi, phi_weights = gauss(np.concatenate(phis), order)
    tilts = [0, *np.geomspace(2e-5, 0.25, 12), 0.4, 0.55, 0.7, *1 - np.geomspace(0.15, 2e-3, 5), 1]
    tilt, tilt_weights = gauss(tilts, order)
    # l reaches the horizon where tan 2θ = -nv / (sin θv cos φ).
    limit = np.arctan2(n_dot_v, -np.hypot(*v[:2]) * np.cos(phi)) / 2
    theta = np.outer(tilt, limit)
    h = np.sin(theta)[..., None] * from_polar(0.0, phi + azimuth) + np.cos(theta)[..., None] * UP
    vh = h @ v
    weights = 4 * vh * np.sin(theta) * np.outer(tilt_weights, phi_weights * limit)
    return v, (2 * vh[..., None] * h - v).reshape(-1, 3), weights.ravel()


def albedo(evaluate, n_dot_v, *, sides=(1,), **rule):
    """∫ f |n·l| dl, for evaluate(n, v, l) of shape (..., len(l), 3). Side -1 is the underside."""
    v, l, weights = hemisphere(float(n_dot_v), **rule)
    return sum((weights * l[:, 2]) @ evaluate(UP, v, l * (1, 1, side)) for side in sides)


def albedos(evaluate, cosines, **options):
    """`albedo` at each cosine, along the axis before the channels."""
    return np.stack([albedo(evaluate, cos, **options) for cos in cosines], axis=-2)


def total(pdf, n_dot_v, **rule):
    """∫ pdf(n, v, l) dl over the whole sphere."""
    v, l, weights = hemisphere(float(n_dot_v), **rule)
    return (pdf(UP, v, l) + pdf(UP, v, l * THROUGH)) @ weights


def albedo_about_mirror(evaluate, n_dot_v):
    """`albedo` of an f that depends only on l's angle from the mirror direction, as Phong's does.

    Its edge at a right angle cuts across the general rule's panels.
    """
    tilt = np.arccos(n_dot_v)
    edges = [0, *np.geomspace(1e-4, 1, 12), *_closing_in([np.pi / 2], 1e-4), np.pi / 2 - tilt]
    theta, weights = gauss([*edges, 2.4, np.pi / 2 + tilt], 8)
    # On each ring, n·l = a + b cos φ.
    a, b = n_dot_v * np.cos(theta), np.sin(tilt) * np.sin(theta)
    limit = np.arccos(np.clip(-a / np.maximum(b, 1e-300), -1, 1))
    ring = 2 * (a * limit + b * np.sin(limit)) * np.sin(theta)
    highest = np.stack([np.sin(theta - tilt), 0 * theta, np.cos(theta - tilt)], axis=-1)
    return (ring * weights) @ evaluate(UP, from_polar(n_dot_v, 0.0), highest)
