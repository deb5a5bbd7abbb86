"""An open GL context, with its caches of programs and tables. The caller holds the lock."""

from __future__ import annotations

import weakref
from collections import Counter, OrderedDict
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pbrpy import _gl
from pbrpy._base.errors import DeviceLimitError
from pbrpy.backends.gl.runtime.device import Limits, Route
from pbrpy.backends.gl.runtime.loop_limit import BOUNDED
from pbrpy.backends.gl.runtime.program import FULL_SCREEN, Draw, Program
from pbrpy.backends.gl.runtime.storage import Buffer, Image, Pool, Resource
from pbrpy.backends.gl.runtime.texture import TARGETS, WRAPS, FilteredTexture, textures_for

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from pbrpy._gl import Storage

MAX_PROGRAMS = 128
MAX_TABLES = 256
MAX_TABLE_BYTES = 512 << 20
# In evaluations of a BRDF, until the device has been timed. A user's may be far slower than ours.
FIRST_WORK_PER_DRAW, FIRST_USER_WORK_PER_DRAW = 1 << 23, 1 << 19


class _Table(NamedTuple):
    array: weakref.ref[NDArray[Any] | FilteredTexture]
    storage: Storage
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
        self.pool = Pool(self._create, partial(_gl.delete_storage, self._handle))
        self.traffic: Counter[str] = Counter()

    def close(self) -> None:
        _gl.close_context(self._handle)

    def object_counts(self) -> dict[str, int]:
        tables = {"tables": len(self._tables), "table_bytes": self._table_bytes()}
        targets = {"targets": len(self.pool), "target_bytes": self.pool.nbytes}
        return _gl.object_counts(self._handle) | tables | targets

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
            FIRST_WORK_PER_DRAW if all(BOUNDED in t for t in texts) else FIRST_USER_WORK_PER_DRAW,
        )
        if len(self._programs) > MAX_PROGRAMS:
            _gl.delete_program(self._handle, self._programs.popitem(last=False)[1].id)
        return program

    def submit(self, program: Program, draw: Draw) -> bool:
        """With `draw.counts`, it waits and returns whether any fragment was kept."""
        streams = []
        samplers: list[tuple[int, int, int]] = []
        values = program.pack(draw.uniforms)
        arrays = []  # of samplers, each with the place of its first element among `samplers`
        tables = 0
        for sampler in program.samplers:
            name, is_buffer = sampler.name, sampler.type == "samplerBuffer"
            given, target = draw.inputs.get(name), TARGETS.get(sampler.type, 0)
            if name in draw.streams and is_buffer:
                self._check_rows("stream", name, len(np.atleast_1d(draw.streams[name])))
                streams.append((name, sampler.location, draw.streams[name]))
            elif isinstance(given, Resource):
                storage = self.pool.storage_of(given)
                if isinstance(given, Buffer):
                    self._check_rows("buffer", name, given.nbytes // (4 * given.channels))
                    _gl.set_channels(self._handle, storage, given.channels)
                samplers.append((sampler.location, target, storage[0]))
            elif given is not None and is_buffer:
                samplers.append((sampler.location, target, self._table(name, given, in_use=tables)))
                tables += 1
            elif textures := textures_for(sampler, draw.uniforms.get(name)):
                arrays.append((sampler, len(samplers)))
                for texture in textures:
                    samplers.append((-1, target, self._table(name, texture, in_use=tables)))
                    tables += 1
            else:
                raise ValueError(
                    f"the shader reads uniform {name!r} ({sampler.type}), "
                    "and no stream or table of that name and type was given"
                )
        for sampler, first in arrays:
            units = len(streams) + first + np.arange(sampler.length, dtype=np.int32)
            values.append((sampler.location, sampler.code, units.tobytes()))

        def attached(image: Image | None) -> tuple[int, bool, bool]:
            if image is None:
                return 0, False, False
            clear = draw.clears and not image.is_written
            return self.pool.storage_of(image)[0], image.format == "i", clear

        any_kept = _gl.draw(
            self._handle,
            program.id,
            program.width_location,
            draw.viewport,
            draw.scissor,
            list(map(attached, draw.targets)),
            attached(draw.depth)[::2],
            draw.adds,
            draw.counts,
            draw.points,
            values,
            streams,
            draw.stream_set,
            samplers,
            list(draw.runs),
        )
        for image in filter(None, (*draw.targets, draw.depth)):
            image.is_written = True
        self.traffic["draws"] += 1
        self.traffic["synchronizations"] += draw.counts
        self.traffic["bytes_uploaded"] += sum(items.nbytes for *_, items in streams)
        return any_kept

    def copy(self, image: Image, buffer: Buffer, offset: int = 0) -> None:
        """Starts a copy that stays on the device."""
        texture, target = self.pool.storage_of(image)[0], self.pool.storage_of(buffer)[1]
        _gl.copy_image(self._handle, texture, image.layout, target, offset)
        buffer.is_written = True

    def read(self, source: Image | Buffer, out: NDArray[Any]) -> None:
        texture, buffer = self.pool.storage_of(source)
        (_gl.read_buffer if buffer else _gl.read_image)(self._handle, buffer or texture, out)
        self.traffic["bytes_read"] += out.nbytes

    layout_of = staticmethod(_gl.layout_of)

    def set_fence(self) -> int:
        return _gl.set_fence(self._handle)

    def wait(self, fence: int, nanoseconds: int) -> bool:
        finished = _gl.wait_for_fence(self._handle, fence, nanoseconds)
        self.traffic["synchronizations"] += finished
        return finished

    def _create(self, resource: Resource) -> Storage:
        if isinstance(resource, Buffer):
            return _gl.create_buffer(self._handle, resource.nbytes, resource.channels, None)
        assert isinstance(resource, Image)
        if max(resource.height, resource.width) > self.limits.max_size:
            raise DeviceLimitError(
                f"an output is {resource.width} x {resource.height}, "
                f"and the device's limit is {self.limits.max_size}"
            )
        return _gl.create_image(self._handle, resource.layout)

    def _table(self, name: str, array: NDArray[Any] | FilteredTexture, *, in_use: int) -> int:
        """The texture that holds `array`. The `in_use` most recent tables are not evicted."""
        table = self._tables.get(id(array))
        is_fixed = not (isinstance(array, np.ndarray) and array.flags.writeable)
        if table and table.array() is array and is_fixed:
            self._tables.move_to_end(id(array))
            return table.storage[0]
        self._check_table(name, array)
        # A dead array's id may be this one's, so these go before it is added.
        for key in [key for key, table in self._tables.items() if table.array() is None]:
            self._drop_table(key)
        while len(self._tables) > in_use and (
            len(self._tables) >= MAX_TABLES or self._table_bytes() + array.nbytes > MAX_TABLE_BYTES
        ):
            self._drop_table(next(iter(self._tables)))
        if isinstance(array, FilteredTexture):
            (s, t), target = array.wrap, TARGETS[array.type]
            options = WRAPS[s], WRAPS[t], array.linear, array.generates_mipmaps
            storage = _gl.create_texture(self._handle, target, array.levels, *options)
        else:
            storage = _gl.create_buffer(self._handle, 0, 4, array)
        self.traffic["bytes_uploaded"] += array.nbytes
        self._tables[id(array)] = _Table(weakref.ref(array), storage, array.nbytes)
        return storage[0]

    def _check_table(self, name: str, array: NDArray[Any] | FilteredTexture) -> None:
        if isinstance(array, FilteredTexture):
            if (side := max(array.levels[0].shape)) > self.limits.max_size:
                raise DeviceLimitError(
                    f"texture {name!r} has a side of {side}, "
                    f"and the device's limit is {self.limits.max_size}"
                )
            return
        if not (
            isinstance(array, np.ndarray)
            and array.dtype == np.float32
            and array.ndim > 1
            and array.shape[-1] == 4
            and array.flags.c_contiguous
        ):
            raise ValueError(f"table {name!r} must be C-contiguous float32 of shape (N, 4)")
        if array.flags.writeable:
            raise ValueError(f"table {name!r} must be read-only, because it is uploaded only once")
        self._check_rows("table", name, array.size // 4)

    def _check_rows(self, kind: str, name: str, rows: int) -> None:
        if rows > self.limits.max_texels:
            raise DeviceLimitError(
                f"{kind} {name!r} has {rows} rows, "
                f"and the device's limit is {self.limits.max_texels}"
            )

    def _table_bytes(self) -> int:
        return sum(table.nbytes for table in self._tables.values())

    def _drop_table(self, key: int) -> None:
        _gl.delete_storage(self._handle, self._tables.pop(key).storage)
