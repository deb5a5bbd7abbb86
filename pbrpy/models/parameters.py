"""What is known of a parameter: its range, how quickly f varies with it, and where f has kinks."""

import math
from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple, Protocol, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from pbrpy._base import schema
from pbrpy._base.arguments import FloatArray, choice
from pbrpy._base.kernel import SMOOTHEST

Doubles: TypeAlias = NDArray[np.float64]
_Float = TypeVar("_Float", bound=np.floating[Any])

_ROUGHNESSES = (
    *("roughness", "clearcoat_roughness", "sheen_roughness"),
    *("specular_roughness", "coat_roughness", "fuzz_roughness"),
)
_INDICES = ("ior", "specular_ior", "coat_ior", "thin_film_ior")
FRACTIONS = ("metallic", "base_metalness", *_ROUGHNESSES)
# f varies with these in proportion to their size, down to this size.
_MIN_SCALES = {
    **dict.fromkeys(_ROUGHNESSES, SMOOTHEST),
    **{"shininess": 1.0, "eta": 0.1, "k": 0.1, "anisotropy": 1e-3, "iridescence_thickness": 100.0},
    **{
        "specular_weight": 0.01,
        "thin_film_thickness": 0.1,
        "transmission_dispersion_abbe_number": 1.0,
    },
}
# Where real materials lie, for those whose range is far wider.
_USUAL = {
    **dict.fromkeys(_ROUGHNESSES, (0.03, 0.9)),
    "f0": (0.02, 0.2),
    **dict.fromkeys(_INDICES, (1.1, 2.5)),
    "eta": (0.1, 3.0),
    "k": (0.5, 7.0),
    "shininess": (2.0, 500.0),
    "specular_color": (0.0, 1.0),
    "dispersion": (0.0, 2.0),
    "anisotropy_rotation": (-math.pi / 2, math.pi / 2),
    "iridescence_ior": (1.1, 2.2),
    "iridescence_thickness": (100.0, 1000.0),
    "specular_weight": (0.0, 1.0),
    "transmission_dispersion_abbe_number": (9.0, 91.0),
    "thin_film_thickness": (0.1, 1.0),
}


class Differentiable(Protocol):
    """What derivatives and fits need of a `Model`."""

    backends: ClassVar[tuple[str, ...]]
    _is_external: bool

    def eval(self, n: Any, v: Any, l: Any, *, tangent: Any = None) -> FloatArray: ...
    def replace(self, **changes: Any) -> Self: ...
    def _variable_fields(self) -> list[schema.Field]: ...
    def _breakpoints(self, name: str, low: float) -> list[float]: ...


class Parameter(NamedTuple):
    """`value` has a last axis of `width`, for a number too."""

    name: str
    value: Doubles
    low: float
    high: float

    @property
    def width(self) -> int:
        return int(self.value.shape[-1])

    def argument(self, value: NDArray[_Float]) -> NDArray[_Float]:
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


def choose(model: Differentiable, names: str | Iterable[str]) -> list[Parameter]:
    """The named parameters, each of which must be a number or a colour of the model."""
    ranges = {
        f.name: (f.width, f.low, f.high)
        for f in model._variable_fields()
        if isinstance(getattr(model, f.name, None), float | np.ndarray)
    }
    if not ranges:
        raise ValueError(f"this {type(model).__name__} has no parameters to vary")
    chosen = []
    for name in dict.fromkeys([names] if isinstance(names, str) else names):
        width, low, high = ranges[choice("each of params", name, ranges)]
        value = np.asarray(getattr(model, name), np.float64)
        value = value * np.ones(width) if width > 1 else value[..., None]
        if model._is_external:
            low, high = min(low, value.min()), max(high, value.max())
        elif np.isinf(value).any() or (name == "ior" and not value.all()):
            raise ValueError(f"{name} stands for infinity and cannot vary; give it a finite value")
        chosen.append(Parameter(name, value, low, high))
    if not chosen:
        raise ValueError(f"params is empty; choose among {', '.join(ranges)}")
    if len({"f0", "ior"} & {p.name for p in chosen}) == 2 and not model._is_external:
        raise ValueError("vary f0 or ior, not both: each implies the other")
    return chosen


def _is_exact_reflectance(model: Differentiable, name: str) -> bool:
    """These become an index of refraction, by way of a square root."""
    return name in ("base_color", "f0") and vars(model).get("fresnel") == "exact"


def scale(model: Differentiable, name: str, value: Doubles) -> Doubles:
    """A change in a parameter over which f is far from linear."""
    if _is_exact_reflectance(model, name):
        return np.maximum(np.minimum(value, 1 - value), 1e-3)
    if name in _MIN_SCALES or model._is_external:
        return np.maximum(np.abs(value), _MIN_SCALES.get(name, 0.05))
    if name in _INDICES:
        return np.maximum(np.abs(value - 1), 0.01)
    return np.full_like(value, 0.1 if name == "anisotropy_rotation" else 1.0)


def smooth_pieces(model: Differentiable, parameter: Parameter) -> Doubles:
    """The edges of the intervals on which f is smooth, the range's ends among them."""
    name = parameter.name
    low, *kinks = model._breakpoints(name, parameter.low)
    kinks += [SMOOTHEST] * (name in _ROUGHNESSES)
    if name == "base_color" and _is_exact_reflectance(model, name):
        kinks.append(0.9999)  # The conductor's fit caps its colour here.
    edges = np.unique(np.round([*kinks, low, parameter.high], 12))
    return np.asarray(edges[edges >= np.round(low, 12)])
