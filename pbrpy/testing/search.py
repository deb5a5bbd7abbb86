"""Finds the fewest known changes that turn the reference into the model.

Every change is scored on a few hundred samples, and the best sets grow by one more. A set is an
answer only once it meets the check's own tolerance, measured anew for it.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import FloatArray
from pbrpy._base.kernel import MIN_ALPHA
from pbrpy.testing.approximations import APPROXIMATIONS
from pbrpy.testing.changes import Change, Unknown, changed, changed_parts
from pbrpy.testing.comparison import Comparison
from pbrpy.testing.compensation import COMPENSATION
from pbrpy.testing.faults import Fault, Place
from pbrpy.testing.graph import Graph
from pbrpy.testing.mistakes import EDITS, known_changes, unknowns
from pbrpy.testing.probes import Bench, other
from pbrpy.testing.tolerance import measure

Hypothesis = tuple[Change, ...]

_MOST_CHANGES = 12
_SCORED, _CONFIRMED = 320, 4096  # samples
_FINALISTS = 3
_PARENTS = 3
_SECOND_ROLES = {"anisotropy": "rotation", "coat": "coat_roughness", "sheen": "sheen_roughness"}


def _evenly(rows: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    return np.random.default_rng(0).permutation(rows)[:count]


class _Samples:
    """Some rows of a comparison: its worst, others that differ, and any."""

    def __init__(self, found: Comparison, count: int) -> None:
        usable = np.flatnonzero(np.isfinite(found.actual + found.expected.values).all(-1))
        wrong = usable[found.wrong[usable]]
        worst = wrong[np.argsort(-found.excess[wrong].max(-1))[: count // 16]]
        rows = np.unique(
            np.concatenate([worst, _evenly(wrong, count // 4), _evenly(usable, count)])
        )
        trial = found.trial.take(rows)
        self.found = found
        self.actual = found.actual[rows]
        self.reference = trial.flatten(found.reference)
        self.directions = trial.directions.exact()
        values, rounding, cancellation = (part[rows] for part in found.expected)
        slack = np.minimum((rounding + cancellation) / (np.abs(values) + 1e-30), 1)
        self.allowed = 1e-30 + found.atol + (found.rtol + 1e-6 + slack) * np.abs(self.actual)
        self._parts: dict[Hypothesis, Graph] = {}

    def parts(self, hypothesis: Hypothesis) -> Graph:
        key = tuple(change for change in hypothesis if change.arguments)
        if key not in self._parts:
            self._parts[key] = changed_parts(key, self.reference, self.directions)
        return self._parts[key].edited(change.edits for change in hypothesis)

    def predict(self, hypothesis: Hypothesis) -> FloatArray:
        if any(change.edits for change in hypothesis):
            return np.asarray(self.parts(hypothesis)["total"])
        return changed(hypothesis, self.reference)(self.directions)

    def has_effect(self, change: Change, start: Hypothesis) -> bool:
        parts = self.parts(start)
        try:
            return parts.takes(change.edits) and not np.all(
                np.abs(self.predict((*start, change)) - parts["total"])
                <= 1e-5 * np.abs(parts["total"])
            )
        except ValueError:
            return False

    def score(self, hypothesis: Hypothesis) -> float:
        """Lower is better: 0 if every sample fits. Far misses count little more than near ones."""
        try:
            excess = np.abs(self.predict(hypothesis) - self.actual) / self.allowed
        except ValueError:  # The reference does not take these arguments together.
            return np.inf
        return float(np.log(np.fmin(np.maximum(excess, 1), 1e4)).mean())

    def solve(self, hypothesis: Hypothesis, unknown: Unknown, ends: Hypothesis) -> Hypothesis:
        """Adds the unknown, at the median of what the samples that feel it most say that it is."""
        at_zero, at_one = (self.predict((*hypothesis, end)) for end in ends)
        estimates = (self.actual - at_zero) / (at_one - at_zero)
        leverage = np.abs(at_one - at_zero) / self.allowed
        leverage = np.where(np.isfinite(estimates + leverage), leverage, 0)
        if not unknown.per_channel:
            estimates, leverage = estimates.reshape(-1, 1), leverage.reshape(-1, 1)
        best = np.argsort(leverage, 0)[-len(leverage) // 4 :]
        value = np.median(np.take_along_axis(estimates, best, 0), 0).round(6)
        if not np.all((value >= 0) & (value < np.inf)):
            raise ValueError("no size of this change fits")
        return (*hypothesis, unknown.change(value if unknown.per_channel else value.item()))

    def confirm(self, hypothesis: Hypothesis) -> bool:
        # There pbrpy's floor on α sets its models apart from a shader that has none.
        parts = self.parts(hypothesis)
        alpha = parts["d_alphas" if "d_alphas" in parts else "alpha"][..., -1:]
        floored = np.broadcast_to(alpha < MIN_ALPHA, self.actual.shape)
        # Away from the highlight rounding explains little, and that is quick to see.
        far = np.abs(parts["total"] - self.actual) > 3 * self.allowed
        if floored.mean() >= 0.7 or np.any(far & ~floored & (self.parts(())["n_dot_h"] < 0.98)):
            return False
        expected = measure(changed(hypothesis, self.reference), self.directions)
        fits = expected.excess(self.actual, self.found.rtol, self.found.atol) <= 1
        return bool(np.all(fits | floored))


def _grown(
    few: _Samples,
    changes: Sequence[Change],
    solvable: Sequence[Unknown] = (),
    start: Hypothesis = (),
    places: Collection[Place] = (),
) -> Iterator[list[tuple[float, Hypothesis]]]:
    """The best sets of each size in turn, for as long as one more change helps."""
    order = {change: place for place, change in enumerate(changes)}
    ends = [(each, (each.change(0.0), each.change(1.0))) for each in solvable]

    def children(parent: Hypothesis) -> Iterable[Hypothesis]:
        topics = {change.topic for change in parent}
        for change in changes:
            if change.topic not in topics:
                yield tuple(sorted((*parent, change), key=lambda c: order.get(c, len(order))))
        for unknown, both in ends:
            if unknown.topic not in topics:
                try:
                    yield few.solve(parent, unknown, both)
                except ValueError:
                    continue

    scored, best = [(few.score(start), start)], np.inf
    for size in range(_MOST_CHANGES):
        # A first change may well do harm until a second joins it.
        if size > 1 and scored[0][0] > 0.9 * best:
            return
        best = scored[0][0]
        parents = [each for _, each in scored[:_PARENTS]]
        if size == 1:
            located = (each for _, each in scored if any(c.place in places for c in each))
            parents += islice(located, _PARENTS)
        candidates = dict.fromkeys(
            child for parent in dict.fromkeys(parents) for child in children(parent)
        )
        scored = sorted(((few.score(c), c) for c in candidates), key=lambda pair: round(pair[0], 4))
        if not (scored := [pair for pair in scored if pair[0] < np.inf]):
            return
        yield scored


def _pruned(
    few: _Samples, hypothesis: Hypothesis, holds: Callable[[Hypothesis], bool] = lambda _: True
) -> Hypothesis:
    """Without any change that a later one made needless."""
    for change in hypothesis:
        fewer = tuple(each for each in hypothesis if each is not change)
        if few.score(fewer) <= few.score(hypothesis) + 1e-6 and holds(fewer):
            hypothesis = fewer
    return hypothesis


def _has_samples(found: Comparison) -> bool:
    return bool(np.isfinite(found.actual + found.expected.values)[found.wrong].all(-1).any())


def _holds(bench: Bench, changes: Hypothesis) -> bool:
    """Whether changes that fit the layers as given still do at other values of their parameters.

    A comparison varies only the base, and at one setting two formulas may give the same value.
    """
    given, settings = bench.given, [bench.given]
    for layer, second in _SECOND_ROLES.items():
        if np.any(given.get(layer)):
            settings += [given | {r: other(given[r])} for r in (layer, second) if r in given]
    if len(settings) == 1:
        return True
    wrong = bench.probe(settings, changes).wrong.any(-1).mean(-1)
    return bool(wrong.max() <= wrong[0] + 0.02)


def search(bench: Bench, faults: Sequence[Fault]) -> Hypothesis:
    """Nothing, if nothing fits. What was found in the faults' places is tried first with others."""
    found, places = bench.found, [fault.place for fault in faults]
    few, many = _Samples(found, _SCORED), _Samples(found, _CONFIRMED)
    changes = known_changes(found.model, found.reference, [*EDITS, *bench.compensations])
    causes = {fault.cause for fault in faults}
    recognised = {each.cause: each for each in changes if each.cause in causes}.values()

    def new(hypothesis: Hypothesis) -> Hypothesis:
        return tuple(change for change in hypothesis if change not in found.accepted)

    def holds(hypothesis: Hypothesis) -> bool:
        return bool(new(hypothesis)) and _holds(bench, new(hypothesis))

    for start in dict.fromkeys([found.accepted, (*found.accepted, *recognised)]):
        telling = [change for change in changes if few.has_effect(change, start) or change in start]
        grown = _grown(few, telling, unknowns(found.reference), start, places)
        for scored in chain([[(few.score(start), start)]], grown):
            for score, hypothesis in scored[:_FINALISTS]:
                if score < 1.5 and many.confirm(hypothesis) and holds(hypothesis):
                    return new(_pruned(many, hypothesis, holds))
    return ()


