"""Finds the term that can take the blame for every probe.

f is linear in each term, so each probe implies a value for it. If D alone is wrong, the values
implied for D stay the same while the view moves about a fixed h, and while the colour changes.
Those implied for G or F do not. The term that needs the fewest inputs that it should not have wins.
"""

import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy.testing.faults import Place
from pbrpy.testing.probes import ANCHORS, MOVES, Probes

Angles = tuple[str, ...]

COSINES = "n·h", "v·h", "n·v", "n·l"
ANY_ANGLE = ("any",)
# How many degrees of freedom a function of each has.
_ANGLES: dict[Angles, float] = {
    (): 0,
    **{(cosine,): 1 for cosine in COSINES},
    **dict.fromkeys(itertools.combinations(COSINES, 2), 2),
    ("h",): 2,
    ("axes",): 2.5,
    ANY_ANGLE: 3,
}
_OF_H, _OF_F, _OF_V = (("n·h",), ("h",)), (("v·h",),), (("n·v",),)
_OF_G = ("n·v", "n·l"), ("axes",)
_WIDTH, _COLOR = ("roughness", "anisotropy", "rotation"), ("base_color", "metallic", "film")
_BOUNCES = "multiple scattering"
_READ_WITH = {"metallic": "base_color", "rotation": "anisotropy"}  # by f0, and by the widths
_FOREIGN_PARAMETER = 2
_MOST_FOREIGN = 3


class Term(NamedTuple):
    """One of the reference's parts, with the angles and the parameters that are its to read."""

    part: str
    place: Place
    symbol: str
    angles: tuple[Angles, ...] = ()
    roles: tuple[str, ...] = ()
    handicap: float = 0


def _scale(lobe: str) -> Term:
    return Term(f"{lobe}_gain".lstrip("_"), Place(lobe, "scale"), "it")


def _term(part: str, lobe: str, term: str, *reads: Any, symbol: str = "") -> Term:
    return Term(part, Place(lobe, term), symbol or {"G": "V"}.get(term, term), *reads)


def _attenuations(layer: str, angles: tuple[Angles, ...]) -> list[Term]:
    place, roles = Place(layer, "attenuation"), (layer, f"{layer}_roughness")
    parts = {
        f"under_{layer}": "the light let through",
        "diffuse_gain": "the diffuse lobe beneath it",
        "specular_gain": "the specular lobe beneath it",
    }
    other = {"coat": "sheen", "sheen": "coat"}[layer]
    parts[f"{other}_gain"] = f"the {other}"
    return [Term(part, place, symbol, angles, roles) for part, symbol in parts.items()]


# The earlier wins a tie.
TERMS = (
    *map(_scale, ("", "specular", "diffuse", "coat", "sheen")),
    _term("specular_gain", "specular", "weight", (), ("metallic",), symbol="its weight"),
    _term("color", "", "color", (), ("base_color",), symbol="the base colour"),
    _term("metallic", "base", "weight", (), ("metallic",), symbol="metallic"),
    _term("d", "specular", "D", _OF_H, _WIDTH),
    _term("v", "specular", "G", _OF_G, _WIDTH),
    _term("schlick_weight", "specular", "F", _OF_F, symbol="Schlick's (1 − v·h)⁵"),
    _term("f_dielectric", "specular", "F", _OF_F, ("film",), symbol="the dielectric's F"),
    _term("f_metal", "specular", "F", _OF_F, ("base_color", "film"), symbol="the metal's F"),
    _term("f", "specular", "F", _OF_F, _COLOR),
    _term("diffuse_weight", "diffuse", "weight", _OF_F, _COLOR[1:], symbol="its weight"),
    _term("diffuse_gain", "diffuse", "color", (), ("base_color",), symbol="it"),
    _term("diffuse_weight", "diffuse", "weight", _OF_V, _WIDTH + _COLOR, 2, symbol="its weight"),
    _term("matte", "diffuse", "shape", _OF_G, ("roughness",), 1.5, symbol="its shape"),
    _term("specular_gain", "specular", _BOUNCES, _OF_V, _WIDTH + _COLOR, 1.5, symbol="the lobe"),
    _term("rest", "base", _BOUNCES, _OF_G, _WIDTH + _COLOR, 2, symbol="the added light"),
    _term("coat_weight", "coat", "weight", (), ("coat",), symbol="its weight"),
    _term("coat_gain", "coat", "weight", (), ("coat",), symbol="its weight"),
    _term("coat_d", "coat", "D", _OF_H, ("coat_roughness",)),
    _term("coat_v", "coat", "G", _OF_G, ("coat_roughness",)),
    _term("coat_f", "coat", "F", _OF_F + _OF_V),
    _term("coat_lobe_f", "coat", "F", _OF_F + _OF_V),
    *_attenuations("coat", _OF_V),
    _term("sheen_color", "sheen", "color", (), ("sheen",), symbol="its colour"),
    _term("sheen_d", "sheen", "D", _OF_H, ("sheen_roughness",)),
    _term("sheen_v", "sheen", "G", _OF_G, ("sheen_roughness",)),
    *_attenuations("sheen", _OF_G),
)  # fmt: skip
# Without the reference's own terms, their ratios still follow these angles.
RATIOS = (
    _term("specular_gain", "specular", "D", _OF_H, _WIDTH, symbol="the lobe"),
    _term("specular_gain", "specular", "G", _OF_G, _WIDTH, symbol="the lobe"),
    _term("specular_gain", "specular", "F", _OF_F, _COLOR, symbol="the lobe"),
    _term("diffuse_gain", "diffuse", "weight", _OF_F, _COLOR, symbol="the lobe"),
)


