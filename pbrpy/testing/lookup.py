"""Checks an engine's split-sum table, and works out how a wrong one is laid out."""

import itertools
import os
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pbrpy import bake
from pbrpy._base import schema
from pbrpy._base.arguments import number, real_array
from pbrpy._base.files import PathLike
from pbrpy._base.pixels import white_of
from pbrpy.bake import MAX_SIZE
from pbrpy.environments import centres
from pbrpy.images import read_image
from pbrpy.testing.results import CheckResult, numbers, paragraphs, require

_Doubles = NDArray[np.float64]

_REFERENCE_SIZE, _SAMPLED_TEXELS = 32, 12
# What each supposed mistake must take off the mean error to be named.
_PRICE = 4e-4


def _read(table: ArrayLike | PathLike) -> _Doubles:
    is_file = isinstance(table, str | os.PathLike)
    array = read_image(table, as_stored=True) if is_file else real_array("table", table)  # type: ignore[arg-type]
    if (
        array.ndim != 3
        or array.shape[2] < 2
        or not 4 <= array.shape[0] == array.shape[1] <= MAX_SIZE
    ):
        name = repr(str(table)) if is_file else "the table"
        raise ValueError(
            f"{name} must be (size, size, 2 or more channels) with a size from 4 to {MAX_SIZE}, "
            f"not {array.shape}"
        )
    return np.asarray(array, np.float64) / white_of(array)


def _axis_readings(name: str, size: int, texels: NDArray[Any]) -> list[tuple[list[str], _Doubles]]:
    """Each way that an axis may be meant, and the value that it then gives these texels."""
    squared = "alpha, the square of roughness" if name == "roughness" else f"the square of {name}"
    flips = {"": texels, f"the {name} axis is flipped": size - 1 - texels}
    powers = {
        "": 1.0,
        f"the {name} axis is squared: its coordinate is {squared}": 0.5,
        f"the {name} axis is squared: each texel was computed at the square of its coordinate": 2.0,
    }
    return [
        (
            [flip, power, f"the {name} axis has no half-texel offset" if offset else ""],
            ((index + 0.5 - offset) / size) ** exponent,
        )
        for (flip, index), (power, exponent) in itertools.product(flips.items(), powers.items())
        for offset in (0.0, 0.5)
    ]


def _hats(at: _Doubles) -> _Doubles:
    """The weights of a bilinear read of the reference, along one axis."""
    place = np.clip(at * _REFERENCE_SIZE - 0.5, 0, _REFERENCE_SIZE - 1)
    return np.asarray(np.maximum(1 - np.abs(place[:, None] - np.arange(_REFERENCE_SIZE)), 0))


def _references(options: dict[str, Any]) -> Iterator[tuple[list[str], NDArray[Any]]]:
    """Tables with other terms or channels, as (2, roughness, n·v)."""
    for masking in schema.OPTIONS["masking"]:
        plain = bake.dfg(_REFERENCE_SIZE, masking=masking, distribution=options["distribution"])
        scale, bias = np.moveaxis(plain.values, -1, 0)
        terms = "" if masking == (options["masking"] or "none") else f"it uses masking={masking!r}"
        for multiscatter, pair in ((False, [scale, bias]), (True, [bias, scale + bias])):
            same = multiscatter == options["multiscatter"]
            layout = "" if same else f"its channels are those of multiscatter={multiscatter}"
            yield [terms, layout], np.stack(pair)
            yield [terms, layout, "red and green are swapped"], np.stack(pair[::-1])


