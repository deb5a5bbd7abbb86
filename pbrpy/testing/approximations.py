"""The ways in which engines depart from the published formulas on purpose."""

import math
from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np

from pbrpy import terms
from pbrpy._base.arguments import FloatArray, choice
from pbrpy.testing.changes import Change
from pbrpy.testing.compensation import COMPENSATION
from pbrpy.testing.faults import Place
from pbrpy.testing.graph import Rule
from pbrpy.testing.parts import pair, projected_area, rotated

# Those in use, of roughness and of α.
_ROUGHNESS_FLOORS = (0.02, 0.03, 0.04, 0.045, 0.05, 0.0525, 0.06, 0.07, 0.08, 0.089, 0.1)
_ALPHA_FLOORS = (0.001, 0.002)
_GUARDS = {"is floored at {:g}": np.maximum, "has {:g} added": np.add}
_D, _G, _F = (Place("specular", term) for term in "DGF")


def _known(name: str, place: Place, cause: str, topic: str = "", /, **edits: Rule) -> Change:
    return Change(topic or str(place), place, cause, edits=edits, name=name)


def _hammon(n_dot_v: FloatArray, n_dot_l: FloatArray, alpha: FloatArray) -> FloatArray:
    return 0.5 / (2 * n_dot_v * n_dot_l * (1 - alpha) + (n_dot_v + n_dot_l) * alpha)


def _smith(direction: FloatArray, alphas: FloatArray) -> FloatArray:
    return 1 / (direction[..., 2:] + projected_area(direction, alphas))


def _schlick(words: str, k_of: Callable[[Any], Any]) -> Change:
    def visibility(n_dot_v: Any, n_dot_l: Any, roughness: Any) -> Any:
        k = k_of(roughness)
        return 0.25 / ((n_dot_v * (1 - k) + k) * (n_dot_l * (1 - k) + k))

    cause = f"G is Schlick's with k = {words}"
    return _known("schlick_visibility", _G, cause, "masking", v=visibility)


def _burley(name: str, cause: str, shape: Callable[[Any], tuple[Any, Any, Any]]) -> Change:
    """`shape` gives the roughness in f90, the bias of f90 and the scale of the whole."""

    def diffuse(matte: Any, roughness: Any, n_dot_v: Any, n_dot_l: Any, v_dot_h: Any) -> Any:
        rough, bias, scale = shape(roughness)
        f90 = bias + 2 * rough * v_dot_h**2
        scatter = terms.f_schlick(n_dot_v, 1.0, f90) * terms.f_schlick(n_dot_l, 1.0, f90)
        return matte * scatter * scale

    place = Place("diffuse", "shape")
    return _known(name, place, f"the diffuse lobe is {cause}", "diffuse", matte=diffuse)


def _floor_of_widths(floor: float) -> Change:
    def clamped(alphas: Any, anisotropy: Any) -> Any:
        return np.maximum(alphas, floor * (anisotropy > 0))

    cause = f"each width is clamped to at least {floor:.3g}"
    return _known("roughness_floor", Place("anisotropy", "alpha"), cause, "widths", alphas=clamped)


def _floor(floor: float) -> Change:
    def clamped(roughness: Any) -> Any:
        return np.maximum(roughness, floor)

    cause = f"roughness is clamped to at least {floor:.3g}"
    return _known("roughness_floor", Place("specular", "alpha"), cause, "clamp", roughness=clamped)


def _layer_floors(floor: float) -> Iterator[Change]:
    edits: dict[str, Rule] = {
        "coat": lambda coat_roughness: np.maximum(coat_roughness, floor),
        "sheen": lambda sheen_roughness: np.maximum(sheen_roughness, floor),
    }
    for lobe, edit in edits.items():
        cause = f"the {lobe}'s roughness is clamped to at least {floor:.3g}"
        yield _known("roughness_floor", Place(lobe, "alpha"), cause, **{f"{lobe}_roughness": edit})


def _guards_of_d(words: str, guard: Any, size: float) -> Iterator[Change]:
    # At the peak the denominator is π α⁴.
    below = (size / math.pi) ** (1 / 8)
    harm = "clipped" if guard is np.maximum else "dimmed by half or more"
    yield Change(
        "guard of D",
        _D,
        f"highlight {harm} below roughness {below:.2f}: D's denominator {words.format(size)}",
        "Keep α at 1e-4 or more instead, and take 1 − (n·h)² from cross(N, H).",
        {"d": lambda d, d_alphas: (a2 := d_alphas[..., -1:] ** 2) / guard(a2 / d, size)},
        name="d_epsilon",
    )


