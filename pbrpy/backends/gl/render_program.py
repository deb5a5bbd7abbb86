"""The GLSL of a render."""

from functools import lru_cache
from typing import NamedTuple

from pbrpy import _core
from pbrpy._base import declarations, schema
from pbrpy._base.kernel import MODEL_NAMES, decode_named
from pbrpy.backends.gl import sources
from pbrpy.backends.gl.runtime import drawing
from pbrpy.backends.gl.runtime.program import Triangles

# GL 3.3 promises 256 rows of uniforms, and drivers keep a few for themselves.
MAX_UNIFORM_ROWS = 224
_MAX_RELAYED_ROWS = 28
# The images of a stack can share a draw if they differ in only so many first parameters.
RELAYED_PARAMETERS = _MAX_RELAYED_ROWS - schema.SCENE_ROWS


class ProgramKey(NamedTuple):
    model: int
    options: bytes
    settings: bytes
    material_settings: bytes
    textures: tuple[bytes, ...]
    rows: int  # of constants: the scene, the parameters, the samplers, then the lights
    is_mesh: bool
    has_material_table: bool
    is_stack: bool = False
    is_sampling_pass: bool = False
    has_earlier_pass: bool = False


def texture_field(settings: bytes) -> int:
    return decode_named(schema.TEXTURE_SETTINGS, settings)["field"]


def _texture_bindings(key: ProgramKey) -> str:
    fields = [texture_field(settings) for settings in key.textures]
    declared = "".join(
        f"uniform samplerBuffer pbr_texture{field};\n"
        f"const TextureSettings TEXTURE{field} = "
        f"{sources.struct_value('TextureSettings', codes)};\n"
        f"const int SAMPLER{field} = {index};\n"
        for index, (field, codes) in enumerate(zip(fields, key.textures, strict=True))
    )
    bindings = declarations.declare_bindings(MODEL_NAMES[key.model], fields)
    return f'#include "entry/textures.glsl"\n{declared}{bindings}'


@lru_cache(maxsize=256)
def program(key: ProgramKey) -> tuple[str, Triangles]:
    """The fragment shader, and the triangles to run it over."""
    if key.rows <= MAX_UNIFORM_ROWS:
        storage, read = f"vec4 pbr_constant_rows[{key.rows}]", "pbr_constant_rows[row]"
    else:
        storage, read = "samplerBuffer pbr_constant_rows", "texelFetch(pbr_constant_rows, row)"
    samplers_at = schema.SCENE_ROWS + len(schema.MODELS[MODEL_NAMES[key.model]])
    shared = declarations.defines(
        outline_sides=schema.OUTLINE_SIDES,
        relayed_rows=min(samplers_at, _MAX_RELAYED_ROWS),
        parameters_at=schema.SCENE_ROWS,
        samplers_at=samplers_at,
        lights_at=samplers_at + len(key.textures) * len(schema.RECORDS["Sampler"]),
        **{name: int(flag) for name, flag in key._asdict().items() if isinstance(flag, bool)},
    )
    shared += f"uniform {storage};\nvec3 stored_row(int row) {{ return {read}.xyz; }}\n"
    main = (
        sources.declare_settings(key.settings, key.material_settings)
        + _texture_bindings(key)
        + (drawing.stream_source("pbr_earlier", 4) if key.has_earlier_pass else "")
        + (drawing.stream_source("pbr_fragments", 4) if key.is_mesh else "")
        + '#include "entry/render.frag"\n'
    )
    constants = shared + '#include "entry/constants.glsl"\n'
    vertex = sources.VERSION + shared + _core.SHADERS["entry/outline.vert"]
    fragment = sources.program(key.model, key.options, main, constants=constants)
    return sources.with_prefixed_names(fragment), Triangles(vertex, schema.OUTLINE_SIDES - 2)
