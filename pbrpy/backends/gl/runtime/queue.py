"""The draws and read-backs of one call: short enough for a watchdog, and overlapped.

The context is locked for one step at a time, so that other threads' calls overlap with this one.
"""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

import numpy as np

from pbrpy._base.errors import GLError
from pbrpy.backends.gl.runtime import loop_limit
from pbrpy.backends.gl.runtime.program import FULL_SCREEN, Draw, Program, Run, Triangles
from pbrpy.backends.gl.runtime.storage import Buffer, Image, Resource

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from pbrpy._gl import Rectangle
    from pbrpy.backends.gl.runtime.context import Context

_T = TypeVar("_T")

# A draw should take about this long. Watchdogs allow two seconds or more.
DRAW_SECONDS = 0.1
_LEAST_WORK, _MOST_WORK = 1 << 12, 1 << 34
_WAIT_NANOSECONDS = 1_000_000
MAX_OUTPUTS = 8
_NOTHING_DRAWN = "#version 330 core\nvoid main() {}"

NOTHING: Mapping[str, Any] = MappingProxyType({})


def _pieces(area: Rectangle, pixels: int) -> Iterator[Rectangle]:
    """Rectangles of about so many pixels, in whole blocks of 4 x 4 that keep derivatives intact."""
    x, y, width, height = area
    rows = height if pixels >= width * height else max(pixels // width & -4, 4)
    columns = width if pixels >= width * rows else max(pixels // rows & -4, 4)
    for top in range(y, y + height, rows):
        for left in range(x, x + width, columns):
            yield left, top, min(columns, x + width - left), min(rows, y + height - top)


class _Read(NamedTuple):
    fence: int
    sources: Sequence[Image | Buffer]
    outputs: Sequence[NDArray[Any]]
    then: Callable[[], None] | None


class Queue:
    """A context manager. The arrays given to `read` are filled by the time that it is left."""

    def __init__(self, with_context: Callable[[Callable[[Context], Any]], Any]) -> None:
        self._with_context = with_context
        self._context: Context | None = None
        self._reads: deque[_Read] = deque()
        self._stream_set = False
        # The draws since the device was last idle: their programs, and their share of DRAW_SECONDS.
        self._timed: set[Program] = set()
        self._load = self._started = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error is None and self._context:
            while self._reads:
                self._complete(self._reads.popleft())
            self._step(lambda context: context.pool.trim())

    def _step(self, action: Callable[[Context], _T]) -> _T:
        def on_the_same_context(context: Context) -> _T:
            if self._context not in (None, context):
                raise GLError("the GL context was lost in the middle of a call; try it again")
            return action(context)

        result: _T = self._with_context(on_the_same_context)
        return result

    def work_per_draw(self, fragment: str | tuple[str, ...], vertex: str) -> int:
        return self._step(lambda context: context.program(fragment, vertex)).work_per_draw

    def draw(
        self,
        fragment: str | tuple[str, ...],
        targets: Sequence[Image],
        *,
        cost: float = 1,
        triangles: Triangles = FULL_SCREEN,
        viewport: Rectangle | None = None,
        area: Rectangle | None = None,
        uniforms: Mapping[str, ArrayLike] = NOTHING,
        inputs: Mapping[str, NDArray[Any] | Resource] = NOTHING,
        streams: Mapping[str, NDArray[Any]] = NOTHING,
        depth: Image | None = None,
        clears: bool = True,
        adds: bool = False,
        points: bool = False,
        counts: bool = False,
    ) -> bool:
        """Runs a shader over `area`, in as many draws as `cost` evaluations a pixel need.

        With a `depth`, it is the caller who keeps the draw short. `Draw` explains the rest.
        """
        attached: list[Image | None] = list(targets)
        texts, flag = fragment, None
        checked = loop_limit.with_check(fragment, MAX_OUTPUTS - 1)
        if checked and not self._step(lambda context: context.device.hardware):
            if len(targets) >= MAX_OUTPUTS:
                raise ValueError(f"a shader with a loop can have {MAX_OUTPUTS - 1} outputs at most")
            texts, flag, clears = checked, Image(targets[0].height, targets[0].width, 1, "B"), True
            attached += [*[None] * (MAX_OUTPUTS - 1 - len(targets)), flag]
        viewport = viewport or (0, 0, targets[0].width, targets[0].height)
        runs = [Run(0, triangles.total, True)] if triangles.runs is None else triangles.runs
        draw = Draw(
            *(attached, viewport, area or viewport, runs, uniforms, inputs, streams),
            *(self._stream_set, depth, clears, adds, points, counts),
        )
        self._stream_set ^= bool(streams)
        any_kept = self._submit(texts, triangles.shader, draw, cost)
        if flag:
            was_cut = np.empty((flag.height, flag.width, 1), np.uint8)
            self._step(lambda context: context.read(flag, was_cut))
            if was_cut.any():
                raise loop_limit.error()
        return any_kept

    def _submit(self, texts: str | tuple[str, ...], vertex: str, draw: Draw, cost: float) -> bool:
        work = draw.scissor[2] * draw.scissor[3] * cost

        def submit_if_it_fits(context: Context) -> tuple[Program, bool | None]:
            program = context.program(texts, vertex)
            load = work / program.work_per_draw
            is_least = draw.depth is not None or max(draw.scissor[2:]) <= 4
            if self._load + load > 1 and (self._load > 0 or not is_least):
                return program, None
            any_kept = context.submit(program, draw)
            # A driver may compile at the first draw, which says nothing of the device's speed.
            if not (self._load and program.has_drawn):
                self._started = time.perf_counter()
            self._context, program.has_drawn = context, True
            self._timed.add(program)
            self._load += load
            return program, any_kept

        while True:
            program, any_kept = self._step(submit_if_it_fits)
            if any_kept is not None:
                return any_kept
            if not self._load:
                pieces = _pieces(draw.scissor, int(program.work_per_draw / cost))
                kept = [self._submit(texts, vertex, draw._replace(scissor=p), cost) for p in pieces]
                return any(kept)
            self._wait(self._step(lambda context: context.set_fence()))
            self._measure()

    def _wait(self, fence: int) -> None:
        while not self._step(lambda context: context.wait(fence, _WAIT_NANOSECONDS)):
            time.sleep(1e-5)  # Another thread takes the lock.

    def _measure(self) -> None:
        """Sizes later draws by the time that the last ones took, now that they have finished."""
        share = (time.perf_counter() - self._started) / DRAW_SECONDS
        if share > 2 or (self._load > 0.25 and share < 0.5 * self._load):
            factor = min(self._load / max(share, 1e-6), 8)
            for program in self._timed:
                work = int(program.work_per_draw * factor)
                program.work_per_draw = min(max(work, _LEAST_WORK), _MOST_WORK)
        self._timed.clear()
        self._load = 0.0

    def clear(self, targets: Sequence[Image]) -> None:
        self.draw(_NOTHING_DRAWN, targets, cost=0, triangles=FULL_SCREEN._replace(total=0))

    def as_table(self, image: Image, channels: int) -> Buffer:
        """A copy on the device. llvmpipe reads a buffer several times faster than an image."""
        buffer = Buffer(image.nbytes, channels)
        self.copy(image, buffer, 0)
        return buffer

    def copy(self, image: Image, buffer: Buffer, offset: int) -> None:
        self._step(lambda context: context.copy(image, buffer, offset))

    def read(
        self,
        images: Sequence[Image],
        outputs: Sequence[NDArray[Any]],
        then: Callable[[], None] | None = None,
    ) -> None:
        """Starts to read the images. The next read waits for them, and then calls `then`."""

        def start(context: Context) -> None:
            # A software device's images are in main memory already.
            sources: list[Image | Buffer] = list(images)
            for index, image in enumerate(images if context.device.hardware else ()):
                sources[index] = buffer = Buffer(image.nbytes)
                context.copy(image, buffer)
            self._reads.append(_Read(context.set_fence(), sources, outputs, then))

        self._step(start)
        while len(self._reads) > 1:
            self._complete(self._reads.popleft())

    def _complete(self, read: _Read) -> None:
        self._wait(read.fence)
        if not self._reads:
            self._measure()
        self._step(lambda context: list(map(context.read, read.sources, read.outputs)))
        if read.then:
            read.then()
