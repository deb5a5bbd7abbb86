"""Fits a polynomial of few terms so that its largest error is small, and writes it as a shader."""

import itertools
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Doubles: TypeAlias = NDArray[np.float64]
Error: TypeAlias = Callable[[Doubles], Doubles]
Terms: TypeAlias = dict[tuple[int, ...], float]


class Problem(NamedTuple):
    """`error(scale × polynomial(variables))` should be 0, and is nearly so at `guess`."""

    about: str
    variables: Mapping[str, Doubles]
    scale: Doubles
    error: Error
    guess: Doubles
    degree: int
    count: int


def _improved(basis: Doubles, error: Error, weight: Doubles, x: Doubles) -> tuple[Doubles, Doubles]:
    """One step of Levenberg and Marquardt's method, and the Hessian."""
    before = error(basis @ x) * weight
    jacobian = basis * ((error(basis @ x + 1e-5) * weight - before) / 1e-5)[:, None]
    hessian = jacobian.T @ jacobian
    for damping in 10.0 ** np.arange(-9, 3):
        step = np.linalg.solve(hessian + damping * np.diag(np.diag(hessian)), jacobian.T @ before)
        if np.sum((error(basis @ (x - step)) * weight) ** 2) < before @ before:
            return x - step, hessian
    return x, hessian


def fit(problem: Problem) -> tuple[Terms, float]:
    """Drops the terms that matter least, then evens out the error as in Lawson's algorithm."""
    _, variables, scale, error, guess, degree, count = problem
    every = itertools.product(range(degree + 1), repeat=len(variables))
    powers = np.array([p for p in every if sum(p) <= degree])
    values = np.stack(list(variables.values()), -1)
    basis = np.stack([scale * np.prod(values**p, -1) for p in powers], -1)
    slope = np.maximum(np.abs(error(guess + 1e-4) - error(guess)) / 1e-4, 0.1)
    x = np.linalg.lstsq(basis * slope[:, None], guess * slope, rcond=1e-7)[0]
    weight = np.ones_like(scale)
    for _ in range(8):
        x, hessian = _improved(basis, error, weight, x)
    while len(x) > count:
        inverse = np.linalg.inv(hessian + 1e-11 * np.diag(np.diag(hessian)))
        kept = np.ones(len(x), bool)
        for _ in range(min(1 + len(x) // 10, len(x) - count)):
            least = np.flatnonzero(kept)[np.argmin(x[kept] ** 2 / np.diag(inverse)[kept])]
            column = inverse[:, least] / inverse[least, least]
            x, inverse = x - column * x[least], inverse - np.outer(column, inverse[least])
            kept[least] = False
        powers, basis = powers[kept], basis[:, kept]
        x, hessian = _improved(basis, error, weight, _improved(basis, error, weight, x[kept])[0])
    tried = []
    for _ in range(25):
        size = np.abs(error(basis @ x))
        tried.append((float(size.max()), x))
        weight *= (size / size.max() + 0.1) ** 0.3
        weight /= weight.max()
        x = _improved(basis, error, weight, x)[0]
    worst, x = min(tried, key=lambda pair: pair[0])
    return {tuple(p): float(f"{c:.6g}") for p, c in zip(powers.tolist(), x, strict=True)}, worst


def evaluate(terms: Terms, *variables: Doubles) -> Doubles:
    values = np.stack(variables, -1)
    return np.asarray(sum(c * np.prod(values ** np.array(p), -1) for p, c in terms.items()))


def horner(terms: Terms, names: list[str]) -> str:
    """Takes out, each time, the variable that most terms have."""
    if not any(map(any, terms)):
        return repr(*terms.values())
    k = int(np.argmax(np.count_nonzero(list(terms), axis=0)))
    inner = {(*p[:k], p[k] - 1, *p[k + 1 :]): c for p, c in terms.items() if p[k]}
    rest = {p: c for p, c in terms.items() if not p[k]}
    product = f"{names[k]} * " + ("({})" if len(inner) > 1 else "{}").format(horner(inner, names))
    return f"{horner(rest, names)} + {product}" if rest else product
