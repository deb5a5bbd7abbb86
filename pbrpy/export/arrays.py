"""Writes a call into the shaders as Python code for an array library, such as PyTorch or JAX.

The code has no branch and no loop. It reaches the library through `xp`, which
pbrpy/tensors/library.py describes, and every vector is a tuple of arrays.
"""

import math
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy import _core
from pbrpy._base import declarations, schema
from pbrpy.export.graph import COMPARISONS, DOUBLE, MOST_LOOPS, SINGLE, Graph, Node, Scalar, axes_of
from pbrpy.export.parse import Library, Parser
from pbrpy.export.preprocess import Preprocessor, tokenize
from pbrpy.export.trace import Table, Tracer, Value

_OVERRIDES = """
#define any(condition) any(condition)
#define without_texel_gradient(x) without_texel_gradient(x)
#define refined_inversesqrt(x) inversesqrt(x)
#define refined_quotient(a, b) ((a) / (b))
#define Constants int
#define LEAVE_IF(is_last)
"""

# What GLSL has built in, or what its prelude makes from the bits of a float.
_PRELUDE = """
real length(real3 d) { return sqrt(dot(d, d)); }
real3 normalize(real3 d) { return d * inversesqrt(dot(d, d)); }
real3 reflect(real3 d, real3 n) { return d - n * (2.0 * dot(d, n)); }
real3 cross(real3 a, real3 b) {
    return real3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
real3 unit(real3 d) {
    real3 size = abs(detached(d));
    d *= 1.0 / (size.x + size.y + size.z + SHORTEST);
    return d * inversesqrt(dot(d, d) + 2e-18); // which is lost in rounding, unless d is zero
}
bool either_has_nan(real3 a, real3 b) { return is_nan(dot(a, b)); }
real arccos(real x) { return arctan2(sqrt((1.0 - x) * (1.0 + x)), x); }
real3 cosine_and_sine(real angle) { return real3(cos(angle), sin(angle), 0.0); }
real3 unit_circle(real revolutions) { return cosine_and_sine(2.0 * PI * revolutions); }
"""
_INFIX = ("+", "-", "*", "%", "&", "|", *COMPARISONS)


class Input(NamedTuple):
    """An argument of the code, and bounds on its values. A width of 4 is a table's.

    axes: a bit for each axis that it varies along, from the last one before a vector's own.
    """

    position: int
    width: int = 1
    axes: int = 0
    low: float = -math.inf
    high: float = math.inf


class Struct(NamedTuple):
    """Its members are numbers, inputs, structs, or tuples of those."""

    members: tuple[tuple[str, object], ...]


class Term(NamedTuple):
    """A function of the shaders, of one argument."""

    function: str
    argument: object


@dataclass(frozen=True, eq=False)
class Code:
    """`source` defines `run(xp, inputs, constants)`, which returns a tuple of results.

    constants: arrays with an axis for each loop, to which the caller adds those of the inputs.
    rounds: how many times larger than the results the arrays along the way can be.
    """

    source: str
    constants: tuple[NDArray[Any], ...]
    rounds: int


@cache
def _library(shader: str, entry: str) -> Library:
    text = (
        '#include "prelude/glsl.h"\n'
        + _PRELUDE
        + declarations.declare_codes()
        + declarations.declare_struct("Parameters", schema.MODELS[shader])
        + f'#include "models/{shader}.h"\n#include "entry/{entry}.h"\n'
    )
    files = _core.SHADERS | {"records.h": declarations.declare_records()}
    return Library(Preprocessor(files, _OVERRIDES).passages(text))


def _symbolic(tracer: Tracer, graph: Graph, argument: object) -> Value:
    if isinstance(argument, Term):
        return tracer.call(argument.function, _symbolic(tracer, graph, argument.argument))
    if isinstance(argument, Struct):
        return {name: _symbolic(tracer, graph, member) for name, member in argument.members}
    if isinstance(argument, Input):
        position, width, axes, low, high = argument
        parts = tuple(
            graph.node("input", position, k, bounds=(low, high), axes=axes << MOST_LOOPS)
            for k in range(width)
        )
        return Table(parts) if width == 4 else parts if width == 3 else parts[0]
    if isinstance(argument, tuple):
        return tuple(_symbolic(tracer, graph, part) for part in argument)
    return argument


