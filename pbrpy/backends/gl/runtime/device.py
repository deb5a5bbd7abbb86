"""What a device is, and the order in which devices are tried."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

_SOFTWARE_RENDERERS = (
    "llvmpipe",
    "softpipe",
    "swrast",
    "swiftshader",
    "software rasterizer",
    "microsoft basic render",
)
# WSL shares the host's GPU through this, and EGL lists Mesa's driver for it, d3d12, as software.
_WSL_GPU = Path("/dev/dxg")


@dataclass(frozen=True)
class Device:
    """An OpenGL device. `index` and any part of `name` select it in `set_device`."""

    index: int
    name: str
    vendor: str
    version: str
    hardware: bool

    def __str__(self) -> str:
        kind = "hardware" if self.hardware else "software"
        return f"{self.index}: {self.name}, {kind}, OpenGL {self.version}"


class Limits(NamedTuple):
    """What one draw may ask of a device."""

    max_size: int  # the longest side of an output
    max_texels: int  # the rows of a table
    max_samplers: int  # streams and tables together


class Route(NamedTuple):
    """A way to reach a driver, with what EGL tells before the driver is started."""

    number: int
    surfaceless: bool
    software: bool
    nvidia: bool
    cuda_index: int

    def __str__(self) -> str:
        return "the surfaceless platform" if self.surfaceless else f"EGL device {self.number}"

    @property
    def may_be_hardware(self) -> bool:
        return not self.surfaceless and (not self.software or _WSL_GPU.exists())

    def describe(self, renderer: str, vendor: str, version: str) -> Device:
        software = self.software and not renderer.startswith("D3D12")
        # Mesa renders in software on a card for which it has no driver.
        software |= any(name in renderer.lower() for name in _SOFTWARE_RENDERERS)
        return Device(self.number, renderer, vendor, version, hardware=not software)


def default_order(routes: Iterable[Route], *, cuda_restricted: bool) -> list[Route]:
    """Hardware first, in CUDA's order; then software; then the surfaceless platform.

    Under CUDA_VISIBLE_DEVICES, an NVIDIA card with no CUDA index is taken to be hidden.
    """
    return sorted(
        (r for r in routes if not (cuda_restricted and r.nvidia and r.cuda_index < 0)),
        key=lambda r: (r.surfaceless, r.software, r.cuda_index < 0, r.cuda_index),
    )
