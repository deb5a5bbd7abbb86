"""OpenPBR's inputs, its media, and the tools that take it as they take any model."""

import pickle

import numpy as np
import pytest

import pbrpy
from pbrpy import OpenPBR, Texture
from pbrpy.notebook.explorer.specs import specs_of
from tests.models.openpbr_cases import LOBES, UP, example, view

V = view(0.6, 0.4)


def directions(rng, count):
    return pbrpy.directions.normalize(rng.standard_normal((count, 3)))


def numeric_inputs():
    return [
        name
        for name, value in OpenPBR().parameters.items()
        if type(value) not in (bool, type(None))
    ]


def test_it_reads_back_and_pickles():
    model = example("leaf", geometry_tangent=(0, 1, 0))
    assert len(model.parameters) == 41
    assert model.geometry_thin_walled is True
    assert model.geometry_normal is None
    assert repr(OpenPBR(coat_weight=1)) == "OpenPBR(coat_weight=1.0)"
    assert OpenPBR(**model.parameters) == pickle.loads(pickle.dumps(model)) == model


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("specular_ior", 0, "specular_ior must be from"),
        ("coat_color", (1, 1), "last axis"),
        ("subsurface_scatter_anisotropy", -1.1, "from -1 to 1"),
        ("fuzz_weight", np.nan, "fuzz_weight"),
        ("geometry_thin_walled", 0.5, "True, False"),
        ("geometry_thin_walled", "false", "True, False"),
        ("geometry_normal", (0, 0, -1), "z must be above 0"),
        ("geometry_normal", 1, r"\(\.\.\., 3\)"),
        ("geometry_coat_tangent", (0, 0, 1), "cannot both be 0"),
        ("geometry_tangent", (np.inf, 0, 0), "geometry_tangent"),
    ],
)
def test_a_bad_input_is_named(name, value, message):
    with pytest.raises(ValueError, match=message):
        OpenPBR(**{name: value})


def test_a_stack_gives_what_its_members_give_alone(rng):
    """A stack compiles in every layer that any member has, and that must change none of them."""
    defaults = {"geometry_tangent": (1, 0, 0), "geometry_coat_normal": UP}
    members = [OpenPBR(**defaults | inputs) for inputs in LOBES.values()]
    names = [name for name, value in members[0].parameters.items() if value is not None]
    stack = OpenPBR(**{name: np.array([getattr(m, name) for m in members]) for name in names})
    v, l = (directions(rng, 300)[:, None] for _ in range(2))
    for method in ("eval", "pdf"):
        together = getattr(stack, method)(UP, v, l)
        for index, (name, member) in enumerate(zip(LOBES, members, strict=True)):
            alone = getattr(member, method)(UP, v[:, 0], l[:, 0])
            np.testing.assert_allclose(together[:, index], alone, 1e-6, 1e-9, err_msg=name)


def test_every_corner_of_the_inputs_is_finite(rng, cpu_engine):
    count = 20_000
    inputs = {"geometry_thin_walled": rng.random(count) < 0.3}
    for field in OpenPBR()._variable_fields():
        usual = np.clip(getattr(OpenPBR(), field.name), 0.3, None).flat[0]
        shape = (count, 3) if field.width > 1 else count
        inputs[field.name] = rng.choice([field.low, usual, 1.0, field.high], shape)
    model = OpenPBR(**inputs)
    v, l = (directions(rng, count) for _ in range(2))
    v[::3, 2] *= 1e-7
    l[::4, 2] *= 1e-7
    l[::5] = v[::5] * (-1, -1, 1)
    l[::7] = -v[::7]
    v, l, u = (x.astype(cpu_engine.dtype) for x in (v, l, rng.random((count, 3))))
    drawn = model.sample(UP, v, u)
    for values in (model.eval(UP, v, l), model.pdf(UP, v, l), drawn.pdf, drawn.weight):
        assert np.isfinite(values).all()
        assert values.min() >= 0


def test_only_glass_and_thin_walls_have_a_back(rng):
    l = directions(rng, 200)
    assert not example("coat").eval(UP, -V, l).any()
    assert example("glass").eval(UP, -V, l).any()
    leaf = example("leaf", coat_weight=1, coat_color=0.5, fuzz_weight=1, transmission_weight=0.5)
    np.testing.assert_allclose(leaf.eval(UP, -V, -l), leaf.eval(UP, V, l), 1e-9)


@pytest.mark.parametrize("coat", [0, 1])
def test_glass_follows_snells_law_and_its_abbe_number(coat):
    glass = OpenPBR(
        transmission_weight=1,
        specular_roughness=0,
        specular_ior=1.8,
        transmission_dispersion_scale=0.5,
        transmission_dispersion_abbe_number=12,
        coat_weight=coat,
    )
    drawn = glass.sample(UP, (0.8, 0, 0.6), pbrpy.directions.sobol(4096))
    through = drawn.l[:, 2] < 0
    channel = drawn.weight[through].argmax(-1)
    red, green, blue = (0.8 / np.median(-drawn.l[through, 0][channel == k]) for k in range(3))
    assert green == pytest.approx(1.8, abs=1e-3)
    assert (green - 1) / (blue - red) == pytest.approx(24, rel=0.01)


