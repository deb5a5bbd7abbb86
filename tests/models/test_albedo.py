"""albedo against a converged integral of eval, which other tests hold to the oracle."""

from functools import cache, partial

import numpy as np
import pytest

import pbrpy
from tests.oracle import Spec, bounds, inputs, integrate, material

COSINES = (1, 0.85, 0.5, 0.2, 0.05, 0.01, 0.001)
ROUGHNESSES = (0, 0.04, 0.15, 0.4, 0.7, 1)


def swept(spec):
    """Each channel is another base colour, so black shows the specular lobe alone."""
    spec = spec.replace(base_color=(1, 0.5, 0))
    if spec.kind.endswith("Phong"):
        return inputs.combinations(spec, specular_color=[1], shininess=(0, 0.5, 4, 100, 1e4, 1e6))
    if spec.kind == "CookTorrance":
        spec = spec.replace(metallic=0.5)
    return spec if spec.kind == "Lambert" else inputs.combinations(spec, roughness=ROUGHNESSES)


def integral(spec, cosines=COSINES, azimuth=0.0, order=5):
    """The anisotropy's rotation is moved into the azimuth, so that the rule can follow the lobe."""
    arguments = dict(spec.arguments)
    azimuth -= arguments.pop("anisotropy_rotation", 0)
    return integrate.albedos(
        Spec(spec.kind, **arguments).build().eval,
        cosines,
        sides=(1, -1) if {"transmission", "diffuse_transmission"} & set(arguments) else (1,),
        azimuth=azimuth,
        anisotropic="anisotropy" in arguments,
        order=order,
    )


def order_for(spec):
    """A kink that runs across the rule's panels needs more nodes."""
    kinked = {("masking", "v_cavity"), ("ior", 0.75)} & set(spec.arguments.items())
    return 16 if kinked else 5


@cache
def reference(variant):
    if variant.kind == "Phong":
        evaluate = swept(variant).eval
        return np.stack([integrate.albedo_about_mirror(evaluate, cos) for cos in COSINES], axis=-2)
    return integral(swept(variant), order=order_for(variant))


def assert_close(actual, expected, tolerance=1e-3):
    bounds.assert_within(actual, expected, tolerance * np.maximum(expected, 1))


EXTRAS = (
    Spec(fresnel="exact", ior=0.75),
    Spec(fresnel="exact", ior=1.02),
    Spec(fresnel="exact", eta=(0.2, 1.1, 3), k=(3.4, 0.1, 7)),
)


@pytest.mark.parametrize("variant", [*inputs.VARIANTS, *EXTRAS], ids=str)
def test_every_variant(cpu_engine, variant):
    assert_close(cpu_engine.albedo(swept(variant).build(), COSINES), reference(variant))


@pytest.mark.parametrize("variant", [inputs.CLASSES[i] for i in (0, 2, 5, 7)], ids=str)
def test_every_engine(engine, variant):
    assert_close(engine.albedo(swept(variant).build(), COSINES), reference(variant))


@pytest.mark.parametrize("layering", material.LAYERINGS)
@pytest.mark.parametrize("layer", material.LAYERS)
def test_every_layer(layer, layering):
    spec = inputs.combinations(material.example(layer, layering), roughness=(0, 0.15, 0.5, 1))
    cosines = (1, 0.4, 0.05, 0.005)
    expected = integral(spec, cosines, azimuth=1.25, order=4)
    for dtype in (np.float64, np.float32):
        assert_close(spec.build().albedo(dtype(cosines), azimuth=1.25), expected)


@pytest.mark.parametrize("layering", material.LAYERINGS)
@pytest.mark.parametrize(
    "choices",
    [
        {"sheen_color": [1], "sheen_roughness": (0, 0.1, 0.25, 0.6, 1)},
        {"clearcoat": [1], "clearcoat_roughness": (0, 0.1, 0.5, 1)},
        {"anisotropy": (0.2, 1), "roughness": (0, 0.3), "metallic": [1]},
        {"iridescence": [1], "iridescence_thickness": (100, 1200), "iridescence_ior": (1.05, 2.5)},
    ],
    ids=lambda choices: next(iter(choices)),
)
def test_layers_at_their_extremes(choices, layering):
    spec = inputs.combinations(material.example("plain", layering), **choices)
    cosines = (0.9, 0.3, 0.05, 0.01)
    assert_close(spec.build().albedo(cosines), integral(spec, cosines))


