"""The ways in which a shader is known to differ from its reference by mistake."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pbrpy._base import schema
from pbrpy._base.arguments import FloatArray
from pbrpy._base.colors import decode_srgb, encode_srgb
from pbrpy.models.cook_torrance import PRESETS, CookTorrance
from pbrpy.models.model import Model, literal
from pbrpy.models.stacks import name_of, values_of
from pbrpy.testing.approximations import APPROXIMATIONS
from pbrpy.testing.changes import Change, Unknown
from pbrpy.testing.description import constant
from pbrpy.testing.faults import Place
from pbrpy.testing.graph import Rule
from pbrpy.testing.inputs import unit
from pbrpy.testing.parts import is_layered, pair, role_of
from pbrpy.testing.results import numbers
from pbrpy.testing.trial import assignments

_OPTION_ADVICE = {
    "schlick_direct": "Its G is Schlick's separable one with k = (roughness + 1)² / 8, which is "
    "not the height-correlated visibility term.",
    "schlick_ibl": "Its G is Schlick's separable one with k = α / 2, which is not the "
    "height-correlated visibility term.",
    "schlick_alpha": "It takes k from α where roughness was meant: (α + 1)² / 8 in place of "
    "(roughness + 1)² / 8.",
    "smith_separable": "Its G is G1(v) G1(l), without the correlation of heights.",
}
# The options that are also approximations, which `accept` takes.
_OPTION_NAMES: dict[tuple[str, str | None], str] = {
    ("balance", "none"): "unweighted_diffuse",
    ("balance", "fresnel"): "blended_fresnel_diffuse",
    ("diffuse", "burley"): "burley_diffuse",
    ("fresnel", "spherical_gaussian"): "spherical_gaussian_fresnel",
}
_D, _G, _F, _ALPHA = (Place("specular", term) for term in ("D", "G", "F", "alpha"))
_WEIGHT, _COLOR = Place("diffuse", "weight"), Place("", "color")
_PLACES = {
    **{"distribution": _D, "masking": _G, "fresnel": _F, "f0": _F, "ior": _F, "balance": _WEIGHT},
    **{"diffuse": Place("diffuse", "shape"), "layering": Place("layers"), "roughness": _ALPHA},
}
_ALPHA_ADVICE = "In pbrpy and glTF, α = roughness², and D and Smith's G take α²."
_POWERS = {"α = roughness, not its square": 0.5, "roughness is squared twice (α = roughness⁴)": 2.0}
_HEX = "an sRGB colour (a picker's hex value) is used as linear"
_HEX_ADVICE = (
    "Decode it first. pbrpy decodes strings such as '#ffb54a', and takes numbers as linear."
)


def _edit(place: Place, cause: str, advice: str = "", topic: str = "", /, **edits: Rule) -> Change:
    return Change(topic or str(place), place, cause, advice, edits)


def _setting(topic: str, advice: str = "", /, **values: Any) -> Change:
    place = _PLACES.get(topic, Place()) if len(values) == 1 else Place()
    cause = f"matches if {assignments(values)}"
    return Change(topic, place, cause, advice, arguments=lambda _: values)


def _option(name: str, value: str | None) -> Change:
    change = _setting(name, _OPTION_ADVICE.get(str(value), ""), **{name: value})
    for known in APPROXIMATIONS:
        if known.name == _OPTION_NAMES.get((name, value)):
            return replace(change, cause=f"{known.cause} ({change.cause})", name=known.name)
    return change


def _options(reference: Model) -> Iterator[Change]:
    given = reference.parameters
    for name, value in given.items():
        if isinstance(value, bool):
            yield _setting(name, **{name: not value})
        elif name in schema.OPTIONS and (value is None or isinstance(value, str)):
            for option in schema.OPTIONS[name]:
                other = None if option == "none" and name != "balance" else option
                if other not in (value, "fixed"):
                    yield _option(name, other)
    if isinstance(reference, CookTorrance):
        for name, options in PRESETS.items():
            differing = {k: v for k, v in options.items() if not np.array_equal(given[k], v)}
            if len(differing) > 1:
                advice = f"Those are the terms of CookTorrance.preset({name!r})."
                yield _setting("masking", advice, **differing)


def _parameters(model: Model, reference: Model) -> Iterator[Change]:
    def mapped(
        role: str, place: Place, function: Callable[[Any], Any], cause: str, advice: str = ""
    ) -> Iterator[Change]:
        if name := name_of(reference, role):
            topic = "alpha" if role == "roughness" else role
            yield Change(
                topic, place, cause, advice, {}, lambda m: {name: function(getattr(m, name))}
            )

    for lobe in ("specular", "coat", "sheen"):
        role, place = f"{lobe}_roughness".removeprefix("specular_"), Place(lobe, "alpha")
        of = "" if lobe == "specular" else f"in the {lobe}, "
        for cause, power in _POWERS.items():
            yield from mapped(role, place, partial(pow, exp=power), of + cause, _ALPHA_ADVICE)
        yield from mapped(role, place, lambda r: 1 - r, of + "it takes glossiness, 1 − roughness")
    yield from mapped("metallic", Place("base", "weight"), np.zeros_like, "metallic is ignored")
    yield from mapped(
        "metallic", Place("base", "weight"), np.round, "metallic is rounded to 0 or 1"
    )
    yield from mapped("base_color", _COLOR, encode_srgb, _HEX, _HEX_ADVICE)
    yield from mapped(
        "base_color", _COLOR, decode_srgb, "a linear base colour is decoded as if sRGB"
    )
    for role in ("anisotropy", "coat", "sheen", "film"):
        yield from mapped(role, Place(role), np.zeros_like, f"{Place(role)} is missing")
    mine, theirs = values_of(model), values_of(reference)
    for name, value in mine.items():
        if value.ndim == 1 and name in theirs and not np.array_equal(value, theirs[name]):
            advice = f"The reference was given {name}={literal(getattr(reference, name))}."
            given = tuple(value.tolist()) if value.size > 1 else value.item()
            yield _setting(name, advice, **{name: given})


def _half_vectors(words: str, half: Rule) -> Iterator[Change]:
    """D makes different things of a wrong h, as it reads the whole vector or n·h alone."""

    def from_cosine(n_dot_h: FloatArray) -> FloatArray:
        return np.concatenate([np.sqrt(1 - n_dot_h**2), 0 * n_dot_h, n_dot_h], -1)

    place, cause = Place("", "half vector"), f"the half vector is {words}"
    yield _edit(place, cause, "h is normalize(V + L).", half=half)
    yield _edit(place, cause, "h is normalize(V + L).", half=half, facet=from_cosine)


def _frames() -> Iterator[Change]:
    normal = np.array([0.0, 0.0, 1.0])
    halves: dict[str, Rule] = {
        "V + L, not normalised": lambda view, light: view + light,
        "(V + L) / 2, not normalised": lambda view, light: (view + light) / 2,
        "taken from L − V": lambda view, light: unit(light - view),
        "taken from V − L": lambda view, light: unit(view - light),
        "taken from N + L": lambda light: unit(normal + light),
        "taken from N + V": lambda view: unit(normal + view),
    }
    for words, half in halves.items():
        yield from _half_vectors(words, half)
    rotations: dict[str, Rule] = {
        "tangent and bitangent, or their widths, are swapped": lambda rotation: (
            rotation + np.pi / 2
        ),
        "the tangent's rotation is ignored": lambda rotation: 0 * rotation,
        "the tangent rotates the wrong way, or the bitangent is negated": lambda rotation: (
            -rotation
        ),
        "the tangent's rotation is taken as degrees": lambda rotation: np.radians(rotation),
        "the tangent's rotation is taken as turns": lambda rotation: 2 * np.pi * rotation,
        "the tangent and the bitangent are swapped": lambda rotation: np.pi / 2 - rotation,
    }
    for cause, rotation in rotations.items():
        yield _edit(Place("anisotropy", "tangent"), cause, rotation=rotation)


def _alphas(cause: str, power: float) -> Iterator[Change]:
    def alphas(stretch: Any, alpha: FloatArray, anisotropy: FloatArray) -> Any:
        return stretch(alpha**power, anisotropy)

    yield _edit(_D, f"{cause}, in D", _ALPHA_ADVICE, "alpha", d_alphas=alphas)
    yield _edit(_G, f"{cause}, in G", _ALPHA_ADVICE, "alpha", v_alphas=alphas)
    yield _edit(_ALPHA, f"{cause}, in D and G", _ALPHA_ADVICE, "alpha", alphas=alphas)
    for lobe, edit in {
        "coat": lambda coat_alpha: coat_alpha**power,
        "sheen": lambda sheen_alpha: sheen_alpha**power,
    }.items():
        edits = {f"{lobe}_alpha": edit}
        yield _edit(Place(lobe, "alpha"), f"in the {lobe}, {cause}", _ALPHA_ADVICE, **edits)


def _exponents(power: int) -> Iterator[Change]:
    cause = f"Fresnel's exponent is {power}, not 5"
    yield _edit(_F, cause, "", "fresnel", schlick_weight=lambda f_cosine: (1 - f_cosine) ** power)
    edits = {"coat_schlick_weight": lambda coat_cosine: (1 - coat_cosine) ** power}
    yield _edit(Place("coat", "F"), f"in the coat, {cause}", **edits)


def _microfacets() -> Iterator[Change]:
    for cause, power in _POWERS.items():
        yield from _alphas(cause, power)
    for power in (1, 2, 3, 4, 6):
        yield from _exponents(power)
    cosines: dict[str, Rule] = {
        "n·v": lambda n_dot_v: n_dot_v,
        "n·l": lambda n_dot_l: n_dot_l,
        "n·h": lambda n_dot_h: n_dot_h,
    }
    for name, cosine in cosines.items():
        cause, advice = f"Fresnel is taken at {name}, not v·h", "A microfacet's normal is h."
        yield _edit(_F, cause, advice, "fresnel input", f_cosine=cosine)
        cause = f"the coat's Fresnel is taken at {name}"
        yield _edit(Place("coat", "F"), cause, "", "coat cosine", coat_cosine=cosine)
    advice = (
        "The specular lobe D G F / (4 n·l n·v) already holds its weight: do not multiply by kS."
    )
    yield _edit(_F, "F is applied twice", advice, specular=lambda specular, f: specular * f)
    yield _edit(
        _WEIGHT,
        "metals keep their diffuse lobe",
        "Multiply it by 1 − metallic.",
        diffuse_weight=lambda transmitted: transmitted,
    )
    advice = "The visibility term V is G / (4 n·l n·v): the lobe is D V F, or D G F / (4 n·l n·v)."
    cause = "G is used as the visibility term"
    yield _edit(_G, cause, advice, v=lambda v, n_dot_v, n_dot_l: v * 4 * n_dot_v * n_dot_l)
    cause = "V is divided by 4 n·l n·v again"
    yield _edit(_G, cause, advice, v=lambda v, n_dot_v, n_dot_l: v / (4 * n_dot_v * n_dot_l))


def _layers() -> Iterator[Change]:
    for lobe in ("coat", "sheen"):
        cause = f"the {lobe} does not dim the layers beneath it"
        yield _edit(Place(lobe, "attenuation"), cause, **{f"under_{lobe}": lambda: np.ones(1)})
        cause = f"the {lobe} takes the base's roughness"
        yield _edit(Place(lobe, "alpha"), cause, **{f"{lobe}_alpha": lambda alpha: alpha})
    dimmed: dict[str, Rule] = {
        "coat": lambda coat, under_coat: coat * under_coat,
        "sheen": lambda sheen, under_sheen: sheen * under_sheen,
    }
    for lobe, edit in dimmed.items():
        yield _edit(Place(lobe, "attenuation"), f"the {lobe} dims its own lobe too", **{lobe: edit})
    yield _edit(
        Place("anisotropy", "alpha"),
        "the anisotropy is not squared in mix(α, 1, anisotropy²)",
        alphas=lambda alpha, anisotropy: pair(alpha + (1 - alpha) * anisotropy, alpha),
    )
    for place, part in (
        (Place("anisotropy", "D"), "d_alphas"),
        (Place("anisotropy", "G"), "v_alphas"),
    ):
        yield _edit(place, f"{place.term} is isotropic", **{part: lambda alpha: alpha})
        cause = f"the two widths are swapped in {place.term}"
        yield _edit(place, cause, **{part: lambda alphas: alphas[..., ::-1]})


def _gained(lobe: str, by: Callable[[FloatArray], Any]) -> dict[str, Rule]:
    """Multiplies a lobe, or everything, by a function of n·l."""
    rules: dict[str, Rule] = {
        "gain": lambda gain, n_dot_l: gain * by(n_dot_l),
        "specular_gain": lambda specular_gain, n_dot_l: specular_gain * by(n_dot_l),
        "diffuse_gain": lambda diffuse_gain, n_dot_l: diffuse_gain * by(n_dot_l),
        "coat_gain": lambda coat_gain, n_dot_l: coat_gain * by(n_dot_l),
        "sheen_gain": lambda sheen_gain, n_dot_l: sheen_gain * by(n_dot_l),
    }
    part = f"{lobe}_gain".lstrip("_")
    return {part: rules[part]}


def _scale(lobe: str, by: float) -> Change:
    place, words = constant(lobe, by)
    cause = f"{Place(lobe)} is {words}" if lobe else words
    return Change(f"scale of {lobe}", place, cause, edits=_gained(lobe, lambda _: by))


def _cosine(lobe: str) -> Change:
    advice = "f leaves n·l to the caller."
    if not lobe:
        advice += " If it is meant to be inside, give Shader includes_cosine=True."
    cause = f"{Place(lobe)} includes the cosine n·l".lstrip()
    return _edit(Place(lobe, "weight"), cause, advice, "cosine", **_gained(lobe, lambda c: c))


def _lobes(reference: Model) -> list[str]:
    layers = [
        role
        for role in ("coat", "sheen")
        if is_layered(reference) and role_of(reference, role).any()
    ]
    return ["", "specular", "diffuse", *layers]


# A term is replaced before it is scaled.
EDITS = (*APPROXIMATIONS, *_frames(), *_microfacets(), *_layers())


def known_changes(model: Model, reference: Model, edits: Iterable[Change]) -> list[Change]:
    """In the order that they apply in, which also settles a tie."""
    changes = [*_options(reference), *_parameters(model, reference), *edits]
    for lobe in _lobes(reference):
        changes += [_cosine(lobe), _scale(lobe, math.pi), _scale(lobe, 1 / math.pi)]
    cause = "it is divided by the cosine n·l"
    advice = "If the shader has no cosine inside, leave out includes_cosine=True."
    return [
        *changes,
        _edit(Place("", "weight"), cause, advice, "cosine", **_gained("", lambda c: 1 / c)),
        _edit(
            Place(),
            "f is clamped to 1",
            "A BRDF has no upper limit.",
            "limit",
            total=lambda total: np.minimum(total, 1),
        ),
    ]


def _color(name: str, given: FloatArray, value: Any) -> Change:
    color = np.broadcast_to(value, 3)
    # Typed to two decimals, a hex value is this far off.
    is_hex = np.abs(color - encode_srgb(given)).max() < 0.006 < np.abs(color - given).max()
    cause, advice = (
        (_HEX, _HEX_ADVICE) if is_hex else (f"matches if {name}={numbers(color.round(4))}", "")
    )
    return Change("base_color", _COLOR, cause, advice, arguments=lambda _: {name: color})


def _f0(value: float) -> Change:
    return Change("f0", _F, f"matches if f0={value:.3g}", arguments=lambda _: {"f0": value})


def _layered_f0(value: float) -> Change:
    edits = {"f_dielectric": lambda schlick_weight: value + (1 - value) * schlick_weight}
    return _edit(_F, f"the dielectric's f0 is {value:.3g}", "", "f0", **edits)


def _coat_f0(value: float) -> Change:
    edits = {"coat_f": lambda coat_schlick_weight: value + (1 - value) * coat_schlick_weight}
    return _edit(Place("coat", "F"), f"the coat's f0 is {value:.3g}", "", "coat f0", **edits)


def unknowns(reference: Model) -> list[Unknown]:
    found = [Unknown(f"scale of {lobe}", partial(_scale, lobe)) for lobe in _lobes(reference)]
    if isinstance(reference, CookTorrance):
        found.append(Unknown("f0", _f0))
    elif is_layered(reference):
        found += [Unknown("f0", _layered_f0), Unknown("coat f0", _coat_f0)]
    name = name_of(reference, "base_color")
    if name and (given := values_of(reference)[name]).shape == (3,):
        found.append(Unknown("base_color", partial(_color, name, given), per_channel=True))
    return found
