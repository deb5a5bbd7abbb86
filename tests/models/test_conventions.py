"""What every model promises about parameters, types and itself as a value."""

import copy
import pickle

import numpy as np
import pytest

import pbrpy
from tests.oracle import Spec, bounds, display, inputs

N, V, L = (0.0, 0.0, 1.0), (0.6, 0.0, 0.8), (-0.3, 0.4, 0.9)
CONFIGURED = (
    *inputs.CLASSES,
    Spec(base_color=(0.1, 1 / 3, 0.9), metallic=0.25, roughness=0.1 + 0.2, emissive=(0, 2, 0.5)),
    Spec(distribution=None, masking="v_cavity", diffuse=None, balance=0.3, f0=0.08),
    Spec(fresnel="exact", ior=1.33, eta=(0.2, 0.4, 1.4), k=(3.4, 2.3, 1.8), metallic=0.5),
    Spec(roughness=np.array([[0.25], [0.5]]), metallic=np.array([0, 0.5, 1])),
    Spec("Phong", specular_color=(0.1, 0.2, 0.3), shininess=7.5, normalized=True),
)


def assert_same(model, original):
    assert type(model) is type(original)
    assert model.shape == original.shape
    np.testing.assert_equal(dict(model.parameters), dict(original.parameters))
    np.testing.assert_array_equal(model.eval(N, V, L), original.eval(N, V, L))


@pytest.mark.parametrize(
    ("kinds", "expected"),
    [
        ((np.float32, np.float32, np.float32), np.float32),
        ((tuple, np.float32, list), np.float32),
        ((np.float32, np.float64, np.float32), np.float64),
        ((np.float64, tuple, tuple), np.float64),
        ((np.int32, np.float32, np.float32), np.float64),
        ((np.float16, np.float16, np.float16), np.float64),
        ((tuple, tuple, list), np.float64),
    ],
)
@pytest.mark.parametrize("parameter_type", [np.float32, np.float64])
def test_directions_alone_choose_the_precision(kinds, expected, parameter_type):
    model = pbrpy.CookTorrance(roughness=np.array([0.5], parameter_type))
    directions = [kind(direction) for kind, direction in zip(kinds, (N, V, L), strict=True)]
    assert model.eval(*directions).dtype == expected
    assert model.eval(*directions, backend="gl").dtype == np.float32


def test_auto_takes_the_cpu_for_arrays(rng):
    directions = inputs.uniform(rng, 100)
    model = pbrpy.CookTorrance()
    np.testing.assert_array_equal(model.eval(*directions), model.eval(*directions, backend="cpu"))


def test_parameters_broadcast_against_directions(backend, rng):
    spec = Spec(
        base_color=rng.random((2, 1, 1, 1, 3)),
        metallic=rng.random((3, 1, 1)),
        roughness=rng.uniform(0.2, 1, (5, 1)),
    )
    v = inputs.from_polar(rng.uniform(0.1, 1, (5, 1)), 1.0)
    l = inputs.from_polar(rng.uniform(0.1, 1, 4), 3.0)
    model = spec.build()
    assert model.shape == (2, 3, 5, 1)
    f = model.eval(N, v, l, backend=backend)
    assert f.shape == (2, 3, 5, 4, 3)
    bounds.assert_matches(f, spec, N, v, l)


def test_three_scalars_are_not_a_colour(backend):
    spec = Spec(roughness=np.array([0.25, 0.5, 0.75]))
    assert spec.build().shape == (3,)
    bounds.assert_matches(spec.build().eval(N, V, L, backend=backend), spec, N, V, L)


def test_an_unused_parameter_still_broadcasts(backend):
    model = pbrpy.Lambert(emissive=np.ones((4, 3)))
    assert model.shape == (4,)
    f = model.eval(N, V, L, backend=backend)
    np.testing.assert_allclose(f, np.full((4, 3), 0.8 / np.pi, f.dtype), rtol=1e-6, strict=True)


