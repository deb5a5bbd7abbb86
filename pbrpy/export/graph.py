"""A calculation on arrays, as a graph whose derivatives are finite wherever its inputs are legal.

Equal expressions are one node, and what is constant is worked out at once. Each node knows bounds
on its values, so only the operations that can meet a singularity pay for a guard.

A guard is needed even where the value is thrown away. The arm of a `select` that is not taken gets
a gradient of 0, and 0 times an infinite derivative is NaN.
"""

import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Kind: TypeAlias = Literal["real", "int", "mask"]
Bounds: TypeAlias = tuple[float, float]

MOST_LOOPS = 8  # inside one another
_FINITE = 1e18
ANY: Bounds = (-math.inf, math.inf)


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    """`axes` has a bit for each axis that it varies along: the loops', then the inputs'."""

    index: int
    operation: str
    arguments: tuple[Any, ...]
    kind: Kind
    bounds: Bounds
    axes: int
    has_gradient: bool


# An array is a constant that differs among a loop's rounds. Its last axis is the outermost loop's.
Scalar: TypeAlias = Node | float | int | bool | NDArray[Any]


class Limits(NamedTuple):
    smallest: float  # a divisor below this stands for 0
    gentlest: float  # and one below this has no gradient, because its square would underflow
    least_root: float  # a power of two, whose square is a normal number
    largest_exponent: float


SINGLE = Limits(1.2e-38, 1e-18, 2.0**-50, 80.0)
DOUBLE = Limits(1e-300, 1e-150, 2.0**-250, 600.0)

COMPARISONS = {
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"==": operator.eq, "!=": operator.ne},
}
_ON_CONSTANTS: dict[str, Callable[..., Any]] = {
    **COMPARISONS,
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": np.divide, "%": np.fmod},
    **{"&": np.logical_and, "|": np.logical_or, "not": np.logical_not, "negative": operator.neg},
    **{name: getattr(np, name) for name in ("abs", "floor", "sqrt", "exp", "log", "log1p")},
    **{name: getattr(np, name) for name in ("sin", "cos", "arctan2", "isnan", "where")},
    **{"at_least": np.maximum, "at_most": np.minimum, "erfc": np.vectorize(math.erfc)},
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "detach": lambda x: x,
    "to_int": lambda x: np.nan_to_num(x).astype(np.int64),
    "to_real": np.float64,
}
_RISING = ("floor", "sqrt", "exp", "log", "log1p", "detach", "to_real")


def kind_of(x: Scalar) -> Kind:
    if isinstance(x, Node):
        return x.kind
    code = x.dtype.kind if isinstance(x, np.ndarray) else type(x).__name__[0]
    return "mask" if code == "b" else "int" if code == "i" else "real"


def bounds_of(x: Scalar) -> Bounds:
    if isinstance(x, Node):
        return x.bounds
    low, high = (x.min(), x.max()) if isinstance(x, np.ndarray) else (x, x)
    return (float(low), float(high)) if low <= high else ANY


def axes_of(x: object) -> int:
    if isinstance(x, np.ndarray):
        return sum(1 << depth for depth, size in enumerate(reversed(x.shape)) if size > 1)
    return x.axes if isinstance(x, Node) else 0


def _is(x: Scalar, value: float) -> bool:
    return isinstance(x, int | float) and x == value


def _magnitudes(bounds: Bounds) -> Bounds:
    return max(bounds[0], -bounds[1], 0.0), max(-bounds[0], bounds[1])


def _products(a: Bounds, b: Bounds) -> Bounds:
    corners = [x * y if x and y else 0.0 for x in a for y in b]
    return min(corners), max(corners)


def _constant(operation: str, *arguments: Any) -> Scalar:
    with np.errstate(all="ignore"):
        result = np.asarray(_ON_CONSTANTS[operation](*arguments))
    is_uniform = result.size == 1 or (result == result.flat[0]).all()
    value: Scalar = result.flat[0].item() if is_uniform else result
    return value


def _bounds(operation: str, arguments: tuple[Any, ...]) -> Bounds:
    a, b = bounds_of(arguments[0]), bounds_of(arguments[-1])
    match operation:
        case "+":
            return a[0] + b[0], a[1] + b[1]
        case "-":
            return a[0] - b[1], a[1] - b[0]
        case "*" if arguments[0] is arguments[1]:
            return _products(_magnitudes(a), _magnitudes(a))
        case "*":
            return _products(a, b)
        case "/" if b[0] >= 0:
            return _products(a, (1 / b[1] if b[1] else 0.0, 1 / b[0] if b[0] else math.inf))
        case "negative":
            return -a[1], -a[0]
        case "abs":
            return _magnitudes(a)
        case "at_least":
            return max(a[0], b[0]), max(a[1], b[1])
        case "at_most":
            return min(a[0], b[0]), min(a[1], b[1])
        case "where":
            a = bounds_of(arguments[1])
            return min(a[0], b[0]), max(a[1], b[1])
        case "rsqrt":
            return a[1] ** -0.5 if a[1] > 0 else 0.0, a[0] ** -0.5 if a[0] > 0 else math.inf
        case "sin" | "cos":
            return -1.0, 1.0
        case _ if operation in _RISING:
            return bounds_of(_constant(operation, np.array(a)))
    return ANY


