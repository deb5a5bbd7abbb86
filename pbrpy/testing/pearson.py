"""Pearson's test of a sampler of directions against its pdf, on the whole sphere.

Directions are binned by their half vector h with the view, so a highlight sits at the pole whatever
the view. The coordinates are h's azimuth from the view's, and its `tilt`: its angle from the normal
as a fraction of the angle that reflects the view to the horizon. Directions across the surface are
mirrored, and have bins of their own around the peak of the transmitted light.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Sampler = Callable[[Floats], Sequence[Any]]
Pdf = Callable[[Floats], ArrayLike]

# Five rings a decade, from a tenth of the narrowest lobe, then even rings out to the horizon.
_TILTS = np.concatenate([[0], np.geomspace(1e-5, 0.16, 22), np.linspace(0.16, 1, 13)[1:]])
_AZIMUTHS = np.linspace(-np.pi, np.pi, 17)
_BINS = (2, len(_TILTS) - 1, len(_AZIMUTHS) - 1)  # the first axis: on the eye's side, or across

_MIN_EXPECTED = 5  # Cochran's rule: Pearson's statistic is not chi-square in emptier bins
_MAX_SAMPLES = 10**7
_PILOT = 2048  # draws in which to look for the peak of transmitted light
_MAX_SPLITS, _MAX_CELLS = 32, 1 << 15  # bounds the work on a pdf too rough to converge
_CELL_ERROR = 1e-3  # of the standard deviation of a cell's count
_INTEGRAL_ERROR = 2e-4


@dataclass(frozen=True)
class Bin:
    """How many samples fell in a region, and how many the pdf predicts there."""

    region: str
    observed: int
    expected: float

    def __str__(self) -> str:
        return f"{self.observed} samples for {self.expected:.1f} expected, {self.region}"


@dataclass(frozen=True)
class ChiSquare:
    """`p_value` is the chance that a sampler true to the pdf would fit this badly, or worse."""

    p_value: float
    statistic: float
    degrees_of_freedom: int
    pdf_integral: float
    worst: Bin

    def __str__(self) -> str:
        return (
            f"p = {self.p_value:.3g} (chi-square {self.statistic:.1f}, {self.degrees_of_freedom} "
            f"degrees of freedom); the pdf integrates to {self.pdf_integral:.4f}; "
            f"the worst bin has {self.worst}"
        )


class _Chart:
    """Maps directions to (across, tilt, azimuth) and back, for one view."""

    def __init__(self, v: Floats, through: Floats) -> None:
        """The far side is charted for the view from which `through` is straight on."""
        self.side = math.copysign(1, v[2])
        self.views = np.array([v, -through]) * (1, 1, self.side)
        self.views /= np.linalg.norm(self.views, axis=-1, keepdims=True)
        self.headings = np.arctan2(self.views[:, 1], self.views[:, 0])

    @staticmethod
    def horizon(v: Floats, azimuth: Floats) -> Floats:
        along = np.hypot(v[..., 0], v[..., 1]) * np.cos(azimuth)
        return np.asarray(np.pi / 4 + np.arctan2(along, v[..., 2]) / 2)

    def directions(self, across: Floats, tilt: Floats, azimuth: Floats) -> tuple[Floats, Floats]:
        """Also gives the solid angle per unit of tilt and azimuth."""
        index = across.astype(np.intp)
        v = self.views[index]
        horizon, phi = self.horizon(v, azimuth), azimuth + self.headings[index]
        sin, cos = np.sin(tilt * horizon), np.cos(tilt * horizon)
        h = np.stack([sin * np.cos(phi), sin * np.sin(phi), cos], axis=-1)
        v_dot_h = np.einsum("...i,...i", h, v)
        l = 2 * v_dot_h[..., None] * h - v
        l[..., 2] *= self.side * (1 - 2 * across)
        return l, 4 * v_dot_h * sin * horizon

    def count(self, l: Floats) -> Floats:
        x, y, z = (l / np.linalg.norm(l, axis=-1, keepdims=True)).T
        across = (z * self.side < 0).astype(np.intp)
        v = self.views[across]
        hx, hy, hz = x + v[:, 0], y + v[:, 1], np.abs(z) + v[:, 2]
        azimuth = (np.arctan2(hy, hx) - self.headings[across] + np.pi) % (2 * np.pi) - np.pi
        tilt = np.arctan2(np.hypot(hx, hy), hz) / self.horizon(v, azimuth)
        ring, sector = np.digitize(tilt, _TILTS[1:-1]), np.digitize(azimuth, _AZIMUTHS[1:-1])
        index = np.ravel_multi_index((across, ring, sector), _BINS)
        return np.bincount(index, minlength=math.prod(_BINS)).astype(np.float64)

    def describe(self, index: int) -> str:
        across, ring, sector = np.unravel_index(index, _BINS)
        tilt, azimuth = _TILTS[ring : ring + 2].mean(), _AZIMUTHS[sector : sector + 2].mean()
        x, y, z = self.directions(*np.array([across, tilt, azimuth], np.float64))[0]
        return f"around l = ({x:.5f}, {y:.5f}, {z:.5f})"


def _checked(pdf: Pdf, l: Floats) -> Floats:
    values = np.asarray(pdf(l), np.float64)
    if values.shape != (len(l),):
        raise ValueError(f"pdf gave shape {values.shape} for {len(l)} directions")
    bad = np.flatnonzero(~np.isfinite(values) | (values < 0))
    if bad.size:
        raise ValueError(f"pdf is {values[bad[0]]} at l = {l[bad[0]].tolist()}")
    return values


def _gauss(pdf: Pdf, chart: _Chart, cells: Floats) -> Floats:
    """The pdf's integral over each cell: (across, tilt, azimuth, half of each extent)."""
    nodes, weights = np.polynomial.legendre.leggauss(3)
    across, tilt, azimuth, half_tilt, half_azimuth = np.moveaxis(cells, -1, 0)[..., None, None]
    l, area = chart.directions(
        *np.broadcast_arrays(
            across, tilt + half_tilt * nodes[:, None], azimuth + half_azimuth * nodes
        )
    )
    values = _checked(pdf, l.reshape(-1, 3))
    return np.asarray(
        (values.reshape(area.shape) * area * half_tilt * half_azimuth) @ weights @ weights
    )


