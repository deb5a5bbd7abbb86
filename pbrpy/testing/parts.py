"""A reference taken apart into lobes and terms, so that one of them can be swapped.

D and V are formulas here, because a mistake may give them any input. Everything else is measured,
by evaluating the reference with some of its parameters switched off. Vectors are in the frame of
the tangent and the normal, and every value has a last axis.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from pbrpy import terms
from pbrpy._base.arguments import FloatArray
from pbrpy._base.kernel import MIN_ALPHA
from pbrpy.models.cook_torrance import CookTorrance
from pbrpy.models.matte import Burley, Lambert, OrenNayar
from pbrpy.models.model import Model
from pbrpy.models.stacks import name_of, values_of
from pbrpy.testing.graph import Graph, Rule
from pbrpy.testing.inputs import Directions, dot, local, unit

_UP, _TANGENT = np.array([0.0, 0.0, 1.0]), np.array([1.0, 0.0, 0.0])
_ONE, _ZERO = np.ones(1), np.zeros(1)
_POLISHED = 0.02  # a roughness at which the highlight's peak holds nothing but D V F
# With these at 0, nothing is left beneath a layer.
_BASE = (
    *("base_color", "metallic", "specular", "iridescence", "transmission", "base_weight"),
    *("base_metalness", "specular_weight", "thin_film_weight", "transmission_weight"),
    "subsurface_weight",
)


def with_roles(model: Model, **values: Any) -> Model:
    """Sets those of these roles that the model has."""
    names = {role: name_of(model, role) for role in values}
    return model.replace(**{name: values[role] for role, name in names.items() if name})


def role_of(model: Model, role: str) -> FloatArray:
    """0 if the model has no such parameter."""
    name = name_of(model, role)
    return values_of(model)[name].astype(np.float64) if name else _ZERO


def _eval(model: Model, view: FloatArray, light: FloatArray) -> FloatArray:
    return model.eval(_UP, view, light, tangent=_TANGENT)


def rotated(vector: FloatArray, angle: FloatArray) -> FloatArray:
    """As seen from a tangent that is rotated toward the bitangent."""
    if not np.any(angle):
        return vector
    x, y, z = np.split(vector, 3, -1)
    cosine, sine = np.cos(angle), np.sin(angle)
    return np.concatenate(np.broadcast_arrays(x * cosine + y * sine, y * cosine - x * sine, z), -1)


def pair(alpha_x: FloatArray, alpha_y: FloatArray) -> FloatArray:
    return np.concatenate(np.broadcast_arrays(alpha_x, alpha_y), -1)


def _stretched_length2(vector: FloatArray, by: FloatArray) -> FloatArray:
    x, y, z = vector[..., :1], vector[..., 1:2], vector[..., 2:]
    return np.asarray((x * by[..., :1]) ** 2 + (y * by[..., -1:]) ** 2 + z * z)


def d_ggx(half: FloatArray, alphas: FloatArray) -> FloatArray:
    """`alphas` has one width or two."""
    alphas = np.maximum(alphas, MIN_ALPHA)
    area = alphas[..., :1] * alphas[..., -1:]
    return np.asarray(1 / (np.pi * area * _stretched_length2(half, 1 / alphas) ** 2))


def projected_area(direction: FloatArray, alphas: FloatArray) -> FloatArray:
    """GGX's cosine × (1 + 2Λ)."""
    return np.sqrt(_stretched_length2(direction, np.maximum(alphas, MIN_ALPHA)))


def v_ggx(view: FloatArray, light: FloatArray, alphas: FloatArray) -> FloatArray:
    seen, lit = projected_area(view, alphas), projected_area(light, alphas)
    return 0.5 / (light[..., 2:] * seen + view[..., 2:] * lit)


def d_charlie(sine2: FloatArray, alpha: FloatArray) -> FloatArray:
    inverse = 1 / np.maximum(alpha, MIN_ALPHA)
    return np.asarray((2 + inverse) / (2 * np.pi) * sine2 ** (inverse / 2))


def v_charlie(n_dot_v: FloatArray, n_dot_l: FloatArray, alpha: FloatArray) -> FloatArray:
    smooth = np.array([25.3245, 3.32435, 0.16801, -1.27393, -4.85967])
    rough = np.array([21.5473, 3.82987, 0.19823, -1.97760, -4.32054])
    a, b, c, d, e = np.split(rough + (smooth - rough) * (1 - alpha) ** 2, 5, -1)

    def fit(x: Any) -> Any:
        return a / (1 + b * x**c) + d * x + e

    def masked(cosine: FloatArray) -> Any:
        lower = fit(np.clip(np.minimum(cosine, 1 - cosine), 0, 1))
        return np.exp(np.where(cosine < 0.5, lower, 2 * fit(0.5) - lower))

    return np.asarray(1 / (4 * n_dot_v * n_dot_l * (1 + masked(n_dot_v) + masked(n_dot_l))))


