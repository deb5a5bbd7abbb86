"""One item's work, which may run in a thread, in a process or on another machine."""

import hashlib
import os
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy._base import VERSION
from pbrpy._base.arguments import choice
from pbrpy._base.cache import passing
from pbrpy._base.errors import GLError
from pbrpy.backends import BACKENDS
from pbrpy.batch.blanks import blankness
from pbrpy.batch.fingerprints import Inputs
from pbrpy.batch.framing import Framing, check_framing
from pbrpy.batch.items import GLTF_SUBJECTS
from pbrpy.batch.manifest import digest
from pbrpy.batch.names import SUFFIXES
from pbrpy.batch.redact import redact
from pbrpy.environments import Environment
from pbrpy.gl import Device, set_device
from pbrpy.images import FORMATS, encode
from pbrpy.loading import Found
from pbrpy.meshes.mesh import as_mesh
from pbrpy.models.material import Material
from pbrpy.models.model import Model
from pbrpy.rendering.mesh_render import mesh_shape
from pbrpy.rendering.options import MAX_SIDE, check_options
from pbrpy.rendering.render import preview
from pbrpy.rendering.shapes import SHAPES, Shape
from pbrpy.scenes.scene import Scene

DARK_GREY = "#22252b"


class Settings(NamedTuple):
    """How every picture of a run is made. `keywords` are `preview`'s, and `search` `find`'s."""

    keywords: dict[str, Any]
    search: dict[str, Any]
    framing: Framing
    suffix: str
    device: int | str | None
    fingerprint: str
    run: bytes

    def summary(self) -> dict[str, object]:
        """For a reader of the manifest."""
        given = self.keywords | self.search | {"format": self.suffix, "device": self.device}
        given |= {
            name: getattr(self.framing, name) for name in ("azimuth", "elevation", "own_camera")
        }
        return {"pbrpy": VERSION} | {
            name: value if isinstance(value, str | int | float | None) else redact(repr(value))
            for name, value in given.items()
        }


class Picture(NamedTuple):
    data: bytes
    fingerprint: str
    notes: tuple[str, ...]
    unsupported: tuple[str, ...]
    blank: str | None


def make_settings(
    format: str,
    gltf: str,
    tonemap: str | None,
    backend: str,
    device: int | str | Device | None,
    normal_convention: str,
    angles: tuple[float | None, float | None],
    own_camera: bool,
    scene: dict[str, Any],
) -> Settings:
    """Check the options once, so that a mistake in them is not reported for every item."""
    suffix = choice("format", format.lower().lstrip("."), SUFFIXES)
    scenes = choice("gltf", gltf, GLTF_SUBJECTS) == "scene"
    choice("backend", backend, BACKENDS)
    if device is not None:
        if backend == "cpu":
            raise ValueError("a device is for the GL backend, and the backend is 'cpu'")
        backend, device = "gl", device.index if isinstance(device, Device) else device
    if scene.pop("turntable", None) is not None:
        raise ValueError("preview_many makes one picture of each material, so it has no turntable")
    scene.setdefault("quality", "auto")
    mesh, mesh_identity = _take_mesh(scene)
    setup = check_options(True, tonemap, **scene)
    # These two may have been given as an iterator and as a relative path.
    for name in "lights", "environment":
        if scene.get(name) is not None:
            scene[name] = getattr(setup, name)
    if FORMATS[f".{suffix}"] == "JPEG" and setup.background is None:
        scene["background"] = DARK_GREY
        setup = check_options(True, tonemap, **scene)
    framing = check_framing(*angles, own_camera, (setup.width, setup.height), setup.shadow)
    if framing.has_angles and setup.camera is not None:
        raise ValueError("give either a camera, or an azimuth and an elevation")
    panoramas = [e._identity for e in setup if isinstance(e, Environment)]
    # Of a set's several resolutions, this is enough where the shape is nearest.
    resolution = min(2 * max(setup.width, setup.height), MAX_SIDE)
    search = {"normal_convention": normal_convention, "resolution": resolution, "scenes": scenes}
    view = setup._asdict() | {"shape": mesh_identity or setup.shape.name}
    view["meters_lamps"] = "exposure" not in scene
    fingerprint = digest(VERSION, view, panoramas, search, framing, suffix, backend, device)
    keywords = {**scene, **mesh, "tonemap": tonemap, "backend": backend}
    return Settings(keywords, search, framing, suffix, device, fingerprint, os.urandom(8))


