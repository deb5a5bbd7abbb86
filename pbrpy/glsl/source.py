"""Reads users' GLSL, from text or files, into one list of lines."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pbrpy._base.files import PathLike, as_text, read_within, reading
from pbrpy.glsl.brdf_file import Default, Range, is_brdf_file, read_brdf
from pbrpy.glsl.lines import Line, made_lines, numbered_lines, without_comments

MAX_INCLUDE_DEPTH = 32
MAX_LINES = 200_000
MAX_BYTES = 16 << 20

_TEXT_NAME = "<source>"
_BRDF_EXPLORER_VERSION = 410


class Source(NamedTuple):
    """GLSL with its includes in place and no comments. It no longer depends on any file."""

    given: str
    """The path or the text."""
    name: str
    lines: tuple[Line, ...]
    version: int | None
    """That of desktop GLSL which matches the user's `#version`, if there was one."""
    extensions: tuple[str, ...]
    defaults: tuple[tuple[str, Default], ...]
    ranges: tuple[tuple[str, Range], ...]


class TransposedSource(Source):
    """GLSL that was translated from HLSL, whose rows are GLSL's columns."""


def folders(include_dirs: PathLike | Iterable[PathLike]) -> tuple[str, ...]:
    listed = (include_dirs,) if isinstance(include_dirs, str | os.PathLike) else include_dirs
    return tuple(os.fspath(folder) for folder in listed)


def _read(path: Path) -> list[Line]:
    with reading(str(path)):
        text = as_text(read_within(path, MAX_BYTES))
    return _lines_of(str(path), text)


def _lines_of(name: str, text: str) -> list[Line]:
    _check_length(name, max(text.count("\n"), text.count("\r")), len(text))
    return numbered_lines(name, text)


def _check_length(name: str, lines: int, characters: int) -> None:
    if lines > MAX_LINES or characters > MAX_BYTES:
        raise ValueError(
            f"with {name}, the shader is over the limit of {MAX_LINES:,} lines "
            f"or {MAX_BYTES >> 20} MiB"
        )


def macros(defines: Mapping[str, object] | None) -> dict[str, str]:
    """The text of each."""
    if not isinstance(defines, Mapping | None):
        raise TypeError(f"defines must be a dict such as {{'SAMPLES': 4}}, not {defines!r}")
    texts = {}
    for name, value in (defines or {}).items():
        if not re.fullmatch(r"[A-Za-z_]\w*(\([\w, ]*\))?", str(name), re.A):
            raise ValueError(f"defines: {name!r} is not a macro's name")
        written = int(value) if isinstance(value, bool | np.bool_) else value
        text = "" if value is None else str(written)
        if re.search(r"[\r\n]|\\$", text):
            raise ValueError(f"defines: the value of {name} must be one line")
        texts[name] = text
    return texts


