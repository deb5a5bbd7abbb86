"""A `Material` from MTL's Phong statements and its PBR extension. docs/loading.md has the rules."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy._base.errors import prefixed
from pbrpy.loading import maps, udim
from pbrpy.loading.found import Loaded
from pbrpy.loading.obj.mtl import Definition, locate, split_map
from pbrpy.loading.parameters import FIELDS
from pbrpy.models.material import Material
from pbrpy.textures.texture import Texture

_PLAIN = {"kd": "base_color", "ke": "emissive", "pr": "roughness", "pm": "metallic"}
_PLAIN |= {"ps": "sheen_color", "pc": "clearcoat", "pcr": "clearcoat_roughness", "d": "opacity"}
_PLAIN |= {"aniso": "anisotropy"}
_PACKED = {
    "map_orm": ("occlusion", "roughness", "metallic"),
    "map_rma": ("roughness", "metallic", "occlusion"),
}
_NORMALS = "norm", "map_norm", "map_kn"
_RELIEF = *_NORMALS, "map_bump", "bump", "disp", "map_disp"
# Ambient light and painted reflections, which the environment replaces.
_IGNORED = {"ka", "map_ka", "refl", "map_refl", "sharpness", "km", "tf", "kt", "tr", "ni", "ns"}
_CHANNELS = {"r": "r", "g": "g", "b": "b", "m": "a", "l": "luminance"}
_MIRRORS, _GLASS = (3, 5, 8), (6, 7)
_BUMP_DEPTH = 0.02  # in UV units, as for a texture set


def files_of(definition: Definition, root: Path) -> dict[str, dict[int, Path]]:
    """For each statement that is a map, its UDIM tiles, or its file as tile 0."""
    files = {}
    for keyword, text in definition.statements.items():
        if (keyword.startswith("map_") or keyword in _RELIEF) and keyword not in _IGNORED:
            path = locate(split_map(text)[1], definition.file.parent, root)
            names = []
            if udim.is_tiled(path.name) and path.parent.is_dir():
                names = [file.name for file in path.parent.iterdir()]
            tiles = udim.tiles_among(path, names) if names else {}
            files[keyword] = {x: path.with_name(name) for x, name in tiles.items()} or {0: path}
    return files


def build(definition: Definition, root: Path) -> Loaded:
    with prefixed(f"{definition.file.name}, {definition.name!r}", OSError):
        return _Reader(definition, root).material()


class _Reader:
    def __init__(self, definition: Definition, root: Path) -> None:
        self._left, self._root = dict(definition.statements), root
        self._is_from_blender = definition.is_from_blender
        self._files = files_of(definition, root)
        self._parameters: dict[str, Any] = {"base_color": 0.8, "metallic": 0, "roughness": 0.5}
        self._notes: list[str] = []
        self._unsupported: list[str] = []

    def material(self) -> Loaded:
        self._set("base_color", self._numbers("kd"))
        self._phong()
        for keyword, name in _PLAIN.items():
            self._set(name, self._numbers(keyword))
        if (turns := self._numbers("anisor")) is not None:
            self._set("anisotropy_rotation", math.tau * turns)
        self._maps()
        self._unsupported += [keyword for keyword in self._left if keyword not in _IGNORED]
        return Loaded(Material(**self._parameters), tuple(self._notes), tuple(self._unsupported))

    def _numbers(self, keyword: str) -> FloatArray | None:
        """Three, even if one is written."""
        text = self._left.pop(keyword, "").partition("#")[0].strip()
        if text.lower().startswith(("spectral", "xyz", "-halo")):
            self._unsupported.append(f"{keyword} {text.split()[0]}")
            return None
        return np.resize(_parse(keyword, text), 3) if text else None

    def _set(self, name: str, value: FloatArray | None) -> None:
        if value is None:
            return
        field = FIELDS[name]
        clipped = np.clip(value, field.low, field.high)
        if not np.allclose(clipped, value):
            self._notes.append(f"{name} is clipped to {field.low:g} to {field.high:g}")
        self._parameters[name] = clipped.tolist() if field.width == 3 else float(clipped[0])

    def _phong(self) -> None:
        is_pbr = bool({"pr", "pm", "map_pr", "map_pm", *_PACKED} & self._left.keys())
        exponent, specular, ior, model, clear = map(
            self._numbers, ("ns", "ks", "ni", "illum", "tr")
        )
        illumination = 2 if model is None else model[0]
        if exponent is not None and self._is_from_blender:  # It writes 1000 (1 - roughness)².
            self._set("roughness", 1 - np.sqrt(exponent.clip(0, 1000) / 1000))
        elif exponent is not None:  # Walter et al. 2007, section 5.2
            self._set("roughness", (2 / (exponent.clip(0) + 2)) ** 0.25)
        if ior is not None and ior[0] > 1:  # Exporters write 0 or 1 for "not set".
            self._set("ior", ior)
        if clear is not None and clear[0] < 1:  # Some write Tr for d, and 1 is then opaque.
            self._set("opacity", 1 - clear)
        if self._is_from_blender:
            tint = self._numbers("tf")
            self._set("transmission", tint)
            if illumination in (3, 6) and not is_pbr:
                self._set("metallic", self._numbers("ka"))
        elif illumination in _GLASS:
            self._parameters |= {"transmission": 1, "base_color": 1, "thickness": 2, "opacity": 1}
            self._set("base_color", self._numbers("tf"))
            self._left.pop("d", None)
            return
        if is_pbr or specular is None:
            return
        is_mirror = illumination in _MIRRORS and not self._is_from_blender
        if is_mirror and specular.max() > np.max(self._parameters["base_color"]):
            self._set("base_color", specular)
            self._parameters["metallic"] = 1
        else:  # Ks is 0.5 for an ordinary dielectric.
            self._set("specular_color", np.clip(2 * specular, 0, 1) * (illumination >= 2))

    def _maps(self) -> None:
        for keyword, names in _PACKED.items():
            if image := self._image(keyword):
                for name, channel in zip(names, "rgb", strict=True):
                    self._set_map(name, image.replace(channel=channel))
        if image := self._image("map_ns"):
            self._set_map("roughness", image.replace(invert=not self._is_from_blender))
        if image := self._image("map_ks"):
            self._set_map("specular_color", image)
        for keyword, name in (*_PLAIN.items(), ("ao", "occlusion")):
            if image := self._image(f"map_{keyword}"):
                self._set_map(name, image)
        for keyword in _RELIEF:
            options = split_map(self._left.get(keyword, ""))[0]
            if keyword.endswith("disp") and "normal" in self._parameters:
                if image := self._image(keyword):
                    depth = {"channel": image.channel or "luminance", "factor": 2 * _BUMP_DEPTH}
                    self._parameters["displacement"] = image.replace(**depth, bias=0)
            elif {"normal", "height"} & self._parameters.keys():
                self._left.pop(keyword, None)
            elif image := self._image(keyword):
                scale = _parse(f"{keyword} -bm", options.get("bm", "1"))[0]
                is_named = keyword in _NORMALS and not maps.is_grey(image)
                if image.channel or not (is_named or maps.points_up(image)):
                    height = {
                        "channel": image.channel or "luminance",
                        "factor": _BUMP_DEPTH * scale,
                    }
                    self._parameters["height"] = image.replace(**height, bias=0)
                else:
                    self._parameters["normal"] = image.replace(factor=scale, bias=0)

    def _set_map(self, name: str, image: Texture) -> None:
        if FIELDS[name].width == 1 and not image.channel:
            is_alpha = name == "opacity" and image.has_alpha
            image = image if is_alpha else image.replace(channel="luminance")
        self._parameters[name] = maps.clipped(FIELDS[name], image) or image

    def _image(self, keyword: str) -> Texture | None:
        """A map that is missing costs only itself."""
        if keyword not in self._left:
            return None
        options, reference = split_map(self._left.pop(keyword))
        files = self._files[keyword]
        if not all(file.exists() for file in files.values()):
            self._unsupported.append(f"{keyword}: {reference!r}, which is missing")
            return None
        images = maps.open_files(self._root, list(files.values()))
        tiles = {x: Texture(images[file]._source.ignoring_exif()) for x, file in files.items()}

        def pair(option: str, *default: float) -> list[float]:
            given = _parse(f"{keyword} -{option}", options.get(option, ""))
            return [*given, *default[len(given) :]][:2]

        (bias, factor), (u, v), scale = pair("mm", 0, 1), pair("o", 0, 0), pair("s", 1, 1)
        channel = _CHANNELS.get(options.get("imfchan", "").lower())
        if 0 not in tiles:
            return udim.joined(tiles, self._notes).replace(
                channel=channel, factor=factor, bias=bias
            )
        return tiles[0].replace(
            channel=channel,
            factor=factor,
            bias=bias,
            scale=scale,
            offset=(u, 1 - scale[1] - v),  # MTL's v runs up the image.
            wrap="clamp" if options.get("clamp", "").lower() == "on" else "repeat",
        )


def _parse(keyword: str, text: str) -> list[float]:
    try:
        numbers = [float(word) for word in text.split()]
        if np.isfinite(numbers).all():
            return numbers
    except ValueError:
        pass
    raise ValueError(f"a number in '{keyword} {text:.80}' is malformed, or has a decimal comma")
