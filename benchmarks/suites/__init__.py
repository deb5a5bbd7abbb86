"""The suites. To add one, write a module here with a list of CASES and name it in SUITES."""

from collections.abc import Sequence

from ..cases import Case
from . import (
    auto,
    baking,
    batch,
    evaluation,
    fitting,
    layers,
    mesh_files,
    meshes,
    openpbr,
    overheads,
    preview,
    sampling,
    shader,
    studio,
    tensors,
    tracing,
)

SUITES: dict[str, Sequence[Case]] = {
    "auto": auto.CASES,
    "bake": baking.CASES,
    "batch": batch.CASES,
    "eval": evaluation.CASES,
    "fit": fitting.CASES,
    "layers": layers.CASES,
    "mesh_files": mesh_files.CASES,
    "meshes": meshes.CASES,
    "openpbr": openpbr.CASES,
    "overheads": overheads.CASES,
    "preview": preview.CASES,
    "sampling": sampling.CASES,
    "shader": shader.CASES,
    "studio": studio.CASES,
    "tensors": tensors.CASES,
    "tracing": tracing.CASES,
}
