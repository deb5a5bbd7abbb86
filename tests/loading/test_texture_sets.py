from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

import pbrpy
from pbrpy.loading import find
from pbrpy.loading.texture_sets.curl import convention_of
from pbrpy.textures.texture import Texture

DATA = Path(__file__).parents[3] / "shared/data/textures"
FLAT = (128, 128, 255)


def write(folder, name, pixels=FLAT):
    pixels = np.asarray(pixels, np.uint8)
    if pixels.ndim < 2:
        pixels = np.full((8, 8, *pixels.shape), pixels)
    Image.fromarray(pixels).save(folder / name)


def load(folder, names="", **options):
    for name in names.split():
        write(folder, name)
    return pbrpy.load_materials(folder, **options)


def files_of(material):
    items = material.parameters.items()
    return {name: value.source.name for name, value in items if isinstance(value, Texture)}


def shown(material, output):
    return pbrpy.render(material, size=9, output=output, backend="cpu")[4, 4, :3]


def bumps(rng, convention, side=128, blur=3):
    height = gaussian_filter(rng.normal(size=(side, side)), blur, mode="wrap")
    down, across = np.gradient(height)
    normals = np.stack([-across, down, np.full_like(down, 4 * down.std())], -1)
    normals[..., 1] *= 1 if convention == "gl" else -1
    return np.rint(127.5 + 127.5 * normals / np.linalg.norm(normals, axis=-1, keepdims=True))


# Occlusion 0.8, roughness 0.2 and metallic 0.4, as each maker stores them.
COLOR, ORM = (255, 0, 0), (204, 51, 102)
VENDORS = {
    "ambientCG": (
        "Metal_Plate_1K-PNG_{}.png",
        "gl",
        {
            "Color": COLOR,
            "NormalGL": FLAT,
            "NormalDX": FLAT,
            "Roughness": 51,
            "Metalness": 102,
            "AmbientOcclusion": 204,
        },
    ),
    "Poly Haven": ("metal_plate_{}_2k.png", "gl", {"diff": COLOR, "nor": FLAT, "arm": ORM}),
    "Poly Haven DX": (
        "metal_plate_{}_2k.png",
        "dx",
        {"col_01": COLOR, "nor_dx": FLAT, "rough": 51, "metal": 102, "ao": 204, "rough_ao": ORM},
    ),
    "Painter": (
        "metal_plate_{}.1001.png",
        "dx",
        {
            "Base_color_sRGB": COLOR,
            "Normal_Raw": FLAT,
            "Roughness_Utility - Raw": 51,
            "Metallic_Non-Color": 102,
            "Mixed_AO": 204,
        },
    ),
    "Painter, Blender": (
        "metal_plate_{}.png",
        "gl",
        {
            "BaseColor": COLOR,
            "Normal": FLAT,
            "Roughness": 51,
            "Metallic": 102,
            "Displacement": 9,
            "AO": 204,
        },
    ),
    "Painter, Unreal": (
        "metal_plate_{}.png",
        "dx",
        {"BaseColor": COLOR, "Normal": FLAT, "OcclusionRoughnessMetallic": ORM},
    ),
    "HDRP": (
        "metal_plate_{}.png",
        "gl",
        {"BaseMap": COLOR, "Normal": FLAT, "MaskMap": (102, 204, 0, 204)},
    ),
    "URP": (
        "metal_plate_{}.tga",
        "gl",
        {
            "AlbedoTransparency": COLOR,
            "Normal": FLAT,
            "MetallicSmoothness": (102, 102, 102, 204),
            "AO": 204,
        },
    ),
    "Megascans": (
        "metal_plate_4K_{}.png",
        "gl",
        {
            "Albedo": COLOR,
            "Normal_LOD0": FLAT,
            "Gloss": 204,
            "Metalness": 102,
            "AO": 204,
            "Specular": 60,
        },
    ),
    "Megascans ORDp": (
        "metal_plate_4K_{}.png",
        "gl",
        {"Albedo": COLOR, "Normal": FLAT, "ORDp": (204, 51, 255), "Metalness": 102},
    ),
    "Megascans for Unreal": ("T_metal_plate_2K_{}.png", "dx", {"B": COLOR, "N": FLAT, "ORM": ORM}),
    "Megascans DpR": (
        "T_metal_plate_2K_{}.png",
        "dx",
        {"D": COLOR, "N": FLAT, "DpR": (255, 51, 0), "MT": 102, "AO": 204},
    ),
    "Poliigon": (
        "metal_plate_{}_3K_METALNESS.png",
        "gl",
        {"COL_VAR1": COLOR, "NRM16": FLAT, "ROUGHNESS": 51, "METALNESS": 102, "AO": 204},
    ),
    "Unreal": ("T_metal_plate_{}.tga", "dx", {"D": COLOR, "N": FLAT, "R": 51, "M": 102, "O": 204}),
    "Unreal letters": (
        "T_metal_plate_{}.png",
        "dx",
        {"BC": COLOR, "N": FLAT, "ROM": (51, 204, 102)},
    ),
}


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize("vendor", VENDORS)
def test_vendors(tmp_path, vendor, case):
    pattern, convention, maps = VENDORS[vendor]
    for label, value in maps.items():
        write(tmp_path, case(pattern.format(label)), value)
    materials = load(tmp_path)
    ((name, material),) = materials.items()
    assert (name.lower(), material.normal.convention) == ("metal_plate", convention)
    expected = {"base_color": (1, 0, 0), "occlusion": 0.8, "roughness": 0.2, "metallic": 0.4}
    for output, value in expected.items():
        pixel = shown(material, output)
        np.testing.assert_allclose(pixel, np.broadcast_to(value, 3), atol=0.002, err_msg=output)
    record = " ".join(materials.notes[name])
    assert [path.name for path in tmp_path.iterdir() if path.name not in record] == []


