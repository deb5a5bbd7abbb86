"""The GL backend. Importing it loads no GL library."""

from pbrpy.backends.gl.operations import run
from pbrpy.backends.gl.render import MAX_WINDOW, render_mesh, render_shape
from pbrpy.backends.gl.runtime.session import hardware_available

__all__ = ["MAX_WINDOW", "hardware_available", "render_mesh", "render_shape", "run"]
