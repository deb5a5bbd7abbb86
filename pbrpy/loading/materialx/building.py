"""Makes a model from a shader's parameters. A value that is out of range costs only itself."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy._base.errors import prefixed
from pbrpy._base.schema import Field
from pbrpy.loading import maps, udim
from pbrpy.loading.found import Loaded
from pbrpy.loading.materialx.baking import Baker, Recipe
from pbrpy.loading.materialx.textures import Map
from pbrpy.loading.materialx.values import Pattern, UnsupportedError, Value
from pbrpy.loading.parameters import FIELDS_OF, AnyMaterial
from pbrpy.models.mapping import VECTOR_MAPS
from pbrpy.textures.texture import Texture

_ROUNDING = 0.01  # Clipping by less than this does not change the picture.


def _tangent(revolutions: Any) -> Any:
    angle = -2 * np.pi * revolutions  # The library rotates the tangent clockwise.
    return np.concatenate([np.cos(angle), np.sin(angle), 0 * angle], axis=-1)


# Inputs of standard_surface that give a parameter by a curve, which no option of a Texture has.
_CURVES: dict[str, tuple[Field, str, Callable[[Any], Any]]] = {
    "sheen_alpha": (Field("sheen_roughness"), "fuzz_roughness", lambda alpha: alpha**0.4),
    "specular_rotation": (Field("specular_rotation", 1, -1e3, 1e3), "geometry_tangent", _tangent),
    "coat_rotation": (Field("coat_rotation", 1, -1e3, 1e3), "geometry_coat_tangent", _tangent),
}


def build(
    place: str,
    model: type[AnyMaterial],
    parameters: Mapping[str, FloatArray | Map | Value],
    recipe: Recipe | None,
    opener: maps.Opener,
    has_wide_gamut: bool,
) -> Loaded:
    """With `has_wide_gamut`, a colour outside Rec.709 is no mistake."""
    arguments: dict[str, Any] = {}
    notes: list[str] = []
    unsupported: list[str] = []
    with prefixed(place, OSError):
        images = opener(files_of(parameters, recipe))
        patterns = {x.source for x in parameters.values() if isinstance(x, Value)}
        baker = recipe and Baker(recipe, (x for x in patterns if isinstance(x, Pattern)), images)
        for key, value in parameters.items():
            field, name, curve = _CURVES.get(key) or (FIELDS_OF[model][key], key, None)
            if isinstance(value, Value):
                assert baker
                arguments |= _baked(baker, model, key, value)
            elif isinstance(value, Map):
                texture = _texture(field, value, images, notes)
                if texture and curve:
                    texels = curve(maps.values_of(field, texture))
                    is_vector = name in VECTOR_MAPS
                    texture = maps.with_values(texture, (texels + 1) / 2 if is_vector else texels)
                arguments[name] = texture
            else:
                if key not in VECTOR_MAPS:
                    is_expected = has_wide_gamut and field.width == 3
                    value = _clipped(field, value, notes, notes if is_expected else unsupported)
                arguments[name] = np.squeeze(curve(value) if curve else value).tolist()
        if baker:
            notes, unsupported = notes + baker.notes, unsupported + baker.unsupported
        if "geometry_thin_walled" in arguments:
            arguments["geometry_thin_walled"] = bool(arguments["geometry_thin_walled"])
        return Loaded(model(**arguments), (*dict.fromkeys(notes),), (*dict.fromkeys(unsupported),))


def files_of(parameters: Mapping[str, object], recipe: Recipe | None) -> list[Path]:
    """The images that `build` opens."""
    images = [x.image for x in parameters.values() if isinstance(x, Map)]
    images += recipe.images.values() if recipe else ()
    return list(dict.fromkeys(file for image in images for file in image.files))


def _baked(baker: Baker, model: type[AnyMaterial], key: str, value: Value) -> dict[str, Any]:
    name, pattern = _CURVES[key][1] if key in _CURVES else key, value.source
    assert isinstance(pattern, Pattern)
    finish = partial(_texels, model, key, value)
    try:
        baked = baker.bake(pattern, finish)
    except UnsupportedError as error:
        baker.unsupported.append(f"{pattern.input}: {error}")
        default = np.zeros((1, 1, 4), np.float32)
        default[..., : len(pattern.default)] = pattern.default
        return {} if name in VECTOR_MAPS else {name: np.squeeze(finish(default)).tolist()}
    if isinstance(baked, Texture):
        return {name: baked}
    return {name: Texture(baked[None, None]) if name in VECTOR_MAPS else baked.squeeze().tolist()}


def _texels(model: type[AnyMaterial], key: str, value: Value, results: FloatArray) -> FloatArray:
    """A parameter's map, from the results of the graph whose variables `value` combines."""
    field, name, curve = _CURVES.get(key) or (FIELDS_OF[model][key], key, None)
    with np.errstate(all="ignore"):
        texels = np.nan_to_num(results, copy=False) @ value.weights.T.astype(np.float32)
        texels += value.bias.astype(np.float32)
        if key not in VECTOR_MAPS:
            low = 1.0 if key.endswith("ior") else field.low
            texels = np.clip(np.nan_to_num(texels, copy=False), low, min(field.high, 1e30))
        texels = curve(texels) if curve else texels
        if name not in VECTOR_MAPS:
            return np.asarray(texels)
        texels /= np.sqrt(np.einsum("...i,...i", texels, texels))[..., None]
    texels[~np.isfinite(texels[..., 0])] = VECTOR_MAPS[name][1]
    return np.asarray(np.clip(texels / 2 + 0.5, 0, 1))


def _texture(
    field: Field, map: Map, images: Mapping[Path, Texture], notes: list[str]
) -> Texture | None:
    name, file = field.name, map.image.path.name
    tiles = map.image.open(images)
    if name in VECTOR_MAPS and maps.is_grey(tiles[min(tiles)]):
        notes.append(f"{name} is left out: {file} is grey, so it is no {VECTOR_MAPS[name][0]} map")
        return None
    image = udim.joined(tiles, notes) if map.image.tiles else tiles[0]
    texture = Texture(image._source, **{**dict(map.image.options), **map.options})
    if map.image.color_space:
        texture = maps.to_rec709(texture, map.image.color_space)
    if name not in VECTOR_MAPS and (clipped := maps.clipped(field, texture)):
        notes.append(f"the values from {file} are clipped to the range of {name}")
        return clipped
    return texture


def _clipped(field: Field, value: FloatArray, notes: list[str], unsupported: list[str]) -> Any:
    low = 1.0 if field.name == "ior" and value.any() else field.low
    clipped = np.clip(value, low, field.high)
    if not np.allclose(clipped, value, rtol=0, atol=1e-6):
        listed = ", ".join(f"{number:g}" for number in value)
        record = notes if np.allclose(clipped, value, atol=_ROUNDING) else unsupported
        record.append(f"{field.name} of {listed}, clipped to {low:g} to {field.high:g}")
    return clipped
