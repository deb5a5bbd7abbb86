"""A glTF document's lights and cameras, in world space. Both look down their node's -Z."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy._base.schema import MAX_INTENSITY
from pbrpy.loading.gltf.document import Document, naming
from pbrpy.loading.gltf.values import Value
from pbrpy.meshes.frames import unit
from pbrpy.scenes.camera import MAX_ASPECT, Camera
from pbrpy.scenes.lights import DirectionalLight, Light, PointLight, SpotLight
from pbrpy.scenes.vectors import MAX_COORDINATE

LIGHTS = "KHR_lights_punctual"

_Placed = list[tuple[Value, FloatArray]]
_Kind = TypeVar("_Kind")


def _target(world: FloatArray) -> FloatArray:
    """A point ahead: as far off as the origin is, so that its direction is precise at any scale."""
    distance = min(float(np.linalg.norm(world[:3, 3])) or 1.0, MAX_COORDINATE)
    return world[:3, 3] - distance * unit(world[:3, 2])


def _camera(document: Document, node: Value, world: FloatArray, notes: list[str]) -> Camera:
    camera = document.follow(node["camera"], "cameras").lenient(notes)
    lens: dict[str, Any]
    if camera["type"].choice({"perspective": True, "orthographic": False}):
        lens = {"fov": math.degrees(camera["perspective"]["yfov"].number())}
        aspect = camera["perspective"]["aspectRatio"].number(0.0, 0, MAX_ASPECT)
    else:
        lens = {"height": 2 * abs(camera["orthographic"]["ymag"].number())}
        aspect = 2 * abs(camera["orthographic"]["xmag"].number(0.0)) / (lens["height"] or 1)
    lens["aspect"] = min(max(aspect, 1 / MAX_ASPECT), MAX_ASPECT) if aspect else None
    with naming(node["camera"]):
        return Camera(world[:3, 3], _target(world), unit(world[:3, 1]), **lens)


def _light(document: Document, node: Value, world: FloatArray, notes: list[str]) -> Light:
    index = node.extension(LIGHTS)["light"].integer()
    light = document.json.extension(LIGHTS)["lights"].at(index).lenient(notes)
    kind = light["type"].choice({name: name for name in ("directional", "point", "spot")})
    intensity = light["intensity"].number(1.0, 0, MAX_INTENSITY)
    color = light["color"].numbers(3, (1.0,) * 3, 0, 1e3)
    reach = light["range"].number(0.0, 0) or None
    outer = light["spot"]["outerConeAngle"].number(math.pi / 4, 1e-6, math.pi / 2)
    # Exporters write a hard edge as equal angles, which the specification forbids.
    inner = min(light["spot"]["innerConeAngle"].number(0.0, 0, outer), outer * (1 - 1e-9))
    with naming(light):
        if kind == "directional":
            return DirectionalLight(unit(world[:3, 2]), intensity, color)
        if kind == "point":
            return PointLight(world[:3, 3], intensity, color, range=reach)
        return SpotLight(
            world[:3, 3],
            _target(world),
            intensity,
            color,
            inner_angle=math.degrees(inner),
            outer_angle=math.degrees(outer),
            range=reach,
        )


def read_lights_and_cameras(
    document: Document, visible: _Placed, notes: list[str]
) -> tuple[list[Light], list[Camera]]:
    """One that cannot be used is left out, with a note."""

    def usable(read: Callable[..., _Kind], placed: _Placed) -> list[_Kind]:
        found = []
        for node, world in placed:
            try:
                found.append(read(document, node, world, notes))
            except ValueError as error:
                cause = str(error).removeprefix(f"{node.file}: ")
                notes.append(f"the light or camera of {node.place} ({cause})")
        return found

    lit = [(node, world) for node, world in visible if node.extension(LIGHTS)["light"]]
    return usable(_light, lit), usable(_camera, [at for at in visible if at[0]["camera"]])
