"""glTF scenes. Expected values are worked out from the specification."""

import math
from pathlib import Path

import numpy as np
import pytest

import pbrpy
from tests.loading.gltf.material_files import data_uri, encoded, glb
from tests.loading.gltf.scene_files import TRIANGLE, File, world_triangles

ASSETS = Path(__file__).parents[4] / "shared" / "data" / "gltf"
QUARTER_Y = [0, math.sqrt(0.5), 0, math.sqrt(0.5)]  # Takes +X to -Z.


@pytest.fixture
def load(tmp_path):
    return lambda file, **options: pbrpy.load_scene(file.write(tmp_path), **options)


def assert_triangles(scene, expected):
    np.testing.assert_allclose(world_triangles(scene), expected, atol=1e-4)


def test_transforms_compose_as_parent_translation_rotation_scale(load):
    parent = {"children": [1], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1]}
    child = {"mesh": 0, "translation": [0, 5, 0], "rotation": QUARTER_Y, "scale": [2, 3, 1]}
    assert_triangles(load(File(nodes=[parent, child])), [[[10, 5, 0], [10, 5, -2], [10, 8, 0]]])


def test_nodes_share_a_part_and_a_mirrored_one_still_faces_forward(load):
    scene = load(File(nodes=[{"mesh": 0, "children": [1]}, {"mesh": 0, "scale": [-1, 1, 1]}]))
    assert len(scene.parts) == 1
    assert_triangles(scene, [TRIANGLE, [[0, 0, 0], [0, 1, 0], [-1, 0, 0]]])


def test_gpu_instances_lie_within_their_node(load):
    file = File()
    attributes = {"TRANSLATION": file.accessor(np.float32([[0, 0, 1], [0, 0, 2]]))}
    extension = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    file["nodes"][0] |= {"scale": [1, 1, 3], "extensions": extension}
    assert_triangles(load(file), TRIANGLE + np.array([[[0, 0, 3]], [[0, 0, 6]]]))


@pytest.mark.parametrize(
    ("mode", "expected"),
    [(5, [[0, 1, 2], [1, 3, 2], [2, 3, 4]]), (6, [[1, 2, 0], [2, 3, 0], [3, 4, 0]])],
)
def test_strips_and_fans(load, mode, expected):
    file = File()
    file.attributes["POSITION"] = file.accessor(np.arange(15, dtype="f").reshape(5, 3))
    file.primitive["mode"] = mode
    assert load(file).parts[0].mesh.triangles.tolist() == expected


@pytest.mark.parametrize("dtype", ["B", "H", "I"])
@pytest.mark.parametrize("indices", [[12, 10, 11], [200, 3, 90]])
def test_only_the_indexed_vertices_are_kept(load, dtype, indices):
    file, points = File(), np.random.default_rng(0).random((250, 3), "f")
    file.attributes["POSITION"] = file.accessor(points)
    file.primitive["indices"] = file.accessor(np.array(indices, dtype))
    scene = load(file)
    assert len(scene.parts[0].mesh.positions) == 3
    assert_triangles(scene, [points[indices]])


def test_interleaved_quantised_and_normalised_attributes(load):
    rows = np.zeros(3, [("position", "<i2", 4), ("normal", "i1", 4), ("uv", "<u2", 2)])
    rows["position"][:, :3], rows["normal"], rows["uv"] = TRIANGLE * -300, -128, (65535, 13107)
    file = File(extensionsRequired=["KHR_mesh_quantization"])
    view = file.view(rows.tobytes(), byteStride=16)
    file.attributes |= {
        "POSITION": file.describe(rows["position"][:, :3], bufferView=view),
        "NORMAL": file.describe(
            rows["normal"][:, :3], bufferView=view, byteOffset=8, normalized=True
        ),
        "TEXCOORD_1": file.describe(rows["uv"], bufferView=view, byteOffset=12, normalized=True),
    }
    mesh = load(file).parts[0].mesh
    np.testing.assert_array_equal(mesh.positions, TRIANGLE * -300)
    np.testing.assert_array_equal(mesh.normals, -np.ones((3, 3)))
    np.testing.assert_allclose(mesh.uvs1, [[1, 0.2]] * 3)


