"""Typed access to a document's JSON. Whatever is wrong is a ValueError that names its place."""

import math
import reprlib
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NoReturn, TypeVar

from pbrpy._base.text import printable

MAX_MEMBERS = 256

_Kind = TypeVar("_Kind")

_LARGEST = sys.float_info.max
# Exporters compute in float32, so a number may miss its range by this much unremarked.
_ROUNDING = 1e-5


@dataclass(frozen=True)
class Value:
    """What is at one place in the JSON, or that nothing is: then it is false, as null is.

    A method with a `default` gives that for an absent value, and without one requires the value.
    After `lenient`, it also gives the default, or the nearest legal number, for an illegal value.
    """

    raw: Any
    file: str
    place: str = ""
    notes: list[str] | None = None

    def lenient(self, notes: list[str]) -> "Value":
        """This value, whose members add a note where they would otherwise fail."""
        return replace(self, notes=notes)

    def __bool__(self) -> bool:
        return self.raw is not None

    def __getitem__(self, key: str) -> "Value":
        """An object's member. The members of an absent object are absent."""
        shown = key if key.isidentifier() else repr(key)
        place = f"{self.place}.{shown}" if self.place else shown
        return Value(self._members().get(key), self.file, place, self.notes)

    def names(self) -> list[str]:
        members = self._members()
        if len(members) > MAX_MEMBERS:  # Each material that shares the object would list them.
            self.fail(f"has {len(members):,} members; the limit is {MAX_MEMBERS}")
        return [printable(name) for name in members]

    def extension(self, name: str) -> "Value":
        return self["extensions"][name]

    def elements(self) -> list["Value"]:
        return [self.at(index) for index in range(self.length())]

    def length(self) -> int:
        """An array's length; 0 for an absent one."""
        return len(self._typed(list, "an array", []))

    def at(self, index: int) -> "Value":
        """An array's element, which must be there."""
        element = self.raw[index] if 0 <= index < self.length() else None
        value = Value(element, self.file, f"{self.place}[{index}]", self.notes)
        return value or value.fail("is missing")

    def text(self, default: str | None = None) -> str:
        return printable(self._typed(str, "a string", default))

    def flag(self, default: bool | None = None) -> bool:
        return self._typed(bool, "true or false", bool(self.raw) if self.raw in (0, 1) else default)

    def integer(self, default: int | None = None, low: int = 0, high: int = 2**53) -> int:
        is_integer = type(self.raw) is float and self.raw.is_integer()
        value = int(self.raw) if is_integer else self._typed(int, "a whole number", default)
        return value if low <= value <= high else self.instead(default, f"from {low:,} to {high:,}")

    def number(
        self, default: float | None = None, low: float = -_LARGEST, high: float = _LARGEST
    ) -> float:
        """A finite number. One within rounding of its range is brought into it."""
        if type(self.raw) is not int and type(self.raw) is not float:
            return self._typed(float, "a number", default)
        if not -_LARGEST <= self.raw <= _LARGEST:
            return self.instead(default, "a finite number")
        nearest = float(min(max(self.raw, low), high))
        if math.isclose(nearest, self.raw, abs_tol=_ROUNDING):
            return nearest
        wanted = f"from {low:g} to {high:g}" if high < _LARGEST else f"at least {low:g}"
        return self.instead(nearest, wanted)

    def numbers(
        self,
        count: int,
        default: tuple[float, ...] | None = None,
        low: float = -_LARGEST,
        high: float = _LARGEST,
    ) -> tuple[float, ...]:
        if not self and default is not None:
            return default
        if type(self.raw) is list and len(self.raw) == count:
            defaults = default if default and self.notes is not None else [None] * count
            return tuple(
                Value(raw, self.file, f"{self.place}[{at}]", self.notes).number(each, low, high)
                for at, (raw, each) in enumerate(zip(self.raw, defaults, strict=True))
            )
        if default and self.notes is not None:  # Such as a colour with or without its alpha.
            given = self.raw if type(self.raw) is list else []
            padded = replace(self, raw=[*given, *default[len(given) :]][:count])
            default = padded.numbers(count, default, low, high)
        return self.instead(default, f"an array of {count} numbers")

    def choice(self, options: Mapping[Any, _Kind], default: _Kind | None = None) -> _Kind:
        """What a code or a word stands for."""
        if not self and default is not None:
            return default
        if type(self.raw) not in (int, float, str) or self.raw not in options:
            return self.instead(default, f"one of {', '.join(map(repr, options))}")
        return options[self.raw]

    def instead(self, substitute: _Kind | None, wanted: str) -> _Kind:
        """For an illegal value: the substitute if this is lenient, or else an error."""
        shown = reprlib.repr(self.raw)
        if self.notes is None or substitute is None:
            self.fail(f"must be {wanted}, {f'not {shown}' if self else 'and is missing'}")
        self.notes.append(
            f"{self.place} = {shown} (it must be {wanted}, so {substitute!r} is used)"
        )
        return substitute

    def fail(self, problem: str) -> NoReturn:
        raise ValueError(f"{self.file}: {self.place or 'the document'} {problem}")

    def _members(self) -> dict[str, Any]:
        if type(self.raw) is dict:
            return self.raw
        # Some JSON writers cannot tell an empty object from an empty array.
        return {} if self.raw in (None, []) else self.instead(None, "an object")

    def _typed(self, kind: type[_Kind], wanted: str, default: _Kind | None) -> _Kind:
        if not self and default is not None:
            return default
        return self.raw if type(self.raw) is kind else self.instead(default, wanted)
