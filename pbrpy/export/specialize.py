"""Fixes a model's options, and keeps the functions and branches that are left in reach.

Afterwards each variable has a name of its own within its function, and each member knows the
struct that it belongs to. The fields of `Parameters` have become globals.
"""

import operator
from collections import ChainMap
from collections.abc import Mapping

from pbrpy.export.parse import Library
from pbrpy.export.tree import (
    Block,
    Expression,
    Function,
    Program,
    Statement,
    Struct,
    element_type,
    rewrite,
    root_of,
    statements_in,
    unused_name,
)

TRUE, FALSE = Expression("literal", "true"), Expression("literal", "false")

_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

Scope = ChainMap[str, Expression]


def _is_integer(expression: Expression) -> bool:
    return expression.kind == "literal" and expression.text.isdecimal()


def fold(expression: Expression) -> Expression:
    """Decides one operation, where whole numbers and truth values are enough to."""
    kind, text, parts, _ = expression
    if kind == "binary" and text in _COMPARISONS and all(map(_is_integer, parts)):
        return TRUE if _COMPARISONS[text](int(parts[0].text), int(parts[1].text)) else FALSE
    if kind == "binary" and text in ("&&", "||"):
        decisive, neutral = (FALSE, TRUE) if text == "&&" else (TRUE, FALSE)
        if decisive in parts:
            return decisive
        if neutral in parts:
            return parts[parts[0] == neutral]
    if kind == "unary" and text == "!" and parts[0] in (TRUE, FALSE):
        return TRUE if parts[0] == FALSE else FALSE
    if kind == "choice" and parts[0] in (TRUE, FALSE):
        return parts[1 if parts[0] == TRUE else 2]
    if kind == "call" and text == "float" and parts[0].kind == "literal" and "." in parts[0].text:
        return parts[0]
    return expression


class _Specializer:
    def __init__(self, library: Library, options: Mapping[str, int], codes: Mapping[str, int]):
        self._library = library
        self._options = options
        self._codes = codes
        self.functions: dict[str, Function] = {}
        self.structs: dict[str, Struct] = {}

    def _note_type(self, declared: str) -> None:
        name = element_type(declared)
        if name not in self.structs and (struct := self._library.struct(name)):
            self.structs[name] = struct
            for member in struct.members.values():
                self._note_type(member.type)

    def function(self, name: str) -> Function | None:
        if name not in self.functions and (written := self._library.function(name)):
            scope: Scope = ChainMap()
            taken: set[str] = set()
            self._note_type(written.type)
            parameters = tuple(self._declare(p, scope, taken) for p in written.parameters)
            body = self._block(written.body, scope, taken)
            before, after = (sum(1 for _ in statements_in(b)) for b in (written.body, body))
            self.functions[name] = written._replace(
                parameters=parameters, body=body, lost_a_branch=after < before
            )
        return self.functions.get(name)

    def _declare(self, variable: Expression, scope: Scope, taken: set[str]) -> Expression:
        self._note_type(variable.type)
        scope[variable.text] = variable._replace(text=unused_name(variable.text, taken))
        taken.add(scope[variable.text].text)
        return scope[variable.text]

    def _member(self, expression: Expression) -> Expression:
        owner, name = expression.parts[0].type, expression.text
        if owner == "Options":
            return Expression("literal", str(self._options[name]))
        if owner not in self.structs:
            return expression
        declared = self.structs[owner].members[name].type
        if owner == "Parameters":
            return Expression("global", name, type=declared)
        return expression._replace(type=declared)

    def _expression(self, expression: Expression, scope: Scope) -> Expression:
        def resolve(node: Expression) -> Expression:
            if node.kind == "global" and node.text in self._codes:
                return Expression("literal", str(self._codes[node.text]))
            if node.kind == "global":
                return scope.get(node.text, node)
            if node.kind == "member":
                return self._member(node)
            if node.kind == "call" and (callee := self.function(node.text)):
                return node._replace(type=callee.type)
            if node.kind == "index":
                return node._replace(type=element_type(node.parts[0].type))
            if node.kind == "choice":
                node = node._replace(type=node.parts[1].type)
            return fold(node)

        return rewrite(expression, resolve)

    def _statement(self, statement: Statement, scope: Scope, taken: set[str]) -> Block:
        if statement.kind == "declare":
            variable, *values = statement.expressions
            values = [self._expression(value, scope) for value in values]
            variable = self._declare(variable, scope, taken)
            return (statement._replace(expressions=(variable, *values)),)
        blocks = list(statement.blocks)
        start = []
        if statement.kind == "for":
            scope = scope.new_child()
            start = [self._block(blocks.pop(0), scope, taken)]
        expressions = tuple(self._expression(e, scope) for e in statement.expressions)
        if statement.kind == "if" and expressions[0] in (TRUE, FALSE):
            kept = self._block(blocks[expressions[0] == FALSE], scope.new_child(), taken)
            first = (s._replace(starts_paragraph=statement.starts_paragraph) for s in kept[:1])
            return (*first, *kept[1:])
        if statement.kind == "assign" and root_of(expressions[0]).kind != "local":
            raise SyntaxError("a BRDF that changes its Parameters cannot be exported")
        inner = (self._block(block, scope.new_child(), taken) for block in blocks)
        return (statement._replace(expressions=expressions, blocks=(*start, *inner)),)

    def _block(self, block: Block, scope: Scope, taken: set[str]) -> Block:
        kept: Block = ()
        for statement in block:
            kept += self._statement(statement, scope, taken)
            if kept and kept[-1].kind in ("return", "jump"):
                break
        return kept


def specialize(
    library: Library, entries: tuple[str, ...], options: Mapping[str, int], codes: Mapping[str, int]
) -> Program:
    """`options` are the fields of `Options`, and `codes` the constants that name their values."""
    specializer = _Specializer(library, options, codes)
    for entry in entries:
        specializer.function(entry)
    return Program(specializer.functions, specializer.structs, entries)
