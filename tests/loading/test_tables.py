"""Tables of parameters, as people and spreadsheets save them."""

import json
import math
import pickle
from pathlib import Path

import numpy as np
import pytest

import pbrpy
from pbrpy import Material, Texture
from pbrpy.loading import find, tables

DATABASE = Path(__file__).parents[3] / "shared" / "data" / "physicallybased"

EXPECTED = {"Gold": Material((1, 0.77, 0.31), 1, 0.25), "Café": Material("#a01010")}
PLAIN = 'name,base_color,metallic,roughness\nGold,"1, 0.77, 0.31",1,0.25\nCafé,#a01010,,\n'
GOLD = {"base_color": [1, 0.77, 0.31], "metallic": 1, "roughness": 0.25}
ENTRIES = [{"name": "Gold", **GOLD}, {"name": "Café", "base_color": "#a01010", "ior": None}]
TOML = "base_color = [1, 0.77, 0.31]\nmetallic = 1\nroughness = 0.25\n"


@pytest.fixture
def read(tmp_path):
    def read(content, suffix="csv"):
        path = tmp_path / f"table.{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(tables.find(path, tmp_path, named=True))

    return read


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        *(("csv", PLAIN.encode(code)) for code in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        ("csv", PLAIN.replace("\n", "\r")),
        ("csv", PLAIN.replace("Gold", "Gold\0\0")),
        (
            "csv",
            f"sep=,\nMaterials, by roughness,,\n\n{PLAIN}-,-,,\nTotal,,1,0.25\n# Checked in May\n",
        ),
        ("csv", "Name;Base Colour;Metalness;Roughness\nGold;1 0,77 0,31;1;0,25\nCafé;A01010;-;\n"),
        ("tsv", "name\tcolor\tmetal\troughness\nGold\t(1,0.77,0.31)\tTRUE\t25%\nCafé\t#a01010\t\t"),
        ("csv", ',color,metallic,Roughness (%)\nGold,1 .77 .31,1,25\nCafé,"rgb(160,16,16)",0,50'),
        ("json", json.dumps(ENTRIES)),
        ("json", json.dumps({"version": 3, "materials": ENTRIES}).encode("utf-16")),
        ("json", json.dumps({"Gold": GOLD, "Café": {"baseColor": "#a01010"}})),
        ("toml", f'[Gold]\n{TOML}["Café"]\ncolor = "#a01010"'.encode("utf-8-sig")),
        ("toml", f'[materials.Gold]\n{TOML}[materials."Café"]\ncolor = "#a01010"'),
        ("toml", f'[[material]]\nname="Gold"\n{TOML}[[material]]\nname="Café"\ncolor="#a01010"'),
    ],
)
def test_every_form_gives_the_same_materials(read, suffix, content):
    found = pickle.loads(pickle.dumps(read(content, suffix)))
    assert {item.name: item.load() for item in found} == EXPECTED
    assert not any(item.unsupported for item in found)


@pytest.mark.parametrize("name", ["Café crème", "Ölfarbe weiß", "木材 №5", "Дуб", "5 µm ±½ ™ →"])
def test_utf8_names_are_kept(read, name):
    assert read(f"name,ior\n{name},1\n")[0].name == name


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("R,G,B\n0.1,0.2,0.3", {"base_color": (0.1, 0.2, 0.3)}),
        ("emissive_b,emissive_g,emissive_r\n1,2,3", {"emissive": (3, 2, 1)}),
        ("anisotropy rotation (deg)\n−180", {"anisotropy_rotation": -math.pi}),
        ('iridescence_thickness\n"1,250.5 nm"', {"iridescence_thickness": 1250.5}),
        ("ior;roughness\n1,333;0,5", {"ior": 1.333}),
        ("attenuation_distance,layering\ninf,glTF", {"layering": "gltf"}),
    ],
)
def test_cells(read, content, expected):
    assert read(content)[0].load() == Material(**expected)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("red,shiny,1", "roughness must be a number, not 'shiny'"),
        ("red,1.5,1", "roughness must be from 0 to 1"),
        ("red,nan,1", "roughness must be a number"),
        ("redd,1,1", "base_color must be a colour"),
        ("255 128 0,1,1", r"write 'rgb\(255, 128, 0\)'"),
        ("red,0,5,1", "more cells than headings"),
        ("red,1", "3 of the 4 cells"),
        ('red,1,"1,250"', "could be 1250 or 1.25"),
        ("../wood.png,1,1", "root="),
        ("wood.png,1,1", "wood.png"),
    ],
)
def test_a_bad_value_names_its_row_and_the_rest_go_on(read, row, cause):
    bad, good = read(f"name,color,roughness,iridescence_thickness\n\nBad,{row}\nGood,0.8,0.5,400\n")
    with pytest.raises(ValueError, match=rf"table.csv, row 3 \('Bad'\): .*{cause}"):
        bad.load()
    assert good.load() == Material()


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        ("csv", "name,roughnes\na,1", "no parameter 'roughnes'. Did you mean 'roughness'"),
        ("json", '[{"ior": 1, "metalic": 1}]', "entry 1 .* Did you mean 'metallic'"),
        ("csv", "metallic,Metalness\n1,1", "both give metallic"),
        ("csv", "r,g,ior\n1,1,1", "all of red, green and blue"),
        ("csv", "color (sRGB)\n0.5", "without the brackets"),
        ("csv", 'name,roughness\n"a,1\nb,1', "line 2: a quote is not closed"),
        ("json", '{"a": {"ior": 1}, "a": {"ior": 2}}', "'a' appears twice"),
        ("json", '[{"roughness": 1},]', "not valid JSON.*line 1"),
        ("toml", "roughness = .5", "not valid TOML.*line 1"),
    ],
)
def test_a_faulty_table_is_reported_in_a_folder_too(tmp_path, suffix, content, cause):
    (tmp_path / f"table.{suffix}").write_text(content)
    with pytest.raises(ValueError, match=cause):
        pbrpy.load_materials(tmp_path)


