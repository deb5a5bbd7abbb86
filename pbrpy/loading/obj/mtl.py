"""The statements of an MTL file."""

import re
from pathlib import Path
from typing import NamedTuple

from pbrpy._base import paths
from pbrpy._base.files import as_text, read_within, reading

MAX_BYTES = 2**26
MAX_MATERIALS = 2**16

_NUMBER = r"\s+[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_OPTION = re.compile(
    rf"-(?:(o|s|t|mm)((?:{_NUMBER}){{1,3}})"
    r"|(bm|boost|texres|blendu|blendv|cc|clamp|imfchan|type|colorspace)(\s+\S+))\s+",
    re.IGNORECASE,
)


class Definition(NamedTuple):
    """The text after each keyword of one material. The keywords are in lower case."""

    name: str
    file: Path
    statements: dict[str, str]
    is_from_blender: bool


def read(path: Path) -> list[Definition]:
    with reading(path.name):
        text = as_text(read_within(path, MAX_BYTES))
    is_from_blender = text.lstrip().startswith("# Blender")
    definitions: list[Definition] = []
    for line in text.splitlines():
        keyword, rest = (*line.split(None, 1), "", "")[:2]
        keyword, rest = keyword.lower(), rest.strip()
        if keyword == "newmtl":
            if len(definitions) == MAX_MATERIALS:
                raise ValueError(f"{path.name} has over the limit of {MAX_MATERIALS:,} materials")
            definitions.append(Definition(rest, path, {}, is_from_blender))
        elif definitions and rest and not keyword.startswith("#"):
            definitions[-1].statements[keyword] = rest
    return definitions


def split_map(text: str) -> tuple[dict[str, str], str]:
    """A map's options, and its file's name, which may have spaces."""
    options, start = {}, 0
    while match := _OPTION.match(text, start):
        options[(match[1] or match[3]).lower()] = (match[2] or match[4]).strip()
        start = match.end()
    return options, text[start:]


def locate(reference: str, folder: Path, root: Path) -> Path:
    """Exporters write paths on their own machines, so a file may be in `folder` instead."""
    reference = paths.local_name(reference.strip('"'))
    nearby = paths.resolve(reference.rpartition("/")[2] or reference, folder, root)
    if reference.startswith("/") and not Path(reference).is_relative_to(root) and nearby.is_file():
        return nearby
    path = paths.resolve(reference, folder, root)
    return nearby if not path.is_file() and nearby.is_file() else path
