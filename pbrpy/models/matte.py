"""Diffuse lobes on their own. `emissive` shows in renders only."""

from numpy.typing import ArrayLike

from pbrpy._base.arguments import FloatArray, flag
from pbrpy._base.colors import ColorLike
from pbrpy.models.model import Model, Scalar
from pbrpy.tensors.holder import takes_tensors


class Lambert(Model):
    """f = base_color / π."""

    _is_prefiltered = True

    base_color: FloatArray
    emissive: FloatArray

    @takes_tensors
    def __init__(self, base_color: ColorLike = 0.8, *, emissive: ColorLike = 0.0) -> None:
        values = {"base_color": base_color, "emissive": emissive}
        self._define("matte", values, {}, {"diffuse": "lambert"})


class Burley(Model):
    """Disney's diffuse lobe (Burley 2012), or with `renormalized` Frostbite's form of it."""

    base_color: FloatArray
    roughness: Scalar
    renormalized: bool
    emissive: FloatArray

    @takes_tensors
    def __init__(
        self,
        base_color: ColorLike = 0.8,
        roughness: ArrayLike = 0.5,
        *,
        renormalized: bool = False,
        emissive: ColorLike = 0.0,
    ) -> None:
        self._define(
            "matte",
            {"base_color": base_color, "roughness": roughness, "emissive": emissive},
            {"renormalized": flag("renormalized", renormalized)},
            {"diffuse": "frostbite" if renormalized else "burley"},
        )


class OrenNayar(Model):
    """Oren and Nayar's lobe at σ = roughness π / 2, or with `energy_preserving` the EON model."""

    base_color: FloatArray
    roughness: Scalar
    energy_preserving: bool
    emissive: FloatArray

    @takes_tensors
    def __init__(
        self,
        base_color: ColorLike = 0.8,
        roughness: ArrayLike = 0.5,
        *,
        energy_preserving: bool = False,
        emissive: ColorLike = 0.0,
    ) -> None:
        self._define(
            "matte",
            {"base_color": base_color, "roughness": roughness, "emissive": emissive},
            {"energy_preserving": flag("energy_preserving", energy_preserving)},
            {"diffuse": "eon" if energy_preserving else "oren_nayar"},
        )
