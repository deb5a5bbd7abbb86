"""The `Material` that is nearest to an `OpenPBR`. docs/loading.md lists the rules."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from pbrpy._base import schema
from pbrpy._base.arguments import FloatArray
from pbrpy.models.mapping import VECTOR_MAPS, Mapped, map_field
from pbrpy.models.material import Material
from pbrpy.textures.prepare import is_srgb, prepare
from pbrpy.textures.texture import Texture

_INPUTS = {field.name: field for field in schema.MODELS["openpbr"]}
_FIELDS = {field.name: field for field in schema.MODELS["material"]}
_NORMALS = {"geometry_normal": "normal", "geometry_coat_normal": "clearcoat_normal"}
_SOLID = 2.0  # The thickness that suits every shape.

# Each has a last axis of channels, which for a number is 1 long.
_Values = dict[str, FloatArray]


def to_material(inputs: Mapping[str, Any]) -> Material:
    maps = {
        name: map_field(0, _INPUTS[name], value)
        for name, value in inputs.items()
        if isinstance(value, Texture) and name not in VECTOR_MAPS
    }
    means = {
        name: _mean(maps[name]) if name in maps else _with_channels(name, value)
        for name, value in inputs.items()
        if name not in VECTOR_MAPS
    }
    nearest = _nearest(means, means)
    arguments: dict[str, Any] = {
        name: value if _FIELDS[name].width > 1 else value[..., 0] for name, value in nearest.items()
    }
    arguments |= _textures(maps, means) | _vectors(inputs)
    return Material(**arguments)


def _with_channels(name: str, value: Any) -> FloatArray:
    array = np.asarray(value, np.float64)
    return array if _INPUTS[name].width > 1 and array.ndim else array[..., None]


def _mix(a: Any, b: Any, t: Any) -> Any:
    return np.where(t == 1, b, a + (b - a) * t)


def _f0(ior: Any) -> Any:
    return ((ior - 1) / (ior + 1)) ** 2


def _scattered_through(p: SimpleNamespace) -> Any:
    """The share of the diffuse light that a thin wall transmits."""
    return p.geometry_thin_walled * p.subsurface_weight * (1 + p.subsurface_scatter_anisotropy) / 2


def _body(p: SimpleNamespace, absorbs: Any) -> Any:
    """The colour beneath the coat."""
    color = p.base_weight * p.base_color
    lost = _scattered_through(p)
    opaque = _mix(
        color, p.subsurface_color, (p.subsurface_weight - lost) / np.maximum(1 - lost, 1e-12)
    )
    dielectric = _mix(opaque, np.where(absorbs, 1, p.transmission_color), p.transmission_weight)
    return _mix(dielectric, np.minimum(p.specular_weight * color, 1), p.base_metalness)


def _darkening(p: SimpleNamespace, albedo: Any) -> Any:
    """OpenPBR Surface, "Darkening", seen head on."""
    ior = np.clip(p.coat_ior, 1, 3)
    mean_fresnel = np.log((10893 * ior - 1438.2) / (-774.4 * ior**2 + 10212 * ior + 1))
    roughness = _mix(1, p.specular_roughness, p.base_metalness)
    k = _mix(_f0(ior), 1 - (1 - mean_fresnel) / ior**2, roughness)
    return _mix(1, (1 - k) / (1 - albedo * k), p.coat_weight * p.coat_darkening)


def _nearest(inputs: _Values, means: _Values) -> _Values:
    """`means` stand in where a map must not have a say at each texel."""
    p, mean = SimpleNamespace(**inputs), SimpleNamespace(**means)
    is_solid = (mean.transmission_weight > 0) & (mean.geometry_thin_walled == 0)
    absorbs = is_solid & (mean.transmission_depth > 0)
    tint = _mix(1, p.coat_color, p.coat_weight)

    rougher = np.minimum(p.specular_roughness**4 + 2 * p.coat_roughness**4, 1) ** 0.25
    roughness = _mix(p.specular_roughness, rougher, p.coat_weight * (p.coat_roughness > 0))
    aspect = 1 - p.specular_roughness_anisotropy
    stretch = np.sqrt(2 / (1 + aspect**2))
    alpha_x, alpha_y = np.minimum(roughness**2 * stretch, 1), roughness**2 * stretch * aspect

    ratio = mean.specular_ior / mean.coat_ior
    covered = _mix(mean.specular_ior, np.maximum(ratio, 1 / ratio), mean.coat_weight)
    dimming = (_f0(covered) + 1e-12) / (_f0(mean.specular_ior) + 1e-12)
    nearest = {
        "base_color": _body(p, absorbs) * tint * _darkening(mean, _body(mean, absorbs)),
        "metallic": p.base_metalness,
        "roughness": roughness * np.sqrt(stretch * aspect),
        "anisotropy": np.sqrt(np.maximum(alpha_x - alpha_y, 0) / np.maximum(1 - alpha_y, 1e-12)),
        "ior": np.maximum(p.specular_ior, 1 / p.specular_ior),
        "specular": p.specular_weight,
        "specular_color": p.specular_color * np.maximum(p.specular_weight, 1) * dimming,
        "clearcoat": p.coat_weight,
        "clearcoat_roughness": p.coat_roughness,
        "sheen_color": p.fuzz_weight * p.fuzz_color,
        "sheen_roughness": p.fuzz_roughness,
        "iridescence": p.thin_film_weight,
        "iridescence_ior": p.thin_film_ior,
        "iridescence_thickness": 1000 * p.thin_film_thickness,
        "transmission": p.transmission_weight,
        "dispersion": 20 * p.transmission_dispersion_scale / p.transmission_dispersion_abbe_number,
        "diffuse_transmission": _scattered_through(p),
        "diffuse_transmission_color": np.where(
            _scattered_through(mean), p.subsurface_color * tint, 1
        ),
        "thickness": _SOLID * is_solid,
        "attenuation_color": np.where(absorbs, p.transmission_color, 1),
        "attenuation_distance": np.where(absorbs, mean.transmission_depth, np.inf),
        "emissive": p.emission_color * tint,
        "emissive_strength": p.emission_luminance,
        "opacity": p.geometry_opacity,
    }
    return {name: np.clip(x, _FIELDS[name].low, _FIELDS[name].high) for name, x in nearest.items()}


def _value_at(mapped: Mapped, texel: Any) -> FloatArray:
    field, texture = mapped.field, mapped.texture
    value = np.add(texture.bias, np.multiply(texture.factor, texel)) * np.ones(field.width)
    clipped: FloatArray = np.clip(value, field.low, field.high)
    return clipped


def _mean(mapped: Mapped) -> FloatArray:
    levels = prepare(mapped.texture, mapped.kind, 1)
    return _value_at(mapped, levels.table[levels.count + 1, : mapped.field.width])


def _texel_range(mapped: Mapped) -> tuple[float, float]:
    """The part of it that is within the input's range."""
    texture, field = mapped.texture, mapped.field
    low, high = 0.0, 1.0
    if texture._source.header.dtype == "float32":
        levels = prepare(texture, mapped.kind)
        low, high = levels.low, levels.high
    if isinstance(texture.factor, float) and texture.factor and isinstance(texture.bias, float):
        ends = sorted((end - texture.bias) / texture.factor for end in (field.low, field.high))
        low, high = max(low, ends[0]), min(high, ends[1])
    return (low, high) if low < high else (low, low + 1e-3)


