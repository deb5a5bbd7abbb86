"""Split-sum tables (Karis 2013, "Real Shading in Unreal Engine 4"), from `model.albedo`."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import FloatArray, flag, integer
from pbrpy._base.kernel import SMOOTHEST
from pbrpy.bake.table import Table
from pbrpy.environments import centres
from pbrpy.models.cook_torrance import CookTorrance
from pbrpy.models.material import Material
from pbrpy.models.model import Model

MAX_SIZE = 1024

_Doubles = NDArray[np.float64]

# The albedo is smooth in the logarithms of the cosine and the roughness, so polynomials through a
# few integrals stand for the rest. They are trusted once their last terms are this small.
_NODE_COUNTS = ((19, 14), (31, 23), (49, 49))  # of roughnesses and of cosines
_LAST_TERMS = 3e-4


def _integrate(
    model_of: Callable[[_Doubles], Model], rows: _Doubles, columns: _Doubles
) -> FloatArray:
    return model_of(rows[:, None]).albedo(columns.astype(np.float32))


class _Axis:
    """Chebyshev interpolation to the points `at`, in log(x + offset)."""

    def __init__(self, at: _Doubles, count: int, offset: float) -> None:
        chebyshev = np.polynomial.chebyshev
        logs = np.log(at + offset)
        middle, half = (logs[-1] + logs[0]) / 2, (logs[-1] - logs[0]) / 2
        unit_nodes = chebyshev.chebpts2(count)
        to_terms = np.linalg.inv(chebyshev.chebvander(unit_nodes, count - 1))
        basis = chebyshev.chebvander((logs - middle) / half, count - 1)
        self.nodes = np.exp(middle + half * unit_nodes) - offset
        self.weights = basis @ to_terms
        self.last_terms = to_terms[-2:]


def tabulate(model_of: Callable[[_Doubles], Model], size: int) -> FloatArray:
    """The albedo at each texel, as (roughness, cosine, 3)."""
    at = centres(size)
    # No polynomial follows the kink at the floor of alpha, so the rows below it stand alone.
    floored = np.count_nonzero(at < SMOOTHEST)
    for down, across in (counts for counts in _NODE_COUNTS if 4 * counts[1] <= size):
        rows, columns = _Axis(at[floored:], down, 0.02), _Axis(at, across, 0.5 / size)
        albedo = _integrate(model_of, np.r_[at[:floored], rows.nodes], columns.nodes)
        planes = np.moveaxis(albedo, -1, 0)
        last = (rows.last_terms @ planes[:, floored:], planes @ columns.last_terms.T)
        if max(np.abs(terms).max() for terms in last) < _LAST_TERMS:
            planes = np.concatenate([planes[:, :floored], rows.weights @ planes[:, floored:]], 1)
            return np.moveaxis(np.asarray(planes @ columns.weights.T).clip(0), 0, -1)
    return _integrate(model_of, at, at)


def _sheen(roughness: _Doubles) -> Model:
    return Material(0, specular=0, sheen_color=1, sheen_roughness=roughness, layering="gltf")


def dfg(
    size: int = 128,
    *,
    masking: str | None = "smith_correlated",
    distribution: str = "ggx",
    multiscatter: bool = False,
    sheen: bool = False,
) -> Table:
    """The specular albedo under Schlick's Fresnel, as `(roughness, n·v, channel)`, good to 1e-3.

    The channels are a scale and a bias: the albedo is f0 × scale + bias.

    masking, distribution: as for `CookTorrance`.
    multiscatter: store (bias, scale + bias), from which an engine restores the lost energy.
    sheen: add the albedo of glTF's sheen lobe as a third channel.
    """
    size = integer("size", size, 1, MAX_SIZE)
    multiscatter, sheen = flag("multiscatter", multiscatter), flag("sheen", sheen)
    # Its red is a perfect mirror's, and its green Schlick's weight alone.
    metal = CookTorrance((1, 0, 0), 1, masking=masking, distribution=distribution, diffuse=None)
    albedo = tabulate(lambda roughness: metal.replace(roughness=roughness), size)
    total, bias = albedo[..., 0], albedo[..., 1]
    if multiscatter:
        channels = [bias, total]
        legend = (
            "R = bias, G = scale + bias. Single scattering is mix(R, G, f0); "
            "multiply it by 1 + f0 * (1 / G - 1) for multiple scattering."
        )
    else:
        channels = [np.maximum(total - bias, 0), bias]
        legend = "R = scale, G = bias. The specular albedo is f0 * R + G."
    if sheen:
        channels.append(tabulate(_sheen, size)[..., 0])
        legend += "\nB = the albedo of glTF's sheen lobe, with the row as its roughness."
    description = (
        f"Split-sum DFG table: {metal.distribution} distribution, {metal.masking} masking.\n"
        f"Column i is at n.v = (i + 0.5) / {size}.\n"
        f"Row j is at perceptual roughness = (j + 0.5) / {size}; alpha is its square.\n"
        f"Row 0 comes first, at the top of an image.\n{legend}"
    )
    return Table(np.stack(channels, -1).astype(np.float32), description)
