"""`pbrpy.fit`."""

import math
from collections.abc import Iterable, Mapping
from functools import partial
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from pbrpy._base.arguments import choice, integer, number
from pbrpy.fitting import items, samples
from pbrpy.fitting.batch_result import BatchFit
from pbrpy.fitting.batched import MAX_UNKNOWNS, NORMAL, SLOPES
from pbrpy.fitting.each import fit_each
from pbrpy.fitting.optimizer import minimize
from pbrpy.fitting.problem import LOSSES, Problem, model_at
from pbrpy.fitting.restarts import best_end
from pbrpy.fitting.result import Fit, summarize
from pbrpy.models import parameters
from pbrpy.models.dielectric import Dielectric
from pbrpy.models.model import Model
from pbrpy.models.parameters import Parameter
from pbrpy.models.stacks import as_model, single

_MAIN_PARAMETERS = ("base_color", "metallic", "roughness")
_TRANSMISSION_WEIGHTS = (
    "transmission",
    "diffuse_transmission",
    "transmission_weight",
    "subsurface_weight",
)
_DRAWN_SAMPLES = 1 << 15


def _default_params(model: Model) -> list[str]:
    if model._is_external:
        names = (field.name for field in model._variable_fields())
        return [name for name in names if isinstance(getattr(model, name), float | np.ndarray)]
    if isinstance(model, Dielectric):
        return ["ior", "roughness"]
    phong = ("specular_color", "shininess") if hasattr(model, "shininess") else ()
    main = (model._roles.get(role, role) for role in _MAIN_PARAMETERS)
    return [name for name in (*main, *phong) if name in model.parameters]


def _bounded(
    model: Model, chosen: list[Parameter], bounds: Mapping[str, tuple[float, float]]
) -> list[Parameter]:
    by_name = {parameter.name: parameter for parameter in chosen}
    for name, ends in bounds.items():
        parameter = by_name[choice("each name in bounds", name, by_name)]
        if np.shape(ends) != (2,):
            raise ValueError(f"the bounds of {name} must be (low, high), not {ends!r}")
        limits = (-math.inf, math.inf) if model._is_external else (parameter.low, parameter.high)
        low, high = (number(f"a bound of {name}", end, *limits) for end in ends)
        if not low < high:
            raise ValueError(f"the bounds of {name} must rise, not be {ends!r}")
        by_name[name] = parameter._replace(low=low, high=high)
    return list(by_name.values())


