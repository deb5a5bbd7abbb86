"""A model over the half and difference angles (Rusinkiewicz 1998)."""

from functools import partial

import numpy as np

from pbrpy._base.arguments import integer, number
from pbrpy._base.extras import require
from pbrpy.backends import Backend
from pbrpy.images import to_display
from pbrpy.models.model import Model
from pbrpy.plot.curves import GRAZING, by_half_difference, trace
from pbrpy.plot.drawing import (
    Axes,
    Channel,
    Scale,
    axes_for,
    f_label,
    log_limits,
    one_channel,
    plot_curves,
    stretch_small_angles,
)
from pbrpy.plot.series import Models, labelled


def theta_h(
    models: Models,
    theta_d: float = 0,
    *,
    phi_d: float = 90,
    scale: Scale = "auto",
    channel: Channel = "auto",
    backend: Backend = "auto",
    ax: Axes | None = None,
) -> Axes:
    """f as the half vector tilts from the normal toward the tangent: the highlight's profile."""
    theta_d = number("theta_d", theta_d, 0, 90)
    at = partial(by_half_difference, theta_d=min(theta_d, GRAZING), phi_d=phi_d, backend=backend)
    curves = [(name, trace(partial(at, m), 0, GRAZING, [0])) for name, m in labelled(models)]
    ax = plot_curves(ax, curves, "θh", f_label(), scale, channel)
    stretch_small_angles(ax)
    ax.set_title(f"θd = {theta_d:g}°, φd = {phi_d:g}°")
    return ax


def theta_d(
    models: Models,
    theta_h: float = 0,
    *,
    phi_d: float = 90,
    scale: Scale = "auto",
    channel: Channel = "auto",
    backend: Backend = "auto",
    ax: Axes | None = None,
) -> Axes:
    """f as the light and the view part from each other: the rise toward grazing angles."""
    theta_h = number("theta_h", theta_h, 0, 90)
    at = partial(by_half_difference, phi_d=phi_d, backend=backend)
    curves = [
        (name, trace(partial(at, model, min(theta_h, GRAZING)), 0, GRAZING, [0]))
        for name, model in labelled(models)
    ]
    ax = plot_curves(ax, curves, "θd (degrees)", f_label(), scale, channel)
    ax.set_title(f"θh = {theta_h:g}°, φd = {phi_d:g}°")
    return ax


def image_slice(
    model: Model,
    phi_d: float = 90,
    *,
    channel: str = "rgb",
    exposure: float = 0,
    size: int = 256,
    backend: Backend = "auto",
    ax: Axes | None = None,
) -> Axes:
    """f over θh and θd (Burley 2012): the highlight is on the left, and grazing angles on top.

    "rgb" shows π f as a tone-mapped colour, `exposure` stops brighter. "luminance", "red",
    "green" and "blue" show f itself against a colour bar.
    """
    steps = np.linspace(0, 1, 2 * integer("size", size, 2, 2048) + 1)
    across, up = 90 * steps**2, 90 * steps
    f = by_half_difference(model, across[1::2], up[1::2, None], phi_d, backend)
    ax = axes_for(ax, "rectilinear", (5, 4.2))
    stretch_small_angles(ax)
    if channel == "rgb":
        pixels = to_display(np.pi * f, exposure=exposure)
        ax.pcolormesh(across[::2], up[::2], pixels, rasterized=True)
    else:
        shown = one_channel(f, channel)
        limits = log_limits([shown], "auto")
        colors = require("matplotlib.colors", "plot")
        norm = colors.LogNorm(*limits, clip=True) if limits else colors.Normalize(0)
        mesh = ax.pcolormesh(across[::2], up[::2], shown, norm=norm, cmap="magma", rasterized=True)
        ax.figure.colorbar(mesh, ax=ax, label=f_label())
    ax.set(ylabel="θd (degrees)", yticks=range(0, 91, 15), title=f"φd = {phi_d:g}°", box_aspect=1)
    return ax
