"""A user's GLSL over arrays, uploads and read-back included."""

from functools import partial
from pathlib import Path

import numpy as np

import pbrpy

from ..cases import Call, Peer, SpeedCase, lazy
from ..checks import same_values
from ..workloads import SIZES, Samples, uniform_samples, varying_samples

SOURCE = Path(__file__).parents[1] / "peers" / "brdf.glsl"


def prepare_eval(samples: Samples) -> Call:
    n, v, l = samples[:3]
    shader = pbrpy.Shader(
        SOURCE,
        call="shade(N, V, L, base_color, metallic, roughness)",
        base_color=samples.base_color,
        metallic=samples.metallic,
        roughness=samples.roughness,
    )
    out = np.empty_like(n)
    return lambda: shader.eval(n, v, l, out=out)


CASES = [
    SpeedCase(
        f"shader 1Mi {kind}",
        partial(make, SIZES["1Mi"]),
        prepare_eval,
        [Peer("moderngl", lazy("with_moderngl_arrays:evaluate"), same_values)],
        SIZES["1Mi"],
    )
    for kind, make in (("varying", varying_samples), ("uniform", uniform_samples))
]