def test_other_columns_are_on_record(read):
    (found,) = read("name,roughness,subsurface,notes\nSkin,0.4,1,soft")
    assert "'subsurface'" in found.unsupported[0]
    assert found.notes == ("columns not used: 'notes'",)


def test_a_cell_may_name_an_image(read, tmp_path):
    image = tmp_path / "wood.png"
    pbrpy.save(image, np.zeros((2, 2, 3), np.uint8))
    (found,) = read('color = "wood.png"\nroughness = {texture = "wood.png", channel = "g"}', "toml")
    assert found.load() == Material(Texture(image), roughness=Texture(image, channel="g"))
    assert found.files == (tmp_path / "table.toml", image)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("scan.json", '{"id": "x", "name": "Rock", "maps": [{"type": "roughness"}], "height": 2}'),
        ("files.json", '{"Diffuse": {"1k": {"jpg": {}}}, "Rough": {"1k": {"jpg": {}}}}'),
        ("manifest.json", '{"version": 1, "materials": [{"name": "a", "image": "a.png"}]}'),
        ("settings.json", "// comments\n{}"),
        ("empty.json", ""),
        ("sizes.csv", "file,width,height\na.png,1,1\n"),
        ("stock.csv", "name,color,price\nOak,brown,3\n"),
        ("binary.csv", "\0\1\2"),
        ("pyproject.toml", '[project]\nname = "x"\nversion = "1"\n'),
    ],
)
def test_what_is_no_table_is_skipped_in_a_folder_and_an_error_by_name(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert list(find(tmp_path)) == []
    if not name.startswith(("stock", "sizes", "scan")):  # By name, one parameter is enough.
        with pytest.raises(ValueError, match=name):
            pbrpy.load_materials(tmp_path / name)


@pytest.mark.skipif(not DATABASE.exists(), reason="needs the physicallybased.info files")
@pytest.mark.parametrize(("version", "count"), [(1, 86), (2, 110)])
def test_the_physically_based_database(version, count):
    loaded = {f.name: f.read() for f in find(DATABASE / f"materials-v{version}.json")}
    assert len(loaded) == count
    assert not any(item.unsupported for item in loaded.values())
    aluminum = loaded["Aluminum"].material
    assert aluminum.to_material().base_color.tolist() == [0.916, 0.923, 0.924]
    # Version 1 has only Gulbrandsen's tint, and this is the F82 one of version 2.
    tint = loaded["Chromium"].material.specular_color
    np.testing.assert_allclose(tint, (0.688, 0.728, 0.798), atol=0.08 if version == 1 else 0)
    assert loaded["Gold"].material.base_color[0] == 1
    bubble, coffee, milk = (loaded[name].material for name in ("Soap Bubble", "Coffee", "Milk"))
    assert (bubble.thin_film_thickness, bubble.geometry_thin_walled) == (0.5, True)
    assert (coffee.transmission_depth, coffee.geometry_thin_walled) == (0.1, False)
    radii = milk.subsurface_radius * milk.subsurface_radius_scale
    np.testing.assert_allclose(radii, (1.842, 1.044, 0.35))


def test_a_physically_based_liquid_keeps_its_coefficients(read):
    coefficients = {"absorption": [0.5, 1, 2], "scattering": [2, 1, 0], "anisotropy": [0.9, 0.6, 0]}
    entry = {"metalness": 0, "category": [], "references": [], "transmission": 1}
    entry |= {"transmissionDepth": 1, "volumeCoefficients": coefficients}
    colors = np.exp([-2.5, -2, -2]).tolist(), [0.9, 0.9, 0.9], "red"
    juice, odd, bad = read(json.dumps([entry | {"color": color} for color in colors]), "json")
    model = juice.load()
    depth = model.transmission_depth
    np.testing.assert_allclose(model.transmission_scatter / depth, (2, 1, 0))
    np.testing.assert_allclose(-np.log(model.transmission_color) / depth, (2.5, 2, 2))
    assert model.transmission_scatter_anisotropy == pytest.approx(0.8)
    assert not odd.load().transmission_scatter.any()
    assert "contradict" in odd.notes[0]
    with pytest.raises(ValueError, match=r"entry 3.*schema"):
        bad.load()


def test_half_a_surrogate_pair_in_a_name_is_replaced(read):
    assert read('{"name": "a\\ud800", "roughness": 1}', "json")[0].name == "a?"


@pytest.mark.parametrize(
    "content",
    [
        "Plastics,,\nname,roughness,\na,.1,\nb,.2,\n,,\nMetals,,\nname,roughness,metallic\nc,.3,1",
        "name,metallic,roughness\na,0,.1\nb,0,.2\nRoughness,Material,Metal\n.3,c,1",
        ",roughness\na,.1\nb,.2\n\nMetals\n,roughness,metallic\nc,.3,1",
        "name;ior\nname;roughness\na;0,1\nb;0,2\nTotal;0,3\nname;metal;rough\nc;1;0,3",
        'name,roughness,metal,notes\na,.1,0,"two, or\nmore lines"\nb,.2,0,12" tile\nc,.3,1,',
    ],
)
def test_each_block_has_its_own_headings(read, content):
    loaded = {found.name: found.load() for found in read(content)}
    assert loaded == {
        "a": Material(roughness=0.1),
        "b": Material(roughness=0.2),
        "c": Material(roughness=0.3, metallic=1),
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('name,roughness,notes\na,.1,"best\nb,.2,x\nc,.3,y\n', "line 2: a quote is not closed"),
        ('name,roughness,notes\na,.1,"best\nb,.2,"x"\nc,.3,y\n', "line 2: a quote is not closed"),
        ('name,roughness,notes\na,.1,x\nb,.2,"best\nc,.3,12"\n', "line 3: a quote is not closed"),
        ('name,color\n"a,#ff0000\nb",#00ff00\n', "line 2: a quote is not closed"),
        ("a,.1\nname,roughness\nb,.2\n", "row 1 .* no row of headings above it"),
        ("name,roughness,,name,metallic\na,.1,,b,1\n", "one below the other"),
        ("name,emissive\nsun,120000\n", "write 120000.0 or #120000"),
        ("emissive\n255 200 100\n", "look like sRGB levels"),
        ("emissive_r,emissive_g,emissive_b\n255,200,100\n", "look like sRGB levels"),
        ("name,emissive\nsun,1200e2\n", "a number or an sRGB colour"),
    ],
)
def test_what_is_ambiguous_is_refused(read, content, cause):
    with pytest.raises(ValueError, match=cause):
        [found.load() for found in read(content)]


