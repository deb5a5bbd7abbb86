"""The polygons of a USD surface, with the primvars that its material reads."""

from typing import Any

import numpy as np

from pbrpy._base.colors import encode_srgb
from pbrpy.loading.usd import primitives
from pbrpy.loading.usd.layers import pxr
from pbrpy.loading.usd.networks import Network
from pbrpy.meshes.polygons import Arrays, Attribute, Polygons
from pbrpy.meshes.surface import Indices

TYPES = "Mesh", *primitives.TYPES

_UV_TYPES = "texCoord2f[]", "texCoord2d[]", "texCoord2h[]", "float2[]"


def array_of(attribute: Any, time: Any, dtype: type) -> Any:
    value = attribute.Get(time) if attribute else None
    return np.array(() if value is None else value, dtype, ndmin=1)


class Gprim:
    def __init__(self, prim: Any, time: Any, unsupported: list[str]) -> None:
        self._prim, self._time, self._unsupported = prim, time, unsupported
        self._primvars = pxr("UsdGeom").PrimvarsAPI(prim)
        self._known: dict[tuple[str, int], Attribute | None] = {}
        self._is_mesh = prim.GetTypeName() == "Mesh"
        self._polygons = self._mesh() if self._is_mesh else primitives.tessellate(prim, time)
        self.is_drawn = self._polygons.sizes > 2
        holes = self._array("holeIndices", np.intp)
        self.is_drawn[holes[(holes >= 0) & (holes < len(self.is_drawn))]] = False

    def _array(self, name: str, dtype: type) -> Any:
        return array_of(self._prim.GetAttribute(name), self._time, dtype)

    def _mesh(self) -> Polygons:
        sizes, corners = (self._array(f"faceVertex{x}", np.int32) for x in ("Counts", "Indices"))
        points = self._array("points", np.float32).reshape(-1, 3)
        if sizes.min(initial=0) < 0 or sizes.sum() != len(corners):
            raise ValueError(f"its faceVertexCounts do not add up to its {len(corners):,} indices")
        if len(corners) and not 0 <= corners.min() <= corners.max() < len(points):
            raise ValueError(f"a face has an index out of range for {len(points):,} points")
        return Polygons(sizes, {"positions": Attribute(points, corners)})

    def _spread(self, name: str, values: Any, width: int, interpolation: str) -> Attribute | None:
        """A value for each corner."""
        sizes, corners = self._polygons.sizes, self._polygons.attributes["positions"].indices
        if interpolation == "faceVarying":
            indices: Indices = np.arange(len(corners))
        elif interpolation == "uniform":
            indices = np.arange(len(sizes)).repeat(sizes)
        else:
            indices = np.zeros_like(corners) if interpolation == "constant" else corners
        values = np.atleast_2d(np.array(() if values is None else values, np.float32))
        if values.shape[1] < width or indices.max(initial=0) >= len(values):
            self._unsupported.append(f"the {name} of {self._prim.GetName()}, which do not fit it")
            return None
        return Attribute(values[:, :width], indices)

    def _primvar(self, name: str, width: int) -> Attribute | None:
        if (name, width) not in self._known:
            primvar = self._primvars.FindPrimvarWithInheritance(name) if name else None
            attribute = None
            if primvar and primvar.HasAuthoredValue():
                values = primvar.ComputeFlattened(self._time)
                attribute = self._spread(name, values, width, primvar.GetInterpolation())
            self._known[name, width] = attribute
        return self._known[name, width]

    def _normals(self) -> Attribute | None:
        if self._primvar("normals", 3) is None and (own := self._array("normals", np.float32)).size:
            interpolation = pxr("UsdGeom").Mesh(self._prim).GetNormalsInterpolation()
            self._known["normals", 3] = self._spread("normals", own, 3, interpolation)
        return self._known["normals", 3]

    def _uvs(self, name: str) -> Attribute | None:
        """Exporters name the primvar one way in the mesh and another in the material."""
        others = (x for x in self._primvars.GetPrimvarsWithValues() if x.GetTypeName() in _UV_TYPES)
        names = name, "st", *(primvar.GetPrimvarName() for primvar in others)
        return next(filter(None, (self._primvar(name, 2) for name in names)), None)

    def arrays(self, faces: Indices, network: Network | None) -> Arrays:
        """The arguments of a `Mesh`, for these faces."""
        attributes: dict[str, Attribute | None] = {}
        if self._is_mesh:
            first, second, *_ = *(network.uv_sets if network else ()), "", ""
            attributes = {"normals": self._normals(), "uvs": self._uvs(first)}
            attributes["uvs1"] = self._primvar(second, 2)
        name = network.colors if network and network.xml else "displayColor"
        if colors := self._primvar(name, 3):  # `Polygons` have a mesh file's sRGB.
            attributes["colors"] = colors._replace(values=encode_srgb(colors.values.clip(0, 1)))
        arrays = self._polygons.triangulated(faces, {k: x for k, x in attributes.items() if x})
        if self._is_mesh and self._prim.GetAttribute("orientation").Get() == "leftHanded":
            arrays["triangles"] = arrays["triangles"][:, ::-1]
        scheme = self._prim.GetAttribute("subdivisionScheme").Get() if self._is_mesh else "none"
        return arrays | {"smooth": scheme not in ("none", "bilinear")}
