"""Lookup tables for an engine, from the code that the renderer uses."""

from pbrpy.bake.albedo import MAX_SIZE as MAX_SIZE, dfg
from pbrpy.bake.environment import irradiance, prefiltered, spherical_harmonics
from pbrpy.bake.glass_table import glass
from pbrpy.bake.table import (
    CONTAINERS as CONTAINERS,
    SUFFIXES as SUFFIXES,
    Levels,
    Table,
    check_suffix as check_suffix,
)

__all__ = ["Levels", "Table", "dfg", "glass", "irradiance", "prefiltered", "spherical_harmonics"]
