"""The reference path, against a quadrature and against Mitsuba 3."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pbrpy
from tests.oracle import Spec, material, panorama, raycast, shapes
from tests.oracle.panorama import image_of, lamps, mean_error

LAMPS = pbrpy.Environment(image_of(lamps))
ETA, K = (0.25, 0.5, 1.5), (3.5, 2.25, 1.75)

# Blinn's lobe, which GGX does not describe, times n·l so that it is not reciprocal either.
SOURCE = """
uniform float power;
vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) {
    return vec3(0.1, 0.05, 0.0) + pow(max(dot(N, normalize(L + V)), 0.0), power) * dot(N, L);
}
"""


def lobe(n, v, l, power=40.0):
    h = (l + v) / np.linalg.norm(l + v, axis=-1, keepdims=True)
    cosine = np.vecdot(n, l)[..., None]
    gloss = (np.maximum(np.vecdot(n, h), 0) ** power)[..., None] * cosine
    return (cosine > 0) * (gloss + np.array([0.1, 0.05, 0.0]))


def error_from_quadrature(model, f, **scene):
    n, v, margin = raycast.intersect(raycast.Camera(), 7)
    image = pbrpy.render(model, size=7, environment=LAMPS, antialias=False, **scene)
    inside = margin > 0.02
    return mean_error(image[inside, :3], panorama.reflected(f, lamps, n[inside], v[inside], 72))


def oracle(spec):
    return lambda n, v, l: spec.lobes(*np.broadcast_arrays(n, v, l)).f


ISOTROPIC = {k: x for k, x in material.LAYERS["everything"].items() if "anisotropy" not in k}
SPECS = [
    Spec("Lambert"),
    Spec("OrenNayar", roughness=1.0),
    Spec("Phong", shininess=30.0),
    Spec(base_color=(0.9, 0.5, 0.2), metallic=0.5, roughness=0.35),
    Spec(distribution="beckmann", masking="v_cavity", diffuse="burley", roughness=0.4),
    material.Khronos(**material.BASE | ISOTROPIC | {"clearcoat_roughness": 0.375}),
]


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: str(spec)[:40])
def test_it_is_the_integral_of_the_brdf(spec):
    assert error_from_quadrature(spec.build(), oracle(spec), samples=4096) < 0.005


@pytest.mark.parametrize(
    "model",
    [pbrpy.Shader(SOURCE, power=40.0), pbrpy.Function(lobe, power=40.0)],
    ids=["Shader", "Function"],
)
def test_a_users_model_is_integrated(model):
    assert error_from_quadrature(model, lobe, samples=4096) < 0.005
    assert error_from_quadrature(model, lobe) < 0.03


@pytest.mark.parametrize(
    "model",
    [
        pbrpy.CookTorrance(distribution="beckmann"),
        pbrpy.CookTorrance(distribution="blinn_phong"),
        pbrpy.CookTorrance(masking="v_cavity"),
        pbrpy.Phong(),
        pbrpy.BlinnPhong(),
    ],
    ids=repr,
)
def test_other_lobes_than_ggx_get_256_samples(model):
    assert_array_equal(pbrpy.render(model, size=12), pbrpy.render(model, size=12, samples=256))


def test_many_small_lamps_get_more_samples(rng):
    sky = np.full((128, 256, 3), 0.05, np.float32)
    sky[rng.integers(20, 108, 80), rng.integers(0, 256, 80)] = 200
    model = pbrpy.CookTorrance(0.9, 1, 0.3, distribution="beckmann")
    default, few, converged = (
        pbrpy.render(model, size=24, environment=sky, samples=count) for count in (None, 256, 16384)
    )
    assert mean_error(default, converged) < 0.05 < mean_error(few, converged)


def test_the_default_count_is_clean_in_the_studio():
    model = pbrpy.CookTorrance(
        metallic=[[0], [1]], roughness=[0.1, 0.4, 1], distribution="beckmann"
    )
    reference = pbrpy.render(model, size=24, samples=8192)
    assert mean_error(pbrpy.render(model, size=24), reference) < 0.02


@pytest.mark.parametrize("samples", [1, 3, 20001, 2**17])
def test_every_sample_counts_on_both_backends(samples):
    """llvmpipe ends a shader's loops after 65535 rounds."""
    scene = {"size": 4, "environment": LAMPS, "samples": samples}
    cpu, gl = (pbrpy.render(pbrpy.Lambert(), backend=name, **scene) for name in ("cpu", "gl"))
    assert cpu[..., :3].any()
    assert_allclose(gl, cpu, rtol=1e-3, atol=1e-5)


def mitsuba_sphere(bsdf, image, size):
    import mitsuba as mi

    mi.set_variant("scalar_rgb")
    scene = {
        "type": "scene",
        "integrator": {"type": "direct", "hide_emitters": True},
        "sensor": {
            "type": "perspective",
            "fov": 35,
            "to_world": mi.ScalarTransform4f().look_at([0, 0, 4], [0, 0, 0], [0, 1, 0]),
            "film": {"type": "hdrfilm", "width": size, "height": size, "rfilter": {"type": "box"}},
            "sampler": {"type": "orthogonal", "sample_count": 67**2},
        },
        # Mitsuba has -Z at the image's edges.
        "sky": {
            "type": "envmap",
            "bitmap": mi.Bitmap(image),
            "to_world": mi.ScalarTransform4f().rotate([0, 1, 0], 180),
        },
        "ball": {"type": "sphere", "bsdf": bsdf},
    }
    return np.array(mi.render(mi.load_dict(scene)))


def conductor(distribution, roughness):
    options = {"masking": "smith_separable", "fresnel": "exact", "eta": ETA, "k": K}
    ours = pbrpy.CookTorrance(1.0, 1.0, roughness, distribution=distribution, **options)
    indices = {name: {"type": "rgb", "value": list(x)} for name, x in (("eta", ETA), ("k", K))}
    lobe = {"type": "roughconductor", "distribution": distribution, "alpha": roughness**2}
    return ours, lobe | indices


@pytest.mark.parametrize(
    ("model", "bsdf", "name"),
    [
        (pbrpy.Lambert(0.5), {"type": "diffuse"}, "outdoor"),
        (*conductor("ggx", 0.3), "studio"),
        (*conductor("beckmann", 0.6), "outdoor"),
    ],
    ids=["diffuse", "ggx", "beckmann"],
)
def test_within_one_percent_of_mitsuba(model, bsdf, name):
    sky = pbrpy.Environment(name)
    fine = pbrpy.render(model, size=12 * 16, environment=sky, samples=1024, antialias=False)
    error = mean_error(shapes.averaged(fine, 16)[..., :3], mitsuba_sphere(bsdf, sky.pixels(), 12))
    print(f"{bsdf.get('distribution', 'diffuse')}: {error:.1%}")
    assert error < 0.01
