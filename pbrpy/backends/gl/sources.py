"""Assembles GLSL programs from the files of shaders/."""

import re
from collections.abc import Mapping

from pbrpy import _core
from pbrpy._base import declarations, schema
from pbrpy._base.kernel import MODEL_NAMES, decode, decode_named
from pbrpy.backends.gl.runtime.loop_limit import BOUNDED

VERSION = "#version 330 core\n"

_INCLUDE = re.compile(r'^#include "(.+)"\n', re.MULTILINE)


def resolve_includes(text: str, generated: Mapping[str, str]) -> str:
    """Replaces each `#include` with its file, the first time that the file is named."""
    seen = set()

    def contents(match: re.Match[str]) -> str:
        name = match[1]
        if name in seen:
            return ""
        seen.add(name)
        return _INCLUDE.sub(contents, generated.get(name) or _core.SHADERS[name])

    return _INCLUDE.sub(contents, text).replace("#pragma once\n", "")


def struct_value(struct: str, codes: bytes, *members: str) -> str:
    return f"{struct}({', '.join([*map(str, decode(codes)), *members])})"


def declare_settings(settings: bytes, material: bytes) -> str:
    value = struct_value("Settings", settings, struct_value("MaterialSettings", material))
    return f"const Settings SETTINGS = {value};\n"


def assemble(text: str) -> str:
    """A shader of `text`, after the prelude and the schema's codes."""
    generated = {
        "records.h": declarations.declare_records(),
        "path_codes.h": declarations.declare_path_codes(),
        "path_records.h": declarations.declare_record("Tracing", schema.TRACING),
        "callback.h": _core.SHADERS["entry/callback.glsl"],
    }
    start = f'{VERSION}{BOUNDED}#include "prelude/glsl.h"\n{declarations.declare_codes()}'
    return resolve_includes(start + text, generated)


def with_literal_options(text: str, options: Mapping[str, int]) -> str:
    """Puts each option's value in its place, unless a function gives it another.

    Mesa inlines every call before it folds a constant argument, but drops a branch on a literal
    first. A Material then links in a tenth of the time.
    """
    variables = "|".join({"OPTIONS", *re.findall(r"\bOptions (\w+)", text)})
    member = rf"\b(?:{variables})\.(\w+)\b"
    fixed = {name: str(value) for name, value in options.items()}
    for name, change in re.findall(rf"{member}(\+\+|--| [-+*/|&^]?=\s[^;]*)", text):
        if change != f" = {fixed.get(name)}":
            fixed.pop(name, None)
    return re.sub(rf"{member}(?! = )", lambda read: fixed.get(read[1], read[0]), text)


def program(model: int, options: bytes, main: str, *, constants: str = "") -> str:
    """A fragment shader in which `main` sees the model's functions and its OPTIONS.

    With `constants`, the text that defines `constant()`, the records have their readers.
    """
    name = MODEL_NAMES[model]
    declare = declarations.declare_record if constants else declarations.declare_struct
    text = assemble(
        f"{constants}const Options OPTIONS = {struct_value('Options', options)};\n"
        + declare("Parameters", schema.MODELS[name])
        + f'#include "models/{name}.h"\n{main}'
    )
    return with_literal_options(text, decode_named(schema.OPTIONS, options))


def with_prefixed_names(text: str) -> str:
    """Renames a shader's functions and constants, so that it links beside a user's."""
    names = set(re.findall(r"^(?:FUNCTION |const )?\w+ (?!main|pbr_)(\w+)(?:\(| =)", text, re.M))
    renames = "".join(f"#define {name} pbr_{name}\n" for name in sorted(names))
    return VERSION + renames + text.removeprefix(VERSION)
