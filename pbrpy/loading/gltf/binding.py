"""The material that each of a glTF scene's primitives is drawn with."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pbrpy.loading.gltf.document import Document
from pbrpy.loading.gltf.materials import MaterialReader
from pbrpy.loading.gltf.values import Value
from pbrpy.models.material import Material
from pbrpy.textures.texture import Texture

VARIANTS = "KHR_materials_variants"


class Binding(NamedTuple):
    material: Material
    alpha_mode: str
    double_sided: bool
    uv_sets: tuple[int, int]  # the file's sets that the material reads as 0 and 1

    def with_vertex_alpha(self) -> Material:
        """A material that is blended even where only its vertices are translucent."""
        opacity = self.material.opacity
        if self.alpha_mode != "BLEND" or isinstance(opacity, Texture) or opacity < 1:
            return self.material
        return self.material.replace(opacity=Texture(np.ones((1, 1), np.float32)))


class MaterialBinder:
    """Builds each material once. `variant` is an index among the document's variants."""

    def __init__(self, document: Document, variant: int | None) -> None:
        self._document, self._variant = document, variant
        self._bindings: dict[str | None, Binding] = {}
        self._chosen: dict[str, Binding] = {}
        self._images: dict[str, Texture] = {}
        self.unsupported: list[str] = []

    def binding(self, primitive: Value) -> Binding:
        if primitive.place not in self._chosen:  # Each pose of a mesh asks again.
            self._chosen[primitive.place] = self._choose(primitive)
        return self._chosen[primitive.place]

    def _choose(self, primitive: Value) -> Binding:
        index = primitive["material"]
        for mapping in primitive.extension(VARIANTS)["mappings"].elements():
            if self._variant in [variant.integer() for variant in mapping["variants"].elements()]:
                index = mapping["material"]
        index = replace(index, raw=None) if index.raw == -1 else index  # tinygltf's word for none
        material = index and self._document.follow(index, "materials")
        key = material.place if material else None
        if key not in self._bindings:
            self._bindings[key] = self._read(material)
        return self._bindings[key]

    def _read(self, source: Value) -> Binding:
        reader = MaterialReader(self._document, source)
        material = reader.build(self._images)
        self.unsupported += reader.unsupported + reader.corrections
        textures = {mapped.field.name: mapped.texture for mapped in material._maps}
        used = sorted({texture.uv_set for texture in textures.values()})
        sets = 0, 1
        if max(used, default=0) > 1:
            sets = used[0], used[:2][-1]
            self.unsupported += (f"TEXCOORD_{n}, a material's third set of UVs" for n in used[2:])
            moved = {n: t.replace(uv_set=int(t.uv_set == sets[1])) for n, t in textures.items()}
            material = material.replace(**moved)
        return Binding(material, reader.alpha_mode, reader.double_sided, sets)