@overload
def fit(
    model: Model,
    n: ArrayLike | Model,
    v: ArrayLike | None = ...,
    l: ArrayLike | None = ...,
    values: ArrayLike | Model | None = ...,
    *,
    params: str | Iterable[str] | None = ...,
    axis: None = ...,
    cosine: bool | None = ...,
    tangent: ArrayLike | None = ...,
    weights: ArrayLike | None = ...,
    bounds: Mapping[str, tuple[float, float]] | None = ...,
    loss: str = ...,
    floor: float = ...,
    starts: int = ...,
    seed: int = ...,
) -> Fit: ...
@overload
def fit(
    model: Model,
    n: ArrayLike | Model,
    v: ArrayLike | None = ...,
    l: ArrayLike | None = ...,
    values: ArrayLike | Model | None = ...,
    *,
    params: str | Iterable[str] | None = ...,
    axis: int,
    cosine: bool | None = ...,
    tangent: ArrayLike | None = ...,
    weights: ArrayLike | None = ...,
    bounds: Mapping[str, tuple[float, float]] | None = ...,
    loss: str = ...,
    floor: float = ...,
    starts: int = ...,
    seed: int = ...,
) -> BatchFit: ...
def fit(
    model: Model,
    n: ArrayLike | Model,
    v: ArrayLike | None = None,
    l: ArrayLike | None = None,
    values: ArrayLike | Model | None = None,
    *,
    params: str | Iterable[str] | None = None,
    axis: int | None = None,
    cosine: bool | None = None,
    tangent: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    bounds: Mapping[str, tuple[float, float]] | None = None,
    loss: str = "log",
    floor: float = 0.01,
    starts: int = 4,
    seed: int = 0,
) -> Fit | BatchFit:
    """Fits a model's parameters: `fit(model, n, v, l, values)` or `fit(model, other_model)`.

    values: f without the cosine, as `(..., 3)` or greys, NaN or masked if missing; or a model.
    params: the names to vary. By default base_color, metallic and roughness, and for Phong's
        models, `Dielectric` and your own, all of them. The rest keep the model's values.
    axis: the axis of the broadcast shape that holds the samples. Each item of the other axes then
        gets its own fit, and `params` may include "n", the normal.
    cosine: whether `values` are f |n·l|, as in a photograph. By default, only if "n" is fitted.
    weights: multiply each sample's squared residual.
    bounds: `{name: (low, high)}`, within the parameter's own range.
    loss: least squares in "log", log(f |n·l| + floor), or in "linear", f |n·l|.
    starts: how many searches to run. The first begins at the model's own values.
    """
    model = (single if axis is None else as_model)(model, "model").detach()
    if axis is not None and model._is_external:
        raise TypeError(f"axis= needs one of pbrpy's own models, not a {type(model).__name__}")
    params = _default_params(model) if params is None else params
    names = list(dict.fromkeys([params] if isinstance(params, str) else params))
    fits_normal = NORMAL in names and not model._is_external
    if fits_normal and axis is None:
        raise ValueError('to fit "n", give axis=, the axis of the samples that share a normal')
    own = [name for name in names if not (fits_normal and name == NORMAL)]
    chosen = _bounded(
        model, parameters.choose(model, own) if own or not names else [], bounds or {}
    )
    if fits_normal:
        chosen.insert(names.index(NORMAL), SLOPES)
    cosine = fits_normal if cosine is None else bool(cosine)
    choice("loss", loss, LOSSES)
    floor = number("floor", floor, 1e-9, 1e6)
    starts, seed = integer("starts", starts, 1, 1000), integer("seed", seed, 0, 2**63)

    if isinstance(n, Model):
        if any(x is not None for x in (v, l, values, tangent, weights, axis)) or cosine:
            raise TypeError("fit(model, other_model) draws its own samples; name params= to vary")
        given, values = samples.draw(n, _DRAWN_SAMPLES, seed)
    elif v is None or l is None or values is None:
        raise TypeError("call fit(model, n, v, l, values) or fit(model, other_model)")
    else:
        given = {"n": n, "v": v, "l": l} | ({} if tangent is None else {"tangent": tangent})
        if isinstance(values, Model):
            if cosine:
                raise TypeError("a model as `values` gives f alone, so pass cosine=False")
            values = values.eval(n, v, l, tangent=tangent)
    # A weight that starts at 0 may yet open the far side.
    weights_through = {p.name: 0.5 for p in chosen if p.name in _TRANSMISSION_WEIGHTS}
    widest = model if model._is_external else model.replace(**weights_through)
    sides = {"transmits": widest._transmits, "two_sided": widest._is_two_sided}
    floor = floor if loss == "log" else 0.0
    if axis is not None:
        each, layout = items.read(
            given, values, weights, axis, cosine=cosine, fits_normal=fits_normal, **sides
        )
        return fit_each(
            model, chosen, each, layout, cosine=cosine, floor=floor, starts=starts, seed=seed
        )
    data = samples.read(given, values, weights, cosine=cosine, **sides)

    is_batched = not model._is_external and sum(p.width for p in chosen) <= MAX_UNKNOWNS
    solution, problem = minimize(
        lambda some: Problem(model, chosen, some, loss, floor),
        data.samples,
        chosen,
        starts,
        seed,
        partial(best_end, model, chosen, floor) if is_batched else None,
    )
    if not math.isfinite(problem.cost(solution.x)):
        raise ValueError("the model is NaN or infinite at some of the samples, from every start")
    residuals = problem.residuals.copy()
    if len(data.rows) < math.prod(data.shape):
        residuals = np.full((math.prod(data.shape), 3), np.nan, np.float32)
        residuals[data.rows] = problem.residuals
    fitted = model_at(model, chosen, solution.x)
    return summarize(
        fitted, chosen, solution, residuals.reshape(*data.shape, 3), problem.count, problem.signal()
    )
