"""Headless OpenGL: devices, and fragment shaders run over arrays.

Importing this loads no GL library. The first call that needs one does.
"""

from pbrpy._base.errors import CompileError, GLError
from pbrpy.backends.gl.runtime.device import Device, Limits
from pbrpy.backends.gl.runtime.drawing import (
    MAX_STREAMS,
    active_uniforms,
    chunk_shape,
    describe_uniforms,
    draw,
    limits,
    object_counts,
    stream_source,
    traffic,
)
from pbrpy.backends.gl.runtime.program import Run, Triangles, Uniform
from pbrpy.backends.gl.runtime.session import (
    current_device,
    devices,
    hardware_available,
    set_device,
)

__all__ = [
    "MAX_STREAMS",
    "CompileError",
    "Device",
    "GLError",
    "Limits",
    "Run",
    "Triangles",
    "Uniform",
    "active_uniforms",
    "chunk_shape",
    "current_device",
    "describe_uniforms",
    "devices",
    "draw",
    "hardware_available",
    "limits",
    "object_counts",
    "set_device",
    "stream_source",
    "traffic",
]
