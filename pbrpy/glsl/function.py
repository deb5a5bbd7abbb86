"""Any GLSL function, over arrays."""

from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import broadcast_shape, real_array, suggestion
from pbrpy._base.schema import Field
from pbrpy.backends.gl import arrays as gl_arrays, sources
from pbrpy.glsl import uniforms as glsl_uniforms
from pbrpy.glsl.declarations import Declaration, Function, Variable, declarations_in
from pbrpy.glsl.tokens import made_tokens, tokenize
from pbrpy.glsl.types import NUMERIC, is_matrix, root_of, split_array
from pbrpy.glsl.uniforms import Varying
from pbrpy.glsl.unit import NO_NEIGHBORS, Unit
from pbrpy.glsl.values import Value, checked_value, flattened, with_width
from pbrpy.glsl.writing import ARGUMENT, PREFIX, as_argument, define_feeds

# GL 3.3 promises one more, which tells whether the shader's loops were cut short.
_OUTPUTS_PER_DRAW = 7
_DTYPES = {"float": np.float32, "int": np.int32, "uint": np.uint32, "bool": np.bool_}
_SWIZZLE = "xyzw"


class _Part(NamedTuple):
    """A number or a vector within a variable: its GLSL, and its index in the variable's array."""

    name: str
    type: str
    place: tuple[Any, ...]


def _shape_of(glsl_type: str) -> tuple[int, ...]:
    element, length = split_array(glsl_type)
    return (length,) * bool(length) + NUMERIC[element].shape


def _parts(name: str, glsl_type: str) -> Iterator[_Part]:
    """An array is cut into its elements, and a matrix into its columns."""
    element, length = split_array(glsl_type)
    _, rows, columns = NUMERIC[element]
    for at in np.ndindex((length,) * bool(length)):
        item, index = name + "".join(f"[{i}]" for i in at), (..., *at, *[np.s_[:]] * (rows > 1))
        if columns == 1:
            yield _Part(item, element, index)
        else:
            yield from (_Part(f"{item}[{c}]", f"vec{rows}", (*index, c)) for c in range(columns))


def _spelt(unit: Unit, parameter: Variable) -> str:
    """Its type as the user wrote it, which may be a macro."""
    words = tokenize(parameter.type.line.code) if parameter.type.line else []
    macros = (word for word in words if word in unit.macros)
    own = (word for word in macros if unit.macros[word].body[-1:] == [parameter.type])
    return next(own, parameter.type) + "".join(parameter.size)


def _choose(unit: Unit, wanted: str) -> Function:
    tokens = unit.expression("name", wanted, ()) or tokenize("?")
    name, *types = (token for token in tokens if token not in ("lowp", "mediump", "highp"))
    if name not in unit.functions:
        raise ValueError(
            f"{unit.source.name} does not define {name!r}.{suggestion(name, unit.functions)} "
            f"Its functions are: {', '.join(unit.functions) or 'none'}"
        )
    overloads = unit.functions[name]
    chosen = [
        function
        for function in overloads
        if "".join(types) in ("", f"({','.join(p.full_type for p in function.parameters)})")
    ]
    if len(chosen) != 1:
        texts = (f"{name}({', '.join(_spelt(unit, p) for p in f.parameters)})" for f in overloads)
        raise ValueError(f"name one of these, with its types: {', '.join(map(repr, texts))}")
    return chosen[0]


def _inputs(function: Function) -> list[Variable]:
    return [parameter for parameter in function.parameters if parameter.storage != "out"]


def _results(function: Function) -> list[Variable]:
    """The return value, then each out parameter, under the names that the trailer gives them."""
    written = [p for p in function.parameters if p.storage in ("out", "inout")]
    returned = [function.result] * (function.result.type != "void")
    return [v._replace(name=tokenize(f"{PREFIX}result_{v.name}")[0]) for v in (*returned, *written)]


def _outputs(part: _Part) -> list[str]:
    """Everything travels as floats, so an integer goes in two halves."""
    scalar, rows, _ = NUMERIC[part.type]
    bits = f"{f'uvec{rows}' if rows > 1 else 'uint'}({part.name})"
    halves = [f"{bits} >> 16", f"{bits} & 65535u"] if scalar in ("int", "uint") else [part.name]
    return [f"vec4({half}{', 0' * (4 - rows)})" for half in halves]


