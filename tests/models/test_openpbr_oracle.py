"""OpenPBR, lobe by lobe, against its specification and against MaterialX's GLSL.

The distance between two BSDFs is the integral of |f - g| |n·l|, so it is a share of the light.
"""

import numpy as np
import pytest

import pbrpy
from pbrpy import OpenPBR
from tests import materialx
from tests.loading.materialx_files import surface, write
from tests.oracle import integrate, openpbr
from tests.oracle.integrate import THROUGH, UP

pytestmark = pytest.mark.unsanitized

TANGENT = (1, 0, 0)
COLOR = (0.9, 0.6, 0.3)
METAL = {"base_metalness": 1, "base_color": COLOR}
GLOSS = {"base_weight": 0}
BLACK = {"base_weight": 0, "specular_weight": 0}
COAT = {"coat_weight": 1, "coat_roughness": 0.2, "coat_darkening": 0}
FILM = {"thin_film_weight": 1, "thin_film_thickness": 0.3, "thin_film_ior": 2}
GLASS = {"transmission_weight": 1, "transmission_color": COLOR}
PAPER = {"subsurface_weight": 1, "subsurface_color": COLOR, "geometry_thin_walled": True}

# The inputs, and the distances allowed from the oracle and from MaterialX. The specification leaves
# the shape of multiple scattering open, which shows in metals. None stands for a difference that
# docs/openpbr.md lists.
LOBES = {
    "diffuse": ({"specular_weight": 0, "base_color": COLOR, "base_weight": 0.7}, 1e-6, None),
    "rough diffuse": ({"specular_weight": 0, "base_diffuse_roughness": 0.8}, 1e-4, None),
    "specular": (GLOSS, 0.001, 0.003),
    "weight and tint": (GLOSS | {"specular_weight": 0.4, "specular_color": COLOR}, 0.001, 0.003),
    "weight above 1": (GLOSS | {"specular_weight": 4}, 0.003, 0.005),
    "index below 1": (GLOSS | {"specular_ior": 0.75}, 0.015, 0.05),
    "glossy diffuse": ({"base_color": COLOR, "specular_color": COLOR}, 0.004, 0.015),
    "rough gloss": ({"base_color": COLOR, "specular_roughness": 0.8}, 0.004, 0.01),
    "metal": (METAL | {"specular_roughness": 0.15, "specular_color": (0.9, 0.7, 0.5)}, 0.004, 0.01),
    "dim metal": (METAL | {"specular_weight": 0.8, "base_weight": 0.9}, 0.02, 0.05),
    "bright metal": (METAL | {"specular_weight": 2}, 0.04, None),
    "rough metal": (METAL | {"specular_roughness": 0.8}, 0.05, None),
    "anisotropy": (GLOSS | {"specular_roughness_anisotropy": 0.7}, 0.002, 0.015),
    "subsurface": ({"subsurface_weight": 0.6, "subsurface_color": COLOR}, 0.004, 0.015),
    "thin subsurface": (PAPER | {"subsurface_scatter_anisotropy": 0.4}, 0.002, None),
    "glass": (GLASS | {"specular_color": COLOR}, 0.002, 0.004),
    "coat": (BLACK | COAT | {"coat_weight": 0.7, "coat_roughness_anisotropy": 0.5}, 0.001, 0.003),
    "roughening": (GLOSS | COAT | {"coat_weight": 0.6, "coat_roughness": 0.3}, 0.002, 0.01),
    "index under a coat": (GLOSS | COAT | {"coat_ior": 2.2}, 0.001, 0.003),
    "coat colour": (COAT | {"coat_color": COLOR}, 0.002, 0.04),
    "darkening": (COAT | {"coat_darkening": 1, "base_color": COLOR}, 0.002, 0.05),
    "darkened metal": (METAL | COAT | {"coat_darkening": 1}, 0.03, None),
    "fuzz": (BLACK | {"fuzz_weight": 1, "fuzz_color": COLOR}, 1e-6, 1e-4),
    "under fuzz": ({"fuzz_weight": 0.7, "fuzz_color": COLOR, "fuzz_roughness": 0.8}, 0.003, 0.01),
    "film": (GLOSS | FILM, 0.01, 0.025),
    "thick film": (GLOSS | {"thin_film_weight": 1}, 0.002, 0.006),
    "film on diffuse": (FILM | {"base_color": COLOR, "thin_film_weight": 0.7}, 0.01, None),
    "film on glass": (GLASS | FILM, 0.01, 0.025),
}


def distance(f, g, cosines=(1.0, 0.7, 0.3), side=1):
    """The greatest over some views and the channels, for f(v, l) and g(v, l)."""
    rules = (integrate.hemisphere(cos, 0.5, True, 2) for cos in cosines)
    return max(
        ((weights * l[:, 2]) @ np.abs(f(v, l * (1, 1, side)) - g(v, l * (1, 1, side)))).max()
        for v, l, weights in rules
    )


def bsdf(model):
    return lambda v, l: model.eval(UP, v, l, tangent=TANGENT)


def generated(category="open_pbr_surface", **inputs):
    return bsdf(materialx.shader(category).replace(**inputs))


def test_the_defaults_are_the_specifications():
    assert OpenPBR(**openpbr.DEFAULTS) == OpenPBR()


@pytest.mark.parametrize("name", LOBES)
def test_reflection_follows_the_specification(name):
    inputs, allowed, _ = LOBES[name]
    model = OpenPBR(**inputs)
    fuzz = bsdf(OpenPBR(**BLACK, fuzz_weight=1, fuzz_roughness=model.fuzz_roughness))
    oracle = openpbr.Surface(**inputs)
    expected = lambda v, l: oracle.reflection(v, l, fuzz=lambda l: fuzz(v, l))  # noqa: E731
    assert distance(bsdf(model), expected) < allowed


