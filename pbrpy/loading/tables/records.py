"""Splits a CSV file into records, and finds its headings."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from pbrpy.loading.tables.cells import as_number, tidy
from pbrpy.loading.tables.columns import MAX_COLUMNS, column, count_parameters

_DELIMITERS = ",;\t|"
_SEARCHED_ROWS = 50
_SEARCHED_CHARACTERS = 2**16


class Header(NamedTuple):
    row: int
    delimiter: str
    headings: list[str]


def records(text: str, delimiter: str, *, checked: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Rows with the numbers that a spreadsheet gives them."""
    lines: list[str] = []

    def remembered() -> Iterator[str]:
        for line in io.StringIO(text):
            lines.append(line)
            yield line

    reader = csv.reader(remembered(), delimiter=delimiter, skipinitialspace=True)
    try:
        for number, record in enumerate(reader, 1):
            if checked and len(lines) > 1 and _swallows_rows(lines, record, delimiter):
                raise csv.Error("the rows after it would be read as one cell")
            yield number, record
            lines.clear()
    except csv.Error as error:
        line = reader.line_num - len(lines) + 1
        cause = f"a quote is not closed: {error}" if len(lines) > 1 else error
        raise ValueError(f"line {line}: {cause}") from None


def _swallows_rows(lines: list[str], record: list[str], delimiter: str) -> bool:
    """Whether a cell of several lines comes from a stray quote, which a later one may close."""
    try:
        next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    # Each swallowed row adds a full set of delimiters to the cell, and has a number or a colour.
    for cell in record:
        parts = cell.replace("\n", delimiter).split(delimiter)
        has_value = any(as_number(part) is not None or part.startswith("#") for part in parts)
        if "\n" in cell and has_value and cell.count(delimiter) >= max(len(record) - 1, 1):
            return True
    return False


def find_header(text: str) -> Header:
    """The first row that names the most parameters, with the delimiter that shows them."""
    candidates = [
        Header(number, delimiter, record)
        for delimiter in _DELIMITERS
        for number, record in islice(
            records(text[:_SEARCHED_CHARACTERS], delimiter, checked=False), _SEARCHED_ROWS
        )
        if len(record) <= MAX_COLUMNS and not is_comment(record)
    ]
    return max(candidates, key=_merit, default=Header(1, ",", []))


def _merit(header: Header) -> tuple[int, int]:
    # A row such as "Metal,red,0.5" has words that could be headings.
    words = (
        [] if any(0 < (as_number(cell) or 0) <= 1 for cell in header.headings) else header.headings
    )
    known = sum(c.is_parameter or c.target == "name" for c in map(column, words))
    return known + count_parameters(words), -header.row


def is_header(record: list[str], follows_gap: bool) -> bool:
    """Whether a row is the headings of another block. A material may be called "Metal"."""
    if len(record) > MAX_COLUMNS or any(as_number(cell) is not None for cell in record):
        return False
    columns = [column(cell, guess=False) for cell in record]
    colors = sum(c.channel is not None for c in columns) // 3  # A lone "red" is a value.
    parameters = colors + sum(c.is_parameter and c.channel is None for c in columns)
    if any(c.target == "name" for c in columns):
        return parameters > 0
    return follows_gap and parameters + colors + (not tidy(record[0])) > 1


def is_comment(record: list[str]) -> bool:
    return bool(record) and record[0].startswith("# ") and not any(map(str.strip, record[1:]))
