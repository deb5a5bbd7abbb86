"""Imports the libraries that only some users need."""

import importlib
from typing import Any


def missing(module: str, extra: str) -> ModuleNotFoundError:
    return ModuleNotFoundError(
        f"this needs {module}, which is not installed: pip install 'pbrpy[{extra}]'", name=module
    )


def require(module: str, extra: str) -> Any:
    """Imports `module`, or says how to install the extra of pbrpy that brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise missing(error.name or module, extra) from None
