"""A render on GL, in tiles, and in passes over an environment's samples."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy import _core
from pbrpy._base import schema
from pbrpy._base.errors import LoopLimitError
from pbrpy._base.kernel import NO_TABLE, FlatScene, MaterialBinding, Rows, Window, decode_named
from pbrpy.backends.gl import visibility
from pbrpy.backends.gl.render_program import (
    MAX_UNIFORM_ROWS,
    RELAYED_PARAMETERS,
    ProgramKey,
    program,
    texture_field,
)
from pbrpy.backends.gl.runtime import drawing

MAX_WINDOW = 1024

# Pixels times lights or samples in one draw: short enough for Ctrl-C and a driver's watchdog.
_WORK_PER_DRAW = 1 << 23
_MOST_FRAGMENTS = 1 << 18
# llvmpipe ends a shader's loops after 65535 rounds in all.
_PAIRS_PER_PASS = 256
_LINKED_PAIRS_PER_PASS = 32
_SAMPLED = schema.MATERIAL_SETTINGS["environment"].index("sampled")

# Outlines with repeated corners: one triangle over everything, and a square that stays inside it.
_WHOLE_TILE, _WHOLE_IMAGE = (
    np.array(corners, np.float32).repeat(schema.OUTLINE_SIDES // 4, 0)
    for corners in ([(-1, -1), (3, -1), (-1, 3), (-1, 3)], [(-1, -1), (1, -1), (1, 1), (-1, 1)])
)


class _Renderer:
    """Draws the materials of one binding."""

    def __init__(self, scene: FlatScene, binding: MaterialBinding) -> None:
        self.scene, self.binding = scene, binding
        self.settings = decode_named(schema.SETTINGS, scene.settings)
        environment = decode_named(schema.MATERIAL_SETTINGS, binding.settings)["environment"]
        self.pairs = self.settings["pairs"] * (environment == _SAMPLED)
        self.pairs_per_pass = _LINKED_PAIRS_PER_PASS if binding.shader else _PAIRS_PER_PASS
        work = max(self.settings["lights"], 2 * min(self.pairs, self.pairs_per_pass), 8)
        self.pixels_per_draw = _WORK_PER_DRAW // work
        self.samplers = [texture.sampler for texture in binding.textures]
        self.key = ProgramKey(
            binding.kernel.model,
            binding.kernel.options,
            scene.settings,
            binding.settings,
            tuple(texture.settings for texture in binding.textures),
            len(binding.kernel.fields) + sum(map(len, [scene.constants, *self.samplers])),
            is_mesh=scene.mesh.vertices is not NO_TABLE,
            has_material_table=len(scene.mesh.materials) > 1 and len(binding.parameters) > 1,
        )
        self.images = 1
        self.uniforms: dict[str, Any] = {}
        scene_tables = scene.environment._asdict() | scene.mesh._asdict()
        self.tables = {
            "pbr_table_of_model": binding.kernel.table,
            **{f"pbr_{name}": table for name, table in scene_tables.items()},
            **{f"pbr_texture{texture_field(t.settings)}": t.table for t in binding.textures},
        }
        if self.key.has_material_table:
            self.tables["pbr_parameters"] = binding.parameters.reshape(-1, 4)

    def choose_materials(self, first: int, count: int = 1, height: int = 0) -> None:
        """Several lie one below the other in the next tile, each `height` pixels high."""
        parameters = self.binding.parameters[first : first + count]
        scene, lights = np.split(self.scene.constants, [schema.SCENE_ROWS])
        constants = np.concatenate([scene, parameters[0], *self.samplers, lights])
        constants.flags.writeable = False
        self.uniforms = self.binding.shader.uniforms(first) if self.binding.shader else {}
        (self.uniforms if len(constants) <= MAX_UNIFORM_ROWS else self.tables)[
            "pbr_constant_rows"
        ] = constants
        self.images = len(parameters)
        if self.key.is_stack:
            relayed = parameters[:, :RELAYED_PARAMETERS].reshape(-1, 4).copy()
            relayed.flags.writeable = False
            self.tables["pbr_stack_rows"] = relayed
            self.uniforms["pbr_stack"] = self.images, height

    def _draw(
        self, tile: NDArray[Any], outline: Any, streams: dict[str, Rows], *, sampling: bool
    ) -> None:
        key = self.key._replace(
            is_sampling_pass=sampling, has_earlier_pass="pbr_earlier" in streams
        )
        fragment, polygon = program(key)
        shader = self.binding.shader
        self.uniforms["pbr_outline"] = outline
        drawing.draw(
            (fragment, shader.text) if shader else fragment,
            [tile],
            triangles=polygon._replace(total=polygon.total * self.images),
            uniforms=self.uniforms,
            streams=streams,
            tables=self.tables,
        )

    def draw(self, tile: NDArray[Any], outline: Any, streams: dict[str, Rows]) -> None:
        everything = _WHOLE_IMAGE if self.key.is_stack else _WHOLE_TILE
        if self.key.is_stack and np.abs(outline).max() > 1:  # It would reach the next image.
            outline = everything
        earlier: dict[str, Rows] = {}
        first = 0
        while first < self.pairs:
            end = min(first + self.pairs_per_pass, self.pairs)
            self.uniforms["pbr_pairs"] = first, end
            light = np.empty(tile.shape, np.float32)
            try:
                self._draw(light, outline, streams, sampling=True)
            except LoopLimitError:
                if self.pairs_per_pass == 1:
                    raise
                self.pairs_per_pass //= 2
            else:
                earlier["pbr_earlier"] = light.reshape(-1, 4) + earlier.get("pbr_earlier", 0)
                first = end
        has_backdrop = self.settings["shadow"] or self.settings["background"]
        self._draw(tile, everything if has_backdrop else outline, streams | earlier, sampling=False)


def render_shape(scene: FlatScene, out: NDArray[Any]) -> None:
    (binding,) = scene.bindings
    height, width = out.shape[1:3]
    renderer = _Renderer(scene, binding)
    tile_width = min(width, MAX_WINDOW, renderer.pixels_per_draw // 64)
    tile_height = min(renderer.pixels_per_draw // tile_width, MAX_WINDOW)
    # Small images share a draw and a read-back, whose fixed cost is that of many pixels.
    unrelayed = binding.parameters[:, RELAYED_PARAMETERS:]
    can_share = width == tile_width and not binding.shader and (unrelayed == unrelayed[:1]).all()
    together = max(min(tile_height // height, len(out)), 1) if can_share else 1
    renderer.key = renderer.key._replace(is_stack=together > 1)
    for first in range(0, len(out), together):
        renderer.choose_materials(first, together, height)
        images = out[first : first + together].reshape(-1, width, 4)
        for top in range(0, height, tile_height):
            for left in range(0, width, tile_width):
                tile = images[top : top + tile_height, left : left + tile_width]
                size = tile.shape[1], len(tile) // renderer.images
                corner = renderer.uniforms["pbr_tile_corner"] = (left - width / 2, top - height / 2)
                renderer.draw(tile, (scene.outline - corner) / size * 2 - 1, {})


def _shade_fragments(scene: FlatScene, binding: int, fragments: Rows) -> None:
    """Overwrites a mesh's fragments with their linear colours."""
    renderer = _Renderer(scene, scene.bindings[binding])
    materials = scene.mesh.materials
    renderer.choose_materials(int(materials[0, 1]) if len(materials) == 1 else 0)
    step = min(renderer.pixels_per_draw, _MOST_FRAGMENTS)
    for start in range(0, len(fragments), step):
        piece = fragments[start : start + step]
        width = min(-(-len(piece) // 4), 128)
        colors = np.empty((-(-len(piece) // width), width, 4), np.float32)
        renderer.draw(colors, _WHOLE_TILE, {"pbr_fragments": piece})
        piece[:] = colors.reshape(-1, 4)[: len(piece)]


def render_mesh(scene: FlatScene, flags: bytes, window: Window, out: NDArray[Any]) -> None:
    antialias = decode_named(schema.SETTINGS, scene.settings)["antialias"]
    height, width = (side * (schema.SAMPLES_ACROSS if antialias else 1) for side in out.shape[:2])
    tables = scene.mesh
    layers = visibility.layers(
        tables.vertices, tables.triangles, flags, window.clip_matrix, width, height
    )
    if layers is not None:
        _core.render_mesh(scene, flags, window, out, layers, partial(_shade_fragments, scene))
        return
    # Half the window at a time has room for more layers.
    axis = int(width > height)
    parts = np.array_split(out, 2, axis)
    for start, part in zip((0, parts[0].shape[axis]), parts, strict=True):
        matrix = window.clip_matrix.copy()
        whole, size = out.shape[axis], part.shape[axis]
        matrix[1 - axis] = (
            whole * matrix[1 - axis] + (whole - size - 2 * start) * matrix[3]
        ) / size
        left, top = window.left + start * axis, window.top + start * (1 - axis)
        render_mesh(scene, flags, Window(matrix, left, top, window.pixel_size), part)
