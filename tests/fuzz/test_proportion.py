"""Files that could take time or memory out of all proportion to their size."""

import json
import pickle

import numpy as np
import pytest

import pbrpy
from pbrpy.glsl import reading, shadertoy, source
from tests.fuzz.harness import in_proportion
from tests.loading import usd_files
from tests.loading.gltf.material_files import colored, data_uri, document, encoded, glb, in_a_view
from tests.loading.gltf.scene_files import File
from tests.loading.materialx_files import node, surface, write

pytestmark = pytest.mark.unsanitized

MANY = 30_000
WORDS = [f"word{number}" for number in range(MANY)]


@pytest.fixture(autouse=True)
def _bounded():
    with in_proportion():
        yield


def load(folder, name, text):
    (folder / name).write_text(text if isinstance(text, str) else json.dumps(text))
    return pbrpy.load_materials(folder / name)


@pytest.mark.parametrize("part", ["a.", '"a\\".b" . ', "'a'."])
def test_a_toml_key_of_many_parts(tmp_path, part):
    with pytest.raises(ValueError, match=r"a\.toml: .*the limit is 64 levels"):
        load(tmp_path, "a.toml", f"{part * MANY}roughness = 1")


def test_a_long_gap_in_a_colour(tmp_path):
    (material,) = load(tmp_path, "a.json", {"color": f"0.1{' ' * 10 * MANY}0.2 0.3"}).values()
    assert material == pbrpy.Material((0.1, 0.2, 0.3))


def test_a_long_reference(tmp_path):
    with pytest.raises(ValueError, match="is not a file name"):
        load(tmp_path, "a.json", {"normal": "a/" * 10 * MANY + "a.png"})


def test_an_object_of_many_keys(tmp_path):
    (tmp_path / "vocabulary.json").write_text(json.dumps(dict.fromkeys(WORDS, 1)))
    assert list(pbrpy.loading.find(tmp_path)) == []
    with pytest.raises(ValueError, match="30,001 keys; the limit is 256"):
        load(tmp_path, "a.json", {"roughness": 1} | dict.fromkeys(WORDS, 1))


def test_each_row_notes_few_of_many_unused_keys(tmp_path):
    table = {"materials": [{"roughness": 1}]} | dict.fromkeys(WORDS, 1)
    ((note,),) = load(tmp_path, "a.json", table).notes.values()
    assert note.startswith("keys not used: 'word0', ")
    assert len(note) < 1100


def test_gltf_materials_share_an_embedded_image(tmp_path):
    images = [{"uri": data_uri(encoded() + bytes(500_000))}]
    materials = load(tmp_path, "a.gltf", document(*[colored()] * 200, images=images))
    assert len({id(material.base_color.source) for material in materials.values()}) == 1


def test_many_gltf_images_in_one_view(tmp_path):
    members, data = in_a_view(colored())
    members["images"] *= 5000
    for holder in members["buffers"] + members["bufferViews"]:
        holder["byteLength"] += 1_000_000
    (tmp_path / "a.glb").write_bytes(glb(members, data + bytes(1_000_000)))
    with pytest.raises(ValueError, match="images take more than the limit of 4,294,967,296 bytes"):
        pbrpy.load_materials(tmp_path / "a.glb")


def test_a_shared_gltf_object_of_many_extensions(tmp_path):
    textures = [{"extensions": {word: {} for word in WORDS}}]
    with pytest.raises(ValueError, match=r"textures\[0\].extensions has 30,000 members"):
        load(tmp_path, "a.gltf", document(*[colored()] * 1000, textures=textures))


def test_many_poses_of_a_primitive_with_long_lists(tmp_path):
    file = File(nodes=[{"mesh": 0, "weights": [k + 1]} for k in range(200)], scenes=[])
    file.primitive["targets"] = [{"POSITION": 0}, *[{}] * MANY]
    mappings = [{"variants": [0], "material": 0}] * 5000
    file.primitive["extensions"] = {"KHR_materials_variants": {"mappings": mappings}}
    scene = pbrpy.load_scene(file.write(tmp_path))
    assert [part.mesh.positions.max() for part in scene.parts] == list(np.arange(200) + 2)


