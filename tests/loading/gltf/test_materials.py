"""glTF materials. Expected values are the specification's."""

import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import pbrpy
from pbrpy.loading import gltf
from tests.loading.gltf.material_files import (
    FACTORS,
    MAP,
    QUADRANTS,
    colored,
    data_uri,
    document,
    encoded,
    everything,
    extended,
)

ASSETS = Path(__file__).parents[4] / "shared" / "data" / "gltf"


def test_an_empty_material_has_gltfs_defaults(load):
    white_metal = pbrpy.Material(1, 1, 1)
    assert load(document({})) == white_metal
    names = "ior specular clearcoat sheen anisotropy iridescence transmission volume"
    names += " dispersion diffuse_transmission"
    assert load(document(extended(**{name: {} for name in names.split()}))) == white_metal


def test_each_factor_reaches_its_parameter(load):
    assert load(document(extended(**FACTORS))) == pbrpy.Material(1, 1, 1).replace(
        **{"ior": 1.7, "emissive_strength": 8, "specular": 0.1, "specular_color": (2, 1, 0.5)},
        **{"clearcoat": 0.2, "clearcoat_roughness": 0.3, "transmission": 0.7},
        **{"sheen_color": (0.1, 0.2, 0.3), "sheen_roughness": 0.4},
        **{"diffuse_transmission": 0.35, "diffuse_transmission_color": (1, 0.9, 0.8)},
        **{"dispersion": 0.36, "anisotropy": 0.5, "anisotropy_rotation": -1.5},
        **{"iridescence": 0.6, "iridescence_ior": 1.8, "iridescence_thickness": 300},
        **{"thickness": 3, "attenuation_color": (1, 0.5, 0), "attenuation_distance": 4},
    )


def test_each_texture_is_read_from_its_channel(find):
    (found,) = find(document(everything()))
    material = pickle.loads(pickle.dumps(found)).load()
    assert (found.name, found.unsupported) == ("everything", ())
    assert {
        name: (value.channel, value.factor, value.bias)
        for name, value in material.parameters.items()
        if isinstance(value, pbrpy.Texture)
    } == {
        "base_color": (None, (0.9, 0.8, 0.7), 0),
        "opacity": ("a", 0.6, 0),
        "metallic": ("b", 0.15, 0),
        "roughness": ("g", 0.25, 0),
        "normal": (None, 0.5, 0),
        "occlusion": ("r", 0.75, 0.25),
        "emissive": (None, (1, 0, 0.5), 0),
        "specular": ("a", 0.1, 0),
        "specular_color": (None, (2, 1, 0.5), 0),
        "clearcoat": ("r", 0.2, 0),
        "clearcoat_roughness": ("g", 0.3, 0),
        "clearcoat_normal": (None, 1, 0),
        "sheen_color": (None, (0.1, 0.2, 0.3), 0),
        "sheen_roughness": ("a", 0.4, 0),
        "anisotropy": ("b", 0.5, 0),
        "anisotropy_direction": (None, 1, 0),
        "iridescence": ("r", 0.6, 0),
        "iridescence_thickness": ("g", -400, 700),
        "transmission": ("r", 0.7, 0),
        "diffuse_transmission": ("a", 0.35, 0),
        "diffuse_transmission_color": (None, (1, 0.9, 0.8), 0),
        "thickness": ("g", 3, 0),
    }
    color = material.base_color
    assert (color.offset, color.rotation, color.scale, color.uv_set) == ((0, 1), 1.5, (2, 3), 1)
    assert np.isfinite(pbrpy.render(material, size=16)).all()


@pytest.mark.parametrize(
    ("members", "coverage"),
    [
        ({}, 1),
        ({"alphaMode": "BLEND"}, 0.4),
        ({"alphaMode": "MASK"}, 0),
        ({"alphaMode": "MASK", "alphaCutoff": 0.3}, 1),
        ({"alphaMode": "MASK", "alphaCutoff": 0}, 1),
        ({"alphaMode": "MASK", "alphaCutoff": 1.5}, 0),
    ],
)
@pytest.mark.parametrize(("texel", "factor"), [((9, 9, 9), 0.4), ((9, 9, 9, 204), 0.5)])
def test_alpha_modes(load, members, coverage, texel, factor):
    base = {"baseColorTexture": MAP, "baseColorFactor": [1, 1, 1, factor]}
    images = [{"uri": data_uri(encoded(np.uint8([[texel]])))}]
    material = load(document({"pbrMetallicRoughness": base} | members, images=images))
    assert pbrpy.render(material, size=9)[4, 4, 3] == pytest.approx(coverage, abs=1e-3)


