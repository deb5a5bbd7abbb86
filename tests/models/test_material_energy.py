"""The default layering in a white furnace, and what it must not do to get there."""

from functools import partial

import numpy as np
import pytest

import pbrpy
from tests.oracle import Spec, bounds, inputs, integrate, layers, material, terms
from tests.oracle.integrate import UP
from tests.oracle.material import Khronos

COSINES = (0.05, 0.08, 0.17, 0.37, 0.71, 1)
WHITE = Spec("Material", base_color=1.0)
FINE = (0, 0.03, 0.07, 0.12, 0.17, 0.23, 0.31, 0.42, 0.55, 0.68, 0.83, 0.94, 1)
COARSE = {"roughness": (0, 0.23, 0.55, 1), "metallic": (0, 1)}
FILMS = {"iridescence": [1], "iridescence_ior": (1.3, 2.2), "iridescence_thickness": (90, 250, 600)}

# The least and the most that white may return, and the parameters to cross.
FURNACES = {
    "base": (0.995, 1.005, {"roughness": FINE, "metallic": (0, 0.3, 0.7, 1)}),
    "index": (
        0.995,
        1.005,
        {"roughness": FINE[::3], "ior": (0, 1, 2.4, 100), "specular": (0.4, 1)},
    ),
    "clearcoat": (0.99, 1.01, COARSE | {"clearcoat": [1], "clearcoat_roughness": FINE[::2]}),
    "sheen": (0.99, 1.01, {"metallic": (0, 1), "sheen_color": (0.5, 1), "sheen_roughness": FINE}),
    "coat on sheen": (
        0.99,
        1.01,
        COARSE | {"clearcoat": [0.7], "sheen_color": [1], "sheen_roughness": (0.12, 0.6)},
    ),
    "transmission": (
        0.98,
        1.02,
        {"roughness": FINE[::2], "metallic": (0, 0.5), "transmission": (0.5, 1), "ior": (1.5, 3)},
    ),
    "anisotropy": (0.98, 1.02, COARSE | {"anisotropy": (0.3, 0.65, 1)}),
    "iridescence": (0.98, 1.02, COARSE | FILMS),
    "everything": (
        0.98,
        1.02,
        COARSE
        | {name: [0.8] for name in ("clearcoat", "anisotropy", "iridescence", "transmission")}
        | {"sheen_color": [0.5], "sheen_roughness": [0.3]},
    ),
}


def views_of(spec, cosines=COSINES):
    """(cosines, azimuth), with more azimuths if the material is anisotropic."""
    more = [(cosines[::2], 0.4), (cosines[::2], np.pi / 2)]
    return [(cosines, 0.0), *(more if "anisotropy" in spec.arguments else [])]


def furnace(spec, evaluate, cosines=COSINES):
    """(materials, views, 3): eval integrated over the sphere."""
    rule = {
        "sides": (1, -1) if "transmission" in spec.arguments else (1,),
        "anisotropic": "anisotropy" in spec.arguments,
        "order": 3,
    }
    return np.concatenate(
        [
            integrate.albedos(evaluate, cos, azimuth=azimuth, **rule)
            for cos, azimuth in views_of(spec, cosines)
        ],
        axis=-2,
    )


def assert_between(albedo, least, most, spec):
    middle = np.full(albedo.shape, (least + most) / 2)
    bounds.assert_within(albedo, middle, (most - least) / 2, **spec.arguments)


@pytest.mark.parametrize("name", FURNACES)
def test_white_furnace(name):
    least, most, choices = FURNACES[name]
    spec = inputs.combinations(WHITE, **choices)
    model = spec.build()
    assert_between(furnace(spec, model.eval), least, most, spec)
    assert_between(model.albedo(COSINES), least, most, spec)


@pytest.mark.parametrize("name", ["base", "coat on sheen", "transmission"])
def test_white_furnace_on_each_engine(main_engine, name):
    least, most, choices = FURNACES[name]
    spec = inputs.combinations(
        WHITE, **{key: values[1::3] or values for key, values in choices.items()}
    )
    albedo = furnace(spec, partial(main_engine.eval, spec.build()), (0.05, 0.6))
    assert_between(albedo, least, most, spec)


