"""The uniforms that Shadertoy declares for its shaders."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pbrpy.glsl import samplers
from pbrpy.glsl.lines import made_lines
from pbrpy.glsl.reading import read
from pbrpy.glsl.source import Source
from pbrpy.textures.texture import Texture

_CHANNELS = tuple(f"iChannel{i}" for i in range(4))
_UNIFORMS = {
    "iResolution": "vec3 iResolution",
    "iTime": "float iTime = 0.0",
    "iTimeDelta": "float iTimeDelta = 1.0 / 60.0",
    "iFrameRate": "float iFrameRate = 60.0",
    "iFrame": "int iFrame = 0",
    "iMouse": "vec4 iMouse = vec4(0.0)",
    "iDate": "vec4 iDate = vec4(0.0)",
    "iSampleRate": "float iSampleRate = 44100.0",
    "iChannelTime": "float iChannelTime[4] = float[4](0.0, 0.0, 0.0, 0.0)",
    "iChannelResolution": "vec3 iChannelResolution[4]",
}


def _channel(name: str, value: object) -> tuple[str, Any]:
    """Its type, and its value. Shadertoy flips a picture, so that it stands upright."""
    image = samplers.frozen(name, value)
    if isinstance(image, samplers.Panorama | tuple) or samplers.has_faces(image):
        return "samplerCube", image
    if isinstance(image, np.ndarray) and image.ndim > 3:
        return "sampler3D", image
    is_baked_table = hasattr(value, "description")
    if isinstance(image, np.ndarray) and image.ndim > 1 and not is_baked_table:
        image = Texture(image)
    if isinstance(image, Texture):
        (su, sv), (ou, ov) = image.scale, image.offset
        image = image.replace(scale=(su, -sv), offset=(ou, 1 - ov))
    return "sampler2D", image


def completed(source: Source, given: Mapping[str, Any]) -> tuple[Source, dict[str, Any]]:
    """The source with the uniforms that it lacks, if it is Shadertoy's, and their values."""
    reading, values = read(source, on_a_phone=False), dict(given)
    if "mainImage" not in reading.names:
        return source, values
    wanted = (reading.names | values.keys()) - {d.name for d in reading.declarations}
    declared, sizes = dict(_UNIFORMS), np.zeros((4, 3))
    for name, size in zip(_CHANNELS, sizes, strict=True):
        kind = "sampler2D"
        if name in values:
            kind, values[name] = _channel(name, values[name])
            depth, height, width, _ = samplers.texture_for(name, kind, values[name]).levels[0].shape
            size[:] = width, height, depth if kind == "sampler3D" else 1
        declared[name] = f"{kind} {name}"
    if "iChannelResolution" in wanted:
        values.setdefault("iChannelResolution", sizes)
    text = "".join(f"uniform {line}; " for name, line in declared.items() if name in wanted)
    return source._replace(lines=(*made_lines("Shadertoy's uniforms", text), *source.lines)), values
