"""`preview` exposes for a lamp."""

import numpy as np
import pytest

import pbrpy
from pbrpy import Material, Texture

ORANGE = np.array([1.0, 0.4, 0.1])


def shown(model, **options):
    return pbrpy.preview(model, size=17, **options)


@pytest.mark.parametrize(
    "lamp",
    [
        Material(emissive=ORANGE, emissive_strength=1e4),
        Material(emissive=ORANGE, emissive_strength=1e4, opacity=0.5, clearcoat=1),
        Material(emissive=Texture(np.full((2, 2, 3), 5e3 * ORANGE))),
        pbrpy.Lambert(emissive=3e3 * ORANGE),
    ],
)
def test_a_lamp_shows_its_colour(lamp):
    expected = pbrpy.to_display(ORANGE)[:3]
    np.testing.assert_allclose(shown(lamp)[8, 8, :3], expected, atol=2)
    assert shown(lamp, exposure=0)[8, 8, :3].min() > 250


def spots():
    texels = np.zeros((8, 8))
    texels[3, 3] = 1
    return Texture(texels, filter="nearest")


@pytest.mark.parametrize(
    "model",
    [
        Material(emissive=ORANGE, emissive_strength=15),
        Material(emissive=0, emissive_strength=1e4),
        Material(emissive=spots(), emissive_strength=1e4),
        Material(emissive=1, emissive_strength=1e4, opacity=0),
        Material(emissive=1, emissive_strength=np.zeros(0)),
    ],
)
def test_other_models_keep_their_exposure(model):
    np.testing.assert_array_equal(shown(model), shown(model, exposure=0))


def test_a_stack_is_exposed_for_its_brightest_lamp():
    lamps = Material(emissive=ORANGE, emissive_strength=[1024, 4096])
    np.testing.assert_allclose(shown(lamps), shown(lamps, exposure=-12), atol=1)


def test_a_batch_draws_a_lamp_again_when_the_exposure_is_fixed(tmp_path):
    Material(emissive=ORANGE, emissive_strength=1e4).save(tmp_path / "lamp.json")
    blues = []
    for options in {}, {"exposure": 0}:
        pbrpy.preview_many(tmp_path / "lamp.json", tmp_path / "out", size=17, **options)
        blues.append(pbrpy.images.read_image(tmp_path / "out" / "lamp.png")[8, 8, 2])
    assert blues[0] < 100 < 250 < blues[1]
