"""What every language but GLSL offers to `Shader` and `glsl_function`."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from pbrpy._base.arguments import suggestion
from pbrpy._base.files import PathLike
from pbrpy.glsl import calls
from pbrpy.glsl.source import Source
from pbrpy.glsl.types import root_of

PREFIX = "pbr_translated_"
# What `glsl_function` calls, until it gets the name of the user's function.
FUNCTION = f"{PREFIX}function"


class Parameter(NamedTuple):
    """Its type is in the source's language."""

    name: str
    type: str
    direction: str = "in"


class Signature(NamedTuple):
    result: str
    parameters: tuple[Parameter, ...]


class Call(NamedTuple):
    """An expression in the source's language, which the user gave as `keyword`."""

    keyword: str
    text: str
    parameters: tuple[Parameter, ...]

    @property
    def function(self) -> str:
        """In the translation, it takes the parameters and returns a vec3."""
        return PREFIX + self.keyword


def _names_in(expression: str) -> list[str]:
    return re.findall(r"(?<![.:\w])\w+|(?<=[^:]:)\w+", expression)


def _whole_arguments(expression: str) -> Iterator[tuple[str, list[str]]]:
    """Each function that is called, with its arguments. Those that hold brackets are garbled."""
    innermost = r"(\.?[\w:]*)\s*\(([^()]*)\)"
    while found := re.findall(innermost, expression):
        for callee, listed in found:
            if callee[:1].isidentifier():
                yield callee, [argument.strip("& ") for argument in listed.split(",")]
        expression = re.sub(innermost, "?", expression)


class Foreign(ABC):
    """A source that has been read. It keeps what its compiler says, so a copy needs none."""

    name: str

    def __init__(
        self, source: PathLike, language: str, macros: Mapping[str, str], folders: Sequence[str]
    ) -> None:
        self.given = os.fspath(source)
        self.language = language
        self._macros = dict(macros)
        self._folders = tuple(folders)
        self._translations: dict[tuple[Call, ...], Source] = {}

    @abstractmethod
    def _signatures(self, names: Collection[str]) -> Mapping[str, Sequence[Signature]]:
        """The overloads of each."""

    @abstractmethod
    def _uniforms(self) -> Collection[str]: ...

    @abstractmethod
    def _functions(self) -> list[str]:
        """Those of the source itself, without what it imports."""

    @abstractmethod
    def _type(self, glsl_type: str) -> str:
        """For float, vec3 and bool."""

    @abstractmethod
    def _with_calls(self, wanted: Sequence[Call]) -> Source:
        """GLSL that defines the `function` of each."""

    @abstractmethod
    def _with_function(self, name: str, signature: Signature) -> tuple[Source, str]:
        """GLSL that defines one overload, and the name that it has there."""

    def _keyword_types(
        self, texts: Collection[str], given: Mapping[str, object], colors: Collection[str]
    ) -> dict[str, str]:
        """A keyword has the type of the parameter that it is passed to, or else of its value."""
        made = [call for text in texts for call in _whole_arguments(text)]
        signatures = self._signatures({callee for callee, _ in made})
        read = {word for text in texts for word in _names_in(text)} - {*self._uniforms()}
        found: dict[str, set[str]] = {name: set() for name in read & {*map(root_of, given)}}
        for callee, arguments in made:
            for _, parameters in signatures[callee]:
                for argument, parameter in zip(arguments, parameters, strict=False):
                    if argument in found and len(arguments) <= len(parameters):
                        found[argument].add(parameter.type)
        return {
            name: types.pop() if len(types) == 1 else self._type_of_value(name, given, colors)
            for name, types in sorted(found.items())
        }

    def _type_of_value(
        self, name: str, given: Mapping[str, object], colors: Collection[str]
    ) -> str:
        kind = calls.type_of_value(name, given, colors)
        if kind == "sampler2D":
            raise TypeError(f"{name} is a texture, so {self.name} must declare it as a global")
        return self._type(kind)

    def with_calls(
        self, texts: Mapping[str, str], given: Mapping[str, object], colors: Collection[str]
    ) -> tuple[Source, dict[str, str]]:
        """The source in GLSL, and `call`, `sample` and `pdf` too."""
        if "call" not in texts and not self._signatures(["BRDF"])["BRDF"]:
            raise calls.no_brdf(self.name, self._functions())
        texts = {"call": calls.DEFAULT_CALL, **texts}
        types = self._keyword_types(list(texts.values()), given, colors)
        wanted = []
        for keyword, text in texts.items():
            directions = "VNXYU" if keyword == "sample" else calls.DIRECTIONS
            listed = {name: kind for name, kind in types.items() if name in _names_in(text)}
            listed |= dict.fromkeys(directions, self._type("vec3"))
            wanted.append(Call(keyword, text, tuple(Parameter(*item) for item in listed.items())))
        if tuple(wanted) not in self._translations:
            self._translations[tuple(wanted)] = self._with_calls(wanted)
        return self._translations[tuple(wanted)], {
            call.keyword: f"{call.function}({', '.join(p.name for p in call.parameters)})"
            + ".x" * (call.keyword == "pdf")
            for call in wanted
        }

    def with_function(self, wanted: str) -> tuple[Source, str]:
        """The source in GLSL, and the name there of a function such as "F(float3, float)"."""
        name = wanted.partition("(")[0].strip()
        overloads = {
            f"{name}({', '.join(p.type for p in signature.parameters)})": signature
            for signature in self._signatures([name])[name]
        }
        if not overloads:
            raise ValueError(
                f"{self.name} does not define {name!r}.{suggestion(name, self._functions())} "
                f"Its functions are: {', '.join(self._functions()) or 'none'}"
            )
        spelt = "".join(wanted.split())
        chosen = [s for text, s in overloads.items() if spelt in (name, text.replace(" ", ""))]
        if len(chosen) != 1:
            listed = ", ".join(map(repr, overloads))
            raise ValueError(f"name one of these, with its types: {listed}")
        return self._with_function(name, chosen[0])

    def still_read(self, given: Mapping[str, object], kept: Collection[str]) -> dict[str, object]:
        """Without values for the uniforms that the compiler left out because nothing reads them."""
        unread = {name for name in self._uniforms() if name not in kept and f"{name}_" not in kept}
        return {name: value for name, value in given.items() if root_of(name) not in unread}
