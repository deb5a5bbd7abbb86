"""eval, sample and pdf beside Mitsuba's BSDFs, in the local frame in which Mitsuba works."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import pbrpy

from ..cases import Call, Check, Peer, SpeedCase
from ..checks import similar
from ..workloads import SIZES

NORMAL = (0.0, 0.0, 1.0)
BASE_COLOR = (0.6, 0.1, 0.1)
ROUGHNESS, COAT_ROUGHNESS = 0.4, 0.1
ETA, K = (0.2, 0.4, 1.4), (3.9, 2.4, 1.6)
# `principled` maps clearcoat_gloss from 0..1 to an alpha of 0.1..0.001.
COAT_GLOSS = (0.1 - COAT_ROUGHNESS**2) / (0.1 - 0.001)

MODELS: dict[str, Callable[[], Any]] = {
    "conductor": lambda: pbrpy.CookTorrance(
        metallic=1, roughness=ROUGHNESS, fresnel="exact", eta=ETA, k=K, masking="smith_separable"
    ),
    "coated": lambda: pbrpy.Material(
        base_color=BASE_COLOR, roughness=ROUGHNESS, clearcoat=1, clearcoat_roughness=COAT_ROUGHNESS
    ),
    "plain": lambda: pbrpy.Material(base_color=BASE_COLOR, roughness=ROUGHNESS),
    "textbook": lambda: pbrpy.CookTorrance(base_color=BASE_COLOR, roughness=ROUGHNESS),
}
MITSUBA_MODELS = {
    "conductor": {
        "type": "roughconductor",
        "distribution": "ggx",
        "alpha": ROUGHNESS**2,
        "eta": {"type": "rgb", "value": ETA},
        "k": {"type": "rgb", "value": K},
    },
    "coated": {
        "type": "principled",
        "base_color": {"type": "rgb", "value": BASE_COLOR},
        "roughness": ROUGHNESS,
        "clearcoat": 1.0,
        "clearcoat_gloss": COAT_GLOSS,
    },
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


def _pbrpy(job: Job) -> Call:
    method = getattr(MODELS[job.model](), job.method)
    vectors, numbers = np.empty_like(job.v), np.empty(len(job.v), np.float32)
    outs = {"eval": vectors, "pdf": numbers, "sample": (vectors, numbers, np.empty_like(job.v))}
    return partial(method, NORMAL, job.v, job.operand, out=outs[job.method])


def _textbook(job: Job) -> Call:
    return _pbrpy(job._replace(model="textbook"))


class Sample(NamedTuple):
    l: Any
    pdf: Any
    weight: Any


def _mitsuba(job: Job, *, own_arrays: bool) -> Call:
    import drjit as dr

    from ..peers.with_drjit import numpy_to_numpy
    from ..peers.with_mitsuba import interaction, mi

    bsdf, context = mi.load_dict(MITSUBA_MODELS[job.model]), mi.BSDFContext()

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


def _peers(model: str, method: str) -> list[Peer]:
    # Only the conductor is the same model on both sides. The others choose lobes differently too.
    check = _check(method, 1e-3 if model == "conductor" else 1.0 if method == "pdf" else 0.5)
    if model == "plain":
        return [Peer("CookTorrance", _textbook, check)]
    return [
        Peer("mitsuba", partial(_mitsuba, own_arrays=False), check),
        Peer("mitsuba-arrays", partial(_mitsuba, own_arrays=True), check),
    ]


CASES = [
    SpeedCase(
        f"{model} .{method} {size}",
        partial(make_job, model, method, SIZES[size]),
        _pbrpy,
        _peers(model, method),
        SIZES[size],
    )
    for model in ("conductor", "coated", "plain")
    for method in ("eval", "sample", "pdf")
    for size in ("64Ki", "4Mi")
]
