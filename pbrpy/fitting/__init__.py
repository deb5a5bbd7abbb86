"""Fits of a model's parameters to data."""

from pbrpy.fitting.batch_result import BatchFit
from pbrpy.fitting.fit import fit
from pbrpy.fitting.result import Fit

__all__ = ["BatchFit", "Fit", "fit"]
