"""WGSL has no preprocessor. These are the two that engines add: C's `#` and WESL's `@if`."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from pbrpy._base.errors import CompileError
from pbrpy.glsl.lines import Line
from pbrpy.glsl.preprocessor import holds
from pbrpy.languages.wgsl_syntax import Token, after_brackets, after_node, text_at

# A constant may have the name of the macro that gives its value.
_MACRO = r"#\{(\w+)\}|#(\w+)|\b(?:const|override)\s+\w+|\w+"
_MAX_VALUE = 1000
_TRUTHS = {"true": "1", "": "1", "false": "0"}


def _holds(line: Line, word: str, rest: str, macros: Mapping[str, str]) -> bool:
    if word != "if":
        return (rest in macros) == (word == "ifdef")

    def value(match: re.Match[str]) -> str:
        if asked := match[1] or match[2]:
            return str(int(asked in macros))
        text = macros.get(match[0], match[0])
        return f"({_TRUTHS.get(text, text)})"

    numbers = re.sub(r"\bdefined\b\s*(?:\(\s*(\w+)\s*\)|(\w+))|\b[A-Za-z_]\w*", value, rest)
    return holds(re.sub(r"(?<=\d)i\b", "", numbers), line)


def preprocessed(
    lines: Sequence[Line],
    macros: dict[str, str],
    include: Callable[[Line, str], list[Line]],
    words: dict[str, str],
) -> Iterator[Line]:
    """An `#import` becomes WESL's `import`. A `#define` is added to `macros`.

    One with a value is added to `words` too, which are replaced even without a `#`.
    """

    def replaced(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        return macros.get(name, match[0]) if name else words.get(match[0], match[0])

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
            name, _, value = rest.replace("\t", " ").partition(" ")
            macros[name] = re.sub(_MACRO, replaced, value.strip())
            if len(macros[name]) > _MAX_VALUE:
                raise CompileError(line.report(f"error: a macro may have {_MAX_VALUE} characters"))
            words |= {name: macros[name]} if value else {}
        elif word == "include":
            yield from preprocessed(include(line, rest.strip('"<>;')), macros, include, words)
        elif word == "import" or importing is not None:
            code = line.code.replace("#", "")
            importing = (importing or 0) + code.count("{") - code.count("}") or None
            yield line._replace(code=code + ";" * (importing is None))
        else:
            yield line._replace(code=re.sub(_MACRO, replaced, line.code))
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
