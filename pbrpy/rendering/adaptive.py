"""Traces each pixel until its noise no longer shows.

A pixel's error is how far its second half of the samples moved it (Dammertz et al. 2010). Unlike
the samples' variance, this credits their stratification.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.kernel import Rows
from pbrpy.rendering.denoising import denoised
from pbrpy.rendering.film import Film
from pbrpy.rendering.options import Setup

_FIRST_SAMPLES = 16
# Without and with the denoiser: the most samples, and the noise to leave, in levels of 255.
_MOST_SAMPLES = 1024, 256
_TOLERANCES = 1.5, 7.0
# The denoiser leaves alpha alone, but an outline is one pixel wide.
_ALPHA_TOLERANCE = 2.0
# One pixel's estimate is itself noisy, so those within this distance are pooled.
_REACH = 2


def most_samples(setup: Setup) -> int:
    return setup.samples or _MOST_SAMPLES[setup.denoise]


def _levels(film: Film, setup: Setup) -> Rows:
    """(H, W, 4) in units of the tolerance. Colours are roughly as a tone map shows them."""
    levels = film.mean()
    levels[..., :3] = np.sqrt(levels[..., :3].clip(0, 1))
    if setup.shadow:
        # Noise shows more on the plain ground, where the denoiser has no guides either.
        levels[..., :3] -= (1 + setup.denoise) * film.shadow()[..., None]
    levels *= 255 / np.array([_TOLERANCES[setup.denoise]] * 3 + [_ALPHA_TOLERANCE], np.float32)
    return levels


def _pooled(values: Rows) -> Rows:
    """The mean of the square around each pixel."""
    for _ in range(2):
        padded = values[np.arange(-_REACH, len(values) + _REACH).clip(0, len(values) - 1)]
        rows = [padded[k : k + len(values)] for k in range(2 * _REACH + 1)]
        values = np.swapaxes(sum(rows[1:], rows[0]), 0, 1)
    return np.asarray(values / (2 * _REACH + 1) ** 2, np.float32)


def _straight(image: Rows) -> Rows:
    """Its colours run on past the outline, where black would leave a fringe."""
    image = np.where(image[..., 3:] > 0, image, _pooled(image))
    return np.asarray(image[..., :3] / np.maximum(image[..., 3:], 1e-6), np.float32)


def converge(film: Film, setup: Setup) -> None:
    """Doubles the samples of the pixels that are still noisy."""
    most = most_samples(setup)
    count = min(_FIRST_SAMPLES // 2, most)
    film.add(count)
    noisy = np.ones(film.counts.shape, bool)
    errors = np.zeros(noisy.shape, np.float32)
    before = _levels(film, setup)
    while count < most and noisy.any():
        film.add(min(count, most - count), noisy)
        count *= 2
        after = _levels(film, setup)
        squares = np.square(after - before)
        worst = np.maximum(squares[..., :3] @ np.full(3, 1 / 3, np.float32), squares[..., 3])
        np.copyto(errors, worst, where=noisy)
        noisy &= _pooled(errors) > 1
        before = after


def draw_final(film: Film, setup: Setup, out: NDArray[Any]) -> None:
    converge(film, setup)
    if not setup.denoise:
        return film.develop(out)
    light, shadow = film.mean(), None
    if light[..., :3].any():
        samples = int(film.counts.min())
        albedo = _straight(film.guide("albedo", samples)).clip(0, 1)
        normal = _straight(film.guide("normal", samples)).clip(-1, 1)
        light[..., :3] = denoised(_straight(light), albedo=albedo, normal=normal) * light[..., 3:]
    if setup.shadow:
        missing = film.shadow()
        lit = denoised(np.repeat(np.maximum(1 - missing[..., None], 0), 3, -1))
        shadow = np.where(_pooled(np.abs(missing)) > 0, 1 - lit.mean(-1), 0)
    return film.develop(out, light, shadow)
