"""Material's parameters, its tangent frame and its extremes, under both layerings."""

import pickle

import numpy as np
import pytest

import pbrpy
from tests.models.test_extremes import awkward_directions
from tests.oracle import Spec, inputs, layers, material
from tests.oracle.integrate import UP
from tests.oracle.models import unit

DEFAULTS = {
    "base_color": 0.8,
    "metallic": 0,
    "roughness": 0.5,
    "ior": 1.5,
    "specular": 1,
    "specular_color": 1,
    "clearcoat": 0,
    "clearcoat_roughness": 0,
    "sheen_color": 0,
    "sheen_roughness": 0,
    "anisotropy": 0,
    "anisotropy_rotation": 0,
    "iridescence": 0,
    "iridescence_ior": 1.3,
    "iridescence_thickness": 400,
    "transmission": 0,
    "dispersion": 0,
    "diffuse_transmission": 0,
    "diffuse_transmission_color": 1,
    "emissive": 0,
    "emissive_strength": 1,
}
FRACTIONS = (
    *("base_color", "metallic", "roughness", "specular", "clearcoat", "clearcoat_roughness"),
    *("sheen_color", "sheen_roughness", "anisotropy", "iridescence", "transmission"),
    *("diffuse_transmission", "diffuse_transmission_color"),
)
ENDS = dict.fromkeys(FRACTIONS, (0, 1e-30, 0.5, 1)) | {
    "ior": (0, 1, 1 + 1e-7, 1.5, 1e6),
    "specular_color": (0, 1, 1e4),
    "dispersion": (0, 1, 1e3),
    "anisotropy_rotation": (0, -1, 1000),
    "iridescence_ior": (1, 1 + 1e-7, 1.5, 100),
    "iridescence_thickness": (0, 1e-30, 400, 1e5),
}


@pytest.fixture(params=material.LAYERINGS)
def layering(request):
    return request.param


@pytest.fixture
def directions(rng):
    return material.random_directions(rng, np.full(300, 0.14))


def outputs(engine, model, n, v, l, tangent):
    return np.column_stack(
        [call(model, n, v, l, tangent=tangent) for call in (engine.eval, engine.pdf)]
    )


def assert_same(engine, actual, expected):
    tolerance = 1e-4 if engine.dtype == np.float32 else 1e-9
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance / 100)


def test_defaults():
    model = pbrpy.Material()
    in_renders = {"thickness": 0, "attenuation_color": 1, "attenuation_distance": np.inf}
    in_renders |= {"occlusion": 1, "opacity": 1, "opacity_cutoff": 0}
    in_renders |= dict.fromkeys(["normal", "height", "clearcoat_normal", "anisotropy_direction"])
    in_renders["displacement"] = None
    assert set(model.parameters) == {*DEFAULTS, *in_renders, "layering"}
    assert (model.layering, model.shape) == ("balanced", ())
    for name, value in (DEFAULTS | in_renders).items():
        np.testing.assert_array_equal(getattr(model, name), value)


def test_repr_and_pickle_rebuild_it(layering, directions):
    model = material.example("everything", layering).build()
    for copy in (pickle.loads(pickle.dumps(model)), eval(repr(model), vars(pbrpy).copy())):
        np.testing.assert_array_equal(copy.eval(*directions[:3]), model.eval(*directions[:3]))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, np.nan) for name in DEFAULTS),
        *((name, np.inf) for name in DEFAULTS),
        *((name, -0.01) for name in DEFAULTS if name != "anisotropy_rotation"),
        *((name, 1.01) for name in FRACTIONS),
        ("ior", 0.5),
        ("ior", [0, 1.5, 0.99]),
        ("ior", 2e6),
        ("iridescence_ior", 0.99),
        ("sheen_color", (1, 1)),
        ("layering", "openpbr"),
    ],
    ids=str,
)
def test_an_illegal_value_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        pbrpy.Material(**{name: value})


@pytest.mark.parametrize(
    "switch",
    [
        "clearcoat",
        "sheen_color",
        "anisotropy",
        "iridescence",
        "iridescence_thickness",
        "transmission",
    ],
)
def test_a_layer_that_is_off_changes_nothing(cpu_engine, layering, directions, switch):
    """Whether it is off everywhere, or on for a neighbour in the same array."""
    layer = switch.partition("_")[0]
    expected = outputs(cpu_engine, material.example("plain", layering).build(), *directions)
    off = material.example(layer, layering, **{switch: 0})
    assert_same(cpu_engine, outputs(cpu_engine, off.build(), *directions), expected)
    on = np.arange(300) % 2
    values = np.multiply.outer(on, material.LAYERS[layer][switch])
    mixed = outputs(cpu_engine, off.replace(**{switch: values}).build(), *directions)
    assert_same(cpu_engine, mixed[on == 0], expected[on == 0])
    assert np.abs(mixed - expected)[on == 1].max() > 0.01