@pytest.mark.parametrize("name", [name for name in LOBES if LOBES[name][2]])
def test_reflection_is_materialxs(name):
    inputs, _, allowed = LOBES[name]
    assert distance(bsdf(OpenPBR(**inputs)), generated(**inputs)) < allowed


def test_a_film_on_a_metal_has_the_phase_of_a_conductor():
    """That of normal incidence, so the colours drift from the oracle's toward grazing views."""
    inputs = METAL | FILM | {"specular_roughness": 0.15}
    model, oracle = bsdf(OpenPBR(**inputs)), openpbr.Surface(**inputs).reflection
    assert distance(model, oracle, [1.0]) < 0.015
    assert distance(model, oracle, [0.7]) < 0.08


def without_specular(**inputs):
    """MaterialX dims the base even at an index of 1, where it reflects nothing. Undo that."""
    shader = materialx.shader("open_pbr_surface").replace(specular_weight=0)
    white = bsdf(shader.replace(base_color=1))
    return lambda v, l: shader.replace(**inputs).eval_unmasked(UP, v, l) / (np.pi * white(v, UP))


@pytest.mark.parametrize("name", ["diffuse", "rough diffuse"])
def test_diffuse_is_materialxs_until_that_clamps_the_angle_between_the_directions(name):
    inputs = LOBES[name][0]
    mine, theirs = bsdf(OpenPBR(**inputs)), without_specular(**inputs)
    within = lambda v, l: np.where((l @ v > 0)[:, None], theirs(v, l), mine(v, l))  # noqa: E731
    assert distance(mine, within) < 0.001


@pytest.mark.parametrize("side", [1, -1])
def test_thin_subsurface_is_materialxs_but_for_a_second_factor_of_its_colour(side):
    inputs = PAPER | {"specular_weight": 0, "subsurface_scatter_anisotropy": 0.1}
    theirs = without_specular(**inputs)
    assert distance(bsdf(OpenPBR(**inputs)), lambda v, l: theirs(v, l) / COLOR, side=side) < 1e-4


@pytest.mark.parametrize(
    "inputs",
    [
        {},
        {"specular_weight": 0.5, "base_metalness": 0.25, "transmission_weight": 0.5},
        {"specular_ior": 2, "transmission_depth": 1, "specular_color": COLOR},
        {"specular_roughness_anisotropy": 0.5},
    ],
)
def test_refraction_follows_the_specification(inputs):
    inputs = GLASS | {"specular_roughness": 0.2} | inputs
    model, oracle = OpenPBR(**inputs), openpbr.Surface(**inputs)
    v = np.array([0.48, 0.36, 0.8])
    through = np.append(-v[:2] / oracle.eta, -np.sqrt(1 - 0.36 / oracle.eta**2))
    l = through + np.random.default_rng(0).normal(0, 0.01, (200, 3))
    l /= np.linalg.norm(l, axis=-1, keepdims=True)
    np.testing.assert_allclose(bsdf(model)(v, l), oracle.refraction(v, l), rtol=0.005)


def test_each_channel_refracts_by_its_own_index():
    inputs = {"transmission_weight": 1, "specular_roughness": 0.1}
    model = OpenPBR(**inputs, transmission_dispersion_scale=0.5)
    v, l = np.array([0.6, 0, 0.8]), pbrpy.directions.from_spherical(np.linspace(0.39, 0.43)) * -1
    for channel, ior in enumerate(openpbr.dispersed(1.5, 40, (656.3, 587.6, 486.1))):
        expected = openpbr.Surface(**inputs, specular_ior=ior).refraction(v, l)
        np.testing.assert_allclose(bsdf(model)(v, l)[:, channel], expected[:, 0], rtol=0.005)


@pytest.mark.parametrize("cos", [1.0, 0.7, 0.3])
def test_a_thin_wall_sums_its_bounces(cos):
    inputs = GLASS | {"geometry_thin_walled": True, "specular_roughness": 0.05}
    v, l, weights = integrate.hemisphere(cos)
    sides = [(weights * l[:, 2]) @ bsdf(OpenPBR(**inputs))(v, l * side) for side in (1, THROUGH)]
    np.testing.assert_allclose(sides, openpbr.Surface(**inputs).sheet(cos), atol=0.002)


@pytest.mark.parametrize(
    ("inputs", "allowed"),
    [
        ({"base": 0.5, "base_color": COLOR, "specular": 0.5}, 0.01),
        ({"metalness": 1, "base_color": COLOR, "specular_color": (1, 0.5, 0.2)}, 0.025),
        ({"metalness": 0.5, "specular": 0.25, "base_color": COLOR}, 0.01),
        ({"transmission": 1, "specular": 0.5}, 0.001),
        ({"base": 0, "specular_anisotropy": 0.8, "specular_rotation": 0.1}, 0.001),
        ({"subsurface": 0.5, "subsurface_color": COLOR}, 0.01),
        ({"metalness": 1, "specular": 0, "coat": 1, "coat_color": COLOR}, 0.05),
    ],
)
def test_a_standard_surface_keeps_its_look(inputs, allowed, tmp_path):
    """Not at grazing angles, where the two shaders' Fresnel terms differ."""
    typed = {
        name: f"color3 {str(x)[1:-1]}" if isinstance(x, tuple) else f"float {x}"
        for name, x in inputs.items()
    }
    model = OpenPBR.load(write(tmp_path / "m.mtlx", surface(**typed)))
    assert distance(bsdf(model), generated("standard_surface", **inputs), (1.0, 0.7)) < allowed
