"""Pictures of a mesh on GL. Nothing leaves the device but the finished pixels.

Each layer finds the triangle at each sample, and notes which bindings each block of pixels needs.
Then each binding splits its samples in those blocks into fragments, and adds their colours.
"""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy._base import schema
from pbrpy._base.kernel import MeshFrame, Rows, Window, decode_named
from pbrpy._base.levels import level_header
from pbrpy.backends.gl import visibility
from pbrpy.backends.gl.atlas import with_atlases
from pbrpy.backends.gl.render_program import BLOCK, plain_shader, resolve_shader
from pbrpy.backends.gl.runtime.drawing import limits, new_queue
from pbrpy.backends.gl.runtime.queue import Queue
from pbrpy.backends.gl.runtime.storage import Buffer, Image, Resource
from pbrpy.backends.gl.shading import TILE, Shading, within_loop_limit

_HIDDEN = [f"pbr_hidden{row}" for row in range(schema.SAMPLES_ACROSS)]
_BOX_CORNERS = np.array(list(product((0, 1), repeat=3)))


Area = tuple[int, int, int, int]  # x, y, width and height


def _areas(bounds: Rows, matrix: NDArray[Any], width: int, height: int) -> tuple[list[Area], Area]:
    """The pixels that each box may touch, from the start of a block, and those that any may."""
    corners = bounds.reshape(-1, 2, 4)[:, _BOX_CORNERS, (0, 1, 2)]
    clip = corners @ matrix[:, :3].T + matrix[:, 3]
    size = np.array([width, height])
    is_ahead = (clip[..., 3] > 1e-6).all(1, keepdims=True)
    screen = (clip[..., :2] / np.maximum(clip[..., 3:], 1e-6) + 1) * size / 2
    low = np.where(is_ahead, np.clip(screen.min(1) - 1, 0, size), 0).astype(int) & -BLOCK
    high = np.where(is_ahead, np.clip(screen.max(1) + 2, 0, size), size).astype(int)
    low, high = np.vstack([low, low.min(0)]), np.vstack([high, high.max(0)])
    *areas, union = map(tuple, np.hstack([low, high - low]).tolist())
    return areas, union


