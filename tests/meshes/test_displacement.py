"""Subdivision and displacement, against closed forms."""

import numpy as np
import pytest

import pbrpy
from pbrpy import Camera, Material, Mesh, Texture
from pbrpy.meshes.displacement import displaced, tessellate
from pbrpy.meshes.subdivision import subdivided
from pbrpy.rendering.tessellation import tessellated
from pbrpy.textures.lookup import numbers_at

CORNERS = np.array([(-1, 1, 0), (-1, -1, 0), (1, -1, 0), (1, 1, 0)], float)
SQUARE = Mesh(CORNERS, [(0, 1, 2), (0, 2, 3)], uvs=[(0, 0), (0, 1), (1, 1), (1, 0)])
FRONT = Camera((0, 0, 5), height=2)
NOISE = Texture(np.random.default_rng(0).random((16, 16)), factor=0.05)


def level(value, **options):
    return Texture(np.full((2, 2), value, np.float32), **options)


def open_edges(triangles, positions):
    """How many edges lack a partner that runs the other way between the same two points."""
    points = np.unique(positions + 0.0, axis=0, return_inverse=True)[1].ravel()[triangles]
    starts, ends = points.ravel(), np.roll(points, -1, 1).ravel()
    return np.count_nonzero(
        ~np.isin(starts * len(positions) + ends, ends * len(positions) + starts)
    )


def heights(model, **options):
    options = {"shape": "plane", "size": 32, "camera": FRONT} | options
    return 5 - pbrpy.render(model, quality="final", output="depth", **options)[..., 0]


@pytest.mark.parametrize("seed", range(4))
def test_subdivision_keeps_a_solid_closed_and_its_volume(seed):
    points = np.random.default_rng(seed).normal(size=(4, 3)) * (1, 3, 0.5)
    corners = points[[0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]]  # No face shares a vertex.
    triangles, vertices = subdivided(np.arange(12).reshape(4, 3), corners, 0.3, 10**6)
    fine = vertices[triangles]
    assert np.linalg.norm(fine - np.roll(fine, 1, 1), axis=-1).max() <= 0.3
    assert open_edges(triangles, vertices) == 0
    assert np.linalg.det(fine).sum() == pytest.approx(np.linalg.det(points[1:] - points[0]))

    few, vertices = subdivided(np.arange(12).reshape(4, 3), corners, 1e-9, 500)
    assert 125 < len(few) <= 500
    assert open_edges(few, vertices) == 0


@pytest.mark.parametrize("name", ["sphere", "cube", "cylinder", "torus", "hard edges"])
def test_no_seam_opens(name):
    if name == "hard edges":
        corners = np.r_[np.zeros((1, 3)), np.eye(3)][[0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]]
        mesh = Mesh(corners, uvs=np.random.default_rng(1).random((12, 2)))
    else:
        mesh = tessellated(name)
    fine = tessellate(mesh._surface(0), 0, 0.1, 10**6, pins_border=False)
    moved = displaced(fine, NOISE)
    assert np.abs(moved.positions - fine.surface.positions).max() > 0.005
    assert open_edges(moved.triangles, moved.positions) == 0


@pytest.mark.parametrize(
    ("wrap", "mode"), [("repeat", "grid-wrap"), ("clamp", "nearest"), ("mirror", "reflect")]
)
def test_heights_are_read_as_scipy_interpolates(wrap, mode):
    from scipy.ndimage import map_coordinates

    rng = np.random.default_rng(2)
    image, uvs = rng.random((5, 7), np.float32), rng.uniform(-2, 2, (500, 2))
    texture = Texture(image, wrap=wrap, scale=(2, 0.5), offset=(0.1, 0.3))
    x, y = ((uvs * (2, 0.5) + (0.1, 0.3)) * (7, 5) - 0.5).T
    expected = map_coordinates(image, [y, x], order=1, mode=mode)
    np.testing.assert_allclose(numbers_at(texture, uvs, 0.0), expected, atol=1e-5)


@pytest.mark.parametrize("name", ["height", "displacement"])
@pytest.mark.parametrize("shape", ["plane", SQUARE, Mesh(CORNERS, SQUARE.triangles)], ids=str)
def test_a_level_map_lifts_a_square_by_its_depth(name, shape):
    # One unit of UV is 2 long.
    lifted = heights(Material(**{name: level(1, factor=0.1, bias=0.02)}), shape=shape)
    np.testing.assert_allclose(lifted[4:-4, 4:-4], 2 * (0.1 * 0.5 + 0.02), atol=1e-4)


