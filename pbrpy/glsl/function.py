"""Any GLSL function of numbers and vectors, over arrays."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pbrpy._base.arguments import broadcast_shape, real_array, suggestion
from pbrpy._base.files import PathLike
from pbrpy._base.schema import Field
from pbrpy.backends.gl import arrays as gl_arrays, sources
from pbrpy.glsl import declarations, uniforms as glsl_uniforms
from pbrpy.glsl.declarations import Parameter, Signature
from pbrpy.glsl.lines import Line, made_lines
from pbrpy.glsl.source import load
from pbrpy.glsl.uniforms import Operand, Varying, split_type
from pbrpy.glsl.unit import PREFIX, Unit, compiled, define_feeds

# What GL 3.3 promises.
_MAX_RESULTS = 8
_DTYPES = {"float": np.float32, "int": np.int32, "uint": np.uint32, "bool": np.bool_}
_SWIZZLE = "xyzw"


def _shape_of(glsl_type: str) -> tuple[str, int]:
    if split := split_type(glsl_type):
        return split
    raise ValueError(
        f"glsl_function passes numbers and vectors, not {glsl_type}; "
        "add a function that takes and returns those, and calls yours"
    )


def _expanded(unit: Unit, signature: Signature) -> Signature:
    """With the types that macros such as `#define float3 vec3` stand for."""
    macros = dict(re.findall(r"#\s*define\s+(\w+)[ \t]+(?:\w+p )?(\w+)[ \t]*$", unit.code, re.M))
    return signature._replace(
        result=macros.get(signature.result, signature.result),
        parameters=tuple(p._replace(type=macros.get(p.type, p.type)) for p in signature.parameters),
    )


def _choose(unit: Unit, wanted: str) -> tuple[str, Signature]:
    name = wanted.partition("(")[0].strip()
    overloads = {
        f"{name}({', '.join(p.type for p in signature.parameters)})": signature
        for signature in unit.signatures(name)
    }
    if not overloads:
        names = [other for other in declarations.function_names(unit.code) if other != name]
        raise ValueError(
            f"{unit.source.name} does not define {name!r}.{suggestion(name, names)} "
            f"Its functions are: {', '.join(names) or 'none'}"
        )
    spelt = "".join(wanted.split())
    chosen = [s for text, s in overloads.items() if spelt in (name, text.replace(" ", ""))]
    if len(chosen) != 1:
        raise ValueError(f"name one of these, with its types: {', '.join(map(repr, overloads))}")
    return name, _expanded(unit, chosen[0])


def _inputs(signature: Signature) -> list[Parameter]:
    return [parameter for parameter in signature.parameters if parameter.direction != "out"]


def _results(signature: Signature) -> list[tuple[str, str]]:
    """The type and the variable of the return value, then of each out parameter."""
    returned = [] if signature.result == "void" else [(signature.result, f"{PREFIX}returned")]
    listed = enumerate(signature.parameters)
    return returned + [(p.type, f"{PREFIX}p{i}") for i, p in listed if p.direction != "in"]


def _trailer(name: str, signature: Signature) -> list[Line]:
    """Everything travels in a vec4: the arguments, and the results as an array."""
    operands = [f"{PREFIX}p{i}" for i in range(len(signature.parameters))]
    results = _results(signature)
    taken, steps = [], []
    for variable, (direction, kind, _) in zip(operands, signature.parameters, strict=True):
        taken += [f"vec4 {variable}in"] * (direction != "out")
        value = "0" if direction == "out" else f"{variable}in"
        steps.append(f"{kind} {variable} = {kind}({value});")
    kept = "" if signature.result == "void" else f"{signature.result} {PREFIX}returned = "
    padded = (f"vec4({value}{', 0' * (4 - _shape_of(kind)[1])})" for kind, value in results)
    return made_lines(
        f"the call of {name}",
        f"vec4[{len(results)}] {PREFIX}call({', '.join(taken)}) {{ {' '.join(steps)}\n"
        f"{kept}{name}({', '.join(operands)});\n"
        f"return vec4[{len(results)}]({', '.join(padded)}); }}",
    )


@lru_cache(maxsize=128)
def _program(
    unit: Unit, name: str, signature: Signature, varying: Varying, layout: gl_arrays.Layout
) -> tuple[str, str]:
    feeds = glsl_uniforms.feeds_of(varying, layout)
    count, results = len(_inputs(signature)), _results(signature)
    operands = zip(gl_arrays.operand_expressions(layout)[:count], layout, strict=False)
    arguments = ", ".join(f"vec4({value}{', 0' * (4 - at.width)})" for value, at in operands)
    widths = [_shape_of(kind)[1] for kind, _ in results]
    mine = (
        sources.VERSION
        + gl_arrays.declare_operands(layout)
        + define_feeds(feeds)
        + f"vec4[{len(results)}] {PREFIX}call({', '.join(['vec4'] * count)});\n"
        + gl_arrays.write_outputs(
            f"    vec4 results[{len(results)}] = {PREFIX}call({arguments});\n",
            [(f"results[{i}].{_SWIZZLE[:width]}", width) for i, width in enumerate(widths)],
        )
    )
    return mine, unit.text(_trailer(name, signature), feeds)


def _operand(parameter: Parameter, value: object) -> Operand:
    scalar, width = _shape_of(parameter.type)
    if scalar != "float" or isinstance(value, str):
        array = glsl_uniforms.checked_value(parameter.name, parameter.type, value).array
        glsl_uniforms.check_exact(parameter.name, array)
    else:
        # NaN and infinity are fair inputs to a function under test.
        array = glsl_uniforms.with_width(
            parameter.name, parameter.type, real_array(parameter.name, value)
        )
    return array, Field(parameter.name, width)


class GLSLFunction:
    """What `glsl_function` returns."""

    def __init__(self, unit: Unit, name: str, values: Mapping[str, object]) -> None:
        self._unit = unit
        self.__name__, self._signature = _choose(unit, name)
        for parameter in self._signature.parameters:
            _shape_of(parameter.type)
        count = len(_results(self._signature))
        if not 1 <= count <= _MAX_RESULTS:
            raise ValueError(f"{name} has {count} results; it must have 1 to {_MAX_RESULTS}")
        anything = ", ".join(f"{PREFIX}any[{i}]" for i in range(len(_inputs(self._signature))))
        total = " + ".join(f"{PREFIX}call({anything})[{i}]" for i in range(count))
        active = unit.uniforms(_trailer(self.__name__, self._signature), total)
        self._values = glsl_uniforms.bind(unit, active, values)

    def __call__(self, /, *arguments: ArrayLike, **keywords: ArrayLike) -> Any:
        parameters = _inputs(self._signature)
        names = [parameter.name for parameter in parameters]
        if len(arguments) > len(names) or keywords.keys() != set(names[len(arguments) :]):
            given = [f"{len(arguments)} by position", *keywords]
            raise TypeError(f"{self!r} takes {', '.join(names)}, and got {', '.join(given)}")
        values = dict(zip(names, arguments, strict=False)) | keywords
        inputs = [_operand(parameter, values[parameter.name]) for parameter in parameters]
        shape = broadcast_shape(
            {field.name: a.shape[: -1 if field.width > 1 else None] for a, field in inputs}
            | {f"uniform {name}": value.shape for name, value in self._values.items()}
        )
        kinds = [_shape_of(kind) for kind, _ in _results(self._signature)]
        outputs = [
            (np.empty(shape + (width,) * (width > 1), np.float32), Field("result", width))
            for _, width in kinds
        ]
        program_for = partial(_program, self._unit, self.__name__, self._signature)
        glsl_uniforms.run(program_for, inputs, outputs, self._values)
        results = tuple(
            self._typed(array, kind[0]) for (array, _), kind in zip(outputs, kinds, strict=True)
        )
        return results if len(results) > 1 else results[0]

    def _typed(self, array: NDArray[Any], scalar: str) -> NDArray[Any]:
        if scalar != "float":
            glsl_uniforms.check_exact(f"the result of {self.__name__}", array)
        return array.astype(_DTYPES[scalar], copy=False)

    def __repr__(self) -> str:
        listed = (
            " ".join(parameter).removeprefix("in ") for parameter in self._signature.parameters
        )
        return f"<GLSL {self._signature.result} {self.__name__}({', '.join(listed)})>"


def glsl_function(
    source: PathLike,
    name: str,
    *,
    defines: Mapping[str, object] | None = None,
    include_dirs: PathLike | Iterable[PathLike] = (),
    uniforms: Mapping[str, object] | None = None,
    **uniform_values: Any,
) -> GLSLFunction:
    """A function of the GLSL `source` (text or a path), as a callable over broadcast arrays.

    A `float` is an array of shape `(...)`, and a `vec3` is `(..., 3)`. Nothing is normalised. With
    `out` parameters the result is a tuple: the return value, then each of those. Choose among
    overloads with a `name` such as "F_Schlick(vec3, float)". The keywords are as for `Shader`.
    """
    if not isinstance(name, str):
        raise TypeError(f"name must be the name of a function in the source, not {name!r}")
    values = glsl_uniforms.merged(uniforms, uniform_values)
    return GLSLFunction(compiled(load(source, defines, include_dirs)), name, values)
