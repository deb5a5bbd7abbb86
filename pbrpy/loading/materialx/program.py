"""Runs the GLSL that MaterialX generates over the points of a surface."""

import re
from collections.abc import Mapping

import numpy as np

from pbrpy import gl
from pbrpy._base import stopping
from pbrpy._base.arguments import FloatArray
from pbrpy.backends.gl.runtime.texture import FilteredTexture
from pbrpy.textures.solid import Points

_VERTEX_DATA = re.compile(r"in VertexData\s*{([^}]*)} vd;")
# A draw this small is short enough for Ctrl-C.
_TEXELS_PER_DRAW = 1 << 17

# The generated code leaves addressing, filters and missing files to the application. The codes
# are the places in the inputs' lists: constant, clamp, periodic, mirror; closest, linear, cubic.
_IMAGE = """
float pbr_address(float x, int mode, float size) {
    if (mode == 2) return x;
    return clamp(mode == 3 ? 1.0 - abs(1.0 - mod(x, 2.0)) : x, 0.5 / size, 1.0 - 0.5 / size);
}
vec4 pbr_rgba(float x) { return vec4(x); }
vec4 pbr_rgba(vec2 x) { return vec4(x, 0.0, 1.0); }
vec4 pbr_rgba(vec3 x) { return vec4(x, 1.0); }
vec4 pbr_rgba(vec4 x) { return x; }
vec4 pbr_image(sampler2D image, vec2 uv, ivec2 modes, int filtering, vec4 absent) {
    vec2 size = vec2(textureSize(image, 0));
    vec2 at = vec2(pbr_address(uv.x, modes.x, size.x), pbr_address(uv.y, modes.y, size.y));
    if (filtering == 0) at = (floor(at * size) + 0.5) / size;
    vec4 texel = textureGrad(image, at, dFdx(uv), dFdy(uv));
    bool is_outside = (modes.x == 0 && abs(uv.x - 0.5) > 0.5)
        || (modes.y == 0 && abs(uv.y - 0.5) > 0.5);
    return is_outside || texel.a < -0.5 ? absent : texel;
}
"""
_EDITS = {
    r"texture\(tex_sampler, uv\)": "pbr_image(tex_sampler, uv, ivec2(uaddressmode, vaddressmode), "
    "filtertype, pbr_rgba(defaultval))",
    r"< octaves;": "< min(octaves, 32);",  # Float32 resolves no more, and a GPU would hang.
    r"uniform vec3 u_viewPosition[^;]*;": "vec3 u_viewPosition;",
    r"uniform (\w+ \w+ =)": r"\1",  # Drivers limit uniforms, and optimise constants.
    r"out vec4 (\w+);": r"vec4 \1;\n#define PBR_RESULT \1",
    r"void main\(\)": "void pbr_graph()",
}
_MAIN = """
layout(location = 0) out vec4 pbr_color;
void main() {
    vec3 position = read_positions().xyz, normal = normalize(read_normals().xyz);
    vec2 uv = vec2(read_uvs().x, 1.0 - read_uvs().y);
    vec3 dx = dFdx(position), dy = dFdy(position);
    vec2 uv_dx = dFdx(uv), uv_dy = dFdy(uv);
    vec3 right = normalize(dx - normal * dot(dx, normal));
    vec3 tangent = (dx * uv_dy.y - dy * uv_dx.y) * sign(uv_dx.x * uv_dy.y - uv_dy.x * uv_dx.y);
    tangent -= normal * dot(tangent, normal);
    tangent = dot(tangent, tangent) > 0.0 ? normalize(tangent) : right;
    %s
    pbr_graph();
    pbr_color = PBR_RESULT;
    %s
}
"""
_TO_TANGENT_SPACE = "pbr_color.xyz = pbr_color.xyz * mat3(right, cross(normal, right), normal);"
_GEOMETRY = {
    "position": "position",
    "normal": "normal",
    "tangent": "tangent",
    "bitangent": "cross(normal, tangent)",
    "texcoord": "vec3(uv, 0.0)",
}

NO_IMAGE = FilteredTexture("sampler2D", (np.array([[[[0, 0, 0, -1]]]], np.float32),))


class Program:
    """With `is_direction`, the result is taken from world space to the image's tangent space."""

    def __init__(self, generated: str, is_direction: bool) -> None:
        block = _VERTEX_DATA.search(generated)
        members = re.findall(r"(\w+) (([a-z]+)\w*);", block[1]) if block else []
        kinds = {kind for *_, kind in members}
        self.uv_sets = {int(name[9:]) for _, name, kind in members if kind == "texcoord"}
        self.reads_view = "u_viewPosition" in generated
        self.reads_colors = "color" in kinds
        turns = bool(kinds & {"normal", "tangent", "bitangent"})
        self.is_solid = "position" in kinds or (turns and not is_direction)
        self.is_constant = not kinds

        text = generated.partition("\n")[2]  # Its version is higher than its code needs.
        text = _VERTEX_DATA.sub(r"struct VertexData {\1}; VertexData vd;", text)
        for pattern, replacement in _EDITS.items():
            text = re.sub(pattern, replacement, text)
        inputs = [f"vd.{x} = {type}({_GEOMETRY.get(kind, '1')});" for type, x, kind in members]
        inputs += ["u_viewPosition = position + normal;"] * self.reads_view
        streams = map(gl.stream_source, Points._fields, (3, 3, 2))
        main = _MAIN % ("\n".join(inputs), _TO_TANGENT_SPACE * is_direction)
        self.text = "".join(["#version 330 core\n", *streams, _IMAGE, text, main])

    def __call__(self, points: Points, samplers: Mapping[str, FilteredTexture]) -> FloatArray:
        """(H, W, 4). Both sides must be even, for the derivatives."""
        height, width, _ = points.uvs.shape
        result = np.empty((height, width, 4), np.float32)
        step = 2 * max(_TEXELS_PER_DRAW // (2 * width), 1)
        for rows in (slice(top, top + step) for top in range(0, height, step)):
            stopping.check()
            streams = {
                name: np.ascontiguousarray(values[rows], np.float32).reshape(-1, values.shape[-1])
                for name, values in points._asdict().items()
            }
            gl.draw(self.text, [result[rows]], uniforms=samplers, streams=streams)  # type: ignore[arg-type]
        return result