def _guards_of_v(words: str, guard: Any, size: float) -> Iterator[Change]:
    def of_cosines(v: FloatArray, n_dot_v: FloatArray, n_dot_l: FloatArray) -> Any:
        return v * 4 * n_dot_v * n_dot_l / guard(4 * n_dot_v * n_dot_l, size)

    advice = "Once the shader returns 0 unless both cosines are positive, it needs no epsilon."
    cause = "grazing highlights are darkened: {} " + words.format(size)
    # LearnOpenGL has had both.
    if (guard, size) in ((np.add, 1e-4), (np.maximum, 1e-3)):
        name, of = "learnopengl_epsilon", ", as in LearnOpenGL"
    else:
        name, of = "v_epsilon", ""
    yield Change(
        "guard of V", _G, cause.format("4 n·l n·v") + of, advice, {"v": of_cosines}, name=name
    )
    edits = {"v": lambda v: 0.5 / guard(0.5 / v, size)}
    yield Change("guard of V", _G, cause.format("V's denominator"), advice, edits, name="v_epsilon")


def _base() -> Iterator[Change]:
    yield from map(_floor, (*_ROUGHNESS_FLOORS, *map(math.sqrt, _ALPHA_FLOORS)))
    yield _known(
        "babylon_alpha",
        Place("specular", "alpha"),
        "α is roughness² + 0.0005, as in Babylon.js",
        "alpha",
        alpha=lambda alpha: alpha + 0.0005,
    )
    yield _known(
        "filament_d_clamp",
        _D,
        "D is held below 65504 for half precision, as in Filament",
        d=lambda d: np.minimum(d, 65485),  # between its two forms, 65504 and 453.5² / π
    )
    yield _known(
        "mirror_threshold",
        Place("specular", "alpha"),
        "below α = 0.0064 the lobe is a mirror that only sampling finds, as in Falcor",
        "clamp",
        specular=lambda specular, alpha: specular * (alpha >= 0.0064),
    )
    yield _known(
        "separable_visibility",
        _G,
        "G is Smith's separable G1(v) G1(l), without the correlation of heights",
        "masking",
        v=lambda view, light, rotation, v_alphas: (
            _smith(rotated(view, rotation), v_alphas) * _smith(rotated(light, rotation), v_alphas)
        ),
    )
    yield _schlick("(roughness + 1)² / 8, as in Unreal Engine 4", lambda r: (r + 1) ** 2 / 8)
    yield _schlick("α / 2", lambda r: r**2 / 2)
    yield _known(
        "hammon_visibility",
        _G,
        "V is Hammon's approximation of the height-correlated term",
        "masking",
        v=lambda n_dot_v, n_dot_l, v_alphas: _hammon(n_dot_v, n_dot_l, v_alphas[..., -1:]),
    )
    yield _known(
        "kelemen_visibility",
        _G,
        "V is Kelemen's 1 / (4 (v·h)²)",
        "masking",
        v=lambda v_dot_h: 0.25 / v_dot_h**2,
    )
    yield _known(
        "kelemen_visibility",
        _G,
        "V is Kelemen's, as Hable weights it by α",
        "masking",
        v=lambda v_dot_h, alpha: 0.25 / (v_dot_h**2 + (1 - v_dot_h**2) * alpha**2 / 4),
    )
    for words, guard in _GUARDS.items():
        for size in (1e-7, 1e-8, 1e-6, 1e-5, 1e-4, 1e-3):
            yield from _guards_of_d(words, guard, size)
        for size in (1e-4, 1e-3, 1e-2, 1e-5, 1e-6):
            yield from _guards_of_v(words, guard, size)
    yield _known(
        "khronos_anisotropy_clamp",
        _G,
        "V is clamped to 1, as the Khronos viewer's anisotropic lobe is",
        "guard of V",
        v=lambda v: np.minimum(v, 1),
    )
    yield _known(
        "spherical_gaussian_fresnel",
        _F,
        "F is Karis's spherical Gaussian fit to Schlick's",
        "fresnel",
        schlick_weight=lambda f_cosine: terms.f_spherical_gaussian(f_cosine, 0.0, 1.0),
    )
    yield _known(
        "filament_f90",
        _F,
        "F's grazing value falls with an f0 under 0.02, as in Filament",
        "f90",
        f=lambda f, schlick_weight: (
            f
            - schlick_weight
            * (
                1
                - np.clip(
                    16.5 * ((f - schlick_weight) / (1 - schlick_weight)).sum(-1, keepdims=True),
                    0,
                    1,
                )
            )
        ),
    )
    yield _burley("burley_diffuse", "Burley's", lambda r: (r, 0.5, 1))
    yield _burley("burley_diffuse", "Burley's, with α for roughness", lambda r: (r * r, 0.5, 1))
    yield _burley(
        "frostbite_diffuse",
        "Burley's, as Frostbite renormalises it",
        lambda r: (r, 0.5 * r, 1 + (1 / 1.51 - 1) * r),
    )
    yield _known(
        "blended_fresnel_diffuse",
        Place("diffuse", "weight"),
        "the diffuse lobe is weighted by 1 − F of the blend with the metal, as glTF once had it",
        "balance",
        transmitted=lambda f: 1 - f,
    )
    yield _known(
        "unweighted_diffuse",
        Place("diffuse", "weight"),
        "the diffuse lobe is not weighted by 1 − F",
        "balance",
        transmitted=lambda: np.ones(1),
    )


