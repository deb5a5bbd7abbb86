"""Turns one row of a table into a material."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pbrpy._base.errors import prefixed
from pbrpy._base.paths import resolve
from pbrpy._base.text import printable
from pbrpy.loading.found import Found
from pbrpy.loading.parameters import COLORS, FIELDS
from pbrpy.loading.tables import cells
from pbrpy.loading.tables.columns import column
from pbrpy.models.document import make_texture
from pbrpy.models.mapping import VECTOR_MAPS
from pbrpy.models.material import Material

_ROUNDING = 0.005


class Row(NamedTuple):
    """`place` finds the row in its file, and `name` serves if no cell gives one."""

    place: str
    name: str
    cells: list[tuple[str, Any]]
    notes: tuple[str, ...] = ()
    fault: str = ""
    decimal_comma: bool = False


def describe(row: Row, path: Path, root: Path) -> Found:
    names = (str(c).strip() for h, c in row.cells if column(h).target == "name" and c is not None)
    name = printable(next(filter(None, names), row.name))
    place = f"{path.name}, {row.place} ({name!r})"
    try:
        if row.fault:
            raise ValueError(row.fault)
        check_headings(heading for heading, _ in row.cells)
        filled = [(heading, cell) for heading, cell in row.cells if not cells.is_blank(cell)]
        arguments = _arguments(filled, row.decimal_comma, path.parent, root)
    except ValueError as error:
        return Found.failed(name, path, f"{place}: {error}")
    remarks = [repr(heading) for heading, _ in filled if column(heading).target == "remark"]
    notes = [f"columns not used: {', '.join(remarks)}"] if remarks else []
    notes += _clip_rounding(arguments)
    if not arguments:
        notes.append(f"{row.place} gives no value, so every parameter has its default")
    unknown = [
        f"the column {heading!r}, which is no parameter.{column(heading).hint}".removesuffix(".")
        for heading, _ in filled
        if column(heading).target == "unknown"
    ]
    images = (value["texture"] for value in arguments.values() if isinstance(value, dict))
    return Found(
        name,
        path,
        partial(_build, place, arguments),
        (path, *dict.fromkeys(images)),
        (*row.notes, *notes),
        tuple(unknown),
    )


def check_headings(headings: Iterable[str]) -> None:
    seen: dict[tuple[str, int | None], str] = {}
    for heading in headings:
        parsed = column(heading)
        if parsed.target == "misspelt":
            raise ValueError(f"there is no parameter {heading!r}.{parsed.hint}")
        if not parsed.is_parameter:
            continue
        for (target, channel), other in seen.items():
            overlaps = channel == parsed.channel or None in (channel, parsed.channel)
            if target == parsed.target and overlaps:
                raise ValueError(f"the columns {other!r} and {heading!r} both give {target}")
        seen[parsed.target, parsed.channel] = heading


def _arguments(
    filled: list[tuple[str, Any]], decimal_comma: bool, base: Path, root: Path
) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    channels: dict[str, dict[int, Any]] = {}
    for heading, cell in filled:
        name, channel, unit, _ = parsed = column(heading)
        if not parsed.is_parameter:
            continue
        if channel is not None:
            value = cells.number(name, cell, unit, decimal_comma)
            # Integers stay so, as they may be sRGB levels.
            is_integer = not unit and str(cell).strip().isdecimal()
            channels.setdefault(name, {})[channel] = cell if is_integer else value
        elif name == "layering":
            arguments[name] = str(cell).strip().lower()
        elif isinstance(cell, dict) or cells.is_image(cell) or name in VECTOR_MAPS:
            arguments[name] = _texture_entry(name, cell, base, root)
        else:
            parse = cells.color if name in COLORS else cells.number
            arguments[name] = parse(name, cell, unit, decimal_comma)
    for name, given in channels.items():
        if len(given) < 3:
            raise ValueError(f"{name} needs all of red, green and blue")
        arguments[name] = cells.color(name, [given[index] for index in range(3)])
    return arguments


def _clip_rounding(arguments: dict[str, Any]) -> Iterator[str]:
    """A value that is further out of range is more likely a slip than an exporter's rounding."""
    for name, value in arguments.items():
        if isinstance(value, float | list) and FIELDS[name].low == 0:
            low, high = FIELDS[name].low, FIELDS[name].high
            given = value if isinstance(value, list) else [value]
            if any(not low <= x <= high for x in given) and all(
                low - _ROUNDING <= x <= high + _ROUNDING for x in given
            ):
                clipped = [min(max(x, low), high) for x in given]
                arguments[name] = clipped if isinstance(value, list) else clipped[0]
                yield f"{name} of {value} is clipped to the range from {low:g} to {high:g}"


def _texture_entry(name: str, cell: Any, base: Path, root: Path) -> dict[str, Any]:
    entry = {"texture": cell.strip()} if cells.is_image(cell) else cell
    if not isinstance(entry, dict) or not isinstance(entry.get("texture"), str):
        raise ValueError(
            f"{name} is {cell!r}, which is neither an image's path nor an object with 'texture'"
        )
    return {**entry, "texture": resolve(entry["texture"], base, root)}


def _build(place: str, arguments: dict[str, Any]) -> Material:
    with prefixed(place, TypeError, OSError):
        values: dict[str, Any] = {
            name: make_texture(value["texture"], value) if isinstance(value, dict) else value
            for name, value in arguments.items()
        }
        return Material(**values)
