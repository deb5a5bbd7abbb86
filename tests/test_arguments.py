"""The words of errors that newcomers meet."""

import re

import numpy as np
import pytest

import pbrpy

UP = (0, 0, 1)
PIXELS = np.zeros((2, 2, 4), np.uint8)


@pytest.mark.parametrize(
    ("mistake", "meant"),
    [
        (lambda: pbrpy.Lambert().eval(UP, UP, UP, backend="gpu"), "gl"),
        (lambda: pbrpy.CookTorrance(masking="smith"), "smith_correlated"),
        (lambda: pbrpy.render(pbrpy.Material(), shape="ball"), "shader_ball"),
        (lambda: pbrpy.render(pbrpy.Material(), output="d"), "D"),
        (lambda: pbrpy.render(pbrpy.Material(), output="albedo"), "base_color"),
    ],
)
def test_a_wrong_name_gets_the_one_that_was_meant(mistake, meant):
    with pytest.raises(ValueError, match=f"Did you mean '{meant}'"):
        mistake()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: pbrpy.fit(pbrpy.Lambert, pbrpy.Lambert()), "not the class Lambert itself"),
        (lambda: pbrpy.testing.assert_finite(pbrpy.Environment()), "not an Environment"),
        (lambda: pbrpy.testing.assert_finite(lambda n, v, l: 0), "wrap it in pbrpy.Function"),
        (lambda: pbrpy.save(PIXELS, "a.png"), "path must be a string or a Path, not an array"),
        (lambda: pbrpy.preview_many([pbrpy.Material()], "out"), "paths must be .* not a Material"),
        (lambda: pbrpy.load_materials(["a", "b"]), "path must be .* not a list"),
        (lambda: pbrpy.preview(pbrpy.Mesh(np.eye(3))), "pass a mesh as shape="),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(mistake, message):
    with pytest.raises(TypeError, match=message):
        mistake()


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda: pbrpy.Material((255, 128, 0)), "write 'rgb(255, 128, 0)'"),
        (lambda: pbrpy.Material([255, 128, 0]), "write 'rgb(255, 128, 0)'"),
        (lambda: pbrpy.Material("wood.png"), "base_color=Texture('wood.png')"),
        (lambda: pbrpy.Material(roughness="wood.png"), "roughness=Texture('wood.png')"),
        (
            lambda: pbrpy.Lambert(pbrpy.Texture(PIXELS)),
            "Material or an OpenPBR takes textures",
        ),
        (lambda: pbrpy.grid([pbrpy.Material()]), "as from pbrpy.preview, not a Material"),
        (lambda: pbrpy.render(pbrpy.Material(), tonemap="agx"), "belongs to preview"),
        (lambda: pbrpy.render(pbrpy.Material(), background="studio"), "give 'environment'"),
        (lambda: pbrpy.Scene([("sphere", pbrpy.Material())]), "only built-in mesh"),
        (lambda: pbrpy.plot.furnace(pbrpy.Phong()), "furnace(model, 'shininess', values)"),
    ],
)
def test_a_likely_mistake_gets_its_remedy(mistake, advice):
    with pytest.raises((TypeError, ValueError), match=re.escape(advice)):
        mistake()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("value", [0.0, -0.0, 1.0, 1.001, -1e-30, -2.0, np.nan, -np.nan, np.inf])
def test_one_value_out_of_range_is_found_among_many(value, dtype, rng):
    roughness = rng.uniform(0, 1, 100).astype(dtype)
    roughness[57] = value
    if 0 <= value <= 1:
        np.testing.assert_array_equal(pbrpy.Material(roughness=roughness).roughness, roughness)
    else:
        with pytest.raises(ValueError, match=r"roughness must be from 0 to 1.* at index \[57\]"):
            pbrpy.Material(roughness=roughness)
