"""PLY files, as text or binary.

trimesh does not serve: it refuses binary faces of mixed sizes, and splits concave ones wrongly.
"""

import io
import re
import struct
from array import array
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.files import as_text
from pbrpy.meshes.frames import weld
from pbrpy.meshes.polygons import NO_TRIANGLES, Arrays, Attribute, triangulate
from pbrpy.meshes.surface import Indices

_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPES = {
    **{"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I"},
    **{"int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i", "uint32": "I"},
    **{"int64": "q", "uint64": "Q", "float16": "e", "float32": "f", "float64": "d"},
    **{"float": "f", "double": "d"},
}
_NAMES = {
    "positions": ["x y z"],
    "normals": ["nx ny nz", "normal_x normal_y normal_z"],
    "uvs": ["s t", "u v", "texture_u texture_v", "texture_s texture_t"],
    "colors": ["red green blue", "r g b", "diffuse_red diffuse_green diffuse_blue"],
}
_CUT_SHORT = "it is cut short, or its header is wrong"
_TOO_LONG = "it has more data than its header declares"


class _Property(NamedTuple):
    name: str
    type: str  # as `struct` and NumPy spell it
    length_type: str | None  # of a list


class _Column(NamedTuple):
    values: NDArray[Any]
    lengths: NDArray[np.intp]  # of a list in each row; for a single number, just [1]


_Element = dict[str, _Column]
_Declared = tuple[str, int, list[_Property]]


def _header(header: bytes) -> tuple[bool, list[_Declared]]:
    """Whether the body is text, and each element's name, count and properties."""
    form, elements = "ascii", list[_Declared]()

    def code(name: str) -> str:
        return _BYTE_ORDERS[form] + ("d" if form == "ascii" else _TYPES[name])

    for line in (raw.decode("latin_1") for raw in header.splitlines()):
        try:
            match line.split():
                case ["format", name, *_]:
                    form = name
                case ["element", name, count] if count.isdecimal():
                    elements.append((name, int(count), []))
                case ["property", "list", length, kind, name] if _TYPES[length] not in "efd":
                    elements[-1][2].append(_Property(name, code(kind), code(length)))
                case ["property", kind, name]:
                    elements[-1][2].append(_Property(name, code(kind), None))
                case ["element" | "property", *_]:
                    raise LookupError
        except LookupError:
            raise ValueError(f"its header cannot have {line[:60]!r} in format {form!r}") from None
    return form == "ascii", [element for element in elements if all(element)]


def _walk(body: bytes, at: int, count: int, properties: list[_Property]) -> Indices:
    """The byte at which each row of a binary element starts, and then its end."""
    steps = [
        (p.length_type and struct.Struct(p.length_type), struct.calcsize(p.type))
        for p in properties
    ]
    starts = [at]
    for _ in range(count):
        for prefix, size in steps:
            if at + (prefix.size if prefix else size) > len(body):
                raise ValueError(_CUT_SHORT)
            at += prefix.size + size * abs(prefix.unpack_from(body, at)[0]) if prefix else size
        starts.append(min(at, len(body)))
    return np.array(starts)


def _take(body: bytes, kind: str, places: Indices, width: int = 1) -> NDArray[Any]:
    """The `width` numbers at each of some bytes."""
    size = struct.calcsize(kind)
    runs = np.ndarray(max(len(body) - width * size + 1, 0), f"V{width * size}", body, 0, (1,))
    return runs[places].view(kind)


def _columns(
    body: bytes, starts: Indices, properties: list[_Property]
) -> tuple[_Element, Indices] | None:
    """An element's columns, and where its rows end. None if a row runs into the next."""
    at, limits, columns = starts[:-1], starts[1:], {}
    for name, kind, length_type in properties:
        size, lengths = struct.calcsize(kind), np.ones(1, np.intp)
        if length_type:
            if ((after := at + struct.calcsize(length_type)) > limits).any():
                return None
            at, lengths = after, _take(body, length_type, at).astype(np.intp)
        least, most = int(lengths.min()), int(lengths.max())
        if least < 0 or most > len(body) or ((ends := at + size * lengths) > limits).any():
            return None
        if least == most > 0:
            values = _take(body, kind, at, most)
        else:
            places = np.repeat(ends - size * lengths.cumsum(), lengths)
            values = _take(body, kind, places + size * np.arange(len(places)))
        columns[name], at = _Column(values, lengths), ends
    return columns, at


