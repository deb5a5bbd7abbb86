"""What a table's headings mean."""

import difflib
import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from pbrpy._base.arguments import suggestion
from pbrpy.loading.parameters import COLORS, DEFAULTS

MAX_COLUMNS = 256

_SYNONYMS = {
    "name": ("material", "materialname", "label", "title"),
    "base_color": ("color", "albedo", "diffuse", "diffusecolor", "basecolorfactor"),
    "metallic": ("metalness", "metal", "metallicfactor"),
    "roughness": ("rough", "roughnessfactor"),
    "ior": ("indexofrefraction", "refractiveindex"),
    "clearcoat": ("coat",),
    "clearcoat_roughness": ("coatroughness",),
    "emissive": ("emission", "emissivecolor", "emissioncolor", "emissivefactor"),
    "emissive_strength": ("emissionstrength",),
    "occlusion": ("ao", "ambientocclusion"),
    "opacity": ("alpha",),
    "normal": ("normalmap",),
}
_NAMES = {name.replace("_", ""): name for name in ("name", *DEFAULTS)}
_NAMES |= {word: name for name, words in _SYNONYMS.items() for word in words}
_CHANNELS = {"r": 0, "g": 1, "b": 2, "red": 0, "green": 1, "blue": 2}

# Headings that say nothing of how a material looks.
_REMARKS = {
    *("", "id", "index", "no", "note", "notes", "comment", "comments", "description", "tags"),
    *("category", "group", "source", "sources", "reference", "references", "author", "url"),
    *("license", "date", "version", "density", "remark", "remarks"),
}
# Parameters whose names are common in files that are not about shading.
_COMMONPLACE = {
    "height",
    "displacement",
    "thickness",
    "normal",
    "opacity",
    "base_color",
    "transmission",
}

# What a heading may say in brackets, and the unit that this gives its bare numbers.
_QUALIFIERS = {"": "", "01": "", "rgb": ""} | {x: x for x in ("linear", "hex", "%", "nm")}
_QUALIFIERS |= dict.fromkeys(("deg", "degrees", "°"), "°") | {"rad": "rad", "radians": "rad"}
UNITS = {
    "iridescence_thickness": {"nm": 1.0},
    "anisotropy_rotation": {"rad": 1.0, "°": math.pi / 180, "deg": math.pi / 180},
}


class Column(NamedTuple):
    """`target` is a parameter, "name", "remark", "misspelt" or "unknown"."""

    target: str
    channel: int | None = None
    unit: str = ""
    hint: str = ""

    @property
    def is_parameter(self) -> bool:
        return self.target in DEFAULTS


def _squeeze(text: str) -> str:
    return re.sub(r"[^\w%°]|_", "", text).replace("colour", "color")


@lru_cache(maxsize=1024)
def column(heading: str, *, guess: bool = True) -> Column:
    """The meaning of a heading, in any letter case and with any separators.

    guess: search for a parameter that it misspells, which is slow.
    """
    text = unicodedata.normalize("NFKC", heading[:200]).casefold()
    stem, _, qualifier = text.replace("[", "(").partition("(")
    word, qualifier = _squeeze(stem), _squeeze(qualifier)
    if qualifier in _CHANNELS:
        word, qualifier = word + qualifier, ""
    elif word.endswith("%"):
        word, qualifier = word[:-1], "%"
    if word in _REMARKS or word.startswith("unnamed"):
        return Column("remark")
    known = _known(word)
    if known and qualifier in _QUALIFIERS:
        return known._replace(unit=_QUALIFIERS[qualifier])
    if known:
        return Column("misspelt", hint=f" Did you mean {known.target!r}, without the brackets?")
    if not guess or not any(map(str.isalpha, word)):
        return Column("unknown")
    if near := difflib.get_close_matches(word, _NAMES.keys() - _SYNONYMS["name"], 1, 0.8):
        return Column("misspelt", hint=f" Did you mean {_NAMES[near[0]]!r}?")
    return Column("unknown", hint=suggestion(word, DEFAULTS))


def _known(word: str) -> Column | None:
    if word in _NAMES:
        return Column(_NAMES[word])
    for ending, channel in _CHANNELS.items():
        color = _NAMES.get(word.removesuffix(ending) or "color")
        if word.endswith(ending) and color in COLORS:
            return Column(color, channel)
    return None


def count_parameters(headings: Iterable[str]) -> int:
    """How many headings are parameters, spelt rightly or not."""
    return sum(c.is_parameter or c.target == "misspelt" for c in map(column, headings))


def describes_materials(headings: Iterable[str]) -> bool:
    """Whether a file that nobody named should be taken for a table of materials."""
    columns = [column(heading) for heading in headings]
    targets = [c.target for c in columns]
    parameters = {c.target for c in columns if c.is_parameter}
    telling = len(parameters - _COMMONPLACE)
    unknown = targets.count("unknown")
    if telling:
        return len(parameters) >= min(unknown, 2)
    return not unknown and ("base_color" in parameters or "misspelt" in targets)