def _blocks(area: Area, parts: int = 1) -> Area:
    """In whole blocks, each of which counts as so many `parts` on a side."""
    x, y, width, height = (-(-pixels // BLOCK) * parts for pixels in area)
    return x, y, width, height


class _Renderer:
    """Draws the windows of one frame."""

    def __init__(self, queue: Queue, frame: MeshFrame, user_pairs: int) -> None:
        self._queue = queue
        if frame.opaque_pass:
            frame = frame.with_tables(
                opaque_pass=_Renderer(queue, frame.opaque_pass, user_pairs).mip_chain()
            )
        frame, self._joined = with_atlases(frame, limits().max_texels)
        self._frame, scene = frame, frame.scene
        settings = decode_named(schema.SETTINGS, scene.settings)
        self._across = schema.SAMPLES_ACROSS if settings["antialias"] else 1
        self._is_layered = visibility.has_layers(frame.flags)
        is_drawn = np.frombuffer(frame.flags, np.uint8) > 0
        self._shadings: dict[int, Shading] = {}
        for index in set(scene.mesh.materials[is_drawn, 0].astype(int).tolist()):
            binding = scene.bindings[index]
            shading = self._shadings[index] = Shading(
                scene,
                binding,
                user_pairs,
                is_mesh=True,
                is_layered=self._is_layered,
                has_bindings=len(scene.bindings) > 1,
                has_material_table=len(frame.flags) > 1 and len(binding.parameters) > 1,
                has_atlas=self._joined[index] > 1,
            )
            shading.inputs["pbr_parameters"] = binding.parameters
        # Then shading can write the finished pixels.
        self._is_one_pass = len(scene.bindings) == 1 and not (
            self._is_layered or settings["pairs"] or settings["shadow"] or settings["background"]
        )
        self.choose_image(0)

    def choose_image(self, index: int) -> None:
        for binding, shading in self._shadings.items():
            shading.choose_materials(index)
            shading.uniforms["pbr_binding"] = binding
            textures, joined = self._frame.scene.bindings[binding].textures, self._joined[binding]
            shading.uniforms["pbr_atlas_steps"] = [len(t.table) // joined for t in textures]

    def _layers(
        self, window: Window, width: int, height: int, area: Area
    ) -> Iterator[dict[str, Resource]]:
        """Each layer's samples, and the bindings in each block of `area`."""
        queue, mesh, across = self._queue, self._frame.scene.mesh, self._across
        has_bindings = len(self._frame.scene.bindings) > 1
        for visible in visibility.layers(
            *(queue, mesh.vertices, mesh.triangles, self._frame.flags, window.clip_matrix),
            *(width * across, height * across, mesh.materials if has_bindings else None),
            multiple=BLOCK * across,
        ):
            samples = queue.as_table(visible, 4)
            blocks = Image(*_blocks((0, 0, height, width), 2)[2:], 1, "i")
            queue.draw(
                plain_shader("blocks.frag", across=across, has_bindings=has_bindings),
                [blocks],
                cost=BLOCK * across / 4,
                area=_blocks(area, 2),
                uniforms={"pbr_columns": blocks.width},
                inputs={"pbr_visible": samples},
                clears=False,
            )
            samples.channels = across
            yield {"pbr_visible": samples, "pbr_blocks": blocks}

    def _shade(self, window: Window, target: Image, *, is_final: bool) -> None:
        queue, height, width = self._queue, target.height, target.width
        areas, everything = _areas(self._frame.scene.mesh.bounds, window.clip_matrix, width, height)
        hidden = [Image(height, width, 4) for _ in _HIDDEN * self._is_layered]
        if min(everything[2:]) == 0:
            return queue.clear([target])
        if hidden:
            queue.clear(hidden)
        viewport = 0, 0, width + -width % BLOCK, height + -height % BLOCK + BLOCK
        for layer in self._layers(window, width, height, everything):
            if hidden:
                layer |= dict(zip(_HIDDEN, hidden, strict=True))
                hidden = [Image(height, width, 4) for _ in _HIDDEN]
                queue.draw(plain_shader("copy_hidden.frag"), hidden, inputs=layer, clears=False)
            for binding, shading in self._shadings.items():
                x, y, columns, rows = _blocks(area := areas[binding])
                if columns * rows == 0:
                    continue
                shading.uniforms.update(
                    pbr_tile_corner=(window.left, window.top),
                    pbr_pixel_size=window.pixel_size * window.clip_matrix[3],
                    pbr_block_range=(x, y, columns),
                )
                draw = partial(shading.draw, queue, inputs=layer, viewport=viewport, area=area)
                for pairs in shading.passes:
                    draw([target], columns * rows, pairs)
                draw([target, *hidden], columns * rows, is_final=is_final)
        return None if target.is_written else queue.clear([target])

    def draw(self, window: Window, target: Image, part: Area) -> None:
        """Into that x, y, width and height of the target."""
        if self._is_one_pass and part == (0, 0, target.width, target.height):
            return self._shade(window, target, is_final=True)
        scene, light = self._frame.scene, Image(part[3], part[2], 4)
        self._shade(window, light, is_final=False)
        uniforms: dict[str, Any] = {
            "pbr_constant_rows": scene.constants[: schema.SCENE_ROWS],
            "pbr_tile_corner": (window.left, window.top),
            "pbr_origin": part[:2],
        }
        self._queue.draw(
            resolve_shader(scene.settings),
            [target],
            viewport=part,
            uniforms=uniforms,
            inputs={"pbr_earlier": light, "pbr_background": scene.environment.background},
            clears=False,
        )
        return None

    def mip_chain(self) -> Buffer:
        """The frame as the table that `mips.mipmap` would make of it."""
        queue, height, width = self._queue, self._frame.height, self._frame.width
        source = Image(height, width, 4)
        for (rows, columns), window in self._frame.windows(TILE):
            size = columns.stop - columns.start, rows.stop - rows.start
            self.draw(window, source, (columns.start, rows.start, *size))
        count = max(height, width).bit_length()
        shapes = [(max(height >> k, 1), max(width >> k, 1)) for k in range(count)]
        header, total = level_header(shapes)
        table, offset = Buffer(16 * total), 0
        levels = [Image(1, len(header), 4)]
        queue.draw(plain_shader("copy_rows.frag"), levels, inputs={"pbr_rows": header})
        for k, shape in enumerate(shapes):
            levels.append(Image(shape[0] + 2, shape[1] + 2, 4))
            uniforms, inputs = {"pbr_halves": k > 0}, {"pbr_source": levels[-2] if k else source}
            queue.draw(
                plain_shader("mip_level.frag"), levels[-1:], uniforms=uniforms, inputs=inputs
            )
        for level in levels:
            queue.copy(level, table, offset)
            offset += level.nbytes
        return table


def _render(frame: MeshFrame, out: NDArray[Any], user_pairs: int) -> None:
    with new_queue() as queue:
        renderer = _Renderer(queue, frame, user_pairs)
        for index, picture in enumerate(out):
            if index > 0:
                renderer.choose_image(index)
            for part, window in frame.windows(TILE):
                tile = picture[part]
                image = Image(len(tile), tile.shape[1], 4, tile.dtype.char)
                renderer.draw(window, image, (0, 0, image.width, image.height))
                queue.read([image], [tile])


def render_mesh(frame: MeshFrame, out: NDArray[Any]) -> None:
    if len(out):
        within_loop_limit(partial(_render, frame, out))
