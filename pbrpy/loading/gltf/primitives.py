"""A glTF primitive as a `Mesh`, in its rest pose."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import FloatArray
from pbrpy._base.extras import require
from pbrpy.loading.gltf.accessors import Accessors
from pbrpy.loading.gltf.binding import Binding
from pbrpy.loading.gltf.document import naming
from pbrpy.loading.gltf.values import Value
from pbrpy.meshes.frames import normal_matrices
from pbrpy.meshes.mesh import Mesh

DRACO = "KHR_draco_mesh_compression"
_TRIANGLES, _FAN = 4, 6  # The mode between them is a strip.
_TYPES = {
    "POSITION": ("VEC3",),
    "NORMAL": ("VEC3",),
    "TANGENT": ("VEC4",),
    "TEXCOORD": ("VEC2",),
    "COLOR": ("VEC3", "VEC4"),
    "JOINTS": ("VEC4",),
    "WEIGHTS": ("VEC4",),
}


class Pose(NamedTuple):
    weights: tuple[float, ...]  # of the morph targets
    joints: FloatArray | None  # (joints, 4, 4), from the mesh's space to the world


def _mode(primitive: Value) -> int:
    return primitive["mode"].integer(_TRIANGLES, 0, _FAN)


def triangle_count(accessors: Accessors, primitive: Value) -> int:
    """From the JSON alone. It is 0 for points and lines, and without positions."""
    mode, positions = _mode(primitive), primitive["attributes"]["POSITION"]
    if mode < _TRIANGLES or not positions:
        return 0
    if accessors.document.follow(primitive["indices"] or positions, "accessors")["count"].raw == 0:
        return 0
    count = accessors.count(primitive["indices"] or positions)
    if count < 3 or (mode == _TRIANGLES and count % 3):
        primitive.fail(f"has {count:,} corners, which do not make whole triangles")
    return count // 3 if mode == _TRIANGLES else count - 2


def _as_triangles(corners: NDArray[Any], mode: int) -> NDArray[Any]:
    if mode == _TRIANGLES:
        return corners.reshape(-1, 3)
    if mode == _FAN:
        return np.stack(np.broadcast_arrays(corners[1:-1], corners[2:], corners[0]), -1)
    triangles = np.stack([corners[:-2], corners[1:-1], corners[2:]], -1)
    triangles[1::2] = triangles[1::2, [0, 2, 1]]
    return triangles


class _Vertices:
    """A primitive's triangles, and the attributes of the vertices that they use."""

    def __init__(self, accessors: Accessors, primitive: Value) -> None:
        self._accessors, self._primitive = accessors, primitive
        self._draco = primitive.extension(DRACO)
        positions = primitive["attributes"]["POSITION"]
        if self._draco:
            self._decoded = self._decode()
            self._count, triangles = len(self._decoded.points), np.asarray(self._decoded.faces)
        else:
            self._count, indices = accessors.count(positions), primitive["indices"]
            corners = accessors.indices(indices) if indices else np.arange(self._count, dtype="u4")
            triangles = _as_triangles(corners, _mode(primitive))
        low, high = int(triangles.min()), int(triangles.max())
        if high >= self._count:
            primitive["indices"].fail(
                f"has the index {high:,}, which is out of range for {self._count:,} vertices"
            )
        # Many primitives may each use a little of one long accessor.
        self._used: Any = slice(low, high + 1)
        if high - low > triangles.size:
            self._used, triangles = np.unique(triangles, return_inverse=True)
        elif low:
            triangles = triangles - low
        self.triangles = triangles.reshape(-1, 3)

    def _decode(self) -> Any:
        data = self._accessors.view(self._draco["bufferView"])
        self._accessors.spend(len(data), self._draco)
        draco = require("DracoPy", "draco")
        try:
            decoded = draco.decode(data)
        except (draco.FileTypeException, ValueError, TypeError, RuntimeError, MemoryError) as error:
            self._draco.fail(f"cannot be decompressed: {error}")
        if not len(getattr(decoded, "faces", ())) or decoded.points is None:
            self._draco.fail("holds no triangles")
        self._accessors.spend(4 * np.size(decoded.faces), self._draco)
        return decoded

    def attribute(self, name: str, target: Value | None = None) -> FloatArray | None:
        """The primitive's own values, or the displacements in one of its morph targets."""
        index = (target or self._primitive["attributes"])[name]
        if not index:
            return None
        stored = None
        if not target and (key := self._draco["attributes"][name]):
            found = self._decoded.get_attribute_by_unique_id(key.integer())
            stored = (found or {}).get("data")
            if stored is None:
                key.fail("is not among the compressed attributes")
        types = ("VEC3",) if target and name == "TANGENT" else _TYPES[name.partition("_")[0]]
        values = self._accessors.floats(index, *types, decoded=stored, name=name)
        if len(values) != self._count:
            index.fail(f"has {len(values):,} elements, for {self._count:,} vertices")
        used: FloatArray = values[self._used]
        if target:
            self._accessors.spend(used.nbytes, target)
        return used

    def morphed(self, name: str, weights: tuple[float, ...]) -> FloatArray | None:
        values = self.attribute(name)
        if values is None or not any(weights):
            return values
        values = values.astype(np.float64)
        targets = self._primitive["targets"]
        for at, weight in enumerate(weights[: targets.length()]):
            if weight and (offsets := self.attribute(name, targets.at(at))) is not None:
                width = min(offsets.shape[1], values.shape[1])
                values[:, :width] += np.float64(weight) * offsets[:, :width]
        return values

    def skin_matrices(self, joints: FloatArray) -> FloatArray | None:
        """(vertices, 3, 4), or None for a primitive that is not bound to the skin."""
        blended: Any = None
        total: Any = 0.0
        layer = 0
        while (indices := self.attribute(f"JOINTS_{layer}")) is not None:
            attributes = self._primitive["attributes"]
            weights = self.attribute(f"WEIGHTS_{layer}")
            if weights is None:
                attributes[f"WEIGHTS_{layer}"].fail("is missing")
            indices = np.where(weights == 0, 0, indices)
            if indices.min() < 0 or indices.max() >= len(joints):
                attributes[f"JOINTS_{layer}"].fail(f"is out of range for {len(joints):,} joints")
            self._accessors.spend(96 * len(indices), attributes)
            for joint, weight in zip(indices.T.astype(np.intp), weights.T, strict=True):
                term = joints[joint, :3] * weight[:, None, None]
                blended = term if blended is None else blended + term
            total, layer = total + weights.sum(1), layer + 1
        # Quantised weights do not quite add up to 1.
        return blended if blended is None else blended / np.where(total, total, 1)[:, None, None]


