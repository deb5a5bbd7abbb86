"""CookTorrance's defaults in PyTorch and JAX, beside the same formula written there by hand."""

import pkgutil
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import pbrpy

from ..cases import Call, Peer, Prepare, SpeedCase, lazy
from ..checks import same_values, similar
from ..workloads import Samples, uniform_samples, varying_samples


def ours(n: Any, v: Any, l: Any, color: Any, metallic: Any, roughness: Any) -> Any:
    return pbrpy.CookTorrance(color, metallic, roughness).eval(n, v, l)


def timed(harness: str, brdf: str | Callable[..., Any], *options: object) -> Prepare:
    """Names are "module:name" in peers/."""

    def found(name: Any) -> Any:
        return name if callable(name) else pkgutil.resolve_name(f"benchmarks.peers.{name}")

    def prepare(samples: Samples) -> Call:
        return found(harness)(found(brdf), *options, samples)

    return prepare


def case(
    name: str, workload: Any, count: int, harness: str, peers: list[str], *options: object
) -> SpeedCase:
    module, check = harness.partition(":")[0], similar(0.01) if options else same_values
    beside = [Peer(peer, timed(harness, f"{module}:{peer}", *options), check) for peer in peers]
    return SpeedCase(name, partial(workload, count), timed(harness, ours, *options), beside, count)


class GBuffer(NamedTuple):
    n: np.ndarray
    v: np.ndarray
    base_color: np.ndarray
    metallic: np.ndarray
    roughness: np.ndarray
    environment: str


def g_buffer(environment: str, side: int = 1024) -> GBuffer:
    """Bumps that fill the frame, with a material that changes smoothly across them."""
    y, x = np.mgrid[1 : -1 : side * 1j, -1 : 1 : side * 1j]
    n = np.stack([np.sin(9 * x + y), np.sin(7 * y - x), np.ones_like(x)], -1)
    v = np.stack([-0.3 * x, -0.3 * y, np.ones_like(x)], -1)
    color = 0.5 + 0.4 * np.sin(np.stack([5 * x, 3 * y, 4 * (x + y)], -1))
    planes = n, v, color, np.clip(0.5 + 3 * np.sin(6 * x * y), 0, 1), 0.5 + 0.35 * np.sin(8 * y + x)
    return GBuffer(*(plane.astype(np.float32) for plane in planes), environment)


def prepare_shade(points: GBuffer) -> Call:
    model, out = pbrpy.CookTorrance(*points[2:5]), np.empty_like(points.n)
    return lambda: pbrpy.shade(model, points.n, points.v, environment=points.environment, out=out)


_FORMS = ["vectors", "components", "unguarded"]
_WORKLOADS = {"varying": varying_samples, "uniform": uniform_samples}

CASES = [
    *(
        case(f"torch no-gradient 1Mi {kind}", make, 2**20, "with_torch:evaluate", _FORMS)
        for kind, make in _WORKLOADS.items()
    ),
    *(
        case(f"torch {mode} {size} {kind}", make, count, "with_torch:differentiate", _FORMS, flag)
        for mode, flag, size, count in [
            ("eager", False, "4Ki", 2**12),
            ("eager", False, "256Ki", 2**18),
            ("compiled", True, "256Ki", 2**18),
        ]
        for kind, make in _WORKLOADS.items()
    ),
    *(
        case(
            f"jax jit 256Ki {kind}",
            make,
            2**18,
            "gradients_with_jax:differentiate",
            _FORMS[1:],
            True,
        )
        for kind, make in _WORKLOADS.items()
    ),
    *(
        SpeedCase(
            f"shade 1024 {environment}",
            partial(g_buffer, environment),
            prepare_shade,
            [Peer("split-sum", lazy("with_torch:split_sum"), similar(0.15))],
        )
        for environment in ("studio", "outdoor")
    ),
]
