"""A call that `torch.compile` does not read. Importing this loads the compiler."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)


eagerly: Callable[..., Any] = import_module("torch").compiler.disable(_call)
