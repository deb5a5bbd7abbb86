"""Images that vary a material over a surface."""

from pbrpy._base.mips import Levels
from pbrpy.textures.prepare import prepare, prepared
from pbrpy.textures.texture import Texture

__all__ = ["Levels", "Texture", "prepare", "prepared"]
