"""Previews of a whole library of materials."""

from pbrpy.batch.items import GLTF_SUBJECTS as GLTF_SUBJECTS, Item, Report
from pbrpy.batch.many import preview_many
from pbrpy.batch.names import SUFFIXES as SUFFIXES

__all__ = ["Item", "Report", "preview_many"]
