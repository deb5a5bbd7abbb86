"""Which files make a texture set, from their names alone."""

import numpy as np
import pytest

import pbrpy
from pbrpy.loading import find

# Each set's name, then the files of its colour, its normal map and any roughness.
FOLDERS = [
    {"wall": "wall wall_normal"},
    {"wall": "wall wall_n wall_rough", "wall_a": "wall_a wall_a_n"},
    {"rusty_metal": "rusty_metal rusty_metal_normal", "rusty": "rusty_diff rusty_nor"},
    {"metal": "metal metal_ddn", "Metal_01": "Metal_01 Metal_01_NM"},
    {"wall": "wall_2k wall_normal_2k"},
    {"wall_red": "wall_red wall_normal", "wall_tan": "wall_tan wall_normal"},
    {"Wall_01": "T_Wall_D_01 T_Wall_N_01", "Wall_02": "T_Wall_D_02 T_Wall_N_02 T_Wall_R_02"},
    {"Wall_01": "T_Wall_D_01 T_Wall_N_01", "Wall_02": "T_Wall_D_02 T_Wall_N_01"},
    {"rock_1": "rock_albedo1 rock_normal1", "rock_2": "rock_albedo2 rock_normal2"},
    {"rock": "rock_albedo rock_normal", "rock_2": "rock_albedo rock_normal_2"},
    {"cloth": "cloth_col_1_1k cloth_nor_gl_1k", "cloth_2": "cloth_col_2_1k cloth_nor_gl_1k"},
    {"Tin": "Tin_COL_VAR1_2K Tin_NRM_2K", "Tin_VAR2": "Tin_COL_VAR2_2K Tin_NRM_2K"},
    {"Hide_Red": "Hide_Red_BC Hide_NM Hide_R", "Hide_Tan": "Hide_Tan_BC Hide_NM Hide_R"},
    {"Hide_Red": "T_Hide_Red_B T_Hide_N", "Hide_Tan": "T_Hide_Tan_B T_Hide_N"},
    {"Hide_Red": "T_Hide_D_Red T_Hide_N", "Hide_Tan": "T_Hide_D_Tan T_Hide_N"},
    {"Hide": "Hide_Color Hide_Normal", "HideRed": "HideRed_Color Hide_Normal"},
    {"pawn_black": "pawn_black_base_color pawn_shared_normal pawn_shared_roughness"},
    {"arm": "arm_dif arm_showroom_ddn"},
    {"oak": "albedo_oak normal_oak roughness_oak", "ash": "albedo_ash normal_ash"},
    {"WoodFloor": "WoodFloor_albedo wood_floor_normal"},
    {"t1_2": "t1_2_color t1_2_normal", "t12": "t12_color t12_normal"},
    {"gold_14k": "gold_14k gold_14k_normal", "gold_18k": "gold_color_18k gold_normal_18k"},
    {"Rock": "T_Rock_A T_Rock_N"},
    {"id": "id_2K_LOD0_Albedo id_2K_Normal_LOD0"},
    {"a": "a_BaseColor_sRGB-Texture a_Normal_Utility-Raw a_Roughness_Linear_Rec.709_(sRGB)"},
    {"a": "a_diff a_nor a_rough", "a_metal": "a_metal_diff a_metal_nor a_metal_rough"},
    {"Tin": "Tin_COL_2K_METALNESS Tin_NRM_2K_METALNESS Tin_ROUGHNESS_2K_METALNESS"},
    {"wood": "wood_color wood_normal", "wood_2": "wood_2_color"},
    {"wood": "wood_color wood_normal wood_rough", "wood_oak": "wood_oak_color wood_oak_normal"},
]


def sets_in(folder, names):
    for name in names:
        (folder / f"{name}.png").touch()
    sets = {}
    for found in find(folder):
        files = dict(note.replace(",", ":").split(": ")[:2] for note in found.notes)
        roles = ("base_color", "normal", "roughness")
        sets[found.name] = " ".join(files[x].removesuffix(".png") for x in roles if x in files)
    return sets


@pytest.mark.parametrize("sets", FOLDERS, ids=lambda sets: next(iter(sets.values())))
def test_each_set_has_its_own_maps(tmp_path, sets):
    assert sets_in(tmp_path, " ".join(sets.values()).split()) == sets


def test_unrelated_neighbours_change_nothing(tmp_path, rng):
    pictures = ["metal", "fig", "fig_a", "robot", "robot_arm", "metal_plate", "ui_color_picker"]
    for index in range(30):
        sets = {}
        for candidate in rng.choice(FOLDERS, 5):
            starts = {name[:2].lower() for name in sets} | {"me"}
            if not starts & {name[:2].lower() for name in candidate}:
                sets |= candidate
        (folder := tmp_path / str(index)).mkdir()
        assert sets_in(folder, " ".join(sets.values()).split() + pictures) == sets


def test_a_vendors_render_is_no_colour_map(tmp_path):
    names = ["Metal032", "Metal032_1K-JPG_NormalGL", "oak", "oak_color", "oak_Preview"]
    assert sets_in(tmp_path, names) == {"Metal032": "Metal032_1K-JPG_NormalGL", "oak": "oak_color"}


@pytest.mark.parametrize("output", [".", "previews"])
def test_previews_are_no_input(tmp_path, output):
    (tmp_path / "a.csv").write_text("name,roughness\nBrick color,0.5\n")
    pbrpy.save(tmp_path / "wall_normal.png", np.full((4, 4, 3), (128, 128, 255), np.uint8))
    before = pbrpy.load_materials(tmp_path)
    pbrpy.preview_many(tmp_path, tmp_path / output, size=8, contact_sheet=True, gallery=True)
    after = pbrpy.load_materials(tmp_path)
    assert (after, after.notes, after.unused) == (before, before.notes, {})

    pbrpy.save(tmp_path / output / "Brick color.png", np.zeros((2, 2, 3), np.uint8))
    assert "Brick" in pbrpy.load_materials(tmp_path)  # The user has replaced it.
