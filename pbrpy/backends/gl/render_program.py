"""The GLSL of a render."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from pbrpy import _core
from pbrpy._base import declarations, schema
from pbrpy._base.kernel import MODEL_NAMES, decode_named, encode
from pbrpy.backends.gl import relay, sources
from pbrpy.backends.gl.runtime.loop_limit import BOUNDED

# GL 3.3 promises 256 rows of uniforms, and drivers keep a few for themselves.
MAX_UNIFORM_ROWS = 224
BLOCK = 8  # pixels on a side of the squares in which a mesh is shaded
# The images of a stack can share a draw if they differ in only so many first parameters.
STACK_PARAMETERS = 8
_MOST_RELAYED_LIGHT_ROWS = 12  # Choosing among more costs as much as reading uniforms.
_SPOT_FIELDS = "axis", "falloff", "inverse_range2", "cone_scale", "cone_offset"
_ENVIRONMENT_FIELDS = "rotation", "intensity", "min_alpha_scale", "lamps"
_TURNED = [schema.TEXTURE_SETTINGS["content"].index(name) for name in ("vector", "covariances")]


class ProgramKey(NamedTuple):
    model: int
    options: bytes
    settings: bytes
    material_settings: bytes
    textures: tuple[bytes, ...]
    taps_of: tuple[int, ...]  # for each texture, the first whose texels lie in the same places
    rows: int  # of constants: the scene, the parameters, the samplers, then the lights
    relays: bool
    is_mesh: bool = False
    is_layered: bool = False
    has_bindings: bool = False  # besides this one
    has_material_table: bool = False
    has_atlas: bool = False
    is_stack: bool = False
    is_sampling_pass: bool = False
    has_earlier_pass: bool = False
    is_final: bool = False


def texture_field(settings: bytes) -> int:
    return decode_named(schema.TEXTURE_SETTINGS, settings)["field"]


def texture_bindings(model: int, textures: Sequence[bytes], taps_of: Sequence[int]) -> str:
    fields = [texture_field(settings) for settings in textures]
    declared = "".join(
        f"uniform samplerBuffer pbr_texture{field};\n"
        f"const TextureSettings TEXTURE{field} = "
        f"{sources.struct_value('TextureSettings', codes)};\n"
        f"const int SAMPLER{field} = {index};\n"
        f"#define TAPS{field}(hit) texture_taps(TEXTURE_OF({fields[taps_of[index]]}), hit)\n"
        for index, (field, codes) in enumerate(zip(fields, textures, strict=True))
    )
    bindings = declarations.declare_bindings(MODEL_NAMES[model], fields)
    counted = declarations.defines(texture_count=len(fields))
    return f'{counted}#include "entry/textures.glsl"\n{declared}{bindings}'


def _widths(first: int, fields: Sequence[schema.Field], *names: str) -> dict[int, int]:
    """The widths by row of a record's fields, or of those that are named."""
    numbered = enumerate(fields, first)
    return {row: field.width for row, field in numbered if not names or field.name in names}


def _light_widths(settings: Mapping[str, int], first: int) -> dict[int, int]:
    """The rows that are read of all the lights, or none if there are too many to relay."""
    fields = schema.RECORDS["Light"]
    widths: dict[int, int] = {}
    everywhere = [field.name for field in fields if field.name not in _SPOT_FIELDS]
    for index in range(min(settings["lights"], _MOST_RELAYED_LIGHT_ROWS)):
        names = everywhere if index < settings["directional_lights"] else []
        widths |= _widths(first + index * len(fields), fields, *names)
    return widths if len(widths) <= _MOST_RELAYED_LIGHT_ROWS else {}