def _halves(cells: Floats) -> Floats:
    """(2, 2, cells, 5): each cell cut across its tilt, and across its azimuth."""
    halves = np.tile(cells, (2, 2, 1, 1))
    for axis, cut in enumerate(halves):
        cut[..., 3 + axis] /= 2
        cut[..., 1 + axis] += np.array([[-1], [1]]) * cut[..., 3 + axis]
    return halves


def _probabilities(pdf: Pdf, chart: _Chart, samples: int) -> Floats:
    """The pdf's integral over each bin. Cells are halved until that no longer changes it."""
    across, ring, sector = np.indices(_BINS).reshape(3, -1)
    half_tilt, half_azimuth = np.diff(_TILTS)[ring] / 2, np.diff(_AZIMUTHS)[sector] / 2
    centres = _TILTS[ring] + half_tilt, _AZIMUTHS[sector] + half_azimuth
    cells = np.stack([across, *centres, half_tilt, half_azimuth], axis=-1)
    owners, estimates = np.arange(len(cells)), _gauss(pdf, chart, cells)
    totals = estimates.copy()
    for _ in range(_MAX_SPLITS):
        halves = _halves(cells)
        parts = _gauss(pdf, chart, halves)
        changes = parts.sum(axis=1) - estimates
        axis, each = np.argmax(np.abs(changes), axis=0), np.arange(len(cells))
        np.add.at(totals, owners, changes[axis, each])
        allowed = _CELL_ERROR * np.sqrt(1 + samples * estimates) / samples
        rough = np.flatnonzero(np.abs(changes[axis, each]) > allowed)
        if not 0 < 2 * rough.size <= _MAX_CELLS:
            break
        cells = halves[axis[rough], :, rough].reshape(-1, 5)
        owners, estimates = np.repeat(owners[rough], 2), parts[axis[rough], :, rough].ravel()
    return np.maximum(totals, 0)


def _draw(sample: Sampler, samples: int, seed: int) -> Floats:
    """The directions that are not lost."""
    # Multiples of 2^-24 stay below 1 in a float32 sampler.
    u = np.random.default_rng(seed).random((samples, 3), np.float32).astype(np.float64)
    l, drawn_pdf = (np.asarray(part, np.float64) for part in sample(u)[:2])
    if l.shape != (samples, 3) or drawn_pdf.shape != (samples,):
        raise ValueError(f"sample gave shapes {l.shape} and {drawn_pdf.shape} for u of {u.shape}")
    kept = drawn_pdf != 0
    valid = (drawn_pdf > 0) & np.isfinite(l).all(axis=-1) & l.any(axis=-1)
    bad = np.flatnonzero(kept & ~valid)
    if bad.size:
        at = bad[0]
        raise ValueError(
            f"sample gave l = {l[at].tolist()}, pdf {drawn_pdf[at]} at u = {u[at].tolist()}"
        )
    return np.asarray(l[kept])


