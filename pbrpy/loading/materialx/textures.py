"""Between MaterialX's images and `Texture`."""

import math
from typing import Any, NamedTuple

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy._base.colors import LUMINANCE
from pbrpy.loading.materialx.values import Coordinates, Image, UnsupportedError, Value

_LUMINANCE = np.array([*LUMINANCE, 0])


class Map(NamedTuple):
    """A `Texture` whose image has not been opened."""

    image: Image
    options: dict[str, Any]


def placement(coordinates: Value) -> dict[str, object]:
    """`Texture`'s options that read an image at these coordinates."""
    if not isinstance(coordinates.source, Coordinates):
        raise UnsupportedError("texture coordinates that do not come from UVs")
    # MaterialX's v runs up the image and glTF's down, both before the transform and after it.
    (a, b), (c, d) = coordinates.weights[:2, :2] * [[1, -1], [-1, 1]]
    s, t = coordinates.bias[:2] + coordinates.weights[:2, 1]
    angle = math.atan2(-c, a)
    cos, sin = math.cos(angle), math.sin(angle)
    if abs(b * cos - d * sin) > 1e-5 * math.hypot(b, d):
        raise UnsupportedError("sheared texture coordinates")
    return {
        "scale": (math.hypot(a, c), float(b * sin + d * cos)),
        "rotation": angle + 0.0,
        "offset": (float(s), float(1 - t)),
        "uv_set": coordinates.source.uv_set,
    }


def _texture(value: Value, **options: Any) -> Map:
    if not isinstance(value.source, Image):
        raise UnsupportedError("a gradient over the UVs")
    return Map(value.source, options)


def as_texture(value: Value) -> Map:
    """A map of numbers or colours."""
    weights, bias = value.weights, value.bias
    if len(bias) == 3 and np.count_nonzero(weights.any(axis=0)) > 1:
        factor = weights.diagonal()
        if np.array_equal(weights, np.eye(3, 4) * factor[:, None]):
            return _texture(value, factor=factor, bias=bias)
    used = np.flatnonzero(weights.any(axis=0))
    if len(used) == 1:
        return _texture(value, channel="rgba"[used[0]], factor=weights[:, used[0]], bias=bias)
    factor = weights.sum(axis=1)
    # MaterialX's own coefficients are ACEScg's, which agree with these on greys.
    if np.allclose(weights, np.outer(factor, _LUMINANCE), atol=0.07 * np.abs(factor).max()):
        return _texture(value, channel="luminance", factor=factor, bias=bias)
    raise UnsupportedError("a blend of an image's channels")


def as_vector(
    value: Value, kind: str, default: tuple[float, ...], *, takes_constants: bool
) -> Map | FloatArray | None:
    """A "normal" or a "direction" in tangent space, or None for the surface's own."""
    if value.source is None:
        length = np.linalg.norm(value.bias[: 3 if kind == "normal" else 2])
        if np.allclose(
            value.bias, length * np.array(default), atol=1e-9 if takes_constants else 0.01
        ):
            return None
        if (
            not takes_constants
            or not 0 < length < np.inf
            or (kind == "normal" and value.bias[2] <= 0)
        ):
            raise UnsupportedError("a constant tilt")
        return value.bias
    count = 3 if kind == "normal" else 2
    scale = -value.bias[:count]
    is_decoded = np.allclose(value.weights[:count], 2 * np.eye(count, 4) * scale[:, None])
    if not is_decoded or np.any(scale[2:] <= 0) or not math.isclose(abs(scale[0]), abs(scale[1])):
        raise UnsupportedError(f"a {kind} that is not a tangent-space {kind} map")
    convention = "dx" if scale[0] * scale[1] < 0 else "gl"
    return _texture(value, factor=scale[0] / scale[-1] if count == 3 else 1, convention=convention)
