"""An open GL context, with its caches of programs and tables. The caller holds the lock."""

from __future__ import annotations

import weakref
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pbrpy import _gl
from pbrpy._base.errors import DeviceLimitError
from pbrpy.backends.gl.runtime.device import Limits, Route
from pbrpy.backends.gl.runtime.program import FULL_SCREEN, Program, Triangles

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

MAX_PROGRAMS = 128
MAX_TABLES = 256
MAX_TABLE_BYTES = 512 << 20


class _Table(NamedTuple):
    array: weakref.ref[NDArray[Any]]
    texture: int
    nbytes: int


def find_routes() -> list[Route]:
    return [Route(number, *facts) for number, facts in enumerate(_gl.find_routes())]


class Context:
    def __init__(self, route: Route) -> None:
        self._handle, names, limits = _gl.open_context(route.number)
        self.device = route.describe(*names)
        self.limits = Limits(*limits)
        self._programs: OrderedDict[tuple[str, str | tuple[str, ...]], Program] = OrderedDict()
        self._tables: OrderedDict[int, _Table] = OrderedDict()

    def close(self) -> None:
        _gl.close_context(self._handle)

    def object_counts(self) -> dict[str, int]:
        return {**_gl.object_counts(self._handle), "table_bytes": self._table_bytes()}

    def program(self, fragment: str | tuple[str, ...], vertex: str = FULL_SCREEN.shader) -> Program:
        key = vertex, fragment
        if program := self._programs.get(key):
            self._programs.move_to_end(key)
            return program
        texts = (fragment,) if isinstance(fragment, str) else fragment
        if not texts or not all(isinstance(text, str) for text in texts):
            raise TypeError("fragment must be GLSL text, or a tuple of one or more texts")
        program = self._programs[key] = Program(
            *_gl.link_program(self._handle, (vertex, *texts)),
            discards=any("discard" in text for text in texts),
        )
        if len(self._programs) > MAX_PROGRAMS:
            _gl.delete_program(self._handle, self._programs.popitem(last=False)[1].id)
        return program

    def draw(
        self,
        fragment: str | tuple[str, ...],
        outputs: Sequence[NDArray[Any]],
        triangles: Triangles,
        uniforms: Mapping[str, ArrayLike],
        streams: Mapping[str, NDArray[Any]],
        tables: Mapping[str, NDArray[Any]],
    ) -> None:
        program = self.program(fragment, triangles.shader)
        values = program.pack(uniforms)
        bound_streams = []
        bound_tables: list[tuple[int, int]] = []
        for sampler in program.samplers:
            name = sampler.name
            if name in streams and sampler.type == "samplerBuffer":
                self._check_rows("stream", name, streams[name])
                bound_streams.append((name, sampler.location, streams[name]))
            elif name in tables and sampler.type == "samplerBuffer":
                texture = self._table(name, tables[name], in_use=len(bound_tables))
                bound_tables.append((sampler.location, texture))
            else:
                raise ValueError(
                    f"the shader reads uniform {name!r} ({sampler.type}), "
                    "and no stream or table of that name and type was given"
                )
        _gl.draw(
            self._handle,
            program.id,
            program.width_location,
            triangles.total,
            program.discards or triangles is not FULL_SCREEN,
            tuple(outputs),
            values,
            bound_streams,
            bound_tables,
            triangles.runs is not None,
            list(triangles.runs or ()),
        )

    def _table(self, name: str, array: NDArray[Any], *, in_use: int) -> int:
        """The texture that holds `array`. The `in_use` most recent tables are not evicted."""
        table = self._tables.get(id(array))
        if table and table.array() is array and not array.flags.writeable:
            self._tables.move_to_end(id(array))
            return table.texture
        self._check_table(name, array)
        # A dead array's id may be this one's, so these go before it is added.
        for key in [key for key, table in self._tables.items() if table.array() is None]:
            self._drop_table(key)
        while len(self._tables) > in_use and (
            len(self._tables) >= MAX_TABLES or self._table_bytes() + array.nbytes > MAX_TABLE_BYTES
        ):
            self._drop_table(next(iter(self._tables)))
        texture = _gl.create_table(self._handle, array)
        self._tables[id(array)] = _Table(weakref.ref(array), texture, array.nbytes)
        return texture

    def _check_table(self, name: str, array: NDArray[Any]) -> None:
        if not (
            isinstance(array, np.ndarray)
            and array.dtype == np.float32
            and array.shape[1:] == (4,)
            and array.flags.c_contiguous
        ):
            raise ValueError(f"table {name!r} must be C-contiguous float32 of shape (N, 4)")
        if array.flags.writeable:
            raise ValueError(f"table {name!r} must be read-only, because it is uploaded only once")
        self._check_rows("table", name, array)

    def _check_rows(self, kind: str, name: str, array: NDArray[Any]) -> None:
        if np.ndim(array) and len(array) > self.limits.max_texels:
            raise DeviceLimitError(
                f"{kind} {name!r} has {len(array)} rows, "
                f"and the device's limit is {self.limits.max_texels}"
            )

    def _table_bytes(self) -> int:
        return sum(table.nbytes for table in self._tables.values())

    def _drop_table(self, key: int) -> None:
        _gl.delete_table(self._handle, self._tables.pop(key).texture)
