"""A lobe's shape."""

import numpy as np

from pbrpy._base.arguments import FloatArray, number
from pbrpy._base.extras import require
from pbrpy.backends import Backend
from pbrpy.directions import from_spherical
from pbrpy.plot.curves import GRAZING, Curve, peak_angles, polar_curve, scattered
from pbrpy.plot.drawing import (
    GUIDE,
    Axes,
    Channel,
    Scale,
    axes_for,
    draw_curves,
    f_label,
    fit_scale,
    log_limits,
    model_lines,
    one_channel,
    plain,
)
from pbrpy.plot.series import Models, labelled


def polar(
    models: Models,
    incidence: float = 45,
    *,
    azimuth: float = 0,
    cosine: bool = False,
    scale: Scale = "auto",
    channel: Channel = "auto",
    backend: Backend = "auto",
    ax: Axes | None = None,
) -> Axes:
    """The lobe in the plane of incidence, for a ray from the left. `ax` must be polar.

    incidence: the ray's angle from the normal, in degrees. Past 90 it starts inside glass.
    azimuth: the plane's angle from the tangent, in degrees.
    cosine: plots f cos θ in place of f.
    scale: of the radius. "auto" is "log" where "linear" would hide all but the peak.
    channel: "auto" is "rgb" for one coloured model, and otherwise "luminance".
    """
    named = labelled(models)
    curves = []
    for name, model in named:
        found = polar_curve(model, incidence, azimuth=azimuth, cosine=cosine, backend=backend)
        curves.append((name, Curve(np.radians(found.angles), found.values)))
    reach = 180 if any(model._transmits for _, model in named) else 90
    ax = axes_for(ax, "polar", (5.4, 5.4) if reach > 90 else (5.4, 4.8))
    legend = draw_curves(ax, curves, channel)

    ax.set_theta_zero_location("N")
    ax.set_theta_direction(-1)
    ax.set_thetalim(np.radians([-reach, reach]))
    ax.set_xticks(np.radians(np.arange(-150, 181, 30) if reach > 90 else np.arange(-90, 91, 30)))
    fit_scale(ax, scale)
    is_log = ax.get_yscale() == "log"
    ticker = require("matplotlib.ticker", "plot")
    ax.yaxis.set_major_locator(ticker.LogLocator(numticks=5) if is_log else ticker.MaxNLocator(4))
    ax.minorticks_off()
    ax.tick_params(labelsize="small")
    ax.set_rlabel_position(-105)
    ax.grid(alpha=0.3)
    for angle in (-incidence, incidence):
        ax.axvline(np.radians(angle), **GUIDE)
    # Half a disc leaves the top and bottom quarters of its square empty.
    margin = 0 if reach > 90 else 0.25
    ax.set_title(f"{f_label(cosine)} at {incidence:g}° incidence", y=1 - margin, pad=26)
    if legend:
        longest = max(len(line.get_label()) for line in model_lines(ax))
        characters = 14 * ax.bbox.width / ax.figure.dpi
        ax.legend(
            loc="upper center",
            bbox_to_anchor=(0.5, margin),
            borderaxespad=2.5,
            ncols=int(np.clip(characters // (longest + 8), 1, 3)),
            fontsize="small",
            frameon=False,
        )
    return ax


def _nodes(low: float, high: float, step: float, peaks: list[float]) -> FloatArray:
    """Even steps, and ever finer ones toward each peak. In radians, from degrees."""
    offsets = np.geomspace(2e-3, 4 * step, 22)
    near = np.add.outer(peaks, [0, *offsets, *-offsets]).ravel()
    uniform = np.linspace(low, high, round((high - low) / step) + 1)
    return np.radians(np.union1d(uniform, near[(near > low) & (near < high)]))


def lobe_directions(peaks: list[float], both_sides: bool) -> FloatArray:
    """A `(rows, columns, 3)` grid that is finest about these angles in the plane of incidence."""
    theta = _nodes(0, 180 if both_sides else GRAZING, 3, peaks)
    # With phi falling, matplotlib takes the faces to point outward.
    return from_spherical(theta[:, None], _nodes(-180, 180, 6, [0])[::-1])


def _draw_ground(ax: Axes, incidence: float, points: FloatArray) -> None:
    """The surface, its normal and the two rays, in a box that holds them and `points`."""
    reach = float(np.linalg.norm(points, axis=-1).max()) or 1.0
    circle = 0.6 * reach * from_spherical(np.pi / 2, np.linspace(0, 2 * np.pi, 73))
    rays = 1.05 * reach * from_spherical(np.radians([-incidence, 0, incidence]))
    ax.plot(*circle.T, color="0.6", linewidth=0.8)
    for ray, name in zip(rays, ("incident", "normal", "mirror"), strict=True):
        ax.plot(*np.outer(ray, [0, 1]), **GUIDE)
        if incidence >= 15 or name == "normal":
            ax.text(*ray * 1.04, name, color="0.3", fontsize="small", ha="center")
    everything = np.concatenate([points.reshape(-1, 3), circle, rays])
    low, high = everything.min(0), everything.max(0)
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), zlim=(low[2], high[2]))
    ax.set(xticks=[], yticks=[], zticks=[], xlabel="along", ylabel="across", zlabel="up")
    for axis in (ax.xaxis, ax.yaxis, ax.zaxis):
        axis.labelpad = -12
    ax.set_box_aspect(high - low)
    ax.view_init(elev=18, azim=-72)