class Blame(NamedTuple):
    """What the model's term depends on, or with `is_ratio` its ratio to the right one."""

    term: Term
    angles: Angles
    roles: tuple[str, ...]
    is_ratio: bool
    foreign: float
    """How much it reads that is not its to read."""
    implied: FloatArray
    error: FloatArray

    @property
    def cost(self) -> tuple[float, float]:
        return self.foreign, _ANGLES[self.angles] + len(self.roles)

    @property
    def has_own_angles(self) -> bool:
        return any(_implies(self.angles, own) for own in ((), *self.term.angles))


def _moves(angles: Angles) -> set[int]:
    return {index for index, kept in enumerate(MOVES) if index and kept.issuperset(angles)}


def _implies(angles: Angles, others: Angles) -> bool:
    """Whether a function of `angles` is also one of the `others`."""
    return _moves(others) <= _moves(angles)


def _pairs(probes: Probes) -> dict[str, tuple[list[int], list[int]]]:
    """For each role, the settings that differ in it alone."""
    pairs: dict[str, tuple[list[int], list[int]]] = {}
    for (i, one), (j, other) in itertools.combinations(enumerate(probes.settings), 2):
        roles = [role for role in one if one[role] != other[role]]
        if len(roles) == 1:
            first, second = pairs.setdefault(roles[0], ([], []))
            first.append(i)
            second.append(j)
    return pairs


def _blame(term: Term, is_ratio: bool, probes: Probes, arrays: FloatArray) -> Blame | None:
    """`arrays` holds y = factor × term, the factor, the noise of y, and where it is wrong."""
    y, factor, noise, wrong = arrays
    few = 2 + 0.002 * wrong.sum()
    if np.count_nonzero((np.abs(factor) < 1e-25) & (np.abs(y) > 2 * noise)) > few:
        return None

    def changes(first: Any, second: Any) -> bool:
        (y1, factor1, noise1, wrong1), (y2, factor2, noise2, wrong2) = first, second
        telling = wrong1 + wrong2 > 0
        allowed = noise1 * np.abs(factor2) + noise2 * np.abs(factor1)
        apart = np.abs(y1 * factor2 - y2 * factor1) > allowed
        return bool(np.count_nonzero(apart & telling) > 2 + 0.01 * np.count_nonzero(telling))

    anchors, pairs = arrays[:, :, :ANCHORS], _pairs(probes)
    roles = [role for role, (i, j) in pairs.items() if changes(anchors[:, i], anchors[:, j])]
    # Channels differ because a colour does.
    if changes(anchors[..., :2], anchors[..., 1:]) and not {"base_color", "sheen"} & {*roles}:
        roles.append("sheen" if "sheen" in term.roles else "base_color")
    others = {_READ_WITH.get(role, role) for role in {*roles} - {*term.roles}}
    foreign = term.handicap + _FOREIGN_PARAMETER * len(others)
    if foreign > _MOST_FOREIGN:
        return None
    moved = np.split(arrays, len(MOVES), 2)
    steady = {move for move in _moves(()) if not changes(anchors, moved[move])}
    fitting = [angles for angles in _ANGLES if _moves(angles) <= steady]
    own = [a for a in fitting if any(_implies(a, each) for each in ((), *term.angles))]
    angles = (own or fitting)[0]
    if angles == ANY_ANGLE and len(roles) >= len(pairs):
        return None  # Any term could be given these values.
    foreign += 0 if own else _ANGLES[angles]
    if foreign > _MOST_FOREIGN:
        return None
    return Blame(term, angles, tuple(roles), is_ratio, foreign, y / factor, noise / np.abs(factor))


def blames(probes: Probes, terms: Iterable[Term]) -> list[Blame]:
    """The terms that could be at fault, the likeliest first."""
    parts, actual, found = probes.parts, probes.actual, []
    # A little of the difference may come from elsewhere, such as a table's error.
    noise = probes.noise + 0.002 * np.minimum(np.abs(actual - parts["total"]), np.abs(actual))
    wrong = probes.wrong
    for term in terms:
        rest, more = (parts.fixed({term.part: np.array([x])})["total"] for x in (0.0, 1.0))
        # The values may be simple, or their ratio to the reference's, or G = 4 n·l n·v V.
        units = [parts[term.part]] + [1.0] * (not term.part.endswith("gain"))
        units += [0.25 / (parts["n_dot_v"] * parts["n_dot_l"])] * (term.symbol == "V")
        for unit in units:
            arrays = np.array(
                np.broadcast_arrays(actual - rest, (more - rest) * unit, noise, wrong)
            )
            if blame := _blame(term, unit is units[0], probes, arrays):
                found.append(blame._replace(implied=blame.implied * unit, error=blame.error * unit))
    return sorted(found, key=lambda blame: blame.cost)
