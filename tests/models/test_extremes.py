"""Degenerate directions and parameters at the ends of their ranges."""

from itertools import product

import numpy as np
import pytest

import pbrpy
from tests.oracle import Spec, bounds, inputs

UP = (0.0, 0.0, 1.0)
COLORS = ("base_color", "specular_color", "eta", "k")


def awkward_directions(rng, dtype):
    """(n, v, l): grazing down to denormal cosines, with l = v, l = -v and mirror pairs."""
    info = np.finfo(dtype)
    tiny = [0, info.smallest_subnormal, info.tiny, 1e-30, 1e-20, np.sqrt(info.tiny), 1e-10]
    cosines = np.array([*tiny, info.eps, 1e-4, 0.5, 1 - info.eps, 1], np.float64)
    nv, nl, azimuth = np.array(list(product(cosines, cosines, (0, np.pi / 2, np.pi)))).T
    v, l = inputs.from_polar(nv, 0.0), inputs.from_polar(nl, azimuth)
    v, l = np.concatenate([v, v, v]), np.concatenate([l, -v, v * (-1, 1, 1)])
    upright = np.tile(UP, (len(v), 1)), v, l
    # In a turned frame, rounding decides which side of the horizon a direction is on.
    rotation = inputs.rotations(rng, len(v))
    return [np.concatenate([direction, rotation.apply(direction)]) for direction in upright]


def corners(spec, **ends):
    """`spec` at every combination of `ends`, along an axis before that of the directions."""
    columns = np.array(list(product(*ends.values())), np.float64).T
    arguments = {
        name: column[:, None, None] if name in COLORS else column[:, None]
        for name, column in zip(ends, columns, strict=True)
    }
    return spec.replace(**arguments)


def assert_finite_and_non_negative(engine, rng, spec):
    n, v, l = engine.cast(*awkward_directions(rng, engine.dtype))
    f = engine.eval(spec.build(), n, v, l)
    bad = np.argwhere(~(np.isfinite(f) & (f >= 0)))
    if len(bad):
        row, column, _ = bad[0]
        parameters = {
            name: value[row].item() if isinstance(value, np.ndarray) else value
            for name, value in spec.arguments.items()
        }
        directions = [direction[column].tolist() for direction in (n, v, l)]
        pytest.fail(f"{len(bad)} bad values: {f[row, column]} at {parameters}, {directions}")


@pytest.mark.parametrize("variant", inputs.VARIANTS, ids=str)
def test_finite_and_non_negative(engine, rng, variant):
    ends = {"base_color": (0, 1)}
    if variant.kind.endswith("Phong"):
        ends |= {"specular_color": (0, 1), "shininess": (0, 1e-30, 1, 1e6)}
    elif variant.kind != "Lambert":
        ends["roughness"] = (0, 1e-30, 0.5, 1)
    if variant.kind == "CookTorrance":
        ends["metallic"] = (0, 1)
    assert_finite_and_non_negative(engine, rng, corners(variant, **ends))


@pytest.mark.parametrize(
    ("fresnel", "ends"),
    [
        ("schlick", {"f0": (0, 1)}),
        ("schlick", {"ior": (0.01, 1, 100)}),
        ("schlick", {"balance": (0, 1)}),
        ("exact", {"f0": (0, 1e-30, 1 - 1e-9, 1)}),
        ("exact", {"ior": (0.01, 1 - 1e-7, 1, 1 + 1e-7, 100)}),
        ("exact", {"base_color": (1e-30, 1e-8, 0.9999, 1)}),
        ("exact", {"eta": (0.001, 1, 100), "k": (0, 1e-30, 1, 100)}),
    ],
    ids=str,
)
def test_finite_at_the_ends_of_optional_parameters(engine, rng, fresnel, ends):
    spec = corners(Spec(fresnel=fresnel), roughness=(0, 1), metallic=(0, 1), **ends)
    assert_finite_and_non_negative(engine, rng, spec)


