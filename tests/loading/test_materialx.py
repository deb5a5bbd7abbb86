"""MaterialX files. Expected values are worked from the specifications."""

import math
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest

import pbrpy
from pbrpy import Material, OpenPBR, Texture
from pbrpy.loading import find
from tests.loading.materialx_files import image, node, surface, write
from tests.oracle import openpbr

EXAMPLES = Path(__file__).parents[3] / "shared" / "data" / "mtlx"


@pytest.fixture
def png(tmp_path):
    pbrpy.save(tmp_path / "map.png", np.full((2, 2, 3), (100, 150, 250), np.uint8))
    return tmp_path / "map.png"


@pytest.fixture
def read(tmp_path, png):
    def read(*parts, **options):
        (found,) = find(write(tmp_path / "m.mtlx", *parts, **options))
        return pickle.loads(pickle.dumps(found)).read()

    return read


@pytest.mark.parametrize(
    ("shader", "expected"),
    [
        (surface(), {"base_color": 0.8, "specular_roughness": 0.2, "emission_luminance": 0}),
        (surface("gltf_pbr", alpha="float 0.2"), {"metallic": 1, "roughness": 1, "opacity": 1}),
        (surface("gltf_pbr", dispersion="float 0.5"), {"dispersion": 0.5}),
        (surface("gltf_pbr", occlusion="float 0"), {"occlusion": 1}),
        (surface("UsdPreviewSurface"), {"base_color": 0.18, "clearcoat_roughness": 0.01}),
        (
            surface(base="float 0.5", thin_film_thickness="float 9"),
            {"base_weight": 0.5, "thin_film_weight": 1, "thin_film_thickness": 0.009},
        ),
        (
            surface(transmission="float 1", transmission_dispersion="float 55"),
            {"transmission_dispersion_scale": 1, "transmission_dispersion_abbe_number": 55},
        ),
        (
            surface(transmission="float 1", specular="float 0.5"),
            {"specular_weight": 1, "specular_color": 0.5, "specular_ior": 1.5},
        ),
        (
            surface(metalness="float 0.5", specular="float 0.25"),
            {"specular_weight": 1, "specular_ior": 1.1 / 0.9},
        ),
        (
            surface(subsurface="float 1", subsurface_radius="color3 4, 2, 1"),
            {"subsurface_radius": 4, "subsurface_radius_scale": (1, 0.5, 0.25)},
        ),
        (
            surface("open_pbr_surface", subsurface_radius_scale="color3 0.5, 0.5, 1"),
            {"subsurface_radius": 1, "subsurface_radius_scale": (0.5, 0.5, 1)},
        ),
        (
            surface("open_pbr_surface", coat_ior="float -5", geometry_normal="vector3 0, 0, 0"),
            {"coat_weight": 0},
        ),
        (
            surface("gltf_pbr", alpha="float 0.2", alpha_mode="integer 1"),
            {"opacity": 0.2, "opacity_cutoff": 0.5},
        ),
        (
            surface(
                "UsdPreviewSurface",
                useSpecularWorkflow="integer 1",
                specularColor="color3 0.08, 0.04, 0.02",
                metallic="float 1",
            ),
            {"specular_color": (2, 1, 0.5), "metallic": 0},
        ),
        (
            surface(sheen="float 1", sheen_roughness="float 0.25", metalness="float 0.75"),
            {"fuzz_roughness": 0.25**0.4, "fuzz_weight": 0.25},
        ),
        (surface("gltf_pbr", sheen_roughness="float 0.25"), {"sheen_roughness": 0.25}),
        (
            surface(coat="float 1", coat_color="color3 1, 0.5, 0", metalness="float 1"),
            {"base_color": 0.8, "coat_color": (1, 0.5, 0), "coat_ior": 1.5, "coat_darkening": 0},
        ),
        (surface(base="float 1", base_color="color3 1.00016, 0, 0"), {"base_color": (1, 0, 0)}),
        (surface("gltf_pbr", attenuation_distance="float -1"), {"attenuation_distance": np.inf}),
        (surface("gltf_pbr", thickness='float 5|unit="centimeter"'), {"thickness": 0.05}),
        (
            surface("UsdPreviewSurface", opacity="float 0.5", diffuseColor="color3 0.2"),
            {"opacity": 1, "base_color": 0.1 + 0.5, "transmission": 0.5 / 0.6},
        ),
        (
            surface("disney_principled", specular="float 1", clearcoat="float 0.5"),
            {"specular_ior": (1 + 0.08**0.5) / (1 - 0.08**0.5), "coat_weight": 0.5},
        ),
        (
            surface("disney_principled", sheen="float 1", baseColor="color3 1, 0, 0"),
            {"fuzz_weight": 1, "fuzz_color": (1, 0.5, 0.5), "specular_roughness": 0.5},
        ),
        (
            surface("disney_principled", specTrans="float 1", ior="float 1.3"),
            {"transmission_weight": 1, "transmission_color": 0.16, "specular_ior": 1.3},
        ),
        (
            surface("surface_unlit", emission="float 2", emission_color="color3 1, 0.5, 0"),
            {"emissive": (2, 1, 0), "base_color": 0, "specular": 0},
        ),
        (surface(coat_IOR="float 2", subsurface_scale="float 3"), {"coat_weight": 0}),
    ],
)
def test_constants(read, shader, expected):
    material, _, unsupported = read(shader)
    assert unsupported == ()
    for name, value in expected.items():
        np.testing.assert_allclose(getattr(material, name), value, err_msg=name)