def test_every_layer_off_for_some_elements(main_engine, layering, directions):
    on = np.arange(300) % 2
    switches = dict.fromkeys(("clearcoat", "anisotropy", "iridescence", "transmission"), on / 2)
    spec = material.example("plain", layering)
    mixed = spec.replace(**switches, sheen_color=on[:, None] / 2)
    actual, expected = (outputs(main_engine, s.build(), *directions) for s in (mixed, spec))
    assert_same(main_engine, actual[on == 0], expected[on == 0])


def test_a_metal_ignores_the_dielectrics_parameters(cpu_engine, layering, directions):
    metal = material.example("plain", layering, metallic=1)
    other = metal.replace(**material.LAYERS["specular"], transmission=1)
    assert_same(cpu_engine, *(outputs(cpu_engine, s.build(), *directions) for s in (other, metal)))


def test_emission_is_no_part_of_scattering(cpu_engine, directions):
    models = pbrpy.Material(emissive=1.0, emissive_strength=5), pbrpy.Material()
    assert_same(cpu_engine, *(outputs(cpu_engine, model, *directions) for model in models))


@pytest.mark.parametrize("name", [*material.BASE, *material.LAYERS["everything"]])
def test_any_one_parameter_may_be_an_array(cpu_engine, layering, directions, name):
    spec = material.example("everything", layering)
    values = [np.multiply(spec.arguments[name], scale) for scale in (1, 0.75)]
    stack = inputs.combinations(spec, **{name: values}).build()
    assert stack.shape == (2, 1)
    n, v, l, tangent = directions
    expected = [
        cpu_engine.eval(spec.replace(**{name: value}).build(), n, v, l, tangent=tangent)
        for value in values
    ]
    assert np.abs(expected[0] - expected[1]).max() > 1e-4
    assert_same(cpu_engine, cpu_engine.eval(stack, n, v, l, tangent=tangent), expected)


class TestTangent:
    @pytest.fixture
    def model(self, layering):
        return material.example("everything", layering).build()

    def test_rotation_turns_it_toward_the_bitangent(self, main_engine, model, directions):
        n, v, l, tangent = directions
        bitangent = unit(np.cross(n, tangent))
        turned = np.cos(0.25) * np.cross(bitangent, unit(n)) + np.sin(0.25) * bitangent
        expected = outputs(main_engine, model.replace(anisotropy_rotation=0.25), n, v, l, turned)
        assert_same(main_engine, outputs(main_engine, model, *directions), expected)

    def test_turning_the_whole_frame_changes_nothing(self, main_engine, rng, model, directions):
        turned = map(inputs.rotations(rng, 300).apply, directions)
        expected = outputs(main_engine, model, *directions)
        assert_same(main_engine, outputs(main_engine, model, *turned), expected)

    def test_a_useless_one_gives_way_to_duffs(self, main_engine, model, directions):
        n, v, l, _ = main_engine.cast(*directions)
        expected = outputs(main_engine, model, n, v, l, layers.default_tangent(unit(n)))
        for tangent in (None, (0, 0, 0), n, -2 * n):
            assert_same(main_engine, outputs(main_engine, model, n, v, l, tangent), expected)

    def test_nan_stays_in_its_element(self, main_engine, model):
        tangent = [(1, 0, 0), (np.nan, 0, 0), (0, np.inf, 0)]
        values = outputs(main_engine, model, UP, (0.6, 0, 0.8), UP, tangent)
        np.testing.assert_array_equal(np.isnan(values), np.tile([[0], [1], [1]], 4))

    def test_the_highlight_stretches_along_it(self, layering):
        model = pbrpy.Material(metallic=1, roughness=0.2, anisotropy=0.8, layering=layering)
        along, across = model.eval(UP, UP, [(0, 0.5, 1), (0.5, 0, 1)], tangent=(0, 1, 0))
        assert (along > 10 * across).all()


def test_finite_and_non_negative(main_engine, rng, layering):
    n, v, l = (np.tile(d, (12, 1)) for d in awkward_directions(rng, main_engine.dtype))
    l[rng.random(len(l)) < 0.3, 2] *= -1
    arguments = {
        name: rng.choice(ends, (len(n), 3) if name.endswith("color") else len(n))
        for name, ends in ENDS.items()
    }
    model = Spec("Material", **arguments, layering=layering).build()
    drawn = main_engine.sample(model, n, v, rng.choice([0, 0.3, 0.6, 0.9, 1], n.shape))
    values = np.column_stack([outputs(main_engine, model, n, v, l, None), drawn.pdf, drawn.weight])
    bad = np.flatnonzero(~(np.isfinite(values) & (values >= 0)).all(axis=-1))
    if bad.size:
        row = {key: a[bad[0]].tolist() for key, a in (arguments | {"n": n, "v": v, "l": l}).items()}
        pytest.fail(
            f"{bad.size} bad rows; (f, pdf, sampled pdf, weight) = {values[bad[0]]} at {row}"
        )
    assert np.isfinite(drawn.l).all()


def test_zero_for_a_view_from_below(main_engine, layering):
    model = material.example("everything", layering).build()
    v, l = [[(0.6, 0, -0.8)], [(1, 0, 0)], [(0, 0, 0)]], [UP, (0, 0, -1)]
    np.testing.assert_array_equal(main_engine.eval(model, UP, v, l), 0)
