"""Finds the uniforms, inputs, outputs and functions in GLSL without comments.

It sees both sides of every #if. No edit here adds or removes a line.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_QUALIFIER = (
    r"\b(?:layout\s*\([^()]*\)|(?:flat|smooth|noperspective|centroid|invariant|precise"
    r"|highp|mediump|lowp)\b)\s*"
)
_STORAGE = rf"(?:{_QUALIFIER}){{0,4}}\b(?P<storage>uniform|varying|in|out)\s+(?:{_QUALIFIER})*"
_BLOCK = rf"{_STORAGE}(?P<name>\w+)\s*\{{(?P<members>[^{{}}]*)\}}(?P<instance>[^;{{}}]*);"
_INLINE_STRUCT = r"\b(uniform)\s+(struct\s+(\w+)\s*\{[^{}]*\})"
_SIZE = r"(?:\s*\[[^\[\]]*\])*"
_VARIABLES = rf"{_STORAGE}(?P<type>\w+\b{_SIZE})\s*(?P<names>\w+\b{_SIZE}\s*(?:[=,][^;]*)?);"


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Variable(NamedTuple):
    storage: str
    """"uniform", "in" or "out"."""
    type: str
    """With the array's size, if it is one."""
    name: str
    initializer: str
    """Empty, or from the = on."""
    location: int


class Statement(NamedTuple):
    start: int
    end: int
    variables: tuple[Variable, ...]


class Parameter(NamedTuple):
    direction: str
    """"in", "out" or "inout"."""
    type: str
    name: str


class Signature(NamedTuple):
    start: int
    result: str
    parameters: tuple[Parameter, ...]


def edited(code: str, edits: Iterable[Edit]) -> str:
    pieces, at = [], 0
    for start, end, text in sorted(edits):
        pieces += [code[at:start], text.replace("\n", " "), "\n" * code.count("\n", start, end)]
        at = end
    return "".join([*pieces, code[at:]])


def without_directives(code: str) -> str:
    """The same length, with spaces for the preprocessor's lines."""
    directive = r"(?m)^[ \t]*#(?:.*\\\n)*.*"
    return re.sub(directive, lambda match: re.sub(".", " ", match[0]), code)


def _ended(pattern: str, code: str) -> Iterator[re.Match[str]]:
    """Matches that run to a semicolon. After the last one, each try would read to the end."""
    return re.finditer(pattern, code[: code.rfind(";") + 1])


def without_blocks(code: str) -> str:
    """Turns each interface block into plain variables, or into a struct if it has a name."""
    plain = without_directives(code)
    edits = []
    for block in re.finditer(_BLOCK, plain):
        storage, name, instance = block["storage"], block["name"], block["instance"].strip()
        start, end = block.span("members")
        edits.append(Edit(block.start(), start, f"struct {name} {{" if instance else ""))
        for member in _ended(rf"(?=\S)((?:{_QUALIFIER})*)[^;]*;", block["members"]):
            prefix = "" if instance else f"{storage} "
            edits.append(Edit(start + member.start(), start + member.end(1), prefix))
        edits.append(Edit(end, block.end(), instance and f"}}; {storage} {name} {instance};"))
    for match in re.finditer(_INLINE_STRUCT, plain):
        edits += [
            Edit(*match.span(1), ""),
            Edit(match.end(), match.end(), f"; uniform {match[3]} "),
        ]
    return edited(code, edits)


def _split_at_commas(text: str) -> list[str]:
    parts, start, depth = [], 0, 0
    for at, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return []  # these were a function's parameters
        if character == "," and not depth:
            parts.append(text[start:at])
            start = at + 1
    return [*parts, text[start:]]


def find_statements(code: str) -> list[Statement]:
    statements = []
    for match in _ended(_VARIABLES, without_directives(code)):
        storage = match["storage"].replace("varying", "in")
        location = re.search(r"\blocation\s*=\s*(\d{1,9})", match[0])
        parts = [
            re.fullmatch(rf"\s*(\w+)({_SIZE})\s*(=.*)?", part, re.S)
            for part in _split_at_commas(match["names"])
        ]
        variables = tuple(
            Variable(
                storage,
                match["type"] + part[2].strip(),
                part[1],
                part[3] or "",
                int(location[1]) if location else 0,
            )
            for part in parts
            if part
        )
        if variables and len(variables) == len(parts):
            statements.append(Statement(*match.span(), variables))
    return statements


def _definitions(code: str, name: str) -> list[re.Match[str]]:
    head = rf"(?:{_QUALIFIER})?\b(?!else\b)(\w+)\s+({name})\s*\(([^()]*)\)\s*\{{"
    return list(re.finditer(head, without_directives(code)))


def function_names(code: str) -> list[str]:
    return list(dict.fromkeys(match[2] for match in _definitions(code, r"\w+")))


def find_signatures(code: str, name: str) -> list[Signature]:
    signatures = []
    for match in _definitions(code, re.escape(name)):
        parameters: list[Parameter] = []
        for text in re.sub(rf"{_QUALIFIER}|\b(const|in|void)\b", " ", match[3]).split(","):
            if words := re.sub(r"\[[^\[\]]*\]", " ", text).split():
                direction = words.pop(0) if words[0] in ("out", "inout") else "in"
                glsl_type, parameter, *_ = *words, f"argument{len(parameters)}", ""
                parameters.append(Parameter(direction, glsl_type + "[]" * ("[" in text), parameter))
        signatures.append(Signature(match.start(), match[1], tuple(parameters)))
    return signatures
