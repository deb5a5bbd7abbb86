"""Scenes assembled by hand, and the tables that they become."""

import pickle

import numpy as np
import pytest

import pbrpy
from tests.meshes.test_mesh import FACES, FRONT, SQUARE, UPRIGHT, corners

GREY = pbrpy.Material()
SQUARE_MESH = pbrpy.Mesh(SQUARE, FACES, normals=FRONT, uvs=UPRIGHT, uvs1=np.roll(UPRIGHT, 1, 0))


def test_a_vertex_holds_every_attribute_in_its_place():
    mesh = pbrpy.Mesh(
        [[3, 0, 0], [-1, 0, 0], [1, 0, 0]],
        normals=[[0, 2, 0]] * 3,
        tangents=[[0, 0, 3, -1]] * 3,
        uvs=[[5, 6]] * 3,
        uvs1=[[7, 8]] * 3,
        colors=[[0.25, 0.5, 0.75]] * 3,
    )
    flat = mesh._flat(False)
    rows = [[1, 0, 0, 5], [0, 1, 0, 6], [0, 0, 1, -1], [0.25, 0.5, 0.75, 1], [7, 8, 0, 0]]
    np.testing.assert_array_equal(flat.vertices[:5], rows)
    assert flat.triangles.tolist() == [[0, 1, 2, 0]]
    assert flat.groups == ((None, 0, 1, True, True, False),)
    assert (flat.centre, flat.radius, flat.low, flat.high) == ((1, 0, 0), 2, (-1, 0, 0), (1, 0, 0))
    for table in flat.vertices, flat.triangles:
        assert table.dtype == np.float32
        assert table.flags.c_contiguous
        assert not table.flags.writeable


def test_instances_keep_their_frames_under_shears_and_mirrors():
    transforms = np.tile(np.eye(4), (12, 1, 1))
    transforms[:, :3] = np.random.default_rng(1).normal(size=(12, 3, 4))
    assert {*np.sign(np.linalg.det(transforms))} == {-1, 1}
    bumpy = pbrpy.Material(normal=pbrpy.Texture(np.ones((1, 1, 3))))
    flat = pbrpy.Scene([(SQUARE_MESH, bumpy, transforms)])._flat
    world = flat.vertices[::5, :3] * flat.radius + flat.centre
    expected = SQUARE @ transforms[:, :3, :3].transpose(0, 2, 1) + transforms[:, None, :3, 3]
    np.testing.assert_allclose(world, expected.reshape(-1, 3), atol=1e-5)

    rows = corners(flat)
    a, b, c = np.moveaxis(rows[:, :, 0, :3], 1, 0)
    front = np.cross(b - a, c - a)
    normal, tangent, sign = rows[:, 0, 1, :3], rows[:, 0, 2, :3], rows[:, 0, 2, 3:]
    np.testing.assert_allclose(normal, front / np.linalg.norm(front, axis=1)[:, None], atol=1e-4)
    right, up = (transforms[:, :3, axis].repeat(2, 0) for axis in (0, 1))
    np.testing.assert_allclose(tangent, right / np.linalg.norm(right, axis=1)[:, None], atol=1e-5)
    assert ((np.cross(normal, tangent) * sign * up).sum(1) > 0).all()


def test_tangents_follow_the_normal_maps_uvs_and_only_where_needed():
    bumpy = pbrpy.Material(normal=pbrpy.Texture(np.ones((1, 1, 3)), uv_set=1))
    materials = GREY, bumpy, pbrpy.Material(anisotropy=0.5)
    flat = pbrpy.Scene([(SQUARE_MESH, material) for material in materials])._flat
    expected = [[0, 0, 0], [0, 1, 0], [1, 0, 0]]
    np.testing.assert_allclose(corners(flat)[::2, 0, 2, :3], expected, atol=1e-6)


def test_triangles_are_sorted_into_groups():
    red = pbrpy.Material("#f00")
    parts = [
        (SQUARE_MESH, GREY),
        (SQUARE_MESH, red),
        (SQUARE_MESH, GREY, np.diag([3, 3, 3, 1])),
        pbrpy.Part(SQUARE_MESH, GREY, double_sided=False),
    ]
    flat = pickle.loads(pickle.dumps(pbrpy.Scene(parts)))._flat
    assert flat.groups == (
        (GREY, 0, 4, True, False, False),
        (red, 4, 2, True, False, False),
        (GREY, 6, 2, False, False, False),
    )
    assert flat.triangles[:, 3].tolist() == [0, 0, 0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize(("size", "offset"), [(1e-20, 0), (1e20, 0), (1e-3, 1e7)])
def test_any_scale_fits_the_unit_ball_and_unused_vertices_do_not_count(size, offset):
    flat = pbrpy.Mesh(np.vstack([[9, 9, 9], SQUARE]) * size + offset, FACES + 1)._flat(False)
    np.testing.assert_allclose(flat.vertices[::5, :3], (SQUARE - (0.5, 0.5, 0)) * 2**0.5, atol=1e-5)


def test_a_scene_scaled_to_nothing_stays_finite():
    flat = pbrpy.Scene([(SQUARE_MESH, GREY, np.diag([0, 0, 0, 1]))])._flat
    assert np.isfinite(flat.vertices).all()
    assert flat.radius > 0


@pytest.mark.parametrize("count", [300, 3000, 60_000])
def test_the_hull_reaches_as_far_as_the_vertices(count):
    rng = np.random.default_rng(2)
    flat = pbrpy.Mesh(rng.uniform(size=(count, 3)) ** 3 * (5, 1, 0.2))._flat(False)
    directions = rng.normal(size=(3, 50))
    directions /= np.linalg.norm(directions, axis=0)
    assert len(flat.hull) <= 512
    reach = (flat.vertices[::5, :3] @ directions).max(0)
    np.testing.assert_allclose((flat.hull @ directions).max(0), reach, atol=0.03)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([], "at least one part"),
        ([SQUARE_MESH], "a part must be"),
        ([(SQUARE_MESH, "red")], "material must be"),
        ([(SQUARE_MESH, pbrpy.Material(roughness=[0, 1]))], "material must be one model"),
        ([(SQUARE_MESH, GREY, np.eye(3))], r"must be \(4, 4\)"),
        ([(SQUARE_MESH, GREY, np.ones((4, 4)))], "last row"),
        ([(SQUARE_MESH, GREY, np.eye(4) * np.nan)], "not nan"),
        ([("shader_ball", GREY, np.tile(np.eye(4), (1200, 1, 1)))], "limit of 16,777,216"),
    ],
)
def test_bad_parts_are_named(parts, message):
    with pytest.raises((ValueError, TypeError), match=message):
        pbrpy.Scene(parts)