def test_any_row_is_loaded_noted_or_refused(read, rng):
    forms = ["{},.1,", "{},,", "{},.2,x", '{},.3,"x', '{},.3,x"', "# {}", "{}", '"{}",.5,"x, y"']
    forms += [",,", "name,roughness,notes", "name,metallic,", "Total,.1,{}"]
    for _ in range(300):
        lines = [form.format(f"m{i}") for i, form in enumerate(rng.choice(forms, 6))]
        lines.insert(rng.integers(3), "name,roughness,notes")
        try:
            loaded = [(found.name, found.read().notes) for found in read("\n".join(lines))]
        except ValueError:
            continue
        rows = [
            line[:3].strip('",') for line in lines if line.lstrip('"')[0] == "m" and "." in line
        ]
        assert [name for name in rows if name not in str(loaded)] == [], lines


def test_odd_names_are_materials_and_skipped_rows_are_noted(read):
    rows = "Metal,red,.5\nTotal,,.1\nNone,,\nLabel,blue,\nTotal,,.6\n# In May"
    found = read(f"Paints\nname,color,roughness\n{rows}")
    assert [item.name for item in found] == ["Metal", "Total", "None", "Label"]
    assert found[0].notes == ("not used: row 1, 'Paints' (it is a title)",)
    assert [note[:15] for note in found[-1].notes] == ["not used: row 7", "not used: row 8"]


def test_materials_beside_the_materials_key_are_read(read):
    found = read("version = 1\n[materials.a]\nior = 2\n[b]\nior = 3\n[[more]]\nior = 4", "toml")
    assert {item.name: item.load().ior for item in found} == {"a": 2, "b": 3, "more 1": 4}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("emissive (linear)\n120000", {"emissive": 120000}),
        ("emissive\n120000.0", {"emissive": 120000}),
        ("emissive (hex)\n120000", {"emissive": "#120000"}),
        ("emissive,color\n001200,808080", {"emissive": "#001200", "base_color": "#808080"}),
        ("color,metallic\n1.00016 0.5 0,-0.0001", {"base_color": (1, 0.5, 0)}),
    ],
)
def test_six_digits_and_rounding(read, content, expected):
    assert read(content)[0].load() == Material(**expected)
