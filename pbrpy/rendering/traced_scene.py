"""Flattens one picture for the path tracer."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from pbrpy import _core
from pbrpy._base import schema
from pbrpy._base.kernel import (
    Bvh,
    LightTables,
    MaterialBinding,
    MeshTables,
    Rows,
    TracedScene,
    encode,
    pack_rows,
)
from pbrpy.environments import Distribution, prepared
from pbrpy.meshes.flat import FlatGeometry
from pbrpy.rendering.emitters import find_emitters
from pbrpy.rendering.materials import MaterialTable
from pbrpy.rendering.options import Setup
from pbrpy.rendering.scene import flatten_scene

_LIGHT_FIELDS = [field.name for field in schema.RECORDS["Light"]]

# Kept for as long as the geometry lives.
_trees: WeakKeyDictionary[FlatGeometry, Callable[[int], Bvh]] = WeakKeyDictionary()


class Traced(NamedTuple):
    scene: TracedScene
    ground_radiance: float  # the unit in which the shadow on the ground comes out


def _build_tree(vertices: Rows, triangles: Rows, width: int) -> Bvh:
    return Bvh(*_core.build_bvh(vertices, triangles, width))


def _one_material(binding: MaterialBinding, index: int) -> MaterialBinding:
    """Of a stack."""
    shader = binding.shader
    if shader is not None:
        uniforms = shader.uniforms(index)
        shader = shader._replace(uniforms=lambda _: uniforms)
    return binding._replace(parameters=binding.parameters[index : index + 1], shader=shader)


def _lamps_irradiance(constants: Rows) -> float:
    """Roughly, on a surface that faces them."""
    lights = constants[schema.SCENE_ROWS :].reshape(-1, len(_LIGHT_FIELDS), 4).astype(np.float64)
    position, intensity, falloff = (
        lights[:, _LIGHT_FIELDS.index(name)] for name in ("position", "intensity", "falloff")
    )
    return float(intensity.sum(-1) @ np.maximum((position**2).sum(-1), 1) ** -falloff[:, 0])


def _shares(*irradiances: float) -> list[float]:
    """Of the samples, for each kind of light. Half go by a guess of its strength, half evenly."""
    lit = np.greater(irradiances, 0)
    if not lit.any():
        return [0.0] * len(lit)
    shares = (np.divide(irradiances, sum(irradiances)) + lit / lit.sum()) / 2
    return list(shares.tolist())


def _traced_flags(flat: FlatGeometry, materials: MaterialTable, emits: list[bool]) -> list[int]:
    flags = []
    for group, bits, row, glows in zip(
        flat.groups, materials.flags, materials.rows, emits, strict=True
    ):
        holds = {
            "double_sided": group.double_sided,
            "transmits": materials.batches[int(row[0])].model._transmits,
            "asks_material": glows or bool(bits & schema.GROUP_FLAGS["blended"]),
        }
        flags.append(sum(holds[name] << bit for bit, name in enumerate(schema.TRACED_FLAGS)))
    return flags


def flatten_traced(
    setup: Setup, flat: FlatGeometry, materials: MaterialTable, image: int | None
) -> Traced:
    """`image` is the model's place in its stack, or None for geometry with its own materials."""
    scene = flatten_scene(setup, materials.batches)
    bindings = scene.bindings if image is None else (_one_material(scene.bindings[0], image),)
    emitters = find_emitters(flat, bindings, materials.rows)
    rows = materials.rows.copy()
    rows[:, 2] = flags = _traced_flags(flat, materials, (emitters.pdfs > 0).tolist())
    rows[:, 3] = emitters.pdfs
    rows.flags.writeable = False
    mesh = MeshTables(vertices=flat.vertices, triangles=flat.triangles, materials=rows)
    scene = scene._replace(bindings=bindings, mesh=mesh)

    sky, intensity = Distribution(), 0.0
    if setup.environment is not None:
        sky, intensity = prepared.distribution(setup.environment), setup.environment.intensity
        panorama = prepared.panorama(setup.environment)
        scene = scene._replace(environment=scene.environment._replace(panorama=panorama))
    lamps = _lamps_irradiance(scene.constants)
    sky_irradiance = sky.irradiance * intensity + math.pi * sum(setup.ambient)
    values = {
        "seed": (setup.seed & 0xFFFF, setup.seed >> 16, 0),
        "shares": _shares(sky.power * intensity, emitters.power, lamps),
        "threshold": sky.threshold,
        "pdf_scale": sky.power and 1 / sky.power,
        "sky_irradiance": sky_irradiance,
        "irradiance": sky_irradiance + lamps,
        "bounces": setup.bounces,
    }
    tracing = pack_rows(schema.TRACING, [values[field.name] for field in schema.TRACING])
    asks_material = 1 << schema.TRACED_FLAGS.index("asks_material")
    settings = {
        "has_environment": intensity > 0,
        "environment_levels": sky.levels * (intensity > 0),
        "emitter_levels": emitters.levels,
        "has_interiors": any(model._has_interior for model in materials.models),
        "has_ground": setup.shadow and sky_irradiance + lamps > 0,
        "shadows_ask_materials": any(bits & asks_material for bits in flags),
    }
    if flat not in _trees:
        _trees[flat] = cache(partial(_build_tree, flat.vertices, flat.triangles))
    lights = LightTables(sky.table, emitters.grid, emitters.triangles)
    codes = encode(schema.PATH_SETTINGS, settings)
    traced = TracedScene(scene, codes, tracing, lights, _trees[flat])
    return Traced(traced, (sky_irradiance + lamps) / math.pi)
