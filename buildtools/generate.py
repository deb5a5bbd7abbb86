"""Writes the C that follows from pbrpy/_base/schema.py and from the text of shaders/."""

import sys
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from types import ModuleType

# The package's own __init__ needs the extension that is being built.
sys.modules.setdefault("pbrpy", ModuleType("pbrpy")).__path__ = ["pbrpy"]
from pbrpy._base import declarations, kernel, schema  # noqa: E402
from pbrpy._base.declarations import defines, enumeration  # noqa: E402

PRECISIONS = ("f32", "f64")
MODELS = tuple(schema.MODELS)
INTERIORS = schema.INTERIORS
# The other files of csrc/cpu/kernels/, in InstructionSet's order: what each defines, and for which
# precisions.
KERNEL_FILES = {
    "terms": ("TermKernels", PRECISIONS),
    "conversions": ("ConversionKernels", PRECISIONS),
    "image": ("ImageKernels", ("f32",)),
    "raster": ("RasterKernels", ("f32",)),
    "mips": ("MipKernels", ("f32",)),
    "traversal": ("TraversalKernels", ("f32",)),
    "paths": ("PathKernels", ("f32",)),
    "fitting": ("FitKernels", ("f32",)),
}


def _codes() -> str:
    operations = [*schema.OPERATIONS.values(), *schema.CONVERSIONS.values()]
    tuples = {
        "kernel": kernel.Kernel,
        "texture": kernel.BoundTexture,
        "binding": kernel.MaterialBinding,
        "scene": kernel.FlatScene,
    }
    return (
        '#include "cpu/table.h"\n'
        + declarations.declare_codes("    Table table;\n    struct Tape *tape;\n")
        + declarations.record_rows()
        + defines(
            option_bytes=f"({len(schema.OPTIONS)} * sizeof(int))",
            model_count=len(schema.MODELS),
            operation_count=len(schema.OPERATIONS),
            conversion_count=len(schema.CONVERSIONS),
            term_count=len(schema.TERMS),
            outline_sides=schema.OUTLINE_SIDES,
            samples_across=schema.SAMPLES_ACROSS,
            max_layers=schema.MAX_LAYERS,
            too_many_layers=_string(schema.TOO_MANY_LAYERS),
            smooth_cosine2=f"{schema.SMOOTH_COSINE2}F",
            max_parameters=max(map(len, schema.MODELS.values())),
            max_arguments=max(len(op.inputs) for op in operations),
            max_outputs=max(len(op.outputs) for op in operations),
            **{f"group_{name}": bit for name, bit in schema.GROUP_FLAGS.items()},
        )
        + enumeration("texel_kind", schema.TEXEL_KINDS)
        + enumeration("filter", schema.FILTERS)
        + "".join(enumeration(name, [*kind._fields, "size"]) for name, kind in tuples.items())
        + _list_macro("ENVIRONMENT_TABLES", kernel.EnvironmentTables._fields)
        + _list_macro("MESH_TABLES", kernel.MeshTables._fields)
    )


def _path_codes() -> str:
    return (
        '#include "cpu/table.h"\n'
        + declarations.declare_path_codes()
        + enumeration("traced_scene", [*kernel.TracedScene._fields, "size"])
        + _list_macro("LIGHT_TABLES", kernel.LightTables._fields)
    )


def _model(name: str) -> str:
    fields = schema.MODELS[name]
    loads = [
        (field, f"load{field.width}(&streams[{index}], i)") for index, field in enumerate(fields)
    ]
    own = [f".{option} = (o).{option}" for option in [*schema.MODEL_OPTIONS[name], "table", "tape"]]
    return (
        declarations.declare_record("Parameters", fields)
        + declarations.declare_reader(
            "Parameters", "load_parameters(const Stream *streams, int i)", loads
        )
        + declarations.declare_bindings(name, range(len(fields)))
        + _hot_options(name)
        + f"#define MODEL_OPTIONS(o) ((Options){_braces(own)})\n"
        + _list_macro("PARAMETER_WIDTHS", (str(field.width) for field in fields))
        + _list_macro("OPERATIONS", schema.OPERATIONS)
        + f'#include "models/{name}.h"\n'
    )


def _hot_options(model: str) -> str:
    """Macros that list the hot sets, as X(number, whether `o` is in it, its options)."""
    sets = schema.HOT_OPTIONS.get(model, ())
    each = [
        dict(zip(hot, choices, strict=True))
        for hot in sets
        for choices in product(*("01" if choice == "each" else [choice] for choice in hot.values()))
    ]
    # The other methods do as well with the sets that branch.
    branching = [hot for hot in sets if "each" not in hot.values()]
    return _list_sets("EVAL_SETS", each) + _list_sets("SAMPLING_SETS", branching)


def _list_sets(macro: str, sets: Iterable[dict[str, str]]) -> str:
    text = f"#define {macro}(X, ...)"
    for number, hot in enumerate(sets):
        codes = dict.fromkeys(schema.OPTIONS, "0")
        for name, choice in hot.items():
            named = f"{name}_{choice}".upper() if schema.OPTIONS[name] else choice
            codes[name] = f"o.{name}" if choice == "any" else named
        matches = " && ".join(
            f"o.{name} == {code}" for name, code in codes.items() if hot.get(name) != "any"
        )
        options = _braces([*codes.values(), "o.table", "NULL"])
        text += f" \\\n    X({number}, {matches}, ((Options){options}), __VA_ARGS__)"
    return text + "\n"


