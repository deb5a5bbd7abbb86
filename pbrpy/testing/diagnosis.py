"""Why does a model not match its reference?"""

import textwrap
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pbrpy._base.kernel import MIN_ALPHA
from pbrpy.models.model import Model
from pbrpy.models.stacks import name_of
from pbrpy.testing.approximations import checked_names
from pbrpy.testing.changes import Change
from pbrpy.testing.comparison import LOST_PRECISION_ADVICE, Comparison
from pbrpy.testing.faults import Fault, Place
from pbrpy.testing.finite import check_opposite
from pbrpy.testing.inputs import local, unit
from pbrpy.testing.location import locate
from pbrpy.testing.parts import role_of
from pbrpy.testing.probes import Bench
from pbrpy.testing.results import paragraphs
from pbrpy.testing.search import accepting, clamp_of_peak, search
from pbrpy.testing.tolerance import DEFAULT_ATOL, DEFAULT_RTOL
from pbrpy.testing.trial import DEFAULT_MIN_COSINE

_FRAME = Place("", "frame")


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """True if the model `matches`. `faults` says where it differs, and `causes` why, if known.

    `approximations` has the names, for `accept`, of the causes that engines have on purpose.
    """

    matches: bool
    causes: tuple[str, ...]
    details: str
    faults: tuple[Fault, ...] = ()
    approximations: tuple[str, ...] = ()
    headline: str = ""

    def __bool__(self) -> bool:
        return self.matches

    def __repr__(self) -> str:
        return f"The model {self.headline}.\n{textwrap.indent(self.details, '  ')}".rstrip()


def _clues(found: Comparison) -> Iterator[str]:
    """What the samples that differ have in common."""
    trial = found.trial.take(found.wrong)
    v, l = local(trial.directions.exact())
    roughness = role_of(trial.flatten(found.reference), "roughness")
    if name_of(found.reference, "roughness") and np.all(roughness**2 < MIN_ALPHA):
        yield "It differs only below roughness 0.01, where pbrpy holds α at 1e-4."
    if (cosine := np.minimum(v, np.abs(l))[:, 2].max()) < 0.3:
        yield f"It differs only at grazing angles, with n·v or n·l under {cosine * 1.05:.2g}."
    if (tilt := np.degrees(np.arccos(min(unit(v + l)[:, 2].min(), 1)))) < 20:
        yield f"It differs only in the highlight, with h within {tilt * 1.05:.2g}° of n."
    channels = np.flatnonzero((found.excess > 1).any(0))
    if len(channels) < 3:
        yield f"It differs only in {' and '.join(('red', 'green', 'blue')[c] for c in channels)}."
    ratios = (found.actual / found.expected.values)[found.excess > 1]
    if (ratios := ratios[np.isfinite(ratios)]).size:
        low, middle, high = np.quantile(ratios, (0, 0.5, 1))
        yield f"Those samples are {low:.3g} to {high:.3g} times the reference, median {middle:.3g}."


def _broken(found: Comparison) -> Iterator[tuple[str, str]]:
    """A cause and its advice, for each side that is not finite."""
    for name, values in (("model", found.actual), ("reference", found.expected.values)):
        if (broken := ~np.isfinite(values).all(-1)).any():
            if name == "model" and np.isinf(found.expected.cancellation[broken]).any(-1).all():
                cause = "lost precision makes the highlight's peak NaN or infinite"
                yield cause, LOST_PRECISION_ADVICE
            else:
                yield f"the {name} is NaN or infinite in {broken.sum():,} samples", ""


def _agreed(faults: Sequence[Fault], changes: Sequence[Change]) -> list[Fault]:
    """A known cause accounts for every sample, so it has the last word on the places."""
    located = {fault.place: fault for fault in faults}
    places = dict.fromkeys(change.place for change in changes if any(change.place))
    return [located.get(place, Fault(*place)) for place in places] or list(faults)


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def _headline(faults: Sequence[Fault], changes: Sequence[Change], broken: Sequence[str]) -> str:
    if changes:
        places = _listed([str(fault.place) for fault in faults if any(fault.place)])
        where = f" in {places}" * bool(places)
        is_meant = not broken and all(change.name for change in changes)
        lead = ", only by known approximations" if is_meant else ". Likely cause"
        return f"differs{where}{lead}: {'; '.join([*(c.cause for c in changes), *broken])}"
    where = "; and".join(
        f" in {f.place}" * any(f.place) + f": {f.cause or f.summary}" for f in faults
    )
    lead = ". Also, " if faults else ". Likely cause: "
    return f"differs{where}" + (lead + "; ".join(broken)) * bool(broken)


