"""Named materials: `materials.gold`, or `materials.get("Car Paint")`.

Each is built when it is first asked for. docs/material.md gives the source of every value.
"""

from functools import cache
from typing import Any

from pbrpy._base.arguments import Vector, suggestion
from pbrpy.models.material import Material


def _surface(color: Vector, roughness: float, **others: object) -> dict[str, Any]:
    return {"base_color": color, "roughness": roughness, **others}


# The database gives polished things a roughness of 0, at which a lamp leaves no visible highlight.
# The roughness in these three is pbrpy's own.
def _metal(color: Vector) -> dict[str, Any]:
    return _surface(color, 0.25, metallic=1.0)


def _glossy(color: Vector) -> dict[str, Any]:
    return _surface(color, 0.1)


def _clear(color: Vector, ior: float, **others: object) -> dict[str, Any]:
    return _surface(color, 0.05, ior=ior, transmission=1.0, **others)


def _solid(color: Vector, ior: float) -> dict[str, Any]:
    """As thick as the built-in shapes, so that it refracts."""
    return _clear(color, ior, thickness=2.0)


def _film(ior: float, thickness: float) -> dict[str, Any]:
    return {"iridescence": 1.0, "iridescence_ior": ior, "iridescence_thickness": thickness}


_ALUMINUM = _metal((0.916, 0.923, 0.924))
_GLASS = _solid((0.984, 0.995, 0.995), 1.52)

_ARGUMENTS = {
    # From Anton Palmqvist's Physically Based database (CC0).
    "aluminum": _ALUMINUM,
    "brass": _metal((0.91, 0.778, 0.423)),
    "chromium": _metal((0.654, 0.685, 0.701)),
    "copper": _metal((0.932, 0.623, 0.522)),
    "gold": _metal((1.0, 0.773, 0.307)),  # Its red, 1.059, lies outside Rec.709.
    "iron": _metal((0.53, 0.513, 0.494)),
    "nickel": _metal((0.697, 0.641, 0.563)),
    "platinum": _metal((0.765, 0.73, 0.676)),
    "silver": _metal((0.991, 0.985, 0.974)),
    "stainless_steel": _metal((0.669, 0.639, 0.598)),
    "titanium": _metal((0.441, 0.4, 0.361)),
    "asphalt": _surface((0.0429, 0.0414, 0.0401), 0.5, ior=1.6),
    "brick": _surface((0.262, 0.095, 0.061), 0.9),
    "charcoal": _surface((0.02, 0.02, 0.02), 0.9),
    "concrete": _surface((0.51, 0.51, 0.51), 0.5),
    "gray_card": _surface((0.18, 0.18, 0.18), 0.9),
    "paper": _surface((0.794, 0.834, 0.884), 0.8),
    "rubber": _surface((0.023, 0.023, 0.023), 0.7),
    "sand": _surface((0.44, 0.386, 0.23074), 0.9),
    "snow": _surface((0.85, 0.85, 0.85), 0.5, ior=1.3098),
    "terracotta": _surface((0.555, 0.212, 0.11), 0.8),
    "marble": _glossy((0.83, 0.791, 0.753)),
    "porcelain": _glossy((0.745, 0.745, 0.723)),
    "pearl": _surface((0.8, 0.75, 0.7), 0.35, ior=1.68, **_film(2.0, 400.0)),
    "diamond": _solid((1.0, 1.0, 1.0), 2.4168),
    "glass": _GLASS,
    "water": _solid((0.969, 0.996, 0.997), 1.3325),
    "soap_bubble": _clear((1.0, 1.0, 1.0), 1.0, **_film(1.4, 500.0)),
    # The same, with finishes of pbrpy's own.
    "brushed_aluminum": {**_ALUMINUM, "anisotropy": 0.6},
    "frosted_glass": {**_GLASS, "roughness": 0.4},
    # From the MaterialX project's examples: open_pbr_carpaint, gltf_pbr_plastic, open_pbr_velvet.
    "car_paint": _surface((0.1, 0.6, 0.9), 0.3, ior=1.6, clearcoat=1.0, clearcoat_roughness=0.02),
    "plastic": _surface((0.104704, 0.241883, 0.818), 0.324675),
    "velvet": _surface((0.02, 0.02, 0.02), 0.8, sheen_color=0.4, sheen_roughness=0.5),
}


def names() -> list[str]:
    """The name of every material, in alphabetical order."""
    return sorted(_ARGUMENTS)


def get(name: str) -> Material:
    """The material of this name, in any letter case and with spaces, hyphens or underscores."""
    if not isinstance(name, str):
        raise TypeError(f"name must be a string such as 'gold', not {name!r}")
    key = "_".join(name.lower().replace("_", " ").replace("-", " ").split())
    if key not in _ARGUMENTS:
        raise ValueError(
            f"there is no material {name!r}.{suggestion(key, _ARGUMENTS)} "
            "pbrpy.materials.names() lists them all."
        )
    return _build(key)


@cache
def _build(name: str) -> Material:
    return Material(**_ARGUMENTS[name])


def __getattr__(name: str) -> Material:
    if name not in _ARGUMENTS:
        hint = "" if name.startswith("_") else suggestion(name, __all__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}.{hint}")
    return _build(name)


def __dir__() -> list[str]:
    return __all__


__all__ = ["get", "names", *names()]