def _likely_causes(table: _Doubles, options: dict[str, Any]) -> list[str]:
    """The fewest mistakes that account for the table, or nothing."""
    size = len(table)
    texels = np.unique(np.linspace(size // 8, size - 1 - size // 8, _SAMPLED_TEXELS).astype(int))
    sampled = np.moveaxis(table[np.ix_(texels, texels)][..., :2], -1, 0)
    rows, columns = (_axis_readings(name, size, texels) for name in ("roughness", "n·v"))
    row_hats, column_hats = (np.stack([_hats(at) for _, at in axis]) for axis in (rows, columns))
    transposes = {
        "": sampled,
        "the axes are swapped: roughness runs across": sampled.swapaxes(1, 2),
    }
    candidates = []
    for words, reference in _references(options):
        expected = row_hats[:, None, None] @ reference @ column_hats.swapaxes(1, 2)[:, None]
        for transposed, values in transposes.items():
            errors = np.abs(expected - values).mean((2, 3, 4))
            for (row, column), error in np.ndenumerate(errors):
                causes = [c for c in (transposed, *rows[row][0], *columns[column][0], *words) if c]
                candidates.append((error + _PRICE * len(causes), error, causes))
    _, error, causes = min(candidates)
    return causes if error < min(0.005, candidates[0][1] / 2) else []


def _is_undersampled(table: _Doubles, errors: _Doubles) -> bool:
    """Too few samples leave errors that are jagged, where a wrong formula's are smooth."""
    size = len(table)
    grid = errors[:: max(size // 32, 1), :: max(size // 32, 1), :2].sum(-1)
    # Every sample of a smooth surface seen from above has the same weight.
    if size < 16 or np.abs(grid[0, len(grid) // 2 :]).max() > 0.01:
        return False
    is_8_bit = np.allclose(255 * table, np.rint(255 * table), rtol=0, atol=1e-3)
    step = 1 / 255 if is_8_bit else 2**-11
    jagged = np.abs(np.diff(grid, 4, 0))[2:, 3:-1] - 9 * step
    return bool(jagged.clip(0).mean() > 0.03 * (np.abs(grid) - step).clip(0).mean())


def assert_dfg_table(
    table: ArrayLike | PathLike,
    *,
    masking: str | None = "smith_correlated",
    distribution: str = "ggx",
    multiscatter: bool = False,
    sheen: bool = False,
    tolerance: float = 0.02,
) -> CheckResult:
    """Asserts that an array or image file is within `tolerance` of `pbrpy.bake.dfg` everywhere.

    Unsigned integers count as linear fractions. A failure names a flipped, squared or swapped
    axis, other channels, another masking term or too few samples, where one of those explains it.
    """
    __tracebackhide__ = True
    actual, tolerance = _read(table), number("tolerance", tolerance, 0, np.inf)
    options: dict[str, Any] = {
        "masking": masking,
        "distribution": distribution,
        "multiscatter": multiscatter,
    }
    if sheen and actual.shape[2] < 3:
        raise ValueError("with sheen=True the table needs a third channel")
    expected = bake.dfg(len(actual), **options, sheen=sheen).values
    actual = actual[..., : expected.shape[2]]
    errors = np.nan_to_num(np.abs(actual - expected) / np.maximum(expected, 1), nan=np.inf).max(-1)
    row, column = divmod(int(errors.argmax()), len(errors))
    if errors.max() <= tolerance:
        return CheckResult("DFG table", "pass", f"the largest error is {errors.max():.2g}")

    at = centres(len(actual))
    causes = _likely_causes(actual, options) if np.isfinite(actual).all() else []
    if not causes and np.isfinite(actual).all() and _is_undersampled(actual, actual - expected):
        causes = ["the table is undersampled: take more samples per texel, or visible normals"]
    details = paragraphs(
        f"The worst is row {row} (roughness {at[row]:.3g}), column {column} (n·v {at[column]:.3g}):"
        f" {numbers(actual[row, column])} in place of {numbers(expected[row, column])}.",
        *(f"Likely cause: {cause}." for cause in causes),
    )
    wrong = np.count_nonzero(errors > tolerance)
    summary = f"{wrong} of {errors.size} texels are off by more than {tolerance:g}"
    return require(CheckResult("DFG table", "fail", summary, details))
