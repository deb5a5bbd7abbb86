"""Chooses, from names alone, which file of a set supplies each parameter."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pbrpy.loading.found import UNREADABLE
from pbrpy.loading.texture_sets.names import SUFFIXES, Map, is_image
from pbrpy.loading.texture_sets.vocabulary import (
    BUMP_WORDS,
    IGNORED,
    LAST_RESORT_COLOR,
    UNSUPPORTED,
    Use,
)

_UNITY = {"maskmap", "basemap", "albedotransparency", "metallicsmoothness", "specularsmoothness"}
_SPECULAR = {"specular", "spec", "specularcolor", "specularsmoothness", "specgloss"}
_CC0_TEXTURES = re.compile(r"[A-Za-z]+\d{2,3}[A-Z]?_(nrm\.|\d+K_Normal\.)")


class Preferences(NamedTuple):
    normal_convention: str = "auto"
    resolution: int | None = None


class Convention(NamedTuple):
    """Which way a normal map's green points. The map itself may overrule what is not firm."""

    name: str
    reason: str
    is_firm: bool


class Plan(NamedTuple):
    """`tiles` has the UDIM tiles of each chosen file that is one of several."""

    chosen: dict[str, tuple[Map, Use]]
    tiles: dict[str, dict[int, str]]
    convention: Convention
    notes: tuple[str, ...]
    unsupported: tuple[str, ...]

    @property
    def files(self) -> list[str]:
        tiles = (file for files in self.tiles.values() for file in files.values())
        return sorted({*tiles, *(map.file for map, _ in self.chosen.values())})


def make_plan(maps: Sequence[Map], preferences: Preferences) -> Plan:
    offers = [(map, use) for map in maps for use in map.uses]
    offers += [
        (map, Use("specular_color"))
        for map in maps
        if map.word in _SPECULAR or (map.word == "refl" and map.workflow == "specular")
    ]
    offers.sort(key=lambda offer: _order(offer[0], offer[1], preferences.resolution))
    color, color_use = next((x for x in offers if x[1].role == "base_color"), (maps[0], None))
    chosen: dict[str, tuple[Map, Use]] = {}
    for map, use in offers:
        if color_use != LAST_RESORT_COLOR or map.word != color.word or use == color_use:
            chosen.setdefault(use.role, (map, use))
    # Only the specular and glossiness workflow keeps a metal's colour in its specular map.
    if "metallic" in chosen or not any(use.invert for _, use in chosen.values()):
        chosen.pop("specular_color", None)
    if "normal" in chosen and "height" in chosen:
        # The normal map already holds its slopes, and a bump map has nothing else to give.
        map, use = chosen.pop("height")
        if map.word not in BUMP_WORDS:
            chosen["displacement"] = map, use._replace(role="displacement")

    tiles = {map.file: x for map, _ in chosen.values() if len(x := _tiles_of(map, maps)) > 1}
    used = {map.file for map, _ in chosen.values()}.union(*(x.values() for x in tiles.values()))
    notes = [_describe(*chosen[role]) for role in sorted(chosen)]
    notes += [f"{file} is joined with {len(x) - 1} more UDIM tiles" for file, x in tiles.items()]
    notes += [unused(map.file, _why_unused(map, chosen)) for map in maps if map.file not in used]
    unsupported = [f"{map.word} map {map.file}" for map in maps if map.word in UNSUPPORTED]

    normal, use = chosen.get("normal", (maps[0], Use("normal")))
    convention = _convention(normal, use, maps, preferences.normal_convention)
    return Plan(chosen, tiles, convention, tuple(notes), tuple(unsupported))


def _tiles_of(first: Map, maps: Sequence[Map]) -> dict[int, str]:
    """The files whose names differ from this one's only in the tile's number."""

    def rest(map: Map) -> tuple[str, ...]:
        return map.file.rpartition(str(map.tile))[::2]

    return {map.tile: map.file for map in maps if map.tile > 1000 and rest(map) == rest(first)}


def unused(file: str, reason: str) -> str:
    return f"not used: {file} ({reason})"


def why_stray(file: str) -> str:
    return "it is no map of a texture set" if is_image(file) else UNREADABLE


def _order(map: Map, use: Use, wanted: int | None) -> tuple[int, ...]:
    is_enough = wanted is not None and map.resolution >= wanted
    size = (0, map.resolution) if is_enough else (1, -map.resolution)
    format = SUFFIXES.index(map.file.rpartition(".")[2].lower())
    return map.is_shared, map.workflow == "specular", map.tile, use.rank, map.lod, *size, format


def _describe(map: Map, use: Use) -> str:
    is_packed = sum(bool(x.channel) for x in map.uses) > 1 or use.channel == "a"
    channel = f", channel {use.channel}" if is_packed and use.channel else ""
    return f"{use.role}: {map.file}{channel}{', inverted' if use.invert else ''}"


def _why_unused(map: Map, chosen: dict[str, tuple[Map, Use]]) -> str:
    if not map.uses:
        return IGNORED.get(map.word, "a Material has no such parameter")
    role = map.uses[0].role
    if role == "height" and "displacement" in chosen:
        role = "displacement"
    if role not in chosen:
        return "the normal map already holds its slopes"
    return f"{role} comes from {chosen[role][0].file}"


def _convention(normal: Map, use: Use, maps: Sequence[Map], override: str) -> Convention:
    if use.convention:
        return Convention(use.convention, "its name says so", True)
    if override != "auto":
        return Convention(override, "normal_convention= says so", True)
    words = {map.word for map in maps}
    labels = {map.label for map in maps}
    if normal.word == "nor":
        return Convention("gl", "the set is named as Poly Haven's are", True)
    if words & _UNITY:
        return Convention("gl", "the set is named as Unity's are", True)
    if "OcclusionRoughnessMetallic" in labels:
        return Convention("dx", "the set is named as Unreal's are", True)
    # Only their case tells Painter's glTF names from its Unreal names.
    if "baseColor" in labels or "metallicroughness" in words:
        return Convention("gl", "the set is named as glTF's are", False)
    if normal.is_unreal or "occlusionroughnessmetallic" in words:
        return Convention("dx", "the set is named as Unreal's are", False)
    if _CC0_TEXTURES.match(normal.file):
        return Convention("dx", "the set is named as CC0Textures' were", False)
    if normal.resolution and words & {"albedo", "cavity", "ordp", "gloss"}:
        return Convention("gl", "the set is named as Megascans' are", False)
    if "basecolor" in words and not words & {"metalness", "emission", "alpha", "displacement"}:
        return Convention("dx", "the set is named as Substance Painter's are by default", False)
    return Convention("gl", "that is the default", False)
