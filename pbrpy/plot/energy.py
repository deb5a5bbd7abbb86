"""How much light a model returns."""

import numpy as np
from numpy.typing import ArrayLike

from pbrpy._base.arguments import bounded_array, choice, flag, integer, number
from pbrpy._base.extras import require
from pbrpy.backends import Backend
from pbrpy.models.model import Model
from pbrpy.models.stacks import name_of, single, values_of
from pbrpy.plot.curves import Curve
from pbrpy.plot.drawing import GUIDE, Axes, Channel, axes_for, one_channel, plain, plot_curves
from pbrpy.plot.series import Models, labelled

# A smooth surface's albedo changes fastest in the last degree.
_VIEW_ANGLES = np.concatenate([np.linspace(0, 78, 40), 90 - np.geomspace(10, 0.05, 24)])
_LEAST_SPREAD = 0.05
_CONTOURS = (0.25, 0.5, 0.75, 0.9, 0.99, 1.01, 1.1, 1.25, 1.5, 2)


def albedo(
    models: Models,
    *,
    azimuth: float = 0,
    channel: Channel = "auto",
    backend: Backend = "auto",
    ax: Axes | None = None,
) -> Axes:
    """`model.albedo` over the view's angle. Above the dashed line, a model gains energy."""
    phi = np.radians(number("azimuth", azimuth, -360, 360))
    cosines = np.cos(np.radians(_VIEW_ANGLES))
    curves = [
        (name, Curve(_VIEW_ANGLES, model.albedo(cosines, azimuth=phi, backend=backend)))
        for name, model in labelled(models)
    ]
    ax = plot_curves(ax, curves, "view angle (degrees)", "albedo", "linear", channel)
    ax.axhline(1, **GUIDE)
    # Some models grow without bound at the horizon, which would flatten the rest.
    ceiling = 2.2 * np.nanmax([1, *(curve.values[0].max() for _, curve in curves)])
    ax.set_ylim(top=np.clip(ax.get_ylim()[1], 1.08, ceiling))
    return ax


def furnace(
    model: Model,
    parameter: str | None = None,
    values: ArrayLike | None = None,
    *,
    white: bool = True,
    channel: str = "luminance",
    size: int = 40,
    backend: Backend = "auto",
    ax: Axes | None = None,
) -> Axes:
    """Albedo over n·v and roughness: blue where energy is lost, and red where it is gained.

    parameter, values: what varies up the map, in place of roughness from 0 to 1.
    white: sets the base colour to 1 first, so that an ideal model gives 1 everywhere.
    """
    numbers = [name for name, value in values_of(single(model)).items() if value.shape == (1,)]
    if not numbers:
        raise ValueError(f"this {type(model).__name__} has no number to vary: use plot.albedo")
    if not (parameter := parameter or name_of(model, "roughness")):
        raise ValueError(
            f"this {type(model).__name__} has no roughness: name what to vary, "
            f"as in furnace(model, {numbers[0]!r}, values)"
        )
    name = choice("parameter", parameter, numbers)
    cosines = (np.arange(integer("size", size, 2, 1024)) + 0.5) / size
    rows = cosines if values is None else bounded_array("values", values, -1e30, 1e30)
    if rows.ndim != 1 or not 2 <= len(rows) <= 1024 or (np.diff(rows) <= 0).any():
        raise ValueError("values must be a list of 2 to 1024 rising numbers")
    color = name_of(model, "base_color") if flag("white", white) else None
    stack = model.replace(**{**({color: 1.0} if color else {}), name: rows[:, None]})
    energy = one_channel(stack.albedo(cosines, backend=backend), channel)

    ax = axes_for(ax, "rectilinear", (5.2, 4.2))
    finite = energy[np.isfinite(energy)]
    spread = np.clip(np.abs(finite - 1).max(initial=0), _LEAST_SPREAD, 1)
    norm = require("matplotlib.colors", "plot").CenteredNorm(1, spread)
    mesh = ax.pcolormesh(cosines, rows, energy, norm=norm, cmap="RdBu_r", rasterized=True)
    levels = [level for level in _CONTOURS if (finite < level).any() and (finite > level).any()]
    if levels:
        lines = ax.contour(cosines, rows, energy, levels, colors="0.15", linewidths=0.6)
        ax.clabel(lines, fmt="%g", fontsize="x-small")
    bar = ax.figure.colorbar(mesh, ax=ax, label="albedo")
    low, high = finite.min(initial=1 - _LEAST_SPREAD), finite.max(initial=1 + _LEAST_SPREAD)
    bar.ax.set_ylim(max(low, 0), min(high, 2))
    span = f"{finite.min(initial=np.inf):.3f} to {finite.max(initial=-np.inf):.3f}"
    ax.set(xlabel="n·v", ylabel=plain(name), title=f"albedo from {span}")
    return ax
