"""What a node of a MaterialX graph gives, where a `Texture` can give the same."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pbrpy._base.arguments import FloatArray
from pbrpy.loading.maps import ColorSpace
from pbrpy.textures.texture import Texture


class UnsupportedError(Exception):
    """A value that no constant or `Texture` has. The message names what makes it so."""


class InvalidError(UnsupportedError):
    """A node that makes no sense, so that baking cannot help either."""


class Coordinates(NamedTuple):
    """The variables u and v of a set of UVs, with v upward."""

    uv_set: int = 0


class Image(NamedTuple):
    """The variables red, green, blue and alpha of a file. `options` are `Texture`'s.

    `tiles` has the number and the file of each UDIM tile, if `path` stands for those.
    """

    path: Path
    options: tuple[tuple[str, Any], ...]
    color_space: ColorSpace | None = None  # One that a Texture cannot decode.
    tiles: tuple[tuple[int, Path], ...] = ()

    @property
    def files(self) -> list[Path]:
        return [file for _, file in self.tiles] or [self.path]

    def open(self, files: Mapping[Path, Texture]) -> dict[int, Texture]:
        """Each tile, or tile 0 for a plain image."""
        return {
            tile: Texture(files[file]._source.ignoring_exif(), **dict(self.options))
            for tile, file in self.tiles or [(0, self.path)]
        }


class Pattern(NamedTuple):
    """The variables of a shader's input that has to be baked, and its value if that fails."""

    input: str
    default: tuple[float, ...]
    is_direction: bool


class Value(NamedTuple):
    """`bias + weights @ variables`, with a row for each component. A constant has no `source`."""

    bias: FloatArray
    weights: FloatArray
    source: Coordinates | Image | Pattern | None = None

    def equals(self, number: ArrayLike) -> bool:
        return self.source is None and bool(np.allclose(self.bias, number, rtol=0, atol=1e-6))


def constant(numbers: ArrayLike) -> Value:
    bias = np.array(numbers, np.float64).ravel()
    return Value(bias, np.zeros((len(bias), 4)))


def variables(source: Coordinates | Image | Pattern, width: int) -> Value:
    return Value(np.zeros(width), np.eye(width, 4), source)


def numbers(value: Value, use: str) -> FloatArray:
    """The constant that `use` needs."""
    if value.source is not None:
        raise UnsupportedError(f"{use} of a value that varies")
    return value.bias


def index(value: Value, name: str, count: int) -> int:
    number = numbers(value, f"the input {name!r}")[0]
    if not 0 <= number < count:
        raise InvalidError(f"the input {name!r} at {number:g}, outside 0 to {count - 1}")
    return int(number)


def check_widths(*parts: Value) -> None:
    widths = sorted({len(part.bias) for part in parts} - {1})
    if len(widths) > 1:
        raise InvalidError(f"arithmetic between {widths[0]} components and {widths[1]}")


def _joined(bias: FloatArray, weights: FloatArray, *parts: Value) -> Value:
    sources = {part.source for part in parts} - {None}
    if len(sources) > 1:
        raise UnsupportedError("a blend of several images")
    return Value(bias, weights, sources.pop() if sources and weights.any() else None)


def add(a: Value, b: Value) -> Value:
    check_widths(a, b)
    return _joined(a.bias + b.bias, a.weights + b.weights, a, b)


def multiply(a: Value, b: Value) -> Value:
    if a.source is not None and b.source is not None:
        raise UnsupportedError("a product of two images")
    check_widths(a, b)
    weights = a.weights * b.bias[:, None] + b.weights * a.bias[:, None]
    return _joined(a.bias * b.bias, weights, a, b)


def subtract(a: Value, b: Value) -> Value:
    return add(a, multiply(b, constant(-1)))


def divide(a: Value, b: Value) -> Value:
    return multiply(a, constant(1 / numbers(b, "the reciprocal")))


def mix(background: Value, foreground: Value, amount: Value) -> Value:
    if amount.equals(0) or amount.equals(1):
        return foreground if amount.equals(1) else background
    return add(background, multiply(subtract(foreground, background), amount))


def transform(matrix: ArrayLike, value: Value) -> Value:
    if (width := np.shape(matrix)[1]) != len(value.bias):
        raise InvalidError(f"{len(value.bias)} components where {width} are needed")
    return _joined(np.dot(matrix, value.bias), np.dot(matrix, value.weights), value)


def component(value: Value, position: Value) -> Value:
    width = len(value.bias)
    return transform(np.eye(width)[[index(position, "index", width)]], value)


def combine(*parts: Value) -> Value:
    bias = np.concatenate([part.bias for part in parts])
    return _joined(bias, np.concatenate([part.weights for part in parts]), *parts)


def resize(value: Value, width: int) -> Value:
    """As the convert node does: one number fills all, and a missing z is 0 and alpha 1."""
    have = len(value.bias)
    if have == 1:
        return transform(np.ones((width, 1)), value)
    padding = constant(np.arange(have, width) == 3)
    return combine(transform(np.eye(min(width, have), have), value), padding)
