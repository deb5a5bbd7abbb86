"""Bakes the inputs that no constant or single image can stand for into textures."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pbrpy._base import isolation
from pbrpy._base.arguments import FloatArray
from pbrpy._base.colors import decode_srgb
from pbrpy._base.errors import GLError
from pbrpy._base.pixels import Pixels
from pbrpy.backends.gl.runtime.texture import FilteredTexture
from pbrpy.loading import maps, udim
from pbrpy.loading.materialx.generator import generate
from pbrpy.loading.materialx.program import NO_IMAGE, Program
from pbrpy.loading.materialx.values import Image, Pattern, UnsupportedError
from pbrpy.textures.prepare import is_srgb
from pbrpy.textures.solid import Points, grid, solid_texture, sphere_points
from pbrpy.textures.texture import Texture

DEFAULT_SIDES = 1024, 2048
MAX_SIDE = 4096

# From a graph's (H, W, 4) results to a parameter's texels.
Finish = Callable[[FloatArray], FloatArray]


class Recipe(NamedTuple):
    """A document, the name path of its shader, and its images by those of their inputs."""

    xml: str
    shader: str
    images: dict[str, Image]
    resolution: int | None


@dataclass(frozen=True, eq=False)
class _Graph:
    """A program with its images: for each sampler, those of its UDIM tiles or of tile 0."""

    program: Program
    images: dict[str, dict[int, Texture]]
    spaces: dict[str, maps.ColorSpace | None]
    side: int

    def evaluate(self, points: Points, tile: int = 0) -> FloatArray:
        samplers = {}
        for name, tiles in self.images.items():
            image = tiles.get(tile) or (tiles.get(0) if tile else next(iter(tiles.values()), None))
            samplers[name] = _sampler(image, self.spaces[name], self.side) if image else NO_IMAGE
        return self.program(points, samplers)

    def bake(self, finish: Finish, points: Points) -> Pixels:
        return _compact(finish(self.evaluate(points)))


class Baker:
    def __init__(
        self, recipe: Recipe, patterns: Iterable[Pattern], files: Mapping[Path, Texture]
    ) -> None:
        self._recipe, self._files = recipe, files
        self._last: tuple[str, dict[int, FloatArray]] = "", {}
        self.notes: list[str] = []
        self.unsupported: list[str] = []
        names = sorted({pattern.input for pattern in patterns})
        arguments = recipe.xml, recipe.shader, names, list(recipe.images)
        self._generated = isolation.call("MaterialX's generator", generate, *arguments)

    def bake(self, pattern: Pattern, finish: Finish) -> Texture | FloatArray:
        """A texture, or the numbers if they are the same everywhere."""
        graph = self._graph(pattern)
        program = graph.program
        key = f"{program.text}{graph.images}"  # A colour often feeds several inputs.
        if self._last[0] != key:
            try:
                self._last = key, self._evaluate(graph, pattern.input)
            except GLError as error:  # Without GL, the rest of the material still loads.
                raise UnsupportedError(_summary(error)) from None
        tiles = {tile: finish(results) for tile, results in self._last[1].items()}
        first = next(iter(tiles.values()))
        if not program.is_solid and all((x == first[0, 0]).all() for x in tiles.values()):
            return np.array(first[0, 0], np.float64)
        if program.is_solid:
            self.notes.append(f"{pattern.input} is a pattern over position, baked for each shape")
            return solid_texture(_compact(first), partial(graph.bake, finish))
        self.notes.append(f"{pattern.input} is baked at {len(first)} pixels a side")
        options = {"color_space": "linear", "uv_set": min(program.uv_sets, default=0)}
        images = {tile: Texture(_compact(x), **options) for tile, x in tiles.items()}  # type: ignore[arg-type]
        return images[0] if 0 in images else udim.joined(images, self.notes)

    def _graph(self, pattern: Pattern) -> _Graph:
        generated = self._generated[pattern.input]
        if isinstance(generated, str):
            raise UnsupportedError(generated)
        images: dict[str, dict[int, Texture]] = {}
        spaces = {}
        for name, port in generated.samplers.items():
            image = self._recipe.images.get(port)
            images[name] = image.open(self._files) if image else {}
            spaces[name] = image.color_space if image else None
        largest = max((max(x.size) for tiles in images.values() for x in tiles.values()), default=0)
        side = self._recipe.resolution or min(max(largest, DEFAULT_SIDES[0]), DEFAULT_SIDES[1])
        program = Program(generated.source, pattern.is_direction)
        for is_lost, what in (
            (program.reads_view, "the view's direction, taken as the normal"),
            (program.reads_colors, "vertex colours, taken as white"),
            (len(program.uv_sets) > 1, "several sets of UVs, taken as the first"),
        ):
            self.unsupported += [f"{pattern.input}: {what}"] * is_lost
        return _Graph(program, images, spaces, min(side + side % 2, MAX_SIDE))

    def _evaluate(self, graph: _Graph, name: str) -> dict[int, FloatArray]:
        tiles = sorted({tile for images in graph.images.values() for tile in images} - {0})
        if graph.program.is_solid:
            self.unsupported += [f"{name}: UDIM tiles in a pattern over position"] * len(tiles[1:2])
            return {0: graph.evaluate(sphere_points(graph.side))}
        side = 2 if graph.program.is_constant else graph.side
        while side % 4 == 0 and len(tiles) * side**2 > MAX_SIDE**2:
            side //= 2
        results = {}
        for tile in tiles or [0]:
            column, row = udim.place(tile) if tile else (0, 0)
            uvs = grid(side, side) + np.array([column, -row], np.float32)
            positions = np.stack([uvs[..., 0], -uvs[..., 1], np.zeros_like(uvs[..., 0])], -1)
            normals = np.broadcast_to(np.array([0, 0, 1], np.float32), positions.shape)
            results[tile] = graph.evaluate(Points(positions, normals, uvs), tile)
        return results


def _summary(error: GLError) -> str:
    first, *log = str(error).splitlines()
    return " ".join([first, *[line for line in log if "error" in line][:1]])


def _sampler(image: Texture, space: maps.ColorSpace | None, side: int) -> FilteredTexture:
    """Linear texels, with MaterialX's v running up them."""
    halvings = (min(image.size) // side or 1).bit_length() - 1
    has_alpha, decodes = image.has_alpha, is_srgb(image, "color")
    image = Texture(maps.reduced(image, halvings))
    texels = maps.rgba(maps.to_rec709(image, space) if space else image, as_stored=True)
    if decodes:
        texels[..., :3] = decode_srgb(texels[..., :3])
    if not has_alpha:
        texels[..., 3] = 1
    level = np.ascontiguousarray(np.nan_to_num(texels[None, ::-1], copy=False))
    return FilteredTexture("sampler2D", (level,), ("repeat", "repeat"), generates_mipmaps=True)


def _compact(texels: FloatArray) -> Pixels:
    if texels.min() < 0 or texels.max() > 1:
        return texels.astype(np.float32)
    return (texels * 65535 + 0.5).astype(np.uint16)
