"""Path tracing on GL. Paths stay on the device, and each pass takes them about one step further.

One program traces rays until each pixel's path needs a material. Then each binding's program
scatters the paths that met it.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from pbrpy._base import declarations, schema
from pbrpy._base.errors import DeviceLimitError
from pbrpy._base.kernel import MODEL_NAMES, MaterialBinding, Rows, TracedScene, decode_named
from pbrpy.backends.gl import sources
from pbrpy.backends.gl.render_program import plain_shader, texture_bindings, texture_field
from pbrpy.backends.gl.runtime.drawing import limits, new_queue
from pbrpy.backends.gl.runtime.queue import MAX_OUTPUTS, Queue
from pbrpy.backends.gl.runtime.session import current_device
from pbrpy.backends.gl.runtime.storage import Buffer, Image

_ROWS = len(schema.PATH_ROWS)
_PLANES = _ROWS + 3  # as shaders/entry/paths.glsl has them
_TRACED_PLANES = (*range(schema.PATH_ROWS.index("counts") + 1), *range(_ROWS, _PLANES))
# A user's shader may need the last output, for the check of its loops.
_ROWS_A_DRAW = MAX_OUTPUTS - 1
_WIDTH = 256
_PASSES_BETWEEN_CHECKS = 4
_TRACE_COST, _SCATTER_COST = 400, 40  # in evaluations


def paths_at_once() -> int:
    return 1 << (26 if current_device().hardware else 20)


class _Key(NamedTuple):
    settings: bytes
    material_settings: bytes
    path_settings: bytes
    tracing_at: int


def _start(key: _Key) -> str:
    path_settings = sources.struct_value("PathSettings", key.path_settings)
    return (
        '#include "path_codes.h"\n'
        + declarations.defines(tracing_at=key.tracing_at)
        + sources.declare_settings(key.settings, key.material_settings)
        + f"const PathSettings PATH_SETTINGS = {path_settings};\n"
        + '#include "entry/path_constants.glsl"\n'
    )


@lru_cache(maxsize=64)
def _trace_program(key: _Key) -> str:
    return sources.assemble(_start(key) + '#include "entry/path_trace.frag"\n')


@lru_cache(maxsize=256)
def _scatter_program(
    key: _Key, model: int, options: bytes, textures: tuple[bytes, ...], rows: range
) -> str:
    name, samplers_at = MODEL_NAMES[model], key.tracing_at + len(schema.TRACING)
    layout = declarations.defines(
        samplers_at=samplers_at,
        materials_at=samplers_at + len(textures) * len(schema.RECORDS["Sampler"]),
        field_count=len(schema.MODELS[name]),
        first_row=rows.start,
        row_count=len(rows),
        has_atlas=0,
    )
    main = (
        f'#include "models/interior/{schema.INTERIORS[name]}.h"\n#include "entry/paths.glsl"\n'
        + texture_bindings(model, textures, range(len(textures)))
        + '#include "entry/path_scatter.frag"\n'
    )
    text = sources.program(model, options, main, constants=layout + _start(key))
    return sources.with_prefixed_names(text)


def _constant(*parts: Rows) -> Rows:
    rows = np.concatenate([part.reshape(-1, 4) for part in parts])
    rows.flags.writeable = False
    return rows


class _Scattering:
    """The draws of one binding."""

    def __init__(
        self, traced: TracedScene, key: _Key, index: int, binding: MaterialBinding
    ) -> None:
        self._key = key._replace(material_settings=binding.settings)
        self._binding, shader = binding, binding.shader
        samplers = (texture.sampler for texture in binding.textures)
        self.uniforms = {**(shader.uniforms(0) if shader else {}), "pbr_binding": index}
        self.inputs = {
            "pbr_constant_rows": _constant(
                traced.scene.constants, traced.tracing, *samplers, binding.parameters
            ),
            "pbr_table_of_model": binding.kernel.table,
            **{f"pbr_texture{texture_field(t.settings)}": t.table for t in binding.textures},
        }

    def program(self, rows: range) -> str | tuple[str, ...]:
        kernel, shader = self._binding.kernel, self._binding.shader
        textures = tuple(texture.settings for texture in self._binding.textures)
        text = _scatter_program(self._key, kernel.model, kernel.options, textures, rows)
        return (text, shader.text) if shader else text


class _Tracer:
    def __init__(self, queue: Queue, traced: TracedScene) -> None:
        scene, self._queue = traced.scene, queue
        material = bytes(len(scene.bindings[0].settings))
        self._key = _Key(scene.settings, material, traced.settings, len(scene.constants))
        self._scatterings = [
            _Scattering(traced, self._key, *numbered) for numbered in enumerate(scene.bindings)
        ]
        has_interiors = decode_named(schema.PATH_SETTINGS, traced.settings)["has_interiors"]
        self._rows = range(_ROWS if has_interiors else schema.PATH_ROWS.index("absorption"))
        self._lights = decode_named(schema.SETTINGS, scene.settings)["lights"]
        nodes, leaves = traced.tree(4).nodes, traced.tree(4).leaves
        tables = scene.environment._asdict() | scene.mesh._asdict() | traced.lights._asdict()
        self._inputs: dict[str, Any] = {
            **{f"pbr_{name}": table for name, table in tables.items()},
            "pbr_constant_rows": self._scatterings[0].inputs["pbr_constant_rows"],
            "pbr_nodes": nodes,
            "pbr_leaves": leaves,
        }

    def _keep(self, images: list[Image], planes: range | tuple[int, ...]) -> None:
        for image, plane in zip(images, planes, strict=True):
            self._queue.copy(image, self._inputs["pbr_state"], plane * image.nbytes)

    def _scatter(self, images: list[Image], uniforms: dict[str, Any]) -> None:
        for first in self._rows[::_ROWS_A_DRAW]:
            rows = self._rows[first : first + _ROWS_A_DRAW]
            for scattering in self._scatterings:
                self._queue.draw(
                    scattering.program(rows),
                    images[rows.start : rows.stop],
                    cost=_SCATTER_COST + self._lights,
                    uniforms=uniforms | scattering.uniforms,
                    inputs=self._inputs | scattering.inputs,
                )
        self._keep(images[: len(self._rows)], self._rows)

    def trace(self, pixels: Rows, samples: int, out: Rows) -> None:
        queue, height = self._queue, -(-len(pixels) // _WIDTH)
        images = [Image(height, _WIDTH, 4) for _ in range(_PLANES)]
        flag = Image(height, _WIDTH, 1, "B")
        self._inputs.update(
            pbr_state=Buffer(_PLANES * images[0].nbytes), pbr_pixels=_constant(pixels)
        )
        uniforms = {"pbr_planes": (_WIDTH, height * _WIDTH), "pbr_wanted": (len(pixels), samples)}
        queue.clear(images[:1])
        self._keep(images[:1] * _PLANES, range(_PLANES))
        traced = [images[plane] for plane in _TRACED_PLANES]
        is_unfinished = True
        while is_unfinished:
            for _ in range(_PASSES_BETWEEN_CHECKS):
                program = _trace_program(self._key)
                queue.draw(
                    program, traced, cost=_TRACE_COST, uniforms=uniforms, inputs=self._inputs
                )
                self._keep(traced, _TRACED_PLANES)
                self._scatter(images, uniforms)
            is_unfinished = queue.draw(
                plain_shader("path_unfinished.frag"),
                [flag],
                uniforms={"pbr_samples": samples},
                inputs={"pbr_rest": images[-1]},
                counts=True,
            )
        sums = np.empty((2, height, _WIDTH, 4), np.float32)

        def unpack() -> None:
            out[...] = sums.reshape(2, -1, 4)[:, : len(pixels)].swapaxes(0, 1)
            if (out[:, 1, 2] < 0).any():
                raise DeviceLimitError(
                    "a ray meets more triangles than this driver can test: use backend='cpu'"
                )
            out[:, 1, 2:] = 0

        queue.read(images[-2:], list(sums), unpack)


def trace(scene: TracedScene, pixels: Rows, samples: int, out: Rows) -> None:
    step = limits().max_texels // _PLANES & -_WIDTH
    with new_queue() as queue:
        tracer = _Tracer(queue, scene)
        for first in range(0, len(pixels), step):
            tracer.trace(pixels[first : first + step], samples, out[first : first + step])
