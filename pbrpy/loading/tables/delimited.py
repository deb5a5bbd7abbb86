"""The rows of a CSV file, as spreadsheets save them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise, zip_longest

from pbrpy._base.errors import prefixed
from pbrpy.loading.tables.cells import as_number, has_decimal_comma, tidy
from pbrpy.loading.tables.columns import column
from pbrpy.loading.tables.records import Header, is_comment, is_header, records
from pbrpy.loading.tables.rows import Row, check_headings

_TOTALS = ("total", "totals", "grand total", "subtotal", "sum")
_MAX_NOTES = 20


def rows(text: str, header: Header, stem: str) -> Iterator[Row]:
    """Each row that has text is a material, a bad item, headings, or a note on its neighbour."""
    texts = chain.from_iterable(record for _, record in records(text, header.delimiter))
    decimal_comma = any(has_decimal_comma(cell) for cell in texts if "," in cell) and any(
        has_decimal_comma(cell) and column(heading).is_parameter
        for _, record, headings, _ in _classified(text, header)
        for heading, cell in zip(headings, record, strict=False)
    )
    held: Row | None = None  # The last row takes the notes on what follows it.
    notes: list[str] = []
    for number, record, headings, skipped in _classified(text, header):
        if skipped:
            if len(notes) < _MAX_NOTES:
                shown = header.delimiter.join(_filled(record))
                notes.append(f"not used: row {number}, {shown!r:.80} ({skipped})")
            continue
        if held:
            yield held
        cells = list(zip_longest(headings, record, fillvalue=""))
        fault = _fault(record, headings, header.delimiter)
        held = Row(f"row {number}", f"{stem} {number}", cells, (*notes,), fault, decimal_comma)
        notes = []
    if held:
        yield held._replace(notes=(*held.notes, *notes))


def _classified(text: str, header: Header) -> Iterator[tuple[int, list[str], list[str], str]]:
    """The rows other than headings: each with the headings over it, and any reason to skip it."""
    headings: list[str] = []
    sums: defaultdict[int, float] = defaultdict(float)
    follows_title = False
    has_totals = re.search("total|sum", text, re.IGNORECASE)
    entries = chain(_entries(text, header), [(0, [], False, False)])
    for (number, record, follows_gap, heads), (*_, precedes_header) in pairwise(entries):
        if heads:
            headings = _checked(number, record)
            sums.clear()
            continue
        if headings and not (precedes_header or has_totals or is_comment(record)):
            follows_title = False
            yield number, record, headings, ""
            continue
        values = {i: x for i, cell in enumerate(record) if (x := as_number(cell)) is not None}
        is_alone = len(_filled(record)) == 1 and not values
        skipped = ""
        if is_comment(record):
            skipped = "it is a comment"
        elif not headings:
            skipped = "" if _is_data(record, values, header.headings) else "it is a title"
        elif is_alone and precedes_header and (follows_gap or follows_title):
            skipped = "it is a title"
        elif _is_total(record, values, sums):
            skipped = "it holds sums"
        else:
            for index, value in values.items():
                sums[index] += value
        follows_title = bool(skipped)
        yield number, record, headings, skipped


def _entries(text: str, header: Header) -> Iterator[tuple[int, list[str], bool, bool]]:
    """The rows that have text, whether each follows a gap, and whether it holds headings."""
    since_gap = 0
    for number, record in records(text, header.delimiter):
        if not any(map(str.isalnum, "".join(record))):
            since_gap = 0
            continue
        heads = number == header.row or record == header.headings
        yield number, record, since_gap == 0, heads or is_header(record, since_gap < 2)
        since_gap += 1


def _filled(record: list[str]) -> list[str]:
    return list(filter(None, map(tidy, record)))


def _is_data(record: list[str], values: dict[int, float], headings: list[str]) -> bool:
    """Whether a row above all headings looks like a material, unlike "Version,2"."""
    is_full = len(_filled(record)) >= max(len(_filled(headings)), 3)
    return any(0 < x < 1 or (is_full and x in (0, 1)) for x in values.values())


def _is_total(record: list[str], values: dict[int, float], sums: dict[int, float]) -> bool:
    """A material may be called "Total"."""
    return _filled(record)[0].lower().rstrip(":") in _TOTALS and all(
        math.isclose(value, sums.get(index, math.inf), rel_tol=0.01, abs_tol=0.005)
        for index, value in values.items()
    )


def _checked(number: int, headings: list[str]) -> list[str]:
    names = Counter(tidy(cell).lower() for cell in headings if column(cell).target == "name")
    with prefixed(f"row {number}"):
        check_headings(headings)
        if max(names.values(), default=0) > 1:
            raise ValueError("two columns give names: put tables one below the other")
    # pandas and R leave the index without a heading.
    return headings if names or tidy(headings[0]) else ["name", *headings[1:]]


def _fault(record: list[str], headings: list[str], delimiter: str) -> str:
    if not headings:
        return "it has values, and no row of headings above it names a parameter"
    named = max(index for index, heading in enumerate(headings, 1) if tidy(heading))
    if any(map(tidy, record[named:])):
        return f"it has more cells than headings: put quotes round a value that holds {delimiter!r}"
    if len(record) < named:
        return f"it has {len(record)} of the {named} cells: leave a cell empty to take the default"
    return ""
