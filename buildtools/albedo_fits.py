"""Writes shaders/terms/albedo_fits.h. `make tables` runs this.

The albedos are those of the lobes themselves, integrated with glTF's layering, which adds nothing
to them. The variables are formed as in shaders/terms/ggx_albedo.h and shaders/terms/sheen.h.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from buildtools.sparse_polynomials import Doubles, Problem, Terms, evaluate, fit
from buildtools.staged_fits import function, staged
from pbrpy._base.kernel import MIN_ALPHA
from pbrpy.models.material import Material

PATH = Path("shaders/terms/albedo_fits.h")
_random = np.random.default_rng(0)


def _crowded(count: int) -> Doubles:
    """Numbers in [0, 1] that crowd toward both ends, where a polynomial strays."""
    return np.asarray(np.sin(0.5 * np.pi * _random.random(count)) ** 2)


def _ggx(alpha_x: Doubles, alpha_y: Doubles, mu: Doubles, azimuth: Doubles) -> tuple[Doubles, ...]:
    """The energy loss and the bias."""
    strength = np.sqrt((alpha_x - alpha_y) / np.maximum(1 - alpha_y, 1e-12))
    model = Material((1, 0, 0), 1, np.sqrt(alpha_y), anisotropy=strength, layering="gltf")
    albedo = model.albedo(mu, azimuth=azimuth)
    return np.maximum(1 - albedo[:, 0], 0), albedo[:, 1]


class Rational(NamedTuple):
    numerator: Terms
    denominator: Terms

    def __call__(self, *variables: Doubles) -> Doubles:
        return evaluate(self.numerator, *variables) / evaluate(self.denominator, *variables)


def _rational(
    above: list[tuple[int, ...]], start: Terms, values: Doubles, wanted: Doubles, allowed: Doubles
) -> Rational:
    """The denominator has the terms of `start`, and keeps the first as it is."""
    top, bottom = (np.prod(values[:, None] ** np.array(p), -1) for p in (above, list(start)))
    x = np.array(list(start.values()))
    divisor = (bottom @ x * allowed)[:, None]
    x = np.r_[np.linalg.lstsq(top / divisor, wanted / allowed)[0], x[1:]]

    def parts(x: Doubles) -> tuple[Doubles, Doubles]:
        divisor = np.maximum(bottom @ np.r_[1, x[len(above) :]], 1e-9)
        return top @ x[: len(above)] / divisor, divisor

    def error(x: Doubles, power: int) -> Doubles:
        relative = np.clip((parts(x)[0] - wanted) / allowed, -1e6, 1e6)
        return np.asarray(relative * np.abs(relative) ** (power - 1))

    def jacobian(x: Doubles, power: int) -> Doubles:
        value, divisor = parts(x)
        slope = power * np.abs((value - wanted) / allowed) ** (power - 1) / (allowed * divisor)
        return np.hstack([top, -bottom[:, 1:] * value[:, None]]) * slope[:, None]

    for power in (1, 2, 4):  # toward the least largest error
        x = least_squares(error, x, jacobian, x_scale="jac", args=(power,), max_nfev=300).x
    print(f"rational: {np.abs(error(x, 1)).max():.2f} of what is allowed")
    rounded = [float(f"{value:.8g}") for value in x]
    denominator = dict(zip(start, [1.0, *rounded[len(above) :]], strict=True))
    return Rational(dict(zip(above, rounded, strict=False)), denominator)


def _binomial(degree: int, more: int) -> Terms:
    """(1 + u)^degree, with room for the coefficients to be polynomials of degree `more`."""
    powers = np.polynomial.polynomial.polypow([1, 1], degree)
    return {(i, j): powers[i] * (j == 0) for i in range(degree + 1) for j in range(more + 1)}


def _polynomial(
    variables: list[Doubles],
    scale: Doubles,
    wanted: Doubles,
    allowed: Doubles,
    size: tuple[int, int],
) -> Terms:
    """`size` is the degree and the number of terms."""
    named = {str(k): value for k, value in enumerate(variables)}
    terms, worst = fit(Problem("", named, scale, lambda z: (z - wanted) / allowed, wanted, *size))
    print(f"{size[1]} terms: {worst:.2f} of what is allowed")
    return terms


class Isotropic(NamedTuple):
    loss: Rational
    rise: Rational

    def __call__(self, seen: Doubles, alpha: Doubles, mu: Doubles) -> tuple[Doubles, Doubles]:
        """The energy loss, and the fifth root of the mean of Schlick's weight."""
        return self.loss(mu / seen, alpha), 1 - mu + seen * self.rise(mu / seen, alpha)


