"""Puts a model's exported text together."""

import textwrap
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

import numpy as np

from pbrpy import _core
from pbrpy._base import declarations, schema
from pbrpy._base.arguments import FloatArray, choice
from pbrpy._base.kernel import MODEL_NAMES, Kernel, decode_named
from pbrpy.export import albedo
from pbrpy.export.parse import Library
from pbrpy.export.preprocess import Preprocessor
from pbrpy.export.specialize import specialize
from pbrpy.export.tidy import tidy
from pbrpy.export.tree import (
    ENTRY,
    Comment,
    Constant,
    Expression,
    Program,
    names_a_paper,
    nodes_in,
    nodes_of,
)
from pbrpy.export.write import LANGUAGES, WIDTH, Writer

_OVERRIDES = f"""#define fetch(table, index) {albedo.LOOKUP}(index)
#define refined_inversesqrt(x) inversesqrt(x)"""

# An export returns f as one sum.
_SCATTERING = """#define Scattering real3
#define scattering(diffuse, specular) plus(diffuse, specular)
#define total_scattering(f) (f)
"""

_ENTRY = f"""
// f, without the cosine. L points to the light and V to the eye. N is the normal, X the tangent
// and Y = cross(N, X). All are unit vectors.
FUNCTION real3 {ENTRY}(real3 L, real3 V, real3 N, real3 X, real3 Y) {{
    Options o;
    Parameters p;
    Frame frame;
    frame.t = X;
    frame.b = Y;
    frame.n = N;
    Geometry g = geometry_of(o, frame, V, L);
    Bsdf b = bsdf_prepare(o, p);
    View view = bsdf_view(o, b, g.v);

    return bsdf_eval(o, b, view, g);
}}
"""

_CODES = {
    f"{option}_{name}".upper(): code
    for option, names in schema.OPTIONS.items()
    for code, name in enumerate(names)
}


@cache
def _library(shader: str) -> Library:
    text = (
        '#include "prelude/glsl.h"\n'
        + declarations.declare_codes()
        + declarations.declare_struct("Parameters", schema.MODELS[shader])
        + f'#include "models/{shader}.h"\n'
        + _ENTRY
    )
    files = _core.SHADERS | {"models/scattering.h": _SCATTERING}
    return Library(Preprocessor(files, _OVERRIDES).passages(text))


@lru_cache(maxsize=256)
def _program(shader: str, options: bytes) -> Program:
    return tidy(specialize(_library(shader), decode_named(schema.OPTIONS, options), _CODES))


def _names_used(library: Library, program: Program) -> set[str]:
    """The globals and functions that the program mentions, itself or through a constant."""
    pending = [node for function in program.functions.values() for node in nodes_in(function.body)]
    names = set()
    while pending:
        node = pending.pop()
        if node.kind in ("global", "call") and node.text not in names:
            names.add(node.text)
            if constant := library.constant(node.text):
                pending += nodes_of(constant.value)
    return names


def _parameter(value: FloatArray) -> Constant:
    numbers = [Expression("literal", str(x)) for x in np.ravel(value).astype(np.float32)]
    if not value.ndim:
        return Constant("float", numbers[0])
    distinct = numbers[:1] if len(set(numbers)) == 1 else numbers
    return Constant("vec3", Expression("call", "vec3", tuple(distinct)))


def _parameters(writer: Writer, values: Mapping[str, FloatArray]) -> list[str]:
    lines = ["// The parameters. Any of them can be a uniform instead. Colours are linear."]
    for name, value in values.items():
        lines += writer.constant(name, _parameter(value))
    return lines if values else []


def _constants(writer: Writer, library: Library, used: set[str]) -> list[str]:
    lines: list[str] = []
    follows_comment = False
    for name in library.headings:
        if name in used and (constant := library.constant(name)):
            lines += [""] * (bool(lines) and (follows_comment or bool(constant.comment)))
            lines += writer.constant(name, constant)
            follows_comment = bool(constant.comment)
    return lines


def _definitions(writer: Writer, library: Library, program: Program) -> Iterator[list[str]]:
    """Structs and functions in the source's order, under its headings where they name papers."""
    shown: set[Comment] = set()
    for name, heading in library.headings.items():
        if name in program.functions:
            definition = writer.function(name, program.functions[name])
        elif name in program.structs:
            definition = writer.struct(name, program.structs[name])
        else:
            continue
        if heading not in shown and names_a_paper(heading):
            shown.add(heading)
            yield list(heading)
        yield definition


def to_source(kernel: Kernel, language: str, name: str) -> str:
    """A self-contained `BRDF(L, V, N, X, Y)` for a model, which its first comment calls `name`."""
    target = LANGUAGES[choice("language", language, LANGUAGES)]
    shader = MODEL_NAMES[kernel.model]
    library, program = _library(shader), _program(shader, kernel.options)
    writer = Writer(target, program.structs)
    used = _names_used(library, program)
    pairs = zip(kernel.fields, kernel.parameters, strict=True)
    values = {field.name: value for field, value in pairs if field.name in used}
    has_table = albedo.LOOKUP in used
    title = f"{name} in {target.title}."
    sections = [
        textwrap.wrap(title, WIDTH, initial_indent="// ", subsequent_indent="//     "),
        list(target.preamble),
        _parameters(writer, values),
        _constants(writer, library, used),
        [albedo.prototype(writer) + "; // at the end, with its data"] if has_table else [],
        *_definitions(writer, library, program),
        albedo.write(writer, kernel.table) if has_table else [],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"
