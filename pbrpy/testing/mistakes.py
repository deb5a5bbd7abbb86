"""The ways in which a shader is known to differ from its reference."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pbrpy._base import schema
from pbrpy._base.arguments import FloatArray
from pbrpy._base.colors import decode_srgb, encode_srgb
from pbrpy.models.cook_torrance import PRESETS, CookTorrance
from pbrpy.models.model import Model, literal
from pbrpy.models.phong import BlinnPhong, Phong
from pbrpy.models.stacks import name_of, values_of
from pbrpy.testing.inputs import reflect
from pbrpy.testing.parts import Geometry, Parts, alpha_of, distribution, take_apart, visibility
from pbrpy.testing.results import brightness, numbers
from pbrpy.testing.trial import assignments


@dataclass(frozen=True, eq=False)
class Change:
    """It gives the reference other `arguments`, or edits its parts. Two of a `topic` never mix."""

    topic: str
    cause: str
    advice: str = ""
    arguments: Callable[[Any], dict[str, Any]] | None = None
    edit: Callable[[Any], Parts] | None = None


class Unknown(NamedTuple):
    """A change that f is linear in, so its size can be solved for."""

    topic: str
    change: Callable[[Any], Change]
    per_channel: bool = False


_OPTION_ADVICE = {
    "schlick_direct": "Its G is Schlick's separable one with k = (roughness + 1)² / 8, which is "
    "not the height-correlated visibility term.",
    "schlick_ibl": "Its G is Schlick's separable one with k = α / 2, which is not the "
    "height-correlated visibility term.",
    "schlick_alpha": "It takes k from α where roughness was meant: (α + 1)² / 8 in place of "
    "(roughness + 1)² / 8.",
    "smith_separable": "Its G is G1(v) G1(l), without the correlation of heights.",
}
_ALPHA_ADVICE = "In pbrpy and glTF, α = roughness², and D and Smith's G take α²."
_ALPHAS: dict[str, Callable[[Any], Any]] = {
    "α = roughness, not its square": np.sqrt,
    "roughness is squared twice (α = roughness⁴)": np.square,
}
# Those in use, of roughness and of α.
_ROUGHNESS_FLOORS = (0.02, 0.03, 0.04, 0.045, 0.05, 0.0525, 0.06, 0.08, 0.089, 0.1)
_ALPHA_FLOORS = (0.001, 0.002)
_GUARDS: dict[str, Callable[[Any, float], Any]] = {
    "is floored at {:g}": np.maximum,
    "has {:g} added": np.add,
}


def _setting(topic: str, advice: str = "", /, **values: Any) -> Change:
    cause = f"matches if {assignments(values)}"
    return Change(topic, cause, advice, arguments=lambda _: values)


def _options(reference: Model) -> Iterator[Change]:
    given = reference.parameters
    for name, value in given.items():
        if isinstance(value, bool):
            yield _setting(name, **{name: not value})
        elif name in schema.OPTIONS and (value is None or isinstance(value, str)):
            for option in schema.OPTIONS[name]:
                other = None if option == "none" and name != "balance" else option
                if other not in (value, "fixed"):
                    yield _setting(name, _OPTION_ADVICE.get(option, ""), **{name: other})
    if isinstance(reference, CookTorrance):
        for name, options in PRESETS.items():
            differing = {k: v for k, v in options.items() if not np.array_equal(given[k], v)}
            if len(differing) > 1:
                advice = f"Those are the terms of CookTorrance.preset({name!r})."
                yield _setting("masking", advice, **differing)


def _mapped(
    topic: str, name: str, function: Callable[[Any], Any], cause: str, advice: str = ""
) -> Change:
    return Change(topic, cause, advice, lambda model: {name: function(getattr(model, name))})


_HEX = "an sRGB colour (a picker's hex value) is used as linear"
_HEX_ADVICE = (
    "Decode it first. pbrpy decodes strings such as '#ffb54a', and takes numbers as linear."
)


def _parameters(model: Model, reference: Model) -> Iterator[Change]:
    if name := name_of(reference, "roughness"):
        for cause, function in _ALPHAS.items():
            yield _mapped("alpha", name, function, cause, _ALPHA_ADVICE)
        yield _mapped("alpha", name, lambda r: 1 - r, "it takes glossiness, 1 − roughness")
        for floor in (*_ROUGHNESS_FLOORS, *map(math.sqrt, _ALPHA_FLOORS)):
            cause = f"roughness is clamped to at least {floor:.3g}"
            advice = "If that is meant, compare above it, with vary=False."
            yield _mapped("clamp", name, partial(np.maximum, floor), cause, advice)
    if name := name_of(reference, "metallic"):
        yield _mapped("metallic", name, np.zeros_like, "metallic is ignored")
        yield _mapped("metallic", name, np.round, "metallic is rounded to 0 or 1")
    if name := name_of(reference, "base_color"):
        yield _mapped("color", name, encode_srgb, _HEX, _HEX_ADVICE)
        yield _mapped("color", name, decode_srgb, "a linear base colour is decoded as if sRGB")
    mine, theirs = values_of(model), values_of(reference)
    for name, value in mine.items():
        if value.ndim == 1 and name in theirs and not np.array_equal(value, theirs[name]):
            advice = f"The reference was given {name}={literal(getattr(reference, name))}."
            given = tuple(value.tolist()) if value.size > 1 else value.item()
            yield _setting(name, advice, **{name: given})


def _with_alpha(function: Callable[[Any], Any], in_d: bool, in_v: bool, parts: Any) -> Any:
    roughness = function(parts.model.roughness)
    if in_d:
        alpha = alpha_of(roughness)
        parts = parts._replace(alpha=alpha, d=distribution(parts.model, alpha, parts.geometry))
    return parts._replace(v=visibility(parts.model, roughness, parts.geometry)) if in_v else parts


def _guarded_d(guard: Callable[[Any, float], Any], size: float, parts: Parts) -> Parts:
    """GGX's numerator is α², which gives its denominator."""
    return parts._replace(d=parts.alpha**2 / guard(parts.alpha**2 / parts.d, size))


