"""Finds the fewest known changes that turn the reference into the model.

Every change and pair of changes is scored on a few hundred samples, and the best sets grow by one
more. A set is an answer only once it meets the check's own tolerance, measured anew for it.
"""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import FloatArray
from pbrpy._base.kernel import MIN_ALPHA
from pbrpy.models.model import Model
from pbrpy.testing.comparison import Comparison
from pbrpy.testing.inputs import Directions
from pbrpy.testing.mistakes import Change, Unknown, known_changes, unknowns
from pbrpy.testing.parts import Geometry, Parts, take_apart
from pbrpy.testing.tolerance import measure

Hypothesis = tuple[Change, ...]

_MOST_CHANGES = 4
_SCORED, _CONFIRMED = 384, 6144  # samples
_FINALISTS = 4


def _apply(arguments: Iterable[Change], reference: Model) -> Model:
    for change in arguments:
        if change.arguments:
            reference = reference.replace(**change.arguments(reference))
    return reference


def _edit(hypothesis: Hypothesis, parts: Parts) -> Parts:
    for change in hypothesis:
        parts = change.edit(parts) if change.edit else parts
    return parts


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
        self.geometry = Geometry.at(trial.directions.exact())
        values, rounding, cancellation = (part[rows] for part in found.expected)
        slack = np.minimum((rounding + cancellation) / (np.abs(values) + 1e-30), 1)
        self.allowed = 1e-30 + found.atol + (found.rtol + 1e-6 + slack) * np.abs(self.actual)
        self._parts: dict[Hypothesis, Parts] = {}

    def predict(self, hypothesis: Hypothesis) -> FloatArray:
        key = tuple(change for change in hypothesis if change.arguments)
        if key not in self._parts:
            self._parts[key] = take_apart(_apply(key, self.reference), self.geometry)
        return _edit(hypothesis, self._parts[key]).total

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
        model = _apply(hypothesis, self.reference)

        def parts_at(directions: Directions) -> Parts:
            return _edit(hypothesis, take_apart(model, Geometry.at(directions)))

        expected = measure(lambda directions: parts_at(directions).total, self.geometry.directions)
        fits = expected.excess(self.actual, self.found.rtol, self.found.atol) <= 1
        # There pbrpy's floor on α sets its models apart from a shader that has none.
        floored = np.broadcast_to(parts_at(self.geometry.directions).alpha < MIN_ALPHA, fits.shape)
        return bool(np.all(fits | floored) and floored.mean() < 0.7)


def _is_new(topic: str, hypothesis: Hypothesis) -> bool:
    return all(change.topic != topic for change in hypothesis)


def search(found: Comparison) -> Hypothesis:
    """Nothing, if nothing fits."""
    if not np.isfinite(found.actual + found.expected.values)[found.wrong].all(-1).any():
        return ()
    few, many = _Samples(found, _SCORED), _Samples(found, _CONFIRMED)
    baseline = few.predict(())

    def has_effect(change: Change) -> bool:
        return few.score((change,)) < np.inf and not np.allclose(
            few.predict((change,)), baseline, rtol=1e-5, atol=0
        )

    changes = list(filter(has_effect, known_changes(found.model, found.reference)))
    order = {change: place for place, change in enumerate(changes)}
    solvable = [(each, (each.change(0.0), each.change(1.0))) for each in unknowns(found.reference)]

    def solved(hypotheses: list[Hypothesis]) -> Iterable[Hypothesis]:
        for hypothesis in hypotheses:
            for unknown, ends in solvable:
                if _is_new(unknown.topic, hypothesis):
                    try:
                        yield few.solve(hypothesis, unknown, ends)
                    except ValueError:
                        continue

    def grown(hypothesis: Hypothesis) -> Iterable[Hypothesis]:
        for change in changes:
            if _is_new(change.topic, hypothesis):
                yield tuple(sorted((*hypothesis, change), key=lambda c: order.get(c, len(order))))

    parents: list[Hypothesis] = [()]
    for size in range(1, _MOST_CHANGES + 1):
        candidates: list[Hypothesis]
        if size == 2:
            candidates = [(a, b) for a, b in combinations(changes, 2) if a.topic != b.topic]
        else:
            candidates = list(dict.fromkeys(new for parent in parents for new in grown(parent)))
        candidates += solved(parents)
        scored = sorted(((few.score(c), c) for c in candidates), key=lambda pair: round(pair[0], 4))
        for score, hypothesis in scored[:_FINALISTS]:
            if score < 1.5 and many.confirm(hypothesis):
                return hypothesis
        parents = [c for score, c in scored[: None if size == 1 else _FINALISTS] if score < np.inf]
    return ()