_GEOMETRY: dict[str, Rule] = {
    "half": lambda view, light: unit(view + light),
    "n_dot_v": lambda view: view[..., 2:],
    "n_dot_l": lambda light: light[..., 2:],
    "n_dot_h": lambda half: np.clip(half[..., 2:], 0, 1),
    "v_dot_h": lambda view, half: np.clip(dot(view, half), 0, 1),
    "alpha": lambda roughness: roughness**2,
    **dict.fromkeys(("gain", "specular_gain", "diffuse_gain"), lambda: _ONE),
}
_WHOLE: dict[str, Rule] = {
    "specular": lambda glossy, specular_gain: glossy * specular_gain,
    "diffuse": lambda matte, diffuse_gain: matte * diffuse_gain,
    "total": lambda specular, diffuse, gain: (specular + diffuse) * gain,
}
_MICROFACETS: dict[str, Rule] = {
    "alphas": lambda stretch, alpha, anisotropy: stretch(alpha, anisotropy),
    "d_alphas": lambda alphas: alphas,
    "v_alphas": lambda alphas: alphas,
    "facet": lambda half, rotation: rotated(half, rotation),
    "d": lambda facet, d_alphas: d_ggx(facet, d_alphas),
    "v": lambda view, light, rotation, v_alphas: v_ggx(
        rotated(view, rotation), rotated(light, rotation), v_alphas
    ),
    "f_cosine": lambda v_dot_h: v_dot_h,
    "fresnels": lambda fresnels_at, f_cosine: fresnels_at(f_cosine),
    "exact_weight": lambda f_cosine: (1 - f_cosine) ** 5,
    "schlick_weight": lambda exact_weight: exact_weight,
    "color": lambda base_color: base_color,
    # Schlick's formula says what another weight or colour adds to the measured F.
    "f_metal": lambda fresnels, slopes, schlick_weight, exact_weight, color, base_color: (
        fresnels[0]
        + slopes[0] * (schlick_weight - exact_weight)
        + (color - base_color) * (1 - schlick_weight)
    ),
    "f_dielectric": lambda fresnels, slopes, schlick_weight, exact_weight: (
        fresnels[1] + slopes[1] * (schlick_weight - exact_weight)
    ),
    "f": lambda f_metal, f_dielectric, metallic: f_dielectric + (f_metal - f_dielectric) * metallic,
    "specular": lambda lit, d, v, f, specular_gain: lit * d * v * specular_gain * f,
    "transmitted": lambda: _ONE,
    "diffuse_weight": lambda transmitted, metallic: transmitted * (1 - metallic),
    "diffuse": lambda matte, color, diffuse_weight, diffuse_gain: (
        diffuse_weight * diffuse_gain * color * matte
    ),
    "base": lambda specular, diffuse, rest: specular + diffuse + rest,
}
_BALANCES: dict[object, Rule] = {
    "gltf": lambda f_dielectric, fresnels: (
        1 - fresnels[1].max(-1, keepdims=True) - (f_dielectric - fresnels[1])
    ),
    "fresnel": lambda f: 1 - f,
}
_COAT: dict[str, Rule] = {
    "coat_alpha": lambda coat_roughness: coat_roughness**2,
    "coat_d": lambda half, coat_alpha: d_ggx(half, coat_alpha),
    "coat_v": lambda view, light, coat_alpha: v_ggx(view, light, coat_alpha),
    "coat_cosine": lambda v_dot_h: v_dot_h,
    "coat_schlick": lambda: lambda cosine: (1 - cosine) ** 5,
    "coat_schlick_weight": lambda coat_schlick, coat_cosine: coat_schlick(coat_cosine),
    "coat_f": lambda coat_schlick_weight: 0.04 + 0.96 * coat_schlick_weight,
    "coat_lobe_f": lambda coat_f: coat_f,
    "under_coat": lambda coat_weight, coat_f: 1 - coat_weight * coat_f,
    "coat_gain": lambda: _ONE,
    "coat": lambda lit, coat_weight, coat_d, coat_v, coat_lobe_f, coat_gain: (
        lit * coat_weight * coat_d * coat_v * coat_gain * coat_lobe_f
    ),
}
_SHEEN: dict[str, Rule] = {
    "sheen_alpha": lambda sheen_roughness: sheen_roughness**2,
    "sheen_sine2": lambda n_dot_h: 1 - n_dot_h**2,
    "sheen_d": lambda sheen_sine2, sheen_alpha: d_charlie(sheen_sine2, sheen_alpha),
    "sheen_v": lambda n_dot_v, n_dot_l, sheen_alpha: v_charlie(n_dot_v, n_dot_l, sheen_alpha),
    "under_sheen": lambda under_sheen_at, view, light: under_sheen_at(view, light),
    "sheen_gain": lambda: _ONE,
    "sheen": lambda lit, sheen_color, sheen_d, sheen_v, sheen_gain: (
        lit * sheen_d * sheen_v * sheen_gain * sheen_color
    ),
}
_FUZZ: dict[str, Rule] = {
    "sheen_gain": lambda: _ONE,
    "under_sheen": _SHEEN["under_sheen"],
    "sheen": lambda fuzz, sheen_gain: fuzz * sheen_gain,
}


