"""Runs seeded random cases, and reports each kind of failure with the case that shows it.

PBRPY_FUZZ=50 runs fifty times as many cases. PBRPY_FUZZ_CASE=123 runs one, and leaves its files.
"""

import os
import random
import re
import signal
import traceback
import warnings
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest

# Inputs are under a megabyte, so these are far out of proportion.
MAX_CPU_SECONDS = 60 if "PBRPY_SANITIZE" in os.environ else 5
MAX_NEW_KIB = 400_000


class Overdue(BaseException):
    """Not an Exception, which the code under test might catch."""


def _peak_kib():
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])


@contextmanager
def in_proportion():
    """Fails if the block takes too much processor time or memory."""

    def interrupt(*_):
        raise Overdue(f"it took over {MAX_CPU_SECONDS} s")

    Path("/proc/self/clear_refs").write_text("5")  # An earlier test's peak would hide this one's.
    peak = _peak_kib()
    previous = signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, MAX_CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
    assert _peak_kib() - peak < MAX_NEW_KIB


def fuzz(case, count, refusals=(), naming=""):
    """Calls `case(rng)`. It must return, or raise one of `refusals` that matches `naming`.

    Some cases must return, and some be refused if any may be: otherwise the inputs test too little.
    """
    only = os.environ.get("PBRPY_FUZZ_CASE")
    numbers = [int(only)] if only else range(count * int(os.environ.get("PBRPY_FUZZ", 1)))
    failures, outcomes = {}, Counter()
    for number in numbers:
        print(f"PBRPY_FUZZ_CASE={number}", end="\r", flush=True)  # With -s, it outlives a crash.
        try:
            with in_proportion(), warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".* is loaded without: ", UserWarning)
                case(random.Random(number))
            outcomes["returned"] += 1
        except (Exception, Overdue) as error:
            is_named = re.search(naming, _message(error)) or getattr(error, "filename", None)
            if isinstance(error, refusals) and is_named:
                outcomes["refused"] += 1
            else:
                kind = type(error), *_place(error)
                failures.setdefault(kind, f"PBRPY_FUZZ_CASE={number}\n{_account(error)}")
    print(f"\n{len(numbers):,} cases: {dict(outcomes)}")
    if failures:
        pytest.fail("\n".join(failures.values()), pytrace=False)
    assert only or (outcomes["returned"] and (outcomes["refused"] or not refusals))


def _message(error):
    return "\n".join([str(error), *getattr(error, "__notes__", ())])


def _place(error):
    frames = traceback.extract_tb(error.__traceback__)
    last = frames[-2 if isinstance(error, Overdue) else -1]
    return last.filename, last.lineno


def _account(error):
    frames = traceback.format_tb(error.__traceback__, limit=-4)
    return f"{''.join(frames)}{type(error).__name__}: {_message(error):.600}\n"
