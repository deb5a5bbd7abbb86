"""What each of Khronos's test assets is built to show, on both backends.

Places are in each asset's own units, and are seen straight on by an orthographic camera.
"""

from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import pbrpy
from tests.oracle.panorama import image_of
from tests.oracle.shapes import averaged

ASSETS = Path(__file__).parents[3] / "shared/data/gltf"
AMBIENT = {"lights": [], "ambient": 1}
HEADLIGHT = {"lights": [pbrpy.DirectionalLight((0, 0, 1))]}
SIDELIGHT = {"lights": [pbrpy.DirectionalLight((0.4, 0.5, 1))]}

pytestmark = pytest.mark.skipif(not ASSETS.is_dir(), reason="needs Khronos's glTF sample assets")


@cache
def load(name):
    return pbrpy.load_scene(ASSETS / (name if "." in name else f"{name}.glb"))


class View:
    """A square of the plane z = 0, at `resolution` pixels a unit."""

    def __init__(self, name, backend, centre, side, resolution, **options):
        self.corner, self.resolution = (centre[0] - side / 2, centre[1] + side / 2), resolution
        camera = pbrpy.Camera((*centre, 4 * side), (*centre, 0), height=side)
        size = round(side * resolution)
        self.image = pbrpy.render(load(name), camera=camera, size=size, backend=backend, **options)
        assert np.isfinite(self.image).all()

    def patch(self, x, y, reach):
        column, row = (x - self.corner[0]) * self.resolution, (self.corner[1] - y) * self.resolution
        half = max(round(reach * self.resolution), 1)
        column, row = round(column), round(row)
        return self.image[row - half : row + half, column - half : column + half, :3]

    def mean(self, x, y, reach=0):
        return self.patch(x, y, reach).mean((0, 1))


def share_of(channel, patch):
    """Of pixels in which one channel is well above the others."""
    return (patch[..., channel] > 2 * np.delete(patch, channel, -1).max(-1) + 0.02).mean()


def difference(a, b):
    return np.abs(a - b).sum() / (a + b).sum() * 2


def rises(values):
    return all(a < b for a, b in pairwise(values))


def test_alpha_modes(backend):
    view = View("AlphaBlendModeTest", backend, (0, 1), 8, 40, **AMBIENT)
    heights = np.array([0.35, 0.8, 1.25, 1.7])

    def stripes(x):
        """Their saturation, which the marble behind them lacks."""
        return np.array([np.ptp(view.patch(x, y, 0.1), axis=-1).mean() for y in heights])

    # Alpha falls from the bottom to the top, and the cutoffs are none, 0.25, 0.5 and 0.75.
    for x, count in (-3, 4), (0, 3), (1.5, 2), (3, 1):
        np.testing.assert_array_equal(stripes(x) > 0.35, np.arange(4) < count)
    assert rises(-stripes(-1.5))
    assert share_of(0, view.image[..., :3]) < 1e-4  # red crosses mark a wrong cutoff


def test_anisotropy_stretches_highlights(backend):
    view = View("AnisotropyStrengthTest", backend, (0, 3), 8, 40, **HEADLIGHT)

    def stretch(x, y):
        patch = view.patch(x, y, 0.3)[..., 0]
        bright = patch > patch.max() / 4
        return bright.any(1).sum() / bright.any(0).sum()

    assert stretch(-1, 0) == pytest.approx(1, abs=0.1)
    assert abs(np.log(stretch(-1, 6))) > np.log(2)
    # At roughness 1 there is nothing left to stretch.
    assert difference(view.patch(3, 0, 0.25), view.patch(3, 6, 0.25)) < 0.03


def test_interleaved_box(backend):
    camera = pbrpy.Camera((3, 3, 3), height=2)
    options = {"camera": camera, "size": 64, "output": "normal", "backend": backend}
    image = pbrpy.render(load("BoxInterleaved"), **options)
    np.testing.assert_allclose(image[[40, 20, 40], [44, 32, 20], :3], np.eye(3), atol=1e-4)
    assert image[..., 3].mean() * 4 == pytest.approx(np.sqrt(3), rel=0.01)


