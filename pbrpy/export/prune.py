"""Removes every function, parameter, struct member and statement that the result does not need.

It starts by assuming that nothing is needed, and adds what is read until that stops growing, so a
value that only feeds itself goes too.
"""

from collections.abc import Iterator
from typing import TypeAlias

from pbrpy.export.tree import (
    Block,
    Expression,
    Function,
    Program,
    Statement,
    rewrite_block,
    root_of,
)

# A variable and the struct members that lead into it.
Path: TypeAlias = tuple[str, ...]


class _Needs:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.members: set[tuple[str, str]] = set()
        self.parameters: dict[str, set[str]] = {
            entry: {parameter.text for parameter in program.functions[entry].parameters}
            for entry in program.entries
        }
        self._mentioned: set[str] = set()
        self._after_jump: set[Path] = set()

    def count(self) -> int:
        return len(self.members) + sum(1 + len(names) for names in self.parameters.values())

    def passed(self, call: Expression) -> tuple[Expression, ...]:
        """The arguments that the callee reads."""
        if call.kind != "call" or call.text not in self._program.functions:
            return call.parts
        needed = self.parameters.setdefault(call.text, set())
        pairs = zip(self._program.functions[call.text].parameters, call.parts, strict=True)
        return tuple(argument for parameter, argument in pairs if parameter.text in needed)

    def _member_of(self, node: Expression) -> tuple[str, str] | None:
        is_member = node.kind == "member" and node.parts[0].type in self._program.structs
        return (node.parts[0].type, node.text) if is_member else None

    def _path(self, node: Expression) -> Path | None:
        if node.kind == "local":
            return (node.text,)
        owner = self._path(node.parts[0]) if self._member_of(node) else None
        return (*owner, node.text) if owner else None

    def _leaves(self, path: Path, declared: str) -> Iterator[Path]:
        if declared not in self._program.structs:
            yield path
            return
        for name, member in self._program.structs[declared].members.items():
            if (declared, name) in self.members:
                yield from self._leaves((*path, name), member.type)

    def _read(self, node: Expression, live: set[Path]) -> None:
        link = node
        while member := self._member_of(link):
            self.members.add(member)
            link = link.parts[0]
        if path := self._path(node):
            self._mentioned.add(path[0])
            live.update(self._leaves(path, node.type))
        else:
            for part in self.passed(node):
                self._read(part, live)

    def _write(self, statement: Statement, live: set[Path]) -> bool:
        """Whether anything reads what the statement stores."""
        target, *values = statement.expressions
        place = target
        while not (path := self._path(place)):
            if (member := self._member_of(place)) and member not in self.members:
                return False
            place = place.parts[0]
        stored = {leaf for leaf in live if leaf[: len(path)] == path}
        if not stored:
            return False
        self._mentioned.add(path[0])
        if place is target and statement.text in ("", "="):
            live -= stored
        else:
            self._read(target, live)
        for value in values:
            self._read(value, live)
        return True

    def _loop(self, statement: Statement, live: set[Path]) -> Statement | None:
        start, step, body = statement.blocks
        outer, head = self._after_jump, set(live)
        self._read(statement.expressions[0], head)
        while True:
            inner = set(head)
            kept_step = self._block(step, inner)
            self._after_jump = head | inner
            kept_body = self._block(body, inner)
            if inner <= head:
                break
            head |= inner
        self._after_jump = outer
        steps_outlive = {root_of(s.expressions[0]).text for s in start + step} & {
            leaf[0] for leaf in live
        }
        if not kept_body and not steps_outlive:
            return None
        live |= head
        return statement._replace(blocks=(self._block(start, live), kept_step, kept_body))

    def _branch(self, statement: Statement, live: set[Path]) -> Statement | None:
        other = set(live)
        then = self._block(statement.blocks[0], live)
        otherwise = self._block(statement.blocks[1], other)
        live |= other
        if not then and not otherwise:
            return None
        (condition,) = statement.expressions
        self._read(condition, live)
        if not then:
            condition, then, otherwise = Expression("unary", "!", (condition,)), otherwise, ()
        return statement._replace(expressions=(condition,), blocks=(then, otherwise))

    def _statement(self, statement: Statement, live: set[Path]) -> Statement | None:
        """What is needed of it. `live` goes from what is read after it to what is read before."""
        match statement.kind:
            case "if":
                return self._branch(statement, live)
            case "for":
                return self._loop(statement, live)
            case "jump":
                live |= self._after_jump
            case "return":
                live.clear()
                self._read(statement.expressions[0], live)
            case _ if not self._write(statement, live):
                variable = statement.expressions[0]
                is_used = statement.kind == "declare" and variable.text in self._mentioned
                return statement._replace(expressions=(variable,)) if is_used else None
        return statement

    def _block(self, block: Block, live: set[Path]) -> Block:
        kept: list[Statement] = []
        for statement in reversed(block):
            if needed := self._statement(statement, live):
                kept.append(needed)
            elif statement.starts_paragraph and kept and kept[-1].kind != "return":
                kept[-1] = kept[-1]._replace(starts_paragraph=True)
        return tuple(reversed(kept))

    def function(self, name: str) -> Function:
        function = self._program.functions[name]
        self._mentioned = set()
        body = self._block(function.body, set())
        needed = self.parameters[name]
        needed |= self._mentioned & {parameter.text for parameter in function.parameters}
        parameters = tuple(p for p in function.parameters if p.text in needed)
        return function._replace(parameters=parameters, body=body)


def prune(program: Program) -> Program:
    needs = _Needs(program)
    functions: dict[str, Function] = {}
    order, known = list(program.functions), 0
    while known < needs.count():
        known = needs.count()
        # Callers come last. Their needs reach the callees, and the callees' needs come back.
        for name in [*order[::-1], *order]:
            if name in needs.parameters:
                functions[name] = needs.function(name)

    def without_unread_arguments(node: Expression) -> Expression:
        return node._replace(parts=needs.passed(node)) if node.text in functions else node

    structs = {
        name: struct._replace(members=members)
        for name, struct in program.structs.items()
        if (members := {k: m for k, m in struct.members.items() if (name, k) in needs.members})
    }
    return Program(
        {
            name: functions[name]._replace(
                body=rewrite_block(functions[name].body, without_unread_arguments)
            )
            for name in program.functions
            if name in functions
        },
        structs,
        program.entries,
    )
