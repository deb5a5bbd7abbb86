"""Meshes from arrays, and the normals and tangents that they are given."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import pbrpy
from pbrpy.meshes.mesh import as_mesh, shader_ball

ASSETS = Path(__file__).parents[3] / "shared" / "data" / "gltf"
SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float)
FACES = np.array([[0, 1, 2], [0, 2, 3]])
UPRIGHT = np.array([[0, 1], [1, 1], [1, 0], [0, 0]], float)
FRONT = np.tile([0.0, 0, 1], (4, 1))


def corners(flat):
    """(triangles, 3, 5, 4)."""
    return flat.vertices.reshape(-1, 5, 4)[flat.triangles[:, :3].astype(int)]


def test_a_mesh_copies_its_arrays_and_is_immutable():
    positions = SQUARE.copy()
    mesh = pbrpy.Mesh(positions, FACES, uvs=UPRIGHT)
    positions[0] = 9
    for held in (mesh, pickle.loads(pickle.dumps(mesh))):
        np.testing.assert_array_equal(held.positions, SQUARE)
        np.testing.assert_array_equal(held.uvs, UPRIGHT)
        assert not held.positions.flags.writeable
        assert not held.triangles.flags.writeable
    with pytest.raises(AttributeError, match="immutable"):
        mesh.uvs = None


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"triangles": [[0, 1, 4]]}, "index 4, which is out of range for 4 vertices"),
        ({"triangles": [[0, 1, 2], [0, -1, 2]]}, "triangle 1 has the index -1"),
        ({"triangles": [[0, 1, 2**32]]}, "out of range"),
        ({"triangles": [[0, 1, 2, 3]]}, r"triangles must have the shape \(N, 3\)"),
        ({"triangles": [[0, 1, 2.5]]}, "whole numbers"),
        ({"triangles": np.zeros((0, 3), int)}, "triangles is empty"),
        ({"triangles": None}, "in threes"),
        ({"triangles": np.broadcast_to([0, 1, 2], (2**24 + 1, 3))}, "limit of 16,777,216"),
        ({"positions": SQUARE * [1, np.nan, 1]}, r"positions .* not nan at index \[0, 1\]"),
        ({"normals": FRONT[:3]}, r"normals must have the shape \(4, 3\)"),
        ({"uvs": UPRIGHT + np.inf}, "uvs .* not inf"),
        ({"colors": FRONT * 255}, "colors must be from 0 to 1"),
    ],
)
def test_bad_arrays_are_named(changes, message):
    with pytest.raises((ValueError, TypeError), match=message):
        pbrpy.Mesh(**{"positions": SQUARE, "triangles": FACES} | changes)


def test_without_normals_a_mesh_is_flat_and_its_tangents_are_ignored():
    mesh = pbrpy.Mesh(SQUARE, FACES, tangents=np.tile([0, 1, 0, 1], (4, 1)))
    assert not corners(mesh._flat(True))[:, :, 1:3, :3].any()


def test_smooth_normals_join_split_vertices_and_weigh_faces_by_angle():
    # A cube's corner, with one of its three faces in two triangles.
    x, y, z = np.eye(3)
    o = -0.0 * x
    soup = [o, x, x + y, -o, x + y, y, o, y, z, -o, z, x]
    normals = pbrpy.Mesh(soup, smooth=True).normals
    np.testing.assert_allclose(normals[::3], np.full((4, 3), 3**-0.5), atol=1e-6)


@pytest.mark.parametrize("normals", [FRONT, None])
@pytest.mark.parametrize("size", [1e-25, 1, 1e25])
@pytest.mark.parametrize(
    ("uvs", "tangent"),
    [
        (UPRIGHT, (1, 0, 0, 1)),
        (UPRIGHT * (-1, 1), (-1, 0, 0, -1)),
        (UPRIGHT * (1, -1), (1, 0, 0, -1)),
        (np.roll(UPRIGHT, 1, 0), (0, 1, 0, 1)),
    ],
)
def test_the_tangent_follows_u_and_the_bitangent_goes_up_the_image(uvs, tangent, size, normals):
    mesh = pbrpy.Mesh(np.float32(SQUARE * size), FACES, normals=normals, uvs=uvs)
    found = corners(mesh._flat(True))[:, :, 2]
    np.testing.assert_allclose(found, np.broadcast_to(tangent, found.shape), atol=1e-6)
    assert not corners(mesh._flat(False))[:, :, 2, :3].any()


def test_a_vertex_on_a_mirror_line_is_split():
    positions = [[0, 0, 0], [0, 1, 0], [1, 0, 0], [-1, 0, 0]]
    uvs = [[0, 1], [0, 0], [1, 1], [1, 1]]
    mesh = pbrpy.Mesh(positions, [[0, 2, 1], [0, 1, 3]], normals=FRONT, uvs=uvs)
    expected = [[[1, 0, 0, 1]] * 3, [[-1, 0, 0, -1]] * 3]
    np.testing.assert_allclose(corners(mesh._flat(True))[:, :, 2], expected, atol=1e-6)


def test_a_triangle_without_area_in_uv_borrows_its_neighbours_tangent():
    mesh = pbrpy.Mesh(SQUARE, FACES, normals=FRONT, uvs=UPRIGHT[[0, 1, 2, 2]])
    np.testing.assert_allclose(corners(mesh._flat(True))[1, :2, 2], [[1, 0, 0, 1]] * 2, atol=1e-6)


@pytest.mark.skipif(not ASSETS.exists(), reason="needs the Khronos sample assets")
def test_tangents_match_those_that_an_exporter_made():
    parts = pbrpy.load_scene(ASSETS / "AnisotropyStrengthTest.glb").parts
    given = next(part.mesh for part in parts if part.mesh.tangents is not None)
    bare = pbrpy.Mesh(given.positions, given.triangles, normals=given.normals, uvs=given.uvs)
    ours, theirs = (corners(mesh._flat(True))[:, :, 2] for mesh in (bare, given))
    np.testing.assert_allclose(ours, theirs, atol=2e-3)


def test_the_shader_ball_is_closed_and_faces_outward():
    ball = shader_ball()
    assert as_mesh("shader_ball") is ball
    assert 15_000 < len(ball.triangles) < 25_000
    assert ball.positions[:, 1].min() == pytest.approx(-1)
    welded = np.unique(ball.positions + 0, axis=0, return_inverse=True)[1].ravel()[ball.triangles]
    edges = np.stack([welded, np.roll(welded, 1, 1)], -1).reshape(-1, 2).tolist()
    assert sorted(edges) == sorted([b, a] for a, b in edges)

    a, b, c = ball.positions[ball.triangles.T].astype(float)
    faces = np.cross(b - a, c - a)
    assert (a * faces).sum() > 0
    faces /= np.linalg.norm(faces, axis=1, keepdims=True)
    assert (ball.normals[ball.triangles.T] * faces).sum(-1).min() > 0.95


def test_the_shader_ball_is_convex_concave_and_flat_in_places():
    ball = shader_ball()
    p, n = ball.positions[ball.triangles.T], ball.normals[ball.triangles.T]
    edges = p - np.roll(p, 1, 0)
    curvature = ((n - np.roll(n, 1, 0)) * edges).sum(-1) / (edges * edges).sum(-1)
    area = np.linalg.norm(np.cross(edges[0], edges[1]), axis=1) / 2
    for kind in (curvature > 0.5, curvature < -0.5, abs(curvature) < 1e-3):
        assert area[kind.all(0)].sum() > 0.4


def test_what_is_not_a_mesh_is_refused():
    with pytest.raises(TypeError, match="not ndarray"):
        as_mesh(SQUARE)


@pytest.mark.parametrize(
    "position", [(9, 0, 0), (-9, 0, 0), (0, 0, 9), (0, 0, -9), (0, 9, 1e-3), (0, -9, 1e-3)]
)
def test_without_uvs_each_side_of_a_box_shows_the_texture_upright(position):
    import trimesh

    box = pbrpy.Mesh.from_trimesh(trimesh.creation.box((3, 3, 3)))
    texels = np.random.default_rng(0).random((4, 4, 3))
    material = pbrpy.Material(pbrpy.Texture(texels, filter="nearest"))
    options = {"size": 20, "camera": pbrpy.Camera(position, height=3), "output": "base_color"}
    for image in (
        pbrpy.render(material, shape=box, **options),
        pbrpy.render(pbrpy.Scene([(box, material)]), **options),
    ):
        np.testing.assert_allclose(image[2::5, 2::5, :3], texels, atol=1e-5)
