"""Running a fragment shader over arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pbrpy.backends.gl.runtime.device import Limits
from pbrpy.backends.gl.runtime.program import FULL_SCREEN, WIDTH_UNIFORM, Triangles, Uniform
from pbrpy.backends.gl.runtime.queue import MAX_OUTPUTS, NOTHING, Queue
from pbrpy.backends.gl.runtime.session import current_device, with_context
from pbrpy.backends.gl.runtime.storage import Image

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


MAX_STREAMS = 12


def draw(
    fragment: str | tuple[str, ...],
    outputs: Sequence[NDArray[Any]],
    *,
    triangles: Triangles = FULL_SCREEN,
    uniforms: Mapping[str, ArrayLike] = NOTHING,
    streams: Mapping[str, NDArray[Any]] = NOTHING,
    tables: Mapping[str, NDArray[Any]] = NOTHING,
) -> None:
    """Run a fragment shader once for each pixel of `outputs`, and fill them.

    Inputs that the shader does not use are ignored.

    Args:
        fragment: GLSL 3.30 text, or a tuple of texts to link into one program.
        outputs: one (H, W, C) float32 or uint8 array per `layout(location = i) out vec4`, with C
            from 1 to 4. Each may be a tile of a larger array. Row 0 is gl_FragCoord.y = 0.5.
            A discarded pixel is 0. An `out int` takes (H, W, 1) int32, with -1 in place of 0.
        triangles: the pixels to run; the others are 0.
        uniforms: numbers or arrays, converted to the declared types. A matrix is given row by
            row, so that `m * v` in GLSL is `m @ v`. One left out has its initial value.
        streams: C-contiguous (N, C) float32 arrays with an item per pixel, row by row, declared
            by `stream_source`. With N under H * W, the remaining pixels read arbitrary values.
        tables: read-only C-contiguous (N, 4) float32 arrays, each a `uniform samplerBuffer`.
            An array is uploaded once and then recognised by identity, so it must never change.
    """
    with new_queue() as queue:
        images = images_for(outputs)
        if not outputs[0].size:
            queue.work_per_draw(fragment, triangles.shader)  # It must still compile.
            return
        depth = None if triangles.runs is None else Image(*images[0].layout[:2], 1, "depth")
        queue.draw(
            fragment,
            images,
            triangles=triangles,
            uniforms=uniforms,
            inputs=tables,
            streams=streams,
            depth=depth,
        )
        queue.read(images, outputs)
        del images, depth  # so that the pool can let go of large ones


def new_queue() -> Queue:
    return Queue(with_context)


def images_for(outputs: Sequence[NDArray[Any]]) -> list[Image]:
    if not 1 <= len(outputs) <= MAX_OUTPUTS:
        raise ValueError(f"a draw takes 1 to {MAX_OUTPUTS} outputs, not {len(outputs)}")
    named = [(out, f"outputs[{index}]") for index, out in enumerate(outputs)]
    layouts = with_context(lambda context: [context.layout_of(*pair) for pair in named])
    for (_, name), layout in zip(named, layouts, strict=True):
        if layout[:2] != layouts[0][:2]:
            raise ValueError(f"{name} must have the height and width of outputs[0]")
    return [Image(*layout) for layout in layouts]


def stream_source(name: str, channels: int) -> str:
    """GLSL that declares a stream and `vec4 read_<name>()`, which returns this pixel's item.

    Components past `channels` are those of (0, 0, 0, 1).
    """
    if not (name.isascii() and name.isidentifier()):
        raise ValueError(f"a stream's name must be a GLSL identifier, not {name!r}")
    if channels not in (1, 2, 3, 4):
        raise ValueError(f"stream {name!r} must have 1 to 4 channels, not {channels!r}")
    return (
        f"#ifndef PBR_STREAMS\n#define PBR_STREAMS\nuniform int {WIDTH_UNIFORM};\n#endif\n"
        f"uniform samplerBuffer {name};\n"
        f"vec4 read_{name}() {{\n"
        f"    return texelFetch({name}, "
        f"int(gl_FragCoord.y) * {WIDTH_UNIFORM} + int(gl_FragCoord.x));\n"
        "}\n"
    )


def chunk_shape() -> tuple[int, int]:
    """The (H, W) at which to draw a long run of items on the current device."""
    rows, columns = (1024, 1024) if current_device().hardware else (128, 512)
    return min(rows, limits().max_texels // columns), columns


def describe_uniforms(fragment: str | tuple[str, ...]) -> dict[str, Uniform]:
    """Each uniform that the shader uses, as the driver describes it."""
    program = with_context(lambda context: context.program(fragment))
    return {uniform.name: uniform for uniform in program.uniforms}


def active_uniforms(fragment: str | tuple[str, ...]) -> dict[str, tuple[str, int]]:
    """The GLSL type and array length (1 for no array) of each uniform that the shader uses."""
    return {name: (u.type, u.length) for name, u in describe_uniforms(fragment).items()}


def limits() -> Limits:
    """The limits of the current device."""
    return with_context(lambda context: context.limits)


def object_counts() -> dict[str, int]:
    """How many programs, tables and targets the context holds, and the bytes that it keeps."""
    return with_context(lambda context: context.object_counts())


def traffic() -> dict[str, int]:
    """The context's totals so far: draws, synchronizations, bytes_uploaded and bytes_read."""
    return with_context(lambda context: dict(context.traffic))