@pytest.mark.parametrize(
    "model",
    [
        pbrpy.Material(layering="gltf", anisotropy=1, transmission=1, thickness=1),
        pbrpy.Material(anisotropy=1, transmission=1, thickness=1, dispersion=1),
        pbrpy.OpenPBR(specular_roughness_anisotropy=1, transmission_weight=1),
    ],
    ids=["gltf", "balanced", "openpbr"],
)
def test_anisotropic_glass_gives_zero_for_a_zero_vector(main_engine, model):
    n, v, l = np.array([UP, (0.6, 0, 0.8), (0, 0.6, -0.8)])[:, None] * (1 - np.eye(3))[..., None]
    np.testing.assert_array_equal(main_engine.eval(model, n, v, l), 0)
    np.testing.assert_array_equal(main_engine.pdf(model, n, v, l), 0)
    np.testing.assert_array_equal(main_engine.sample(model, n[:2], v[:2], (0.3,) * 3).weight, 0)


@pytest.mark.parametrize("spec", inputs.CLASSES, ids=str)
class TestDirections:
    def test_zero_unless_both_are_above_the_surface(self, engine, spec):
        above, level, below = (0.6, 0, 0.8), (0, 1, 0), (-0.6, 0, -0.8)
        v, l = np.array(list(product((above, level, below), repeat=2))).transpose(1, 0, 2)
        f = engine.eval(spec.build(), UP, v, l)
        assert (f[0] > 0).all()
        np.testing.assert_array_equal(f[1:], 0)

    def test_a_degenerate_one_affects_its_own_element_alone(self, engine, rng, spec):
        clean = np.array(inputs.uniform(rng, 100), engine.dtype)
        model = spec.build()
        expected = engine.eval(model, *clean)
        spoilt, rows = clean.copy(), iter(rng.permutation(100))
        for operand in spoilt:
            row = next(rows)
            operand[row] = expected[row] = 0
            for value, axis in product((np.nan, np.inf, -np.inf), range(3)):
                row = next(rows)
                operand[row, axis], expected[row] = value, np.nan
        np.testing.assert_array_equal(engine.eval(model, *spoilt), expected)

    def test_nan_is_not_hidden_by_another_direction(self, engine, spec):
        l = [(0, 0, -1), (0, 0, 0), UP]
        assert np.isnan(engine.eval(spec.build(), UP, (np.nan, 0, 1), l)).all()

    def test_any_finite_length_is_normalised(self, engine, spec):
        # Small integers times powers of two stay exact, even as denormals.
        directions = np.array([(1, 2, 7), (-3, 1, 5), (5, 2, 6)], engine.dtype)
        info = np.finfo(engine.dtype)
        half = info.maxexp // 2
        powers = [info.minexp - info.nmant, info.minexp, -half - 6, -half, 0, half, info.maxexp - 3]
        scaled = np.ldexp(directions, np.array(list(product(powers, repeat=3)))[..., None])
        f = engine.eval(spec.build(), *scaled.transpose(1, 0, 2))
        bounds.assert_matches(
            f, spec, *np.broadcast_to(directions, scaled.shape).transpose(1, 0, 2)
        )


@pytest.mark.parametrize("length", [1e-300, 1e-50, 1e50, 1e300])
def test_float64_lengths_beyond_float32_are_normalised(backend, rng, length):
    n, v, l = inputs.uniform(rng, 50)
    f = Spec().build().eval(n * length, v, l * length, backend=backend)
    bounds.assert_matches(f, Spec(), n, v, l)


def test_tuples_beyond_float32_are_normalised_beside_float32_arrays(backend):
    v = np.array([(0.6, 0, 0.8)], np.float32)
    f = Spec().build().eval((0, 0, 1e-60), v, (0, 1e60, 1e60), backend=backend)
    bounds.assert_matches(f, Spec(), UP, v, (0, 1, 1))