def _matching(found: Comparison) -> Diagnosis:
    names = tuple(dict.fromkeys(change.name for change in found.accepted))
    headline = "agrees with the reference" + f", given {_listed(names)}" * bool(names)
    if lost := found.lost_precision():
        if clamp := clamp_of_peak(found):
            noted = f"{headline}, but note: {clamp.cause}"
            return Diagnosis(True, (clamp.cause,), clamp.advice, (), (*names, clamp.name), noted)
        advice = f"The formula is right. {LOST_PRECISION_ADVICE}"
        return Diagnosis(True, (lost,), advice, (), names, f"{headline}, but note: {lost}")
    return Diagnosis(True, (), "", (), names, headline)


def _examined(bench: Bench) -> tuple[list[Fault], Sequence[Change]]:
    faults = locate(bench)
    places = [fault.place for fault in faults]
    if places[:1] == [_FRAME]:  # Whatever else is wrong follows from it.
        return faults, ()
    changes = search(bench, faults)
    # Only the probes, which vary the colours too, can tell whether a factor is constant.
    if len(changes) == 1 and changes[0].topic.startswith("scale") and faults and faults[0].term:
        return faults, changes if changes[0].place in places else ()
    return faults, changes


def explain(found: Comparison) -> Diagnosis:
    if not found.wrong.any():
        return _matching(found)
    broken = dict(_broken(found))
    differs = (found.wrong & np.isfinite(found.actual + found.expected.values).all(-1)).any()
    faults, changes = _examined(Bench(found)) if differs else ([], ())
    if faults and faults[0].place == _FRAME:
        return Diagnosis(False, (), faults[0].evidence, (faults[0],), (), _headline(faults, (), ()))
    details = [change.advice for change in changes]
    if changes:
        faults = _agreed(faults, changes)
        details += [f"In {fault.place}, {fault.summary}." for fault in faults if fault.curve]
    elif differs:
        details += [f"{fault.evidence}\n{fault.table()}".strip() for fault in faults]
        details += ["No option or known mistake fits all of the samples.", *_clues(found)]
    new = [change.name for change in changes] or [fault.approximation for fault in faults]
    names = tuple(filter(None, dict.fromkeys([*(change.name for change in found.accepted), *new])))
    if any(new):
        details.append(f"To allow what is meant, pass accept={list(names)!r}.")
    return Diagnosis(
        False,
        (*filter(None, (each.cause for each in changes or faults)), *broken),
        paragraphs(*dict.fromkeys([*details, *broken.values()])),
        tuple(faults),
        names,
        _headline(faults, changes, list(broken)),
    )


@np.errstate(all="ignore")
def diagnose(
    model: Model,
    reference: Model,
    *,
    accept: str | Collection[str] = (),
    rtol: float = DEFAULT_RTOL,
    atol: float = DEFAULT_ATOL,
    min_cosine: float = DEFAULT_MIN_COSINE,
    vary: bool = True,
    seed: int = 0,
    backend: str = "auto",
) -> Diagnosis:
    """Finds the lobe and the term in which the model differs from the reference, and the cause.

    It names a cause only if that accounts for the samples to the tolerance of `assert_matches`,
    whose keywords these are. Otherwise it says how the term differs, and over which angles.
    """
    names = checked_names(accept)
    found = Comparison.run(model, reference, rtol, atol, min_cosine, vary, seed, backend)
    diagnosis = explain(accepting(found, names))
    if (opposite := check_opposite(model, seed, backend)) is None:
        return diagnosis
    cause, advice = "normalize(v + l) is NaN at l = −v", opposite.details.partition("\n")[0]
    if not diagnosis.matches:  # No sample that was compared has l = −v.
        details = paragraphs(diagnosis.details, f"Apart from that, {cause}. {advice}")
        return replace(diagnosis, details=details)
    return replace(
        diagnosis,
        causes=(*diagnosis.causes, cause),
        details=paragraphs(diagnosis.details, advice),
        headline=diagnosis.headline + ("; " if diagnosis.causes else ", but note: ") + cause,
    )
