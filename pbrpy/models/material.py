"""The layered material to make pictures with."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar, TypeAlias

import numpy as np

from pbrpy._base import schema
from pbrpy._base.arguments import FloatArray, choice
from pbrpy._base.files import PathLike
from pbrpy.models.layered import Color, Layered, Number
from pbrpy.models.mapping import VECTOR_MAPS, as_vector_map
from pbrpy.models.model import Scalar
from pbrpy.tensors.holder import takes_tensors
from pbrpy.textures.texture import Texture

# The option that compiles each layer in, and the parameter that switches it on.
_LAYERS = {
    "clearcoat": "clearcoat",
    "sheen": "sheen_color",
    "anisotropy": "anisotropy",
    "iridescence": "iridescence",
    "diffuse_transmission": "diffuse_transmission",
}
_SWITCHES = (*_LAYERS.values(), "transmission", "thickness", "dispersion")

VectorMap: TypeAlias = Texture | PathLike | None


class Material(Layered):
    """glTF's metallic-roughness material with its extensions, neither gaining nor losing energy.

    From the outside in: a clearcoat, a sheen, and a mix of dielectric and metal that may be
    anisotropic, iridescent, translucent or glass. Any parameter may be an array or a `Texture`.

    ior: at least 1, or 0 for glTF's infinite index.
    anisotropy_rotation: in radians, from the tangent toward the bitangent.
    iridescence_thickness: in nanometres.
    thickness: above 0, makes a material with `transmission` a solid, which refracts and can be seen
        from inside. Only renders use how thick it is, and 2 suits every shape.
    dispersion: 20 over that solid's Abbe number.
    layering: "balanced", or "gltf" for the Khronos formulas with the energy that they gain or lose.

    These show in renders only, as `emissive` does:

    attenuation_color: what is left of white light after `attenuation_distance` in a solid.
    occlusion: dims ambient and environment light.
    opacity: coverage. With an `opacity_cutoff` above 0 it is 1 from there up, and 0 below.
    normal, clearcoat_normal, height: maps that tilt the base, the coat, and the base as a bump.
    displacement: the heights of the relief that `normal` shows. Only quality="final" reads it,
        and moves the surface by it, or else by `height`.
    anisotropy_direction: glTF's map of directions, which `anisotropy_rotation` rotates.
    """

    _shader = "material"
    _glass_curve = "schlick"
    _format = "pbrpy.material"
    _first_render_field = "occlusion"
    _stand_ins: ClassVar = {"ior": 1.5, "iridescence_ior": 1.5}

    base_color: FloatArray | Texture
    metallic: Scalar | Texture
    roughness: Scalar | Texture
    ior: Scalar | Texture
    specular: Scalar | Texture
    specular_color: FloatArray | Texture
    clearcoat: Scalar | Texture
    clearcoat_roughness: Scalar | Texture
    sheen_color: FloatArray | Texture
    sheen_roughness: Scalar | Texture
    anisotropy: Scalar | Texture
    anisotropy_rotation: Scalar | Texture
    iridescence: Scalar | Texture
    iridescence_ior: Scalar | Texture
    iridescence_thickness: Scalar | Texture
    transmission: Scalar | Texture
    dispersion: Scalar | Texture
    diffuse_transmission: Scalar | Texture
    diffuse_transmission_color: FloatArray | Texture
    emissive: FloatArray | Texture
    emissive_strength: Scalar | Texture
    thickness: Scalar | Texture
    attenuation_color: FloatArray | Texture
    attenuation_distance: Scalar | Texture
    occlusion: Scalar | Texture
    opacity: Scalar | Texture
    opacity_cutoff: Scalar | Texture
    normal: Texture | None
    height: Texture | None
    displacement: Texture | None
    clearcoat_normal: Texture | None
    anisotropy_direction: Texture | None
    layering: str

    @takes_tensors
    def __init__(
        self,
        base_color: Color = 0.8,
        metallic: Number = 0.0,
        roughness: Number = 0.5,
        *,
        ior: Number = 1.5,
        specular: Number = 1.0,
        specular_color: Color = 1.0,
        clearcoat: Number = 0.0,
        clearcoat_roughness: Number = 0.0,
        sheen_color: Color = 0.0,
        sheen_roughness: Number = 0.0,
        anisotropy: Number = 0.0,
        anisotropy_rotation: Number = 0.0,
        iridescence: Number = 0.0,
        iridescence_ior: Number = 1.3,
        iridescence_thickness: Number = 400.0,
        transmission: Number = 0.0,
        dispersion: Number = 0.0,
        diffuse_transmission: Number = 0.0,
        diffuse_transmission_color: Color = 1.0,
        emissive: Color = 0.0,
        emissive_strength: Number = 1.0,
        thickness: Number = 0.0,
        attenuation_color: Color = 1.0,
        attenuation_distance: Number = math.inf,
        occlusion: Number = 1.0,
        opacity: Number = 1.0,
        opacity_cutoff: Number = 0.0,
        normal: VectorMap = None,
        height: VectorMap = None,
        displacement: VectorMap = None,
        clearcoat_normal: VectorMap = None,
        anisotropy_direction: VectorMap = None,
        layering: str = "balanced",
    ) -> None:
        given = locals()
        given |= {name: as_vector_map(name, given[name]) for name in VECTOR_MAPS if name in given}
        layering = choice("layering", layering, schema.OPTIONS["layering"])
        self._define_mapped(given, layering=layering, single_scattering=layering == "gltf")
        if self._is_two_sided or layering == "gltf":
            vars(self)["_has_fitted_albedo"] = False
        index = np.asarray(1.0 if isinstance(ior, Texture) else self.ior)
        if np.any((index > 0) & (index < 1)):
            raise ValueError("ior must be from 1 to 1e6, or 0 for glTF's infinite index")

    def _options(self, given: Mapping[str, FloatArray]) -> dict[str, object]:
        on = self._nonzero(given, _SWITCHES)
        transmits = bool(on & {"transmission", "diffuse_transmission"})
        vars(self).update(
            _reads_tangent="anisotropy" in on,
            _transmits=transmits,
            _has_fitted_albedo="iridescence" not in on,
            _is_clear="transmission" in on,
            _is_solid=transmits and "thickness" in on,
            _is_two_sided={"transmission", "thickness"} <= on,
            _fixed_in_exports=() if "transmission" in on else ("transmission",),
        )
        return {
            **{option: switch in on for option, switch in _LAYERS.items()},
            "transmission": transmits,
            "two_sided": self._is_two_sided,
            "dispersion": self._is_two_sided and "dispersion" in on,
            "uses_tangent": self._reads_tangent,
            "volume": self._is_solid,
            "coat_normal": "clearcoat" in on
            and bool(on & {"normal", "height", "clearcoat_normal"}),
        }

    @staticmethod
    def _metal(head_on: FloatArray, at_82: FloatArray) -> dict[str, object]:
        return {"base_color": head_on, "metallic": 1.0}

    def _variable_fields(self) -> list[schema.Field]:
        return [f._replace(low=1.0) if f.name == "ior" else f for f in super()._variable_fields()]

    def _breakpoints(self, name: str, low: float) -> list[float]:
        return [1e-12 if name == "iridescence_thickness" else low]  # At 0 itself the film is off.

    @cached_property
    def _blends(self) -> bool:  # type: ignore[override]
        return not isinstance(self.opacity, float) or self.opacity < 1

    @cached_property
    def _vertex_colors(self) -> str:  # type: ignore[override]
        """They tint the emission of a material that reflects nothing, as glTF's unlit one."""
        colors = self.base_color, self.specular
        return "lit" if any(isinstance(x, Texture) or np.any(x) for x in colors) else "unlit"
