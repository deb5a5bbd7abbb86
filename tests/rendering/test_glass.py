"""Transmission against the laws of Snell, Fresnel and Beer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pbrpy
from tests.oracle import glass, raycast, terms
from tests.oracle.models import dot
from tests.oracle.panorama import compass, image_of, lamps

COMPASS = pbrpy.Environment(image_of(compass))
CLEAR = pbrpy.Material(1.0, 0.0, 0.0, transmission=1.0)
TINT = {"attenuation_color": (0.9, 0.5, 0.2), "attenuation_distance": 1.5}
each_path = pytest.mark.parametrize("samples", [None, 2048], ids=["prefiltered", "integrated"])

N, V, MARGIN = raycast.intersect(raycast.Camera(), 16)
INSIDE = MARGIN > 0.02
N, V = N[INSIDE], V[INSIDE]


def refracted(d, n, ratio):
    """`n` faces the arriving ray."""
    cosine = -dot(d, n)
    return ratio * d + (ratio * cosine - np.sqrt(1 - ratio**2 * (1 - cosine**2))) * n


def through_ball(ior):
    """The length of each pixel's chord, and the direction in which its ray leaves."""
    within = refracted(-V, N, 1 / ior)
    chord = -2 * dot(within, N)
    return chord, refracted(within, -(N + chord * within), ior)


def seen(n, v, ior, passing):
    """What one surface reflects, and the rest from `passing`."""
    fresnel = terms.f_schlick(dot(n, v), terms.f0_from_ior(ior)) * (ior > 1)
    return fresnel * compass(2 * dot(n, v) * n - v) + (1 - fresnel) * passing


def drawn(model, **scene):
    return pbrpy.render(model, size=16, environment=COMPASS, antialias=False, **scene)


@each_path
def test_a_thin_wall_tints_but_does_not_bend(samples):
    image = drawn(CLEAR.replace(base_color=(1, 0.5, 0.25), **TINT), samples=samples)
    assert_allclose(image[INSIDE, :3], seen(N, V, 1.5, compass(-V) * (1, 0.5, 0.25)), atol=0.01)


@each_path
@pytest.mark.parametrize("ior", [1.0, 1.33, 2.4])
def test_a_ball_bends_twice_and_absorbs_along_the_chord(samples, ior):
    chord, leaving = through_ball(ior)
    left = np.power(TINT["attenuation_color"], chord / TINT["attenuation_distance"])
    image = drawn(CLEAR.replace(ior=ior, thickness=2, **TINT), samples=samples)
    assert_allclose(image[INSIDE, :3], seen(N, V, ior, left * compass(leaving)), atol=0.01)
    assert (image[INSIDE, 3] == 1).all()


@pytest.mark.parametrize(("samples", "backend"), [(None, "cpu"), (2048, "cpu"), (None, "gl")])
def test_dispersion_bends_each_channel_by_its_own_index(samples, backend):
    image = drawn(CLEAR.replace(thickness=2, dispersion=20), samples=samples, backend=backend)
    for channel, ior in enumerate((1.25, 1.5, 1.75)):
        expected = seen(N, V, 1.5, compass(through_ball(ior)[1]))
        assert_allclose(image[INSIDE, channel], expected[:, channel], atol=0.01)


@each_path
def test_a_dielectric_is_a_ball_with_the_exact_reflectance(samples):
    fresnel = glass.fresnel(dot(N, V), 1, 1.7)
    mirrored, passing = compass(2 * dot(N, V) * N - V), compass(through_ball(1.7)[1])
    image = drawn(pbrpy.Dielectric(1.7, 0), samples=samples)
    assert_allclose(image[INSIDE, :3], fresnel * mirrored + (1 - fresnel) * passing, atol=0.01)


@each_path
@pytest.mark.parametrize(
    "model", [pbrpy.Dielectric(), CLEAR.replace(thickness=2)], ids=["dielectric", "material"]
)
def test_a_solid_with_an_index_of_1_is_invisible(model, samples):
    image = drawn(model.replace(ior=1, roughness=0.7), samples=samples)
    assert_allclose(image[INSIDE, :3], compass(-V), atol=0.01)


@pytest.mark.parametrize(
    "model",
    [
        pbrpy.CookTorrance(0.0, fresnel="exact", ior=1),
        pbrpy.OpenPBR(base_color=0.0, specular_ior=1, coat_weight=1, coat_ior=1),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_black_surface_with_an_index_of_1_reflects_no_lamp(model):
    image = pbrpy.render(model, size=16, environment=image_of(lamps))
    assert_allclose(image[..., :3], 0, atol=1e-3)


def test_a_rough_dielectric_is_as_bright_by_either_path():
    scene = {"size": 16, "environment": pbrpy.Environment(np.ones((8, 16, 3))), "antialias": False}
    model = pbrpy.Dielectric(roughness=[0.3, 0.6, 1])
    quick, integrated = (pbrpy.render(model, samples=s, **scene)[:, INSIDE] for s in (None, 4096))
    assert_allclose(quick, integrated, atol=0.02)


@each_path
def test_a_leaf_glows_with_the_light_behind_it(samples):
    leaf = pbrpy.Material(
        0, specular=0, diffuse_transmission=0.5, diffuse_transmission_color="#80ff00"
    )
    behind = pbrpy.Environment(image_of(lambda d: (d[..., 2:] < 0) * np.ones(3)))
    image = pbrpy.render(leaf, shape="plane", size=8, environment=behind, samples=samples)
    assert_allclose(image[4, 4, :3], 0.5 * leaf.diffuse_transmission_color, atol=0.01)


@each_path
def test_a_slab_does_not_bend_and_absorbs_over_the_oblique_path(samples):
    camera = raycast.Camera((3, 1, 2), height=0.5)
    n, v = np.array([0, 0, 1.0]), -camera.rays(1)[1][0, 0]
    path = 0.5 / -refracted(-v, n, 1 / 1.5)[2]
    left = np.power(TINT["attenuation_color"], path / TINT["attenuation_distance"])
    slab = CLEAR.replace(thickness=0.5, **TINT)
    image = drawn(slab, shape="plane", camera=camera.build(), samples=samples)
    assert_allclose(image[8, 8, :3], seen(n, v, 1.5, left * compass(-v)), atol=0.01)


@each_path
def test_roughness_blurs_what_is_behind(samples):
    bands = image_of(lambda d: 1 + np.sin(10 * d[..., 1:2]) * np.ones(3))
    walls = CLEAR.replace(roughness=[0, 0.25, 0.4, 0.8])
    scene = {"shape": "plane", "camera": pbrpy.Camera(fov=25), "samples": samples}
    contrast = np.ptp(pbrpy.render(walls, size=8, environment=bands, **scene)[..., 0], axis=(1, 2))
    assert contrast[0] > 1.7
    assert (np.diff(contrast) < -0.1).all()
    assert contrast[-1] < 0.2


def test_a_lamp_behind_a_ball_shows_through_its_middle():
    ball = CLEAR.replace(roughness=0.2, thickness=2)
    image = pbrpy.render(ball, size=33, lights=[pbrpy.DirectionalLight((0, 0.3, -1))])[..., 0]
    row, column = np.unravel_index(image[6:].argmax(), image[6:].shape)
    # A ball lens turns its image over.
    assert (row + 6 > 16, column) == (True, 16)
