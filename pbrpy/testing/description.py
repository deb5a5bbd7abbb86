"""Says how a term differs: by how much, over which angles, and along what curve."""

import math
from collections.abc import Collection

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy.testing.dependence import ANY_ANGLE, Angles, Blame
from pbrpy.testing.faults import Curve, Fault, Place
from pbrpy.testing.probes import Probes
from pbrpy.testing.results import brightness

_POINTS = 300
_TILT, _LOWER = "the angle from n to h", "the smaller of n·v and n·l"
_HELD = {
    (): "whatever the directions",
    ("n·h",): "while the view moves and h stays fixed",
    ("h",): "while the view moves and h stays fixed",
    ("v·h",): "while h moves and v·h stays fixed",
    ("n·v", "n·l"): "while h moves and n·v and n·l stay fixed",
    ("axes",): "when the light goes halfway round n",
}
_ROLES = {
    "base_color": "the base colour",
    "coat": "the coat's weight",
    "coat_roughness": "the coat's roughness",
    "sheen": "the sheen's colour",
    "sheen_roughness": "the sheen's roughness",
    "rotation": "the tangent's rotation",
    "film": "the film's weight",
}


def _role(role: str) -> str:
    return _ROLES.get(role, role)


def constant(lobe: str, by: float) -> tuple[Place, str]:
    """Probes cannot tell which term has a constant factor, but some belong to one by custom."""
    hints = {
        math.pi: ("D", "as when D lacks its 1/π"),
        1 / math.pi: ("D", "as when D is divided by π twice"),
        2 * math.pi: ("D", "as when D lacks its 1/(2π)"),
        4: ("G", "as when the 4 of G / (4 n·l n·v) is missing"),
        1 / 4: ("G", "as when V, which is G / (4 n·l n·v), is divided by 4 again"),
        4 / math.pi: ("G", "as when G is divided by π n·l n·v, not 4 n·l n·v"),
        2: ("D", "as when D is divided by π, not 2π")
        if lobe == "sheen"
        else ("G", "as when V lacks its factor of 0.5"),
    }
    if lobe not in ("specular", "coat", "sheen"):
        hints = {
            math.pi: ("scale", "as when a 1/π is missing or left to the light's intensity"),
            1 / math.pi: ("scale", "as when it is divided by π twice"),
        }
    for factor, (term, hint) in hints.items():
        if math.isclose(by, factor, rel_tol=2e-3):
            return Place(lobe, term), f"{brightness(by, 1)}, {hint}"
    return Place(lobe, "scale"), brightness(by, 1) if abs(by) > 1e-6 else "missing"


def _axis(probes: Probes, angles: tuple[str, ...]) -> tuple[str, FloatArray]:
    parts = probes.parts
    if angles in (("v·h",), ("n·v",), ("n·l",)):
        return angles[0], parts[angles[0].replace("·", "_dot_")]
    if angles and angles[0] in ("n·v", "axes"):
        return _LOWER, np.minimum(parts["n_dot_v"], parts["n_dot_l"])
    return _TILT, np.degrees(np.arccos(parts["n_dot_h"]))


def _span(values: FloatArray, unit: str = "") -> str:
    low, high = (f"{round(x, 4) + 0.0:.3g}{unit}" for x in (values.min(), values.max()))
    return low if low == high else f"{low} to {high}"


def _compared(
    probes: Probes, name: str, angles: Angles, roles: Collection[str], *arrays: FloatArray
) -> tuple[str, Curve]:
    """`arrays` are the model's values, their error, and the reference's."""
    axis, x = _axis(probes, angles)
    x, actual, error, expected = np.broadcast_arrays(x, *arrays, probes.actual)[:4]
    known = np.isfinite(actual) & (error < 0.02 * np.maximum(np.abs(actual), np.abs(expected)))
    shown = known & probes.wrong if np.any(known & probes.wrong) else probes.wrong
    # One setting and one channel make a curve. The parameters given come first.
    counts = shown.sum(1)
    setting, channel = np.argwhere(counts >= 0.5 * counts.max())[0]
    rows = np.flatnonzero((known | shown)[setting, :, channel])
    rows = rows[np.argsort(x[setting, rows, channel])][:: 1 + len(rows) // _POINTS]
    label = "the lobe" if name == "it" else name
    curve = Curve(label, axis, *(a[setting, rows, channel] for a in (x, actual, expected)))

    at = setting, shown[setting, :, channel], channel
    ratios, values = actual[at] / expected[at], _span(actual[at])
    if " to " in values and np.all(np.abs(ratios) < 1e4):
        text = f"{name} is {_span(ratios)} times the reference's"
    else:
        text = f"{name} is {values} in place of {_span(expected[at])}"
    if " to " in text:
        text += f" where {axis} is {_span(x[at], '°' * (axis == _TILT))}"
    given = probes.settings[setting]
    values = " and ".join(
        f"{_role(r)} is {given[r]:.3g}" for r in roles if not np.shape(given.get(r, ()))
    )
    return text + f", when {values}" * bool(values), curve


def _evidence(probes: Probes, blame: Blame, subject: str) -> str:
    angles, first = blame.angles, probes.settings[0]
    held = [_HELD.get(angles, f"at a fixed {' and '.join(angles)}")] * (angles != ANY_ANGLE)
    varied = [role for role in first if any(each[role] != first[role] for each in probes.settings)]
    if same := [_role(role) for role in varied if role not in blame.roles]:
        held.append(f"for any change of {' or '.join(same)}")
    return f"If the other terms are right, {subject} stays the same {', and '.join(held)}."


def described(probes: Probes, blame: Blame) -> Fault:
    term, (lobe, kind), angles = blame.term, blame.term.place, blame.angles
    if kind == "scale" and not angles and not blame.roles:
        place, words = constant(lobe, float(np.median(blame.implied[probes.wrong])))
        return Fault(*place, f"it is {words}", "That is so at every angle and setting.", angles=())

    along = angles if angles not in ((), ANY_ANGLE) else next(iter(term.angles), ("n·h",))
    arrays = blame.implied, blame.error, probes.parts[term.part]
    summary, curve = _compared(probes, term.symbol, along, blame.roles, *arrays)
    subject = "its ratio to the reference's" if blame.is_ratio else "it"
    if angles == ANY_ANGLE:
        summary += "; it varies with angles that it should not read"
    elif not blame.has_own_angles:
        summary += f"; {subject} follows {' and '.join(angles)} alone"
    if foreign := [_role(role) for role in blame.roles if role not in term.roles]:
        summary += f"; it changes with {' and '.join(foreign)}"
    evidence, known = _evidence(probes, blame, subject), None if angles == ANY_ANGLE else angles
    return Fault(
        lobe, "weight" if kind == "scale" else kind, summary, evidence, curve, angles=known
    )


def unplaced(probes: Probes, place: Place, evidence: str) -> Fault:
    """No single term fits, so the lobe is compared as a whole, or else f is."""
    parts, gain = probes.parts, f"{place.lobe}_gain"
    name, arrays = "f", (probes.actual, probes.noise, parts["total"])
    if place.lobe and gain in parts:
        rest = parts.fixed({gain: np.zeros(1)})["total"]
        if np.all(((parts["total"] > rest) & (probes.actual >= rest - probes.noise))[probes.wrong]):
            name, arrays = "it", (probes.actual - rest, probes.noise, parts["total"] - rest)
    angles = {"diffuse": ("n·v", "n·l")}.get(place.lobe, ("v·h" if place.term == "F" else "n·h",))
    summary, curve = _compared(probes, name, angles, (), *arrays)
    return Fault(*place, summary, evidence, curve)
