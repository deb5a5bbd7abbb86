"""Stacks of models under a check."""

import math

import numpy as np

from pbrpy.models.model import Model
from pbrpy.models.stacks import as_model

MAX_MODELS = 1 << 12


def shape_of(limit: int = MAX_MODELS, /, **models: Model) -> tuple[int, ...]:
    """The shape that they broadcast to, if they are fit to be checked."""
    for name, model in models.items():
        as_model(model, name)
    shapes = " and ".join(f"the {name} has shape {model.shape}" for name, model in models.items())
    try:
        shape = np.broadcast_shapes(*(model.shape for model in models.values()))
    except ValueError:
        raise ValueError(f"the stacks do not broadcast: {shapes}") from None
    if 0 in shape:
        raise ValueError(f"there is nothing to compare: {shapes}")
    if math.prod(shape) > limit:
        raise ValueError(f"a check takes at most {limit:,} models, and {shapes}")
    return shape


def subscript(model: Model, shape: tuple[int, ...], member: int) -> str:
    """What selects this member from one of the model's results: "[2, 0]", or nothing."""
    at = np.unravel_index(member, shape)[len(shape) - len(model.shape) :] if shape else ()
    return str([int(i) % size for i, size in zip(at, model.shape, strict=True)]) if at else ""
