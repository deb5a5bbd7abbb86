"""One function of a source in any language, over arrays."""

from collections.abc import Iterable, Mapping
from typing import Any

from pbrpy._base.files import PathLike
from pbrpy.glsl.function import GLSLFunction
from pbrpy.glsl.source import Source
from pbrpy.glsl.uniforms import unit_for
from pbrpy.glsl.values import merged
from pbrpy.languages.foreign import Foreign
from pbrpy.languages.loading import load


def glsl_function(
    source: PathLike | Source,
    name: str,
    *,
    language: str | None = None,
    precision: str = "single",
    defines: Mapping[str, object] | None = None,
    include_dirs: PathLike | Iterable[PathLike] = (),
    uniforms: Mapping[str, object] | None = None,
    **uniform_values: Any,
) -> GLSLFunction:
    """A function of the shader `source` (text or a path), as a callable over broadcast arrays.

    A `float` is an array of shape `(...)`, a `vec3` is `(..., 3)`, and a struct is a dict. Nothing
    is normalised. With `out` parameters the result is a tuple: the return value, then each of
    those. Choose among overloads with a `name` such as "F_Schlick(vec3, float)". The languages
    and the keywords are as for `Shader`.
    """
    if not isinstance(name, str):
        raise TypeError(f"name must be the name of a function in the source, not {name!r}")
    values = merged(uniforms, uniform_values)
    loaded = load(source, language, defines, include_dirs)
    translated, name = loaded.with_function(name) if isinstance(loaded, Foreign) else (loaded, name)
    unit = unit_for(translated, precision, values)
    if isinstance(loaded, Foreign):
        values = loaded.still_read(values, unit.variables)
    return GLSLFunction(unit, name, values)
