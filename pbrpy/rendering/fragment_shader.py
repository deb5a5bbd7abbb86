"""A user's whole fragment shader, over the image or over the sphere."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy import gl
from pbrpy._base import schema
from pbrpy._base.arguments import choice, suggestion
from pbrpy._base.files import PathLike
from pbrpy._base.kernel import encode
from pbrpy.backends.gl import sources
from pbrpy.glsl import uniforms as glsl_uniforms
from pbrpy.glsl.lines import Line, made_lines
from pbrpy.glsl.source import Source, load
from pbrpy.glsl.unit import PREFIX, Feed, Unit, compiled, define_feeds, root_of
from pbrpy.rendering.options import Size, check_options
from pbrpy.rendering.scene import unlit_frame
from pbrpy.scenes.camera import Camera

# A draw this small is short enough for Ctrl-C. It is even, so derivatives see the same pixel pairs.
_TILE = 512
_CAMERA_ROWS = len(schema.RECORDS["Camera"])

_RESOLUTION = r"(?i)(u_?|i|_)?(resolution|screen_?size|viewport_?size)"
_UV = r"(?i)(v|f|frag|in)?_?(uv|tex(ture)?_?coords?)0?"

_SHADERTOY = {
    "iResolution": "vec3 iResolution",
    "iTime": "float iTime = 0.0",
    "iTimeDelta": "float iTimeDelta = 1.0 / 60.0",
    "iFrameRate": "float iFrameRate = 60.0",
    "iFrame": "int iFrame = 0",
    "iMouse": "vec4 iMouse = vec4(0.0)",
    "iDate": "vec4 iDate = vec4(0.0)",
    **{f"iChannel{i}": f"sampler2D iChannel{i}" for i in range(4)},
}

# What each keyword feeds, as a vec4 that the input's own type cuts short.
_FEEDS = {
    "quad": {"uv": "vec4(pbr_pixel() / pbr_size, 0, 1)"},
    "sphere": {
        "position": "vec4(pbr_hit().position, 1)",
        "normal": "vec4(pbr_hit().normal, 0)",
        "view": "vec4(pbr_hit().view, 0)",
        "camera_position": "vec4(read_camera(0, CAMERA_ROW).position, 1)",
        "uv": "vec4(pbr_longitude_latitude(pbr_hit().normal), 0, 1)",
    },
}

_PIXEL = f"""
uniform vec4 {PREFIX}tile;
uniform vec2 pbr_size;
layout(location = 0) out vec4 pbr_color;
vec4 {PREFIX}shade();
vec2 pbr_pixel() {{ return gl_FragCoord.xy + {PREFIX}tile.xy; }}
"""
_QUAD = f"void main() {{ pbr_color = {PREFIX}shade(); }}\n"
_SPHERE = f"""
#define Constants int
uniform vec4 pbr_camera[{_CAMERA_ROWS}];
vec3 constant(int first, int row) {{ return pbr_camera[first + row].xyz; }}
#include "scene/trace.h"
SurfacePoint pbr_hit() {{
    vec2 at = pbr_pixel() - 0.5 * pbr_size;
    Camera camera = read_camera(0, CAMERA_ROW);
    return trace(SETTINGS, camera, camera_ray(camera, at.x, -at.y), 0).surface;
}}
vec2 pbr_longitude_latitude(vec3 n) {{
    return vec2(0.5 + 0.5 * INV_PI * atan(n.x, n.z), 1.0 - INV_PI * arccos(n.y));
}}
// Every pixel is shaded, so that derivatives are defined at the silhouette.
void main() {{
    vec4 color = {PREFIX}shade();
    pbr_color = pbr_hit().coverage > 0.0 ? color : vec4(0.0);
}}
"""


def _with_shadertoy_uniforms(source: Source) -> Source:
    code = "\n".join(line.code for line in source.lines)
    if not re.search(r"\bmainImage\b", code):
        return source
    own = " ".join(re.findall(r"\buniform\s[^;]*|#\s*define\s+\w+", code))
    declared = "".join(
        f"uniform {declaration}; "
        for name, declaration in _SHADERTOY.items()
        if re.search(rf"\b{name}\b", code) and not re.search(rf"\b{name}\b", own)
    )
    return source._replace(lines=(*made_lines("Shadertoy's uniforms", declared), *source.lines))


def _trailer(unit: Unit) -> list[Line]:
    outputs = [variable for variable in unit.variables.values() if variable.storage == "out"]
    if unit.signatures("main") and outputs:
        first = min(outputs, key=lambda variable: variable.location)
        element, _, size = first.type.partition("[")
        width = (glsl_uniforms.split_type(element.strip()) or ("", 4))[1]
        rest = ("", ", 0", ", 0", ", 1")[width:]
        body = f"{PREFIX}main(); return vec4({first.name}{'[0]' * bool(size)}{''.join(rest)});"
    elif unit.signatures("main"):
        if not re.search(r"\bgl_Frag(Color|Data)\b", unit.code):
            raise ValueError(f"{unit.source.name} has no output: neither gl_FragColor nor an `out`")
        body = f"{PREFIX}main(); return {PREFIX}colors[0];"
    elif unit.signatures("mainImage"):
        # Shadertoy ignores alpha, and its shaders often leave it 0.
        color = f"{PREFIX}colors[0]"
        body = f"mainImage({color}, gl_FragCoord.xy + {PREFIX}tile.xy); "
        body += f"return vec4({color}.rgb, 1);"
    else:
        raise ValueError(
            f"{unit.source.name} defines neither main() nor mainImage(). "
            "To draw a BRDF, use pbrpy.render(pbrpy.Shader(...))"
        )
    return made_lines("the call of main", f"vec4 {PREFIX}shade() {{ {body} }}")


def _feeds(
    unit: Unit, active: Mapping[str, gl.Uniform], shape: str, named: Mapping[str, str]
) -> tuple[Feed, ...]:
    """`named` has the keyword for each of the user's inputs."""
    for name, keyword in named.items():
        if keyword not in _FEEDS[shape]:
            raise ValueError(f"{keyword}= needs shape='sphere'")
        if not glsl_uniforms.is_declared(unit, name):
            known = [*unit.variables, *active]
            raise ValueError(
                f"{keyword}={name!r}, but {unit.source.name} has no such input."
                f"{suggestion(name, known)}"
            )
    return tuple(
        Feed(name, active[name].type, _FEEDS[shape][keyword])
        for name, keyword in named.items()
        if name in active
    )


