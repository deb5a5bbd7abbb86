"""The exceptions that pbrpy defines, and a way to say where a ValueError arose."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def prefixed(place: object, *others: type[Exception]) -> Iterator[None]:
    """Raises a ValueError, or one of the `others`, again as a ValueError that names its place."""
    caught: tuple[type[Exception], ...] = (ValueError, *others)
    try:
        yield
    except caught as error:
        raise ValueError(f"{place}: {error}") from None


class GLError(RuntimeError):
    """OpenGL is unavailable or failed. The message says what was tried and what to do."""

    __module__ = "pbrpy"


class ContextLostError(GLError):
    """Another library destroyed the GL context between two calls."""


class DeviceResetError(GLError):
    """The GPU was reset, and the work in flight is lost. The next call makes a new context."""


class DeviceLimitError(GLError, ValueError):
    """The device cannot hold a table, a stream or an output."""


class CompileError(GLError):
    """A shader did not compile or link. `log` is the driver's own account."""

    __module__ = "pbrpy"

    def __init__(self, log: str) -> None:
        super().__init__(log)
        self.log = log

    def __str__(self) -> str:
        return f"the shader did not compile or link:\n{self.log.rstrip()}"


class LoopLimitError(GLError):
    """The driver ended a shader's loops early, so its result is wrong."""
