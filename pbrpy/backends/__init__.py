"""The two backends, behind one interface. Nothing above this package asks which one it has."""

from collections.abc import Callable
from typing import Any, Literal, Protocol

from numpy.typing import NDArray

from pbrpy._base.kernel import FlatScene, Kernel, MeshFrame, Rows, TracedScene
from pbrpy.backends import cpu, gl

Backend = Literal["auto", "cpu", "gl"]
BACKENDS = ("auto", "cpu", "gl")


class Implementation(Protocol):
    def run(self, operation: int, kernel: Kernel, inputs: tuple[object, ...], out: Any, /) -> Any:
        """Runs one of `schema.OPERATIONS`, by its position. Several results come as a tuple."""

    def shade_points(
        self, scene: FlatScene, kernel: Kernel, inputs: tuple[object, ...], out: Any, /
    ) -> Any:
        """Runs `schema.SHADE`, with the kernel's parameters in place of the one binding's."""

    def render_shape(self, scene: FlatScene, out: NDArray[Any], /) -> None:
        """Fills (images, height, width, 4) with a built-in shape."""

    def render_mesh(self, frame: MeshFrame, out: NDArray[Any], /) -> None:
        """Fills (images, height, width, 4). A stack has one binding, and an image per material."""

    def trace(self, scene: TracedScene, pixels: Rows, samples: int, out: Rows, /) -> None:
        """Sums up to 256 samples of each pixel: a row of x, y and its first sample's index.

        `out` is (pixels, 2, 4): premultiplied RGBA, then the squares of R + G + B and the shadow.
        """

    def paths_at_once(self) -> int:
        """How many paths keep it busy for one call of `trace`."""


_IMPLEMENTATIONS: dict[str, Implementation] = {"cpu": cpu, "gl": gl}

# Arrays stay on the CPU by default, because moving them would cost more than the arithmetic.
RUN: dict[str, Callable[[int, Kernel, tuple[object, ...], Any], Any]] = {
    name: _IMPLEMENTATIONS.get(name, cpu).run for name in BACKENDS
}


def for_render(wanted: str, offered: set[str]) -> Implementation:
    """Here "auto" is the CPU if that is `offered`: `rendering.auto` has named GL where it pays."""
    if wanted == "auto":
        wanted = "cpu" if "cpu" in offered else "gl"
    return _IMPLEMENTATIONS[wanted]
