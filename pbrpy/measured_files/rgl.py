"""Isotropic RGB .bsdf files of EPFL's Realistic Graphics Lab (Dupuy and Jakob 2018)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import FloatArray
from pbrpy._base.kernel import Rows
from pbrpy.measured_files.measurement import Measurement, as_rows, check_values
from pbrpy.measured_files.tensors import read_tensors

MAX_SLICES = 128
# So that float32 counts the rows of the whole table exactly.
MAX_NUMBERS = 1 << 22

_MIN_AREA = 1e-6
# No two slices may share a bin of tilt.
_BINS = 1024
_MIN_GAP = 0.002
_ONLY_ISOTROPIC = "and only isotropic RGL files are supported"

Fields = Mapping[str, NDArray[Any]]


def _field(fields: Fields, name: str) -> NDArray[Any]:
    if name not in fields:
        raise ValueError(f"it has no field {name!r}")
    return fields[name]


def _numbers(fields: Fields, name: str, shape: tuple[int | None, ...], **low: float) -> FloatArray:
    """None in `shape` is an axis to interpolate along."""
    stored = _field(fields, name)
    sizes = zip(stored.shape, shape, strict=True)
    if stored.ndim != len(shape) or any(n < 2 if due is None else n != due for n, due in sizes):
        wanted = ", ".join("2 or more" if due is None else str(due) for due in shape)
        raise ValueError(f"the field {name!r} has shape {stored.shape}, and needs ({wanted})")
    if stored.dtype != np.dtype("<f4"):
        raise ValueError(f"the field {name!r} holds {stored.dtype}, and needs float32")
    if stored.size > MAX_NUMBERS:
        raise ValueError(f"{name!r} holds {stored.size:,} numbers; the limit is {MAX_NUMBERS:,}")
    check_values(name, stored, **low)
    return stored.astype(np.float64)


def _tilts(fields: Fields) -> FloatArray:
    tilts = _numbers(fields, "theta_i", (None,), low=0)
    if len(tilts) > MAX_SLICES:
        raise ValueError(f"'theta_i' holds {len(tilts):,} angles; the limit is {MAX_SLICES}")
    if np.diff(tilts).min() < _MIN_GAP or tilts[-1] > np.pi / 2 + 1e-3:
        raise ValueError(f"'theta_i' must increase by {_MIN_GAP} or more, and end by π/2")
    return tilts


def _slice_index(tilts: FloatArray) -> Rows:
    centres = (np.arange(_BINS) + 0.5) * np.pi / 2 / _BINS
    nearest = np.abs(centres[:, None] - tilts).argmin(1)
    rates = np.pad(1 / np.diff(tilts), 1)
    return as_rows(tilts[nearest], nearest, rates[nearest], rates[nearest + 1])


def _curve(fields: Fields, name: str, low: float) -> FloatArray:
    lines = _numbers(fields, name, (None, None), low=low)
    if not np.allclose(lines, lines[0], rtol=1e-3):
        raise ValueError(f"its {name!r} varies with azimuth, {_ONLY_ISOTROPIC}")
    curve: FloatArray = lines[0]
    return curve


def _running_integral(values: FloatArray, axis: int) -> FloatArray:
    """Of straight lines between nodes that are a unit apart."""
    integral: FloatArray = values.cumsum(axis) - (values + values.take([0], axis)) / 2
    return integral


def _visible_normals(pdf: FloatArray) -> Rows:
    along = _running_integral(pdf, 2)
    lines = along[..., -1:]
    marginal = _running_integral(lines, 1)
    totals = marginal[:, -1:]
    if not totals.all():
        raise ValueError(f"slice {totals.argmin()} of 'vndf' is zero everywhere")
    return as_rows(*(part / totals for part in (pdf, along, lines, marginal)))


def read(data: bytes) -> Measurement:
    fields = read_tensors(data)
    azimuths = _field(fields, "phi_i").size
    if azimuths > 2:
        raise ValueError(f"it is anisotropic, with {azimuths:,} azimuths, {_ONLY_ISOTROPIC}")
    if not azimuths:
        raise ValueError("the field 'phi_i' is empty")
    if "spectra" in fields and "rgb" not in fields:
        raise ValueError("it is spectral: use the same material's _rgb.bsdf file")
    tilts = _tilts(fields)
    vndf = _numbers(fields, "vndf", (azimuths, len(tilts), None, None), low=0)[0]
    rgb = _numbers(fields, "rgb", (azimuths, len(tilts), 3, None, None))[0]
    if _field(fields, "jacobian").tobytes().strip(b"\0"):
        ndf, sigma = _curve(fields, "ndf", 0), _curve(fields, "sigma", _MIN_AREA)
    else:
        ndf, sigma = np.ones(2), np.full(2, 0.25)  # The colours are the whole of the value.

    grids = {
        "slices": (_slice_index(tilts), _BINS, len(tilts)),
        "ndf": (as_rows(ndf[:-1], ndf[1:]), len(ndf), 1),
        "sigma": (as_rows(sigma[:-1], sigma[1:]), len(sigma), 1),
        "vndf": (_visible_normals(vndf), vndf.shape[-1], vndf.shape[-2]),
        "values": (as_rows(*rgb.swapaxes(0, 1)), rgb.shape[-1], rgb.shape[-2]),
    }
    parts: list[Rows] = []
    layout = {}
    for name, (rows, width, height) in grids.items():
        layout[name] = (sum(map(len, parts)), width, height)
        parts.append(rows)
    description = fields.get("description", np.empty(0)).tobytes().decode(errors="replace")
    return Measurement("rgl", description, np.concatenate(parts), layout)
