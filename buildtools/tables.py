"""Computes the albedo tables that pbrpy/models/tables.py describes. `make tables` runs this."""

import numpy as np
from numpy.typing import NDArray

from pbrpy.models import tables
from pbrpy.models.material import Material


def compute() -> NDArray[np.float32]:
    """Integrates the lobes themselves, with glTF's layering, which adds nothing to them."""
    parts = []
    for name, parameters in tables.nodes().items():
        n_dot_v, azimuth = parameters.pop("n_dot_v"), parameters.pop("azimuth")
        if name == "sheen":
            model = Material(0, specular=0, sheen_color=(1, 0, 0), layering="gltf")
        else:
            model = Material((1, 0, 0), metallic=1, layering="gltf")
        pairs = model.replace(**parameters).albedo(n_dot_v, azimuth=azimuth)[..., :2]
        if name != "sheen":
            pairs[..., 0] = np.maximum(1 - pairs[..., 0], 0)
        parts.append(pairs.reshape(-1, 2))
    return np.concatenate(parts, dtype=np.float32)


if __name__ == "__main__":
    tables.PATH.write_bytes(compute().astype("<f4").tobytes())
