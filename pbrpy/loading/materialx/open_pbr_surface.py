"""`OpenPBR`'s inputs from the MaterialX shader that has the same ones."""

from pbrpy.loading.materialx import values
from pbrpy.loading.materialx.inputs import Inputs, Parameters
from pbrpy.loading.materialx.values import constant
from pbrpy.loading.parameters import FIELDS_OF
from pbrpy.models.openpbr import OpenPBR

# An input, and the start of the names of those that have no effect while it is 0.
_SWITCHES: dict[str, str | tuple[str, ...]] = {
    "transmission_weight": "transmission_",
    "subsurface_weight": "subsurface_",
    "coat_weight": ("coat_", "geometry_coat_"),
    "fuzz_weight": "fuzz_",
    "thin_film_weight": "thin_film_",
    "emission_luminance": "emission_",
    "specular_roughness_anisotropy": "geometry_tangent",
    "coat_roughness_anisotropy": "geometry_coat_tangent",
}


def open_pbr_surface(inputs: Inputs) -> Parameters:
    fields = FIELDS_OF[OpenPBR]
    parameters: Parameters = {}
    idle: set[str] = set()
    for switch, start in _SWITCHES.items():
        if switch in idle or inputs[switch].equals(0):
            idle.update(name for name in fields if name.startswith(start))
    for name in filter(inputs.is_set, fields):
        if value := inputs.if_usable(fields[name]) if name in idle else inputs[name]:
            parameters[name] = value
    parameters["geometry_thin_walled"] = constant(inputs.number("geometry_thin_walled"))
    return normalize_radius(parameters)


def normalize_radius(parameters: Parameters) -> Parameters:
    """Only the product counts, and files often have a scale above its limit of 1."""
    scale = parameters.get("subsurface_radius_scale", constant(1))
    if scale.source is not None or scale.bias.max() <= 1:
        return parameters
    peak, radius = constant(scale.bias.max()), parameters.get("subsurface_radius", constant(1))
    return parameters | {
        "subsurface_radius": values.multiply(radius, peak),
        "subsurface_radius_scale": constant(scale.bias / peak.bias),
    }
