from typing import Any, NewType, TypeAlias

from numpy.typing import NDArray

Context = NewType("Context", object)

# name, location, GL type, GLSL type, scalar kind ("" if not a number), length, initial value
UniformInfo: TypeAlias = tuple[str, int, int, str, str, int, bytes]
Layout: TypeAlias = tuple[int, int, int, str]  # height, width, channels, and a format or "depth"
Storage: TypeAlias = tuple[int, int]  # a texture, and its buffer or 0
Rectangle: TypeAlias = tuple[int, int, int, int]  # x, y, width, height

def find_routes() -> list[tuple[bool, bool, bool, int]]:
    """Per route: surfaceless, software, NVIDIA, and CUDA's index or -1."""

def open_context(route: int, /) -> tuple[Context, tuple[str, str, str], tuple[int, int, int]]:
    """The context; its renderer, vendor and version; its limits on size, texels and samplers."""

def close_context(context: Context, /) -> None: ...
def object_counts(context: Context, /) -> dict[str, int]: ...
def link_program(context: Context, sources: tuple[str, ...], /) -> tuple[int, list[UniformInfo]]:
    """Link one vertex shader and the fragment shaders that follow it."""

def delete_program(context: Context, program: int, /) -> None: ...
def layout_of(array: NDArray[Any], name: str, /) -> Layout:
    """Checks that an image can be read into it."""

def create_image(context: Context, layout: Layout, /) -> Storage: ...
def create_buffer(
    context: Context, nbytes: int, channels: int, data: NDArray[Any] | None, /
) -> Storage: ...
def create_texture(
    context: Context,
    target: int,
    levels: tuple[NDArray[Any], ...],
    wrap_s: int,
    wrap_t: int,
    linear: bool,
    generates_mipmaps: bool,
    /,
) -> Storage: ...
def set_channels(context: Context, buffer: Storage, channels: int, /) -> None: ...
def delete_storage(context: Context, storage: Storage, /) -> None: ...
def read_image(context: Context, texture: int, out: NDArray[Any], /) -> None: ...
def copy_image(
    context: Context, texture: int, layout: Layout, buffer: int, offset: int, /
) -> None: ...
def read_buffer(context: Context, buffer: int, out: NDArray[Any], /) -> None: ...

# `GlrDraw` in csrc/gl/draw.h explains the arguments.
def draw(
    context: Context,
    program: int,
    width_location: int,
    viewport: Rectangle,
    scissor: Rectangle,
    targets: list[tuple[int, bool, bool]],  # texture, holds integers, clear
    depth: tuple[int, bool],  # texture, clear
    adds: bool,
    counts: bool,
    points: bool,
    values: list[tuple[int, int, bytes]],  # location, GL type, value
    streams: list[tuple[str, int, NDArray[Any]]],  # name, location, items
    stream_set: bool,
    samplers: list[tuple[int, int, int]],  # location, target, texture
    runs: list[tuple[int, int, bool]],  # first, count, double-sided
    /,
) -> bool: ...
def set_fence(context: Context, /) -> int: ...
def wait_for_fence(context: Context, fence: int, nanoseconds: int, /) -> bool: ...