def test_anisotropy_keeps_both_widths(read):
    material = read(surface(specular_roughness="float 0.5", specular_anisotropy="float 0.75"))[0]
    widths = openpbr.alphas(material.specular_roughness, material.specular_roughness_anisotropy)
    assert widths.ravel() == pytest.approx((0.5, 0.125))


def test_a_rotation_turns_the_tangent_clockwise(read):
    stretched = {"specular_anisotropy": "float 0.5"}
    turned = read(surface(specular_rotation="float 0.25", **stretched)).material
    np.testing.assert_allclose(turned.geometry_tangent, (0, -1, 0), atol=1e-12)
    mapped = read(image("i", "float"), surface(specular_rotation="float @i", **stretched)).material
    angle = -math.tau * 100 / 255
    decoded = 2 * mapped.geometry_tangent.source[0, 0] - 1
    np.testing.assert_allclose(decoded, (math.cos(angle), math.sin(angle), 0), atol=1e-6)
    by_nodes = read(
        node("tangent", "t", "vector3"),
        node("normal", "n", "vector3"),
        node("rotate3d", "r", "vector3", in_="vector3 @t", axis="vector3 @n", amount="float 90"),
        node("normalize", "u", "vector3", in_="vector3 @r"),
        surface(tangent="vector3 @u", normal="vector3 @n", **stretched),
    ).material
    np.testing.assert_allclose(by_nodes.geometry_tangent, (0, -1, 0), atol=1e-12)
    assert by_nodes.geometry_normal is None


def test_a_layer_that_is_off_costs_nothing(read):
    loaded = read(
        image("gone", "float", file="gone.png"),
        node("noise2d", "n", "color3"),
        surface("open_pbr_surface", coat_roughness="float @gone", fuzz_color="color3 @n"),
    )
    assert (loaded.material, loaded.unsupported) == (OpenPBR(), ())


@pytest.mark.parametrize(
    ("space", "given", "linear"),
    [
        ("srgb_texture", "0.5, 0.02, 1", (0.21404, 0.02 / 12.92, 1)),
        ("g22_rec709", "0.5, 0, 1", (0.5**2.2, 0, 1)),
        ("acescg", "0.61310, 0.07019, 0.02062", (1, 0, 0)),
    ],
)
def test_colour_spaces(read, space, given, linear):
    material, _, unsupported = read(surface(base_color=f'color3 {given}|colorspace="{space}"'))
    np.testing.assert_allclose(material.base_color, linear, atol=1e-4)
    assert unsupported == ()


def test_a_colour_outside_rec709_is_clipped_with_a_note(read):
    loaded = read(surface("open_pbr_surface", base_color='color3 1, 0, 0|colorspace="acescg"'))
    assert (*loaded.material.base_color, *loaded.unsupported) == (1, 0, 0)
    assert "clipped" in loaded.notes[0]
    assert read(surface("open_pbr_surface", base_color="color3 1.7, 0, 0")).unsupported


def test_images(read, png):
    material, _, unsupported = read(
        image("color", "color3", 'colorspace="srgb_texture"', uaddressmode="string mirror"),
        image("data", "vector3", 'colorspace="srgb_texture"'),
        node("extract", "green", "float", in_="vector3 @data", index="integer 1"),
        node("invert", "rough", "float", in_="float @green"),
        node("normalmap", "bumps", "vector3", in_="vector3 @data", scale="float 0.5"),
        surface(
            base="float 0.5",
            base_color="color3 @color",
            specular_roughness="float @rough",
            normal="vector3 @bumps",
        ),
    )
    data = Texture(png, color_space="linear")
    assert unsupported == ()
    assert material.base_color == Texture(png, color_space="srgb", wrap=("mirror", "repeat"))
    assert material.to_material().base_color == material.base_color.replace(factor=0.5)
    assert material.specular_roughness == data.replace(channel="g", factor=-1, bias=1)
    assert material.geometry_normal == data.replace(factor=0.5)
    assert np.isfinite(pbrpy.render(material, size=8)).all()


