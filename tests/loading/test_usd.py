"""USD stages. Expected values are worked from the specification."""

import pickle
import zipfile

import numpy as np
import pytest

import pbrpy
from pbrpy import Texture
from pbrpy.loading import find
from tests.loading.materialx_files import image, node, surface, write
from tests.loading.usd_files import material, mesh, moved, textured

pytestmark = pytest.mark.unsanitized


@pytest.fixture
def stage(tmp_path):
    (tmp_path / "root").mkdir()
    pbrpy.save(tmp_path / "root" / "map.png", np.full((2, 2, 3), (100, 150, 250), np.uint8))

    def stage(*prims, name="a.usda", metadata=""):
        path = tmp_path / "root" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#usda 1.0\n({metadata})\n{''.join(prims)}")
        return path

    return stage


def corners(part):
    points = part.mesh.positions[part.mesh.triangles]
    return points @ part.transform[:3, :3].T + part.transform[:3, 3]


def test_transforms_the_up_axis_and_what_is_hidden(stage):
    hidden = mesh("A", 'token visibility = "invisible"') + mesh("B", 'token purpose = "guide"')
    shown = mesh(body=moved(1) + 'token orientation = "leftHanded"\nint[] holeIndices = [1]')
    path = stage(f'def Xform "X" {{\n{moved(2)}{shown}{hidden}}}', metadata='upAxis = "Z"')
    (part,) = pbrpy.load_scene(path).parts
    assert corners(part).tolist() == [[[4, 0, -1], [4, 0, 0], [3, 0, 0]]]


def test_instances_share_a_mesh(stage):
    stage(f'def Xform "P" {{\n{mesh()}}}', name="parts/p.usda", metadata='defaultPrim = "P"')
    link = "instanceable = true\nreferences = @parts/p.usda@"
    copies = [f'def Xform "C{x}" ({link}) {{\n{moved(x)}}}\n' for x in (1, 5)]
    scattered = f"""def PointInstancer "I" {{
        {moved(10)}
        rel prototypes = [</I/Hidden/M>]
        int[] protoIndices = [0, 0, 0]
        point3f[] positions = [(1, 0, 0), (2, 0, 0), (3, 0, 0)]
        int64[] invisibleIds = [1]
        over "Hidden" {{\n{mesh(body=moved(100))}}}
    }}"""
    parts = pbrpy.load_scene(stage(*copies, scattered)).parts
    assert [part.transform[:, 0, 3].tolist() for part in parts] == [[1, 5], [111, 113]]


def test_subsets_bindings_and_primvars(stage):
    body = """rel material:binding = </Red>
        texCoord2f[] primvars:st = [(9, 9)] (interpolation = "constant")
        texCoord2f[] primvars:map1 = [(0, 0), (1, 0.25)] (interpolation = "faceVarying")
        int[] primvars:map1:indices = [0, 0, 0, 1, 0, 1]
        def GeomSubset "Second" (prepend apiSchemas = ["MaterialBindingAPI"]) {
            uniform token familyName = "materialBind"
            int[] indices = [1]
            rel material:binding = </Wood>
        }"""
    path = stage(
        mesh(body=body, metadata='prepend apiSchemas = ["MaterialBindingAPI"]'),
        mesh("Plain", "color3f[] primvars:displayColor = [(0.25, 0.5, 1)]"),
        material("Red", "color3f inputs:diffuseColor = (1, 0, 0)\nfloat inputs:metallic = 1"),
        textured("./map.png"),
    )
    wood, red, plain = pbrpy.load_scene(path).parts
    assert corners(wood).tolist() == [[[0, 0, 0], [1, 1, 0], [0, 1, 0]]]
    assert wood.mesh.uvs[wood.mesh.triangles[0]].tolist() == [[1, 0.75], [0, 1], [1, 0.75]]
    texture = Texture(path.with_name("map.png"), color_space="linear", wrap=("mirror", "repeat"))
    assert wood.material.base_color == texture
    assert wood.material.roughness == texture.replace(channel="g")
    assert (*red.material.base_color, red.material.metallic) == (1, 0, 0, 1)
    np.testing.assert_allclose(plain.mesh.colors[0, :3], (0.25, 0.5, 1), atol=1e-6)
    assert list(pbrpy.load_materials(path)) == ["Red", "Wood"]


@pytest.mark.parametrize(
    ("prim", "half_size", "volume"),
    [
        ('Cube "S" {\ndouble size = 4', (2, 2, 2), 64),
        ('Sphere "S" {', (1, 1, 1), 4 / 3 * np.pi),
        ('Cylinder "S" {\ndouble height = 6\ntoken axis = "X"', (3, 1, 1), 6 * np.pi),
        ('Cone "S" {\ndouble height = 6\ntoken axis = "Y"', (1, 3, 1), 2 * np.pi),
        ('Capsule "S" {', (0.5, 0.5, 1), np.pi / 4 + np.pi / 6),
    ],
)
def test_implicit_surfaces(stage, prim, half_size, volume):
    (part,) = pbrpy.load_scene(stage(f"def {prim}\n}}")).parts
    np.testing.assert_allclose(part.mesh.positions.max(0), half_size, atol=1e-6)
    assert np.linalg.det(corners(part)).sum() / 6 == pytest.approx(volume, rel=0.01)


