"""A user's GLSL as a shader object, to link beside pbrpy's own so that their names never meet.

It holds what a call reaches, and asks the driver about the uniforms there.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

from pbrpy import gl
from pbrpy.glsl import constant_arrays, dialects, half
from pbrpy.glsl.declarations import Declaration, Function, Other, Struct, Variable
from pbrpy.glsl.lines import Line, located, made_lines
from pbrpy.glsl.reading import not_too_deep, read
from pbrpy.glsl.source import Source, TransposedSource
from pbrpy.glsl.tokens import (
    END,
    Token,
    Tokens,
    made_tokens,
    names_in,
    renamed,
    tokenize,
    with_calls,
    written,
)
from pbrpy.glsl.types import FLOAT_VECTORS, root_of
from pbrpy.glsl.writing import ARGUMENT, PREFIX, Feed, declare_feeds, define_feeds, tokens_of

_RENAMED = {
    "main": f"{PREFIX}main",
    "gl_FragColor": f"{PREFIX}colors[0]",
    "gl_FragData": f"{PREFIX}colors",
    "gl_FragCoord": f"(gl_FragCoord + {PREFIX}tile)",
    **{f"gl_{name}ID": "uvec3(0)" for name in ("GlobalInvocation", "LocalInvocation", "WorkGroup")},
    "gl_LocalInvocationIndex": "0u",
}
_HEADER = f"uniform vec4 {PREFIX}tile; vec4 {PREFIX}colors[4] = vec4[4]({'vec4(0), ' * 3}vec4(0));"
_OPAQUE = re.compile(r"[iu]?(sampler|image)([123]D|Cube|Buffer)(MS|Rect)?(Array)?(Shadow)?")

# What a texture's lookup comes to when its coordinates have no derivatives.
FINEST_LEVEL = {
    **dict.fromkeys(
        ("texture", "texture2D", "texture3D", "textureCube"), "textureLod($0, $1, 0.0)"
    ),
    **dict.fromkeys(("textureProj", "texture2DProj"), "textureProjLod($0, $1, 0.0)"),
    "textureOffset": "textureLodOffset($0, $1, 0.0, $2)",
}
# Over arrays, neighbouring pixels are unrelated samples.
NO_NEIGHBORS = FINEST_LEVEL | {
    name + kind: f"{PREFIX}zero($0)"
    for name in ("dFdx", "dFdy", "fwidth")
    for kind in ("", "Fine", "Coarse")
}
_ZERO = "".join(f"{kind} {PREFIX}zero({kind} x) {{ return {kind}(0); }} " for kind in FLOAT_VECTORS)


class Unit:
    """`constants` has the text of specialisation constants, and the lengths of unsized arrays.

    Every draw needs `own_values` beside the user's.
    """

    def __init__(self, source: Source, is_half: bool, constants: Mapping[str, str]) -> None:
        self.source, self.is_half = source, is_half
        self.is_transposed = isinstance(source, TransposedSource)
        self._reading = read(source, on_a_phone=is_half)
        self.macros, self.names = self._reading.preprocessor.macros, self._reading.names
        self._constants = constants
        specialised = [self._specialised(d) for d in self._reading.declarations]
        self._declarations, self.own_values = constant_arrays.moved(specialised)
        self._uniforms: dict[tuple[object, ...], dict[str, gl.Uniform]] = {}
        self._members: dict[Variable, dict[str, str]] = {}
        self._named: dict[str, list[int]] = {}
        for index, declaration in enumerate(self._declarations):
            self._named.setdefault(declaration.name, []).append(index)
        self.structs: dict[str, Struct] = {
            d.name: d for d in self._declarations if isinstance(d, Struct)
        }
        self.variables: dict[str, Variable] = {
            d.name: d
            for d in self._declarations
            if isinstance(d, Variable) and d.storage in ("uniform", "in", "out", "constant")
            if d.name not in self.own_values
        }
        self.functions: dict[str, list[Function]] = {}
        for function in (d for d in self._declarations if isinstance(d, Function) and d.body):
            self.functions.setdefault(function.name, []).append(function)
        self._is_checked = False
        # A whole program may be for a stage that is not ours, so only what is called must compile.
        if "main" in self.functions:
            self._probe(self._reached(()), "vec4(0)")
        else:
            self.check()

    def _specialised(self, declaration: Declaration) -> Declaration:
        def sized(variable: Variable) -> Variable:
            if variable.size[:2] != ("[", "]") or variable.initializer:
                return variable
            length = tokenize(f"[{self._constants.get(variable.name, 1)}]")
            return variable._replace(size=(*length, *variable.size[2:]))

        if isinstance(declaration, Struct):
            return declaration._replace(members=tuple(map(sized, declaration.members)))
        if not isinstance(declaration, Variable):
            return declaration
        if declaration.storage == "constant" and declaration.name in self._constants:
            value = f"{declaration.type}({self._constants[declaration.name]})"
            return declaration._replace(initializer=tuple(tokenize(value)))
        return sized(declaration) if declaration.storage in ("uniform", "in") else declaration

    def check(self) -> None:
        """Compiles all of the source."""
        if not self._is_checked:
            self._probe(self._declarations, "vec4(0)")
            self._is_checked = True

    def defines(self, name: str) -> bool:
        return name in self._named or name in self.macros

    def expression(self, origin: str, text: str, names: Sequence[str]) -> list[Token]:
        """The user's `text` with the source's macros expanded, other than those `names`."""
        tokens = tokenize(text, Line(origin, 0, text, text))
        with not_too_deep(self.source):
            return dialects.from_vulkan(self._reading.preprocessor.expanded(tokens, names))

    @cached_property
    def _rounding(self) -> half.Rounding:
        return half.Rounding(self._declarations, asked=half.asks_for_half(self._reading.tokens))

    def _reached(self, trailer: Sequence[Declaration]) -> list[Declaration]:
        """The declarations that `trailer` needs, those that make no sense, and then `trailer`."""
        kept = set(self._named.get("", ()))
        waiting = [*trailer, *(self._declarations[index] for index in kept)]
        while waiting:
            for name in names_in(tokens_of(waiting.pop())):
                fresh = set(self._named.get(name, ())) - kept
                kept |= fresh
                waiting += [self._declarations[index] for index in fresh]
        return [*(self._declarations[index] for index in sorted(kept)), *trailer]

    def _lines(self, tokens: Tokens, header: str) -> list[Line]:
        names = dict(_RENAMED)
        if not self.source.version:
            # A uniform keeps its name, because its value is found by that.
            words = (word for word in dialects.RESERVED_LATER if word not in self.variables)
            names |= {word: PREFIX + word for word in words}
        names |= {old: new for old, new in dialects.OLD_FUNCTIONS.items() if old not in self._named}
        header += dialects.OLD_TEXTURE * any(word in tokens for word in dialects.OLD_TEXTURES)
        # It lets a local constant depend on an argument, as GLSL 4.20 does.
        extensions = "GL_ARB_shading_language_420pack", *self.source.extensions
        top = [self._reading.version, *(f"#extension {name} : enable" for name in extensions)]
        return [
            *made_lines("#version or #extension", "\n".join(top)),
            *made_lines("pbrpy", f"{_HEADER} {header}"),
            *written(renamed(tokens, names), Line(self.source.name, 0, "", "")),
        ]

    def text(
        self,
        trailer: Sequence[Declaration],
        feeds: Sequence[Feed] = (),
        calls: Mapping[str, str] = {},
        header: str = "",
    ) -> str:
        """The shader object: `header`, the user's code that `trailer` reaches, then `trailer`.

        `calls` replaces calls of built-in functions, as `tokens.with_calls` does.
        """
        calls = {name: code for name, code in calls.items() if name not in self.functions}
        tokens: list[Token] = []
        with not_too_deep(self.source):
            for declaration in self._reached(trailer):
                if self.is_half:
                    declaration = self._rounding.applied(declaration)
                is_constant = isinstance(declaration, Variable) and declaration.storage
                tokens += with_calls(tokens_of(declaration, feeds), {} if is_constant else calls)
        if "dFdx" in calls:
            tokens = renamed(tokens, {"gl_FragCoord": "vec4(0.5, 0.5, 0.5, 1.0)"})
        header += _ZERO * (f"{PREFIX}zero" in tokens) + half.FUNCTIONS * self.is_half
        return "".join(
            f"{line.code}\n" for line in self._lines(tokens, declare_feeds(feeds) + header)
        )

    def uniforms(self, trailer: Sequence[Declaration], result: str) -> dict[str, gl.Uniform]:
        """The user's uniforms that the vec4 `result` needs. It may read `pbr_user_any[i]`."""
        key = (*trailer, result)
        if key not in self._uniforms:
            found = self._read_uniforms(self._reached(trailer), result)
            for word in dialects.RESERVED_LATER:
                if any(PREFIX + word in name for name in found):
                    raise ValueError(f"{word!r} is reserved in GLSL 3.30; rename that uniform")
            mine = {
                name: uniform
                for name, uniform in found.items()
                if name.startswith(ARGUMENT) or not name.startswith(PREFIX)
            }
            self._uniforms = {**dict(list(self._uniforms.items())[-15:]), key: mine}
        return self._uniforms[key]

    def _read_uniforms(self, kept: Sequence[Declaration], result: str) -> dict[str, gl.Uniform]:
        """A driver may list a whole struct for one member, so each is also tried apart."""
        found = self._probe(kept, result)
        opaque = {root_of(name) for name, uniform in found.items() if not uniform.scalar}
        tokens = (token for declaration in kept for token in tokens_of(declaration))
        named = {member for dot, member in pairwise(tokens) if dot == "."}
        found = {
            name: uniform
            for name, uniform in found.items()
            if not uniform.scalar
            or set(map(root_of, name.replace(PREFIX, "").split(".")[1:])) <= named
        }
        feeds = [
            Feed(name, uniform.type, f"{PREFIX}member{i}")
            for i, (name, uniform) in enumerate(found.items())
            if "." in name and not uniform.is_array and root_of(name) not in opaque
        ]
        if not feeds or len(feeds) > 256:
            return found
        members = "".join(f"uniform {feed.type} {feed.expression}; " for feed in feeds)
        still_read = self._probe(kept, result, feeds, members + define_feeds(feeds))
        unread = {feed.name for feed in feeds if feed.expression not in still_read}
        return {name: uniform for name, uniform in found.items() if name not in unread}

    def members(self, variable: Variable) -> dict[str, str]:
        """The names and types of all that a variable holds, whether or not anything reads it."""
        if not variable.size and variable.type not in self.structs:
            return {str(variable.name): str(variable.type)}
        if variable not in self._members:
            self._members[variable] = self._read_members(variable)
        return self._members[variable]

    def _read_members(self, variable: Variable) -> dict[str, str]:
        # Every member of such a block counts as read. It cannot hold a sampler, so floats stand in.
        block = made_tokens("pbrpy", f"layout(std140) uniform {PREFIX}block {{")
        block += [
            *variable._replace(name=tokenize(f"{PREFIX}member")[0]).declarator,
            *tokenize(";};"),
        ]
        kept = self._reached([Other(END, tuple(block))])
        tokens = [token for declaration in kept for token in tokens_of(declaration)]
        tokens = renamed(tokens, dict.fromkeys(filter(_OPAQUE.fullmatch, tokens), "float"))
        found = self._probe([Other(END, tuple(tokens))], "vec4(0)")
        types = {}
        for name, uniform in found.items():
            if name.startswith(f"{PREFIX}member"):
                own = variable.name + name.removeprefix(f"{PREFIX}member")
                types[own] = self.type_at(variable, own) + f"[{uniform.length}]" * uniform.is_array
        return types

    def type_at(self, variable: Variable, name: str) -> str:
        """As it is declared, and without any size. `name` begins with that of `variable`."""
        for part in name.split(".")[1:]:
            members = self.structs[variable.type].members
            variable = next(member for member in members if member.name == root_of(part))
        return variable.type

    def _probe(
        self,
        kept: Sequence[Declaration],
        result: str,
        feeds: Sequence[Feed] = (),
        header: str = "",
    ) -> dict[str, gl.Uniform]:
        """Raises CompileError, in the user's terms."""
        tokens = [token for declaration in kept for token in tokens_of(declaration, feeds)]
        main = f"out vec4 {PREFIX}out; void main() {{ {PREFIX}out = {result}; }}"
        lines = self._lines(tokens, f"uniform vec4 {PREFIX}any[8]; {header}")
        lines.append(Line(f"the end of {self.source.name}", 0, "", main))
        try:
            return gl.describe_uniforms("".join(f"{line.code}\n" for line in lines))
        except gl.CompileError as error:
            raise located(error, lines, self.source.name) from None


@lru_cache(maxsize=32)
def compiled(
    source: Source, is_half: bool = False, constants: tuple[tuple[str, str], ...] = ()
) -> Unit:
    """Raises CompileError, in the user's terms."""
    return Unit(source, is_half, dict(constants))