def shown(material, output):
    return pbrpy.render(material, size=9, output=output, backend="cpu")[4, 4, :3]


@pytest.mark.parametrize("space", ["acescg", "g22_rec709", "srgb_displayp3", "adobergb"])
def test_an_image_is_converted_as_a_constant_is(read, space):
    attribute = f'colorspace="{space}"'
    mapped = read(image("i", "color3", attribute), surface(base_color="color3 @i"))
    color = ", ".join(str(level / 255) for level in (100, 150, 250))
    plain = read(surface(base_color=f"color3 {color}|{attribute}")).material
    np.testing.assert_allclose(shown(mapped.material, "base_color"), plain.base_color, atol=1e-3)
    assert mapped.unsupported == ()


def test_a_map_of_sheen_roughness_holds_alpha(read):
    material = read(image("i", "float"), surface(sheen="float 1", sheen_roughness="float @i"))[0]
    np.testing.assert_allclose(material.fuzz_roughness.source, (100 / 255) ** 0.4, rtol=1e-6)


def test_a_bad_map_costs_only_its_own_value(read, tmp_path):
    pbrpy.save(tmp_path / "grey.png", np.full((2, 2, 3), 90, np.uint8))
    material, notes, unsupported = read(
        image("color", "color3", file="MAP.PNG"),
        image("grey", "vector3", file="grey.png"),
        node("normalmap", "bumps", "vector3", in_="vector3 @grey"),
        node("multiply", "bright", "color3", in1="color3 @color", in2="float 1.2"),
        surface(base_color="color3 @bright", normal="vector3 @bumps"),
    )
    expected = (1.2 * 100 / 255, 1.2 * 150 / 255, 1)
    np.testing.assert_allclose(shown(material, "base_color"), expected, atol=1e-3)
    assert (material.geometry_normal, len(notes), unsupported) == (None, 2, ())


def test_usd_and_gltf_image_nodes(read, png):
    usd = {"scale": "color4 2, -2, 2, 1", "bias": "color4 -1, 1, -1, 0"}
    material, _, unsupported = read(
        node("UsdUVTexture", "t", "multioutput", file="filename map.png", **usd),
        node("gltf_colorimage", "c", "multioutput", file="filename map.png"),
        surface(
            "UsdPreviewSurface",
            normal='vector3 @t|output="rgb"',
            diffuseColor='color3 @c|output="outcolor"',
            opacity='float @c|output="outa"',
        ),
    )
    assert unsupported == ()
    assert material.normal == Texture(png, color_space="linear", convention="dx")
    assert (material.base_color, material.opacity) == (Texture(png, color_space="linear"), 1)


def test_placement_reads_the_same_texel(read):
    place = {"scale": "vector2 2, -4", "rotate": "float 30", "offset": "vector2 0.1, 0.2"}
    texture = read(
        node("texcoord", "uv", "vector2"),
        node("place2d", "p", "vector2", texcoord="vector2 @uv", **place),
        image("i", "color3", texcoord="vector2 @p"),
        surface(base_color="color3 @i"),
    ).material.base_color
    cos, sin = math.cos(math.pi / 6), 0.5
    for u, v in [(0, 0), (1, 0), (0.3, 0.8)]:
        s, t = cos * u / 2 + sin * v / -4 - 0.1, -sin * u / 2 + cos * v / -4 - 0.2
        np.testing.assert_allclose(texture.uv_transform @ (u, 1 - v, 1), (s, 1 - t), atol=1e-6)


def test_a_graph_interface_in_an_older_version(read, png):
    material = read(
        '<nodegraph name="G"><input name="f" type="filename" value="map.png"/>'
        '<tiledimage name="i" type="float"><input name="file" type="filename" interfacename="f"/>'
        '<input name="uvtiling" type="vector2" value="3, 3"/></tiledimage>'
        '<output name="out" type="float" nodename="i"/></nodegraph>'
        '<standard_surface name="S" type="surfaceshader">'
        '<input name="metalness" type="float" nodegraph="G" output="out"/></standard_surface>',
        version="1.38",
    ).material
    expected = Texture(png, channel="r", color_space="linear", scale=3, offset=(0, -2))
    assert material.base_metalness == expected


