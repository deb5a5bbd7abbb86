"""Runs the portable subset on arrays that have no values yet, and records a graph.

Options and counts are known, so branches and calls disappear. A vector is a tuple of its
components and a struct is a dict, and neither is ever changed in place.
"""

import math
from collections import ChainMap
from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pbrpy.export.graph import COMPARISONS, Graph, Node, Scalar
from pbrpy.export.parse import Library
from pbrpy.export.preprocess import is_float
from pbrpy.export.tree import Block, Expression, Statement, assigned_in, element_type

Value: TypeAlias = Any
Scope: TypeAlias = ChainMap[str, Value]

_ZEROS = {"float": 0.0, "int": 0, "bool": False} | {f"vec{n}": (0.0,) * n for n in (2, 3, 4)}
# A longer loop that only adds things up becomes an axis of the arrays.
_MOST_UNROLLED = 4
_MOST_ROUNDS = 1 << 14


class Table(NamedTuple):
    """The four columns of a table."""

    columns: tuple[Scalar, ...]


class _Exit(NamedTuple):
    kind: str
    value: Value = None


class _NotASumError(Exception):
    """A loop's rounds depend on each other."""


def _known(index: Scalar) -> int:
    if not isinstance(index, int):
        raise _NotASumError("an array's index must be the same for every element")
    return index


def each(function: Callable[..., Scalar], *values: Value) -> Value:
    """Applies a function of scalars to vectors or structs. A scalar stands for every component."""
    if isinstance(values[0], dict):
        return {name: each(function, *(v[name] for v in values)) for name in values[0]}
    width = next((len(v) for v in values if isinstance(v, tuple)), 0)
    if not width:
        return function(*values)
    spread = (v if isinstance(v, tuple) else (v,) * width for v in values)
    return tuple(each(function, *parts) for parts in zip(*spread, strict=True))


def _arithmetic(g: Graph) -> dict[str, Callable[..., Scalar]]:
    """What applies to each component."""
    most, least = partial(g.extreme, ">="), partial(g.extreme, "<=")
    return {
        **{"+": g.add, "-": g.subtract, "*": g.multiply, "/": g.divide},
        **{"%": partial(g.apply, "%"), "min": least, "max": most, "abs": g.absolute},
        **{symbol: partial(g.compare, symbol) for symbol in COMPARISONS},
        **{name: partial(g.apply, name) for name in ("floor", "sin", "cos", "erfc")},
        **{"sqrt": g.sqrt, "exp": g.exp, "log_one_plus": g.log_one_plus, "arctan2": g.arctan2},
        **{"int": g.to_int, "float": g.to_real, "detached": g.detach, "or_nan": g.or_nan},
        "without_texel_gradient": g.without_texel_gradient,
        "inversesqrt": partial(g.of_positive, "rsqrt"),
        "log": partial(g.of_positive, "log"),
        "exp2": lambda x: g.exp(g.multiply(x, math.log(2))),
        "log2": lambda x: g.multiply(g.of_positive("log", x), 1 / math.log(2)),
        "clamp": lambda x, low, high: least(most(x, low), high),
        "mix": lambda a, b, t: g.add(g.multiply(a, g.subtract(1.0, t)), g.multiply(b, t)),
        "is_nan": lambda x: g.apply("isnan", x, kind="mask"),
        # Skipping work changes no lane's result, so neither does doing it.
        "any": lambda x: True if isinstance(x, Node) else bool(np.any(x)),
    }


