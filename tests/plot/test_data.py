"""What is drawn, against the oracle and closed forms."""

import numpy as np
import pytest

import pbrpy
from pbrpy import CookTorrance, plot
from pbrpy.plot.drawing import model_lines
from pbrpy.plot.lobes import lobe_directions
from tests.oracle import integrate, models, terms

pytestmark = pytest.mark.unsanitized

UP = np.array([0.0, 0.0, 1.0])
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
GOLD = {"base_color": (1.0, 0.71, 0.29), "metallic": 1.0}


def in_plane(degrees):
    angle = np.radians(degrees)
    return np.stack([np.sin(angle), 0 * angle, np.cos(angle)], -1)


def reference(v, l, **parameters):
    return models.cook_torrance(models.Angles(UP, v, l), **parameters).f


def at_half_difference(theta_h, theta_d, **parameters):
    """With phi_d = 90, v and l lie on either side of the plane of n and h."""
    theta_h, theta_d = np.broadcast_arrays(theta_h, np.radians(theta_d))
    along = in_plane(theta_h) * np.cos(theta_d)[..., None]
    across = np.sin(theta_d)[..., None] * [0, 1, 0]
    return reference(along - across, along + across, **parameters)


def drawn(ax):
    lines = model_lines(ax)
    return lines[0].get_xdata(), np.stack([line.get_ydata() for line in lines], -1)


@pytest.mark.parametrize("cosine", [False, True])
def test_polar_draws_each_channel(cosine):
    angles, values = drawn(plot.polar(CookTorrance(**GOLD, roughness=0.3), 30, cosine=cosine))
    expected = reference(in_plane(-30.0), in_plane(np.degrees(angles)), **GOLD, roughness=0.3)
    np.testing.assert_allclose(values, expected * np.cos(angles)[:, None] ** cosine, rtol=1e-8)


@pytest.mark.parametrize("incidence", [0, 33.333, 81.7])
@pytest.mark.parametrize("roughness", [0, 0.02, 0.1, 0.6])
def test_the_polar_curve_follows_a_lobe_between_its_points(roughness, incidence, rng):
    angles, values = plot.polar_curve(CookTorrance(**GOLD, roughness=roughness), incidence)
    assert len(angles) < 2500
    between = (incidence + rng.choice([-1, 1], 5000) * 10 ** rng.uniform(-4, 2, 5000)).clip(-89, 89)
    expected = reference(in_plane(-incidence), in_plane(between), **GOLD, roughness=roughness)[:, 0]
    found = np.interp(between, angles, values[:, 0])
    np.testing.assert_allclose(found, expected, rtol=0.01, atol=1e-8 * expected.max())


def test_a_sharp_peak_away_from_the_mirror_is_found():
    def spike(n, v, l):
        return 0.1 + 1 / (1 + ((np.degrees(np.arcsin(l[:, 0])) - 12.34) / 0.02) ** 2)

    angles, values = plot.polar_curve(pbrpy.Function(spike))
    assert values.max() == pytest.approx(1.1, rel=0.01)
    assert angles[values[:, 0].argmax()] == pytest.approx(12.34, abs=0.005)


def test_transmitted_light_goes_straight_through():
    glass = pbrpy.Material(1.0, roughness=0.05, transmission=1.0)
    ax = plot.polar(glass, 30)
    angles, values = drawn(ax)
    assert np.degrees(angles[values.argmax()]) == pytest.approx(150, abs=0.01)
    assert (ax.get_thetamin(), ax.get_thetamax()) == (-180, 180)


def test_azimuth_turns_the_plane_from_the_tangent_toward_the_bitangent():
    def along_bitangent(n, v, l, tangent):
        return 1 + np.vecdot(l, np.cross(n, tangent))

    angles, values = plot.polar_curve(pbrpy.Function(along_bitangent), azimuth=30)
    np.testing.assert_allclose(values[:, 0], 1 + 0.5 * np.sin(np.radians(angles)), atol=1e-9)


def test_the_3d_lobe_reaches_a_sharp_peak():
    ax = plot.lobe_3d(CookTorrance(roughness=0.02), 37.3, scale="linear")
    peak = reference(in_plane(-37.3), in_plane(37.3), roughness=0.02) @ LUMINANCE
    assert ax.get_title().endswith(f"from 0 to {peak:.3g}")
    assert ax.figure.axes[1].get_ylim()[1] == pytest.approx(peak)
    f = reference(in_plane(-37.3), lobe_directions([37.3], False), roughness=0.02)[..., 0]
    assert (f > peak / 2).sum() > 50


def test_curves_over_the_half_and_difference_angles():
    model = CookTorrance(**GOLD, roughness=0.02)
    angles, values = drawn(plot.theta_h(model, 20))
    expected = at_half_difference(angles, 20, **GOLD, roughness=0.02)
    np.testing.assert_allclose(values, expected, rtol=1e-6)
    assert (values[:, 0] > values[0, 0] / 2).sum() > 8

    angles, values = drawn(plot.theta_d(model, 5))
    expected = at_half_difference(5.0, angles, **GOLD, roughness=0.02)
    np.testing.assert_allclose(values, expected, rtol=1e-6)


