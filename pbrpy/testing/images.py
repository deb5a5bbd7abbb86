"""Are two images the same, and if not, is it for one of the usual reasons?"""

import os
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from pbrpy._base.arguments import FloatArray, number
from pbrpy._base.colors import decode_srgb
from pbrpy._base.files import PathLike
from pbrpy._base.pixels import Pixels, as_pixels, is_linear
from pbrpy.images import read_image
from pbrpy.testing.results import (
    CheckResult,
    brightness,
    numbers,
    paragraphs,
    percent,
    require,
    table,
)


def pixels_of(image: ArrayLike | PathLike) -> Pixels:
    if isinstance(image, str | os.PathLike):
        return as_pixels(read_image(image, as_stored=True))
    return as_pixels(image)


def _values(pixels: Pixels) -> FloatArray:
    values = pixels.astype(np.float64)
    if not is_linear(pixels) and pixels.shape[-1] == 4:
        values[pixels[..., 3] == 0] = 0  # Under straight alpha, such a pixel's colour never shows.
    return values


def _suspects(
    actual: FloatArray, expected: FloatArray, white: float
) -> Iterator[tuple[str, FloatArray, FloatArray]]:
    """Each explanation, with the two images as they would be without that mistake."""
    yield "it is upside down (GL's row 0 is the bottom)", np.flip(actual, -3), expected
    yield "it is mirrored left to right", np.flip(actual, -2), expected
    actual, expected = actual[..., :3], expected[..., :3]
    yield "its red and blue are swapped", actual[..., ::-1], expected
    yield "it was left without sRGB encoding", actual, white * decode_srgb(expected / white)
    yield "it was sRGB-encoded once too often", white * decode_srgb(actual / white), expected
    ratio = float(actual.sum() / expected.sum())
    yield f"it is {brightness(ratio, 1)}", actual, expected * ratio


def _cause(actual: FloatArray, expected: FloatArray, white: float) -> str:
    error = np.abs(actual - expected).mean()
    for cause, left, right in _suspects(actual, expected, white):
        if np.abs(left - right).mean() < error / 20:
            return f"Likely cause: {cause}."
    return ""


def _describe(pixels: Pixels) -> str:
    return f"{'linear' if is_linear(pixels) else '8-bit'} {pixels.shape}"


def check_images(
    actual: Pixels, expected: Pixels, rtol: float, atol: float, levels: float, outliers: float
) -> CheckResult:
    if _describe(actual) != _describe(expected):
        summary = f"the image is {_describe(actual)}, but {_describe(expected)} was expected"
        return CheckResult("images", "fail", summary)
    linear = is_linear(expected)
    got, wanted = _values(actual), _values(expected)
    difference = np.where(got == wanted, 0, np.abs(got - wanted))
    allowed = atol + rtol * np.abs(wanted) if linear else levels
    excess = np.nan_to_num(np.where(difference == 0, 0, difference / allowed), nan=np.inf).max(-1)
    count = np.count_nonzero(excess > 1)
    largest = f"{difference.max():.3g}" if linear else f"{difference.max():.0f} of 255 levels"
    if count <= outliers * excess.size:
        return CheckResult("images", "pass", f"the largest difference is {largest}")
    at = tuple(map(int, np.unravel_index(np.argmax(excess), excess.shape)))
    stack = f" of image {list(at[:-2])}" if at[:-2] else ""
    rows = {
        "worst pixel": f"row {at[-2]}, column {at[-1]}{stack}",
        "actual": numbers(actual[at]),
        "expected": numbers(expected[at]),
        "allowed": f"atol={atol:g} plus rtol={rtol:g}" if linear else f"levels={levels:g}",
        "reproduce": f"actual{list(at)}, expected{list(at)}",
    }
    share = percent(count / excess.size)
    return CheckResult(
        "images",
        "fail",
        f"{count:,} of {excess.size:,} pixels ({share}) differ, by up to {largest}",
        paragraphs(_cause(got, wanted, 1 if linear else 255), table(rows)),
    )


def assert_images_close(
    actual: ArrayLike | PathLike,
    expected: ArrayLike | PathLike,
    *,
    rtol: float = 1e-3,
    atol: float = 1e-5,
    levels: float = 1,
    outliers: float = 0.0,
) -> CheckResult:
    """Checks two images, stacks of them or image files, pixel by pixel.

    Linear images may differ by `atol + rtol * |expected|`, and 8-bit ones by `levels`. `outliers`
    is the fraction of pixels that may differ by more. A NaN differs from everything.
    """
    __tracebackhide__ = True
    limits = (
        number("rtol", rtol, 0, 1),
        number("atol", atol, 0, 1e30),
        number("levels", levels, 0, 255),
        number("outliers", outliers, 0, 1),
    )
    with np.errstate(all="ignore"):
        return require(check_images(pixels_of(actual), pixels_of(expected), *limits))
