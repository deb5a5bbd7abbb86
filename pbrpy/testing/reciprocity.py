"""Is a model the same with the eye and the light swapped?"""

import math

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import FloatArray, number
from pbrpy.directions import sobol
from pbrpy.models.model import Model
from pbrpy.models.openpbr import OpenPBR
from pbrpy.models.stacks import pick, values_of
from pbrpy.testing.inputs import Directions, dot
from pbrpy.testing.parts import is_layered
from pbrpy.testing.results import CheckResult, numbers, paragraphs, percent, require
from pbrpy.testing.sides import has_back, on_both_sides
from pbrpy.testing.stacks import shape_of
from pbrpy.testing.tolerance import DEFAULT_RTOL, measure
from pbrpy.testing.trial import Trial, variations

_SCALING = (
    "Walter's BTDF has the factor η² / (v·h + η l·h)², where η is the index on the light's side "
    "over that on the eye's. A shader that scales radiance leaves that η² out."
)
_MIN_CONTRAST = 1e-4  # as in shaders/lobes/microfacet_transmission.h
_UP, _ASLANT = (0.0, 0.0, 1.0), np.array([(0.3, 0, 0.95), (0.3, 0, -0.95)])


def _swapped(trial: Trial, model: Model) -> Directions:
    """Light that passes through is seen from the other side, which is the front of a thin wall."""
    n, v, l, tangent = trial.directions
    backed = has_back(model, trial.shape)[trial.members, None]
    return Directions(np.where(backed, n, n * np.sign(dot(n, l))), l, v, tangent)


def _is_matched(model: Model) -> NDArray[np.bool_]:
    """At an index of 1, a lobe narrower than any check can resolve stands for a straight ray."""
    values = {} if model._is_external else values_of(model)
    index = values.get("ior", values.get("specular_ior", np.zeros(1)))
    return np.broadcast_to(np.abs(index - 1) < _MIN_CONTRAST, (*model.shape, 1)).reshape(-1, 1)


def _squared_indices(trial: Trial, entering: FloatArray, ratios: FloatArray) -> FloatArray:
    """For each model of the stack and each channel: f into the solid over f out of it, as a rule.

    `entering` is 1 for a row whose light is inside, -1 if its eye is, and else 0.
    """
    logs = np.log(ratios) * entering
    logs[(entering == 0) | ~np.isfinite(logs)] = np.nan
    grouped = logs[np.argsort(trial.members, kind="stable")].reshape(math.prod(trial.shape), -1, 3)
    known = np.where(np.isnan(grouped).all(1, keepdims=True), 0, grouped)
    return np.asarray(np.exp(np.nanmedian(known, 1)))


def _misscaled(model: Model, squared_index: float, seed: int) -> str:
    """Whether that ratio is far from the square of the index by which the model bends light."""
    l, _, weight = model.sample(_UP, _ASLANT[:, None], sobol(4096, seed=seed))
    passed = weight[..., 1] * (l[..., 2] * _ASLANT[:, 2:] < 0)
    inward, outward = -np.sum(l[..., 0] * passed, -1) / passed.sum(-1)
    # Diffused light leans nowhere, and a slight bend cannot be told from none.
    bend = np.log(outward / inward)
    if not (min(inward, outward) > 0.05 and abs(bend) > 0.15):
        return ""
    if math.log(squared_index) / bend > 0.4:
        return ""
    return (
        f"it bends light as an index near {np.exp(bend / 2):.2g} does, so f into the solid must be "
        f"that index squared times f out of it, and it is {squared_index:.3g} times"
    )


@np.errstate(all="ignore")
def check_reciprocal(
    model: Model, *, rtol: float = DEFAULT_RTOL, vary: bool, seed: int, backend: str
) -> CheckResult:
    rtol = number("rtol", rtol, 0, 1)
    trial = Trial.draw(shape_of(model=model), variations([model], vary), seed, most=2048)
    trial = on_both_sides(trial, model, seed)
    run = trial.bind(model, backend)
    forward, backward = run(trial.directions), run(_swapped(trial, model))
    # Each of the two values is rounded.
    expected = measure(trial.bind(model), trial.directions)
    n, v, l, _ = trial.directions.exact()
    scaled = ""
    if model._is_two_sided:
        entering = (np.sign(dot(n, v)) - np.sign(dot(n, l))) / 2
        squares = _squared_indices(trial, entering, forward / backward)
        backward = backward * squares[trial.members] ** entering
        backward = np.where((entering != 0) & _is_matched(model)[trial.members], forward, backward)
        expected = expected.refracted(trial.directions)
        if summary := _misscaled(pick(model, trial.shape, 0), squares[0, 1], seed):
            return CheckResult("reciprocal", "fail", summary, _SCALING)
        if abs(squares[0, 1] - 1) > 0.01:
            scaled = f", once refracted light is scaled by η² = {squares[0, 1]:.3g}"
    expected = expected._replace(values=backward, rounding=2 * expected.rounding)
    finite = np.isfinite(forward + backward)  # The rest are for `assert_finite` to report.
    if not finite.any():
        return CheckResult("reciprocal", "note", "not checked, because no value is finite")
    excess = np.where(finite, expected.excess(forward, rtol), 0)
    bad = excess.max(-1) > 1
    if not bad.any():
        summary = f"swapping v and l changes none of {finite.any(-1).sum():,} samples{scaled}"
        return CheckResult("reciprocal", "pass", summary)

    if expected.excess(forward * np.abs(dot(n, v) / dot(n, l)), rtol)[finite].max() <= 1:
        cause = (
            "Likely cause: it includes the cosine, since f / n·l is reciprocal. "
            "If that is meant, give Shader includes_cosine=True."
        )
    elif isinstance(model, OpenPBR):
        cause = "That is by design: each of OpenPBR's layers dims those below by the view alone."
    elif is_layered(model):
        cause = "That is by design: a clearcoat or a sheen dims the base by the view alone."
    else:
        cause = (
            "Look for a term that takes n·v or n·l alone, such as Fresnel at n·v, "
            "or masking for one direction only."
        )
    at = trial.worst(excess)
    values = {"f(v, l)": numbers(forward[at[0]]), "f(l, v)": numbers(backward[at[0]])}
    return CheckResult(
        "reciprocal",
        "fail",
        f"swapping v and l changes {percent(bad.mean())} of the samples, "
        f"at worst from {forward[at]:.4g} to {backward[at]:.4g}",
        paragraphs(
            cause, trial.only_when_varied(model, bad), trial.evidence(model, at[0], values, backend)
        ),
    )


def assert_reciprocal(
    model: Model,
    *,
    rtol: float = DEFAULT_RTOL,
    vary: bool = True,
    seed: int = 0,
    backend: str = "auto",
) -> CheckResult:
    """Checks that f(n, v, l) = f(n, l, v), or f(−n, l, v) for light that passes a thin wall.

    For light that refracts, each side is divided by the squared index on its light's side.
    The tolerance and `vary` are those of `assert_matches`. Values that are not finite are left out.
    """
    __tracebackhide__ = True
    return require(check_reciprocal(model, rtol=rtol, vary=vary, seed=seed, backend=backend))