def test_the_slice_has_each_value_inside_its_cell():
    mesh = plot.image_slice(CookTorrance(**GOLD), channel="green", size=16).collections[0]
    corners = np.asarray(mesh.get_coordinates())
    across, up = np.sqrt(corners[0, :, 0]), corners[:, 0, 1]
    theta_h, theta_d = ((across[1:] + across[:-1]) / 2) ** 2, (up[1:] + up[:-1]) / 2
    expected = at_half_difference(theta_h, theta_d[:, None], **GOLD)[..., 1]
    np.testing.assert_allclose(mesh.get_array(), expected, rtol=1e-8)


def test_the_colour_slice_of_a_matte_surface_is_its_colour():
    colors = plot.image_slice(pbrpy.Lambert((0.6, 0.3, 0.1)), size=4).collections[0].get_array()
    # Khronos PBR Neutral takes 0.04 off a colour like this one.
    srgb = 1.055 * np.array([0.56, 0.26, 0.06]) ** (1 / 2.4) - 0.055
    np.testing.assert_allclose(colors[..., :3], np.broadcast_to(srgb * 255, (4, 4, 3)), atol=1)


def integrated(n_dot_v, **parameters):
    return integrate.albedo(lambda n, v, l: reference(v, l, **parameters), n_dot_v)


def test_albedo_over_the_view_angle():
    angles, values = drawn(plot.albedo(CookTorrance(**GOLD)))
    for at in (0, 25, 45):
        expected = integrated(np.cos(np.radians(angles[at])), **GOLD)
        np.testing.assert_allclose(values[at], expected, atol=2e-3)


def test_the_furnace_is_white_with_roughness_upward():
    energy = plot.furnace(CookTorrance(**GOLD), size=4).collections[0].get_array()
    for row, column in ((3, 3), (3, 0), (1, 2)):
        white = {"base_color": 1.0, "metallic": 1.0, "roughness": (row + 0.5) / 4}
        expected = integrated((column + 0.5) / 4, **white)[0]
        assert energy[row, column] == pytest.approx(expected, abs=2e-3)


def test_the_furnace_over_another_parameter():
    model = pbrpy.Function(lambda n, v, l, gain: gain / np.pi, gain=1.0)
    ax = plot.furnace(model, "gain", [0.5, 1.0, 1.5], size=2)
    expected = [[0.5, 0.5], [1, 1], [1.5, 1.5]]
    np.testing.assert_allclose(ax.collections[0].get_array(), expected, atol=2e-3)
    assert ax.get_ylabel() == "gain"


@pytest.mark.parametrize("name", ["ggx", "beckmann", "blinn_phong"])
def test_distribution(name):
    model = CookTorrance(**GOLD, roughness=0.05, distribution=name, balance=0.3)
    angles, values = drawn(plot.distribution(model))
    tilt = np.radians(angles)
    expected = getattr(terms, f"d_{name}")(np.cos(tilt), np.sin(tilt), 0.05**2)
    np.testing.assert_allclose(values[:, 0], expected, rtol=1e-6, atol=1e-20)


@pytest.mark.parametrize("name", ["ggx", "beckmann"])
@pytest.mark.parametrize("masking", ["smith_correlated", "smith_separable"])
def test_smith_masking(name, masking):
    model = CookTorrance(roughness=0.7, distribution=name, masking=masking)
    angles, values = drawn(plot.masking(model, 60))
    smith, smith_lambda = getattr(terms, f"g_{masking}"), getattr(terms, f"lambda_{name}")
    expected = smith(smith_lambda, 0.5, np.cos(np.radians(angles)), 0.49)
    np.testing.assert_allclose(values[:, 0], expected, rtol=1e-6)


def test_v_cavity_masking():
    angles, values = drawn(plot.masking(CookTorrance(masking="v_cavity")))
    np.testing.assert_allclose(values[:, 0], np.minimum(1, 2 * np.cos(np.radians(angles))))


def test_fresnel():
    eta, k = np.array([0.14, 0.37, 1.44]), np.array([3.98, 2.39, 1.6])
    angles, values = drawn(plot.fresnel(CookTorrance(metallic=1, fresnel="exact", eta=eta, k=k)))
    expected = terms.f_conductor(np.cos(np.radians(angles))[:, None], eta, k)
    np.testing.assert_allclose(values, expected, rtol=1e-8)


def test_the_backends_differ_by_rounding_on_the_sphere_alone():
    error = plot.backend_difference(CookTorrance(), size=32, antialias=False).images[0].get_array()
    assert error.mask[0, 0]
    assert not error.mask[16, 16]
    assert 1e-8 < np.ma.median(error) < 1e-5


def test_a_difference_shows_where_it_is(monkeypatch):
    def render(model, backend, size):
        image = np.full((4, 4, 4), 0.5, np.float32)
        image[1, 2, 0] += 0.125 * (backend == "gl")
        return image

    monkeypatch.setattr("pbrpy.plot.backends.render", render)
    error = plot.backend_difference(CookTorrance()).images[0].get_array()
    assert np.argwhere(error > 1e-7).tolist() == [[1, 2]]
    assert error[1, 2] == 0.25


@pytest.mark.parametrize(("incidence", "ratio"), [(45, 1 / 1.5), (150, 1.5)])
def test_a_polar_curve_finds_a_sharp_refracted_peak_from_either_side(incidence, ratio):
    glass = pbrpy.Dielectric(1.5, 0, distribution="beckmann")
    angles, values = plot.polar_curve(glass, incidence)
    bent = np.degrees(np.arcsin(ratio * np.sin(np.radians(incidence))))
    expected = 180 - bent if incidence < 90 else bent
    assert angles[values[:, 0].argmax()] == pytest.approx(expected, abs=1e-3)
