"""Which triangle each pixel shows, and how much of it."""

import numpy as np
import pytest

import pbrpy
from tests.rendering.triangles import FRONT, cast, grid_triangles, matte, quad, sphere, unlit

CAMERAS = {
    "outside": pbrpy.Camera((1, 2, 4), fov=40),
    "orthographic": pbrpy.Camera((3, -1, 2), height=3),
    "inside": pbrpy.Camera((0.1, 0.05, 0.2), (0.3, 0, -1), fov=100),
    "orthographic_inside": pbrpy.Camera((0, 0.1, 0.1), (1, 0, -1), height=2),
}


@pytest.fixture
def soup(rng):
    """Triangles that cut through each other, with a colour at each corner."""
    return rng.uniform(-1, 1, (24, 3, 3)), rng.uniform(0.1, 1, (24, 3, 3))


def scene_of(corners, colors, transform=None, double_sided=True):
    mesh = pbrpy.Mesh(corners.reshape(-1, 3), colors=colors.reshape(-1, 3))
    return pbrpy.Scene([pbrpy.Part(mesh, matte(), transform, double_sided=double_sided)])


def ray_cast(corners, colors, camera, width, height, **options):
    nearest, weights = cast(corners, camera, width, height, **options)
    rgb = np.einsum("yxk,yxkc->yxc", weights, colors[nearest])
    return np.dstack([rgb, nearest >= 0])


def assert_mostly_close(actual, expected, atol=2e-3):
    """A pixel's centre can lie on an edge."""
    assert expected[..., 3].mean() > 0.1
    assert (np.abs(actual - expected).max(-1) > atol).mean() < 0.003


@pytest.mark.parametrize("double_sided", [True, False])
@pytest.mark.parametrize("view", CAMERAS)
def test_pixels_match_a_ray_cast(backend, soup, view, double_sided):
    camera, scene = CAMERAS[view], scene_of(*soup, double_sided=double_sided)
    image = unlit(scene, backend, camera=camera, size=(75, 50), antialias=False)
    assert_mostly_close(image, ray_cast(*soup, camera, 75, 50, double_sided=double_sided))


def test_every_instruction_set_matches_it(instruction_set, soup):
    image = unlit(scene_of(*soup), "cpu", camera=CAMERAS["inside"], size=70, antialias=False)
    assert_mostly_close(image, ray_cast(*soup, CAMERAS["inside"], 70, 70))


def test_a_mirrored_instance_keeps_its_front_faces(backend, soup):
    corners, colors = soup
    scene = scene_of(corners, colors, np.diag([-1, 1, 1, 1]), double_sided=False)
    mirrored = ray_cast(corners, colors, FRONT, 48, 48, double_sided=False)[:, ::-1]
    assert_mostly_close(unlit(scene, backend, size=48, antialias=False), mirrored)


def test_a_floor_that_passes_under_the_camera_reaches_the_bottom_row(backend, rng):
    corners = np.array([[(-50, -1, 50), (50, -1, 50), (0, -1, -50)]], float)
    colors, camera = rng.uniform(size=(1, 3, 3)), pbrpy.Camera((0, 0, 0), (0, 0, -1), fov=80)
    image = unlit(scene_of(corners, colors), backend, camera=camera, size=40, antialias=False)
    assert image[-1, :, 3].all()
    assert_mostly_close(image, ray_cast(corners, colors, camera, 40, 40))


@pytest.mark.parametrize("antialias", [True, False])
@pytest.mark.parametrize("jitter", [0, 0.01])
def test_shared_edges_leave_no_gap_and_no_overlap(backend, rng, jitter, antialias):
    # Without jitter, every vertex is at a pixel's centre and every edge passes through more.
    y, x = (np.mgrid[:34, :34].reshape(2, -1) - 16.5) / 16
    points = np.c_[x, -y, 0 * x] + rng.uniform(-jitter, jitter, (34 * 34, 3))
    mesh = pbrpy.Mesh(points, grid_triangles(34, 34))
    image = unlit(matte(opacity=0.5), backend, shape=mesh, size=32, antialias=antialias)
    np.testing.assert_allclose(image[..., 3], 0.5, atol=1e-5)


def test_a_closed_mesh_surrounds_a_camera_inside_it(backend):
    camera = pbrpy.Camera((0.2, 0.9, 0.1), (1, 0.8, 0), fov=150)
    image = unlit(matte(opacity=0.5), backend, shape=sphere(40), camera=camera, size=64)
    np.testing.assert_allclose(image[..., 3], 0.5, atol=1e-5)


