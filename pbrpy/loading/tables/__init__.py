"""Materials from CSV, JSON and TOML tables of parameters. docs/loading.md describes them."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from pbrpy._base.text import parse_json, parse_toml, read_text
from pbrpy.loading.found import Found
from pbrpy.loading.tables import delimited, nested, physically_based, records
from pbrpy.loading.tables.columns import column, count_parameters, describes_materials
from pbrpy.loading.tables.rows import Row, describe
from pbrpy.models import document
from pbrpy.models.material import Material
from pbrpy.models.openpbr import OpenPBR

_SAMPLED_ROWS = 50


class NotATableError(ValueError):
    """The file is plainly about something other than materials."""


def find(path: Path, root: Path, *, named: bool = False) -> Iterator[Found]:
    """Each row. A file that is no table is an error if the user `named` it, or else gives none."""
    try:
        text = read_text(path)
    except ValueError as error:
        if named:
            raise ValueError(f"{path.name}: {error}") from None
        return
    try:
        yield from _find(text, path, root, named)
    except NotATableError as error:
        if named:
            raise ValueError(f"{path.name} is not a table of materials: {error}") from None
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None


def _find(text: str, path: Path, root: Path, named: bool) -> Iterator[Found]:
    if path.suffix.lower() in (".json", ".toml"):
        data = _parse(text, path, named)
        if document.is_document(data):
            # Loading reads the file again, so that the record holds no embedded image.
            files = (path, *document.texture_files(data, path.parent, root))
            model = OpenPBR if data["format"] == OpenPBR._format else Material
            yield Found(path.stem, path, partial(model.load, path, root=root), files)
            return
        sample = islice(nested.rows(data, path.stem), _SAMPLED_ROWS)
        _check_subject([_headings(row) for row in sample], named)
        rows = nested.rows(data, path.stem)
    else:
        header = records.find_header(text)
        _check_subject([header.headings], named)
        rows = delimited.rows(text, header, path.stem)
    row = None
    for row in rows:
        is_entry = physically_based.is_entry(row)
        yield physically_based.describe(row, path) if is_entry else describe(row, path, root)
    if row is None:
        raise NotATableError("it has headings and no rows")


def _parse(text: str, path: Path, named: bool) -> Any:
    try:
        return parse_json(text) if path.suffix.lower() == ".json" else parse_toml(text)
    except ValueError as error:
        # A table with a slip in its syntax must not vanish from a library.
        keys = set(re.findall(r"(\w{1,40})[\"']? *[:=] *[\d.]", text[:4096]))
        is_saved = any(format in text[:4096] for format in document.FORMATS)
        if named or is_saved or keys & {"roughness", "metallic", "ior"}:
            raise
        raise NotATableError(error) from None


def _headings(row: Row) -> list[str]:
    """Without those over objects that are no textures, such as a vendor's lists of downloads."""
    return [key for key, cell in row.cells if not isinstance(cell, dict) or "texture" in cell]


def _check_subject(sample: list[list[str]], named: bool) -> None:
    if not any(map(count_parameters if named else describes_materials, sample)):
        first = [heading for headings in sample[:1] for heading in headings]
        hint = next((column(heading).hint for heading in first if column(heading).hint), "")
        raise NotATableError(
            f"no heading is a parameter such as 'base_color', 'metallic' or 'roughness'.{hint}"
        )
