"""UDIM tiles: an image for each unit square of UVs, numbered from 1001 in rows of ten."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pbrpy._base.pixels import Pixels, white_of
from pbrpy.images import resized
from pbrpy.loading import maps
from pbrpy.textures.texture import Texture

FIRST = 1001
MAX_TEXELS = 1 << 26  # of the joined tiles, which are reduced to fit

_TOKENS = {"<udim>": r"(1\d\d\d)", "<uvtile>": r"u([1-9]|10)_v([1-9]\d?)"}
_TOKEN = re.compile("|".join(_TOKENS), re.IGNORECASE)


class Layout(NamedTuple):
    """The rectangle of UVs around some tiles, with v upward."""

    left: int
    bottom: int
    columns: int
    rows: int


def place(tile: int) -> tuple[int, int]:
    """Its column, and its row from the bottom."""
    row, column = divmod(tile - FIRST, 10)
    return column, row


def layout_of(tiles: Iterable[int]) -> Layout:
    places = np.array([place(tile) for tile in tiles])
    return Layout(*places.min(0).tolist(), *(np.ptp(places, axis=0) + 1).tolist())


def is_tiled(name: str) -> bool:
    return bool(_TOKEN.search(name))


def tiles_among(pattern: Path, names: Iterable[str]) -> dict[int, str]:
    """The names that a file name with <UDIM> or <UVTILE> stands for."""
    token = _TOKEN.search(pattern.name)
    assert token
    before, after = map(re.escape, (pattern.name[: token.start()], pattern.name[token.end() :]))
    matcher = re.compile(before + _TOKENS[token[0].lower()] + after, re.IGNORECASE)
    tiles = {}
    for match in filter(None, map(matcher.fullmatch, sorted(names))):
        first, *row = map(int, match.groups())
        tiles[FIRST - 11 + first + 10 * row[0] if row else first] = match[0]
    return {tile: name for tile, name in sorted(tiles.items()) if tile >= FIRST}


def joined(tiles: Mapping[int, Texture], notes: list[str]) -> Texture:
    """One texture with the first tile's options, which also fills any gaps between the tiles."""
    left, bottom, columns, rows = layout_of(tiles)
    first = tiles[min(tiles)]
    if len(tiles) == 1:
        return first
    width, height = largest = np.max([tile.size for tile in tiles.values()], 0).tolist()
    while columns * rows * width * height > MAX_TEXELS:
        width, height = max(width // 2, 1), max(height // 2, 1)
    if [width, height] != largest:
        notes.append(f"{len(tiles)} UDIM tiles are reduced to {width} x {height} to fit one map")
    headers = [tile._source.header for tile in tiles.values()]
    has_alpha = any(tile.has_alpha for tile in tiles.values())
    channels = (3 if any(header.channels > 2 for header in headers) else 1) + has_alpha
    dtype = np.result_type(*(header.dtype for header in headers))
    image = np.empty((rows, height, columns, width, channels), dtype)
    for number, tile in sorted(tiles.items()):
        halvings = (min(tile.size[0] // width, tile.size[1] // height) or 1).bit_length() - 1
        pixels = _converted(resized(maps.reduced(tile, halvings), width, height), image)
        column, row = place(number)
        if tile is first:
            image[...] = pixels[:, None]
        image[bottom + rows - 1 - row, :, column - left] = pixels
    return first.replace(
        source=image.reshape(rows * height, columns * width, channels),
        scale=(1 / columns, 1 / rows),
        offset=(-left / columns, (bottom + rows - 1) / rows),
    )


def _converted(pixels: Pixels, like: Pixels) -> Pixels:
    """Tiles may differ in their channels and their precision."""
    if pixels.dtype != like.dtype:
        pixels = (pixels * np.float32(white_of(like) / white_of(pixels))).astype(like.dtype)
    have, want = pixels.shape[-1], like.shape[-1]
    if have == want:
        return pixels
    converted = np.full((*pixels.shape[:2], want), white_of(like), like.dtype)
    converted[..., : 3 if want > 2 else 1] = pixels[..., : 3 if have > 2 else 1]
    if have in (2, 4):
        converted[..., -1] = pixels[..., -1]
    return converted
