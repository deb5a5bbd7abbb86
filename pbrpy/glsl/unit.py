"""A user's GLSL as a shader object, to link beside pbrpy's own so that their names never meet.

Its `main` is renamed, its outputs become plain variables, and its inputs become uniforms. Any
uniform can then be fed: given a value for each pixel, from a function of the other object.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from pbrpy import gl
from pbrpy.glsl import declarations
from pbrpy.glsl.declarations import Edit, Signature, Variable
from pbrpy.glsl.lines import Line, located, made_lines
from pbrpy.glsl.source import Source

PREFIX = "pbr_user_"
GIVEN = f"{PREFIX}given_"

_RENAMED = {
    "main": f"{PREFIX}main",
    "gl_FragColor": f"{PREFIX}colors[0]",
    "gl_FragData": f"{PREFIX}colors",
    "gl_FragCoord": f"(gl_FragCoord + {PREFIX}tile)",
}
# What GLSL ES 1.00 spells otherwise, and the words that it leaves free for users' names.
_RENAMED_IN_OLD_GLSL = {
    "texture2D": "texture",
    "textureCube": "texture",
    "texture2DLodEXT": "textureLod",
    "textureCubeLodEXT": "textureLod",
}
_RESERVED_LATER = ("active", "centroid", "common", "filter", "flat", "partition", "smooth")
_HEADER = f"uniform vec4 {PREFIX}tile; vec4 {PREFIX}colors[4] = vec4[4]({'vec4(0), ' * 3}vec4(0));"


class Feed(NamedTuple):
    """A uniform, or a member of one, and the GLSL that the other object computes it with."""

    name: str
    type: str
    expression: str


def root_of(name: str) -> str:
    return re.split(r"[.\[]", name)[0]


def define_feeds(feeds: Sequence[Feed]) -> str:
    """For the other object."""
    return "".join(
        f"{feed.type} {PREFIX}feed{i}() {{ return {feed.type}({feed.expression}); }}\n"
        for i, feed in enumerate(feeds)
    )


def declare(variable: Variable, feeds: Sequence[Feed] = ()) -> str:
    """A fed variable gets its value where it is declared, so later globals can depend on it."""
    storage, kind, name, initializer, _ = variable
    if storage == "out":
        return f"{kind} {name}{f' = {kind}(0)' if re.fullmatch('float|vec.', kind) else ''};"
    fed = "".join(
        f"{PREFIX}value{feed.name.removeprefix(name)} = {PREFIX}feed{i}(); "
        for i, feed in enumerate(feeds)
        if root_of(feed.name) == name
    )
    if not fed:
        return f"uniform {kind} {name} {initializer};"
    return (
        f"uniform {kind} {GIVEN}{name} {initializer}; {kind} {PREFIX}make_{name}() {{ "
        f"{kind} {PREFIX}value = {GIVEN}{name}; {fed}return {PREFIX}value; }} "
        f"{kind} {name} = {PREFIX}make_{name}();"
    )


class Unit:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.code = declarations.without_blocks("\n".join(line.code for line in source.lines))
        self._statements = declarations.find_statements(self.code)
        self._uniforms: dict[tuple[object, ...], dict[str, gl.Uniform]] = {}
        self._signatures: dict[str, list[Signature]] = {}
        reached = self._reached([statement.start for statement in self._statements])
        self.variables = {
            variable.name: variable
            for statement in self._statements
            if statement.start in reached
            for variable in statement.variables
        }

    def signatures(self, name: str) -> list[Signature]:
        """The definitions of a function that #if leaves in."""
        if name not in self._signatures:
            found = declarations.find_signatures(self.code, name)
            if len(found) > 1:
                reached = self._reached([signature.start for signature in found])
                found = [signature for signature in found if signature.start in reached]
            self._signatures[name] = found
        return self._signatures[name]

    def text(
        self,
        trailer: Sequence[Line],
        feeds: Sequence[Feed] = (),
        header: str = "",
        edits: Sequence[Edit] = (),
    ) -> str:
        """The shader object: `header` (one line), the user's code, then `trailer`."""
        source = self.source
        rewritten = (
            Edit(start, end, " ".join(declare(variable, feeds) for variable in variables))
            for start, end, variables in self._statements
        )
        renamed = dict(_RENAMED)
        if not source.version:
            # A uniform keeps its name, because its value is found by that.
            declared = {v.name for statement in self._statements for v in statement.variables}
            renamed |= {word: PREFIX + word for word in _RESERVED_LATER if word not in declared}
            renamed |= _RENAMED_IN_OLD_GLSL
        code = re.sub(
            rf"(?m)^#error .*|\b({'|'.join(renamed)})\b",
            lambda match: renamed.get(match[0], match[0]),
            declarations.edited(self.code, [*rewritten, *edits]),
        )
        prototypes = "".join(f"{feed.type} {PREFIX}feed{i}(); " for i, feed in enumerate(feeds))
        return "\n".join(
            [
                f"#version {source.version or 330} core",
                *(f"#extension {name} : enable" for name in source.extensions),
                f"{_HEADER} {prototypes}{header}",
                code,
                *(line.code for line in trailer),
                "",
            ]
        )

    def uniforms(self, trailer: Sequence[Line], result: str) -> dict[str, gl.Uniform]:
        """The user's uniforms that the vec4 `result` needs. It may read `pbr_user_any[i]`."""
        key = (*trailer, result)
        if key not in self._uniforms:
            found = self._probe(trailer, result, f"uniform vec4 {PREFIX}any[32];")
            mine = {name: u for name, u in found.items() if not name.startswith(PREFIX)}
            for word in _RESERVED_LATER:
                if any(PREFIX + word in name for name in found):
                    raise ValueError(f"{word!r} is reserved in GLSL 3.30; rename that uniform")
            self._uniforms = {**dict(list(self._uniforms.items())[-15:]), key: mine}
        return self._uniforms[key]

    def _probe(
        self, trailer: Sequence[Line], result: str, header: str, edits: Sequence[Edit] = ()
    ) -> Mapping[str, gl.Uniform]:
        main = f"out vec4 {PREFIX}out; void main() {{ {PREFIX}out = {result}; }}"
        ending = [*trailer, Line(f"the end of {self.source.name}", 0, "", main)]
        try:
            return gl.describe_uniforms(self.text(ending, (), header, edits))
        except gl.CompileError as error:
            top = made_lines("#version or #extension", "\n" * (1 + len(self.source.extensions)))
            raise located(error, [*top, *self.source.lines, *ending], self.source.name) from None

    def _reached(self, offsets: Sequence[int]) -> set[int]:
        """Those of these places between declarations that the preprocessor keeps."""
        marks = [
            Edit(at, at, f"uniform float {PREFIX}at{at}; float {PREFIX}seen{at} = "
                         f"({PREFIX}sum += {PREFIX}at{at}); ")
            for at in offsets
        ]  # fmt: skip
        found = self._probe((), f"vec4({PREFIX}sum)", f"float {PREFIX}sum = 0.0;", marks)
        return {at for at in offsets if f"{PREFIX}at{at}" in found}


@lru_cache(maxsize=64)
def compiled(source: Source) -> Unit:
    """Raises CompileError, in the user's terms."""
    return Unit(source)
