"""What a model, scene, mesh, texture or environment looks like at the end of a cell."""

import base64
import html
import inspect
import math
from collections.abc import Iterable

import numpy as np

from pbrpy._base.pictured import Pictured
from pbrpy._base.pixels import Pixels
from pbrpy.environments import Environment
from pbrpy.images import encode_png, grid, to_display
from pbrpy.meshes.mesh import Mesh
from pbrpy.models.external import External
from pbrpy.models.material import Material
from pbrpy.models.model import Model
from pbrpy.models.stacks import pick, picked_values
from pbrpy.plot import brief
from pbrpy.rendering.options import SceneOptions
from pbrpy.rendering.render import preview
from pbrpy.scenes.lights import DirectionalLight
from pbrpy.scenes.scene import Scene
from pbrpy.textures.texture import Texture

# Nobody asked for these pictures, so they stay quick.
MAX_SHOWN = 32
MAX_STACK = 1 << 20
MAX_TEXELS = 1 << 26
MAX_TRIANGLES = 1 << 21

_SIZE, _STACK_SIZE = 224, 96
_MAX_CHARACTERS = 400
# For where integrating the studio, with many samples a pixel, would take seconds.
_LIGHTS = (DirectionalLight((-0.5, 0.6, 0.7), 2.6), DirectionalLight((0.9, -0.1, 0.3), 0.6))
_CELL = "text-align:left;padding:1px 8px;overflow-wrap:anywhere"


def _refuse_above(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise ValueError(f"{count:,} {what} are too many to draw unasked; use pbrpy.preview")


def _check_textures(models: Iterable[Model]) -> None:
    textures = {mapped.texture for model in models for mapped in model._maps}
    _refuse_above(MAX_TEXELS, sum(math.prod(texture.size) for texture in textures), "texels")


def _model_picture(model: Model) -> Pixels:
    count = math.prod(model.shape)
    _refuse_above(MAX_STACK, count, "models")
    _check_textures([model])
    is_slow = isinstance(model, External) or (count > 1 and not model._is_prefiltered)
    setting = SceneOptions(lights=_LIGHTS) if is_slow else SceneOptions()
    if not model.shape:
        return preview(model, **setting | SceneOptions(size=_SIZE))
    shown = np.arange(min(count, MAX_SHOWN))
    images = preview(pick(model, model.shape, shown), **setting | SceneOptions(size=_STACK_SIZE))
    varied = picked_values(model, model.shape, shown)
    captions = [", ".join(brief(np.asarray(x[at])) for x in varied.values()) for at in shown]
    columns = model.shape[-1] if 1 < model.shape[-1] <= 8 else 8
    return grid(images, columns=min(columns, count), captions=captions, title=", ".join(varied))


def _reduced(pixels: Pixels, side: int) -> Pixels:
    """Averages blocks of linear pixels, until the longer side is at most `side`."""
    step = math.ceil(max(pixels.shape[:2]) / side)
    for axis in (0, 1):
        starts = np.arange(0, pixels.shape[axis], step)
        widths = np.diff(starts, append=pixels.shape[axis]).astype(np.float32)
        pixels = np.add.reduceat(pixels, starts, axis) / widths.reshape(-1, *[1] * (2 - axis))
    return pixels


def _picture(subject: Pictured) -> Pixels:
    if isinstance(subject, Model):
        return _model_picture(subject)
    if isinstance(subject, Scene):
        _refuse_above(MAX_TRIANGLES, subject.triangle_count, "triangles")
        _check_textures(part.material for part in subject.parts)
        return preview(subject, size=_SIZE)
    if isinstance(subject, Mesh):
        _refuse_above(MAX_TRIANGLES, len(subject.triangles), "triangles")
        return preview(Material(0.5), shape=subject, size=_SIZE)
    if isinstance(subject, Texture):
        swatch = Material(subject)
        _check_textures([swatch])
        return preview(swatch, shape="plane", output="base_color", size=_SIZE)
    assert isinstance(subject, Environment)
    if subject._image is not None:
        header = subject._image.header
        _refuse_above(MAX_TEXELS, header.width * header.height, "texels")
    return to_display(_reduced(subject.pixels(), 2 * _SIZE) * subject.intensity)


def _text(value: object) -> str:
    """Escaped, and with no dollar sign that a notebook could take for mathematics."""
    text = str(value)
    text = text if len(text) <= _MAX_CHARACTERS else text[:_MAX_CHARACTERS] + "…"
    return html.escape(text).replace("$", "<span>$</span>")


def _value(name: str, value: object) -> str:
    if isinstance(value, np.ndarray) and value.size > 8:
        return f"array of shape {value.shape}"
    if isinstance(value, np.ndarray) and value.shape == (3,) and name.endswith("color"):
        swatch = f'<span style="color:#{to_display(value, tonemap=None).tobytes().hex()}">■</span>'
        return f"{swatch} {brief(value)}"
    if isinstance(value, np.ndarray):
        return brief(value) if value.size else "empty"
    if isinstance(value, str) and "\n" in value.strip():
        return f"{len(value.splitlines())} lines"
    return _text(f"{value:.4g}" if isinstance(value, float) else getattr(value, "__name__", value))


def _is_default(value: object, default: object) -> bool:
    if isinstance(value, np.ndarray):
        return isinstance(default, float | int) and bool((value == default).all())
    return value is default or (isinstance(value, float | str | tuple) and value == default)


def _parameters(model: Model) -> dict[str, object]:
    """The positional arguments, and the keywords that are not at their defaults."""
    declared = inspect.signature(type(model)).parameters.values()
    defaults = {p.name: p.default for p in declared if p.kind is p.KEYWORD_ONLY}
    given = model.parameters
    if isinstance(model, External):
        defaults |= {name: given[name] for name in ("uniforms", "colors") if name in given}
        given |= {name: getattr(model, name) for name in model._values}
    return {
        name: value
        for name, value in given.items()
        if name not in defaults or not _is_default(value, defaults[name])
    }


def _description(subject: Pictured) -> str:
    if not isinstance(subject, Model):
        return f"<code>{_text(repr(subject))}</code>"
    rows = "".join(
        f'<tr><td style="{_CELL}">{_text(name)}</td><td style="{_CELL}">{_value(name, x)}</td></tr>'
        for name, x in _parameters(subject).items()
    )
    stack = f" of shape {subject.shape}" if subject.shape else ""
    stack += f", the first {MAX_SHOWN} shown" * (MAX_SHOWN < math.prod(subject.shape) <= MAX_STACK)
    return f"<b>{_text(type(subject).__name__)}</b>{stack}<table>{rows}</table>"


def mime_bundle(subject: Pictured) -> dict[str, object]:
    """HTML, PNG and plain text. Where no picture can be drawn, the reason stands in its place."""
    bundle: dict[str, object] = {"text/plain": repr(subject)}
    try:
        bundle["image/png"] = data = base64.b64encode(encode_png(_picture(subject))).decode()
        picture = f'<img alt="preview" style="max-width:100%" src="data:image/png;base64,{data}">'
    except Exception as error:  # A user's function can raise anything.
        picture = f'<i style="white-space:pre-wrap">No preview: {_text(error)}</i>'
    bundle["text/html"] = (
        '<div style="display:flex;flex-wrap:wrap;gap:16px;align-items:center">'
        f"{picture}<div>{_description(subject)}</div></div>"
    )
    return bundle
