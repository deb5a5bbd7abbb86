"""The rows of a parsed JSON or TOML file."""

from collections.abc import Iterator
from typing import Any

from pbrpy.loading.tables.columns import MAX_COLUMNS, column, describes_materials
from pbrpy.loading.tables.rows import Row

_CONTAINERS = ("materials", "material", "data")


def rows(data: Any, stem: str) -> Iterator[Row]:
    """From a list of materials, materials by name, either under "materials", or one material."""
    key = None
    if isinstance(data, dict):
        key = next((k for k in data if k.lower() in _CONTAINERS and _holds_rows(data[k])), None)
    if key is None:
        yield from _rows(data, stem, ())
        return
    others = {k: value for k, value in data.items() if k != key and _has_materials(value)}
    notes = _unused([k for k in data if k != key and k not in others])
    yield from _rows(data[key], stem, notes)
    for name, value in others.items():
        for row in _rows(value, name, notes):
            yield row._replace(place=f"{name!r:.80}, {row.place}")


def _has_materials(data: object) -> bool:
    """Whether what stands beside "materials" is more of them."""
    return any(describes_materials(key for key, _ in row.cells) for row in _rows(data, "", ()))


def _rows(data: Any, stem: str, notes: tuple[str, ...]) -> Iterator[Row]:
    if isinstance(data, list):
        for number, entry in enumerate(data, 1):
            yield _row(f"entry {number}", f"{stem} {number}", entry, notes)
    elif isinstance(data, dict) and _holds_rows(data):
        remarks = list(filter(_is_remark, _keys_of_values(data)))
        notes += _unused(remarks)
        for number, (name, entry) in enumerate(data.items(), 1):
            if name not in remarks:
                yield _row(f"entry {number}", name, entry, notes)
    elif isinstance(data, dict):
        yield _row("entry 1", stem, data, notes)


def _holds_rows(data: object) -> bool:
    if not isinstance(data, dict):
        return isinstance(data, list)
    objects = [value for value in data.values() if isinstance(value, dict)]
    return any("texture" not in value for value in objects) and not any(
        column(key).is_parameter for key in _keys_of_values(data)
    )


def _keys_of_values(data: dict[str, Any]) -> list[str]:
    return [key for key, value in data.items() if not isinstance(value, dict)][:MAX_COLUMNS]


def _is_remark(key: str) -> bool:
    return column(key).target in ("remark", "name") or key.startswith(("$", "_"))


def _unused(keys: list[str]) -> tuple[str, ...]:
    """Short, because each row carries it."""
    listed = ", ".join(map(repr, keys))
    return (f"keys not used: {listed:.1000}{'...' * (len(listed) > 1000)}",) if keys else ()


def _row(place: str, name: str, entry: object, notes: tuple[str, ...]) -> Row:
    if not isinstance(entry, dict):
        return Row(place, name, [], fault=f"it must be an object of parameters, not {entry!r:.80}")
    fault = f"it has {len(entry):,} keys; the limit is {MAX_COLUMNS}" * (len(entry) > MAX_COLUMNS)
    return Row(place, name, list(entry.items())[:MAX_COLUMNS], notes, fault=fault)
