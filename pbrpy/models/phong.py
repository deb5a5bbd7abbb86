"""The models from before physically based shading. `emissive` shows in renders only."""

from typing import ClassVar

from numpy.typing import ArrayLike

from pbrpy._base.arguments import FloatArray, flag
from pbrpy._base.colors import ColorLike
from pbrpy.models.model import Model, Scalar
from pbrpy.tensors.holder import takes_tensors


class _CosinePower(Model):
    _highlight: ClassVar[str]

    base_color: FloatArray
    specular_color: FloatArray
    shininess: Scalar
    normalized: bool
    emissive: FloatArray

    @takes_tensors
    def __init__(
        self,
        base_color: ColorLike = 0.8,
        specular_color: ColorLike = 0.2,
        shininess: ArrayLike = 32.0,
        *,
        normalized: bool = False,
        emissive: ColorLike = 0.0,
    ) -> None:
        values = {
            "base_color": base_color,
            "specular_color": specular_color,
            "shininess": shininess,
            "emissive": emissive,
        }
        named = {"normalized": flag("normalized", normalized)}
        self._define("phong", values, named, {"highlight": self._highlight, **named})


class Phong(_CosinePower):
    """f = base_color / π + specular_color max(0, r·v)^s, where r is l reflected about n.

    `normalized` scales the highlight by (s + 2) / (2π).
    """

    _highlight = "phong"


class BlinnPhong(_CosinePower):
    """f = base_color / π + specular_color (n·h)^s.

    `normalized` scales the highlight by (s + 8) / (8π).
    """

    _highlight = "blinn"