def _stretch_gltf(alpha: FloatArray, strength: FloatArray) -> FloatArray:
    return pair(alpha + (1 - alpha) * strength**2, alpha)


def _stretch_openpbr(alpha: FloatArray, strength: FloatArray) -> FloatArray:
    along = alpha * np.sqrt(2 / (1 + (1 - strength) ** 2))
    return pair(along, along * (1 - strength))


def _textbook_terms(model: CookTorrance) -> dict[str, Rule]:
    def visibility(view: FloatArray, light: FloatArray, v_alphas: FloatArray) -> FloatArray:
        alpha, masking = v_alphas[..., -1:], model.masking
        if masking and masking.startswith("smith"):
            slopes = "ggx" if model.distribution in ("ggx", None) else "beckmann"
            term = getattr(terms, f"v_{masking}_{slopes}")
            return np.asarray(term(view[..., 2:], light[..., 2:], alpha))
        roughness = np.sqrt(np.clip(alpha[..., 0], 0, 1))
        bare = CookTorrance(0, 1, roughness, distribution=None, masking=masking, fresnel=None)
        return _eval(bare, view, light)[..., :1]

    rules: dict[str, Rule] = {"v": visibility}
    if model.distribution is None:
        rules["d"] = lambda: _ONE
    elif model.distribution != "ggx":
        term = getattr(terms, f"d_{model.distribution}")
        rules["d"] = lambda n_dot_h, d_alphas: term(n_dot_h, d_alphas[..., -1:])
    if not isinstance(model.balance, str):
        rules["diffuse_weight"] = lambda transmitted: transmitted
    return rules


def _fresnels(bare: Model) -> Callable[[FloatArray], tuple[FloatArray, ...]]:
    """The metal's F and the dielectric's at any cosine, read at the peak of a sharp highlight."""
    if isinstance(bare, CookTorrance):
        bare = bare.replace(distribution="ggx", masking="smith_correlated", diffuse=None)
    metal = with_roles(bare, roughness=_POLISHED, anisotropy=0.0, metallic=1.0)
    dielectric = with_roles(metal, metallic=0.0, base_color=0.0)
    alpha = np.array([_POLISHED**2])

    def at(cosine: FloatArray) -> tuple[FloatArray, ...]:
        cosine = np.clip(cosine, 1e-6, 1)
        view = np.concatenate([np.sqrt(1 - cosine**2), 0 * cosine, cosine], -1)
        light = view * (-1, 1, 1)
        peak = d_ggx(_UP, alpha) * v_ggx(view, light, alpha)
        return tuple(_eval(each, view, light) / peak for each in (metal, dielectric))

    return at


def _matte(model: Model, view: FloatArray, light: FloatArray) -> FloatArray:
    """The diffuse lobe of the dielectric, over its colour."""
    color = role_of(model, "base_color")
    color = np.where(color > 0, color, 1)
    colored, black = (with_roles(model, metallic=0.0, base_color=c) for c in (color, 0 * color))
    return (_eval(colored, view, light) - _eval(black, view, light)) / color


def _layer(model: Model, role: str) -> tuple[Model, Callable[..., FloatArray]]:
    """The model's top layer alone, and what it lets through to the layers beneath."""
    other = {"coat": "sheen", "sheen": "coat"}[role]
    hidden = {name: 0.0 for name in _BASE if name in model.parameters}
    alone = with_roles(model, **{other: 0.0}).replace(**hidden)
    if "layering" in model.parameters:  # There any base will do, and a white one shows most.
        model = alone.replace(base_color=1.0)
    beneath = with_roles(model, **{role: 0.0})

    def transmittance(view: FloatArray, light: FloatArray) -> FloatArray:
        covered = _eval(model, view, light) - _eval(alone, view, light)
        uncovered = _eval(beneath, view, light)
        return np.where(uncovered > 1e-9, covered / uncovered, 1)

    return alone, transmittance


