"""Damaged files of materials and scenes load and render, or are refused by name."""

import io
import json
import math
import pickle
import re
import zipfile

import numpy as np
import pytest

import pbrpy
from tests.fuzz import mutate
from tests.fuzz.harness import fuzz
from tests.loading import usd_files
from tests.loading.gltf.material_files import encoded, everything, glb, in_a_view
from tests.loading.gltf.scene_files import with_everything
from tests.loading.materialx_files import image, node, surface

pytestmark = pytest.mark.unsanitized

REFUSALS = ValueError, OSError
SCENE = {"size": 4, "lights": pbrpy.DirectionalLight((1, 1, 1)), "backend": "cpu"}


def fuzz_file(path, contents, count):
    """`contents(rng)` gives the file. An error names it, or the image beside it."""
    (path.parent / "mutant.png").write_bytes(encoded())

    def case(rng):
        data = contents(rng)
        path.write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
        for found in list(pbrpy.loading.find(path))[:8]:
            material = pickle.loads(pickle.dumps(found)).load()
            if math.prod(material.shape) < 100:
                render(material)

    fuzz(case, count, REFUSALS, "mutant")


def render(subject):
    """Only a render reads a texture's pixels, and it no longer knows what file described them."""
    try:
        pixels = pbrpy.render(subject, **SCENE)
    except ValueError as error:
        if any(
            name in str(error) for name in [*pbrpy.Material().parameters, "an image of", "Texture("]
        ):
            return
        raise
    assert np.isfinite(pixels).all()


def test_gltf_materials(tmp_path):
    sampled = {"textures": [{"source": 0, "sampler": 0}], "samplers": [{"wrapS": 33071}]}
    members, data = in_a_view(everything(), **sampled)

    def contents(rng):
        if rng.random() < 0.3:
            return mutate.of_bytes(rng, glb(members, data))
        return glb(mutate.of_tree(rng, members), data)

    fuzz_file(tmp_path / "mutant.glb", contents, 250)


def test_gltf_scenes(tmp_path):
    file, path = with_everything(), tmp_path / "mutant.glb"
    members = file | {"buffers": [{"byteLength": len(file.data)}]}

    def case(rng):
        if rng.random() < 0.3:
            path.write_bytes(glb(members, mutate.of_bytes(rng, file.data).ljust(len(file.data))))
        else:
            path.write_bytes(glb(mutate.of_tree(rng, members), file.data))
        scene = pbrpy.load_scene(path)
        flat = scene._flat
        assert np.isfinite(flat.vertices).all()
        assert np.linalg.norm(flat.vertices[::5, :3], axis=1).max() <= 1 + 1e-6
        assert 0 <= flat.triangles.min() <= flat.triangles[:, :3].max() < len(flat.vertices) / 5
        assert np.isfinite(pbrpy.render(scene, size=4, backend="cpu")).all()

    fuzz(case, 200, ValueError, "mutant|a shape of radius")


CSV = """Paints;
# A comment
name,Base Colour,metallic,roughness (%),emissive_r,emissive_g,emissive_b,anisotropy_rotation,notes
Gold,1.0 0.77 0.31,TRUE,25,0,"0,5",1e-2,90°,"two
lines"
Brick,#a01010,,90%,-,n/a,,0.5 rad,
Wood,mutant.png,0,10,,,,"-1,25",
"""
TOML = """title = "Paints"
[materials.gold]
base_color = [1.0, 0.77, 0.31]
layering = "gltf"
iridescence_thickness = "400 nm"
roughness = { texture = "mutant.png", channel = "g", scale = [2, 3], invert = true }
[materials.tomato]
color = "rgb(160, 16, 16)"
date = 2020-01-01
"""
ENTRY = {"name": "Soap", "metalness": 0, "roughness": 0.1, "category": ["Liquid"], "reference": []}
TABLE = [
    {"name": "Gold", "color": [1, 0.7, 0.3], "ior": "1,5", "layering": "gltf", "normal": None},
    {"albedo": {"texture": "mutant.png", "factor": "tomato", "wrap": ["clamp", "mirror"]}},
    ENTRY | {"color": [1, 1, 1.2], "thinFilmThickness": 500, "thinFilmIor": 1.4},
    ENTRY
    | {
        "color": [{"colorSpace": "srgb-linear", "color": [1, 0.5, 1]}],
        "thinFilmThickness": [100, 300],
        "transmission": 1,
        "transmissionDepth": 0.5,
    },
]


