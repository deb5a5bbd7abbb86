"""A scene's table of materials: which of them can be drawn together, and what each binds."""

import math
import weakref
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pbrpy._base import schema
from pbrpy._base.kernel import NO_TABLE, BoundTexture, MaterialBinding, Rows, decode_named, encode
from pbrpy.meshes.flat import FlatGeometry
from pbrpy.models.model import Model
from pbrpy.rendering.options import Setup
from pbrpy.rendering.outputs import aov_field, is_light
from pbrpy.rendering.textures import bind_texture

# Smaller textures are cheap enough to prepare whole.
_LARGE_TEXTURE = 1024
# The options that grooves switch on.
_ANISOTROPIC = {"anisotropy": 1, "uses_tangent": 1}


class Batch(NamedTuple):
    """Materials that differ from `model` only in the values of their parameters."""

    model: Model
    parameters: Rows
    on_mesh: bool = False
    vertex_colors: str = "none"
    is_scaled: bool = False
    tile_length: float = 1.0  # of one unit of UV, as a multiple of the shape's
    # The last frame's textures, by its pixels per UV. Their tables belong to the textures' cache.
    recent: dict[float, list[tuple[bytes, Rows, weakref.ref[Rows]]]] | None = None

    def _textures(self, pixels_per_uv: float) -> tuple[BoundTexture, ...]:
        known = (self.recent or {}).get(pixels_per_uv, ())
        bound = [BoundTexture(a, b, table) for a, b, ref in known if (table := ref()) is not None]
        if not known or len(bound) < len(known):
            needed = pixels_per_uv * self.tile_length
            fields = self.model._kernel.fields
            bound = [
                texture
                for mapped in self.model._maps
                for texture in bind_texture(mapped, fields, needed, on_mesh=self.on_mesh)
            ]
            if self.recent is not None:
                self.recent.clear()
                self.recent[pixels_per_uv] = [(a, b, weakref.ref(table)) for a, b, table in bound]
        return tuple(bound)

    def environment(self, setup: Setup) -> str:
        """How the environment lights them, unless they are traced."""
        if setup.environment is None or not is_light(setup.output) or setup.bounces is not None:
            return "none"
        return "prefiltered" if setup.samples is None and self.model._is_prefiltered else "sampled"

    def bind(self, setup: Setup, pixels_per_uv: float, has_opaque_pass: bool) -> MaterialBinding:
        model, maps = self.model, self.model._maps
        textures = self._textures(pixels_per_uv) if maps else ()
        is_traced = setup.bounces is not None
        kernel = model._kernel if is_traced else model._render_kernel
        # A traced solid's table of albedos may be for round lobes alone.
        is_grooved = len(textures) > len(maps) and not (is_traced and model._is_two_sided)
        if is_grooved:
            options = decode_named(schema.OPTIONS, kernel.options)
            kernel = kernel._replace(options=encode(schema.OPTIONS, options | _ANISOTROPIC))
        settings = _settings(
            environment=self.environment(setup),
            has_uvs=bool(maps) or model._reads_tangent or setup.output == "uv",
            has_second_uvs=self.on_mesh and any(mapped.texture.uv_set for mapped in maps),
            vertex_colors=self.vertex_colors,
            normal_mapped=model._tilts_normals or any(mapped.field.variance for mapped in maps),
            is_grooved=is_grooved,
            is_scaled=self.is_scaled,
            reads_opaque_pass=has_opaque_pass and model._is_clear,
            aov_field=aov_field(model, setup.output),
        )
        return MaterialBinding(kernel, settings, self.parameters, textures, model._linked())


@lru_cache(maxsize=256)
def _settings(**values: object) -> bytes:
    return encode(schema.MATERIAL_SETTINGS, values)


def _tile_length(flat: FlatGeometry, groups: list[int], model: Model) -> float:
    textures = [mapped.texture for mapped in model._maps]
    if all(max(t.size) <= _LARGE_TEXTURE for t in textures) or any(t.uv_set for t in textures):
        return math.inf
    return max(map(flat.tile_length, groups))


class MaterialTable:
    """The batches of a mesh that has a model for each of its groups.

    rows: for each group, its batch and its place in that.
    bounds: for each batch, two corners of a box around it.
    flags: for each group, its `schema.GROUP_FLAGS`.
    opaque_flags: the same with glass left out, if there is both glass and something else.
    """

    def __init__(self, flat: FlatGeometry, models: Sequence[Model]) -> None:
        if len(models) > 1 and any(model.backends == ("cpu",) for model in models):
            raise ValueError("a Function can shade a mesh, but not one of several parts")
        alike: dict[tuple[object, ...], list[int]] = {}
        flags = []
        for index, (model, group) in enumerate(zip(models, flat.groups, strict=True)):
            kernel, colors = model._kernel, model._vertex_colors if group.has_colors else "none"
            textures = tuple((mapped.index, mapped.texture) for mapped in model._maps)
            code = kernel.model, kernel.options, id(kernel.table), kernel.callback and id(model)
            alike.setdefault((colors, type(model), code, textures), []).append(index)
            flags.append(
                schema.GROUP_FLAGS["drawn"]
                | schema.GROUP_FLAGS["double_sided"] * group.double_sided
                | schema.GROUP_FLAGS["blended"]
                * (model._blends or (colors != "none" and group.has_alpha))
            )
        opaque = [0 if m._is_clear else bits for m, bits in zip(models, flags, strict=True)]
        self.models = models
        self.flags = bytes(flags)
        self.opaque_flags = bytes(opaque) if opaque != flags and any(opaque) else None
        self.rows = np.zeros((len(models), 4), np.float32)
        self.bounds = np.ones((2 * len(alike), 4), np.float32)
        self.batches: list[Batch] = []
        for (tinted, *_), groups in alike.items():
            model = models[groups[0]]
            self.rows[groups, :2] = [(len(self.batches), place) for place in range(len(groups))]
            corners = flat.group_bounds[groups].reshape(-1, 3)
            self.bounds[2 * len(self.batches) :][:2, :3] = corners.min(0), corners.max(0)
            parameters = np.concatenate([models[index]._parameter_rows for index in groups])
            parameters.flags.writeable = False
            is_scaled = model._is_solid and flat.scales is not NO_TABLE
            length = _tile_length(flat, groups, model)
            self.batches.append(Batch(model, parameters, True, str(tinted), is_scaled, length, {}))
        self.rows.flags.writeable = self.bounds.flags.writeable = False
