"""Turns what people type in a cell into a parameter's value."""

import re
import unicodedata
from typing import Any

import numpy as np

from pbrpy._base.colors import refuse_srgb_levels
from pbrpy.loading.parameters import FIELDS
from pbrpy.loading.tables.columns import UNITS

_BLANKS = ("", "-", "(-)", "[-]", "–", "—", "n/a", "na", "null", "none")
_WORDS = {"true": "1", "yes": "1", "false": "0", "no": "0", "∞": "inf", "infinity": "inf"}
_NUMBER = re.compile(r"([+-]?(?:\d[\d.,' ]*|[.,]\d+)(?:e[+-]?\d+)?|inf) ?(%|°|[a-z]*)")
_PLAIN = re.compile(r" *+([+-]?(?:\d++(?:[.,]\d*+)?|[.,]\d++)) *+(%?) *")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,.' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_IMAGE = re.compile(r"\.(png|jpe?g|tiff?|tga|webp|exr|hdr)$", re.IGNORECASE)


def tidy(text: str) -> str:
    """Without odd spaces and invisible characters, and with plain digits and minus signs."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
        text = "".join(c for c in text if unicodedata.category(c) != "Cf")
    return text.strip()


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and tidy(cell).lower() in _BLANKS)


def is_image(cell: object) -> bool:
    return isinstance(cell, str) and bool(_IMAGE.search(cell.strip()))


def has_decimal_comma(cell: str) -> bool:
    return bool(re.fullmatch(r"-?(0,\d+|\d+,\d\d?)", cell.strip()))


def as_number(cell: str) -> float | None:
    """The value of a plain number, by which data is told from headings and titles."""
    match = _PLAIN.fullmatch(cell)
    return float(match[1].replace(",", ".")) / (100 if match[2] else 1) if match else None


def number(name: str, cell: object, unit: str = "", decimal_comma: bool = False) -> float:
    """`unit` is the heading's. `decimal_comma` says that the table writes a half as 0,5."""
    if not isinstance(cell, str | int | float):
        raise ValueError(f"{name} must be a number, not {cell!r}")
    text = tidy(str(cell)).lower().removeprefix("'")
    units = {"": 1.0, "linear": 1.0, "hex": 1.0, "%": 0.01, **UNITS.get(name, {})}
    match = _NUMBER.fullmatch(_WORDS.get(text, text))
    if not match:
        raise ValueError(f"{name} must be a number, not {cell!r}")
    digits, unit = match[1].strip(), match[2] or unit
    if unit not in units:
        raise ValueError(f"{name} cannot be in {unit!r}, as {cell!r} is")
    if isinstance(cell, str) and (grouped := _GROUPED.fullmatch(digits)):
        digits = _ungroup(name, digits, grouped[1], decimal_comma)
    try:
        value = float(digits.replace(",", "."))
    except ValueError:
        raise ValueError(f"{name} must be a number, not {cell!r}") from None
    return value / 100 if unit == "%" else value * units[unit]


def _ungroup(name: str, digits: str, mark: str, decimal_comma: bool) -> str:
    """Takes out marks of thousands. In 1,250 or 1.250 the mark may be the decimal one."""
    ungrouped = digits.replace(mark, "")
    if mark not in ".," or sum(map(digits.count, ".,")) > 1:
        return ungrouped
    most = 100 if name == "ior" else FIELDS[name].high  # A real index is never in the thousands.
    if decimal_comma == (mark == ",") or abs(float(ungrouped)) > most:
        return digits
    raise ValueError(
        f"{name} is {digits!r}, which could be {ungrouped} or {float(ungrouped) / 1000:g}: "
        "write it without a mark of thousands, or with one more decimal"
    )


def color(name: str, cell: Any, unit: str = "", decimal_comma: bool = False) -> object:
    """A grey, three linear numbers, or an sRGB string."""
    parts = cell
    if isinstance(cell, str):
        text = tidy(cell)
        if _is_hex(name, text, unit):
            return f"#{text}"
        if re.match(r"[#a-z]", text, re.IGNORECASE):
            return text
        parts = _split(text.strip("()[]{} "))
    elif not isinstance(cell, list):
        parts = [cell]
    values = [number(name, part, unit, decimal_comma) for part in parts]
    if len(values) == 4 and values[3] == 1:
        values.pop()
    if len(values) not in (1, 3):
        raise ValueError(f"{name} must be one number or three, not {cell!r}")
    if FIELDS[name].high < max(values) <= 255 and all(value.is_integer() for value in values):
        levels = ", ".join(f"{value:g}" for value in (values * 3)[:3])
        raise ValueError(
            f"{name} is linear and from 0 to 1, not {cell!r}: for sRGB levels write 'rgb({levels})'"
        )
    if not unit and all(re.fullmatch(r"\d{1,3}", str(part).strip()) for part in parts):
        refuse_srgb_levels(name, np.array(values, int), FIELDS[name].high)
    return values if len(values) == 3 else values[0]


def _is_hex(name: str, text: str, unit: str) -> bool:
    """Whether a cell is an sRGB colour without its "#"."""
    if not re.fullmatch(r"[0-9a-f]{6}", text, re.IGNORECASE):
        return False
    is_number = re.fullmatch(r"[1-9]\d*(e\d+)?", text, re.IGNORECASE)
    if not is_number or unit == "hex":
        return True
    if unit or float(text) > FIELDS[name].high:
        return not unit
    raise ValueError(
        f"{name} is {text!r}, which could be a number or an sRGB colour: write {float(text):.1f} "
        f"or #{text}, or end the heading in (linear) or (hex)"
    )


def _split(text: str) -> list[str]:
    parts = re.split(r" ?[;|] ?|,? (?!%)", " ".join(text.split()))
    if len(parts) < 3 and text.count(",") > 1:
        return text.split(",")
    return parts
