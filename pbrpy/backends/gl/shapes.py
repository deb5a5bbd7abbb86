"""Pictures of a built-in shape on GL."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy._base import schema
from pbrpy._base.kernel import FlatScene, decode_named
from pbrpy.backends.gl.render_program import STACK_PARAMETERS
from pbrpy.backends.gl.runtime.drawing import new_queue
from pbrpy.backends.gl.runtime.queue import Queue
from pbrpy.backends.gl.runtime.storage import Image
from pbrpy.backends.gl.shading import TILE, Shading, within_loop_limit

# Outlines with repeated corners: one triangle over everything, and a square that stays inside it.
_WHOLE_TILE, _WHOLE_IMAGE = (
    np.array(corners, np.float32).repeat(schema.OUTLINE_SIDES // 4, 0)
    for corners in ([(-1, -1), (3, -1), (-1, 3), (-1, 3)], [(-1, -1), (1, -1), (1, 1), (-1, 1)])
)


def _draw_tile(
    queue: Queue, shading: Shading, outline: Any, backdrop: Any, tile: NDArray[Any], images: int
) -> None:
    """`backdrop` is the outline of the last pass."""
    triangles = images * (schema.OUTLINE_SIDES - 2)
    shading.uniforms["pbr_outline"] = outline
    if shading.passes:
        light = shading.inputs["pbr_earlier"] = Image(len(tile), tile.shape[1], 4)
        for pairs in shading.passes:
            shading.draw(queue, [light], triangles, pairs)
    shading.uniforms["pbr_outline"] = backdrop
    image = Image(len(tile), tile.shape[1], 4, tile.dtype.char)
    shading.draw(queue, [image], triangles, is_final=True)
    queue.read([image], [tile])


def _render(scene: FlatScene, out: NDArray[Any], user_pairs: int) -> None:
    (binding,) = scene.bindings
    height, width = out.shape[1:3]
    # Small images share a draw and a read-back, whose fixed cost is that of many pixels.
    unrelayed = binding.parameters[:, STACK_PARAMETERS:]
    can_share = width <= TILE and not binding.shader and (unrelayed == unrelayed[:1]).all()
    together = max(min(TILE // height, len(out)), 1) if can_share else 1
    shading = Shading(scene, binding, user_pairs, is_stack=together > 1)
    settings = decode_named(schema.SETTINGS, scene.settings)
    everything = _WHOLE_IMAGE if together > 1 else _WHOLE_TILE
    with new_queue() as queue:
        for first in range(0, len(out), together):
            shading.choose_materials(first, together, height)
            images = out[first : first + together]
            for top, left in product(range(0, height, TILE), range(0, width, TILE)):
                tile = images.reshape(-1, width, 4)[top : top + TILE, left : left + TILE]
                corner = shading.uniforms["pbr_tile_corner"] = left - width / 2, top - height / 2
                size = tile.shape[1], len(tile) // len(images)
                outline = (scene.outline - corner) / size * 2 - 1
                if together > 1 and np.abs(outline).max() > 1:  # It would reach the next image.
                    outline = everything
                backdrop = everything if settings["shadow"] or settings["background"] else outline
                _draw_tile(queue, shading, outline, backdrop, tile, len(images))


def render_shape(scene: FlatScene, out: NDArray[Any]) -> None:
    within_loop_limit(partial(_render, scene, out))