def _needed(graph: Graph, results: Sequence[Scalar]) -> list[Node]:
    wanted = {x for x in results if isinstance(x, Node)}
    for node in reversed(list(graph.nodes())):
        if node in wanted:
            wanted.update(x for x in node.arguments if isinstance(x, Node))
    return [node for node in graph.nodes() if node in wanted]


class _Writer:
    def __init__(self) -> None:
        self.constants: list[NDArray[Any]] = []
        self._names: dict[Node, str] = {}

    def name(self, x: Scalar) -> str:
        if isinstance(x, Node):
            return self._names[x]
        if isinstance(x, np.ndarray):
            self.constants.append(x)
            return f"constants[{len(self.constants) - 1}]"
        return repr(x) if math.isfinite(x) else f"float('{x}')"

    def _arguments(self, node: Node) -> list[str]:
        """One that is broadcast goes through `xp.spread`, ahead of the sum of its gradients."""
        names = [self.name(x) for x in node.arguments]
        if not node.has_gradient or node.operation in ("take", "sum"):
            return names
        arrays = ", ".join(n for n, x in zip(names, node.arguments, strict=True) if axes_of(x))
        return [
            f"xp.spread({name}, {arrays})"
            if isinstance(x, Node) and x.has_gradient and x.axes != node.axes
            else name
            for name, x in zip(names, node.arguments, strict=True)
        ]

    def _expression(self, node: Node) -> str:
        names = self._arguments(node)
        if node.operation == "take":
            return "xp.spread(xp.take({}, {}))".format(*names)
        if node.operation == "input":
            return "inputs[{}][{}]".format(*names)
        if node.operation in _INFIX:
            return f" {node.operation} ".join(names)
        if node.operation in ("negative", "not"):
            return "-~"[node.operation == "not"] + names[0]
        return f"xp.{'divide' if node.operation == '/' else node.operation}({', '.join(names)})"

    def lines(self, nodes: Sequence[Node], results: Sequence[Scalar]) -> Iterator[str]:
        """A name is used again once its array is finished with, which frees that."""
        last_use = {x: node for node in nodes for x in node.arguments if isinstance(x, Node)}
        kept = {x for x in results if isinstance(x, Node)}
        free: list[str] = []
        for node in nodes:
            expression = self._expression(node)
            arguments = dict.fromkeys(x for x in node.arguments if isinstance(x, Node))
            free += [self._names[x] for x in arguments if last_use[x] is node and x not in kept]
            self._names[node] = free.pop() if free else f"x{len(self._names)}"
            yield f"{self._names[node]} = {expression}"


@lru_cache(maxsize=256)
def to_arrays(shader: str, entry: str, call: str, arguments: Struct, double: bool) -> Code:
    """The code for `call`, an expression in the portable subset.

    It sees the model `shader`, shaders/entry/`entry`.h and the members of `arguments`.
    """
    limits = DOUBLE if double else SINGLE
    graph = Graph(limits)
    tracer = Tracer(_library(shader, entry), graph)
    tracer.globals["SHORTEST"] = limits.smallest
    tracer.globals |= _symbolic(tracer, graph, arguments)
    value = tracer.evaluate(Parser(tokenize(call)).expression(), ChainMap())
    values = value.values() if isinstance(value, dict) else [value]
    outputs = [x if isinstance(x, tuple) else (x,) for x in values]
    results = [x for output in outputs for x in output]
    writer = _Writer()
    lines = list(writer.lines(_needed(graph, results), results))
    returned = "".join(f"({', '.join(map(writer.name, output))},), " for output in outputs)
    body = "".join(f"    {line}\n" for line in [*lines, f"return ({returned})"])
    return Code(f"def run(xp, inputs, constants):\n{body}", (*writer.constants,), tracer.rounds)
