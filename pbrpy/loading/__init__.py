"""Materials from files: texture sets, glTF, USD, MTL, MaterialX and tables."""

from pbrpy.loading.finding import find
from pbrpy.loading.found import UNREADABLE as UNREADABLE, Found, Loaded
from pbrpy.loading.library import Materials, load_materials
from pbrpy.loading.scenes import load_scene

__all__ = ["Found", "Loaded", "Materials", "find", "load_materials", "load_scene"]
