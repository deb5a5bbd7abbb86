"""Where a batch looks from."""

import numpy as np
import pytest
from PIL import Image

import pbrpy
from tests.loading.gltf.scene_files import File


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image)


def write_corner(library, **members):
    """A lopsided tetrahedron, far from the origin."""
    file = File(**members)
    corners = np.float32([[0, 0, 0], [3, 0, 0], [0, 2, 0], [0, 0, 2]]) + 50
    faces = corners[[0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]]
    file.attributes["POSITION"] = file.accessor(faces)
    file.write(library)


@pytest.mark.parametrize(("azimuth", "elevation"), [(90, 0), (-30, 45), (180, -20), (0, 90)])
def test_the_middle_of_a_sphere_faces_the_given_angles(run, add, out, azimuth, elevation):
    add("a.gltf", "a")
    run(azimuth=azimuth, elevation=elevation, output="normal", size=33)
    a, e = np.radians([azimuth, elevation])
    expected = np.sin(a) * np.cos(e), np.sin(e), np.cos(a) * np.cos(e)
    np.testing.assert_allclose(pixels(out / "a.png")[16, 16, :3] / 127.5 - 1, expected, atol=0.03)


@pytest.mark.parametrize(
    "angles", [{}, {"azimuth": 100}, {"azimuth": -40, "elevation": 70}], ids=str
)
def test_a_scene_fills_the_frame(run, library, out, angles):
    write_corner(library)
    run(size=100, **angles)
    rows, columns = np.nonzero(pixels(out / "scene.png")[..., 3])
    assert 88 <= max(np.ptp(rows), np.ptp(columns)) <= 96
    assert min(rows.min(), columns.min()) > 0
    assert max(rows.max(), columns.max()) < 99


def test_a_scene_is_seen_from_30_degrees_up(run, library, out):
    write_corner(library)
    run()
    default = pixels(out / "scene.png")
    assert run(elevation=30).rendered
    np.testing.assert_array_equal(pixels(out / "scene.png"), default)


def test_a_speck_counts_as_empty(run, library):
    wide = {"type": "perspective", "perspective": {"yfov": 1.0, "znear": 0.1}}
    for distance, blank in (8, None), (90, "empty"):
        nodes = [{"mesh": 0}, {"camera": 0, "translation": [51, 51, 50 + distance]}]
        write_corner(library, cameras=[wide], nodes=nodes, scenes=[{"nodes": [0, 1]}])
        assert run(size=128).rendered[0].blank == blank


def test_a_scenes_own_camera_can_be_ignored(run, library):
    looking_away = {"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}}
    nodes = [{"mesh": 0}, {"camera": 0}]
    write_corner(library, cameras=[looking_away], nodes=nodes, scenes=[{"nodes": [0, 1]}])
    assert run().rendered[0].blank == "empty"
    assert run(own_camera=False).rendered[0].blank is None
    assert run(azimuth=10).rendered[0].blank is None


def test_bad_angles_are_one_error(run):
    with pytest.raises(ValueError, match="elevation"):
        run(elevation=91)
    with pytest.raises(ValueError, match="either a camera"):
        run(azimuth=0, camera=pbrpy.Camera())


def test_the_command_takes_them(run_python, add, library, out, tmp_path):
    add("a.gltf", "a")
    source = "import runpy; runpy.run_module('pbrpy', run_name='__main__')"
    options = "--size 16 --azimuth -30 --elevation 10 --environment-rotation 90 --no-own-camera"
    run_python(source, "preview", library, "-o", out, *options.split())
    turned = pbrpy.Environment(rotation=90)
    pbrpy.preview_many(library, tmp_path, size=16, azimuth=-30, elevation=10, environment=turned)
    np.testing.assert_array_equal(pixels(out / "a.png"), pixels(tmp_path / "a.png"))
