"""Sorts the files of one folder into texture sets, by the names that they share."""

import re
from collections import defaultdict
from collections.abc import Sequence

from pbrpy.loading.texture_sets.names import (
    Map,
    as_bare_color,
    is_image,
    key_of,
    readings,
    shorter_keys,
)
from pbrpy.loading.texture_sets.sharing import Sets, has_color, is_plausible, roles_of, shared
from pbrpy.loading.texture_sets.vocabulary import is_everyday

# A bare picture beside ambientCG's maps is a render of them.
_AMBIENT_CG = re.compile(r"_\d+K-(JPG|PNG)_", re.IGNORECASE)


def group(files: Sequence[str]) -> list[list[Map]]:
    """The maps of each set. Its own come first, and those that it shares with others after them."""
    chosen = _choose({file: readings(file) for file in files if is_image(file)})
    sets: Sets = {}
    for map in filter(None, chosen.values()):
        sets.setdefault(map.key, []).append(map)
    _add_bare_colors(sets, chosen)
    groups = [maps for maps in shared(sets) if _is_set(maps)]
    return sorted(groups, key=lambda maps: min(map.file for map in maps if not map.is_shared))


def _choose(options: dict[str, list[Map]]) -> dict[str, Map | None]:
    """The reading of each name that its neighbours agree with best."""
    words: defaultdict[str, set[str]] = defaultdict(set)
    colored = set()
    for maps in options.values():
        for map in maps:
            words[map.key].add(map.word)
        colored |= {map.key for map in maps[:1] if map.role == "base_color"}

    def is_confirmed(map: Map) -> bool:
        beside = words.get(key_of(map.stem), ()) if map.stem else ()
        return len(words[map.key]) > 1 or any(x == "n" or not is_everyday(x) for x in beside)

    def merit(map: Map) -> tuple[int, int]:
        joins_a_color = map.role != "base_color" and map.key in colored
        return joins_a_color * (1 + len(map.stem)), len(words[map.key])

    return {
        file: max((x for x in maps if not x.is_guess or is_confirmed(x)), key=merit, default=None)
        for file, maps in options.items()
    }


def _add_bare_colors(sets: Sets, chosen: dict[str, Map | None]) -> None:
    """Gives "wall_normal.png" its "wall.png", or else its "wall_red.png" and "wall_tan.png"."""
    colored = {key for key, maps in sets.items() if any(x.role == "base_color" for x in maps)}
    unclaimed = []
    for file, reading in chosen.items():
        bare = as_bare_color(file)
        maps = sets.get(bare.key, [])
        if not maps or (reading and reading.key == bare.key):
            unclaimed += [] if reading else [bare]
            continue
        is_color = bare.key not in colored and is_plausible(maps)
        is_color = is_color and not _AMBIENT_CG.search(maps[0].file)
        if reading:  # "rusty_metal.png" may be the metallic map of "rusty", too.
            rivals = sets[reading.key]
            is_weak = is_everyday(reading.word) or reading.role in (None, "base_color")
            is_needed = is_color and (len(rivals) == 1 or "normal" in roles_of(maps))
            if not (is_needed and (is_weak or reading.variant)) and len(maps) <= len(rivals):
                continue
            rivals.remove(reading)
        maps.append(bare if is_color else bare._replace(word="preview", uses=()))

    with_color = [maps[0] for maps in sets.values() if has_color(maps)]
    served = {key for map in with_color for key in (map.key, *shorter_keys(map))}
    for bare in unclaimed:
        key = next(iter(shorter_keys(bare)), "")
        if key and key not in served and "normal" in roles_of(sets.get(key, [])):
            sets.setdefault(bare.key, []).append(bare)


def _is_set(maps: Sequence[Map]) -> bool:
    """Pictures such as "figure_a.png" and "sheet_metal.jpg" are not."""
    if has_color(maps) and "normal" in roles_of(maps):
        return True
    maps = [map for map in maps if map.uses and (map.is_unreal or len(map.word) != 1)]
    return len({map.uses for map in maps}) > 1 or bool(roles_of(maps) & {"base_color", "normal"})
