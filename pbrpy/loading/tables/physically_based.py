"""Entries of the physicallybased.info database, in versions 1 and 2 of its schema."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pbrpy._base.errors import prefixed
from pbrpy._base.text import printable
from pbrpy.loading.edge_tint import from_gulbrandsen
from pbrpy.loading.found import Found
from pbrpy.loading.tables.rows import Row
from pbrpy.models.openpbr import OpenPBR

_RENAMED = {
    "metalness": "base_metalness",
    "roughness": "specular_roughness",
    "ior": "specular_ior",
    "transmission": "transmission_weight",
    "transmissionDepth": "transmission_depth",
    "transmissionDispersion": "transmission_dispersion_abbe_number",
    "thinFilmIor": "thin_film_ior",
}
_CONVERTED = ("color", "specularColor", "subsurfaceRadius", "thinFilmThickness")
_AGREEMENT = 0.02  # between an entry's colour and the one that its coefficients give


def is_entry(row: Row) -> bool:
    keys = {key for key, _ in row.cells}
    return {"color", "metalness", "category"} <= keys and bool(keys & {"reference", "references"})


def describe(row: Row, path: Path) -> Found:
    entry = {key: value for key, value in row.cells if value is not None}
    name = printable(str(entry.pop("name", "")).strip() or row.name)
    place = f"{path.name}, {row.place} ({name!r})"
    if row.fault:
        return Found.failed(name, path, f"{place}: {row.fault}")
    notes: list[str] = []
    try:
        with np.errstate(all="ignore"):  # `OpenPBR` refuses a NaN by name.
            arguments = _arguments(entry, notes)
    except (TypeError, ValueError, LookupError, OverflowError, AttributeError) as error:
        cause = f"it does not follow physicallybased.info's schema: {error!r}"
        return Found.failed(name, path, f"{place}: {cause}")
    return Found(name, path, partial(_build, place, arguments), (path,), (*row.notes, *notes))


def _build(place: str, arguments: dict[str, Any]) -> OpenPBR:
    with prefixed(place, TypeError):
        return OpenPBR(**arguments)


def _arguments(entry: Mapping[str, Any], notes: list[str]) -> dict[str, Any]:
    arguments: dict[str, Any] = {
        name: float(entry[key]) for key, name in _RENAMED.items() if key in entry
    }
    used = [*_RENAMED, *_CONVERTED]
    given = _linear(entry["color"])
    color = arguments["base_color"] = np.clip(given, 0, 1)
    if (color != given).any():
        notes.append(f"its colour {given.tolist()} lies outside Rec.709 and was clipped")
    if "specularColor" in entry:
        arguments["specular_color"] = _edge_tint(entry["specularColor"], color)
    if "thinFilmThickness" in entry:
        micrometres = _typical(entry["thinFilmThickness"]) / 1000
        arguments |= {"thin_film_weight": 1, "thin_film_thickness": micrometres}
    if arguments.get("transmission_weight"):
        arguments["transmission_color"] = color
        arguments["transmission_dispersion_scale"] = float("transmissionDispersion" in entry)
        arguments["geometry_thin_walled"] = "thinFilmThickness" in entry  # a bubble
        if {"volumeCoefficients", "transmissionDepth"} <= entry.keys():
            used.append("volumeCoefficients")
            arguments |= _scattering(
                entry["volumeCoefficients"], color, arguments["transmission_depth"], notes
            )
    if "subsurfaceRadius" in entry:
        radii = _linear(entry["subsurfaceRadius"])
        arguments |= {"subsurface_weight": 1, "subsurface_color": color}
        arguments["subsurface_radius"] = radius = max(radii.max(), 1)
        arguments["subsurface_radius_scale"] = radii / radius
    notes.append(f"keys not used: {', '.join(repr(key) for key in entry if key not in used)}")
    return arguments


def _scattering(
    coefficients: Mapping[str, Any], color: Any, depth: float, notes: list[str]
) -> dict[str, Any]:
    absorbed, scattered = (depth * _linear(coefficients[x]) for x in ("absorption", "scattering"))
    if not scattered.any():
        return {}
    if np.abs(np.exp(-absorbed - scattered) - color).max() > _AGREEMENT:
        notes.append("its volumeCoefficients contradict its colour and depth, and are not used")
        return {}
    parts = max(scattered.max(), 1)  # The same medium over a shorter depth keeps scatter within 1.
    return {
        "transmission_color": color ** (1 / parts),
        "transmission_depth": depth / parts,
        "transmission_scatter": scattered / parts,
        "transmission_scatter_anisotropy": np.average(
            _linear(coefficients.get("anisotropy", [0, 0, 0])), weights=scattered
        ),
    }


def _edge_tint(given: Any, color: Any) -> Any:
    """Version 1 has only Gulbrandsen's edge tint, and version 2 lists it beside F82."""
    tints = {"Gulbrandsen": given}
    if isinstance(given[0], dict):
        tints = {format: item["color"] for item in given for format in item["format"]}
    if "F82" in tints:
        return np.clip(_linear(tints["F82"]), 0, 1)
    return from_gulbrandsen(color, _linear(tints["Gulbrandsen"]))


def _linear(color: Any) -> Any:
    """Version 2 lists a colour in several spaces."""
    if isinstance(color[0], dict):
        color = {item["colorSpace"]: item["color"] for item in color}["srgb-linear"]
    return np.array(color, np.float64).reshape(3)


def _typical(value: Any) -> Any:
    """Version 2 gives a value, a range, or a range and then the most common value."""
    numbers = np.array(value, np.float64).ravel()
    return numbers.mean() if len(numbers) == 2 else numbers[-1]
