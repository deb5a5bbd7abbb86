"""GL passes with all the error that GLSL allows, and a fault of 1% is still found.

These are the quick cases. `pytest --gl-rounding 0,1,2,3` puts any other test under the same errors.
"""

import numpy as np
import pytest

import pbrpy
from pbrpy import gl
from pbrpy.backends.gl import sources
from pbrpy.testing import agreement
from tests import rounding
from tests.oracle import Spec, bounds, inputs, material, measured

ULP = 2.0**-23  # of a number from 1 to 2


def cook_torrance(distribution, masking, fresnel, diffuse):
    return pbrpy.CookTorrance(
        **material.BASE,
        distribution=distribution,
        masking=masking,
        fresnel=fresnel,
        diffuse=diffuse,
    )


def read(folder, contents):
    (folder / "measured").write_bytes(contents)
    return pbrpy.Measured(folder / "measured")


# Each model, and the functions of its shader in which a fault is planted.
CASES = {
    "ggx": (
        lambda *_: cook_torrance("ggx", "smith_correlated", "schlick", "oren_nayar"),
        "d_ggx projected_area_ggx v_smith_correlated schlick_weight diffuse_oren_nayar",
    ),
    "beckmann": (
        lambda *_: cook_torrance("beckmann", "smith_separable", "exact", "eon"),
        "d_beckmann lambda_beckmann v_smith_separable unpolarised diffuse_eon eon_loss",
    ),
    "blinn_phong": (
        lambda *_: cook_torrance("blinn_phong", "v_cavity", "spherical_gaussian", "burley"),
        "d_blinn_phong v_v_cavity spherical_gaussian_weight diffuse_burley",
    ),
    "schlick": (
        lambda *_: cook_torrance("ggx", "schlick_ibl", "schlick", "frostbite"),
        "v_schlick diffuse_frostbite",
    ),
    "phong": (lambda *_: pbrpy.Phong(shininess=1e3), "highlight diffuse_lambert"),
    "balanced": (
        lambda *_: material.example("everything").build(),
        "d_ggx_anisotropic projected_area_ggx_anisotropic coat_eval coat_fresnel d_charlie "
        "lambda_sheen f_thin_film xyz_to_rec709 thin_transmission_eval "
        "multiple_scattering_eval film_transmittance",
    ),
    "gltf": (lambda *_: material.example("transmission", "gltf").build(), "gltf_btdf"),
    "rgl": (
        lambda rng, folder: read(folder, measured.tensor_file(measured.random_rgl(rng))),
        "rgl_brdf",
    ),
    "merl": (
        lambda rng, folder: read(folder, measured.merl_file(rng.uniform(0, 900, (3, 90, 90, 180)))),
        "merl_brdf",
    ),
}
TERMS = tuple(term for _, terms in CASES.values() for term in terms.split())


@pytest.fixture
def errors(monkeypatch):
    return rounding.inject(monkeypatch, 0, TERMS)


def each_pattern(errors):
    for errors["inexact_pattern"] in rounding.PATTERNS:
        yield errors["inexact_pattern"]


def evaluate(expression, x):
    main = f"out vec4 o;\nvoid main() {{ float x = read_xs().x; o = {expression}; }}\n"
    out = np.empty((1, len(x), 4), np.float32)
    gl.draw(sources.assemble(gl.stream_source("xs", 1) + main), [out], streams={"xs": x[:, None]})
    return out[0].astype(float)


def test_the_errors_reach_the_driver(errors, rng):
    x = rng.uniform(0.5, 0.9, 1000).astype(np.float32)
    high, low, varied, *_ = (
        evaluate("vec4(inversesqrt(x), exp(0.5 * x), 1.0 / x, sin(x))", x)
        for _ in each_pattern(errors)
    )
    np.testing.assert_allclose(np.mean(high - low, 0) / (2 * ULP), [2, 3.8, 2, 2**12], rtol=0.3)
    assert (np.std(varied - low, 0) > ULP).all()


def test_the_preludes_own_functions_do_not_depend_on_them(errors, rng):
    x = np.append(rng.uniform(-3, 3, 4000), np.arange(-15, 16, 2) / 8).astype(np.float32)
    angle = 2 * np.pi * x.astype(float)
    for _ in each_pattern(errors):
        cosine, sine, root, quotient = evaluate(
            "vec4(unit_circle(x).xy, refined_inversesqrt(abs(x)), refined_quotient(3.0, x))", x
        ).T
        np.testing.assert_allclose(quotient, 3 / x.astype(float), 1.5 * ULP)  # three roundings
        np.testing.assert_allclose([cosine, sine], [np.cos(angle), np.sin(angle)], 0, ULP)
        np.testing.assert_allclose(root, np.abs(x.astype(float)) ** -0.5, 1.25 * ULP)


@pytest.mark.parametrize(
    "variant", [Spec(), Spec(distribution="beckmann", fresnel="exact", diffuse="eon")], ids=str
)
def test_values_keep_the_cpus_bound(errors, variant):
    for pattern in each_pattern(errors):
        rng = np.random.default_rng(pattern)
        spec, alpha = inputs.randomized(rng, variant, 3000)
        directions = np.float32(inputs.mixed(rng, alpha))
        bounds.assert_matches(spec.build().eval(*directions, backend="gl"), spec, *directions)


def test_the_backends_agree_on_a_thin_film(errors):
    model = pbrpy.Material(roughness=0, iridescence=1)  # whose red all but cancels
    for errors["inexact_pattern"] in range(3):
        agreement.assert_backends_agree(model)


def test_samples_and_albedos_are_the_cpus(errors, rng):
    model = CASES["beckmann"][0]()
    (n, v, _), u, n_dot_v = inputs.uniform(rng, 500), rng.random((500, 3)), [0.05, 0.4, 1.0]
    drawn, albedo = model.sample(n, v, u, backend="cpu"), model.albedo(n_dot_v, backend="cpu")
    for _ in each_pattern(errors):
        np.testing.assert_allclose(model.sample(n, v, u, backend="gl").l, drawn.l, 0, 1e-5)
        np.testing.assert_allclose(model.albedo(n_dot_v, backend="gl"), albedo, 2e-5)


@pytest.mark.parametrize("name", CASES)
def test_values_agree_until_any_term_is_one_percent_off(errors, name, rng, tmp_path, monkeypatch):
    build, terms = CASES[name]
    model = build(rng, tmp_path)
    monkeypatch.setattr(agreement, "_SAMPLES", 4096)

    def agree(seed):
        try:
            with np.errstate(all="ignore"):
                agreement._compare_samples(model, seed)
        except AssertionError:
            return False
        return True

    assert all(agree(seed=pattern) for pattern in each_pattern(errors))
    for term in terms.split():
        errors["inexact_fault"] = errors["inexact_pattern"] = TERMS.index(term) + 1
        assert not agree(seed=0), term
