"""Path tracing to equal error, from meshes and an environment in memory to the picture.

Every call builds its tree and its tables anew. PBRPY_BENCHMARK_GLTF names a scene without textures,
and PBRPY_BLENDER_PYTHON a Python that has bpy. The cases that need them are left out without them.
"""

import itertools
import os
import pkgutil
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import pbrpy
from pbrpy.meshes.mesh import shader_ball

from ..cases import Call, Peer, SpeedCase
from ..checks import similar

SIZE, BOUNCES, PEER_SAMPLES = 256, 8, 64
ETA, K = (0.25, 0.5, 1.5), (3.5, 2.25, 1.75)

# Draws the picture for a seed.
Draw = Callable[[int], np.ndarray]

_serial = itertools.count()


class Subject(NamedTuple):
    """`kind` is what the peers take every part's material to be."""

    kind: str
    parts: list[pbrpy.Part]
    camera: pbrpy.Camera
    sky: np.ndarray

    def meshes(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray, Any]]:
        """Each instance's positions, triangles, normals and material, in the world."""
        placed = []
        for part in self.parts:
            for matrix in part.transform.reshape(-1, 4, 4):
                positions = part.mesh.positions @ matrix[:3, :3].T + matrix[:3, 3]
                normals = part.mesh.normals @ np.linalg.inv(matrix[:3, :3])
                normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
                placed.append((positions, part.mesh.triangles, normals, part.material))
        return placed

    def draw(self, samples: int, seed: int = 0) -> np.ndarray:
        self.sky[0, 0, 0] = next(_serial) / 1e6  # so that no cache holds it
        return pbrpy.render(
            pbrpy.Scene(self.parts),
            size=SIZE,
            camera=self.camera,
            environment=self.sky,
            background="environment",
            bounces=BOUNCES,
            samples=samples,
            seed=seed,
            backend="cpu",
            progress=False,
        )[..., :3]


def ball(kind: str) -> Subject:
    conductor = {"masking": "smith_separable", "fresnel": "exact", "eta": ETA, "k": K}
    model = {
        "diffuse": pbrpy.Lambert(0.8),
        "metal": pbrpy.CookTorrance(1.0, 1.0, 0.3, **conductor),
        "glass": pbrpy.Dielectric(1.5, 0.2),
    }[kind]
    camera = pbrpy.Camera((1.7, 1.2, 3.8), fov=30)
    return Subject(kind, [pbrpy.Part(shader_ball(), model)], camera, pbrpy.Environment().pixels())


def gltf() -> Subject:
    scene = pbrpy.load_scene(os.environ["PBRPY_BENCHMARK_GLTF"])
    centre, radius = np.array(scene._flat.centre), scene._flat.radius
    camera = pbrpy.Camera(centre + radius * np.array([0.9, 0.6, 2.2]), centre, fov=32)
    return Subject("principled", list(scene.parts), camera, pbrpy.Environment().pixels())


def error(draw: Draw) -> float:
    """The root mean square of the noise after Reinhard's tone map, from two seeds."""
    first, second = (image / (1 + image) for image in map(draw, (1, 2)))
    return float(np.sqrt(np.mean((first - second) ** 2) / 2))


class Match(NamedTuple):
    ours: Call
    theirs: Call


def match(make: Callable[[], Subject], peer: str) -> Match:
    """pbrpy gets the fewest samples, in steps of four, that leave no more error than the peer's."""
    subject = make()
    theirs = pkgutil.resolve_name(f"benchmarks.peers.tracing_with_{peer}:prepare")(subject)
    target = error(theirs)
    samples = 4 * max(int(4 * (error(partial(subject.draw, 16)) / target) ** 1.4), 1)
    while error(partial(subject.draw, samples)) > target:
        samples += 4
    print(f"{subject.kind}: {samples} samples match {peer}'s {PEER_SAMPLES}, at {target:.4f}")
    return Match(partial(subject.draw, samples), partial(theirs, 0))


def _alike(ours: np.ndarray, theirs: np.ndarray) -> None:
    """In blocks of 32 pixels, since both are noisy."""
    similar(0.08)(*(x.reshape(-1, 32, SIZE // 32, 32, 3).mean((1, 3)) for x in (ours, theirs)))


_SUBJECTS = {f"ball {kind}": partial(ball, kind) for kind in ("diffuse", "metal", "glass")}
_SUBJECTS |= {"glTF": partial(gltf)} if "PBRPY_BENCHMARK_GLTF" in os.environ else {}
_PEERS = ["mitsuba", *["cycles"] * ("PBRPY_BLENDER_PYTHON" in os.environ)]

CASES = [
    SpeedCase(
        f"{name}, as {peer}",
        partial(match, make, peer),
        lambda match: match.ours,
        [Peer(peer, lambda match: match.theirs, _alike)],
    )
    for name, make in _SUBJECTS.items()
    for peer in _PEERS
]
