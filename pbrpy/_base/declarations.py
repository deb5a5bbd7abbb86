"""The schema as declarations that are valid C, GLSL and HLSL."""

from collections.abc import Iterable, Mapping

from pbrpy._base import schema
from pbrpy._base.schema import Field

_TYPE_OF_WIDTH = {1: "real", 3: "real3"}


def defines(**values: object) -> str:
    return "".join(f"#define {name.upper()} {value}\n" for name, value in values.items())


def enumeration(prefix: str, names: Iterable[str]) -> str:
    return defines(**{f"{prefix}_{name}": code for code, name in enumerate(names)})


def declare_codes(more_options: str = "") -> str:
    """The structs of integers, a constant for each choice, and the sizes of the layouts."""
    text = enumeration("vertex", schema.VERTEX) + defines(
        **schema.TABLES,
        roughness_levels=schema.ROUGHNESS_LEVELS,
        lamp_depth=schema.LAMP_DEPTH,
        lamp_rows=schema.LAMP_ROWS,
        vertex_rows=len(schema.VERTEX),
    )
    for struct, table, more in (
        ("Options", schema.OPTIONS, more_options),
        ("MaterialSettings", schema.MATERIAL_SETTINGS, ""),
        ("Settings", schema.SETTINGS, "    MaterialSettings material;\n"),
        ("TextureSettings", schema.TEXTURE_SETTINGS, ""),
    ):
        text += _declare_integers(struct, table, more)
    return text


def _declare_integers(struct: str, table: Mapping[str, tuple[str, ...]], more: str = "") -> str:
    members = "".join(f"    int {name};\n" for name in table)
    text = "".join(enumeration(name, choices) for name, choices in table.items())
    return f"{text}STRUCT({struct}) {{\n{members}{more}}};\n"


def declare_path_codes() -> str:
    """The same for the path tracer."""
    flags = {"path": schema.PATH_FLAGS, "traced": schema.TRACED_FLAGS}
    bits = {f"{kind}_{name}": 1 << k for kind in flags for k, name in enumerate(flags[kind])}
    return (
        enumeration("path", [*schema.PATH_ROWS, "rows"])
        + defines(**bits, tracing_rows=len(schema.TRACING))
        + defines(**{f"bvh_stack_{width}": size for width, size in schema.BVH_STACK.items()})
        + _declare_integers("PathSettings", schema.PATH_SETTINGS)
    )


def declare_struct(name: str, fields: Iterable[Field]) -> str:
    members = "".join(f"    {_TYPE_OF_WIDTH[field.width]} {field.name};\n" for field in fields)
    return f"STRUCT({name}) {{\n{members}}};\n"


def declare_reader(struct: str, signature: str, values: Iterable[tuple[Field, str]]) -> str:
    """A function that fills `struct` from an expression per field."""
    body = "".join(f"    record.{field.name} = {value};\n" for field, value in values)
    return f"FUNCTION {struct} {signature} {{\n    {struct} record;\n{body}    return record;\n}}\n"


def declare_record(name: str, fields: tuple[Field, ...]) -> str:
    """A struct, and the function that reads it from constants."""
    values = [
        (field, f"constant(constants, row + {offset})" + ".x" * (field.width == 1))
        for offset, field in enumerate(fields)
    ]
    signature = f"read_{name.lower()}(Constants constants, int row)"
    return declare_struct(name, fields) + declare_reader(name, signature, values)


def record_rows() -> str:
    """Each record's size, and where it lies among a scene's constants."""
    text, row = "", 0
    for name, fields in schema.RECORDS.items():
        text += defines(**{f"{name}_row": row, f"{name}_rows": len(fields)})
        row += len(fields)
    return text


def declare_records() -> str:
    return record_rows() + "".join(declare_record(*record) for record in schema.RECORDS.items())


def declare_bindings(model: str, textured: Iterable[int]) -> str:
    """The functions that reach a parameter by its position.

    `with_textures` binds those fields that may be `textured`, for which a backend defines the type
    `Texels`, `has_texture(texels, field)` and `texel_of(texels, field)`.
    """
    fields = schema.MODELS[model]
    text = "FUNCTION Parameters with_textures(Parameters p, Texels texels) {\n"
    for index in textured:
        field = fields[index]
        value = "texel.x" if field.width == 1 else "real3(texel.x, texel.y, texel.z)"
        variance = f" p.{field.variance} = texel.w;" * bool(field.variance)
        text += (
            f"    if (has_texture(texels, {index})) {{ real4 texel = texel_of(texels, {index}); "
            f"p.{field.name} = {value};{variance} }}\n"
        )
    text += "    return p;\n}\nFUNCTION real3 parameter_value(Parameters p, int field) {\n"
    for index, field in enumerate(fields):
        value = f"grey(p.{field.name})" if field.width == 1 else f"p.{field.name}"
        text += f"    if (field == {index}) {{ return {value}; }}\n"
    return text + "    return grey(0.0);\n}\n"