def _trailer(function: Function, outputs: tuple[str, ...]) -> list[Declaration]:
    results = {str(result.name): result for result in _results(function)}
    steps, passed = [], []
    for parameter in function.parameters:
        result = results.get(f"{PREFIX}result_{parameter.name}")
        passed.append(result.name if result else ARGUMENT + parameter.name)
        if result and parameter.storage == "inout":
            steps.append(f"{result.name} = {ARGUMENT}{parameter.name};")
        elif result and result.full_type in NUMERIC:
            steps.append(f"{result.name} = {result.type}(0);")
    kept = f"{PREFIX}result_ = " * (function.result.type != "void")
    text = (
        f"vec4[{len(outputs)}] {PREFIX}call() {{ "
        + "".join(f"{' '.join(result.declarator)}; " for result in results.values())
        + f"{' '.join(steps)}\n{kept}{function.name}({', '.join(passed)});\n"
        + f"return vec4[{len(outputs)}]({', '.join(outputs)}); }}"
    )
    tokens = made_tokens(f"the call of {function.name}", text)
    return [*map(as_argument, _inputs(function)), *declarations_in(tokens)]


@lru_cache(maxsize=32)
def _program(
    unit: Unit,
    overload: tuple[str, int],
    outputs: tuple[tuple[str, int], ...],
    varying: Varying,
    layout: gl_arrays.Layout,
) -> tuple[str, str]:
    """`outputs` has each one's GLSL and width."""
    feeds = glsl_uniforms.feeds_of(varying, layout)
    mine = (
        sources.VERSION
        + gl_arrays.declare_operands(layout)
        + define_feeds(feeds)
        + f"vec4[{len(outputs)}] {PREFIX}call();\n"
        + gl_arrays.write_outputs(
            f"    vec4 results[{len(outputs)}] = {PREFIX}call();\n",
            [(f"results[{i}].{_SWIZZLE[:width]}", width) for i, (_, width) in enumerate(outputs)],
        )
    )
    function = unit.functions[overload[0]][overload[1]]
    trailer = _trailer(function, tuple(text for text, _ in outputs))
    return mine, unit.text(trailer, feeds, NO_NEIGHBORS)


def _argument(name: str, glsl_type: str, value: object) -> dict[str, Value]:
    """One value, or if a matrix or an array varies, one for each of its parts."""
    element = split_array(glsl_type)[0]
    if element not in NUMERIC or isinstance(value, str):
        return {name: checked_value(name, glsl_type, value)}
    # NaN and infinity are fair inputs to a function under test.
    is_float = NUMERIC[element].scalar == "float"
    array = real_array(name, value) if is_float else checked_value(name, glsl_type, value).array
    array, shape = with_width(name, glsl_type, array), _shape_of(glsl_type)
    if array.shape[array.ndim - len(shape) :] != shape:
        raise ValueError(
            f"{name} is a {glsl_type}, so its shape ends in {shape}; it has shape {array.shape}"
        )
    if array.shape == shape:
        return {name: Value(glsl_type, 0, array)}
    parts = _parts(name, glsl_type)
    return {p.name: Value(p.type, NUMERIC[p.type].rows, array[p.place]) for p in parts}


def _nested(members: Mapping[str, Any]) -> Any:
    """From the ends of full names, such as "[0].color", to lists and dicts."""
    if "" in members:
        return members[""]
    groups: dict[str, dict[str, Any]] = {}
    for path, array in members.items():
        key = path[0] + root_of(path[1:])
        groups.setdefault(key, {})[path[len(key) :]] = array
    if next(iter(groups))[0] == "[":
        return [_nested(groups[f"[{index}]"]) for index in range(len(groups))]
    return {key[1:]: _nested(group) for key, group in groups.items()}