def _take_mesh(scene: dict[str, Any]) -> tuple[dict[str, Any], str | None]:
    """Take out a shape that is a mesh. Gives its keyword, read once, and a digest of it."""
    shape = scene.get("shape", "sphere")
    is_word = isinstance(shape, str) and not Path(shape).suffix
    if is_word and choice("shape", shape, [*SHAPES, "shader_ball"]) in SHAPES:
        return {}, None
    del scene["shape"]
    if is_word:
        return {"shape": shape}, shape
    mesh = as_mesh(shape)
    flat = mesh._flat(False)
    data = flat.vertices.tobytes() + flat.triangles.tobytes()
    return {"shape": mesh}, hashlib.sha256(data).hexdigest()


@lru_cache(maxsize=1)
def _choose_device(device: int | str | None, run: bytes) -> None:
    """Once in each process for each run, since it opens a new context."""
    if device is not None:
        set_device(device)


def check_renderer(settings: Settings) -> None:
    """Raise what every item would: a missing GL driver, say, or a damaged environment."""
    _choose_device(settings.device, settings.run)
    keywords: dict[str, Any] = settings.keywords | {"size": 1, "camera": None}
    preview(Material(), **keywords)


def _keywords_for(subject: Model | Scene, settings: Settings) -> dict[str, Any]:
    keywords, framing = dict(settings.keywords), settings.framing
    if isinstance(subject, Scene):
        keywords.pop("shape", None)
        keywords["camera"] = keywords.get("camera") or framing.of_scene(subject)
    elif framing.has_angles:
        keywords["camera"] = framing.of_shape(_shape_in(keywords))
    return keywords


def _shape_in(keywords: dict[str, Any]) -> Shape:
    given = keywords.get("shape", "sphere")
    return SHAPES.get(given) or mesh_shape(as_mesh(given)._flat(False))


def _coverage(
    subject: Model | Scene, keywords: dict[str, Any], framing: Framing, pixels: NDArray[np.uint8]
) -> NDArray[np.uint8]:
    if keywords.get("background") is not None or framing.shadow:
        kept = {name: keywords[name] for name in ("size", "shape", "backend") if name in keywords}
        camera = keywords.get("camera") or framing.of_shape(_shape_in(keywords))
        pixels = preview(subject, lights=[], camera=camera, **kept)
    return pixels[..., 3]


def draw(found: Found, inputs: Inputs, settings: Settings) -> Picture | str:
    """The picture's file, or why there is none. It writes nothing, so it can be run again."""
    _choose_device(settings.device, settings.run)
    try:
        with passing():
            subject: Model | Scene
            if found.scene:
                (subject, unsupported), notes = found.scene(), found.notes
            else:
                subject, notes, unsupported = found.read()
            keywords = _keywords_for(subject, settings)
            pixels = preview(subject, progress=False, **keywords)
            blank = None
            if keywords.get("output") is None:
                blank = blankness(
                    pixels, partial(_coverage, subject, keywords, settings.framing, pixels)
                )
        data = encode(FORMATS[f".{settings.suffix}"], pixels)
        return Picture(data, inputs.fingerprint(), notes, unsupported, blank)
    except Exception as error:  # Whatever one file provokes, the others go on.
        return cause_of(error)


def cause_of(error: BaseException) -> str:
    is_explained = isinstance(error, ValueError | OSError | GLError) and str(error)
    return str(error) if is_explained else f"{type(error).__name__}: {error}"
