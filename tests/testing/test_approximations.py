"""What engines do on purpose is named, and accepting it loosens nothing else."""

import numpy as np
import pytest

import pbrpy
from pbrpy.testing import assert_matches, assert_reciprocal, diagnose, run_checks
from tests.testing.layered import models

pytestmark = pytest.mark.unsanitized

BURLEY = "c / pi * mix(1, {0}, schlick(nv)) * mix(1, {0}, schlick(nl))"
# The layers that are on, and the formulas as the engines and papers have them.
ENGINES = {
    "babylon_alpha": ([], {"a": "roughness**2 + 0.0005"}),
    "roughness_floor": ([], {"a": "maximum(roughness, 0.089) ** 2"}),
    "hammon_visibility": ([], {"V": "0.5 / mix(2 * nl * nv, nl + nv, a)"}),
    "kelemen_visibility": (["coat"], {"Vc": "0.25 / vh**2"}),
    "schlick_visibility": ([], {"V": "g1(nv, a / 2) * g1(nl, a / 2) / (4 * nv * nl)"}),
    "learnopengl_epsilon": ([], {"V": "smith(at, ab) * 4 * nv * nl / (4 * nv * nl + 0.0001)"}),
    "mirror_threshold": ([], {"specular": "where(a < 0.0064, 0, D * V * F)"}),
    "unweighted_diffuse": ([], {"kd": "1 - m"}),
    "burley_diffuse": ([], {"diffuse": BURLEY.format("0.5 + 2 * a * vh**2")}),
    "frostbite_diffuse": (
        [],
        {"diffuse": BURLEY.format("roughness * (0.5 + 2 * vh**2)") + "* mix(1, 1/1.51, roughness)"},
    ),
    "energy_compensation": (
        [],
        {"specular": "D * V * F * (1 + mix(f0, c, m) * (1 / (1 - 0.55 * roughness) - 1))"},
    ),
    "kulla_anisotropy": (["anisotropy"], {"at": "a * (1 + aniso)", "ab": "a * (1 - aniso)"}),
    "filament_d_floor": (
        ["sheen"],
        {"Ds": "(2 + 1 / sa) / (2 * pi) * maximum(1 - nh * nh, 0.0078125) ** (0.5 / sa)"},
    ),
    "khronos_sheen_clamp": (
        ["sheen"],
        {"Vs": "minimum(1 / (4 * nv * nl * (1 + fibres(nv, sa) + fibres(nl, sa))), 1)"},
    ),
}


def engine(name, **more):
    layers, formulas = ENGINES[name]
    # In a smoother sheen, this floor changes less than rounding the albedo's table to 8 bits does.
    given = {"sheenRough": 0.7} if name == "filament_d_floor" else None
    return models(layers, given, **formulas, **more)


@pytest.mark.parametrize("name", ENGINES)
def test_an_approximation_is_named_and_can_be_accepted(name):
    diagnosis = diagnose(*engine(name))
    assert (diagnosis.matches, diagnosis.approximations) == (False, (name,)), str(diagnosis)
    assert "only by known approximations" in diagnosis.headline
    assert "accepted: " in assert_matches(*engine(name), accept=name).summary


@pytest.mark.parametrize("name", ["hammon_visibility", "energy_compensation"])
def test_a_small_fault_beside_an_accepted_approximation_is_still_found(name):
    diagnosis = diagnose(*engine(name, w="schlick(vh, 5.1)"), accept=name)
    assert [fault.place for fault in diagnosis.faults] == [("specular", "F")]


def test_a_clamp_on_the_peak_is_not_called_lost_precision():
    clamped = models([], {"roughness": 0.03}, D="minimum(ggx(at, ab), 65504)")
    assert diagnose(*clamped).approximations == ("filament_d_clamp",)
    assert "as in Filament" in assert_matches(*clamped).summary
    assert assert_matches(*clamped, accept="filament_d_clamp", strict=True).status == "pass"


def test_several_approximations_in_several_lobes_are_all_named():
    filament = models(
        ["anisotropy"],
        kd="1 - m",
        at="maximum(a * (1 + aniso), 0.002025)",
        ab="maximum(a * (1 - aniso), 0.002025)",
    )
    names = diagnose(*filament).approximations
    assert set(names) == {"unweighted_diffuse", "kulla_anisotropy", "roughness_floor"}
    assert_matches(*filament, accept=names)


def test_accepting_is_not_requiring():
    assert_matches(*models(), accept=list(ENGINES))
    with pytest.raises(AssertionError, match="accept=\\['hammon_visibility'\\]"):
        assert_matches(*engine("hammon_visibility"), accept="kelemen_visibility")


def test_compensation_by_an_albedo_far_from_the_true_one_is_not_accepted():
    wrong = models(specular="D * V * F * (1 + mix(f0, c, m) * 2 * roughness)")
    diagnosis = diagnose(*wrong, accept="energy_compensation")
    assert [fault.place for fault in diagnosis.faults] == [("specular", "multiple scattering")]


def test_an_unknown_name_is_refused():
    with pytest.raises(ValueError, match="hammon_visibility"):
        run_checks(pbrpy.Lambert(), pbrpy.Lambert(), accept=["hammon"])


def test_a_nan_is_not_a_lack_of_reciprocity():
    def broken(n, v, l):
        return np.where(np.sum(n * v, -1) < 0.1, np.nan, 0.2)

    assert assert_reciprocal(pbrpy.Function(broken)).status == "pass"
