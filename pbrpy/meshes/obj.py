"""Wavefront OBJ files: their lines are sorted by keyword, and `np.loadtxt` parses the numbers.

No OBJ library serves. trimesh misreads indices, tinyobjloader reads a malformed number as 0, ufbx's
binding frees objects that are in use, and rapidobj's has no wheels for Python 3.11 or Arm.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy._base import stopping
from pbrpy._base.arguments import FloatArray
from pbrpy._base.files import as_text
from pbrpy.meshes.polygons import NO_TRIANGLES, Arrays, Attribute, Polygons, triangulate
from pbrpy.meshes.surface import Indices

# In the order of a corner's indices.
_KEYWORDS = {"positions": "v", "uvs": "vt", "normals": "vn"}
_LINE_END = re.compile(r"(?<!\\)\n")
# So many characters stay in the cache while they are parsed.
_BLOCK = 2**19
_NEWLINE, _SLASH, _SPACE = b"\n/ "


class _Lines(NamedTuple):
    """The lines of a block that have one keyword."""

    rows: Indices  # among the block's lines
    numbers: NDArray[Any]
    bounds: Indices  # where each line's numbers start, and then where the last line's end
    slashes: NDArray[np.uint8]  # how many come just before each number


def _split(block: str) -> tuple[NDArray[np.uint8], Indices]:
    """The characters, padded for looking ahead, and where each line starts and the last ends."""
    codes = np.frombuffer(f"\n{block}\n  ".encode("ascii", "replace"), np.uint8)
    return codes, np.flatnonzero(codes == _NEWLINE) + 1


def _blocks(text: str) -> Iterator[tuple[str, NDArray[np.uint8], Indices]]:
    """Whole lines without comments or indents, and what `_split` gives for them."""
    start = 0
    while start < len(text):
        stopping.check()
        end = found.end() if (found := _LINE_END.search(text, start + _BLOCK)) else len(text)
        block, start = text[start:end], end
        # Looking for one character is far quicker than a replacement that finds nothing.
        if "#" in block:  # A material's name may have one.
            block = re.sub("usemtl.*", lambda line: line[0].replace("#", "\0"), block)
            block = re.sub("#.*", "", block)
        block = block.replace("\\\n", " ") if "\\" in block else block
        codes, starts = _split(block)
        if np.isin(codes[starts[:-1]], list(b" \t")).any():
            block = re.sub(r"(?m)^[ \t]+", "", block)
            codes, starts = _split(block)
        yield block, codes, starts


def _parse(text: NDArray[np.uint8], dtype: type) -> NDArray[Any]:
    # With a last number, an empty text is no special case.
    return np.loadtxt([text.tobytes() + b" 0"], dtype, comments=None, ndmin=1)[:-1]


def _lines(block: NDArray[np.uint8], starts: Indices, keyword: str) -> _Lines:
    rows = np.flatnonzero(block[starts[:-1]] == ord(keyword[0]))
    rows = rows[block[starts[rows] + len(keyword) - 1] == ord(keyword[-1])]
    rows = rows[block[starts[rows] + len(keyword)] <= _SPACE]
    edges = np.append(0, (starts[rows + 1] - starts[rows]).cumsum())
    firsts, lasts = rows[np.diff(rows, prepend=-2) > 1], rows[np.diff(rows, append=-1) != 1]
    runs = map(slice, starts[firsts].tolist(), starts[lasts + 1].tolist())
    text = np.frombuffer(bytearray().join(map(block.data.__getitem__, runs)), np.uint8)
    text[edges[:-1]] = text[edges[:-1] + len(keyword) - 1] = _SPACE
    is_slash = text == _SLASH if keyword == "f" else np.zeros(len(text), bool)
    is_word = (text > _SPACE) ^ is_slash
    text = (text - _SPACE) * is_word.view(np.uint8) + _SPACE
    dtype = np.int32 if keyword == "f" else np.float64
    try:
        numbers = _parse(text, dtype)
    except ValueError:
        for row, words in zip(rows, np.split(text, edges[1:-1]), strict=True):
            try:
                _parse(words, dtype)
            except ValueError:
                line = block[starts[row] : starts[row + 1] - 1].tobytes().decode()[:80]
                raise ValueError(
                    f"a number in {line!r} is malformed, or has a decimal comma"
                ) from None
        raise
    gaps = np.flatnonzero(is_word[1:] > is_word[:-1])
    slashes = np.zeros(len(gaps), np.uint8)
    if is_slash.any():
        slashes += is_slash.take(gaps)
        slashes += slashes & is_slash.take(gaps - 1)
    return _Lines(rows, numbers, np.searchsorted(gaps, edges), slashes)


def _columns(lines: _Lines, first: int, count: int) -> FloatArray:
    """Some of each line's numbers, with NaN for those that it lacks."""
    places = lines.bounds[:-1] + np.arange(first, first + count)[:, None]
    return np.append(lines.numbers, np.nan).take(np.where(places < lines.bounds[1:], places, -1)).T


