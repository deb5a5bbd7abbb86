"""Convolves an environment with the models' own lobes."""

import numpy as np

from pbrpy import _core
from pbrpy._base.kernel import NO_TABLE, Rows
from pbrpy._base.levels import pack_levels
from pbrpy._base.mips import halved
from pbrpy._base.schema import FILTERS, ROUGHNESS_LEVELS
from pbrpy.environments.panorama import Image, as_table
from pbrpy.environments.point_lights import along_axis, to_point_lights
from pbrpy.environments.taps import Taps, core_taps

# A mirror shows no more detail than this in a lit render, so that preparing stays quick.
MAX_WIDTH = 2048
_SMALLEST = 4
_COSINE_SIDE = 64
# A lobe sums the fewest point lights that number this many across for each unit of its alpha.
_LIGHTS_ACROSS, _LIGHTS_PER_ALPHA = (32, 64), 4.7
_NO_TAPS = Taps(NO_TABLE, 0.0)
_TAPS_PER_LEVEL, _FEWEST_TAPS = 1.5e6, 9
_ROUGHNESSES: list[float] = np.linspace(0.01, 1, ROUGHNESS_LEVELS)[1:].tolist()


def fold_border(padded: Image) -> None:
    """Each edge of an octahedral image meets itself, reversed."""
    padded[:, 0], padded[:, -1] = padded[::-1, 1], padded[::-1, -2]
    padded[0], padded[-1] = padded[1, ::-1], padded[-2, ::-1]


def _filtered(
    filter: str,
    source: Rows,
    side: int,
    *,
    taps: Taps = _NO_TAPS,
    wider: Rows = NO_TABLE,
    alpha: float = 1.0,
    panorama: bool = False,
) -> Image:
    out = np.empty((side, 2 * side if panorama else side, 4), np.float32)
    _core.filter_environment(FILTERS.index(filter), source, *taps, wider, alpha, panorama, out)
    return out


def resampled(image: Image, side: int) -> Image:
    """A panorama as an octahedral image of radiance times solid angle, and solid angle."""
    return _filtered("resample", as_table(image), side)


def reduced(image: Image, most: int = MAX_WIDTH) -> Image:
    """A copy, halved along each axis until it fits."""
    height, width = image.shape[:2]
    across = (width // (most + 1)).bit_length()
    down = (height // (most // 2 + 1)).bit_length()
    return halved(image, across, down).transpose(1, 2, 0)


class Pyramid:
    """An environment as octahedral images of every size, to convolve."""

    def __init__(self, image: Image) -> None:
        side = min(max(1 << (max(image.shape[:2]) - 1).bit_length(), 128), MAX_WIDTH)
        sums = resampled(image, side)  # at twice the size that is kept
        self.levels: list[Image] = []
        while len(sums) > _SMALLEST:
            if len(sums) == 2 * _LIGHTS_ACROSS[-1]:
                self._lights = {across: to_point_lights(sums, across) for across in _LIGHTS_ACROSS}
            planes = halved(sums)
            sums = planes.transpose(1, 2, 0)
            self.levels.append((planes[:3] / planes[3]).transpose(1, 2, 0))
        self.table = pack_levels(self.levels, fold_border)
        self._blurred: dict[float, Image] = {}

    def blurred(self, roughness: float) -> Image:
        """A level of the prefiltered table."""
        if roughness not in self._blurred:
            self._blurred[roughness] = self.convolved(roughness)
        return self._blurred[roughness]

    def convolved(
        self,
        roughness: float | None,
        side: int | None = None,
        *,
        panorama: bool = False,
        taps: int | None = None,
    ) -> Image:
        """With GGX's lobe as seen head on, or for None the cosine lobe."""
        alpha = 1.0 if roughness is None else roughness**2
        # About 5 / alpha, in whole vectors.
        side = side or min(max(16 * round(0.32 / alpha), 32), len(self.levels[0]))
        for across, lights in self._lights.items():
            if across * alpha >= _LIGHTS_PER_ALPHA:
                lobe = "cosine" if roughness is None else "ggx"
                return _filtered(lobe, lights, side, alpha=alpha, panorama=panorama)[..., :3]
        # About the same work for every level: a narrow lobe has many texels and needs few taps.
        count = taps or min(max(int(_TAPS_PER_LEVEL / side**2), _FEWEST_TAPS), 1024)
        rougher = next(level for level in _ROUGHNESSES if level**2 > 1.5 * alpha)
        core = core_taps(alpha, rougher**2, count, len(self.levels[0]), len(self.levels) - 1)
        wider = pack_levels([self.blurred(rougher)], fold_border)
        image = _filtered("taps", self.table, side, taps=core, wider=wider, panorama=panorama)
        return image[..., :3]

    def rings(self) -> list[Image]:
        """The four levels that `read_ring` reads."""
        lights = self._lights[_LIGHTS_ACROSS[0]]
        sources = [lights, *(along_axis(lights, axis) for axis in range(3))]
        return [_filtered("ring", source, _COSINE_SIDE)[..., :3] for source in sources]


def prefilter(image: Image) -> list[Image]:
    """The levels that `blurred_taps`, `read_diffuse` and `read_ring` read."""
    pyramid = Pyramid(image)
    blurred = [pyramid.levels[0], *map(pyramid.blurred, _ROUGHNESSES)]
    return [*blurred, pyramid.convolved(None, _COSINE_SIDE), *pyramid.rings()]


def blur(image: Image, roughness: float) -> Image:
    """A smaller panorama, as a surface of this roughness would reflect it."""
    rows = min(max(round(5 / roughness**2), 64), 512)
    return Pyramid(image).convolved(roughness, rows, panorama=True)
