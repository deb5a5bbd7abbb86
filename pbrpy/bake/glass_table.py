"""The table that an exported anisotropic solid reads."""

from pbrpy.bake.table import Table
from pbrpy.export import texels
from pbrpy.models.layered import Layered


def glass(model: Layered) -> Table:
    """The texture `albedo_table` for `model.to_source()`, which anisotropic solid glass needs."""
    if not isinstance(model, Layered):
        raise TypeError(f"model must be a Material or an OpenPBR, not {type(model).__name__}")
    if len(model._kernel.table) < 2:
        raise ValueError("this model is not solid glass, so its export reads no table")
    description = "The energy that rough glass loses. Upload row 0 first, and do not resize it."
    return Table(texels(model._kernel.table), description)
