"""The CPU backend, and its settings. Neither setting changes a result by more than rounding."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy import _core
from pbrpy._base.arguments import choice, integer
from pbrpy._base.kernel import MeshFrame
from pbrpy._base.mips import Texels, mipmap

run = _core.run
shade_points = _core.shade
render_shape = _core.render
trace = _core.trace


def paths_at_once() -> int:
    return get_threads() << 21


def render_mesh(frame: MeshFrame, out: NDArray[Any]) -> None:
    if behind := frame.opaque_pass:
        picture = np.empty((behind.height, behind.width, 4), np.float32)
        render_mesh(behind, picture[None])
        frame = frame.with_tables(opaque_pass=mipmap(Texels(picture)).table)
    for index, image in enumerate(out):
        if index > 0:
            frame = frame.with_tables(materials=np.array([(0, index, 0, 0)], np.float32))
        for part, window in frame.windows(_core.MAX_WINDOW_PIXELS):
            _core.render_mesh(frame.scene, frame.flags, window, image[part])


def get_threads() -> int:
    """How many threads a large call uses."""
    return _core.get_threads()


def set_threads(threads: int | None) -> None:
    """Use this many threads; None means one for each core that the process may run on."""
    count = 0 if threads is None else integer("threads", threads, 1, _core.MAX_THREADS)
    _core.set_threads(count)


def instruction_sets() -> list[str]:
    """Those of "avx512", "avx2" and "baseline" that this processor runs, best first."""
    return [name for name, runs in _core.INSTRUCTION_SETS.items() if runs]


def instruction_set() -> str:
    """The instruction set in use."""
    return _core.get_instruction_set()


def set_instruction_set(name: str) -> None:
    """Use the kernels compiled for one of `instruction_sets()`."""
    _core.set_instruction_set(choice("the instruction set", name, instruction_sets()))


def _apply_environment() -> None:
    if threads := os.environ.get("PBRPY_THREADS", "").strip():
        number = int(threads) if threads.isdecimal() else threads
        set_threads(integer("PBRPY_THREADS", number, 1, _core.MAX_THREADS))
    if name := os.environ.get("PBRPY_ISA", "").strip().lower():
        set_instruction_set(choice("PBRPY_ISA", name, instruction_sets()))


_apply_environment()