def test_car_paint_has_a_white_highlight_on_red(backend):
    image = pbrpy.render(load("ClearCoatCarPaint"), size=96, backend=backend)
    paint = image[image[..., 3] == 1, :3]
    assert share_of(0, paint) > 0.8
    assert paint[:, 1].max() > 8 * np.median(paint[:, 1])


def test_a_coated_sample_is_its_base_plus_its_coat(backend):
    # Large enough to resolve the ribs of the normal map, which would stretch only a base's lobe.
    view = View("ClearCoatTest", backend, (0, 0), 13, 160, **SIDELIGHT)
    for y in 5.25, 1.05, -1.05, -3.15, -5.25:
        base, coated, coat = (averaged(view.patch(x, y, 0.9), 8) for x in (-2.1, 0, 2.1))
        assert coat.sum() > 0
        assert difference(coated, base + coat) < difference(coated, base)
        assert difference(coated, base + coat) < 0.2


def test_emissive_strength_doubles_from_cube_to_cube(backend):
    view = View("EmissiveStrengthTest", backend, (0, 0), 16, 8, lights=[])
    seen = [view.mean(x, 0) for x in (-6, -3, 0, 3, 6)]
    np.testing.assert_allclose(seen, np.outer([1, 2, 4, 8, 16], (0.1, 0.5, 0.9)), rtol=1e-3)


def test_iridescence_gives_grey_heads_many_hues(backend):
    # Dark behind, since what the film on the glass does not reflect, it lets through.
    sky = image_of(lambda d: np.repeat(d[..., 2:] > 0, 3, -1))
    view = View("IridescenceSuzanne", backend, (0, 0), 9, 16, environment=sky)
    for x in -3, 0, 3:
        patch = view.patch(x, 0, 0.9)
        tinted = patch[np.ptp(patch, axis=-1) > 0.02]
        assert len(set(tinted.argmax(-1))) > 1


def test_spheres_a_millimetre_apart(backend):
    view = View("MetalRoughSpheresNoTextures", backend, (3e-3, 3e-3), 8e-3, 32e3, **HEADLIGHT)
    for y in 0, 6e-3:
        assert rises([view.patch(x * 1e-3, y, 3e-4).max() for x in (6, 5, 4, 3, 2)])
    # Away from its highlight, a smooth sphere darkens as it becomes metal.
    assert rises([view.mean(1.18e-3, y * 1e-3)[0] for y in range(6, -1, -1)])


def test_normal_maps_match_geometry_however_the_uvs_are_turned(backend):
    view = View("NormalTangentTest", backend, (0, 0), 2.4, 100, output="normal")
    for x in -0.8, 0, 0.8:
        for y in 0.8, 0.4, 0, -0.4, -0.8:
            modelled, mapped = (view.patch(x + shift, y, 0.06) for shift in (-0.16, 0.16))
            assert np.ptp(modelled[..., 0]) > 0.7
            assert np.abs(modelled - mapped).mean() < 0.06


def test_sheen_brightens_the_cloth(backend):
    scene = load("SheenCloth/SheenCloth.gltf")
    plain = scene.replace(
        parts=[p.replace(material=p.material.replace(sheen_color=0)) for p in scene.parts]
    )
    options = {"size": 64, "output": "specular", **SIDELIGHT}
    sheen = pbrpy.render(scene, backend=backend, **options).sum((0, 1))
    without = pbrpy.render(plain, backend="cpu", **options).sum((0, 1))
    assert sheen[2] > 1.5 * without[2]


@pytest.mark.parametrize("name", ["-Embedded", "/SimpleSparseAccessor"])
def test_sparse_values_raise_three_peaks(backend, name):
    view = View(f"SimpleSparseAccessor{name}.gltf", backend, (3, 3), 6, 20, **AMBIENT)
    heights = view.image[..., 3].sum(0) / 20
    expected = np.interp((np.arange(120) + 0.5) / 20, range(7), [1, 2, 1, 3, 1, 4, 1])
    np.testing.assert_allclose(heights, expected, atol=0.02)


