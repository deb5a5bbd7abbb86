"""Writes declarations out again, with inputs as uniforms and outputs as plain variables.

Any uniform can be fed: given a value for each pixel, from a function of another shader object.
"""

from collections.abc import Sequence
from typing import NamedTuple

from pbrpy.glsl.declarations import Declaration, Function, Other, Struct, Variable
from pbrpy.glsl.tokens import (
    Token,
    tokenize,
)
from pbrpy.glsl.types import FLOAT_VECTORS, root_of

PREFIX = "pbr_user_"
GIVEN = f"{PREFIX}given_"
ARGUMENT = f"{PREFIX}argument_"


class Feed(NamedTuple):
    """A uniform, or a part of one, and the GLSL that the other object computes it with."""

    name: str
    type: str
    expression: str


def define_feeds(feeds: Sequence[Feed]) -> str:
    """For the other object."""
    return "".join(
        f"{feed.type} {PREFIX}feed{i}() {{ return {feed.type}({feed.expression}); }}\n"
        for i, feed in enumerate(feeds)
    )


def as_argument(variable: Variable) -> Variable:
    """The uniform that carries a value to this parameter."""
    name = tokenize(ARGUMENT + variable.name)[0]
    return variable._replace(name=name, storage="uniform", precision="highp")


def _variable_tokens(variable: Variable, feeds: Sequence[Feed]) -> list[Token]:
    """A fed variable gets its value where it is declared, so later globals can depend on it."""
    name, kind = variable.name, " ".join([variable.type, *variable.size])
    value = [*tokenize("="), *variable.initializer] if variable.initializer else []
    if variable.storage == "out" and variable.full_type in FLOAT_VECTORS:
        value = tokenize(f"= {kind}(0)")
    storage = {"in": "uniform", "out": "", "constant": "const"}.get(
        variable.storage, variable.storage
    )
    fed = "".join(
        f"{PREFIX}value{feed.name.removeprefix(name)} = {PREFIX}feed{i}(); "
        for i, feed in enumerate(feeds)
        if root_of(feed.name) == name
    )
    if not fed:
        return [
            *tokenize(storage, variable.type.line),
            *variable.declarator,
            *value,
            *tokenize(";"),
        ]
    maker = (
        f"; {kind} {PREFIX}make_{name}() {{ {kind} {PREFIX}value = {GIVEN}{name}; {fed}"
        f"return {PREFIX}value; }} {kind} {name} = {PREFIX}make_{name}();"
    )
    return [*tokenize(f"uniform {kind} {GIVEN}{name}", name.line), *value, *tokenize(maker)]


def tokens_of(declaration: Declaration, feeds: Sequence[Feed] = ()) -> list[Token]:
    match declaration:
        case Variable():
            return _variable_tokens(declaration, feeds)
        case Function():
            return [*declaration.head, *(declaration.body or tokenize(";"))]
        case Struct(name, members):
            listed = (token for member in members for token in (*member.declarator, *tokenize(";")))
            return [*tokenize(f"struct {name} {{", name.line), *listed, *tokenize("};")]
        case Other(name, tokens):
            return [] if name else list(tokens)


def declare_feeds(feeds: Sequence[Feed]) -> str:
    return "".join(f"{feed.type} {PREFIX}feed{i}(); " for i, feed in enumerate(feeds))