def _conversion_kernels() -> str:
    text = ""
    for name, (inputs, outputs, _) in schema.CONVERSIONS.items():
        loads = ", ".join(f"load{f.width}(&block->inputs[{k}], i)" for k, f in enumerate(inputs))
        members = [""] if len(outputs) == 1 else [f".{member}" for member in "xyzw"]
        stores = "".join(
            f"        store{field.width}(block->outputs[{k}], i, result{members[k]});\n"
            for k, field in enumerate(outputs)
        )
        text += (
            f"KERNEL void kernel_{name}(const Block *block) {{\n"
            "    for (int i = 0; i < block->vectors; i++) {\n"
            f"        __auto_type result = convert_{name}({loads});\n{stores}    }}\n}}\n"
        )
    kernels = _braces(f"kernel_{name}" for name in schema.CONVERSIONS)
    return f"{text}const ConversionKernels KERNELS = {{LANES, {kernels}}};\n"


def _list_macro(name: str, items: Iterable[str]) -> str:
    return f"#define {name}(X) " + " ".join(f"X({item})" for item in items) + "\n"


def _arity(term: str) -> int:
    return schema.TERMS[term][0].count(",") + 1


def _string(text: str) -> str:
    return (
        '"'
        + "".join(chr(b) if chr(b).isalnum() and b < 128 else f"\\{b:03o}" for b in text.encode())
        + '"'
    )


def _array(declaration: str, items: Iterable[str]) -> str:
    return f"const {declaration}[] = {{\n" + "".join(f"    {item},\n" for item in items) + "};\n"


def _braces(items: Iterable[object]) -> str:
    return "{" + ", ".join(map(str, items)) + "}"


def _fields(fields: Sequence[schema.Field]) -> str:
    items = _braces(f'{{"{f.name}", {f.width}, {int(f.is_direction)}}}' for f in fields)
    return f"{{{len(fields)}, (const Field[]){items}}}"


def _operation(operation: schema.Operation) -> str:
    return _braces([_fields(operation.inputs), _fields(operation.outputs), operation.cost])


def _catalogue(instruction_sets: Sequence[str]) -> str:
    externs = ['#include "cpu/catalogue.h"\n']

    def addresses(name: str, struct: str, precisions: Sequence[str]) -> str:
        symbols = [f"{name}_{precision}" for precision in precisions]
        externs.append(f"extern const {struct} {', '.join(symbols)};\n")
        return _braces(f"&{s}" for s in symbols) if len(symbols) > 1 else f"&{symbols[0]}"

    sets = []
    for isa in instruction_sets:
        models = _braces(addresses(f"{name}_{isa}", "ModelKernels", PRECISIONS) for name in MODELS)
        others = [addresses(f"{name}_{isa}", *kind) for name, kind in KERNEL_FILES.items()]
        scatter = (addresses(f"scatter_{name}_{isa}", "ScatterKernels", ["f32"]) for name in MODELS)
        sets.append(_braces([f'"{isa}"', models, *others, _braces(scatter)]))
    return (
        "".join(externs)
        + _array("InstructionSet instruction_sets", [*sets, "{0}"])
        + _array("Fields model_parameters", map(_fields, schema.MODELS.values()))
        + _array("Operation operations", map(_operation, schema.OPERATIONS.values()))
        + f"const Operation shade_operation = {_operation(schema.SHADE)};\n"
        + _array("Operation conversions", map(_operation, schema.CONVERSIONS.values()))
        + _array(
            "Term terms",
            (
                _braces([f'"{name}"', _arity(name), _string(f"Arguments: {arguments}. {about}")])
                for name, (arguments, about) in schema.TERMS.items()
            ),
        )
    )


def _shader_texts() -> str:
    """The GL backend runs the text that the C was compiled from, never a newer or older one."""
    root = Path("shaders")
    files = [
        path
        for path in sorted(root.rglob("*.*"))
        if path.suffix in {".h", ".frag", ".vert", ".glsl"}
    ]
    entries = [
        _braces([_string(path.relative_to(root).as_posix()), _string(path.read_text("utf-8"))])
        for path in files
    ]
    return '#include "cpu/catalogue.h"\n' + _array("ShaderText shader_texts", [*entries, "{0}"])


def write_sources(folder: Path, instruction_sets: Sequence[str]) -> list[Path]:
    """Brings `folder` up to date, leaving unchanged files untouched. Returns the C files."""
    files = {
        "codes.h": _codes(),
        "records.h": declarations.declare_records(),
        "path_codes.h": _path_codes(),
        "path_records.h": declarations.declare_record("Tracing", schema.TRACING),
        "term_list.h": _list_macro("TERMS", (f"{name}, {_arity(name)}" for name in schema.TERMS)),
        **{f"model_{name}.h": _model(name) for name in MODELS},
        "conversion_kernels.h": _conversion_kernels(),
        "catalogue_data.c": _catalogue(instruction_sets),
        "shader_texts.c": _shader_texts(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, body in files.items():
        path = folder / name
        text = "// Generated by buildtools/generate.py.\n"
        text += ("#pragma once\n" if path.suffix == ".h" else "") + body
        if not path.exists() or path.read_text("utf-8") != text:
            path.write_text(text, "utf-8")
    return [folder / name for name in files if name.endswith(".c")]
