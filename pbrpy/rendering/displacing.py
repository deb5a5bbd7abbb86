"""Displaces a render's geometry, as finely as its picture can show."""

import math
import weakref
from functools import cache

import numpy as np

from pbrpy._base.cache import Cache
from pbrpy.meshes.displacement import Tessellation, displaced, tessellate
from pbrpy.meshes.flat import FlatGeometry
from pbrpy.meshes.mesh import Mesh
from pbrpy.models.model import Model
from pbrpy.rendering.options import Setup
from pbrpy.rendering.relief import height_map, split
from pbrpy.scenes.camera import pixel_size
from pbrpy.scenes.scene import Scene, tangent_set
from pbrpy.scenes.solids import baked_for
from pbrpy.textures.texture import Texture

# The longest edge of a displaced surface. Its maps shade whatever is finer.
_EDGE_PIXELS = 3.0
_MOST_TRIANGLES = 1 << 21

_tessellations: Cache[Tessellation | None] = Cache(2**27, lambda x: x.nbytes if x else 1024)


def _longest_edge(setup: Setup, flat: FlatGeometry) -> float:
    """In the world."""
    camera, radius = setup.camera, flat.radius
    if camera is None:
        return _EDGE_PIXELS * 2 * radius / min(setup.width, setup.height)
    distance = max(math.dist(camera.position, flat.centre) - radius / 2, radius / 2)
    return _EDGE_PIXELS * pixel_size(camera, setup.height) * (1.0 if camera.height else distance)


def _displaced(
    mesh: Mesh, model: Model, height: Texture, longest: float, most: int, *, pins_border: bool
) -> Mesh:
    if height.uv_set > 1:
        raise ValueError(f"{height!r} asks for a third set of UVs, and a mesh has two")
    if mesh.uvs is None and not height.uv_set:
        mesh = mesh._box_projected
    mesh, uv_set = mesh._for(model), tangent_set(model)

    def make() -> Tessellation | None:
        surface = mesh._surface(uv_set)
        return tessellate(surface, height.uv_set, longest, most, pins_border=pins_border)

    key = weakref.ref(mesh), uv_set, height.uv_set, longest, most, pins_border
    fine = _tessellations.get(key, make, mesh)
    return Mesh(**displaced(fine, height)._asdict()) if fine else mesh


def displaced_mesh(mesh: Mesh, model: Model, setup: Setup) -> tuple[Mesh, Model]:
    """With the model that shades it."""
    mesh, model = baked_for(mesh, model)
    model, height = split(model)
    longest = _longest_edge(setup, mesh._flat(False))
    return _displaced(mesh, model, height, longest, _MOST_TRIANGLES, pins_border=False), model


def displaced_scene(scene: Scene, setup: Setup) -> Scene:
    moved = [part for part in scene.parts if height_map(part.material)]
    if not moved:
        return scene
    longest = _longest_edge(setup, scene._flat)
    copies = sum(part.transform.size // 16 for part in moved)
    has_neighbours = len(scene.parts) > 1 or copies > 1
    split_once = cache(split)  # Parts that share a material still do afterwards.
    parts = []
    for part in scene.parts:
        if height_map(part.material):
            mesh, model = baked_for(part.mesh, part.material, 1 / len(moved))
            model, height = split_once(model)
            scale = float(np.linalg.norm(part.transform[..., :3, :3], axis=-2).max()) or 1.0
            limits = longest / scale, _MOST_TRIANGLES // copies
            mesh = _displaced(mesh, model, height, *limits, pins_border=has_neighbours)
            part = part.replace(mesh=mesh, material=model)
        parts.append(part)
    return scene.replace(parts=parts)
