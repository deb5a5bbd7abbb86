"""`Material`'s parameters from each surface shader's inputs. docs/loading.md lists the rules."""

import math
from collections.abc import Callable
from functools import reduce

import numpy as np

from pbrpy._base.colors import LUMINANCE
from pbrpy.loading.materialx import values
from pbrpy.loading.materialx.building import SHEEN_ALPHA
from pbrpy.loading.materialx.inputs import Inputs
from pbrpy.loading.materialx.values import Value, constant

Parameters = dict[str, Value]

_SOLID = constant(2)  # The thickness that suits every shape.
_WHITE = constant((1, 1, 1))


def _renamed(inputs: Inputs, *same: str, **renamed: str) -> Parameters:
    return {name: inputs[name] for name in same} | {n: inputs[s] for n, s in renamed.items()}


def gltf_pbr(inputs: Inputs) -> Parameters:
    parameters = _renamed(
        inputs,
        *("base_color", "metallic", "roughness", "normal", "occlusion", "transmission", "ior"),
        *("specular", "specular_color", "sheen_color", "sheen_roughness", "anisotropy_rotation"),
        *("iridescence", "iridescence_ior", "iridescence_thickness", "emissive_strength"),
        *("clearcoat", "clearcoat_roughness", "clearcoat_normal", "emissive", "thickness"),
        *("attenuation_color", "attenuation_distance"),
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
    parameters = _renamed(
        inputs,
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


def standard_surface(inputs: Inputs) -> Parameters:
    parameters = _renamed(
        inputs,
        *("specular", "specular_color", "normal"),
        metallic="metalness",
        roughness="specular_roughness",
        ior="specular_IOR",
        iridescence_thickness="thin_film_thickness",
        iridescence_ior="thin_film_IOR",
        emissive="emission_color",
        emissive_strength="emission",
    )
    parameters["base_color"] = inputs.product("base_color", "base")
    parameters[SHEEN_ALPHA] = inputs["sheen_roughness"]
    # Its sheen lies on the diffuse lobe, and goes where that does.
    sheen = inputs.product("sheen_color", "sheen")
    parameters["sheen_color"] = inputs.fold(_without, sheen, "metalness", "transmission")
    if not inputs["coat"].equals(0):
        parameters["roughness"] = inputs.fold(
            _toward_one, parameters["roughness"], "coat_affect_roughness", "coat", "coat_roughness"
        )
    parameters["iridescence"] = constant(not parameters["iridescence_thickness"].equals(0))
    opacity = inputs["opacity"]
    if opacity.source is None and not opacity.equals(opacity.bias[0]):
        inputs.report("opacity: its colour")
    parameters["opacity"] = values.transform([LUMINANCE], opacity)
    inputs.skip("specular_rotation")
    if anisotropy := min(inputs.number("specular_anisotropy"), 0.98):
        aspect = math.sqrt(1 - anisotropy)
        _add_anisotropy(inputs, parameters, 1 / aspect, aspect, "specular_anisotropy")
        revolutions = inputs["specular_rotation"]  # The library rotates the tangent clockwise.
        parameters["anisotropy_rotation"] = values.multiply(revolutions, constant(-math.tau))
    _add_interior(inputs, parameters, "subsurface", "transmission", "thin_walled")
    _add_coat(inputs, parameters, "coat", "coat_IOR", "coat_normal")
    _report_edge_tint(inputs, parameters)
    return parameters


def open_pbr_surface(inputs: Inputs) -> Parameters:
    parameters = _renamed(
        inputs,
        "specular_color",
        metallic="base_metalness",
        roughness="specular_roughness",
        ior="specular_ior",
        specular="specular_weight",
        sheen_roughness="fuzz_roughness",
        iridescence="thin_film_weight",
        iridescence_ior="thin_film_ior",
        emissive="emission_color",
        emissive_strength="emission_luminance",
        opacity="geometry_opacity",
        normal="geometry_normal",
    )
    parameters["base_color"] = inputs.product("base_color", "base_weight")
    parameters["sheen_color"] = inputs.product("fuzz_color", "fuzz_weight")
    micrometres = inputs["thin_film_thickness"]
    parameters["iridescence_thickness"] = values.multiply(micrometres, constant(1000))
    _report_edge_tint(inputs, parameters)
    weight = parameters["specular"]
    if not weight.equals(1) and not parameters["metallic"].equals(0):
        inputs.report("specular_weight on a metal")
    if weight.source is None and weight.bias[0] > 1:
        parameters["specular"] = constant(1)
        parameters["specular_color"] = values.multiply(parameters["specular_color"], weight)
    _roughen_under_coat(inputs, parameters)
    if anisotropy := inputs.number("specular_roughness_anisotropy"):
        # OpenPBR Surface, "Microfacet model".
        scale_x = math.sqrt(2 / (1 + (1 - anisotropy) * (1 - anisotropy)))
        _add_anisotropy(
            inputs, parameters, scale_x, (1 - anisotropy) * scale_x, "specular_roughness_anisotropy"
        )
    _add_interior(
        inputs, parameters, "subsurface_weight", "transmission_weight", "geometry_thin_walled"
    )
    if "transmission" in parameters and not inputs["transmission_dispersion_scale"].equals(0):
        inputs.report("transmission_dispersion_scale")
    inputs.skip("transmission_dispersion", "coat_darkening")
    _add_coat(inputs, parameters, "coat_weight", "coat_ior", "geometry_coat_normal")
    if "clearcoat" in parameters and not inputs["coat_darkening"].equals(0):
        inputs.report("coat_darkening")
    return parameters


def _without(value: Value, *shares: Value) -> Value:
    for share in shares:
        value = values.multiply(value, values.subtract(constant(1), share))
    return value


def _toward_one(value: Value, *weights: Value) -> Value:
    return values.mix(value, constant(1), reduce(values.multiply, weights))


def _roughen_under_coat(inputs: Inputs, parameters: Parameters) -> None:
    """As MaterialX's graph for OpenPBR has it, a rough coat blurs the reflection under it."""
    if inputs["coat_weight"].equals(0) or inputs["coat_roughness"].equals(0):
        return
    base, coat = parameters["roughness"], inputs["coat_roughness"]
    if base.source or coat.source:
        inputs.report("coat_roughness: its effect on the base, where either has a roughness map")
        return
    rougher = constant(np.minimum(base.bias**4 + 2 * coat.bias**4, 1) ** 0.25)
    parameters["roughness"] = values.mix(base, rougher, inputs["coat_weight"])


def _add_anisotropy(
    inputs: Inputs, parameters: Parameters, scale_x: float, scale_y: float, name: str
) -> None:
    """Multiplies alpha by `scale_x` on the tangent and by `scale_y` on the bitangent.

    glTF has alpha_y = roughness², and alpha_x = mix(alpha_y, 1, anisotropy²).
    """
    roughness = parameters["roughness"]
    if roughness.source is not None or not 0 <= scale_y <= scale_x:
        inputs.report(f"{name} with this roughness")
        return
    alpha = float(roughness.bias[0] ** 2)
    alpha_x, alpha_y = min(alpha * scale_x, 1), alpha * scale_y
    parameters["roughness"] = constant(math.sqrt(alpha_y))
    parameters["anisotropy"] = constant(
        math.sqrt((alpha_x - alpha_y) / (1 - alpha_y)) if alpha_y < 1 else 0
    )


def _add_interior(
    inputs: Inputs, parameters: Parameters, subsurface: str, transmission: str, thin: str
) -> None:
    inputs.skip("subsurface", thin)
    if parameters["metallic"].equals(1):
        inputs.skip("transmission", "diffuse_roughness", "base_diffuse_roughness")
        return
    color = parameters["base_color"]
    if not inputs[subsurface].equals(0):
        inputs.report(f"{subsurface}: subsurface scattering, shown as diffuse colour")
        color = inputs.fold(values.mix, color, "subsurface_color", subsurface)
    if inputs[transmission].equals(0):
        inputs.skip("transmission")
    else:
        parameters["transmission"] = inputs[transmission]
        depth = inputs.number("transmission_depth")
        is_solid = not inputs.number(thin)
        if is_solid:
            parameters["thickness"] = _SOLID
        if is_solid and depth > 0:
            parameters["attenuation_color"] = inputs["transmission_color"]
            parameters["attenuation_distance"] = constant(depth)
            color = inputs.fold(lambda c, w: values.mix(c, _WHITE, w), color, transmission)
        else:
            color = inputs.fold(values.mix, color, "transmission_color", transmission)
    parameters["base_color"] = color


def _add_coat(inputs: Inputs, parameters: Parameters, weight: str, ior: str, normal: str) -> None:
    if inputs[weight].equals(0):
        inputs.skip("coat", "geometry_coat")
        return
    parameters |= _renamed(
        inputs, clearcoat=weight, clearcoat_roughness="coat_roughness", clearcoat_normal=normal
    )
    if not inputs[ior].equals(1.5):
        inputs.report(f"{ior}: the coat's index is always 1.5")
    if not inputs["coat_color"].equals(1):
        inputs.note("coat_color tints the base colour and the emission")
        for name in ("base_color", "emissive"):
            parameters[name] = inputs.fold(_tint, parameters[name], "coat_color", weight)


def _tint(color: Value, tint: Value, weight: Value) -> Value:
    return values.multiply(color, values.mix(_WHITE, tint, weight))


def _report_edge_tint(inputs: Inputs, parameters: Parameters) -> None:
    if not parameters["metallic"].equals(0) and not parameters["specular_color"].equals(1):
        inputs.report("specular_color as a metal's edge tint")


SURFACES: dict[str, Callable[[Inputs], Parameters]] = {
    "open_pbr_surface": open_pbr_surface,
    "standard_surface": standard_surface,
    "gltf_pbr": gltf_pbr,
    "UsdPreviewSurface": usd_preview_surface,
}
