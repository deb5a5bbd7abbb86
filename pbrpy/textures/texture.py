"""An image, and how a material reads it."""

import math
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from pbrpy._base.arguments import (
    FloatArray,
    Vector,
    bounded_array,
    choice,
    flag,
    integer,
    number,
    suggestion,
    triple,
)
from pbrpy._base.colors import ColorLike, as_color
from pbrpy._base.pictured import Pictured
from pbrpy._base.pixels import Pixels
from pbrpy.images import Encoded
from pbrpy.textures.source import Source, as_source

CHANNELS = (None, "r", "g", "b", "a", "luminance")
WRAPS = ("repeat", "clamp", "mirror")
MAX_OPTION = 1e6

# The options' defaults, as they read back.
_DEFAULTS = {
    "channel": None,
    "factor": 1.0,
    "bias": 0.0,
    "invert": False,
    "color_space": None,
    "wrap": ("repeat", "repeat"),
    "filter": "linear",
    "scale": (1.0, 1.0),
    "offset": (0.0, 0.0),
    "rotation": 0.0,
    "convention": "gl",
    "uv_set": 0,
}


class Texture(Pictured):
    """An image that gives a parameter the value `bias + factor * texel` at each point.

    `source` is a path, an image file's bytes, or an (H, W) or (H, W, C) array, which is copied.

    channel: "r", "g", "b", "a" or "luminance". A number needs one unless the image is grey.
    factor, bias: numbers or colours. For a normal map `factor` scales x and y; for a height map it
        is the depth of the range from 0 to 1, in UV units.
    invert: read 1 - texel, as for a gloss map.
    color_space: "srgb" or "linear". By default 8- and 16-bit colours are sRGB, and all else linear.
    wrap: "repeat", "clamp" or "mirror", or a pair of them for u and v.
    filter: "linear" or "nearest".
    scale, rotation (radians), offset: transform the UVs in that order, as glTF does.
    convention: "gl" if a normal map's green points up the image, "dx" if down.
    uv_set: which of a mesh's sets of UVs to use.
    """

    channel: str | None
    factor: float | Vector
    bias: float | Vector
    invert: bool
    color_space: str | None
    wrap: tuple[str, str]
    filter: str
    scale: tuple[float, float]
    offset: tuple[float, float]
    rotation: float
    convention: str
    uv_set: int
    _source: Source
    _identity: tuple[object, ...]
    _cache_keys: dict[str, str]  # By kind; `prepare` fills it.

    def __init__(
        self,
        source: Encoded | ArrayLike | Source,
        *,
        channel: str | None = None,
        factor: ColorLike = 1,
        bias: ColorLike = 0,
        invert: bool = False,
        color_space: str | None = None,
        wrap: str | tuple[str, str] = "repeat",
        filter: str = "linear",
        scale: float | tuple[float, float] = 1,
        offset: float | tuple[float, float] = 0,
        rotation: float = 0,
        convention: str = "gl",
        uv_set: int = 0,
    ) -> None:
        options = {
            "channel": choice("channel", channel, CHANNELS),
            "factor": _number_or_color("factor", factor),
            "bias": _number_or_color("bias", bias),
            "invert": flag("invert", invert),
            "color_space": choice("color_space", color_space, (None, "srgb", "linear")),
            "wrap": _wraps(wrap),
            "filter": choice("filter", filter, ("linear", "nearest")),
            "scale": _pair("scale", scale),
            "offset": _pair("offset", offset),
            "rotation": number("rotation", rotation, -MAX_OPTION, MAX_OPTION),
            "convention": choice("convention", convention, ("gl", "dx")),
            "uv_set": integer("uv_set", uv_set, 0, 255),
        }
        image = as_source(source)
        identity = (image.identity, *options.values())
        self.__dict__.update(options, _source=image, _identity=identity, _cache_keys={})
        if channel == "a" and not self.has_alpha:
            raise ValueError(f"channel='a' needs an alpha channel, and {image} has none")

    @property
    def source(self) -> Path | bytes | Pixels:
        """The absolute path, the bytes, or a read-only (H, W, C) array."""
        return self._source.data

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self._source.header.width, self._source.header.height

    @property
    def has_alpha(self) -> bool:
        return self._source.header.channels in (2, 4)

    @property
    def uv_transform(self) -> FloatArray:
        """The (2, 3) matrix that takes (u, v, 1) to the image, whose top left is (0, 0)."""
        (sx, sy), (ox, oy) = self.scale, self.offset
        cos, sin = math.cos(self.rotation), math.sin(self.rotation)
        return np.array([[cos * sx, sin * sy, ox], [-sin * sx, cos * sy, oy]])

    @property
    def options(self) -> dict[str, Any]:
        """The keywords that differ from their defaults."""
        values = self.__dict__
        return {name: values[name] for name in _DEFAULTS if values[name] != _DEFAULTS[name]}

    def replace(self, **changes: Any) -> "Texture":
        """A copy with some arguments changed. It shares the image."""
        known = ["source", *_DEFAULTS]
        for name in changes:
            if name not in known:
                raise TypeError(f"Texture has no option {name!r}.{suggestion(name, known)}")
        return Texture(**{"source": self._source, **self.options, **changes})

    def __repr__(self) -> str:
        options = (f", {name}={value!r}" for name, value in self.options.items())
        return f"Texture({self._source}{''.join(options)})"

    def __eq__(self, other: object) -> bool:
        return self._identity == other._identity if isinstance(other, Texture) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._identity)

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError(f"a Texture is immutable: use .replace({name}=...)")

    __delattr__ = __setattr__


def _number_or_color(name: str, value: object) -> float | Vector:
    color = triple(name, as_color(name, value, -MAX_OPTION, MAX_OPTION))
    return color[0] if len(set(color)) == 1 else color


def _pair(name: str, value: object) -> tuple[float, float]:
    array = bounded_array(name, value, -MAX_OPTION, MAX_OPTION)
    if array.shape not in ((), (2,)):
        raise ValueError(f"{name} must be a number or a pair for u and v, not {value!r}")
    u, v = np.broadcast_to(array, 2).tolist()
    return u, v


def _wraps(wrap: Any) -> tuple[str, str]:
    u, v = wrap if isinstance(wrap, tuple | list) and len(wrap) == 2 else (wrap, wrap)
    return choice("wrap", u, WRAPS), choice("wrap", v, WRAPS)