def test_old_cc0_textures_are_dx(tmp_path):
    names = "Bricks01_col.jpg Bricks01_nrm.jpg Wood049_2K_Color.jpg Wood049_2K_Normal.jpg"
    assert [material.normal.convention for material in load(tmp_path, names).values()] == ["dx"] * 2


def test_painters_gltf_names_are_gl(tmp_path):
    materials = load(tmp_path, "a_baseColor.png a_normal.png a_occlusionRoughnessMetallic.png")
    assert materials["a"].normal.convention == "gl"


def test_neighbours_decide_where_the_sets_name_ends(tmp_path):
    materials = load(
        tmp_path,
        "rusty_metal.png rusty_metal_diff_1k.png rusty_metal_rough_1k.png wood_rough_ao.png "
        "wood_rough_color.png Statue_Base_Color.png Statue_Base_Normal.png OakAlbedo.png OakAO.png",
    )
    assert {name: set(files_of(material)) for name, material in materials.items()} == {
        "rusty_metal": {"base_color", "roughness"},
        "wood_rough": {"base_color", "occlusion"},
        "Statue_Base": {"base_color", "normal"},
        "Oak": {"base_color", "occlusion"},
    }
    assert "not used: rusty_metal.png" in " ".join(materials.notes["rusty_metal"])


def test_ordinary_pictures_are_no_sets(tmp_path):
    (tmp_path / "oak").mkdir()
    pictures = "fig_a.png fig_b.png fig_d.png sheet_metal.jpg robot_arm.png discolor.png"
    materials = load(tmp_path, pictures + " oak/albedo.png oak/normal.png")
    assert list(materials) == ["oak"]
    assert {path.name for path in materials.unused} == set(pictures.split())


@pytest.mark.parametrize(("wanted", "k"), [(None, 4), (256, 1), (1025, 2), (9000, 4)])
def test_resolutions_make_one_material(tmp_path, wanted, k):
    names = "a_diff_1k.png a_diff_2k.png a_diff_4k.png a_rough_2k.png a_gloss_4k.png"
    (material,) = load(tmp_path, names, resolution=wanted).values()
    assert files_of(material) == {"base_color": f"a_diff_{k}k.png", "roughness": "a_rough_2k.png"}


