"""The MaterialX form of one `OpenPBR`. Writing it needs no MaterialX library."""

import hashlib
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

from pbrpy._base.colors import LUMINANCE
from pbrpy._base.files import replacing
from pbrpy._base.paths import relative
from pbrpy._base.pixels import Pixels, white_of
from pbrpy.images import encode
from pbrpy.models.document import COLORS
from pbrpy.models.mapping import VECTOR_MAPS, Mapped
from pbrpy.textures.prepare import channels_of, is_srgb
from pbrpy.textures.texels import is_signed
from pbrpy.textures.texture import Texture

_FORMATS = ("png", "jpeg", "exr", "hdr", "tga", "tiff")  # that MaterialX's viewers read
_WRAPS = {"repeat": "periodic", "clamp": "clamp", "mirror": "mirror"}
_TOKEN = re.compile(r"[<>\[\]{}\\\x00-\x1f\ud800-\udfff]")  # not plain text in a file's name


class _Node(NamedTuple):
    name: str
    type: str

    def attributes(self) -> dict[str, str]:
        return {"type": self.type, "nodename": self.name}


class _Literal(NamedTuple):
    type: str
    value: Any
    color_space: str = ""

    def attributes(self) -> dict[str, str]:
        value = self.value
        text = value if isinstance(value, str) else ", ".join(map(repr, np.ravel(value).tolist()))
        space = {"colorspace": self.color_space} if self.color_space else {}
        return {"type": self.type, "value": text, **space}


def save(
    parameters: Mapping[str, Any], maps: Mapping[str, Mapped], target: Path, *, embed: bool
) -> None:
    document = _Document(target, embed)
    inputs = {
        name: document.map(maps[name]) if name in maps else document.constant(name, value)
        for name, value in parameters.items()
    }
    shader = document.add("open_pbr_surface", "surfaceshader", **inputs)
    document.add("surfacematerial", "material", surfaceshader=shader)
    document.write()