@lru_cache(maxsize=64)
def _program(unit: Unit, shape: str, settings: bytes, feeds: tuple[Feed, ...]) -> tuple[str, str]:
    if shape == "quad":
        mine = sources.VERSION + _PIXEL + _QUAD + define_feeds(feeds)
    else:
        text = sources.declare_settings(settings, encode(schema.MATERIAL_SETTINGS, {}))
        text += _PIXEL + _SPHERE + define_feeds(feeds)
        mine = sources.with_prefixed_names(sources.assemble(text))
    return mine, unit.text(_trailer(unit), feeds)


def render_glsl(
    fragment: PathLike,
    size: Size = 256,
    uniforms: Mapping[str, object] | None = None,
    *,
    shape: str | None = None,
    camera: Camera | None = None,
    position: str | None = None,
    normal: str | None = None,
    view: str | None = None,
    uv: str | None = None,
    camera_position: str | None = None,
    defines: Mapping[str, object] | None = None,
    include_dirs: PathLike | Iterable[PathLike] = (),
) -> NDArray[np.float32]:
    """Runs a fragment shader (text or a path), and returns what it writes as (height, width, 4).

    It may be WebGL 1, GLSL ES 3, desktop GLSL, or Shadertoy's `mainImage`. Row 0 of the result is
    the top, and `gl_FragCoord` counts from the bottom, as in GL.

    size: a number or (width, height). A uniform such as `resolution` gets it unless it is given.
    shape: "quad" fills the image. "sphere" is the unit sphere, with zeros around it; it is the
        default with a `camera` or an input that only the sphere has.
    position, normal, view, camera_position: the names of the inputs that get these, in world space.
    uv: the name of the input that runs from 0 to 1 over the shape, from its lower left.
    """
    inputs = {"position": position, "normal": normal, "view": view}
    inputs |= {"camera_position": camera_position, "uv": uv}
    named = {name: keyword for keyword, name in inputs.items() if name is not None}
    if shape is None:
        shape = "sphere" if camera or set(named.values()) - {"uv"} else "quad"
    if choice("shape", shape, _FEEDS) == "quad" and camera is not None:
        raise ValueError("camera= needs shape='sphere'")
    for name, keyword in named.items():
        if not isinstance(name, str):
            raise TypeError(f"{keyword} must be the name of one of the shader's inputs")
    setup = check_options(False, None, size=size, camera=camera, lights=(), antialias=False)
    scene = unlit_frame(setup)
    given = glsl_uniforms.merged(uniforms, {})
    if twice := sorted(given.keys() & named.keys()):
        raise TypeError(f"{twice[0]!r} is given both as {named[twice[0]]}= and in uniforms=")

    unit = compiled(_with_shadertoy_uniforms(load(fragment, defines, include_dirs)))
    active = unit.uniforms(_trailer(unit), f"{PREFIX}shade()")
    for name in sorted(active.keys() - given.keys() - named.keys()):
        variable = unit.variables.get(root_of(name))
        width = (glsl_uniforms.split_type(active[name].type) or ("", 0))[1]
        if variable and variable.storage == "in":
            if width != 2 or not re.fullmatch(_UV, name.rpartition(".")[2]):
                raise ValueError(
                    f"{unit.source.name} reads the input {name!r}. Say what it holds, as in "
                    f"normal={name!r} (or position=, view=, uv=), or give it a value in uniforms="
                )
            named[name] = "uv"
        elif width in (2, 3) and re.fullmatch(_RESOLUTION, name):
            given[name] = (setup.width, setup.height, 1)[:width]
    feeds = _feeds(unit, active, shape, named)
    unfed = {name: uniform for name, uniform in active.items() if name not in named}
    values = glsl_uniforms.bind(unit, unfed, given)
    for name, value in values.items():
        if value.shape:
            raise ValueError(f"{name} must be one {value.type}, not shape {value.array.shape}")

    constants = glsl_uniforms.for_gl({name: value.array for name, value in values.items()})
    constants |= {
        "pbr_size": (setup.width, setup.height),
        "pbr_camera": scene.constants[:_CAMERA_ROWS],
    }
    return _draw(_program(unit, shape, scene.settings, feeds), setup.width, setup.height, constants)


def _draw(
    program: tuple[str, str], width: int, height: int, uniforms: dict[str, Any]
) -> NDArray[np.float32]:
    image = np.empty((height, width, 4), np.float32)
    for bottom in range(0, height, _TILE):
        for left in range(0, width, _TILE):
            place = image[::-1][bottom : bottom + _TILE, left : left + _TILE]
            tile = np.empty(place.shape, np.float32)
            gl.draw(program, [tile], uniforms={**uniforms, f"{PREFIX}tile": (left, bottom, 0, 0)})
            place[...] = tile
    return image
