"""The model that each surface shader becomes, and `Material`'s parameters from glTF's and USD's."""

from collections.abc import Callable

import numpy as np

from pbrpy._base.colors import LUMINANCE
from pbrpy.loading.materialx import values
from pbrpy.loading.materialx.disney_principled import disney_principled
from pbrpy.loading.materialx.inputs import Inputs, Parameters
from pbrpy.loading.materialx.open_pbr_surface import open_pbr_surface
from pbrpy.loading.materialx.standard_surface import standard_surface
from pbrpy.loading.materialx.values import constant
from pbrpy.loading.parameters import AnyMaterial
from pbrpy.models.material import Material
from pbrpy.models.openpbr import OpenPBR

_SOLID = constant(2)  # The thickness that suits every shape.
_WHITE = constant((1, 1, 1))


def gltf_pbr(inputs: Inputs) -> Parameters:
    parameters = inputs.renamed(
        *("base_color", "metallic", "roughness", "normal", "occlusion", "transmission", "ior"),
        *("specular", "specular_color", "sheen_color", "sheen_roughness", "anisotropy_rotation"),
        *("iridescence", "iridescence_ior", "iridescence_thickness", "emissive_strength"),
        *("clearcoat", "clearcoat_roughness", "clearcoat_normal", "emissive", "thickness"),
        *("attenuation_color", "attenuation_distance", "dispersion"),
        anisotropy="anisotropy_strength",
    )
    distance = parameters["attenuation_distance"]
    if distance.source is None and distance.bias[0] <= 0:  # Exporters write this for "not set".
        del parameters["attenuation_distance"]
    if parameters["occlusion"].equals(0):  # As the library's own example of the defaults has it.
        del parameters["occlusion"]
        inputs.note("a constant occlusion of 0 was taken to mean no occlusion map")
    mode = inputs.number("alpha_mode")  # Opaque, mask or blend.
    inputs.skip("alpha")
    if mode:
        parameters["opacity"] = inputs["alpha"]
    if mode == 1:
        cutoff = inputs["alpha_cutoff"]
        parameters |= {"opacity": constant(1)} if cutoff.equals(0) else {"opacity_cutoff": cutoff}
    return parameters


def usd_preview_surface(inputs: Inputs) -> Parameters:
    parameters = inputs.renamed(
        *("roughness", "ior", "clearcoat", "normal", "occlusion", "opacity"),
        base_color="diffuseColor",
        emissive="emissiveColor",
        clearcoat_roughness="clearcoatRoughness",
        opacity_cutoff="opacityThreshold",
    )
    inputs.skip("specularColor", "metallic", "opacityMode")
    if inputs.number("useSpecularWorkflow"):
        parameters["ior"] = constant(1.5)
        parameters["specular_color"] = values.divide(inputs["specularColor"], constant(0.04))
    else:
        parameters["metallic"] = inputs["metallic"]
    is_blended = parameters["opacity_cutoff"].equals(0) and not parameters["opacity"].equals(1)
    if is_blended and not inputs.number("opacityMode"):
        if parameters["opacity"].source or not parameters.get("metallic", constant(0)).equals(0):
            inputs.report("opacityMode 'transparent': reflections fade with the opacity")
        else:
            _make_transparent(parameters)
    return parameters


def _make_transparent(parameters: Parameters) -> None:
    """The light that the diffuse lobe gives up is transmitted untinted, and reflections stay."""
    clear = constant(1 - np.clip(parameters.pop("opacity").bias, 0, 1))
    color = values.mix(parameters["base_color"], _WHITE, clear)
    # One colour tints both lobes, so this share is exact for greys.
    brightness = np.dot(LUMINANCE, color.bias + color.weights.sum(axis=1) / 2)
    share = constant(np.minimum(clear.bias / max(brightness, 1e-6), 1))
    parameters |= {"base_color": color, "transmission": share, "thickness": _SOLID}


def surface_unlit(inputs: Inputs) -> Parameters:
    dark = {"base_color": constant((0, 0, 0)), "specular": constant(0)}
    emissive = inputs.product("emission_color", "emission")
    return dark | {"emissive": emissive, "opacity": inputs["opacity"]}


SURFACES: dict[str, tuple[type[AnyMaterial], Callable[[Inputs], Parameters]]] = {
    "open_pbr_surface": (OpenPBR, open_pbr_surface),
    "standard_surface": (OpenPBR, standard_surface),
    "disney_principled": (OpenPBR, disney_principled),
    "gltf_pbr": (Material, gltf_pbr),
    "UsdPreviewSurface": (Material, usd_preview_surface),
    "surface_unlit": (Material, surface_unlit),
}
