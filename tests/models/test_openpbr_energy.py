"""OpenPBR in the white furnaces that its specification lists, and beside Adobe's albedos."""

import csv
from pathlib import Path

import numpy as np
import pytest

from pbrpy import OpenPBR
from tests.models.openpbr_cases import UP, sampled_albedo, view

ADOBE = Path(__file__).parents[3] / "shared/data/openpbr/albedo.csv"
COUNT = 48

# A pair is a range to draw from, ends included.
ANY, INDEX = (0, 1), (1, 3)
BASES = {
    "metal": {"base_metalness": 1},
    "diffuse": {"base_diffuse_roughness": ANY},
    "high index": {"specular_ior": (3, 100), "specular_weight": (1, 2)},
    "subsurface": {"subsurface_weight": 1, "subsurface_scatter_anisotropy": (-1, 1)},
    "glass": {"transmission_weight": 1},
    "milk": {"transmission_weight": 1, "transmission_depth": ANY, "transmission_scatter": 1},
    "mix": dict.fromkeys(("base_metalness", "subsurface_weight", "transmission_weight"), ANY),
    "thin wall": {
        "geometry_thin_walled": True,
        **dict.fromkeys(
            ("base_diffuse_roughness", "subsurface_weight", "transmission_weight"), ANY
        ),
    },
}
LAYERS = {
    "bare": {},
    "anisotropy": {"specular_roughness_anisotropy": ANY},
    "coat and fuzz": {
        "coat_ior": INDEX,
        **dict.fromkeys(("coat_weight", "coat_roughness", "coat_roughness_anisotropy"), ANY),
        **dict.fromkeys(("fuzz_weight", "fuzz_roughness"), ANY),
    },
    "tilted coat": {
        "coat_weight": 1,
        "coat_roughness": ANY,
        "geometry_coat_normal": np.array([0.6, 0.3, 1]),
    },
    "film": {"thin_film_weight": 1, "thin_film_thickness": ANY, "thin_film_ior": INDEX},
}


def white(rng, inputs):
    inputs = {"specular_roughness": ANY, "specular_ior": INDEX} | inputs
    for name, value in inputs.items():
        if isinstance(value, tuple):
            inputs[name] = np.interp(rng.uniform(-0.1, 1.1, COUNT), ANY, value)
    return OpenPBR(base_color=1, subsurface_color=1, **inputs)


@pytest.mark.parametrize("layer", LAYERS)
@pytest.mark.parametrize("base", BASES)
def test_white_returns_all_the_light(base, layer, rng):
    model = white(rng, BASES[base] | LAYERS[layer])
    cosine = np.geomspace(0.05, 1, COUNT)
    if base in ("glass", "milk", "thin wall"):
        cosine[::2] *= -1
    v = view(cosine, rng.uniform(0, np.pi, COUNT)).astype(np.float32)
    bound = 0.02 if model._is_solid else 0.01
    np.testing.assert_allclose(sampled_albedo(model, v, 2**13), 1, atol=bound)


@pytest.mark.parametrize("inputs", [{"specular_ior": 1}, {"specular_weight": 0}])
@pytest.mark.parametrize("thin", [False, True])
@pytest.mark.parametrize("transmission", [0, 1])
def test_an_index_of_1_reflects_nothing(inputs, thin, transmission, rng):
    model = OpenPBR(
        base_color=0,
        specular_roughness=rng.random(500),
        transmission_weight=transmission,
        geometry_thin_walled=thin,
        **inputs,
    )
    v, l = view(rng.random((2, 500)), rng.uniform(0, 7, (2, 500)))
    assert model.eval(UP, v, l).max() < 1e-9
    assert model.replace(coat_weight=1, coat_ior=1).eval(UP, v, l).max() < 1e-9


def test_subsurface_reflects_its_colour_of_what_enters():
    color = np.array([0.67, 0.5, 0.37])
    skin = OpenPBR(subsurface_weight=1, subsurface_color=color, specular_roughness=0)
    np.testing.assert_allclose(skin.albedo(1), 0.04 + 0.96 * color, atol=1e-3)


def test_a_smooth_coat_darkens_as_the_interfaced_lambertian_does():
    # Under an index of 1.5, 59.6% of diffuse light is reflected back (Saunderson's k2).
    varnished = OpenPBR(base_color=0.5, specular_ior=1.5, coat_weight=1, coat_ior=1.5)
    expected = 0.04 + 0.96 * 0.5 * (1 - 0.596) / (1 - 0.5 * 0.596)
    np.testing.assert_allclose(varnished.albedo(1), expected, atol=1e-3)
    np.testing.assert_allclose(varnished.replace(coat_darkening=0).albedo(1), 0.52, atol=1e-3)


def adobe_departs(m):
    """Whether one of the differences that docs/openpbr.md lists is large for this material."""
    return (
        (0 < m.base_metalness < 1 and m.base_diffuse_roughness > 0.25)
        or (m.base_metalness > 0.75 and m.specular_roughness > 0.8 and not m.coat_weight)
        or (0 < m.coat_weight < 1 and m.coat_color.min() < 0.6)
        or (0 < m.coat_weight < 1 and m.specular_ior < 1.25)
    )


@pytest.mark.skipif(not ADOBE.exists(), reason="needs the shared data")
def test_albedos_match_adobes():
    rows = list(csv.DictReader(ADOBE.read_text().splitlines()))
    strict = 0
    for row in rows:
        inputs = {name: np.array(cell.split(), float).squeeze() for name, cell in row.items()}
        expected = [inputs.pop(f"albedo_{cosine}") for cosine in (1.0, 0.7, 0.3)]
        model = OpenPBR(**inputs)
        bounds = (0.03, 0.075) if model.coat_weight or model.fuzz_weight else (0.01, 0.035)
        strict += not adobe_departs(model)
        albedo = model.albedo(np.float32([1, 0.7, 0.3]))
        np.testing.assert_allclose(
            albedo, expected, atol=bounds[bool(adobe_departs(model))], err_msg=repr(model)
        )
    assert strict > 0.6 * len(rows)
