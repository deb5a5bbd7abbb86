"""Keeps OpenImageIO usable in a forked child, which inherits thread pools but not their threads.

Its Python API has no thread count for one file, and the process's counts belong to the user. So
the pools are drained just before a fork, and both processes get the same counts back after it.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakSet

_NO_THREADS = {"threads": 1, "exr_threads": -1}

_fork_lock = threading.Lock()
_calls: WeakSet[Any] = WeakSet()  # A lock for each call in progress, held until it returns.
_saved_counts: dict[str, int] = {}


@contextmanager
def openimageio() -> Iterator[Any]:
    """The module. A fork waits until the block ends, so these blocks must not nest."""
    import OpenImageIO

    call = threading.RLock()
    with call:
        with _fork_lock:
            _calls.add(call)
        yield OpenImageIO


def _drain_pools() -> None:
    _fork_lock.acquire()
    for call in list(_calls):
        with call:
            pass
    library = sys.modules.get("OpenImageIO.OpenImageIO")
    if library is not None:
        for name, count in _NO_THREADS.items():
            _saved_counts[name] = library.get_int_attribute(name)
            library.attribute(name, count)
        library.ImageOutput.create("exr")  # OpenEXR's own pool is resized only here.


def _restore_pools() -> None:
    try:
        while _saved_counts:
            sys.modules["OpenImageIO.OpenImageIO"].attribute(*_saved_counts.popitem())
    finally:
        _fork_lock.release()


os.register_at_fork(
    before=_drain_pools, after_in_parent=_restore_pools, after_in_child=_restore_pools
)
