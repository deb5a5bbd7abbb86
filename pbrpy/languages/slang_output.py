"""Makes the Slang compiler's GLSL, which is for Vulkan, fit for GL. It keeps every line break."""

import re
from collections.abc import Mapping

from pbrpy.languages.foreign import PREFIX
from pbrpy.languages.names import legal, member_lists, renamed
from pbrpy.languages.slang_compiler import CUT

_START = f"{PREFIX}start"
_SUFFIX = r"_\d+$"

# GL's integers have 32 bits.
_WIDER = {
    r"\b(u?int)(?:8|16)_t\b": r"\1",
    r"\b([iu])(?:8|16)vec": r"\1vec",
    r"\b(\d+U?)S\b": r"\1",
}
_HALF_BITS = {
    "uint16BitsToHalf": "float {}(uint x) {{ return unpackHalf2x16(x).x; }}",
    "halfBitsToUint16": "uint {}(float x) {{ return packHalf2x16(vec2(x, 0.0)); }}",
}


def _stem(name: str) -> str:
    return re.sub(_SUFFIX, "", name)


def plain_glsl(code: str, wrappers: Mapping[str, str]) -> tuple[str, dict[str, str], set[str]]:
    """The code, the names that ours did get of those in `wrappers`, and the uniforms' names."""
    # What main does before the cut is to set the static variables, which each wrapper now asks for.
    code = code[: code.rindex(CUT)].replace("\nvoid main()", f"\nvoid {_START}()") + "}"
    code = re.sub(rf"(?m)^\S.* {PREFIX}\w+\(.*\)\n(#line.*\n)?\{{", _starting, code)
    code = re.sub(r"(?m)^#version .*", f"void {_START}();", code, count=1)
    code = re.sub(r"(?m)^#extension .*|^layout\(\w+_major\) \w+;", "", code)
    for old, new in _WIDER.items():
        code = re.sub(old, new, code)
    helpers = (text.format(name) for name, text in _HALF_BITS.items() if name in code)
    code = " ".join([*helpers, code])

    members: dict[str, str] = {}
    for listed in member_lists(code):
        if len(set(map(_stem, listed))) == len(listed):
            members |= {name: legal(_stem(name)) for name in listed}
    uniforms = re.findall(
        r"(?m)^(?:uniform \w+ +|\} ?|layout\(constant_id.*\n(?:#.*\n)?const \w+ )(\w+)", code
    )
    # A structured buffer is an array.
    for block in list(re.finditer(r"(\w+ )_data(\[\];\n\}) (\w+);", code)):
        code = code.replace(block[0], block.expand(r"\1\3\2;")).replace(
            f"{block[3]}._data", block[3]
        )
    # The members of a cbuffer are globals.
    cbuffer = r"uniform block_(?:SLANG_ParameterGroup|GlobalParams)_\w+\s*\{[^{}]*\}(\w+);"
    for block in list(re.finditer(cbuffer, code)):
        uniforms += next(member_lists(block[0]))
        code = re.sub(rf"\b{block[1]}\b\.?", "", code)
    names = {name: legal(_stem(name), code) for name in uniforms}
    members |= names
    declared = set(names.values())
    given = {ours: legal(name, code) for ours, name in wrappers.items()}
    ours = set(re.findall(rf"\b{PREFIX}\w+", code))
    names |= {name: given[_stem(name)] for name in ours if _stem(name) in given}
    return renamed(code, names, members), given, declared


def _starting(head: re.Match[str]) -> str:
    is_wrapper = not re.search(rf"{PREFIX}(start|rgb)", head[0])
    return head[0] + f" {_START}();" * is_wrapper
