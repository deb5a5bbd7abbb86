"""What is known of a parameter: its range, how quickly f varies with it, and where f has kinks."""

import inspect
import math
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import choice
from pbrpy._base.kernel import SMOOTHEST
from pbrpy.models import Material, Model, tables
from pbrpy.models.external import External

Doubles: TypeAlias = NDArray[np.float64]

_ROUGHNESSES = ("roughness", "clearcoat_roughness", "sheen_roughness")
_FRACTIONS = ("metallic", *_ROUGHNESSES)
# f varies with these in proportion to their size, down to this size.
_MIN_SCALES = {
    **dict.fromkeys(_ROUGHNESSES, SMOOTHEST),
    **{"shininess": 1.0, "eta": 0.1, "k": 0.1, "anisotropy": 1e-3, "iridescence_thickness": 100.0},
}
# Where real materials lie, for those whose range is far wider.
_USUAL = {
    **dict.fromkeys(_ROUGHNESSES, (0.03, 0.9)),
    "f0": (0.02, 0.2),
    "ior": (1.1, 2.5),
    "eta": (0.1, 3.0),
    "k": (0.5, 7.0),
    "shininess": (2.0, 500.0),
    "specular_color": (0.0, 1.0),
    "anisotropy_rotation": (-math.pi / 2, math.pi / 2),
    "iridescence_ior": (1.1, 2.2),
    "iridescence_thickness": (100.0, 1000.0),
}


class Parameter(NamedTuple):
    """`value` has a last axis of `width`, for a number too."""

    name: str
    value: Doubles
    low: float
    high: float

    @property
    def width(self) -> int:
        return int(self.value.shape[-1])

    def argument(self, value: Doubles) -> Doubles:
        """A value shaped like this one's, as a model's constructor takes it."""
        return value if self.width > 1 else value[..., 0]

    def usual_range(self) -> tuple[float, float]:
        """Where to look for it."""
        reach = 2 * float(np.abs(self.value).max()) or 1.0
        around = (-reach if self.value.min() < 0 else 0.0, reach)
        is_bounded = math.isfinite(self.high - self.low)
        low, high = _USUAL.get(self.name, (self.low, self.high) if is_bounded else around)
        low, high = max(low, self.low), min(high, self.high)
        if low < high:
            return low, high
        if is_bounded:
            return self.low, self.high
        return (low, low + reach) if math.isfinite(self.low) else (high - reach, high)


def _ranges(model: Model) -> dict[str, tuple[int, float, float]]:
    """The width and the ends of each parameter that a model could have."""
    if isinstance(model, External):
        colors = model.parameters.get("colors", ())
        return {
            name: (
                width,
                0.0 if name in _FRACTIONS or name in colors else -math.inf,
                1.0 if name in _FRACTIONS else math.inf,
            )
            for name, width in model._widths.items()
        }
    arguments = inspect.signature(type(model)).parameters
    ranges = {f.name: (f.width, f.low, f.high) for f in model._kernel.fields if f.name in arguments}
    if isinstance(model, Material):
        ranges["ior"] = (1, 1.0, ranges["ior"][2])
    return ranges


def choose(model: Model, names: str | Iterable[str]) -> list[Parameter]:
    """The named parameters, each of which must be a number or a colour of the model."""
    ranges = {
        name: limits
        for name, limits in _ranges(model).items()
        if isinstance(getattr(model, name, None), float | np.ndarray)
    }
    if not ranges:
        raise ValueError(f"this {type(model).__name__} has no parameters to vary")
    chosen = []
    for name in dict.fromkeys([names] if isinstance(names, str) else names):
        width, low, high = ranges[choice("each of params", name, ranges)]
        value = np.asarray(getattr(model, name), np.float64)
        value = value * np.ones(width) if width > 1 else value[..., None]
        if isinstance(model, External):
            low, high = min(low, value.min()), max(high, value.max())
        elif np.isinf(value).any() or (name == "ior" and not value.all()):
            raise ValueError(f"{name} stands for infinity and cannot vary; give it a finite value")
        chosen.append(Parameter(name, value, low, high))
    if not chosen:
        raise ValueError(f"params is empty; choose among {', '.join(ranges)}")
    if len({"f0", "ior"} & {p.name for p in chosen}) == 2 and not isinstance(model, External):
        raise ValueError("vary f0 or ior, not both: each implies the other")
    return chosen


def _is_exact_reflectance(model: Model, name: str) -> bool:
    """These become an index of refraction, by way of a square root."""
    return name in ("base_color", "f0") and vars(model).get("fresnel") == "exact"


def scale(model: Model, name: str, value: Doubles) -> Doubles:
    """A change in a parameter over which f is far from linear."""
    if _is_exact_reflectance(model, name):
        return np.maximum(np.minimum(value, 1 - value), 1e-3)
    if name in _MIN_SCALES or isinstance(model, External):
        return np.maximum(np.abs(value), _MIN_SCALES.get(name, 0.05))
    if name == "ior":
        return np.maximum(np.abs(value - 1), 0.01)
    return np.full_like(value, 0.1 if name == "anisotropy_rotation" else 1.0)


def smooth_pieces(model: Model, parameter: Parameter) -> Doubles:
    """The edges of the intervals on which f is smooth, the range's ends among them."""
    name, low = parameter.name, parameter.low
    kinks = [SMOOTHEST] if name in _ROUGHNESSES else []
    if name == "base_color" and _is_exact_reflectance(model, name):
        kinks.append(0.9999)  # The conductor's fit caps its colour here.
    if isinstance(model, Material):
        kinks += _table_rows(name, anisotropic=model._reads_tangent)
        if name in ("anisotropy", "iridescence_thickness"):
            low = 1e-12  # At 0 itself the layer is off.
    edges = np.unique(np.round([*kinks, low, parameter.high], 12))
    return np.asarray(edges[edges >= np.round(low, 12)])


def _table_rows(name: str, *, anisotropic: bool) -> list[float]:
    """Material interpolates its albedos linearly between these values."""
    if name not in (*_ROUGHNESSES, "anisotropy"):
        return []
    nodes = tables.nodes()
    if name == "clearcoat_roughness":
        grids = [nodes["ggx"]["roughness"]]
    else:
        used = anisotropic or name == "anisotropy"
        grids = [
            at[name] for key, at in nodes.items() if name in at and (used or key != "anisotropic")
        ]
    return [float(value) for grid in grids for value in np.unique(grid)]


def has_separate_channels(model: Model, name: str, varying: Iterable[str]) -> bool:
    """Whether each channel of a colour reaches that channel of f alone."""
    if isinstance(model, Material):
        has_film = "iridescence" in varying or np.any(model.parameters["iridescence"])
        return name == "base_color" and not has_film
    return not isinstance(model, External)
