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
from pbrpy.glsl import shadertoy, uniforms as glsl_uniforms
from pbrpy.glsl.declarations import Declaration, declarations_in
from pbrpy.glsl.source import load
from pbrpy.glsl.tokens import made_tokens
from pbrpy.glsl.types import root_of, split_type
from pbrpy.glsl.unit import Unit
from pbrpy.glsl.values import merged
from pbrpy.glsl.writing import PREFIX, Feed, define_feeds
from pbrpy.rendering.options import Size, check_options
from pbrpy.rendering.scene import unlit_frame
from pbrpy.scenes.camera import Camera

# A draw this small is short enough for Ctrl-C. It is even, so derivatives see the same pixel pairs.
_TILE = 512
_CAMERA_ROWS = len(schema.RECORDS["Camera"])

_RESOLUTION = r"(?i)(u_?|i|_)?(resolution|screen_?size|viewport_?size)"
_UV = r"(?i)(v|f|frag|in)?_?(uv|tex(ture)?_?coords?)0?"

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


@lru_cache(maxsize=64)
def _trailer(unit: Unit) -> list[Declaration]:
    outputs = [variable for variable in unit.variables.values() if variable.storage == "out"]
    if "main" in unit.functions and outputs:
        first = min(outputs, key=lambda variable: variable.location)
        rest = ("", ", 0", ", 0", ", 1")[(split_type(first.type) or ("", 4))[1] :]
        color = f"vec4({first.name}{'[0]' * bool(first.size)}{''.join(rest)})"
        body = f"main(); return {color};"
    elif "main" in unit.functions:
        if not {"gl_FragColor", "gl_FragData"} & unit.names:
            raise ValueError(
                f"{unit.source.name} has no output: neither gl_FragColor nor an `out`. "
                "Only a fragment shader can be drawn"
            )
        body = f"main(); return {PREFIX}colors[0];"
    elif "mainImage" in unit.functions:
        # Shadertoy ignores alpha, and its shaders often leave it 0.
        color = f"{PREFIX}colors[0]"
        body = f"mainImage({color}, gl_FragCoord.xy); return vec4({color}.rgb, 1);"
    else:
        raise ValueError(
            f"{unit.source.name} defines neither main() nor mainImage(). "
            "To draw a BRDF, use pbrpy.render(pbrpy.Shader(...))"
        )
    text = f"highp vec4 {PREFIX}shade() {{ {body} }}"
    return declarations_in(made_tokens("the call of main", text))


def _feeds(
    unit: Unit, active: Mapping[str, gl.Uniform], shape: str, named: Mapping[str, str]
) -> tuple[Feed, ...]:
    """`named` has the keyword for each of the user's inputs."""
    for name, keyword in named.items():
        if keyword not in _FEEDS[shape]:
            raise ValueError(f"{keyword}= needs shape='sphere'")
        variable = unit.variables.get(root_of(name))
        if not variable or name not in unit.members(variable):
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
    precision: str = "single",
    defines: Mapping[str, object] | None = None,
    include_dirs: PathLike | Iterable[PathLike] = (),
) -> NDArray[np.float32]:
    """Runs a fragment shader (text or a path), and returns what it writes as (height, width, 4).

    It may be WebGL 1, GLSL ES 3, desktop GLSL, or Shadertoy's `mainImage`. Row 0 of the result is
    the top, and `gl_FragCoord` counts from the bottom, as in GL.

    size: a number or (width, height). A uniform such as `resolution` gets it unless it is given.
    uniforms: as for `Shader`, textures included.
    shape: "quad" fills the image. "sphere" is the unit sphere, with zeros around it; it is the
        default with a `camera` or an input that only the sphere has.
    position, normal, view, camera_position: the names of the inputs that get these, in world space.
    uv: the name of the input that runs from 0 to 1 over the shape, from its lower left.
    precision: "half" rounds as a phone does.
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
    given = merged(uniforms, {})
    if twice := sorted(given.keys() & named.keys()):
        raise TypeError(f"{twice[0]!r} is given both as {named[twice[0]]}= and in uniforms=")

    source, given = shadertoy.completed(load(fragment, defines, include_dirs), given)
    unit = glsl_uniforms.unit_for(source, precision, given)
    active = unit.uniforms(_trailer(unit), f"{PREFIX}shade()")
    unit.check()
    for name in sorted(active.keys() - given.keys() - named.keys()):
        variable = unit.variables.get(root_of(name))
        width = (split_type(active[name].type) or ("", 0))[1]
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

    constants = glsl_uniforms.for_gl(values | unit.own_values)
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
