"""Wavefront OBJ files as scenes, and their MTL files as materials."""

from pbrpy.loading.obj.finding import find, find_in_library
from pbrpy.loading.obj.scene import read_scene

__all__ = ["find", "find_in_library", "read_scene"]
