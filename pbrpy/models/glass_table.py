"""The energy that rough glass loses by scattering only once. `make tables` computes it again.

shaders/terms/glass_table.h reads it. The file holds a little-endian float32 for each of `CURVES`
at each node, in the order of `nodes()`.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pbrpy._base import schema
from pbrpy._base.kernel import Rows
from pbrpy.models import tables

PATH = Path(__file__).with_name("glass_table.f32")

# What the microfacets reflect short of the critical angle: nothing, or an option of `fresnel`.
CURVES = ("clear", "schlick", "exact")

_SIZE, _DENSER, _THINNER = (schema.TABLES[f"GLASS_{key}"] for key in ("SIZE", "DENSER", "THINNER"))


def nodes() -> dict[str, NDArray[np.float64]]:
    """`eta` is the far side's index over that of the eye's side."""
    roots = np.r_[np.linspace(-1, 0, _DENSER + 1), np.linspace(0, 1, _THINNER + 1)[1:]]
    steps = np.linspace(0, 1, _SIZE)
    root, roughness, root_cosine = np.meshgrid(roots, steps, steps, indexing="ij")
    contrast = np.sign(root) * root**4 * (1 - 1e-6)
    return {
        "eta": (1 + contrast) / (1 - contrast),
        "roughness": roughness,
        "n_dot_v": np.maximum(root_cosine**2, 1e-6),
    }


@cache
def load(curve: str) -> Rows:
    """The albedo tables, and after them this one for a model with that `fresnel` option."""
    stored = np.frombuffer(PATH.read_bytes(), "<f4").reshape(-1, _SIZE, _SIZE, len(CURVES))
    pairs = stored[..., [0, CURVES.index(curve)]]
    table = np.concatenate([tables.load(), tables.lay_out(pairs)])
    table.flags.writeable = False
    return table
