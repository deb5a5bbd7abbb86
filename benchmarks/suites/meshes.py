"""A glTF file of one torus at 512 × 512 under three directional lights, to 8-bit pixels.

"frame" draws a loaded scene again. "first" goes from the file to its picture, with imports done and
GL contexts open in both tools.
"""

import tempfile
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

import pbrpy

from ..cases import Call, Peer, SpeedCase, lazy
from ..checks import similar
from ..workloads import SphereScene


@dataclass(frozen=True)
class MeshFile:
    path: Path
    setting: SphereScene


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


@cache
def write_torus(triangles: int) -> MeshFile:
    import trimesh

    setting = SphereScene()
    sides = round((triangles / 4) ** 0.5)
    mesh = trimesh.creation.torus(0.75, 0.35, major_sections=2 * sides, minor_sections=sides)
    mesh.apply_transform(trimesh.transformations.rotation_matrix(np.radians(-35), (1, 0, 0)))
    material = trimesh.visual.material.PBRMaterial(
        baseColorFactor=(*setting.base_color, 1.0),
        metallicFactor=setting.metallic,
        roughnessFactor=setting.roughness,
    )
    mesh.visual = trimesh.visual.TextureVisuals(material=material)
    path = Path(_scratch().name, f"{triangles}.glb")
    mesh.export(path, include_normals=True)
    return MeshFile(path, setting)


def _preview(scene: pbrpy.Scene, setting: SphereScene, backend: str) -> np.ndarray:
    return pbrpy.preview(
        scene,
        size=setting.size,
        camera=pbrpy.Camera(position=(0, 0, setting.distance), fov=setting.fov),
        lights=[pbrpy.DirectionalLight(toward, intensity) for toward, intensity in setting.lights],
        backend=backend,
    )


def prepare_frame(file: MeshFile, backend: str) -> Call:
    return partial(_preview, pbrpy.load_scene(file.path), file.setting, backend)


def prepare_first(file: MeshFile, backend: str) -> Call:
    return lambda: prepare_frame(file, backend)()


def prepare_balls(textured: bool, backend: str, distinct: bool) -> Call:
    """700 small balls, which share a material or each have their own."""
    import trimesh

    rng = np.random.default_rng(0)
    ball = pbrpy.Mesh.from_trimesh(trimesh.creation.icosphere(2, 0.45))
    poses = np.tile(np.eye(4), (700, 1, 1))
    poses[:, 0, 3], poses[:, 1, 3] = np.divmod(np.arange(700), 26)
    colors = (pbrpy.Texture(rng.random((16, 16, 3))) if textured else rng.random(3) for _ in poses)
    materials = [pbrpy.Material(color, *rng.random(2)) for color in colors]
    parts = [(ball, materials[index * distinct], pose) for index, pose in enumerate(poses)]
    return partial(pbrpy.preview, pbrpy.Scene(parts), backend=backend)


CASES = [
    SpeedCase(
        f"mesh {kind} {triangles:,} {backend}",
        partial(write_torus, triangles),
        partial(prepare, backend=backend),
        # pyrender has its own masking term and gamma, and no tone map.
        [Peer("pyrender", lazy(f"meshes_with_pyrender:{kind}"), similar(0.15))],
    )
    for kind, prepare in (("frame", prepare_frame), ("first", prepare_first))
    for backend in ("cpu", "gl")
    for triangles in (1000, 30_000, 1_000_000)
] + [
    SpeedCase(
        f"700 {kind} materials {backend}",
        partial(bool, kind == "textured"),
        partial(prepare_balls, backend=backend, distinct=True),
        [Peer("one material", partial(prepare_balls, backend=backend, distinct=False), None)],
    )
    for kind in ("plain", "textured")
    for backend in ("cpu", "gl")
]
