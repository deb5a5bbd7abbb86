"""Tables of a metal's complex index of refraction, n + ik, by wavelength."""

import csv
import os
import re
from typing import Literal, NamedTuple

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


class _Headings(NamedTuple):
    """A row that says which column holds the wavelength, and which n or k."""

    delimiter: str
    roles: list[str]

    def split(self, line: str) -> list[str]:
        try:
            record = next(csv.reader([line], delimiter=self.delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise ValueError(error) from None
        return [cell.strip().lower() for cell in record]

    def pick(self, line: str) -> dict[str, str]:
        """The filled cells by role. It is empty if the line does not fit under the headings."""
        cells = self.split(line)
        if len(cells) < len(self.roles) or any(cells[len(self.roles) :]):
            return {}
        return {role: cell for role, cell in zip(self.roles, cells, strict=False) if role and cell}


def _role(heading: str) -> str:
    if re.match(r"(wl|wavelength|lambda|λ)s?(\b|_)", heading):
        return "wavelength"
    return found[1] if (found := re.fullmatch(r"(?:[a-z ]+ )?\(?([nk])\)?", heading)) else ""


def _headings(line: str) -> _Headings | None:
    for delimiter in ";\t,":
        roles = list(map(_role, _Headings(delimiter, []).split(line)))
        named = list(filter(None, roles))
        if "wavelength" in named and len(named) == len(set(named)) > 1:
            return _Headings(delimiter, roles)
    return None


def _columns(text: str) -> dict[str, list[tuple[float, float]]]:
    """n and k, which may stand side by side or one after the other."""
    found: dict[str, list[tuple[float, float]]] = {"n": [], "k": []}
    order: list[str] = []
    headings = None
    for number, whole in enumerate(text.splitlines(), 1):
        line = whole.partition("#")[0]
        cells = _cells(line)
        are_numbers = [bool(_NUMBER.fullmatch(cell)) for cell in cells]
        if not any(are_numbers):
            words = re.findall(r"[a-z]+", re.sub(r"\bnk\b", "n k", " ".join(cells)))
            if named := [word for word in words if word in found]:
                order, headings = named, _headings(line)
                if "ev" in words and not headings:
                    raise ValueError("it goes by photon energy: give it by wavelength")
                if not headings and words[0] in found and re.match("w|lambda", words[-1]):
                    raise ValueError("its first column must be the wavelength")
            continue
        row = headings.pick(line) if headings else {}
        if len(row) < 2:
            if sum(are_numbers[:3]) < 2 or not (are_numbers[0] or len(cells) == 3):
                continue  # a remark
            names = ["wavelength", *(order if len(order) == len(cells) - 1 else "nk")]
            fits = len(names) == len(cells) and (not headings or headings.roles[0] == "wavelength")
            row = dict(zip(names, cells, strict=True)) if fits else {}
        elif not any(map(_NUMBER.fullmatch, row.values())):
            continue
        if "wavelength" not in row or not all(map(_NUMBER.fullmatch, row.values())):
            raise ValueError(f"line {number} needs a number for its wavelength, its n and its k")
        values = {name: float(cell.replace(",", ".")) for name, cell in row.items()}
        for name in found.keys() & values:
            found[name].append((values["wavelength"], values[name]))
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
