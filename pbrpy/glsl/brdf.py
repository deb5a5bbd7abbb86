"""The programs that run a user's BRDF."""

import re
from functools import lru_cache
from typing import NamedTuple

from pbrpy import gl
from pbrpy.backends.gl import arrays as gl_arrays, operations, sources
from pbrpy.glsl import declarations
from pbrpy.glsl.declarations import Edit, Variable
from pbrpy.glsl.lines import Line, made_lines
from pbrpy.glsl.uniforms import Varying, feeds_of
from pbrpy.glsl.unit import PREFIX, Feed, Unit, declare, define_feeds

DIRECTIONS = ("L", "V", "N", "X", "Y")
DEFAULT_CALL = f"BRDF({', '.join(DIRECTIONS)})"
ARGUMENT = f"{PREFIX}argument_"

_WATCHED_NORMALIZE = f"bool {PREFIX}zero = false; " + "".join(
    f"{kind} {PREFIX}normalize({kind} x) {{ "
    f"{PREFIX}zero = {PREFIX}zero || dot(x, x) == 0.0; return normalize(x); }} "
    for kind in ("float", "vec2", "vec3", "vec4")
)
_NORMALIZE = r"\bnormalize\b"


class Entry(NamedTuple):
    """How to call a unit. `arguments` are the names and types that only `call` reads."""

    unit: Unit
    call: str
    arguments: tuple[tuple[str, str], ...]
    includes_cosine: bool

    def _trailer(self, result: str, feeds: list[Feed], call: str) -> list[Line]:
        names = [*DIRECTIONS, *(name for name, _ in self.arguments)]
        variables = [Variable("uniform", kind, ARGUMENT + n, "", 0) for n, kind in self.arguments]
        opening = [
            *(f"#undef {name}" for name in names),
            *(declare(variable, feeds) for variable in variables),
            f"vec3 {PREFIX}brdf({', '.join(f'vec3 {name}' for name in DIRECTIONS)}) {{",
            *(f"{kind} {name} = {ARGUMENT}{name};" for name, kind in self.arguments),
        ]
        return [
            *made_lines("the keywords of call", "\n".join(opening)),
            Line("call", 0, self.call, f"vec3 {PREFIX}f = vec3({call}); return {result}; }}"),
        ]

    def uniforms(self) -> dict[str, gl.Uniform]:
        anything = ", ".join(f"{PREFIX}any[{i}].xyz" for i in range(len(DIRECTIONS)))
        trailer = self._trailer(f"{PREFIX}f", [], self.call)
        return self.unit.uniforms(trailer, f"vec4({PREFIX}brdf({anything}), 1.0)")

    def text(self, feeds: list[Feed]) -> str:
        """A shader object in which `pbr_user_brdf` is f."""
        if self.includes_cosine:
            # The cosine comes first, because the call may write to its arguments.
            call = f"(1.0 / max(dot(N, L), 1e-30)) * vec3({self.call})"
            return self.unit.text(self._trailer(f"{PREFIX}f", feeds, call), feeds)
        return self.unit.text(self._trailer(f"{PREFIX}f", feeds, self.call), feeds)

    def watched_text(self, feeds: list[Feed]) -> str:
        """One in which it is the call's own result, or NaN if that rests on normalize(0)."""
        code, call, edits = self.unit.code, self.call, []
        if not re.search(r"\b(define|float|vec\d)\s+normalize\b", code):
            call = re.sub(_NORMALIZE, f"{PREFIX}normalize", call)
            # A constant's value cannot come from a function of ours.
            skipped = r"\b(?:const|uniform)\s[^;(){}]*=[^;]*;|#\s*define\s+\w+\s.*"
            found = re.finditer(f"{skipped}|({_NORMALIZE})", code)
            edits = [Edit(*match.span(), f"{PREFIX}normalize") for match in found if match[1]]
        nan = "vec3(uintBitsToFloat(0x7fc00000u))"
        result = f"{PREFIX}zero && {PREFIX}f != vec3(0.0) ? {nan} : {PREFIX}f"
        return self.unit.text(self._trailer(result, feeds, call), feeds, _WATCHED_NORMALIZE, edits)


def default_call(unit: Unit) -> str:
    if not re.search(r"\bBRDF\b", unit.code):
        names = [name for name in declarations.function_names(unit.code) if name != "main"]
        defined = f"It defines {', '.join(names)}" if names else "It defines no other function"
        raise ValueError(
            f"{unit.source.name} does not define vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y)"
            f". {defined}. Say how to call yours, as in "
            f'call="{names[-1] if names else "shade"}(N, V, L, roughness)"'
        )
    return DEFAULT_CALL


@lru_cache(maxsize=128)
def linked_text(entry: Entry) -> str:
    return entry.text([])


@lru_cache(maxsize=128)
def eval_program(
    entry: Entry,
    model: int,
    options: bytes,
    masked: bool,
    varying: Varying,
    layout: gl_arrays.Layout,
) -> tuple[str, str]:
    """For the operands n, v, l and tangent, then those of `varying`."""
    feeds = feeds_of(varying, layout)
    n, v, l, tangent = gl_arrays.operand_expressions(layout)[:4]
    statements = (
        f"    vec3 n = unit({n}), v = unit({v}), l = unit({l}), tangent = unit({tangent});\n"
        "    Frame frame = frame_along(n, tangent);\n"
        f"    vec3 f = {PREFIX}brdf(l, v, frame.n, frame.t, frame.b);\n"
    )
    f = "geometry_of(OPTIONS, frame, v, l).reflected ? f : vec3(0.0)" if masked else "f"
    result = f"unless_undefined(is_undefined(OPTIONS, n, v, l, tangent), {f})"
    main = (
        '#include "entry/operations.h"\n'
        + gl_arrays.declare_operands(layout)
        + define_feeds(feeds)
        + gl_arrays.write_outputs(statements, [(result, 3)])
    )
    mine = sources.with_prefixed_names(sources.program(model, options, main))
    return mine, entry.text(feeds) if masked else entry.watched_text(feeds)


@lru_cache(maxsize=128)
def sample_program(
    entry: Entry, model: int, options: bytes, varying: Varying, layout: gl_arrays.Layout
) -> tuple[str, str]:
    """For the operands of `sample` and the sampler's parameters, then those of `varying`."""
    feeds = feeds_of(varying, layout)
    mine = operations.program("sample", model, options, layout, define_feeds(feeds))
    return sources.with_prefixed_names(mine), entry.text(feeds)
