"""`pbrpy.fit` with `axis`: a fit for each item."""

from collections.abc import Sequence

import numpy as np

from pbrpy.fitting import items
from pbrpy.fitting.batch_result import BatchFit, summarize_each
from pbrpy.fitting.batched import MAX_UNKNOWNS, NORMAL, Batch, Items
from pbrpy.fitting.optimizer import spread_starts
from pbrpy.fitting.problem import spans
from pbrpy.fitting.restarts import minimize_each
from pbrpy.fitting.samples import NOTHING_USABLE
from pbrpy.models import parameters
from pbrpy.models.model import Model
from pbrpy.models.parameters import Parameter


def _one_for_each(model: Model, layout: items.Layout) -> Model:
    """A stack may be shaped like the items, or as `eval` needs it, with 1 on the samples' axis."""
    if len(model.shape) == len(layout.shape) and model.shape[layout.axis] == 1:
        model = model.replace(
            **{
                f.name: np.broadcast_to(value, model.shape + channels).squeeze(layout.axis)
                for f in model._variable_fields()
                if np.ndim(value := model.parameters.get(f.name, 0))
                > len(channels := (3,) * (f.width > 1))
            }
        )
    try:
        np.broadcast_to(np.empty(model.shape, bool), layout.items)
    except ValueError:
        raise ValueError(
            f"the model is a stack of shape {model.shape}, but the items have shape {layout.items}"
        ) from None
    return model


def fit_each(
    model: Model,
    chosen: Sequence[Parameter],
    data: Items,
    layout: items.Layout,
    *,
    cosine: bool,
    floor: float,
    starts: int,
    seed: int,
) -> BatchFit:
    size = sum(p.width for p in chosen)
    if size > MAX_UNKNOWNS:
        raise ValueError(f"params has {size} unknowns, and axis= allows {MAX_UNKNOWNS}")
    model = _one_for_each(model, layout)
    tilts_cosine = cosine and any(p.name == NORMAL for p in chosen)
    batch = Batch(model, chosen, data, layout.items, floor=floor, tilts_cosine=tilts_cosine)
    own = np.zeros((*layout.items, size), np.float32)
    others = spread_starts(chosen, starts - 1, seed).astype(np.float32)
    for p, span in zip(chosen, spans(chosen), strict=True):
        if p.name == NORMAL:
            others[:, span] = 0
        else:
            own[..., span] = np.clip(parameters.choose(model, p.name)[0].value, p.low, p.high)
    best = minimize_each(batch, own.reshape(-1, size), others, seed)
    if not best.residual_count.any():
        raise ValueError(NOTHING_USABLE)
    return summarize_each(model, chosen, batch, best, data, layout)
