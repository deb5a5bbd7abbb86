"""`OpenPBR.to_material`."""

import numpy as np
import pytest

import pbrpy
from pbrpy import OpenPBR, Texture
from tests.oracle import openpbr

ORANGE = (0.8, 0.4, 0.1)
PIXELS = np.random.default_rng(0).integers(0, 256, (4, 4, 3), np.uint8)


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ({}, {"base_color": 0.8, "roughness": 0.3, "ior": 1.5, "thickness": 0, "anisotropy": 0}),
        ({"base_weight": 0.5, "base_color": ORANGE}, {"base_color": (0.4, 0.2, 0.05)}),
        ({"thin_film_thickness": 0.3}, {"iridescence_thickness": 300}),
        ({"fuzz_weight": 0.5, "fuzz_color": ORANGE}, {"sheen_color": (0.4, 0.2, 0.05)}),
        ({"specular_weight": 3}, {"specular": 1, "specular_color": 3}),
        ({"specular_ior": 0.8}, {"ior": 1.25}),
        ({"coat_weight": 1, "coat_roughness": 0.3}, {"roughness": 0.3 * 3**0.25}),
        ({"geometry_tangent": (0, 2, 0)}, {"anisotropy_rotation": np.pi / 2}),
        ({"subsurface_weight": 1, "subsurface_color": ORANGE}, {"base_color": ORANGE}),
        (
            {"transmission_weight": 1, "transmission_color": ORANGE},
            {"base_color": ORANGE, "transmission": 1, "thickness": 2, "attenuation_color": 1},
        ),
        (
            {"transmission_weight": 1, "transmission_color": ORANGE, "transmission_depth": 3},
            {"base_color": 1, "attenuation_color": ORANGE, "attenuation_distance": 3},
        ),
        ({"transmission_dispersion_scale": 0.5}, {"dispersion": 0.5}),
        (
            {"subsurface_weight": 0.5, "subsurface_color": 0.2, "geometry_thin_walled": True},
            {"diffuse_transmission": 0.25, "diffuse_transmission_color": 0.2, "base_color": 0.6},
        ),
        ({"transmission_weight": 1, "geometry_thin_walled": [0, 1]}, {"thickness": [2, 0]}),
        (
            {"emission_luminance": 500, "coat_weight": 1, "coat_color": ORANGE},
            {"emissive": ORANGE, "emissive_strength": 500},
        ),
    ],
)
def test_constants(inputs, expected):
    material = OpenPBR(**inputs).to_material()
    for name, value in expected.items():
        np.testing.assert_allclose(getattr(material, name), value, err_msg=name)


def test_anisotropy_keeps_both_widths():
    material = OpenPBR(specular_roughness=0.5, specular_roughness_anisotropy=0.75).to_material()
    alpha = material.roughness**2
    widths = alpha + (1 - alpha) * material.anisotropy**2, alpha
    np.testing.assert_allclose(widths, openpbr.alphas(0.5, 0.75).ravel())


@pytest.mark.parametrize("metalness", [0, 1])
@pytest.mark.parametrize(
    "layer", [{}, {"specular_weight": 0.5}, {"coat_weight": 1, "coat_color": (1, 0.8, 0.6)}]
)
def test_it_reflects_about_as_much(metalness, layer):
    inputs = {"base_color": ORANGE, "base_metalness": metalness, **layer}
    expected = openpbr.Surface(**inputs).albedo(np.array([0.0, 0, 1]))
    np.testing.assert_allclose(OpenPBR(**inputs).to_material().albedo(1), expected, atol=0.04)


def test_a_map_keeps_its_image():
    color, packed = Texture(PIXELS, scale=2), Texture(PIXELS, channel="g", bias=0.25, factor=0.5)
    material = OpenPBR(
        base_weight=0.5,
        base_color=color,
        base_metalness=packed.replace(channel="b"),
        specular_roughness=packed,
        thin_film_thickness=packed,
        fuzz_weight=packed,
        fuzz_color=(1, 0.5, 0),
        geometry_normal=color,
    ).to_material()
    assert material.base_color == color.replace(factor=0.5)
    assert (material.metallic, material.roughness) == (packed.replace(channel="b"), packed)
    assert material.iridescence_thickness == packed.replace(bias=250, factor=500)
    assert material.sheen_color == packed.replace(
        bias=(0.25, 0.125, 0), factor=(0.5, 0.25, 0), color_space="linear"
    )
    assert material.normal == color
    assert np.isfinite(pbrpy.render(material, size=8)).all()


def test_of_two_maps_in_a_product_the_weaker_counts_as_its_mean():
    weight = Texture([[0.4, 0.6]])
    material = OpenPBR(base_weight=weight, base_color=Texture(PIXELS)).to_material()
    assert material.base_color.source is not weight.source
    assert material.base_color.factor == pytest.approx(0.5)


def test_a_map_times_an_array_is_refused():
    with pytest.raises(ValueError, match="one by one"):
        OpenPBR(base_weight=[0.5, 1], base_color=Texture(PIXELS)).to_material()