def test_a_vendors_metadata_is_no_material(tmp_path):
    (tmp_path / "vlzr.json").write_text(
        '{"id": "vlzr", "name": "Rock", "tags": ["a"], "maps": [{"name": "Albedo", "uri": "a"}]}'
    )
    materials = load(tmp_path, "vlzr_2K_Albedo.jpg vlzr_Preview.png")
    assert (list(materials), list(materials.unused)) == (["vlzr"], [tmp_path / "vlzr.json"])


def test_one_map_names_its_set(tmp_path):
    load(tmp_path, "a_color.png a_normal.png b_color.png")
    (material,) = pbrpy.load_materials(tmp_path / "a_normal.png").values()
    assert files_of(material) == {"base_color": "a_color.png", "normal": "a_normal.png"}


@pytest.mark.parametrize("suffix", ["png", "jpg"])
@pytest.mark.parametrize("convention", ["gl", "dx"])
def test_curl_decides_a_bare_normal_and_can_be_overridden(tmp_path, rng, convention, suffix):
    write(tmp_path, f"a_Normal.{suffix}", bumps(rng, convention))
    materials = load(tmp_path, "a_BaseColor.png b_NormalDX.png c_NormalGL.png")
    assert materials["a"].normal.convention == convention
    assert f"{convention.upper()} normal map: the other way" in materials.notes["a"][-1]
    for forced in ("gl", "dx"):
        loaded = load(tmp_path, normal_convention=forced).values()
        assert [material.normal.convention for material in loaded] == [forced, "dx", "gl"]


def test_curl_of_smooth_and_of_meaningless_maps(rng):
    assert convention_of(bumps(rng, "dx", 512, 30).astype(np.uint8)) == "dx"
    for shape in [(1, 1, 3), (4, 4, 3), (128, 128, 3), (8, 8, 1)]:
        assert convention_of(rng.integers(0, 256, shape, np.uint8)) is None
    assert convention_of(np.full((8, 8, 3), np.inf, np.float32)) is None


def test_height_is_a_bump_only_without_a_normal_map(tmp_path):
    materials = load(tmp_path, "a_color.png a_height.png b_normal.png b_height.png")
    assert materials["a"].height.factor == 0.02
    assert materials["b"].height is None


def test_alpha_and_ambiguous_maps(tmp_path):
    for name in ("a_BaseColor.png", "T_b_D.png"):
        write(tmp_path, name, (9, 9, 9, 51))
    materials = load(tmp_path, "a_MetallicSmoothness.png T_b_M.png")
    assert (materials["a"].opacity.channel, materials["a"].roughness) == ("a", 0.5)
    assert (materials["b"].opacity, materials["b"].metallic) == (1, 0)
    assert "has no alpha" in str(materials.notes["a"])
    assert "holds masks" in str(materials.notes["b"])


def test_an_exr_that_overshoots_is_clipped(tmp_path):
    pbrpy.save(tmp_path / "a_metal_1k.exr", np.full((8, 8, 3), 1.01, np.float32))
    materials = load(tmp_path, "a_diff_1k.jpg")
    assert pbrpy.render(materials["a"], size=9, output="metallic")[4, 4, 0] == pytest.approx(1)
    assert "clipped" in materials.notes["a"][-1]


def test_what_is_unsupported_warns(tmp_path):
    names = "a_BaseColor.1001.png a_BaseColor.1002.png a_Translucency.1001.png"
    with pytest.warns(UserWarning, match="translucency"):
        assert len(load(tmp_path, names).unsupported["a"]) == 1


def test_acescg_is_converted(tmp_path):
    red = np.full((8, 8, 3), (0.61310, 0.07019, 0.02062), np.float32)  # Rec.709's, in AP1.
    pbrpy.save(tmp_path / "a_BaseColor_ACES - ACEScg.exr", red)
    np.testing.assert_allclose(shown(load(tmp_path)["a"], "base_color"), (1, 0, 0), atol=1e-3)


