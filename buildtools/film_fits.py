"""Writes shaders/terms/film_fits.h. `make tables` runs this.

The variables are formed as in shaders/lobes/facet_moments.h.
"""

from pathlib import Path

import numpy as np

from buildtools.facet_fits import visible_facets
from buildtools.sparse_polynomials import Doubles, Problem, Terms, evaluate, fit
from buildtools.staged_fits import function, staged
from pbrpy._base.kernel import MIN_ALPHA

PATH = Path("shaders/terms/film_fits.h")
_POINTS = 9000
_random = np.random.default_rng(0)


def _unit(count: int) -> Doubles:
    """Some lie on the ends of the range."""
    return np.clip(_random.uniform(-0.1, 1.1, count), 0, 1)


def _widths(count: int) -> tuple[Doubles, Doubles]:
    alpha_x = np.maximum(_unit(count) ** 1.5, MIN_ALPHA)
    return alpha_x, np.maximum(alpha_x * _unit(count), MIN_ALPHA)


def _variables(alpha_x: Doubles, alpha_y: Doubles, mu: Doubles, azimuth: Doubles) -> list[Doubles]:
    excess = alpha_x**2 - alpha_y**2
    seen = np.sqrt(alpha_y**2 + excess * ((1 - mu**2) * np.cos(azimuth) ** 2 + mu**2 / 2))
    return [mu / (mu + seen), seen, mu, np.sqrt(alpha_y**2 + excess / 2), alpha_y / alpha_x]


def _polynomial(
    variables: list[Doubles], scale: Doubles, wanted: Doubles, weight: Doubles, count: int
) -> Terms:
    named = {str(k): value for k, value in enumerate(variables)}
    terms, worst = fit(Problem("", named, scale, lambda z: (z - wanted) * weight, wanted, 5, count))
    print(f"{count} terms: within {worst:.4f}")
    return terms


def _squares(cosine: Doubles) -> dict[str, Doubles]:
    return {"grazing": (1 - cosine) ** 2, "head_on": cosine**2}


def _means(fits: dict[str, Terms]) -> list[str]:
    """Of the fits rather than of the lobes, so that the restored energy adds up."""
    alpha_x, alpha_y = (x[:, None, None] for x in _widths(200))
    nodes, weights = (x[:, None] for x in np.polynomial.legendre.leggauss(12))
    mu, azimuth = (nodes + 1) / 2, (np.arange(4) + 0.5) * np.pi / 8
    views = np.broadcast_arrays(alpha_x, alpha_y, mu, azimuth)
    white = visible_facets(*map(np.ravel, views)).albedo().reshape(views[0].shape)
    weight, variables = weights * mu * white, _variables(*views)
    alpha, ratio = (x[:, 0, 0] for x in variables[3:])
    texts = []
    for name, mirror in _squares(mu).items():
        values = mirror + variables[1] * evaluate(fits[name], *variables)
        mean, one = (values * weight).sum((1, 2)) / weight.sum((1, 2)), np.ones_like(alpha)
        terms = _polynomial([alpha, ratio], one, mean, one, 12)
        texts.append(function(f"mean_{name}_fit", terms, ["a", "k"]))
    return texts


def main() -> None:
    views = *_widths(_POINTS), np.maximum(_unit(_POINTS) ** 1.5, 0.01), 1.571 * _unit(_POINTS)
    facets, variables, mu = visible_facets(*views), _variables(*views), views[2]
    white, fits = facets.albedo(), {}
    for name, values in _squares(facets.cosine).items():
        wanted = np.mean(facets.weight * values, -1) / white - _squares(mu)[name]
        fits[name] = _polynomial(
            variables, variables[1], wanted, white * np.minimum(mu / 0.05, 1), 40
        )
    sections = [
        "// Written by buildtools/film_fits.py.\n#pragma once\n",
        staged("moment_fit", fits, ["x", "s", "mu"], ["a", "k"]),
        *_means(fits),
    ]
    PATH.write_text("\n".join(sections), "utf-8")


if __name__ == "__main__":
    main()
