"""The syntax tree of the portable subset, and the walks over it that every pass shares."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Literal, NamedTuple, TypeAlias

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
PRECEDENCE = {operator: rank for rank, level in enumerate(_LEVELS, 1) for operator in level.split()}

Comment: TypeAlias = tuple[str, ...]


class Expression(NamedTuple):
    """`text` is the literal, name or operator. `type` is empty where no declaration gives it."""

    kind: Literal[
        "literal", "local", "global", "call", "member", "index", "unary", "binary", "choice"
    ]
    text: str
    parts: tuple["Expression", ...] = ()
    type: str = ""


class Statement(NamedTuple):
    """What each kind holds:

    declare  `expressions`: the variable, and its value if it has one
    assign   `text`: the operator; `expressions`: the target, and the value unless it is ++ or --
    return   `expressions`: the value
    if       `expressions`: the condition; `blocks`: then, else
    for      `expressions`: the condition; `blocks`: start, step, body
    jump     `text`: break or continue
    """

    kind: Literal["declare", "assign", "return", "if", "for", "jump"]
    expressions: tuple[Expression, ...] = ()
    blocks: tuple[tuple["Statement", ...], ...] = ()
    text: str = ""
    comment: Comment = ()
    starts_paragraph: bool = False


Block: TypeAlias = tuple[Statement, ...]


class Function(NamedTuple):
    type: str
    parameters: tuple[Expression, ...]
    body: Block
    comment: Comment = ()
    # With either of these, it may no longer deserve to be a function.
    lost_a_branch: bool = False
    lost_its_struct: bool = False


class Member(NamedTuple):
    type: str
    comment: Comment = ()
    remark: str = ""


class Struct(NamedTuple):
    members: Mapping[str, Member]
    comment: Comment = ()


class Constant(NamedTuple):
    type: str
    value: Expression
    comment: Comment = ()


class Program(NamedTuple):
    """Functions and structs by name. `entries` are those that a user calls."""

    functions: Mapping[str, Function]
    structs: Mapping[str, Struct]
    entries: tuple[str, ...]


Rule: TypeAlias = Callable[[Expression], Expression]


def names_a_paper(comment: Comment) -> bool:
    return re.search(r'\b(19|20)\d\d\b|[a-z], "[A-Z]', " ".join(comment)) is not None


def element_type(declared: str) -> str:
    return declared.partition("[")[0]


def rewrite(expression: Expression, rule: Rule) -> Expression:
    """Applies `rule` from the leaves up."""
    if expression.parts:
        expression = expression._replace(parts=tuple(rewrite(p, rule) for p in expression.parts))
    return rule(expression)


def rewrite_block(block: Block, rule: Rule) -> Block:
    return tuple(
        statement._replace(
            expressions=tuple(rewrite(e, rule) for e in statement.expressions),
            blocks=tuple(rewrite_block(b, rule) for b in statement.blocks),
        )
        for statement in block
    )


def rewrite_function(function: Function, rule: Rule) -> Function:
    return function._replace(
        parameters=tuple(map(rule, function.parameters)), body=rewrite_block(function.body, rule)
    )


def with_globals(program: Program, values: Mapping[str, Expression]) -> Program:
    """With these expressions in place of the globals that they name."""

    def rule(node: Expression) -> Expression:
        return values.get(node.text, node) if node.kind == "global" else node

    functions = {name: rewrite_function(f, rule) for name, f in program.functions.items()}
    return program._replace(functions=functions)


def substituting(values: Mapping[str, Expression]) -> Rule:
    return lambda e: values.get(e.text, e) if e.kind == "local" else e


def renaming(names: Mapping[str, str]) -> Rule:
    return lambda e: e._replace(text=names.get(e.text, e.text)) if e.kind == "local" else e


def statements_in(block: Block) -> Iterator[Statement]:
    for statement in block:
        yield statement
        for inner in statement.blocks:
            yield from statements_in(inner)


def nodes_of(expression: Expression) -> Iterator[Expression]:
    yield expression
    for part in expression.parts:
        yield from nodes_of(part)


def nodes_in(block: Block) -> Iterator[Expression]:
    for statement in statements_in(block):
        for expression in statement.expressions:
            yield from nodes_of(expression)


def variables_of(function: Function) -> dict[str, Expression]:
    declared = (s.expressions[0] for s in statements_in(function.body) if s.kind == "declare")
    return {variable.text: variable for variable in (*function.parameters, *declared)}


def root_of(place: Expression) -> Expression:
    """The `s` of `s.frame.t.x`."""
    return root_of(place.parts[0]) if place.kind in ("member", "index") else place


def assigned_in(block: Block) -> set[str]:
    return {root_of(s.expressions[0]).text for s in statements_in(block) if s.kind == "assign"}


def unused_name(name: str, taken: Collection[str]) -> str:
    candidates = (name, *(f"{name}_{n}" for n in range(2, len(taken) + 2)))
    return next(candidate for candidate in candidates if candidate not in taken)
