"""Which of a model's parameters can be controlled, and over what range. It knows no widget."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from pbrpy._base import schema
from pbrpy.glsl.types import split_type
from pbrpy.models.cook_torrance import CookTorrance
from pbrpy.models.dielectric import TERMS as DIELECTRIC_TERMS, Dielectric
from pbrpy.models.external import External
from pbrpy.models.mapping import VECTOR_MAPS
from pbrpy.models.model import Model
from pbrpy.models.shader import Shader

TERMS = {"distribution": "D", "masking": "G", "fresnel": "F"}

# Where the schema allows far more than a slider could resolve.
_USEFUL_RANGES = {
    **dict.fromkeys(
        ("ior", "iridescence_ior", "specular_ior", "coat_ior", "thin_film_ior"), (1.0, 3.0)
    ),
    "transmission_dispersion_abbe_number": (9.0, 91.0),
    "emission_luminance": (0.0, 1000.0),
    "iridescence_thickness": (0.0, 1200.0),
    "anisotropy_rotation": (0.0, math.pi),
    "emissive_strength": (0.0, 10.0),
    "thickness": (0.0, 4.0),
    "dispersion": (0.0, 5.0),
    "eta": (0.05, 5.0),
    "k": (0.0, 10.0),
    "shininess": (1.0, 1e4),
}
_DISTANCES = (0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, math.inf)


class ControlSpec(NamedTuple):
    """`kind` is "float", "int", "bool", "color", "menu", or "term" for a menu with a switch."""

    name: str
    kind: str
    value: Any
    low: float = 0.0
    high: float = 1.0
    choices: tuple[Any, ...] = ()


def _number(name: str, kind: str, value: Any, span: tuple[float, float]) -> ControlSpec:
    """The range always holds the value."""
    low, high = min(span[0], np.min(value)), max(span[1], np.max(value))
    is_color = kind == "float" and np.shape(value) == (3,) and (low, high) == (0, 1)
    return ControlSpec(name, "color" if is_color else kind, value, float(low), float(high))


def _guessed_range(kind: str, value: Any) -> tuple[float, float]:
    largest = float(np.abs(value).max())
    high = max(2 * largest, 10.0) if kind == "int" else 1.0 if largest <= 1 else 2 * largest
    return -high if np.min(value) < 0 else 0.0, high


def _external_specs(model: External) -> Iterator[ControlSpec]:
    scalars = dict.fromkeys(model._values, "float")
    ranges = {}
    if isinstance(model, Shader):
        types = {name: split_type(value.type) for name, value in model._uniforms.items()}
        scalars = {name: split[0] for name, split in types.items() if split and name in scalars}
        ranges = model.slider_ranges
    for name, scalar in scalars.items():
        kind, value = scalar.removeprefix("u"), model._values[name]
        if kind == "bool":
            yield ControlSpec(name, kind, value)
        else:
            yield _number(name, kind, value, ranges.get(name) or _guessed_range(kind, value))


def _option(name: str, value: str | None) -> ControlSpec:
    named = [choice for choice in schema.OPTIONS[name] if choice != "fixed"]
    if name in TERMS:
        return ControlSpec(name, "term", value, choices=tuple(c for c in named if c != "none"))
    return ControlSpec(name, "menu", value or "none", choices=tuple(named))


def _built_in_specs(model: Model) -> Iterator[ControlSpec]:
    fields = {field.name: field for field in model._kernel.fields}
    parameters = model.parameters
    if isinstance(model, CookTorrance) and "f0" not in parameters:
        parameters["ior"] = model.ior
    for name, value in parameters.items():
        if isinstance(value, bool):
            yield ControlSpec(name, "bool", value)
        elif isinstance(model, Dielectric) and isinstance(value, str):
            yield ControlSpec(name, "menu", value, choices=DIELECTRIC_TERMS[name])
        elif isinstance(value, str | None) and schema.OPTIONS.get(name):
            yield _option(name, value)
        elif name == "attenuation_distance" and isinstance(value, float):
            yield ControlSpec(name, "menu", value, choices=tuple(sorted({*_DISTANCES, value})))
        elif isinstance(value, float | np.ndarray) and name in fields.keys() - VECTOR_MAPS:
            span = fields[name].low, min(fields[name].high, 1.0)
            yield _number(name, "float", value, _USEFUL_RANGES.get(name, span))


def specs_of(model: Model) -> list[ControlSpec]:
    """Textures, matrices and array uniforms have none, and keep their values."""
    return list(_external_specs(model) if isinstance(model, External) else _built_in_specs(model))


def changed(model: Model, changes: dict[str, Any]) -> Model:
    if not changes:
        return model
    if isinstance(model, Shader):
        return model.replace(uniforms=changes)
    if isinstance(model, CookTorrance) and changes.get("fresnel", "") is None:
        changes = changes | {"eta": None, "k": None}  # they belong to the F that is off
    return model.replace(**changes)
