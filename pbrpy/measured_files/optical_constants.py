"""Tables of a metal's complex index of refraction, n + ik, by wavelength."""

import os
import re
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from pbrpy._base.arguments import FloatArray, choice, real_array
from pbrpy._base.files import PathLike, as_path, as_text, read_within, reading
from pbrpy._base.spectra import VISIBLE

MAX_BYTES = 2**24

Unit = Literal["nm", "um"]
_NANOMETRES = {"nm": 1.0, "um": 1000.0}
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?")


def _cells(line: str) -> list[str]:
    """A comma separates cells unless something else does."""
    line = line.replace('"', "").strip().lower()
    separator = r"[;\s]+" if re.search(r"[;\t]|\d +[-+.\d]", line) else r"[,\s]+"
    return [cell.strip(",") for cell in re.split(separator, line) if cell.strip(",")]


def _columns(text: str) -> dict[str, list[tuple[float, float]]]:
    """n and k, which may stand side by side or one after the other."""
    found: dict[str, list[tuple[float, float]]] = {"n": [], "k": []}
    heading: list[str] = []
    for number, line in enumerate(text.splitlines(), 1):
        cells = _cells(line.partition("#")[0])
        are_numbers = [bool(_NUMBER.fullmatch(cell)) for cell in cells]
        if not any(are_numbers):
            words = re.findall(r"[a-z]+", re.sub(r"\bnk\b", "n k", " ".join(cells)))
            named = [word for word in words if word in found]
            if named and "ev" in words:
                raise ValueError("it goes by photon energy: give wavelengths in its first column")
            if len(named) == 2 and words[0] in found and re.match("w|lambda", words[-1]):
                raise ValueError("its first column must be the wavelength")
            heading = named or heading
        # Any other line is a remark.
        elif sum(are_numbers[:3]) >= 2 and (are_numbers[0] or len(cells) == 3):
            names = heading if len(heading) == len(cells) - 1 else ["n", "k"]
            if len(names) != len(cells) - 1 or not all(are_numbers):
                raise ValueError(f"line {number} is not a wavelength followed by n and k")
            wavelength, *values = (float(cell.replace(",", ".")) for cell in cells)
            for name, value in zip(names, values, strict=True):
                found[name].append((wavelength, value))
    return found


def _visible(name: str, rows: FloatArray, unit: Unit | None) -> FloatArray:
    if len(rows) < 2:
        raise ValueError(f"{name} needs values at two wavelengths or more")
    if not ((rows >= 0) & (rows <= 1e9)).all():
        raise ValueError(f"{name} and its wavelengths must be from 0 to 1e9")
    wavelengths, values = rows[np.argsort(rows[:, 0], kind="stable")].T
    low, high = wavelengths[[0, -1]]
    scales = _NANOMETRES.values() if unit is None else [_NANOMETRES[unit]]
    fitting = [scale for scale in scales if low * scale <= 420 and high * scale >= 680]
    if len(fitting) > 1:
        raise ValueError(f'wavelengths from {low:g} to {high:g} need unit="nm" or unit="um"')
    if not fitting:
        raise ValueError(
            f"{name} is given from {low:g} to {high:g} {unit or 'nm or um'}, "
            "and is needed from 420 to 680 nm at least"
        )
    return np.asarray(np.interp(VISIBLE, wavelengths * fitting[0], values))


def optical_constants(table: PathLike | ArrayLike, unit: Unit | None) -> list[FloatArray]:
    """n and k at each of spectra.VISIBLE."""
    if unit is not None:
        choice("unit", unit, _NANOMETRES)
    if isinstance(table, str | os.PathLike):
        path = as_path("table", table)
        with reading(repr(str(path))):
            columns = _columns(as_text(read_within(path, MAX_BYTES)))
            return [_visible(name, np.array(rows), unit) for name, rows in columns.items()]
    rows = real_array("table", table).astype(np.float64)
    if rows.ndim != 2 or rows.shape[1] != 3:
        raise ValueError(f"table needs rows of wavelength, n and k, and has shape {rows.shape}")
    return [_visible(name, rows[:, [0, column]], unit) for column, name in enumerate("nk", 1)]
