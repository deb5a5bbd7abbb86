"""What sample and pdf return, and the identities that the microfacet samplers rest on."""

from functools import partial

import numpy as np
import pytest
from scipy.stats import qmc

import pbrpy
from tests.models.test_extremes import awkward_directions
from tests.oracle import Spec, bounds, inputs, integrate, material, terms
from tests.oracle.integrate import UP
from tests.oracle.models import Angles, dot, length, unit

MATERIALS = [material.example("everything", layering) for layering in material.LAYERINGS]
# One of each sampler, for GL too, where each is a program to compile.
SAMPLERS = {
    "lambert": Spec("Lambert"),
    "phong": Spec("Phong", normalized=True),
    "ggx": Spec(),
    "beckmann": Spec(distribution="beckmann"),
    "blinn_phong": Spec(distribution="blinn_phong"),
    "material": MATERIALS[0],
    "gltf": MATERIALS[1],
}


def randomized(rng, spec, count):
    if spec.kind != "Material":
        return inputs.randomized(rng, spec, count)
    arguments = material.random_arguments(rng, set(material.BASE) & set(spec.arguments), count)
    alpha = np.minimum(terms.alpha_of(arguments["roughness"]), 0.0625)  # the coat's
    return spec.replace(**arguments), alpha


def check_weights(engine, rng, variant):
    spec, alpha = randomized(rng, variant, 2000)
    n, v, _, tangent = engine.cast(*material.random_directions(rng, alpha))
    model, u = spec.build(), rng.random((len(n), 3), np.float32)
    l, pdf, weight = engine.sample(model, n, v, u, tangent=tangent)
    cos = np.abs(dot(unit(n), l))
    kept = (pdf > 0) & (cos[:, 0] >= bounds.MIN_COSINE)
    assert kept.mean() > 0.4
    np.testing.assert_allclose(length(l[kept]), 1, atol=20 * np.finfo(engine.dtype).eps)
    np.testing.assert_array_equal(weight[pdf == 0], 0)

    # In float64, at the direction as it was returned. An exponential lobe is 4 times as steep.
    exact = [d.astype(np.float64) for d in (n, v, l)]
    f, exact_pdf = (g(*exact, tangent=tangent.astype(np.float64)) for g in (model.eval, model.pdf))
    relative = 4 * bounds.relative(alpha[kept, None], engine.dtype)
    expected = (f * cos)[kept] / exact_pdf[kept, None]
    bounds.assert_within(weight[kept], expected, relative * (expected + 0.01))
    for actual in (pdf, engine.pdf(model, n, v, l, tangent=tangent)):
        bounds.assert_within(actual[kept], exact_pdf[kept], relative[:, 0] * exact_pdf[kept])


@pytest.mark.parametrize("name", SAMPLERS)
def test_weight_is_f_cos_over_pdf(engine, rng, name):
    check_weights(engine, rng, SAMPLERS[name])


@pytest.mark.parametrize(
    "variant",
    [
        *inputs.VARIANTS,
        *(material.example(k, x) for k in material.LAYERS for x in material.LAYERINGS),
    ],
    ids=str,
)
def test_weight_of_every_variant(cpu_engine, rng, variant):
    check_weights(cpu_engine, rng, variant)


@pytest.mark.parametrize("variant", [*inputs.VARIANTS, *MATERIALS], ids=str)
def test_pdf_integral_and_support(rng, variant):
    model, v = variant.build(), inputs.from_polar(0.3, 0.0)
    drawn = model.sample(UP, v, qmc.Sobol(3, seed=rng).random_base2(15))
    total = integrate.total(model.pdf, 0.3, order=9 if variant in MATERIALS else 5)
    assert total <= 1 + 1e-4
    assert total == pytest.approx(np.mean(drawn.pdf > 0), abs=2e-3)
    _, l, _ = integrate.hemisphere(0.3)
    scatters = model.eval(UP, v, l).max(axis=-1) > 1e-12
    assert (model.pdf(UP, v, l)[scatters] > 0).all()


@pytest.mark.parametrize("distribution", inputs.DISTRIBUTIONS[:3])
def test_pdf_of_a_metal_is_that_of_its_normals(main_engine, rng, distribution):
    roughness = inputs.roughnesses(rng, 1500)
    spec = Spec(metallic=1.0, roughness=roughness, distribution=distribution, fresnel=None)
    alpha = terms.alpha_of(roughness)
    n, v, l = main_engine.cast(*inputs.mixed(rng, alpha))
    angles, lobes = Angles(n, v, l), spec.replace(masking=None).lobes(n, v, l)
    if distribution == "ggx":  # Heitz 2018: D G1(v) / (4 nv)
        scale = angles.nl / (1 + terms.lambda_ggx(angles.nv, alpha[:, None]))
    else:  # Walter et al. 2007: D nh / (4 vh)
        scale = angles.nl * angles.nv * angles.nh / angles.vh
    pdf = main_engine.pdf(spec.replace(fresnel="schlick").build(), n, v, l)
    allowed = bounds.sample(lobes, main_engine.dtype) * scale
    bounds.assert_within(pdf, (lobes.f * scale)[:, 0], allowed[:, 0])


