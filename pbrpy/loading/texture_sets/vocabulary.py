"""The words for maps, and the parameters that each supplies."""

import re
from typing import NamedTuple


class Use(NamedTuple):
    """One thing that a map can supply. Among rivals the lowest rank wins."""

    role: str
    channel: str | None = None
    rank: int = 0
    invert: bool = False
    convention: str | None = None


# The colour of a file whose name has no word for a map.
BARE_COLOR = Use("base_color", rank=2)
# B is for bump and A for alpha, unless nothing else gives the base colour, or albedo.
LAST_RESORT_COLOR = Use("base_color", rank=3)

BUMP_WORDS = {"bump", "bump16", "b"}
# Older engines kept gloss, specular or height in the alpha of a map with one of these names.
DIFFUSE_WORDS = {"diffuse", "diff", "dif", "diffusecolor", "d"}

_LETTER_ROLES = {
    "o": "occlusion",
    "a": "occlusion",
    "r": "roughness",
    "m": "metallic",
    "h": "height",
    "d": "height",
    "e": "emissive",
}
_SMOOTHNESS_IN_ALPHA = Use("roughness", "a", 3, invert=True)


def _packed(letters: str) -> tuple[Use, ...]:
    pairs = zip(letters, "rgba", strict=False)
    return tuple(Use(_LETTER_ROLES[x], channel, 1) for x, channel in pairs if x in _LETTER_ROLES)


_SPELLINGS: dict[str, tuple[Use, ...]] = {
    "basecolor basecolour basecol albedo alb color colour col clr basemap bc bca": (
        Use("base_color"),
    ),
    "albedotransparency albedoopacity basecoloropacity basecoloralpha": (Use("base_color"),),
    "albedoao": (Use("base_color"), Use("occlusion", "a", 2)),
    "albedosmoothness": (Use("base_color"), _SMOOTHNESS_IN_ALPHA),
    "diffuse diff dif diffusecolor alphamasked d c": (Use("base_color", rank=1),),
    "roughness rough rgh specularroughness r": (Use("roughness", "r"),),
    "gloss glossiness smoothness": (Use("roughness", "r", 2, invert=True),),
    "metallic metalness metallness metal metalic met mtl mt": (Use("metallic", "r"),),
    "m": (Use("metallic", "r", 2),),
    "ambientocclusion occlusion ao occ mixedao o": (Use("occlusion", "r"),),
    "normalgl normalopengl normalogl norgl nrmgl": (Use("normal", convention="gl"),),
    "normaldx normaldirectx nordx nrmdx": (Use("normal", rank=1, convention="dx"),),
    "normal normals nor nrm nrm16 norm nrml nml nmap nm ddn ddna n": (Use("normal", rank=2),),
    "displacement disp disp16 displace height h": (Use("height", "r"),),
    "bump bump16": (Use("height", "r", 2),),
    "b": (Use("height", "r", 2), LAST_RESORT_COLOR),
    "opacity alpha cutout": (Use("opacity"),),
    "a": (Use("opacity", rank=1), LAST_RESORT_COLOR),
    "emissive emission emissivecolor emissioncolor emiss emis emit e": (Use("emissive"),),
    "transmission": (Use("transmission", "r"),),
    "occlusionroughnessmetallic occlusionroughnessmetalness orm arm aorm": _packed("orm"),
    "metallicroughness metalroughness": _packed("-rm"),
    "rma rmao": _packed("rmo"),
    "mra mrao": _packed("mro"),
    "ordp ord": _packed("ord"),
    "dpr dpra dprf": _packed("dr"),
    "maskmap": (*_packed("mo"), _SMOOTHNESS_IN_ALPHA),
    "metallicsmoothness metallicgloss": (*_packed("m"), _SMOOTHNESS_IN_ALPHA),
    "specularsmoothness specgloss": (_SMOOTHNESS_IN_ALPHA,),
}
_USES = {word: uses for words, uses in _SPELLINGS.items() for word in words.split()}

_REASONS = {
    "specular spec specularlevel specularcolor refl reflection s": (
        "reflectance comes from metallic and the base colour"
    ),
    "cavity curvature id idmask": "it is an aid to authoring",
    "mask": "its name does not say what it masks",
    "depth": "its name does not say which way is up",
    "roughao": "the order of its channels is unknown",
    "preview thumb thumbnail": "it is a preview",
}
IGNORED = {word: reason for words, reason in _REASONS.items() for word in words.split()}
UNSUPPORTED = {"translucency", "translucent", "subsurface", "scattering", "sss", "fuzz"}
UNSUPPORTED |= {"subsurfacecolor", "scatteringcolor", "transmissioncolor", "sheencolor"}
UNSUPPORTED |= {"sheenroughness", "clearcoatroughness", "clearcoatnormal"}


def is_everyday(word: str) -> bool:
    """Whether ordinary pictures end in this word too, as "fig_a" and "sheet_metal" do."""
    return len(word) == 1 or word in ("metal", "rough", "arm")


def look_up(word: str, may_be_letters: bool) -> tuple[str, tuple[Use, ...]] | None:
    """A word as the tables here spell it, and its uses. Letters name a packed map's channels."""
    for spelling in (word, word.removesuffix("map")):
        if spelling in _USES or spelling in IGNORED or spelling in UNSUPPORTED:
            return spelling, _USES.get(spelling, ())
    letters = word.replace("ao", "o")
    is_packed = re.fullmatch("[oarmhdes]{3,4}", letters) and len({*letters}) == len(letters)
    return (word, _packed(letters)) if may_be_letters and is_packed else None
