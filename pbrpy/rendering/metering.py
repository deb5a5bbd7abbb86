"""The exposure at which a lamp shows its colour."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy.models.model import Model
from pbrpy.textures.texture import Texture

# A tone map leaves a dimmer glow some colour, and the rest of the picture should then stay visible.
LAMP = 16.0

_FACTORS = ("emissive", "emissive_strength", "emission_color", "emission_luminance")
_SIZE = 16


def _upper_bound(value: Any) -> float:
    if isinstance(value, Texture):
        is_float = value._source.header.dtype == "float32"
        return math.inf if is_float else float(np.max(np.maximum(value.factor, 0) + value.bias))
    return value if isinstance(value, float) else float(np.max(value, initial=0))


def lamp_exposure(model: Model, render: Callable[..., NDArray[Any]]) -> float:
    """In stops: what brings a lamp, or the brightest of a stack, down to 1. It is 0 for others.

    The median decides, so that a few bright spots in a map do not darken all around them.
    """
    given = model._arguments
    factors = () if model._is_external else (given[name] for name in _FACTORS if name in given)
    if not math.prod(map(_upper_bound, factors)) > LAMP:
        return 0.0
    glow = render(model, size=_SIZE, lights=[], backend="cpu").reshape(-1, _SIZE**2, 4)
    covered = np.ma.masked_equal(glow[..., 3], 0)
    medians = np.ma.median(glow[..., :3].max(axis=-1) / covered, axis=-1)  # type: ignore[no-untyped-call]
    brightest = float(np.ma.filled(medians, 0).max(initial=0))
    return -min(math.log2(brightest), 64) if brightest > LAMP else 0.0
