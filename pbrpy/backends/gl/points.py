"""Shades the user's points on GL."""

from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy import _core
from pbrpy._base import declarations, schema
from pbrpy._base.kernel import MODEL_NAMES, OPERATION_NAMES, FlatScene, Kernel, decode_named
from pbrpy.backends.gl import arrays, sources
from pbrpy.backends.gl.shading import sample_passes, within_loop_limit

_CONSTANTS = """#define Constants int
#define Texels int
uniform samplerBuffer pbr_scene, pbr_prefiltered, pbr_panorama, pbr_samples;
uniform ivec2 pbr_pairs;
vec3 constant(Constants first, int row) { return texelFetch(pbr_scene, first + row).xyz; }
"""


@lru_cache(maxsize=64)
def _program(model: int, options: bytes, settings: str, layout: arrays.Layout) -> str:
    n, v, position, tangent, *parameters = arrays.operand_expressions(layout)
    call = (
        f"run_shade(OPTIONS, SETTINGS, Parameters({', '.join(parameters)}), 0, LIGHT_ROW, "
        "pbr_prefiltered, pbr_panorama, pbr_samples, pbr_pairs.x, pbr_pairs.y, "
        f"unit({n}), unit({v}), {position}, unit({tangent}))"
    )
    main = (
        declarations.declare_bindings(MODEL_NAMES[model], ())
        + f'{settings}#include "entry/radiance.h"\n'
        + arrays.declare_operands(layout)
        + arrays.write_outputs("", [(call, 3)])
    )
    return sources.with_prefixed_names(sources.program(model, options, main, constants=_CONSTANTS))


def shade_points(scene: FlatScene, kernel: Kernel, inputs: tuple[object, ...], out: object) -> Any:
    (binding,) = scene.bindings
    # eval's operands have the same widths.
    *planned, result = _core.plan(OPERATION_NAMES.index("eval"), kernel, inputs, out)
    operands = list(zip(planned, (*schema.SHADE.inputs, *kernel.fields), strict=True))
    settings = sources.declare_settings(scene.settings, binding.settings)
    program = partial(_program, kernel.model, kernel.options, settings)
    shader, lights = binding.shader, decode_named(schema.SETTINGS, scene.settings)["lights"]
    tables = {f"pbr_{name}": table for name, table in scene.environment._asdict().items()}
    constants = np.broadcast_to(scene.constants, scene.constants.shape)  # a read-only view
    tables |= {"pbr_scene": constants, "pbr_table_of_model": kernel.table}

    def draw(pairs: range) -> NDArray[np.float32]:
        light = np.empty(result.shape, np.float32)
        arrays.run_map(
            (lambda layout: (program(layout), shader.text)) if shader else program,
            operands,
            [(light, schema.SHADE.outputs[0])],
            cost=4 * schema.SHADE.cost + lights + 2 * len(pairs),
            uniforms={"pbr_pairs": (pairs.start, pairs.stop)}
            | (shader.uniforms(0) if shader else {}),
            tables=tables,
        )
        return light

    def draw_all(user_pairs: int) -> None:
        first, *others = sample_passes(scene, binding, user_pairs) or [range(0)]
        result[...] = sum(map(draw, others), draw(first))

    within_loop_limit(draw_all)
    return result
