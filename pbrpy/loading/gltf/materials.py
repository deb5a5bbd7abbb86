"""A glTF material as a `Material`."""

import math
from pathlib import Path
from typing import Any

from pbrpy.loading.gltf.document import Document, naming
from pbrpy.loading.gltf.textures import Map, read_map
from pbrpy.loading.gltf.values import Value
from pbrpy.loading.maps import is_grey
from pbrpy.loading.parameters import FIELDS
from pbrpy.models.mapping import VECTOR_MAPS
from pbrpy.models.material import Material
from pbrpy.textures.texture import MAX_OPTION, Texture

# By extension: a parameter, its factor, the factor's default, its texture and that one's channel.
_Row = tuple[str, str, float, str | None, str | None]
_EXTENSIONS: dict[str, tuple[_Row, ...]] = {
    "ior": (("ior", "ior", 1.5, None, None),),
    "emissive_strength": (("emissive_strength", "emissiveStrength", 1, None, None),),
    "specular": (
        ("specular", "specularFactor", 1, "specularTexture", "a"),
        ("specular_color", "specularColorFactor", 1, "specularColorTexture", None),
    ),
    "clearcoat": (
        ("clearcoat", "clearcoatFactor", 0, "clearcoatTexture", "r"),
        ("clearcoat_roughness", "clearcoatRoughnessFactor", 0, "clearcoatRoughnessTexture", "g"),
    ),
    "sheen": (
        ("sheen_color", "sheenColorFactor", 0, "sheenColorTexture", None),
        ("sheen_roughness", "sheenRoughnessFactor", 0, "sheenRoughnessTexture", "a"),
    ),
    "anisotropy": (
        ("anisotropy", "anisotropyStrength", 0, "anisotropyTexture", "b"),
        ("anisotropy_rotation", "anisotropyRotation", 0, None, None),
    ),
    "iridescence": (
        ("iridescence", "iridescenceFactor", 0, "iridescenceTexture", "r"),
        ("iridescence_ior", "iridescenceIor", 1.3, None, None),
    ),
    "transmission": (("transmission", "transmissionFactor", 0, "transmissionTexture", "r"),),
    "dispersion": (("dispersion", "dispersion", 0, None, None),),
    "diffuse_transmission": (
        (
            *("diffuse_transmission", "diffuseTransmissionFactor", 0),
            *("diffuseTransmissionTexture", "a"),
        ),
        (
            *("diffuse_transmission_color", "diffuseTransmissionColorFactor", 1),
            *("diffuseTransmissionColorTexture", None),
        ),
    ),
    "volume": (
        ("thickness", "thicknessFactor", 0, "thicknessTexture", "g"),
        ("attenuation_color", "attenuationColor", 1, None, None),
        ("attenuation_distance", "attenuationDistance", math.inf, None, None),
    ),
}
_PREFIX = "KHR_materials_"
EXTENSIONS = [_PREFIX + name for name in (*_EXTENSIONS, "unlit", "pbrSpecularGlossiness")]

_KNOWN_KEYS = {
    *EXTENSIONS,
    *(key for rows in _EXTENSIONS.values() for row in rows for key in (row[1], row[3])),
    *("name", "extensions", "alphaMode", "alphaCutoff", "doubleSided", "pbrMetallicRoughness"),
    *("baseColorFactor", "baseColorTexture", "emissiveFactor", "emissiveTexture"),
    *("metallicFactor", "roughnessFactor", "metallicRoughnessTexture"),
    *("normalTexture", "clearcoatNormalTexture", "occlusionTexture", "strength"),
    *("iridescenceThicknessMinimum", "iridescenceThicknessMaximum", "iridescenceThicknessTexture"),
    *("diffuseFactor", "diffuseTexture", "glossinessFactor", "specularGlossinessTexture"),
    *("index", "texCoord", "KHR_texture_transform", "offset", "rotation", "scale"),
}


