"""The textbook microfacet model."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from pbrpy import _core
from pbrpy._base import schema
from pbrpy._base.arguments import FloatArray, choice
from pbrpy._base.colors import ColorLike
from pbrpy.models.model import Model, Scalar
from pbrpy.tensors.holder import takes_tensors

PRESETS: dict[str, dict[str, Any]] = {
    # glTF 2.0, appendix B.
    "gltf": {},
    # de Vries, LearnOpenGL, "PBR: Lighting".
    "learnopengl": {"masking": "schlick_direct", "balance": "fresnel"},
    # Karis 2013, "Real Shading in Unreal Engine 4".
    "unreal": {"masking": "schlick_direct", "fresnel": "spherical_gaussian", "balance": "none"},
    # Guy and Agopian, "Physically Based Rendering in Filament": the standard model.
    "filament": {"balance": "none"},
}

_DEFAULT_TERMS = ("ggx", "smith_correlated", "schlick", "lambert")
_BALANCES = tuple(name for name in schema.OPTIONS["balance"] if name != "fixed")
_DEFAULT_REFLECTANCE = {"f0": np.broadcast_to(0.04, ()), "ior": np.broadcast_to(1.5, ())}


def _factor(name: str, value: str | None) -> str | None:
    """None and "none" both switch a factor off."""
    named = [option for option in schema.OPTIONS[name] if option != "none"]
    off = isinstance(value, str) and value == "none"
    return None if off else choice(name, value, [*named, None])


def _frozen(array: ArrayLike) -> FloatArray:
    return np.broadcast_to(array, np.shape(array))


class CookTorrance(Model):
    """f = diffuse weight × diffuse + D G F / (4 n·l n·v), with a choice for each term.

    It reproduces a textbook's or an engine's terms, with the energy that they gain or lose.

    distribution: "ggx", "beckmann" or "blinn_phong".
    masking: "smith_correlated", "smith_separable", "schlick_direct", "schlick_ibl",
        "schlick_alpha" or "v_cavity".
    fresnel: "schlick", "spherical_gaussian" or "exact". The dielectric has `f0` or `ior` (1.5).
        An exact conductor has `eta` and `k`, or else is fitted to `base_color`.
    diffuse: "lambert", "burley", "frostbite", "oren_nayar" or "eon".
    balance: the diffuse weight. "gltf", "fresnel", "none", or the specular share from 0 to 1.

    None sets D, G or F to 1, or drops the diffuse lobe. `emissive` shows in renders only.
    """

    _has_terms = True
    _implied: ClassVar = {"f0": "ior", "ior": "f0"}

    base_color: FloatArray
    metallic: Scalar
    roughness: Scalar
    distribution: str | None
    masking: str | None
    fresnel: str | None
    diffuse: str | None
    balance: str | Scalar
    f0: Scalar
    ior: Scalar
    eta: FloatArray | None = None
    k: FloatArray | None = None
    emissive: FloatArray

    @takes_tensors
    def __init__(
        self,
        base_color: ColorLike = 0.8,
        metallic: ArrayLike = 0.0,
        roughness: ArrayLike = 0.5,
        *,
        distribution: str | None = "ggx",
        masking: str | None = "smith_correlated",
        fresnel: str | None = "schlick",
        diffuse: str | None = "lambert",
        balance: ArrayLike | None = "gltf",
        f0: ArrayLike | None = None,
        ior: ArrayLike | None = None,
        eta: ArrayLike | None = None,
        k: ArrayLike | None = None,
        emissive: ColorLike = 0.0,
    ) -> None:
        if f0 is not None and ior is not None:
            raise ValueError("give f0 or ior, not both: each implies the other")
        if (eta is None) != (k is None):
            raise ValueError("give eta and k together, or neither")
        if eta is not None and fresnel != "exact":
            raise ValueError(f"eta and k need fresnel='exact', not fresnel={fresnel!r}")

        values: dict[str, object] = {
            "base_color": base_color,
            "metallic": metallic,
            "roughness": roughness,
            "emissive": emissive,
        }
        optional = {"f0": f0, "ior": ior, "eta": eta, "k": k}
        values |= {name: value for name, value in optional.items() if value is not None}
        named = {
            "distribution": _factor("distribution", distribution),
            "masking": _factor("masking", masking),
            "fresnel": _factor("fresnel", fresnel),
            "diffuse": _factor("diffuse", diffuse),
        }
        if balance is None or isinstance(balance, str):
            named["balance"] = choice("balance", "none" if balance is None else balance, _BALANCES)
        else:
            values["balance"] = balance
        options = {"balance": "fixed", "conductor": "fitted" if eta is None else "given", **named}
        self._define("cook_torrance", values, named, options)
        has_default_lobes = (distribution, masking, fresnel, diffuse) == _DEFAULT_TERMS
        vars(self)["_is_prefiltered"] = has_default_lobes and "balance" not in values

    def _derive(self, given: Mapping[str, FloatArray]) -> dict[str, FloatArray]:
        if "f0" in given:
            return {"ior": _frozen(_core.ior_from_f0(given["f0"], dtype=np.float64))}
        if "ior" in given:
            return {"f0": _frozen(_core.f0_from_ior(given["ior"], dtype=np.float64))}
        return _DEFAULT_REFLECTANCE

    def replace(self, **changes: Any) -> Self:
        """A model like this one, with some arguments changed. `f0` and `ior` replace each other."""
        if changes.keys() & {"f0", "ior"}:
            changes = {"f0": None, "ior": None, **changes}
        return super().replace(**changes)

    @classmethod
    def preset(cls, name: str, **parameters: Any) -> Self:
        """The terms of "gltf", "learnopengl", "unreal" or "filament", without their epsilons."""
        return cls(**{**PRESETS[choice("the preset", name, PRESETS)], **parameters})
