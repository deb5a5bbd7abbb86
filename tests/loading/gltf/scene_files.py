"""Writes small glTF scenes."""

import base64
import json

import DracoPy
import meshopt
import numpy as np

TRIANGLE = np.float32([[0, 0, 0], [1, 0, 0], [0, 1, 0]])
_COMPONENTS = {"b": 5120, "B": 5121, "h": 5122, "H": 5123, "I": 5125, "f": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class File(dict):
    """A document that starts as one node with one triangle, which is accessor 0."""

    def __init__(self, **members):
        self.data = b""
        self.primitive = {"attributes": {"POSITION": self.accessor(TRIANGLE)}}
        self.attributes = self.primitive["attributes"]
        self.update(
            asset={"version": "2.0"},
            scenes=[{"nodes": [0]}],
            nodes=[{"mesh": 0}],
            meshes=[{"primitives": [self.primitive]}],
        )
        self.update(members)

    def add(self, array, member):
        self.setdefault(array, []).append(member)
        return len(self[array]) - 1

    def span(self, data):
        start = len(self.data)
        self.data += bytes(data) + bytes(-len(bytes(data)) % 4)
        return {"buffer": 0, "byteOffset": start, "byteLength": len(bytes(data))}

    def view(self, data, **members):
        return self.add("bufferViews", self.span(data) | members)

    def describe(self, array, **members):
        kind = {
            "componentType": _COMPONENTS[array.dtype.char],
            "type": _TYPES[array.size // len(array)],
        }
        return self.add("accessors", kind | {"count": len(array)} | members)

    def accessor(self, array, **members):
        return self.describe(array, bufferView=self.view(array.tobytes()), **members)

    def meshopt(self, array, mode):
        size = {"count": len(array), "byteStride": array.nbytes // len(array), "mode": mode}
        packed = self.span(meshopt.encode_gltf_buffer(array, mode)) | size
        view = {"buffer": 1, "byteLength": array.nbytes}
        view["extensions"] = {"EXT_meshopt_compression": packed}
        return self.describe(array, bufferView=self.add("bufferViews", view))

    def draco(self, positions, triangles, colors):
        data = DracoPy.encode(positions, triangles, quantization_bits=16, colors=colors)
        ids = {a["attribute_type"]: a["unique_id"] for a in DracoPy.decode(data).attributes}
        packed = {
            "bufferView": self.view(data),
            "attributes": {"POSITION": ids[0], "COLOR_0": ids[2]},
        }
        return {
            "attributes": {
                "POSITION": self.describe(positions),
                "COLOR_0": self.describe(colors, normalized=True),
            },
            "indices": self.describe(triangles.ravel()),
            "extensions": {"KHR_draco_mesh_compression": packed},
        }

    def draco_attribute(self, name, values, *, is_flagged):
        """A triangle with normalized whole numbers. `is_flagged` says so to Draco as well."""
        unsigned = values.view(f"u{values.itemsize}")
        data = DracoPy.encode(
            TRIANGLE, [[0, 1, 2]], preserve_order=True, generic_attributes={5: unsigned}
        )
        # The encoder takes no signed types, so change the attribute's header: its kind, type,
        # width, whether it is normalized, and its id.
        code, width = 2 * values.itemsize, values.shape[1]
        changed = [4, code - (values.dtype.kind == "i"), width, is_flagged, 5]
        data = data.replace(bytes([4, code, width, 0, 5]), bytes(changed))
        ids = {a["attribute_type"]: a["unique_id"] for a in DracoPy.decode(data).attributes}
        packed = {"bufferView": self.view(data), "attributes": {"POSITION": ids[0], name: 5}}
        self.attributes[name] = self.describe(values, normalized=True)
        self.primitive["extensions"] = {"KHR_draco_mesh_compression": packed}

    def complete(self):
        uri = "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        return {"buffers": [{"uri": uri, "byteLength": len(self.data)}], **self}

    def write(self, folder):
        (folder / "scene.gltf").write_text(json.dumps(self.complete()))
        return folder / "scene.gltf"


def world_triangles(scene):
    """(triangles, 3, 3)."""
    flat = scene._flat
    points = flat.vertices[::5, :3].astype(float) * flat.radius + flat.centre
    return points[flat.triangles[:, :3].astype(int)]


def instanced(copies, corners):
    """Accessors without data are zeros, so the file stays tiny."""
    file = File()
    file.attributes["POSITION"] = file.describe(TRIANGLE, count=corners)
    attributes = {"SCALE": file.describe(TRIANGLE, count=copies)}
    file["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    return file


def with_everything():
    file = instanced(2, 3)
    file.attributes |= {
        "POSITION": 0,
        "NORMAL": file.meshopt(TRIANGLE, "ATTRIBUTES"),
        "TEXCOORD_0": file.accessor(np.uint16(TRIANGLE[:, :2]), normalized=True),
        "JOINTS_0": file.accessor(np.zeros((3, 4), "B")),
        "WEIGHTS_0": file.accessor(np.full((3, 4), 0.25, "f")),
    }
    file["accessors"][0]["sparse"] = {
        "count": 1,
        "indices": {"bufferView": file.view(b"\1"), "componentType": 5121},
        "values": {"bufferView": 0, "byteOffset": 12},
    }
    indices = file.meshopt(np.uint16([0, 1, 2]), "TRIANGLES")
    file.primitive |= {"indices": indices, "mode": 5, "material": 0, "targets": [{"POSITION": 0}]}
    compressed = file.draco(TRIANGLE, np.uint32([[0, 1, 2]]), np.uint8(TRIANGLE))
    file["meshes"][0] = {"primitives": [file.primitive, compressed], "weights": [0.5]}
    light = {"KHR_lights_punctual": {"light": 0}}
    file["nodes"][0] |= {"children": [1, 2], "rotation": [0, 0, 0, 1], "scale": [1, 2, 3]}
    file["nodes"] += [{"mesh": 0, "skin": 0}, {"camera": 0, "extensions": light}]
    binding = file.accessor(np.eye(4, dtype="f")[None])
    file.update(
        scene=0,
        skins=[{"joints": [2], "inverseBindMatrices": binding}],
        materials=[{"extensions": {"KHR_materials_anisotropy": {"anisotropyStrength": 1}}}],
        cameras=[{"type": "perspective", "perspective": {"yfov": 1}}],
        extensions={"KHR_lights_punctual": {"lights": [{"type": "spot", "range": 2}]}},
    )
    return file
