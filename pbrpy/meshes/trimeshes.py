"""Takes meshes from trimesh objects, and from STL files, which trimesh reads."""

import io
import warnings
from typing import Any

import numpy as np

from pbrpy._base.colors import decode_srgb
from pbrpy._base.extras import require
from pbrpy.meshes.polygons import ABSENT, NO_TRIANGLES, Arrays, flip_v


def is_trimesh(value: object) -> bool:
    return any(cls.__module__.partition(".")[0] == "trimesh" for cls in type(value).__mro__)


def _piece(mesh: Any, transform: Any) -> Arrays:
    arrays = {"positions": np.asarray(mesh.vertices)}
    faces, visual = np.asarray(mesh.faces), mesh.visual
    if faces.min() < 0 or faces.max() >= len(mesh.vertices):
        raise ValueError(f"a face has an index out of range for {len(mesh.vertices)} vertices")
    # The property would invent smooth normals. trimesh's own exporters tell in the same way.
    if "vertex_normals" in mesh._cache:
        arrays["normals"] = np.asarray(mesh.vertex_normals)
    if visual.kind == "texture" and visual.uv is not None:
        arrays["uvs"] = flip_v(np.asarray(visual.uv))
    levels = decode_srgb(np.arange(256) / 255).clip(0, 1).astype(np.float32)
    # Beside UVs, trimesh keeps a glTF file's colours here, as the file has them: linear.
    if (colors := getattr(visual, "vertex_attributes", {}).get("color")) is not None:
        white = 1 if colors.dtype.kind == "f" else np.iinfo(colors.dtype).max
        arrays["colors"] = np.clip(colors[:, :3] / white, 0, 1)
    if visual.kind == "vertex":
        arrays["colors"] = levels[visual.vertex_colors[:, :3]]
    elif visual.kind == "face":
        arrays = {name: values[faces.ravel()] for name, values in arrays.items()}
        arrays["colors"] = levels[visual.face_colors[:, :3]].repeat(3, 0)
        faces = np.arange(faces.size).reshape(-1, 3)
    if not np.array_equal(transform, np.eye(4)):
        linear = transform[:3, :3]
        arrays["positions"] = arrays["positions"] @ linear.T + transform[:3, 3]
        if "normals" in arrays:
            arrays["normals"] = arrays["normals"] @ np.linalg.pinv(linear)
        faces = faces[:, ::-1] if np.linalg.det(linear) < 0 else faces
    return arrays | {"triangles": faces}


def trimesh_arrays(source: Any) -> Arrays:
    """The arguments of a `Mesh`, from a trimesh mesh or scene."""
    if not is_trimesh(source):
        raise TypeError(f"expected a trimesh object, not {type(source).__name__}")
    placed = [(source, np.eye(4))]
    if hasattr(source, "graph"):
        nodes = (source.graph[node] for node in source.graph.nodes_geometry)
        placed = [(source.geometry[name], transform) for transform, name in nodes]
    pieces = [_piece(mesh, at) for mesh, at in placed if len(getattr(mesh, "faces", ()))]
    if not pieces:
        raise ValueError(NO_TRIANGLES)
    if len(pieces) == 1:
        return pieces[0]
    counts = [len(piece["positions"]) for piece in pieces]
    firsts = np.cumsum([0, *counts[:-1]])
    joined = {"triangles": [p["triangles"] + f for p, f in zip(pieces, firsts, strict=True)]}
    for name, absent in ({"positions": ()} | ABSENT).items():
        if any(name in piece for piece in pieces):
            joined[name] = [
                piece[name] if name in piece else np.tile(absent, (count, 1))
                for piece, count in zip(pieces, counts, strict=True)
            ]
    return {name: np.concatenate(arrays) for name, arrays in joined.items()}


def read_stl(data: bytes) -> Arrays:
    trimesh = require("trimesh", "meshes")
    try:
        with warnings.catch_warnings(action="ignore"):
            scene = trimesh.load_scene(io.BytesIO(data), "stl", process=False)
    except Exception as error:  # Its parser fails with whatever bad input runs into.
        raise ValueError(f"it is cut short, or a number in it is malformed ({error})") from None
    return trimesh_arrays(scene)
