"""A fault is placed in its lobe and term, whether or not the catalogue lists it."""

import numpy as np
import pytest

import pbrpy
from pbrpy.models.stacks import ROLES, name_of
from pbrpy.testing import diagnose
from tests.testing.layered import LAYERS, models

pytestmark = pytest.mark.unsanitized

# Each is written by a model: the place of the fault, and the formula that it replaces.
BUGS = {
    ("specular", "D"): [
        "D = sqrt(ggx(at, ab) / pi)",
        "D = ggx(at, ab) / a",
        "D = a * a / (pi * (nh * (a * a - 1) + 1) ** 2)",
        "D = a * a / (pi * (nl * nl * (a * a - 1) + 1) ** 2)",
        "D = a * a / (pi * (nh * nv * (a * a - 1) + 1) ** 2)",
        "D = minimum(ggx(at, ab), 5)",
        "D = ggx(at, ab) * nh",
    ],
    ("specular", "G"): [
        "V = 0.5 / (nv * area(tv, bv, nv, a, a) + nl * area(tl, bl, nl, a, a))",
        "V = g1(nv, a / 2) / (4 * nv * nl)",
        "V = g1(nh, a / 2) * g1(nv, a / 2) / (4 * nv * nl)",
        "V = g1(vh, a / 2) ** 2 / (4 * vh * vh)",
        "V = 0.25",
        "V = 2 * smith(at, ab)",
    ],
    ("specular", "alpha"): ["a = (0.5 + roughness / 2) ** 2", "a = 2 * roughness**2", "a = 0.3"],
    ("specular", "F"): [
        "w = vh**5",
        "w = 1 - vh**5",
        "w = schlick(dot(l, v))",
        "w = schlick(nl, 3.5)",
        "f0 = 0.2",
        "F = mix(f0, c, m) + w",
        "F = mix(mix(c, f0, m), 1, w)",
        "F = mix(mix(f0, c, m), 0.5, w)",
        "F = mix(f0, 1, w)",
        "F = mix(mix(f0, c, m), maximum(1 - roughness, mix(f0, c, m)), w)",
        "F = mix(mix(f0, c[:, ::-1], m), 1, w)",
        "F = mix(mix(f0, c, m), 1, schlick(nv, 4))",
    ],
    ("specular", "weight"): ["specular = D * V * F * m"],
    ("base", "weight"): ["m = metalness**2"],
    ("diffuse", "weight"): [
        "kd = m * (1 - mix(f0, 1, w))",
        "kd = (1 - m) * mix(f0, 1, w)",
        "kd = (1 - m) * (1 - mix(f0, 1, schlick(nv)))",
        "kd = (1 - m) ** 2 * (1 - mix(f0, 1, w))",
        "diffuse = c / pi * nv",
    ],
    ("diffuse", "color"): ["diffuse = c * c / pi"],
    ("", "color"): ["c = albedo**2.2"],
    ("", "half vector"): ["h = unit(v + 2 * l)", "h = (v + l) / 1.9"],
    ("coat", "D"): ["Dc = ggx(ca, ca) ** 0.8", "Dc = ggx(a, a)"],
    ("coat", "G"): ["Vc = smith(a, a)", "Vc = 0.25 / vh", "Vc = smith(ca, ca) * 4 * nv * nl"],
    ("coat", "alpha"): ["ca = mix(0.001, 0.1, coatRough)", "ca = (coatRough * roughness) ** 2"],
    ("coat", "F"): ["Fc = coat * 0.04", "Fc = coat * mix(0.04, 0.5, schlick(nl))", "Fc = coat * F"],
    ("coat", "weight"): [
        "Fc = coat**2 * mix(0.04, 1, schlick(nv))",
        "Fc = mix(0.04, 1, schlick(nv))",
        "f = under * (1 - Fc) + coat * Fc * Dc * Vc",
        "f = under * (1 - Fc) + c * Fc * Dc * Vc",
    ],
    ("coat", "attenuation"): [
        "f = under * (1 - Fc) ** 2 + Fc * Dc * Vc",
        "f = under * (1 - coat) + Fc * Dc * Vc",
        "f = under - Fc * specular + Fc * Dc * Vc",
    ],
    ("sheen", "D"): [
        "Ds = (2 + 1 / sa) / (2 * pi) * (th**2 + bh**2) ** (1 / sa)",
        "Ds = charlie(sa) * (2 + sa) / (2 + 1 / sa)",
        "Ds = (2 + 1 / sa) / (2 * pi) * nh ** (1 / sa)",
    ],
    ("sheen", "G"): [
        "Vs = 1 / (4 * nv * nl * (1 + fibres(nv, sa)))",
        "Vs = 1 / (4 * (nv + nl + nv * nl))",
    ],
    ("sheen", "alpha"): ["sa = sheenRough**3", "sa = 1 - sheenRough**2"],
    ("sheen", "color"): ["sheen = sheenColor**2 * Ds * Vs"],
    ("sheen", "weight"): ["sheen = sheenColor * Ds * Vs * w", "sheen = c * sheenColor * Ds * Vs"],
    ("sheen", "attenuation"): ["Ts = 1 - sheenColor", "Ts = under_sheen(nv) * under_sheen(nl)"],
    ("anisotropy", "alpha"): [
        "at = mix(roughness, 1, aniso**2) ** 2",
        "ab = a * (1 - aniso)",
        "at = mix(roughness, 1, aniso**2)",
    ],
    ("anisotropy", "tangent"): [
        "T = t * cos(2 * angle) + cross(n, t) * sin(2 * angle)",
        "T = t * cos(angle) + cross(n, t) * sin(angle) * 2",
        "B = cross(n, t)",
        "B = 0.7 * cross(n, T)",
    ],
    ("anisotropy", "D"): ["D = ggx(at, ab) * ab / at", "D = ggx(at, at)"],
    ("anisotropy", "G"): [
        "V = smith(sqrt(at * ab), sqrt(at * ab))",
        "V = 0.5 / (nl * area(tv, bv, nv, at, ab) + nv * area(tl, bl, nl, ab, at))",
    ],
    ("layers", ""): ["f = (base * (1 - Fc) + Fc * Dc * Vc) * Ts + sheen"],
}
# Only these are in the catalogue, so no other may be given a cause.
LISTED = "V = 2 * smith(at, ab)", "f0 = 0.2", "c = albedo**2.2", "ca = mix(0.001, 0.1, coatRough)"
CASES = [(place, line) for place, lines in BUGS.items() for line in lines]


