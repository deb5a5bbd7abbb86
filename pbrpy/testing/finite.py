"""Is a model ever NaN, infinite or negative?"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy.models.model import Model
from pbrpy.testing.inputs import Directions, around_z, dot, half_vector, in_frames
from pbrpy.testing.results import CheckResult, Status, numbers, paragraphs, require
from pbrpy.testing.sides import on_both_sides
from pbrpy.testing.stacks import shape_of
from pbrpy.testing.tolerance import DEFAULT_ATOL
from pbrpy.testing.trial import VARIATIONS, Trial, variations

# Rounding cannot carry a cosine this large to the other side of the surface.
_MIN_COSINE = 1e-5
_MIRRORS = ({"roughness": 0.02}, {"roughness": 0.0})
_RETURN_EARLY = "Return vec3(0) first, unless dot(N, L) > 0 and dot(N, V) > 0."


def _opposite(count: int, lowest: float, rng: np.random.Generator) -> Directions:
    v = around_z(rng.uniform(lowest, 1, count), rng)
    return in_frames(v, -v, rng)


def _unlit(count: int, lowest: float, rng: np.random.Generator) -> Directions:
    """One direction or both are on the horizon or under it."""
    heights = np.array([(1, 0), (0, 1), (0, 0), (1, -1), (-1, 1), (-1, -1)])[np.arange(count) % 6]
    v, l = (around_z(height * rng.uniform(lowest, 1, count), rng) for height in heights.T)
    return in_frames(v, l, rng)


def _kind(values: FloatArray) -> str:
    return "NaN" if np.isnan(values).any() else "infinite" if np.isinf(values).any() else "negative"


def _advice(directions: Directions, values: FloatArray) -> str:
    """What the bad samples have in common."""
    exact = directions.exact()
    n, v, l, _ = exact
    if np.isfinite(values).all():
        return "Look for a cosine that is not clamped, or a weight such as 1 − F that passes 0."
    if np.all(dot(n, half_vector(exact)) > 1 - 1e-6):
        return (
            "It happens only at the highlight's peak, where D's denominator can round to 0. Keep α "
            "at 1e-4 or more, and take 1 − (n·h)² as the squared length of cross(N, H)."
        )
    if np.all(np.maximum(dot(v, l), np.maximum(dot(n, v), dot(n, l))) > 1 - 1e-6):
        return (
            "It happens only where two directions coincide. A dot product of unit vectors can "
            "round to more than 1: clamp it before pow, sqrt or acos."
        )
    if np.all(np.minimum(dot(n, v), dot(n, l)) < 0.01):
        return "It happens only at grazing angles: look for a division by a cosine."
    return ""


def _search(
    model: Model, trial: Trial, backend: str, method: str, status: Status, where: str, advice: str
) -> CheckResult | None:
    """Only `eval` is held to a sign: off the lit side, the caller multiplies by a cosine of 0."""
    values = trial.bind(model, backend, method)(trial.directions)
    negative = np.maximum(-values / DEFAULT_ATOL, 0) if method == "eval" else 0
    badness = np.where(np.isfinite(values), negative, np.inf)
    bad = badness.max(-1) > 1
    if not bad.any():
        return None
    row, _ = trial.worst(badness)
    details = paragraphs(
        advice or _advice(trial.directions.take(bad), values[bad]),
        trial.only_when_varied(model, bad) if status == "fail" else "",
        trial.evidence(model, row, {"value": numbers(values[row])}, backend, method=method),
    )
    where = where or f"at {trial.settings(model, bad)}"
    summary = f"{_kind(values[row])} {where}, in {bad.sum():,} of {bad.size:,} samples"
    return CheckResult("finite", status, summary, details)


def _unmasked(model: Model) -> str:
    """`eval` would hide what a shader returns off the lit side."""
    return "eval_unmasked" if hasattr(model, "eval_unmasked") else "eval"


def check_opposite(model: Model, seed: int, backend: str) -> CheckResult | None:
    trial = Trial.draw(model.shape, [{}], seed, sampler=_opposite, most=256)
    advice = (
        "There normalize(V + L) divides by zero, and a NaN survives being multiplied by a cosine "
        f"of 0. {_RETURN_EARLY}"
    )
    return _search(model, trial, backend, _unmasked(model), "fail", "at l = −v", advice)


def _findings(model: Model, vary: bool, seed: int, backend: str) -> Iterator[CheckResult | None]:
    shape = shape_of(model=model)
    usual = variations([model], vary, (*VARIATIONS, {"roughness": 1.0}))
    lit = Trial.draw(shape, usual, seed, _MIN_COSINE, most=2048)
    lit = on_both_sides(lit, model, seed, _MIN_COSINE)
    where = "on either side" if model._is_two_sided else "above the surface"
    yield _search(model, lit, backend, "eval", "fail", where, "")
    yield check_opposite(model, seed, backend)

    # The rest is legal input that a caller may well keep away from the shader.
    unlit = Trial.draw(shape, [{}], seed, sampler=_unlit, most=256)
    advice = f"That is harmless only if the caller never asks there. {_RETURN_EARLY}"
    yield _search(
        model, unlit, backend, _unmasked(model), "note", "on or below the horizon", advice
    )
    mirrors = Trial.draw(shape, variations([model], vary, _MIRRORS), seed, most=1024)
    mirrors = mirrors.take(mirrors.cases > 0)
    if mirrors.cases.size:
        yield _search(model, mirrors, backend, "eval", "note", "", "")


@np.errstate(all="ignore")
def check_finite(model: Model, *, vary: bool, seed: int, backend: str) -> CheckResult:
    notes = []
    for found in _findings(model, vary, seed, backend):
        if found is None:
            continue
        if found.status == "fail":
            return found
        notes.append(found)
    if not notes:
        return CheckResult("finite", "pass", "never NaN, infinite or negative")
    summary = "; ".join(note.summary for note in notes)
    return replace(notes[0], summary=summary, details=paragraphs(*(note.details for note in notes)))


def assert_finite(
    model: Model, *, vary: bool = True, seed: int = 0, backend: str = "auto"
) -> CheckResult:
    """Checks that the model is finite and not negative above the surface, and finite at l = −v.

    With `vary` it is also tried at roughness 0.05 to 1 and as a half metal. A NaN elsewhere below
    the horizon, or at a roughness under 0.05 that was not the one given, is returned as a note.
    """
    __tracebackhide__ = True
    return require(check_finite(model, vary=vary, seed=seed, backend=backend))
