"""Each D, G, V and F as a NumPy ufunc, in float32 and float64.

`alpha` is the square of the perceptual roughness, floored at 1e-4. V is G / (4 n·l n·v).
D, G and V are 0 where a cosine is not positive.
"""

from typing import TYPE_CHECKING

from pbrpy import _core
from pbrpy._base import schema

__all__ = list(schema.TERMS)
globals().update({name: getattr(_core, name) for name in __all__})

if TYPE_CHECKING:
    import numpy as np

    def __getattr__(name: str) -> np.ufunc: ...
