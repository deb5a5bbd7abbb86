"""Reading a torus of a million triangles from a file, with imports done and the file in memory."""

import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np

import pbrpy

from ..cases import Call, Peer, SpeedCase


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


def write_torus(name: str, *, textured: bool = False, **options: str) -> Path:
    import trimesh

    mesh = trimesh.creation.torus(0.75, 0.35, major_sections=1000, minor_sections=500)
    if textured:
        mesh.vertex_normals = mesh.vertex_normals
        mesh.visual = trimesh.visual.TextureVisuals(uv=mesh.vertices[:, :2] * 0.4 + 0.5)
    path = Path(_scratch().name, name)
    mesh.export(path, **options)
    return path


def with_trimesh(path: Path) -> Call:
    import trimesh

    return lambda: trimesh.load_scene(path, process=False, skip_materials=True)


def same_triangles(ours: pbrpy.Mesh, scene) -> None:
    (theirs,) = scene.geometry.values()
    np.testing.assert_allclose(ours.positions[ours.triangles], theirs.triangles, atol=1e-6)


CASES = [
    SpeedCase(
        f"read {name}",
        workload,
        lambda path: partial(pbrpy.Mesh.load, path),
        [Peer("trimesh", with_trimesh, same_triangles)],
    )
    for name, workload in {
        "OBJ": partial(write_torus, "plain.obj"),
        "OBJ with normals and UVs": partial(write_torus, "textured.obj", textured=True),
        "binary PLY": partial(write_torus, "binary.ply"),
        "text PLY": partial(write_torus, "text.ply", encoding="ascii"),
    }.items()
]
