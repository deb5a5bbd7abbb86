"""A traced picture, to which samples can be added."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy import _core
from pbrpy._base import schema
from pbrpy._base.kernel import Rows, TracedScene, decode_named, encode
from pbrpy.backends import Implementation
from pbrpy.rendering.options import Setup
from pbrpy.rendering.traced_scene import Traced

_SAMPLES_AT_ONCE = 256
_MOST_PIXELS_AT_ONCE = 1 << 18
# On a transparent background the shadow fades out over this share of the picture's shorter side.
_FADE = 0.08


class Film:
    """Sums of each pixel's samples. Sample k of a pixel is the same however it is reached.

    counts: (H, W), how many samples each pixel has.
    """

    def __init__(
        self, setup: Setup, traced: Traced, backend: Implementation, report: Callable[[int], None]
    ) -> None:
        """`report` hears of each number of paths that have been traced."""
        self._setup, self._traced, self._backend, self._report = setup, traced, backend, report
        self.counts = np.zeros((setup.height, setup.width), np.int32)
        # Premultiplied RGBA; then the squares of R + G + B, and the shadow.
        self._sums = np.zeros((setup.height, setup.width, 2, 4), np.float32)

    def add(self, samples: int, where: NDArray[np.bool_] | None = None) -> None:
        """Traces the next `samples` of every pixel, or of those in an (H, W) mask.

        The error falls fastest when each pixel's count is a power of two.
        """
        height, width = self.counts.shape
        counts, sums = self.counts.reshape(-1), self._sums.reshape(-1, 2, 4)
        wanted = None if where is None else np.flatnonzero(where)
        total = counts.size if wanted is None else len(wanted)
        step = self._backend.paths_at_once() // min(samples, _SAMPLES_AT_ONCE)
        step = min(step, _MOST_PIXELS_AT_ONCE)
        for first in range(0, total, step):
            index: Any = np.arange(first, min(first + step, total))
            part: Any = slice(first, first + step)
            if wanted is not None:
                index = part = wanted[part]
            rows, columns = np.divmod(index, width)
            pixels = np.zeros((len(index), 4), np.float32)
            pixels[:, 0], pixels[:, 1] = columns - (width - 1) / 2, rows - (height - 1) / 2
            out = np.empty((len(index), 2, 4), np.float32)
            for done in range(0, samples, _SAMPLES_AT_ONCE):
                count = min(samples - done, _SAMPLES_AT_ONCE)
                pixels[:, 2] = counts[part]
                self._backend.trace(self._traced.scene, pixels, count, out)
                sums[part] += out
                counts[part] += count
                self._report(count * len(index))

    def _means(self, row: int) -> Rows:
        return np.divide(
            self._sums[:, :, row], np.maximum(self.counts, 1)[..., None], dtype=np.float32
        )

    def mean(self) -> Rows:
        """(H, W, 4), linear and premultiplied, without the shadow and the background."""
        mean = self._means(0)
        mean[..., :3] *= self._setup.gain
        return mean

    def variance(self) -> Rows:
        """(H, W): that of the mean's R + G + B, if its samples were independent.

        They are stratified, so the true one is smaller. On the ground it is the shadow's, times the
        light that would have fallen there.
        """
        rest = self._means(1)
        total = self._means(0)[..., :3].sum(-1) - rest[..., 1]
        spread = np.maximum(rest[..., 0] - total**2, 0) / np.maximum(self.counts - 1, 1)
        return np.asarray(spread * self._setup.gain**2, np.float32)

    def shadow(self) -> Rows:
        """(H, W): the share of the ground's light that is missing, premultiplied."""
        missing = self._means(1)[..., 1] / (self._traced.ground_radiance or 1)
        return np.asarray(missing * (np.abs(missing) > 1e-6), np.float32)

    def guide(self, kind: str, samples: int) -> Rows:
        """(H, W, 4), premultiplied: the "albedo" or the "normal" that the first `samples` see."""
        scene: TracedScene = self._traced.scene
        settings = decode_named(schema.PATH_SETTINGS, scene.settings)
        codes = encode(schema.PATH_SETTINGS, settings | {"guide": kind, "has_ground": 0})
        traced = self._traced._replace(scene=scene._replace(settings=codes))
        film = Film(self._setup._replace(gain=1.0), traced, self._backend, lambda _: None)
        film.add(samples)
        return film.mean()

    def develop(
        self, out: NDArray[Any], light: Rows | None = None, shadow: Rows | None = None
    ) -> None:
        """Fills (H, W, 4) with the picture: from `mean` and `shadow`, or their stand-ins."""
        light = self.mean() if light is None else np.array(light, np.float32, order="C")
        if self._setup.shadow:
            shadow = np.clip(self.shadow() if shadow is None else shadow, 0, 1 - light[..., 3])
            light[..., 3] += shadow if self._setup.background else shadow * _vignette(*shadow.shape)
        _core.finish_picture(self._traced.scene.scene, light, out)


def _vignette(height: int, width: int) -> Rows:
    """So that the picture's edge does not cut a shadow off."""
    ramps = (
        np.clip(
            np.minimum(np.arange(side), np.arange(side)[::-1]) / (_FADE * min(height, width)), 0, 1
        )
        for side in (height, width)
    )
    down, across = ((x * x * (3 - 2 * x)).astype(np.float32) for x in ramps)
    return np.outer(down, across)
