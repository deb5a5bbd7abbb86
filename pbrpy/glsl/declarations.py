"""Cuts tokens into functions, structs and variables, each to be kept, dropped or rewritten.

It does not judge them. What it cannot place goes to the driver as it is, to be reported.
"""

from collections.abc import Iterator
from typing import NamedTuple

from pbrpy.glsl.tokens import END, Token, Tokens, after_brackets, nested, split, token_at, tokenize

PRECISIONS = ("lowp", "mediump", "highp")
_STORAGES = {
    "uniform": "uniform",
    "buffer": "uniform",
    **dict.fromkeys(("in", "varying", "attribute", "hitAttributeEXT"), "in"),
    **{word: word for word in ("out", "inout", "const")},
}
_QUALIFIERS = {
    *("layout", "flat", "smooth", "noperspective", "centroid", "sample", "patch", "invariant"),
    *("precise", "shared", "coherent", "volatile", "restrict", "readonly", "writeonly"),
    *("rayPayloadEXT", "rayPayloadInEXT", *PRECISIONS, *_STORAGES),
}


class Variable(NamedTuple):
    name: Token
    type: Token
    size: tuple[Token, ...] = ()
    """The brackets of an array, and what is in them."""
    storage: str = ""
    """"uniform", "in", "out", "inout", "const", or "constant" for a specialisation constant."""
    precision: str = ""
    initializer: tuple[Token, ...] = ()
    location: int = 0

    @property
    def declarator(self) -> list[Token]:
        return [self.type, self.name, *self.size]

    @property
    def full_type(self) -> str:
        return self.type + "".join(self.size)


class Struct(NamedTuple):
    name: Token
    members: tuple[Variable, ...]


class Function(NamedTuple):
    name: Token
    result: Variable
    parameters: tuple[Variable, ...]
    head: tuple[Token, ...]
    body: tuple[Token, ...]
    """With its braces. A prototype has none."""


class Other(NamedTuple):
    name: Token
    """"precision" for a statement of the default precision, and otherwise empty."""
    tokens: tuple[Token, ...]


Declaration = Variable | Struct | Function | Other


class _NotADeclarationError(Exception):
    pass


def _qualified(tokens: Tokens) -> tuple[Variable, Tokens]:
    """What the qualifiers at the start say, and the tokens after them."""
    found, index = Variable(END, END), 0
    while (word := token_at(tokens, index)) in _QUALIFIERS:
        index += 1
        if word == "layout":
            end = after_brackets(tokens, index)
            for key, *value in filter(None, split(tokens[index + 1 : end - 1])):
                if key == "constant_id":
                    found = found._replace(storage="constant")
                elif key == "location" and value and value[-1].isdecimal():
                    found = found._replace(location=int(value[-1][:9]))
            index = end
        elif word in PRECISIONS:
            found = found._replace(precision=word)
        elif word in _STORAGES and found.storage != "constant":
            found = found._replace(storage=_STORAGES[word])
    return found, tokens[index:]


def _named(tokens: Tokens) -> tuple[Token, tuple[Token, ...], Tokens]:
    """The identifier at the start, the brackets after it, and the rest."""
    if not token_at(tokens, 0).isidentifier():
        raise _NotADeclarationError
    end = 1
    while token_at(tokens, end) == "[":
        end = after_brackets(tokens, end)
    return tokens[0], tuple(tokens[1:end]), tokens[end:]


def _declarators(common: Variable, tokens: Tokens) -> Iterator[Variable]:
    for part in split(tokens):
        name, size, rest = _named(part)
        if rest and (rest[0] != "=" or len(rest) == 1):
            raise _NotADeclarationError
        yield common._replace(name=name, size=size + common.size, initializer=tuple(rest[1:]))


def _typed(tokens: Tokens) -> tuple[Variable, Tokens]:
    common, rest = _qualified(tokens)
    kind, size, rest = _named(rest)
    return common._replace(type=kind, size=size), rest


def _members(tokens: Tokens) -> tuple[Variable, ...]:
    if token_at(tokens, len(tokens) - 1) != ";":
        raise _NotADeclarationError
    return tuple(member for part in split(tokens, ";") for member in _declarators(*_typed(part)))


def _statement(tokens: Tokens) -> Iterator[Declaration]:
    """Without its semicolon. A block becomes plain variables, or a struct if it has an instance."""
    common, rest = _qualified(tokens)
    is_struct = token_at(rest, 0) == "struct"
    rest = rest[is_struct:]
    if is_struct and token_at(rest, 0) == "{":
        rest = [*tokenize(f"pbr_user_struct_{token_at(rest, after_brackets(rest, 0))}"), *rest]
    if len(rest) <= 1 and len(rest) < len(tokens) and not (rest and common.storage):
        return  # such as `layout(local_size_x = 8) in` and `invariant gl_Position`
    if token_at(rest, 1) != "{":
        variables = list(_declarators(*_typed(tokens)))
        if not variables:
            raise _NotADeclarationError
        yield from variables
        return
    end = after_brackets(rest, 1)
    name, members = _named(rest)[0], _members(rest[2 : end - 1])
    if is_struct or rest[end:]:
        # A block's name is apart from the names of types, and may be that of its instance.
        name = name if is_struct else tokenize(f"pbr_user_block_{name}", name.line)[0]
        yield Struct(name, members)
        yield from _declarators(common._replace(type=name), rest[end:])
    elif common.storage:
        yield from (member._replace(storage=common.storage) for member in members)
    else:
        raise _NotADeclarationError


def _function(head: Tokens, body: Tokens) -> Function:
    result, rest = _typed(head)
    name, _, rest = _named(rest)
    if token_at(rest, 0) != "(" or after_brackets(rest, 0) != len(rest):
        raise _NotADeclarationError
    parameters: list[Variable] = []
    for index, part in enumerate(split(rest[1:-1])):
        parameter, declarator = _typed(part)
        if parameter.type != "void":
            parameters += _declarators(parameter, declarator or tokenize(f"argument{index}"))
    return Function(name, result, tuple(parameters), tuple(head), tuple(body))


def declared_by(tokens: Tokens) -> list[Declaration]:
    """What one statement declares. It ends in a semicolon, or is a function with its body."""
    unplaced = Other(END, tuple(tokens))
    top = [tokens[index] for index, depth in nested(tokens) if not depth]
    try:
        if tokens[0] == "precision":
            return [unplaced._replace(name=tokens[0])]
        if tokens[-1] == "}" and "{" in tokens:
            opening = tokens.index("{")
            return [_function(tokens[:opening], tokens[opening:])]
        if tokens[-1] != ";":
            return [unplaced]
        if top[-2:] == [")", ";"] and "=" not in top:
            return [_function(tokens[:-1], ())]
        return list(_statement(tokens[:-1])) if len(tokens) > 1 else []
    except _NotADeclarationError:
        return [unplaced]


def declarations_in(tokens: Tokens) -> list[Declaration]:
    found: list[Declaration] = []
    start, is_body = 0, False
    for index, depth in nested(tokens):
        if depth == 1 and tokens[index] == "{":
            is_body = token_at(tokens, index - 1) == ")"
        elif not depth and (tokens[index] == ";" or (is_body and tokens[index] == "}")):
            found += declared_by(tokens[start : index + 1])
            start = index + 1
    return found + [Other(END, tuple(tokens[start:]))] * (start < len(tokens))
