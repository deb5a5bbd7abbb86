"""`plot.polar`'s curve as SVG, which takes a small part of the time of a matplotlib figure."""

import math

import numpy as np
from numpy.typing import ArrayLike

from pbrpy.backends import Backend
from pbrpy.models.model import Model
from pbrpy.plot import log_limits, polar_curve

_CHANNEL_COLORS = ("#e03e36", "#2e9e4b", "#2f7de1")
_RADIUS = 150
_SUN = "#e8a013"


def _points(degrees: ArrayLike, radii: ArrayLike) -> list[tuple[float, float]]:
    """In the drawing's units, from angles from the normal and shares of the full radius."""
    angles, reach = np.radians(degrees), _RADIUS * np.asarray(radii)
    return list(zip(reach * np.sin(angles), -reach * np.cos(angles), strict=True))


def _line(degrees: ArrayLike, radii: ArrayLike, look: str) -> str:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in _points(degrees, radii))
    return f'<polyline points="{points}" fill="none" stroke-linejoin="round" {look}/>'


def _text(x: float, y: float, text: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}">{text}</text>'


def _grid(reach: int, rings: dict[float, float]) -> list[str]:
    """`rings` has the value at each share of the radius."""
    faint = 'stroke="currentColor" opacity="0.2"'
    parts = [_line(np.arange(-reach, reach + 1, 3), 1, faint)]
    for angle in range(max(-reach, -150), reach + 1, 30):
        [(x, y)] = _points([angle], [1.12])
        parts += [_line([angle, angle], [0, 1], faint), _text(x, y + 3, f"{angle}°")]
    for share, value in rings.items():
        parts.append(_line(np.arange(-reach, reach + 1, 3), share, faint))
        parts.append(_text(share * _RADIUS, 15, f"{float(f'{value:.2g}'):g}"))
    return parts


def lobe_svg(model: Model, incidence: float, azimuth: float, backend: Backend) -> str:
    """The lobe in the plane of incidence, with the light on the left."""
    # The curve's azimuth is that of the way the light travels.
    angles, values = polar_curve(model, incidence, azimuth=azimuth - 180, backend=backend)
    is_finite = np.isfinite(values)
    values = np.where(is_finite, np.maximum(values, 0), 0)
    if limits := log_limits(list(values.T), "auto"):
        low, high = limits
        radii = np.log(np.clip(values, low, high) / low) / math.log(high / low)
        decades = np.arange(math.floor(math.log10(high)), math.log10(low) + 0.5, -1)
        marks = 10.0 ** decades[:: max(math.ceil(len(decades) / 3), 1)]
        shares = np.log(marks / low) / math.log(high / low)
    else:
        high = float(values.max()) or 1.0
        shares = np.array([1, 2, 3]) / 3
        radii, marks = values / high, high * shares

    reach = 180 if model._transmits else 90
    parts = _grid(reach, dict(zip(shares, marks, strict=True)))
    parts.append(_line([-incidence] * 2, [0, 1], f'stroke="{_SUN}" stroke-dasharray="5 3"'))
    colors = ("currentColor",) if (values == values[:, :1]).all() else _CHANNEL_COLORS
    for channel, color in zip(radii.T, colors, strict=False):
        parts.append(_line(angles, channel, f'class="lobe" stroke="{color}" stroke-width="1.6"'))
    title = f"f (1/sr{', log scale' if limits else ''}) for light at {incidence:g}°"
    title += "" if is_finite.all() else "; NaN or infinity drawn as 0"
    parts.append(_text(0, -_RADIUS - 36, title))
    height = _RADIUS + 52 + (_RADIUS + 28 if reach > 90 else 24)
    return (
        f'<svg viewBox="-186 {-_RADIUS - 52} 372 {height}" role="img" aria-label="{title}" '
        'style="width: 100%; height: 22em" fill="currentColor" font-size="11" '
        f'text-anchor="middle">{"".join(parts)}</svg>'
    )
