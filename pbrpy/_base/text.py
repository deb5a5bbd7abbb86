"""Reads the text files that describe materials."""

import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pbrpy._base.files import as_text, read_within

MAX_BYTES = 2**28
MAX_DEPTH = 64

_TOO_DEEP = f"it is nested too deeply: the limit is {MAX_DEPTH} levels"


def read_text(path: Path) -> str:
    return as_text(read_within(path, MAX_BYTES), drop_nuls=True)


def parse_json(text: str) -> Any:
    try:
        return _shallow(lambda: json.loads(text, object_pairs_hook=_without_repeats))
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON: {error}") from None


def parse_toml(text: str) -> Any:
    import tomli  # Unlike tomllib it limits a dotted key's parts, which cost their square.

    try:
        return _shallow(lambda: tomli.loads(text))
    except tomli.TOMLDecodeError as error:
        raise ValueError(f"it is not valid TOML: {error}") from None


def printable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _shallow(parse: Callable[[], Any]) -> Any:
    """What only just parses would exhaust the stack later, in a repr or a pickle."""
    try:
        level = [document := parse()]
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    for _ in range(MAX_DEPTH + 1):
        holders = [each for each in level if isinstance(each, dict | list)]
        if not holders:
            return document
        level = [x for each in holders for x in (each.values() if isinstance(each, dict) else each)]
    raise ValueError(_TOO_DEEP)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} appears twice in one object")
    return values
