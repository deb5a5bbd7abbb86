"""The rows of Material's albedo table that one material reads, as a constant array."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy._base import schema
from pbrpy._base.kernel import Rows
from pbrpy.export.write import INDENT, Writer

Nodes = Mapping[str, Mapping[str, NDArray[np.float64]]]

LOOKUP = "albedo_entry"
ARRAY = "ALBEDO_TABLE"

_STARTS = {
    "ggx": 0,
    "sheen": schema.TABLES["SHEEN_TABLE"],
    "anisotropic": schema.TABLES["ANISOTROPIC_TABLE"],
}

# A driver may round a parameter that is this close to a node into the cell on its other side.
_MARGIN = 1e-5


class Excerpt(NamedTuple):
    """Positions in the whole table, and the values of each parameter that they serve."""

    indices: NDArray[np.intp]
    ranges: dict[str, tuple[float, float]]


def _lookups(options: Mapping[str, int]) -> list[tuple[str, dict[str, str]]]:
    """Each part that the BRDF reads, with the parameter that it looks up on each axis."""
    lookups = [("sheen", {"sheen_roughness": "sheen_roughness"})] * options["sheen"]
    if schema.OPTIONS["layering"][options["layering"]] == "balanced":
        lookups += [("ggx", {"roughness": "clearcoat_roughness"})] * options["clearcoat"]
        lookups.append(("ggx", {"roughness": "roughness"}))
        if options["anisotropy"]:
            lookups.append(("anisotropic", {"roughness": "roughness", "anisotropy": "anisotropy"}))
    return lookups


def _nodes_around(value: float, nodes: NDArray[np.float64]) -> tuple[float, float]:
    below, above = np.searchsorted(nodes, [value - _MARGIN, value + _MARGIN])
    return nodes[np.clip(below - 1, 0, len(nodes) - 2)], nodes[np.clip(above, 1, len(nodes) - 1)]


def excerpt(options: Mapping[str, int], values: Mapping[str, Any], table: Nodes) -> Excerpt:
    indices = []
    ranges: dict[str, tuple[float, float]] = {}
    for part, axes in _lookups(options):
        nodes = table[part]
        *rows, columns = nodes["n_dot_v"].shape
        wanted = np.ones(rows, bool)
        for axis, parameter in axes.items():
            along = nodes[axis][..., 0]
            low, high = _nodes_around(float(values[parameter]), np.unique(along))
            wanted &= (low <= along) & (along <= high)
            least, most = ranges.get(parameter, (0.0, 1.0))
            ranges[parameter] = (least if low == along.min() else max(least, low), min(most, high))
        # A row ends with its mean.
        positions = np.arange(wanted.size * (columns + 1)).reshape(*rows, -1)
        indices.append(_STARTS[part] + positions[wanted].ravel())
    return Excerpt(np.unique(np.concatenate(indices)), ranges)


def describe_range(low: float, high: float) -> str:
    inside = math.ceil(low * 1e5 - 1e-6) / 1e5, math.floor(high * 1e5 + 1e-6) / 1e5
    return "{} holds {:g} to {:g} only".format(ARRAY, *inside)


def prototype(writer: Writer) -> str:
    return f"{writer.name('vec4')} {LOOKUP}(int index)"


def write(writer: Writer, table: Rows, part: Excerpt) -> list[str]:
    """The array, and the function that finds an entry of the whole table in it."""
    vec4, count = writer.name("vec4"), len(part.indices)
    opening, closing = (text.replace("{type}", vec4) for text in writer.language.array)
    entries = [f"{vec4}({', '.join(map(str, row))})" for row in table[part.indices]]
    skipped = part.indices - np.arange(count)
    runs = np.flatnonzero(np.diff(skipped)) + 1
    return [
        "// Directional albedos over the root of the cosine: two values, and their steps to the",
        "// next entry. These rows serve only the ranges noted beside the parameters.",
        f"{writer.language.constant} {vec4} {ARRAY}[{count}] = {opening}",
        *(f"{INDENT}{entry}," for entry in entries[:-1]),
        f"{INDENT}{entries[-1]}",
        f"{closing};",
        "",
        f"// `index` counts the entries of the whole table, most of which {ARRAY} leaves out.",
        prototype(writer) + " {",
        f"{INDENT}int left_out = {skipped[0]};",
        *(f"{INDENT}if (index >= {part.indices[at]}) left_out = {skipped[at]};" for at in runs),
        f"{INDENT}return {ARRAY}[clamp(index - left_out, 0, {count - 1})];",
        "}",
    ]
