"""A model's kernel as GLSL, GLSL ES or HLSL, made from the same text that pbrpy itself runs.

shaders/ → preprocess → parse → specialize → prune and tidy → write
"""

from pbrpy.export.source import to_source

__all__ = ["to_source"]
