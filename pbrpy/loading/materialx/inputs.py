"""A surface shader's inputs, with an account of those that nothing has used."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pbrpy._base import schema
from pbrpy._base.arguments import suggestion
from pbrpy.loading.materialx import values
from pbrpy.loading.materialx.graph import GEOMETRY, Graph, Use, is_connected
from pbrpy.loading.materialx.textures import as_texture, as_vector
from pbrpy.loading.materialx.values import (
    Image,
    InvalidError,
    Pattern,
    UnsupportedError,
    Value,
    constant,
)
from pbrpy.models.mapping import VECTOR_MAPS

Parameters = dict[str, Value]

# A parameter that takes each kind of direction.
_LIKE = {"Nworld": "geometry_normal", "Tworld": "geometry_tangent"}


class Inputs:
    def __init__(self, graph: Graph, shader: Use) -> None:
        self._graph, self._shader = graph, shader
        self._ports = {port.getName(): port for port in shader.definition.getActiveInputs()}
        self._seen: set[str] = set()

    def __getitem__(self, name: str) -> Value:
        """The input's value, or its default where that is reported as unsupported."""
        try:
            return self._value(name)
        except UnsupportedError as error:
            self.report(f"{name}: {error}")
            return self._default(name)

    def _value(self, name: str) -> Value:
        self._seen.add(name)
        default = self._default(name)
        if not self.is_set(name):
            return default
        is_direction = self._geometry(name) in GEOMETRY
        follow = self._graph.direction if is_direction else self._graph.value
        try:
            value = values.resize(follow(self._shader, name), len(default.bias))
            if value.source is not None:
                _argument(_LIKE.get(self._geometry(name), name if name == "normal" else ""), value)
        except UnsupportedError as error:
            port, _ = self._graph.port(self._shader, name)
            if isinstance(error, InvalidError) or not is_connected(port):
                raise
            pattern = Pattern(name, tuple(default.bias.tolist()), is_direction)
            return values.variables(pattern, len(default.bias))
        if np.isnan(value.bias).any() or (value.source and not np.isfinite(value.weights).all()):
            raise UnsupportedError("a value that is not a number")
        if is_direction and _is_literal(self._graph.port(self._shader, name)[0]):
            # Exporters write an unconnected input's default, or zeros.
            if not np.allclose(np.cross(value.bias, default.bias), 0, atol=0.01):
                raise UnsupportedError("a constant direction in world space")
            return default
        return value

    def if_usable(self, field: schema.Field) -> Value | None:
        """An input that has no effect, and so is not worth a report or an error."""
        reported = len(self._graph.unsupported)
        try:
            value = self._value(field.name)
            _argument(field.name, value)
            if isinstance(value.source, Pattern):
                return None
            if isinstance(value.source, Image):
                self._graph.open(value.source.files[0])
        except (UnsupportedError, ValueError, OSError):
            return None
        finally:
            del self._graph.unsupported[reported:]
        if value.source is None and field.name not in VECTOR_MAPS:
            return constant(np.clip(value.bias, field.low, field.high))
        return value

    def renamed(self, *same: str, **renamed: str) -> Parameters:
        return {name: self[name] for name in same} | {n: self[s] for n, s in renamed.items()}

    def _geometry(self, name: str) -> str:
        """The geometric property that the input has by default."""
        return str(self._ports[name].getAttribute("defaultgeomprop")) if name in self._ports else ""

    def _default(self, name: str) -> Value:
        port = self._ports.get(name)
        text = port.getValueString() if port else "0"
        if not text:
            return constant(GEOMETRY.get(self._geometry(name), np.inf))
        return constant(np.array(text.replace("false", "0").split(","), np.float64))

    def is_set(self, name: str) -> bool:
        port, _ = self._graph.port(self._shader, name)
        return port is not None and port.getParent().getCategory() != "nodedef"

    def number(self, name: str) -> float:
        """An input that only a constant can stand for."""
        value = self[name]
        if value.source is not None:
            self.report(f"{name}: a value that varies, where only a constant can be used")
            value = self._default(name)
        return float(value.bias[0])

    def fold(self, operation: Callable[..., Value], value: Value, *names: str) -> Value:
        """`operation` on a value and some inputs, or the value alone if that is too much."""
        try:
            return operation(value, *(self[name] for name in names))
        except UnsupportedError as error:
            self.report(f"{' and '.join(names)}: {error}")
            return value

    def product(self, name: str, weight: str) -> Value:
        return self.fold(values.multiply, self[name], weight)

    def skip(self, *prefixes: str) -> None:
        """Passes over inputs that have no effect, as those of a layer whose weight is 0."""
        self._seen.update(name for name in self._ports if name.startswith(prefixes))

    def report(self, what: str) -> None:
        self._graph.unsupported.append(what)

    def note(self, what: str) -> None:
        self._graph.notes.append(what)

    def report_the_rest(self) -> None:
        for port in self._shader.node.getInputs():
            name = port.getName()
            if name not in self._ports:
                hint = suggestion(name, self._ports)
                self.report(f"{name}, which this shader does not have.{hint}".removesuffix("."))
            elif name not in self._seen and not self[name].equals(self._default(name).bias):
                self.report(name)

    def arguments(self, parameters: Mapping[str, Value]) -> dict[str, Any]:
        """Each parameter's numbers, `Map` or pattern. What none can stand for is reported."""
        arguments: dict[str, Any] = {}
        for name, value in parameters.items():
            try:
                if (argument := _argument(name, value)) is not None:
                    arguments[name] = argument
            except UnsupportedError as error:
                self.report(f"{name}: {error}")
        return arguments


def _argument(name: str, value: Value) -> Any:
    if isinstance(value.source, Pattern):
        return value
    if name in VECTOR_MAPS:
        return as_vector(value, *VECTOR_MAPS[name], takes_constants=name.startswith("geometry_"))
    return value.bias if value.source is None else as_texture(value)


def _is_literal(port: Any) -> bool:
    node = port.getConnectedNode()
    return node is None or bool(node.getCategory() == "constant")