def test_a_skeleton_poses_its_mesh(stage):
    identity = "((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))"
    skin = """rel skel:skeleton = </R/S>
        int[] primvars:skel:jointIndices = [0, 0, 0, 0] (interpolation = "vertex")
        float[] primvars:skel:jointWeights = [1, 1, 1, 1] (interpolation = "vertex")"""
    path = stage(f"""def SkelRoot "R" {{
        def Skeleton "S" {{
            uniform token[] joints = ["a"]
            uniform matrix4d[] bindTransforms = [{identity}]
            uniform matrix4d[] restTransforms = [{identity.replace("(0, 0, 0, 1)", "(0, 0, 7, 1)")}]
        }}
        {mesh(body=skin, metadata='prepend apiSchemas = ["SkelBindingAPI"]')}
    }}""")
    assert corners(pbrpy.load_scene(path).parts[0])[0].tolist() == [[0, 0, 7], [1, 0, 7], [1, 1, 7]]


def test_a_camera(stage):
    lens = "float focalLength = 10\nfloat verticalAperture = 20\nfloat horizontalAperture = 40"
    scene = pbrpy.load_scene(stage(mesh(), f'def Camera "C" {{\n{moved(3)}{lens}\n}}'))
    (camera,) = scene.cameras
    assert (*camera.position, camera.fov, camera.aspect) == pytest.approx((3, 0, 0, 90, 2))
    assert camera._axes()[2] == (0, 0, -1)


def test_variants(stage):
    options = "".join(f'"{name}" {{\n{mesh(name)}}}\n' for name in ("Oak", "Ash"))
    choice = 'variants = {string wood = "Oak"}\nprepend variantSets = "wood"'
    path = stage(f'def "X" ({choice}) {{\nvariantSet "wood" = {{\n{options}}}\n}}')
    assert pbrpy.load_scene(path).parts[0].name == "/X/Oak"
    assert pbrpy.load_scene(path, variant="Ash").parts[0].name == "/X/Ash"
    with pytest.raises(ValueError, match="no variant 'Elm'; it has Ash, Oak"):
        pbrpy.load_scene(path, variant="Elm")


def test_materialx_in_the_stage_and_in_a_file(stage):
    sine = """def Shader "ND_sin_float" {
        uniform token info:id = "ND_sin_float"
        float inputs:in = 0.5
        float outputs:out
    }"""
    link = "float inputs:metalness.connect = </Inline/ND_sin_float.outputs:out>"
    path = stage(
        material("Inline", link, sine, "ND_standard_surface_surfaceshader", "mtlx:"),
        """def Material "Linked" (references = @looks/m.mtlx@</MaterialX/Materials/Oak>) {
            float inputs:coat = 0.25
        }""",
    )
    write(
        path.parent / "looks" / "m.mtlx",
        image("i", "color3", file="../map.png"),
        surface(base_color="color3 @i"),
        node("surfacematerial", "Oak", "material", surfaceshader="surfaceshader @S"),
    )
    inline, linked = pbrpy.load_materials(path).values()
    assert inline.base_metalness == pytest.approx(np.sin(0.5), abs=1e-5)
    assert (linked.base_color.source, linked.coat_weight) == (path.with_name("map.png"), 0.25)


def package(path, image="maps/map.png"):
    with zipfile.ZipFile(path.with_suffix(".usdz"), "w") as archive:
        archive.write(path, "z.usda")
        archive.writestr("a.usda", "not the first layer")
        archive.write(path.with_name("map.png"), image)
    path.unlink()
    return path.with_suffix(".usdz")


def test_a_package_in_a_batch(stage, tmp_path):
    bound = mesh(body="rel material:binding = </Wood>")
    path = package(stage(bound, textured("maps/map.png")))
    (found,) = find(path)
    assert found.files == (path,)
    source = pickle.loads(pickle.dumps(found)).load().base_color.source
    assert source == path.with_name("map.png").read_bytes()
    stage('def "X" (references = @a.usdz@</M>) {\n}', name="b.usda")
    report = pbrpy.preview_many(path.parent, tmp_path / "out", size=8, backend="cpu")
    assert [item.file for item in report.rendered] == ["a.png", "b.png"]


@pytest.mark.parametrize(
    ("prims", "metadata"),
    [
        ("", "subLayers = [@../outside.usda@]"),
        ('def "X" (references = @../outside.usda@</M>) {\n}', ""),
        ('def "X" (payload = @../outside.usda@</M>) {\n}', ""),
        (mesh(body="rel material:binding = </Wood>") + textured("../outside.png"), ""),
    ],
)
def test_no_reference_leaves_the_root(stage, tmp_path, prims, metadata):
    stage(mesh(), name="../outside.usda")
    pbrpy.save(tmp_path / "outside.png", np.zeros((2, 2, 3), np.uint8))
    path = stage(prims, metadata=metadata)
    with pytest.raises(ValueError, match="root="):
        pbrpy.load_scene(path)
    assert len(pbrpy.load_scene(path, root=tmp_path).parts) == 1
    with pytest.raises(ValueError, match="leads outside the zip"):
        pbrpy.load_scene(package(path), root=tmp_path)


def test_what_is_left_out_is_named(stage):
    path = stage(
        mesh(body="rel material:binding = </Wood>"),
        textured("gone.png"),
        'def "X" (references = @gone.usda@) {\n}\ndef BasisCurves "Hair" {\n}',
    )
    with pytest.warns(UserWarning, match="'gone.usda', which is m.*BasisCurves.*'gone.png', which"):
        pbrpy.load_scene(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("def Mesh {", "a.usda: it is damaged"),
        (mesh().replace("[3, 3]", "[3, 4]"), "/M: its faceVertexCounts"),
        (mesh().replace("2, 3]", "2, 7]"), "/M: a face has an index out of range"),
        ('def Xform "X" {\n}', "no surfaces"),
    ],
)
def test_a_bad_file_gives_its_cause(stage, text, cause):
    with pytest.raises(ValueError, match=cause):
        pbrpy.load_scene(stage(text))