@pytest.mark.parametrize(("suffix", "text"), [("csv", CSV), ("toml", TOML)], ids=["csv", "toml"])
def test_text_tables(tmp_path, suffix, text):
    path = tmp_path / f"mutant.{suffix}"
    fuzz_file(path, lambda rng: mutate.of_file(rng, text), 200)
    path.write_text(text)
    assert len(pbrpy.load_materials(path)) > 1


def test_json_tables(tmp_path):
    def contents(rng):
        if rng.random() < 0.2:
            return mutate.of_file(rng, json.dumps(TABLE))
        return mutate.of_tree(rng, {"version": 2, "materials": TABLE})

    fuzz_file(tmp_path / "mutant.json", contents, 200)


def test_saved_materials(tmp_path):
    material = pbrpy.Material(
        pbrpy.Texture(encoded(), scale=(2, 3), factor=0.5, wrap="clamp"),
        metallic=pbrpy.Texture(np.full((2, 2), 0.5), uv_set=1, invert=True),
        roughness=np.float32([0.1, 0.2]),
        sheen_color=(0.1, 0.2, 0.3),
        layering="gltf",
    )
    document = json.loads(material.to_json())
    document["parameters"] |= {"normal": "mutant.png", "attenuation_distance": "inf"}
    fuzz_file(tmp_path / "mutant.json", lambda rng: mutate.of_tree(rng, document), 300)


def materialx_graph(category):
    nodes = [
        node("texcoord", "uv", "vector2", index="integer 0"),
        node("place2d", "placed", "vector2", texcoord="vector2 @uv", rotate="float 30"),
        node("rotate2d", "turned", "vector2", in_="vector2 @placed", amount="float 10"),
        image(
            "map", "color3", 'colorspace="srgb_texture"', "mutant.png", texcoord="vector2 @turned"
        ),
        image("rgba", "color4", file="mutant.png", uaddressmode="string clamp"),
        image("bumps", "vector3", file="mutant.png"),
        node("normalmap", "normals", "vector3", in_="vector3 @bumps", scale="float 0.5"),
        node("luminance", "grey", "color3", in_="color3 @map"),
        node("mix", "mixed", "color3", fg="color3 @grey", bg="color3 @paint", mix="float 0.5"),
        node("constant", "paint", "color3", value='color3 0.1, 0.2, 0.3|colorspace="acescg"'),
        node("extract", "alpha", "float", in_="color4 @rgba", index="integer 3"),
        node("clamp", "clamped", "float", in_="float @alpha", low="float 0", high="float 1"),
        node("remap", "remapped", "float", in_="float @clamped", outhigh="float 0.5"),
        node("switch", "chosen", "float", in1="float @remapped", in2="float 1", which="float 0"),
        node("power", "squared", "float", in1="float 0.5", in2="float 2"),
        node("combine3", "joined", "vector3", in1="float @squared", in2="float 0.5"),
        node(
            "transformmatrix",
            "moved",
            "vector3",
            in_="vector3 @joined",
            mat=f"matrix33 {'1,' * 8}1",
        ),
        node("separate3", "split", "multioutput", in_="vector3 @moved"),
        '<nodegraph name="G"><input name="level" type="float" value="0.5"/>'
        '<dot name="D" type="float"><input name="in" type="float" interfacename="level"/></dot>'
        '<output name="out" type="float" nodename="D"/></nodegraph>',
    ]
    color, roughness, normal, metallic, constant = {
        "standard_surface": "base_color coat normal metalness specular_anisotropy",
        "open_pbr_surface": "base_color coat_weight geometry_normal base_metalness "
        "specular_roughness_anisotropy",
        "gltf_pbr": "base_color roughness normal metallic alpha_cutoff",
        "UsdPreviewSurface": "diffuseColor roughness normal metallic opacity",
    }[category].split()
    inputs = {color: "color3 @mixed", roughness: "float @chosen", normal: "vector3 @normals"}
    inputs |= {metallic: 'float @split|output="outx"', constant: "float @G"}
    nodes.append(surface(category, **inputs).replace('nodename="G"', 'nodegraph="G" output="out"'))
    nodes.append(node("surfacematerial", "M", "material", surfaceshader="surfaceshader @S"))
    return f'<materialx version="1.39" colorspace="lin_rec709">{"".join(nodes)}</materialx>'


