"""Each of OpenPBR's lobes against its pdf, and its samples against its albedo."""

from functools import partial

import numpy as np
import pytest

from pbrpy.testing import chi_square
from tests.models.openpbr_cases import LOBES, UP, example, sampled_albedo, view

SIGNIFICANCE = 1e-4
VIEWS = [(name, 0.4) for name in LOBES] + [
    (name, -0.85) for name in LOBES if example(name)._is_two_sided
]


@pytest.mark.parametrize(("name", "cosine"), VIEWS)
def test_samples_follow_the_pdf(name, cosine):
    model, v = example(name), view(cosine, 0.7)
    result = chi_square(partial(model.sample, UP, v), partial(model.pdf, UP, v), v)
    assert result.p_value > SIGNIFICANCE, result


@pytest.mark.parametrize(("name", "cosine"), VIEWS)
def test_samples_find_all_the_light(name, cosine):
    model = example(name)
    # The albedo of a tilted coat comes from a fit.
    np.testing.assert_allclose(
        sampled_albedo(model, view(cosine, 0.7), 2**15),
        model.albedo(cosine, azimuth=0.7),
        atol=4e-3 if "geometry_coat_normal" in LOBES[name] else 1.5e-3,
    )


def test_the_gl_backend_draws_the_same_samples(backend, rng):
    model, u = example("everything"), rng.random((2000, 3), np.float32)
    v = view(rng.uniform(-1, 1, 2000), 0.7).astype(np.float32)
    drawn, exact = model.sample(UP, v, u, backend=backend), model.sample(UP, v.astype(float), u)
    assert np.isclose(drawn.l, exact.l, atol=1e-3).all(-1).mean() > 0.995
    assert np.isclose(drawn.weight, exact.weight, 1e-2, 1e-3).all(-1).mean() > 0.995
