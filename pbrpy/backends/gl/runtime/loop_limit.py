"""Notices when llvmpipe cuts a shader's loops short.

It ends them silently after 65,535 rounds in all, and from then on runs each loop's body only once.
So a loop of two rounds, run after the shader, tells whether that has happened.
"""

import re
from functools import lru_cache

from pbrpy._base.errors import LoopLimitError

# Starts the text of a shader of pbrpy's own, whose loops are known to be short enough.
BOUNDED = "// pbr_bounded\n"

_PROTOTYPE = "bool pbr_loops_ended();"
_MAIN = """#version 330 core
uniform int pbr_rounds = 2;
layout(location = {location}) out vec4 pbr_loop_flag;
void pbr_checked_main();
bool pbr_loops_ended() {{
    int bits = 0;
    for (int i = 0; i < pbr_rounds; i++) bits = bits * bits + 1;
    return bits < 2;
}}
void main() {{
    pbr_checked_main();
    pbr_loop_flag = vec4(pbr_loops_ended());
}}
"""
_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
# The directives that must precede every declaration.
_HEAD = re.compile(r"(?:\s*#\s*(?:version|extension|pragma).*)*\s*")


def _checked(text: str) -> str:
    text = _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text)
    text = re.sub(r"\bmain\b", "pbr_checked_main", text)
    # A pixel that was cut short must live to say so.
    text, discards = re.subn(r"\bdiscard\b", "if (pbr_loops_ended()) {} else discard", text)
    head = _HEAD.match(text)
    if not discards or head is None:
        return text
    line = head[0].count("\n") + 1
    return f"{head[0]}{_PROTOTYPE}\n#line {line}\n{text[head.end() :]}"


@lru_cache(maxsize=128)
def with_check(fragment: str | tuple[str, ...], location: int) -> tuple[str, ...] | None:
    """The program with a flag as one more output, or None if it has no loop to check."""
    texts = (fragment,) if isinstance(fragment, str) else fragment
    unknown = (_COMMENT.sub(" ", text) for text in texts if BOUNDED not in text)
    if not any(re.search(r"\b(for|while)\b", text) for text in unknown):
        return None
    return (*map(_checked, texts), _MAIN.format(location=location))


def error() -> LoopLimitError:
    return LoopLimitError(
        "the shader's loops ran more than 65,535 rounds in all for one pixel or sample, at which "
        "this driver ends them. In a render, a BRDF runs once for each light. Shorten the loops, "
        "or split the work into several calls"
    )
