"""Which of a model's parameters come from textures."""

import os
import re
from typing import NamedTuple

from pbrpy._base import schema
from pbrpy._base.arguments import described
from pbrpy.textures.texture import Texture

# The parameters whose textures hold vectors, with the kind of each and its value without one.
VECTOR_MAPS = {
    "normal": ("normal", (0.0, 0.0, 1.0)),
    "height": ("height", (0.0, 0.0, 1.0)),
    "displacement": ("height", (0.0, 0.0, 1.0)),  # No shader reads it.
    "clearcoat_normal": ("normal", (0.0, 0.0, 1.0)),
    "anisotropy_direction": ("direction", (1.0, 0.0, 0.0)),
    "geometry_normal": ("normal", (0.0, 0.0, 1.0)),
    "geometry_coat_normal": ("normal", (0.0, 0.0, 1.0)),
    "geometry_tangent": ("direction", (1.0, 0.0, 0.0)),
    "geometry_coat_tangent": ("direction", (1.0, 0.0, 0.0)),
}


class Mapped(NamedTuple):
    index: int  # type: ignore[assignment]
    field: schema.Field
    kind: str
    texture: Texture


def as_vector_map(name: str, value: object) -> Texture | None:
    if isinstance(value, str | os.PathLike):
        return Texture(value)
    if value is not None and not isinstance(value, Texture):
        raise TypeError(f"{name} must be a Texture, a path or None, not {described(value)}")
    return value


def texture_hint(name: str, refused: object) -> str:
    """Advice for a value that was meant as a map, or nothing."""
    if isinstance(refused, Texture):
        return "Only a Material or an OpenPBR takes textures."
    if isinstance(refused, str | os.PathLike) and re.search(r"\.[A-Za-z]+$", str(refused)):
        return f"For an image, write Material({name}=Texture({str(refused)!r}))."
    return ""


def map_field(index: int, field: schema.Field, texture: Texture) -> Mapped:
    if field.width == 1 and not all(isinstance(x, float) for x in (texture.factor, texture.bias)):
        raise ValueError(f"{field.name} is a number, so its texture's factor and bias must be too")
    plain = (
        "color" if field.width == 3 else "opacity" if field.name.endswith("opacity") else "number"
    )
    kind = VECTOR_MAPS[field.name][0] if field.name in VECTOR_MAPS else plain
    return Mapped(index, field, kind, texture)