def _guarded_g(guard: Callable[[Any, float], Any], size: float, parts: Parts) -> Parts:
    cosines = parts.geometry.foreshortening
    return parts._replace(v=parts.v * cosines / guard(cosines, size))


def _guarded_v(guard: Callable[[Any, float], Any], size: float, parts: Parts) -> Parts:
    return parts._replace(v=0.5 / guard(0.5 / parts.v, size))


def _guards() -> Iterator[Change]:
    for words, guard in _GUARDS.items():
        for size in (1e-7, 1e-8, 1e-6, 1e-5, 1e-4, 1e-3):
            # At the peak the denominator is π α⁴.
            below = (size / math.pi) ** (1 / 8)
            harm = "clipped" if guard is np.maximum else "dimmed by half or more"
            yield Change(
                "guard of D",
                f"highlight {harm} below roughness {below:.2f}: "
                f"D's denominator {words.format(size)}",
                "Keep α at 1e-4 or more instead, and take 1 − (n·h)² from cross(N, H).",
                edit=partial(_guarded_d, guard, size),
            )
        for size in (1e-4, 1e-3, 1e-2, 1e-5, 1e-6):
            for what, edit in (("4 n·l n·v", _guarded_g), ("V's denominator", _guarded_v)):
                yield Change(
                    "guard of V",
                    f"grazing highlights are darkened: {what} {words.format(size)}",
                    "Once the shader returns 0 unless both cosines are positive, it needs no "
                    "epsilon. To accept this one, raise min_cosine.",
                    edit=partial(edit, guard, size),
                )


def _fresnel_at_n_dot_v(parts: Parts) -> Parts:
    """For the view's mirror direction, v·h is n·v."""
    n, v, l, _ = directions = parts.geometry.directions
    mirror = take_apart(parts.model, Geometry.at(directions._replace(l=reflect(v, n))))
    lit = np.sum(n * l, -1, keepdims=True) > 0
    return parts._replace(f=mirror.f * lit, diffuse=mirror.diffuse * lit)


