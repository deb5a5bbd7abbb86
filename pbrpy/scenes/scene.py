"""Meshes with their materials and places, and the lights and cameras among them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pbrpy._base.arguments import FloatArray, bounded_array, flag
from pbrpy._base.pictured import Pictured
from pbrpy.meshes.flat import FlatGeometry, Instances, flatten
from pbrpy.meshes.mesh import Mesh, as_mesh
from pbrpy.meshes.surface import MAX_POSITION, check_count
from pbrpy.models.mapping import VECTOR_MAPS
from pbrpy.models.model import Model
from pbrpy.models.stacks import single
from pbrpy.scenes.camera import Camera
from pbrpy.scenes.lights import DirectionalLight, Light, PointLight
from pbrpy.scenes.solids import baked_for, is_solid

UV_SETS = 2

_Item = TypeVar("_Item")


def _checked_transform(transform: ArrayLike | None) -> FloatArray:
    given = np.eye(4) if transform is None else transform
    matrices = bounded_array("transform", given, -MAX_POSITION, MAX_POSITION).astype(np.float64)
    if matrices.shape[-2:] != (4, 4) or matrices.ndim > 3 or not matrices.size:
        raise ValueError(f"transform must be (4, 4) or (instances, 4, 4), not {matrices.shape}")
    if np.abs(matrices[..., 3, :] - (0, 0, 0, 1)).max() > 1e-5:
        raise ValueError(
            "the last row of a transform must be (0, 0, 0, 1); translation is the last column"
        )
    matrices.flags.writeable = False
    return matrices


def _check_material(material: object) -> None:
    for mapped in single(material, "material")._maps:
        if mapped.texture.uv_set >= UV_SETS:
            raise ValueError(
                f"{mapped.field.name} has uv_set={mapped.texture.uv_set}; a mesh has sets 0 and 1"
            )


def tangent_set(material: Model) -> int | None:
    """The set of UVs that the material's tangents follow, or None if it needs no tangents."""
    sets = {mapped.field.name: mapped.texture.uv_set for mapped in material._maps}
    plain = 0 if material._reads_tangent else None
    return next((sets[name] for name in VECTOR_MAPS if name in sets), plain)


@dataclass(frozen=True, init=False, eq=False)
class Part:
    """A mesh with a material, placed by a (4, 4) `transform`, or once by each of a stack of them.

    Unless it is `double_sided`, its triangles are invisible from behind.
    """

    mesh: Mesh
    material: Model
    transform: FloatArray
    double_sided: bool
    name: str

    def __init__(
        self,
        mesh: object,
        material: Model,
        transform: ArrayLike | None = None,
        *,
        double_sided: bool = True,
        name: str = "",
    ) -> None:
        _check_material(material)
        vars(self).update(
            mesh=as_mesh(mesh),
            material=material.detach(),
            transform=_checked_transform(transform),
            double_sided=flag("double_sided", double_sided),
            name=name,
        )

    def replace(self, **changes: Any) -> "Part":
        return Part(**vars(self) | changes)


def _as_part(part: object) -> Part:
    if isinstance(part, tuple) and len(part) in (2, 3):
        return Part(*part)
    if not isinstance(part, Part):
        raise TypeError(
            f"a part must be a Part, (mesh, material) or (mesh, material, transform), not {part!r}"
        )
    return part


def _all_of(name: str, given: Iterable[_Item], *kinds: type) -> tuple[_Item, ...]:
    items = tuple(given) if isinstance(given, Iterable) else (given,)
    for item in items:
        if not isinstance(item, kinds):
            raise TypeError(f"{name} must hold pbrpy's {name}, not {item!r}")
    return items


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Scene(Pictured):
    """Something for `render` and `preview` to draw. Immutable.

    Each of `parts` is a `Part`, `(mesh, material)` or `(mesh, material, transform)`. The first of
    `cameras` is the default view.
    """

    parts: tuple[Part, ...]
    lights: tuple[Light, ...]
    cameras: tuple[Camera, ...]

    def __init__(
        self,
        parts: Iterable[Part | tuple[Any, ...]],
        *,
        lights: Iterable[Light] = (),
        cameras: Iterable[Camera] = (),
    ) -> None:
        vars(self).update(
            parts=tuple(map(_as_part, parts)),
            lights=_all_of("lights", lights, DirectionalLight, PointLight),
            cameras=_all_of("cameras", cameras, Camera),
        )
        if not self.parts:
            raise ValueError("a scene needs at least one part")
        check_count("triangles", self.triangle_count)

    @property
    def triangle_count(self) -> int:
        """Counting every instance."""
        return sum(len(p.mesh.triangles) * (p.transform.size // 16) for p in self.parts)

    @cached_property
    def _flat(self) -> FlatGeometry:
        """The form that the renderer reads."""
        share = 1 / max(sum(is_solid(part.material) for part in self.parts), 1)
        instances = []
        for part in self.parts:
            mesh, material = baked_for(part.mesh, part.material, share)
            surface = mesh._for(material)._surface(tangent_set(material))
            transforms = part.transform.reshape(-1, 4, 4)
            instances.append(Instances(surface, transforms, material, part.double_sided))
        return flatten(instances)

    def replace(self, **changes: Any) -> "Scene":
        """A scene like this one, with other `parts`, `lights` or `cameras`."""
        return Scene(**self.__getstate__() | changes)

    def __getstate__(self) -> dict[str, Any]:
        return {"parts": self.parts, "lights": self.lights, "cameras": self.cameras}

    def __repr__(self) -> str:
        return (
            f"<Scene: parts {len(self.parts):,}, triangles {self.triangle_count:,}, "
            f"lights {len(self.lights)}, cameras {len(self.cameras)}>"
        )
