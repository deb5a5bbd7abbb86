"""A 512 × 512 sphere under three directional lights, to 8-bit pixels in a NumPy array."""

from functools import partial

import pbrpy

from ..cases import Call, Peer, SpeedCase, lazy
from ..checks import same_picture, similar
from ..workloads import SphereScene


def prepare_preview(scene: SphereScene, backend: str) -> Call:
    return partial(
        pbrpy.preview,
        pbrpy.CookTorrance(scene.base_color, scene.metallic, scene.roughness),
        size=scene.size,
        camera=pbrpy.Camera(position=(0, 0, scene.distance), fov=scene.fov),
        lights=[pbrpy.DirectionalLight(toward, intensity) for toward, intensity in scene.lights],
        backend=backend,
    )


CASES = [
    SpeedCase(
        f"preview {backend}",
        SphereScene,
        partial(prepare_preview, backend=backend),
        [
            # pyrender has its own masking term and gamma, and no tone map.
            Peer("pyrender", lazy("with_pyrender:preview"), similar(0.15)),
            Peer("moderngl", lazy("with_moderngl:preview"), same_picture),
        ],
    )
    for backend in ("cpu", "gl")
]
