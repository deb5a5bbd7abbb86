"""The edge of the sphere, against supersampling."""

import numpy as np
import pytest
from scipy.ndimage import binary_dilation, binary_erosion

import pbrpy
from tests.oracle import panorama, raycast
from tests.oracle.models import dot, unit
from tests.oracle.raycast import Camera

SIZE = (48, 36)
AROUND = np.ones((3, 3), bool)

each_camera = pytest.mark.parametrize(
    "camera",
    [Camera(), Camera((1, 1, 2), target=(0.9, 0, 0), fov=80), Camera((1, 2, 3), height=2.3)],
    ids=["default", "wide and off centre", "orthographic"],
)


def render(model, camera, backend, **options):
    return pbrpy.render(model, size=SIZE, camera=camera.build(), backend=backend, **options)


@each_camera
def test_alpha_is_the_covered_area(backend, camera):
    alpha = render(pbrpy.Lambert(), camera, backend)[..., 3]
    expected = raycast.coverage(camera, SIZE, factor=16)
    # A ramp one pixel wide is up to 0.043 from a diagonal edge's area; the rest is for 16² rays.
    np.testing.assert_allclose(alpha, expected, atol=0.06)
    assert alpha.sum() == pytest.approx(expected.sum(), rel=3e-3)
    assert (alpha.min(), alpha.max()) == (0, 1)


@each_camera
def test_only_the_edge_changes(backend, camera):
    model = pbrpy.CookTorrance(roughness=0.3)
    smooth, sharp = (render(model, camera, backend, antialias=flag) for flag in (True, False))
    hit = sharp[..., 3] == 1
    assert set(np.unique(sharp[..., 3])) == {0, 1}
    inside = binary_erosion(hit, AROUND)
    np.testing.assert_allclose(smooth[inside], sharp[inside], rtol=1e-4, atol=1e-6)
    np.testing.assert_array_equal(smooth[binary_erosion(~binary_dilation(hit, AROUND))], 0)


@each_camera
def test_colour_is_premultiplied(backend, camera):
    image = render(pbrpy.Lambert(emissive=(2, 1, 0.5)), camera, backend, lights=[])
    np.testing.assert_allclose(image[..., :3], image[..., 3:] * (2, 1, 0.5), rtol=1e-6)


@each_camera
def test_edge_pixels_are_shaded_on_the_sphere(backend, camera):
    """Lit from the eye, the silhouette itself is black and the covered part of a pixel is not."""
    if camera.height is None:
        light = pbrpy.PointLight(camera.position, np.pi, falloff=False)
    else:
        light = pbrpy.DirectionalLight(camera.position, np.pi)
    image = render(pbrpy.Lambert(1.0), camera, backend, lights=[light])
    edge = (image[..., 3] > 0.05) & (image[..., 3] < 1)
    n_dot_v = image[edge, 0] / image[edge, 3]
    assert 0.01 < n_dot_v.min() < n_dot_v.max() < 0.5


def test_a_smooth_rim_stays_finite(backend):
    lights = [pbrpy.DirectionalLight((x, 0, -1)) for x in (0, 0.26, 0.5)]
    image = render(pbrpy.CookTorrance(roughness=0, masking=None), Camera(), backend, lights=lights)
    assert np.isfinite(image).all()
    assert (image >= 0).all()


@pytest.mark.parametrize(
    "model",
    [
        pbrpy.Material(1.0, 1.0, 0.0),
        pbrpy.CookTorrance(1.0, 1.0, 0.0),
        pbrpy.Material(0.0, specular=0, clearcoat=1),
    ],
    ids=["Material", "CookTorrance", "clearcoat"],
)
@pytest.mark.parametrize("kind", ["lamp", "sun", "integrated sun"])
def test_a_mirrors_highlight_is_steady_as_it_crosses_pixels(model, kind):
    """A mirror ball spreads the light that it stops evenly, whichever way that comes from."""
    sun = np.zeros((512, 1024, 3), np.float32)
    sun[200, 0] = 1 / panorama.solid_angles(512)[200, 0]
    sky, totals = pbrpy.Environment(sun), []
    for angle in np.linspace(10, 17, 8):
        scene = {
            "environment": sky.replace(rotation=angle),
            "samples": 64 if kind != "sun" else None,
        }
        if kind == "lamp":
            scene = {"lights": [pbrpy.DirectionalLight(panorama.turned((0, 0.35, 1), angle))]}
        image = pbrpy.render(model, size=64, camera=pbrpy.Camera(height=2.2), **scene)
        totals.append(image[..., 0].sum() * (2.2 / 64) ** 2)
    reflectance = 0.04 if getattr(model, "clearcoat", 0) else 1
    shares = np.array(totals) / (reflectance / 4)
    assert 0.9 < shares.min() <= shares.max() < 1.1


def test_a_thin_glossy_rim_is_not_dotted():
    """A wire two pixels wide runs nearly along the rows, so every column holds as much light."""
    angles = np.arange(25) * (2 * np.pi / 24)
    along, around = unit((1, 0.07, 0)), np.cos(angles)[:, None] * unit((-0.07, 1, 0))
    normals = np.tile(around + np.sin(angles)[:, None] * (0, 0, 1), (2, 1))
    positions = 0.025 * normals + np.repeat([-2, 2], 25)[:, None] * along
    first = np.arange(24)[:, None]
    triangles = np.add(first[:, None], [(0, 1, 26), (0, 26, 25)]).reshape(-1, 3)
    lamp = panorama.image_of(lambda d: np.exp(30 * (dot(d, unit((0, 1, 1))) - 1)) * (1, 1, 1))
    image = pbrpy.render(
        pbrpy.Material(1.0, 1.0, 0.0),
        shape=pbrpy.Mesh(positions, triangles, normals=normals),
        camera=pbrpy.Camera(height=2),
        size=80,
        environment=lamp,
    )
    columns = image[..., 0].sum(0)
    assert columns.std() < 0.2 * columns.mean()