def _binary_element(
    body: bytes, at: int, count: int, properties: list[_Property]
) -> tuple[_Element, int]:
    """The element that starts at a byte, and the byte where it ends."""
    # Most often every row is as long as the first, and then there is no need to walk.
    stride = int(_walk(body, at, 1, properties)[1]) - at
    if at + count * stride <= len(body):
        starts: Indices = np.arange(at, at + count * stride + 1, stride)
        if (read := _columns(body, starts, properties)) and (read[1] == starts[1:]).all():
            return read[0], int(starts[-1])
    starts = _walk(body, at, count, properties)
    if not (read := _columns(body, starts, properties)):
        raise ValueError(_CUT_SHORT)
    return read[0], int(starts[-1])


def _read_binary(body: bytes, declared: list[_Declared]) -> dict[str, _Element]:
    at, elements = 0, {}
    for name, count, properties in declared:
        elements[name], at = _binary_element(body, at, count, properties)
    if body[at:].strip(b"\0\r\n "):
        raise ValueError(_TOO_LONG)
    return elements


def _read_text(text: bytes, declared: list[_Declared]) -> dict[str, _Element]:
    """A row is a line. MeshLab may leave more numbers on it than the header declares."""
    numbers, ends = array("d"), array("q", [0])
    for words in filter(None, map(bytes.split, io.BytesIO(text))):
        numbers.extend(map(float, words))
        ends.append(8 * len(numbers))
    body, starts, elements = numbers.tobytes(), np.array(ends), {}
    for name, count, properties in declared:
        if count >= len(starts) or not (read := _columns(body, starts[: count + 1], properties)):
            raise ValueError(_CUT_SHORT)
        elements[name], starts = read[0], starts[count:]
    if len(starts) > 1:
        raise ValueError(_TOO_LONG)
    return elements


def _elements(data: bytes) -> dict[str, _Element]:
    if not re.search(rb"format\s+binary", data[:4096]):
        data = as_text(data).encode()
    # A binary body may start with a newline's byte, so the header's own line ending decides.
    if not (end := re.search(rb"(\r\n|\r|\n)[ \t]*end_header[ \t]*(\1|\r?\n|$)", data)):
        raise ValueError("it has no 'end_header' line")
    is_text, declared = _header(data[: end.start()])
    return (_read_text if is_text else _read_binary)(data[end.end() :], declared)


def _attributes(element: _Element) -> Arrays:
    """What the element has a row of for each vertex, or each face."""
    single = {name: values for name, (values, lengths) in element.items() if (lengths == 1).all()}
    found = {}
    for attribute, spellings in _NAMES.items():
        for names in map(str.split, spellings):
            if single.keys() >= set(names):
                found[attribute] = np.column_stack([single[name] for name in names])
    return found


def read(data: bytes) -> Arrays:
    elements = _elements(data)
    faces, vertices = elements.get("face", {}), _attributes(elements.get("vertex", {}))
    polygons = faces.get("vertex_indices") or faces.get("vertex_index")
    if not polygons or polygons.lengths.max() < 3 or "positions" not in vertices:
        raise ValueError(NO_TRIANGLES)
    corners, sizes = polygons.values.astype(np.intp), polygons.lengths
    attributes = {name: Attribute(values, corners) for name, values in vertices.items()}
    if "colors" not in vertices and (colors := _attributes(faces).get("colors")) is not None:
        attributes["colors"] = Attribute(colors, np.repeat(np.arange(len(sizes)), sizes))
    if (texcoord := faces.get("texcoord")) and len(texcoord.values):
        mapped = texcoord.lengths > 0
        if not np.array_equal(texcoord.lengths, 2 * sizes * mapped):
            raise ValueError("a face's texcoord must hold two numbers for each corner")
        uvs = np.zeros((len(corners), 2))
        uvs[np.repeat(mapped, sizes)] = texcoord.values.reshape(-1, 2)
        welded = weld(uvs)
        distinct = np.zeros_like(uvs)
        distinct[welded] = uvs
        attributes["uvs"] = Attribute(distinct, welded)
    return triangulate(sizes, **attributes)
