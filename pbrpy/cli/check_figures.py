"""The pictures in the report of `pbrpy check`, each as a piece of HTML that needs no other file."""

import base64
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import pbrpy
from pbrpy._base.arguments import FloatArray
from pbrpy._base.colors import LUMINANCE
from pbrpy.directions import from_spherical
from pbrpy.images import encode_png
from pbrpy.models.model import Model
from pbrpy.testing import faults

SIZE = 320
# Two lamps in front, and one behind for the grazing angles where shaders differ most.
_LIGHTS = (
    pbrpy.DirectionalLight((-0.5, 0.6, 0.7), 2.4),
    pbrpy.DirectionalLight((0.8, -0.3, 0.4), 0.5),
    pbrpy.DirectionalLight((0.7, 0.5, -0.8), 1.5),
)
VIEW_ANGLES = 30, 75
FULL_DIFFERENCE = 0.1
_BRIGHTER, _DARKER, _SAME, _BROKEN = (255, 138, 40), (60, 150, 255), (58, 61, 68), (255, 0, 255)

# The plots' frame, in a box of 240 × 180.
_LEFT, _RIGHT, _TOP, _BOTTOM = 36, 230, 10, 146

Curves = Sequence[tuple[str, FloatArray]]
"""A CSS class and the values, for each line of a plot."""


def render_sphere(model: Model) -> NDArray[np.float32]:
    return pbrpy.render(model, size=SIZE, lights=_LIGHTS)


def _image(pixels: NDArray[np.uint8], description: str) -> str:
    data = base64.b64encode(encode_png(pixels)).decode()
    return f'<img alt="{description}" src="data:image/png;base64,{data}">'


def _is_broken(linear: NDArray[np.float32]) -> NDArray[np.bool_]:
    return np.asarray((~np.isfinite(linear) | (linear < 0)).any(axis=-1))


def sphere(linear: NDArray[np.float32]) -> str:
    pixels = pbrpy.to_display(linear)
    pixels[_is_broken(linear)] = (*_BROKEN, 255)
    return _image(pixels, "A lit sphere")


def difference(linear: NDArray[np.float32], reference: NDArray[np.float32]) -> str:
    """The relative difference in luminance on a fixed scale, so that rounding stays invisible."""
    actual, expected = (np.nan_to_num(x[..., :3]) @ LUMINANCE for x in (linear, reference))
    signed = ((actual - expected) / np.maximum(expected, 1e-4) / FULL_DIFFERENCE)[..., None]
    tint = np.where(signed > 0, _BRIGHTER, _DARKER)
    color = _SAME + (tint - _SAME) * np.minimum(np.abs(signed), 1)
    pixels = np.dstack([color, 255 * reference[..., 3]]).round().astype(np.uint8)
    pixels[_is_broken(linear)] = (*_BROKEN, 255)
    return _image(pixels, "Where the two spheres differ")


def _plot(
    x: FloatArray, curves: Curves, x_ticks: dict[float, str], y_ticks: dict[float, str], axis: str
) -> str:
    """An SVG plot that spans its ticks. A line breaks at a NaN, and "dots" are left unjoined."""

    def across(value: FloatArray | float) -> FloatArray:
        return np.asarray(np.interp(value, (min(x_ticks), max(x_ticks)), (_LEFT, _RIGHT)))

    def down(value: FloatArray | float) -> FloatArray:
        return np.asarray(np.interp(value, (min(y_ticks), max(y_ticks)), (_BOTTOM, _TOP)))

    parts = [f'<text x="{(_LEFT + _RIGHT) / 2}" y="175" text-anchor="middle">{axis}</text>']
    for value, label in x_ticks.items():
        parts.append(f'<path class="rule" d="M{across(value):.1f} {_TOP}V{_BOTTOM}"/>')
        parts.append(f'<text x="{across(value):.1f}" y="159" text-anchor="middle">{label}</text>')
    for value, label in y_ticks.items():
        parts.append(f'<path class="rule" d="M{_LEFT} {down(value):.1f}H{_RIGHT}"/>')
        parts.append(f'<text x="31" y="{down(value) + 3:.1f}" text-anchor="end">{label}</text>')
    for style, values in curves:
        steps, pen = [], "M"
        for column, row in zip(across(x), down(values), strict=True):
            if not math.isnan(row):
                steps.append(f"{pen}{column:.1f} {row:.1f}")
            pen = "M" if math.isnan(row) else "h0M" if "dots" in style else "L"
        parts.append(f'<path class="{style}" d="{"".join(steps)}{"h0" * bool(steps)}"/>')
    return f'<svg viewBox="0 0 240 180" role="img">{"".join(parts)}</svg>'


def _finite(curves: Curves) -> FloatArray:
    values = np.concatenate([values for _, values in curves])
    return np.extract(np.isfinite(values), values)


def _decades(logarithms: FloatArray) -> dict[float, str]:
    top = math.ceil(logarithms.max()) if logarithms.size else 0
    span = min(max(top - math.floor(logarithms.min(initial=top)), 1), 10)
    powers = range(top, top - span - 1, -1) if span <= 5 else range(top, top - span - 2, -2)
    return {float(p): f"{10.0**p:g}" if abs(p) <= 3 else f"1e{p}" for p in powers}


def _ticks(low: float, high: float) -> dict[float, str]:
    span = max(high - low, 1e-9)
    decade = 10.0 ** math.floor(math.log10(span / 6))
    step = next(k * decade for k in (2, 2.5, 5, 10) if 6 * k * decade >= span)
    steps = range(math.floor(low / step), math.ceil((low + span) / step) + 1)
    return {k * step: f"{k * step:g}" for k in steps}


def term_plot(curve: faults.Curve) -> str:
    """As points, because a term may depend on more than the one angle along the axis."""
    curves = [("shader dots", curve.actual), ("reference dots", curve.expected)]
    values = _finite(curves)
    y_ticks = _ticks(min(values.min(initial=0), 0), values.max(initial=0))
    if values.size and 0 < 100 * values.min() < values.max():
        curves = [(style, np.log10(each)) for style, each in curves]
        y_ticks = _decades(np.log10(values))
    axis = f"{curve.name} against {curve.axis}"
    return _plot(curve.x, curves, _ticks(0, curve.x.max(initial=0)), y_ticks, axis)


def lobe_plot(models: dict[str, Model]) -> str:
    """The luminance of f in the plane of incidence, on a logarithmic axis. Keys are CSS classes."""
    degrees = np.arange(-179, 180) / 2
    l = from_spherical(np.radians(degrees))
    v = from_spherical(-np.radians(VIEW_ANGLES))[:, None]
    with np.errstate(invalid="ignore", divide="ignore"):
        curves = [
            (style, np.log10(values))
            for style, model in models.items()
            for values in model.eval((0, 0, 1), v, l) @ LUMINANCE
        ]
    x_ticks = {float(angle): f"{angle}°" for angle in range(-90, 91, 45)}
    return _plot(degrees, curves, x_ticks, _decades(_finite(curves)), "angle of the light")


def albedo_plot(models: dict[str, Model]) -> str:
    """The albedo's largest channel against n·v, with a line at 1. Keys are CSS classes."""
    cosines = np.linspace(0.05, 1, 20)
    curves = [(style, model.albedo(cosines).max(axis=-1)) for style, model in models.items()]
    highest = max(float(_finite(curves).max(initial=0)), 1.001)
    y_ticks = _ticks(0, highest)
    x_ticks = {k / 4: f"{k / 4:g}" for k in range(5)}
    return _plot(cosines, [("limit", np.ones_like(cosines)), *curves], x_ticks, y_ticks, "n·v")
