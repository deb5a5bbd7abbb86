"""The Markdown tables, as docs/performance.md shows them."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np


class Row(NamedTuple):
    case: str
    peer: str
    our_cost: str
    peer_cost: str
    ratio: str


def line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def header(titles: Sequence[str]) -> str:
    return f"{line(titles)}\n{'|---' * len(titles)}|"


def table(rows: Sequence[Row]) -> str:
    """If every case has the same several peers, each peer gets a column."""
    cases = [list(group) for _, group in groupby(rows, attrgetter("case"))]
    peers, *others = {tuple(row.peer for row in case) for case in cases}
    if others or len(peers) == 1:
        titles = "case", "beside", "pbrpy", "the other", "pbrpy is"
        return "\n".join([header(titles), *map(line, rows)])
    wide = ([case[0].case, case[0].our_cost, *(row.ratio for row in case)] for case in cases)
    return "\n".join([header(["case", "pbrpy", *peers]), *map(line, wide)])


def has_words(row: str, words: Iterable[str]) -> bool:
    """Whether a row has every word, or for "a,b" either."""
    return all(set(word.lower().split(",")) & set(row.lower().split()) for word in words)


def speed_row(case: str, peer: str, ours: float, theirs: float, samples: int | None = None) -> Row:
    """A row for two times in seconds."""
    times = duration(ours, samples), duration(theirs, samples)
    return Row(case, peer, *times, _speedup(theirs / ours))


def memory_row(case: str, used: int) -> Row:
    """A row for a size in bytes."""
    return Row(case, "", f"{used / 2**20:.1f} MiB", "", "")


def size_row(case: str, peer: str, ours: float, theirs: float) -> Row:
    """A row for two files' sizes in bytes."""
    sizes = f"{figure(ours / 1024)} KiB", f"{figure(theirs / 1024)} KiB"
    return Row(case, peer, *sizes, f"{figure(ours / theirs)}× the size")


def _speedup(ratio: float) -> str:
    return f"{figure(ratio)}× faster" if ratio >= 1 else f"{figure(1 / ratio)}× slower"


def duration(seconds: float, samples: int | None = None) -> str:
    if samples:
        return f"{figure(seconds / samples * 1e9)} ns/sample"
    return f"{figure(seconds * 1e3)} ms" if seconds >= 1e-4 else f"{figure(seconds * 1e6)} µs"


def figure(value: float) -> str:
    return np.format_float_positional(value, precision=3, fractional=False, trim="-")
