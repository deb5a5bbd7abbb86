"""Ending a call on a worker thread, which Ctrl-C does not reach."""

from contextvars import ContextVar
from threading import Event

_request: ContextVar[Event | None] = ContextVar("stop_request", default=None)


def obey(request: Event) -> None:
    """From now on, a long call on this thread raises KeyboardInterrupt once `request` is set."""
    _request.set(request)


def check() -> None:
    """Both backends call this between pieces of work."""
    request = _request.get()
    if request is not None and request.is_set():
        raise KeyboardInterrupt
