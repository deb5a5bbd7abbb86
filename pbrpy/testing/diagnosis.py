"""Why does a model not match its reference?"""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pbrpy._base.kernel import MIN_ALPHA
from pbrpy.models.model import Model
from pbrpy.testing.comparison import LOST_PRECISION_ADVICE, Comparison
from pbrpy.testing.finite import check_opposite
from pbrpy.testing.parts import Geometry, alpha_of
from pbrpy.testing.results import paragraphs
from pbrpy.testing.search import search
from pbrpy.testing.tolerance import DEFAULT_ATOL, DEFAULT_RTOL
from pbrpy.testing.trial import DEFAULT_MIN_COSINE


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """True if the model `matches`. It has no `causes` if nothing is amiss or nothing known fits."""

    matches: bool
    causes: tuple[str, ...]
    details: str

    def __bool__(self) -> bool:
        return self.matches

    def __repr__(self) -> str:
        verdict = "The model agrees with the reference" if self.matches else "The model differs"
        lead = ", but note: " if self.matches else ". Likely cause: "
        causes = lead + "; ".join(self.causes) if self.causes else ""
        return f"{verdict}{causes}.\n{textwrap.indent(self.details, '  ')}".rstrip()


def _clues(found: Comparison) -> Iterator[str]:
    """What the samples that differ have in common."""
    wrong = found.wrong
    geometry = Geometry.at(found.trial.directions.take(wrong).exact())
    roughness = getattr(found.trial.take(wrong).flatten(found.reference), "roughness", 1.0)
    if np.all(alpha_of(roughness) < MIN_ALPHA):
        yield "It differs only below roughness 0.01, where pbrpy holds α at 1e-4."
    if (cosine := np.minimum(geometry.n_dot_v, geometry.n_dot_l).max()) < 0.3:
        yield f"It differs only at grazing angles, with n·v or n·l under {cosine * 1.05:.2g}."
    if (tilt := np.degrees(np.arccos(min(geometry.n_dot_h.min(), 1)))) < 20:
        yield f"It differs only in the highlight, with h within {tilt * 1.05:.2g}° of n."
    channels = np.flatnonzero((found.excess > 1).any(0))
    if len(channels) < 3:
        yield f"It differs only in {' and '.join(('red', 'green', 'blue')[c] for c in channels)}."
    ratios = (found.actual / found.expected.values)[found.excess > 1]
    if (ratios := ratios[np.isfinite(ratios)]).size:
        low, middle, high = np.quantile(ratios, (0, 0.5, 1))
        yield f"Those samples are {low:.3g} to {high:.3g} times the reference, median {middle:.3g}."


def explain(found: Comparison) -> Diagnosis:
    if not found.wrong.any():
        lost = found.lost_precision()
        if not lost:
            return Diagnosis(True, (), "")
        return Diagnosis(True, (lost,), f"The formula is right. {LOST_PRECISION_ADVICE}")
    changes = search(found)
    causes = [change.cause for change in changes]
    details = list(dict.fromkeys(change.advice for change in changes))
    explained = np.zeros_like(found.wrong)
    for name, values in (("model", found.actual), ("reference", found.expected.values)):
        broken = ~np.isfinite(values).all(-1)
        explained |= broken
        if broken.any():
            at_peak = np.isinf(found.expected.cancellation[broken]).any(-1).all()
            if name == "model" and at_peak:
                causes.append("lost precision makes the highlight's peak NaN or infinite")
                details.append(LOST_PRECISION_ADVICE)
            else:
                causes.append(f"the {name} is NaN or infinite in {broken.sum():,} samples")
    if not changes and (found.wrong & ~explained).any():
        details += ["No option or known mistake fits, alone or in pairs.", *_clues(found)]
    return Diagnosis(False, tuple(causes), paragraphs(*details))


@np.errstate(all="ignore")
def diagnose(
    model: Model,
    reference: Model,
    *,
    rtol: float = DEFAULT_RTOL,
    atol: float = DEFAULT_ATOL,
    min_cosine: float = DEFAULT_MIN_COSINE,
    vary: bool = True,
    seed: int = 0,
    backend: str = "auto",
) -> Diagnosis:
    """Searches the reference's options and known mistakes for what makes it equal the model.

    It names a cause only if that accounts for the samples to the tolerance of `assert_matches`,
    whose keywords these are. Otherwise it says that nothing fits, and where the two differ.
    """
    found = Comparison.run(model, reference, rtol, atol, min_cosine, vary, seed, backend)
    diagnosis = explain(found)
    if (opposite := check_opposite(model, seed, backend)) is not None:
        advice = opposite.details.partition("\n")[0]
        causes = (*diagnosis.causes, "normalize(v + l) is NaN at l = −v")
        return replace(diagnosis, causes=causes, details=paragraphs(diagnosis.details, advice))
    return diagnosis
