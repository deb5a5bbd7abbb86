"""A model's methods on GL."""

from functools import lru_cache, partial
from typing import Any

from pbrpy import _core
from pbrpy._base import schema
from pbrpy._base.kernel import OPERATION_NAMES, Kernel
from pbrpy.backends.gl import arrays, sources


@lru_cache(maxsize=256)
def _program(operation_name: str, model: int, options: bytes, layout: arrays.Layout) -> str:
    operation = schema.OPERATIONS[operation_name]
    operands = arrays.operand_expressions(layout)
    split = len(operation.inputs)
    parameters = f"bsdf_prepare(OPTIONS, Parameters({', '.join(operands[split:])}))"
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
    text = '#include "entry/operations.h"\n' + arrays.declare_operands(layout) + main
    return sources.program(model, options, text)


def run(operation_index: int, kernel: Kernel, inputs: tuple[object, ...], out: object) -> Any:
    name = OPERATION_NAMES[operation_index]
    operation = schema.OPERATIONS[name]
    planned = _core.plan(operation_index, kernel, inputs, out)
    fields = (*operation.inputs, *kernel.fields, *operation.outputs)
    operands = list(zip(planned, fields, strict=True))
    split = len(operands) - len(operation.outputs)
    program_for = partial(_program, name, kernel.model, kernel.options)
    arrays.run_map(
        program_for,
        operands[:split],
        operands[split:],
        cost=operation.cost,
        tables={"pbr_table_of_model": kernel.table},
    )
    return planned[split] if len(operation.outputs) == 1 else planned[split:]