def test_materialx(tmp_path):
    categories = "standard_surface", "open_pbr_surface", "gltf_pbr", "UsdPreviewSurface"
    texts = [materialx_graph(category) for category in categories]
    (tmp_path / "sound.mtlx").write_text(texts[0].replace("mutant.png", ""))
    list(pbrpy.loading.find(tmp_path / "sound.mtlx"))  # Reads the standard library, once.

    def contents(rng):
        text = rng.choice(texts)
        if rng.random() < 0.15:
            return mutate.of_file(rng, text)
        for _ in range(rng.choice([1, 2, 4])):
            # The XML stays valid: an attribute takes another's value, or an odd one.
            key = rng.choice(["name", "type", "type", "value", "value", "nodename", r"\w+"])
            found = list(re.finditer(rf' {key}="([^"]*)"', text))
            start, end = rng.choice(found).span(1)
            odd = rng.choice(mutate.NUMBERS + mutate.STRINGS)
            text = f"{text[:start]}{rng.choice([rng.choice(found)[1], odd])}{text[end:]}"
        return text.encode(errors="surrogatepass")

    fuzz_file(tmp_path / "mutant.mtlx", contents, 80)


MTL = """newmtl a
Kd 0.5 0.25 1
Ks 0.5
Ns 20
Ni 1.5
d 0.5
illum 2
map_Kd -s 2 2 1 -o 0.5 0 -clamp on mutant.png
map_Pr -imfchan g -mm 0.25 0.5 mutant.png
bump -bm 2 mutant.png
newmtl b
illum 7
Tf 1 0.5 1
anisor 0.25
"""


def test_mtl(tmp_path):
    fuzz_file(tmp_path / "mutant.mtl", lambda rng: mutate.of_file(rng, MTL), 100)


def test_usd(tmp_path):
    (tmp_path / "mutant.png").write_bytes(encoded())
    bound = usd_files.mesh(body=f"{usd_files.moved(2)}rel material:binding = </Wood>")
    text = f"#usda 1.0\n{bound}{usd_files.textured('mutant.png')}"

    def case(rng):
        start, end = rng.choice(list(re.finditer(r"(?<=[ (\[])\d+\b|(?<=[\"/:])\w+", text))).span()
        odd = rng.choice([*mutate.NUMBERS, "0", "1", "T", "Wood", "clamp"])
        (tmp_path / "mutant.usda").write_text(f"{text[:start]}{odd}{text[end:]}")
        render(pbrpy.load_scene(tmp_path / "mutant.usda"))

    fuzz(case, 60, REFUSALS, "mutant")


MAPS = [
    "T_Oak_D.png",
    "T_Oak_ERO.png",
    "T_Oak_N.png",
    "oak/oak_nor_gl_1k.png",
    "oak/oak_arm_1k.png",
]
MAPS += ["set/a_2K_BaseColor_sRGB.1001.png", "set/a_2K_Normal_LOD0.png", "set/a_MaskMap_16bit.png"]


def zipped(names, method):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in dict.fromkeys(names):
            archive.writestr(zipfile.ZipInfo(name), encoded(), method)
    return file.getvalue()


def test_names_of_maps(tmp_path):
    def contents(rng):
        names = (mutate.of_text(rng, name, r"[A-Za-z]+|\d+|.")[:30_000] for name in MAPS)
        plain = (name.encode(errors="replace").decode().partition("\0")[0] for name in names)
        return zipped([*filter(None, plain), *rng.sample(MAPS, 2)], zipfile.ZIP_STORED)

    fuzz_file(tmp_path / "mutant.zip", contents, 60)


def test_zips(tmp_path):
    sound = [zipped(MAPS[:3], method) for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)]
    fuzz_file(tmp_path / "mutant.zip", lambda rng: mutate.of_bytes(rng, rng.choice(sound)), 200)