def test_antialiased_pixels_hold_the_mean_over_their_area(backend, soup):
    corners, colors = soup[0][:5], soup[1][:5, :1].repeat(3, 1)
    fine = ray_cast(corners, colors, FRONT, 256, 256)
    expected = fine.reshape(32, 8, 32, 8, 4).mean((1, 3))
    smooth, jagged = (
        np.abs(unlit(scene_of(corners, colors), backend, size=32, antialias=on) - expected)
        for on in (True, False)
    )
    assert smooth.max() < 0.25
    assert smooth.mean() < jagged.mean() / 3


@pytest.mark.parametrize("tall", [False, True])
def test_a_picture_larger_than_one_window_has_no_seam(backend, soup, tall):
    length = {"cpu": 4096, "gl": 1024}[backend] + 404
    size = (6, length) if tall else (length, 6)
    camera = pbrpy.Camera((0, 0, 4), fov=20 * size[1] / length)
    image = unlit(scene_of(*soup), backend, camera=camera, size=size, antialias=False)
    expected = ray_cast(*soup, camera, *size)
    assert (expected[-404:] if tall else expected[:, -404:]).any()
    assert_mostly_close(image, expected)


def test_any_number_of_threads_gives_the_same_bits(set_threads):
    veil = quad(z=1.5), pbrpy.Material("blue", opacity=0.3)
    scene = pbrpy.Scene([("shader_ball", pbrpy.Material("red", 0, 0.3)), veil])
    images = []
    for count in 1, 2, 7:
        set_threads(count)
        images.append(pbrpy.render(scene, size=(200, 150), backend="cpu"))
    assert images[0].any()
    np.testing.assert_array_equal(images[1:], images[:1] * 2)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_layers_blend_by_depth_whatever_their_order(backend, order):
    layers = [
        (quad(z=0.5), matte((1, 0, 0), opacity=0.25)),
        (quad(z=0), matte((0, 1, 0), opacity=0.5)),
        (quad(right=0, z=-0.5), matte((0, 0, 1))),
    ]
    image = unlit(pbrpy.Scene([layers[k] for k in order]), backend)
    np.testing.assert_allclose(image[8, 4], (0.25, 0.375, 0.375, 1), atol=1e-3)
    np.testing.assert_allclose(image[8, 12], (0.25, 0.375, 0, 0.625), atol=1e-3)


def test_crossing_layers_are_sorted_at_each_pixel(backend):
    sheared = np.eye(4)
    sheared[2, 0] = 0.5
    red, green = matte((1, 0, 0), opacity=0.5), matte((0, 1, 0), opacity=0.5)
    image = unlit(pbrpy.Scene([(quad(), red), (quad(), green, sheared)]), backend)
    np.testing.assert_allclose(image[8, [4, 12], :2], [(0.5, 0.25), (0.25, 0.5)], atol=1e-3)


def stacked(count, low=-1):
    places = np.tile(np.eye(4), (count, 1, 1))
    places[:, 2, 3] = np.random.default_rng(0).permutation(np.linspace(low, 1, count))
    return places


@pytest.mark.parametrize("count", [31, 200])
def test_every_layer_is_blended(backend, count):
    image = unlit(pbrpy.Scene([(quad(), matte(opacity=0.01), stacked(count))]), backend, size=4)
    np.testing.assert_allclose(image[..., 3], 1 - 0.99**count, atol=1e-4)


def test_a_wall_shows_through_the_holes_of_many_cards(backend):
    opacity = pbrpy.Texture(np.float32([[0, 1]]), filter="nearest")
    card = quad(uvs=[(0, 1), (1, 1), (1, 0), (0, 0)])
    leaves = card, matte((1, 0, 0), opacity=opacity, opacity_cutoff=0.5), stacked(100, 0.1)
    image = unlit(pbrpy.Scene([leaves, (quad(), matte((0, 0, 1)))]), backend)
    np.testing.assert_allclose(image[8, [4, 12]], [(0, 0, 1, 1), (1, 0, 0, 1)], atol=1e-3)


def test_layers_past_the_limit_are_refused(backend):
    scene = pbrpy.Scene([(quad(), matte(opacity=0.01), stacked(1025))])
    with pytest.raises(ValueError, match="more than 1024 transparent or cut-out surfaces"):
        unlit(scene, backend, size=1, antialias=False)


def test_a_mask_is_solid_or_absent(backend):
    opacity = pbrpy.Texture(np.float32([[0.4, 0.6]]), filter="nearest")
    leaf = quad(z=0.5, uvs=[(0, 1), (1, 1), (1, 0), (0, 0)])
    masked = matte((1, 0, 0), opacity=opacity, opacity_cutoff=0.5)
    image = unlit(pbrpy.Scene([(leaf, masked), (quad(), matte((0, 0, 1)))]), backend)
    np.testing.assert_allclose(image[8, [4, 12]], [(0, 0, 1, 1), (1, 0, 0, 1)], atol=1e-3)
