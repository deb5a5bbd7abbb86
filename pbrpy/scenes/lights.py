"""Punctual lights, in the units of glTF's KHR_lights_punctual."""

import math
from dataclasses import dataclass
from typing import TypeAlias

from numpy.typing import ArrayLike

from pbrpy._base.arguments import Vector, flag, number, vector
from pbrpy._base.colors import ColorLike, one_color
from pbrpy._base.kernel import Rows, pack_record
from pbrpy._base.schema import MAX_INTENSITY
from pbrpy.scenes.placement import Placement
from pbrpy.scenes.vectors import MAX_COORDINATE, minus, scaled, unit
from pbrpy.tensors.holder import Holder, takes_tensors

_MAX_COLOR = 1e3
# A spot light's position and target must differ, so these are unlikely places.
_PLACES = {"toward": (0, 0, 1), "position": (0.123, 4.567, 0.89), "target": (0.987, -6.543, 0.21)}
_STAND_INS = {"intensity": 1.0, "color": 1.0, **_PLACES}


def _strength(intensity: float, color: ColorLike) -> dict[str, object]:
    return {
        "intensity": number("intensity", intensity, 0.0, MAX_INTENSITY),
        "color": one_color("color", color, _MAX_COLOR),
    }


@dataclass(frozen=True, init=False)
class DirectionalLight(Holder):
    """A distant light in the direction `toward`. `intensity` is in lux."""

    _stand_ins = _STAND_INS

    toward: Vector
    intensity: float
    color: Vector

    @takes_tensors
    def __init__(self, toward: ArrayLike, intensity: float = 1.0, color: ColorLike = 1.0) -> None:
        vars(self).update(_strength(intensity, color), toward=vector("toward", toward, 1e300))
        self._direction()

    def _direction(self) -> Vector:
        return unit(self.toward, "toward must not be zero")

    def _pack(self, placement: Placement) -> Rows:
        intensity = scaled(self.color, self.intensity)
        return pack_record(
            "Light", position=placement.direction(self._direction()), intensity=intensity
        )


@dataclass(frozen=True, init=False)
class PointLight(Holder):
    """A light at `position`. `intensity` is in candela.

    Without `falloff` it is as bright at any distance as at 1. It fades to nothing at `range`.
    """

    _stand_ins = _STAND_INS

    position: Vector
    intensity: float
    color: Vector
    falloff: bool
    range: float | None

    @takes_tensors
    def __init__(
        self,
        position: ArrayLike,
        intensity: float = 1.0,
        color: ColorLike = 1.0,
        *,
        falloff: bool = True,
        range: float | None = None,
    ) -> None:
        vars(self).update(
            _strength(intensity, color),
            position=vector("position", position, MAX_COORDINATE),
            falloff=flag("falloff", falloff),
            range=None if range is None else number("range", range, 1e-12, 1e300),
        )

    def _cone(self, placement: Placement) -> dict[str, object]:
        return {"cone_offset": 1.0}

    def _pack(self, placement: Placement) -> Rows:
        brightest = self.intensity * max(self.color) / placement.radius ** (2 * self.falloff)
        if brightest > 1e36 or max(map(abs, placement.point(self.position))) > 1e18:
            raise ValueError(
                f"{self} is too far or too bright for a shape of radius {placement.radius:g}"
            )
        inverse_range = 0.0 if self.range is None else min(placement.radius / self.range, 1e18)
        return pack_record(
            "Light",
            position=placement.point(self.position),
            intensity=scaled(self.color, self.intensity / placement.radius ** (2 * self.falloff)),
            falloff=self.falloff,
            inverse_range2=inverse_range**2,
            **self._cone(placement),
        )


@dataclass(frozen=True, init=False)
class SpotLight(PointLight):
    """A point light aimed at `target`, fading from `inner_angle` to `outer_angle`.

    The angles are in degrees, from the axis.
    """

    target: Vector
    inner_angle: float
    outer_angle: float

    @takes_tensors
    def __init__(
        self,
        position: ArrayLike,
        target: ArrayLike = (0, 0, 0),
        intensity: float = 1.0,
        color: ColorLike = 1.0,
        *,
        inner_angle: float = 0.0,
        outer_angle: float = 45.0,
        falloff: bool = True,
        range: float | None = None,
    ) -> None:
        super().__init__(position, intensity, color, falloff=falloff, range=range)
        vars(self).update(
            target=vector("target", target, MAX_COORDINATE),
            inner_angle=number("inner_angle", inner_angle, 0.0, 90.0),
            outer_angle=number("outer_angle", outer_angle, 0.0, 90.0),
        )
        if self.inner_angle >= self.outer_angle:
            raise ValueError(
                f"inner_angle ({inner_angle}) must be less than outer_angle ({outer_angle})"
            )
        self._cone(Placement())

    def _cone(self, placement: Placement) -> dict[str, object]:
        inner, outer = (math.cos(math.radians(a)) for a in (self.inner_angle, self.outer_angle))
        axis = unit(minus(self.target, self.position), "position and target must differ")
        scale = 1 / max(inner - outer, 0.001)
        return {
            "axis": placement.direction(axis),
            "cone_scale": scale,
            "cone_offset": (1 - outer) * scale,
        }


Light: TypeAlias = DirectionalLight | PointLight

# For the outputs that need one light, when none was given.
KEY_LIGHT = DirectionalLight((-0.55, 0.65, 0.6))
