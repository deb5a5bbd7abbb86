"""Rough glass, from Walter et al. 2007 in the paper's own terms: an index for each side."""

import numpy as np

from tests.oracle import inputs, terms
from tests.oracle.integrate import gauss
from tests.oracle.models import dot, unit


def fresnel(cosine, near, far):
    """The paper's eq. 22."""
    g2 = (far / near) ** 2 - 1 + cosine**2
    g, c = np.sqrt(np.maximum(g2, 0)), cosine
    partial = ((g - c) / (g + c)) ** 2 * (1 + ((c * (g + c) - 1) / (c * (g - c) + 1)) ** 2) / 2
    return np.where(g2 > 0, partial, 1)


def schlick(cosine, near, far):
    """KHR_materials_volume: at the angle in the thinner medium, and 1 past the critical one."""
    beyond2 = 1 - (1 - cosine**2) * (near / far) ** 2
    outside = np.where(near > far, np.sqrt(np.maximum(beyond2, 0)), cosine)
    return np.where(beyond2 > 0, terms.f_schlick(outside, ((near - far) / (near + far)) ** 2), 1)


def _distribution(name, cosine, sine2, alpha):
    """Eq. 33, 25 and 30."""
    tan2 = sine2 / cosine**2
    if name == "ggx":
        return alpha**2 / (np.pi * cosine**4 * (alpha**2 + tan2) ** 2)
    if name == "beckmann":
        return np.exp(-tan2 / alpha**2) / (np.pi * alpha**2 * cosine**4)
    return cosine ** (2 / alpha**2 - 2) / (np.pi * alpha**2)


def walter(
    n,
    v,
    l,
    ior=1.5,
    roughness=0.2,
    distribution="ggx",
    masking="smith_separable",
    reflectance=fresnel,
):
    """Eq. 19 to 21, as (..., 1), or (..., 3) for an index in each channel."""
    n, v, l = unit(n), unit(v), unit(l)
    alpha = terms.alpha_of(np.asarray(roughness, float))
    nv, nl = dot(n, v), dot(n, l)
    near, beyond = np.where(nv > 0, 1, ior), np.where(nv > 0, ior, 1)
    reflects = nv * nl > 0
    channels = []
    for eta_v, eta_far in zip(*(np.split(x, x.shape[-1], -1) for x in (near, beyond)), strict=True):
        h = unit(eta_v * v + np.where(reflects, eta_v, eta_far) * l)
        h *= np.sign(dot(n, h))
        vh, lh = dot(v, h), dot(l, h)
        d = _distribution(distribution, dot(n, h), dot(np.cross(n, h), np.cross(n, h)), alpha)
        slopes = terms.lambda_ggx if distribution == "ggx" else terms.lambda_beckmann
        a, b = slopes(abs(nv), alpha), slopes(abs(nl), alpha)
        hidden = {"smith_separable": a + b + a * b, "smith_correlated": a + b}
        passing = np.maximum(a, b) if masking == "overlapping" else hidden[masking]
        mirrored = hidden.get(masking, a + b)
        f = reflectance(abs(vh), eta_v, eta_far)
        bent = abs(vh * lh) * eta_far**2 * (1 - f) / (eta_v * vh + eta_far * lh) ** 2
        value = np.where(reflects, f / 4 / (1 + mirrored), bent / (1 + passing)) * d / abs(nv * nl)
        channels.append(np.where((vh * nv > 0) & (lh * nl > 0), value, 0))
    return np.concatenate(channels, -1)


def pairs(rng, count, ior, alpha):
    """(v, l) about +Z, from both sides. Half lie in a highlight, reflected or refracted."""
    v, l = (
        inputs.from_polar(rng.uniform(0.05, 1, count), rng.uniform(0, 7, count))
        * rng.choice([-1, 1], (count, 1))
        for _ in range(2)
    )
    tilt = 1 / np.hypot(1, alpha * rng.uniform(0, 3, count))
    h = inputs.from_polar(tilt, rng.uniform(0, 7, count)) * np.sign(v[:, 2:])
    ratio, c = np.where(v[:, 2:] > 0, 1 / ior, ior), dot(v, h)
    beyond2 = 1 - ratio**2 * (1 - c**2)
    refracted = (ratio * c - np.sqrt(abs(beyond2))) * h - ratio * v
    lit = np.where((beyond2 > 0) & (rng.random((count, 1)) < 0.6), refracted, 2 * c * h - v)
    l = np.where((rng.random((count, 1)) < 0.5) & (abs(lit[:, 2:]) > 0.05), lit, l)
    return inputs.rounded(v), inputs.rounded(l)


def _cap(axis, order):
    """Directions on the side of `axis`, in rings around it out to the horizon, and solid angles."""
    up = np.array([0, 0, np.sign(axis[2])])
    across = unit(np.cross(axis, up) + np.array([0, 1e-9, 0]))
    lower = np.cross(across, axis) * -1
    # At a grazing axis, the horizon recedes suddenly on each side of it.
    sides = np.add.outer([np.pi / 2, 3 * np.pi / 2], [-0.1, -0.03, 0.03, 0.1]).ravel()
    phi, phi_weights = gauss([*np.linspace(0, 2 * np.pi, 33), *sides], order)
    toward = np.outer(np.cos(phi), lower) + np.outer(np.sin(phi), across)
    limit = np.arctan2(axis @ up, -toward @ up)
    part, weights = gauss([0, *np.geomspace(1e-4, 0.1, 9), *np.linspace(0.1, 1, 19)], order)
    theta = np.outer(part, limit)
    l = np.cos(theta)[..., None] * axis + np.sin(theta)[..., None] * toward
    return l.reshape(-1, 3), (np.sin(theta) * np.outer(weights, phi_weights * limit)).ravel()


def albedos(evaluate, n_dot_v, ior, azimuth=0.0, order=4):
    """Reflected and transmitted, for evaluate(n, v, l) of shape (..., len(l), 3)."""
    v = inputs.from_polar(n_dot_v, azimuth)
    bent = -v[:2] * (1 / ior if n_dot_v > 0 else ior)
    through = unit(np.array([*bent, -np.sign(n_dot_v) * np.sqrt(max(1 - bent @ bent, 1e-3))]))
    caps = _cap(v * (-1, -1, 1), order), _cap(through, order)
    return np.array([(w * abs(l[:, 2])) @ evaluate((0, 0, 1), v, l) for l, w in caps])