def test_a_smooth_window_sums_its_inner_bounces():
    window = example("window", specular_roughness=0)
    drawn = window.sample(UP, UP, pbrpy.directions.sobol(4096))
    face, left = 0.04, np.array([0.9, 0.6, 0.3])
    passed = sum((1 - face) ** 2 * left * (face * left) ** (2 * k) for k in range(9))
    sides = [(drawn.weight * (sign * drawn.l[:, 2:] > 0)).mean(0) for sign in (1, -1)]
    np.testing.assert_allclose(sides, [face + passed * face * left, passed], atol=1e-3)


def test_constant_vectors_turn_the_frame(rng):
    l = directions(rng, 100)
    brushed = example("brushed", geometry_tangent=None)
    np.testing.assert_allclose(
        brushed.replace(geometry_tangent=(1, 2, 0)).eval(UP, V, l, tangent=(0, 1, 0)),
        brushed.eval(UP, V, l, tangent=(-2, 1, 0)),
        1e-9,
    )
    tilted = brushed.replace(geometry_normal=(0.3, 0, 1))
    np.testing.assert_allclose(
        tilted.eval(UP, V, l, tangent=(0, 1, 0)),
        brushed.eval((0, 0.3, 1), V, l, tangent=(0, 1, 0)),
        1e-9,
    )


def test_the_transmission_medium_leaves_its_colour_after_its_depth():
    color = np.array([0.9, 0.5, 0.1])
    juice = OpenPBR(transmission_color=color, transmission_depth=0.2, transmission_scatter=0.05)
    absorption, scattering, _ = juice.transmission_medium
    np.testing.assert_allclose(np.exp(-0.2 * (absorption + scattering)), color)
    np.testing.assert_allclose(scattering, 0.25)
    milk = juice.replace(transmission_scatter=1, transmission_scatter_anisotropy=-0.5)
    np.testing.assert_allclose(
        milk.transmission_medium.absorption, absorption - absorption.min(), atol=1e-12
    )
    assert milk.transmission_medium.anisotropy == -0.5
    for empty in ({"transmission_depth": 0}, {"geometry_thin_walled": True}):
        assert not np.any(juice.replace(**empty).transmission_medium[:2])


def test_the_subsurface_medium_is_the_specifications():
    color, g = np.linspace(0, 1, 9)[:, None], np.array([-0.5, 0, 0.8])[:, None]
    skin = OpenPBR(subsurface_color=color, subsurface_radius=0.1, subsurface_scatter_anisotropy=g)
    absorption, scattering, _ = skin.subsurface_medium
    s2 = (4.09712 + 4.20863 * color - np.sqrt(9.59217 + 41.6808 * color + 17.7126 * color**2)) ** 2
    np.testing.assert_allclose((absorption + scattering) / (10, 20, 40), 1)
    np.testing.assert_allclose(
        scattering[..., :1] / 10, (1 - s2) / (1 - g[..., None] * s2), atol=1e-4
    )
    with pytest.raises(ValueError, match="subsurface_color is a Texture"):
        _ = OpenPBR(subsurface_color=Texture(np.ones((2, 2, 3)))).subsurface_medium


@pytest.mark.parametrize("name", ["leaf", "tilted coat", "everything"])
def test_the_backends_agree(name, backend):
    if backend == "gl":
        pbrpy.testing.assert_backends_agree(example(name))


def test_the_checks_find_only_the_albedo_scaling():
    results = {r.name: r for r in pbrpy.testing.run_checks(example("coat"), backend="cpu")}
    assert "by design" in str(results.pop("reciprocal"))
    assert all(results.values())
    pbrpy.testing.assert_reciprocal(example("metal"), vary=False, backend="cpu")


def test_a_fit_recovers_the_inputs():
    truth = OpenPBR(base_color=(0.6, 0.3, 0.1), specular_roughness=0.45, base_metalness=0.4)
    found = pbrpy.fit(OpenPBR(), truth, starts=1).model
    assert (found.specular_roughness, found.base_metalness) == pytest.approx((0.45, 0.4), abs=1e-3)
    coated = truth.replace(coat_weight=0.7, coat_roughness=0.2, fuzz_weight=0.3)
    names = ["coat_weight", "coat_roughness", "fuzz_weight"]
    found = pbrpy.fit(truth, coated, params=names, starts=2).model
    assert [getattr(found, name) for name in names] == pytest.approx([0.7, 0.2, 0.3], abs=1e-3)


def test_the_explorer_has_a_control_for_each_input():
    specs = {spec.name: spec for spec in specs_of(example("brushed"))}
    assert specs.keys() == {*numeric_inputs(), "geometry_thin_walled"}
    assert (specs["coat_ior"].low, specs["coat_ior"].high) == (1, 3)