def _root(loss: Doubles, bias: Doubles, error: Doubles | float) -> tuple[Doubles, Doubles]:
    """The fifth root of the mean of Schlick's weight, and its change for this error in the bias."""
    root = (bias / (1 - loss)) ** 0.2
    return root, ((bias + error) / (1 - loss)) ** 0.2 - root


def _isotropic() -> Isotropic:
    alpha, x = np.maximum(_crowded(3000), 0.01) ** 2, _crowded(3000)
    x[:200] = 10 ** _random.uniform(-6, -2, 200)
    mu = np.maximum(np.where(_random.random(3000) < 0.4, x, x * alpha / (1 + alpha - x)), 1e-7)
    loss, bias = _ggx(alpha, alpha, mu, 0 * mu)
    values, (root, change) = np.stack([mu / alpha, alpha], -1), _root(loss, bias, 5e-4)
    allowed = np.minimum(5e-4, 0.02 * loss + 2e-5)
    above = [(i, j) for i in range(1, 5) for j in range(5)]
    loss_fit = _rational(above, _binomial(6, 4), values, loss, allowed)
    above = [(i, j) for i in range(3) for j in range(5)]
    rise, allowed = (root - 1 + mu) / alpha, change / alpha
    return Isotropic(loss_fit, _rational(above, _binomial(2, 4), values, rise, allowed))


class Anisotropic(NamedTuple):
    """Views of anisotropic lobes, and what the isotropic fit gives for them."""

    x: Doubles
    variables: list[Doubles]
    scale: Doubles
    seen: Doubles
    loss: Doubles
    root: Doubles

    def dfg(self, corrections: dict[str, Terms]) -> tuple[Doubles, Doubles]:
        loss = self.loss * (1 + self.scale * evaluate(corrections["loss"], *self.variables))
        rise = self.scale * self.seen * evaluate(corrections["rise"], *self.variables)
        return loss, (1 - loss) * np.maximum(self.root + rise, 0) ** 5


def _anisotropic(
    isotropic: Isotropic, alpha_x: Doubles, alpha_y: Doubles, mu: Doubles, azimuth: Doubles
) -> Anisotropic:
    excess, ratio = alpha_x**2 - alpha_y**2, alpha_y / alpha_x
    alpha, along = np.sqrt(alpha_y**2 + excess / 2), excess * (1 - mu**2) * np.cos(azimuth) ** 2
    seen = np.sqrt(alpha_y**2 + along + excess / 2 * mu**2)
    z, p, w = mu / seen * alpha, along / seen**2, seen / alpha_x
    x, *variables = (2 * x - 1 for x in (mu / (mu + seen), z, p, w, np.sqrt(alpha_x), ratio))
    return Anisotropic(x, variables, 1 - ratio, seen, *isotropic(seen, alpha, mu))


def _widths(count: int) -> tuple[Doubles, Doubles]:
    alpha_x = np.maximum(_crowded(count), 2e-3)
    return alpha_x, np.maximum(alpha_x * _crowded(count), MIN_ALPHA)


def _corrections(isotropic: Isotropic) -> list[dict[str, Terms]]:
    """A short one for `eval`, and a long one for `albedo`."""
    alpha_x, alpha_y = _widths(20000)
    mu, azimuth = np.maximum(_crowded(20000), 1e-4), 0.5 * np.pi * _crowded(20000)
    loss, bias = _ggx(alpha_x, alpha_y, mu, azimuth)
    views = _anisotropic(isotropic, alpha_x, alpha_y, mu, azimuth)

    def pair(z: Doubles, error: Doubles, *sizes: tuple[int, int]) -> dict[str, Terms]:
        _, p, w, a, k = views.variables
        root, change = _root(loss, bias, error)
        scales = views.scale * views.loss, views.scale * views.seen
        more_loss = _polynomial([z, p, a, k], scales[0], loss - views.loss, error, sizes[0])
        return {
            "loss": {(i, j, 0, *rest): value for (i, j, *rest), value in more_loss.items()},
            "rise": _polynomial([z, p, w, a, k], scales[1], root - views.root, change, sizes[1]),
        }

    return [
        pair(views.variables[0], 5e-3 * np.clip(0.05 / mu, 1, 4), (5, 28), (4, 20)),
        pair(views.x, np.full_like(mu, 5e-4), (9, 200), (7, 260)),
    ]


def _cosines() -> tuple[Doubles, Doubles]:
    """Nodes and weights for a cosine-weighted mean, which resolve the narrowest lobe's horizon."""
    x, weights = np.polynomial.legendre.leggauss(48)
    mu = np.exp(7 * (x - 1))
    return mu, 14 * weights * mu**2


def _allowed(mean_loss: Doubles) -> Doubles:
    """A relative error in the mean counts by a view's loss, which is 0.1 for a mirror."""
    return 2e-4 * mean_loss / (0.1 + mean_loss)


