"""Says what a pdf lacks, when a shader's draws do not follow it.

Each candidate corrects the pdf, perhaps with a few fitted numbers. The simplest that accounts for
the draws at every view is the answer.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pbrpy.testing.pearson import Floats, Pdf, histogram
from pbrpy.testing.results import factor

_MISFIT = 1.6  # the most that chi-square may be for each bin
_QUADRATURE_ERROR = 0.005


class Draws:
    """The directions that a sampler drew for one view, beside its pdf at points in their bins."""

    def __init__(self, v: Floats, l: Floats, pdf: Pdf) -> None:
        above = l[np.isfinite(l).all(-1) & (l[:, 2] > 0)]
        self.counts, nodes, solid_angles = histogram(above, v)
        h = nodes + v
        h /= np.linalg.norm(h, axis=-1, keepdims=True)
        self.n_v, self.n_l, self.n_h, self.v_h = v[2], nodes[..., 2], h[..., 2], h @ v
        self.sin_h, self.sin_l = (np.hypot(d[..., 0], d[..., 1]) for d in (h, nodes))
        self.pdf = np.reshape(pdf(nodes.reshape(-1, 3)), self.n_l.shape).astype(np.float64)
        self.cosine = self.n_l / np.pi
        self._weights = len(l) * solid_angles

    def expected(self, density: Floats | float) -> Floats:
        return np.asarray((density * self._weights).sum(-1))


_Correction = Callable[[Draws], Floats]
_JACOBIAN = "the Jacobian from h to l, 1 / (4 v·h)"
_CORRECTIONS: dict[str, _Correction] = {
    f"lacks {_JACOBIAN}": lambda d: 1 / (4 * d.v_h),
    f"lacks the v·h of {_JACOBIAN}": lambda d: 1 / d.v_h,
    f"has one too many of {_JACOBIAN}": lambda d: 4 * d.v_h,
    f"has n·v for v·h in {_JACOBIAN}": lambda d: d.n_v / d.v_h,
    f"has n·l for v·h in {_JACOBIAN}": lambda d: d.n_l / d.v_h,
    f"has n·h for v·h in {_JACOBIAN}": lambda d: d.n_h / d.v_h,
    f"lacks the cosine n·h and {_JACOBIAN}": lambda d: d.n_h / (4 * d.v_h),
    "lacks the cosine n·h: half vectors are drawn by D × n·h": lambda d: d.n_h,
    "has a cosine n·h too many": lambda d: 1 / d.n_h,
    "lacks the cosine n·l": lambda d: d.n_l,
    "has a cosine n·l too many": lambda d: 1 / d.n_l,
    "lacks a division by the cosine n·v": lambda d: np.full_like(d.n_l, 1 / d.n_v),
    "has the sin θ of h's spherical coordinates, and so is not per solid angle": (
        lambda d: 1 / d.sin_h
    ),
    "has the sin θ of l's spherical coordinates, and so is not per solid angle": (
        lambda d: 1 / d.sin_l
    ),
}
# These hold up to G₁(v) / n·v, which differs from view to view.
_OTHER_NORMALS: dict[str, _Correction] = {
    "is that of all normals, but visible normals are drawn": lambda d: d.v_h / d.n_h,
    "is that of visible normals, but all normals are drawn": lambda d: d.n_h / d.v_h,
}


def _fit(
    views: Sequence[Draws],
    fixed: _Correction | None,
    shared: Sequence[_Correction] = (),
    apart: Sequence[_Correction] = (),
) -> tuple[float, Floats]:
    """The misfit of `fixed` plus multiples of the others, and the multiples of the `shared`.

    Those of the densities in `apart` may differ from view to view.
    """
    counts = np.concatenate([d.counts for d in views])
    known = np.concatenate([d.expected(fixed(d) if fixed else 0.0) for d in views])
    columns = [np.concatenate([d.expected(term(d)) for d in views]) for term in shared]
    columns += [
        np.concatenate([d.expected(term(d)) * (d is only) for d in views])
        for term in apart
        for only in views
    ]
    terms = np.reshape(columns, (len(columns), len(counts))).T
    if not (np.isfinite(known).all() and np.isfinite(terms).all()):
        return np.inf, np.zeros(len(shared))
    spread = np.sqrt(counts + 1 + (_QUADRATURE_ERROR * counts) ** 2)
    multiples = np.linalg.lstsq(terms / spread[:, None], (counts - known) / spread)[0]
    predicted = known + terms @ multiples
    used = np.maximum(counts, np.abs(predicted)) >= 20
    misfit = np.sum(((counts - predicted) / spread)[used] ** 2) / max(used.sum(), 1)
    return float(misfit) if used.any() else np.inf, multiples[: len(shared)]


def _too(scale: float) -> str:
    """For a pdf that must be multiplied by `scale`, which is a noisy estimate."""
    scale = abs(scale) or 1e-30
    named = (x**power for x in (2, 4, np.pi, 2 * np.pi, 4 * np.pi) for power in (1, -1))
    scale = next((x for x in named if abs(scale / x - 1) < 0.02), scale)
    return f"too {'small' if scale > 1 else 'large'} by {factor(scale)}"


class _Candidate(NamedTuple):
    fitted: int  # how many numbers, as a measure of how much it could explain away
    misfit: float
    text: str


def _candidates(views: Sequence[Draws]) -> Iterator[_Candidate]:
    def pdf(d: Draws) -> Floats:
        return d.pdf

    def cosine(d: Draws) -> Floats:
        return d.cosine

    misfit, (scale,) = _fit(views, None, [pdf])
    hint = f", as if it lacked the 4 of {_JACOBIAN}" * bool(abs(4 * scale - 1) < 0.02)
    yield _Candidate(1, misfit, f"the pdf is not normalised: it is {_too(scale)}{hint}")
    for text, k in (_CORRECTIONS | _OTHER_NORMALS).items():

        def corrected(d: Draws, k: _Correction = k) -> Floats:
            return k(d) * d.pdf

        def spared(d: Draws, k: _Correction = k) -> Floats:
            return (1 - k(d)) * d.cosine

        if text in _OTHER_NORMALS:
            yield _Candidate(2, _fit(views, None, apart=[corrected])[0], f"the pdf {text}")
            continue
        yield _Candidate(0, _fit(views, corrected)[0], f"the pdf {text}")
        misfit = _fit(views, corrected, apart=[spared])[0]
        yield _Candidate(2, misfit, f"the specular part of the pdf {text}")
        misfit, (scale,) = _fit(views, None, [corrected])
        yield _Candidate(3, misfit, f"the pdf {text}, and is then {_too(scale)}")
    misfit = _fit(views, pdf, apart=[lambda d: d.cosine - 1 / np.pi])[0]
    yield _Candidate(2, misfit, "the diffuse part of the pdf lacks the cosine n·l")
    misfit = _fit(views, pdf, apart=[cosine])[0]
    yield _Candidate(
        2, misfit, "the diffuse part of the pdf is not normalised, or is weighted wrongly"
    )
    misfit = _fit(views, None, apart=[pdf, cosine])[0]
    text = "the pdf's lobes are not normalised, or not weighted by their chances of being drawn"
    yield _Candidate(4, misfit, text)


def explain(views: Sequence[Draws]) -> str:
    """The fault in a few words, or nothing if no candidate fits."""
    candidates = list(_candidates(views))
    best = min(candidate.misfit for candidate in candidates)
    fitting = [c for c in candidates if c.misfit < min(_MISFIT, best + 0.2)]
    return min(fitting).text if fitting else ""
