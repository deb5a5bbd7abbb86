"""Joins sets that are variants of one material, as "hide_red" and "hide_tan" are of "hide"."""

from collections.abc import Iterator, Sequence

from pbrpy.loading.texture_sets.names import Map, key_of, shorter_keys
from pbrpy.loading.texture_sets.vocabulary import LAST_RESORT_COLOR, is_everyday

Sets = dict[str, list[Map]]

_COLOR_ROLES = {"base_color", "emissive", "opacity"}


def roles_of(maps: Sequence[Map]) -> set[str]:
    return {use.role for map in maps for use in map.uses if use != LAST_RESORT_COLOR}


def has_color(maps: Sequence[Map]) -> bool:
    roles = roles_of(maps)
    return "base_color" in roles or any(
        LAST_RESORT_COLOR in map.uses and (map.is_unreal or "normal" in roles) for map in maps
    )


def is_plausible(maps: Sequence[Map]) -> bool:
    """Whether these are maps, and not pictures whose names happen to end as maps' do."""
    words = {map.word for map in maps if map.uses}
    return "n" in words or not all(map(is_everyday, words)) or any(x.is_unreal for x in maps)


def shared(sets: Sets) -> Iterator[list[Map]]:
    """Each set, with the maps that it lacks from the sets whose names begin its own."""
    sets = {key: maps for key, maps in sets.items() if maps}
    first_variants: dict[str, str] = {}
    for key, maps in sets.items():
        if maps[0].variant and "normal" in roles_of(maps):
            first_variants.setdefault(key_of(maps[0].stem), key)

    def parents(key: str) -> list[str]:
        first = sets[key][0]
        keys = [f"{short}{end}" for short in shorter_keys(first) for end in ("", "shared")]
        keys += [first_variants.get(key_of(first.stem), key)] if first.variant else []
        return [other for other in dict.fromkeys(keys) if other in sets and other != key]

    colored = {key for key, maps in sets.items() if has_color(maps)}
    results, lenders = {}, set()
    for key in filter(colored.__contains__, sets):
        results[key] = maps = list(sets[key])
        for parent in parents(key):
            if _may_lend(sets[parent], maps):
                if parent not in colored and parent not in lenders and _is_numbered(maps[0]):
                    maps[0] = maps[0]._replace(variant="")  # The first colour has the plain name.
                maps += [x._replace(is_shared=True) for x in sets[parent] if x.role != "base_color"]
                lenders.add(parent)

    for key, maps in sets.items():
        if key in colored or key in lenders:
            continue
        roles, variant = roles_of(maps), maps[0].variant
        owner = next((x for x in parents(key) if x in colored and (x or variant)), None)
        if owner is None or not ("normal" in roles or (variant and is_plausible(maps))):
            yield maps
        elif not roles & roles_of(results[owner]):
            results[owner] += maps  # "arm_showroom_normal" is all that "arm_color" lacks.
        elif variant and "normal" in roles:
            yield maps + [map._replace(is_shared=True) for map in sets[owner]]
        else:
            yield maps
    yield from results.values()


def _is_numbered(map: Map) -> bool:
    return bool(map.variant) and not map.is_guess


def _may_lend(parent: Sequence[Map], maps: Sequence[Map]) -> bool:
    offered, roles = roles_of(parent) - {"base_color"}, roles_of(maps)
    if not is_plausible(parent) or offered <= roles or "normal" in offered & roles:
        return False
    first = maps[0]
    is_recolored = all(roles_of([x]) <= _COLOR_ROLES or x.word == "b" or x.is_shared for x in maps)
    if not has_color(parent):
        return bool(parent[0].key) or is_recolored
    if first.variant:
        return is_recolored
    # "wood_2" is another wood, and "wood_dark" is the same one.
    is_named = bool(parent[0].key) and not first.key.removeprefix(parent[0].key).strip().isdigit()
    return is_recolored and is_named