@pytest.mark.parametrize("grey", [0.25, [0.25], np.full((5, 1), 0.25), np.float32(0.25)], ids=repr)
def test_greys(backend, grey):
    f = pbrpy.Lambert(grey).eval(N, V, L, backend=backend)
    assert f.shape == (*np.shape(grey)[:-1], 3)
    np.testing.assert_allclose(f, 0.25 / np.pi, rtol=1e-6)


@pytest.mark.parametrize(
    ("text", "levels"),
    [
        ("#ffb54a", (255, 181, 74)),
        ("#0A0b00", (10, 11, 0)),
        ("#f80", (255, 136, 0)),
        ("tomato", (255, 99, 71)),
    ],
)
def test_colour_strings_are_srgb(text, levels):
    linear = display.decode_srgb(np.array(levels) / 255)
    np.testing.assert_allclose(pbrpy.Lambert(text).eval(N, V, L), linear / np.pi, rtol=1e-12)
    model = pbrpy.Phong(specular_color=text, emissive=text)
    np.testing.assert_allclose([model.specular_color, model.emissive], [linear] * 2, rtol=1e-12)


def test_defaults_read_back():
    model = pbrpy.CookTorrance()
    assert model.shape == ()
    np.testing.assert_array_equal(model.base_color, 0.8)
    assert (model.metallic, model.roughness) == (0, 0.5)
    options = model.distribution, model.masking, model.fresnel, model.diffuse, model.balance
    assert options == ("ggx", "smith_correlated", "schlick", "lambert", "gltf")


@pytest.mark.parametrize("spec", CONFIGURED, ids=lambda spec: spec.kind)
class TestAsAValue:
    def test_parameters_read_back(self, spec):
        model = spec.build()
        for name, value in spec.arguments.items():
            np.testing.assert_array_equal(getattr(model, name), value)
            np.testing.assert_array_equal(model.parameters[name], value)
        assert_same(type(model)(**model.parameters), model)

    def test_pickle_and_copy(self, spec):
        model = spec.build()
        model.eval(N, V, L, backend="gl")  # whatever that caches must not get in the way
        for clone in (pickle.loads(pickle.dumps(model)), copy.copy(model), copy.deepcopy(model)):
            assert_same(clone, model)

    def test_repr_reads_as_the_constructor(self, spec):
        model = spec.build()
        assert repr(model).startswith(f"{spec.kind}(")
        assert_same(eval(repr(model), {"array": np.array, **vars(pbrpy)}), model)

    def test_replace(self, spec):
        model = spec.build()
        assert_same(model.replace(base_color=0.125), spec.replace(base_color=0.125).build())
        assert_same(model, spec.build())

    def test_attributes_cannot_change(self, spec):
        model = spec.build()
        with pytest.raises(AttributeError):
            model.base_color = 0.1
        with pytest.raises(AttributeError):
            del model.base_color
        assert_same(model, spec.build())


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_model_does_not_share_its_arrays(dtype):
    color, roughness = np.full((4, 3), 0.5, dtype), np.full(4, 0.25, dtype)
    locked = roughness.view()
    locked.flags.writeable = False
    model = pbrpy.CookTorrance(color, roughness=locked)
    color[:], roughness[:] = 0.0, 1.0
    bounds.assert_matches(model.eval(N, V, L), Spec(base_color=0.5, roughness=[0.25] * 4), N, V, L)
    for owner in (model, pickle.loads(pickle.dumps(model))):
        with pytest.raises(ValueError, match="read-only"):
            owner.roughness[0] = 1


def test_replace_checks_what_it_is_given():
    with pytest.raises(ValueError, match="roughness"):
        pbrpy.CookTorrance().replace(roughness=2)
    with pytest.raises(TypeError, match="shininess"):
        pbrpy.CookTorrance().replace(shininess=2)


def test_overrides_win_over_a_preset():
    model = pbrpy.CookTorrance.preset("learnopengl", masking="v_cavity", roughness=0.4)
    assert_same(model, pbrpy.CookTorrance(masking="v_cavity", balance="fresnel", roughness=0.4))


