"""An environment's prefiltered levels, irradiance and spherical harmonics."""

import math

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import flag, integer
from pbrpy.bake.table import Levels, Table
from pbrpy.environments import (
    Environment,
    EnvironmentSource,
    Image,
    centres,
    direction_at,
    filtering,
    row_solid_angles,
    take_suns,
)
from pbrpy.models.cook_torrance import CookTorrance
from pbrpy.models.matte import Lambert
from pbrpy.models.model import Model
from pbrpy.textures.cube import from_panorama

MAX_ROWS = filtering.MAX_WIDTH // 2
# The widest lobes need this many rows for a bilinear read to follow them.
_FEWEST_ROWS = 8
_HARMONICS_ROWS = 256

_AXES = (
    "Equirectangular, linear RGB, row 0 at the top. Texel (column i, row j) looks along\n"
    "(sin t sin p, cos t, -sin t cos p), with t = pi (j + 0.5) / {0} and "
    "p = 2 pi ((i + 0.5) / {1} - 0.5)."
)
_CUBE_AXES = (
    "A cube map, linear RGB, with faces +X, -X, +Y, -Y, +Z, -Z as GL and Direct3D address them.\n"
    "Sample it with a direction in world axes, +Y up."
)
# A face spans half as many texels as the panorama has rows.
_FEWEST_ROWS_FOR_A_CUBE = 64


def _cell_means(
    values: NDArray[np.floating], edges: NDArray[np.float64], new_edges: NDArray[np.float64]
) -> Image:
    """The means along axis 0 between new edges, of values that repeat beyond `edges`."""
    widths = np.diff(edges)
    sums = np.cumsum(values * widths[:, None, None], 0)
    periods, within = np.divmod(new_edges - edges[0], edges[-1] - edges[0])
    cell = np.minimum(np.searchsorted(edges, within + edges[0], "right"), len(widths)) - 1
    rest = (edges[cell + 1] - within - edges[0])[:, None, None]
    integrals = periods[:, None, None] * sums[-1] + sums[cell] - rest * values[cell]
    means = np.diff(integrals, axis=0) / np.diff(new_edges)[:, None, None]
    return np.asarray(np.maximum(means, 0), np.float32)


def _resampled(image: Image, rows: int, rotation: float = 0.0) -> Image:
    """A panorama twice as wide as it is high, with the same light in every region."""
    height, width = image.shape[:2]
    heights = (-np.cos(np.linspace(0, np.pi, count + 1)) for count in (height, rows))
    columns = _cell_means(image, *heights).swapaxes(0, 1)
    new_edges = np.linspace(0, 1, 2 * rows + 1) + rotation / 360
    return _cell_means(columns, np.linspace(0, 1, width + 1), new_edges).swapaxes(0, 1).copy()


def _panorama(source: Environment | EnvironmentSource, rows: int) -> Image:
    """With the environment's rotation and intensity."""
    environment = source if isinstance(source, Environment) else Environment(source)
    image = _resampled(filtering.reduced(environment._radiance()), rows, environment.rotation)
    return image * np.float32(environment.intensity)


def _texel_directions(rows: int) -> NDArray[np.float64]:
    return direction_at(centres(2 * rows), centres(rows)[:, None])


