"""A model's kernel as shader code, made from the same text that pbrpy itself runs.

shaders/ → preprocess → parse → specialize → prune and tidy → write (→ the Slang compiler)
For array libraries:  preprocess → parse → trace, into a graph → arrays
"""

from pbrpy.export.albedo import texels
from pbrpy.export.arrays import Code, Input, Struct, Term, to_arrays
from pbrpy.export.source import to_source

__all__ = ["Code", "Input", "Struct", "Term", "texels", "to_arrays", "to_source"]
