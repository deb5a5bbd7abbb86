"""HLSL, Slang and WGSL. Their own compilers turn them into GLSL, which `pbrpy.glsl` then runs."""

from pbrpy.languages.foreign import Foreign, Parameter, Signature
from pbrpy.languages.function import glsl_function
from pbrpy.languages.loading import LANGUAGES, load
from pbrpy.languages.slang_compiler import CUT, compile_slang, entry_point

__all__ = [
    "CUT",
    "LANGUAGES",
    "Foreign",
    "Parameter",
    "Signature",
    "compile_slang",
    "entry_point",
    "glsl_function",
    "load",
]
