"""Loading pbrpy's parts on first use, from any thread."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# A thread that is itself being waited for, inside an `import` of one of these parts, must go on.
_LONGEST_WAIT_SECONDS = 10

_lock = threading.RLock()


@contextmanager
def in_turn() -> Iterator[None]:
    """Goes around an import of a part of pbrpy that happens inside a function.

    Two threads that enter a package by different modules can each hold a module that the other
    needs. Python then gives one of them a half-made module, and it raises ImportError.
    """
    lock = _lock
    held = lock.acquire(timeout=_LONGEST_WAIT_SECONDS)
    try:
        yield
    finally:
        if held:
            lock.release()


def _after_fork() -> None:
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_after_fork)
