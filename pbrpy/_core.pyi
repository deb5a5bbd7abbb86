from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.kernel import FlatScene, Kernel, Rows, TracedScene, Window
from pbrpy._base.mips import Planes, Texels

_T = TypeVar("_T")

MAX_THREADS: int
MAX_WINDOW_PIXELS: int
# Best first, with whether this processor runs each.
INSTRUCTION_SETS: dict[str, bool]
# The files of shaders/, by relative path.
SHADERS: dict[str, str]

# Runs an operation (its position in schema.OPERATIONS). Several results come as a tuple.
def run(operation: int, kernel: Kernel, inputs: tuple[object, ...], out: object, /) -> Any: ...

# Runs schema.SHADE. The scene's only binding is of the kernel's model, and its rows are not read.
def shade(scene: FlatScene, kernel: Kernel, inputs: tuple[object, ...], out: object, /) -> Any: ...

# Checks what `run` would, and returns the inputs, the parameters and float32 outputs, unfilled.
def plan(
    operation: int, kernel: Kernel, inputs: tuple[object, ...], out: object, /
) -> tuple[NDArray[Any], ...]: ...

# Whether each is None, a number, a plain ndarray, or a tuple or list that starts with a number.
def are_plain(*values: object) -> bool: ...

# Runs a conversion (its position in schema.CONVERSIONS), with arithmetic in either precision.
def convert(
    conversion: int, inputs: tuple[object, ...], out: object, in_double: bool, /
) -> Any: ...

# The (c, h, w) planes of an image that is halved so many times.
def shrink(texels: Texels, across: int, down: int, /) -> Planes: ...

# Fills `out` with the blocks of a mip chain, but for its first levels. Returns the values' range.
def mipmap(texels: Texels, skipped: int, gathered: bool, out: Rows, /) -> tuple[float, float]: ...
def render(scene: FlatScene, out: NDArray[Any], /) -> None: ...
def render_mesh(scene: FlatScene, flags: bytes, window: Window, out: NDArray[Any], /) -> None: ...

# As `Batch` in pbrpy/fitting/batched.py calls it. csrc/cpu/fitting.h describes the arrays.
def fit(
    kernel: Kernel,
    shape: tuple[int, int],
    arrays: tuple[NDArray[Any], ...],
    unknowns: tuple[tuple[float, ...], ...],
    floor: float,
    tilts_cosine: bool,
    max_steps: int,
    x: Rows,
    statistics: Rows,
    residuals: Rows = ...,
    inverse: Rows = ...,
    /,
) -> None: ...

# The members of a `Bvh` whose nodes have 4, 8 or 16 children.
def build_bvh(vertices: Rows, triangles: Rows, width: int, /) -> tuple[object, Rows, Rows]: ...

# As `Implementation.trace` in pbrpy/backends/__init__.py.
def trace(scene: TracedScene, pixels: Rows, samples: int, out: Rows, /) -> None: ...

# Puts the scene's backdrop behind a linear (H, W, 4) image, and tone maps it if the scene says so.
def finish_picture(scene: FlatScene, linear: Rows, out: NDArray[Any], /) -> None: ...

# Fills an (H, W, 4) image as `Filtering` in csrc/cpu/kernel.h says.
def filter_environment(
    filter: int,
    source: Rows,
    taps: Rows,
    wider_share: float,
    wider: Rows,
    alpha: float,
    to_panorama: bool,
    out: Rows,
    /,
) -> None: ...
def tone_map(settings: bytes, linear: NDArray[np.float32], out: NDArray[np.uint8], /) -> None: ...

# Calls `function`: on a thread of its own, if this one has under 1 MiB of stack left.
def with_large_stack(function: Callable[[], _T], /) -> _T: ...
def get_threads() -> int: ...
def set_threads(threads: int, /) -> None: ...
def get_instruction_set() -> str: ...
def set_instruction_set(name: str, /) -> None: ...

# One ufunc per entry of schema.TERMS.
def __getattr__(name: str) -> np.ufunc: ...
