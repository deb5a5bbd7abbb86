"""Writes shaders/terms/facet_fits.h, for shaders/lobes/facet_mean.h. `make tables` runs this.

Each function here forms its variables as that header does.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from buildtools.sparse_polynomials import Doubles, Problem, Terms, evaluate, fit
from buildtools.staged_fits import function, staged

PATH = Path("shaders/terms/facet_fits.h")
_POINTS, _NODES = 9000, 2048
_HIGHEST_IOR, _LOWEST_IOR = 3.5, 0.3
# The fits that most materials use are staged. Their first variables, this many, are the view's.
_STAGED = {"facet_cosine": 2, "anisotropic_cosine": 3}
_random = np.random.default_rng(0)


def _unit(low: float = 0.0) -> Doubles:
    """Some lie on the ends of the range."""
    return np.clip(_random.uniform(-0.05, 1.05, _POINTS), low, 1)


def _fresnel(cosine: Doubles, ior: Doubles) -> Doubles:
    root = np.sqrt(np.maximum(ior**2 - 1 + cosine**2, 0))
    s, p = (root - cosine) / (root + cosine), (ior**2 * cosine - root) / (ior**2 * cosine + root)
    return np.asarray((s * s + p * p) / 2)


class Facets(NamedTuple):
    """The visible normals of GGX: each one's share of the albedo, and its v·h."""

    weight: Doubles
    cosine: Doubles

    def albedo(self, ior: Doubles | None = None) -> Doubles:
        fresnel = 1 if ior is None else _fresnel(self.cosine, ior[:, None].astype("f4"))
        return np.asarray(np.mean(self.weight * fresnel, -1), np.float64)

    def mean_cosine(self, ior: Doubles, through: Doubles) -> Doubles:
        """Where the Fresnel term of `through` equals the mean of that of `ior`, by bisection."""
        mean, low = self.albedo(ior) / self.albedo(), np.zeros(_POINTS)
        for step in 0.5 ** np.arange(1, 24):
            low += step * (_fresnel(low + step, through) > mean)
        return low


def visible_facets(alpha_x: Doubles, alpha_y: Doubles, mu: Doubles, azimuth: Doubles) -> Facets:
    ax, ay, vz, phi = (x[:, None].astype("f4") for x in (alpha_x, alpha_y, mu, azimuth))
    vx, vy = np.sqrt(1 - vz**2) * np.cos(phi), np.sqrt(1 - vz**2) * np.sin(phi)
    area = np.sqrt((ax * vx) ** 2 + (ay * vy) ** 2 + vz**2)
    index = np.arange(_NODES, dtype="f4")
    drop, angle = (index + 0.5) / _NODES * (1 + vz / area), index * 2.3999632
    radius = np.sqrt(np.maximum(drop * (2 - drop), 0))
    hx = ax * (radius * np.cos(angle) + ax * vx / area)
    hy = ay * (radius * np.sin(angle) + ay * vy / area)
    hz = 1 - drop + vz / area
    length2, along = hx**2 + hy**2 + hz**2, vx * hx + vy * hy + vz * hz
    lx, ly, lz = (2 * along / length2 * h - v for h, v in ((hx, vx), (hy, vy), (hz, vz)))
    lz = np.maximum(lz, 0)
    area_l = np.sqrt((ax * lx) ** 2 + (ay * ly) ** 2 + lz**2) + 1e-20
    weight = lz * (vz + area) / (lz * area + vz * area_l)
    return Facets(weight, np.clip(along / np.sqrt(length2), 1e-6, 1))


def _isotropic(r: Doubles, mu: Doubles) -> Facets:
    return visible_facets(r * r, r * r, mu, 0 * mu)


def _importance(mu: Doubles) -> Doubles:
    return np.minimum(mu / 0.05, 1)


def _usual_ior() -> tuple[Doubles, Doubles]:
    """And the fourth root of its reflectance at normal incidence."""
    s = _unit(0.04) * np.sqrt((_HIGHEST_IOR - 1) / (_HIGHEST_IOR + 1))
    return (1 + s * s) / (1 - s * s), s


def _cosine(fits: dict[str, Terms], r: Doubles, mu: Doubles, s: Doubles) -> Doubles:
    return mu + r * r * evaluate(fits["facet_cosine"], r * r / (r * r + mu), mu, r, s)


def facet_cosine(fits: dict[str, Terms]) -> Problem:
    r, mu, (ior, s) = _unit(0.01), _unit(0.05) ** 2, _usual_ior()
    facets = _isotropic(r, mu)
    white, albedo = facets.albedo(), facets.albedo(ior)
    return Problem(
        "How far the cosine at which Fresnel has its mean lies above mu, over alpha",
        {"q": r * r / (r * r + mu), "mu": mu, "r": r, "s": s},
        r * r,
        lambda z: (white * _fresnel(np.abs(mu + z), ior) - albedo) * _importance(mu),
        facets.mean_cosine(ior, ior) - mu,
        degree=4,
        count=22,
    )


def facet_high_ior(fits: dict[str, Terms]) -> Problem:
    r, mu, t = _unit(0.01), _unit(0.1) ** 2, _unit(0.02) ** 1.5
    ior, q = _HIGHEST_IOR / t, r * r / (r * r + mu)
    facets = _isotropic(r, mu)
    s = np.full(_POINTS, np.sqrt((_HIGHEST_IOR - 1) / (_HIGHEST_IOR + 1)))
    white, usual = facets.albedo(), _fresnel(np.clip(_cosine(fits, r, mu, s), 0, 1), ior)
    wanted = facets.albedo(ior) / white - usual
    return Problem(
        "What the mean gains above the highest index of that fit, over q t (1 - t)",
        {"q": q, "r": r, "t": t, "f": usual},
        q * t * (1 - t),
        lambda z: white * (z - wanted) * _importance(mu),
        wanted,
        degree=4,
        count=24,
    )


