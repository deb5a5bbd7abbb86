"""The backends are held to each sample's conditioning, whichever layer makes it."""

import numpy as np
import pytest

import pbrpy
from pbrpy.testing import assert_backends_agree

ROUGHNESS = np.array([0.0, 0.02, 0.05, 0.1, 0.3, 1.0])


@pytest.mark.parametrize(
    "model",
    [
        pbrpy.CookTorrance(0.9, 1, ROUGHNESS),
        pbrpy.CookTorrance(0.9, 1, ROUGHNESS, distribution="beckmann"),
        pbrpy.CookTorrance(0.9, 0, ROUGHNESS, distribution="blinn_phong", diffuse="eon"),
        pbrpy.Phong(shininess=np.array([0.5, 1e2, 1e4, 1e6]), normalized=True),
        pbrpy.Material(roughness=1, clearcoat=1, clearcoat_roughness=ROUGHNESS),
        pbrpy.Material(0, roughness=1, sheen_color=1, sheen_roughness=ROUGHNESS),
        pbrpy.Material(roughness=ROUGHNESS, anisotropy=0.9, transmission=0.5, iridescence=1),
    ],
    ids=["ggx", "beckmann", "blinn_phong", "phong", "clearcoat", "sheen", "layers"],
)
def test_sharp_lobes_agree(model):
    assert assert_backends_agree(model).level_error <= 1


class BrighterSamples(pbrpy.Material):
    def eval(self, *directions, backend="auto", **keywords):
        f = super().eval(*directions, backend=backend, **keywords)
        return f * (1.0005 if backend == "gl" else 1)


def assert_disagree(model, words):
    with pytest.raises(AssertionError, match=words) as caught:
        assert_backends_agree(model)
    assert pbrpy.current_device().name in str(caught.value)


def test_a_mirror_lobe_does_not_excuse_other_samples():
    assert_disagree(BrighterSamples(roughness=np.zeros(2)), "a sample")


def test_a_mirror_lobe_does_not_excuse_other_pixels(monkeypatch):
    def brighter_on_gl(model, *, backend, **scene):
        images = pbrpy.render(model, backend=backend, **scene)
        images[1, ..., :3] *= 1.005 if backend == "gl" else 1
        return images

    monkeypatch.setattr("pbrpy.testing.agreement.render", brighter_on_gl)
    assert_disagree(pbrpy.Material(roughness=np.zeros(2)), r"a pixel(?s:.*)\[1\]")


def test_traced_pictures_are_compared_too(monkeypatch):
    glass = pbrpy.Dielectric(1.5, np.array([0.0, 0.3]))
    assert_backends_agree(glass, bounces=6)

    def one_bounce_short_on_gl(model, *, backend, **scene):
        if backend == "gl" and "bounces" in scene:
            scene["bounces"] -= 1
        return pbrpy.render(model, backend=backend, **scene)

    monkeypatch.setattr("pbrpy.testing.agreement.render", one_bounce_short_on_gl)
    with pytest.raises(AssertionError, match="a traced picture"):
        assert_backends_agree(glass, bounces=2)
