"""CookTorrance's defaults as a careful user of PyTorch or JAX would write them.

formula.py's gradients are NaN for a zero vector, for l = -v and at the horizon, and its GGX loses
every digit of float32 below a roughness of 0.02. This one has neither fault.
"""

import math
from collections.abc import Callable
from typing import Any


def cook_torrance(
    sqrt: Callable[..., Any], rsqrt: Callable[..., Any], maximum: Callable[..., Any], where: Any
) -> Callable[..., Any]:
    """The same function as formula.py gives."""

    def dot(a: Any, b: Any) -> Any:
        return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]

    def normalize(a: Any) -> Any:
        scale = rsqrt(maximum(dot(a, a), 1e-12))
        return a[0] * scale, a[1] * scale, a[2] * scale

    def brdf(normal: Any, view: Any, light: Any, metallic: Any, roughness: Any) -> Any:
        n, v, l = normalize(normal), normalize(view), normalize(light)
        h = normalize((v[0] + l[0], v[1] + l[1], v[2] + l[2]))
        nv, nl, nh, vh = dot(n, v), dot(n, l), dot(n, h), dot(v, h)
        lit = (nv > 0) & (nl > 0)
        nv, nl = maximum(nv, 1e-6), maximum(nl, 1e-6)
        alpha = maximum(roughness * roughness, 1e-4)
        a2 = alpha * alpha
        across = n[1] * h[2] - n[2] * h[1], n[2] * h[0] - n[0] * h[2], n[0] * h[1] - n[1] * h[0]
        d = maximum(dot(across, across) + a2 * nh * nh, 1e-9)
        smith = nl * sqrt(nv * nv * (1 - a2) + a2) + nv * sqrt(nl * nl * (1 - a2) + a2)
        specular = 0.5 / math.pi * a2 / (d * d * smith)
        x = 1 - vh
        x2 = x * x
        schlick = x2 * x2 * x
        dielectric = (1 - metallic) * (0.04 + 0.96 * schlick)
        white = specular * (dielectric + metallic * schlick)
        tinted = specular * metallic * (1 - schlick) + (1 - metallic - dielectric) / math.pi
        return where(lit, white, 0.0), where(lit, tinted, 0.0)

    return brdf
