"""UVs for a mesh that has none."""

import numpy as np

from pbrpy.meshes.frames import face_normals
from pbrpy.meshes.surface import Indices, Surface, check_count

# Right and down, as seen from +X, +Y and +Z, and then from -X, -Y and -Z.
_RIGHT = np.array([(0, 0, -1), (1, 0, 0), (1, 0, 0), (0, 0, 1), (1, 0, 0), (-1, 0, 0)])
_DOWN = np.array([(0, -1, 0), (0, 0, 1), (0, -1, 0), (0, -1, 0), (0, 0, -1), (0, -1, 0)])


def sides_of(surface: Surface) -> Indices:
    """The side of a box that each triangle faces."""
    normals = face_normals(surface)
    return np.asarray(np.concatenate([normals, -normals]).argmax(0))


def box_projected(surface: Surface) -> Surface:
    """Each triangle takes its UVs from the side that it faces of a cube around the mesh."""
    keys = 6 * surface.triangles.astype(np.intp) + sides_of(surface)[:, None]
    used = np.zeros(6 * len(surface.positions), bool)
    used[keys] = True
    vertices, side = np.divmod(np.flatnonzero(used), 6)
    check_count("vertices", len(vertices))
    split = surface.gathered(vertices, (np.cumsum(used, dtype=np.int32) - 1)[keys])
    low, high = split.positions.min(0), split.positions.max(0)
    points = (split.positions - (low + high) / 2) / ((high - low).max() or 1)
    uvs = np.column_stack([(points * axes[side]).sum(1) for axes in (_RIGHT, _DOWN)]) + 0.5
    return split._replace(uvs=uvs, tangents=None)
