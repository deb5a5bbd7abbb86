"""Flattens one frame of a render: its camera, its lighting and its materials."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy._base import schema
from pbrpy._base.arguments import Vector
from pbrpy._base.kernel import (
    NO_TABLE,
    EnvironmentTables,
    FlatScene,
    MeshTables,
    Rows,
    encode,
    pack_record,
)
from pbrpy.environments import Environment, Sun, prepared
from pbrpy.rendering import shapes
from pbrpy.rendering.materials import Batch
from pbrpy.rendering.options import Setup
from pbrpy.rendering.outline import outline
from pbrpy.rendering.outputs import aov_of, is_light, is_term
from pbrpy.scenes.camera import Camera, pack_camera, pixel_size
from pbrpy.scenes.lights import KEY_LIGHT, DirectionalLight
from pbrpy.scenes.placement import Placement
from pbrpy.scenes.vectors import rotated

# Of a traced picture, and the fewest for an environment that is not prefiltered.
DEFAULT_SAMPLES = 256

_NO_MESH = MeshTables()


class _Prepared(NamedTuple):
    """What the prepared environment and the opaque pass add to a Setup."""

    pairs: int = 0
    light_pdf_scale: float = 0.0
    suns: tuple[Sun, ...] = ()
    is_sunny: bool = False
    opaque_pass_levels: int = 0
    lamps: Vector = (0.0, 0.0, 0.0)


class Frame(NamedTuple):
    settings: bytes
    constants: Rows
    outline: NDArray[np.float32]
    pixels_per_uv: float


def _rotation(degrees: float) -> tuple[float, float, float]:
    return math.cos(math.radians(degrees)), math.sin(math.radians(degrees)), 0.0


def _placement(setup: Setup) -> Placement:
    """On a turntable everything else rotates the other way."""
    return Placement(-(setup.turntable_angle or 0.0), setup.shape.centre, setup.shape.radius)


def _without_images(setup: Setup) -> Setup:
    """An equal Setup for the caches here, which must not keep an environment's pixels alive."""
    lit_by, background = setup.environment, setup.background
    if lit_by is not None and lit_by._image is not None:
        setup = setup._replace(environment=lit_by._without_image())
    if isinstance(background, Environment) and background._image is not None:
        setup = setup._replace(background=background._without_image())
    return setup


def placed_camera(setup: Setup) -> Camera:
    """In the shape's own space."""
    return _placed_camera(_without_images(setup))


@lru_cache(maxsize=32)
def _placed_camera(setup: Setup) -> Camera:
    camera, placement = setup.camera, _placement(setup)
    if camera is None:
        rotates = setup.turntable_angle is not None
        camera = shapes.framing_camera(
            setup.shape, setup.width, setup.height, shadow=setup.shadow, rotates=rotates
        )
        placement = Placement(placement.rotation)
    if placement == Placement():
        return camera
    try:
        return Camera(
            placement.point(camera.position),
            placement.point(camera.target),
            placement.direction(camera.up),
            camera.fov,
            height=camera.height and camera.height / placement.radius,
        )
    except ValueError:
        raise ValueError(
            f"{camera} is out of scale with a shape of radius {placement.radius:g} "
            f"at {placement.centre}"
        ) from None


def _backdrop(setup: Setup, angle: float) -> Rows:
    shape = setup.shape
    ground = (-shape.half_size[1], *shape.shadow)
    background = setup.background
    if isinstance(background, Environment):
        color = background.intensity * setup.gain
        return pack_record(
            "Backdrop", color=color, rotation=_rotation(background.rotation + angle), ground=ground
        )
    return pack_record("Backdrop", color=background or 0.0, ground=ground)


