"""Writes the tree as text. It holds GLSL's names, and LANGUAGES says how each language differs."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from pbrpy.export.tree import (
    PRECEDENCE,
    Block,
    Constant,
    Expression,
    Function,
    Statement,
    Struct,
    nodes_in,
    renaming,
    rewrite_function,
    unused_name,
    variables_of,
)

WIDTH = 100
INDENT = "    "

_UNARY = max(PRECEDENCE.values()) + 1
_VECTORS = ("vec2", "vec3", "vec4")


class Language(NamedTuple):
    title: str
    preamble: tuple[str, ...] = ()
    # A function's other name. With a count, for that many arguments only.
    names: Mapping[str | tuple[str, int], str] = {}
    reserved: frozenset[str] = frozenset()
    constant: str = "const"
    splat: str = "{type}({value})"
    empty_struct: str = ""
    array: tuple[str, str] = ("{type}[](", ")")
    # Its declaration, and a read of one texel.
    texture: tuple[str, str] = "uniform highp sampler2D", "texelFetch({name}, ivec2({x}, {y}), 0)"


HLSL = Language(
    "HLSL",
    names={
        **{vector: vector.replace("vec", "float") for vector in _VECTORS},
        "uvec4": "uint4",
        "mix": "lerp",
        "inversesqrt": "rsqrt",
        "fract": "frac",
        "floatBitsToUint": "asuint",
        "uintBitsToFloat": "asfloat",
        ("atan", 2): "atan2",
    },
    reserved=frozenset(
        {"line", "linear", "matrix", "pass", "point", "sample", "shared", "triangle", "vector"}
    ),
    constant="static const",
    splat="({type}){operand}",
    # Direct3D's compilers refuse to copy a struct that is only partly set.
    empty_struct=" = ({type})0",
    array=("{", "}"),
    texture=("Texture2D<float4>", "{name}.Load(int3({x}, {y}, 0))"),
)
LANGUAGES = {
    "glsl": Language("GLSL 3.30"),
    "glsl_es": Language(
        "GLSL ES 3.00 (WebGL 2)", ("precision highp float;", "precision highp int;")
    ),
    "hlsl": HLSL,
    "slang": HLSL._replace(title="Slang"),
}


def _breaks(line: str) -> Iterator[tuple[int, int, int]]:
    """Each space where the line may break: how tightly it binds, its column and the next indent."""
    opened = [len(line) - len(line.lstrip()) + len(INDENT)]
    for match in re.finditer(r"[()]|(?<=,) | (?=([-+*/?:]|&&|\|\|) )", line):
        if match[0] == "(":
            opened.append(match.end())
        elif match[0] == ")":
            opened = opened[:-1] or opened
        elif line[: match.start()].strip():
            rank = PRECEDENCE.get(match[1], 0) if match[1] else -1
            yield len(opened) * 2 * _UNARY + rank, match.start(), opened[-1]


def wrapped(line: str) -> list[str]:
    """Breaks a long line of code at its loosest operators."""
    breaks = list(_breaks(line)) if len(line) > WIDTH else []
    lines, start, indent = [], 0, 0
    while indent + len(line) - start > WIDTH:
        fitting = [b for b in breaks if start < b[1] <= start + WIDTH - indent]
        if not fitting:
            break
        _, column, next_indent = min(fitting, key=lambda b: (b[0], -b[1]))
        lines.append(" " * indent + line[start:column])
        start, indent = column + 1, min(next_indent, WIDTH // 2)
    return [*lines, " " * indent + line[start:]]


def _rank(expression: Expression) -> int:
    if expression.kind == "binary":
        return PRECEDENCE[expression.text]
    return {"choice": 0, "unary": _UNARY}.get(expression.kind, _UNARY + 1)


class Writer:
    def __init__(self, language: Language, structs: Iterable[str]) -> None:
        self.language = language
        self._structs = set(structs)

    def name(self, glsl_name: str, count: int = 0) -> str:
        names = self.language.names
        return names.get((glsl_name, count)) or names.get(glsl_name, glsl_name)

    def _member(self, name: str) -> str:
        return name + "_" * (name in self.language.reserved)

    def _declarator(self, declared: str, name: str) -> str:
        element, bracket, extents = declared.partition("[")
        return f"{self.name(element)} {name}{bracket}{extents}"

    def expression(self, expression: Expression, lowest: int = 0) -> str:
        """In parentheses if it binds less tightly than `lowest`."""
        kind, text, parts, _ = expression
        rank, write = _rank(expression), self.expression
        if kind == "call" and text in _VECTORS and len(parts) == 1:
            text = self.language.splat.format(
                type=self.name(text), value=write(parts[0]), operand=write(parts[0], _UNARY)
            )
            rank -= text.startswith("(")
        elif kind == "call":
            text = f"{self.name(text, len(parts))}({', '.join(map(write, parts))})"
        elif kind == "member":
            text = f"{write(parts[0], rank)}.{self._member(text)}"
        elif kind == "index":
            text = f"{write(parts[0], rank)}[{write(parts[1])}]"
        elif kind == "unary":
            text += write(parts[0], rank + 1)
        elif kind == "binary":
            text = f"{write(parts[0], rank)} {text} {write(parts[1], rank + 1)}"
        elif kind == "choice":
            text = f"{write(parts[0], 1)} ? {write(parts[1], 1)} : {write(parts[2])}"
        return f"({text})" if rank < lowest else text

    def _clause(self, statement: Statement) -> str:
        words = [self.expression(expression) for expression in statement.expressions]
        if statement.kind == "declare":
            declared = statement.expressions[0].type
            words[0] = self._declarator(declared, words[0])
            if len(words) == 1 and declared in self._structs:
                return words[0] + self.language.empty_struct.format(type=declared)
            return " = ".join(words)
        if statement.kind == "assign":
            return f" {statement.text} ".join(words) if words[1:] else words[0] + statement.text
        return " ".join([statement.text or statement.kind, *words])

    def _statement(self, statement: Statement) -> list[str]:
        if not statement.blocks:
            return [self._clause(statement) + ";"]
        condition = self.expression(statement.expressions[0])
        if statement.kind == "for":
            start, step, body = statement.blocks
            *before, first = [self._clause(clause) for clause in start] or [""]
            head = f"for ({first}; {condition}; {''.join(map(self._clause, step))})"
            head = head if start or step else f"while ({condition})"
            return [*(f"{line};" for line in before), head + " {", *self._block(body), "}"]
        then, otherwise = statement.blocks
        lines = [f"if ({condition}) {{", *self._block(then)]
        if [(s.kind, s.comment) for s in otherwise] == [("if", ())]:
            first, *rest = self._statement(otherwise[0])
            return [*lines, "} else " + first, *rest]
        return [*lines, *(["} else {", *self._block(otherwise)] if otherwise else []), "}"]

    def _block(self, block: Block) -> list[str]:
        lines: list[str] = []
        for statement in block:
            lines += [""] * (statement.starts_paragraph and bool(lines))
            lines += [*statement.comment, *self._statement(statement)]
        return [line and INDENT + line for line in lines]

    def _without_clashes(self, function: Function) -> Function:
        """Renames the variables that would hide something which the function uses."""
        used = {
            self.name(node.text, len(node.parts))
            for node in nodes_in(function.body)
            if node.kind in ("global", "call")
        } | self.language.reserved
        variables = variables_of(function)
        taken = used | variables.keys()
        names = {name: unused_name(f"local_{name}", taken) for name in variables if name in used}
        return rewrite_function(function, renaming(names))

    def function(self, name: str, function: Function) -> list[str]:
        function = self._without_clashes(function)
        parameters = ", ".join(self._declarator(p.type, p.text) for p in function.parameters)
        head = f"{self._declarator(function.type, name)}({parameters}) {{"
        lines = [head, *self._block(function.body), "}"]
        if len(lines) == 3 and len(short := " ".join(map(str.strip, lines))) <= WIDTH:
            lines = [short]
        parts = ([line] if line.lstrip().startswith("//") else wrapped(line) for line in lines)
        return [*function.comment, *(line for part in parts for line in part)]

    def struct(self, name: str, struct: Struct) -> list[str]:
        lines: list[str] = []
        for key, member in struct.members.items():
            declaration = self._declarator(member.type, self._member(key))
            lines += [*member.comment, f"{declaration};{member.remark}"]
        return [*struct.comment, f"struct {name} {{", *(INDENT + line for line in lines), "};"]

    def constant(self, name: str, constant: Constant) -> list[str]:
        declaration = f"{self.language.constant} {self._declarator(constant.type, name)}"
        return [*constant.comment, *wrapped(f"{declaration} = {self.expression(constant.value)};")]
