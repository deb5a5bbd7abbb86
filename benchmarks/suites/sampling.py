"""eval, sample and pdf beside Mitsuba's BSDFs, in the local frame in which Mitsuba works."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

import pbrpy

from ..cases import Call, Check, Peer, SpeedCase
from ..checks import similar
from ..workloads import SIZES

NORMAL = (0.0, 0.0, 1.0)
METHODS = ("eval", "sample", "pdf")
ROUGHNESS, ETA, K = 0.4, (0.2, 0.4, 1.4), (3.9, 2.4, 1.6)
CONDUCTOR = {
    "type": "roughconductor",
    "distribution": "ggx",
    "alpha": ROUGHNESS**2,
    "eta": {"type": "rgb", "value": ETA},
    "k": {"type": "rgb", "value": K},
}


class Job(NamedTuple):
    model: str
    method: str
    v: np.ndarray
    operand: np.ndarray  # u for sample, otherwise l


def make_job(model: str, method: str, count: int) -> Job:
    rng = np.random.default_rng(0)
    v, l = rng.standard_normal((2, count, 3), np.float32)
    for direction in (v, l):
        direction[:, 2] = np.abs(direction[:, 2]) + 0.1
        direction /= np.linalg.norm(direction, axis=-1, keepdims=True)
    return Job(model, method, v, rng.random((count, 3), np.float32) if method == "sample" else l)


def timed(model: pbrpy.Model, job: Job) -> Call:
    vectors, numbers = np.empty_like(job.v), np.empty(len(job.v), np.float32)
    outs = {"eval": vectors, "pdf": numbers, "sample": (vectors, numbers, np.empty_like(job.v))}
    return partial(getattr(model, job.method), NORMAL, job.v, job.operand, out=outs[job.method])


def _conductor(job: Job) -> Call:
    terms = {"fresnel": "exact", "masking": "smith_separable"}
    return timed(pbrpy.CookTorrance(metallic=1, roughness=ROUGHNESS, eta=ETA, k=K, **terms), job)


class Sample(NamedTuple):
    l: Any
    pdf: Any
    weight: Any


def _mitsuba(description: dict[str, Any], job: Job, *, own_arrays: bool) -> Call:
    import drjit as dr

    from ..peers.with_drjit import numpy_to_numpy
    from ..peers.with_mitsuba import interaction, mi

    bsdf, context = mi.load_dict(description), mi.BSDFContext()

    def function(v: Any, operand: Any) -> tuple[Any, ...]:
        point = interaction(v)
        if job.method == "sample":
            sample, weight = bsdf.sample(context, point, operand.z, mi.Point2f(operand.xy))
            return sample.wo, sample.pdf, weight
        value = getattr(bsdf, job.method)(context, point, mi.Vector3f(operand))
        return (value / operand.z if job.method == "eval" else value,)  # less Mitsuba's cosine

    if own_arrays:
        frozen = dr.freeze(function, state_fn=lambda *_: bsdf)
        arrays = [mi.Vector3f(np.ascontiguousarray(x.T)) for x in (job.v, job.operand)]

        def run() -> Any:
            results = frozen(*arrays)
            dr.sync_thread()
            return results
    else:
        run = numpy_to_numpy(function, job.v, job.operand, state=bsdf)
    return lambda: Sample(*run()) if job.method == "sample" else run()[0]


def _check(method: str, tolerance: float) -> Check:
    def rows(result: Any) -> np.ndarray:
        return result if isinstance(result, np.ndarray) else np.asarray(result).T

    def check(ours: Any, theirs: Any) -> None:
        if method == "sample":
            # Samplers spend u differently, so only the albedos that they estimate compare.
            albedos = (rows(x.weight).mean(axis=0, dtype=np.float64) for x in (ours, theirs))
            similar(max(tolerance, 0.01))(*albedos)
        else:
            # Two coats' peaks differ in shape, and a few samples there would outweigh all the rest.
            similar(tolerance)(*(np.minimum(x, 10) for x in (ours, rows(theirs))))

    return check


def mitsuba_peers(description: dict[str, Any], method: str, tolerance: float) -> list[Peer]:
    check = _check(method, tolerance)
    return [
        Peer("mitsuba", partial(_mitsuba, description, own_arrays=False), check),
        Peer("mitsuba-arrays", partial(_mitsuba, description, own_arrays=True), check),
    ]


CASES = [
    SpeedCase(
        f"conductor .{method} {size}",
        partial(make_job, "conductor", method, SIZES[size]),
        _conductor,
        mitsuba_peers(CONDUCTOR, method, 1e-3),
        SIZES[size],
    )
    for method in METHODS
    for size in ("64Ki", "4Mi")
]