def read_primitive(accessors: Accessors, primitive: Value, pose: Pose, binding: Binding) -> Mesh:
    """With the two sets of UVs that its material reads, and no vertex alpha if that is opaque."""
    vertices = _Vertices(accessors, primitive)
    uv_sets = (f"TEXCOORD_{n}" for n in binding.uv_sets)
    names = "POSITION", "NORMAL", "TANGENT", *uv_sets, "COLOR_0"
    arrays: list[Any] = [vertices.morphed(name, pose.weights) for name in names]
    positions, normals, tangents, uvs, uvs1, colors = arrays
    if uvs is None and binding.material._maps:
        uvs = np.zeros((len(positions), 2), np.float32)  # As in other viewers: no projection.
    if colors is not None:
        colors = np.clip(colors[:, :3] if binding.alpha_mode == "OPAQUE" else colors, 0, 1)
    if pose.joints is not None and (skin := vertices.skin_matrices(pose.joints)) is not None:
        linear = skin[:, :, :3]
        positions = np.einsum("vij,vj->vi", linear, positions) + skin[:, :, 3]
        if normals is not None:
            normals = np.einsum("vij,vj->vi", normal_matrices(linear), normals)
        if tangents is not None:
            rotated = np.einsum("vij,vj->vi", linear, tangents[:, :3])
            tangents = np.concatenate([rotated, tangents[:, 3:]], 1)
    with naming(primitive):
        return Mesh(
            positions,
            vertices.triangles,
            normals=normals,
            uvs=uvs,
            uvs1=uvs1,
            tangents=tangents,
            colors=colors,
        )
