"""What the controls ask for: a call of `preview`, to run and to write out as Python."""

import ast
import os
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import described
from pbrpy.backends import BACKENDS
from pbrpy.directions import from_spherical
from pbrpy.environments import MAKERS, Environment
from pbrpy.meshes.mesh import Mesh
from pbrpy.models.model import Model
from pbrpy.models.shader import Shader
from pbrpy.notebook.explorer.specs import ControlSpec
from pbrpy.rendering.metering import lamp_exposure
from pbrpy.rendering.render import preview, render
from pbrpy.rendering.shapes import SHAPES
from pbrpy.scenes.lights import DirectionalLight

_PICTURE = "picture"
_DRAFT_SIZE = 112
_DRAFT_SAMPLES = 32


class _Given(str):
    """A menu's entry for an object. The Python line names it by its keyword."""

    value: object

    def __repr__(self) -> str:
        return self.removeprefix("your ")


def _menu(name: str, value: object, choices: list[str], kind: type = str) -> ControlSpec:
    if isinstance(value, str | os.PathLike):
        entry = os.fspath(value)
    elif isinstance(value, kind):
        entry = _Given(f"your {name}")
        entry.value = value
    else:
        others = "" if kind is str else f", or a pbrpy.{kind.__name__}"
        raise TypeError(f"{name} must be a name or a file's path{others}, not {described(value)}")
    return ControlSpec(name, "menu", entry, choices=tuple(dict.fromkeys([*choices, entry])))


def scene_specs(
    model: Model, environment: object, shape: object, backend: str
) -> list[ControlSpec]:
    outputs = ["diffuse", "specular"] * model._has_lobes + ["D", "G", "F"] * model._has_terms
    return [
        ControlSpec("light angle", "int", 45, 0, 89),
        ControlSpec("light azimuth", "int", 45, 0, 360),
        ControlSpec("light intensity", "float", 1.5, 0.0, 10.0),
        _menu(
            "environment",
            "none" if environment is None else environment,
            [*MAKERS, "none"],
            Environment,
        ),
        _menu("shape", shape, [*SHAPES, "shader_ball"], Mesh),
        _menu("backend", backend, [b for b in BACKENDS if b in ("auto", *model.backends)]),
        _menu("show", _PICTURE, [_PICTURE, *outputs, "normal"]),
        ControlSpec("exposure", "float", 0.0, -5.0, 5.0),
    ]


def _stands_alone(model: Model) -> bool:
    """Whether its repr is a call of one of pbrpy's constructors on plain values."""
    try:
        call = ast.parse(repr(model), mode="eval").body
        if not isinstance(call, ast.Call):
            return False
        for argument in (*call.args, *(keyword.value for keyword in call.keywords)):
            ast.literal_eval(argument)
    except (SyntaxError, ValueError):
        return False
    return type(model).__module__.startswith("pbrpy.models.")


def _keywords(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())


class State(NamedTuple):
    """`model` is the explored one with `changes`, and `scene` has the scene's settings by name."""

    model: Model
    changes: dict[str, Any]
    scene: dict[str, Any]

    def _light(self) -> tuple[tuple[float, ...], float]:
        angles = np.radians([self.scene["light angle"], self.scene["light azimuth"]])
        return tuple(from_spherical(*angles).round(3).tolist()), self.scene["light intensity"]

    def _options(self) -> dict[str, Any]:
        """Those that are not `preview`'s defaults."""
        defaults = {"environment": "none", "shape": "sphere", "backend": "auto", "exposure": 0}
        options = {k: self.scene[k] for k, default in defaults.items() if self.scene[k] != default}
        if "exposure" in options:  # The slider starts from the exposure that `preview` chooses.
            options["exposure"] += round(lamp_exposure(self.model, render), 2)
        return options | ({} if self.scene["show"] == _PICTURE else {"output": self.scene["show"]})

    @property
    def is_integrated(self) -> bool:
        return self.scene["environment"] != "none" and not self.model._is_prefiltered

    def draw(self, size: int, *, draft: bool) -> NDArray[np.uint8]:
        size = min(size, _DRAFT_SIZE) if draft else size
        samples = _DRAFT_SAMPLES if draft and self.is_integrated else None
        light = DirectionalLight(*self._light())
        options = {name: getattr(given, "value", given) for name, given in self._options().items()}
        return preview(self.model, size=size, lights=light, samples=samples, **options)

    def _model_code(self, name: str) -> str:
        if _stands_alone(self.model):
            return f"pbrpy.{self.model!r}"
        if not self.changes:
            return name
        as_dict = isinstance(self.model, Shader)  # a uniform's name may be no keyword
        return (
            f"{name}.replace({_keywords({'uniforms': self.changes} if as_dict else self.changes)})"
        )

    def code(self, size: int, name: str) -> str:
        """`name` is the variable that holds the explored model, for one that text cannot make."""
        options = _keywords({"size": size, **self._options()})
        light = f"pbrpy.DirectionalLight{self._light()!r}"
        return f"pbrpy.preview({self._model_code(name)}, {options}, lights={light})"
