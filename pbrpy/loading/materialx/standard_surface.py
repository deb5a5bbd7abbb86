"""`OpenPBR`'s inputs from those of Autodesk's Standard Surface. docs/loading.md lists the rules."""

import numpy as np

from pbrpy._base.colors import LUMINANCE
from pbrpy.loading.edge_tint import from_gulbrandsen
from pbrpy.loading.materialx import values
from pbrpy.loading.materialx.inputs import Inputs, Parameters
from pbrpy.loading.materialx.open_pbr_surface import normalize_radius
from pbrpy.loading.materialx.values import Value, constant

_MAX_ANISOTROPY = 0.98  # MaterialX's own limit


def standard_surface(inputs: Inputs) -> Parameters:
    parameters = inputs.renamed(
        "base_color",
        base_weight="base",
        base_metalness="metalness",
        emission_luminance="emission",
        geometry_opacity="opacity",
        geometry_normal="normal",
    )
    opacity = parameters["geometry_opacity"]
    if opacity.source is None and not opacity.equals(opacity.bias[0]):
        inputs.report("opacity: its colour")
    parameters["geometry_opacity"] = values.transform([LUMINANCE], opacity)
    parameters["geometry_thin_walled"] = constant(inputs.number("thin_walled"))
    parameters |= _specular(inputs) | _roughness(inputs, "specular", "geometry_tangent")
    inputs.skip("diffuse_roughness", "transmission", "subsurface", "sheen")
    if not inputs["metalness"].equals(1):
        parameters["base_diffuse_roughness"] = inputs["diffuse_roughness"]
        parameters |= _transmission(inputs) | _subsurface(inputs) | _sheen(inputs)
    inputs.skip("coat", "thin_film", "emission", "tangent")
    if not inputs["coat"].equals(0):
        # OpenPBR's coat always roughens the base, so coat_affect_roughness has no counterpart.
        parameters |= _roughness(inputs, "coat", "geometry_coat_tangent") | inputs.renamed(
            "coat_color",
            coat_weight="coat",
            coat_ior="coat_IOR",
            coat_darkening="coat_affect_color",
            geometry_coat_normal="coat_normal",
        )
    if not (nanometres := inputs["thin_film_thickness"]).equals(0):
        parameters["thin_film_weight"] = constant(1)
        parameters["thin_film_thickness"] = values.divide(nanometres, constant(1000))
        parameters["thin_film_ior"] = inputs["thin_film_IOR"]
    if not inputs["emission"].equals(0):
        parameters["emission_color"] = inputs["emission_color"]
    return parameters


def _specular(inputs: Inputs) -> Parameters:
    """Unlike `specular`, OpenPBR's specular_weight dims a metal and weakens refraction."""
    weight, color, ior = inputs["specular"], inputs["specular_color"], inputs["specular_IOR"]
    metalness, is_opaque = inputs["metalness"], inputs["transmission"].equals(0)
    if metalness.equals(0) and is_opaque:
        return {"specular_weight": weight, "specular_color": color, "specular_ior": ior}
    if metalness.equals(1):
        edge = inputs.product("specular_color", "specular")
        if edge.source is None and not edge.equals(1):
            # A map counts as its middle value. The tint depends little on it.
            base = inputs.product("base_color", "base")
            edge = constant(from_gulbrandsen(base.bias + base.weights.sum(axis=1) / 2, edge.bias))
        return {"specular_color": edge, "specular_ior": ior}
    if is_opaque and weight.source is None and ior.source is None and not weight.equals(1):
        root = np.sqrt(np.clip(weight.bias, 0, 1)) * (ior.bias - 1) / (ior.bias + 1)
        return {"specular_color": color, "specular_ior": constant((1 + root) / (1 - root))}
    return {"specular_color": inputs.product("specular_color", "specular"), "specular_ior": ior}


def stretched(lobe: str, roughness: Value, anisotropy: Value) -> Parameters:
    """Both shaders have alpha_y / alpha_x = 1 - anisotropy, but they keep different means."""
    if anisotropy.equals(0):
        return {f"{lobe}_roughness": roughness}
    if anisotropy.source is None:
        aspect = 1 - np.clip(anisotropy.bias, 0, _MAX_ANISOTROPY)
        anisotropy = constant(1 - aspect)
        roughness = values.multiply(roughness, constant(((1 + aspect**2) / (2 * aspect)) ** 0.25))
        if roughness.source is None:
            roughness = constant(np.minimum(roughness.bias, 1))
    return {f"{lobe}_roughness": roughness, f"{lobe}_roughness_anisotropy": anisotropy}


def _roughness(inputs: Inputs, lobe: str, tangent: str) -> Parameters:
    anisotropy = inputs[f"{lobe}_anisotropy"]
    parameters = stretched(lobe, inputs[f"{lobe}_roughness"], anisotropy)
    inputs.skip(f"{lobe}_rotation")
    if anisotropy.equals(0):
        return parameters
    rotation, direction = inputs[f"{lobe}_rotation"], inputs["tangent"]
    if rotation.equals(0):
        return parameters | {tangent: direction}
    if not direction.equals((1, 0, 0)):
        inputs.report(f"tangent, beside {lobe}_rotation")
    return parameters | {f"{lobe}_rotation": rotation}


def _transmission(inputs: Inputs) -> Parameters:
    if inputs["transmission"].equals(0):
        return {}
    parameters = inputs.renamed(
        *("transmission_color", "transmission_depth"),
        *("transmission_scatter", "transmission_scatter_anisotropy"),
        transmission_weight="transmission",
    )
    if not (abbe_number := inputs["transmission_dispersion"]).equals(0):
        parameters["transmission_dispersion_scale"] = constant(1)
        parameters["transmission_dispersion_abbe_number"] = abbe_number
    if not inputs["transmission_extra_roughness"].equals(0):
        inputs.report("transmission_extra_roughness")
    return parameters


def _subsurface(inputs: Inputs) -> Parameters:
    if inputs["subsurface"].equals(0):
        return {}
    parameters = inputs.renamed(
        "subsurface_color",
        subsurface_weight="subsurface",
        subsurface_radius="subsurface_scale",
        subsurface_radius_scale="subsurface_radius",
        subsurface_scatter_anisotropy="subsurface_anisotropy",
    )
    if inputs.number("thin_walled"):  # It then transmits all that it scatters.
        parameters["subsurface_scatter_anisotropy"] = constant(1)
    return normalize_radius(parameters)


def _sheen(inputs: Inputs) -> Parameters:
    """It lies on the diffuse lobe, and goes where that does."""
    if inputs["sheen"].equals(0):
        return {}
    weight = inputs.fold(without, inputs["sheen"], "metalness", "transmission")
    return {"fuzz_weight": weight} | inputs.renamed(
        fuzz_color="sheen_color", sheen_alpha="sheen_roughness"
    )


def without(value: Value, *shares: Value) -> Value:
    for share in shares:
        value = values.multiply(value, values.subtract(constant(1), share))
    return value
