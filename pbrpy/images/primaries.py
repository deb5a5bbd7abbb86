"""Converting linear colours from an image's own primaries to Rec.709's."""

from collections.abc import Sequence

import numpy as np

from pbrpy._base.arguments import FloatArray

_REC709 = 0.64, 0.33, 0.30, 0.60, 0.15, 0.06, 0.3127, 0.3290
_XYZ = 1, 0, 0, 1, 0, 0, 1 / 3, 1 / 3
# From XYZ to cone responses (Lam 1985).
_BRADFORD = np.array(
    [(0.8951, 0.2664, -0.1614), (-0.7502, 1.7135, 0.0367), (0.0389, -0.0685, 1.0296)]
)


def _to_xyz(chromaticities: Sequence[float]) -> FloatArray:
    x, y = np.reshape(chromaticities, (4, 2)).T
    points = np.stack([x, y, 1 - x - y])
    primaries, white = points[:, :3], points[:, 3] / y[3]
    return np.asarray(primaries * np.linalg.solve(primaries, white))


def matrix_to_rec709(chromaticities: Sequence[float]) -> FloatArray | None:
    """None for Rec.709 itself, and for numbers that describe no colour space, such as zeros."""
    with np.errstate(all="ignore"):
        try:
            source, target = (_BRADFORD @ _to_xyz(x) for x in (chromaticities, _REC709))
        except np.linalg.LinAlgError:
            return None
        # White stays white, except that XYZ is absolute and has no white of its own.
        if not np.allclose(chromaticities, _XYZ, atol=1e-3):
            source *= (target.sum(axis=1) / source.sum(axis=1))[:, None]
        matrix = np.linalg.solve(target, source)
    is_usable = np.isfinite(matrix).all() and not np.allclose(matrix, np.eye(3), atol=2e-3)
    return np.asarray(matrix, np.float32) if is_usable else None