@pytest.mark.parametrize("has_view", [True, False])
def test_sparse_accessors(load, has_view):
    file = File()
    file["accessors"][0]["sparse"] = {
        "count": 1,
        "indices": {"bufferView": file.view(b"\2"), "componentType": 5121},
        "values": {"bufferView": file.view(np.float32([7, 8, 9]))},
    }
    if not has_view:
        del file["accessors"][0]["bufferView"]
    assert_triangles(load(file), [[[0, 0, 0], [has_view, 0, 0], [7, 8, 9]]])


@pytest.mark.parametrize(("mode", "alpha"), [("OPAQUE", 1), ("MASK", 0.2), ("BLEND", 0.2)])
def test_vertex_alpha_counts_unless_the_material_is_opaque(load, mode, alpha):
    file = File(materials=[{"alphaMode": mode, "doubleSided": True}])
    file.attributes["COLOR_0"] = file.accessor(np.uint8([[255, 0, 51, 51]] * 3), normalized=True)
    file.primitive["material"] = 0
    flat = load(file)._flat
    np.testing.assert_allclose(flat.vertices[3], [1, 0, 0.2, alpha])
    assert flat.groups[0].double_sided
    assert isinstance(flat.groups[0].material.opacity, pbrpy.Texture) == (mode == "BLEND")


def test_the_default_material_is_a_single_sided_rough_metal(load):
    part = load(File()).parts[0]
    assert (part.material.metallic, part.material.roughness, part.double_sided) == (1, 1, False)


def test_a_material_may_read_any_two_sets_of_uvs(load):
    maps = {"emissiveTexture": {"index": 0, "texCoord": 3}, "normalTexture": {"index": 0}}
    file = File(materials=[maps], textures=[{"source": 0}], images=[{"uri": data_uri(encoded())}])
    file.primitive["material"] = 0
    file.attributes |= {f"TEXCOORD_{n}": file.accessor(np.full((3, 2), n, "f")) for n in range(4)}
    part = load(file).parts[0]
    assert (part.material.normal.uv_set, part.material.emissive.uv_set) == (0, 1)
    assert (part.mesh.uvs.max(), part.mesh.uvs1.max()) == (0, 3)


def test_a_nodes_morph_weights_override_its_meshs(load):
    file = File(nodes=[{"mesh": 0, "children": [1]}, {"mesh": 0, "weights": [0, 1]}])
    moves = np.float32([[[0, 0, 4]] * 3, [[1, 0, 0]] * 3])
    file.primitive["targets"] = [{"POSITION": file.accessor(move)} for move in moves]
    file["meshes"][0]["weights"] = [0.5, 0]
    assert_triangles(load(file), TRIANGLE + np.array([[[0, 0, 2]], [[1, 0, 0]]]))


def test_a_skin_is_posed_by_its_joints_and_not_by_its_node(load):
    joints = [{"translation": [0, 0, 2]}, {"rotation": QUARTER_Y}]
    file = File(nodes=[{"mesh": 0, "skin": 0, "translation": [50, 0, 0]}, *joints])
    bindings = np.tile(np.eye(4, dtype="f"), (2, 1, 1))
    bindings[1, 3, 0] = 1  # Column-major: moves along +X.
    file["skins"] = [{"joints": [1, 2], "inverseBindMatrices": file.accessor(bindings)}]
    file.attributes |= {
        "NORMAL": file.accessor(np.float32([[0, 0, 1]] * 3)),
        "JOINTS_0": file.accessor(np.uint8([[0, 1, 0, 0]] * 3)),
        "WEIGHTS_0": file.accessor(np.float32([[1, 0, 0, 0], [0, 1, 0, 0], [0.5, 0.5, 0, 0]])),
    }
    scene = load(file)
    assert_triangles(scene, [[[0, 0, 2], [0, 0, -2], [0, 1, 0.5]]])
    np.testing.assert_allclose(scene._flat.vertices[6, :3], [1, 0, 0], atol=1e-6)


