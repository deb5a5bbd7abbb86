"""What the plots share: their axes, lines, legends and scales."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from pbrpy._base.arguments import FloatArray, choice
from pbrpy._base.colors import LUMINANCE
from pbrpy._base.extras import require
from pbrpy.plot.curves import Curve

# matplotlib's Axes, or its polar or 3D subclass. It is imported only when a plot is drawn.
Axes: TypeAlias = Any
Channel: TypeAlias = Literal["auto", "rgb", "luminance", "red", "green", "blue"]
Scale: TypeAlias = Literal["auto", "linear", "log"]

GUIDE = {"color": "0.45", "linewidth": 0.9, "linestyle": "--"}

_PRIMARIES = {"red": "#d62728", "green": "#2ca02c", "blue": "#1f77b4"}
_DASHES = ("-", "--", ":", "-.")
_MAX_DECADES = 12


def axes_for(ax: Axes | None, projection: str, size: tuple[float, float] = (6, 3.8)) -> Axes:
    if ax is None:
        figure = require("matplotlib.pyplot", "plot").figure(figsize=size, layout="constrained")
        return figure.add_subplot(projection=projection)
    if getattr(ax, "name", None) != projection:
        raise TypeError(
            f"ax must be one matplotlib axes made with projection={projection!r}, not {ax!r}"
        )
    return ax


def plain(text: str) -> str:
    """Keeps matplotlib from reading a label as mathematics, or hiding it for its underscore."""
    return " " * text.startswith("_") + text.replace("$", r"\$")


def f_label(cosine: bool = False) -> str:
    return "f cos θ (1/sr)" if cosine else "f (1/sr)"


def one_channel(values: FloatArray, channel: str) -> FloatArray:
    if choice("channel", channel, ("luminance", *_PRIMARIES)) == "luminance":
        return np.asarray(values @ LUMINANCE)
    return values[..., list(_PRIMARIES).index(channel)]


def draw_curves(ax: Axes, curves: Sequence[tuple[str, Curve]], channel: Channel) -> bool:
    """Draws a line for each curve or each of its channels. Says whether they need a legend."""
    choice("channel", channel, ("auto", "rgb", "luminance", *_PRIMARIES))
    if channel == "auto":
        values = curves[0][1].values
        is_grey = np.allclose(values, values[:, :1], rtol=1e-4, atol=0, equal_nan=True)
        channel = "luminance" if len(curves) > 1 or is_grey else "rgb"
    for index, (name, (x, values)) in enumerate(curves):
        if channel == "rgb":
            for (primary, color), y in zip(_PRIMARIES.items(), values.T, strict=True):
                label = f"{name}, {primary}" if len(curves) > 1 else primary
                ax.plot(x, y, _DASHES[index % len(_DASHES)], color=color, label=plain(label))
        else:
            ax.plot(x, one_channel(values, channel), label=plain(name))
    return len(model_lines(ax)) > 1


def model_lines(ax: Axes) -> list[Any]:
    """The labelled lines, those of earlier calls too."""
    return [line for line in ax.lines if not line.get_label().startswith("_")]


def log_limits(series: Sequence[FloatArray], scale: Scale) -> tuple[float, float] | None:
    """A logarithmic axis's limits. None for a linear one, which "auto" is over a modest range."""
    choice("scale", scale, ("auto", "linear", "log"))
    positive = [kept for y in series if (kept := y[np.isfinite(y) & (y > 0)]).size]
    if scale == "linear" or not positive:
        return None
    peaks = [float(y.max()) for y in positive]
    floors = [float(np.quantile(y, 0.15)) for y in positive]
    if scale == "auto" and max(peaks) < 30 * min(floors):
        return None
    # A Gaussian's tail falls without end, so each curve gets only a few decades unless it levels.
    bottom = min(
        floor if floor > peak * 10.0**-_MAX_DECADES else peak * 1e-5
        for floor, peak in zip(floors, peaks, strict=True)
    )
    return float(10 ** np.floor(np.log10(bottom) - 0.5)), 2 * max(peaks)


def fit_scale(ax: Axes, scale: Scale) -> None:
    """Sets the y axis, or the radius, to hold every curve on these axes."""
    series = [np.asarray(line.get_ydata()) for line in model_lines(ax)]
    limits = log_limits(series, scale)
    everything = np.concatenate(series)
    finite = everything[np.isfinite(everything)]
    ax.set_yscale("log" if limits else "linear")
    ax.set_ylim(limits or (finite.min(initial=0), 1.06 * finite.max(initial=0) or 1))


def stretch_small_angles(ax: Axes) -> None:
    """A square-root axis for θh, as in MERL's tables, which gives a sharp lobe room."""
    ax.set_xscale(
        "function", functions=(lambda x: np.sign(x) * np.sqrt(np.abs(x)), lambda x: x * np.abs(x))
    )
    ax.set(xlabel="θh (degrees, square-root scale)", xlim=(0, 90))
    ax.set_xticks([0, 1, 5, 15, 30, 45, 60, 90])


def plot_curves(
    ax: Axes | None,
    curves: Sequence[tuple[str, Curve]],
    x_label: str,
    y_label: str,
    scale: Scale,
    channel: Channel,
) -> Axes:
    """Curves over an angle from 0 to 90 degrees."""
    ax = axes_for(ax, "rectilinear")
    legend = draw_curves(ax, curves, channel)
    ax.set(xlabel=x_label, ylabel=y_label, xlim=(0, 90), xticks=range(0, 91, 15))
    fit_scale(ax, scale)
    ax.grid(alpha=0.3)
    if legend:
        ax.legend(fontsize="small")
    return ax
