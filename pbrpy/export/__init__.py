"""A model's kernel as shader code, made from the same text that pbrpy itself runs.

shaders/ → preprocess → parse → specialize → prune and tidy → write (→ the Slang compiler)
"""

from pbrpy.export.albedo import texels
from pbrpy.export.source import to_source

__all__ = ["texels", "to_source"]
