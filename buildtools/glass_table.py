"""Computes the table that pbrpy/models/glass_table.py describes. `make tables` runs this."""

import numpy as np
from numpy.typing import NDArray

from pbrpy import terms
from pbrpy._base.kernel import MIN_ALPHA
from pbrpy.models import glass_table

Doubles = NDArray[np.float64]

# A Fibonacci lattice, over the half of the visible normals on one side of the plane of incidence.
_COUNT, _STRIDE = 1597, 987


def _visible_normals(cosine: Doubles, alpha: Doubles) -> tuple[Doubles, Doubles]:
    """v·h and n·h, drawn as `sample_visible_ggx` draws them."""
    index = np.arange(_COUNT)
    radial, angle = (index + 0.5) / _COUNT, np.pi * (index * _STRIDE % _COUNT + 0.5) / _COUNT
    sine = np.sqrt(1 - cosine**2)
    length = np.hypot(alpha * sine, cosine)
    drop = radial * (1 + cosine / length)
    radius = np.sqrt(drop * (2 - drop))
    x, y = alpha * (radius * np.cos(angle) + alpha * sine / length), alpha * radius * np.sin(angle)
    z = 1 - drop + cosine / length
    length = np.sqrt(x * x + y * y + z * z)
    return np.clip((sine * x + cosine * z) / length, 1e-9, 1), z / length


def losses(eta: Doubles, roughness: Doubles, n_dot_v: Doubles) -> Doubles:
    """For each of `CURVES`, with the masking of shaders/lobes/glass.h."""
    eta, roughness, n_dot_v = (x[:, None] for x in (eta, roughness, n_dot_v))
    alpha = np.maximum(roughness**2, MIN_ALPHA)
    v_dot_h, n_dot_h = _visible_normals(n_dot_v, alpha)
    beyond = np.sqrt(np.maximum(1 - (1 - v_dot_h**2) / eta**2, 0))
    cosines = n_dot_v, 2 * v_dot_h * n_dot_h - n_dot_v
    cosines += (n_dot_v / eta - n_dot_h * (v_dot_h / eta - beyond),)
    view, mirrored, refracted = (terms.lambda_ggx(np.clip(x, 1e-12, 1), alpha) for x in cosines)
    reflection = (1 + view) / (1 + view + mirrored)
    refraction = np.where(beyond > 0, (1 + view) / (1 + np.maximum(view, refracted)), reflection)
    curves = {
        "clear": 0.0,
        "schlick": (1 - np.where(eta < 1, beyond, v_dot_h)) ** 5,
        "exact": terms.f_dielectric(v_dot_h, eta),
    }
    kept = [refraction + curves[name] * (reflection - refraction) for name in glass_table.CURVES]
    return np.asarray(np.maximum(1 - np.mean(kept, axis=-1).T, 0))


def compute() -> NDArray[np.float32]:
    rows = (x.reshape(-1, x.shape[-1]) for x in glass_table.nodes().values())
    return np.concatenate(list(map(losses, *rows)), dtype=np.float32)


if __name__ == "__main__":
    glass_table.PATH.write_bytes(compute().astype("<f4").tobytes())
