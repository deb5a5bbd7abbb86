"""Seeds, threads, backends, users' models and the film."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pbrpy
from pbrpy import _core
from pbrpy._base import schema
from pbrpy.rendering import progress
from pbrpy.rendering.options import check_options
from pbrpy.rendering.path_tracer import PathTracer
from tests.tracing.scenes import cornell_box

SMALL = {"shape": "torus", "size": 16, "bounces": 4, "samples": 8}
JADE = pbrpy.OpenPBR(subsurface_weight=1, subsurface_color=(0.3, 0.8, 0.5), subsurface_radius=0.3)


def test_a_seed_gives_the_same_bits_on_any_number_of_threads(set_threads):
    def draw(threads, seed):
        set_threads(threads)
        return pbrpy.render(JADE, **SMALL | {"size": 96, "seed": seed, "shadow": True})

    assert_array_equal(draw(1, 7), draw(3, 7))
    assert not np.array_equal(draw(3, 7), draw(3, 7 + 2**16))


@pytest.mark.parametrize(
    ("subject", "options"),
    [
        (pbrpy.materials.gold, {"shadow": True, "environment": "outdoor"}),
        (pbrpy.Dielectric(1.5, 0.3), {"background": "environment"}),
        (JADE, {"lights": [pbrpy.PointLight((2, 3, 2), 30), pbrpy.DirectionalLight((-1, 1, 1))]}),
        (pbrpy.Material(pbrpy.Texture(np.eye(3)[None]), opacity=0.5, emissive=0.2), {}),
        (cornell_box(), {"lights": []}),
    ],
    ids=["ground", "glass", "subsurface", "veil", "box"],
)
def test_the_backends_trace_the_same_paths(subject, options):
    options = SMALL | options
    if isinstance(subject, pbrpy.Scene):
        del options["shape"]
    cpu, gl = (pbrpy.render(subject, backend=name, **options) for name in ("cpu", "gl"))
    assert cpu[..., :3].mean() > 0.01
    assert np.isclose(gl, cpu, 0.01, 1e-4).all(-1).mean() > 0.97


def test_users_models_are_traced():
    source = (
        "vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) { return vec3(albedo / 3.14159265); }"
    )
    albedos = np.array([0.3, 0.9])
    shader = pbrpy.Shader(f"uniform float albedo; {source}", albedo=albedos)
    function = pbrpy.Function(lambda n, v, l, albedo: albedo / np.pi, albedo=albedos)
    options = SMALL | {"samples": 32}
    expected = pbrpy.render(pbrpy.Lambert(albedos[:, None].repeat(3, 1)), **options).mean((1, 2))
    for model in (shader, function):
        assert_allclose(pbrpy.render(model, **options).mean((1, 2)), expected, 0.02)


def test_a_functions_error_or_nan_is_not_hidden():
    def fails_later(n, v, l):
        if (n[:, 2] < 0.5).any():
            raise ZeroDivisionError
        return 0.1

    with pytest.raises(ZeroDivisionError):
        pbrpy.render(pbrpy.Function(fails_later), **SMALL)
    undefined = pbrpy.Function(lambda n, v, l: np.where(n[:, 0] > 0.5, np.nan, 0.1))
    assert np.isnan(pbrpy.render(undefined, **SMALL)).any()


def test_a_preview_is_the_render_tone_mapped():
    options = SMALL | {"shadow": True, "exposure": 1}
    shown = pbrpy.to_display(pbrpy.render(pbrpy.materials.gold, **options))
    assert_array_equal(pbrpy.preview(pbrpy.materials.gold, **options), shown)


def test_samples_can_be_added_to_some_pixels(backend, rng):
    tracer = PathTracer("torus", pbrpy.Lambert(0.5), backend)
    setup = check_options(False, None, shape="torus", size=(12, 8), bounces=2)
    few, many, mixed = (tracer.film(setup) for _ in range(3))
    where = rng.random((8, 12)) < 0.5
    few.add(4), many.add(16), mixed.add(4), mixed.add(12, where)
    assert_array_equal(mixed.counts, np.where(where, 16, 4))
    assert_allclose(mixed.mean(), np.where(where[..., None], many.mean(), few.mean()), 1e-5)


def test_the_film_knows_its_noise_its_albedo_and_its_normals():
    model = pbrpy.Lambert((0.2, 0.4, 0.6))
    tracer, setup = (
        PathTracer("sphere", model, "cpu"),
        check_options(False, None, size=16, bounces=0),
    )
    singles = np.array(
        [pbrpy.render(model, size=16, bounces=0, samples=1, seed=k) for k in range(64)]
    )
    film = tracer.film(setup)
    film.add(64)
    assert_allclose(64 * film.variance().mean(), singles[..., :3].sum(-1).var(0).mean(), 0.15)
    albedo = film.guide("albedo", 16)
    assert_allclose(albedo[..., :3], albedo[..., 3:] * model.base_color, 1e-4)
    normals = pbrpy.render(model, size=16, output="normal")
    assert np.abs(film.guide("normal", 64) - normals).mean() < 0.01


def test_a_long_render_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_PATIENCE", 0)
    options = SMALL | {"size": 2, "samples": 600}
    pbrpy.render(pbrpy.Lambert(), progress=False, **options)
    assert not capsys.readouterr().err
    pbrpy.render(pbrpy.Lambert(), **options)
    assert "paths" in capsys.readouterr().err


@pytest.mark.parametrize(
    "wrong", [{"bounces": -1}, {"bounces": 1025}, {"seed": -1}, {"seed": 2**32}]
)
def test_wrong_arguments_are_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        pbrpy.render(pbrpy.Lambert(), **SMALL | wrong)


def soups(rng):
    scattered = rng.uniform(-1, 1, (3000, 1, 3)) + rng.normal(0, 0.05, (3000, 3, 3))
    # Each triangle is smaller than the last, which would make a deep tree.
    nested = 0.99 ** np.arange(2000)[:, None, None] * (1 + 0.2 * rng.normal(size=(2000, 3, 3)))
    return scattered, nested, np.concatenate([scattered[:1].repeat(500, 0), scattered[1:99]])


def test_rays_meet_what_the_rasteriser_draws(rng, backend):
    for corners in soups(rng):
        mesh = pbrpy.Mesh(corners.reshape(-1, 3))
        options = {"shape": mesh, "size": 64, "antialias": False}
        plain = pbrpy.render(pbrpy.Lambert(), output="normal", **options)
        setup = check_options(False, None, size=64, antialias=False, bounces=0)
        traced = (
            PathTracer(mesh._flat(False), pbrpy.Lambert(), backend).film(setup).guide("normal", 1)
        )
        assert plain[..., 3].any()
        assert np.isclose(traced, plain, atol=0.02).all(-1).mean() > 0.995


@pytest.mark.parametrize("width", [4, 8, 16])
def test_a_tree_holds_every_triangle_and_fits_the_stack(width, rng):
    for corners in soups(rng):
        flat = pbrpy.Mesh(corners.reshape(-1, 3))._flat(False)
        _, nodes, leaves = _core.build_bvh(flat.vertices, flat.triangles, width)
        assert_array_equal(np.unique(leaves.reshape(-1, 10, width)[:, 9]), np.arange(len(corners)))
        children, level, depth = nodes.reshape(-1, 8, width)[:, 6].astype(int), [0], 0
        while len(level):
            level, depth = children[level][children[level] > 0], depth + 1
        assert depth * (width - 1) + 2 <= schema.BVH_STACK[width]
