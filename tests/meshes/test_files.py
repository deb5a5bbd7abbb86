"""Meshes from trimesh objects and from OBJ, PLY and STL files."""

import numpy as np
import pytest
import trimesh

import pbrpy
from pbrpy.meshes.mesh import as_mesh

OBJ = b"""# caf\xe9
mtllib missing.mtl
v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
vn 0 0.6 0.8
usemtl a
f 1/1/1 2/2/1 3/3/1
usemtl b
f 1/1/1 3/3/1 4/4/1
"""
PLY = """ply
format ascii 1.0
element vertex 4
property float x\nproperty float y\nproperty float z
property uchar red\nproperty uchar green\nproperty uchar blue
element face 2
property list uchar int vertex_indices
end_header
0 0 0 255 0 128\n1 0 0 255 0 128\n1 1 0 255 0 128\n0 1 0 255 0 128
3 0 1 2
3 0 2 3
"""


def volume(mesh):
    return np.linalg.det(mesh.positions[mesh.triangles]).sum() / 6


@pytest.mark.parametrize("encoding", [None, "utf-16"])
def test_obj_keeps_normals_and_turns_v_downward(tmp_path, encoding):
    data = OBJ.decode(errors="ignore").lstrip("\ufeff").encode(encoding) if encoding else OBJ
    (tmp_path / "a.OBJ").write_bytes(data)
    mesh = as_mesh(tmp_path / "a.OBJ")
    assert len(mesh.triangles) == 2
    np.testing.assert_allclose(mesh.uvs, mesh.positions[:, :2] * (1, -1) + (0, 1))
    np.testing.assert_allclose(mesh.normals, [[0, 0.6, 0.8]] * len(mesh.positions))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("a.obj", b" ", b"\t"),
        ("a.obj", b"\nv 1 0", b"\n  v 1 0"),
        ("a.obj", b"\n", b" # a remark\n"),
        ("a.obj", b"\n", b"\r"),
        ("a.ply", b"end_header", b"comment caf\xe9\n\nend_header"),
    ],
)
def test_spacing_and_comments_change_nothing(tmp_path, name, old, new):
    (tmp_path / name).write_bytes((OBJ if name == "a.obj" else PLY.encode()).replace(old, new))
    mesh = pbrpy.Mesh.load(tmp_path / name)
    assert sorted(mesh.positions[mesh.triangles][..., :2].tolist()) == [
        [[0, 0], [1, 0], [1, 1]],
        [[0, 0], [1, 1], [0, 1]],
    ]


def test_ply_colours_are_srgb(tmp_path):
    (tmp_path / "a.ply").write_text(PLY)
    mesh = as_mesh(str(tmp_path / "a.ply"))
    np.testing.assert_allclose(mesh.colors, [[1, 0, 0.21586]] * 4, atol=1e-5)


@pytest.mark.parametrize("suffix", ["obj", "ply", "stl"])
def test_a_file_without_normals_is_flat_unless_smoothed(tmp_path, suffix):
    path = tmp_path / f"box.{suffix}"
    trimesh.creation.box((2, 2, 2)).export(path)
    assert pbrpy.Mesh.load(path).normals is None
    mesh = pbrpy.Mesh.load(path, smooth=True)
    assert volume(mesh) == pytest.approx(8)
    np.testing.assert_allclose(mesh.normals, mesh.positions / 3**0.5, atol=1e-6)


def test_a_trimesh_scene_is_joined_with_its_transforms_and_face_colours():
    box, scene = trimesh.creation.box(), trimesh.Scene()
    painted = box.copy()
    painted.visual.face_colors = [255, 0, 0, 255]
    scene.add_geometry(box)
    scene.add_geometry(painted, transform=np.diag([-2, 1, 1, 1]))
    mesh = as_mesh(scene)
    assert volume(mesh) == pytest.approx(3)
    np.testing.assert_array_equal(mesh.colors[:, 1] == 0, abs(mesh.positions[:, 0]) == 1)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        *((f"empty.{suffix}", "", "cannot be read") for suffix in ("obj", "ply", "stl")),
        ("short.ply", PLY[:-8], "cut short"),
        ("far.ply", PLY.replace("3 0 2 3", "3 0 2 9"), "out of range"),
        ("far.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "index 9, which is out of range for 3"),
        ("nan.obj", "v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "not nan"),
        ("comma.obj", "v 0 0 0,5\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "decimal comma"),
        ("points.obj", "v 0 0 0\nv 1 0 0\n", "no triangles"),
        ("scene.glb", "", "load_scene"),
    ],
)
def test_bad_files_are_named(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        pbrpy.Mesh.load(tmp_path / name)


@pytest.mark.parametrize("suffix", ["ply", "stl"])
def test_a_truncated_binary_file_is_refused(tmp_path, suffix):
    path = tmp_path / f"box.{suffix}"
    path.write_bytes(trimesh.creation.box().export(file_type=suffix)[:-20])
    with pytest.raises(ValueError, match="cannot be read"):
        pbrpy.Mesh.load(path)
