"""`explore`: a model's picture and lobe, live, with a control for each parameter."""

from typing import TYPE_CHECKING

from pbrpy._base.arguments import integer
from pbrpy._base.files import PathLike
from pbrpy.backends import Backend
from pbrpy.environments import Environment
from pbrpy.meshes.mesh import Mesh
from pbrpy.models.model import Model
from pbrpy.models.stacks import single

if TYPE_CHECKING:
    from pbrpy.notebook.explorer.view import Explorer

MAX_SIZE = 4096


def explore(
    model: Model,
    *,
    size: int = 320,
    environment: Environment | PathLike | None = "studio",
    shape: Mesh | PathLike = "sphere",
    backend: Backend = "auto",
    name: str = "model",
) -> "Explorer":
    """A live preview beside the lobe plot, for the end of a notebook's cell. Needs ipywidgets.

    environment, shape, backend: where those menus start. A file or an object joins its menu.
    name: what the Python line calls `model`, when it cannot spell out its constructor.
    """
    single(model)
    from pbrpy.notebook.explorer.state import scene_specs
    from pbrpy.notebook.explorer.view import Explorer

    scene = scene_specs(model, environment, shape, backend)
    return Explorer(model, scene, integer("size", size, 1, MAX_SIZE), name)
