"""Does a shader survive the 16-bit floats of a phone?"""

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy._base.errors import CompileError
from pbrpy.directions import from_spherical, reflect
from pbrpy.models.model import Model
from pbrpy.models.shader import Shader
from pbrpy.testing.inputs import Directions, around_z, dot, half_vector, in_frames
from pbrpy.testing.results import CheckResult, Status, numbers, paragraphs, percent
from pbrpy.testing.trial import Trial, variations

# Engines keep roughness above 0.09 on phones, so that its fourth power is a normal number.
_ROUGHNESSES = ({"roughness": 0.2}, {"roughness": 0.1})
_MOST_MISPLACED = 0.25  # of the highlight's light
# At a grazing angle a highlight itself may pass the largest half. A value under this need not.
_MODEST = 1000.0

_OVERFLOW = (
    "The largest half is 65,504, and one under 3e-8 is 0. Look for a D that is not clamped, a "
    "product such as α⁴ in a divisor, and an epsilon that is too small."
)
_HIGHLIGHT = (
    "Near 1, halves are 0.0005 apart, so 1 − (n·h)² cancels. Take it as the squared length of "
    "cross(N, H), or declare N, H and D's terms highp."
)


def _around_highlight(count: int, lowest: float, rng: np.random.Generator) -> Directions:
    """The angle from n to h is uniform in its logarithm."""
    v = around_z(rng.uniform(0.3, 1, count), rng)
    h = from_spherical(
        np.exp(rng.uniform(np.log(1e-4), np.log(0.6), count)), rng.uniform(0, 7, count)
    )
    return in_frames(v, reflect(v, h), rng)


def _misplaced(trial: Trial, single: FloatArray, half: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Each row's error as a share of its model's highlight, and the sum for its model."""
    exact = trial.directions.exact()
    h = half_vector(exact)
    sin2, n_l = np.sum(np.cross(exact.n, h) ** 2, -1), dot(exact.n, exact.l).ravel()
    weight = sin2 * dot(exact.v, h).ravel() * np.maximum(n_l, 0)
    groups = trial.cases * (trial.members.max() + 1) + trial.members
    f = np.nan_to_num(single.mean(-1), posinf=0)
    floor = np.full(groups.max() + 1, np.inf)
    np.minimum.at(floor, groups[n_l > 0], f[n_l > 0])
    light = np.bincount(groups, np.nan_to_num(weight * (f - 0.95 * floor[groups])))
    shares = np.nan_to_num(weight * np.abs(half - single).mean(-1) / light[groups], posinf=0)
    return shares, np.bincount(groups, shares)[groups]


def _compare(single: Model, half: Model, status: Status, vary: bool, seed: int) -> CheckResult:
    varied = variations([single], vary, _ROUGHNESSES)
    anywhere = Trial.draw(single.shape, varied, seed, most=1024)
    near = Trial.draw(single.shape, varied, seed, sampler=_around_highlight)
    for trial, largest in ((anywhere, _MODEST), (near, np.inf)):
        exact, rounded = (trial.bind(model)(trial.directions) for model in (single, half))
        badness = 2.0 * ((np.abs(exact) < largest) & ~np.isfinite(rounded))
        summary, advice = "it overflows to infinity or NaN", _OVERFLOW
        if badness.any():
            break
    else:
        shares, totals = _misplaced(trial, exact, rounded)
        badness = ((totals > _MOST_MISPLACED) * (2 + shares))[:, None]
        if not badness.any():
            summary = "in half precision (mediump), nothing overflows and the highlight holds"
            return CheckResult("precision", "pass", summary)
        off = percent(totals[trial.worst(badness)[0]])
        summary, advice = f"the highlight is lost or broken: its light is off by {off}", _HIGHLIGHT
    row, bad = trial.worst(badness)[0], np.asarray(badness.any(-1))
    where = "" if bad[trial.cases == 0].any() else f" and at {trial.settings(half, bad)}"
    values = {"half": numbers(rounded[row]), "float32": numbers(exact[row])}
    evidence = trial.evidence(half, row, values, "gl")
    evidence = evidence.replace(" model.", ' model.replace(precision="half").')
    summary = f"in half precision (mediump){where}, {summary}"
    return CheckResult("precision", status, summary, paragraphs(advice, evidence))


def in_single_precision(model: Model) -> Model:
    is_half = isinstance(model, Shader) and model.precision == "half"
    return model.replace(precision="single") if is_half else model


@np.errstate(all="ignore")
def check_precision(model: Model, *, vary: bool, seed: int) -> list[CheckResult]:
    """One result, or none for a model that has no use for halves.

    A fault fails a shader of half precision, and is a note for one that only says `mediump`.
    """
    single = in_single_precision(model)
    if single is not model:
        return [_compare(single, model, "fail", vary, seed)]
    try:
        if not (isinstance(model, Shader) and model._says_mediump):
            return []
        return [_compare(model, model.replace(precision="half"), "note", vary, seed)]
    except (CompileError, TypeError):  # Its code for GL_ES may need what only a phone has.
        return []
