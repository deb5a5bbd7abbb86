"""A model's albedo table, as a constant array."""

from pbrpy._base.kernel import Rows
from pbrpy.export.write import INDENT, Writer

LOOKUP = "albedo_entry"
ARRAY = "ALBEDO_TABLE"


def prototype(writer: Writer) -> str:
    return f"{writer.name('vec4')} {LOOKUP}(int index)"


def write(writer: Writer, table: Rows) -> list[str]:
    vec4, count = writer.name("vec4"), len(table)
    opening, closing = (text.replace("{type}", vec4) for text in writer.language.array)
    entries = [f"{vec4}({', '.join(map(str, row))})" for row in table]
    return [
        f"{writer.language.constant} {vec4} {ARRAY}[{count}] = {opening}",
        *(f"{INDENT}{entry}," for entry in entries[:-1]),
        f"{INDENT}{entries[-1]}",
        f"{closing};",
        "",
        prototype(writer) + " {",
        f"{INDENT}return {ARRAY}[clamp(index, 0, {count - 1})];",
        "}",
    ]