class MaterialReader:
    """Checks a material's JSON at once, and opens its images in `build`.

    An absent `material` is glTF's default one. A mesh also needs `alpha_mode` ("OPAQUE", "MASK" or
    "BLEND"), `double_sided` and `unlit`; an unlit material's colour is in `emissive`.
    `corrections` lists the illegal values that were replaced.
    """

    def __init__(self, document: Document, material: Value) -> None:
        self._document = document
        self._parameters: dict[str, Any] = {}
        self.notes: list[str] = []
        self.corrections: list[str] = []
        self._material = material = material.lenient(self.corrections)
        self.unsupported = _unknown_keys(material)
        modes = {mode: mode for mode in ("OPAQUE", "MASK", "BLEND")}
        self.alpha_mode = material["alphaMode"].choice(modes, "OPAQUE")
        self.double_sided = material["doubleSided"].flag(False)
        self.unlit = bool(material.extension(_PREFIX + "unlit"))
        if self.unlit:
            self._read_unlit()
        else:
            self._read_lit()
        self.unsupported = list(dict.fromkeys(self.unsupported))
        self.corrections = list(dict.fromkeys(self.corrections))

    def files(self) -> tuple[Path, ...]:
        """The document, and the other files that the material reads."""
        maps = (value for value in self._parameters.values() if isinstance(value, Map))
        others = (self._document.file(mapped.image) for mapped in maps)
        return tuple(dict.fromkeys([self._document.path, *filter(None, others)]))

    def build(self, opened: dict[str, Texture] | None = None) -> Material:
        """`opened` lets several materials of one document share their images.

        It adds to `unsupported` what only the pixels show.
        """
        images = {} if opened is None else opened

        def texture(mapped: Map) -> Any:
            if mapped.image.place not in images:
                source: Any = self._document.image(mapped.image)
                images[mapped.image.place] = Texture(source)
            image, options = images[mapped.image.place], mapped.options
            if options.get("channel") == "a" and not image.has_alpha:  # glTF then reads 1.
                return float(options["bias"] + options["factor"])
            with naming(mapped.reference):
                return image.replace(**options)

        given = {k: texture(v) if isinstance(v, Map) else v for k, v in self._parameters.items()}
        for name in VECTOR_MAPS:
            if given.get(name) is not None and _is_grey(given[name], VECTOR_MAPS[name][0]):
                place = self._parameters[name].reference.place
                self.unsupported.append(f"{place} (its image is grey, so it holds no directions)")
                given[name] = None
        with naming(self._material):
            return Material(**given)

    def _read_unlit(self) -> None:
        base = self._material["pbrMetallicRoughness"]
        self._read_color("emissive", base["baseColorFactor"], base["baseColorTexture"])
        self._parameters |= {"base_color": 0.0, "specular": 0.0}
        self.notes.append("unlit: the base colour is emitted, and nothing is reflected")

    def _read_lit(self) -> None:
        material = self._material
        for name, rows in _EXTENSIONS.items():
            extension = material.extension(_PREFIX + name)
            for row in rows if extension else ():
                self._read(extension, *row)
        if glossy := material.extension(_PREFIX + "pbrSpecularGlossiness"):
            self._read_specular_glossiness(glossy)
        else:
            base = material["pbrMetallicRoughness"]
            self._read_color("base_color", base["baseColorFactor"], base["baseColorTexture"])
            self._read(base, "metallic", "metallicFactor", 1, "metallicRoughnessTexture", "b")
            self._read(base, "roughness", "roughnessFactor", 1, "metallicRoughnessTexture", "g")
        self._read(material, "emissive", "emissiveFactor", 0, "emissiveTexture", None)

        strength = material["occlusionTexture"]["strength"].number(1.0, 0, 1)
        self._set("occlusion", material["occlusionTexture"], "r", strength, 1 - strength)
        coat = material.extension(_PREFIX + "clearcoat")["clearcoatNormalTexture"]
        for name, normal in (("normal", material["normalTexture"]), ("clearcoat_normal", coat)):
            scale = normal["scale"].number(1.0, -MAX_OPTION, MAX_OPTION)
            self._parameters[name] = self._map(normal, factor=scale)
        directions = material.extension(_PREFIX + "anisotropy")["anisotropyTexture"]
        self._parameters["anisotropy_direction"] = self._map(directions)

        film = material.extension(_PREFIX + "iridescence")
        least = _factor(film["iridescenceThicknessMinimum"], "iridescence_thickness", 100)
        most = _factor(film["iridescenceThicknessMaximum"], "iridescence_thickness", 400)
        thickness = film["iridescenceThicknessTexture"]
        mapped = self._map(thickness, channel="g", factor=most - least, bias=least)
        self._parameters["iridescence_thickness"] = mapped or most

    def _read_specular_glossiness(self, glossy: Value) -> None:
        """An infinite index makes the specular colour the reflectance (KHR_materials_ior)."""
        packed = "specularGlossinessTexture"
        self._read_color("base_color", glossy["diffuseFactor"], glossy["diffuseTexture"])
        self._read(glossy, "specular_color", "specularFactor", 1, packed, None)
        gloss = glossy["glossinessFactor"].number(1.0, 0, 1)
        self._set("roughness", glossy[packed], "a", -gloss, 1.0)
        self._parameters |= {"metallic": 0.0, "ior": 0.0, "specular": 1.0}
        self.notes.append("specular-glossiness: converted to specular_color with ior=0")

    def _read_color(self, name: str, factor: Value, reference: Value) -> None:
        """A colour whose alpha is the opacity."""
        *color, alpha = factor.numbers(4, (1.0,) * 4, 0, 1)
        self._set(name, reference, None, tuple(color))
        is_mask = self.alpha_mode == "MASK"
        cutoff = self._material["alphaCutoff"].number(0.5, 0) if is_mask else 0.0
        if cutoff > 1:
            self._parameters["opacity"] = 0.0
        elif cutoff > 0 or self.alpha_mode == "BLEND":
            self._set("opacity", reference, "a", alpha)
            self._parameters["opacity_cutoff"] = cutoff

    def _read(
        self,
        owner: Value,
        name: str,
        factor: str,
        default: float,
        texture: str | None,
        channel: str | None,
    ) -> None:
        value = _factor(owner[factor], name, default, is_mapped=bool(texture and owner[texture]))
        if texture:
            self._set(name, owner[texture], channel, value)
        else:
            self._parameters[name] = value

    def _set(
        self, name: str, reference: Value, channel: str | None, factor: Any, bias: float = 0.0
    ) -> None:
        """`bias + factor * texel`, where a missing texture reads as 1."""
        mapped = self._map(reference, channel=channel, factor=factor, bias=bias)
        self._parameters[name] = mapped or (bias + factor if bias else factor)

    def _map(self, reference: Value, **options: object) -> Map | None:
        if not reference:
            return None
        mapped, unsupported = read_map(self._document, reference, self.corrections)
        self.unsupported += unsupported
        return mapped and mapped._replace(options=mapped.options | options)