def test_lights_and_cameras_look_down_their_nodes_minus_z(load):
    lights = [
        {"type": "directional", "intensity": 3},
        {"type": "point", "color": [1, 0.5, 0], "range": 7},
        {"type": "spot", "spot": {"innerConeAngle": math.pi / 6}},
    ]
    cameras = [
        {"type": "perspective", "perspective": {"yfov": math.pi / 3, "znear": 1}},
        {"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 2, "znear": 0, "zfar": 9}},
    ]
    rig = {"translation": [4, 0, 0], "rotation": QUARTER_Y, "scale": [5, 5, 5]}
    nodes = [{"mesh": 0, "children": [1, 2, 3, 4, 5]} | rig, {"camera": 0}, {"camera": 1}]
    nodes += [{"extensions": {"KHR_lights_punctual": {"light": n}}} for n in range(3)]
    extensions = {"KHR_lights_punctual": {"lights": lights}}
    scene = load(File(nodes=nodes, cameras=cameras, extensions=extensions))
    sun, bulb, spot = scene.lights
    assert (*sun.toward, sun.intensity) == pytest.approx((1, 0, 0, 3))
    assert bulb == pbrpy.PointLight((4, 0, 0), 1, (1, 0.5, 0), range=7)
    assert (spot.inner_angle, spot.outer_angle) == pytest.approx((30, 45))
    for aimed in (spot, *scene.cameras):
        assert (*aimed.position, *aimed.target) == pytest.approx((4, 0, 0, 0, 0, 0))
    assert (scene.cameras[0].fov, scene.cameras[1].height) == pytest.approx((60, 4))
    assert scene.cameras[0].up == pytest.approx((0, 1, 0))


def test_variants_by_name_and_index(load):
    file = File(
        materials=[{"pbrMetallicRoughness": {"roughnessFactor": r}} for r in (0.25, 0.75)],
        extensions={"KHR_materials_variants": {"variants": [{"name": "new"}, {"name": "worn"}]}},
    )
    mappings = {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [1]}]}}
    file.primitive |= {"material": 0, "extensions": mappings}
    for variant, roughness in {None: 0.25, "new": 0.25, "worn": 0.75, 1: 0.75}.items():
        assert load(file, variant=variant).parts[0].material.roughness == roughness
    with pytest.raises(ValueError, match=r"no variant 'warn'; it has 0 'new', 1 'worn'"):
        load(file, variant="warn")


def test_the_scene_is_the_one_asked_for_or_the_default_or_every_visible_node(load):
    nodes = [{"mesh": 0, "translation": [0, 0, z]} for z in range(3)]
    nodes[2]["extensions"] = {"KHR_node_visibility": {"visible": False}}
    file = File(nodes=nodes, scenes=[{"nodes": [0], "name": "near"}, {"nodes": [1]}], scene=1)
    assert load(file)._flat.centre[2] == 1
    assert load(file, scene=0)._flat.centre[2] == load(file, scene="near")._flat.centre[2] == 0
    del file["scenes"], file["scene"]
    assert load(file)._flat.centre[2] == 0.5


def test_meshopt(load):
    file = File(extensionsRequired=["EXT_meshopt_compression"])
    file.attributes["POSITION"] = file.meshopt(TRIANGLE * 2, "ATTRIBUTES")
    file.primitive["indices"] = file.meshopt(np.uint16([0, 2, 1]), "TRIANGLES")
    assert_triangles(load(file), [TRIANGLE[[0, 2, 1]] * 2])


def test_draco(load):
    file = File(extensionsRequired=["KHR_draco_mesh_compression"])
    file.primitive |= file.draco(TRIANGLE, np.uint32([[0, 1, 2]]), np.uint8(TRIANGLE * 255))
    mesh = load(file).parts[0].mesh
    np.testing.assert_allclose(mesh.colors, mesh.positions, atol=1e-4)
    a, b, c = mesh.positions[mesh.triangles[0]]
    np.testing.assert_allclose(np.cross(b - a, c - a), [0, 0, 1], atol=1e-4)