class _Document:
    def __init__(self, target: Path, embed: bool) -> None:
        self._target, self._embed = target, embed
        self._name = re.sub(r"^(?=\d)|\W", "_", target.stem, flags=re.ASCII)[:100]
        self._root = ElementTree.Element("materialx", version="1.39", colorspace="lin_rec709")
        self._images: dict[str, bytes] = {}

    def write(self) -> None:
        for name, data in self._images.items():
            with replacing(self._target.with_name(name)) as file:
                file.write(data)
        ElementTree.indent(self._root)
        with replacing(self._target) as file:
            file.write(ElementTree.tostring(self._root, "utf-8", xml_declaration=True) + b"\n")

    def add(self, category: str, type: str, **inputs: _Node | _Literal) -> _Node:
        name = self._name if type == "material" else f"{self._name}_{category}{len(self._root)}"
        element = ElementTree.SubElement(self._root, category, name=name, type=type)
        for port, given in inputs.items():
            link = given.attributes()
            ElementTree.SubElement(element, "input", {"name": port.removesuffix("_"), **link})
        return _Node(name, type)

    def constant(self, name: str, value: Any) -> _Node | _Literal:
        if name == "geometry_thin_walled":
            return _Literal("boolean", "true" if value else "false")
        if name in VECTOR_MAPS:  # An input's own value would be in world space.
            encoded = (value / np.linalg.norm(value) + 1) / 2
            return self.add("normalmap", "vector3", in_=_Literal("vector3", encoded))
        if name in COLORS:
            return _Literal("color3", np.broadcast_to(value, 3))
        return _Literal("float", value)

    def map(self, mapped: Mapped) -> _Node:
        texture, kind = mapped.texture, mapped.kind
        if mapped.field.name == "geometry_thin_walled":
            raise ValueError("MaterialX takes geometry_thin_walled as a constant, not a Texture")
        file, channels = self._file(texture, kind)
        if kind in ("normal", "direction"):
            return self._vector(texture, kind, self._image(texture, file, "vector3"))
        space = "srgb_texture" if is_srgb(texture, kind) and channels != "a" else "lin_rec709"
        if channels == "a":
            node = self._extract(self._image(texture, file, "vector4"), 3)
        elif channels == "r" and space == "lin_rec709":
            node = self._image(texture, file, "float")
        else:
            node = self._image(texture, file, "color3", space)
            if channels == "luminance":
                weights = _Literal("color3", LUMINANCE)
                node = self.add("luminance", "color3", in_=node, lumacoeffs=weights)
            if channels != "rgb":
                node = self._extract(node, max("rgb".find(channels), 0))
        if kind == "color" and node.type == "float":
            node = self.add("convert", "color3", in_=node)
        factor, bias = np.array(texture.factor), np.array(texture.bias)
        if texture.invert:
            factor, bias = -factor, bias + factor
        return self._operate("add", self._operate("multiply", node, factor), bias)

    def _extract(self, node: _Node, index: int) -> _Node:
        return self.add("extract", "float", in_=node, index=_Literal("integer", index))

    def _operate(self, category: str, node: _Node, operand: Any) -> _Node:
        if np.all(np.equal(operand, category == "multiply")):
            return node
        literal = _Literal(node.type if np.ndim(operand) else "float", operand)
        return self.add(category, node.type, in1=node, in2=literal)

    def _vector(self, texture: Texture, kind: str, node: _Node) -> _Node:
        scale = float(np.mean(texture.factor)) if kind == "normal" else 1.0
        if kind == "direction":  # Its blue may hold something else.
            node = self._operate("add", self._operate("multiply", node, (1, 1, 0)), (0, 0, 0.5))
        scales = _Literal("vector2", (scale, -scale if texture.convention == "dx" else scale))
        return self.add("normalmap", "vector3", in_=node, scale=scales)

    def _image(self, texture: Texture, file: str, type: str, space: str = "") -> _Node:
        inputs: dict[str, _Node | _Literal] = {"file": _Literal("filename", file, space)}
        for axis, wrap in zip("uv", texture.wrap, strict=True):
            if wrap != "repeat":
                inputs[f"{axis}addressmode"] = _Literal("string", _WRAPS[wrap])
        if texture.filter == "nearest":
            inputs["filtertype"] = _Literal("string", "closest")
        if texture.options.keys() & {"scale", "rotation", "offset", "uv_set"}:
            inputs["texcoord"] = self._coordinates(texture)
        return self.add("image", type, **inputs)

    def _coordinates(self, texture: Texture) -> _Node:
        """MaterialX's v runs up the image and a Texture's down, before the transform and after."""
        node = self.add("texcoord", "vector2", index=_Literal("integer", texture.uv_set))
        node = self._operate("multiply", node, texture.scale)
        if texture.rotation:
            amount = _Literal("float", -math.degrees(texture.rotation))
            node = self.add("rotate2d", "vector2", in_=node, amount=amount)
        s, t = texture.uv_transform @ (0, 1, 1)
        return self._operate("add", node, (s, 1 - t))

    def _file(self, texture: Texture, kind: str) -> tuple[str, str]:
        """The path of an image that MaterialX reads as pbrpy does, and the channels to take."""
        source, header = texture._source, texture._source.header
        pixels = source.pixels(0, as_stored=kind != "color")[0]
        channels = channels_of(texture, kind, pixels)
        is_vector = kind in ("normal", "direction")
        if not is_vector and channels not in ("rgb", "a"):
            channels = channels if texture.channel and header.channels > 2 else "r"
        is_plain = (
            header.format in _FORMATS
            and source.orientation == 1
            and source.to_rec709 is None
            and header.channels != 2
            and not (header.premultiplied and texture.has_alpha)
            and not (is_vector and is_signed(pixels[..., : len(channels)]))
            and (kind, channels) != ("normal", "rg")
        )
        data = source.data
        if is_plain and isinstance(data, Path):
            path = relative(data, self._target.parent)
            if not (self._embed or _TOKEN.search(path)):
                return path, channels
            data = data.read_bytes()
        if is_plain and isinstance(data, bytes):
            return self._beside(data, header.format), channels
        if channels == "a":
            pixels, channels = pixels[..., -1:], "r"
        elif is_vector:
            pixels = _encoded_vectors(pixels[..., : len(channels)])
        elif channels == "rgb":
            pixels = source.in_rec709(pixels)
        format = "exr" if pixels.dtype.kind == "f" else "png"
        colors = pixels[..., [0, 1, 2] if pixels.shape[2] > 2 else [0, 0, 0]]
        return self._beside(encode(format.upper(), colors), format), channels

    def _beside(self, data: bytes, suffix: str) -> str:
        """Named after its contents, so that it replaces no other image."""
        name = f"{self._name}.{hashlib.sha256(data).hexdigest()[:16]}.{suffix}"
        self._images[name] = data
        return name


def _encoded_vectors(stored: Pixels) -> Pixels:
    """As (v + 1) / 2, with z."""
    vectors = stored if is_signed(stored) else np.float32(2 / white_of(stored)) * stored - 1
    if vectors.shape[2] == 2:
        z = np.sqrt(np.maximum(1 - np.vecdot(vectors, vectors), 0))
        vectors = np.dstack([vectors, z])
    encoded: Pixels = (vectors + 1) / 2
    return encoded