class Graph:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._nodes: dict[tuple[object, ...], Node] = {}

    def nodes(self) -> Iterable[Node]:
        """Each comes after its arguments."""
        return self._nodes.values()

    def node(
        self,
        operation: str,
        *arguments: Any,
        kind: Kind = "real",
        bounds: Bounds = ANY,
        axes: int | None = None,
    ) -> Node:
        """With no simplification and no guard."""
        key = (
            operation,
            *(
                (x.shape, x.tobytes()) if isinstance(x, np.ndarray) else (type(x), x)
                for x in arguments
            ),
        )
        if key not in self._nodes:
            if axes is None:
                axes = 0
                for argument in arguments:
                    axes |= axes_of(argument)
            parents = [x.has_gradient for x in arguments if isinstance(x, Node)]
            smooth = kind == "real" and operation not in ("detach", "floor")
            self._nodes[key] = Node(
                len(self._nodes),
                operation,
                arguments,
                kind,
                bounds if bounds[0] <= bounds[1] else ANY,
                axes,
                smooth and (any(parents) or not parents),
            )
        return self._nodes[key]

    def apply(
        self, operation: str, *arguments: Scalar, kind: Kind | None = None, bounds: Bounds = ANY
    ) -> Scalar:
        """An operation that needs no guard. `bounds` are known besides those that follow."""
        if not any(isinstance(x, Node) for x in arguments):
            return _constant(operation, *arguments)
        if kind is None:
            kinds = {kind_of(x) for x in arguments}
            kind = "real" if "real" in kinds else "int" if "int" in kinds else "mask"
        if kind == "real":
            low, high = _bounds(operation, arguments)
            bounds = max(bounds[0], low), min(bounds[1], high)
        return self.node(operation, *arguments, kind=kind, bounds=bounds)

    def _commuting(self, operation: str, a: Scalar, b: Scalar) -> Scalar:
        if isinstance(b, Node) and not (isinstance(a, Node) and a.index < b.index):
            a, b = b, a
        return self.apply(operation, a, b)

    def negative(self, x: Scalar) -> Scalar:
        if isinstance(x, Node) and x.operation == "negative":
            inner: Scalar = x.arguments[0]
            return inner
        return self.apply("negative", x)

    def add(self, a: Scalar, b: Scalar) -> Scalar:
        if isinstance(b, Node) and b.operation == "negative":
            return self.subtract(a, b.arguments[0])
        return a if _is(b, 0) else b if _is(a, 0) else self._commuting("+", a, b)

    def subtract(self, a: Scalar, b: Scalar) -> Scalar:
        return a if _is(b, 0) else self.negative(b) if _is(a, 0) else self.apply("-", a, b)

    def multiply(self, a: Scalar, b: Scalar) -> Scalar:
        for x, y in ((a, b), (b, a)):
            if isinstance(y, Node) and (_is(x, 0) or _is(x, 1)):
                return y if x else x
        return self._commuting("*", a, b)

    def divide(self, a: Scalar, b: Scalar) -> Scalar:
        if kind_of(a) == kind_of(b) == "int":
            return self.to_int(self.apply("/", a, b))
        if _is(a, 0):
            return 0.0
        if not isinstance(b, Node):
            b = self.select(self.compare("==", b, 0.0), 1.0, b)
            return self.multiply(a, self.apply("/", 1.0, b))
        return self.apply("/", a, self._divisor(b))

    def _divisor(self, x: Scalar) -> Scalar:
        """The shaders use no quotient by 0, so that divisor can be anything finite."""
        size = self.absolute(x)
        usable = self.select(self.compare("<", size, self._limits.smallest), 1.0, self.detach(x))
        return self.select(self.compare(">=", size, self._limits.gentlest), x, usable)

    def detach(self, x: Scalar) -> Scalar:
        return self.apply("detach", x) if isinstance(x, Node) and x.has_gradient else x

    def without_texel_gradient(self, x: Scalar) -> Scalar:
        """The same value, which still has a gradient by where it reads a table."""

        @cache
        def rebuilt(node: Node) -> Scalar:
            if node.operation == "take" or not node.has_gradient:
                return self.detach(node) if node.operation == "take" else node
            arguments = (rebuilt(a) if isinstance(a, Node) else a for a in node.arguments)
            return self.node(node.operation, *arguments, bounds=node.bounds, axes=node.axes)

        return rebuilt(x) if isinstance(x, Node) else x

    def absolute(self, x: Scalar) -> Scalar:
        return x if bounds_of(x)[0] >= 0 else self.apply("abs", x)

    def compare(self, symbol: str, a: Scalar, b: Scalar) -> Scalar:
        (a_low, a_high), (b_low, b_high) = bounds_of(a), bounds_of(b)
        holds = COMPARISONS[symbol]
        is_apart = a_high < b_low or b_high < a_low
        is_ordered = symbol not in ("==", "!=") and holds(a_low, b_high) == holds(a_high, b_low)
        if is_apart or is_ordered:
            return bool(holds(a_low, b_high))
        return self.apply(symbol, a, b, kind="mask")

    def logical(self, symbol: str, a: Scalar, b: Scalar) -> Scalar:
        for x, y in ((a, b), (b, a)):
            if isinstance(x, bool):
                return y if x == (symbol == "&") else x
        return self._commuting(symbol, a, b)

    def select(self, condition: Scalar, a: Scalar, b: Scalar) -> Scalar:
        if isinstance(condition, bool):
            return a if condition else b
        if a is b or (isinstance(a, int | float) and _is(b, a)):
            return a
        if kind_of(a) == "mask":
            otherwise = self.logical("&", self.apply("not", condition), b)
            return self.logical("|", self.logical("&", condition, a), otherwise)
        if _is(b, 0) and isinstance(a, Node) and _magnitudes(a.bounds)[1] < _FINITE:
            # Arrays multiply several times faster than they choose.
            return self.multiply(a, self.to_real(condition))
        return self.apply("where", condition, a, b)

    def extreme(self, symbol: Literal[">=", "<="], a: Scalar, b: Scalar) -> Scalar:
        """max or min. At a constant limit the gradient passes, so a parameter can leave it."""
        if isinstance(b, Node) and not isinstance(a, Node):
            a, b = b, a
        is_first = self.compare(symbol, a, b)
        name = "at_least" if symbol == ">=" else "at_most"
        if isinstance(is_first, bool) or not isinstance(b, float):
            if isinstance(is_first, Node):
                return self.apply("where", is_first, a, b, bounds=_bounds(name, (a, b)))
            return self.select(is_first, a, b)
        return self.apply(name, a, b)

    def sqrt(self, x: Scalar) -> Scalar:
        """Exactly 0 at 0, and with no gradient there."""
        least = self._limits.least_root
        if not isinstance(x, Node) or x.bounds[0] > least**2:
            return self.apply("sqrt", self.extreme(">=", x, 0.0))
        return self.subtract(self.apply("sqrt", self.extreme(">=", x, least**2)), least)

    def of_positive(self, operation: str, x: Scalar) -> Scalar:
        """For a function that is singular at 0, and that the shaders use only above it."""
        return self.apply(operation, self._divisor(self.extreme(">=", x, 0.0)))

    def log_one_plus(self, x: Scalar) -> Scalar:
        return self.apply("log1p", self.select(self.compare("<=", x, -1.0), 0.0, x))

    def exp(self, x: Scalar) -> Scalar:
        return self.apply("exp", self.extreme("<=", x, self._limits.largest_exponent))

    def arctan2(self, y: Scalar, x: Scalar) -> Scalar:
        size = self.add(self.absolute(x), self.absolute(y))
        at_origin = self.compare("<", size, self._limits.gentlest)
        return self.apply("arctan2", y, self.select(at_origin, 1.0, x), bounds=(-4.0, 4.0))

    def or_nan(self, condition: Scalar, x: Scalar) -> Scalar:
        """As a sum, which costs the backward pass nothing."""
        return self.add(x, self.select(condition, math.nan, 0.0))

    def to_int(self, x: Scalar) -> Scalar:
        return x if kind_of(x) == "int" else self.apply("to_int", x, kind="int")

    def to_real(self, x: Scalar) -> Scalar:
        if kind_of(x) == "real":
            return x
        return self.apply("to_real", x, kind="real", bounds=(0, 1) if kind_of(x) == "mask" else ANY)

    def summed(self, x: Scalar, depth: int, rounds: int) -> Scalar:
        """Over the rounds of the loop that lies inside `depth` others."""
        if not axes_of(x) >> depth & 1:
            return self.multiply(x, float(rounds))
        if isinstance(x, np.ndarray):
            return _constant("detach", x.sum(-1 - depth, keepdims=True))
        bounds = _products(bounds_of(x), (rounds, rounds))
        return self.node("sum", x, depth, bounds=bounds, axes=axes_of(x) & ~(1 << depth))
