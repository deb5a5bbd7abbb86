"""A linked program, and the conversion of Python values to its uniforms."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from pbrpy._gl import Rectangle, UniformInfo
    from pbrpy.backends.gl.runtime.storage import Image, Resource

WIDTH_UNIFORM = "pbr_stream_width"  # set by the runtime, for a pixel to find its item

_SCALAR_BYTES = 4


class Run(NamedTuple):
    """Consecutive triangles. A front face is anticlockwise when row 0 is shown at the top."""

    first: int
    total: int
    double_sided: bool


class Triangles(NamedTuple):
    """What to draw: a vertex shader that places each corner by its gl_VertexID.

    With `runs`, only those triangles are drawn, and a pixel keeps the first of its nearest.
    """

    shader: str
    total: int
    runs: tuple[Run, ...] | None = None


FULL_SCREEN = Triangles(
    """#version 330 core
void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
}
""",
    1,
)


class Draw(NamedTuple):
    """One draw call. `inputs` holds tables, images and buffers by the names of their samplers."""

    targets: Sequence[Image | None]
    viewport: Rectangle
    scissor: Rectangle
    runs: Sequence[Run]
    uniforms: Mapping[str, ArrayLike]
    inputs: Mapping[str, NDArray[Any] | Resource]
    streams: Mapping[str, NDArray[Any]]
    stream_set: bool  # which of two sets of staging buffers they go through
    depth: Image | None  # with one, a pixel keeps the first of its nearest fragments
    clears: bool  # the targets that nothing has written yet
    adds: bool  # to what the targets hold
    points: bool  # in place of triangles
    counts: bool  # waits, to say whether any fragment was kept


class Uniform:
    """One active uniform, as the driver describes it."""

    def __init__(self, info: UniformInfo) -> None:
        name, self.location, self.code, self.type, self.scalar, self.length, self.initial = info
        self.name = name.removesuffix("[0]")
        self.is_array = name != self.name
        self.size = len(self.initial) // _SCALAR_BYTES

    def pack(self, value: ArrayLike) -> bytes:
        """The bytes that GL takes for `value`."""
        try:
            given = np.asarray(value)
        except ValueError as error:
            raise self._refusal("a regular array of numbers") from error
        if given.dtype.kind not in "fiub":
            raise self._refusal(f"numbers, not {given.dtype}")
        # A compiler may drop the unused end of an array, so whole extra elements are allowed.
        if given.size != self.size and not (
            self.is_array and given.size > self.size and given.size * self.length % self.size == 0
        ):
            raise self._refusal(f"{self.size} numbers, not {given.size}")
        if self.scalar == "f":
            return given.astype(np.float32, copy=False).tobytes()
        if self.scalar == "?":
            return given.astype(np.bool_).astype(np.int32).tobytes()
        with np.errstate(invalid="ignore"):
            whole = given.astype(self.scalar)
        if whole.tolist() != given.tolist():
            raise self._refusal(f"whole numbers that fit in {whole.dtype}")
        return whole.tobytes()

    def _refusal(self, needs: str) -> ValueError:
        declared = f"{self.type}[{self.length}]" if self.is_array else self.type
        return ValueError(f"uniform {self.name!r} is a {declared} and needs {needs}")


class Program:
    """A program's id, its active uniforms, and how much work one draw with it may hold."""

    def __init__(self, id: int, infos: Iterable[UniformInfo], work_per_draw: int) -> None:
        self.id = id
        self.work_per_draw = work_per_draw
        self.has_drawn = False
        by_name = {uniform.name: uniform for uniform in map(Uniform, infos)}
        width = by_name.pop(WIDTH_UNIFORM, None)
        self.width_location = width.location if width else -1
        self.uniforms = list(by_name.values())
        self._numbers = [u for u in self.uniforms if u.scalar and u.location >= 0]
        # Nothing can fill a member of a block, so a draw refuses it as a sampler without data.
        self.samplers = [u for u in self.uniforms if not u.scalar or u.location < 0]

    def pack(self, values: Mapping[str, ArrayLike]) -> list[tuple[int, int, bytes]]:
        """A value for every numeric uniform, so that no draw sees those of an earlier one."""
        return [
            (u.location, u.code, u.pack(values[u.name]) if u.name in values else u.initial)
            for u in self._numbers
        ]
