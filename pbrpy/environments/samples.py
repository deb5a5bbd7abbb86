"""The sample pairs that shaders/integrators/sampled.h sums over."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy import directions
from pbrpy._base.kernel import Rows
from pbrpy.environments.panorama import Image, brightness, direction_at, row_solid_angles

FEWEST_PAIRS = 128
# Of a spherical Gaussian that is about as wide as a lobe of roughness 0.3.
_SHARPNESS = 60
_MOST_ERROR = 0.013  # A metal's picture errs by up to three times this.


class Samples(NamedTuple):
    table: Rows
    pdf_scale: float  # times the sum of a direction's channels gives its pdf


def _invert(cdf: NDArray[Any], u: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """The bin that holds each u, and u's place in it."""
    index = np.searchsorted(cdf, u * cdf[-1], "right").clip(max=len(cdf) - 1)
    start = np.where(index > 0, cdf[index - 1], 0)
    return index, (u * cdf[-1] - start) / (cdf[index] - start)


def _tent(u: NDArray[Any]) -> NDArray[Any]:
    """A texel's light spreads bilinearly to its neighbours' centres."""
    return np.asarray(np.sign(u - 0.5) * (1 - np.sqrt(1 - np.abs(2 * u - 1).clip(max=1))))


def _bilinear(plane: NDArray[Any], x: NDArray[Any], y: NDArray[Any]) -> NDArray[Any]:
    left, top = np.floor(x).astype(int), np.floor(y).astype(int)
    return np.asarray(
        sum(
            plane[row.clip(0, len(plane) - 1), column % plane.shape[1]]
            * (1 - np.abs(x - column))
            * (1 - np.abs(y - row))
            for row in (top, top + 1)
            for column in (left, left + 1)
        )
    )


def _lattice(count: int) -> NDArray[np.float64]:
    """Even steps in the first number, and steps of the golden ratio in the second."""
    index = np.arange(count)
    return np.stack([(index + 0.5) / count, (0.5 + index * (5**0.5 - 1) / 2) % 1], -1)


def _model_numbers(pairs: int) -> NDArray[np.float64]:
    """Points whose every run of eighths in the lobe's number covers the other two evenly."""
    u = directions.sobol(pairs, dtype=np.float64)
    angle = 2 * np.pi * u[:, 2]
    return np.stack([u[:, 1], np.cos(angle), np.sin(angle), u[:, 0]], -1)


def draw_texels(image: Image, pairs: int) -> Rows:
    """The samples, as (pairs, 3, 4). In place of each light's radiance over its pdf stand the row
    and the column of its texel, the factor on that texel, and the `pdf_scale`."""
    table = np.zeros((pairs, 3, 4), np.float32)
    table[:, 0, 1] = 1
    table[:, 2] = _model_numbers(pairs)
    lightness = brightness(image)
    row_power = lightness.sum(-1, np.float64) * row_solid_angles(image)[:, 0]
    power = float(row_power.sum())
    if power > 1e-30:
        u = _lattice(pairs)
        rows, down = _invert(np.cumsum(row_power), u[:, 0])
        columns, across = np.empty_like(rows), np.empty_like(down)
        for row in np.unique(rows):
            here = rows == row
            cdf = np.cumsum(lightness[row], dtype=np.float64)
            columns[here], across[here] = _invert(cdf, u[here, 1])
        x, y = columns + _tent(across), rows + _tent(down)
        height, width = lightness.shape
        table[:, 0, :3] = direction_at((x + 0.5) / width, np.clip((y + 0.5) / height, 0, 1))
        table[:, 0, 3] = _bilinear(lightness, x, y) / power
        factors = power / np.maximum(lightness[rows, columns], 1e-37 * power, dtype=np.float64)
        table[:, 1] = np.stack(np.broadcast_arrays(rows, columns, factors, 1 / power), -1)
    return table


def _gathered(image: Image, pairs: int) -> NDArray[np.floating[Any]]:
    """What the light's samples give glossy lobes all around, over the mean radiance."""
    lights = draw_texels(image, pairs)[:, 0]
    u = _lattice(256)
    axes = direction_at(u[:, 1], np.arccos(1 - 2 * u[:, 0]) / np.pi)
    pdf = _SHARPNESS / (2 * np.pi) * np.exp(_SHARPNESS * (np.inner(axes, lights[:, :3]) - 1))
    weights = 1 / (1 + np.square(pdf / np.maximum(lights[:, 3], 1e-9, dtype=np.float64)))
    return np.asarray(4 * np.pi * (weights * pdf).mean(-1))


def needed_pairs(image: Image) -> int:
    """Many small lamps take up to eight times as many as a few large ones."""
    converged = _gathered(image, 16 * FEWEST_PAIRS)
    for pairs in FEWEST_PAIRS, 2 * FEWEST_PAIRS, 4 * FEWEST_PAIRS:
        if np.abs(_gathered(image, pairs) - converged).mean() <= _MOST_ERROR:
            return pairs
    return 8 * FEWEST_PAIRS


def draw_samples(image: Image, pairs: int) -> Samples:
    table = draw_texels(image, pairs)
    rows, columns, factors, pdf_scales = table[:, 1].T.copy()
    table[:, 1, :3] = image[rows.astype(int), columns.astype(int)] * factors[:, None]
    table.flags.writeable = False
    return Samples(table.reshape(-1, 4), float(pdf_scales[0]))