class Tracer:
    """Evaluates expressions, with the library's functions and constants.

    globals: those that the library does not declare go in here.
    rounds: the most that any one element goes through in loops that became axes.
    """

    def __init__(self, library: Library, graph: Graph) -> None:
        self._library, self._graph = library, graph
        self.globals: dict[str, Value] = {}
        self._function = cache(library.function)
        self._arithmetic = _arithmetic(graph)
        self._zeros: dict[str, Value] = dict(_ZEROS)
        self._open_loops: list[int] = []
        self._totals = 0
        self.rounds = 1

    def _zero(self, declared: str) -> Value:
        if declared not in self._zeros:
            if "[" in declared:
                length = self._global(declared.partition("[")[2][:-1])
                self._zeros[declared] = (self._zero(element_type(declared)),) * length
            else:
                struct = self._library.struct(declared)
                members = struct.members.items() if struct else ()
                self._zeros[declared] = {name: self._zero(m.type) for name, m in members}
        return self._zeros[declared]

    def _global(self, name: str) -> Value:
        if name.isdecimal():
            return int(name)
        if name not in self.globals:
            constant = self._library.constant(name)
            if constant is None:
                raise SyntaxError(f"{name} is not declared")
            self.globals[name] = self.evaluate(constant.value, ChainMap())
        return self.globals[name]

    def call(self, name: str, *arguments: Value) -> Value:
        g = self._graph
        if name in self._arithmetic:
            return each(self._arithmetic[name], *arguments)
        if name in ("vec2", "vec3", "vec4"):
            parts = [g.to_real(x) for a in arguments for x in (a if type(a) is tuple else (a,))]
            return tuple(parts * int(name[-1]))[: int(name[-1])]
        if name == "dot":
            return reduce(g.add, each(g.multiply, *arguments))
        if name == "texelFetch":
            table, index = arguments
            return tuple(g.node("take", column, index) for column in table.columns)
        if name == "constant":
            return arguments[0][_known(arguments[1])]
        function = self._function(name)
        if function is None:
            raise SyntaxError(f"the function {name} has no form for arrays")
        names = (parameter.text for parameter in function.parameters)
        exit = self._block(function.body, ChainMap(dict(zip(names, arguments, strict=True))))
        return exit and exit.value

    def evaluate(self, expression: Expression, scope: Scope) -> Value:
        kind, text, parts, _ = expression
        g = self._graph
        if kind in ("global", "local"):
            for names in scope.maps:
                if text in names:
                    return names[text]
            return self._global(text)
        if kind == "literal":
            if text in ("true", "false"):
                return text == "true"
            return float(text.rstrip("fF")) if is_float(text) else int(text.rstrip("uU"), 0)
        if kind == "call":
            return self.call(text, *(self.evaluate(part, scope) for part in parts))
        first = self.evaluate(parts[0], scope)
        if kind == "member":
            return first[text if isinstance(first, dict) else "xyzw".index(text)]
        if kind == "index":
            return first[_known(self.evaluate(parts[1], scope))]
        if kind == "unary":
            if text == "!":
                return g.apply("not", first)
            return each(g.negative, first) if text == "-" else first
        if kind == "choice":
            if isinstance(first, bool):
                return self.evaluate(parts[1 if first else 2], scope)
            return each(partial(g.select, first), *(self.evaluate(p, scope) for p in parts[1:]))
        if text in ("&&", "||"):
            if first is (text == "||"):
                return first
            return g.logical(text[0], first, self.evaluate(parts[1], scope))
        return self.call(text, first, self.evaluate(parts[1], scope))

    def _store(self, place: Expression, value: Value, scope: Scope) -> None:
        if place.kind in ("global", "local"):
            next(names for names in scope.maps if place.text in names)[place.text] = value
            return
        whole = self.evaluate(place.parts[0], scope)
        if isinstance(whole, dict):
            whole = {**whole, place.text: value}
        else:
            is_member = place.kind == "member"
            at = "xyzw".index(place.text) if is_member else self.evaluate(place.parts[1], scope)
            at = _known(at)
            whole = (*whole[:at], value, *whole[at + 1 :])
        self._store(place.parts[0], whole, scope)

    def _block(self, block: Block, scope: Scope) -> _Exit | None:
        for statement in block:
            if exit := self._statement(statement, scope):
                return exit
        return None

    def _statement(self, statement: Statement, scope: Scope) -> _Exit | None:
        kind, expressions, blocks, text = statement[:4]
        if kind == "jump":
            return _Exit(text)
        if kind == "return":
            return _Exit(kind, self.evaluate(expressions[0], scope))
        if kind == "if":
            return self._branch(self.evaluate(expressions[0], scope), blocks, scope)
        if kind == "for":
            return self._loop(statement, scope.new_child())
        place = expressions[0]
        given = [self.evaluate(expression, scope) for expression in expressions[1:]]
        if kind == "declare":
            value = given[0] if given else self._zero(place.type)
            scope[place.text] = self._graph.to_real(value) if place.type == "float" else value
        elif text == "=":
            self._store(place, given[0], scope)
        else:
            changed = self.call(text[:-1], self.evaluate(place, scope), *(given or [1]))
            self._store(place, changed, scope)
        return None

    def _branch(self, condition: Scalar, blocks: tuple[Block, ...], scope: Scope) -> _Exit | None:
        if isinstance(condition, bool):
            return self._block(blocks[not condition], scope.new_child())
        # It differs among a loop's rounds, so both branches run.
        then, otherwise = (ChainMap({}, *map(dict, scope.maps)) for _ in blocks)
        if self._block(blocks[0], then) or self._block(blocks[1], otherwise):
            raise _NotASumError("an `if` that differs among the elements cannot jump or return")
        select = partial(self._graph.select, condition)
        for names, a, b in zip(scope.maps, then.maps[1:], otherwise.maps[1:], strict=True):
            names.update({k: each(select, a[k], b[k]) for k in names if a[k] is not b[k]})
        return None

    def _loop(self, loop: Statement, scope: Scope) -> _Exit | None:
        start, step, body = loop.blocks
        self._block(start, scope)
        try:
            self._sum_along_axis(loop, scope)
            return None
        except _NotASumError:
            pass
        for _ in range(_MOST_ROUNDS):
            if not self._goes_on(loop, scope):
                return None
            exit = self._block(body, scope.new_child())
            if exit and exit.kind != "continue":
                return exit if exit.kind == "return" else None
            self._block(step, scope)
        raise SyntaxError("a loop that only its elements' values can end has no form for arrays")

    def _goes_on(self, loop: Statement, scope: Scope) -> bool:
        condition = self.evaluate(loop.expressions[0], scope)
        if not isinstance(condition, bool):
            raise SyntaxError("a loop whose length is not known has no form for arrays")
        return condition

    def _counter_values(self, loop: Statement, scope: Scope) -> dict[str, list[int]]:
        """In every round of a long loop whose body leaves its counters and its end alone."""
        _, step, body = loop.blocks
        counters = dict(scope.maps[0])
        if not counters or assigned_in(step) != counters.keys() - assigned_in(body):
            raise _NotASumError
        trial = scope.parents.new_child(counters)
        seen: list[dict[str, int]] = []
        while len(seen) < _MOST_ROUNDS and self._goes_on(loop, trial):
            seen.append(dict(counters))
            self._block(step, trial)
        if not _MOST_UNROLLED < len(seen) < _MOST_ROUNDS:
            raise _NotASumError
        return {name: [values[name] for values in seen] for name in counters}

    def _sum_along_axis(self, loop: Statement, scope: Scope) -> None:
        """Runs all the rounds at once."""
        g, depth, body = self._graph, len(self._open_loops), loop.blocks[2]
        counters = self._counter_values(loop, scope)
        rounds = len(next(iter(counters.values())))
        axis = {name: np.reshape(values, (-1,) + (1,) * depth) for name, values in counters.items()}
        totals: list[Node] = []

        def total_so_far(_: Scalar) -> Node:
            self._totals += 1
            totals.append(g.node("total", self._totals))
            return totals[-1]

        before = {name: scope[name] for name in sorted(assigned_in(body)) if name in scope}
        during = {name: each(total_so_far, value) for name, value in before.items()}
        after = dict(during)
        self._open_loops.append(rounds)
        try:
            if self._block(body, scope.new_child(after).new_child(axis)):
                raise _NotASumError
            self.rounds = max(self.rounds, math.prod(self._open_loops))
        finally:
            self._open_loops.pop()
        added = _Addends(g, totals)
        sums = each(lambda total, x: g.summed(added.to(total, x), depth, rounds), during, after)
        for name, value in each(g.add, before, sums).items():
            self._store(Expression("local", name), value, scope)


class _Addends:
    """Finds what a round adds to each of a loop's totals."""

    def __init__(self, graph: Graph, totals: list[Node]) -> None:
        self._graph = graph
        self._dependent = set(totals)
        for node in graph.nodes():
            if any(isinstance(x, Node) and x in self._dependent for x in node.arguments):
                self._dependent.add(node)

    def _depends(self, x: Scalar) -> bool:
        return isinstance(x, Node) and x in self._dependent

    def to(self, total: Node, result: Scalar) -> Scalar:
        if result is total:
            return 0.0
        if isinstance(result, Node) and result.operation in ("+", "-", "where"):
            g, (first, second, *third) = self._graph, result.arguments
            if third and not self._depends(first):
                return g.select(first, self.to(total, second), self.to(total, third[0]))
            if not third and not self._depends(second):
                combine = g.add if result.operation == "+" else g.subtract
                return combine(self.to(total, first), second)
            if result.operation == "+" and not self._depends(first):
                return g.add(first, self.to(total, second))
        raise _NotASumError
