"""Gives the user's names back to GLSL that a compiler wrote."""

import re
from collections.abc import Iterator, Mapping

# GLSL's keywords that are free in another language.
_RESERVED = re.compile(
    "active|attribute|buffer|cast|centroid|coherent|common|double|external|filter|fixed|flat|float"
    "|half|highp|in|inout|input|int|invariant|layout|length|long|lowp|main|mediump|noinline|out"
    "|output|partition|patch|precision|readonly|resource|restrict|sample|short|smooth|subroutine"
    r"|superp|uint|uniform|union|varying|void|writeonly|[biudfh]?(vec|mat)\d(x\d)?"
    r"|[iu]?(sampler|image|texture)(\dD\w*|Cube\w*)|sampler"
)
_BODY = r"\b(?:struct|uniform|buffer)\s+\w+\s*\{[^{}]*\}"
_MEMBER = r"\b[A-Za-z_]\w*(?=\s*(?:\[\w*\]\s*)*;)"
_NAME = r"(\.)?\b([A-Za-z_]\w*)"


def legal(name: str, code: str = "") -> str:
    """With an underscore if it is a keyword, or a built-in function that `code` calls."""
    name = re.sub("__+", "_", re.sub(r"\W", "_", name, flags=re.A))
    is_built_in = re.search(rf"\b{name}\(", code) and not re.search(rf"(?m)^\w+ {name}\(", code)
    return name + "_" * bool(is_built_in or _RESERVED.fullmatch(name))


def member_lists(code: str) -> Iterator[list[str]]:
    """Of each struct and block."""
    return (re.findall(_MEMBER, body) for body in re.findall(_BODY, code))


def renamed(code: str, names: Mapping[str, str], members: Mapping[str, str]) -> str:
    """Whatever already has one of the new `names` makes way."""
    names = {**{new: f"pbr_other_{new.lstrip('_')}" for new in names.values()}, **names}

    def word(match: re.Match[str]) -> str:
        return (match[1] or "") + (members if match[1] else names).get(match[2], match[2])

    def part(match: re.Match[str]) -> str:
        if match[2]:
            return word(match)
        # A dot marks each member for as long as it takes to rename it.
        return re.sub(_NAME, word, re.sub(_MEMBER, r".\g<0>", match[0])).replace(".", "")

    return re.sub(f"{_BODY}|{_NAME}", part, code)
