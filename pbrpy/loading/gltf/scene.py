"""A glTF file as a `Scene`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pbrpy._base.arguments import FloatArray, suggestion
from pbrpy.loading.gltf.accessors import MESHOPT, Accessors
from pbrpy.loading.gltf.binding import VARIANTS, MaterialBinder
from pbrpy.loading.gltf.document import Document, naming
from pbrpy.loading.gltf.lights_cameras import LIGHTS, read_lights_and_cameras
from pbrpy.loading.gltf.materials import EXTENSIONS
from pbrpy.loading.gltf.nodes import INSTANCING, VISIBILITY, Nodes
from pbrpy.loading.gltf.primitives import DRACO, Pose, read_primitive, triangle_count
from pbrpy.loading.gltf.textures import IMAGE_EXTENSIONS
from pbrpy.loading.gltf.values import Value
from pbrpy.meshes.surface import MAX_COUNT
from pbrpy.scenes.scene import Part, Scene

_SUPPORTED = {
    *EXTENSIONS,
    *MESHOPT,
    *(DRACO, INSTANCING, LIGHTS, VARIANTS, VISIBILITY),
    *("KHR_mesh_quantization", "KHR_texture_transform"),
    *IMAGE_EXTENSIONS,
}
_LIMITS = {"primitives": 2**17, "instances": 2**22, "triangles": MAX_COUNT, "vertices": MAX_COUNT}

_Placed = tuple[Value, FloatArray]


def _pick(name: str, wanted: object, options: Value) -> int | None:
    """The index of the scene or variant that the user gave by index or by name."""
    if wanted is None:
        return None
    if isinstance(wanted, bool) or not isinstance(wanted, int | np.integer | str):
        raise TypeError(f"{name} must be an index or a name, not {wanted!r}")
    names = [option["name"].text("") for option in options.elements()]
    for index, known in enumerate(names):
        if wanted in (index, known):
            return index
    listed = ", ".join(f"{index} {known!r}" for index, known in enumerate(names[:50])) or "none"
    raise ValueError(
        f"{options.file} has no {name} {wanted!r}; it has {listed}.{suggestion(wanted, names)}"
    )


class _PartReader:
    """Makes one part of each primitive, however many nodes show it."""

    def __init__(self, accessors: Accessors, nodes: Nodes, binder: MaterialBinder) -> None:
        self._accessors, self._document = accessors, accessors.document
        self._nodes, self._binder = nodes, binder
        self._totals = dict.fromkeys(_LIMITS, 0)
        self.unsupported: list[str] = []

    def parts(self, placed: list[_Placed]) -> list[Part]:
        alike: dict[tuple[object, ...], list[_Placed]] = {}
        for node, world in placed:
            skin = node["skin"].integer() if node["skin"] else None
            key = node["mesh"].integer(), skin, _weights(node)
            alike.setdefault(key, []).append((node, world))
        # Everything is counted before anything is read.
        plans = [(users, self._drawn(users)) for users in alike.values()]
        return [part for users, drawn in plans if drawn for part in self._read(users, drawn)]

    def _count(self, cause: Value, **amounts: int) -> None:
        for what, amount in amounts.items():
            self._totals[what] += amount
            if self._totals[what] > _LIMITS[what]:
                cause.fail(f"takes the scene over the limit of {_LIMITS[what]:,} {what}")

    def _drawn(self, users: list[_Placed]) -> list[Value]:
        mesh = self._document.follow(users[0][0]["mesh"], "meshes")
        copies = sum(self._nodes.instance_count(node) for node, _ in users)
        self._count(mesh, primitives=mesh["primitives"].length())
        drawn = []
        for primitive in mesh["primitives"].elements():
            if triangles := triangle_count(self._accessors, primitive):
                self._count(mesh, triangles=copies * triangles, instances=copies)
                drawn.append(primitive)
            else:
                self.unsupported.append("points, lines and primitives without positions")
        return drawn

    def _read(self, users: list[_Placed], drawn: list[Value]) -> Iterator[Part]:
        node = users[0][0]
        mesh = self._document.follow(node["mesh"], "meshes")
        skin = node["skin"] and self._document.follow(node["skin"], "skins")
        weights = _weights(node if node["weights"] else mesh)
        self._accessors.spend(1024 * len(weights) * len(drawn), mesh["weights"])
        pose = Pose(weights, self._nodes.joints(skin) if skin else None)
        transforms = np.concatenate([self._nodes.instances(*user) for user in users])
        for primitive in drawn:
            binding = self._binder.binding(primitive)
            shape = read_primitive(self._accessors, primitive, pose, binding)
            self._count(mesh, vertices=len(transforms) * len(shape.positions))
            translucent = shape.colors is not None and (shape.colors[:, 3:] < 1).any()
            material = binding.with_vertex_alpha() if translucent else binding.material
            # A skinned mesh is placed by its joints, and its own node's transform is ignored.
            is_skinned = skin and primitive["attributes"]["JOINTS_0"]
            places = None if is_skinned else transforms[0] if len(transforms) == 1 else transforms
            name = mesh["name"].lenient([]).text("")
            with naming(node):
                part = Part(shape, material, places, double_sided=binding.double_sided, name=name)
            yield part


def _weights(holder: Value) -> tuple[float, ...]:
    return tuple(weight.number() for weight in holder["weights"].elements())


def read_scene(
    path: Path, scene: object, variant: object, root: Path | None
) -> tuple[Scene, tuple[str, ...]]:
    """The scene, and what it leaves out."""
    document = Document(path, root)
    json = document.json
    required = json["extensionsRequired"]
    if missing := sorted({name.text() for name in required.elements()} - _SUPPORTED):
        required.fail(f"lists what pbrpy does not support: {', '.join(missing)}")
    binder = MaterialBinder(
        document, _pick("variant", variant, json.extension(VARIANTS)["variants"])
    )
    index = _pick("scene", scene, json["scenes"])
    chosen: Value | None
    if index is None and json["scene"]:
        chosen = document.follow(json["scene"], "scenes")
    else:
        chosen = json["scenes"].at(index or 0) if json["scenes"].length() else None

    accessors = Accessors(document)
    # What overflows is caught as a number that is not finite.
    with np.errstate(all="ignore"):
        nodes = Nodes(accessors)
        visible = list(nodes.visible(chosen))
        reader = _PartReader(accessors, nodes, binder)
        parts = reader.parts([(node, world) for node, world in visible if node["mesh"]])
        lights, cameras = read_lights_and_cameras(document, visible, reader.unsupported)
    if not parts:
        (chosen or json).fail("has no triangles to draw")
    unsupported = tuple(dict.fromkeys([*reader.unsupported, *accessors.notes, *binder.unsupported]))
    with naming(chosen or json):
        return Scene(parts, lights=lights, cameras=cameras), unsupported