def facet_low_ior(fits: dict[str, Terms]) -> Problem:
    r, ior = _unit(0.02), np.minimum(_LOWEST_IOR + (1 - _LOWEST_IOR) * _unit() ** 0.7, 0.995)
    critical, alpha = np.sqrt(1 - ior**2), r * r
    near = critical + 2 * alpha * _random.standard_normal(_POINTS)
    mu = np.clip(np.where(_unit() < 0.5, _unit(), near), 0.03, 1)
    facets = _isotropic(r, mu)
    white, albedo = facets.albedo(), facets.albedo(ior)
    width = alpha * ior / (1 + alpha)
    reach = np.hypot(mu - critical, width)
    cosine = np.minimum(np.sqrt((mu - critical + reach) * (mu + critical) / 2) / ior, 1)
    t, w = (mu - critical) / reach, width / reach
    return Problem(
        "Below an index of 1, the relative change in the refracted cosine, over the root of w",
        {"t": t, "w": w, "r": r, "f": _fresnel(cosine, 1 / ior), "c": critical},
        cosine * np.sqrt(w),
        lambda z: (white * _fresnel(np.clip(cosine + z, 0, 1), 1 / ior) - albedo) * _importance(mu),
        facets.mean_cosine(ior, 1 / ior) - cosine,
        degree=4,
        count=64,
    )


class Stretched(NamedTuple):
    """Anisotropic lobes, each with the cosine at which an isotropic one is as much masked."""

    facets: Facets
    variables: dict[str, Doubles]
    r: Doubles
    mu: Doubles
    isotropic_mu: Doubles
    area: Doubles


def _stretched() -> Stretched:
    r, ratio, mu, phi = _unit(0.05), 1 - _unit() ** 0.5, _unit(0.18) ** 2, _unit() * 1.571
    ax = r * r * np.sqrt(2 / (1 + ratio**2))
    ay = np.maximum(ax * ratio, 1e-4)
    x2, y2 = (1 - mu**2) * (ax * np.cos(phi)) ** 2, (1 - mu**2) * (ay * np.sin(phi)) ** 2
    area = np.sqrt(x2 + y2 + mu**2)
    isotropic_mu = np.minimum(mu * r * r / np.sqrt(x2 + y2 + (mu * r * r) ** 2), 1)
    variables = {"z": mu / area, "d": (x2 - y2) / area**2, "ax": ax, "ay": ay}
    return Stretched(visible_facets(ax, ay, mu, phi), variables, r, mu, isotropic_mu, area)


def anisotropic_loss(fits: dict[str, Terms]) -> Problem:
    facets, variables, r, mu, isotropic_mu, _ = _stretched()
    wanted = _isotropic(r, isotropic_mu).albedo() - facets.albedo()
    return Problem(
        "What anisotropy adds to the energy loss, over ax - ay",
        variables,
        variables["ax"] - variables["ay"],
        lambda z: (z - wanted) * _importance(mu),
        wanted,
        degree=5,
        count=40,
    )


def anisotropic_cosine(fits: dict[str, Terms]) -> Problem:
    facets, variables, r, mu, isotropic_mu, area = _stretched()
    (ior, s), ratio = _usual_ior(), variables["ay"] / variables["ax"]
    white, albedo = facets.albedo(), facets.albedo(ior)
    cosine = _cosine(fits, r, isotropic_mu, s) * mu / isotropic_mu
    return Problem(
        "What anisotropy adds to the cosine, over a (1 - k)",
        {"z": variables["z"], "d": variables["d"], "a": area, "r": r, "k": ratio, "s": s},
        area * (1 - ratio),
        lambda z: (white * _fresnel(np.clip(cosine + z, 0, 1), ior) - albedo) * _importance(mu),
        facets.mean_cosine(ior, ior) - cosine,
        degree=4,
        count=96,
    )


def hemispherical_fresnel(fits: dict[str, Terms]) -> Problem:
    e, mu = np.linspace(0.001, 0.999, 500), (np.arange(4000) + 0.5) / 4000
    wanted = np.mean(2 * mu * _fresnel(mu, ((1 + e) / (1 - e))[:, None]), -1) - e
    return Problem(
        "The cosine-weighted mean of Fresnel less e, over e (1 - e), where e is the root of f0",
        {"e": e},
        e * (1 - e),
        lambda z: z - wanted,
        wanted,
        degree=5,
        count=6,
    )


def main() -> None:
    text = (
        "// Written by buildtools/facet_fits.py. The errors are those of an albedo.\n#pragma once\n"
    )
    fits: dict[str, Terms] = {}
    for pose in (
        *(facet_cosine, facet_high_ior, facet_low_ior),
        *(anisotropic_loss, anisotropic_cosine, hemispherical_fresnel),
    ):
        problem = pose(fits)
        name, names = pose.__name__, list(problem.variables)
        fits[name], worst = fit(problem)
        text += f"\n// {problem.about}. Within {worst:.1g}.\n"
        if count := _STAGED.get(name):
            text += staged(f"{name}_fit", {"value": fits[name]}, names[:count], names[count:])
        else:
            text += function(f"{name}_fit", fits[name], names)
        print(name, worst)
    PATH.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
