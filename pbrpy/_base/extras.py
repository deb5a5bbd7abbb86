"""Imports the libraries that only some users need."""

import importlib
from typing import Any


def require(module: str, extra: str) -> Any:
    """Imports `module`, or says how to install the extra of pbrpy that brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {error.name or module}, which is not installed: "
            f"pip install 'pbrpy[{extra}]'",
            name=error.name,
        ) from None
