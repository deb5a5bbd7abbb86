"""Makes the GL driver as inexact as GLSL allows, by rewriting each shader on its way there.

The limits are those of GLSL 4.60, section 4.7.1. It promises nothing of sin and cos, so theirs come
from Vulkan's "Precision and Operation of SPIR-V Instructions". They are added to the driver's own.
"""

import re
from functools import lru_cache

from pbrpy.backends.gl.runtime.context import Context
from pbrpy.backends.gl.runtime.program import Program

# 0 makes every result too large and 1 too small. From there on, an even pattern draws an error for
# each argument, and an odd one draws a sign for each function.
PATTERNS = range(6)

# A term that `inject` can scale, and what precedes its value in its function's body.
_FAULTS = dict.fromkeys(["unpolarised"], r"light\.reflected =")

_RESULTS = {
    "inversesqrt": "ULP(inversesqrt(x), 2.0 * E)",
    "sqrt": "ULP(sqrt(x), 6.0 * E)",  # 1 / inversesqrt, whose ULP can be two of the result's
    "divisor": "ULP(x, -2.0 * E)",  # the division then rounds, which makes 2.5
    "exp": "ULP(exp(x), (3.0 + 2.0 * abs(x)) * E)",
    "exp2": "ULP(exp2(x), (3.0 + 2.0 * abs(x)) * E)",
    "log": "x < 0.5 || x > 2.0 ? ULP(log(x), 3.0 * E) : log(x) + exp2(-21.0) * E",
    "log2": "x < 0.5 || x > 2.0 ? ULP(log2(x), 3.0 * E) : log2(x) + exp2(-21.0) * E",
    "sin": "sin(x) + exp2(-11.0) * E",
    "cos": "cos(x) + exp2(-11.0) * E",
}
_INHERITED = """
T inexact_pow(T x, T y) { return inexact_exp2(y * inexact_log2(x)); }
float inexact_length(T x) { return inexact_sqrt(dot(x, x)); }
T inexact_normalize(T x) { return x * inexact_inversesqrt(dot(x, x)); }
"""
_HELPERS = """
uniform int inexact_pattern, inexact_fault;
float inexact_error(float x, uint function) {
    bool varies = inexact_pattern % 2 == 0;
    uint h = (varies ? floatBitsToUint(x) : 0u) + function + 0x9e3779b9u * uint(inexact_pattern);
    h *= 0x85ebca6bu;
    float drawn = float(int((h ^ h >> 15) * 0xc2b2ae35u)) * exp2(-31.0);
    return inexact_pattern < 2 ? float(1 - 2 * inexact_pattern) : varies ? drawn : sign(drawn);
}
float inexact_ulp(float y, float count) {
    bool ordinary = abs(y) > 1e-37 && abs(y) < 1e38;
    return ordinary ? intBitsToFloat(floatBitsToInt(y) + int(round(count))) : y;
}
int inexact_divisor(int x) { return x; }
uint inexact_divisor(uint x) { return x; }
ivec2 inexact_divisor(ivec2 x) { return x; }
"""


def _library():
    text = _HELPERS
    for number, (name, result) in enumerate(_RESULTS.items()):
        result = result.replace("ULP", "inexact_ulp").replace("E", f"inexact_error(x, {number}u)")
        text += f"float inexact_{name}(float x) {{ return {result}; }}\n"
        for width in (2, 3, 4):
            parts = ", ".join(f"inexact_{name}(x[{i}])" for i in range(width))
            text += f"vec{width} inexact_{name}(vec{width} x) {{ return vec{width}({parts}); }}\n"
    return text + "".join(_INHERITED.replace("T", t) for t in ("float", "vec2", "vec3", "vec4"))


_CALL = re.compile(rf"(?<!\.)\b(?=(?:{'|'.join(_RESULTS)}|pow|length|normalize)\()")
# A name, a call or a bracket. A number or a macro may be in a constant expression, and stays.
_BRACKETS = r"[(\[](?:[^()\[\]]|[(\[](?:[^()\[\]]|[(\[](?:[^()\[\]]|\([^()]*\))*[)\]])*[)\]])*[)\]]"
_DIVISOR = re.compile(rf"/\s*(?=[a-z(])((?:[\w.]|{_BRACKETS})+)")


def _inexact_divisions(text):
    def wrapped(match):
        if not re.search(r"\b[a-z]", match[1]):
            return match[0]
        return f"/ inexact_divisor({_inexact_divisions(match[1])})"

    return _DIVISOR.sub(wrapped, text)


@lru_cache(maxsize=64)
def _rewritten(text, terms):
    if "float arctan2(" not in text:  # it lacks pbrpy's prelude
        return text
    version, _, text = re.sub(r"//(?! pbr_).*", "", text).partition("\n")
    for number, term in enumerate(terms, 1):
        before = _FAULTS.get(term, "return")
        factor = f"(inexact_fault == {number} ? 1.01 : 1.0)"
        if body := re.search(rf"^FUNCTION \w+ {term}\((?:.*}}$|(?s:.*?)^}})", text, re.M):
            text = text.replace(
                body[0], re.sub(f"({before})([^;]*)", rf"\1 {factor} * (\2)", body[0])
            )
    return version + _library() + _CALL.sub("inexact_", _inexact_divisions(text))


def inject(monkeypatch, pattern, terms=()):
    """Applies a pattern of errors to pbrpy's own shaders, until `monkeypatch` is undone.

    Returns uniforms that may be changed. "inexact_fault" set to i makes the function `terms[i - 1]`
    1% too large. One program serves every pattern and fault.
    """
    uniforms = {"inexact_pattern": pattern, "inexact_fault": 0}

    def program(context, fragment, *rest, **keywords):
        texts = (fragment,) if isinstance(fragment, str) else fragment
        changed = tuple(_rewritten(t, terms) if isinstance(t, str) else t for t in texts)
        return _PROGRAM(context, fragment if changed == texts else changed, *rest, **keywords)

    monkeypatch.setattr(Context, "program", program)
    monkeypatch.setattr(Program, "pack", lambda self, values: _PACK(self, {**values, **uniforms}))
    return uniforms


_PROGRAM, _PACK = Context.program, Program.pack