def _microfacets() -> Iterator[Change]:
    places = {"in D": (True, False), "in G": (False, True), "in D and G": (True, True)}
    for cause, function in _ALPHAS.items():
        for place, (in_d, in_v) in places.items():
            edit = partial(_with_alpha, function, in_d, in_v)
            yield Change("alpha", f"{cause}, {place}", _ALPHA_ADVICE, edit=edit)
    yield Change(
        "fresnel input",
        "Fresnel is taken at n·v, not v·h",
        "A microfacet's normal is h.",
        edit=_fresnel_at_n_dot_v,
    )
    yield Change(
        "fresnel count",
        "F is applied twice",
        "The specular lobe D G F / (4 n·l n·v) already holds its weight: do not multiply by kS.",
        edit=lambda p: p._replace(f=p.f**2),
    )
    yield Change(
        "diffuse weight",
        "metals keep their diffuse lobe",
        "Multiply it by 1 − metallic.",
        edit=lambda p: p._replace(
            diffuse=take_apart(p.model.replace(metallic=0), p.geometry).diffuse
        ),
    )
    advice = "The visibility term V is G / (4 n·l n·v): the lobe is D V F, or D G F / (4 n·l n·v)."
    for cause, power in (
        ("G is used as the visibility term", 1),
        ("V is divided by 4 n·l n·v again", -1),
    ):
        yield Change("cosines", cause, advice, edit=partial(_foreshortened, power))
    yield from _guards()


def _foreshortened(power: int, parts: Parts) -> Parts:
    return parts._replace(v=parts.v * parts.geometry.foreshortening**power)


def _scaled(lobe: str, by: Any, parts: Parts) -> Parts:
    f = parts.f if lobe == "diffuse" else parts.f * by
    return parts._replace(f=f, diffuse=parts.diffuse if lobe == "specular" else parts.diffuse * by)


def _scale(lobe: str, by: float) -> Change:
    subject = "" if lobe == "both" else f"the {lobe} lobe is "
    hints = {
        math.pi: "A 1/π is missing. Some engines fold it into the light's intensity.",
        1 / math.pi: "It divides by π twice.",
        4: "The 4 of 4 n·l n·v is missing.",
        4 / math.pi: "It divides by Cook and Torrance's π n·l n·v, which should be 4 n·l n·v.",
    }
    advice = next((hint for x, hint in hints.items() if math.isclose(by, x, rel_tol=2e-3)), "")
    cause = subject + (brightness(by, 1) if by else "missing")
    return Change(f"scale of {lobe}", cause, advice, edit=partial(_scaled, lobe, by))


def _cosine(lobe: str) -> Change:
    subject = "" if lobe == "both" else f"the {lobe} lobe "
    advice = "f leaves n·l to the caller."
    if lobe == "both":
        advice += " If it is meant to be inside, give Shader includes_cosine=True."
    cause = f"{subject}includes the cosine n·l"
    return Change("cosine", cause, advice, edit=lambda p: _scaled(lobe, p.geometry.n_dot_l, p))


def _lobes(reference: Model) -> tuple[str, ...]:
    two = isinstance(reference, CookTorrance | Phong | BlinnPhong)
    return ("both", "specular", "diffuse") if two else ("both",)


def known_changes(model: Model, reference: Model) -> list[Change]:
    """In the order that they apply in, which also settles a tie."""
    changes = [*_options(reference), *_parameters(model, reference)]
    if isinstance(reference, CookTorrance):
        changes += _microfacets()
    for lobe in _lobes(reference):
        changes += [_cosine(lobe), _scale(lobe, math.pi), _scale(lobe, 1 / math.pi)]
    changes.append(
        Change(
            "cosine",
            "it is divided by the cosine n·l",
            "If the shader has no cosine inside, leave out includes_cosine=True.",
            edit=lambda p: _scaled("both", 1 / p.geometry.n_dot_l, p),
        )
    )
    return changes


def _color(name: str, given: FloatArray, value: Any) -> Change:
    color = np.broadcast_to(value, 3)
    # Typed to two decimals, a hex value is this far off.
    is_hex = np.abs(color - encode_srgb(given)).max() < 0.006 < np.abs(color - given).max()
    cause, advice = (
        (_HEX, _HEX_ADVICE) if is_hex else (f"matches if {name}={numbers(color.round(4))}", "")
    )
    return Change("color", cause, advice, lambda _: {name: color})


def _f0(value: float) -> Change:
    return Change("f0", f"matches if f0={value:.3g}", arguments=lambda _: {"f0": value})


def unknowns(reference: Model) -> list[Unknown]:
    found = [Unknown(f"scale of {lobe}", partial(_scale, lobe)) for lobe in _lobes(reference)]
    if isinstance(reference, CookTorrance):
        found.append(Unknown("f0", _f0))
    name = name_of(reference, "base_color")
    if name and (given := values_of(reference)[name]).shape == (3,):
        found.append(Unknown("color", partial(_color, name, given), per_channel=True))
    return found