@pytest.mark.parametrize("cos", [1, 0.5, 0.1])
@pytest.mark.parametrize("color", [0.03, 0.8])
@pytest.mark.parametrize(
    "spec",
    [
        Spec(roughness=0),
        Spec(roughness=0, metallic=0.5),
        Spec(roughness=0, distribution="beckmann", fresnel="exact", ior=2.5),
        Spec(roughness=0, balance=0.25),
        Spec("Phong", shininess=1e6, normalized=True),
        Spec("BlinnPhong", shininess=1e6, normalized=True),
        Spec("Phong", shininess=1e6),
        *(
            Spec("Material", layering=layering, **arguments)
            for layering in material.LAYERINGS
            for arguments in (
                {"roughness": 0},
                {"roughness": 0, "metallic": 0.5},
                {"roughness": 0, "transmission": 0.5},
                {"roughness": 1, "clearcoat": 1},
                {"roughness": 0, "sheen_color": 1.0, "sheen_roughness": 0.7},
            )
        ),
    ],
    ids=str,
)
def test_lobes_are_chosen_near_their_share_of_the_light(rng, spec, color, cos):
    v = inputs.from_polar(cos, 0.0)
    l, _, weight = spec.replace(base_color=color).build().sample(UP, v, rng.random((10_000, 3)))
    light = weight.mean(axis=-1)
    for peak in (v * (-1, -1, 1), -v):
        in_peak = l @ peak > np.cos(0.02)
        assert in_peak.mean() == pytest.approx(light[in_peak].sum() / light.sum(), abs=0.15)


@pytest.mark.parametrize("name", SAMPLERS)
def test_finite_at_every_extreme(main_engine, rng, name):
    spec = SAMPLERS[name]
    ends = {"base_color": (0, 1)}
    if spec.kind == "Phong":
        ends |= {"specular_color": (0, 1), "shininess": (0, 1e6)}
    elif spec.kind != "Lambert":
        ends |= {"metallic": (0, 1), "roughness": (0, 1)}
    model = inputs.combinations(spec, **ends).build()
    n, v, l = awkward_directions(rng, main_engine.dtype)
    u = rng.choice([0, 1e-30, 0.25, 0.5, 1 - 2.0**-24, 1], n.shape)
    drawn = main_engine.sample(model, n, v, u)
    assert np.isfinite(drawn.l).all()
    for values in (drawn.pdf, drawn.weight, main_engine.pdf(model, n, v, l)):
        assert np.isfinite(values).all()
        assert (values >= 0).all()


def normals(alpha):
    """Microfacet normals, and their solid angles, for an integrand that is even in y."""
    theta, weights = integrate.gauss(
        [0, *np.arctan(alpha * np.geomspace(0.05, 1e3, 40)), np.pi / 2], 6
    )
    phi, phi_weights = integrate.gauss(np.linspace(0, np.pi, 17), 4)
    return inputs.from_polar(np.cos(theta)[:, None], phi), 2 * np.outer(
        weights * np.sin(theta), phi_weights
    )


@pytest.mark.parametrize("alpha", [1e-4, 0.01, 0.25, 1])
@pytest.mark.parametrize("name", inputs.DISTRIBUTIONS[:3])
def test_distributions_project_to_unit_area(name, alpha):
    h, weights = normals(alpha)
    d = getattr(pbrpy.terms, f"d_{name}")(h[..., 2], alpha)
    assert np.sum(d * h[..., 2] * weights) == pytest.approx(1, abs=1e-5)


def visible_area(name, masking, alpha, cos):
    """The weak white furnace of Heitz 2014, as an integral over normals."""
    h, weights = normals(alpha)
    d = getattr(pbrpy.terms, f"d_{name}")(h[..., 2], alpha)
    facing = np.maximum(h @ inputs.from_polar(cos, 0.0), 0)
    return getattr(pbrpy.terms, f"g1_{masking}")(cos, alpha) * np.sum(d * facing * weights) / cos


@pytest.mark.parametrize("alpha", [0.01, 0.25, 1])
@pytest.mark.parametrize("name", ["ggx", "beckmann"])
def test_weak_furnace(name, alpha):
    areas = list(map(partial(visible_area, name, name, alpha), (1, 0.5, 0.05, 0.005)))
    np.testing.assert_allclose(areas, 1, atol=2e-4)


def test_blinn_phong_with_beckmanns_masking_fails_the_weak_furnace():
    assert visible_area("blinn_phong", "beckmann", 1, 0.05) == pytest.approx(1.7, abs=0.05)