def test_any_film_keeps_white_white(rng):
    names = ["metallic", "roughness", "anisotropy", "iridescence_ior", "iridescence_thickness"]
    spec = WHITE.replace(iridescence=1, **material.random_arguments(rng, names, 1000))
    cosines, azimuths = np.float32([rng.uniform(0.05, 1, 1000), rng.uniform(0, 7, 1000)])
    assert_between(spec.build().albedo(cosines, azimuth=azimuths), 0.98, 1.02, spec)


@pytest.mark.parametrize("roughness", [0.1, 0.5, 1])
@pytest.mark.parametrize(("ior", "thickness"), [(1.3, 400), (2.2, 250)])
def test_a_film_passes_on_what_it_does_not_reflect(roughness, ior, thickness):
    film = {"iridescence": 1, "iridescence_ior": ior, "iridescence_thickness": thickness}
    black = Khronos(base_color=0.0, roughness=roughness, **film)
    color, cosines = np.array([0.8, 0.4, 0.1]), (0.1, 0.5, 1)
    reflected = integrate.albedos(black.eval, cosines, order=3)
    actual = pbrpy.Material(color, 0, roughness, **film).albedo(cosines)
    # Light that bounces twice adds to the reflection, by up to 0.02.
    np.testing.assert_allclose(actual, reflected + color * (1 - reflected), atol=0.03)


def test_no_colour_gains_energy(rng):
    names = set(material.LAYERS["everything"]) - {"anisotropy_rotation"}
    arguments = material.random_arguments(rng, [*material.BASE, *sorted(names)], 80)
    spec = Spec("Material", **{name: values[:, None] for name, values in arguments.items()})
    # Whatever lies beneath it, the coat reflects its own share.
    alpha, cosines = terms.alpha_of(arguments["clearcoat_roughness"]), (0.05, 0.3, 1)
    coat = arguments["clearcoat"][:, None, None] * ggx_albedo(cosines, alpha[:, None, None], 0.04)
    assert_between(spec.build().albedo(cosines, azimuth=0.7), 0.99 * coat, 1.02, spec)


def test_the_base_is_reciprocal(main_engine, rng):
    names = [n for n in material.LAYERS["everything"] if not n.startswith(("sheen", "clearcoat"))]
    arguments = material.random_arguments(rng, [*material.BASE, *names], 3000)
    model, alpha = (
        pbrpy.Material(**arguments | {"anisotropy_rotation": 0}),
        terms.alpha_of(arguments["roughness"]),
    )
    n, v, l, tangent = main_engine.cast(*material.random_directions(rng, alpha))
    f = main_engine.eval(model, n, v, l, tangent=tangent)
    facing_l = n * np.sign(np.vecdot(n, l))[:, None]
    assert (f[np.vecdot(n, l) < 0] > 0).mean() > 0.3
    allowed = (
        2
        * bounds.relative(alpha[:, None], main_engine.dtype)
        * (f + 0.1 * f.max(-1, keepdims=True) + 0.01)
    )
    bounds.assert_within(main_engine.eval(model, facing_l, l, v, tangent=tangent), f, allowed)


@pytest.mark.parametrize("clearcoat", [0, 1])
@pytest.mark.parametrize(("roughness", "lowest"), [(0, 0.05), (0.03, 0.2), (0.06, 0.4)])
def test_a_smooth_metal_gains_no_haze(main_engine, rng, roughness, lowest, clearcoat):
    # Below the `lowest` cosine, light really does scatter twice.
    spec = Khronos(base_color=(1, 0.75, 0.25), metallic=1, roughness=roughness, clearcoat=clearcoat)
    v, l = (
        inputs.from_polar(rng.uniform(lowest, 1, 2000), rng.uniform(0, 7, 2000)) for _ in range(2)
    )
    f = main_engine.eval(spec.build().replace(layering="balanced"), UP, v, l)
    # As a diffuse albedo, 1e-4 is a third of the first 8-bit level.
    assert np.pi * np.max(f - 1.02 * spec.eval(UP, v, l)) < 1e-4
    under_coat = 1 - clearcoat * terms.f_schlick(v[:, 2:], 0.04)
    assert (f > 0.98 * under_coat * spec.replace(clearcoat=0).eval(UP, v, l)).all()


