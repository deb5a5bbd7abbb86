"""Faults in the directions that a model reads, which make every term wrong at once."""

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy.testing.faults import Fault
from pbrpy.testing.inputs import Directions, generator, in_frames
from pbrpy.testing.probes import ANCHORS, MOVES, Bench, Probes, Setting
from pbrpy.testing.trial import evaluate

_SIGNS = {
    (1, -1, 1): "V is negated: it takes V to point away from the eye",
    (1, 1, -1): "L is negated: it takes L to point away from the light",
    (-1, 1, 1): "N is negated: it takes N to point into the surface",
}


def wrong_directions(bench: Bench) -> Fault | None:
    """Whether the model is right once it is given other vectors."""
    model, (n, v, l, tangent) = bench.model, bench.directions
    probes = bench.probe(bench.settings())
    if probes.wrong.mean() < 0.05:
        return None
    tried: dict[str, FloatArray] = {
        "V and L are swapped": evaluate(model, Directions(n, l, v, tangent), bench.found.backend)
    }
    if hasattr(model, "eval_unmasked"):
        cosine = l[:, 2:] if model.parameters["includes_cosine"] else 1
        for (a, b, c), cause in _SIGNS.items():
            tried[cause] = model.eval_unmasked(a * n, b * v, c * l, tangent=tangent) / cosine
    for cause, values in tried.items():
        if np.isfinite(values).all() and not probes.with_actual(values).wrong.any():
            return Fault("", "frame", cause, "It matches once that is undone.")
    if not np.any(np.nan_to_num(probes.actual)) and np.isfinite(probes.actual).any():
        evidence = "Look for a negated vector or a test of the wrong sign, and at each uniform."
        return Fault("", "frame", "it returns 0 wherever the surface is lit", evidence)
    return None


def depends_on_orientation(bench: Bench, setting: Setting) -> bool:
    """Rounding hardly shows at the last anchors, which are not crowded into the highlight."""
    model, backend = bench.model_at(setting), bench.found.backend
    upright = bench.directions.take(slice(ANCHORS * 2 // 3, ANCHORS))
    turned = in_frames(upright.v, upright.l, generator(0))
    before, after = (evaluate(model, each, backend) for each in (upright, turned))
    apart = np.abs(after - before) > bench.found.atol + 0.02 * np.abs(before)
    return bool(apart.any(-1).mean() > 0.2)


def depends_on_azimuth(probes: Probes) -> bool:
    """Whether the model changes as v and l turn about n, which is the first of `MOVES`."""
    before, after = np.split(probes.actual, len(MOVES), 1)[:2]
    apart = np.abs(after - before) > 2 * sum(np.split(probes.noise, len(MOVES), 1)[:2])
    return bool(apart.any(-1).mean() > 0.1)
