"""Previews of a whole library of materials."""

from pbrpy.batch.items import Item, Report
from pbrpy.batch.many import preview_many
from pbrpy.batch.work import GLTF_SUBJECTS as GLTF_SUBJECTS, SUFFIXES as SUFFIXES

__all__ = ["Item", "Report", "preview_many"]