def _transmitted_peak(l: Floats, pdf: Pdf, v: Floats) -> Floats:
    """Straight through from the view, unless the pdf is far higher at one of these draws."""
    candidates = np.concatenate([[-v], l[l[:, 2] * v[2] < 0]])
    density = _checked(pdf, candidates / np.linalg.norm(candidates, axis=-1, keepdims=True))
    return np.asarray(candidates[np.argmax(density) if density.max() > 4 * density[0] else 0])


def histogram(l: Floats, v: Floats) -> tuple[Floats, Floats, Floats]:
    """For each bin on `v`'s side: how many of `l` it has, 64 points, and their solid angles."""
    chart, (nodes, weights) = _Chart(v, -v), np.polynomial.legendre.leggauss(8)
    (tilt, down), (azimuth, across) = (
        (edges[:-1, None] + half * (nodes + 1), half * weights)
        for edges in (_TILTS, _AZIMUTHS)
        for half in [np.diff(edges)[:, None] / 2]
    )
    grid = np.broadcast_arrays(0.0, tilt[:, None, :, None], azimuth[:, None])
    points, area = chart.directions(*grid)
    area = (area * down[:, None, :, None] * across[:, None]).reshape(-1, 64)
    return chart.count(l)[: len(area)], points.reshape(-1, 64, 3), area


def _survival(statistic: float, degrees: int) -> float:
    """P(chi-square > statistic), by Abramowitz and Stegun 26.4.4 and 26.4.5."""
    x = statistic / 2
    if x == 0:
        return 1.0
    powers = (degrees % 2 / 2 + j for j in range(degrees // 2))
    series = sum(math.exp(a * math.log(x) - x - math.lgamma(a + 1)) for a in powers)
    return min(series + degrees % 2 * math.erfc(math.sqrt(x)), 1.0)


def chi_square(
    sample: Sampler, pdf: Pdf, v: ArrayLike, *, samples: int = 200_000, seed: int = 0
) -> ChiSquare:
    """Tests whether `sample` draws directions according to `pdf`, where the normal is +Z.

    `sample` maps u of shape (N, 3) to (l, pdf, ...), as a model's does. Its own pdf only marks, by
    0, a sample as lost; lost samples are held to what the integral of `pdf` lacks of 1. `pdf` maps
    directions (N, 3) to (N,) values per solid angle. The bins are finest around the reflection
    of `v`, which may be on either side, and around the peak of the transmitted light. A NaN or a
    negative pdf is a ValueError.
    """
    if not 1000 <= samples <= _MAX_SAMPLES:
        raise ValueError(f"samples must be from 1000 to {_MAX_SAMPLES}, not {samples}")
    view = np.asarray(v, np.float64)
    if view.shape != (3,) or not np.isfinite(view).all() or view[2] == 0:
        raise ValueError(f"v must be one direction above the surface or below it, not {v!r}")
    drawn = _draw(sample, samples, seed)
    chart = _Chart(view, _transmitted_peak(drawn[:_PILOT], pdf, view))
    counts = chart.count(drawn)
    predicted = samples * _probabilities(pdf, chart, samples)

    order = np.argsort(predicted)
    # The pool takes every sparse bin, and more until it is not sparse itself.
    sparse = predicted[order] < _MIN_EXPECTED
    pooled = max(sparse.sum(), np.searchsorted(np.cumsum(predicted[order]), _MIN_EXPECTED) + 1)
    pool, single = order[:pooled], order[pooled:]
    observed, expected = (
        np.append(values[single], [values[pool].sum(), samples - values.sum()])
        for values in (counts, predicted)
    )
    deviations = np.abs(observed - expected)
    # The lost bin can be empty, yet it inherits the error of every other bin's integral.
    deviations[-1] = max(deviations[-1] - _INTEGRAL_ERROR * samples, 0)
    terms = deviations**2 / np.maximum(expected, _MIN_EXPECTED)

    worst, statistic, degrees = int(np.argmax(terms)), float(terms.sum()), len(terms) - 1
    if worst < len(single):
        region = chart.describe(single[worst])
    else:
        region = ("where the pdf is near 0", "lost")[worst - len(single)]
    return ChiSquare(
        p_value=_survival(statistic, degrees),
        statistic=statistic,
        degrees_of_freedom=degrees,
        pdf_integral=float(predicted.sum()) / samples,
        worst=Bin(region, int(observed[worst]), float(expected[worst])),
    )
