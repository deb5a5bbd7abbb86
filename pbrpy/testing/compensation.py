"""Recognises a specular lobe that is scaled by 1 + f0 (1 / E − 1) to make up for lost energy.

That is Turquin 2019, "Practical multiple scattering compensation for microfacet models". Each
engine has its own table or fit for the albedo E, so E is measured from the model, and must lie near
a known one.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from pbrpy import bake
from pbrpy._base.arguments import FloatArray
from pbrpy.testing.changes import Change
from pbrpy.testing.faults import Place
from pbrpy.testing.inputs import Directions

COMPENSATION = "energy_compensation"

Metal = Callable[[float, float, Directions], FloatArray]
"""The model's f as a bare metal, given its grey level and its roughness."""

_COSINES = np.linspace(0.01, 1, 1024) ** 2
_TABLE_SIZE = 32
_TABLE_ERROR, _FIT_ERROR = 0.05, 0.005


@cache
def _table() -> FloatArray:
    return np.asarray(bake.dfg(_TABLE_SIZE).values.sum(-1))


def _near_the_true_albedo(albedo: FloatArray, roughness: float) -> FloatArray:
    centres = (np.arange(_TABLE_SIZE) + 0.5) / _TABLE_SIZE
    row = [np.interp(roughness, centres, column) for column in _table().T]
    true = np.interp(_COSINES, centres, row)
    return np.asarray(np.clip(albedo, true - _TABLE_ERROR, true + _TABLE_ERROR))


def _near_karis(albedo: FloatArray, roughness: float) -> FloatArray:
    """The sum of the two terms in Karis 2014, "Physically Based Shading on Mobile"."""
    fit = 1 - 0.55 * roughness
    return np.asarray(np.clip(albedo, fit - _FIT_ERROR, fit + _FIT_ERROR))


def _albedo(metal: Metal, roughness: float) -> FloatArray:
    """At l = v, F is f0. So D and V cancel between a white metal and a grey one."""
    v = np.stack([np.sqrt(1 - _COSINES**2), 0 * _COSINES, _COSINES], -1)
    frame = np.broadcast_arrays((0, 0, 1), v, v, (1, 0, 0))
    directions = Directions(*(vectors.astype(np.float32) for vectors in frame))
    white, grey = (metal(level, roughness, directions)[:, 1] for level in (1.0, 0.5))
    return np.nan_to_num(4 * grey / white - 1, nan=1, posinf=1, neginf=1)


def compensations(metal: Metal) -> list[Change]:
    """Each form that the model may have. There are none if its rough metals gain nothing."""
    measured = cache(lambda roughness: _albedo(metal, roughness))
    if not 0.2 < np.median(measured(0.7)) < 0.98:
        return []

    def forms(words: str, held: Callable[[FloatArray, float], FloatArray]) -> list[Change]:
        albedo = cache(lambda roughness: held(measured(roughness), roughness))

        def lost(n_dot_v: FloatArray, roughness: FloatArray) -> Any:
            cosine, rough = np.broadcast_arrays(n_dot_v, roughness)
            result = np.empty(cosine.shape)
            for value in np.unique(roughness):
                rows = rough == value
                result[rows] = np.interp(cosine[rows], _COSINES, albedo(float(value)))
            return 1 / result - 1

        rules = {
            "f0": lambda specular, f0, n_dot_v, roughness: (
                specular * (1 + f0 * lost(n_dot_v, roughness))
            ),
            "F": lambda specular, f, n_dot_v, roughness: (
                specular * (1 + f * lost(n_dot_v, roughness))
            ),
        }
        place = Place("specular", "multiple scattering")
        cause = "energy compensation scales the specular lobe by 1 + {} (1 / E − 1), with " + words
        return [
            Change(
                COMPENSATION, place, cause.format(tint), edits={"specular": rule}, name=COMPENSATION
            )
            for tint, rule in rules.items()
        ]

    return [
        *forms(f"an albedo E that is right to {_TABLE_ERROR}", _near_the_true_albedo),
        *forms("Karis's fit for phones, E = 1 − 0.55 roughness", _near_karis),
    ]
