"""Legal scenes at the edge of what renders expect."""

import gc
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pbrpy

SQUARE = [(0, 1, 2), (0, 2, 3)]


@pytest.mark.parametrize("backdrop", [{"background": "white"}, {"background": "environment"}])
@pytest.mark.parametrize("output", ["depth", "normal", "uv", "roughness"])
def test_a_backdrop_is_not_data(backend, output, backdrop):
    options = {"size": 24, "output": output, "camera": pbrpy.Camera((0, 2, 5)), "backend": backend}
    image = pbrpy.render(pbrpy.Material(), shadow=True, **backdrop, **options)
    assert_array_equal(image, pbrpy.render(pbrpy.Material(), **options))


def test_a_flat_subject_has_a_uniform_depth_preview():
    image = pbrpy.preview(pbrpy.Material(), shape="plane", output="depth", size=16)
    assert_array_equal(image[4:12, 4:12], 255)


def test_a_render_does_not_keep_its_environment(rng):
    sky = pbrpy.Environment(rng.random((8, 16, 3), np.float32))
    pbrpy.render(pbrpy.Material(), size=4, environment=sky, background=sky)
    pixels = weakref.ref(sky._image.data)
    del sky
    gc.collect()
    pbrpy.render(pbrpy.Material(), size=4, environment=np.ones((2, 4, 3)))
    assert pixels() is None


def test_a_near_subject_shows_over_a_vast_ground(backend):
    ground = 5000 * np.array([(-1, 0, 1), (1, 0, 1), (1, 0, -1), (-1, 0, -1)])
    card = [(-1, 0, 0), (1, 0, 0), (1, 2, 0), (-1, 2, 0)]
    scene = pbrpy.Scene(
        [
            (pbrpy.Mesh(ground, SQUARE), pbrpy.Lambert(0)),
            (pbrpy.Mesh(card, SQUARE), pbrpy.Lambert(0, emissive=1)),
        ]
    )
    camera = pbrpy.Camera((0, 1, 1), (0, 1, 0))
    assert_array_equal(pbrpy.render(scene, size=8, camera=camera, lights=[], backend=backend), 1)


def test_a_light_that_float32_cannot_place_is_refused():
    speck = pbrpy.Mesh(1e-20 * np.eye(3), [(0, 1, 2)])
    with pytest.raises(ValueError, match="too far or too bright"):
        pbrpy.render(pbrpy.Lambert(), shape=speck, lights=[pbrpy.PointLight((0, 0, 3))])


def test_a_mesh_that_is_one_point_draws_nothing():
    assert not pbrpy.render(pbrpy.Lambert(), shape=pbrpy.Mesh(np.ones((3, 3))), size=4).any()


def test_a_height_map_that_is_squeezed_flat_looks_as_one_that_nearly_is(rng):
    heights = rng.random((4, 8))
    flat, nearly = (
        pbrpy.render(pbrpy.Material(height=pbrpy.Texture(heights, scale=(1, v))), size=8)
        for v in (1e-45, 1e-6)
    )
    np.testing.assert_allclose(flat, nearly, atol=1e-3)


def test_a_mesh_behind_an_orthographic_camera_draws_nothing(backend):
    away = pbrpy.Camera((0, 0, 9), (0, 0, 10), height=4)
    mesh = pbrpy.Mesh(np.eye(3))
    assert not pbrpy.render(pbrpy.Lambert(), shape=mesh, camera=away, size=8, backend=backend).any()


def test_an_attenuation_distance_beyond_float32_is_infinite():
    glass = pbrpy.Material(transmission=1, thickness=1, attenuation_color=0.5)
    vast = glass.replace(attenuation_distance=1e300)
    np.testing.assert_array_equal(pbrpy.render(vast, size=8), pbrpy.render(glass, size=8))
