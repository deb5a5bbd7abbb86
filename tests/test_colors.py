"""Integers from 0 to 255 are not taken for linear colours."""

import numpy as np
import pytest

import pbrpy

UP = (0, 0, 1)


def corner(**scene):
    return pbrpy.render(pbrpy.Material(), size=8, antialias=False, **scene)[0, 0, :3]


def ambient(color):
    return pbrpy.render(pbrpy.Lambert(1), size=3, lights=[], ambient=color)[1, 1, :3]


UNBOUNDED = [
    lambda c: pbrpy.DirectionalLight(UP, color=c).color,
    lambda c: pbrpy.SpotLight(UP, color=c).color,
    lambda c: pbrpy.Material(emissive=c).emissive,
    lambda c: pbrpy.Phong(emissive=[c, c]).emissive[1],
    lambda c: pbrpy.Texture(np.ones((1, 1)), factor=c).factor,
    lambda c: pbrpy.Function(lambda n, v, l, color: color, color=c).color,
    lambda c: corner(background=c),
    ambient,
]


@pytest.mark.parametrize("read", UNBOUNDED)
def test_srgb_levels_are_refused_and_both_remedies_work(read):
    levels = 255, 200, 100
    for form in tuple, np.array, lambda c: tuple(np.uint8(c)):
        with pytest.raises(ValueError, match=r"'rgb\(255, 200, 100\)'.*\(255.0, 200.0, 100.0\)"):
            read(form(levels))
    np.testing.assert_allclose(read("rgb(255, 200, 100)"), (1, 0.57758, 0.12744), 2e-3)
    for linear in (255.0, 200.0, 100.0), (300, 200, 100), (1, 0, 1):
        np.testing.assert_allclose(read(linear), linear, 2e-3)


def test_small_integers_are_linear_unless_the_colour_may_be_dark():
    assert pbrpy.Material(emissive=(10, 5, 2)).emissive.tolist() == [10, 5, 2]
    for name in "background", "ambient":
        with pytest.raises(ValueError, match="sRGB"):
            corner(**{name: (10, 10, 10)})


def test_only_colours_are_refused():
    assert pbrpy.CookTorrance(fresnel="exact", eta=1, k=(20, 30, 40)).k.tolist() == [20, 30, 40]
    source = """uniform vec3 lamp; uniform vec4 lampColor;
    vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y) { return lamp * lampColor.rgb; }"""
    shader = pbrpy.Shader(source, lamp=(100, 200, 50), lampColor=(1, 1, 1, 1))
    assert shader.eval(UP, UP, UP).tolist() == [100, 200, 50]
    with pytest.raises(ValueError, match="sRGB"):
        shader.replace(lampColor=(255, 200, 100, 255))
