"""Puts a model's exported text together."""

import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache

import numpy as np

from pbrpy import _core
from pbrpy._base import declarations, schema
from pbrpy._base.arguments import FloatArray, choice, flag
from pbrpy._base.kernel import MODEL_NAMES, Kernel, decode_named
from pbrpy.export import albedo, through_slang
from pbrpy.export.parse import Library
from pbrpy.export.preprocess import Preprocessor
from pbrpy.export.specialize import specialize
from pbrpy.export.tidy import tidy
from pbrpy.export.tree import (
    Comment,
    Constant,
    Expression,
    Program,
    names_a_paper,
    nodes_in,
    nodes_of,
    with_globals,
)
from pbrpy.export.write import LANGUAGES, WIDTH, Writer

_OVERRIDES = f"""#define fetch(table, index) {albedo.LOOKUP}(index)
#define refined_inversesqrt(x) inversesqrt(x)"""

# An export returns f as one sum, so it needs no struct unless the model writes to its parts.
_USES_PARTS = ("openpbr",)
_SCATTERING = """#define Scattering real3
#define scattering(diffuse, specular) plus(diffuse, specular)
#define total_scattering(f) (f)
"""

_PREPARE = """Options o;
    Parameters p;
    Frame frame;
    frame.t = X;
    frame.b = Y;
    frame.n = N;"""

_ENTRIES = f"""
// f, without the cosine. L points to the light and V to the eye. N is the normal, X the tangent
// and Y = cross(N, X). All are unit vectors.
FUNCTION real3 BRDF(real3 L, real3 V, real3 N, real3 X, real3 Y) {{
    {_PREPARE}
    Geometry g = geometry_of(o, frame, V, L);
    Bsdf b = bsdf_prepare(o, p);
    View view = bsdf_view(o, b, g.v);

    return total_scattering(bsdf_eval(o, b, view, g));
}}

// A direction L, from three random numbers in [0, 1). It is zero if the sample is lost.
FUNCTION real3 BRDF_sample(real3 V, real3 N, real3 X, real3 Y, real3 U) {{
    {_PREPARE}
    Bsdf b = bsdf_prepare(o, p);
    View view = bsdf_view(o, b, to_local(frame, V));
    LobeSample drawn = bsdf_sample(o, b, view, bsdf_probabilities(o, b, view), random_sample(U));

    return select3(facing(o, dot(N, V)) > 0.0, to_world(frame, drawn.l), grey(0.0));
}}

// The density with which BRDF_sample draws L, per solid angle.
FUNCTION real BRDF_pdf(real3 L, real3 V, real3 N, real3 X, real3 Y) {{
    {_PREPARE}
    Geometry g = geometry_of(o, frame, V, L);
    Bsdf b = bsdf_prepare(o, p);
    View view = bsdf_view(o, b, g.v);

    return bsdf_pdf(o, b, bsdf_probabilities(o, b, view), g);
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
        + _ENTRIES
    )
    files = _core.SHADERS | ({} if shader in _USES_PARTS else {"models/scattering.h": _SCATTERING})
    return Library(Preprocessor(files, _OVERRIDES).passages(text))


@lru_cache(maxsize=256)
def _program(shader: str, options: bytes, sampling: bool) -> Program:
    entries = ("BRDF", "BRDF_sample", "BRDF_pdf") if sampling else ("BRDF",)
    # A parameter may be given any value later, so no shortcut may rest on its present one.
    named = decode_named(schema.OPTIONS, options) | {"extreme_ior": 1}
    return tidy(specialize(_library(shader), entries, named, _CODES))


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


def _joined(sections: Iterable[Sequence[str]]) -> str:
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def to_source(
    kernel: Kernel, language: str, name: str, sampling: bool, fixed: Collection[str]
) -> str:
    """A self-contained `BRDF(L, V, N, X, Y)` for a model, which its first comment calls `name`.

    fixed: the parameters that chose the code, and so cannot vary within it.
    """
    choice("language", language, [*LANGUAGES, *through_slang.TARGETS])
    shader = MODEL_NAMES[kernel.model]
    library = _library(shader)
    program = _program(shader, kernel.options, flag("sampling", sampling))
    values = dict(zip((field.name for field in kernel.fields), kernel.parameters, strict=True))
    program = with_globals(program, {name: _parameter(values[name]).value for name in fixed})
    writer = Writer(LANGUAGES.get(language, LANGUAGES["slang"]), program.structs)
    used = _names_used(library, program)
    values = {name: value for name, value in values.items() if name in used}

    def code(program: Program) -> Iterator[Sequence[str]]:
        yield _constants(writer, library, used)
        yield [albedo.prototype(writer) + "; // at the end, with its data"] * (
            albedo.LOOKUP in used
        )
        yield from _definitions(writer, library, program)
        yield albedo.write(writer, kernel.table) if albedo.LOOKUP in used else []

    if language in LANGUAGES:
        title, preamble = writer.language.title, list(writer.language.preamble)
        parameters = [x for k, v in values.items() for x in writer.constant(k, _parameter(v))]
        sections = list(code(program))
    else:
        program, getters = through_slang.with_opaque_parameters(program, values)
        slang = _joined([getters, *code(program)])
        title = through_slang.TARGETS[language].title
        preamble, *sections = through_slang.translate(slang, program, language)
        parameters = [through_slang.declare(language, *item) for item in values.items()]
    comment = "// The parameters. Any of them can be a uniform instead. Colours are linear."
    heading = textwrap.wrap(
        f"{name} in {title}.", WIDTH, initial_indent="// ", subsequent_indent="//     "
    )
    return _joined([heading, preamble, [comment, *parameters] * bool(values), *sections])
