"""`OpenPBR`'s inputs from those of Disney's shader (Burley 2012, 2015), as MaterialX has it."""

import numpy as np

from pbrpy.loading.materialx import values
from pbrpy.loading.materialx.inputs import Inputs, Parameters
from pbrpy.loading.materialx.open_pbr_surface import normalize_radius
from pbrpy.loading.materialx.standard_surface import stretched, without
from pbrpy.loading.materialx.values import Value, constant

_WHITE = constant((1, 1, 1))
_MAX_REFLECTANCE = 0.08  # at normal incidence, where `specular` is 1
_SHEEN_ALPHA = 0.3  # MaterialX's default


def disney_principled(inputs: Inputs) -> Parameters:
    parameters = inputs.renamed(base_color="baseColor", base_metalness="metallic")
    parameters |= stretched("specular", inputs["roughness"], inputs["anisotropic"])
    inputs.skip("spec", "sheen", "clearcoat", "subsurface", "ior")
    if not inputs["clearcoat"].equals(0):
        parameters["coat_weight"] = inputs["clearcoat"]
        parameters["coat_roughness"] = values.subtract(constant(1), inputs["clearcoatGloss"])
        parameters |= {"coat_ior": constant(1.5), "coat_darkening": constant(0)}
    if inputs["metallic"].equals(1):
        return parameters
    parameters |= _dielectric(inputs)
    if not inputs["sheen"].equals(0):
        parameters["fuzz_weight"] = inputs.fold(without, inputs["sheen"], "metallic", "specTrans")
        parameters["fuzz_color"] = _tint(inputs, "sheenTint")
        parameters["sheen_alpha"] = constant(_SHEEN_ALPHA)
    if not inputs["subsurface"].equals(0):
        parameters |= inputs.renamed(
            subsurface_weight="subsurface",
            subsurface_color="baseColor",
            subsurface_radius_scale="subsurfaceDistance",
        )
    return normalize_radius(parameters)


def _tint(inputs: Inputs, amount: str) -> Value:
    return inputs.fold(values.mix, _WHITE, "baseColor", amount)


def _dielectric(inputs: Inputs) -> Parameters:
    parameters = {"specular_color": _tint(inputs, "specularTint")}
    specular = inputs["specular"]
    if not inputs["specTrans"].equals(0):
        return parameters | inputs.renamed(
            transmission_weight="specTrans", transmission_color="baseColor", specular_ior="ior"
        )
    if specular.source is not None:  # The default index reflects half of the most.
        return parameters | {"specular_weight": values.multiply(specular, constant(2))}
    root = np.sqrt(np.clip(_MAX_REFLECTANCE * specular.bias, 0, 0.99))
    return parameters | {"specular_ior": constant((1 + root) / (1 - root))}
