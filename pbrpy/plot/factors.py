"""D, G and F one at a time, each read from a `CookTorrance` with the others switched off."""

from collections.abc import Callable
from functools import partial

import numpy as np

from pbrpy import terms
from pbrpy._base.arguments import FloatArray, described, number
from pbrpy.directions import from_spherical
from pbrpy.models.cook_torrance import CookTorrance
from pbrpy.plot.curves import GRAZING, UP, Curve, trace
from pbrpy.plot.drawing import Axes, Channel, Scale, plot_curves, stretch_small_angles
from pbrpy.plot.series import Models, labelled

_ALL_OFF = {
    **dict.fromkeys(("distribution", "masking", "fresnel", "eta", "k", "diffuse")),
    "balance": "none",
}


def _alone(model: CookTorrance, kept: tuple[str, ...], v: FloatArray, l: FloatArray) -> FloatArray:
    """4 n·v n·l f, with only the `kept` arguments left on. The angles are signed, in one plane."""
    bare = model.replace(**{name: off for name, off in _ALL_OFF.items() if name not in kept})
    view, light = from_spherical(np.radians(v)), from_spherical(np.radians(l))
    return 4 * view[..., 2:] * light[..., 2:] * bare.eval(UP, view, light)


def _distribution(model: CookTorrance, angles: FloatArray) -> FloatArray:
    return _alone(model, ("distribution",), angles, angles)


def _masking(model: CookTorrance, angles: FloatArray, incidence: float) -> FloatArray:
    # Smith's term follows the distribution, and would turn into GGX's with that switched off.
    if model.distribution not in ("ggx", None) and str(model.masking).startswith("smith"):
        smith = getattr(terms, f"g_{model.masking}_beckmann")
        g = smith(np.cos(np.radians(incidence)), np.cos(np.radians(angles)), model.roughness**2)
        return np.stack([g] * 3, -1)
    return _alone(model, ("masking",), np.asarray(incidence), angles)


def _fresnel(model: CookTorrance, angles: FloatArray) -> FloatArray:
    return _alone(model, ("fresnel", "eta", "k"), -angles, angles)


def _curves(
    models: Models, term: Callable[[CookTorrance, FloatArray], FloatArray]
) -> list[tuple[str, Curve]]:
    curves = []
    for name, model in labelled(models):
        if not isinstance(model, CookTorrance):
            raise TypeError(
                f"D, G and F are plotted for a CookTorrance, not {described(model)}. "
                "For a Material's, use pbrpy.render(material, output='D')"
            )
        curves.append((name, trace(partial(term, model), 0, GRAZING, [0])))
    return curves


def distribution(models: Models, *, scale: Scale = "auto", ax: Axes | None = None) -> Axes:
    """D over the microfacet's tilt θh."""
    ax = plot_curves(ax, _curves(models, _distribution), "θh", "D (1/sr)", scale, "luminance")
    stretch_small_angles(ax)
    return ax


def masking(models: Models, incidence: float = 0, *, ax: Axes | None = None) -> Axes:
    """G over the light's angle, with the view `incidence` degrees from the normal on its side."""
    incidence = number("incidence", incidence, 0, 90)
    curves = _curves(models, partial(_masking, incidence=min(incidence, GRAZING)))
    label = f"G, seen from {incidence:g}°"
    return plot_curves(ax, curves, "light angle (degrees)", label, "linear", "luminance")


def fresnel(models: Models, *, channel: Channel = "auto", ax: Axes | None = None) -> Axes:
    """F over the angle θd between the light and the half vector."""
    return plot_curves(ax, _curves(models, _fresnel), "θd (degrees)", "F", "linear", channel)