def _add_layers(
    model: Model, light: FloatArray, inputs: dict[str, Any], rules: dict[str, Rule]
) -> None:
    view, is_openpbr = inputs["view"], "fuzz_weight" in model.parameters
    coat, under_coat = _layer(with_roles(model, sheen=0.0) if is_openpbr else model, "coat")
    sheen, under_sheen = _layer(model if is_openpbr else with_roles(model, coat=0.0), "sheen")
    inputs |= {role: role_of(model, role) for role in ("coat_roughness", "sheen_roughness")}
    inputs |= {"coat_weight": role_of(model, "coat"), "under_sheen_at": under_sheen}
    rules |= _COAT
    if model.parameters.get("layering") == "gltf":
        rules["coat_cosine"] = lambda n_dot_v: np.minimum(n_dot_v, 1)
    else:
        inputs["under_coat"] = under_coat(view, inputs["light"])
    if is_openpbr:
        alpha = inputs["coat_roughness"] ** 2
        shape = d_ggx(unit(view + inputs["light"]), alpha) * v_ggx(view, inputs["light"], alpha)
        inputs["coat_f"] = _eval(with_roles(coat, coat=1.0), view, inputs["light"]) / shape
        inputs["fuzz"] = _eval(sheen, view, light)
        rules |= _FUZZ
        rules["layered"] = lambda base, coat, sheen, under_coat, under_sheen: (
            (base * under_coat + coat) * under_sheen + sheen
        )
    else:
        inputs["sheen_color"] = role_of(model, "sheen")
        rules |= _SHEEN
        rules["layered"] = lambda base, coat, sheen, under_coat, under_sheen: (
            (base * under_sheen + sheen) * under_coat + coat
        )


def is_layered(model: Model) -> bool:
    return not model._is_external and name_of(model, "coat") is not None


def _whole(model: Model, inputs: dict[str, Any], light: FloatArray, total: FloatArray) -> Graph:
    """A model whose terms are not known has lobes at most."""
    matte = total if isinstance(model, Lambert | Burley | OrenNayar) else _ZERO
    if matte is _ZERO and role_of(model, "base_color").shape[-1] == 3:
        weight = role_of(model, "base_color") * (1 - role_of(model, "metallic"))
        if name_of(model, "metallic") or "shininess" in model.parameters:
            matte = weight * _matte(model, inputs["view"], light)
    return Graph(inputs | {"matte": matte, "glossy": total - matte}, _GEOMETRY | _WHOLE)


def take_apart(model: Model, directions: Directions, total: FloatArray) -> Graph:
    """`total` is the model's f at these float64 directions."""
    view, light = local(directions)
    lit = light[..., 2:] > 0
    above = np.where(lit, light, light * (1, 1, -1))
    inputs: dict[str, Any] = {"view": view, "light": above, "lit": lit}
    inputs["roughness"] = role_of(model, "roughness") if name_of(model, "roughness") else _ONE
    if not isinstance(model, CookTorrance) and not is_layered(model):
        return _whole(model, inputs, light, total)

    given, rules = model.parameters, _GEOMETRY | _MICROFACETS
    bare = with_roles(model, coat=0.0, sheen=0.0)
    balance = given.get("balance", given.get("layering"))
    unweighted = bare
    if isinstance(balance, str) and balance in _BALANCES:
        rules["transmitted"] = _BALANCES[balance]
        off = {"balance": "none"} if "balance" in given else {"specular": 0.0, "iridescence": 0.0}
        unweighted = bare.replace(**off)
    fresnels_at = _fresnels(bare)
    metal, dielectric = normals = fresnels_at(_ONE)
    ends = zip(fresnels_at(np.array([0.2])), normals, strict=True)
    roles = "base_color", "metallic", "anisotropy", "rotation"
    inputs |= {role: role_of(model, role) for role in roles}
    inputs |= {
        "stretch": _stretch_openpbr if "fuzz_weight" in given else _stretch_gltf,
        "fresnels_at": fresnels_at,
        "f0": dielectric + (metal - dielectric) * inputs["metallic"],
        "slopes": tuple((grazing - normal) / 0.8**5 for grazing, normal in ends),
        "matte": _matte(unweighted, view, light),
        "rest": _ZERO,
        "remainder": _ZERO,
    }
    if isinstance(model, CookTorrance):
        rules |= _textbook_terms(model) | {"layered": lambda base: base}
    else:
        _add_layers(model, light, inputs, rules)
    rules["total"] = lambda layered, remainder, gain: (layered + remainder) * gain

    # Multiple scattering and transmission are what the terms leave of the base.
    parts = Graph(inputs, rules)
    base = _eval(bare, view, light) if is_layered(model) else total
    parts = parts.fixed({"rest": base - parts["base"]})
    return parts.fixed({"remainder": total - parts["total"]})
