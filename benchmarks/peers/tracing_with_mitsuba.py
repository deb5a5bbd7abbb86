"""Mitsuba 3's path tracer, in its LLVM variant, with the sampler that leaves the least error."""

from functools import partial
from typing import Any

import numpy as np

from tests import mitsuba_scenes as scenes

from ..suites.tracing import BOUNCES, PEER_SAMPLES, SIZE, Draw, Subject, error
from .with_mitsuba import mi


def _bsdf(kind: str, model: Any) -> dict[str, Any]:
    if kind == "principled":
        numbers = {"metallic": model.metallic, "roughness": max(model.roughness, 0.01)}
        return {"type": "principled", "base_color": scenes.rgb(model.base_color), **numbers}
    value = model.base_color if kind == "diffuse" else model.roughness
    return getattr(scenes, kind)(value)[1]["bsdf"]


def prepare(subject: Subject) -> Draw:
    meshes = subject.meshes()
    mi.set_log_level(mi.LogLevel.Error)

    def draw(sampler: str, seed: int) -> np.ndarray:
        shapes = [scenes.mesh_of(*mesh, bsdf=_bsdf(subject.kind, model)) for *mesh, model in meshes]
        scene = scenes.scene_of(shapes, subject.camera, SIZE, BOUNCES, subject.sky, "path", sampler)
        return np.array(mi.render(scene, spp=PEER_SAMPLES, seed=seed))

    return min((partial(draw, sampler) for sampler in ("multijitter", "ldsampler")), key=error)
