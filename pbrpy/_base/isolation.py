"""Calls a function in another process, for libraries that a bad file can crash or hang.

A worker stays for the next call, and ends when its pipe closes.
"""

import atexit
import os
import pickle
import select
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from pbrpy._base import stopping

MAX_SECONDS = 300
MAX_BYTES = 8 << 30

_P = ParamSpec("_P")
_Result = TypeVar("_Result")

_idle: list[subprocess.Popen[bytes]] = []


def call(
    library: str, function: Callable[_P, _Result], *args: _P.args, **kwargs: _P.kwargs
) -> _Result:
    """The result of a module's function, or what it raises. A crash is a ValueError."""
    request = pickle.dumps((function, args, kwargs))
    worker = _take()
    assert worker.stdin
    assert worker.stdout
    try:
        worker.stdin.write(request)
        worker.stdin.flush()
        _wait(library, worker)
        outcome: _Result | Exception = pickle.load(worker.stdout)
    except BaseException as error:
        _end(worker)
        if isinstance(error, EOFError | BrokenPipeError | pickle.UnpicklingError):
            raise ValueError(f"{library} crashed on it (exit status {worker.returncode})") from None
        raise
    _idle.append(worker)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _take() -> subprocess.Popen[bytes]:
    with suppress(IndexError):
        while (worker := _idle.pop()).poll() is not None:
            _end(worker)
        return worker
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {__name__} as module; module.serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        start_new_session=True,  # Ctrl-C is for the caller.
    )


def _wait(library: str, worker: Any) -> None:
    deadline = time.monotonic() + MAX_SECONDS
    poller = select.poll()
    poller.register(worker.stdout, select.POLLIN)
    while not poller.poll(100):
        stopping.check()
        if time.monotonic() > deadline:
            raise ValueError(f"{library} takes more than the limit of {MAX_SECONDS} seconds on it")
        pages = int(Path(f"/proc/{worker.pid}/statm").read_text().split()[1])
        if pages * os.sysconf("SC_PAGE_SIZE") > MAX_BYTES:
            raise ValueError(f"{library} needs more than the limit of {MAX_BYTES >> 30} GiB for it")


def _end(worker: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), worker:
        worker.kill()
    worker.wait()


@atexit.register
def _end_all() -> None:
    while _idle:
        _end(_idle.pop())


# A forked child starts workers of its own. To its `poll`, the parent's have ended.
os.register_at_fork(after_in_child=_end_all)


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Libraries print.
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        try:
            function, args, kwargs = pickle.load(sys.stdin.buffer)
            outcome = function(*args, **kwargs)
        except Exception as error:
            is_plain = isinstance(error, OSError | ImportError)
            outcome = error if is_plain else ValueError(str(error).strip() or repr(error))
        pickle.dump(outcome, replies)
        replies.flush()
        del outcome
