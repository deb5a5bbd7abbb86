"""Textures that the device filters, for users' shaders."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pbrpy.backends.gl.runtime.program import Uniform

# GL's codes for the target of each type of sampler, and for each way to wrap.
TARGETS = {
    "sampler1D": 0x0DE0,
    "sampler2D": 0x0DE1,
    "isampler2D": 0x0DE1,
    "sampler3D": 0x806F,
    "sampler2DArray": 0x8C1A,
    "samplerCube": 0x8513,
    "samplerBuffer": 0x8C2A,
}
WRAPS = {"repeat": 0x2901, "clamp": 0x812F, "mirror": 0x8370}


@dataclass(frozen=True, eq=False)
class FilteredTexture:
    """The value of a sampler uniform. It is uploaded once, and then recognised by identity.

    Each level is a C-contiguous (layers, H, W, 4) array, whose row 0 is at v = 0.
    """

    type: str
    levels: tuple[NDArray[np.float32], ...]
    wrap: tuple[str, str] = ("clamp", "clamp")
    linear: bool = True
    generates_mipmaps: bool = False

    @property
    def nbytes(self) -> int:
        return sum(level.nbytes for level in self.levels) * (3 + self.generates_mipmaps) // 3


def textures_for(sampler: Uniform, value: object) -> list[FilteredTexture]:
    """One for each element of the sampler, or none if `value` does not fit it."""
    listed = value if isinstance(value, tuple) else (value,)
    textures = [t for t in listed if isinstance(t, FilteredTexture) and t.type == sampler.type]
    return textures[: sampler.length] if len(textures) >= sampler.length else []
