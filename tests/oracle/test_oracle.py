"""The oracle against 50-digit arithmetic, the identities of the theory and its own bounds."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
from scipy.integrate import quad

from tests.oracle import Spec, bounds, display, inputs, terms

pytestmark = pytest.mark.unsanitized


def precise_lobe(distribution, alpha, *directions):
    """π D / (4 nl nv) from the textbook formulas, in the current decimal context."""

    def dot(a, b):
        return sum(x * y for x, y in zip(a, b, strict=True))

    def unit(a):
        return [x / dot(a, a).sqrt() for x in a]

    n, v, l = (unit([Decimal(x) for x in direction]) for direction in directions)
    nh, a2 = dot(n, unit([x + y for x, y in zip(v, l, strict=True)])), Decimal(alpha) ** 2
    d = {
        "ggx": a2 / (nh**2 * (a2 - 1) + 1) ** 2,
        "beckmann": ((nh**2 - 1) / (nh**2 * a2)).exp() / (a2 * nh**4),
        "blinn_phong": nh ** (2 / a2 - 2) / a2,
    }[distribution]
    return float(d / (4 * dot(n, l) * dot(n, v)))


@pytest.mark.parametrize("distribution", inputs.DISTRIBUTIONS[:3])
def test_the_narrowest_highlight_uses_a_thousandth_of_the_float64_bound(rng, distribution):
    alpha = terms.MIN_ALPHA
    n, v, l = inputs.highlight(rng, np.full(40, alpha), max_n_dot_v=0.1)
    spec = Spec(roughness=0, distribution=distribution, masking=None, fresnel=None, diffuse=None)
    with localcontext(prec=50):
        expected = [precise_lobe(distribution, alpha, *row) for row in zip(n, v, l, strict=True)]
    rtol = bounds.relative(alpha, np.float64) / 1000
    np.testing.assert_allclose(np.pi * spec.eval(n, v, l)[:, 0], expected, rtol=rtol)


@pytest.mark.parametrize("d", [terms.d_ggx, terms.d_beckmann, terms.d_blinn_phong])
@pytest.mark.parametrize("alpha", [0.1, 0.9])
def test_microfacets_project_to_unit_area(d, alpha):
    area, _ = quad(lambda t: d(np.cos(t), np.sin(t), alpha) * np.pi * np.sin(2 * t), 0, np.pi / 2)
    assert area == pytest.approx(1, rel=1e-7)


@pytest.mark.parametrize(
    ("d", "smith_lambda"),
    [(terms.d_ggx, terms.lambda_ggx), (terms.d_beckmann, terms.lambda_beckmann)],
)
def test_lambda_is_the_area_that_faces_away(d, smith_lambda):
    alpha, v = 0.6, inputs.from_polar(0.3, 0.0)
    steps = (np.arange(400) + 0.5) / 400
    h = inputs.from_polar(steps[:, None], np.pi * steps)
    ndf = d(h[..., 2], terms.sine(h[..., 2]), alpha)
    hidden = 2 * np.pi * np.mean(ndf * np.maximum(-h @ v, 0))
    assert smith_lambda(v[2], alpha) == pytest.approx(hidden / v[2], rel=1e-3)


def test_a_fitted_conductor_reflects_its_colour_head_on():
    color = np.linspace(0, 0.99, 12)
    fitted = terms.f_conductor(1.0, *terms.fit_conductor(color))
    np.testing.assert_allclose(fitted, color, atol=1e-12)


def test_neutral_has_the_values_that_khronos_specifies():
    np.testing.assert_allclose(display.neutral(np.ones(3)), 0.869091, atol=1e-6)
    np.testing.assert_allclose(display.neutral(np.array([0.08, 0.5, 0.8])), [0.04, 0.46, 0.76])


def test_samples_stay_where_the_bounds_hold_and_reach_the_peak(rng):
    spec = Spec(roughness=0, masking=None, fresnel=None, diffuse=None)
    directions = [d.astype(np.float32) for d in inputs.mixed(rng, np.full(3000, terms.MIN_ALPHA))]
    n, v, l = (d / np.linalg.norm(d.astype(float), axis=-1, keepdims=True) for d in directions)
    nv, nl = np.vecdot(n, v), np.vecdot(n, l)
    assert bounds.MIN_COSINE <= min(nv.min(), nl.min()) < 0.051
    height = spec.eval(n, v, l)[:, 0] * 4 * nv * nl * np.pi * terms.MIN_ALPHA**2
    assert np.mean(height > 0.5) > 0.25
    assert np.mean((height > 0.01) & (height < 0.5)) > 0.1


@pytest.mark.parametrize("wrong", [1.001, np.nan])
def test_one_wrong_value_is_out_of_bounds(rng, wrong):
    directions = inputs.uniform(rng, 100)
    f = Spec().eval(*directions).astype(np.float32)
    bounds.assert_matches(f, Spec(), *directions)
    f[7, 1] *= wrong
    with pytest.raises(AssertionError, match=r"1 of 300 .* \(7, 1\)"):
        bounds.assert_matches(f, Spec(), *directions)
