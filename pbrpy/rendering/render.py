"""`render` and `preview`."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import choice, described, flag
from pbrpy._base.errors import CompileError, DeviceLimitError
from pbrpy.backends import Backend
from pbrpy.images import to_display
from pbrpy.meshes.mesh import Mesh, as_mesh
from pbrpy.models.model import Model, choose_backend
from pbrpy.rendering import relief
from pbrpy.rendering.auto import prefers_gl
from pbrpy.rendering.displacing import displaced_mesh, displaced_scene
from pbrpy.rendering.materials import Batch
from pbrpy.rendering.mesh_render import MeshRenderer
from pbrpy.rendering.metering import lamp_exposure
from pbrpy.rendering.options import (
    QUALITIES,
    STUDIO,
    SceneOptions,
    Setup,
    check_options,
    turntable_angles,
)
from pbrpy.rendering.path_tracer import PathTracer, most_paths
from pbrpy.rendering.progress import progress_bar
from pbrpy.rendering.scene import flatten_scene
from pbrpy.rendering.shapes import SHAPES, framing_camera
from pbrpy.rendering.tessellation import tessellated
from pbrpy.scenes.scene import Scene, tangent_set
from pbrpy.scenes.solids import baked_for, is_solid
from pbrpy.textures.texture import Texture

MAX_STACK_IMAGES = 1 << 16
MAX_STACK_BYTES = 4 << 30


def _allocate(stack: tuple[int, ...], setup: Setup) -> NDArray[Any]:
    dtype = np.dtype(np.uint8 if setup.display else np.float32)
    images = math.prod(stack)
    size = images * setup.height * setup.width * 4 * dtype.itemsize
    if images > MAX_STACK_IMAGES or (images > 1 and size > MAX_STACK_BYTES):
        raise ValueError(
            f"parameters of shape {stack} ask for a stack of {images:,} images "
            f"({size / 2**30:,.1f} GiB), and the limit is {MAX_STACK_IMAGES:,} images or "
            f"{MAX_STACK_BYTES >> 30} GiB. Render it in parts; or, if an array is meant to vary "
            "across the surface, make it a Texture."
        )
    return np.empty((*stack, setup.height, setup.width, 4), dtype)


def _draw_shape(model: Model, backend: str, setup: Setup, out: NDArray[Any]) -> None:
    scene = flatten_scene(setup, [Batch(model, model._parameter_rows)])
    choose_backend([model], backend).render_shape(scene, out)


def _mesh_for(shape: object) -> Mesh:
    # A word that is no file is more likely a misspelt shape.
    if isinstance(shape, str) and not Path(shape).suffix:
        choice("shape", shape, [*SHAPES, "shader_ball"])
    return as_mesh(shape)


def _view_in(options: dict[str, Any]) -> Setup:
    """Of the framing alone, since checking the lights would use up an iterator."""
    given = {name: options[name] for name in ("size", "camera", "shadow") if name in options}
    return check_options(False, None, **given)


def _use_mesh_of(shape: str, options: dict[str, Any], *, rotates: bool) -> None:
    setup = _view_in(options)
    options["shape"] = tessellated(shape)
    options["camera"] = options.get("camera") or framing_camera(
        SHAPES[shape], setup.width, setup.height, shadow=setup.shadow, rotates=rotates
    )


def _on_first_uvs(model: Model) -> Model:
    """A shape has one set of UVs for all its textures."""
    maps = {name: x for name, x in model._arguments.items() if isinstance(x, Texture) and x.uv_set}
    return model.replace(**{name: texture.replace(uv_set=0) for name, texture in maps.items()})


def _with_own_setting(scene: Scene, options: dict[str, Any]) -> None:
    if "shape" in options:
        raise ValueError("a Scene brings its own geometry, so it takes no shape=")
    if options.get("camera") is None and scene.cameras:
        options["camera"] = scene.cameras[0]
    if options.get("lights") is None and options.get("environment") is None:
        options.update(lights=scene.lights, environment=STUDIO)


def _at_quality(subject: Model | Scene, options: dict[str, Any], *, rotates: bool) -> Model | Scene:
    """Settles "auto". For a final picture, gives what to trace, and its shape and light."""
    shape = options.get("shape", "sphere")
    on_mesh = not (isinstance(shape, str) and shape in SHAPES)
    if choice("quality", options["quality"], QUALITIES) == "auto":
        if not (
            on_mesh
            or isinstance(subject, Scene)
            or subject._has_interior
            or relief.height_map(subject)
        ):
            options.update(quality="fast", denoise=None)
            return subject
        options["quality"] = "final"
    if isinstance(subject, Scene):
        return displaced_scene(subject, _view_in(options))
    subject = subject.detach()
    if relief.has_relief(subject) and all(
        options.get(x) is None for x in ("lights", "environment")
    ):
        options["environment"] = relief.light_for(subject, render)
    if relief.height_map(subject):
        if not on_mesh:
            _use_mesh_of(shape, options, rotates=rotates)
            subject = _on_first_uvs(subject)
        mesh = _mesh_for(options["shape"])
        options["shape"], subject = displaced_mesh(mesh, subject, _view_in(options))
    return subject


def _draw_frames(
    draw: Callable[[Setup, NDArray[Any]], None],
    stack: tuple[int, ...],
    setup: Setup,
    angles: list[float] | None,
) -> NDArray[Any]:
    if angles is None:
        out = _allocate(stack, setup)
        draw(setup, out.reshape(-1, *out.shape[-3:]))
        return out
    out = _allocate((*stack, len(angles)), setup)
    for index, angle in enumerate(angles):
        out[..., index, :, :, :] = _draw_frames(
            draw, stack, setup._replace(turntable_angle=angle), None
        )
    return out


def _draw(
    subject: Model | Scene,
    display: bool,
    tonemap: str | None,
    backend: str,
    progress: bool,
    options: dict[str, Any],
) -> NDArray[Any]:
    turntable = options.pop("turntable", None)
    if isinstance(subject, Scene):
        _with_own_setting(subject, options)
    if options.get("quality", "fast") != "fast" and isinstance(subject, Model | Scene):
        subject = _at_quality(subject, options, rotates=turntable is not None)
    shape = options.get("shape", "sphere")
    flat = None
    if isinstance(subject, Scene):
        flat = subject._flat
        models = [group.material for group in flat.groups if group.material]
    elif isinstance(subject, Model):
        subject = subject.detach()
        if isinstance(shape, str) and shape in SHAPES and shape != "sphere" and is_solid(subject):
            _use_mesh_of(shape, options, rotates=turntable is not None)
        shape = options.get("shape", shape)
        if not (isinstance(shape, str) and shape in SHAPES):
            mesh, subject = baked_for(_mesh_for(options.pop("shape")), subject)
            uv_set = tangent_set(subject)
            flat = mesh._for(subject)._flat(uv_set is not None, uv_set or 0)
        models = [subject]
    else:
        hint = ": pass a mesh as shape=" if isinstance(subject, Mesh) else ""
        raise TypeError(f"model must be a pbrpy model or a Scene, not {described(subject)}{hint}")
    setup = check_options(display, tonemap, **options)
    angles = None if turntable is None else turntable_angles(turntable)
    stack = getattr(subject, "shape", ())
    images = math.prod(stack) * (1 if angles is None else len(angles))
    model = subject if isinstance(subject, Model) else None

    def draw_on(backend: str) -> NDArray[Any]:
        draw: Callable[[Setup, NDArray[Any]], None]
        if setup.bounces is not None:
            paths = images * setup.width * setup.height * most_paths(setup)
            with progress_bar(paths, shown=progress) as report:
                tracer = PathTracer(flat or shape, model, backend, report)
                return _draw_frames(tracer.draw, stack, setup, angles)
        if flat is None:
            draw = partial(_draw_shape, models[0], backend)
        else:
            draw = MeshRenderer(flat, model, backend).draw
        return _draw_frames(draw, stack, setup, angles)

    if backend == "auto" and prefers_gl(models, flat, setup, images):
        # These shaders are valid, so a driver rejects one only for its limits, as on samplers.
        with suppress(DeviceLimitError, CompileError):
            return draw_on("gl")
    return draw_on(backend)


def render(
    model: Model | Scene,
    *,
    backend: Backend = "auto",
    progress: bool = True,
    **scene: Unpack[SceneOptions],
) -> NDArray[np.float32]:
    """A linear, premultiplied float32 image of shape `(*model.shape, height, width, 4)`.

    `model` may be a `Scene`, which by default adds its own lights to the studio and is seen through
    its first camera.

    backend: "cpu", "gl", or "auto" for GL where a GPU would finish a large job sooner.
    size: a number (512) or (width, height).
    shape: "sphere", "plane", "cube", "cylinder" or "torus", at the origin and within [-1, 1];
        or "shader_ball", a `Mesh`, a mesh's file or a trimesh object.
    camera: a `Camera`; by default one that frames the shape.
    lights, environment: a list of lights, and an `Environment` or what makes one. With neither,
        the built-in studio lights the shape.
    quality: "fast" is direct light. "final" traces paths, moves surfaces by their height maps, and
        samples each pixel until no noise shows, or up to `samples`. "auto" is final only for
        meshes, solids, subsurface scattering and height maps.
    denoise: whether a final picture goes through Open Image Denoise; by default, if installed.
    samples: integrates the environment with this many samples a pixel: the reference. With
        `bounces`, the number of paths for each pixel (256).
    bounces: traces paths, so that surfaces shadow, reflect and refract each other. It is how often
        light may scatter on its way to the surface that is seen: 0 is direct light with shadows.
    seed: chooses the paths' random numbers.
    progress: False hides the bar that appears when tracing takes more than a few seconds.
    ambient: a colour that lights the base colour evenly.
    background: None for transparent, a colour, "environment", or an `Environment`.
    background_blur: from 0 to 1, as a roughness.
    shadow: a soft shadow on the ground under the shape.
    turntable: a number of frames, or their angles in degrees. It adds an axis before the height.
    antialias: False samples each pixel at its centre.
    exposure: in stops.
    output: "normal", "depth", "uv", "diffuse", "specular", "D", "G", "F" or a parameter's name,
        in place of the picture.
    """
    return _draw(model, False, None, backend, flag("progress", progress), dict(scene))


def _data_to_show(data: NDArray[np.float32], output: str) -> NDArray[np.uint8]:
    """Geometry is scaled to [0, 1] and stored with no curve. The rest is clipped, and in sRGB."""
    if output not in ("normal", "depth", "uv"):
        return to_display(data, tonemap=None)
    planes = np.moveaxis(data, -1, 0).copy()
    value, alpha = planes[:3], planes[3]
    covered = alpha > 0
    value /= np.where(covered, alpha, 1)
    if output == "normal":
        value += 1
        value /= 2
    elif output == "uv":
        value -= np.floor(value)
    elif covered.any():
        depths = value[0][covered]
        value -= depths.min()
        value /= -max(np.ptp(depths), 1e-3 * depths.max(), 1e-30)
        value += 1
    value *= covered
    planes = 255 * planes.clip(0, 1, out=planes) + 0.5
    return np.stack(list(planes.astype(np.uint8)), -1)


def preview(
    model: Model | Scene,
    *,
    tonemap: str | None = "neutral",
    backend: Backend = "auto",
    progress: bool = True,
    **scene: Unpack[SceneOptions],
) -> NDArray[np.uint8]:
    """What `render` gives, ready to show: 8-bit sRGB with straight alpha. Takes its keywords.

    tonemap: "neutral" (Khronos PBR Neutral), "aces", "agx", "reinhard", or None to clip.
    exposure: by default 0, or for a lamp that would be plain white, low enough to show its colour.
    """
    output = scene.get("output")
    if output not in (None, "diffuse", "specular", "D"):
        return _data_to_show(render(model, backend=backend, **scene), str(output))
    if output is None and "exposure" not in scene and isinstance(model, Model):
        scene["exposure"] = lamp_exposure(model.detach(), render)
    return _draw(model, True, tonemap, backend, flag("progress", progress), dict(scene))
