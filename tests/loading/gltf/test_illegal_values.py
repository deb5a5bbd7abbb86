"""An illegal value costs at most that value, with a note, and never the model."""

import copy
import math

import numpy as np
import pytest

import pbrpy
from tests.loading.gltf.material_files import (
    MAP,
    colored,
    data_uri,
    document,
    encoded,
    everything,
    extended,
)
from tests.loading.gltf.scene_files import TRIANGLE, File

LIGHTS = "KHR_lights_punctual"


def base(**members):
    return {"pbrMetallicRoughness": members}


@pytest.mark.parametrize(
    ("material", "name", "expected"),
    [
        (base(baseColorFactor=[1.00016, 0.5, 0, 1]), "base_color", (1, 0.5, 0)),
        (base(baseColorFactor=[0.25, 0.5, 0.75]), "base_color", (0.25, 0.5, 0.75)),
        (base(metallicFactor=-1), "metallic", 0),
        (base(roughnessFactor="smooth"), "roughness", 1),
        ({"emissiveFactor": [1, math.nan, 1]}, "emissive", (1, 0, 1)),
        ({"emissiveFactor": [1, 0.5, 0, 1]}, "emissive", (1, 0.5, 0)),
        (extended(sheen={"sheenColorFactor": [3, 0.5, 0]}), "sheen_color", (1, 0.5, 0)),
        (extended(volume={"attenuationDistance": 0}), "attenuation_distance", math.inf),
        (extended(volume={"attenuationDistance": -1}), "attenuation_distance", math.inf),
        (extended(ior={"ior": 0.9}), "ior", 1),
        (extended(ior={"ior": -1}), "ior", 1.5),
        (extended(iridescence={"iridescenceIor": 0}), "iridescence_ior", 1),
    ],
)
def test_the_nearest_legal_value_or_the_default_is_used(find, material, name, expected):
    loaded = find(document(material))[0].read()
    np.testing.assert_array_equal(getattr(loaded.material, name), expected)
    (note,) = loaded.notes
    assert note.startswith("materials[0].")


@pytest.mark.parametrize("ior", [1000, 1e6])
def test_a_large_index_is_legal(find, ior):
    black = base(baseColorFactor=[0, 0, 0, 1], metallicFactor=0, roughnessFactor=0)
    material, notes, _ = find(document(black | extended(ior={"ior": ior})))[0].read()
    assert (material.ior, notes) == (ior, ())
    fresnel = ((ior - 1) / (ior + 1)) ** 2
    np.testing.assert_allclose(material.albedo(1.0), fresnel, atol=1e-3)
    for variant in material, material.replace(transmission=1, thickness=2, base_color=1):
        image = pbrpy.render(variant, size=9, environment=np.ones((4, 8, 3)), backend="cpu")
        assert np.isfinite(image).all()
        np.testing.assert_allclose(image[4, 4, :3], fresnel, atol=0.01)


def test_samplers_fall_back_to_their_defaults(find):
    textures = [{"source": 0, "sampler": 0}, {"source": 0, "sampler": -1}]
    materials = colored(), colored({"index": 1}), colored({"index": -1})
    samplers = [{"magFilter": 9987, "wrapS": 0, "wrapT": 10496}]
    odd, missing, none = find(document(*materials, textures=textures, samplers=samplers))
    assert odd.load().base_color.options == {"wrap": ("repeat", "clamp")}
    assert missing.load().base_color.options == {}
    assert (len(odd.notes), len(missing.notes), none.load()) == (2, 1, pbrpy.Material(1, 1, 1))


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("form", ["png", "jpeg"])
def test_a_grey_normal_map_is_left_out(find, channels, form):
    ramp = np.uint8(np.indices((16, 16, channels))[0] * 16).squeeze()
    material = {"normalTexture": MAP} | extended(clearcoat={"clearcoatNormalTexture": MAP})
    (found,) = find(document(material, images=[{"uri": data_uri(encoded(ramp, format=form))}]))
    material, _, unsupported = found.read()
    assert material == pbrpy.Material(1, 1, 1)
    assert [("is grey" in note) for note in unsupported] == [True, True]


def lit_and_seen(light, camera):
    nodes = [{"mesh": 0, "children": [1]}]
    nodes.append({"camera": 0, "translation": [0, 0, 4], "extensions": {LIGHTS: {"light": 0}}})
    return File(nodes=nodes, cameras=[camera], extensions={LIGHTS: {"lights": [light]}})


def test_a_light_is_corrected_and_a_camera_that_cannot_see_is_left_out(tmp_path):
    light = {"type": "spot", "color": [1, -0.1, 0], "range": -1, "spot": {"outerConeAngle": 3.14}}
    file = lit_and_seen(light, {"type": "perspective", "perspective": {"yfov": 45}})
    with pytest.warns(UserWarning, match=r"color\[1\] = -0.1.*range.*outerConeAngle.*camera.*fov"):
        scene = pbrpy.load_scene(file.write(tmp_path))
    assert scene.lights == (pbrpy.SpotLight((0, 0, 4), color=(1, 0, 0), outer_angle=90),)
    assert scene.cameras == ()


def test_an_attribute_that_is_nan_is_lost_at_that_vertex_alone(tmp_path):
    file, values = File(), np.float32([[0, 0.5, 1], [np.nan, 0, 0], [0, 3e38, 0]])
    file.attributes |= dict.fromkeys(["NORMAL", "COLOR_0"], file.accessor(values))
    file["meshes"][0]["primitives"].append(
        {"attributes": {"POSITION": file.describe(TRIANGLE, count=0)}}
    )
    with pytest.warns(UserWarning, match="NORMAL at 2 vertices"):
        (part,) = pbrpy.load_scene(file.write(tmp_path)).parts
    assert part.mesh.normals.tolist() == [[0, 0.5, 1], [0, 0, 0], [0, 0, 0]]
    assert part.mesh.colors.tolist() == [[0, 0.5, 1], [1, 1, 1], [1, 1, 1]]


def leaves(holder):
    """Where each number, word and flag is, but for references to textures."""
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        if isinstance(value, dict | list):
            yield from leaves(value)
        elif key != "index":
            yield holder, key


@pytest.mark.filterwarnings("ignore:.* is loaded without")
def test_no_value_of_a_material_sampler_light_or_camera_refuses_the_scene(tmp_path):
    cone = {"innerConeAngle": 0.1, "outerConeAngle": 1}
    sound = lit_and_seen(
        {"type": "spot", "color": [1, 1, 1], "intensity": 2, "range": 9, "spot": cone},
        {"type": "perspective", "perspective": {"yfov": 1, "aspectRatio": 2}},
    )
    sound.primitive["material"] = 0
    samplers = [{"magFilter": 9729, "wrapS": 10497}]
    sound |= document(everything(), samplers=samplers, textures=[{"source": 0, "sampler": 0}])
    values = [0, -1, 0.5, 1.001, 3, 255, 1e-30, 3.4e38, 1e308, math.inf, math.nan, None, "1", True]
    rng = np.random.default_rng(0)
    for _ in range(40):
        file = copy.deepcopy(sound)
        for holder, key in leaves(
            [file[k] for k in ("materials", "samplers", "cameras", "extensions")]
        ):
            if rng.random() < 0.3:
                holder[key] = values[rng.integers(len(values))]
        scene = pbrpy.load_scene(file.write(tmp_path))
        assert np.isfinite(pbrpy.render(scene, size=4, backend="cpu")).all()