def test_specular_factors_and_textures_agree(backend):
    view = View("SpecularTest", backend, (0.1, 0), 0.8, 400, environment="white")
    columns = -0.115 + 0.11 * np.arange(5)
    rows = np.array([[view.mean(x, 0.33 - 0.11 * k) for x in columns] for k in range(7)])
    np.testing.assert_allclose(rows[1:6:2], rows[0:6:2], atol=2e-3)
    np.testing.assert_allclose(rows[[0, 2, 4], 4], [[0.04] * 3] * 2 + [[0.04, 0.04, 0]], atol=2e-3)
    assert all(rises(row[:, 0]) for row in rows)
    assert rows[6, 4].min() > 0.9


def test_texture_coordinates(backend):
    view = View("TextureCoordinateTest", backend, (0, 0), 2.4, 80, **AMBIENT)
    corners = {(-1, 1): (1, 1, 0), (1, 1): (1, 0, 0), (-1, -1): (0, 0, 1), (1, -1): (0, 1, 0)}
    for (x, y), channels in corners.items():
        np.testing.assert_array_equal(view.mean(0.45 * x, 0.45 * y) > 0.4, channels)
        # A chequered bracket marks the outer corner.
        places = [(1, 1), (0.45, 1), (1, 0.45), (0.45, 0.45)]
        marked = [view.mean(a * x, b * y, 0.15).max() for a, b in places]
        assert np.argmin(marked) == 0


def test_gamma_and_profiles_in_images_are_ignored(backend):
    view = View("TextureEncodingTest", backend, (1.75, -1), 12, 12, **SIDELIGHT)
    for y in 2, -1, -4:
        factor, *textures = (view.patch(x, y, 0.5) for x in (-2.75, 0.25, 3.25, 6.25))
        assert max(difference(factor, texture) for texture in textures) < 0.02


def test_sides_and_wrap_modes_show_green(backend):
    view = View("TextureSettingsTest", backend, (0, -0.6), 10, 24, **AMBIENT)
    for y in np.linspace(2.54, -4.71, 8):
        assert share_of(1, view.patch(0.46, y, 0.35)) > 0.08
    assert share_of(0, view.image[..., :3]) == 0


def test_texture_transforms(backend):
    view = View(
        "TextureTransformTest/TextureTransformTest.gltf", backend, (0, 0), 3.4, 80, **AMBIENT
    )
    for x, channels in (-1.1, (0, 1, 0)), (0, (0, 0, 1)), (1.1, (0, 1, 1)):
        np.testing.assert_array_equal(view.mean(x - 0.3, 0.9) > 0.25, channels)
    # Each arrow runs from its tile's top left to the green marker.
    for start, marker in ((-1.6, -0.05), (-1.18, -1.07)), ((-0.5, -0.05), (0.02, -0.57)):
        assert view.mean(*np.add(start, 0.7 * np.subtract(marker, start))).max() < 0.1
    assert view.mean(0.97, -0.66).max() < 0.1


def test_glass_blurs_with_roughness_and_ior(backend):
    view = View("TransmissionRoughnessTest", backend, (0.2, 0), 1.2, 320, environment="white")

    def contrast(x, y):
        patch = view.patch(x, y, 0.025)[..., 1]
        return patch.std() / patch.mean()

    smooth, rough = -0.24, 0.64
    assert contrast(smooth, 0) > 3 * contrast(rough, 0)
    # The lowest row has the index of air, which no roughness scatters.
    assert contrast(rough, -0.22) > 3 * contrast(rough, 0.22)


def test_unicode_names(backend):
    names = "Unicode❤♻Test", "Unicode❤♻Test/Unicode❤♻Test.gltf"
    packed, loose = (pbrpy.render(load(n), size=64, backend=backend, **AMBIENT) for n in names)
    np.testing.assert_array_equal(packed, loose)
    assert share_of(0, packed[:, :32, :3]) > 0.03
    assert share_of(1, packed[:, 32:, :3]) > 0.02


def test_vertex_colours_filter_out_the_crosses(backend):
    view = View("VertexColorTest", backend, (0, 0), 2.2, 80, **AMBIENT)
    for channel, x in enumerate((-0.55, 0, 0.55)):
        test, sample = view.patch(x, 0.3, 0.15), view.patch(x, -0.55, 0.15)
        assert share_of(channel, test) > 0.1
        assert difference(test.mean((0, 1)), sample.mean((0, 1))) < 0.15
