"""Makes the Material that a plan describes."""

from pathlib import Path
from typing import Any

import numpy as np

from pbrpy._base.pixels import white_of
from pbrpy.loading import maps, udim
from pbrpy.loading.found import Loaded
from pbrpy.loading.parameters import COLORS, FIELDS
from pbrpy.loading.texture_sets.curl import convention_of
from pbrpy.loading.texture_sets.names import Map
from pbrpy.loading.texture_sets.plan import Convention, Plan
from pbrpy.loading.texture_sets.vocabulary import DIFFUSE_WORDS, Use
from pbrpy.models.material import Material
from pbrpy.textures.texture import Texture

HEIGHT_DEPTH = 0.02  # In UV units. No vendor's file names give one.
DISPLACEMENT_DEPTH = 0.04


def build(plan: Plan, folder: Path, open_images: maps.Opener) -> Loaded:
    images = {path.name: x for path, x in open_images([folder / x for x in plan.files]).items()}
    parameters: dict[str, Any] = {}
    notes: list[str] = []
    for file, tiles in plan.tiles.items():
        images[file] = udim.joined({tile: images[name] for tile, name in tiles.items()}, notes)
    first = plan.chosen[min(plan.chosen)][0]
    width, height = images[first.file].size
    # Scans that tile have their resolution in their names; maps painted for a mesh do not.
    if first.resolution and width != height and not plan.tiles:
        scale = max(height / width, 1), max(width / height, 1)
        offset = (1 - scale[0]) / 2, (1 - scale[1]) / 2  # The centre stays in place.
        images = {file: image.replace(scale=scale, offset=offset) for file, image in images.items()}
        notes.append(f"the {width} x {height} maps repeat along their short side, not stretch")
    chosen = dict(plan.chosen)
    if "base_color" in chosen and "opacity" not in chosen:
        map = chosen["base_color"][0]
        is_free = images[map.file].has_alpha and all(use.channel != "a" for use in map.uses)
        if is_free and map.is_unreal:
            notes.append(f"the alpha of {map.file} is not used: Unreal packs keep any data there")
        elif is_free and map.word in DIFFUSE_WORDS and not _is_cutout(images[map.file]):
            notes.append(f"the alpha of {map.file} is not used: it holds data, not a cut-out")
        elif is_free:
            chosen["opacity"] = map, Use("opacity", "a")
            notes.append(f"opacity: {map.file}, channel a")
    for role, (map, use) in chosen.items():
        image = images[map.file]
        if role in ("normal", "height"):
            parameters |= _relief(map, use, image, plan.convention, notes)
        elif use.channel == "a" and not image.has_alpha:
            notes.append(f"{role} keeps its default: {map.file} has no alpha")
        elif role == "displacement":
            parameters[role] = image.replace(channel=use.channel, factor=DISPLACEMENT_DEPTH)
        elif map.word == "m" and not maps.is_grey(image):
            notes.append(f"{role} keeps its default: {map.file} is in colour, so it holds masks")
        else:
            parameters[role] = _texture(map, use, image)
            if clipped := maps.clipped(FIELDS[role], parameters[role]):
                parameters[role] = clipped
                notes.append(f"{map.file} is clipped to the range of {role}")
    if "height" in parameters:  # The normal map turned out to be grey.
        parameters.pop("displacement", None)
    if "specular_color" in parameters:
        parameters["ior"] = 0  # As in glTF, this makes specular_color the reflectance itself.
    return Loaded(Material(**parameters), tuple(notes))


def _is_cutout(image: Texture) -> bool:
    """A cut-out is mostly clear or solid, and hides only padding. A gloss map or a mask is not."""
    pixels = maps.sample(image)
    rows = pixels[:: len(pixels) // 256 + 1] / np.float32(white_of(pixels))
    solid, clear = rows[..., -1] > 0.95, rows[..., -1] < 0.05
    if solid.mean() <= 0.01 or (solid | clear).mean() < 0.5:
        return False
    detail = abs(np.diff(rows[..., :-1], axis=1)).sum(axis=-1)
    shown, hidden = (detail[x[:, 1:] & x[:, :-1]] for x in (solid, clear))
    is_painted = np.count_nonzero(hidden) > hidden.size / 4
    return not (is_painted and shown.size and hidden.mean() > shown.mean())


def _texture(map: Map, use: Use, image: Texture) -> Texture:
    if use.role in COLORS and map.color_space == "acescg":
        image = maps.to_rec709(image, maps.ACESCG)
    elif use.role in COLORS and map.color_space:
        image = image.replace(color_space=map.color_space)
    channel = use.channel
    if use.role == "opacity" and not channel:
        # Editors often add a solid alpha to a grey mask.
        pixels = maps.sample(image) if image.has_alpha else None
        channel = "a" if pixels is not None and pixels[..., -1].min() < white_of(pixels) else "r"
    return image.replace(channel=channel, invert=use.invert)


def _relief(
    map: Map, use: Use, image: Texture, convention: Convention, notes: list[str]
) -> dict[str, Texture]:
    """Bump maps and normal maps often go by each other's names."""
    if use.role == "normal" and maps.is_grey(image):
        notes.append(f"{map.file} is grey, so it is read as a height map, not a normal map")
    elif use.role == "normal" or (map.word in ("bump", "b") and maps.points_up(image)):
        name, reason, _ = _settled(convention, image)
        notes.append(f"{map.file} is read as a {name.upper()} normal map: {reason}")
        return {"normal": image.replace(convention=name)}
    return {"height": image.replace(channel=use.channel or "r", factor=HEIGHT_DEPTH)}


def _settled(guess: Convention, image: Texture) -> Convention:
    if guess.is_firm:
        return guess
    if name := convention_of(maps.sample(image)):
        return Convention(name, "the other way its slopes would have curl", True)
    reason = f"its curl does not tell, and {guess.reason}; normal_convention= overrides this"
    return guess._replace(reason=reason)
