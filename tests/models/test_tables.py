"""Entries of the stored albedo tables, integrated again from the oracle's lobes."""

import numpy as np
import pytest

from pbrpy.models import tables
from tests.oracle import bounds, integrate, layers, material, terms


def recompute(n_dot_v, azimuth, roughness=None, anisotropy=0.0, sheen_roughness=None):
    """The sheen's albedo and 0; or GGX's energy loss, and its DFG bias."""

    def sheen(n, v, l):
        return layers.sheen(v, l, terms.alpha_of(sheen_roughness)) * (1, 0)

    def ggx(n, v, l):
        vh = np.linalg.norm(v + l, axis=-1, keepdims=True) / 2
        alphas = material.alphas(np.array([roughness]), anisotropy)
        return layers.ggx(v, l, *alphas) * terms.f_schlick(vh, np.array([1, 0]))

    if roughness is None:
        return integrate.albedo(sheen, n_dot_v)
    white, bias = integrate.albedo(
        ggx, n_dot_v, azimuth=azimuth, anisotropic=anisotropy > 0, order=4
    )
    return 1 - white, bias


@pytest.mark.parametrize("name", ["ggx", "sheen", "anisotropic"])
def test_entries(rng, name):
    nodes = tables.nodes()
    ends = np.cumsum([table["n_dot_v"].size for table in nodes.values()])
    *stored, rest = np.split(np.fromfile(tables.PATH, "<f4").reshape(-1, 2), ends)
    assert not len(rest)
    entries = stored[list(nodes).index(name)]
    chosen = [0, *rng.choice(len(entries), 24, replace=False), -1]
    parameters = {key: values.ravel()[chosen] for key, values in nodes[name].items()}
    expected = np.array(
        [recompute(**{key: x[row] for key, x in parameters.items()}) for row in range(len(chosen))]
    )
    bounds.assert_within(entries[chosen], expected, 1e-3 * np.maximum(expected, 1), **parameters)