class _Convolver:
    """As in a render, suns leave the image and light the lobe itself."""

    def __init__(self, image: Image) -> None:
        image = image.copy()
        self._suns = take_suns(image)
        self._pyramid = filtering.Pyramid(image)

    def convolved(self, roughness: float | None, rows: int) -> Image:
        # More taps than a render can wait for.
        count = min(max(2**25 // rows**2, 128), 4096)
        image = self._pyramid.convolved(roughness, rows, panorama=True, taps=count).copy()
        for sun in self._suns:
            lobe: Model = Lambert(1.0)
            if roughness is not None:
                lobe = CookTorrance(1.0, 1.0, min(math.hypot(roughness**2, sun.alpha), 1) ** 0.5)
            n = _texel_directions(rows)
            share = lobe.eval(n, n, sun.direction) * (n @ sun.direction)[..., None]
            image += share * sun.irradiance / lobe.albedo(1.0)
        return image

    def on_a_cube(self, roughness: float | None, size: int) -> Image:
        rows = min(max(2 * size, _FEWEST_ROWS_FOR_A_CUBE), MAX_ROWS)
        return from_panorama(self.convolved(roughness, rows), size)


def _described(values: Image, title: str) -> Table:
    return Table(values, title + (_CUBE_AXES if values.ndim == 4 else _AXES.format(*values.shape)))


def prefiltered(
    environment: Environment | EnvironmentSource = "studio",
    size: int = 256,
    *,
    levels: int = 6,
    cube: bool = False,
) -> Levels:
    """Radiance averaged over GGX lobes seen head on, with level k at roughness k / (levels − 1).

    Level 0 has `size` rows and twice as many columns. Each next one has half the rows, down to 8.
    With `cube`, level k is a cube map of shape `(6, size >> k, size >> k, 3)`.
    """
    size, levels = integer("size", size, 1, MAX_ROWS), integer("levels", levels, 2, 32)
    if flag("cube", cube) and levels > size.bit_length():
        raise ValueError(f"a cube map of size {size} has at most {size.bit_length()} levels")
    image = _panorama(environment, min(max(size * (1 + cube), 256), MAX_ROWS))
    convolver = _Convolver(image)
    tables = Levels()
    for level in range(levels):
        rows, roughness = max(size >> level, min(size, _FEWEST_ROWS)), level / (levels - 1)
        if not cube:
            values = convolver.convolved(roughness, rows) if level else _resampled(image, rows)
        elif level:
            values = convolver.on_a_cube(roughness, size >> level)
        else:
            values = from_panorama(image, size, samples=-(-3 * len(image) // (2 * size)))
        title = f"Radiance prefiltered for GGX at perceptual roughness {roughness:.6g} (n = v).\n"
        tables.append(_described(values, title))
    return tables


def irradiance(
    environment: Environment | EnvironmentSource = "studio", size: int = 32, *, cube: bool = False
) -> Table:
    """The irradiance E on a surface that faces each texel. Lambert reflects base_color × E / π."""
    size = integer("size", size, 1, MAX_ROWS)
    convolver = _Convolver(_panorama(environment, 256))
    convolved = convolver.on_a_cube if flag("cube", cube) else convolver.convolved
    title = "Irradiance E by normal. A diffuse surface reflects base_color * E / pi.\n"
    return _described(convolved(None, size) * np.float32(np.pi), title)


def spherical_harmonics(
    environment: Environment | EnvironmentSource = "studio", *, irradiance: bool = False
) -> Table:
    """The `(9, 3)` coefficients of the radiance, or of the irradiance, in the first three bands.

    Ramamoorthi and Hanrahan 2001, "An Efficient Representation for Irradiance Environment Maps".
    """
    image = _panorama(environment, _HARMONICS_ROWS)
    x, y, z = np.moveaxis(_texel_directions(_HARMONICS_ROWS), -1, 0)
    polynomials = [x**0, y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y]
    names = ["1", "y", "z", "x", "x y", "y z", "(3 z z - 1)", "x z", "(x x - y y)"]
    norms = np.sqrt(np.array([4, 12, 12, 12, 60, 60, 5, 60, 15]) / (16 * np.pi))
    weights = np.stack(polynomials) * row_solid_angles(image)
    values = norms[:, None] * np.tensordot(weights, image, 2)
    if flag("irradiance", irradiance):
        values *= np.pi * np.repeat([1, 2 / 3, 1 / 4], [1, 3, 5])[:, None]
    basis = (f"  {k}: {norms[k]:.6f} * {name}" for k, name in enumerate(names))
    title = (
        f"Spherical harmonics of {'irradiance' if irradiance else 'radiance'}, linear RGB.\n"
        "For a unit direction (x, y, z) with +Y up, sum each coefficient times its function:"
    )
    return Table(values.astype(np.float32), "\n".join([title, *basis]))
