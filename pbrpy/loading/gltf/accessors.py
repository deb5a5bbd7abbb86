"""A glTF document's arrays of numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.extras import require
from pbrpy.loading.gltf.document import Document, naming
from pbrpy.loading.gltf.values import Value
from pbrpy.meshes.surface import MAX_ATTRIBUTE, MAX_COUNT

MAX_DECODED_BYTES = 2**32
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")

_UNSIGNED = {5121: "u1", 5123: "<u2", 5125: "<u4"}
_COMPONENTS = {5120: "i1", 5122: "<i2", 5126: "<f4", **_UNSIGNED}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_MAX_ELEMENTS = 3 * MAX_COUNT


class Accessors:
    """Reads each accessor and buffer view once, and bounds the memory that they take together."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._views: dict[str, bytes] = {}
        self._arrays: dict[tuple[str, str], NDArray[Any]] = {}
        self.notes: list[str] = []
        self._spent = 0

    def spend(self, size: int, cause: Value) -> None:
        """Counts bytes that are about to be made."""
        self._spent += size
        if self._spent > MAX_DECODED_BYTES:
            cause.fail(f"takes the decoded geometry over the limit of {MAX_DECODED_BYTES:,} bytes")

    def count(self, index: Value) -> int:
        return self.document.follow(index, "accessors")["count"].integer(None, 1, _MAX_ELEMENTS)

    def floats(
        self, index: Value, *types: str, decoded: Any = None, name: str = ""
    ) -> NDArray[np.float32]:
        """(count, width), all finite. `decoded` is what Draco gave for the attribute `name`."""
        accessor = self.document.follow(index, "accessors")
        accessor["type"].choice(dict.fromkeys(types, True))
        if decoded is None and (accessor.place, name) in self._arrays:
            return self._arrays[accessor.place, name]
        raw = self._stored(index, _COMPONENTS, decoded)
        values = raw.astype(np.float32, order="C", copy=False)
        # Draco's decoder widens 16 bits to 32, and gives signed numbers as floats, which it has
        # already scaled if its own stream calls them normalized.
        stored = np.dtype(accessor["componentType"].choice(_COMPONENTS))
        is_scaled = raw.dtype.kind == "f" and (stored.kind == "f" or np.abs(values).max() < 1.01)
        # Integer colours are always normalized, even if the exporter does not say so.
        if not is_scaled and (accessor["normalized"].flag(False) or name == "COLOR_0"):
            largest = np.iinfo(raw.dtype if stored.kind == "f" else stored).max
            values = np.maximum(values / largest, -1)
        # Exporters leave NaN, or garbage, where a face has no area or no UVs.
        is_optional = name.startswith(("NORMAL", "TANGENT", "TEXCOORD", "COLOR"))
        limit = MAX_ATTRIBUTE if is_optional else np.finfo(np.float32).max
        if not -limit <= values.min() <= values.max() <= limit:
            bad = ~(np.abs(values) <= limit).all(1, keepdims=True)
            if not is_optional:
                accessor.fail(
                    f"has a NaN or an infinity in element {bad.argmax():,}, for {index.place}"
                )
            self.notes.append(f"{index.place} at {bad.sum():,} vertices (it is NaN or too large)")
            values = np.where(bad, np.float32(name == "COLOR_0"), values)
        if decoded is None:
            self._arrays[accessor.place, name] = values
        return values

    def indices(self, index: Value) -> NDArray[Any]:
        self.document.follow(index, "accessors")["type"].choice({"SCALAR": True})
        return self._stored(index, _UNSIGNED, None)[:, 0]

    def view(self, index: Value) -> bytes:
        view = self.document.follow(index, "bufferViews")
        if view.place not in self._views:
            packed = view.extension(MESHOPT[0]) or view.extension(MESHOPT[1])
            self.spend((packed or view)["byteLength"].integer(), view)
            self._views[view.place] = self._unpack(packed) if packed else self.document.view(view)
        return self._views[view.place]

    def _unpack(self, packed: Value) -> bytes:
        count = packed["count"].integer(None, 1, _MAX_ELEMENTS)
        stride = packed["byteStride"].integer(None, 1, 256)
        self.spend(2 * count * stride, packed)
        how = packed["mode"].text(), packed["filter"].text("NONE")
        data, meshopt = self.document.view(packed), require("meshopt", "meshopt")
        with naming(packed):
            return bytes(meshopt.decode_gltf_buffer(data, count, stride, *how).data)

    def _stored(self, index: Value, components: dict[int, str], known: Any) -> NDArray[Any]:
        accessor = self.document.follow(index, "accessors")
        dtype = accessor["componentType"].choice(components)
        shape = self.count(index), accessor["type"].choice(_WIDTHS)
        self.spend(4 * shape[0] * shape[1], accessor)
        if known is not None:
            if known.shape[1] != shape[1]:
                accessor.fail(f"has {shape[1]} components, and its data has {known.shape[1]}")
            return np.asarray(known)
        has_data = accessor["bufferView"]
        values = self._strided(accessor, shape, dtype) if has_data else np.zeros(shape, dtype)
        if sparse := accessor["sparse"]:
            count, places = sparse["count"].integer(None, 1, shape[0]), sparse["indices"]
            rows = self._strided(places, (count, 1), places["componentType"].choice(_UNSIGNED))
            if rows.max() >= shape[0]:
                places.fail(f"has {rows.max():,}, which is out of range for {shape[0]:,} elements")
            values = values.copy()
            values[rows[:, 0]] = self._strided(sparse["values"], (count, shape[1]), dtype)
        return values

    def _strided(self, holder: Value, shape: tuple[int, int], dtype: str) -> NDArray[Any]:
        view = self.document.follow(holder["bufferView"], "bufferViews")
        component = np.dtype(dtype).itemsize
        element = component * shape[1]
        stride = view["byteStride"].integer(0, 0, 256) or element
        if stride < element:
            view["byteStride"].fail(f"is {stride}, less than an element of {holder.place}")
        data, start = self.view(holder["bufferView"]), holder["byteOffset"].integer(0)
        end = start + stride * (shape[0] - 1) + element
        if end > len(data):
            holder.fail(f"ends at byte {end:,}, past its buffer view of {len(data):,}")
        return np.ndarray(shape, dtype, data, start, (stride, component))
