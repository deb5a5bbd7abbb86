"""glTF's layered BRDF as a list of formulas, any of which a test can replace.

It is NumPy in float32, so that a hundred variants need not each be linked on GL.
"""

import numpy as np

import pbrpy

_FORMULAS = {
    "T": "t * cos(angle) + cross(n, t) * sin(angle)",
    "B": "cross(n, T)",
    "h": "unit(v + l)",
    **{f"{a}{b}".lower(): f"dot({a}, {b})" for a in "nTB" for b in "vlh"},
    "vh": "dot(v, h)",
    "c": "albedo",
    "m": "metalness",
    "a": "roughness**2",
    "at": "mix(a, 1, aniso**2)",
    "ab": "a",
    "D": "ggx(at, ab)",
    "V": "smith(at, ab)",
    "w": "schlick(vh)",
    "f0": "0.04",
    "F": "mix(mix(f0, c, m), 1, w)",
    "specular": "D * V * F",
    "kd": "(1 - m) * (1 - mix(f0, 1, w))",
    "diffuse": "c / pi",
    "base": "kd * diffuse + specular",
    "sa": "sheenRough**2",
    "Ds": "charlie(sa)",
    "Vs": "1 / (4 * nv * nl * (1 + fibres(nv, sa) + fibres(nl, sa)))",
    "sheen": "sheenColor * Ds * Vs",
    "Ts": "minimum(under_sheen(nv), under_sheen(nl))",
    "under": "base * Ts + sheen",
    "ca": "coatRough**2",
    "Dc": "ggx(ca, ca)",
    "Vc": "smith(ca, ca)",
    "Fc": "coat * mix(0.04, 1, schlick(nv))",
    "f": "under * (1 - Fc) + Fc * Dc * Vc",
}
_HELPERS = """
from numpy import abs, cos, cross, exp, exp2, maximum, minimum, pi, sin, sqrt, where
dot = lambda a, b: (a * b).sum(-1, keepdims=True)
unit = lambda a: a / sqrt(dot(a, a))
mix = lambda a, b, t: a + (b - a) * t
schlick = lambda x, power=5: (1 - x).clip(0, 1) ** power
ggx = lambda x, y: 1 / (pi * x * y * ((th / x) ** 2 + (bh / y) ** 2 + nh**2) ** 2)
area = lambda t, b, z, x, y: sqrt((t * x) ** 2 + (b * y) ** 2 + z * z)
smith = lambda x, y: 0.5 / (nl * area(tv, bv, nv, x, y) + nv * area(tl, bl, nl, x, y))
g1 = lambda x, k: x / (x * (1 - k) + k)
charlie = lambda a: (2 + 1 / a) / (2 * pi) * (th**2 + bh**2) ** (0.5 / a)

def fibres(x, a):
    A, B, C, D, E = map(mix, (21.5473, 3.82987, 0.19823, -1.9776, -4.32054),
                        (25.3245, 3.32435, 0.16801, -1.27393, -4.85967), [(1 - a) ** 2] * 5)
    fit = lambda x: A / (1 + B * abs(x) ** C) + D * x + E
    return exp(where(x < 0.5, fit(x), 2 * fit(0.5) - fit(1 - x)))
"""
LAYERS = {
    "coat": {"coat": 0.8, "coatRough": 0.25},
    "sheen": {"sheenColor": (0.6, 0.4, 0.9), "sheenRough": 0.55},
    "anisotropy": {"aniso": 0.6, "angle": 0.5},
}
_DEFAULTS = {
    **{"albedo": (0.8, 0.35, 0.15), "metalness": 0.0, "roughness": 0.45},
    **{"coat": 0.0, "coatRough": 0.2, "sheenColor": (0.0, 0.0, 0.0), "sheenRough": 0.5},
    **{"aniso": 0.0, "angle": 0.0},
}
_NAMES = {
    **{"albedo": "base_color", "metalness": "metallic", "coat": "clearcoat", "aniso": "anisotropy"},
    **{"coatRough": "clearcoat_roughness", "sheenColor": "sheen_color"},
    **{"sheenRough": "sheen_roughness", "angle": "anisotropy_rotation"},
}


def _under_sheen(color, roughness, cosine):
    """From pbrpy, since glTF leaves the sheen's albedo to a table."""
    v = np.concatenate([np.sqrt(1 - cosine.clip(0, 1) ** 2), 0 * cosine, cosine], -1)
    sheen = {"sheen_color": color, "sheen_roughness": roughness[:, 0], "layering": "gltf"}
    white, black = (pbrpy.Material(c, specular=0, **sheen).eval((0, 0, 1), v, v) for c in (1, 0))
    return np.pi * (white - black)


def models(layers=(), given=None, **formulas):
    """The model with these formulas replaced, and its reference."""
    values = _DEFAULTS | {k: v for name in layers for k, v in LAYERS[name].items()} | (given or {})
    lines = (f"{name} = {formula}" for name, formula in (_FORMULAS | formulas).items())
    code = compile(_HELPERS + "\n".join(lines), "<brdf>", "exec")

    def brdf(n, v, l, tangent, **parameters):
        names = {key: value.reshape(len(n), -1) for key, value in parameters.items()}
        sheen = names["sheenColor"], names["sheenRough"]
        names["under_sheen"] = lambda x: _under_sheen(*sheen, x) if sheen[0].any() else 1
        exec(code, names := names | {"n": n, "v": v, "l": l, "t": tangent})
        return np.broadcast_to(names["f"], n.shape)

    keywords = {_NAMES.get(name, name): value for name, value in values.items()}
    return pbrpy.Function(brdf, **values), pbrpy.Material(**keywords, layering="gltf")