def _factor(value: Value, name: str, default: float, *, is_mapped: bool = False) -> Any:
    field = FIELDS[name]
    high = min(field.high, MAX_OPTION) if is_mapped else field.high
    if field.width == 3:
        return value.numbers(3, (default,) * 3, field.low, high)
    # Here 0 is not the nearest legal value. It stands for an infinite index, or for no absorption.
    if name == "ior" and 0 != (ior := value.number(default)) < 1:
        return value.instead(1.0 if ior > 0 else default, "at least 1, or 0")
    if name == "attenuation_distance" and value.number(default) <= 0:
        return value.instead(default, "above 0")
    return value.number(default, field.low, high)


def _is_grey(texture: Texture, kind: str) -> bool:
    """Converters pass on a bump map as a normal map, and nothing says how deep its bumps are."""
    # An anisotropy map whose red and green are equal is a legal diagonal.
    return is_grey(texture) if kind == "normal" else texture._source.header.channels < 3


def _unknown_keys(material: Value) -> list[str]:
    """The extensions and properties in a material that nothing here reads."""
    unknown, owners = [], [material]
    for owner in owners:
        for key in owner.names():
            if key in _KNOWN_KEYS and isinstance(owner[key].raw, dict):
                owners.append(owner[key])
            elif key not in _KNOWN_KEYS and key != "extras":
                unknown.append(key)
    return unknown
