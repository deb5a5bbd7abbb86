"""pbrpy.directions against closed forms, SciPy's rotations and SciPy's sequences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation
from scipy.stats import kstest, qmc

from pbrpy import directions as d

OF_DIRECTIONS = [
    (d.normalize, 1),
    (d.to_spherical, 1),
    (d.reflect, 2),
    (d.half_vector, 2),
    (d.to_half_difference, 2),
]
OF_ANGLES = [(d.from_spherical, 2), (d.from_half_difference, 4)]


def unit(x):
    return x / np.linalg.norm(x, axis=-1, keepdims=True)


def results(value):
    return value if isinstance(value, tuple) else (value,)


@pytest.fixture
def pair(rng):
    return unit(rng.normal(size=(2, 500, 3)))


@pytest.mark.parametrize(
    ("degrees", "direction"),
    [
        ((0, 0), (0, 0, 1)),
        ((90, 0), (1, 0, 0)),
        ((90, 90), (0, 1, 0)),
        ((45, 180), (-1, -0.0, 1)),
        ((135, -90), (0, -1, -1)),
        ((180, 0), (-0.0, -0.0, -1)),
    ],
)
def test_spherical_angles_of_known_directions(degrees, direction):
    assert_allclose(d.from_spherical(*np.radians(degrees)), unit(np.array(direction)), atol=1e-15)
    assert_allclose(np.degrees(d.to_spherical(direction)), degrees, atol=1e-13)


def test_axes_stay_exact_and_opposites_cancel(instruction_set, rng):
    lengths = np.arange(1, 200)[:, None]
    assert_array_equal(d.normalize(lengths * [0, -1, 0]), np.tile([0, -1, 0], (199, 1)))
    v = rng.normal(size=(1000, 3))
    assert not d.half_vector(v, -v).any()


def test_spherical_angles_round_trip(instruction_set, pair):
    assert_allclose(d.from_spherical(*d.to_spherical(3 * pair)), pair, atol=1e-15)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_small_angles_keep_their_digits(dtype):
    small = np.logspace(-30, -9, 22).astype(dtype)
    rtol = 4 * np.finfo(dtype).eps
    near_pole = np.stack([small, 0 * small, 1 + 0 * small], axis=-1)
    assert_allclose(d.to_spherical(near_pole).theta, small, rtol)
    assert_allclose(d.from_spherical(small), near_pole, rtol)
    angles = d.to_half_difference((0, 0, 1), near_pole)
    assert_allclose([angles.theta_h, angles.theta_d], [small / 2, small / 2], rtol)


@pytest.mark.parametrize("length", [2.0**-1070, 1e-200, 1, 1e200, 2.0**1021])
def test_any_finite_length_is_normalised(length):
    assert_allclose(d.normalize(np.array([2, -3, 6]) * length), np.array([2, -3, 6]) / 7, 1e-15)


def test_reflection_is_a_half_turn_about_the_normal(pair):
    v, n = pair
    assert_allclose(d.reflect(2 * v, 3 * n), Rotation.from_rotvec(np.pi * n).apply(v), atol=1e-14)
    assert_allclose(d.reflect(v), v * (-1, -1, 1), atol=1e-15)


def test_half_vector_bisects_directions_of_unequal_length(pair):
    v, l = pair
    assert_allclose(d.half_vector(2 * v, 5 * l), unit(v + l), atol=1e-14)


def test_degenerate_directions_give_zeros():
    zero, v = (0, 0, 0), (1, 2, 3)
    assert_array_equal([d.normalize(zero), d.reflect(zero), d.reflect(v, zero)], 0)
    assert_array_equal(d.half_vector(v, np.negative(v)), 0)
    assert d.to_spherical(zero) == (0, 0)
    assert d.to_half_difference(v, v)[2:] == (0, 0)
    assert d.to_half_difference((-1, 0, 0), (1, 0, 0)) == (0, 0, np.pi / 2, 0)


def test_half_difference_follows_merl(pair):
    v, l = pair
    h = unit(v + l)
    x = -unit((0, 0, 1) - h[:, 2:] * h)
    phi_d = np.arctan2(np.vecdot(l, np.cross(h, x)), np.vecdot(l, x))
    others = np.arccos(h[:, 2]), np.arctan2(h[:, 1], h[:, 0]), np.arccos(np.vecdot(l, h))
    assert_allclose(d.to_half_difference(v, l), (*others, phi_d), atol=1e-11)
    folded = (*others, phi_d % np.pi)
    assert_allclose(d.to_half_difference(v, l, fold=True), folded, atol=1e-11)
    assert_allclose(d.to_half_difference(l, v, fold=True), folded, atol=1e-11)


def test_half_difference_is_rusinkiewicz_rotation(rng):
    theta_h, phi_h, theta_d, phi_d = rng.uniform(-3, 3, (4, 200))
    frame = Rotation.from_euler("ZY", np.stack([phi_h, theta_h], axis=-1))
    expected = [
        (frame * Rotation.from_euler("ZY", np.stack([phi, theta_d], axis=-1))).apply((0, 0, 1))
        for phi in (phi_d + np.pi, phi_d)
    ]
    assert_allclose(d.from_half_difference(theta_h, phi_h, theta_d, phi_d), expected, atol=1e-14)


def test_half_difference_round_trips_even_where_an_azimuth_is_undefined(pair):
    v = pair[0]
    for l in (pair[1], v, v * (-1, -1, 1)):
        assert_allclose(d.from_half_difference(*d.to_half_difference(v, l)), (v, l), atol=1e-12)


@pytest.mark.parametrize(("function", "arity"), OF_DIRECTIONS + OF_ANGLES)
class TestArrays:
    def test_arguments_broadcast(self, function, arity, rng):
        arguments = [rng.random((2, *(1,) * k, 3)) for k in range(arity)]
        expected = function(*np.broadcast_arrays(*arguments))
        assert_allclose(function(*arguments), expected, atol=1e-15)

    def test_float32_is_kept_unless_another_array_is_wider(self, function, arity):
        plain = [(1, 2, 3)] * arity

        def dtypes(*arguments):
            return {x.dtype.name for x in results(function(*arguments))}

        assert dtypes(*plain) == {"float64"}
        assert dtypes(np.float32(plain[0]), *plain[1:]) == {"float32"}
        assert dtypes(*np.float32(plain[1:]), np.float64(plain[0])) == {"float64"}

    @pytest.mark.parametrize("bad", [np.nan, np.inf])
    def test_a_bad_value_spoils_only_its_element(self, function, arity, bad, rng):
        arguments = rng.random((arity, 2, 3))
        arguments[0, 0, 2] = bad
        for result in results(function(*arguments)):
            assert np.isnan(result[0]).any()
            assert np.isfinite(result[1]).all()

    def test_empty_arrays(self, function, arity):
        assert {len(x) for x in results(function(*np.ones((arity, 0, 3))))} == {0}


@pytest.mark.parametrize("spacing", ["angle", "area"])
def test_hemisphere_integrates(spacing):
    l, weights = d.hemisphere(128, spacing=spacing)
    assert l.shape == (128, 512, 3)
    assert_allclose(np.linalg.norm(l, axis=-1), 1, 1e-15)
    assert_allclose(weights.sum(), 2 * np.pi, 1e-13)
    x, y, z = np.moveaxis(l, -1, 0)
    integrals = [(f * weights).sum() for f in (z, z**5, x * x, np.maximum(y, 0))]
    assert_allclose(integrals, np.pi * np.array([1, 1 / 3, 2 / 3, 1 / 2]), 2e-4)


def test_hemisphere_cells():
    l, weights = d.hemisphere(3, 2, dtype=np.float32)
    assert l.dtype == weights.dtype == np.float32
    theta, phi = np.degrees(d.to_spherical(l))
    assert_allclose(theta[:, 0], [15, 45, 75], 1e-6)
    assert_allclose(phi[0], [90, -90], 1e-6)
    assert_allclose(weights[:, 1], -np.pi * np.diff(np.cos(np.radians([0, 30, 60, 90]))), 1e-6)
    assert_allclose(d.hemisphere(2, 1, spacing="area").directions[:, 0, 2], [0.75, 0.25])


@pytest.mark.parametrize("count", [1, 8, 1000])
def test_hammersley_is_a_ramp_beside_halton(count):
    halton = qmc.Halton(2, scramble=False).random(count)
    expected = np.column_stack([np.arange(count) / count, halton])
    for dimensions in (1, 2, 3):
        assert_allclose(d.hammersley(count, dimensions), expected[:, :dimensions], atol=1e-15)


def fullest_box(points, digits):
    """The most points in one cell of a grid with 2^digits cells along each axis."""
    cells = np.floor(points * 2.0 ** np.array(digits))
    return np.unique(cells, axis=0, return_counts=True)[1].max()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("start", [0, 1024, 2**40, 2**53 - 1024])
def test_sobol_blocks_are_nets(start, dtype):
    points = d.sobol(1024, seed=start, start=start, dtype=dtype)
    assert points.dtype == dtype
    assert 0 <= points.min() <= points.max() < 1
    assert fullest_box(points, (0, 0, 10)) == 1
    for x in range(11):
        assert fullest_box(points, (x, 10 - x, 0)) == 1
        for y in range(10 - x):
            assert fullest_box(points, (x, y, 9 - x - y)) == 2


def test_sobol_is_as_uniform_as_scipys():
    reference = qmc.discrepancy(qmc.Sobol(3, scramble=False).random(1024))
    assert qmc.discrepancy(d.sobol(1024)) < 1.5 * reference


def test_sobol_continues_and_is_seeded():
    whole = d.sobol(70_000, seed=3)
    parts = [d.sobol(b - a, seed=3, start=a) for a, b in ((0, 5), (5, 300), (300, 70_000))]
    assert_array_equal(np.concatenate(parts), whole)
    assert_array_equal(d.sobol(9, 2, seed=3), whole[:9, :2])
    assert (d.sobol(9, seed=4) != whole[:9]).all()


def test_a_sobol_point_is_uniform_over_seeds():
    points = np.concatenate([d.sobol(1, seed=seed, start=5) for seed in range(200)])
    assert kstest(points, "uniform").pvalue.min() > 0.001


def test_float32_points_round_down():
    wide, narrow = (d.sobol(4096, dtype=dtype) for dtype in (np.float64, np.float32))
    assert ((narrow <= wide) & (wide - narrow < 2**-24)).all()


def test_no_points():
    assert d.sobol(0).shape == d.hammersley(0).shape == (0, 3)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: d.to_spherical((1, 2)), ValueError, r"direction has shape \(2,\)"),
        (lambda: d.reflect((0, 0, 1), 1), ValueError, r"n has shape \(\)"),
        (
            lambda: d.half_vector(np.ones((2, 3)), np.ones((4, 3))),
            ValueError,
            r"l has shape \(4, 3\).*\(2,\)",
        ),
        (lambda: d.from_spherical("up"), TypeError, "theta must hold real"),
        (lambda: d.from_spherical(0, 1j), TypeError, "phi must hold real"),
        (lambda: d.hemisphere(0), ValueError, "rows must be from 1"),
        (lambda: d.hemisphere(10**6), ValueError, "rows × columns"),
        (lambda: d.hemisphere(spacing="aera"), ValueError, "Did you mean 'area'"),
        (lambda: d.hammersley(1e3), TypeError, "count must be a whole number"),
        (lambda: d.hammersley(4, dtype=int), TypeError, "float32 or float64"),
        (lambda: d.sobol(4, 4), ValueError, "dimensions must be from 1 to 3"),
        (lambda: d.sobol(10**12), ValueError, "count must be from 0"),
        (lambda: d.sobol(4, seed=-1), ValueError, "seed must be from 0"),
        (lambda: d.sobol(4, start=2**53 - 3), ValueError, "start must be from 0"),
    ],
)
def test_errors_name_the_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