def accepting(found: Comparison, names: Collection[str]) -> Comparison:
    """Against the reference with those of the named approximations that bring it nearer."""
    if not names:
        return found
    found = _nearest(found, names) if _has_samples(found) else found
    if found.lost.any() and (clamp := clamp_of_peak(found)) and clamp.name in names:
        return found.accepting((*found.accepted, clamp))
    return found


def _nearest(found: Comparison, names: Collection[str]) -> Comparison:
    samples = _Samples(found, _CONFIRMED // 2)
    changes = [change for change in APPROXIMATIONS if change.name in names]
    changes += Bench(found).compensations if COMPENSATION in names else []
    # One may have an effect only beside another, as a floor on the widths that another gives.
    changes = [change for change in changes if samples.parts(()).takes(change.edits)]
    best = [(samples.score(()), ()), *(scored[0] for scored in _grown(samples, changes))]
    hypothesis = _pruned(samples, min(best, key=lambda pair: pair[0])[1])
    return found.accepting(hypothesis) if hypothesis else found


def clamp_of_peak(found: Comparison) -> Change | None:
    """An approximation that gives the very values that pass for lost precision."""
    rows = np.flatnonzero(found.lost.any(-1))
    trial, allowed = found.trial.take(rows), found.expected.allowed(found.rtol, found.atol)[rows]
    parts = changed_parts(found.accepted, trial.flatten(found.reference), trial.directions.exact())
    for change in APPROXIMATIONS:
        if change.place.term == "D" and parts.takes(change.edits):
            error = parts.edited([change.edits])["total"] - found.actual[rows]
            if len(rows) > 8 and np.all(np.abs(error) <= allowed):
                return change
    return None
