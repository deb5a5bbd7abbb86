"""Runs a GLSL function over every element of broadcast arrays, a chunk at a time."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy import _core
from pbrpy._base.conversions import convert, packed
from pbrpy._base.schema import Field
from pbrpy.backends.gl import relay, sources
from pbrpy.backends.gl.runtime import drawing
from pbrpy.backends.gl.runtime.program import Triangles
from pbrpy.backends.gl.runtime.queue import NOTHING
from pbrpy.backends.gl.runtime.session import current_device
from pbrpy.backends.gl.runtime.storage import Image


class Source(NamedTuple):
    """Where the shader finds an operand: in a stream from some channel on, or in a constant."""

    width: int
    stream: int | None = None
    channel: int = 0
    relayed: range | None = None


Layout = tuple[Source, ...]
Slab = tuple[int | slice, ...]


def _items(array: NDArray[Any], field: Field) -> NDArray[Any]:
    return array[..., None] if field.width == 1 else array


def _is_constant(items: NDArray[Any]) -> bool:
    return all(n == 1 or s == 0 for n, s in zip(items.shape[:-1], items.strides, strict=False))


def _lay_out(operands: Sequence[NDArray[Any]]) -> Layout:
    """A stream per varying operand, which needs no copy; shared ones if there are too many."""
    varying = [not _is_constant(items) for items in operands]
    share = sum(varying) > drawing.MAX_STREAMS
    filled: list[int] = []
    layout = []
    for items, varies in zip(operands, varying, strict=True):
        width = items.shape[-1]
        if not varies:
            layout.append(Source(width))
            continue
        room = [stream for stream, used in enumerate(filled) if share and used + width <= 4]
        if not room:
            filled.append(0)
        stream = room[0] if room else len(filled) - 1
        layout.append(Source(width, stream, filled[stream]))
        filled[stream] += width
    if len(filled) > drawing.MAX_STREAMS:
        raise ValueError(f"GL takes at most {4 * drawing.MAX_STREAMS} varying numbers per element")
    if not current_device().hardware:
        constant = {row: source.width for row, source in enumerate(layout) if not varying[row]}
        for row, place in relay.allocate(constant).items():
            layout[row] = layout[row]._replace(relayed=place)
    return tuple(layout)


def _relayed(layout: Layout) -> relay.Places:
    return {row: source.relayed for row, source in enumerate(layout) if source.relayed}


def _declare_constants(layout: Layout) -> str:
    return f"uniform vec4 pbr_constant_rows[{len(layout) or 1}];\n"


@lru_cache(maxsize=256)
def _triangle(layout: Layout) -> Triangles:
    start = sources.VERSION + _declare_constants(layout) + relay.writer(_relayed(layout))
    return Triangles(start + _core.SHADERS["entry/items.vert"], 1)


def declare_operands(layout: Layout) -> str:
    streams = sorted({source.stream for source in layout if source.stream is not None})
    return (
        _declare_constants(layout)
        + relay.declare("in", _relayed(layout))
        + "noperspective in vec2 pbr_item_place;\nflat in int pbr_item_stride;\n"
        + "#define pbr_item (int(pbr_item_place.y) * pbr_item_stride + int(pbr_item_place.x))\n"
        + "".join(f"uniform samplerBuffer pbr_stream{stream};\n" for stream in streams)
    )


def operand_expressions(layout: Layout) -> list[str]:
    """GLSL for each operand. Operand i, when constant, is row i of `pbr_constant_rows`."""
    return [
        relay.value(relayed)
        if relayed
        else f"pbr_constant_rows[{index}].{'xyzw'[:width]}"
        if stream is None
        else f"texelFetch(pbr_stream{stream}, pbr_item).{'xyzw'[channel : channel + width]}"
        for index, (width, stream, channel, relayed) in enumerate(layout)
    ]


def write_outputs(statements: str, values: Sequence[tuple[str, int]]) -> str:
    """A `main` that runs `statements`, then writes each (expression, width) to an output."""
    targets = "".join(
        f"layout(location = {i}) out vec4 pbr_output{i};\n" for i in range(len(values))
    )
    writes = "".join(
        f"    pbr_output{i} = vec4({value}{', 0.0' * (4 - width)});\n"
        for i, (value, width) in enumerate(values)
    )
    return f"{targets}void main() {{\n{statements}{writes}}}\n"


def _slabs(shape: tuple[int, ...], limit: int) -> Iterator[Slab]:
    """Indices that cut an array of `shape` into pieces of at most `limit` elements, in order."""
    axis = next(axis for axis in range(len(shape)) if math.prod(shape[axis + 1 :]) <= limit)
    step = limit // math.prod(shape[axis + 1 :])
    for outer in np.ndindex(shape[:axis]):
        for start in range(0, shape[axis], step):
            yield (*outer, slice(start, start + step))


def _narrowed(items: NDArray[Any], field: Field) -> NDArray[np.float32]:
    if field.is_direction and items.dtype.char == "d":
        # Its length may be beyond float32.
        out = np.empty(items.shape, np.float32)
        items = convert("normalize", items, out=out, in_double=True)
    return packed(items)


def _stream(parts: Sequence[tuple[NDArray[Any], Field]], slab: Slab) -> NDArray[np.float32]:
    pieces = [_narrowed(items[slab], field).reshape(-1, field.width) for items, field in parts]
    return np.concatenate(pieces, -1) if len(pieces) > 1 else pieces[0]


def run_map(
    program_for: Callable[[Layout], str | tuple[str, ...]],
    inputs: Sequence[tuple[NDArray[Any], Field]],
    outputs: Sequence[tuple[NDArray[Any], Field]],
    *,
    cost: int = 1,
    uniforms: Mapping[str, Any] = NOTHING,
    tables: Mapping[str, NDArray[Any]] = NOTHING,
) -> None:
    """Fills `outputs` from `inputs`. A field of width 1 has no channel axis."""
    results = [np.atleast_2d(_items(array, field)) for array, field in outputs]
    shape = results[0].shape[:-1]
    if 0 in shape:
        current_device()  # a backend asked for by name fails even when there is nothing to do
        return
    operands = [_items(array, field) for array, field in inputs]
    layout = _lay_out(operands)
    fragment = program_for(layout)
    discards = not isinstance(fragment, str) and any("discard" in text for text in fragment[1:])

    constants = np.zeros((len(operands), 4), np.float32)
    streams: dict[str, list[tuple[NDArray[Any], Field]]] = {}
    for index, (items, source) in enumerate(zip(operands, layout, strict=True)):
        field = inputs[index][1]
        if source.stream is None:
            constants[index, : source.width] = _narrowed(items[(0,) * (items.ndim - 1)], field)
        else:
            spread = np.broadcast_to(items, (*shape, source.width))
            streams.setdefault(f"pbr_stream{source.stream}", []).append((spread, field))
    uniforms = {**uniforms, "pbr_constant_rows": constants}

    rows, columns = drawing.chunk_shape()
    with drawing.new_queue() as queue:
        for slab in _slabs(shape, rows * columns):
            pieces = [result[slab] for result in results]
            count = math.prod(pieces[0].shape[:-1])
            # Fragments run in blocks of four rows, so one long row would waste most of each block.
            width = min(-(-count // 4), columns)
            size = (-(-count // width), width)
            images = [Image(*size, piece.shape[-1]) for piece in pieces]
            chunk = {name: _stream(parts, slab) for name, parts in streams.items()}
            queue.draw(
                fragment,
                images,
                cost=cost,
                triangles=_triangle(layout),
                uniforms={**uniforms, "pbr_stream_height": size[0]},
                inputs=tables,
                streams=chunk,
                clears=discards,
            )
            targets = [_target(piece, size) for piece in pieces]
            queue.read(images, targets, partial(_scatter, targets, pieces))


def _scatter(targets: list[NDArray[Any]], pieces: list[NDArray[Any]]) -> None:
    for target, piece in zip(targets, pieces, strict=True):
        if target.base is None:
            piece[...] = target.ravel()[: piece.size].reshape(piece.shape)


def _target(piece: NDArray[Any], size: tuple[int, int]) -> NDArray[Any]:
    """The piece itself as an image, if GL can write there; otherwise a new array."""
    shape = (*size, piece.shape[-1])
    if piece.dtype == np.float32 and piece.flags.carray and piece.size == math.prod(shape):
        return piece.reshape(shape)
    return np.empty(shape, np.float32)