def _other_widths(key: ProgramKey, fields: Sequence[schema.Field]) -> dict[int, int]:
    """All rows but the lights', starting with those that are most often read."""
    camera, lighting, backdrop, sampler = (
        schema.RECORDS[name] for name in ("Camera", "Lighting", "Backdrop", "Sampler")
    )
    has_environment = decode_named(schema.MATERIAL_SETTINGS, key.material_settings)["environment"]
    names = ["ambient", "gain", *(_ENVIRONMENT_FIELDS if has_environment else ())]
    widths = _widths(0, camera) | _widths(len(camera), lighting, *names)
    parameters = {} if key.has_material_table else _widths(schema.SCENE_ROWS, fields)
    for index, codes in enumerate(key.textures):
        texture, names = decode_named(schema.TEXTURE_SETTINGS, codes), ["bias"]
        if texture["content"] in _TURNED:
            names = ["to_x", "to_y"]
            parameters.pop(schema.SCENE_ROWS + texture["field"], None)
        names += ["to_u", "to_v", "size"] * (key.taps_of[index] == index)
        widths |= _widths(schema.SCENE_ROWS + len(fields) + index * len(sampler), sampler, *names)
    usual = dict(islice(parameters.items(), STACK_PARAMETERS))
    return usual | widths | parameters | _widths(0, [*camera, *lighting, *backdrop])


def _constants(key: ProgramKey) -> tuple[str, str]:
    """What the fragment shader and the vertex shader need to read the constants."""
    fields = schema.MODELS[MODEL_NAMES[key.model]]
    samplers_at = schema.SCENE_ROWS + len(fields)
    lights_at = samplers_at + len(key.textures) * len(schema.RECORDS["Sampler"])
    stacked = _widths(schema.SCENE_ROWS, fields[:STACK_PARAMETERS])
    widths, lights = stacked if key.is_stack else {}, {}
    if key.relays:
        lights = _light_widths(decode_named(schema.SETTINGS, key.settings), lights_at)
        widths = widths | lights | _other_widths(key, fields)
    places = relay.allocate(widths)

    if key.rows <= MAX_UNIFORM_ROWS:
        storage, read = f"vec4 pbr_constant_rows[{key.rows}]", "pbr_constant_rows[row]"
    else:
        storage, read = "samplerBuffer pbr_constant_rows", "texelFetch(pbr_constant_rows, row)"
    shared = declarations.defines(
        outline_sides=schema.OUTLINE_SIDES,
        block=BLOCK,
        smooth_cosine2=schema.SMOOTH_COSINE2,
        stack_rows=len(stacked),
        parameters_at=schema.SCENE_ROWS,
        samplers_at=samplers_at,
        lights_at=lights_at,
        **{name: int(flag) for name, flag in key._asdict().items() if isinstance(flag, bool)},
    )
    shared += f"uniform {storage};\nvec4 stored_row(int row) {{ return {read}; }}\n"
    listed = ", ".join(str(places.get(row, [-1])[0]) for row in range(lights_at))
    # A loop over the lights may stay a loop, and then an index into the inputs would be slow.
    light_row = "vec3(0.0)" if lights else "stored_row(LIGHTS_AT + row).xyz"
    for row in lights:
        value = f"vec3({relay.value(places[row])})"
        light_row = f"mix({light_row}, {value}, bvec3(row == {row - lights_at}))"
    fragment = (
        f"{shared}{relay.declare('in', places)}"
        f"const int pbr_places[{lights_at}] = int[]({listed});\n"
        f"vec3 light_row(int row) {{ return {light_row}; }}\n"
        '#include "entry/constants.glsl"\n'
    )
    return fragment, sources.VERSION + shared + relay.writer(places)


@lru_cache(maxsize=256)
def program(key: ProgramKey) -> tuple[str, str]:
    """The fragment shader and the vertex shader."""
    constants, vertex = _constants(key)
    main = (
        sources.declare_settings(key.settings, key.material_settings)
        + texture_bindings(key.model, key.textures, key.taps_of)
        + f'#include "entry/{"mesh" if key.is_mesh else "shape"}.frag"\n'
    )
    vertex += _core.SHADERS["entry/blocks.vert" if key.is_mesh else "entry/outline.vert"]
    fragment = sources.program(key.model, key.options, main, constants=constants)
    return sources.with_prefixed_names(fragment), vertex


@lru_cache(maxsize=64)
def plain_shader(name: str, **flags: int) -> str:
    """A file of shaders/entry/ that needs neither a model nor the prelude."""
    constants = declarations.enumeration("vertex", schema.VERTEX) + declarations.defines(
        vertex_rows=len(schema.VERTEX),
        group_blended=schema.GROUP_FLAGS["blended"],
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
