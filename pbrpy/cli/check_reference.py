"""The model that `pbrpy check` compares a shader with."""

import inspect
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pbrpy
from pbrpy._base.arguments import choice
from pbrpy.models.cook_torrance import PRESETS
from pbrpy.models.model import Model
from pbrpy.models.stacks import ROLES, name_of, values_of

CLASSES = (
    *("Material", "OpenPBR", "Dielectric", "CookTorrance", "Lambert", "Burley", "OrenNayar"),
    *("Phong", "BlinnPhong"),
)
_MATERIAL_FILES, _MEASURED_FILES = (".json", ".mtlx", ".gltf", ".glb"), (".binary", ".bsdf")


def _plain(name: str) -> str:
    """Without a struct's name, a "u" prefix, glTF's "Factor", case or underscores."""
    return re.sub(r"^(.*\.)?(u_|u(?=[A-Z]))?|_|[fF]actor$", "", name).lower()


def _followed(shader: Model, reference: Model) -> dict[str, Any]:
    """The shader's values for the reference's parameters of the same name or role."""
    mine, theirs = values_of(shader), values_of(reference)
    names = {name_of(reference, role): name_of(shader, role) for role in ROLES}
    # An engine's f0 or k is seldom the textbook's.
    if not isinstance(reference, pbrpy.CookTorrance):
        plain = {_plain(name): name for name in mine}
        names |= {name: plain[_plain(name)] for name in theirs if _plain(name) in plain}
    return {
        name: mine[uniform][:3].squeeze()  # A vec4 has opacity too.
        for name, uniform in names.items()
        if name and uniform and min(mine[uniform].size, 3) in (1, theirs[name].size)
    }


def _from_file(path: Path, as_shader: Callable[[Path], Model]) -> Model:
    if path.suffix.lower() in _MEASURED_FILES:
        return pbrpy.Measured(path)
    if path.suffix.lower() not in _MATERIAL_FILES:
        return as_shader(path)
    materials = pbrpy.load_materials(path)
    if len(materials) != 1:
        raise ValueError(f"--reference needs one material, and {path} has {len(materials)}")
    return next(iter(materials.values()))


def reference_for(
    shader: Model, name: str, options: Mapping[str, Any], as_shader: Callable[[Path], Model]
) -> Model:
    """`name` is a preset, a class or a file. `options` are keywords to change in that model."""
    known = {each.lower(): each for each in CLASSES}
    if name in PRESETS or name.lower() in known:
        is_preset = name in PRESETS
        model: Model = (
            pbrpy.CookTorrance.preset(name) if is_preset else getattr(pbrpy, known[name.lower()])()
        )
        followed = _followed(shader, model)
    elif Path(name).is_file():
        model, followed = _from_file(Path(name), as_shader), {}
    else:
        listed = ", ".join((*PRESETS, *CLASSES))
        raise ValueError(f"--reference must be a file or one of {listed}, not {name!r}")
    keywords = dict.fromkeys([*inspect.signature(type(model)).parameters, *model.parameters])
    for keyword in options:
        choice("--reference-option", keyword, tuple(keywords))
    return model.replace(**followed | dict(options)) if followed or options else model