def _textures(maps: Mapping[str, Mapped], means: _Values) -> dict[str, Texture]:
    """A parameter follows the map that changes it most, in a line between that map's extremes."""
    textures: dict[str, Texture] = {}
    changes: dict[str, float] = {}
    for source, mapped in maps.items():
        low, high = _texel_range(mapped)
        first, last = (_nearest(means | {source: _value_at(mapped, t)}, means) for t in (low, high))
        for name, start in first.items():
            if np.array_equal(start, last[name]):
                continue
            if start.ndim > 1:
                raise ValueError(
                    f"a Material's {name} cannot follow both the texture in {source} and an array: "
                    "convert the models of this stack one by one"
                )
            if (change := np.abs(last[name] - start).max()) > changes.get(name, 1e-12):
                changes[name] = change
                factor = (last[name] - start) / (high - low)
                texture = mapped.texture.replace(
                    factor=factor.round(9).squeeze(), bias=(start - low * factor).round(9).squeeze()
                )
                if _FIELDS[name].width > mapped.field.width and not is_srgb(texture, mapped.kind):
                    texture = texture.replace(color_space="linear")
                textures[name] = texture
    return textures


def _vectors(inputs: Mapping[str, Any]) -> dict[str, Any]:
    arguments = {}
    for source, name in _NORMALS.items():
        normal = inputs[source]
        if isinstance(normal, np.ndarray):
            if normal.ndim > 1:
                raise ValueError(
                    f"a Material has one {name} for a whole stack, and {source} varies"
                )
            normal = (
                Texture([[(normal / np.linalg.norm(normal) + 1) / 2]]) if normal[:2].any() else None
            )
        arguments[name] = normal
    tangent = inputs["geometry_tangent"]
    if isinstance(tangent, np.ndarray):
        return arguments | {"anisotropy_rotation": np.arctan2(tangent[..., 1], tangent[..., 0])}
    return arguments | {"anisotropy_direction": tangent}
