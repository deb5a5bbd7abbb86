"""WGSL and Metal, which the Slang compiler writes from the exported Slang."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy.export.tree import Expression, Program, with_globals
from pbrpy.glsl.lines import made_lines
from pbrpy.languages import CUT, Parameter, Signature, compile_slang, entry_point


class Target(NamedTuple):
    title: str
    types: tuple[str, str]
    """Of a number and of a colour."""
    parameter: str
    entry: str
    """What the compiler puts before its entry point."""


TARGETS = {
    "wgsl": Target("WGSL", ("f32", "vec3f"), "var<private> {name}: {type} = {value};", "@fragment"),
    "metal": Target(
        "Metal", ("float", "float3"), "constant {type} {name} = {value};", "[[fragment]]"
    ),
}


def with_opaque_parameters(
    program: Program, values: Mapping[str, FloatArray]
) -> tuple[Program, list[str]]:
    """The compiler would fold a constant away, so it gets a function that it cannot see into."""
    calls = {name: Expression("call", f"get_{name}") for name in values}
    return with_globals(program, calls), [
        f'[__readNone] float{"3" * value.ndim} get_{name}() {{ __intrinsic_asm "get_{name}"; }}'
        for name, value in values.items()
    ]


def declare(language: str, name: str, value: FloatArray) -> str:
    target = TARGETS[language]
    kind = target.types[value.ndim]
    numbers = ", ".join(str(x) for x in np.ravel(value).astype(np.float32))
    written = f"{kind}({numbers})" if value.ndim else numbers
    return target.parameter.format(name=name, type=kind, value=written)


def translate(slang: str, program: Program, language: str) -> tuple[list[str], list[str]]:
    """The lines that must come first, and the rest."""
    signatures = {}
    for name in program.entries:
        function = program.functions[name]
        parameters = tuple(Parameter(p.text, "float3") for p in function.parameters)
        signatures[name] = Signature(function.type.replace("vec", "float"), parameters)
    entries = "|".join(program.entries)
    slang = re.sub(rf"(?m)^(?=\w+ ({entries})\()", "[noinline] ", slang)
    lines = [*made_lines("the export", slang), *entry_point("the export", signatures)]
    code = compile_slang(lines, language, "-line-directive-mode", "none")["code"]
    code = code[: code.rindex(TARGETS[language].entry, 0, code.rindex(CUT))]
    code = re.sub(r"get_(\w+)\(\)", r"\1", code)
    written = re.sub(rf"\b({entries}|albedo_table)_0\b", r"\1", code).strip().splitlines()
    first = [line for line in written if line.startswith(("#include", "using "))]
    return first, written[len(first) :]
