"""The keywords of `render` and `preview`, checked."""

import os
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from pbrpy._base import schema
from pbrpy._base.arguments import Vector, bounded_array, choice, flag, integer, number, suggestion
from pbrpy._base.colors import ColorLike, one_color
from pbrpy.environments import Environment, EnvironmentSource
from pbrpy.images import TONEMAPS, gain_of
from pbrpy.rendering.denoising import will_denoise
from pbrpy.rendering.outputs import is_light
from pbrpy.rendering.shapes import SHAPES, Shape
from pbrpy.scenes.camera import Camera, fit_frame
from pbrpy.scenes.lights import Light

# float32 holds every pixel centre up to here exactly.
MAX_SIDE = 1 << 20
MAX_PIXELS = 1 << 30
# llvmpipe silently ends a shader's loops after 65535 rounds in all.
MAX_LIGHTS = 8192
MAX_SAMPLES = 1 << 20
MAX_BOUNCES = 1024
MAX_FRAMES = 1 << 16

QUALITIES = "fast", "final", "auto"
FINAL_BOUNCES = 32

STUDIO = Environment("studio")

Size: TypeAlias = int | tuple[int, int]


class SceneOptions(TypedDict, total=False):
    """The keywords that `render` and `preview` share."""

    size: Size
    shape: Any
    camera: Camera | None
    lights: Light | Iterable[Light] | None
    environment: Environment | EnvironmentSource | None
    quality: str
    denoise: bool | None
    samples: int | None
    bounces: int | None
    seed: int
    ambient: ColorLike
    background: Environment | ColorLike | None
    background_blur: float
    shadow: bool
    turntable: int | ArrayLike | None
    antialias: bool
    exposure: float
    output: str | None


class Setup(NamedTuple):
    """All that one frame depends on, but the model. Hashable."""

    width: int
    height: int
    shape: Shape
    camera: Camera | None
    lights: tuple[Light, ...]
    environment: Environment | None
    samples: int | None
    ambient: Vector
    background: Environment | Vector | None
    background_blur: float
    shadow: bool
    antialias: bool
    gain: float
    output: str | None
    display: bool
    tonemap: str | None
    bounces: int | None = None  # None unless paths are traced
    seed: int = 0
    quality: str = "fast"
    denoise: bool = False
    turntable_angle: float | None = None  # in degrees


def _dimensions(size: Any) -> tuple[int, int]:
    sides = size if isinstance(size, tuple | list) else (size, size)
    if len(sides) != 2:
        raise ValueError(f"size must be a number or (width, height), not {size!r}")
    width, height = (integer("size", side, 1, MAX_SIDE) for side in sides)
    if width * height > MAX_PIXELS:
        raise ValueError(f"size {size} has {width * height:,} pixels; the limit is {MAX_PIXELS:,}")
    return width, height


def light_list(lights: object) -> tuple[Light, ...]:
    listed = tuple(lights) if isinstance(lights, Iterable) else () if lights is None else (lights,)
    if len(listed) > MAX_LIGHTS:
        raise ValueError(f"lights holds {len(listed)} lights, and the limit is {MAX_LIGHTS}")
    for light in listed:
        if not isinstance(light, Light):
            raise TypeError(
                f"lights must hold DirectionalLight, PointLight or SpotLight, not {light!r}"
            )
    return listed


def environment_of(environment: Any, lights: object) -> Environment | None:
    if environment is None:
        return STUDIO if lights is None else None
    try:
        return environment if isinstance(environment, Environment) else Environment(environment)
    except (TypeError, ValueError) as error:
        error.add_note("environment takes an Environment, or the source of one")
        raise


def _background(value: object, environment: Environment | None) -> Environment | Vector | None:
    if isinstance(value, str) and value in ("environment", "transparent"):
        return (environment or STUDIO) if value == "environment" else None
    if value is None or isinstance(value, Environment):
        return value and value.detach()
    if isinstance(value, os.PathLike):
        raise TypeError(f"background must be a colour or an Environment, not the path {value}")
    try:
        return one_color("background", value, schema.MAX_INTENSITY)
    except ValueError as error:
        raise ValueError(f"{error}. To show the environment, give 'environment'") from None


def turntable_angles(turntable: object) -> list[float]:
    """In degrees, from a number of frames or from the angles themselves."""
    if np.ndim(turntable) == 0:  # type: ignore[arg-type]
        frames = integer("turntable", turntable, 1, MAX_FRAMES)
        return [360 * frame / frames for frame in range(frames)]
    angles = bounded_array("turntable", turntable, -1e6, 1e6)
    if angles.ndim != 1:
        raise ValueError(f"turntable must be a count or a list of angles, not shape {angles.shape}")
    return list(angles.tolist())


def check_options(
    display: bool,
    tonemap: str | None,
    /,
    *,
    size: Size = 512,
    shape: str = "sphere",
    camera: Camera | None = None,
    lights: Light | Iterable[Light] | None = None,
    environment: Environment | EnvironmentSource | None = None,
    quality: str = "fast",
    denoise: bool | None = None,
    samples: int | None = None,
    bounces: int | None = None,
    seed: int = 0,
    ambient: ColorLike = 0.0,
    background: Environment | ColorLike | None = None,
    background_blur: float = 0.0,
    shadow: bool = False,
    antialias: bool = True,
    exposure: float = 0.0,
    output: str | None = None,
    **unknown: object,
) -> Setup:
    for name in unknown:
        known = SceneOptions.__annotations__
        hint = " It belongs to preview." if name == "tonemap" else suggestion(name, known)
        raise TypeError(f"a render has no keyword {name!r}.{hint}")
    if camera is not None and not isinstance(camera, Camera):
        raise TypeError(f"camera must be a pbrpy.Camera, not {camera!r}")
    if output is not None and not isinstance(output, str):
        raise TypeError(f"output must be a name such as 'normal', not {output!r}")
    environment = environment_of(environment, lights)
    environment = environment and environment.detach()
    denoise = None if denoise is None else flag("denoise", denoise)
    if choice("quality", quality, QUALITIES) == "fast" and denoise:
        raise ValueError("denoise=True is for quality='final' or 'auto'")
    if quality == "final" and bounces is None:
        bounces = FINAL_BOUNCES
    if samples is not None and environment is None and bounces is None:
        raise ValueError("samples= integrates an environment, and this render has only lights")
    bounces = None if bounces is None else integer("bounces", bounces, 0, MAX_BOUNCES)
    is_dark = isinstance(ambient, float) and ambient == 0
    width, height = _dimensions(size)
    return Setup(
        width,
        height,
        SHAPES[shape],
        camera and fit_frame(camera, width, height),
        tuple(light.detach() for light in light_list(lights)),
        environment,
        None if samples is None else integer("samples", samples, 1, MAX_SAMPLES),
        (0.0, 0.0, 0.0) if is_dark else one_color("ambient", ambient, schema.MAX_INTENSITY),
        _background(background, environment),
        number("background_blur", background_blur, 0.0, 1.0),
        flag("shadow", shadow),
        flag("antialias", antialias),
        gain_of(exposure),
        output,
        display,
        choice("tonemap", tonemap, TONEMAPS),
        bounces if is_light(output) else None,
        integer("seed", seed, 0, 2**32 - 1),
        quality,
        quality != "fast" and will_denoise(denoise),
    )
