"""glTF 2.0: .gltf and .glb documents, and their materials."""

from pbrpy.loading.gltf.finding import find
from pbrpy.loading.gltf.scene import read_scene

__all__ = ["find", "read_scene"]
