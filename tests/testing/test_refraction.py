"""The checks, on models that refract and can be seen from inside."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pbrpy
from pbrpy import testing
from tests.oracle import glass
from tests.oracle.integrate import UP
from tests.oracle.models import dot

GLASS = pbrpy.Material(1.0, 0.0, 0.4, transmission=1.0, thickness=1.0)


def written_out(change=lambda n, v, l: 1, roughness=0.3):
    def walter(n, v, l, ior, roughness):
        return glass.walter(n, v, l, ior[:, None], roughness[:, None]) * change(n, v, l)

    return pbrpy.Function(walter, transmits=True, ior=1.5, roughness=roughness)


def as_radiance(n, v, l):
    return 1.5 ** (np.sign(dot(n, l)) - np.sign(dot(n, v)))


@pytest.mark.parametrize(
    "model",
    [
        pbrpy.Dielectric(),
        pbrpy.Dielectric([0.7, 2.4], 0.6, distribution="beckmann"),
        GLASS.replace(dispersion=1, base_color=(1, 0.5, 0.2), thickness=[1, 0]),
        pbrpy.materials.diamond,
        GLASS.replace(ior=1),
    ],
    ids=["default", "stack", "with a thin wall", "diamond", "air"],
)
def test_built_in_glass_passes(model):
    results = testing.run_checks(model)
    assert all(results), [str(result) for result in results]
    testing.assert_backends_agree(model)


def test_the_furnace_looks_from_inside_too():
    testing.assert_energy_conserving(GLASS.replace(thickness=[1, 0]), max_loss=0.01)
    with pytest.raises(AssertionError, match="missing at n·v = -"):
        testing.assert_energy_conserving(pbrpy.Dielectric(1.5, 0.5), max_loss=0.2)


@pytest.mark.unsanitized
def test_a_function_can_be_glass():
    results = testing.run_checks(written_out(), pbrpy.Dielectric(1.5, 0.3))
    assert all(results), [str(result) for result in results]
    assert "η² = 2.25" in results[1].summary


@pytest.mark.parametrize("roughness", [0.03, 0.3, 0.9])
def test_its_albedo_and_its_draws_find_the_refracted_light(roughness):
    mine, cosines = written_out(roughness=roughness), [0.9, 0.2, -0.95, -0.5]
    expected = pbrpy.Dielectric(1.5, roughness).albedo(cosines)
    assert_allclose(mine.albedo(cosines), expected, atol=2e-3)
    weight = mine.sample(UP, (0.6, 0, 0.8), pbrpy.directions.sobol(4096)).weight
    assert weight.std() < 2


def test_a_function_is_kept_above_the_surface_unless_it_transmits():
    def anywhere(n, v, l):
        return 0.5 / np.pi

    v, l = np.array([(0, 0, 1), (0, 0, 1), (0, 0, -1)]), [(0, 1, 1), (0, 1, -1), (0, 1, -1)]
    assert (pbrpy.Function(anywhere).eval(UP, v, l)[:, 0] > 0).tolist() == [True, False, False]
    paper = pbrpy.Function(anywhere, transmits=True)
    assert paper.eval(UP, v, l).all()
    assert_allclose(paper.albedo([0.3, -0.8]), 1, atol=1e-3)
    assert paper.replace() == paper != pbrpy.Function(anywhere)
    testing.assert_reciprocal(paper)


def test_radiance_scaling_is_named():
    with pytest.raises(AssertionError, match="index squared"):
        testing.assert_reciprocal(written_out(as_radiance))
    with pytest.raises(AssertionError, match="1/η² of radiance"):
        testing.assert_energy_conserving(written_out(as_radiance))


def test_a_fault_that_shows_only_inside_is_found():
    def dimmed(n, v, l):
        return np.where((dot(n, v) < 0) & (dot(n, l) < 0), 1 + 0.1 * dot(n, v), 1)

    with pytest.raises(AssertionError, match="swapping"):
        testing.assert_reciprocal(written_out(dimmed))
    with pytest.raises(AssertionError, match="n·v = -"):
        testing.assert_matches(written_out(dimmed), pbrpy.Dielectric(1.5, 0.3))