def test_unlit_with_the_specifications_transform_shows_the_lower_left_quadrant(load):
    transform = {"offset": [0, 1], "rotation": np.pi / 2, "scale": [0.5, 0.5]}
    reference = MAP | {"extensions": {"KHR_texture_transform": transform}}
    material = load(
        document(
            colored(reference, **extended(unlit={})),
            textures=[{"source": 0, "sampler": 0}],
            samplers=[{"magFilter": 9728, "wrapS": 33071, "wrapT": 33648}],
        )
    )
    assert (material.emissive.wrap, material.emissive.filter) == (("clamp", "mirror"), "nearest")
    middle = pbrpy.render(material, size=64)[20:44, 20:44]
    np.testing.assert_allclose(middle, np.broadcast_to([0, 0, 1, 1], middle.shape), atol=1e-4)


def test_specular_glossiness_keeps_its_reflectance(load):
    glossy = {"diffuseFactor": [0.5] * 4, "specularFactor": [0.2, 0.1, 0], "glossinessFactor": 0.5}
    material = load(document(extended(pbrSpecularGlossiness=glossy))).replace(layering="gltf")
    up = (0, 0, 1)
    expected = (1 - 0.2) * 0.5 / np.pi + np.array([0.2, 0.1, 0]) / (4 * np.pi * 0.25**2)
    np.testing.assert_allclose(material.eval(up, up, up), expected, rtol=1e-6)
    packed = glossy | {"glossinessFactor": 0.75, "specularGlossinessTexture": MAP}
    roughness = load(document(extended(pbrSpecularGlossiness=packed))).roughness
    assert (roughness.channel, roughness.factor, roughness.bias) == ("a", -0.75, 1)


def test_an_image_that_is_cut_short_is_named_when_it_is_decoded(load):
    material = load(document(colored(), images=[{"uri": data_uri(encoded()[:-20])}]))
    with pytest.raises(ValueError, match=r"\.gltf: images\[0\]: .*truncated"):
        pbrpy.render(material, size=4)


def test_uvs_refer_to_the_stored_rows_whatever_exif_says(load):
    file, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(QUADRANTS).save(file, "PNG", exif=exif)
    material = load(document(colored(), images=[{"uri": data_uri(file.getvalue())}]))
    np.testing.assert_array_equal(material.base_color.source, QUADRANTS)


def test_webp_is_preferred_to_its_fallback(load):
    webp = encoded(format="webp")
    texture = {"source": 1, "extensions": {"EXT_texture_webp": {"source": 0}}}
    images = [{"uri": data_uri(webp)}, {"uri": "absent.png"}]
    material = load(document(colored(), textures=[texture], images=images))
    np.testing.assert_array_equal(pbrpy.images.read_image(material.base_color.source), QUADRANTS)


def test_what_is_unsupported_is_named_on_its_item_alone(find):
    odd = colored(MAP | {"extensions": {"ACME_warp": {}}}, roughnes=1, extras={"mine": 1})
    textures = [{"extensions": {"EXT_texture_astc": {"source": 0}}}]
    first, second = find(document(odd | extended(volume_scatter={}), {}, textures=textures))
    expected = {"ACME_warp", "roughnes", "KHR_materials_volume_scatter", "EXT_texture_astc"}
    assert (set(first.unsupported), second.unsupported) == (expected, ())
    assert (first.name, second.name) == ("model0_0", "model0_1")
    assert first.load() == second.load()


@pytest.mark.skipif(not ASSETS.is_dir(), reason="Khronos's sample assets are absent")
def test_khronos_assets_load_and_render():
    items = [item for path in sorted(ASSETS.rglob("*.gl*")) for item in gltf.find(path, ASSETS)]
    assert len(items) > 250
    for item in items:
        assert item.unsupported == ()
        assert np.isfinite(pbrpy.render(item.load(), size=8, backend="cpu")).all()


@pytest.mark.skipif(not ASSETS.is_dir(), reason="Khronos's sample assets are absent")
def test_khronos_texture_encodings_match_their_factors():
    # Rows of four: a factor, then the same value in PNGs whose gamma and profile must be ignored.
    items = list(gltf.find(ASSETS / "TextureEncodingTest.glb", ASSETS))[:12]
    rows = np.array([pbrpy.preview(item.load(), size=16) for item in items], int).reshape(3, 4, -1)
    assert np.abs(rows - rows[:, :1]).max() <= 2
