"""Textures, environments and stacks: a `Material` on a sphere, to 8-bit pixels."""

import itertools
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

import pbrpy

from ..cases import Call, Peer, SpeedCase, lazy
from ..checks import similar
from ..workloads import SphereScene

SCENE = SphereScene()
LAMPS = [pbrpy.DirectionalLight(toward, intensity) for toward, intensity in SCENE.lights]
PLAIN = pbrpy.Material(SCENE.base_color, SCENE.metallic, SCENE.roughness)


class Maps(NamedTuple):
    """8-bit images of 1024². Roughness is green, as glTF has it."""

    color: np.ndarray
    normal: np.ndarray
    roughness: np.ndarray


def maps() -> Maps:
    grain = np.random.default_rng(0).integers(0, 48, (3, 1024, 1024, 3))
    means = np.array([(190, 120, 70), (104, 104, 207), (0, 90, 0)])
    return Maps(*(grain + means[:, None, None]).astype(np.uint8))


def textured(images: Maps, backend: str) -> Call:
    material = pbrpy.Material(
        pbrpy.Texture(images.color),
        roughness=pbrpy.Texture(images.roughness, channel="g"),
        normal=pbrpy.Texture(images.normal),
    )
    return partial(pbrpy.preview, material, lights=LAMPS, backend=backend)


def lit(scene: SphereScene, backend: str, **lighting: object) -> Call:
    return partial(pbrpy.preview, PLAIN, size=scene.size, backend=backend, **lighting)


class Conductor(NamedTuple):
    """A rough metal in the studio. At 512² Mitsuba would take minutes to reach the same error."""

    size: int = 128
    roughness: float = 0.4
    eta: tuple[float, ...] = (0.25, 0.5, 1.5)
    k: tuple[float, ...] = (3.5, 2.25, 1.75)

    def render(self, samples: int) -> np.ndarray:
        options = {"masking": "smith_separable", "fresnel": "exact", "eta": self.eta, "k": self.k}
        model = pbrpy.CookTorrance(1.0, 1.0, self.roughness, **options)
        return pbrpy.render(model, size=self.size, samples=samples, backend="cpu")[..., :3]


def new_environment(_: object) -> Call:
    """Each call sees an image that the cache does not hold, and draws a picture of 8²."""
    image, serial = pbrpy.Environment("outdoor").pixels(), itertools.count()

    def call() -> np.ndarray:
        image[0, 0, 0] = next(serial) / 1e6
        return pbrpy.preview(PLAIN, size=8, environment=image, backend="cpu")

    return call


def stack(scene: SphereScene, backend: str) -> Call:
    materials = PLAIN.replace(roughness=np.linspace(0.3, 0.5, 1000))
    return partial(pbrpy.preview, materials, size=128, backend=backend)


def one_large(scene: SphereScene, backend: str) -> Call:
    """As many pixels as the stack."""
    return lit(replace(scene, size=round(128 * 1000**0.5)), backend)


def _cases(backend: str) -> list[SpeedCase]:
    # pyrender has its own masking term and gamma, and no tone map.
    pyrender = Peer("pyrender", lazy("studio_with_pyrender:textured"), similar(0.2))
    lamps = Peer("lights", partial(lit, backend=backend, lights=LAMPS), None)
    large = Peer("large", partial(one_large, backend=backend), None)
    return [
        SpeedCase(f"textured {backend}", maps, partial(textured, backend=backend), [pyrender]),
        SpeedCase(f"environment {backend}", SphereScene, partial(lit, backend=backend), [lamps]),
        SpeedCase(f"stack {backend}", SphereScene, partial(stack, backend=backend), [large]),
    ]


CASES = [
    *_cases("cpu"),
    *_cases("gl"),
    SpeedCase(
        "integrated",
        Conductor,
        lambda conductor: partial(conductor.render, 256),
        [Peer("mitsuba", lazy("studio_with_mitsuba:at_equal_error"), similar(0.03))],
    ),
    SpeedCase(
        "prepare 1k",
        SphereScene,
        new_environment,
        [Peer("pyrender", lazy("studio_with_pyrender:first_frame"), None)],
    ),
]
