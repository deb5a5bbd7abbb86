"""HLSL and Slang, through the Slang compiler."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations, product
from pathlib import Path
from typing import Any

from pbrpy._base.errors import CompileError
from pbrpy._base.files import PathLike
from pbrpy.glsl import source as glsl
from pbrpy.glsl.brdf_file import Default
from pbrpy.glsl.lines import Line, made_lines
from pbrpy.languages import slang_output
from pbrpy.languages.foreign import FUNCTION, PREFIX, Call, Foreign, Parameter, Signature
from pbrpy.languages.slang_compiler import compile_slang, entry_point, line_at

_RGB = "\n".join(
    f"float3 {PREFIX}rgb({scalar}{width} {PREFIX}x) {{ return float3({PREFIX}x.{swizzle}); }}"
    for scalar in ("float", "half")
    for width, swizzle in (("", "xxx"), (3, "xyz"), (4, "xyz"))
)

# HLSL's types of a minimum precision, which Slang lacks.
_SHAPES = ["", *"1234", *(f"{rows}x{columns}" for rows in "1234" for columns in "1234")]
_TYPES = {
    old + shape: new + shape
    for old, new in {
        "min16float": "half",
        "min10float": "half",
        "min16int": "int",
        "min16uint": "uint",
    }.items()
    for shape in _SHAPES
}

# HLSL drops a vector's last components where a shorter one is wanted. To a scalar it takes a cast
# here, because otherwise Slang would resolve float4 * float3 as float * float3.
_SWIZZLES = {"": "x", "2": "xy", "3": "xyz", "4": "xyzw"}
_TRUNCATIONS = "\n".join(
    f"extension {new}{width} {{ {'__implicit_conversion(850)' * bool(width)} "
    f"__init({old}{wider} v) {{ this = {new}{width}(v.{_SWIZZLES[width]}); }} }}"
    for new, old in product(("float", "half"), repeat=2)
    for width, wider in combinations(_SWIZZLES, 2)
)
_HLSL = f"typedef SamplerState sampler;\n{_TRUNCATIONS}"

_INITIALIZER = r"\b\w+\s+(\w+)\s*(?::[^;=\n]*)?=([^;]*);"


def _short(slang_type: str) -> str:
    """float3 for vector<float,3>."""
    return re.sub(
        r"(?:vector|matrix)<(\w+), ?(\d)(?:, ?(\d))?[^<>]*>",
        lambda m: m[1] + "x".join(filter(None, m.groups()[1:])),
        slang_type,
    )


def _numbers(initializer: str) -> tuple[float, ...]:
    """Empty unless it only lists numbers, as `float3(1, 0.5f, 0)` does."""
    listed = re.sub(r"^\s*(\w+\s*\(|\{)(.*)[)}]\s*$", r"\2", initializer, flags=re.S)
    words = (word.strip().lower() for word in listed.split(","))
    try:
        return tuple(
            float({"true": "1", "false": "0"}.get(word, word).rstrip("fhu")) for word in words
        )
    except ValueError:
        return ()


class Slang(Foreign):
    def __init__(
        self, source: PathLike, language: str, macros: Mapping[str, str], folders: Sequence[str]
    ) -> None:
        super().__init__(source, language, macros, folders)
        read = glsl.load(source, None, folders)
        self.name = read.name
        self._path = str(Path(read.name).absolute())
        # Slang refuses an initialiser after `uniform`, which a global does not need to say.
        self._lines = [
            line._replace(code=re.sub(r"\buniform\b(?=[^()=;{]*=)", "", line.code))
            for line in read.lines
        ]
        if language == "hlsl":
            self._lines[:0] = made_lines("pbrpy", _HLSL)
        self._overloads: dict[str, list[Signature]] = {}
        self._reflection: dict[str, Any] = {}

    def _compile(self, lines: Sequence[Line], functions: Sequence[str] = ()) -> Any:
        return compile_slang(
            lines,
            "glsl",
            *(f"-D{name}={value}" for name, value in (_TYPES | self._macros).items()),
            *(f"-I{folder}" for folder in self._folders),
            *("-line-directive-mode", "standard", "-ignore-capabilities"),
            language=self.language,
            path=self._path,
            functions=functions,
        )

    def _advice(self) -> str:
        """Babylon.js, for one, keeps GLSL in .fx files."""
        code = "\n".join(line.code for line in self._lines if line.number)
        if re.search(r"\bvec[234]\b", code) and not re.search(r"\b(float|half)[234]\b", code):
            return f'\n{self.name} was read as {self.language}. If it is GLSL, pass language="glsl"'
        return ""

    def _signatures(self, names: Collection[str]) -> dict[str, list[Signature]]:
        new = sorted(set(names) - self._overloads.keys())
        if new or not self._reflection:
            lines = [*self._lines, *entry_point(f"the end of {self.name}", {})]
            try:
                self._reflection = self._compile(lines, new)
            except CompileError as error:
                raise CompileError(error.log + self._advice()) from None
            for name, overloads in zip(new, self._reflection["overloads"], strict=True):
                self._overloads[name] = [
                    Signature(
                        _short(result), tuple(Parameter(n, _short(t), d) for n, t, d in listed)
                    )
                    for result, listed in overloads
                ]
        return self._overloads

    def _uniforms(self) -> list[str]:
        uniforms: list[Any] = []
        for parameter in self._reflection["parameters"]:
            element = parameter["type"].get("elementType", {})
            is_cbuffer = element.get("kind") == "struct" and "name" not in element
            uniforms += element["fields"] if is_cbuffer else [parameter]
        return [uniform["name"] for uniform in uniforms]

    def _functions(self) -> list[str]:
        return [f for f in dict.fromkeys(self._reflection["functions"]) if not f.startswith(PREFIX)]

    def _type(self, glsl_type: str) -> str:
        return glsl_type.replace("vec", "float")

    def _defaults(self) -> Iterator[tuple[str, Default]]:
        """The compiler ignores the initialiser of a uniform, and leaves it to the application."""
        code = "\n".join(line.code for line in self._lines)
        outside, depth = [], 0
        for piece in re.split(r"(\bcbuffer\b[^{};]*\{|[{}])", code):
            depth += (piece == "{") - (piece == "}" and depth > 0)
            outside.append("\n" if depth or piece.endswith("{") else piece)
        found = {(m[1], _numbers(m[2])) for m in re.finditer(_INITIALIZER, "".join(outside))}
        counts = Counter(name for name, _ in found)
        for name, numbers in sorted(found):
            if numbers and counts[name] == 1:
                yield name, numbers if len(numbers) > 1 else numbers[0]

    def _translate(
        self,
        wrappers: Sequence[Line],
        signatures: Mapping[str, Signature],
        names: Mapping[str, str],
    ) -> tuple[glsl.Source, dict[str, str]]:
        """GLSL in which `names` replace ours, and the names that they did get."""
        written = [*self._lines, *wrappers, *entry_point(f"the end of {self.name}", signatures)]
        code, given, uniforms = slang_output.plain_glsl(self._compile(written)["code"], names)
        lines, file, number = [], self._path, len(written)
        for text in code.split("\n"):
            if directive := re.fullmatch(r'#line (\d+)(?: "(.*)")?', text):
                file, number = directive[2] or file, int(directive[1])
                continue
            if text.strip():
                lines.append(line_at(file, number, written, self._path)._replace(code=text))
            number += 1
        defaults = tuple(item for item in self._defaults() if item[0] in uniforms)
        extensions = ("GL_ARB_gpu_shader_int64",) * bool(re.search(r"int64_t|[iu]64vec", code))
        source = self.given, self.name, (*lines,), 450, extensions, defaults, ()
        return glsl.TransposedSource(*source), given

    def _with_calls(self, wanted: Sequence[Call]) -> glsl.Source:
        wrappers = made_lines("pbrpy", _RGB)
        for call in wanted:
            listed = ", ".join(f"{p.type} {p.name}" for p in call.parameters)
            undefined = "".join(f"#undef {p.name}\n" for p in call.parameters)
            opening = f"{undefined}[noinline] float3 {call.function}({listed}) {{"
            wrappers += made_lines(f"the keywords of {call.keyword}", opening)
            wrappers += [Line(call.keyword, 0, call.text, f"return {PREFIX}rgb({call.text}); }}")]
        signatures = {call.function: Signature("float3", call.parameters) for call in wanted}
        return self._translate(wrappers, signatures, {name: name for name in signatures})[0]

    def _with_function(self, name: str, signature: Signature) -> tuple[glsl.Source, str]:
        named = {f"{PREFIX}{i}p": parameter for i, parameter in enumerate(signature.parameters)}
        listed = ", ".join(f"{p.direction} {p.type} {own}" for own, p in named.items())
        body = f"return {name}({', '.join(named)});"
        wrapper = f"[noinline] {signature.result} {FUNCTION}({listed}) {{ {body} }}"
        names = {own: p.name for own, p in named.items()} | {FUNCTION: name}
        wrappers = made_lines(f"the call of {name}", wrapper)
        source, given = self._translate(wrappers, {FUNCTION: signature}, names)
        return source, given[FUNCTION]