class GLSLFunction:
    """What `glsl_function` returns."""

    def __init__(self, unit: Unit, name: str, values: Mapping[str, object]) -> None:
        function = self._function = _choose(unit, name)
        self._unit, self.__name__ = unit, str(function.name)
        self._overload = self.__name__, unit.functions[function.name].index(function)
        self._types = {k: kind for p in _inputs(function) for k, kind in unit.members(p).items()}
        self._results = {result.name: unit.members(result) for result in _results(function)}
        members = [item for each in self._results.values() for item in each.items()]
        if not members or any(split_array(kind)[0] not in NUMERIC for _, kind in members):
            raise ValueError(f"{name} must return numbers, or have an out parameter of numbers")
        self._parts = {member: list(_parts(member, kind)) for member, kind in members}
        parts = (part for each in self._parts.values() for part in each)
        self._outputs = tuple((text, NUMERIC[p.type].rows) for p in parts for text in _outputs(p))
        total = f"vec4(0){''.join(f' + {text}' for text, _ in self._outputs)}"
        active = unit.uniforms(_trailer(function, (total,)), f"{PREFIX}call()[0]")
        self._needed = [key.removeprefix(ARGUMENT) for key in active if key.startswith(ARGUMENT)]
        own = {key: uniform for key, uniform in active.items() if not key.startswith(ARGUMENT)}
        self._values = glsl_uniforms.bind(unit, own, values) | unit.own_values

    def _arguments(self, given: Mapping[str, object]) -> dict[str, Value]:
        """Of a struct, only the members that the function reads are needed."""
        members = dict(pair for item in given.items() for pair in flattened(*item))
        for name in sorted(members.keys() - self._types.keys()):
            known = [other for other in self._types if root_of(other) == root_of(name)]
            problem = "is a struct" if name in given else "is no member"
            raise TypeError(f"{name} {problem}; give a dict that sets these: {', '.join(known)}")
        if missing := [name for name in self._needed if name not in members]:
            raise TypeError(f"{self!r} needs a value for: {', '.join(missing)}")
        values: dict[str, Value] = {}
        for name, value in members.items():
            values |= _argument(name, self._types[name], self._turned(self._types[name], value))
        return values

    def __call__(self, /, *arguments: object, **keywords: object) -> Any:
        names = [str(parameter.name) for parameter in _inputs(self._function)]
        if len(arguments) > len(names) or keywords.keys() != set(names[len(arguments) :]):
            given = [f"{len(arguments)} by position", *keywords]
            raise TypeError(f"{self!r} takes {', '.join(names)}, and got {', '.join(given)}")
        values = self._arguments(dict(zip(names, arguments, strict=False)) | keywords)
        shape = broadcast_shape(
            {name: value.shape for name, value in values.items()}
            | {f"uniform {name}": value.shape for name, value in self._values.items()}
        )
        values = self._values | {ARGUMENT + name: value for name, value in values.items()}
        outputs = [
            (np.empty(shape + (width,) * (width > 1), np.float32), Field("result", width))
            for _, width in self._outputs
        ]
        for first in range(0, len(outputs), _OUTPUTS_PER_DRAW):
            some = slice(first, first + _OUTPUTS_PER_DRAW)
            program_for = partial(_program, self._unit, self._overload, self._outputs[some])
            glsl_uniforms.run(program_for, [], outputs[some], values)
        drawn = (array for array, _ in outputs)
        results = tuple(
            _nested(
                {k.removeprefix(root): self._joined(k, t, shape, drawn) for k, t in types.items()}
            )
            for root, types in self._results.items()
        )
        return results if len(results) > 1 else results[0]

    def _joined(
        self, name: str, glsl_type: str, shape: tuple[int, ...], drawn: Iterator[NDArray[Any]]
    ) -> NDArray[Any]:
        scalar = NUMERIC[split_array(glsl_type)[0]].scalar
        if scalar == "float" and self._parts[name][0].name == name:
            return next(drawn)
        array: NDArray[Any] = np.empty(shape + _shape_of(glsl_type), _DTYPES[scalar])
        for part in self._parts[name]:
            value = next(drawn)
            if scalar in ("int", "uint"):
                value = value.astype(np.uint32) << 16 | next(drawn).astype(np.uint32)
            array[part.place] = value
        return np.asarray(self._turned(glsl_type, array))

    def _turned(self, glsl_type: str, value: Any) -> Any:
        """Between the layouts of a matrix in the user's language and in GLSL."""
        turns = self._unit.is_transposed and is_matrix(glsl_type) and np.ndim(value) > 1
        return np.swapaxes(value, -1, -2) if turns else value

    def __repr__(self) -> str:
        listed = (
            f"{p.storage} " * (p.storage in ("out", "inout")) + f"{p.full_type} {p.name}"
            for p in self._function.parameters
        )
        return f"<GLSL {self._function.result.full_type} {self.__name__}({', '.join(listed)})>"
