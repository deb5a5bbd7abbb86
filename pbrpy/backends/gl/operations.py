"""A model's methods on GL."""

from functools import lru_cache, partial
from typing import Any

from pbrpy import _core
from pbrpy._base import schema
from pbrpy._base.kernel import MODEL_NAMES, OPERATION_NAMES, Kernel, decode_named
from pbrpy.backends.gl import arrays, sources


@lru_cache(maxsize=256)
def program(
    operation_name: str, model: int, options: bytes, layout: arrays.Layout, more: str = ""
) -> str:
    """The operands are the operation's inputs, the model's parameters, and then any others."""
    operation = schema.OPERATIONS[operation_name]
    operands = arrays.operand_expressions(layout)
    split = len(operation.inputs)
    values = operands[split:][: len(schema.MODELS[MODEL_NAMES[model]])]
    parameters = f"bsdf_prepare(OPTIONS, Parameters({', '.join(values)}))"
    arguments = [
        f"unit({value})" if field.is_direction else value
        for field, value in zip(operation.inputs, operands, strict=False)
    ]
    call = f"run_{operation_name}(OPTIONS, {parameters}, {', '.join(arguments)})"
    if len(operation.outputs) == 1:
        main = arrays.write_outputs("", [(call, operation.outputs[0].width)])
    else:
        members = [(f"result.{field.name}", field.width) for field in operation.outputs]
        main = arrays.write_outputs(f"    Sampled result = {call};\n", members)
    text = '#include "entry/operations.h"\n' + arrays.declare_operands(layout) + more + main
    return sources.program(model, options, text)


def _cost(name: str, kernel: Kernel) -> int:
    """In evaluations. shaders/integrators/albedo.h takes more nodes for some options."""
    cost = schema.OPERATIONS[name].cost
    if name == "albedo":
        o = decode_named(schema.OPTIONS, kernel.options)
        cost *= (
            9 if schema.OPTIONS["fresnel"][o["fresnel"]] == "exact" and not o["two_sided"] else 1
        )
        cost <<= o["uses_tangent"] + o["anisotropy"] + o["transmission"] + o["two_sided"]
    return cost


def run(operation_index: int, kernel: Kernel, inputs: tuple[object, ...], out: object) -> Any:
    name = OPERATION_NAMES[operation_index]
    operation = schema.OPERATIONS[name]
    planned = _core.plan(operation_index, kernel, inputs, out)
    fields = (*operation.inputs, *kernel.fields, *operation.outputs)
    operands = list(zip(planned, fields, strict=True))
    split = len(operands) - len(operation.outputs)
    program_for = partial(program, name, kernel.model, kernel.options)
    arrays.run_map(
        program_for,
        operands[:split],
        operands[split:],
        cost=_cost(name, kernel),
        tables={"pbr_table_of_model": kernel.table},
    )
    return planned[split] if len(operation.outputs) == 1 else planned[split:]
