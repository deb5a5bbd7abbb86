"""A model's numeric parameters, and single models out of a stack."""

import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pbrpy._base.arguments import FloatArray, described
from pbrpy.models.external import External
from pbrpy.models.model import Model

# What shaders call these, without case, underscores, a struct's name, a "u" or glTF's "Factor".
ROLES = {
    "roughness": "(perceptual|specular)?roughness",
    "metallic": "metallic|(base)?metalness",
    "base_color": "basecolou?r|albedo",
    "anisotropy": "(specularroughness)?aniso(tropy|tropic)?(strength)?",
    "rotation": "aniso(tropy|tropic)?(rotation|angle)",
    "coat": "(clear)?coat(weight)?",
    "coat_roughness": "(clear)?coat(perceptual)?rough(ness)?",
    "sheen": "sheen(colou?r)?|fuzzweight",
    "sheen_roughness": "(sheen|fuzz)(perceptual)?rough(ness)?",
    "film": "iridescence|thinfilmweight",
    "transmission": "transmission(weight)?",
}


def as_model(value: object, name: str = "model") -> Model:
    if not isinstance(value, Model):
        hint = ""
        if isinstance(value, str):
            hint = ": see pbrpy.materials.get, CookTorrance.preset and, for GLSL, pbrpy.Shader"
        elif callable(value) and not isinstance(value, type):
            hint = ": wrap it in pbrpy.Function"
        raise TypeError(f"{name} must be a pbrpy model, not {described(value)}{hint}")
    return value


def single(value: object, name: str = "model") -> Model:
    model = as_model(value, name)
    model._check_single(name)
    return model


def values_of(model: Model) -> dict[str, FloatArray]:
    """Each parameter, with a last axis even where it is one number."""
    if isinstance(model, External):
        widths = model._widths
    else:
        given = model.parameters
        fields = [f for f in model._kernel.fields if not isinstance(given.get(f.name), str | None)]
        widths = {field.name: field.width for field in fields}
    arrays = model._values if isinstance(model, External) else model.parameters
    return {
        name: np.asarray(arrays[name]) if width > 1 else np.asarray(arrays[name])[..., None]
        for name, width in widths.items()
    }


def name_of(model: Model, role: str) -> str | None:
    """The model's parameter that has one of `ROLES`, such as "roughness"."""
    if role in model._roles:
        return model._roles[role]
    pattern = re.compile(rf"(.*\.|u)?({ROLES[role]})(factor)?")
    names = (name for name in values_of(model) if pattern.fullmatch(name.lower().replace("_", "")))
    return next(names, None)


def picked_values(model: Model, shape: tuple[int, ...], members: ArrayLike) -> dict[str, Any]:
    """The parameters that vary, at these flat indices of the stack broadcast to `shape`."""
    changes: dict[str, Any] = {}
    for name, value in values_of(model).items():
        if value.ndim > 1:
            width = value.shape[-1]
            rows = np.broadcast_to(value, (*shape, width)).reshape(-1, width)[np.asarray(members)]
            changes[name] = rows if width > 1 else rows[..., 0]
    return changes


def pick(model: Model, shape: tuple[int, ...], members: ArrayLike) -> Model:
    changes = picked_values(model, shape, members)
    return model.replace(**changes) if changes else model