def _anisotropy() -> Iterator[Change]:
    place = Place("anisotropy", "alpha")
    yield _known(
        "kulla_anisotropy",
        place,
        "the widths are α (1 ± anisotropy), as in Filament",
        alphas=lambda alpha, anisotropy: pair(alpha * (1 + anisotropy), alpha * (1 - anisotropy)),
    )
    yield _known(
        "burley_anisotropy",
        place,
        "the widths are α over and α times √(1 − 0.9 anisotropy), as in Disney's model",
        alphas=lambda alpha, anisotropy: alpha * np.sqrt(1 - 0.9 * anisotropy) ** np.array([-1, 1]),
    )
    yield from map(_floor_of_widths, (0.0005, *_ALPHA_FLOORS, 0.045**2, 0.089**2))


def _layers() -> Iterator[Change]:
    for floor in (*_ROUGHNESS_FLOORS, *map(math.sqrt, _ALPHA_FLOORS)):
        yield from _layer_floors(floor)
    for lobe, edit in {
        "coat": lambda coat_alpha: coat_alpha + 0.0005,
        "sheen": lambda sheen_alpha: sheen_alpha + 0.0005,
    }.items():
        cause = f"the {lobe}'s α is roughness² + 0.0005, as in Babylon.js"
        yield _known("babylon_alpha", Place(lobe, "alpha"), cause, **{f"{lobe}_alpha": edit})
    yield _known(
        "filament_d_clamp",
        Place("coat", "D"),
        "the coat's D is held below 65504 for half precision, as in Filament",
        coat_d=lambda coat_d: np.minimum(coat_d, 65485),
    )
    yield _known(
        "kelemen_visibility",
        Place("coat", "G"),
        "the coat's V is Kelemen's 1 / (4 (v·h)²)",
        coat_v=lambda v_dot_h: 0.25 / v_dot_h**2,
    )
    yield _known(
        "hammon_visibility",
        Place("coat", "G"),
        "the coat's V is Hammon's approximation of the height-correlated term",
        coat_v=lambda n_dot_v, n_dot_l, coat_alpha: _hammon(n_dot_v, n_dot_l, coat_alpha),
    )
    yield _known(
        "coat_fresnel_at_h",
        Place("coat", "F"),
        "the coat's Fresnel is taken at v·h, as in Filament, where glTF has n·v",
        "coat cosine",
        coat_cosine=lambda v_dot_h: v_dot_h,
    )
    yield _known(
        "spherical_gaussian_fresnel",
        Place("coat", "F"),
        "the coat's F is Karis's spherical Gaussian fit to Schlick's",
        coat_schlick=lambda: lambda cosine: terms.f_spherical_gaussian(cosine, 0.0, 1.0),
    )
    yield _known(
        "coat_fresnel_at_h",
        Place("coat", "F"),
        "the coat's highlight takes its Fresnel at v·h, as in three.js, where glTF has n·v",
        "coat cosine",
        coat_lobe_f=lambda coat_schlick, v_dot_h: 0.04 + 0.96 * coat_schlick(v_dot_h),
    )
    yield _known(
        "burley_coat_alpha",
        Place("coat", "alpha"),
        "the coat's α is mix(0.001, 0.1, roughness), as in Disney's model and Godot",
        coat_alpha=lambda coat_roughness: 0.001 + 0.099 * coat_roughness,
    )
    yield _known(
        "filament_d_floor",
        Place("sheen", "D"),
        "the sheen's D floors sin²θ at 1/128 for half precision, as in Filament",
        sheen_sine2=lambda sheen_sine2: np.maximum(sheen_sine2, 1 / 128),
    )
    yield _known(
        "neubelt_visibility",
        Place("sheen", "G"),
        "the sheen's V is Neubelt and Pettineo's, as glTF permits",
        sheen_v=lambda n_dot_v, n_dot_l: 0.25 / (n_dot_v + n_dot_l - n_dot_v * n_dot_l),
    )
    yield _known(
        "khronos_sheen_clamp",
        Place("sheen", "G"),
        "the sheen's V is clamped to 1, as in the Khronos viewer",
        "sheen clamp",
        sheen_v=lambda sheen_v: np.minimum(sheen_v, 1),
    )
    yield _known(
        "sheen_scaling_by_view",
        Place("sheen", "attenuation"),
        "the sheen dims the base by its albedo for the view alone, as glTF permits",
        under_sheen=lambda under_sheen_at, view: under_sheen_at(view, view),
    )


# In the order that they apply in.
APPROXIMATIONS = (*_base(), *_anisotropy(), *_layers())
NAMES = (*dict.fromkeys(change.name for change in APPROXIMATIONS), COMPENSATION)


def checked_names(accept: str | Collection[str]) -> list[str]:
    if not isinstance(accept, Collection):
        raise TypeError(f"accept must be the name of an approximation or a list, not {accept!r}")
    names = [accept] if isinstance(accept, str) else accept
    return [choice("each name in accept", name, NAMES) for name in names]
