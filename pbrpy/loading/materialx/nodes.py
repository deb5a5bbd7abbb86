"""The nodes that a `Texture`'s options can stand for, and those in the library's own image nodes
and colour conversions. Any other is baked. `get` gives an input's value by name.
"""

from collections.abc import Callable

import numpy as np

from pbrpy.loading.materialx import values
from pbrpy.loading.materialx.values import UnsupportedError, Value, constant, numbers

Get = Callable[[str], Value]

_SWITCHED = 10


def _number(get: Get, name: str) -> float:
    return float(numbers(get(name), f"the input {name!r}")[0])


def _binary(operation: Callable[[Value, Value], Value]) -> Callable[[Get], Value]:
    return lambda get: operation(get("in1"), get("in2"))


def _of_constants(operation: np.ufunc) -> Callable[[Get], Value]:
    def apply(a: Value, b: Value) -> Value:
        values.check_widths(a, b)
        return constant(operation(numbers(a, operation.__name__), numbers(b, operation.__name__)))

    return _binary(apply)


def _rotate2d(get: Get) -> Value:
    angle = np.radians(_number(get, "amount"))
    cos, sin = np.cos(angle), np.sin(angle)
    return values.transform([[cos, sin], [-sin, cos]], get("in"))


def _rotate3d(get: Get) -> Value:
    """Clockwise, as seen from the axis's tip."""
    axis, angle = _normalize(values.resize(get("axis"), 3)).bias, np.radians(_number(get, "amount"))
    along, across = np.outer(axis, axis), np.cross(np.eye(3), axis).T
    matrix = along + np.cos(angle) * (np.eye(3) - along) + np.sin(angle) * across
    return values.transform(matrix, get("in"))


def _normalize(value: Value) -> Value:
    vector = numbers(value, "the normalisation")
    return constant(vector / np.linalg.norm(vector))


def _transform_matrix(get: Get) -> Value:
    value = get("in")
    width = len(value.bias)
    matrix = numbers(get("mat"), "a matrix")
    if len(matrix) != width**2:
        value = values.combine(value, constant(1))
    if len(matrix) != len(value.bias) ** 2:
        raise UnsupportedError(f"a matrix of {len(matrix)} numbers on {width} components")
    return values.transform(matrix.reshape(len(value.bias), -1).T[:width], value)


def _luminance(get: Get) -> Value:
    value = get("in")
    matrix = np.eye(max(len(value.bias), 3))
    matrix[:3, :3] = numbers(values.resize(get("lumacoeffs"), 3), "a luminance")
    return values.transform(matrix, value)


def _normal_map(get: Get) -> Value:
    """The normal in tangent space."""
    x, y = numbers(values.resize(get("scale"), 2), "a normal map's scale")
    centred = values.subtract(values.multiply(get("in"), constant(2)), constant(1))
    return values.multiply(centred, constant((x, y, 1)))


def _combine(count: int) -> Callable[[Get], Value]:
    return lambda get: values.combine(*(get(f"in{index + 1}") for index in range(count)))


NODES: dict[str, Callable[[Get], Value]] = {
    "constant": lambda get: get("value"),
    "dot": lambda get: get("in"),
    "add": _binary(values.add),
    "subtract": _binary(values.subtract),
    "multiply": _binary(values.multiply),
    "divide": _binary(values.divide),
    "power": _of_constants(np.power),
    "max": _of_constants(np.maximum),
    "invert": lambda get: values.subtract(get("amount"), get("in")),
    "mix": lambda get: values.mix(get("bg"), get("fg"), get("mix")),
    "rotate2d": _rotate2d,
    "rotate3d": _rotate3d,
    "normalize": lambda get: _normalize(get("in")),
    "transformmatrix": _transform_matrix,
    "luminance": _luminance,
    "normalmap": _normal_map,
    "extract": lambda get: values.component(get("in"), get("index")),
    "switch": lambda get: get(f"in{values.index(get('which'), 'which', _SWITCHED) + 1}"),
    "ifgreater": lambda get: get(
        "in1" if _number(get, "value1") > _number(get, "value2") else "in2"
    ),
    **{f"combine{count}": _combine(count) for count in (2, 3, 4)},
}
