"""OpenPBR beside Adobe's implementation, and beside a Material with like layers."""

import os
from functools import partial
from typing import Any

import numpy as np

import pbrpy

from ..cases import Call, Peer, SpeedCase
from ..peers import openpbr_with_adobe
from .sampling import Job, make_job, timed

COUNT = 1 << 16

# OpenPBR's inputs, and Material's parameters.
LIKE: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "plastic": ({}, {}),
    "metal": ({"base_metalness": 1}, {"metallic": 1}),
    "mixed": ({"base_metalness": 0.5}, {"metallic": 0.5}),
    "brushed": (
        {"base_metalness": 1, "specular_roughness_anisotropy": 0.6},
        {"metallic": 1, "anisotropy": 0.6},
    ),
    "coated": (
        {"coat_weight": 1, "coat_roughness": 0.1},
        {"clearcoat": 1, "clearcoat_roughness": 0.1},
    ),
    "fuzz": ({"fuzz_weight": 1}, {"sheen_color": 1, "sheen_roughness": 0.5}),
    "film": ({"thin_film_weight": 1}, {"iridescence": 1}),
    "glass": ({"transmission_weight": 1}, {"transmission": 1, "thickness": 1}),
}
LIKE["all layers"] = tuple(  # type: ignore[assignment]
    {name: 0.5 for pair in LIKE.values() for name in pair[side]} for side in (0, 1)
)


def _varying(model: pbrpy.Model) -> pbrpy.Model:
    """Every number and colour gets a value of its own at each sample."""
    rng = np.random.default_rng(0)
    changes = {}
    for name, value in model.parameters.items():
        if isinstance(value, float | np.ndarray) and np.all(np.isfinite(value)):
            low, high = (1.2, 2) if name.endswith("ior") else (0.05, 0.95)
            changes[name] = rng.uniform(low, high, (COUNT, *np.shape(value))).astype(np.float32)
    return model.replace(**changes)


def _model(side: int, name: str) -> pbrpy.Model:
    model = (pbrpy.OpenPBR(), pbrpy.Material(roughness=0.3))[side]
    return model.replace(**LIKE[name][side]) if name in LIKE else _varying(model)


def _prepare(side: int, job: Job) -> Call:
    return timed(_model(side, job.model), job)


def _adobe(job: Job) -> Call:
    return openpbr_with_adobe.timed(_model(0, job.model), job.method, job.v, job.operand)


PEERS = [Peer("Material", partial(_prepare, 1), None)]
if "PBRPY_BENCH_ADOBE" in os.environ:
    PEERS.append(Peer("adobe", _adobe, None))

CASES = [
    SpeedCase(
        f"{method}, {name}",
        partial(make_job, name, method, COUNT),
        partial(_prepare, 0),
        PEERS,
        COUNT,
    )
    for method in ("eval", "sample")
    for name in (*LIKE, "every input varying")
]
