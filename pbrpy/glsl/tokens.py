"""Tokens of GLSL, each with the line that the user wrote it on."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from pbrpy.glsl.lines import Line, made_lines

_TOKEN = re.compile(
    r'[A-Za-z_]\w*|0[xX]\w*|\.?\d(?:[eE][-+]|[\w.])*|"[^"]*"'
    r"|\+\+|--|&&|\|\||\^\^|##|(?:<<|>>|[-+*/%&|^<>=!])=?|\S"
)
_DEPTHS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_BINARY = ("||", "^^", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")

# How tightly each binary operator binds, from 1 up.
PRECEDENCE = {symbol: rank for rank, row in enumerate(_BINARY, 1) for symbol in row.split()}


class Token(str):
    """One without a `line` stays on that of the token before it."""

    __slots__ = ("line",)
    line: Line | None


Tokens = Sequence[Token]
END = Token("")
END.line = None


def placed(texts: Iterable[str], line: Line | None) -> list[Token]:
    tokens = list(map(Token, texts))
    for token in tokens:
        token.line = line
    return tokens


def tokenize(code: str, line: Line | None = None) -> list[Token]:
    return placed(_TOKEN.findall(code), line)


def made_tokens(origin: str, code: str) -> list[Token]:
    """Of code that pbrpy wrote. An error in it is reported under `origin`."""
    return [token for line in made_lines(origin, code) for token in tokenize(line.code, line)]


def token_at(tokens: Tokens, index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else END


def nested(tokens: Tokens, start: int = 0) -> Iterator[tuple[int, int]]:
    """Each index from `start` on, and how many brackets are open after that token."""
    depth = 0
    for index in range(start, len(tokens)):
        depth += _DEPTHS.get(tokens[index], 0)
        yield index, depth


def after_brackets(tokens: Tokens, opening: int) -> int:
    return next((index + 1 for index, depth in nested(tokens, opening) if depth <= 0), len(tokens))


def split(tokens: Tokens, separator: str = ",") -> list[Tokens]:
    """At the separators that are outside all brackets. An empty last part is left out."""
    cuts = [index for index, depth in nested(tokens) if not depth and tokens[index] == separator]
    parts = [tokens[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]
    return parts if parts[-1] else parts[:-1]


def names_in(tokens: Tokens) -> set[str]:
    """The identifiers that are not members."""
    pairs = zip([END, *tokens], tokens, strict=False)
    return {token for before, token in pairs if before != "." and token.isidentifier()}


def renamed(tokens: Tokens, names: Mapping[str, str]) -> list[Token]:
    return [new for t in tokens for new in (tokenize(names[t], t.line) if t in names else (t,))]


def with_calls(tokens: Tokens, calls: Mapping[str, str]) -> list[Token]:
    """Replaces calls of these functions by code in which $0 stands for the first argument."""
    out: list[Token] = []
    index = 0
    while index < len(tokens):
        token, index = tokens[index], index + 1
        if token not in calls or token_at(tokens, index) != "(":
            out.append(token)
            continue
        end = after_brackets(tokens, index)
        arguments = dict(enumerate(split(tokens[index + 1 : end - 1])))
        pattern = iter(tokenize(calls[token], token.line))
        for piece in pattern:
            argument = arguments.get(int(next(pattern)), ()) if piece == "$" else None
            out += [piece] if argument is None else with_calls(argument, calls)
        index = end
    return out


def written(tokens: Tokens, first: Line) -> list[Line]:
    """Lines whose `code` is the tokens, each with the file, number and text that it came from."""
    rows: list[tuple[Line, list[str]]] = [(first, [])]
    for token in tokens:
        if token.line is not None and token.line is not rows[-1][0]:
            rows.append((token.line, []))
        rows[-1][1].append(token)
    # A # that a macro left behind must not begin a directive.
    return [line._replace(code=" ".join(row).replace("#", "@")) for line, row in rows]