def _means(isotropic: Isotropic, corrections: dict[str, Terms]) -> str:
    """Of the fits rather than of the lobes, so that the restored energy adds up."""
    r, (mu, weights) = np.geomspace(0.01, 1, 400) / 2 + np.linspace(0.005, 0.5, 400), _cosines()
    alpha, cosines = np.broadcast_arrays(r[:, None] ** 2, mu)
    loss, root = isotropic(alpha, alpha, cosines)
    loss, bias = loss @ weights, ((1 - loss) * np.maximum(root, 0) ** 5) @ weights
    start = {(k,): float(c) for k, c in enumerate(np.polynomial.polynomial.polypow([1, 3], 4))}
    mean_loss = _rational([(4,), (5,), (6,), (7,), (8,)], start, r[:, None], loss, _allowed(loss))
    mean_bias = _polynomial([r], 1 + 0 * r, bias, 1e-4 + 0 * r, (7, 8))

    alpha_x, alpha_y = _widths(500)
    azimuth = 0.5 * np.pi * np.sin((np.arange(24) + 0.5) * np.pi / 48)
    turn = np.cos((np.arange(24) + 0.5) * np.pi / 48)
    grid = np.broadcast_arrays(alpha_x[:, None, None], alpha_y[:, None, None], mu, azimuth[:, None])
    loss, bias = (
        x @ weights @ turn / turn.sum() for x in _anisotropic(isotropic, *grid).dfg(corrections)
    )
    r, scale = ((alpha_x**2 + alpha_y**2) / 2) ** 0.25, 1 - alpha_y / alpha_x
    variables = [r, alpha_y / alpha_x]
    base = mean_loss(r), evaluate(mean_bias, r)
    more_loss = _polynomial(variables, scale * base[0], loss - base[0], _allowed(loss), (8, 28))
    more_bias = _polynomial(variables, scale, bias - base[1], 2e-4 + 0 * r, (5, 12))
    return "\n".join(
        [
            function("mean_loss_numerator", mean_loss.numerator, ["r"]),
            function("mean_loss_denominator", mean_loss.denominator, ["r"]),
            function("mean_bias_fit", mean_bias, ["r"]),
            function("mean_loss_correction", more_loss, ["r", "k"]),
            function("mean_bias_correction", more_bias, ["r", "k"]),
        ]
    )


def _sheen_lambda(mu: Doubles, alpha: Doubles) -> Doubles:
    rough = np.array([21.5473, 3.82987, 0.19823, -1.97760, -4.32054])[:, None]
    smooth = np.array([25.3245, 3.32435, 0.16801, -1.27393, -4.85967])[:, None]
    a, b, c, d, e = rough + (smooth - rough) * (1 - alpha) ** 2
    fit, middle = (a / (1 + b * x**c) + d * x + e for x in (np.minimum(mu, 1 - mu), 0.5))
    return np.asarray(np.exp(np.where(mu < 0.5, fit, 2 * middle - fit)))


def _sheen() -> Terms:
    y, x = _crowded(6000), np.maximum(_crowded(6000), 3e-3)
    r = (0.01**0.25 + (1 - 0.01**0.25) * y) ** 4
    mu = 6 * r * x**2 / (1 + 6 * r - x**2)
    model = Material(0, specular=0, sheen_color=1, sheen_roughness=r, layering="gltf")
    albedo, scale = model.albedo(mu)[:, 0], mu * (3 + _sheen_lambda(mu, r**2))
    root = (albedo * scale) ** 0.125
    allowed = ((albedo + 7e-4 * np.maximum(albedo, 1)) * scale) ** 0.125 - root
    return _polynomial([2 * x - 1, 2 * y - 1], 1 + 0 * x, root, allowed, (13, 72))


def main() -> None:
    isotropic = _isotropic()
    short, long = _corrections(isotropic)
    quotients = {
        f"{name}_{part}": terms
        for name, quotient in isotropic._asdict().items()
        for part, terms in quotient._asdict().items()
    }
    sections = [
        "// Written by buildtools/albedo_fits.py.\n#pragma once\n",
        staged("ggx_fit", quotients, ["u"], ["a"]),
        staged("anisotropic_fit", short, ["z", "p", "w"], ["a", "k"]),
        *(
            function(f"long_anisotropic_{name}", long[name], ["x", "p", "w", "a", "k"])
            for name in long
        ),
        _means(isotropic, short),
        staged("sheen_fit", {"root": _sheen()}, ["x"], ["y"]),
    ]
    PATH.write_text("\n".join(sections), "utf-8")


if __name__ == "__main__":
    main()
