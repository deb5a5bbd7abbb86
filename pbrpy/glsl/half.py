"""Rewrites GLSL to round as a phone's 16-bit floats do, by the precision rules of GLSL ES.

An operation has the highest precision among its operands, and a literal has none. One at mediump
or lowp rounds its operands and its result to IEEE binary16. The code has compiled as it is.
"""

from collections import ChainMap
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from pbrpy.glsl.declarations import (
    Declaration,
    Function,
    Other,
    Struct,
    Variable,
    declared_by,
)
from pbrpy.glsl.tokens import PRECEDENCE, Token, Tokens, after_brackets, nested, token_at, tokenize
from pbrpy.glsl.types import FLOAT_VECTORS, NUMERIC

_ROUND = "pbr_user_half"
_NONE, _MEDIUM, _HIGH = range(3)
_ARITHMETIC = ("+", "-", "*", "/")
_ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=")
_KEYWORDS = ("else", "do", "return", "break", "continue", "discard")
# These overflow or underflow on the way, in their sum of squares.
_IN_STEPS = ("length", "distance", "normalize")
_ROUNDED_ONCE = {
    *("radians", "degrees", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"),
    *("asinh", "acosh", "atanh", "pow", "exp", "log", "exp2", "log2", "sqrt", "inversesqrt"),
    *("abs", "sign", "floor", "trunc", "round", "roundEven", "ceil", "fract", "mod", "min", "max"),
    *("clamp", "mix", "step", "smoothstep", "fma", "dot", "cross", "faceforward", "reflect"),
    *("refract", "matrixCompMult", "outerProduct", "transpose", "determinant", "inverse"),
    *("dFdx", "dFdy", "fwidth"),
}


def _overload(kind: str) -> str:
    scalar, rows, columns = NUMERIC[kind]
    parts = ", ".join(f"{_ROUND}(x[{i}])" for i in range(columns if columns > 1 else rows))
    result = f"{kind}({parts})" if scalar == "float" else "x"
    return f"{kind} {_ROUND}({kind} x) {{ return {result}; }}\n"


# To the nearest even, with subnormals. From 65,520 up is infinite.
FUNCTIONS = (
    f"""float {_ROUND}(float x) {{
    uint bits = floatBitsToUint(x), size = bits & 0x7fffffffu;
    uint normal = (size + 0xfffu + (size >> 13 & 1u)) & 0xffffe000u;
    uint small = floatBitsToUint(roundEven(abs(x) * 16777216.0) / 16777216.0);
    uint large = size > 0x7f800000u ? size : 0x7f800000u;
    uint rounded = size < 0x38800000u ? small : size < 0x477ff000u ? normal : large;
    return uintBitsToFloat(rounded | (bits & 0x80000000u));
}}\n"""
    + "".join(
        _overload(kind) for kind in NUMERIC if kind != "float" and kind[-2:] != "x" + kind[3:4]
    )
    + "".join(
        f"float {_ROUND}_length({kind} x) {{ return sqrt({_ROUND}(dot(x, x))); }}\n"
        f"float {_ROUND}_distance({kind} a, {kind} b) {{ "
        f"return {_ROUND}_length({_ROUND}(a - b)); }}\n"
        f"{kind} {_ROUND}_normalize({kind} x) {{ "
        f"return x * {_ROUND}(inversesqrt({_ROUND}(dot(x, x)))); }}\n"
        for kind in FLOAT_VECTORS
    )
)


def _is_float(kind: str) -> bool:
    return kind in NUMERIC and NUMERIC[kind].scalar == "float"


def asks_for_half(tokens: Tokens) -> bool:
    """Whether anything of floats is declared mediump or lowp."""
    return any(word in ("mediump", "lowp") and _is_float(kind) for word, kind in pairwise(tokens))


class _Expression(NamedTuple):
    tokens: list[Token]
    precision: int = _NONE
    type: str = ""  # if it is known; an array's is that of its elements
    is_rounded: bool = False

    def within(self, before: Iterable[Token], after: Iterable[Token] = ()) -> "_Expression":
        return self._replace(tokens=[*before, *self.tokens, *after])

    def operand(self, precision: int) -> list[Token]:
        """For an operation at that precision. It is a number, a vector or a matrix."""
        if self.is_rounded or _MEDIUM not in (precision, self.precision):
            return self.tokens
        return self.within(tokenize(f"{_ROUND}(("), tokenize("))")).tokens


def _result(tokens: list[Token], precision: int) -> _Expression:
    return _Expression(
        _Expression(tokens).operand(precision), precision, is_rounded=precision == _MEDIUM
    )


def _listed(parts: Iterable[list[Token]]) -> list[Token]:
    return [token for part in parts for token in (*tokenize(","), *part)][1:]


class Rounding:
    """Knows the precision of a source's global names.

    If the source never asks for half precision, that is its default, whatever it says.
    """

    def __init__(self, declarations: Sequence[Declaration], *, asked: bool) -> None:
        stated = (d.tokens[1:3] for d in declarations if isinstance(d, Other) and d.name)
        defaults = ["highp", *(words[0] for words in stated if words[1:] == ("float",))]
        self.default = defaults[-1] if asked else "mediump"
        self.variables = {d.name: d for d in declarations if isinstance(d, Variable)}
        self.results = {d.name: d.result for d in declarations if isinstance(d, Function)}
        self.structs: dict[str, dict[str, Variable]] = {
            d.name: {member.name: member for member in d.members}
            for d in declarations
            if isinstance(d, Struct)
        }

    def precision_of(self, variable: Variable) -> int:
        if variable.type in NUMERIC and not _is_float(variable.type):
            return _NONE
        return _HIGH if (variable.precision or self.default) == "highp" else _MEDIUM

    def applied(self, declaration: Declaration) -> Declaration:
        """A global constant is left to the compiler, which folds it in float32."""
        if isinstance(declaration, Function):
            return declaration._replace(body=_Rewriter(self, declaration.body).body(declaration))
        if (
            isinstance(declaration, Variable)
            and declaration.initializer
            and not declaration.storage
        ):
            value = _Rewriter(self, declaration.initializer).assignment()
            return declaration._replace(initializer=tuple(value.tokens))
        return declaration


class _Rewriter:
    def __init__(self, rounding: Rounding, tokens: Tokens) -> None:
        self._globals, self._tokens, self._index = rounding, tokens, 0
        self._scope = ChainMap({}, rounding.variables)

    def _peek(self, ahead: int = 0) -> Token:
        return token_at(self._tokens, self._index + ahead)

    def _take(self, count: int = 1) -> list[Token]:
        self._index += count
        return list(self._tokens[self._index - count : self._index])

    def _length_through(self, last: str) -> int:
        places = nested(self._tokens, self._index)
        ends = (index for index, depth in places if depth <= 0 and self._tokens[index] == last)
        return next(ends, len(self._tokens)) + 1 - self._index

    def body(self, function: Function) -> tuple[Token, ...]:
        """Statements need no grammar: what is between their keywords declares or computes."""
        self._scope.update((parameter.name, parameter) for parameter in function.parameters)
        out: list[Token] = []
        while word := self._peek():
            if word in ("{", "}"):
                self._scope = self._scope.new_child() if word == "{" else self._scope.parents
                out += self._take()
            elif word == "return" and self._peek(1) != ";":
                out += self._take() + self._stored(function.result, self._sequence())
            elif word in ("if", "while", "for", "switch"):
                out += self._take(2)
            elif word in (";", ")", *_KEYWORDS):
                out += self._take()
            elif word in ("case", "default"):
                out += self._take(self._length_through(":"))
            elif self._declares():
                out += self._declaration()
            else:
                out += self._sequence().tokens
        return tuple(out)

    def _declares(self) -> bool:
        end = self._index + 1
        while token_at(self._tokens, end) == "[":
            end = after_brackets(self._tokens, end)
        return self._peek().isidentifier() and token_at(self._tokens, end).isidentifier()

    def _declaration(self) -> list[Token]:
        start, length = self._index, self._length_through(";")
        declared = declared_by(self._tokens[start : start + length])
        out: list[Token] = []
        for variable in (each for each in declared if isinstance(each, Variable)):
            if variable.initializer:
                out += self._take(self._length_through("="))
                out += self._stored(variable, self.assignment())
            self._scope[variable.name] = variable
        return out + self._take(max(start + length - self._index, 0))

    def _stored(self, variable: Variable, value: _Expression) -> list[Token]:
        if variable.size or not _is_float(variable.type):
            return value.tokens
        return value.operand(self._globals.precision_of(variable))

    def _sequence(self) -> _Expression:
        value = self.assignment()
        while self._peek() == ",":
            before = value.tokens + self._take()
            value = self.assignment().within(before)
        return value

    def assignment(self) -> _Expression:
        left = self._binary(1)
        if self._peek() == "?":
            before = left.tokens + self._take()
            first = self._sequence().within(before)
            before, second = first.tokens + self._take(), self.assignment()
            precision = max(first.precision, second.precision)
            return _Expression(before + second.tokens, precision, first.type)
        if self._peek() not in _ASSIGNMENTS:
            return left
        (symbol,), right = self._take(), self.assignment()
        if symbol[:-1] in _ARITHMETIC and not {"++", "--"} & set(left.tokens):
            bracketed = right.within(tokenize("("), tokenize(")"))
            right = self._operation(left, tokenize(symbol[:-1], symbol.line)[0], bracketed)
            (symbol,) = tokenize("=")
        return left.within((), [symbol, *right.tokens])

    def _binary(self, weakest: int) -> _Expression:
        left = self._unary()
        while PRECEDENCE.get(self._peek(), 0) >= weakest:
            (symbol,) = self._take()
            left = self._operation(left, symbol, self._binary(PRECEDENCE[symbol] + 1))
        return left

    def _operation(self, left: _Expression, symbol: Token, right: _Expression) -> _Expression:
        if symbol not in (*_ARITHMETIC, "<", ">", "<=", ">="):
            return _Expression([*left.tokens, symbol, *right.tokens])
        precision = max(left.precision, right.precision)
        tokens = [*left.operand(precision), symbol, *right.operand(precision)]
        return _result(tokens, precision) if symbol in _ARITHMETIC else _Expression(tokens)

    def _unary(self) -> _Expression:
        if self._peek() in ("+", "-", "!", "~", "++", "--"):
            sign = self._take()
            return self._unary().within(sign)
        value = self._primary()
        while self._peek() in ("[", ".", "++", "--", "("):
            if self._peek() == "(":
                value = self._call(value)
            elif self._peek() == ".":
                member = self._globals.structs.get(value.type, {}).get(self._peek(1))
                value = value.within((), self._take(2))
                value = self._read(value.tokens, member) if member else value
            else:
                # An index may have to be a constant, so it stays as it is.
                value = value.within((), self._take(self._length_through(self._closing())))
        return value

    def _closing(self) -> str:
        return "]" if self._peek() == "[" else self._peek()

    def _primary(self) -> _Expression:
        token = self._peek()
        if token == "{":
            return _Expression(self._take(self._length_through("}")))
        taken = self._take()
        if token == "(":
            return self._sequence().within(taken, self._take())
        if token in self._scope:
            return self._read(taken, self._scope[token])
        return _Expression(taken, _HIGH if token.startswith("gl_") else _NONE)

    def _read(self, tokens: list[Token], variable: Variable) -> _Expression:
        return _Expression(tokens, self._globals.precision_of(variable), variable.type)

    def _call(self, callee: _Expression) -> _Expression:
        name, arguments = callee.tokens[0], []
        opening = self._take()
        while self._peek() not in (")", ""):
            arguments.append(self.assignment())
            self._take(self._peek() == ",")
        closing = self._take()
        precision = max((argument.precision for argument in arguments), default=_NONE)
        tokens = callee.tokens + opening + _listed(a.tokens for a in arguments) + closing
        if "." in callee.tokens:  # length()
            return _Expression(tokens)
        if name in self._globals.results:
            return self._read(tokens, self._globals.results[name])
        if name in _ROUNDED_ONCE or name in _IN_STEPS:
            if name in _IN_STEPS and precision == _MEDIUM:
                (name,) = tokenize(f"{_ROUND}_{name}", name.line)
            operands = _listed(argument.operand(precision) for argument in arguments)
            return _result([name, *opening, *operands, *closing], precision)
        if name.startswith("tex") and not name.endswith(("Size", "Levels")):
            return _Expression(tokens, arguments[0].precision)
        is_whole = name in NUMERIC and not _is_float(name)
        is_constructor = name in NUMERIC or name in self._globals.structs
        return _Expression(tokens, precision if is_constructor and not is_whole else _NONE, name)
