"""Locates a fault by switching parts off: first the base alone, then one layer at a time."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy.models.stacks import name_of
from pbrpy.testing.dependence import ANY_ANGLE, RATIOS, TERMS, Term, blames
from pbrpy.testing.description import described, unplaced
from pbrpy.testing.faults import Fault, Place
from pbrpy.testing.frames import depends_on_azimuth, depends_on_orientation, wrong_directions
from pbrpy.testing.inputs import dot
from pbrpy.testing.parts import role_of
from pbrpy.testing.probes import Bench, Probes, Setting, other
from pbrpy.testing.recognition import recognised
from pbrpy.testing.widths import wrong_width

_FEATURES = "anisotropy", "rotation", "film", "transmission", "coat", "sheen"
_BASE = "", "specular", "diffuse", "base"
_BLACK, _WHITE, _COLOR = (0.0,) * 3, (1.0,) * 3, (0.85, 0.5, 0.2)
_ROUGH = 0.75
_ANYWHERE, _TANGENT = Place(), Place("anisotropy", "tangent")


def _differs(probes: Probes) -> bool:
    return bool(probes.wrong.any(-1).sum() > 2)


def _terms(probes: Probes, lobes: Collection[str], within: Place) -> Iterator[Term]:
    is_metal = np.array([each.get("metallic") == 1 for each in probes.settings])
    has_ratios = "d" not in probes.parts and "roughness" in probes.settings[0]
    for term in (*TERMS, *(RATIOS if has_ratios else ())):
        lobe, kind = term.place
        if lobe not in lobes or term.part not in probes.parts or within.term not in ("", kind):
            continue
        # Only on a metal can added light be told from the diffuse lobe.
        if term.part == "rest" and not probes.wrong[is_metal].any():
            continue
        # Beside the base's own terms, a layer can be blamed only for dimming the whole base.
        dims_all = term.part.startswith("under") and lobe not in probes.settings[0]
        if kind == "attenuation" and "base" in lobes and not dims_all:
            continue
        yield term


def _blamed(probes: Probes, lobes: Collection[str], within: Place) -> Fault | None:
    """The one term of these lobes that accounts for every probe."""
    found = blames(probes, _terms(probes, lobes, within))
    if not within.term and (not found or found[0].foreign > 0):
        for lobe in lobes:
            if fault := wrong_width(probes, lobe):
                return fault
    if not found:
        return None
    fault = described(probes, found[0])
    rivals = {each.term.place for each in found if each.foreign == found[0].foreign}
    if found[0].angles == ANY_ANGLE and {Place(fault.lobe, "D"), Place(fault.lobe, "G")} <= rivals:
        evidence = "The colour does not change the ratio, so F is right."
        return unplaced(probes, Place(fault.lobe, "D or G"), evidence)
    return fault


def _placed(probes: Probes, lobes: Collection[str], within: Place = _ANYWHERE) -> list[Fault]:
    """That term, or the known changes that account for every probe."""
    faults = list(filter(None, [_blamed(probes, lobes, within)]))
    known = [
        replace(
            next((each for each in faults if each.place == change.place), Fault(*change.place)),
            cause=change.cause,
            approximation=change.name,
        )
        for change in recognised(probes, lobes)
    ]
    return known or faults


def _found(probes: Probes, lobes: Collection[str], place: Place, evidence: str) -> list[Fault]:
    """Any faults, which are known to be within `place`."""
    if not _differs(probes):
        return []
    return _placed(probes, lobes, place) or [unplaced(probes, place, evidence)]


def _without(role: str) -> str:
    return f"That is what {Place(role)} adds to any difference without it."


class _Search:
    def __init__(self, bench: Bench) -> None:
        self.bench, given = bench, bench.given
        self.on = [role for role in _FEATURES if role_of(bench.reference, role).any()]
        if "rotation" not in given or "anisotropy" not in self.on:
            self.on = [role for role in self.on if role != "rotation"]
        self.off = {r: _BLACK if np.shape(given[r]) else 0.0 for r in self.on if r in given}
        color = given.get("base_color", _COLOR)
        self.color = color if np.ptp(color) > 0.1 and min(color) > 0 else _COLOR

    def both(self, role: str) -> list[Any]:
        given = self.bench.given.get(role, 0.0)
        return [given, other(given)]

    def settings(self, **choices: list[Any]) -> list[Setting]:
        """At two roughnesses, and with every feature off unless it is chosen."""
        off = {role: [value] for role, value in self.off.items()}
        return self.bench.settings(**{"roughness": self.both("roughness"), **off, **choices})

    def can_be(self, metallic: float) -> bool:
        reference, given = self.bench.reference, self.bench.given
        is_so = "metallic" in given or bool(role_of(reference, "metallic") == metallic)
        return is_so and "base_color" in given and name_of(reference, "base_color") is not None

    def gain(self, probes: Probes, **changes: Any) -> FloatArray:
        """The model's specular lobe over the reference's, as other settings show it."""
        then = self.bench.probe([each | changes for each in probes.settings])
        parts = then.parts
        excess: FloatArray = (then.actual - parts["total"]) / parts["specular"]
        return 1 + np.nan_to_num(excess)

    def orientation(self) -> Iterator[Fault]:
        summary = "f changes when n, v, l and the tangent are all rotated together"
        evidence = "Look for a transposed TBN matrix, a vector in another space, or a fixed axis."
        for role in ("", *(role for role in self.off if role != "rotation")):
            on = {role: [self.bench.given[role]]} if role else {}
            (setting,) = self.settings(roughness=[_ROUGH], metallic=[1.0], **on)
            if depends_on_orientation(self.bench, setting):
                yield Fault(role, "tangent" if role == "anisotropy" else "frame", summary, evidence)
                return

    def base(self) -> list[Fault]:
        metallic = self.bench.given.get("metallic", 0)
        colors, halves = [self.color, _WHITE, _BLACK], [metallic, 0.0, 1.0, metallic % 1 or 0.4]
        probes = self.bench.probe(self.settings(base_color=colors, metallic=halves))
        if not _differs(probes):
            return []
        if "anisotropy" in self.off and depends_on_azimuth(probes):
            return self.stretched()
        if faults := _placed(probes, (*_BASE, *self.on)):
            return faults
        if len(self.off) < len(self.on):
            return []
        faults = self.specular()
        if self.can_be(0):
            faults += self.diffuse()
        if faults or not (self.can_be(0) and self.can_be(1)):
            return faults
        evidence = "A metal and a dielectric are each right, so look at how they are mixed."
        return [unplaced(probes, Place("base", "weight"), evidence)]

    def specular(self) -> list[Fault]:
        """For a base with several faults. A white metal shows D and G, since its F is 1."""
        lobe, probe = ("specular",), self.bench.probe
        black = probe(self.settings(base_color=[_BLACK], metallic=[0.0]))
        if not self.can_be(1):
            evidence = "A black base, which has no diffuse lobe, differs."
            return _found(black, lobe, Place(*lobe), evidence) if self.can_be(0) else []
        metals = probe(self.settings(base_color=[self.color, _WHITE, _BLACK], metallic=[1.0]))
        white = probe(self.settings(base_color=[_WHITE], metallic=[1.0]))
        faults = _placed(metals, _BASE[1:]) if _differs(metals) else []
        ratios = (white.actual / white.parts["total"])[0, white.parts["n_dot_h"][:, 0] > 0.99]
        ratios = ratios[np.isfinite(ratios)]
        # No F is so large, but a D is whose h is short.
        is_short = ratios.max(initial=0) > 40
        if (
            any(f.term not in ("D", "G", "D or G", "alpha", "scale") for f in faults)
            and not is_short
        ):
            return faults
        shape = _found(
            white, (*lobe, "base"), Place(*lobe), "A white metal, whose F is 1, differs."
        )
        if shape and shape[0].term == "multiple scattering":
            return shape

        fresnel: list[Fault] = []
        evidence = "That is after dividing by a white metal, which takes out D and G."
        for probes in (metals, black) if self.can_be(0) else (metals,):
            probes = probes.given(specular_gain=self.gain(probes, base_color=_WHITE, metallic=1.0))
            if not fresnel and _differs(probes):
                fresnel = _placed(probes, lobe) or [unplaced(probes, Place(*lobe, "F"), evidence)]
        moves_peak = np.any((ratios > 2) | (ratios < 0.5))
        if shape and fresnel and moves_peak and not shape[0].cause:
            angles = shape[0].angles
            if shape[0].term not in ("G", "alpha") and (angles is None or "v·h" in angles):
                evidence = "D and F both differ, and h is what they have in common."
                return [unplaced(white, Place("", "half vector"), evidence)]
        return shape + fresnel

    def diffuse(self) -> list[Fault]:
        probes = self.bench.probe(self.settings(base_color=[self.color, _WHITE], metallic=[0.0]))
        black = self.bench.probe([each | {"base_color": _BLACK} for each in probes.settings])
        added = black.actual - black.parts["total"]
        probes = probes.given(specular=probes.parts["specular"] + added)
        evidence = "That is after subtracting a black base, which takes out the specular lobe."
        return _found(probes, ("diffuse",), Place("diffuse"), evidence)

    def feature(self, role: str) -> list[Fault]:
        """One that changes the base's own lobes."""
        metallic = [1.0] if role == "anisotropy" else [0.0, 1.0]
        colors, on = [self.color, _WHITE], {role: self.both(role)}
        probes = self.bench.probe(self.settings(base_color=colors, metallic=metallic, **on))
        if role == "anisotropy":
            probes = probes.given(specular_gain=self.gain(probes, anisotropy=0.0))
        lobes = ("diffuse",) if role == "transmission" else ("specular", role)
        faults = _found(probes, lobes, Place(role), _without(role))
        return [replace(fault, lobe=role) for fault in faults]

    def metals(self, **on: list[Any]) -> Probes:
        on = {"anisotropy": self.both("anisotropy"), "base_color": [self.color, _WHITE]} | on
        return self.bench.probe(self.settings(metallic=[1.0], **on))

    def stretched(self) -> list[Fault]:
        """For a highlight that is stretched even at an anisotropy of 0."""
        evidence = "It is stretched even without anisotropy, as by a frame that is not orthonormal."
        probes = self.metals()
        faults = _placed(probes, ("specular", "anisotropy"))
        faults = [replace(f, lobe="anisotropy") for f in faults if f.term != "D or G"]
        return faults or [unplaced(probes, _TANGENT, evidence)]

    def rotation(self) -> list[Fault]:
        probes = self.metals(rotation=self.both("rotation"))
        probes = probes.given(specular_gain=self.gain(probes, anisotropy=0.0, rotation=0.0))
        if not _differs(probes):
            return []
        fault = wrong_width(probes, "specular")
        if fault and fault.term == "tangent":
            return [replace(fault, lobe="anisotropy")]
        evidence = "It is right at a rotation of 0, so look at what reads the rotated axes."
        return _placed(probes, ("anisotropy",), _TANGENT) or [unplaced(probes, _TANGENT, evidence)]

    def over_own_base(self, role: str, **on: list[Any]) -> Probes:
        """At these settings, and with one more parameter changed at a time."""
        on = {role: self.both(role)[:1], "roughness": self.both("roughness")[:1]} | on
        settings = self.settings(**on)
        for varied in ("metallic", "roughness", role, f"{role}_roughness"):
            more = self.settings(**on | {varied: self.both(varied)[1:]})
            settings += [each for each in more if each not in settings]
        probes = self.bench.probe(settings)
        if {"coat", "sheen"} & {*self.on} - {*self.off} or "base" not in probes.parts:
            return probes
        added = self.bench.actual(settings, **{role: self.off[role]}) - probes.parts["base"]
        return probes.given(rest=probes.parts["rest"] + added)

    def layer(self, role: str) -> list[Fault]:
        probes = self.over_own_base(role, base_color=[self.color, _BLACK])
        if not _differs(probes):
            return []
        if faults := _placed(probes, (role,)):
            return faults
        if self.can_be(0) and role in probes.parts:
            # A white base less a black one holds only what the layer lets through.
            covered, bare = (
                self.bench.actual(probes.settings, base_color=_WHITE, metallic=0.0, **off)
                - self.bench.actual(probes.settings, base_color=_BLACK, metallic=0.0, **off)
                for off in ({}, {role: self.off[role]})
            )
            through = np.nan_to_num(covered / bare, nan=1)
            lobe = probes.given(**{f"under_{role}": through})
            faults = _found(lobe, (role,), Place(role), _without(role))
            # What a layer lets through follows from its F or its α.
            if not any(fault.term in ("", "F", "alpha") and not fault.cause for fault in faults):
                dimmed = probes.given(**{role: probes.actual - through * probes.parts["base"]})
                faults += _found(dimmed, (role,), Place(role, "attenuation"), _without(role))
        return faults or [unplaced(probes, Place(role), _without(role))]

    def layering(self) -> list[Fault]:
        probes = self.bench.probe(self.bench.settings(**{r: self.both(r) for r in self.off}))
        if len(self.off) < 2 or not _differs(probes):
            return []
        evidence = "Each layer is right alone, so look at their order and at what they share."
        faults = _placed(probes, self.off, Place("", "attenuation")) or _placed(probes, self.off)
        faults = [each for each in faults if each.cause or each.angles is not None]
        faults = [replace(each, evidence=f"{evidence} {each.evidence}") for each in faults]
        return faults or [unplaced(probes, Place("layers"), evidence)]

    def faults(self) -> list[Fault]:
        if fault := wrong_directions(self.bench) or next(self.orientation(), None):
            return [fault]
        faults = self.base()
        if faults and (faults[0].term == "half vector" or faults[0].lobe in self.on):
            return faults[:1]
        has_shape = all(f.lobe == "diffuse" or f.term in ("F", "weight", "scale") for f in faults)
        for role in self.off:
            if role in ("coat", "sheen"):
                faults += self.layer(role)
            elif role == "rotation":
                is_stretched_right = has_shape and all(f.lobe != "anisotropy" for f in faults)
                faults += self.rotation() if is_stretched_right else []
            elif has_shape if role == "anisotropy" else not faults:
                faults += [each for each in self.feature(role) if each.term or not faults]
        return faults or self.layering()


def locate(bench: Bench) -> list[Fault]:
    """Nothing, if no probe singles out a part."""
    if faults := _Search(bench).faults():
        return faults
    found = bench.found
    n, _, l, _ = found.trial.directions
    if np.all(dot(n, l)[found.wrong] < 0):
        return [Fault("transmission", "", "only light from behind the surface differs")]
    return []
