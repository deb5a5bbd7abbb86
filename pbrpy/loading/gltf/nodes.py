"""Where a glTF document's nodes are, and which of them a scene shows."""

from collections.abc import Iterator

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy.loading.gltf.accessors import Accessors
from pbrpy.loading.gltf.values import Value
from pbrpy.meshes.frames import unit
from pbrpy.meshes.surface import MAX_POSITION

INSTANCING = "EXT_mesh_gpu_instancing"
VISIBILITY = "KHR_node_visibility"
MAX_NODES = 2**18

_AT_REST = {"translation": (0.0, 0.0, 0.0), "rotation": (0.0, 0.0, 0.0, 1.0), "scale": (1.0,) * 3}


def _compose(translation: FloatArray, rotation: FloatArray, scale: FloatArray) -> FloatArray:
    """(N, 4, 4), from N translations, quaternions and scales."""
    x, y, z, w = unit(rotation.T.astype(np.float64))
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    matrices = np.zeros((len(x), 4, 4))
    matrices[:, :3, :3] = np.moveaxis(np.array(rows), 2, 0) * scale[:, None]
    matrices[:, :3, 3], matrices[:, 3, 3] = translation, 1
    return matrices


def _local_transforms(nodes: list[Value]) -> FloatArray:
    columns = (
        np.reshape([node[key].numbers(len(rest), rest) for node in nodes], (-1, len(rest)))
        for key, rest in _AT_REST.items()
    )
    matrices = _compose(*columns)
    for matrix, node in zip(matrices, nodes, strict=True):
        if node["matrix"]:
            matrix[:3] = np.reshape(node["matrix"].numbers(16), (4, 4)).T[:3]
    return matrices


class Nodes:
    """The node hierarchy, which must be a forest: so a walk is never longer than the file."""

    def __init__(self, accessors: Accessors) -> None:
        self._accessors, self._document = accessors, accessors.document
        listed = self._document.json["nodes"]
        if listed.length() > MAX_NODES:
            listed.fail(f"has {listed.length():,} elements; the limit is {MAX_NODES:,}")
        self._nodes = listed.elements()
        self._children = [self._indices(node["children"]) for node in self._nodes]
        self._world = _local_transforms(self._nodes)

        parents: dict[int, int] = {}
        for parent, children in enumerate(self._children):
            for child in children:
                if child in parents:
                    self._nodes[child].fail("is a child twice, or part of a cycle of nodes")
                parents[child] = parent
        self._roots = [index for index in range(len(self._nodes)) if index not in parents]
        reached = list(self._roots)
        for index in reached:
            reached += self._children[index]
            if index in parents:
                self._world[index] = self._world[parents[index]] @ self._world[index]
        if unreached := parents.keys() - reached:
            self._nodes[min(unreached)].fail("is in a cycle of nodes, or below one")
        within = (np.abs(self._world) <= MAX_POSITION).all((1, 2))
        if not within.all():
            self._nodes[within.argmin()].fail(f"has a transform beyond {MAX_POSITION:g}")

    def _indices(self, references: Value) -> list[int]:
        for reference in (elements := references.elements()):
            self._document.follow(reference, "nodes")
        return [reference.integer() for reference in elements]

    def visible(self, scene: Value | None) -> Iterator[tuple[Value, FloatArray]]:
        """Each visible node and its world transform, depth first. Without a scene, all of them."""
        waiting = (self._indices(scene["nodes"]) if scene else self._roots)[::-1]
        seen = set()
        while waiting:
            index = waiting.pop()
            node = self._nodes[index]
            if index not in seen and node.extension(VISIBILITY)["visible"].flag(True):
                seen.add(index)
                waiting += reversed(self._children[index])
                yield node, self._world[index]

    def instance_count(self, node: Value) -> int:
        attributes = node.extension(INSTANCING)["attributes"]
        given = [attributes[key.upper()] for key in _AT_REST]
        counts = {self._accessors.count(index) for index in given if index}
        if len(counts) > 1:
            attributes.fail("differ in their counts")
        return counts.pop() if counts else 1

    def instances(self, node: Value, world: FloatArray) -> FloatArray:
        """(instances, 4, 4): each place where the node draws its mesh."""
        attributes = node.extension(INSTANCING)["attributes"]
        if not attributes:
            return world[None]
        columns = (
            self._accessors.floats(attributes[key.upper()], f"VEC{len(rest)}")
            if attributes[key.upper()]
            else np.tile(rest, (self.instance_count(node), 1))
            for key, rest in _AT_REST.items()
        )
        return world @ _compose(*columns)

    def joints(self, skin: Value) -> FloatArray:
        """(joints, 4, 4), from a skinned mesh's space to the world."""
        self._accessors.spend(128 * skin["joints"].length(), skin)
        joints, binding = self._world[self._indices(skin["joints"])], skin["inverseBindMatrices"]
        if not binding:
            return joints
        matrices = self._accessors.floats(binding, "MAT4")
        if len(matrices) < len(joints):
            binding.fail(f"has {len(matrices):,} matrices, for {len(joints):,} joints")
        return joints @ matrices[: len(joints)].reshape(-1, 4, 4).transpose(0, 2, 1)