def test_a_long_chain_from_a_node_to_bake(tmp_path):
    chain = [node("dot", f"n{k + 1}", "float", in_=f"float @n{k}") for k in range(30)]
    path = write(
        tmp_path / "a.mtlx", node("noise2d", "n0", "float"), *chain, surface(base="float @n30")
    )
    (found,) = pbrpy.loading.find(path)
    assert found.load().base_weight.size == (1024, 1024)


def test_many_reads_of_the_standard_librarys_defaults(tmp_path):
    chain = [node("add", f"n{k + 1}", "color3", in1=f"color3 @n{k}") for k in range(50)]
    shaders = [
        node("gltf_pbr", f"S{k}", "surfaceshader", base_color="color3 @n50") for k in range(70)
    ]
    first = node("constant", "n0", "color3", value="color3 0.25")
    materials = pbrpy.load_materials(write(tmp_path / "a.mtlx", first, *chain, *shaders))
    assert {material.base_color[0] for material in materials.values()} == {0.25}


def test_each_material_to_bake_carries_only_its_own_graph(tmp_path):
    parts = [node("noise2d", f"n{k}", "float") for k in range(200)]
    parts += [
        node("gltf_pbr", f"S{k}", "surfaceshader", metallic=f"float @n{k}") for k in range(200)
    ]
    items = list(pbrpy.loading.find(write(tmp_path / "a.mtlx", *parts)))
    assert max(len(pickle.dumps(found)) for found in items) < 4000


def test_an_obj_file_of_many_materials_and_vertices(tmp_path):
    count = 1000
    (tmp_path / "a.mtl").write_text("".join(f"newmtl m{k}\nKd 0.5\n" for k in range(count)))
    faces = "".join(f"usemtl m{k}\nf {k + 1}/1 {k + 2}/1 {k + 3}/1\n" for k in range(count))
    vertices = "v 0 0 1\nv 0 1 0\nv 1 0 0\n" * 100_000
    (tmp_path / "a.obj").write_text(f"mtllib a.mtl\nvt 0 0\n{vertices}{faces}")
    parts = pbrpy.load_scene(tmp_path / "a.obj").parts
    assert [len(part.mesh.positions) for part in parts] == [3] * count


def test_a_usd_stage_whose_instances_multiply(tmp_path):
    text = usd_files.mesh("L0")
    for level in range(4):
        text += f"""def PointInstancer "L{level + 1}" {{
            rel prototypes = </L{level}>
            int[] protoIndices = {[0] * 1000}
            point3f[] positions = {[(0, 0, 0)] * 1000}
        }}\n"""
    (tmp_path / "a.usda").write_text(f"#usda 1.0\n{text}")
    with pytest.raises(ValueError, match="limit of 4,194,304 instances"):
        pbrpy.load_scene(tmp_path / "a.usda")


@pytest.mark.parametrize(
    "code",
    [
        "uniform float a = " * MANY,
        "uniform Block { " + "a " * 5 * MANY + "};",
        f"void BRDF(float{' ' * 10 * MANY}a) {{}}",
        "uniform " * MANY + "; mainImage iTime",
    ],
    ids=["declarations", "members", "gap", "shadertoy"],
)
def test_long_glsl_without_an_end(code):
    text = f"uniform float first;\n{code}"
    shadertoy.completed(source.load(text), {})
    names = [found.name for found in reading.read(source.load(text), on_a_phone=False).declarations]
    assert names[0] == "first"
    assert names.count("BRDF") == code.count("BRDF")


@pytest.mark.parametrize("line", ["\n", "a"], ids=["lines", "characters"])
def test_a_large_file_included_many_times(tmp_path, line):
    (tmp_path / "large.glsl").write_text(line * 4_000_000)
    with pytest.raises(ValueError, match=r"large\.glsl, the shader is over the limit"):
        source.load('#include "large.glsl"\n' * MANY, include_dirs=tmp_path)
