"""The .bsdf files of EPFL's Realistic Graphics Lab (Dupuy and Jakob 2018)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import FloatArray
from pbrpy._base.kernel import Rows
from pbrpy._base.spectra import rgb_weights
from pbrpy.measured_files.measurement import Measurement, as_rows, check_values
from pbrpy.measured_files.tensors import read_tensors

MAX_SLICES = 128
# So that float32 counts the rows of the whole table exactly.
MAX_NUMBERS = 1 << 22

_MIN_AREA = 1e-6
# No two slices may share a bin of tilt.
_BINS = 1024
_MIN_GAP = 0.002

Fields = Mapping[str, NDArray[Any]]


def _field(fields: Fields, name: str) -> NDArray[Any]:
    if name not in fields:
        raise ValueError(f"it has no field {name!r}")
    return fields[name]


def _stored(fields: Fields, name: str, shape: tuple[int | None, ...], **low: float) -> NDArray[Any]:
    """None in `shape` is an axis to interpolate along."""
    stored = _field(fields, name)
    sizes = zip(stored.shape, shape, strict=True)
    if stored.ndim != len(shape) or any(n < 2 if due is None else n != due for n, due in sizes):
        wanted = ", ".join("2 or more" if due is None else str(due) for due in shape)
        raise ValueError(f"the field {name!r} has shape {stored.shape}, and needs ({wanted})")
    if stored.dtype != np.dtype("<f4"):
        raise ValueError(f"the field {name!r} holds {stored.dtype}, and needs float32")
    # A spectrum becomes three numbers.
    count = stored.size // stored.shape[2] * 3 if name == "spectra" else stored.size
    if count > MAX_NUMBERS:
        raise ValueError(f"{name!r} gives {count:,} numbers; the limit is {MAX_NUMBERS:,}")
    check_values(name, stored, **low)
    return stored


def _numbers(fields: Fields, name: str, shape: tuple[int | None, ...], **low: float) -> FloatArray:
    return _stored(fields, name, shape, **low).astype(np.float64)


def _angles(fields: Fields, name: str, low: float, high: float) -> FloatArray:
    """Scaled from their range to that of a tilt."""
    angles = _numbers(fields, name, (None,))
    if len(angles) > MAX_SLICES:
        raise ValueError(f"{name!r} holds {len(angles):,} angles; the limit is {MAX_SLICES}")
    scale = np.pi / 2 / (high - low)
    if (
        np.diff(angles).min() * scale < _MIN_GAP
        or angles[0] < low - 1e-3
        or angles[-1] > high + 1e-3
    ):
        raise ValueError(
            f"{name!r} must increase by {_MIN_GAP / scale:g} or more, from {low:.3g} to {high:.3g}"
        )
    return (angles - low) * scale


def _slice_index(tilts: FloatArray) -> Rows:
    centres = (np.arange(_BINS) + 0.5) * np.pi / 2 / _BINS
    nearest = np.abs(centres[:, None] - tilts).argmin(1)
    rates = np.pad(1 / np.diff(tilts), 1)
    return as_rows(tilts[nearest], nearest, rates[nearest], rates[nearest + 1])


def _surface(fields: Fields, name: str, low: float, is_isotropic: bool) -> FloatArray:
    lines = _numbers(fields, name, (None, None), low=low)
    if is_isotropic and not np.allclose(lines, lines[0], rtol=1e-3):
        raise ValueError(f"its {name!r} varies with azimuth, but 'phi_i' says that it is isotropic")
    return lines[:1] if is_isotropic else lines


def _colors(fields: Fields, slices: tuple[int, int]) -> FloatArray:
    if "rgb" in fields or "spectra" not in fields:
        return _numbers(fields, "rgb", (*slices, 3, None, None))
    wavelengths = _numbers(fields, "wavelengths", (None,), low=0)
    if np.diff(wavelengths).min() <= 0 or wavelengths[0] > 700 or wavelengths[-1] < 400:
        raise ValueError("'wavelengths' must increase, and be visible ones in nanometres")
    spectra = _stored(fields, "spectra", (*slices, len(wavelengths), None, None))
    weights = rgb_weights(wavelengths).astype(np.float32)
    return np.asarray(np.einsum("ptwyx,wc->ptcyx", spectra, weights), np.float64)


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
    if not azimuths:
        raise ValueError("the field 'phi_i' is empty")
    is_isotropic = azimuths <= 2
    tilts = _angles(fields, "theta_i", 0, np.pi / 2)
    phi = None if is_isotropic else _angles(fields, "phi_i", -np.pi, np.pi)
    vndf, rgb = (
        np.concatenate(table[: 1 if is_isotropic else None])
        for table in (
            _numbers(fields, "vndf", (azimuths, len(tilts), None, None), low=0),
            _colors(fields, (azimuths, len(tilts))),
        )
    )
    if _field(fields, "jacobian").tobytes().strip(b"\0"):
        ndf = _surface(fields, "ndf", 0, is_isotropic)
        sigma = _surface(fields, "sigma", _MIN_AREA, is_isotropic)
    else:
        ndf, sigma = np.ones((2, 2)), np.full((2, 2), 0.25)  # The colours are the whole value.

    grids = {
        "slices": (_slice_index(tilts), _BINS, len(tilts)),
        "ndf": (as_rows(ndf[:, :-1], ndf[:, 1:]), ndf.shape[1], len(ndf)),
        "sigma": (as_rows(sigma[:, :-1], sigma[:, 1:]), sigma.shape[1], len(sigma)),
        "vndf": (_visible_normals(vndf), vndf.shape[-1], vndf.shape[-2]),
        "values": (as_rows(*rgb.swapaxes(0, 1)), rgb.shape[-1], rgb.shape[-2]),
    }
    layout = {}
    if phi is not None:
        grids["azimuths"] = (_slice_index(phi), _BINS, len(phi))
        # A symmetric material is stored for a half or a quarter of the azimuths.
        parts_of_circle = round(np.pi / 2 / (phi[-1] - phi[0]))
        layout["symmetry"] = (int(parts_of_circle >= 2), int(parts_of_circle == 4), 0)
    parts: list[Rows] = []
    for name, (rows, width, height) in grids.items():
        layout[name] = (sum(map(len, parts)), width, height)
        parts.append(rows)
    description = fields.get("description", np.empty(0)).tobytes().decode(errors="replace")
    return Measurement("rgl", description, np.concatenate(parts), layout)
