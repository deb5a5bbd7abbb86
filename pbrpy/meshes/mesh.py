"""A triangle mesh."""

import os
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from pbrpy._base.arguments import FloatArray, flag
from pbrpy._base.errors import prefixed
from pbrpy._base.files import PathLike
from pbrpy._base.pictured import Pictured
from pbrpy.meshes import files, trimeshes
from pbrpy.meshes.ball import ball_arrays
from pbrpy.meshes.flat import FlatGeometry, Instances, flatten
from pbrpy.meshes.frames import smooth_normals, with_tangents
from pbrpy.meshes.projection import box_projected
from pbrpy.meshes.surface import Indices, Surface, checked_surface
from pbrpy.models.model import Model


class Mesh(Pictured):
    """Triangles, to pass as `shape=` or to put in a `Scene`. Immutable; the arrays are copied.

    positions: (V, 3). Up is +Y, and the front faces +Z.
    triangles: (T, 3) indices, anticlockwise from outside. By default, each three positions in turn.
    normals: (V, 3). Without them the faces are flat, unless `smooth` averages them.
    uvs, uvs1: (V, 2), with (0, 0) at an image's top left. `Texture(uv_set=1)` reads `uvs1`.
        Without `uvs`, textures are projected from the sides of a box.
    tangents: (V, 4), as in glTF, and ignored without `normals`. By default, MikkTSpace's.
    colors: (V, 3) or (V, 4), linear, from 0 to 1. They multiply the base colour and opacity.
    """

    triangles: Indices
    positions: FloatArray
    normals: FloatArray | None
    uvs: FloatArray | None
    uvs1: FloatArray | None
    tangents: FloatArray | None
    colors: FloatArray | None
    _surfaces: dict[int | None, Surface]
    _flats: dict[int | None, FlatGeometry]

    def __init__(
        self,
        positions: ArrayLike,
        triangles: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        uvs1: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        smooth: bool = False,
    ) -> None:
        surface = checked_surface(
            positions,
            triangles,
            normals=normals,
            uvs=uvs,
            uvs1=uvs1,
            tangents=None if normals is None else tangents,
            colors=colors,
        )
        given = surface.normals
        if flag("smooth", smooth) and (given is None or not given.any(1).all()):
            generated = smooth_normals(surface)
            if given is not None:  # Of a file's objects, only some may have normals.
                generated = np.where(given.any(1, keepdims=True), given, generated)
            generated.flags.writeable = False
            surface = surface._replace(normals=generated)
        vars(self).update(surface._asdict(), _surfaces={}, _flats={})

    @staticmethod
    def from_trimesh(mesh: Any, *, smooth: bool = False) -> "Mesh":
        """The geometry, UVs and colours of a `trimesh.Trimesh`, or of all of a `trimesh.Scene`."""
        return Mesh(**trimeshes.trimesh_arrays(mesh), smooth=smooth)

    @staticmethod
    def load(path: PathLike, *, smooth: bool = False) -> "Mesh":
        """Reads an OBJ, PLY or STL file."""
        with prefixed(path):
            return Mesh(**files.read(Path(path)), smooth=smooth)

    def _for(self, material: Model) -> "Mesh":
        """This mesh, with UVs if it has none and the material's textures need them."""
        is_textured = any(mapped.texture.uv_set == 0 for mapped in material._maps)
        return self._box_projected if is_textured and self.uvs is None else self

    @cached_property
    def _box_projected(self) -> "Mesh":
        return Mesh(**box_projected(self._surface(None))._asdict())

    def _surface(self, tangent_set: int | None) -> Surface:
        """What is drawn, with tangents that follow one set of UVs if that is given."""
        if tangent_set not in self._surfaces:
            self._surfaces[tangent_set] = (
                Surface(*(getattr(self, name) for name in Surface._fields)).compacted()
                if tangent_set is None
                else with_tangents(self._surface(None), tangent_set)
            )
        return self._surfaces[tangent_set]

    def _flat(self, tangents: bool, uv_set: int = 0) -> FlatGeometry:
        """The form that the renderer reads: one double-sided group without a material."""
        followed = (0 if self.uvs1 is None else uv_set) if tangents else None
        if followed not in self._flats:
            instances = Instances(self._surface(followed), np.eye(4)[None], None, True)
            self._flats[followed] = flatten([instances])
        return self._flats[followed]

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Surface._fields}

    def __setstate__(self, arrays: dict[str, Any]) -> None:
        Mesh.__init__(self, **arrays)

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError("a Mesh is immutable")

    __delattr__ = __setattr__

    def __repr__(self) -> str:
        held = (f", {name}" for name in Surface._fields[2:] if getattr(self, name) is not None)
        counts = f"{len(self.triangles):,} triangles, {len(self.positions):,} vertices"
        return f"<Mesh of {counts}{''.join(held)}>"


@cache
def shader_ball() -> Mesh:
    """A mesh with convex, concave, flat and thin parts. It stands on y = -1 and faces +Z."""
    return Mesh(**ball_arrays())


def as_mesh(shape: object) -> Mesh:
    """From a Mesh, "shader_ball", the path of a mesh file, or a trimesh object."""
    if isinstance(shape, Mesh):
        return shape
    if isinstance(shape, str | os.PathLike):
        if isinstance(shape, str) and not Path(shape).suffix and shape != "shader_ball":
            raise ValueError(f"the only built-in mesh is 'shader_ball', not {shape!r}")
        return shader_ball() if shape == "shader_ball" else Mesh.load(shape)
    if trimeshes.is_trimesh(shape):
        return Mesh.from_trimesh(shape)
    raise TypeError(
        "a mesh must be a Mesh, 'shader_ball', the path of an OBJ, PLY or STL file, "
        f"or a trimesh object, not {type(shape).__name__}"
    )
