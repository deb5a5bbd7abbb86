"""A model's parameters and methods on tensors."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from pbrpy import _core
from pbrpy._base import schema
from pbrpy._base.kernel import MODEL_NAMES, OPERATION_NAMES, Kernel, decode_named
from pbrpy._base.schema import Field
from pbrpy.export import Struct, Term
from pbrpy.tensors.call import Call, broadcast, check_tensor, checked, library_of, linear
from pbrpy.tensors.holder import is_tensor, to_numpy
from pbrpy.tensors.library import Library, Operand, Shape, Tensor

Model: TypeAlias = Any  # whose module imports this one


def hold(model: Model, construct: Callable[..., None], tensors: Mapping[str, Tensor]) -> None:
    """A tensor's stand-in switches on every option that any of its values would.

    So a weight of 0 has a gradient, and the code does not depend on the values. The model keeps no
    kernel, since they may change: `kernel` makes one.
    """
    construct(**{name: model._stand_ins.get(name, 0.5) for name in tensors})
    model._adopt_tensors(tensors)
    attributes: dict[str, Any] = model.__dict__
    del attributes["_kernel"]
    attributes.update(_arguments=model._arguments | tensors, _checked_versions={})
    for name in tensors.keys() & model._implied.keys():
        del attributes[model._implied[name]]
    attributes["shape"] = broadcast({}, shapes(model), library_of(tensors.values()))


def shapes(model: Model) -> dict[Field, Shape]:
    """The leading axes of each parameter. It checks the tensors, whose values may have changed."""
    if not model._is_analytic:
        return {Field("the model"): model.shape}
    code, found = model._template_kernel, {}
    for field, array in zip(code.fields, code.parameters, strict=True):
        if field.name in model._tensors:
            found[field] = _checked_shape(model, field)
        elif array.ndim > (field.width > 1):
            found[field] = Operand(array, field.width).shape
    return found


def _checked_shape(model: Model, field: Field) -> Shape:
    tensor = model._tensors[field.name]
    xp = library_of([tensor])
    version = xp.version(tensor)
    if model._checked_versions.get(field.name) != version:
        ranges = (f for f in model._variable_fields() if f.name == field.name)
        check_tensor(xp, next(ranges, field), tensor)
        model._checked_versions[field.name] = version
    return Operand(tensor, field.width).shape


def _values(model: Model, xp: Library) -> dict[str, Any]:
    code = model._template_kernel
    return {
        f.name: linear(xp, f, model._tensors[f.name]) if f.name in model._tensors else array
        for f, array in zip(code.fields, code.parameters, strict=True)
    }


def _implied(model: Model) -> list[tuple[str, str, str]]:
    """Each field that follows from a tensor, the term that gives it, and the tensor's name."""
    pairs = ((name, implied) for name, implied in model._implied.items() if name in model._tensors)
    return [(implied, f"{implied}_from_{name}", name) for name, implied in pairs]


def kernel(model: Model) -> Kernel:
    """With the tensors' present values, in their own memory where that is possible."""
    values = _values(model, library_of(model._tensors.values()))
    arrays = {name: to_numpy(value) for name, value in values.items()}
    for implied, term, name in _implied(model):
        arrays[implied] = np.asarray(getattr(_core, term)(arrays[name], dtype=np.float64))
    filled: Kernel = model._template_kernel._replace(parameters=tuple(arrays.values()))
    return filled


def describe(call: Call, model: Model, backend: str, options: bytes) -> dict[str, object]:
    """The names by which exported code sees the model: `o`, `p` and its table."""
    if not model._is_analytic:
        raise TypeError(
            f"a {type(model).__name__} has no gradient, and runs only on tensors that are on the "
            "CPU, need none and are not being compiled"
        )
    if backend == "gl":
        raise ValueError("backend='gl' gives no gradient, and takes only tensors on the CPU")
    code, values = model._template_kernel, _values(model, call.xp)
    p = {f.name: call.folded(values[f.name], f.width, f.low, f.high) for f in code.fields}
    p |= {implied: Term(term, p[name]) for implied, term, name in _implied(model)}
    return {
        "o": Struct(tuple(decode_named(schema.OPTIONS, options).items())),
        "p": Struct(tuple(p.items())),
        "pbr_table_of_model": call.operand(code.table, 4),
    }


def run(model: Model, operation: int, inputs: Sequence[Any], out: object, backend: str) -> Any:
    """The same contract as `Model._run`."""
    if out is not None:
        raise TypeError("out= cannot be used with tensors")
    model._check_backend(backend)
    model._check_textures()
    name = OPERATION_NAMES[operation]
    fields, outputs, _ = schema.OPERATIONS[name]
    call = Call([*model._tensors.values(), *filter(is_tensor, inputs)])
    arguments = {f: checked(f, value) for f, value in zip(fields, inputs, strict=True)}
    shape = broadcast(arguments, shapes(model), call.xp)
    if call.xp.can_use_kernels:
        arrays = tuple(call.xp.empty(shape + (3,) * (f.width > 1)) for f in outputs)
        model._run(operation, tuple(map(call.as_numpy, arguments.values())), arrays, backend)
        results = tuple(map(call.xp.from_numpy, arrays))
    else:
        code = model._template_kernel
        names = describe(call, model, backend, code.options)
        names |= {field.name: call.argument(x, field.width) for field, x in arguments.items()}
        listed = ", ".join(f"unit({f.name})" if f.is_direction else f.name for f in fields)
        text = f"run_{name}(o, bsdf_prepare(o, p), {listed})"
        results = call.run(MODEL_NAMES[code.model], "operations", text, names, shape)
    return results if len(outputs) > 1 else results[0]