def _corners(faces: _Lines, defined: Sequence[tuple[int, Indices]]) -> tuple[Indices, Indices]:
    """Each face's size, and each corner's three indices, from 1, with 0 for one left out.

    A negative index counts back from its face. For each kind of index, `defined` has the number
    of lines in earlier blocks, and the rows of those in this one.
    """
    slots = faces.slashes.copy()
    slots[1:] += (slots[1:] == 1) & (slots[:-1] == 1)
    if slots[:1].any() or ((slots[1:] > 0) & (slots[1:] <= slots[:-1])).any():
        raise ValueError("a corner of a face is not written as v, v/vt, v//vn or v/vt/vn")
    numbers = faces.numbers
    if (relative := numbers < 0).any():
        face = np.repeat(np.arange(len(faces.rows)), np.diff(faces.bounds))
        above = [earlier + np.searchsorted(rows, faces.rows) for earlier, rows in defined]
        counted = numbers + 1 + np.array(above)[slots, face]
        numbers = np.where(relative & (counted > 0), counted, numbers)
    corner = np.cumsum(slots == 0)
    corners = np.zeros((3, corner[-1] if len(corner) else 0), np.int32)
    corners[slots, corner - 1] = numbers
    return np.diff(np.append(0, corner)[faces.bounds]), corners


def _polypaint(text: str) -> FloatArray:
    """ZBrush writes its vertex colours in comments, as a mask, red, green and blue in hex."""
    digits = "".join(re.findall(r"#MRGB ((?:[0-9a-fA-F]{8})+)", text))
    return np.frombuffer(bytes.fromhex(digits), np.uint8).reshape(-1, 4)[:, 1:] / 255


def read(data: bytes) -> Arrays:
    sizes, attributes = _polygons(as_text(data), lambda face, keyword, text: None)
    return triangulate(sizes, **attributes)


def read_by_material(text: str) -> Iterator[tuple[str, Arrays]]:
    """The faces of each material. Those that are in a smoothing group come on their own."""
    state = {"usemtl": "", "s": "off"}
    labels = {("", False): 0}
    firsts, runs = [0], [0]

    def change(face: int, keyword: str, text: str) -> None:
        state[keyword] = text.replace("\0", "#")
        key = state["usemtl"], state["s"].lower() not in ("off", "0")
        firsts.append(face)
        runs.append(labels.setdefault(key, len(labels)))

    sizes, attributes = _polygons(text, change)
    if not (sizes > 2).any():
        raise ValueError(NO_TRIANGLES)
    polygons = Polygons(sizes, attributes)
    label = np.where(sizes > 2, np.repeat(runs, np.diff([*firsts, len(sizes)])), -1)
    order = np.argsort(label, kind="stable")
    bounds = np.searchsorted(label[order], np.arange(len(labels) + 1))
    for (name, smooth), start, end in zip(labels, bounds, bounds[1:], strict=False):
        if end > start:
            yield name, polygons.triangulated(order[start:end], {}) | {"smooth": smooth}


def _polygons(
    text: str, on_change: Callable[[int, str, str], None]
) -> tuple[Indices, dict[str, Attribute]]:
    """`on_change` hears of each material and smoothing group, and the face that it starts at."""
    text, count = text or "\n", 0
    totals = dict.fromkeys(_KEYWORDS, 0)
    pieces: dict[str, list[Any]] = {name: [] for name in (*_KEYWORDS, "colors")}
    faces = []
    for source, block, starts in _blocks(text):
        polygons, defined = _lines(block, starts, "f"), []
        rows = np.flatnonzero(np.isin(block[starts[:-1]], list(b"us")))
        for row, face in zip(rows, np.searchsorted(polygons.rows, rows).tolist(), strict=True):
            keyword, rest, *_ = *source[starts[row] - 1 : starts[row + 1] - 2].split(None, 1), ""
            if keyword in ("usemtl", "s"):
                on_change(count + face, keyword, rest.strip())
        count += len(polygons.rows)
        for name, keyword in _KEYWORDS.items():
            lines = _lines(block, starts, keyword)
            defined.append((totals[name], lines.rows))
            totals[name] += len(lines.rows)
            pieces[name].append(_columns(lines, 0, 2 if name == "uvs" else 3))
            if name == "positions":
                if (np.diff(lines.bounds) < 3).any():
                    raise ValueError("a 'v' line has fewer than three numbers")
                pieces["colors"].append(_columns(lines, 3, 3))
        faces.append(_corners(polygons, defined))
    sizes, corners = (np.concatenate(kind, -1) for kind in zip(*faces, strict=True))
    attributes = {}
    for (name, keyword), indices in zip(_KEYWORDS.items(), corners, strict=True):
        least = int(name == "positions")
        # Some exporters write indices for UVs or normals, and then leave all of those out.
        if least or (totals[name] and indices.any()):
            if len(bad := indices[(indices < least) | (indices > totals[name])]):
                raise ValueError(
                    f"a face has the index {bad[0]}, which is out of range for "
                    f"{totals[name]:,} {keyword!r} lines"
                )
            indices -= 1
            attributes[name] = Attribute(np.concatenate(pieces[name]), indices)
    colors, painted = np.concatenate(pieces["colors"]), _polypaint(text)
    colors = painted if len(painted) == len(colors) else colors
    if not np.isnan(colors[:, 2]).all():
        attributes["colors"] = Attribute(colors, corners[0])
    return sizes, attributes
