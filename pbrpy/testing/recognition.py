"""Tries the catalogue on one lobe's probes, for a model that no set of changes fits as a whole."""

from collections.abc import Collection

import numpy as np

from pbrpy.testing.changes import Change
from pbrpy.testing.mistakes import EDITS
from pbrpy.testing.probes import ANCHORS, Probes

_MOST_CHANGES = 4


def recognised(probes: Probes, lobes: Collection[str]) -> list[Change]:
    """Changes to these lobes that together account for every probe, or nothing."""
    few = probes.take(slice(None), slice(ANCHORS))
    allowed = few.atol + few.tolerance * np.abs(few.actual)

    def misfit(changes: list[Change]) -> float:
        error = few.parts.edited(change.edits for change in changes)["total"] - few.actual
        return float(np.log(np.fmin(np.maximum(np.abs(error) / allowed, 1), 1e4)).mean())

    edits = [*EDITS, *probes.compensations]
    known = [each for each in edits if each.place.lobe in lobes and few.parts.takes(each.edits)]
    chosen, best = list[Change](), misfit([])
    known = [each for each in known if misfit([each]) != best]
    for _ in range(_MOST_CHANGES):
        topics = {change.topic for change in chosen}
        grown = [sorted([*chosen, c], key=edits.index) for c in known if c.topic not in topics]
        scores = [misfit(changes) for changes in grown]
        if min(scores, default=best) >= best:
            break
        chosen, best = grown[int(np.argmin(scores))], min(scores)
        total = probes.parts.edited(change.edits for change in chosen)["total"]
        if best < 0.01 and probes.differs(total).sum() <= 6 + 0.005 * probes.wrong.sum():
            return chosen
    return []
