"""Checks the values that users give for uniforms, and hands them to GL."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy import gl
from pbrpy._base.arguments import FloatArray, bounded_array, real_array, suggestion
from pbrpy._base.colors import as_color, refuse_srgb_levels
from pbrpy._base.schema import Field
from pbrpy.backends.gl import arrays as gl_arrays
from pbrpy.glsl.unit import GIVEN, Feed, Unit, root_of

_LARGEST = float(np.finfo(np.float32).max)
_EXACT_BELOW = 1 << 24
_SCALARS = {"": "float", "i": "int", "u": "uint", "b": "bool"}
_RANGES = {"int": (-(2**31), 2**31 - 1), "uint": (0, 2**32 - 1), "bool": (0, 1)}


def split_type(glsl_type: str) -> tuple[str, int] | None:
    """The scalar type and the width of a number or a vector; None for anything else."""
    if match := re.fullmatch("([iub]?)vec([234])", glsl_type):
        return _SCALARS[match[1]], int(match[2])
    return (glsl_type, 1) if glsl_type in _SCALARS.values() else None


class Value(NamedTuple):
    """Width 0 is for a matrix or an array uniform, which is the same for every element."""

    type: str
    width: int
    array: FloatArray

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape[: {0: 0, 1: None}.get(self.width, -1)]

    @property
    def readable(self) -> Any:
        if self.array.ndim:
            return self.array != 0 if self.type == "bool" else self.array
        return {"bool": bool, "int": int, "uint": int}.get(self.type, float)(self.array)


def with_width(name: str, glsl_type: str, array: NDArray[Any]) -> NDArray[Any]:
    """A lone number fills a vector."""
    width = (split_type(glsl_type) or ("", 1))[1]
    if width > 1 and array.shape[-1:] not in ((), (1,), (width,)):
        raise ValueError(
            f"{name} is a {glsl_type}, so its last axis has length {width}; "
            f"the value has shape {array.shape}"
        )
    return np.broadcast_to(array, (*array.shape[:-1], width)) if width > 1 else array


def check_exact(name: str, integers: NDArray[Any]) -> None:
    """Those that vary by element travel as float32."""
    if (abs(integers) >= _EXACT_BELOW).any():
        raise ValueError(f"{name} must stay between ±{_EXACT_BELOW:,}, where float32 is exact")


def checked_value(name: str, glsl_type: str, value: object) -> Value:
    if glsl_type == "vec3":
        return Value(glsl_type, 3, as_color(name, value, -_LARGEST, _LARGEST))
    if glsl_type == "vec4" and isinstance(value, str):
        value = (*as_color(name, value), 1.0)
    elif glsl_type.startswith("vec3[") and isinstance(value, list | tuple):
        value = [as_color(name, item) if isinstance(item, str) else item for item in value]
    scalar, width = split_type(glsl_type) or ("float", 0)
    if glsl_type.startswith("vec"):
        refuse_srgb_levels(name, real_array(name, value), _LARGEST)
    array = bounded_array(name, value, *_RANGES.get(scalar, (-_LARGEST, _LARGEST)))
    checked = Value(glsl_type, width, with_width(name, glsl_type, array) if width else array)
    if scalar != "float" and (array != np.round(array)).any():
        raise ValueError(f"{name} is declared {glsl_type}, and takes only whole numbers")
    if scalar != "float" and checked.shape:
        check_exact(name, array)
    return checked


def merged(uniforms: Mapping[str, object] | None, keywords: Mapping[str, object]) -> dict[str, Any]:
    if uniforms is None:
        uniforms = {}
    if not isinstance(uniforms, Mapping) or not all(isinstance(name, str) for name in uniforms):
        raise TypeError(f"uniforms must be a dict of names and values, not {uniforms!r}")
    if twice := sorted(uniforms.keys() & keywords.keys()):
        raise TypeError(f"{twice[0]!r} is given both as a keyword and in uniforms=")
    return {**uniforms, **keywords}


def _type_of(uniform: gl.Uniform) -> str:
    return f"{uniform.type}[{uniform.length}]" if uniform.is_array else uniform.type


def _initial(uniform: gl.Uniform) -> NDArray[np.float64]:
    numbers = np.frombuffer(uniform.initial, uniform.scalar.replace("?", "i"))
    # Through text, so that the float32 nearest 0.3 reads back as 0.3.
    values = np.array([float(str(number)) for number in numbers])
    values = np.abs(np.sign(values)) if uniform.scalar == "?" else values
    return np.reshape(values, () if _type_of(uniform) in _SCALARS.values() else -1)


def _refuse_unknown(unit: Unit, name: str, known: Sequence[str], advice: str) -> None:
    members = [other for other in known if other.endswith(f".{name}")]
    hint = suggestion(members[0] if members else name, known)
    listed = f"Its uniforms are {', '.join(known)}." if known else "It has none."
    raise TypeError(f"{unit.source.name} has no uniform {name!r}{advice}.{hint} {listed}")


def bind(
    unit: Unit, active: Mapping[str, gl.Uniform], given: Mapping[str, object], advice: str = ""
) -> dict[str, Value]:
    """A value for each of `given` and `active`: the user's, or else the source's own."""
    declared = {v.name: v.type for v in unit.variables.values() if v.storage != "out"}
    types = declared | {name: _type_of(uniform) for name, uniform in active.items()}
    structs = {root_of(name) for name in active if "." in name}
    known = [name for name in types if name not in structs]
    for name, uniform in active.items():
        if not uniform.scalar:
            raise ValueError(
                f"{unit.source.name} reads the {uniform.type} {name!r}, and only numbers, vectors "
                "and matrices can be given to a shader: put a vec3 or vec4 uniform in its place"
            )
    values = {}
    for name, value in {**dict(unit.source.defaults), **given}.items():
        if name in structs:
            raise TypeError(f"{name} is a struct; give each member, as in {{'{name}.x': ...}}")
        if name not in known and not ("." in name and is_declared(unit, name)):
            _refuse_unknown(unit, name, known, advice)
        values[name] = checked_value(name, types.get(name, ""), value)
        if name in active and not values[name].width:
            active[name].pack(values[name].array)
        if values[name].shape and root_of(name) not in declared:
            raise ValueError(f"{name} is declared by a macro, so its value cannot be an array")
    missing = []
    for name, uniform in active.items():
        variable = unit.variables.get(root_of(name))
        if name in values:
            continue
        if variable.initializer if variable else any(uniform.initial):
            values[name] = checked_value(
                name, uniform.type * (not uniform.is_array), _initial(uniform)
            )
        else:
            missing.append(f"{types[name]} {name}")
    if missing:
        raise TypeError(
            f"{unit.source.name} needs a value for: {', '.join(missing)}. "
            f"Give each by name, as in uniforms={{{missing[0].split()[-1]!r}: ...}}"
        )
    return values


def is_declared(unit: Unit, name: str) -> bool:
    """By the text, because the driver lists only the members of a struct that are read."""
    member = re.escape(root_of(name.rpartition(".")[2]))
    in_a_struct = rf"\bstruct\s+\w+\s*\{{[^{{}}]*\b{member}\s*[;,\[]"
    is_member = "." in name and root_of(name) in unit.variables
    return name in unit.variables or (is_member and bool(re.search(in_a_struct, unit.code)))


def for_gl(arrays: Mapping[str, Any]) -> dict[str, Any]:
    """Under both names: a struct with a member that is fed has another."""
    return {prefix + name: array for name, array in arrays.items() for prefix in ("", GIVEN)}


Operand = tuple[NDArray[Any], Field]
Varying = tuple[tuple[str, str], ...]


def feeds_of(varying: Varying, layout: gl_arrays.Layout) -> list[Feed]:
    """The uniforms that vary are the last operands."""
    expressions = gl_arrays.operand_expressions(layout)[len(layout) - len(varying) :]
    return [Feed(*named, value) for named, value in zip(varying, expressions, strict=True)]


def run(
    program_for: Callable[[Varying, gl_arrays.Layout], tuple[str, ...]],
    inputs: Sequence[Operand],
    outputs: Sequence[Operand],
    values: Mapping[str, Value],
) -> None:
    """`gl_arrays.run_map`, with the values that are arrays as further inputs."""
    arrays = {name: value for name, value in values.items() if value.shape}
    varying = tuple((name, value.type) for name, value in arrays.items())
    gl_arrays.run_map(
        lambda layout: program_for(varying, layout),
        [*inputs, *((value.array, Field(name, value.width)) for name, value in arrays.items())],
        outputs,
        uniforms=for_gl({name: v.array for name, v in values.items() if name not in arrays}),
    )
