"""How far float32 may stray, measured sample by sample on the function that it should compute."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import FloatArray
from pbrpy.testing.inputs import Directions, dot, half_vector, reflect, unit

Evaluate = Callable[[Directions], FloatArray]

# What normalising a float32 vector and taking a few products with it can rotate it by, in radians.
_ROUNDING_ANGLE = 4 * float(np.finfo(np.float32).eps)
# What the same can add to (n·h)².
_SQUARED_COSINE = 12 * float(np.finfo(np.float32).eps)

# Enough to reach most of the 180 cells that meet where a MERL table's φd is undefined.
_JITTERS = 256
_ROWS_AT_ONCE = 256

DEFAULT_RTOL = 1e-3
DEFAULT_ATOL = 1e-6


class Expected(NamedTuple):
    """Values, and two absolute errors for each."""

    values: FloatArray
    rounding: FloatArray
    """What even the best float32 formula may make of rounded directions."""
    cancellation: FloatArray
    """What a formula may add by taking 1 − (n·h)² from a rounded n·h."""

    def allowed(self, rtol: float = DEFAULT_RTOL, atol: float = DEFAULT_ATOL) -> FloatArray:
        return atol + rtol * np.abs(self.values) + self.rounding

    def excess(
        self, actual: FloatArray, rtol: float = DEFAULT_RTOL, atol: float = DEFAULT_ATOL
    ) -> FloatArray:
        """Each error as a multiple of the most that float32 can explain."""
        return ratio(actual - self.values, self.allowed(rtol, atol) + self.cancellation)

    def refracted(self, probes: Directions) -> "Expected":
        """Adds the cancellation of a refraction's squared cosines, as near the critical angle.

        If f changes over an angle a, rounding changes it by ε / a, and cancellation by ε / a².
        """
        squared = self.rounding**2 / (8 * _ROUNDING_ANGLE * (np.abs(self.values) + 1e-300))
        return self._replace(cancellation=self.cancellation + _crosses(probes) * squared)


def ratio(error: FloatArray, allowed: FloatArray) -> FloatArray:
    """Infinite for a NaN."""
    excess = np.where(error == 0, 0, np.abs(error) / allowed)
    return np.where(np.isnan(excess), np.inf, excess)


def _crosses(probes: Directions) -> NDArray[np.bool_]:
    return dot(probes.n, probes.v) * dot(probes.n, probes.l) < 0


def _with_normal(probes: Directions, n: FloatArray) -> Directions:
    """Keeps h as it is, so a light across the surface moves with the mirror that it is seen in."""
    through = reflect(reflect(probes.l, probes.n), n)
    return probes._replace(n=n, l=np.where(_crosses(probes), through, probes.l))


def _perturbed(probes: Directions, angle: float) -> Iterator[Directions]:
    n, v, l, tangent = probes
    bitangent = np.cross(n, tangent)
    # v + l is short at grazing angles, so its rounding rotates h further. Tilting n does the same.
    tilt = angle / np.maximum(dot(v, half_vector(probes)), 1e-3)
    yield _with_normal(probes, unit(n + tilt * tangent))
    yield _with_normal(probes, unit(n + tilt * bitangent))
    # There v·h and l·h also part, as far as the lengths of v and l do.
    closer = tilt / 4 * half_vector(probes)
    yield probes._replace(v=unit(v + closer), l=unit(l + closer))
    yield probes._replace(v=unit(v + angle * n))
    yield probes._replace(l=unit(l + angle * n))
    yield probes._replace(tangent=unit(tangent + angle * bitangent))


def _with_other_n_dot_h(probes: Directions) -> Iterator[Directions]:
    h = half_vector(probes)
    h *= np.sign(dot(probes.n, h))
    aside = probes.n - dot(probes.n, h) * h
    toward = unit(aside + 1e-12 * np.cross(probes.n, probes.tangent))
    for change in (_SQUARED_COSINE, -_SQUARED_COSINE):
        sine2 = np.clip(dot(aside, aside) + change, 0, 1)
        yield _with_normal(probes, np.sqrt(1 - sine2) * h + np.sqrt(sine2) * toward)


def measure(evaluate: Evaluate, probes: Directions) -> Expected:
    """Evaluates in float64 at the probes, and again wherever float32 rounding could move them."""
    probes = probes.exact()
    values = evaluate(probes)

    def changes(moved: Iterator[Directions]) -> FloatArray:
        return np.nan_to_num(np.abs([evaluate(each) - values for each in moved]), nan=np.inf)

    change = changes(_with_other_n_dot_h(probes)).max(0)
    # A rounded n·h can pass 1, which no direction does, and there D's denominator can reach 0.
    headroom = np.maximum(1 - 1.5 * change / np.maximum(np.abs(values), DEFAULT_ATOL), 0)
    # Both ways, because a table's cell may end on either side.
    rounding = np.maximum(
        changes(_perturbed(probes, _ROUNDING_ANGLE)), changes(_perturbed(probes, -_ROUNDING_ANGLE))
    )
    return Expected(values, rounding.sum(0), change / headroom)


def float32_spread(
    evaluate: Evaluate, probes: Directions, gain: FloatArray | float = 1.0
) -> FloatArray:
    """The range of float32 results over random roundings of the directions, each `gain` as large.

    A table needs this in place of `measure`: its cells end along every axis, and its lookup rounds
    coordinates of its own, which no change of a float64 direction shows.
    """
    n, v, l, _ = exact = probes.exact()
    # A cosine near 1 holds few digits of its angle.
    sine2 = 1 - np.minimum(dot(n, v), dot(n, l)) ** 2
    gain = gain / np.sqrt(np.maximum(sine2, _ROUNDING_ANGLE))
    noise = (
        np.random.default_rng(0).uniform(-_ROUNDING_ANGLE, _ROUNDING_ANGLE, (4, _JITTERS, 1, 3))
        * gain
    )
    moved = (np.float32(d + shift) for d, shift in zip(exact, noise, strict=True))
    return np.asarray(np.ptp(evaluate(Directions(*map(np.asarray, moved))), axis=0))


def table_rounding(
    error: FloatArray, allowed: FloatArray, spread_of: Callable[[Any], FloatArray]
) -> FloatArray:
    """What to add to `allowed` for a table, given the `float32_spread` of any rows.

    That is costly, so the worst rows go first, and the search ends at one that is really wrong.
    """
    excess = ratio(error, allowed).max(-1)
    rows = np.argsort(-excess)[: np.count_nonzero(excess > 1)]
    rounding = np.zeros(error.shape)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        rounding[some] = 2 * spread_of(some)
        if ratio(error[some], allowed[some] + rounding[some]).max() > 1:
            break
    return rounding
