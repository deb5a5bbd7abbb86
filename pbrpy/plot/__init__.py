"""Plots of models, with matplotlib. Each takes `ax=` and returns the axes. Angles are degrees."""

from pbrpy.plot.angles import image_slice, theta_d, theta_h
from pbrpy.plot.backends import backend_difference
from pbrpy.plot.curves import Curve, polar_curve
from pbrpy.plot.drawing import log_limits as log_limits
from pbrpy.plot.energy import albedo, furnace
from pbrpy.plot.factors import distribution, fresnel, masking
from pbrpy.plot.lobes import lobe_3d, polar
from pbrpy.plot.series import brief as brief

__all__ = [
    "Curve",
    "albedo",
    "backend_difference",
    "distribution",
    "fresnel",
    "furnace",
    "image_slice",
    "lobe_3d",
    "masking",
    "polar",
    "polar_curve",
    "theta_d",
    "theta_h",
]
