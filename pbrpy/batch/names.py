"""From materials' names to file names that are safe, distinct and the same in every run."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TypeVar

from pbrpy._base.paths import folded

_Key = TypeVar("_Key")

# The formats that a browser shows.
SUFFIXES = "png", "jpg", "jpeg", "webp"

GALLERY = "index.html"
SHEET = "contact-sheet-{:03}.png"
SHEETS = re.compile(r"contact-sheet-\d+\.png")

# Of the 255 that file systems allow, some are left for a number and a suffix.
_MAX_BYTES = 200
# What Windows takes for a device, whatever follows a dot, and the contact sheets.
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)|contact-sheet(-\d+)?$")
# What programs call a file or a folder that nobody has named, or that holds one format of an asset.
_SAYS_NOTHING = re.compile(
    r"(?:model|scene|mesh|object|asset|material|untitled|unnamed|export(?:ed)?|out(?:put)?|result"
    r"|default|main|index|root|file|source|src|texture|preview|thumbnail|geometry|data"
    r"|(?:gltf|glb|obj|usd[acz]?|mtlx|materialx)(?:[-_ ](?:binary|embedded|draco|ktx.*))?)s?",
    re.IGNORECASE,
)


def telling(name: str, source: str) -> str:
    """The name, or for one such as "model" from "chair/model.gltf", that of the nearest folder."""
    *folders, file = source.split("/")
    stem = stem_of(file)
    # A file's unnamed materials are numbered.
    number = name.removeprefix(stem)
    if name.startswith(stem) and re.fullmatch(r"(_\d+)?", number) and _SAYS_NOTHING.fullmatch(stem):
        for folder in reversed(folders):
            if not _SAYS_NOTHING.fullmatch(folder):
                return folder + number
    return name


def stem_of(file: str) -> str:
    return file.rpartition(".")[0]


def safe(name: str) -> str:
    """The name as the stem of a plain, visible file, on any system."""
    text = unicodedata.normalize("NFC", name)
    text = "".join(c if c.isprintable() and c not in '/\\<>:"|?*' else "_" for c in text)
    text = text.encode()[:_MAX_BYTES].decode(errors="ignore")
    text = text.lstrip(".- ").rstrip(". ") or "material"
    return f"_{text}" if _RESERVED.match(folded(text)) else text


def assign(wanted: Mapping[_Key, str], taken: Iterable[str]) -> dict[_Key, str]:
    """A stem for each name: its own if that is free, or else with -2, -3 and so on."""
    used = set(map(folded, taken))
    stems, later = {}, []
    for key, name in wanted.items():
        stem = safe(name)
        if folded(stem) in used:
            later.append((key, stem))
        else:
            used.add(folded(stem))
            stems[key] = stem
    # These come second, so that a material that is really called "gold-2" keeps its name.
    tried: Counter[str] = Counter()
    for key, base in later:
        stem = base
        while folded(stem) in used:
            tried[folded(base)] += 1
            stem = f"{base}-{tried[folded(base)] + 1}"
        used.add(folded(stem))
        stems[key] = stem
    return stems
