"""As much of WGSL's syntax as it takes to find where a declaration or a statement ends."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from pbrpy._base.errors import CompileError
from pbrpy.glsl.lines import Line

_TOKEN = r'[^\W\d]\w*|\d\w*(?:\.\w*)?|"[^"\n]*"|::|->|\S'
_WITH_A_BODY = {
    "{",
    "fn",
    "struct",
    "if",
    "for",
    "while",
    "loop",
    "switch",
    "continuing",
    "case",
    "default",
}


def without_comments(lines: Sequence[Line]) -> list[Line]:
    """Block comments nest."""
    kept = []
    opened: list[Line] = []
    for line in lines:
        code, rest = "", line.code.replace("\xa0", " ")
        while match := re.search(r"/\*|\*/" if opened else r"/\*|//.*", rest):
            code += "" if opened else rest[: match.start()] + " "
            rest = rest[match.end() :]
            if match[0] == "/*":
                opened.append(line)
            elif match[0] == "*/":
                opened.pop()
        kept.append(line._replace(code=code if opened else code + rest))
    if opened:
        raise CompileError(opened[0].report("error: this comment has no closing */"))
    return kept


class Token(NamedTuple):
    text: str
    line: Line
    gap: str
    """The space before it."""


def tokens_of(lines: Sequence[Line]) -> list[Token]:
    return [
        Token(text, line, gap)
        for line in lines
        for gap, text in re.findall(rf"(\s*)({_TOKEN})", " " + line.code.rstrip())
    ]


def lines_of(tokens: Sequence[Token]) -> list[Line]:
    groups = groupby(tokens, lambda token: token.line)
    return [line._replace(code="".join(t.gap + t.text for t in group)) for line, group in groups]


def text_at(tokens: Sequence[Token], at: int) -> str:
    return tokens[at].text if 0 <= at < len(tokens) else ""


def after_brackets(tokens: Sequence[Token], start: int, pair: str) -> int:
    """Past the brackets that open at `start`, if any do."""
    depth = 0
    for at in range(start, len(tokens)):
        depth += (tokens[at].text == pair[0]) - (tokens[at].text == pair[1])
        if depth <= 0:
            return at + (at > start)
    if depth:
        raise CompileError(tokens[start].line.report(f"error: this {pair[0]} is never closed"))
    return start


def after_attributes(tokens: Sequence[Token], at: int) -> int:
    while text_at(tokens, at) == "@":
        at = after_brackets(tokens, at + 2, "()")
    return at


def after_node(tokens: Sequence[Token], at: int) -> int:
    """Past the declaration, statement, member or parameter that starts here."""
    at = after_attributes(tokens, at)
    has_body, is_listed = text_at(tokens, at) in _WITH_A_BODY, text_at(tokens, at + 1) == ":"
    is_listed &= not has_body
    pairs = {"(": "()", "{": "{}", **({"<": "<>"} if is_listed else {})}
    while (text := text_at(tokens, at)) not in ("", ")", "}"):
        at = after_brackets(tokens, at, pairs[text]) if text in pairs else at + 1
        if text == ("," if is_listed else ";") or (
            has_body and text == "{" and text_at(tokens, at) != "else"
        ):
            break
    return min(at, len(tokens))
