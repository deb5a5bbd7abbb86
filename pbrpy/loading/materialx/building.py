"""Makes a Material from a shader's parameters. A value that is out of range costs only itself."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy._base.errors import prefixed
from pbrpy.loading import maps
from pbrpy.loading.found import Loaded
from pbrpy.loading.materialx.textures import Map
from pbrpy.loading.parameters import FIELDS
from pbrpy.models.mapping import VECTOR_MAPS
from pbrpy.models.material import Material
from pbrpy.textures.texture import Texture

# Stands for the square of `sheen_roughness`, whose root no option of a Texture can take.
SHEEN_ALPHA = "sheen_alpha"

_ROUNDING = 0.01  # Clipping by less than this does not change the picture.


def build(place: str, parameters: Mapping[str, FloatArray | Map], opener: maps.Opener) -> Loaded:
    arguments: dict[str, Any] = {}
    notes: list[str] = []
    unsupported: list[str] = []
    with prefixed(place, OSError):
        images = opener([x.image.path for x in parameters.values() if isinstance(x, Map)])
        for key, value in parameters.items():
            name = "sheen_roughness" if key == SHEEN_ALPHA else key
            if isinstance(value, Map):
                argument: Any = _texture(name, value, images[value.image.path], notes)
            else:
                argument = _constant(name, value, notes, unsupported)
            if key == SHEEN_ALPHA and isinstance(argument, Texture):
                argument = maps.with_values(argument, np.sqrt(maps.values_of(name, argument)))
            elif key == SHEEN_ALPHA:
                argument **= 0.5
            arguments[name] = argument
        return Loaded(Material(**arguments), tuple(notes), tuple(unsupported))


def _texture(name: str, map: Map, image: Texture, notes: list[str]) -> Texture | None:
    file = map.image.path.name
    if name in VECTOR_MAPS and maps.is_grey(image):
        notes.append(f"{name} is left out: {file} is grey, so it is no normal map")
        return None
    texture = Texture(image._source.ignoring_exif(), **{**dict(map.image.options), **map.options})
    if map.image.color_space:
        texture = maps.to_rec709(texture, map.image.color_space)
    if name not in VECTOR_MAPS and (clipped := maps.clipped(name, texture)):
        notes.append(f"the values from {file} are clipped to the range of {name}")
        return clipped
    return texture


def _constant(name: str, value: FloatArray, notes: list[str], unsupported: list[str]) -> Any:
    field = FIELDS[name]
    low = 1.0 if name == "ior" and value.any() else field.low
    clipped = np.clip(value, low, field.high)
    if not np.allclose(clipped, value, rtol=0, atol=1e-6):
        listed = ", ".join(f"{number:g}" for number in value)
        record = notes if np.allclose(clipped, value, atol=_ROUNDING) else unsupported
        record.append(f"{name} of {listed}, clipped to {low:g} to {field.high:g}")
    return clipped.tolist() if len(clipped) > 1 else float(clipped[0])
