"""WGSL has no preprocessor. These are the two that engines add: naga_oil's `#` and WESL's `@if`."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from pbrpy._base.errors import CompileError
from pbrpy.glsl.lines import Line
from pbrpy.languages.wgsl_syntax import Token, after_brackets, after_node, text_at

_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_TRUTHS = {"true": "1", "": "1", "false": "0"}


def _holds(line: Line, word: str, rest: str, macros: Mapping[str, str]) -> bool:
    if word != "if":
        return (rest in macros) == (word == "ifdef")
    match = re.fullmatch(r"(\w+)\s*(?:([=!<>]=|[<>])\s*(\S+))?", rest)
    name, comparison, other = match.groups("") if match else ("", "", "?")
    try:
        sides = [int(_TRUTHS.get(x, x).rstrip("ui")) for x in (macros.get(name, "0"), other or "0")]
    except ValueError:
        raise CompileError(line.report("error: #if compares a macro with a whole number")) from None
    return bool(_COMPARISONS[comparison or "!="](*sides))


def preprocessed(
    lines: Sequence[Line], macros: dict[str, str], include: Callable[[Line, str], list[Line]]
) -> Iterator[Line]:
    """An `#import` becomes WESL's `import`. A `#define` is added to `macros`."""
    # For each open #if: its line, whether this branch is taken, and whether any has been.
    opened: list[tuple[Line, bool, bool]] = []
    importing: int | None = None
    for line in lines:
        directive = re.match(r"\s*#\s*(else\s*(?=if)|el(?=if))?(\w+)\s*(.*?)\s*$", line.code)
        continues, word, rest = directive.groups("") if directive else ("", "", "")
        taken = not opened or opened[-1][1]
        if (continues or word in ("else", "endif")) and not opened:
            raise CompileError(line.report("error: no #if comes before this"))
        if word in ("if", "ifdef", "ifndef", "else"):
            first, _, done = (
                opened.pop() if continues or word == "else" else (line, True, not taken)
            )
            taken = not done and (word == "else" or _holds(line, word, rest, macros))
            opened.append((first, taken, done or taken))
        elif word == "endif":
            opened.pop()
        elif not taken or word == "define_import_path":
            continue
        elif word == "define":
            name, _, value = rest.partition(" ")
            macros[name] = value.strip()
        elif word == "include":
            yield from preprocessed(include(line, rest.strip('"<>;')), macros, include)
        elif word == "import" or importing is not None:
            code = line.code.replace("#", "")
            importing = (importing or 0) + code.count("{") - code.count("}") or None
            yield line._replace(code=code + ";" * (importing is None))
        else:
            code = re.sub(r"#\{(\w+)\}|#(\w+)", lambda m: macros.get(m[1] or m[2], m[0]), line.code)
            yield line._replace(code=code)
    if opened:
        raise CompileError(opened[-1][0].report("error: this has no #endif"))


def _is_true(condition: Sequence[Token], macros: Mapping[str, str]) -> bool:
    def flag(name: str) -> str:
        value = macros.get(name, name if name == "true" else "0")
        return "0" if value in ("0", "false") else "1"

    def flat(match: re.Match[str]) -> str:
        terms = (term.split("&&") for term in match[1].split("||"))
        return str(int(any(all(x.count("!") % 2 != int(x[-1]) for x in term) for term in terms)))

    text = "".join(flag(t.text) if t.text.isidentifier() else t.text for t in condition)
    count = 1
    while count:
        text, count = re.subn(r"\((!*[01](?:(?:&&|\|\|)!*[01])*)\)", flat, text)
    if text not in ("0", "1"):
        problem = "error: a condition joins names with !, && and ||"
        raise CompileError(condition[0].line.report(problem))
    return text == "1"


def selected(tokens: Sequence[Token], macros: Mapping[str, str]) -> list[Token]:
    """Without `@if`, `@elif` and `@else`, and without what they rule out."""
    kept, at = [], 0
    decided = set()  # where a branch ends, if it or an earlier one was taken
    while at < len(tokens):
        word = text_at(tokens, at + 1) if tokens[at].text == "@" else ""
        if word not in ("if", "elif", "else"):
            kept.append(tokens[at])
            at += 1
            continue
        start = at + 2 if word == "else" else after_brackets(tokens, at + 2, "()")
        end = after_node(tokens, start)
        done = word != "if" and at in decided
        taken = not done and (
            word == "else" or _is_true(tokens[at + 2 : start] or tokens[at : at + 1], macros)
        )
        if done or taken:
            decided.add(end)
        at = start if taken else end
    return kept
