"""The GLSL of a render."""

from functools import lru_cache
from typing import NamedTuple

from pbrpy import _core
from pbrpy._base import declarations, schema
from pbrpy._base.kernel import MODEL_NAMES, decode_named, encode
from pbrpy.backends.gl import sources
from pbrpy.backends.gl.runtime.loop_limit import BOUNDED

# GL 3.3 promises 256 rows of uniforms, and drivers keep a few for themselves.
MAX_UNIFORM_ROWS = 224
_MAX_RELAYED_ROWS = 28
BLOCK = 8  # pixels on a side of the squares in which a mesh is shaded
# The images of a stack can share a draw if they differ in only so many first parameters.
RELAYED_PARAMETERS = _MAX_RELAYED_ROWS - schema.SCENE_ROWS


class ProgramKey(NamedTuple):
    model: int
    options: bytes
    settings: bytes
    material_settings: bytes
    textures: tuple[bytes, ...]
    taps_of: tuple[int, ...]  # for each texture, the first whose texels lie in the same places
    rows: int  # of constants: the scene, the parameters, the samplers, then the lights
    is_mesh: bool = False
    is_layered: bool = False
    has_bindings: bool = False  # besides this one
    has_material_table: bool = False
    is_stack: bool = False
    is_sampling_pass: bool = False
    has_earlier_pass: bool = False
    is_final: bool = False


def texture_field(settings: bytes) -> int:
    return decode_named(schema.TEXTURE_SETTINGS, settings)["field"]


def _texture_bindings(key: ProgramKey) -> str:
    fields = [texture_field(settings) for settings in key.textures]
    declared = "".join(
        f"uniform samplerBuffer pbr_texture{field};\n"
        f"const TextureSettings TEXTURE{field} = "
        f"{sources.struct_value('TextureSettings', codes)};\n"
        f"const int SAMPLER{field} = {index};\n"
        f"#define TAPS{field}(hit) texture_taps(TEXTURE_OF({fields[key.taps_of[index]]}), hit)\n"
        for index, (field, codes) in enumerate(zip(fields, key.textures, strict=True))
    )
    bindings = declarations.declare_bindings(MODEL_NAMES[key.model], fields)
    return f'#include "entry/textures.glsl"\n{declared}{bindings}'


@lru_cache(maxsize=256)
def program(key: ProgramKey) -> tuple[str, str]:
    """The fragment shader and the vertex shader."""
    if key.rows <= MAX_UNIFORM_ROWS:
        storage, read = f"vec4 pbr_constant_rows[{key.rows}]", "pbr_constant_rows[row]"
    else:
        storage, read = "samplerBuffer pbr_constant_rows", "texelFetch(pbr_constant_rows, row)"
    samplers_at = schema.SCENE_ROWS + len(schema.MODELS[MODEL_NAMES[key.model]])
    shared = declarations.defines(
        outline_sides=schema.OUTLINE_SIDES,
        block=BLOCK,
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
        + f'#include "entry/{"mesh" if key.is_mesh else "shape"}.frag"\n'
    )
    constants = shared + '#include "entry/constants.glsl"\n'
    vertex = _core.SHADERS["entry/blocks.vert" if key.is_mesh else "entry/outline.vert"]
    fragment = sources.program(key.model, key.options, main, constants=constants)
    return sources.with_prefixed_names(fragment), sources.VERSION + shared + vertex


@lru_cache(maxsize=64)
def plain_shader(name: str, **flags: bool) -> str:
    """A file of shaders/entry/ that needs neither a model nor the prelude."""
    constants = declarations.enumeration("vertex", schema.VERTEX) + declarations.defines(
        vertex_rows=len(schema.VERTEX),
        group_blended=schema.GROUP_FLAGS["blended"],
        smooth_cosine2=schema.SMOOTH_COSINE2,
        block=BLOCK,
        **{flag: int(value) for flag, value in flags.items()},
    )
    text = f'{sources.VERSION}{BOUNDED}{constants}#include "entry/{name}"\n'
    return sources.resolve_includes(text, {})


@lru_cache(maxsize=64)
def resolve_shader(settings: bytes) -> str:
    declared = sources.declare_settings(settings, encode(schema.MATERIAL_SETTINGS, {}))
    declared += declarations.defines(scene_rows=schema.SCENE_ROWS)
    return sources.assemble(declared + '#include "entry/resolve.frag"\n')