@pytest.mark.parametrize(
    "layers", [(), ("clearcoat", "sheen_color"), ("anisotropy", "transmission")]
)
def test_the_fits_equal_the_integral_everywhere(rng, layers):
    names = [*material.BASE, "ior", "specular", "clearcoat_roughness", "sheen_roughness", *layers]
    model = pbrpy.Material(**material.random_arguments(rng, names, 1500))
    cosines = np.float32(0.001 + 0.999 * rng.random(1500) ** 2)
    azimuths = np.float32(rng.uniform(0, 7, 1500))
    assert_close(
        model.albedo(cosines, azimuth=azimuths), model._integrate(cosines, azimuths, "cpu")
    )


@pytest.mark.parametrize("layering", material.LAYERINGS)
def test_a_material_on_gl(layering):
    spec, cosines = material.example("everything", layering), (1, 0.3, 0.02)
    actual = spec.build().albedo(cosines, azimuth=2.0, backend="gl")
    assert_close(actual, integral(spec, cosines, azimuth=2.0, order=4))


@pytest.mark.parametrize(
    "spec",
    [
        Spec(distribution="beckmann", masking="v_cavity", roughness=0.04, metallic=1),
        Spec(fresnel="exact", ior=0.75),
        Spec("OrenNayar", roughness=1),
        Spec("BlinnPhong", normalized=True, shininess=1e6),
        material.example("everything", roughness=0, clearcoat_roughness=0, sheen_roughness=0.1),
    ],
    ids=lambda spec: spec.kind,
)
def test_the_reference_has_converged(spec):
    converged = partial(integral, spec, (0.85, 0.05, 0.001))
    order = order_for(spec)
    assert_close(converged(order=order), converged(order=order + 5), 2e-4)


@pytest.mark.parametrize(
    ("model", "n_dot_v", "expected"),
    [
        (pbrpy.CookTorrance(1.0, 1, 1), 1, 1 - np.log(2)),
        (pbrpy.CookTorrance(1.0, 1, 0.5), 0.5, 0.8573),
        (pbrpy.CookTorrance(1.0, 0, 0.3), 0.1, 1.284),
        (pbrpy.Burley(1.0, 1), 1, 1.036),
        (pbrpy.Burley(1.0, 1), 0.1, 1.380),
        (pbrpy.Burley(1.0, 0, renormalized=True), 0.01, 0.047),
        (pbrpy.OrenNayar(1.0, 1, energy_preserving=True), 0.1, 1),
        (pbrpy.Lambert(0.25), 0.3, 0.25),
        (pbrpy.Phong(0.0, 1.0, 50, normalized=True), 1, 1),
    ],
    ids=repr,
)
def test_known_values(model, n_dot_v, expected):
    np.testing.assert_allclose(model.albedo(n_dot_v), expected, atol=1e-3)


@pytest.mark.parametrize("cos", [1, 0.4, 0.001])
def test_the_two_rules_agree(cos):
    evaluate = Spec("Phong", shininess=8, normalized=True).eval
    assert_close(
        integrate.albedo_about_mirror(evaluate, cos), integrate.albedo(evaluate, cos), 2e-5
    )


def test_azimuth_matters_only_with_anisotropy():
    azimuth = np.array([0, np.pi / 2, np.pi])
    for model in (pbrpy.CookTorrance(), pbrpy.Material()):
        assert np.ptp(model.albedo(0.2, azimuth=azimuth), axis=0).max() < 1e-4
    along, across, back = (
        material.example("plain", "gltf", anisotropy=1).build().albedo(0.2, azimuth=azimuth)
    )
    np.testing.assert_allclose(back, along, atol=1e-3)
    assert np.abs(along - across).max() > 0.01


@pytest.mark.parametrize(
    "spec", [*inputs.CLASSES, material.example("everything")], ids=lambda s: s.kind
)
def test_finite_at_vanishing_cosines(cpu_engine, spec):
    info = np.finfo(cpu_engine.dtype)
    albedo = cpu_engine.albedo(
        swept(spec).build(), [info.smallest_subnormal, info.tiny, 1e-20, 1e-7]
    )
    assert np.isfinite(albedo).all()
    assert (albedo >= 0).all()