def planted(place, line, **given):
    name, formula = line.split(" = ")
    layers = LAYERS if place[0] == "layers" else LAYERS.keys() & {place[0]}
    return models(layers, given, **{name: formula})


@pytest.mark.parametrize(("place", "line"), CASES, ids=[line for _, line in CASES])
def test_a_fault_is_placed_in_its_term(place, line):
    diagnosis = diagnose(*planted(place, line))
    assert [fault.place for fault in diagnosis.faults] == [place], str(diagnosis)
    assert str(diagnosis.faults[0].place) in diagnosis.headline
    assert bool(diagnosis.causes) == (line in LISTED), str(diagnosis)


def test_the_model_without_a_fault_matches():
    assert diagnose(*models(LAYERS, {"metalness": 0.3})).matches


def test_the_curve_is_the_models_own_term():
    (fault,) = diagnose(*models(D="ggx(at, ab) * nh"), vary=False).faults
    cosine, a2 = np.cos(np.radians(fault.curve.x)), 0.45**4
    ggx = a2 / (np.pi * (cosine**2 * (a2 - 1) + 1) ** 2)
    assert fault.angles == ("n·h",)
    np.testing.assert_allclose(fault.curve.expected, ggx, rtol=1e-4)
    np.testing.assert_allclose(fault.curve.actual, ggx * cosine, rtol=0.03)


def test_faults_in_two_lobes_are_told_apart():
    diagnosis = diagnose(*models(["coat"], w="schlick(vh, 3.5)", Vc="0.25 / vh"))
    assert [fault.place for fault in diagnosis.faults] == [("specular", "F"), ("coat", "G")]


@pytest.mark.parametrize(
    ("formulas", "place"),
    [
        ({"f": "base * Ts * (1 - Fc) + sheen + Fc * Dc * Vc"}, ("coat", "attenuation")),
        ({"f": "under * (1 - Fc) + Fc * Dc * Vc * Ts"}, ("sheen", "attenuation")),
        ({"under": "(base + sheen) * Ts"}, ("sheen", "attenuation")),
        ({"Dc": "ggx(mix(ca, 1, aniso**2), ca)"}, ("coat", "D")),
    ],
    ids=str,
)
def test_a_fault_between_layers_is_placed(formulas, place):
    assert [fault.place for fault in diagnose(*models(LAYERS, **formulas)).faults] == [place]


def test_half_a_turn_is_not_taken_for_none():
    turns = "t * cos(2 * pi * angle) + cross(n, t) * sin(2 * pi * angle)"
    assert diagnose(*models(["anisotropy"], T=turns)).causes == (
        "the tangent's rotation is taken as turns",
    )


def test_a_cause_must_hold_at_other_values_of_a_layer():
    """At a coat roughness of 0.25 alone, this α is the roughness unsquared."""
    diagnosis = diagnose(*models(["coat"], ca="0.25 + 0 * coatRough"))
    assert ([fault.place for fault in diagnosis.faults], diagnosis.causes) == (
        [("coat", "alpha")],
        (),
    )


@pytest.mark.parametrize(
    ("reference", "changes", "place"),
    [
        (pbrpy.Material(clearcoat=0.7), {"clearcoat_roughness": 0.3}, ("coat", "alpha")),
        (pbrpy.OpenPBR(coat_weight=0.7), {"coat_roughness": 0.3}, ("coat",)),
        (pbrpy.OpenPBR(), {"specular_ior": 1.8}, ("specular", "F")),
        (pbrpy.OpenPBR(fuzz_weight=0.6), {"fuzz_color": (0.5, 0.5, 0.5)}, ("sheen",)),
    ],
)
def test_energy_conserving_references_are_taken_apart_too(reference, changes, place):
    """The model hides the changed parameter, so that the catalogue cannot name it."""
    hidden = reference.replace(**changes)
    shown = filter(None, (name_of(reference, role) for role in ROLES))
    given = {name: getattr(reference, name) for name in shown if name not in changes}

    def brdf(n, v, l, tangent, **parameters):
        return hidden.replace(**parameters).eval(n, v, l, tangent=tangent)

    diagnosis = diagnose(pbrpy.Function(brdf, **given), reference)
    assert diagnosis.faults[0].place[: len(place)] == place, str(diagnosis)
