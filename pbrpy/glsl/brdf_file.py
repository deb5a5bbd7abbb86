"""BRDF Explorer's .brdf files: a list of parameters, and a shader that does not declare them."""

import re
from collections.abc import Sequence

from pbrpy.glsl.lines import Line

Default = float | tuple[float, ...]
Range = tuple[float, float]

_FORMS = {
    "float": ("float", 3, "float name min max default"),
    "bool": ("bool", 1, "bool name default"),
    "color": ("vec3", 3, "color name red green blue"),
}
_LARGEST = 3.4e38  # in float32
_TRUTHS = {"true": "1", "false": "0"}
_DIRECTIVE = r"\s*#(if|include|version|extension|pragma|error|\s*(define|undef|ifn?def|endif))\b"
_BRANCH = r"\s*#(elif|else)\b|\s*#\s+(else\s*$|(el)?if\s+(defined\b|[A-Z\d!(]))"


def is_brdf_file(lines: Sequence[Line]) -> bool:
    """Ports to plain GLSL often keep the list of parameters in a comment."""
    text = "\n".join(line.text for line in lines)
    return any(re.findall(r"(?ms)^[ \t]*#[^\n]*|/\*.*?(?:\*/|\Z)|^[ \t]*(::begin)", text))


def _sections(lines: Sequence[Line]) -> dict[str, list[Line]]:
    sections: dict[str, list[Line]] = {}
    opening, current = None, ""
    for line in lines:
        marker, name, *_ = *line.text.split(), "", ""
        if marker == "::begin" and not opening:
            opening, current = line, name
            sections.setdefault(name, [])
        elif marker == "::end" and opening and name == current:
            opening = None
        elif marker in ("::begin", "::end"):
            expected = f"::end {current}" if opening else "::begin"
            raise ValueError(line.report(f"expected '{expected}' before this"))
        elif opening:
            sections[current].append(line)
    if opening:
        raise ValueError(opening.report(f"this section has no '::end {current}'"))
    return sections


def _parameter(line: Line, words: Sequence[str]) -> tuple[str, str, list[float]]:
    if words[0] not in _FORMS:
        raise ValueError(line.report("a parameter is a float, a bool or a color"))
    glsl_type, count, form = _FORMS[words[0]]
    try:
        numbers = [float(_TRUTHS.get(word, word).removesuffix("f")) for word in words[2:]]
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(abs(number) < _LARGEST for number in numbers):
        raise ValueError(line.report(f"expected '{form}', with numbers such as 0.5"))
    if glsl_type == "bool" and numbers[0] not in (0, 1):
        raise ValueError(line.report("a bool's default is 0 or 1"))
    return glsl_type, words[1], numbers


def read_brdf(lines: Sequence[Line]) -> tuple[list[Line], dict[str, Default], dict[str, Range]]:
    """The file as GLSL, its defaults and its sliders' ranges. Sections such as isFunc are left."""
    sections = _sections(lines)
    if "shader" not in sections:
        raise ValueError(f"{lines[0].file} has no '::begin shader' section")
    glsl = []
    defaults: dict[str, Default] = {}
    ranges: dict[str, Range] = {}
    for line in sections.get("parameters", ()):
        if words := re.split("#|//", line.text)[0].split():
            glsl_type, name, numbers = _parameter(line, words)
            if name in defaults:
                raise ValueError(line.report(f"{name!r} is already a parameter"))
            defaults[name] = tuple(numbers) if glsl_type == "vec3" else numbers[-1]
            if glsl_type == "float":
                ranges[name] = min(numbers[:2]), max(numbers[:2])
            glsl.append(line._replace(code=f"uniform {glsl_type} {name};"))
    # A # begins a comment, even in the shader, unless it is plainly a directive.
    kept = rf"{_DIRECTIVE}|{_BRANCH}|(?!\s*#)"
    glsl += [line for line in sections["shader"] if re.match(kept, line.text)]
    return glsl, defaults, ranges