def _lighting(setup: Setup, extra: _Prepared, placement: Placement) -> tuple[Rows, list[Rows], int]:
    """The Lighting record, each light's, and how many of the lights are directional."""
    environment, angle = setup.environment, placement.rotation
    rotation, intensity = (environment.rotation, environment.intensity) if environment else (0, 0)
    suns = [
        pack_record(
            "Light",
            position=rotated(sun.direction, rotation + angle),
            intensity=np.multiply(sun.irradiance, intensity),
            alpha=sun.alpha,
        )
        for sun in extra.suns
    ]
    # D, G and F are functions of one light.
    lights = (setup.lights or (KEY_LIGHT,))[:1] if is_term(setup.output) else setup.lights
    ordered = sorted(lights, key=lambda light: not isinstance(light, DirectionalLight))
    record = pack_record(
        "Lighting",
        ambient=setup.ambient,
        rotation=_rotation(rotation + angle),
        opaque_pass_scale=(1 / setup.width, 1 / setup.height, max(extra.opaque_pass_levels - 1, 0)),
        object_rotation=_rotation(-angle),
        gain=setup.gain if is_light(setup.output) else 1.0,
        intensity=intensity,
        lamps=extra.lamps,
        light_pdf_scale=extra.light_pdf_scale,
        # A third of a pixel keeps a mirror sharp and its lamps steady. A sun needs a whole one.
        min_alpha_scale=1.0 if extra.is_sunny else 0.35,
    )
    directional = len(suns) + sum(isinstance(light, DirectionalLight) for light in lights)
    return record, suns + [light._pack(placement) for light in ordered], directional


@lru_cache(maxsize=32)
def _frame(setup: Setup, extra: _Prepared) -> Frame:
    placement = _placement(setup)
    camera = placed_camera(setup)
    distance = shapes.distance_to(setup.shape, camera)
    lighting, lights, directional = _lighting(setup, extra, placement)
    background = setup.background
    settings = {
        "shape": setup.shape.name,
        "antialias": setup.antialias,
        "pairs": extra.pairs,
        "suns": len(extra.suns),
        "shadow": setup.shadow and is_light(setup.output) and setup.bounces is None,
        "background": background
        and ("panorama" if isinstance(background, Environment) else "color"),
        "aov": aov_of(setup.output),
        "lights": len(lights),
        "directional_lights": directional,
        "display": setup.display,
        "tonemap": setup.tonemap,
    }
    rows = [
        pack_camera(camera, setup.height, placement.radius),
        lighting,
        _backdrop(setup, placement.rotation),
        *lights,
    ]
    table = np.concatenate(rows)
    corners = outline(shapes.silhouette(setup.shape, camera), camera, setup.width, setup.height)
    # A pixel at the image's corner has the least solid angle, by the cube of the cosine.
    pixel = pixel_size(camera, setup.height)
    if camera.height is None:
        pixel *= distance / (1 + (pixel * math.hypot(setup.width, setup.height) / 2) ** 2) ** 0.75
    return Frame(encode(schema.SETTINGS, settings), table, corners, setup.shape.tile / pixel)


def unlit_frame(setup: Setup) -> Frame:
    """The geometry alone, for a shader that does its own shading."""
    return _frame(setup, _Prepared())


def flatten_scene(
    setup: Setup, batches: Sequence[Batch], mesh: MeshTables = _NO_MESH, opaque_pass_levels: int = 0
) -> FlatScene:
    if not is_light(setup.output):
        setup = setup._replace(background=None)  # it would pass for data
    prefiltered = panorama = samples = background = NO_TABLE
    pairs, pdf_scale, is_sunny = 0, 0.0, False
    suns: tuple[Sun, ...] = ()
    lamps = 0.0, 0.0, 0.0
    sky, methods = setup.environment, [batch.environment(setup) for batch in batches]
    if sky and "sampled" in methods:
        pairs = -(-setup.samples // 2) if setup.samples else prepared.default_pairs(sky)
        panorama, (samples, pdf_scale) = prepared.panorama(sky), prepared.samples(sky, pairs)
        is_sunny = setup.antialias and prepared.has_sun(sky)
    if sky and "prefiltered" in methods:
        prefiltered, suns, lamps = prepared.prefiltered(sky)
        is_sunny = bool(suns)
    if isinstance(setup.background, Environment):
        background = prepared.panorama(setup.background, setup.background_blur)
    extra = _Prepared(pairs, pdf_scale, suns, is_sunny, opaque_pass_levels, lamps)
    frame = _frame(_without_images(setup), extra)
    bindings = [batch.bind(setup, frame.pixels_per_uv, opaque_pass_levels > 0) for batch in batches]
    lighting = EnvironmentTables(prefiltered, panorama, samples, background)
    return FlatScene(frame.settings, frame.constants, frame.outline, (*bindings,), lighting, mesh)