def test_an_unknown_preset_lists_the_known():
    with pytest.raises(ValueError, match="learnopengl"):
        pbrpy.CookTorrance.preset("unity")


EXACT = Spec(fresnel="exact", eta=1.0, k=1.0)
OUT_OF_RANGE = [
    (Spec(), "base_color", [-0.1, 1.1, (0.5, 0.5, 255)]),
    (Spec(), "metallic", [-0.1, 1.1]),
    (Spec(), "roughness", [-1e-9, 1 + 1e-9, [0.5, 2]]),
    (Spec(), "f0", [-0.1, 1.1]),
    (Spec(), "ior", [0, 0.009, 101]),
    (Spec(), "balance", [-0.1, 1.1]),
    (Spec(), "emissive", [-1]),
    (EXACT, "eta", [0, 101]),
    (EXACT, "k", [-1, 101]),
    (Spec("Lambert"), "base_color", [2]),
    (Spec("Burley"), "roughness", [2]),
    (Spec("OrenNayar"), "roughness", [-1]),
    (Spec("Phong"), "shininess", [-1, 2e6]),
    (Spec("BlinnPhong"), "specular_color", [-1]),
]


@pytest.mark.parametrize(("spec", "name", "values"), OUT_OF_RANGE, ids=str)
def test_a_value_out_of_range_is_named(spec, name, values):
    for value in (*values, np.nan, np.inf, -np.inf):
        with pytest.raises(ValueError, match=rf"\b{name}\b"):
            spec.replace(**{name: value}).build()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"base_color": (0.1, 0.2)}, "base_color"),
        ({"base_color": np.zeros((3, 4))}, "base_color"),
        ({"base_color": "no such colour"}, "base_color"),
        ({"distribution": "gxx"}, "distribution.*beckmann"),
        ({"masking": "smith"}, "masking.*v_cavity"),
        ({"fresnel": "fast"}, "fresnel.*exact"),
        ({"diffuse": "disney"}, "diffuse.*burley"),
        ({"balance": "even"}, "balance.*gltf"),
        ({"f0": 0.04, "ior": 1.5}, "f0.*ior|ior.*f0"),
        ({"fresnel": "exact", "eta": 1.5}, r"\bk\b"),
        ({"fresnel": "exact", "k": 1.5}, "eta"),
        ({"eta": 1.5, "k": 1.5}, "exact"),
        ({"metallic": np.zeros(4), "roughness": np.zeros(5)}, "metallic.*roughness"),
    ],
    ids=str,
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        pbrpy.CookTorrance(**arguments)


@pytest.mark.parametrize("value", ["rough", None, 0.5 + 0.5j, [[0.1], [0.1, 0.2]]], ids=repr)
def test_a_parameter_that_is_no_real_number_is_named(value):
    with pytest.raises((TypeError, ValueError), match="roughness"):
        pbrpy.CookTorrance(roughness=value)


@pytest.mark.parametrize(
    "v",
    [1.0, (0, 1), np.ones((5, 1)), np.ones((3, 4)), np.ones(3, complex), "up", None],
    ids=repr,
)
def test_a_bad_direction_is_named(backend, v):
    with pytest.raises((TypeError, ValueError), match=r"\bv\b"):
        pbrpy.CookTorrance().eval(N, v, L, backend=backend)


def test_shapes_that_do_not_broadcast(backend):
    with pytest.raises(ValueError, match="broadcast"):
        pbrpy.Lambert().eval(N, np.ones((4, 3)), np.ones((5, 3)), backend=backend)
    with pytest.raises(ValueError, match="broadcast"):
        pbrpy.Lambert(np.ones((4, 3))).eval(N, V, np.ones((5, 3)), backend=backend)


def test_an_unknown_backend_lists_the_known():
    with pytest.raises(ValueError, match=r"backend.*cpu"):
        pbrpy.Lambert().eval(N, V, L, backend="cuda")
