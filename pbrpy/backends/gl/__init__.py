"""The GL backend. Importing it loads no GL library."""

from pbrpy.backends.gl.meshes import render_mesh
from pbrpy.backends.gl.operations import run
from pbrpy.backends.gl.paths import paths_at_once, trace
from pbrpy.backends.gl.points import shade_points
from pbrpy.backends.gl.runtime.session import hardware_available
from pbrpy.backends.gl.shapes import render_shape

__all__ = [
    "hardware_available",
    "paths_at_once",
    "render_mesh",
    "render_shape",
    "run",
    "shade_points",
    "trace",
]
