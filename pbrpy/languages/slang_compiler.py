"""Runs the Slang compiler, and words its errors."""

import linecache
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pbrpy._base.errors import CompileError
from pbrpy.glsl.lines import MOST_ERRORS, Line
from pbrpy.languages import process
from pbrpy.languages.foreign import PREFIX, Signature

MAIN = f"{PREFIX}main"
CUT = f"{PREFIX}cut"

# A function is translated only if the entry point needs it. With these, it can need any function,
# and pass it arguments of which the compiler knows nothing. What follows CUT is not valid code.
_HOOKS = f"""
void {CUT}() {{ __intrinsic_asm "{CUT}"; }}
{PREFIX}T {PREFIX}any<{PREFIX}T>() {{ __intrinsic_asm "any"; }}
void {PREFIX}keep<{PREFIX}T>({PREFIX}T {PREFIX}x) {{ __intrinsic_asm "keep($0)"; }}"""


def entry_point(origin: str, functions: Mapping[str, Signature]) -> list[Line]:
    """One that needs each of `functions`, which should be [noinline]."""
    body = ""
    for name, (result, parameters) in functions.items():
        named = {f"{PREFIX}{name}{i}": parameter for i, parameter in enumerate(parameters)}
        body += "".join(f"{p.type} {own} = {PREFIX}any<{p.type} >(); " for own, p in named.items())
        body += f"{PREFIX}keep" * (result != "void") + f"({name}({', '.join(named)})); "
        body += "".join(f"{PREFIX}keep({own}); " for own, p in named.items() if p.direction != "in")
    text = f"{_HOOKS}\nvoid {MAIN}() {{ {CUT}(); {body}}}"
    return [Line(origin, 0, "", code) for code in text.split("\n")]


def compile_slang(
    lines: Sequence[Line],
    target: str,
    *options: str,
    language: str = "slang",
    path: str = "/pbrpy-source",
    functions: Sequence[str] = (),
) -> Any:
    """The reply of workers/run_slang.py. `lines` stand for the file at `path`."""
    folder = process.package_folder("slangpy", "slang")
    text = "\n".join(line.code for line in lines)
    reply = process.ask(
        "the Slang compiler",
        "run_slang.py",
        reads_files=bool(re.search(r"\b(import|__import|__include)\b", text)),
        library=str(next(folder.glob("libslang-compiler.so*"))),
        language=language,
        path=path,
        text=text,
        entry=MAIN,
        options=[
            "-target",
            target,
            "-whole-program",
            "-enable-machine-readable-diagnostics",
            *options,
        ],
        functions=functions,
    )
    linecache.checkcache()
    if "log" in reply:
        reports = list(dict.fromkeys(_reports(reply["log"], lines, path)))
        raise CompileError("\n".join(reports[:MOST_ERRORS]) or reply["log"])
    return reply


def line_at(file: str, number: int, lines: Sequence[Line], path: str) -> Line:
    if file == path:
        return lines[min(max(number, 1), len(lines)) - 1]
    return Line(file, number, linecache.getline(file, number).rstrip(), "")


def _reports(log: str, lines: Sequence[Line], path: str) -> Iterator[str]:
    """A diagnostic is a row with its kind, then rows that say more of each place."""
    if "unexpected end of file" in log and (opening := _unclosed(lines)):
        yield opening.report("error: this { is never closed")
        return
    rows = [row.split("\t", 7) for row in log.splitlines() if row.count("\t") >= 7]
    failing = False
    for row, following in zip(rows, [*rows[1:], None], strict=True):
        code, severity, file, number, *_, message = row
        failing = "error" in severity or (failing and severity != "warning")
        if failing and severity != "span" and "compilation ceased" not in message:
            if following and following[:2] == [code, "span"]:
                message = following[7] or message
            if code == "E00001":
                message += "; add its folder to include_dirs"
            if MAIN not in message:
                line = line_at(file, int(number), lines, path)
                yield line.report(f"{severity}: {message.replace(PREFIX, '')}")


def _unclosed(lines: Sequence[Line]) -> Line | None:
    opened: list[Line] = []
    for line in lines:
        for brace in re.findall("[{}]", line.code):
            opened = [*opened, line] if brace == "{" else opened[:-1]
    return opened[-1] if opened else None
