"""Lines of GLSL that remember where the user wrote them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pbrpy._base.errors import CompileError

MOST_ERRORS = 8

# Mesa writes 0:12(5):, NVIDIA 0(12) :, and AMD and Intel ERROR: 0:12:.
_LOG_ENTRY = r"(?:(ERROR|WARNING): )?\d+(?::(\d+)(?:\(\d+\))?|\((\d+)\)) ?: *(.*)"


class Line(NamedTuple):
    """`code` is what the driver gets for the user's `text`. Line 0 is one that pbrpy made."""

    file: str
    number: int
    text: str
    code: str

    def report(self, message: str) -> str:
        place = f"{self.file}:{self.number}" if self.number else self.file
        return f"{place}: {message}\n    {self.text.strip()}".rstrip()


def made_lines(origin: str, code: str) -> list[Line]:
    return [Line(origin, 0, text, text) for text in code.split("\n")]


def numbered_lines(file: str, text: str) -> list[Line]:
    texts = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
    return [Line(file, number, text, text) for number, text in enumerate(texts, 1)]


def without_comments(lines: Sequence[Line]) -> list[Line]:
    def blank(match: re.Match[str]) -> str:
        if match[0].startswith("/*") and not match[1]:
            opening = lines[match.string.count("\n", 0, match.start())]
            raise CompileError(opening.report("error: this comment has no closing */"))
        return match[0] if match[0][0] == '"' else " " + "\n" * match[0].count("\n")

    code = "\n".join(line.code for line in lines)
    code = re.sub(r'"[^"\n]*"|//[^\n]*|/\*.*?(\*/|\Z)', blank, code, flags=re.S)
    # Web pages indent code with no-break spaces.
    codes = code.replace("\xa0", " ").split("\n")
    return [line._replace(code=code) for line, code in zip(lines, codes, strict=False)]


def located(error: CompileError, lines: Sequence[Line], name: str) -> CompileError:
    """The driver's error, with the user's file, line and text in place of its own numbers."""
    reports = []
    for entry in filter(str.strip, error.log.splitlines()):
        match = re.match(_LOG_ENTRY, entry)
        if not match:
            reports.append(f"{name}: {entry}")
        elif not re.match("(preprocessor )?warning", match[1] or match[4], re.I):
            number = min(max(int(match[2] or match[3]), 1), len(lines))
            reports.append(lines[number - 1].report(match[4]))
    return CompileError("\n".join(list(dict.fromkeys(reports))[:MOST_ERRORS]) or error.log)
