"""The programs that run a user's BRDF and its sampler."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from pbrpy import gl
from pbrpy.backends.gl import arrays as gl_arrays, operations, sources
from pbrpy.glsl.calls import DIRECTIONS
from pbrpy.glsl.declarations import Declaration, Variable, declarations_in
from pbrpy.glsl.tokens import made_tokens, tokenize
from pbrpy.glsl.types import FLOAT_VECTORS
from pbrpy.glsl.uniforms import Varying, feeds_of
from pbrpy.glsl.unit import FINEST_LEVEL, NO_NEIGHBORS, Unit
from pbrpy.glsl.writing import PREFIX, Feed, as_argument, define_feeds

_WATCHED_NORMALIZE = f"bool {PREFIX}was_zero = false; " + "".join(
    f"{kind} {PREFIX}normalize({kind} x) {{ "
    f"{PREFIX}was_zero = {PREFIX}was_zero || dot(x, x) == 0.0; return normalize(x); }} "
    for kind in FLOAT_VECTORS
)
_NAN = "vec3(uintBitsToFloat(0x7fc00000u))"


class Entry(NamedTuple):
    """How to call a unit. `arguments` are the keywords that only the expressions read."""

    unit: Unit
    expressions: tuple[tuple[str, str], ...]
    """"call", and perhaps "sample" and "pdf", each with its GLSL."""
    arguments: tuple[Variable, ...]
    includes_cosine: bool

    def _function(self, keyword: str) -> list[Declaration]:
        """`pbr_user_<keyword>`, whose first argument is L, or for "sample" U."""
        names = ["U", *DIRECTIONS[1:]] if keyword == "sample" else DIRECTIONS
        declared = [f"vec3 {name}" for name in names]
        declared += [" ".join(argument.declarator) for argument in self.arguments]
        opening = f"highp vec3 {PREFIX}{keyword}({', '.join(declared)}) {{"
        # A sampler may write its direction to L, as in "(draw(N, V, U, L), L)".
        opening += "vec3 L = vec3(0);" * (keyword == "sample")
        own = [*names, "L", *(argument.name for argument in self.arguments)]
        expression = self.unit.expression(keyword, dict(self.expressions)[keyword], own)
        opened = made_tokens(f"the keywords of {keyword}", opening + "return vec3(")
        return declarations_in([*opened, *expression, *tokenize("); }")])

    def _trailer(self, results: Mapping[str, str]) -> list[Declaration]:
        """`pbr_user_brdf` adds up `results`, in each of which f is what that keyword gives."""
        uniforms = list(map(as_argument, self.arguments))
        passed = ", ".join([*DIRECTIONS, *(uniform.name for uniform in uniforms)])
        head = ", ".join(f"highp vec3 {name}" for name in DIRECTIONS)
        steps = "".join(
            f"f = {PREFIX}{keyword}({passed}); total {'+' * bool(i)}= {result}; "
            for i, (keyword, result) in enumerate(results.items())
        )
        text = f"highp vec3 {PREFIX}brdf({head}) {{ highp vec3 f, total; {steps}return total; }}"
        functions = (part for keyword in results for part in self._function(keyword))
        return [*uniforms, *functions, *declarations_in(made_tokens("pbrpy", text))]

    def text(
        self, keyword: str, feeds: Sequence[Feed], calls: Mapping[str, str] = NO_NEIGHBORS
    ) -> str:
        """A shader object in which `pbr_user_brdf` is f, the pdf, or the direction for U."""
        has_cosine = self.includes_cosine and keyword == "call"
        result = "(1.0 / max(abs(dot(N, L)), 1e-30)) * f" if has_cosine else "f"
        return self.unit.text(self._trailer({keyword: result}), feeds, calls)

    def watched_text(self, feeds: Sequence[Feed]) -> str:
        """One in which it is the call's own result, or NaN if that rests on normalize(0)."""
        trailer = self._trailer({"call": f"{PREFIX}was_zero && f != vec3(0.0) ? {_NAN} : f"})
        calls = NO_NEIGHBORS | {"normalize": f"{PREFIX}normalize($0)"}
        return self.unit.text(trailer, feeds, calls, _WATCHED_NORMALIZE)


@lru_cache(maxsize=32)
def uniforms_of(entry: Entry) -> dict[str, gl.Uniform]:
    anything = ", ".join(f"{PREFIX}any[{i}].xyz" for i in range(len(DIRECTIONS)))
    trailer = entry._trailer({keyword: "f" for keyword, _ in entry.expressions})
    return entry.unit.uniforms(trailer, f"vec4({PREFIX}brdf({anything}), 1.0)")


@lru_cache(maxsize=32)
def linked_text(entry: Entry) -> str:
    """For a render. A BRDF has no UVs, so its textures are tables, and are never blurred."""
    return entry.text("call", [], FINEST_LEVEL)


@lru_cache(maxsize=32)
def program(
    entry: Entry,
    kind: str,
    model: int,
    options: bytes,
    varying: Varying,
    layout: gl_arrays.Layout,
) -> tuple[str, str]:
    """Runs "call", "unmasked", "pdf" or "sample" on n, v, l or u, the tangent and `varying`."""
    feeds = feeds_of(varying, layout)
    n, v, l, tangent = gl_arrays.operand_expressions(layout)[:4]
    l = l if kind == "sample" else f"unit({l})"
    statements = (
        f"    vec3 n = unit({n}), v = unit({v}), l = {l}, tangent = unit({tangent});\n"
        "    Frame frame = frame_along(n, tangent);\n"
        f"    vec3 f = {PREFIX}brdf(l, v, frame.n, frame.t, frame.b);\n"
    )
    is_lit = {"unmasked": "true", "sample": "facing(OPTIONS, dot(n, v)) > 0.0"}.get(
        kind, "is_lit(OPTIONS, geometry_of(OPTIONS, frame, v, l))"
    )
    undefined = "is_undefined(OPTIONS, n, v, l, tangent)"
    undefined += " || random_sample(l).invalid" * (kind == "sample")
    result = f"unless_undefined({undefined}, {is_lit} ? f : vec3(0.0))"
    output = (f"{result}.x", 1) if kind == "pdf" else (result, 3)
    main = (
        '#include "entry/operations.h"\n'
        + gl_arrays.declare_operands(layout)
        + define_feeds(feeds)
        + gl_arrays.write_outputs(statements, [output])
    )
    mine = sources.with_prefixed_names(sources.program(model, options, main))
    return mine, entry.watched_text(feeds) if kind == "unmasked" else entry.text(kind, feeds)


@lru_cache(maxsize=32)
def sample_program(
    entry: Entry, model: int, options: bytes, varying: Varying, layout: gl_arrays.Layout
) -> tuple[str, str]:
    """With pbrpy's sampler: for the operands of `sample`, its parameters, and then `varying`."""
    feeds = feeds_of(varying, layout)
    mine = operations.program("sample", model, options, layout, define_feeds(feeds))
    return sources.with_prefixed_names(mine), entry.text("call", feeds)