@pytest.mark.parametrize(
    ("parts", "named"),
    [
        ([surface(transmission="float 1", transmission_extra_roughness="float 1")], "extra_rough"),
        ([surface(normal="vector3 0, 1, 0")], "normal: a constant direction in world space"),
        ([node("viewdirection", "v", "vector3"), surface(base_color="vector3 @v")], "the view's"),
        ([surface(metalnes="float 1")], "Did you mean 'metalness'"),
        ([surface(metalness="float 2")], "base_metalness of 2, clipped"),
        ([surface(base_color='color3 1, 0, 0|colorspace="odd"')], "'odd'"),
        ([node("acme", "n", "float"), surface(base="float @n")], "nodedef for node 'n'"),
        ([image("i", "color3", 'colorspace="odd"'), surface(base_color="color3 @i")], "odd"),
        ([surface(metalness="float nan")], "metalness: a value that is not a number"),
        ([image("i", "float"), surface(sheen="float @i", metalness="float @i")], "two images"),
    ],
)
def test_what_cannot_be_represented_is_named(read, parts, named):
    (unsupported,) = read(*parts).unsupported
    assert named in unsupported


def test_displacement_is_reported_and_its_image_is_no_texture_set(tmp_path, png):
    height = png.rename(tmp_path / "rock_height.png")
    links = {"surfaceshader": "surfaceshader @S", "displacementshader": "displacementshader @d"}
    write(
        tmp_path / "m.mtlx",
        surface(),
        image("i", "float", file=height.name),
        node("displacement", "d", "displacementshader", displacement="float @i"),
        node("surfacematerial", "Rock", "material", **links),
    )
    (found,) = find(tmp_path)
    assert (found.name, found.files[1:]) == ("Rock", (height,))
    assert "displacement" in found.unsupported[0]


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        (["<a"], "not valid MaterialX"),
        ([surface(base="float much")], "'S/base' must be a float, not 'much'"),
        ([surface(base="float @gone")], "'gone', which is missing"),
        ([node("dot", "a", "float", in_="float @a"), surface(base="float @a")], "cycle"),
        ([surface("simple_hair")], "is a simple_hair node"),
        ([image("i", "float", file="gone.png"), surface(base="float @i")], "gone.png"),
        ([image("i", "float", file="../map.png"), surface(base="float @i")], "root="),
    ],
)
def test_a_bad_file_gives_its_cause(read, parts, cause):
    with pytest.raises(ValueError, match=cause):
        read(*parts)


@pytest.mark.parametrize(
    ("category", "inputs", "cause"),
    [
        ("extract", {"in_": "color3 1", "index": "integer -1"}, "'index' at -1, outside 0 to 2"),
        ("switch", {"which": "float inf"}, "'which' at inf, outside 0 to 9"),
        ("add", {"in1": "color3 1", "in2": "vector2 1"}, "between 2 components and 3"),
        ("rotate2d", {"in_": "color3 1", "amount": "float 1"}, "3 components where 2 are needed"),
    ],
)
def test_a_node_that_makes_no_sense_is_reported(read, category, inputs, cause):
    loaded = read(node(category, "n", "float", **inputs), surface(metalness="float @n"))
    assert loaded.material.base_metalness == 0
    assert cause in loaded.unsupported[0]


def test_a_newer_version_is_refused(read):
    with pytest.raises(ValueError, match=r"MaterialX 9\.1"):
        read(surface(), version="9.1")


def test_includes_obey_root_and_keep_their_own_folder(tmp_path, png):
    part = write(tmp_path / "part.mtlx", '<xi:include href="a/m.mtlx"/>', image("i", "color3"))
    path = write(
        tmp_path / "a" / "m.mtlx",
        '<xi:include href="../part.mtlx"/>',
        surface(base_color="color3 @i"),
    )
    with pytest.raises(ValueError, match="root="):
        pbrpy.load_materials(path)
    (found,) = find(path, root=tmp_path)
    assert found.files == (path, part, png)
    assert found.load().base_color == Texture(png, color_space="linear")


def test_a_missing_library_is_named(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "MaterialX", None)
    with pytest.raises(ValueError, match=r"pip install 'pbrpy\[materialx\]'"):
        read(surface())


@pytest.mark.skipif(not EXAMPLES.exists(), reason="needs the MaterialX project's examples")
def test_the_examples_of_the_materialx_project():
    loaded = {found.source.stem: found.read() for found in find(EXAMPLES)}
    assert len(loaded) == len(list(EXAMPLES.rglob("*.mtlx")))
    for name, (material, _, unsupported) in loaded.items():
        is_gltf = name.startswith(("gltf", "usd"))
        assert isinstance(material, Material if is_gltf else OpenPBR)
        assert np.isfinite(pbrpy.render(material, size=8)).all()
        assert not unsupported
