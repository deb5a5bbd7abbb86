"""How deep a material's relief is in a final picture, how it is shaded, and what lights it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy.environments import Environment
from pbrpy.models.model import Model
from pbrpy.rendering.options import STUDIO
from pbrpy.rendering.textures import tangent_transform
from pbrpy.textures.prepare import prepare
from pbrpy.textures.texture import Texture

_RELIEF = Environment("relief")
_TILTS = {"normal", "height", "geometry_normal"}
_PALEST = 0.4  # albedo that it lights at full strength
_COMPARED_SIDE = 128
_GRID = (np.arange(64) + 0.5) / 64
# A normal map that was made from the height map holds this share of its slopes, after rounding.
_WHOLE = 0.9
# Scans' normal maps can be this much weaker than their relief. Beyond it the height map is more
# likely a fine grain, such as brushed steel's, that was stretched to fill its range.
_MOST_STEEPER = 3.5
_FLAT = 1e-3


def height_map(model: Model) -> Texture | None:
    """The map that moves its surface."""
    if model._is_external:  # A shader's uniforms may have any names.
        return None
    given = model._arguments
    texture: Texture | None = given.get("displacement") or given.get("height")
    return texture if texture and (texture.factor or texture.bias) else None


def has_relief(model: Model) -> bool:
    return height_map(model) is not None or any(x.field.name in _TILTS for x in model._maps)


def light_for(model: Model, render: Callable[..., NDArray[Any]]) -> Environment:
    """Dimmer for a pale material, whose relief would wash out. A metal needs a room to reflect."""

    def mean(name: str) -> float:
        value = model._arguments[name]
        if isinstance(value, Texture):
            image = render(model, shape="plane", size=16, output=name, backend="cpu")
            return float(image[..., :3].max(-1).sum() / image[..., 3].sum())
        return float(np.max(value, initial=0))

    if mean("metallic" if "metallic" in model._arguments else "base_metalness") > 0.5:
        return STUDIO
    return _RELIEF.replace(intensity=_PALEST / min(max(mean("base_color"), _PALEST), 2 * _PALEST))


def _slopes(texture: Texture, kind: str) -> NDArray[np.float64]:
    """On the surface, at a grid of points across the image."""
    levels = prepare(texture, kind, _COMPARED_SIDE)
    x, y = ((_GRID * side).astype(int) + 1 for side in (levels.width, levels.height))
    normals = levels.table[levels.count + 1 + (y[:, None] * (levels.width + 2) + x).ravel()]
    to_surface = np.array(list(tangent_transform(texture, kind).values()))[:, :2]
    slopes = normals[:, :2] / np.maximum(normals[:, 2:3], 0.1)
    return np.asarray(np.einsum("ij,nj->ni", to_surface, slopes))


def _scaled(height: Texture, scale: float) -> Texture:
    return height.replace(factor=np.multiply(height.factor, scale))


def split(model: Model) -> tuple[Model, Texture]:
    """The model that shades its displaced surface, and the map that moves it.

    The model's height map adds just the slopes that its normal map lacks, by least squares.
    """
    height, normal = height_map(model), model._arguments["normal"]
    assert height
    share = 0.0
    if (
        normal
        and normal.uv_set == height.uv_set
        and np.allclose(normal.uv_transform, height.uv_transform)
    ):
        held, slopes = _slopes(normal, "normal"), _slopes(height, "height")
        spread, steepness = held.std(0).mean(), slopes.std(0).mean()
        if model._arguments["displacement"] and _FLAT < spread < steepness / _MOST_STEEPER:
            scale = _MOST_STEEPER * spread / steepness
            height, slopes = _scaled(height, scale), slopes * scale
        share = max((held * slopes).sum() / max((slopes**2).sum(), 1e-30), 0.0)
    lacking = _scaled(height, 1 - share) if share < _WHOLE else None
    return model.replace(height=lacking, displacement=None), height
