"""BRDFs over NumPy arrays and headless GLSL renders, from one source.

PYTEST_DONT_REWRITE
"""

from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

try:
    import pbrpy._core
except ModuleNotFoundError as error:
    if error.name != "pbrpy._core":
        raise
    raise ImportError(
        f"pbrpy was imported from {__path__[0]}, a source folder that has not been built. "
        "Run `make build` (or `pip install -e .`) in the checkout, or start Python in another "
        "folder to use an installed pbrpy."
    ) from None

# Loaded at once: these read the environment's settings, and watch for forks and for the exit.
from pbrpy import _base
from pbrpy._base import libraries, pictured
from pbrpy._base.errors import CompileError, GLError
from pbrpy.backends.cpu import (
    get_threads,
    instruction_set,
    instruction_sets,
    set_instruction_set,
    set_threads,
)
from pbrpy.gl import Device, current_device, devices, set_device

# A function named like its module is taken from that module, or mypy sees the module.
if TYPE_CHECKING:
    from pbrpy import bake, directions, materials, plot, terms, testing
    from pbrpy.batch import preview_many
    from pbrpy.environments import Environment
    from pbrpy.fitting import BatchFit, Fit
    from pbrpy.fitting.fit import fit
    from pbrpy.images.display import to_display
    from pbrpy.images.grid import grid
    from pbrpy.images.save import save
    from pbrpy.languages import glsl_function
    from pbrpy.loading import load_materials, load_scene
    from pbrpy.meshes.mesh import Mesh
    from pbrpy.models.cook_torrance import CookTorrance
    from pbrpy.models.dielectric import Dielectric
    from pbrpy.models.function import Function
    from pbrpy.models.material import Material
    from pbrpy.models.matte import Burley, Lambert, OrenNayar
    from pbrpy.models.measured import Measured, write_merl
    from pbrpy.models.model import Model, Sample
    from pbrpy.models.openpbr import OpenPBR
    from pbrpy.models.phong import BlinnPhong, Phong
    from pbrpy.models.shader import Shader
    from pbrpy.notebook.explorer import explore
    from pbrpy.notebook.show import show
    from pbrpy.rendering.fragment_shader import render_glsl
    from pbrpy.rendering.render import preview, render
    from pbrpy.rendering.shade import shade
    from pbrpy.scenes.camera import Camera
    from pbrpy.scenes.lights import DirectionalLight, PointLight, SpotLight
    from pbrpy.scenes.scene import Part, Scene
    from pbrpy.textures.texture import Texture

del pbrpy

__version__ = _base.VERSION

__all__ = [
    "BatchFit",
    "BlinnPhong",
    "Burley",
    "Camera",
    "CompileError",
    "CookTorrance",
    "Device",
    "Dielectric",
    "DirectionalLight",
    "Environment",
    "Fit",
    "Function",
    "GLError",
    "Lambert",
    "Material",
    "Measured",
    "Mesh",
    "Model",
    "OpenPBR",
    "OrenNayar",
    "Part",
    "Phong",
    "PointLight",
    "Sample",
    "Scene",
    "Shader",
    "SpotLight",
    "Texture",
    "bake",
    "current_device",
    "devices",
    "directions",
    "explore",
    "fit",
    "get_threads",
    "glsl_function",
    "grid",
    "instruction_set",
    "instruction_sets",
    "load_materials",
    "load_scene",
    "materials",
    "plot",
    "preview",
    "preview_many",
    "render",
    "render_glsl",
    "save",
    "set_device",
    "set_instruction_set",
    "set_threads",
    "shade",
    "show",
    "terms",
    "testing",
    "to_display",
    "write_merl",
]

# The rest loads on first use, which keeps `import pbrpy` close to `import numpy`.
_HOMES = {
    "batch": ("preview_many",),
    "environments": ("Environment",),
    "fitting": ("BatchFit", "Fit", "fit"),
    "images": ("grid", "save", "to_display"),
    "loading": ("load_materials", "load_scene"),
    "meshes.mesh": ("Mesh",),
    "models.cook_torrance": ("CookTorrance",),
    "models.dielectric": ("Dielectric",),
    "models.function": ("Function",),
    "models.material": ("Material",),
    "models.matte": ("Burley", "Lambert", "OrenNayar"),
    "models.measured": ("Measured", "write_merl"),
    "models.model": ("Model", "Sample"),
    "models.openpbr": ("OpenPBR",),
    "models.phong": ("BlinnPhong", "Phong"),
    "models.shader": ("Shader",),
    "notebook.explorer": ("explore",),
    "notebook.show": ("show",),
    "rendering.fragment_shader": ("render_glsl",),
    "rendering.render": ("preview", "render"),
    "rendering.shade": ("shade",),
    "scenes.camera": ("Camera",),
    "scenes.lights": ("DirectionalLight", "PointLight", "SpotLight"),
    "scenes.scene": ("Part", "Scene"),
    "textures.texture": ("Texture",),
    "languages": ("glsl_function",),
}


def _load(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"pbrpy.{home}"), name)
            return globals()[name]
    if name.isidentifier() and not name.startswith("_") and find_spec(f"pbrpy.{name}"):
        return import_module(f"pbrpy.{name}")
    raise AttributeError(f"module 'pbrpy' has no attribute {name!r}")


def _draw(subject: pictured.Pictured) -> dict[str, object]:
    from pbrpy.notebook.display import mime_bundle

    return mime_bundle(subject)


def _load_materials(path: Any, **options: Any) -> Mapping[str, object]:
    from pbrpy.loading import load_materials

    return load_materials(path, **options)


pictured.Pictured._draw = _draw
libraries.load_materials = _load_materials


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


# Hidden from type checkers, which would then accept any name.
if not TYPE_CHECKING:
    __getattr__ = _load
