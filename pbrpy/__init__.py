"""BRDFs over NumPy arrays and headless GLSL renders, from one source.

PYTEST_DONT_REWRITE
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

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
from pbrpy._base import importing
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
    from pbrpy._base.display import to_display
    from pbrpy.batch import preview_many
    from pbrpy.environments import Environment
    from pbrpy.fitting import Fit
    from pbrpy.fitting.fit import fit
    from pbrpy.images.grid import grid
    from pbrpy.images.save import save
    from pbrpy.loading import load_materials, load_scene
    from pbrpy.meshes import Mesh, Part, Scene
    from pbrpy.models import (
        BlinnPhong,
        Burley,
        CookTorrance,
        Function,
        Lambert,
        Material,
        Measured,
        Model,
        OrenNayar,
        Phong,
        Sample,
        Shader,
        write_merl,
    )
    from pbrpy.notebook.explorer import explore
    from pbrpy.notebook.show import show
    from pbrpy.rendering import Camera, DirectionalLight, PointLight, SpotLight, preview
    from pbrpy.rendering.fragment_shader import render_glsl
    from pbrpy.rendering.render import render
    from pbrpy.textures import Texture
    from pbrpy.user_shaders.function import glsl_function

del pbrpy

__version__ = "0.1.0"

__all__ = [
    "BlinnPhong",
    "Burley",
    "Camera",
    "CompileError",
    "CookTorrance",
    "Device",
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
    "show",
    "terms",
    "testing",
    "to_display",
    "write_merl",
]

# The rest loads on first use, which keeps `import pbrpy` close to `import numpy`.
_HOMES = {
    "batch": ("preview_many",),
    "_base.display": ("to_display",),
    "environments": ("Environment",),
    "fitting": ("Fit", "fit"),
    "user_shaders.function": ("glsl_function",),
    "rendering.fragment_shader": ("render_glsl",),
    "images": ("grid", "save"),
    "loading": ("load_materials", "load_scene"),
    "meshes": ("Mesh", "Part", "Scene"),
    "models": (
        "BlinnPhong",
        "Burley",
        "CookTorrance",
        "Function",
        "Lambert",
        "Material",
        "Measured",
        "Model",
        "OrenNayar",
        "Phong",
        "Sample",
        "Shader",
        "write_merl",
    ),
    "notebook.explorer": ("explore",),
    "notebook.show": ("show",),
    "rendering": ("Camera", "DirectionalLight", "PointLight", "SpotLight", "preview", "render"),
    "textures": ("Texture",),
}


def _load(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            with importing.in_turn():
                globals()[name] = getattr(import_module(f"pbrpy.{home}"), name)
            return globals()[name]
    if name.isidentifier() and not name.startswith("_") and find_spec(f"pbrpy.{name}"):
        with importing.in_turn():
            return import_module(f"pbrpy.{name}")
    raise AttributeError(f"module 'pbrpy' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


# Hidden from type checkers, which would then accept any name.
if not TYPE_CHECKING:
    __getattr__ = _load
