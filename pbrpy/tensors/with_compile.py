"""Makes a call of pbrpy one node of `torch.compile`'s first graph.

Its front end reads Python, and can follow neither NumPy nor C. The next stage runs that node on
tensors without values, and so records the same operations that an eager call makes.
"""

import pkgutil
from importlib import import_module
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from pbrpy.tensors.eager import eagerly
from pbrpy.tensors.holder import Holder, Opaque, Recipe

torch: Any = import_module("torch")

# A graph holds only tensors and constants, so it names any other object by its id.
_objects: WeakValueDictionary[int, Any] = WeakValueDictionary()


def _remember(value: object) -> None:
    _objects[id(value)] = value


def _named(value: object) -> int:
    _remember(value)
    return id(value)  # The compiled code is guarded by this.


def _taken_apart(value: Any, tensors: list[Any]) -> tuple[Any, ...]:
    """As nested tuples. It adds the value's tensors to `tensors`."""
    if isinstance(value, torch.Tensor):
        tensors.append(value)
        return "value", value
    if isinstance(value, np.ndarray):
        return "value", torch.as_tensor(value)
    if value is None or isinstance(value, (bool, int, float, str)):
        return "value", value
    if isinstance(value, (tuple, list)):
        return "tuple", tuple([_taken_apart(item, tensors) for item in value])
    if isinstance(value, Holder) and value._recipe is not None:
        arguments, base = value._recipe
        parts = _taken_apart((base, tuple(arguments.items())), tensors)
        return "recipe", _named(type(value)), parts
    return "object", _named(value)


def _put_together(parts: tuple[Any, ...]) -> Any:
    match parts:
        case "tuple", items:
            return tuple(map(_put_together, items))
        case "recipe", cls, recipe:
            base, arguments = _put_together(recipe)
            return Recipe(dict(arguments), base).follow(_objects[cls])
        case "object", name:
            value = _objects[name]
            return value.value if isinstance(value, Opaque) else value
    # A number that has changed between calls comes as a symbol, but the code depends on its value.
    symbols = {torch.SymFloat: float, torch.SymInt: int}
    return symbols.get(type(parts[1]), lambda value: value)(parts[1])


def _in_graph(function: str, parts: tuple[Any, ...]) -> Any:
    return pkgutil.resolve_name(function)(*_put_together(parts))


def _outside_graph(function: str, arguments: tuple[Any, ...]) -> Any:
    return pkgutil.resolve_name(function)(*arguments)


torch.compiler.assume_constant_result(_remember)
torch.compiler.allow_in_graph(_in_graph)


def call(function: str, *arguments: Any) -> Any:
    """`function` is "module:name"."""
    tensors: list[Any] = []
    parts = _taken_apart(arguments, tensors)
    return _in_graph(function, parts) if tensors else eagerly(_outside_graph, function, arguments)
