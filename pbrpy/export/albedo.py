"""The whole of glass's albedo table: as a constant array if it fits, and else as a texture.

Direct3D and GL drivers have room for 4,096 constant vectors, and the isotropic table has five times
as many entries. So the array holds ten bits of each value, and no steps between entries.
"""

import re

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.kernel import Rows
from pbrpy._base.schema import TABLES
from pbrpy.export.write import INDENT, Writer

LOOKUP = "albedo_entry"
TEXTURE_WIDTH = 512

_MOST_VECTORS = 3600
_VALUES_PER_VECTOR = 12
_GLASS_ROW, _EXCESS_ROW = TABLES["GLASS_SIZE"] + 1, TABLES["EXCESS_SIZE"] + 1

_FROM_ARRAY = """
float albedo_value(int index) {
    uint word = ALBEDO_TABLE[index / 12][index / 3 % 4];
    float root = float((word >> uint(index % 3 * 10)) & 1023u) / 1023.0;
    return root * root * root;
}

vec2 albedo_pair(int index) {
    return vec2(albedo_value(2 * index), albedo_value(2 * index + 1));
}"""

_ENTRY = f"""
// Two values, and their steps to the next row.
vec4 {LOOKUP}(int index) {{
    vec2 here = albedo_pair(index);
    int row = index < {TABLES["EXCESS_TABLE"]} ? {_GLASS_ROW} : {_EXCESS_ROW};
    return vec4(here, albedo_pair(index + row) - here);
}}"""


def prototype(writer: Writer) -> str:
    return f"{writer.name('vec4')} {LOOKUP}(int index)"


def _values(table: Rows, multiple: int) -> NDArray[np.float32]:
    """With an entry after the last, for its step."""
    values = np.append(table[:, :2], table[-1, :2])
    return np.pad(values, (0, -len(values) % multiple))


def texels(table: Rows) -> NDArray[np.float32]:
    return _values(table, 2 * TEXTURE_WIDTH).reshape(-1, TEXTURE_WIDTH, 2)


def _array(writer: Writer, table: Rows) -> list[str]:
    steps = np.rint(np.cbrt(_values(table, _VALUES_PER_VECTOR).clip(0, 1)) * 1023).astype(int)
    uvec4 = writer.name("uvec4")
    opening, closing = (text.replace("{type}", uvec4) for text in writer.language.array)
    rows = [
        f"{INDENT}{uvec4}({', '.join(f'{word}u' for word in vector)})"
        for vector in steps.reshape(-1, 4, 3) @ np.array([1, 1 << 10, 1 << 20])
    ]
    return [
        "// The energy that rough glass loses, for every roughness and index of refraction. A word",
        "// holds the cube roots of three values.",
        f"{writer.language.constant} {uvec4} ALBEDO_TABLE[{len(rows)}] = {opening}",
        ",\n".join(rows),
        f"{closing};",
        _FROM_ARRAY,
    ]


def _texture(writer: Writer) -> list[str]:
    declaration, read = writer.language.texture
    texel = read.format(
        name="albedo_table", x=f"index % {TEXTURE_WIDTH}", y=f"index / {TEXTURE_WIDTH}"
    )
    return [
        "// The energy that rough glass loses. Bind the table of pbrpy.bake.glass(model) here.",
        f"{declaration} albedo_table;",
        "",
        f"vec2 albedo_pair(int index) {{\n{INDENT}return {texel}.xy;\n}}",
    ]


def write(writer: Writer, table: Rows) -> list[str]:
    fits = 2 * len(table) < _MOST_VECTORS * _VALUES_PER_VECTOR
    text = "\n".join([*(_array(writer, table) if fits else _texture(writer)), _ENTRY])
    return [re.sub(r"\bvec[24]\b", lambda match: writer.name(match[0]), text)]
