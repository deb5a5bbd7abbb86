"""A parser for the portable subset, once its macros are expanded."""

from collections.abc import Iterable
from typing import NoReturn

from pbrpy.export.preprocess import Passage, is_layout, is_number
from pbrpy.export.tree import (
    PRECEDENCE,
    Block,
    Comment,
    Constant,
    Expression,
    Function,
    Member,
    Statement,
    Struct,
)

_ASSIGNMENTS = {"=", *(f"{operator}=" for operator in ("<<", ">>", *"+-*/%&|^"))}
_STEPS = ("++", "--")


class Parser:
    def __init__(self, tokens: list[str]) -> None:
        self._words: list[str] = []
        # The comments and blank lines before each word.
        self._layout: list[list[str]] = [[]]
        for token in tokens:
            if is_layout(token):
                self._layout[-1].append(token)
            else:
                self._words.append(token)
                self._layout.append([])
        self._at = 0

    def peek(self, ahead: int = 0) -> str:
        at = self._at + ahead
        return self._words[at] if at < len(self._words) else ""

    def _take(self) -> str:
        word = self.peek() or self._fail("more")
        self._at += 1
        return word

    def _accept(self, word: str) -> bool:
        found = self.peek() == word
        self._at += found
        return found

    def _expect(self, word: str) -> None:
        if not self._accept(word):
            self._fail(repr(word))

    def _name(self) -> str:
        return self._take() if self.peek().isidentifier() else self._fail("a name")

    def _fail(self, wanted: str) -> NoReturn:
        before = " ".join(self._words[max(self._at - 10, 0) : self._at])
        raise SyntaxError(
            f"outside the portable subset: expected {wanted} after `{before}`, not {self.peek()!r}"
        )

    def _comment(self) -> Comment:
        """The comment directly above the next word."""
        lines: list[str] = []
        for token in self._layout[self._at]:
            lines = [*lines, token] if token.startswith("//") else []
        return tuple(lines)

    def _remark(self) -> str:
        """The comment after the last word, on its line."""
        return "".join(token for token in self._layout[self._at] if token.startswith(" //"))

    def expression(self) -> Expression:
        condition = self._binary(1)
        if not self._accept("?"):
            return condition
        chosen = self.expression()
        self._expect(":")
        return Expression("choice", "?", (condition, chosen, self.expression()))

    def _binary(self, lowest: int) -> Expression:
        left = self._unary()
        while PRECEDENCE.get(self.peek(), 0) >= lowest:
            operator = self._take()
            left = Expression("binary", operator, (left, self._binary(PRECEDENCE[operator] + 1)))
        return left

    def _unary(self) -> Expression:
        if self.peek() in ("-", "+", "!", "~"):
            return Expression("unary", self._take(), (self._unary(),))
        value = self._primary()
        while self.peek() in (".", "["):
            if self._take() == ".":
                value = Expression("member", self._name(), (value,))
            else:
                value = Expression("index", "[", (value, self.expression()))
                self._expect("]")
        return value

    def _primary(self) -> Expression:
        if self._accept("("):
            inner = self.expression()
            self._expect(")")
            return inner
        if is_number(self.peek()) or self.peek() in ("true", "false"):
            return Expression("literal", self._take())
        name = self._name()
        if not self._accept("("):
            return Expression("global", name)
        arguments: list[Expression] = []
        while not self._accept(")"):
            if arguments:
                self._expect(",")
            arguments.append(self.expression())
        return Expression("call", name, tuple(arguments))

    def _type(self) -> str:
        self._accept("const")
        return self._name()

    def _variable(self, element: str) -> Expression:
        name, extents = self._name(), ""
        while self._accept("["):
            extents += f"[{self._take()}]"
            self._expect("]")
        return Expression("local", name, type=element + extents)

    def _declarations(self) -> list[Statement]:
        element = self._type()
        declared: list[Statement] = []
        while not declared or self._accept(","):
            variable = self._variable(element)
            value = (self.expression(),) if self._accept("=") else ()
            declared.append(Statement("declare", (variable, *value)))
        return declared

    def _clause(self, end: str) -> Block:
        """Declarations, an assignment or nothing, and then `end`."""
        clause: list[Statement] = []
        if self.peek().isidentifier() and self.peek(1).isidentifier():
            clause = self._declarations()
        elif self.peek() in _STEPS:
            clause = [Statement("assign", text=self._take(), expressions=(self._unary(),))]
        elif self.peek() != end:
            target = self._unary()
            if self.peek() not in (*_ASSIGNMENTS, *_STEPS):
                self._fail("an assignment")
            operator = self._take()
            value = () if operator in _STEPS else (self.expression(),)
            clause = [Statement("assign", (target, *value), text=operator)]
        self._expect(end)
        return tuple(clause)

    def _condition(self) -> Expression:
        self._expect("(")
        condition = self.expression()
        self._expect(")")
        return condition

    def _bare_statement(self) -> Block:
        if self.peek() == "{":
            return (Statement("if", (Expression("literal", "true"),), (self._block(), ())),)
        if self._accept("if"):
            condition, then = self._condition(), self._block()
            otherwise = self._block() if self._accept("else") else ()
            return (Statement("if", (condition,), (then, otherwise)),)
        if self._accept("while"):
            return (Statement("for", (self._condition(),), ((), (), self._block())),)
        if self._accept("do"):
            body = self._block()
            self._expect("while")
            leave = Statement("if", (self._condition(),), ((), (Statement("jump", text="break"),)))
            self._expect(";")
            return (Statement("for", (Expression("literal", "true"),), ((), (), (*body, leave))),)
        if self._accept("for"):
            self._expect("(")
            start, condition = self._clause(";"), self.expression()
            self._expect(";")
            return (Statement("for", (condition,), (start, self._clause(")"), self._block())),)
        if self._accept("return"):
            statement = Statement("return", (self.expression(),))
        elif self.peek() in ("break", "continue"):
            statement = Statement("jump", text=self._take())
        else:
            return self._clause(";")
        self._expect(";")
        return (statement,)

    def _statement(self) -> Block:
        comment, starts_paragraph = self._comment(), "\n" in self._layout[self._at]
        block = self._bare_statement()
        first = (s._replace(comment=comment, starts_paragraph=starts_paragraph) for s in block[:1])
        return (*first, *block[1:])

    def _block(self) -> Block:
        if not self._accept("{"):
            return self._statement()
        block: Block = ()
        while not self._accept("}"):
            block += self._statement()
        return block

    def function(self) -> Function:
        comment, result = self._comment(), self._type()
        self._name()
        self._expect("(")
        parameters: list[Expression] = []
        while not self._accept(")"):
            if parameters:
                self._expect(",")
            parameters.append(self._variable(self._type()))
        return Function(result, tuple(parameters), self._block(), comment)

    def struct(self) -> Struct:
        heading = self._comment()
        self._expect("struct")
        self._name()
        self._expect("{")
        members = {}
        while not self._accept("}"):
            comment = self._comment()
            for declaration in self._clause(";"):
                variable = declaration.expressions[0]
                members[variable.text] = Member(variable.type, comment, self._remark())
                comment = ()
        return Struct(members, heading)

    def constant(self) -> Constant:
        comment = self._comment()
        variable, value = self._clause(";")[0].expressions
        return Constant(variable.type, value, comment)


