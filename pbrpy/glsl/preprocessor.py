"""GLSL's preprocessor: macros and conditionals. `source` has already followed the includes."""

import operator
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

from pbrpy._base.errors import CompileError
from pbrpy.glsl.lines import Line
from pbrpy.glsl.tokens import END, PRECEDENCE, Token, Tokens, placed, split, token_at, tokenize

MAX_TOKENS = 2_000_000

_UNARY: dict[str, Callable[[int], int]] = {
    "+": operator.pos,
    "-": operator.neg,
    "~": operator.invert,
    "!": operator.not_,
}
# A division by zero is legal in an operand that && or || skips, so it gives 0.
_BINARY: dict[str, Callable[[int, int], int]] = {
    "||": lambda a, b: bool(a or b),
    "&&": lambda a, b: bool(a and b),
    "/": lambda a, b: b and int(a / b),
    "%": lambda a, b: b and a - b * int(a / b),
    "<<": lambda a, b: a << b % 64,
    ">>": lambda a, b: a >> b % 64,
    **{"|": operator.or_, "^": operator.xor, "&": operator.and_},
    **{"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt},
    **{"<=": operator.le, ">=": operator.ge, "+": operator.add, "-": operator.sub},
    "*": operator.mul,
}


class _Macro(NamedTuple):
    parameters: tuple[str, ...] | None
    body: Tokens


class _Final(Token):
    """A macro's name inside its own expansion, which is never expanded."""

    __slots__ = ()


class _Leave(Token):
    """Marks the end of the expansion of the macro that it names."""

    __slots__ = ()


@dataclass
class _Conditional:
    line: Line
    is_active: bool
    is_settled: bool  # whether no later branch can be taken


def _fail(line: Line | None, message: str) -> NoReturn:
    raise CompileError(line.report(f"error: {message}") if line else message)


def _marked(kind: type[Token], token: Token) -> Token:
    mark = kind(token)
    mark.line = token.line
    return mark


def _joined(lines: Sequence[Line]) -> Iterator[tuple[Line, str]]:
    """A backslash at the end of a line continues it."""
    rest = iter(lines)
    for line in rest:
        parts = [line.code.rstrip()]
        while parts[-1].endswith("\\"):
            parts[-1:] = parts[-1][:-1], next(rest, line._replace(code="")).code.rstrip()
        yield line, "".join(parts)


def _evaluate(stack: list[Token], line: Line, weakest: int = 1) -> int:
    """Takes an expression off the end of `stack`. A name that is left is an undefined macro."""
    token = stack.pop() if stack else END
    if token in _UNARY:
        value = _UNARY[token](_evaluate(stack, line, len(PRECEDENCE)))
    elif token == "(":
        value = _evaluate(stack, line)
        if not stack or stack.pop() != ")":
            _fail(line, "this condition lacks a )")
    elif match := re.fullmatch(
        r"(0[xX][\da-fA-F]{1,16}|(0[0-7]{1,22})|0|[1-9]\d{,19})[uU]?", token
    ):
        value = int(match[1], 8 if match[2] else 0)
    elif token.isidentifier():
        value = 0
    else:
        _fail(line, f"a condition needs a whole number, and has {token or 'nothing'}")
    while stack and stack[-1] in _BINARY and PRECEDENCE[stack[-1]] >= weakest:
        symbol = stack.pop()
        value = _BINARY[symbol](value, _evaluate(stack, line, PRECEDENCE[symbol] + 1))
        value = (value + 2**63) % 2**64 - 2**63
    return value


def holds(condition: str, line: Line) -> bool:
    """For a condition without macros."""
    try:
        return Preprocessor((), lambda _: None)._holds(condition, line)
    except RecursionError:
        _fail(line, "this condition is nested too deeply")


class Preprocessor:
    """`predefined` gives the value of a macro that the source did not define, or None."""

    def __init__(self, lines: Sequence[Line], predefined: Callable[[str], int | None]) -> None:
        self.macros: dict[str, _Macro] = {}
        self.tokens: list[Token] = []
        self._predefined = predefined
        self._open: list[_Conditional] = []
        self._waiting: list[Token] = []
        self._budget = [MAX_TOKENS]
        for line, code in _joined(lines):
            if directive := re.match(r"\s*#\s*(\w*)(.*)", code):
                self._obey(line, directive[1], directive[2])
            elif self._is_active:
                self._waiting += self._counted(tokenize(code, line), line, self._budget)
        if self._open:
            _fail(self._open[-1].line, "this has no #endif")
        self._flush()

    def expanded(self, tokens: Tokens, unless: Collection[str] = ()) -> list[Token]:
        """With the macros that hold at the end of the source, but for those in `unless`."""
        return self._expand(tokens, set(unless), [MAX_TOKENS])

    @property
    def _is_active(self) -> bool:
        return not self._open or self._open[-1].is_active

    @staticmethod
    def _counted(tokens: list[Token], line: Line | None, budget: list[int]) -> list[Token]:
        budget[0] -= len(tokens)
        if budget[0] < 0:
            _fail(line, f"by here, the shader is over the limit of {MAX_TOKENS:,} tokens")
        return tokens

    def _flush(self) -> None:
        self.tokens += self._expand(self._waiting, set(), self._budget)
        self._waiting = []

    def _obey(self, line: Line, word: str, rest: str) -> None:
        if word in ("if", "ifdef", "ifndef"):
            self._open.append(_Conditional(line, False, not self._is_active))
        if word in ("if", "ifdef", "ifndef", "elif", "else", "endif"):
            self._branch(line, word, rest)
        elif not self._is_active or word in ("", "pragma"):
            pass
        elif word in ("define", "undef"):
            self._flush()
            match = re.match(r"\s+([A-Za-z_]\w*)(?:\(([\w\s,]*)\))?(.*)", rest)
            if not match:
                _fail(line, f"#{word} needs a macro's name")
            self.macros.pop(match[1], None)
            if word == "define":
                names = None if match[2] is None else tuple(match[2].replace(",", " ").split())
                self.macros[match[1]] = _Macro(names, tokenize(match[3], line))
        else:
            _fail(line, rest.strip() if word == "error" else f"GLSL has no #{word}")

    def _branch(self, line: Line, word: str, rest: str) -> None:
        if not self._open:
            _fail(line, f"this #{word} has no #if")
        if word == "endif":
            self._open.pop()
            return
        conditional = self._open[-1]
        condition = {"ifdef": "defined ", "ifndef": "!defined ", "else": "1"}.get(word, "")
        condition += rest * (word != "else")
        conditional.is_active = not conditional.is_settled and self._holds(condition, line)
        conditional.is_settled |= conditional.is_active

    def _holds(self, condition: str, line: Line) -> bool:
        expanded = self._expand(tokenize(condition, line), set(), self._budget, in_condition=True)
        values = ((token.isidentifier() and self._predefined(token)) or token for token in expanded)
        stack = placed(map(str, values), line)[::-1]
        value = _evaluate(stack, line)
        if stack and not line.code.lstrip("# \t").startswith(("ifdef", "ifndef")):
            _fail(line, f"unexpected {stack[-1]} in this condition")
        return value != 0

    def _expand(
        self, tokens: Tokens, entered: set[str], budget: list[int], *, in_condition: bool = False
    ) -> list[Token]:
        """`entered` are the macros whose expansions are being read."""
        out: list[Token] = []
        stack = list(reversed(tokens))

        def peek() -> Token:
            while stack and type(stack[-1]) is _Leave:
                entered.discard(stack.pop())
            return token_at(stack, len(stack) - 1)

        def take() -> Token:
            return stack.pop() if peek() else END

        while token := take():
            macro = self.macros.get(token)
            if in_condition and token == "defined":
                name = take()
                if name == "(":
                    name, _ = take(), take()
                is_defined = name in self.macros or self._predefined(name) is not None
                out += tokenize(str(int(is_defined)))
            elif macro is None or type(token) is _Final:
                out.append(token)
            elif token in entered:
                out.append(_marked(_Final, token))
            elif macro.parameters is not None and peek() != "(":
                out.append(token)
            else:
                given = [] if macro.parameters is None else self._arguments(token, take)
                self._counted(given, token.line, budget)
                body = self._substituted(token, macro, split(given), entered, budget)
                entered.add(token)
                stack += [_marked(_Leave, token), *reversed(body)]
        return out

    @staticmethod
    def _arguments(name: Token, take: Callable[[], Token]) -> list[Token]:
        tokens, depth = [take()], 1
        while depth:
            tokens.append(take() or _fail(name.line, f"the arguments of {name} have no )"))
            depth += (tokens[-1] == "(") - (tokens[-1] == ")")
        return tokens[1:-1]

    def _substituted(
        self, name: Token, macro: _Macro, given: list[Tokens], entered: set[str], budget: list[int]
    ) -> list[Token]:
        parameters = macro.parameters or ()
        if not 0 <= len(parameters) - len(given) <= 1:  # The last one may be empty.
            _fail(name.line, f"{name} takes {len(parameters)} arguments, not {len(given)}")
        arguments = dict(zip(parameters, [*given, ()], strict=False))
        out: list[Token] = []
        last: list[Token] = []
        for index, token in enumerate(macro.body):
            before, after = token_at(macro.body, index - 1), token_at(macro.body, index + 1)
            if token == "##":
                continue
            if token not in arguments:
                piece = placed([token], name.line)
            elif "##" in (before, after):
                piece = list(arguments[token])
            else:
                piece = self._expand(arguments[token], entered, budget)
            if before == "##" and last and piece:
                piece[:1] = tokenize(out.pop() + piece[0], name.line)
                budget[0] -= len(piece[0])
            last = piece or (last if before == "##" else [])
            out += self._counted(piece, name.line, budget)
        return out
