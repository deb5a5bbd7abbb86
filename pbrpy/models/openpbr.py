"""The OpenPBR Surface shading model."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from pbrpy import terms
from pbrpy._base import schema
from pbrpy._base.arguments import FloatArray, real_array
from pbrpy._base.conversions import convert
from pbrpy._base.files import PathLike
from pbrpy.models import conversion, document, materialx
from pbrpy.models.layered import Color, Layered, Number, is_materialx, without_value
from pbrpy.models.mapping import VECTOR_MAPS, as_vector_map
from pbrpy.models.material import Material
from pbrpy.models.model import Scalar
from pbrpy.tensors.holder import takes_tensors
from pbrpy.textures.texture import Texture

Vector: TypeAlias = ArrayLike | Texture | PathLike | None

_NORMALS = ("geometry_normal", "geometry_coat_normal")
_VECTORS = (*_NORMALS, "geometry_tangent", "geometry_coat_tangent")
_SWITCHES = (
    *("base_diffuse_roughness", "specular_roughness_anisotropy", "transmission_weight"),
    *("transmission_dispersion_scale", "subsurface_weight", "coat_weight"),
    *("coat_roughness_anisotropy", "fuzz_weight", "thin_film_weight", "geometry_thin_walled"),
)


class Medium(NamedTuple):
    """Coefficients per unit of length as `(..., 3)`, and the Henyey-Greenstein anisotropy."""

    absorption: FloatArray
    scattering: FloatArray
    anisotropy: FloatArray


def _vector(name: str, value: object) -> FloatArray | Texture | None:
    if value is None or isinstance(value, Texture | str | os.PathLike):
        return as_vector_map(name, value)
    array = real_array(name, value)
    if array.shape[-1:] != (3,):
        raise ValueError(f"{name} must be a map or have shape (..., 3), not {array.shape}")
    if VECTOR_MAPS[name][0] == "normal" and not np.all(array[..., 2] > 0):
        raise ValueError(
            f"{name} is in tangent space, where the surface faces +z: z must be above 0"
        )
    if VECTOR_MAPS[name][0] == "direction" and not array[..., :2].any(-1).all():
        raise ValueError(f"{name} is in tangent space, so its x and y cannot both be 0")
    return array.astype(np.result_type(array, np.float32), copy=False)


def _boolean(name: str, value: object) -> object:
    if isinstance(value, Texture):
        return value
    array = np.asarray(value)
    if array.dtype.kind not in "biuf" or not np.all((array == 0) | (array == 1)):
        raise ValueError(
            f"{name} must be True, False, an array of those or a Texture, not {value!r}"
        )
    return array.astype(np.float32) if array.ndim else float(array)


def _may_be_extreme(given: Mapping[str, FloatArray]) -> bool:
    """Whether an index may leave the range of shaders/lobes/facet_mean.h's usual fit."""
    if not given.keys() >= {"specular_ior", "coat_ior", "specular_weight"}:
        return True  # A texture may hold anything.
    indices = given["specular_ior"], given["coat_ior"]
    highest = max(float(index.max(initial=1)) for index in indices)
    root_f0 = (highest - 1) / (highest + 1) * given["specular_weight"].max(initial=1) ** 0.5
    return bool(min(index.min(initial=1) for index in indices) < 1 or root_f0 > 2.5 / 4.5)


