"""Fixtures that run a test on each backend, instruction set and precision."""

import gc
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass

import numpy as np
import pytest

import pbrpy
from tests import rounding

collect_ignore = ["drivers"]  # `make drivers` installs what these need, and runs them.


@dataclass(frozen=True)
class Engine:
    """One way of computing: a backend, a precision and, on the CPU, an instruction set."""

    backend: str
    dtype: type
    instruction_set: str | None = None

    def __str__(self):
        return f"{self.instruction_set or self.backend}-{self.dtype.__name__}"

    def cast(self, *arrays):
        return tuple(np.asarray(array, self.dtype) for array in arrays)

    def _call(self, method, *arrays, tangent=None, **options):
        if tangent is not None:
            options["tangent"] = np.asarray(tangent, self.dtype)
        result = method(*self.cast(*arrays), backend=self.backend, **options)
        for part in result if isinstance(result, tuple) else [result]:
            assert part.dtype == self.dtype
        return result

    def eval(self, model, n, v, l, **options):
        return self._call(model.eval, n, v, l, **options)

    def sample(self, model, n, v, u, **options):
        return self._call(model.sample, n, v, u, **options)

    def pdf(self, model, n, v, l, **options):
        return self._call(model.pdf, n, v, l, **options)

    def albedo(self, model, n_dot_v, **options):
        return self._call(model.albedo, n_dot_v, **options)


def pytest_addoption(parser):
    parser.addoption("--full-size", action="store_true", help="run tests/stress at its full size")
    parser.addoption(
        "--cpu-kernels",
        action="store_true",
        help="run only the tests of CPU kernels that PBRPY_ISA affects",
    )
    parser.addoption(
        "--gl-rounding",
        type=lambda text: [int(pattern) for pattern in text.split(",")],
        metavar="0,1,2",
        help="run each test under these patterns of error, which tests/rounding.py describes",
    )


# These folders are slow, and reach no CPU kernel that the others do not.
NOT_REPEATED = (
    "batch",
    "cli",
    "export",
    "gl",
    "loading",
    "notebook",
    "plot",
    "stress",
    "testing",
    "glsl",
)


def _follows_the_default_set(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    backend = getattr(parameters.get("main_engine"), "backend", parameters.get("backend"))
    return not (
        backend == "gl"
        or parameters.keys() & {"engine", "instruction_set"}
        or item.get_closest_marker("unsanitized")
        or item.nodeid.split("/")[1] in NOT_REPEATED
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("--cpu-kernels"):
        items[:] = filter(_follows_the_default_set, items)


def pytest_collection_finish():
    gc.freeze()  # Each full collection would otherwise visit thousands of test items again.


def pytest_sessionfinish():
    gc.unfreeze()


def pytest_generate_tests(metafunc):
    if patterns := metafunc.config.getoption("--gl-rounding"):
        metafunc.parametrize("_gl_rounding", patterns, indirect=True, ids="rounding{}".format)
    if "instruction_set" in metafunc.fixturenames:
        metafunc.parametrize("instruction_set", pbrpy.instruction_sets(), indirect=True)
    if "engine" in metafunc.fixturenames:
        cpu = [
            Engine("cpu", dtype, name)
            for dtype in (np.float64, np.float32)
            for name in pbrpy.instruction_sets()
        ]
        metafunc.parametrize("engine", [*cpu, Engine("gl", np.float32)], indirect=True, ids=str)


@pytest.fixture(autouse=True)
def _gl_rounding(request):
    with pytest.MonkeyPatch.context() as patch:
        if hasattr(request, "param"):
            rounding.inject(patch, request.param)
        yield


def _using(name):
    previous = pbrpy.instruction_set()
    pbrpy.set_instruction_set(name or previous)
    return lambda: pbrpy.set_instruction_set(previous)


@pytest.fixture
def instruction_set(request):
    """Each instruction set that this CPU runs, in force during the test."""
    restore = _using(request.param)
    yield request.param
    restore()


@pytest.fixture
def engine(request):
    """float64 and float32 on each instruction set, and GL."""
    restore = _using(request.param.instruction_set)
    yield request.param
    restore()


CPU_ENGINES = [Engine("cpu", np.float64), Engine("cpu", np.float32)]


@pytest.fixture(params=CPU_ENGINES, ids=str)
def cpu_engine(request):
    """float64 and float32 on the default instruction set."""
    return request.param


@pytest.fixture(params=[*CPU_ENGINES, Engine("gl", np.float32)], ids=str)
def main_engine(request):
    """`cpu_engine` and GL, for tests too costly to repeat on each instruction set."""
    return request.param


@pytest.fixture(params=["cpu", "gl"])
def backend(request):
    return request.param


@pytest.fixture
def rng():
    return np.random.default_rng(1982)


@pytest.fixture
def set_threads():
    """pbrpy.set_threads, undone after the test."""
    previous = pbrpy.get_threads()
    yield pbrpy.set_threads
    pbrpy.set_threads(previous)


@pytest.fixture
def run_python():
    """Run source in a new interpreter and return what it printed. A failure or a hang fails."""

    def run(source, *arguments, timeout=60, **environment):
        result = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(source), *arguments],
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=timeout * (5 if "PBRPY_SANITIZE" in os.environ else 1),
        )
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    return run