def test_a_ramp_rises_to_the_right_and_scales_with_its_texture():
    ramp = Texture(np.tile((np.arange(64) + 0.5) / 64, (64, 1)), factor=0.1, wrap="clamp")
    u = (np.arange(32) + 0.5) / 32
    got = heights(Material(height=ramp))[16]
    np.testing.assert_allclose(got[4:-4], 0.2 * (u[4:-4] - 0.5), atol=2e-3)
    got = heights(Material(height=ramp.replace(scale=2)))[16]
    np.testing.assert_allclose(got[4:12], 0.1 * (2 * u[4:12] - 0.5), atol=2e-3)


def test_the_outline_moves():
    def width(value, quality):
        model = Material(height=level(value, factor=0.05))
        image = pbrpy.render(
            model, size=64, camera=Camera(height=2.56), output="depth", quality=quality
        )
        return image[31:33, :, 3].sum() / 2 * 0.04

    # One unit of UV is π long at the equator, and π cos 30° at the median latitude.
    assert width(1, "final") == pytest.approx(2 + 0.05 * 2.72, abs=0.03)
    assert width(0, "final") == pytest.approx(2 - 0.05 * 2.72, abs=0.03)
    assert width(1, "fast") == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize("name", ["height", "displacement"])
@pytest.mark.parametrize(
    ("held", "expected"),
    [(None, (0.3, 0)), ((0.3, 0), (0.3, 0)), ((0.1, 0), (0.3, 0)), ((0, 0.2), (0.3, 0.2))],
    ids=["no normal map", "the same slopes", "weaker ones", "other ones"],
)
def test_slopes_count_once(name, held, expected):
    def normal_of(slopes):
        return pbrpy.directions.normalize(np.array([-slopes[0], -slopes[1], 1.0]))

    ramp = Texture(np.tile((np.arange(64) + 0.5) / 64, (64, 1)), factor=0.3, wrap="clamp")
    normal = held and Texture(np.tile((normal_of(held) + 1) / 2, (4, 4, 1)))
    options = {"shape": "plane", "size": 16, "camera": FRONT, "quality": "final"}
    seen = pbrpy.render(Material(normal=normal, **{name: ramp}), output="normal", **options)
    np.testing.assert_allclose(seen[8, 8, :3], normal_of(expected), atol=0.01)


def test_a_displacement_map_is_at_most_three_and_a_half_times_as_steep_as_its_normal_map():
    phase = np.tile(2 * np.pi * (np.arange(128) + 0.5) / 128, (128, 1))
    wave = Texture(0.5 + 0.5 * np.cos(phase), factor=0.1)  # Its slopes reach 0.1 π.
    weak = np.dstack([0.005 * np.pi * np.sin(phase), 0 * phase, 1 + 0 * phase])
    normal = Texture((weak + 1) / 2)
    assert heights(Material(normal=normal, height=wave)).min() == pytest.approx(-0.1, rel=0.05)
    lowest = heights(Material(normal=normal, displacement=wave)).min()
    assert lowest == pytest.approx(-0.005 * 3.5, rel=0.05)


def test_a_part_stays_joined_to_its_neighbour_and_scales_with_its_instance():
    beside, doubled = np.eye(4), np.diag([2.0, 2, 2, 1])
    beside[0, 3] = 3
    raised = Material(height=level(1, factor=0.1))
    scene = pbrpy.Scene([(SQUARE, raised, doubled), (SQUARE, Material(), beside)])
    options = {"size": 64, "quality": "final", "output": "depth"}
    assert 5 - pbrpy.render(scene, camera=FRONT, **options)[32, 32, 0] == pytest.approx(
        0.2, abs=1e-4
    )
    # From here one could look under a lifted edge.
    under = Camera((6, 0, 1), (2, 0, 0), up=(0, 0, 1), height=0.4)
    scene = scene.replace(parts=[part.replace(double_sided=False) for part in scene.parts])
    assert pbrpy.render(scene, camera=under, **options)[16:40, :, 3].min() == 1


def test_a_mesh_with_collapsed_uvs_stays_as_it_is():
    mesh = Mesh(CORNERS, SQUARE.triangles, uvs=np.zeros((4, 2)))
    np.testing.assert_allclose(heights(Material(height=NOISE), shape=mesh), 0, atol=1e-5)


def test_a_displacement_map_is_saved_and_leaves_a_fast_picture_alone():
    model = Material(displacement=NOISE)
    assert Material.from_json(model.to_json()) == model != Material()
    np.testing.assert_array_equal(pbrpy.render(model, size=8), pbrpy.render(Material(), size=8))
    with pytest.raises(ValueError, match="displacement is a number"):
        Material(displacement=NOISE.replace(factor=(1, 0, 0)))
