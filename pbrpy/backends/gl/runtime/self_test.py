"""One small draw with a known result, which a device must get right before it is used."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from pbrpy._base.errors import GLError
from pbrpy.backends.gl.runtime.queue import Queue
from pbrpy.backends.gl.runtime.storage import Image

if TYPE_CHECKING:
    from pbrpy.backends.gl.runtime.context import Context

_SIDE = 4
_SHADER = f"""#version 330 core
uniform samplerBuffer stream, table;
uniform float scale;
out vec4 result;
void main() {{
    int index = int(gl_FragCoord.y) * {_SIDE} + int(gl_FragCoord.x);
    vec3 v = texelFetch(stream, index).xyz;
    float w = texelFetch(table, index).w;
    result = vec4(scale * v.x + w, inversesqrt(v.y), exp2(v.z), log2(w + 2.0));
}}
"""
# Some thirty times the error that GLSL allows here, and a tenth of what 16-bit floats make.
_TOLERANCE = 3e-5


def check(context: Context) -> None:
    """Raises `GLError` if the device misreads its inputs, computes coarsely or draws nothing."""
    stream = np.linspace(0.3, 1.7, 3 * _SIDE**2, dtype=np.float32).reshape(-1, 3)
    table = np.linspace(0.1, 0.9, 4 * _SIDE**2, dtype=np.float32).reshape(-1, 4)
    table.flags.writeable = False
    result = np.zeros((_SIDE, _SIDE, 4), np.float32)
    with Queue(lambda action: action(context)) as queue:
        image, inputs, streams = Image(*result.shape), {"table": table}, {"stream": stream}
        queue.draw(_SHADER, [image], uniforms={"scale": 3}, inputs=inputs, streams=streams)
        queue.read([image], [result])
    (x, y, z), w = stream.T, table[:, 3]
    expected = np.stack([3 * x + w, y**-0.5, 2**z, np.log2(w + 2)], -1).reshape(result.shape)
    wrong = np.count_nonzero(~(np.abs(result - expected) <= _TOLERANCE * expected))
    if wrong:
        raise GLError(
            f"{context.device.name} computes wrongly: it got {wrong} of the {result.size} "
            "numbers of a self-test wrong"
        )