class Library:
    """The declarations of some files, in order. Each is parsed when it is asked for."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        self.headings: dict[str, Comment] = {}
        self._tokens: dict[tuple[str, str], list[str]] = {}
        for tokens, heading in passages:
            start = depth = 0
            for end, token in enumerate(tokens, 1):
                depth += (token == "{") - (token == "}")
                if depth == 0 and token in (";", "}"):
                    self._add(tokens[start:end], heading)
                    start = end

    def _add(self, tokens: list[str], heading: Comment) -> None:
        match [token for token in tokens if not is_layout(token)]:
            case ["struct", name, *_]:
                kind = "struct"
            case ["const", _, name, "=", *_]:
                kind = "constant"
            case [_, name, "(", *_, "}"]:
                kind = "function"
            case _:
                return
        self._tokens[kind, name] = tokens
        self.headings[name] = heading

    def function(self, name: str) -> Function | None:
        tokens = self._tokens.get(("function", name))
        return Parser(tokens).function() if tokens else None

    def struct(self, name: str) -> Struct | None:
        tokens = self._tokens.get(("struct", name))
        return Parser(tokens).struct() if tokens else None

    def constant(self, name: str) -> Constant | None:
        tokens = self._tokens.get(("constant", name))
        return Parser(tokens).constant() if tokens else None