def lobe_3d(
    models: Models,
    incidence: float = 45,
    *,
    azimuth: float = 0,
    cosine: bool = False,
    scale: Scale = "auto",
    channel: str = "luminance",
    backend: Backend = "auto",
    ax: Axes | None = None,
) -> Axes:
    """The whole lobe, as a surface whose radius is f. It takes `polar`'s arguments, and a 3D `ax`.

    One model is coloured by its value; several are translucent, in a colour each.
    """
    named = labelled(models)
    peaks = [angle for _, model in named for angle in peak_angles(model, incidence, azimuth)]
    incidence = number("incidence", incidence, 0, 180)
    l = lobe_directions(peaks, any(model._transmits for _, model in named))
    values = [
        one_channel(scattered(model, incidence, azimuth, l, cosine, backend), channel)
        for _, model in named
    ]
    shown = np.nan_to_num(values, nan=0, posinf=0).clip(0)
    limits = log_limits(list(shown), scale)
    radii = np.log10(np.maximum(shown / limits[0], 1)) if limits else shown
    points = radii[..., None] * l

    ax = axes_for(ax, "3d", (6, 4.2))
    colors, cm = require("matplotlib.colors", "plot"), require("matplotlib.cm", "plot")
    # Lit from the eye's side, so that shading leaves the colours near the colour bar's.
    every = {"rstride": 1, "cstride": 1, "linewidth": 0, "lightsource": colors.LightSource(170, 40)}
    if len(named) == 1:
        norm = colors.LogNorm(*limits, clip=True) if limits else colors.Normalize(0, shown.max())
        key = cm.ScalarMappable(norm, "viridis")
        faces = key.to_rgba(shown[0])
        ax.plot_surface(
            *np.moveaxis(points[0], -1, 0), facecolors=faces, antialiased=False, **every
        )
        ax.figure.colorbar(key, ax=ax, shrink=0.6, pad=0.08, label=f_label(cosine))
    else:
        for index, (name, _) in enumerate(named):
            style = {"color": f"C{index}", "alpha": 0.4, "label": plain(name)}
            ax.plot_surface(*np.moveaxis(points[index], -1, 0), **style, **every)
        ax.legend(fontsize="small", loc="upper left")
    _draw_ground(ax, incidence, points)
    span = f"logarithmic, from {limits[0]:g}" if limits else "linear, from 0"
    title = f"{f_label(cosine)} at {incidence:g}° incidence"
    ax.set_title(f"{title}\nradius {span} to {shown.max():.3g}")
    return ax