class OpenPBR(Layered):
    """OpenPBR Surface 1.1.1, with the specification's names and defaults.

    From the outside in: fuzz, a coat, a thin film, and a mix of metal, glass, subsurface and
    diffuse. Any input may be an array or a `Texture`.

    thin_film_thickness: in micrometres.
    emission_luminance: in nits, which a render takes as its own unit of radiance.
    geometry_normal, geometry_tangent, geometry_coat_normal, geometry_coat_tangent: maps, or
        vectors in tangent space, where x is the tangent and z the normal.
    """

    _shader = "openpbr"
    _glass_curve = "exact"
    _format = "pbrpy.openpbr"
    _first_render_field = "transmission_scatter"
    _vertex_colors = "lit"
    _fixed_in_exports = ("geometry_thin_walled",)
    _stand_ins: ClassVar = {
        **dict.fromkeys(_VECTORS, (0.5, 0.5, 0.5)),
        "specular_weight": 1e6,
        # Both of its values, along an axis that no other array has.
        "geometry_thin_walled": np.reshape([0, 1], (2,) + (1,) * 16),
    }
    _roles: ClassVar = {"metallic": "base_metalness", "roughness": "specular_roughness"}

    base_weight: Scalar | Texture
    base_color: FloatArray | Texture
    base_metalness: Scalar | Texture
    base_diffuse_roughness: Scalar | Texture
    specular_weight: Scalar | Texture
    specular_color: FloatArray | Texture
    specular_roughness: Scalar | Texture
    specular_roughness_anisotropy: Scalar | Texture
    specular_ior: Scalar | Texture
    transmission_weight: Scalar | Texture
    transmission_color: FloatArray | Texture
    transmission_depth: Scalar | Texture
    transmission_scatter: FloatArray | Texture
    transmission_scatter_anisotropy: Scalar | Texture
    transmission_dispersion_scale: Scalar | Texture
    transmission_dispersion_abbe_number: Scalar | Texture
    subsurface_weight: Scalar | Texture
    subsurface_color: FloatArray | Texture
    subsurface_radius: Scalar | Texture
    subsurface_radius_scale: FloatArray | Texture
    subsurface_scatter_anisotropy: Scalar | Texture
    coat_weight: Scalar | Texture
    coat_color: FloatArray | Texture
    coat_roughness: Scalar | Texture
    coat_roughness_anisotropy: Scalar | Texture
    coat_ior: Scalar | Texture
    coat_darkening: Scalar | Texture
    fuzz_weight: Scalar | Texture
    fuzz_color: FloatArray | Texture
    fuzz_roughness: Scalar | Texture
    emission_luminance: Scalar | Texture
    emission_color: FloatArray | Texture
    thin_film_weight: Scalar | Texture
    thin_film_thickness: Scalar | Texture
    thin_film_ior: Scalar | Texture
    geometry_opacity: Scalar | Texture
    geometry_thin_walled: bool | FloatArray | Texture
    geometry_normal: FloatArray | Texture | None
    geometry_tangent: FloatArray | Texture | None
    geometry_coat_normal: FloatArray | Texture | None
    geometry_coat_tangent: FloatArray | Texture | None

    @takes_tensors
    def __init__(
        self,
        *,
        base_weight: Number = 1.0,
        base_color: Color = 0.8,
        base_metalness: Number = 0.0,
        base_diffuse_roughness: Number = 0.0,
        specular_weight: Number = 1.0,
        specular_color: Color = 1.0,
        specular_roughness: Number = 0.3,
        specular_roughness_anisotropy: Number = 0.0,
        specular_ior: Number = 1.5,
        transmission_weight: Number = 0.0,
        transmission_color: Color = 1.0,
        transmission_depth: Number = 0.0,
        transmission_scatter: Color = 0.0,
        transmission_scatter_anisotropy: Number = 0.0,
        transmission_dispersion_scale: Number = 0.0,
        transmission_dispersion_abbe_number: Number = 20.0,
        subsurface_weight: Number = 0.0,
        subsurface_color: Color = 0.8,
        subsurface_radius: Number = 1.0,
        subsurface_radius_scale: Color = (1.0, 0.5, 0.25),
        subsurface_scatter_anisotropy: Number = 0.0,
        coat_weight: Number = 0.0,
        coat_color: Color = 1.0,
        coat_roughness: Number = 0.0,
        coat_roughness_anisotropy: Number = 0.0,
        coat_ior: Number = 1.6,
        coat_darkening: Number = 1.0,
        fuzz_weight: Number = 0.0,
        fuzz_color: Color = 1.0,
        fuzz_roughness: Number = 0.5,
        emission_luminance: Number = 0.0,
        emission_color: Color = 1.0,
        thin_film_weight: Number = 0.0,
        thin_film_thickness: Number = 0.5,
        thin_film_ior: Number = 1.4,
        geometry_opacity: Number = 1.0,
        geometry_thin_walled: Number = False,
        geometry_normal: Vector = None,
        geometry_tangent: Vector = None,
        geometry_coat_normal: Vector = None,
        geometry_coat_tangent: Vector = None,
    ) -> None:
        given = locals()
        given |= {name: _vector(name, given[name]) for name in _VECTORS}
        thin = given["geometry_thin_walled"] = _boolean(
            "geometry_thin_walled", geometry_thin_walled
        )
        self._define_mapped(given)
        if isinstance(thin, float):
            vars(self)["geometry_thin_walled"] = self._arguments["geometry_thin_walled"] = bool(
                thin
            )

    def save(self, path: PathLike, *, embed: bool = False) -> None:
        """Writes MaterialX if the name ends in .mtlx, and otherwise JSON.

        Textures' files go in as relative paths. `embed` copies them into JSON, or beside MaterialX.
        """
        if not is_materialx(path):
            return super().save(path, embed=embed)
        if self._recipe:
            return self.detach().save(path, embed=embed)
        self._check_single("a MaterialX material")
        maps = {mapped.field.name: mapped for mapped in self._maps}
        return materialx.save(document.changed(self), maps, Path(path), embed=embed)

    def to_material(self) -> Material:
        """The nearest glTF `Material`."""
        return conversion.to_material(self.detach()._arguments)

    @property
    def transmission_medium(self) -> Medium:
        """What fills the translucent base. It is empty in a thin wall, and at a depth of 0."""
        return self._medium("transmission")

    @property
    def subsurface_medium(self) -> Medium:
        """What fills the subsurface slab, so that it reflects `subsurface_color` when traced."""
        return self._medium("subsurface")

    def _medium(self, slab: str) -> Medium:
        names = [field.name for field in schema.CONVERSIONS[f"{slab}_medium"].inputs]
        for name in names:
            if isinstance(getattr(self, name), Texture):
                raise without_value(name)
        *inputs, thin = (np.asarray(getattr(self, name), np.float64) for name in names)
        return Medium(
            *convert(f"{slab}_medium", *inputs, np.broadcast_to(thin, self.shape), in_double=True)
        )

    def _breakpoints(self, name: str, low: float) -> list[float]:
        switches = ("transmission_depth", "thin_film_thickness", "thin_film_weight", "coat_weight")
        return [1e-12 if name in switches else low]  # At 0 itself f takes another form.

    def _options(self, given: Mapping[str, FloatArray]) -> dict[str, object]:
        on = self._nonzero(given, _SWITCHES)
        tilted = {name for name in _NORMALS if name in given and given[name][..., :2].any()}
        coated, thin = "coat_weight" in on, "geometry_thin_walled" in on
        anisotropic = "specular_roughness_anisotropy" in on or (
            coated and "coat_roughness_anisotropy" in on
        )
        all_thin = "geometry_thin_walled" in given and given["geometry_thin_walled"].all()
        solid = "transmission_weight" in on and not all_thin
        vars(self).update(
            _reads_tangent=anisotropic or bool(tilted),
            _tilts_normals=bool(tilted),
            _transmits="transmission_weight" in on or (thin and "subsurface_weight" in on),
            _is_clear="transmission_weight" in on,
            _is_solid=solid,
            _is_two_sided=solid or thin,
        )
        return {
            "diffuse": "eon" if "base_diffuse_roughness" in on else "lambert",
            "clearcoat": coated,
            "sheen": "fuzz_weight" in on,
            "anisotropy": anisotropic,
            "iridescence": "thin_film_weight" in on,
            "transmission": self._transmits,
            "thin_walled": thin,
            "extreme_ior": _may_be_extreme(given),
            "tilted": "geometry_normal" in tilted,
            "two_sided": self._is_two_sided,
            "fresnel": "exact" if solid else "schlick",  # Only lobes/glass.h reads it.
            "dispersion": solid and "transmission_dispersion_scale" in on,
            "uses_tangent": self._reads_tangent,
            "volume": solid,
            "coat_normal": coated and bool(tilted or on.intersection(_NORMALS)),
        }

    def _check_exportable(self) -> None:
        super()._check_exportable()
        if isinstance(self.geometry_normal, np.ndarray) and self.geometry_normal[:2].any():
            raise ValueError(
                "geometry_normal cannot be exported: tilt N in your own shader instead"
            )

    @staticmethod
    def _metal(head_on: FloatArray, at_82: FloatArray) -> dict[str, object]:
        tint = np.clip(at_82 / terms.f_schlick(1 / 7, head_on, 1), 0, 1)
        return {"base_color": head_on, "specular_color": tint, "base_metalness": 1.0}

    def _variable_fields(self) -> list[schema.Field]:
        return [
            f
            for f in super()._variable_fields()
            if f.name not in (*_VECTORS, "geometry_thin_walled")
        ]

    @property
    def _has_interior(self) -> bool:
        weight = self.subsurface_weight
        return self._is_solid or isinstance(weight, Texture) or bool(np.any(weight))

    @cached_property
    def _blends(self) -> bool:  # type: ignore[override]
        return not isinstance(self.geometry_opacity, float) or self.geometry_opacity < 1