class _Expansion:
    """An include that cannot be had becomes an #error, which counts only if #if reaches it."""

    def __init__(self, include_dirs: Sequence[str]) -> None:
        self.folders = [Path(folder) for folder in include_dirs]
        self.lines: list[Line] = []
        self.version: int | None = None
        self.extensions: list[str] = []
        self._characters = 0
        self._files: dict[Path, list[Line]] = {}

    def add(self, lines: Sequence[Line], chain: tuple[Path, ...]) -> None:
        self._characters += sum(len(line.code) for line in lines)
        if lines:
            _check_length(lines[0].file, len(self.lines) + len(lines), self._characters)
        guard = None
        if chain and any(line.code.split() == ["#pragma", "once"] for line in lines):
            self._files.setdefault(chain[-1], list(lines))
            guard = f"pbr_user_once{list(self._files).index(chain[-1])}"
            self.lines += made_lines("pbrpy", f"#ifndef {guard}\n#define {guard}")
        for line in lines:
            directive = re.match(r"\s*#\s*(\w+)\s*(.*)", line.code)
            word, rest = directive.groups() if directive else ("", "")
            if word == "include":
                self._include(line, rest, chain)
                continue
            if word == "version" and (number := re.match(r"\d{1,9}", rest)):
                self.version = self.version or _desktop_version(int(number[0]))
            elif word == "extension":
                self.extensions += re.findall(
                    r"(?a)^GL_\w+(?=\s*:\s*(?:enable|require|warn))", rest
                )
            moved = word in ("version", "extension", "line") or (word, rest) == ("pragma", "once")
            # Mesa takes a stray character for the end of the source, but reports where an @ is.
            code = "" if moved else re.sub(r"[^ -~\t]", "@", line.code.replace("\f", " "))
            self.lines.append(line._replace(code=code))
        if guard:
            self.lines += made_lines("pbrpy", "#endif")

    def _include(self, line: Line, rest: str, chain: tuple[Path, ...]) -> None:
        self.lines.append(line._replace(code=""))
        match = re.match(r'"(.+?)"|<(.+?)>', rest)
        name = (match[1] or match[2]).replace("\\", "/") if match else ""
        searched = [chain[-1].parent if chain else Path(), *self.folders]
        # Unlike Path.is_file, it takes a name that is too long for one that is missing.
        files = (folder / name for folder in searched if os.path.isfile(folder / name))  # noqa: PTH113
        found = next((file.resolve() for file in files), None)
        if not match:
            problem = "an include needs a file name in quotes or angle brackets"
        elif not found:
            places = ", ".join(str(folder.absolute()) for folder in searched)
            problem = f"cannot find {name} in {places}; add its folder to include_dirs"
        # A second visit is how a guarded file ends a cycle.
        elif chain.count(found) > 1:
            cycle = (*chain[len(chain) - chain[::-1].index(found) - 1 :], found)
            problem = f"the includes form a cycle: {' -> '.join(path.name for path in cycle)}"
        elif len(chain) > MAX_INCLUDE_DEPTH:
            problem = f"includes are nested more than {MAX_INCLUDE_DEPTH} deep"
        else:
            if found not in self._files:
                self._files[found] = without_comments(_read(found))
            self.add(self._files[found], (*chain, found))
            return
        one_line = re.sub(r"[^ -~]|/\*|//|\\", "?", problem)
        self.lines[-1] = line._replace(code=f"#error {one_line}")


def _desktop_version(number: int) -> int | None:
    """None before GLSL 1.30. GLSL 4.60 adds nothing to shade with, and llvmpipe stops at 4.50."""
    if number in (310, 320):
        return 450
    return None if number < 130 else min(max(number, 330), 450)


def is_path(source: PathLike) -> bool:
    """It is, unless it is a string that could not be one: with a line break, say."""
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"source must be shader code or a path, not {type(source).__name__}")
    if not os.fspath(source).strip():
        raise ValueError("source is empty; it must be shader code or a path")
    return not (isinstance(source, str) and re.search(r'[\n\r;{"]', source))


def read(source: PathLike) -> tuple[list[Line], Path | None]:
    """Its lines, and its full path if it is a file."""
    if not is_path(source):
        return _lines_of(_TEXT_NAME, os.fspath(source)), None
    path = Path(source).expanduser()
    return _read(path), path.resolve()


def load(
    source: PathLike | Source,
    defines: Mapping[str, object] | None = None,
    include_dirs: PathLike | Iterable[PathLike] = (),
) -> Source:
    if isinstance(source, Source):
        return source
    lines, path = read(source)
    name = lines[0].file
    expansion = _Expansion(folders(include_dirs))
    defined = (f"#define {macro} {text}" for macro, text in macros(defines).items())
    expansion.lines += without_comments([Line("defines", 0, text, text) for text in defined])
    defaults: dict[str, Default] = {}
    ranges: dict[str, Range] = {}
    if is_brdf_file(lines):
        lines, defaults, ranges = read_brdf(lines)
        expansion.version = _BRDF_EXPLORER_VERSION
    expansion.add(without_comments(lines), (path,) if path else ())
    return Source(
        os.fspath(source),
        name,
        tuple(expansion.lines),
        expansion.version,
        tuple(dict.fromkeys(expansion.extensions)),
        tuple(defaults.items()),
        tuple(ranges.items()),
    )
