"""What the name of an image file says about the map in it."""

import re
from typing import NamedTuple

from pbrpy.loading.texture_sets.vocabulary import BARE_COLOR, Use, is_everyday, look_up

# In order of preference, where a map comes in several formats.
SUFFIXES: tuple[str, ...] = (
    "png",
    "tif",
    "tiff",
    "tga",
    "bmp",
    "jpg",
    "jpeg",
    "webp",
    "exr",
    "hdr",
)
SUFFIXES += ("avif", "dds", "ktx2")

_WORD = re.compile(r"[^_\-. ]+")
_CAMEL_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^A-Z_\-. ]+")
# Not every number of K, because gold comes in 14 and 18.
_RESOLUTION = (
    r"(?P<k>[1-8]|12|16|32)k|(?P<side>256|512|1024|2048|4096|8192|16384)(?:x\d+|px)?"
    r"|lod(?P<lod>\d)"
)
_COLOR_SPACE = (
    r"(?:(?:utility|aces|input[_ -]+generic|output|scene)[_ -]+)?"
    r"(?:(?P<srgb>srgb)|(?P<acescg>acescg)|(?P<linear>(?:raw|non-?color|lin(?:ear)?)"
    r"(?:[_ -]+rec\.?709)?(?:[_ -]+\(?srgb\)?)?))(?:[_ -]+texture)?"
)
_COMMON = rf"{_RESOLUTION}|{'|'.join(SUFFIXES)}"
_GAP = r"(?<![_\-. ])[_\-. ]++"  # Taken whole, so that a long one costs no backtracking.
_MAX_TAGS = 8
_AFTER_STEM = re.compile(rf"(?:^|{_GAP})(?:{_COMMON})\Z", re.IGNORECASE)
_AFTER_MAP = re.compile(
    rf"{_GAP}(?:(?P<tile>(?<=\.)1\d\d\d|(?!1024)10\d\d)|{_COMMON}"
    rf"|(?:8|16|32)-?bits?|{_COLOR_SPACE})\Z",
    re.IGNORECASE,
)
_WORKFLOW = re.compile(r"(.*(?:\dk|hires))_(metalness|specular)", re.IGNORECASE)  # Poliigon's.
_NUMBER = re.compile(r"(.*?\D)[_\-. ]*+((?:(?<![a-z])v(?:ar)?)?\d{1,3}k?)", re.IGNORECASE)
_LAST_WORD = re.compile(rf"(.+){_GAP}([^_\-. ]+)")


class Map(NamedTuple):
    """One way to read a file's name."""

    file: str
    stem: str  # The set's name, as written.
    label: str  # The map's name, as written.
    word: str  # The same, as the vocabulary spells it.
    uses: tuple[Use, ...]
    resolution: int = 0
    lod: int = -1
    tile: int = 0
    color_space: str | None = None
    workflow: str = ""
    variant: str = ""  # A number or a word after the map's name, which belongs to the set's.
    is_guess: bool = False  # Only its neighbours can confirm this reading.
    is_shared: bool = False  # It comes from a set with a shorter name.

    @property
    def key(self) -> str:
        return key_of(f"{self.stem} {self.variant}")

    @property
    def is_unreal(self) -> bool:
        return self.stem[:2].lower() == "t_"

    @property
    def role(self) -> str | None:
        return self.uses[0].role if self.uses else None


def key_of(stem: str) -> str:
    """What the files of one set share, whatever their case and separators. 1_2 is not 12."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(_WORD.findall(stem.casefold())))


def shorter_keys(map: Map) -> list[str]:
    """The keys of the set's name without its last word, its last two, and so on to none."""
    name = f"{map.stem} {map.variant}"
    return [key_of(name[: word.start()]) for word in _CAMEL_WORD.finditer(name)][::-1]


def is_image(file: str) -> bool:
    return file.rpartition(".")[2].lower() in SUFFIXES and len(file) <= 255


def as_bare_color(file: str) -> Map:
    """The file as the colour map of the set that has its whole name."""
    tags: dict[str, str] = {}
    stem = _stripped(file.rpartition(".")[0], _AFTER_MAP, tags)
    return _map(file, stem, "", "", (BARE_COLOR,), tags)


def readings(file: str) -> list[Map]:
    """Each way to split an image's name into a set's and a map's, the longest map's name first.

    "rusty_metal_rough_ao" could be the map "rough_ao" or "ao": only its neighbours can tell.
    """
    name = file.rpartition(".")[0]
    maps = _readings(file, name)
    if match := _WORKFLOW.fullmatch(name):
        return [map._replace(workflow=match[2].lower()) for map in _readings(file, match[1])] + maps
    return maps


def _readings(file: str, name: str) -> list[Map]:
    tags: dict[str, str] = {}
    text = _stripped(name, _AFTER_MAP, tags)
    if maps := _splits(file, text, tags):
        return maps
    for pattern in (_NUMBER, _LAST_WORD):
        if match := pattern.fullmatch(text):
            rest = _stripped(match[1].rstrip("_-. "), _AFTER_MAP, own := dict(tags))
            is_guess = pattern is _LAST_WORD
            maps = [
                map._replace(variant=match[2], is_guess=is_guess)
                for map in _splits(file, rest, own)
                if not is_guess or (map.uses and (map.is_unreal or not is_everyday(map.word)))
            ]
            if maps:
                break
    return maps


def _splits(file: str, text: str, tags: dict[str, str]) -> list[Map]:
    maps = []
    for pattern in (_WORD, _CAMEL_WORD):
        words = list(pattern.finditer(text))[-3:]
        for first, start in enumerate(words):
            word = "".join(match[0] for match in words[first:])
            # "ERO" names three channels, and "Red" does not.
            may_be_letters = text[:2].lower() == "t_" and not word.istitle()
            if known := look_up(word.lower(), may_be_letters):
                own = dict(tags)
                stem = _stripped(text[: start.start()].rstrip("_-. "), _AFTER_STEM, own)
                maps.append(_map(file, stem, text[start.start() :], *known, own))
        if maps:
            break
    return maps


def _map(
    file: str, stem: str, label: str, word: str, uses: tuple[Use, ...], tags: dict[str, str]
) -> Map:
    space = next((name for name in ("srgb", "acescg", "linear") if name in tags), None)
    resolution = 1024 * int(tags.get("k", 0)) or int(tags.get("side", 0))
    details = resolution, int(tags.get("lod", -1)), int(tags.get("tile", 0)), space
    return Map(file, stem, label, word, uses, *details)


def _stripped(text: str, pattern: re.Pattern[str], tags: dict[str, str]) -> str:
    for _ in range(_MAX_TAGS):
        if not (match := pattern.search(text)):
            break
        tags.update({name: value for name, value in match.groupdict().items() if value})
        text = text[: match.start()]
    return text