@pytest.mark.parametrize("clearcoat", [0, 1])
@pytest.mark.parametrize("roughness", [0, 0.1, 0.2])
def test_a_polished_metal_keeps_its_khronos_colour(roughness, clearcoat):
    spec = Khronos(base_color=(1, 0.6, 0.05), metallic=1, roughness=roughness, clearcoat=clearcoat)
    model, expected = (
        spec.build().replace(layering="balanced"),
        integrate.albedo(spec.eval, 1, order=3),
    )
    np.testing.assert_allclose(integrate.albedo(model.eval, 1), expected, rtol=0.02)
    np.testing.assert_allclose(model.albedo(1), expected, rtol=0.02)


def ggx_albedo(cosines, alpha, f0):
    """The albedo of one bounce under Schlick's Fresnel, for each f0."""

    def lobe(n, v, l):
        vh = np.linalg.norm(v + l, axis=-1, keepdims=True) / 2
        return layers.ggx(v, l, alpha, alpha) * terms.f_schlick(vh, np.asarray(f0))

    return integrate.albedos(lobe, cosines, order=3)


@pytest.mark.parametrize("roughness", [0.3, 0.65, 1])
def test_the_base_is_kulla_and_contys(main_engine, roughness):
    color, alpha = np.array([0.9, 0.5, 0.1]), np.array([roughness**2])
    cosines, weights = integrate.gauss([0, 0.3, 1], 4)
    white, plastic = ggx_albedo(cosines, alpha, (1, 0.04)).T

    def mean(albedo):
        return 2 * (cosines * weights) @ albedo

    def escaping(f0):
        average = f0 + (1 - f0) / 21
        return average**2 * mean(white) / (1 - average * (1 - mean(white)))

    def filling(albedo):
        return np.outer(1 - albedo, 1 - albedo)[1:, 1:, None] / (np.pi * (1 - mean(albedo)))

    diffuse = color * filling(plastic + escaping(0.04) * (1 - white))
    v, l = inputs.from_polar(cosines[1:, None], 0.0), inputs.from_polar(cosines[1:], 1.0)
    for metallic, added in enumerate(
        [diffuse + escaping(0.04) * filling(white), escaping(color) * filling(white)]
    ):
        once = Spec(base_color=color, metallic=metallic, roughness=roughness, diffuse=None)
        f = main_engine.eval(pbrpy.Material(color, metallic, roughness), UP, v, l)
        np.testing.assert_allclose(f - once.eval(UP, v, l), added, rtol=0.02, atol=2e-4)


@pytest.mark.parametrize("cos", [0.05, 0.3, 1])
def test_layers_pass_down_what_they_do_not_reflect(main_engine, rng, cos):
    v, l = (
        inputs.from_polar(cos, 0.0),
        inputs.from_polar(rng.uniform(0.05, 1, 500), rng.uniform(0, 7, 500)),
    )
    bare, color, alpha = material.example("plain"), np.array([1, 0.5, 0]), np.array([0.0625])
    base = bare.build().eval(UP, v, l)

    sheen = integrate.albedo(lambda n, v, l: layers.sheen(v, l, alpha), cos)
    fuzzy = color * layers.sheen(v, l, alpha) / max(sheen, 1) + (1 - min(sheen, 1)) * base
    coat = Spec(base_color=0.04, metallic=1, roughness=0.25).eval(UP, v, l)
    expected = 0.75 * coat + (1 - 0.75 * ggx_albedo([cos], alpha, 0.04)) * fuzzy

    layered = bare.replace(sheen_color=color, sheen_roughness=0.25, **material.LAYERS["clearcoat"])
    f = main_engine.eval(layered.build(), UP, v, l)
    bounds.assert_within(f, expected, 0.005 * (expected + base))
