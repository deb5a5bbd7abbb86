"""Matches users' values to a shader's uniforms, and hands them to GL."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from pbrpy import gl
from pbrpy._base.arguments import choice, suggestion
from pbrpy._base.schema import Field
from pbrpy.backends.gl import arrays as gl_arrays
from pbrpy.glsl.declarations import Struct, Variable
from pbrpy.glsl.reading import read
from pbrpy.glsl.samplers import SHAPES
from pbrpy.glsl.source import Source
from pbrpy.glsl.types import FLOAT_VECTORS, NUMERIC, root_of
from pbrpy.glsl.unit import Unit, compiled
from pbrpy.glsl.values import Value, checked_value, unsupported
from pbrpy.glsl.writing import ARGUMENT, GIVEN, Feed

PRECISIONS = ("single", "half")
_EXACT_BELOW = 1 << 24  # in float32
_MOST_RELAYED = 24


def _literal(variable: Variable, given: object) -> str:
    value = checked_value(variable.name, variable.type, given)
    if value.array.ndim:
        raise ValueError(f"{variable.name} is a specialisation constant, so it takes one number")
    return str(value.readable).lower() + "u" * (variable.type == "uint")


def unit_for(source: Source, precision: str, given: Mapping[str, Any]) -> Unit:
    """With the specialisation constants that are given, and buffers as long as their values."""
    is_half = choice("precision", precision, PRECISIONS) == "half"
    declared = read(source, on_a_phone=is_half).declarations
    variables = [d for d in declared if isinstance(d, Variable) and d.storage not in ("", "const")]
    constants = {
        str(variable.name): _literal(variable, given[variable.name])
        for variable in variables
        if variable.storage == "constant" and variable.name in given
    }
    variables += [member for d in declared if isinstance(d, Struct) for member in d.members]
    unsized = {variable.name for variable in variables if variable.size[:2] == ("[", "]")}
    for path, value in given.items() if unsized else ():
        for name, _, index in (part.removesuffix("]").partition("[") for part in path.split(".")):
            if name in unsized and (index.isdecimal() or hasattr(value, "__len__")):
                length = int(index) + 1 if index.isdecimal() else len(value)
                constants[name] = str(max(length, int(constants.get(name, 1))))
    return compiled(source, is_half, tuple(sorted(constants.items())))


def _initial(uniform: gl.Uniform) -> NDArray[np.float64]:
    numbers = np.frombuffer(uniform.initial, uniform.scalar.replace("?", "i"))
    # Through text, so that the float32 nearest 0.3 reads back as 0.3.
    values = np.array([float(str(number)) for number in numbers])
    values = np.abs(np.sign(values)) if uniform.scalar == "?" else values
    return values.reshape((uniform.length,) * uniform.is_array + NUMERIC[uniform.type].shape)


def _refuse_unknown(unit: Unit, name: str, known: Sequence[str], advice: str) -> NoReturn:
    if inner := [other for other in known if other.startswith((f"{name}.", f"{name}["))]:
        raise TypeError(f"{name} is a struct; give a dict of its members: {', '.join(inner)}")
    members = [other for other in known if other.endswith(f".{name}")]
    hint = suggestion(members[0] if members else name, known)
    listed = f"Its uniforms are {', '.join(known)}." if known else "It has none."
    raise TypeError(f"{unit.source.name} has no uniform {name!r}{advice}.{hint} {listed}")


def types_of(
    unit: Unit, active: Mapping[str, gl.Uniform], variables: Mapping[str, Variable]
) -> dict[str, str]:
    """Of those of `active` that are in `variables`. One that cannot be filled is an error."""
    types = {}
    for name, uniform in active.items():
        if variable := variables.get(root_of(name)):
            kind = uniform.type if uniform.scalar else unit.type_at(variable, name)
            if kind not in NUMERIC and kind not in SHAPES:
                raise ValueError(f"{unit.source.name}: {unsupported(name, kind)}")
            types[name] = kind + f"[{uniform.length}]" * uniform.is_array
    return types


def bind(
    unit: Unit,
    active: Mapping[str, gl.Uniform],
    given: Mapping[str, object],
    arguments: Sequence[Variable] = (),
    advice: str = "",
) -> dict[str, Value]:
    """A value for each of `given` and `active`: the user's, or else the source's own."""
    variables = {name: v for name, v in unit.variables.items() if v.storage != "out"}
    variables |= {argument.name: argument for argument in arguments}
    active = {name.removeprefix(ARGUMENT): uniform for name, uniform in active.items()}
    needed = types_of(unit, active, variables)
    types, values = dict(needed), {}
    for name, value in {**dict(unit.source.defaults), **given}.items():
        variable = variables.get(root_of(name))
        if variable and name not in types:
            types = unit.members(variable) | types
        if not variable or name not in types:
            plain = (str(v.name) for v in variables.values() if v.type not in unit.structs)
            _refuse_unknown(unit, name, list(dict.fromkeys([*plain, *types])), advice)
        checked = checked_value(name, types[name], value)
        values[name] = checked._replace(transposed=unit.is_transposed)
        if variable.storage == "constant":
            values[name] = values[name]._replace(width=0)
        elif name in active and active[name].scalar and not values[name].width:
            active[name].pack(values[name].array)
    missing = []
    for name in (name for name in needed if name not in values):
        if variables[root_of(name)].initializer:
            values[name] = checked_value(name, types[name], _initial(active[name]))
        else:
            missing.append(f"{types[name]} {name}")
    if missing:
        raise TypeError(
            f"{unit.source.name} needs a value for: {', '.join(missing)}. "
            f"Give each by name, as in uniforms={{{missing[0].split()[-1]!r}: ...}}"
        )
    return values


def for_gl(values: Mapping[str, Value]) -> dict[str, Any]:
    """Under both names: a struct with a member that is fed has another."""
    return {prefix + name: v.for_gl for name, v in values.items() for prefix in ("", GIVEN)}


Operand = tuple[NDArray[Any], Field]
# Each has a name, a type, and its number of operands.
Varying = tuple[tuple[str, str, int], ...]


def _operands(name: str, value: Value) -> list[Operand]:
    """They travel as float32, so large integers go in two halves."""
    halves: Sequence[NDArray[Any]] = [value.array]
    if NUMERIC[value.type].scalar != "float" and (abs(value.array) >= _EXACT_BELOW).any():
        halves = np.divmod(value.array % 2.0**32, 2.0**16)
    return [(array, Field(name, value.width)) for array in halves]


def feeds_of(varying: Varying, layout: gl_arrays.Layout) -> list[Feed]:
    """The uniforms that vary are the last operands."""
    first = len(layout) - sum(count for *_, count in varying)
    operands = iter(gl_arrays.operand_expressions(layout)[first:])
    feeds = []
    for name, kind, count in varying:
        value = next(operands)
        if count == 2:
            unsigned = "u" + kind.removeprefix("u").replace("ivec", "vec")
            value = f"{unsigned}({value}) << 16 | {unsigned}({next(operands)})"
        feeds.append(Feed(name, kind, value))
    return feeds


def run(
    program_for: Callable[[Varying, gl_arrays.Layout], tuple[str, ...]],
    inputs: Sequence[Operand],
    outputs: Sequence[Operand],
    values: Mapping[str, Value],
) -> None:
    """`gl_arrays.run_map`, with the values that are arrays as further inputs."""
    # As an operand, a constant is relayed, which llvmpipe reads faster than a uniform.
    floats = (n for n, value in values.items() if value.width and value.type in FLOAT_VECTORS)
    relayed = [name for name in floats if name == root_of(name)][:_MOST_RELAYED]
    arrays = {n: _operands(n, v) for n, v in values.items() if v.shape or n in relayed}
    varying = tuple((name, values[name].type, len(parts)) for name, parts in arrays.items())
    gl_arrays.run_map(
        lambda layout: program_for(varying, layout),
        [*inputs, *(operand for parts in arrays.values() for operand in parts)],
        outputs,
        uniforms=for_gl({name: value for name, value in values.items() if name not in arrays}),
    )