def test_bump_and_normal_maps_under_each_others_names(tmp_path):
    write(tmp_path, "a_NormalGL.png", (90, 90, 90))
    write(tmp_path, "b_normal.jpg", 90)
    materials = load(tmp_path, "a_color.png b_color.png c_color.png c_bump.png")
    assert [set(files_of(x)) - {"base_color"} for x in materials.values()] == [
        {"height"},
        {"height"},
        {"normal"},
    ]
    assert "is grey" in materials.notes["a"][-1]
    assert np.isfinite(pbrpy.render(materials["a"], size=8)).all()


def test_a_metal_in_the_specular_workflow_keeps_its_colour(tmp_path):
    for label, value in {"COL": (0, 0, 0), "REFL": (255, 188, 0), "GLOSS": 255}.items():
        write(tmp_path, f"Gold_{label}_2K_SPECULAR.png", value)
    np.testing.assert_allclose(shown(load(tmp_path)["Gold"], "F"), (1, 0.5, 0), atol=0.02)


def test_an_alpha_that_the_name_explains_is_no_opacity(tmp_path):
    write(tmp_path, "a_AlbedoAO.png", (9, 9, 9, 51))
    material = load(tmp_path)["a"]
    assert (material.opacity, material.occlusion.channel) == (1, "a")


@pytest.mark.parametrize(
    ("name", "levels", "is_opacity"),
    [
        ("wall_dif.png", range(20, 180, 20), False),
        ("wall_dif.png", [0] * 8, False),
        ("leaf_diffuse.png", [0, 0, 0, 0, 90, 200, 255, 255], True),
        ("pane_basecolor.png", range(20, 180, 20), True),
    ],
)
def test_a_diffuse_maps_alpha_is_opacity_only_as_a_cutout(name, levels, is_opacity, tmp_path):
    write(tmp_path, name, [[(200, 90, 40, alpha) for alpha in levels]] * 8)
    (material,) = load(tmp_path).values()
    assert ("opacity" in files_of(material)) == is_opacity


@pytest.mark.parametrize(
    ("hidden", "shown", "is_opacity"), [(60, 20, False), (20, 60, True), (1, 1, True)]
)
def test_an_alpha_that_hides_most_of_the_detail_is_a_mask(hidden, shown, is_opacity, rng, tmp_path):
    pixels = np.hstack([rng.integers(0, grain, (32, 16, 4)) for grain in (hidden, shown)])
    pixels[:, :16, 3], pixels[:, 16:, 3] = 0, 255
    write(tmp_path, "arm_dif.png", pixels)
    (material,) = load(tmp_path).values()
    assert ("opacity" in files_of(material)) == is_opacity


def test_a_mask_with_a_solid_alpha_gives_its_grey(tmp_path):
    write(tmp_path, "a_opacity.png", (51, 51, 60, 255))
    assert load(tmp_path, "a_color.png")["a"].opacity.channel == "r"


def test_only_scans_repeat_to_keep_their_proportions(tmp_path):
    for name in ("scan_1K_Color.png", "mesh_BaseColor.png"):
        write(tmp_path, name, np.zeros((4, 8)))
    scales = {name: material.base_color.scale for name, material in load(tmp_path).items()}
    assert scales == {"scan": (1, 2), "mesh": (1, 1)}


def test_a_damaged_map_fails_its_set_alone(tmp_path):
    write(tmp_path, "b_color.png")
    (tmp_path / "a_color.png").write_text("<html>")
    bad, good = find(tmp_path)
    with pytest.raises(ValueError, match=r"a_color\.png"):
        bad.load()
    assert good.load().base_color.size == (8, 8)


@pytest.mark.skipif(not DATA.exists(), reason="needs the shared data")
@pytest.mark.parametrize(
    ("pattern", "convention"), [("*NormalGL*", "gl"), ("*NormalDX*", "dx"), ("*nor_gl*", "gl")]
)
def test_curl_of_real_maps(tmp_path, pattern, convention):
    (tmp_path / "a_normal.jpg").write_bytes(next(DATA.rglob(pattern)).read_bytes())
    materials = load(tmp_path)
    assert f"{convention.upper()} normal map: the other way" in materials.notes["a"][-1]