@pytest.mark.parametrize("is_flagged", [False, True])
@pytest.mark.parametrize(
    ("name", "held", "dtype", "width"),
    [
        *(("COLOR_0", "colors", dtype, 3) for dtype in "BH"),
        *(("TEXCOORD_0", "uvs", dtype, 2) for dtype in "bBhH"),
        *(("NORMAL", "normals", dtype, 3) for dtype in "bh"),
    ],
)
def test_draco_numbers_are_scaled_by_their_accessors_type(
    load, name, held, dtype, width, is_flagged
):
    limits, file = np.iinfo(dtype), File()
    stored = np.random.default_rng(0).integers(limits.min + 1, limits.max, (3, width), dtype)
    file.draco_attribute(name, stored, is_flagged=is_flagged)
    np.testing.assert_allclose(getattr(load(file).parts[0].mesh, held), stored / limits.max, 1e-6)


@pytest.mark.parametrize("size", [(48, 48), (96, 24), (24, 96)])
@pytest.mark.parametrize("aspect", [2.5, 0.4])
@pytest.mark.parametrize("kind", ["perspective", "orthographic"])
def test_a_cameras_whole_frame_shows_at_any_size(load, kind, aspect, size):
    """A rectangle that just fills the frame is as large as fits in the picture."""
    lens = {"yfov": 2 * math.atan(1 / 4), "aspectRatio": aspect, "xmag": aspect, "ymag": 1}
    nodes = [{"mesh": 0, "children": [1]}, {"camera": 0, "translation": [0, 0, 4]}]
    file = File(nodes=nodes, cameras=[{"type": kind, kind: lens}])
    corners = np.float32([[-1, -1, 0], [1, -1, 0], [-1, 1, 0], [1, 1, 0]]) * np.float32(
        [aspect, 1, 1]
    )
    file.attributes["POSITION"], file.primitive["mode"] = file.accessor(corners), 5
    coverage = pbrpy.render(load(file), size=size, output="normal", backend="cpu")[..., 3]
    tall = min(size[1], size[0] / aspect)
    assert (coverage.sum(0).max(), coverage.sum(1).max()) == pytest.approx(
        (tall, tall * aspect), abs=0.34
    )


def test_glb_and_a_buffer_outside_the_folder(tmp_path):
    file = File()
    file["buffers"] = [{"byteLength": len(file.data)}]
    (tmp_path / "scene.glb").write_bytes(glb(file, file.data))
    assert_triangles(pbrpy.load_scene(tmp_path / "scene.glb"), [TRIANGLE])
    (tmp_path / "data.bin").write_bytes(file.data)
    (tmp_path / "inner").mkdir()
    file["buffers"][0]["uri"] = "../data.bin"
    path = file.write(tmp_path / "inner")
    with pytest.raises(ValueError, match="root="):
        pbrpy.load_scene(path)
    assert_triangles(pbrpy.load_scene(path, root=tmp_path), [TRIANGLE])


def test_what_is_left_out_gives_a_warning(load):
    file = File(materials=[{"extensions": {"KHR_materials_volume_scatter": {}}}])
    file.primitive["material"] = 0
    file["meshes"][0]["primitives"].append(file.primitive | {"mode": 1})
    with pytest.warns(UserWarning, match="points, lines.*KHR_materials_volume_scatter"):
        assert load(file).triangle_count == 1


@pytest.mark.parametrize("path", sorted(ASSETS.glob("*.glb")), ids=lambda path: ascii(path.stem))
def test_sample_assets_have_the_bounds_that_trimesh_finds(path):
    import trimesh

    theirs = trimesh.load_scene(path, process=False, skip_materials=True).bounds
    flat = pbrpy.load_scene(path)._flat
    np.testing.assert_allclose(
        [flat.low, flat.high], (theirs - flat.centre) / flat.radius, atol=1e-5
    )
