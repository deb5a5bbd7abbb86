"""The CPU against GL. Each scene compiles a program, so each holds several features."""

import numpy as np
import pytest

import pbrpy
from pbrpy import Material, Texture
from tests.oracle.material import BASE, LAYERS
from tests.oracle.panorama import mean_error

_RNG = np.random.default_rng(7)
_GRAIN = _RNG.random((96, 64, 4))
_BUMPS = np.dstack([0.35 + 0.3 * _GRAIN[..., :2], np.ones((96, 64))])


def grain(channel=None, **options):
    return Texture(_GRAIN if channel else _GRAIN[..., :3], channel=channel, **options)


LAMPS = [
    pbrpy.DirectionalLight((1, 2, 1.5), 2),
    pbrpy.PointLight((-3, 0.5, 2), 12),
    pbrpy.SpotLight((0.5, 3, -3), intensity=20),
]
SOLID = {"thickness": 2, "attenuation_color": (0.9, 0.6, 0.3), "attenuation_distance": 1}
LAYERED = Material(**BASE | LAYERS["everything"] | SOLID)
SET = Material(
    grain(scale=(0.5, 2), rotation=0.3, wrap="mirror"),
    grain("r", wrap="clamp", scale=0.3),
    grain("g", factor=0.6, bias=0.2),
    normal=Texture(_BUMPS, convention="dx", scale=0.4),
    height=grain("b", factor=0.004),
    specular=Texture(_GRAIN[:40, :24, 0]),  # placed like the next two, but of another size
    occlusion=grain("a", invert=True),
    opacity=grain("a", factor=0.5, bias=0.5),
    emissive=grain(factor=0.1, scale=0.05, filter="nearest"),
)
MAPPED_LAYERS = LAYERED.replace(
    **dict.fromkeys(
        ["clearcoat", "anisotropy", "iridescence", "transmission"], grain("r", scale=0.2)
    ),
    sheen_color=grain(),
    iridescence_thickness=grain("g", factor=300, bias=200, scale=0.2),
    thickness=grain("b", bias=1),
    clearcoat_normal=Texture(_BUMPS, scale=0.2),
    anisotropy_direction=Texture(_BUMPS * (0.5, 1, 1) + (0.5, 0, 0), scale=0.2),
)
SCENES = {
    "sphere, mirror": (Material(1.0, 1.0, 0.0), {"background": "environment"}),
    "sphere, layers": (LAYERED, {"environment": "outdoor", "lights": LAMPS}),
    "sphere, layers, integrated": (LAYERED.replace(layering="gltf"), {"samples": 32}),
    "sphere, maps": (SET, {"shadow": True, "background": "#406080"}),
    "plane, mapped layers": (MAPPED_LAYERS, {"shape": "plane", "turntable": [30, 200]}),
    "cube, maps, lamps": (SET, {"shape": "cube", "lights": LAMPS, "shadow": True}),
    "cube, glass": (pbrpy.materials.glass, {"shape": "cube"}),
    "cylinder, maps": (
        SET,
        {"shape": "cylinder", "background": "environment", "background_blur": 0.3},
    ),
    "torus, maps": (SET, {"shape": "torus", "environment": "outdoor", "shadow": True}),
    "torus, Beckmann": (pbrpy.CookTorrance(distribution="beckmann"), {"shape": "torus"}),
    "torus, normal": (SET, {"shape": "torus", "output": "normal"}),
    "cube, uv": (SET, {"shape": "cube", "output": "uv"}),
    "sphere, roughness": (SET, {"output": "roughness"}),
    "sphere, G": (Material(), {"output": "G"}),
}


@pytest.mark.parametrize("name", SCENES)
def test_the_backends_agree(name):
    model, scene = SCENES[name]
    cpu, gl = (pbrpy.render(model, size=128, backend=b, **scene) for b in ("cpu", "gl"))
    assert np.isfinite(cpu).all()
    levels = np.abs(pbrpy.to_display(cpu).astype(int) - pbrpy.to_display(gl)).max(-1)
    assert mean_error(gl, cpu) < 1e-3
    assert (levels > 2).mean() < 1e-3


@pytest.mark.parametrize("scene", [{"shape": "torus"}, {"samples": 8, "shadow": True}], ids=str)
def test_a_preview_is_the_render_displayed(backend, scene):
    model, scene = Material("tomato"), {"size": 96, **scene}
    expected = pbrpy.to_display(pbrpy.render(model, backend="cpu", **scene))
    levels = np.abs(pbrpy.preview(model, backend=backend, **scene).astype(int) - expected).max(-1)
    assert (levels > 2).mean() < 1e-3


def test_each_instruction_set_draws_the_same(instruction_set):
    scene = {"shape": "torus", "size": (67, 45), "environment": "outdoor", "shadow": True}
    cpu, gl = (pbrpy.render(SET, backend=name, **scene) for name in ("cpu", "gl"))
    assert mean_error(cpu, gl) < 1e-3
