"""From a source to its declarations, before any value is known."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

from pbrpy import gl
from pbrpy.glsl import dialects
from pbrpy.glsl.declarations import declarations_in
from pbrpy.glsl.preprocessor import Preprocessor
from pbrpy.glsl.source import Source
from pbrpy.glsl.tokens import (
    names_in,
)


@contextmanager
def not_too_deep(source: Source) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise gl.CompileError(f"{source.name}: brackets or macros are nested too deeply") from None


class Reading:
    """A source's declarations, as a desktop or as a phone would preprocess it."""

    def __init__(self, source: Source, *, on_a_phone: bool) -> None:
        self.version = f"#version {source.version or 330} core"
        self._known = {"__VERSION__": source.version or 330, "GL_ES": 1 if on_a_phone else None}
        with not_too_deep(source):
            self.preprocessor = Preprocessor(source.lines, self._predefined)
            self.tokens = dialects.from_vulkan(self.preprocessor.tokens)
        self.names = names_in(self.tokens)
        self.declarations = declarations_in(self.tokens)

    def _predefined(self, name: str) -> int | None:
        if name.startswith("GL_") and name not in self._known:
            self._known[name] = None
            with suppress(gl.CompileError):
                gl.describe_uniforms(f"{self.version}\n#if {name}\nvoid main() {{}}\n#endif\n")
                self._known[name] = 1
        return self._known.get(name)


@lru_cache(maxsize=16)
def read(source: Source, *, on_a_phone: bool) -> Reading:
    return Reading(source, on_a_phone=on_a_phone)
