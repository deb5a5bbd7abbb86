"""Does a model give back more light than it gets, or less than it should?"""

import math

import numpy as np

from pbrpy._base.arguments import FloatArray, number
from pbrpy.models.model import Model
from pbrpy.models.stacks import name_of, values_of
from pbrpy.testing.results import (
    CheckResult,
    Status,
    backend_of,
    device,
    numbers,
    paragraphs,
    percent,
    require,
    table,
    title,
)
from pbrpy.testing.sides import has_back
from pbrpy.testing.stacks import shape_of, subscript

DEFAULT_TOLERANCE = 0.01

# Each view along the tangent and across it, where an anisotropic lobe differs most.
_COSINES = np.repeat([1.0, 0.75, 0.5, 0.3, 0.2, 0.1, 0.05], 2)
_AZIMUTHS = np.resize([0.0, math.pi / 2], len(_COSINES))
_GRAZING = 0.5

_TEXTBOOK_GAIN = (
    "It gains only at grazing views, as textbook models do: their diffuse lobe keeps light that "
    "the specular lobe has already reflected. pbrpy.Material shows a way to share it."
)
_ANY_GAIN = (
    "Look for a missing 1/π or 1/4, a highlight that is not normalised, or lobes that are added "
    "at full weight."
)
_REFRACTED_GAIN = (
    "Refracted light must be scaled so that clear glass has an albedo of 1 from both sides: "
    "leave out the 1/η² of radiance."
)
_LOSS = (
    "Rough microfacets lose the light that would bounce between them, unless a "
    "multiple-scattering lobe returns it, as in pbrpy.Material."
)


def _views(model: Model) -> tuple[FloatArray, FloatArray]:
    """Cosines and azimuths, and for glass the same again from inside."""
    sides = (1, -1) if model._is_two_sided else (1,)
    return np.outer(sides, _COSINES).ravel(), np.tile(_AZIMUTHS, len(sides))


def _albedo(model: Model, backend: str) -> FloatArray:
    """(views, models, 3). A model with a black back counts by its front alone."""
    cosines, azimuths = (a.reshape(-1, *(1,) * len(model.shape)) for a in _views(model))
    albedo = model._integrate(cosines, azimuths, backend)
    albedo = albedo.reshape(-1, len(_COSINES), math.prod(model.shape), 3)
    albedo = np.where(has_back(model, model.shape)[:, None], albedo, albedo[0])
    return albedo.reshape(len(cosines), -1, 3)


def _is_white(model: Model) -> bool:
    name = name_of(model, "base_color")
    return model._is_clear if name is None else bool(np.all(values_of(model)[name] == 1))


@np.errstate(all="ignore")
def check_energy(
    model: Model,
    *,
    tolerance: float = DEFAULT_TOLERANCE,
    max_loss: float | None = None,
    textbook_gain: Status = "fail",
    backend: str,
) -> CheckResult:
    shape_of(model=model)
    tolerance = number("tolerance", tolerance, 0, 1e6)
    allowed_loss = tolerance if max_loss is None else number("max_loss", max_loss, 0, 1)
    albedo = _albedo(model, backend)
    cosines, azimuths = _views(model)
    backend = backend_of(model, backend)
    span = f"the albedo is from {albedo.min():.3f} to {albedo.max():.3f}"

    def report(status: Status, finding: str, advice: str, place: np.intp) -> CheckResult:
        view, member, _ = np.unravel_index(place, albedo.shape)
        index = subscript(model, model.shape, int(member))
        where = f"n·v = {cosines[view]:g}" + f", model {index} of the stack" * bool(index)
        arguments = f"{cosines[view]:g}, azimuth={azimuths[view]}, backend={backend!r}"
        rows = {
            "checked": title(model),
            "worst input": where,
            "albedo": f"{numbers(albedo[view, member])}, where 1 is all of the light",
            "device": device(backend),
            "reproduce": f"model.albedo({arguments}){index}",
        }
        summary = f"{finding} at {where}"
        return CheckResult("energy", status, summary, paragraphs(advice, table(rows)))

    if not np.isfinite(albedo).all():
        advice = "assert_finite finds the directions."
        return report("fail", "the albedo is not finite", advice, np.argmin(np.isfinite(albedo)))
    if albedo.max() > 1 + tolerance:
        # Two lobes that each conserve energy cannot pass 2.
        usual = albedo[np.abs(cosines) > _GRAZING].max() <= 1 + tolerance and albedo.max() <= 2
        finding = f"gains energy: it returns {percent(albedo.max() - 1)} more light than it gets"
        status, advice = (textbook_gain, _TEXTBOOK_GAIN) if usual else ("fail", _ANY_GAIN)
        advice = paragraphs(advice, _REFRACTED_GAIN * (model._is_two_sided and not usual))
        return report(
            status, finding, paragraphs(f"Over all views {span}.", advice), albedo.argmax()
        )
    if albedo.min() < 1 - allowed_loss and (max_loss is not None or _is_white(model)):
        finding = f"loses energy: {percent(1 - albedo.min())} of the light is missing"
        advice = _LOSS if _is_white(model) else "max_loss counts what a colour absorbs: use white."
        status = "note" if max_loss is None else "fail"
        return report(
            status, finding, paragraphs(f"Over all views {span}.", advice), albedo.argmin()
        )
    return CheckResult("energy", "pass", f"no gain: {span}")


def assert_energy_conserving(
    model: Model,
    *,
    tolerance: float = DEFAULT_TOLERANCE,
    max_loss: float | None = None,
    backend: str = "auto",
) -> CheckResult:
    """Checks that the albedo is at most 1 + `tolerance`, from n·v = 1 to 0.05 on each side.

    With `max_loss` it must also be at least 1 − `max_loss`: the white furnace test. Without, a
    white model's loss is returned as a note.
    """
    __tracebackhide__ = True
    return require(check_energy(model, tolerance=tolerance, max_loss=max_loss, backend=backend))
