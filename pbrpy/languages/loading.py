"""Chooses a source's language."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from pbrpy._base.arguments import choice
from pbrpy._base.files import PathLike
from pbrpy.glsl import source as glsl
from pbrpy.languages.foreign import Foreign
from pbrpy.languages.slang import Slang
from pbrpy.languages.wgsl import Wgsl

LANGUAGES = {
    "glsl": (),
    "hlsl": (".hlsl", ".hlsli", ".fx", ".fxh", ".usf", ".ush", ".cginc"),
    "slang": (".slang", ".slangh"),
    "wgsl": (".wgsl", ".wesl"),
}


def load(
    source: PathLike | glsl.Source | Foreign,
    language: str | None,
    defines: Mapping[str, object] | None,
    include_dirs: PathLike | Iterable[PathLike],
) -> glsl.Source | Foreign:
    """Without a `language`, text is GLSL, and so is a file whose suffix names no other."""
    if isinstance(source, glsl.Source | Foreign):
        return source
    if choice("language", language, (None, *LANGUAGES)) is None:
        suffix = Path(source).suffix.lower() if glsl.is_path(source) else ""
        language = next((name for name, known in LANGUAGES.items() if suffix in known), "glsl")
    if language == "glsl":
        return glsl.load(source, defines, include_dirs)
    folders = tuple(map(os.path.abspath, glsl.folders(include_dirs)))
    return (Wgsl if language == "wgsl" else Slang)(
        source, str(language), glsl.macros(defines), folders
    )
