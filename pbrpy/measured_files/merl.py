"""MERL's .binary tables over the half and difference angles (Matusik et al. 2003)."""

import math
import struct
from collections.abc import Callable

import numpy as np

from pbrpy._base.arguments import FloatArray
from pbrpy.directions import from_half_difference
from pbrpy.measured_files.measurement import Measurement, as_rows, check_values

SHAPE = (90, 90, 180)  # θh, θd, φd
HEADER = struct.pack("<3i", *SHAPE)

_BYTES = len(HEADER) + 3 * 8 * math.prod(SHAPE)
_SCALES = np.array([1.0, 1.15, 1.66]).reshape(3, 1, 1, 1) / 1500
_NO_DATA = -1.0


def read(data: bytes) -> Measurement:
    if len(data) != _BYTES:
        raise ValueError(f"a MERL table has {_BYTES:,} bytes, and this has {len(data):,}")
    stored = np.frombuffer(data, "<f8", offset=len(HEADER)).reshape(3, *SHAPE)
    with np.errstate(all="ignore"):
        f = stored * _SCALES
    check_values("f", f)
    table = as_rows(*np.maximum(f, 0, out=f))
    return Measurement("merl", "", table, {"values": (0, SHAPE[2], SHAPE[1])})


def _pairs(cells: FloatArray) -> tuple[FloatArray, FloatArray]:
    """(v, l) about +Z, at places that are counted in cells along each axis."""
    half, difference, around = (cells / SHAPE).T
    return from_half_difference(half**2 * np.pi / 2, 0.0, difference * np.pi / 2, around * np.pi)


def _height(cells: FloatArray) -> FloatArray:
    v, l = _pairs(cells)
    height: FloatArray = np.minimum(v[:, 2], l[:, 2])
    return height


def _sample_points(corners: FloatArray) -> FloatArray:
    """Each cell's centre; or, near the horizon, a point half as high as its highest corner."""
    centres, highest = corners + 0.5, corners.copy()
    highest[:, 2] += corners[:, 2] < SHAPE[2] / 2
    top = _height(highest)
    reach = np.clip(0.5 * top / np.maximum(top - _height(centres), 1e-30), 0, 1)
    points: FloatArray = highest + reach[:, None] * (centres - highest)
    return points


def encode(brdf: Callable[[FloatArray, FloatArray], FloatArray]) -> bytes:
    """The file that tabulates `brdf(v, l)`, whose normal is +Z."""
    f = np.zeros((3, *SHAPE))
    above = np.zeros(SHAPE, bool)
    corners = np.indices((1, *SHAPE[1:]), float).reshape(3, -1).T
    for plane in range(SHAPE[0]):
        corners[:, 0] = plane
        v, l = _pairs(_sample_points(corners))
        seen = np.minimum(v[:, 2], l[:, 2]) > 1e-9
        above[plane] = seen.reshape(SHAPE[1:])
        # A cell stands for both orders of its pair.
        pair = np.stack([v[seen], l[seen]])
        f[:, plane][:, above[plane]] = brdf(pair, pair[::-1]).mean(0).T
    check_values("the model's f", f, low=0)
    f /= _SCALES
    f[:, ~above] = _NO_DATA
    return HEADER + f.astype("<f8", copy=False).tobytes()
