"""WGSL, through wgpu."""

import re
from collections.abc import Collection, Mapping, Sequence

from pbrpy._base.errors import CompileError, GLError
from pbrpy._base.files import PathLike
from pbrpy.glsl import source as glsl
from pbrpy.glsl.lines import Line, made_lines
from pbrpy.languages import process
from pbrpy.languages.foreign import FUNCTION, PREFIX, Call, Foreign, Parameter, Signature
from pbrpy.languages.names import legal, member_lists, renamed
from pbrpy.languages.wgsl_modules import MANGLING, Declaration, Linker
from pbrpy.languages.wgsl_syntax import after_brackets, after_node, lines_of, tokens_of

_VERTEX, _FRAGMENT = f"{PREFIX}vertex", f"{PREFIX}fragment"
_TYPES = {"float": "f32", "vec3": "vec3f", "bool": "bool"}

# GL computes in 32 bits.
_WIDER = {
    r"\bf16\b": "f32",
    r"\b(vec\d|mat\dx\d)h\b": r"\1f",
    r"(?<!\w)(\d[\d.]*(?:[eE][-+]?\d+)?)h\b": r"\1f",
}


def _words(declaration: Declaration) -> list[str]:
    return [token.text for token in declaration.tokens]


def _is_uniform(declaration: Declaration) -> bool:
    """An override is one, unless a type or another constant depends on it."""
    if declaration.kind != "override":
        return declaration.kind == "var" and not {"private", "workgroup"} & {*_words(declaration)}
    others = (d for d in declaration.module.declarations if d.kind not in ("fn", "struct"))
    return sum(_words(other).count(declaration.name) for other in others) == 1


def _is_entry_point(declaration: Declaration) -> bool:
    return bool(re.search("@ (vertex|fragment|compute)", " ".join(_words(declaration))))


def _signature(function: Declaration) -> Signature:
    """A pointer is an inout parameter."""
    words = _words(function)
    at = words.index("fn") + 3
    end = after_brackets(function.tokens, at - 1, "()")
    parameters = []
    while at < end - 1:
        start, at = at, max(after_node(function.tokens, at), at + 1)
        kind = "".join(words[start + 2 : at]).removesuffix(",")
        pointee = re.fullmatch(r"ptr<function,(.*)>", kind)
        parameters.append(Parameter(words[start], *((pointee[1], "inout") if pointee else (kind,))))
    return Signature("".join(words[end:]).partition("{")[0].removeprefix("->"), tuple(parameters))


def _use(name: str, parameters: Sequence[Parameter]) -> str:
    """A statement that calls the function, so that it is translated."""
    variables = "".join(f"var {PREFIX}{i}v: {p.type}; " for i, p in enumerate(parameters))
    passed = (f"{'&' * (p.direction != 'in')}{PREFIX}{i}v" for i, p in enumerate(parameters))
    return f"{{ {variables}{name}({', '.join(passed)}); }}"


def _report(log: str, lines: Sequence[Line], name: str) -> str:
    """naga quotes the lines of an error, and underlines the parts at fault."""
    log = re.sub(
        rf"{MANGLING}|{PREFIX}|(Function|Expression) \[\d+\] ('\w+' )?is invalid:? *", "", log
    )
    title = re.search(r"error: (.*)", log)
    place = re.search(r"┌─ (\w*):(\d+)", log)
    if not title or not place:
        return f"{name}: {' '.join(log.split())}"
    # A parsing error names its file. Any other is placed at the start of its function.
    underlined = [] if place[1] else re.findall(r"(?m)^ *(\d+) │.*\n[ │]*\^", log)
    line = lines[min(int([place[2], *underlined][-1]), len(lines)) - 1]
    notes = re.findall(r"(?m)^ *= (?!note:)(.*)", log)
    return line.report(": ".join(filter(None, ["error", title[1], *notes])))


class Wgsl(Foreign):
    def __init__(
        self, source: PathLike, language: str, macros: Mapping[str, str], folders: Sequence[str]
    ) -> None:
        super().__init__(source, language, macros, folders)
        self._linker = Linker(source, macros, folders)
        self.name = self._linker.name

    def _uniforms(self) -> list[str]:
        return [d.name for d in self._linker.root.declarations if _is_uniform(d)]

    def _functions(self) -> list[str]:
        declarations = self._linker.root.declarations
        return [d.name for d in declarations if d.kind == "fn" and not _is_entry_point(d)]

    def _type(self, glsl_type: str) -> str:
        return _TYPES[glsl_type]

    def _find(self, name: str) -> Declaration | None:
        origin = Line(f"the call of {name}", 0, "", "")
        found = self._linker.find(self._linker.root, tuple(name.split("::")), origin)
        return found if found and found.kind == "fn" and not _is_entry_point(found) else None

    def _signatures(self, names: Collection[str]) -> dict[str, list[Signature]]:
        found = {name: self._find(name) for name in names}
        return {k: [_signature(self._linker.link([f])[0])] if f else [] for k, f in found.items()}

    def _link(self, roots: Sequence[Declaration]) -> list[Declaration]:
        """A file without imports is checked whole. Any other may need what only its engine has."""
        root = self._linker.root
        whole = [] if root.imports else root.declarations
        checked = (d for d in whole if d.kind != "enable" and not _is_entry_point(d))
        return self._linker.link([*checked, *roots])

    def _translate(
        self,
        linked: Sequence[Declaration],
        wrappers: Sequence[Line],
        uses: str,
        names: Mapping[str, str],
    ) -> tuple[str, dict[str, str]]:
        """GLSL in which `names` replace ours, and the names that they did get."""
        lines: list[Line] = []
        uniforms, overrides = {}, []
        for number, declaration in enumerate(linked):
            first, *rest = lines_of(declaration.tokens)
            code = first.code
            if declaration.kind == "override" and _is_uniform(declaration):
                overrides.append(declaration)
                code = code.replace("override", "var<private>", 1)
            elif declaration.kind == "var" and _is_uniform(declaration):
                uniforms[f"_group_0_binding_{number}_fs"] = declaration.name
                code = re.sub(r"<\s*(immediate|push_constant)\s*>", "<uniform>", code)
                code = f"@group(0) @binding({number}) {code}"
            lines += [first._replace(code=code), *rest]
        entries = (
            f"@vertex fn {_VERTEX}() -> @builtin(position) vec4f {{ return vec4f(); }}\n"
            f"@fragment fn {_FRAGMENT}() -> @location(0) vec4f {{ {uses} return vec4f(); }}"
        )
        lines += [
            *wrappers,
            *(line._replace(text="") for line in made_lines(f"the end of {self.name}", entries)),
        ]
        code = self._compile(lines)
        for override in overrides:
            if found := re.search(rf"(?m)^(\w+ ({override.linked_name}(?:_\d*)?)) = .*", code):
                declared = found[0] if "=" in _words(override) else f"{found[1]};"
                code = f"{code[: found.start()]}uniform {declared}{code[found.end() :]}"
                uniforms[found[2]] = override.name
        members = {m: legal(m.removesuffix("_")) for listed in member_lists(code) for m in listed}
        uniforms = {old: legal(name, code) for old, name in uniforms.items() if old in code}
        given = {ours: legal(name, code) for ours, name in names.items()}
        members |= {old: new for old, new in uniforms.items() if old.startswith("_group")}
        return renamed(code, uniforms | given, members), given

    def _compile(self, lines: Sequence[Line]) -> str:
        for line in lines:
            if macro := re.search(r"#\{?(\w*)", line.code):
                raise CompileError(line.report(f"error: give {macro[1]} a value in defines"))
        text = "\n".join(line.code for line in lines)
        for old, new in _WIDER.items():
            text = re.sub(old, new, text)
        process.package_folder("wgpu", "wgsl")
        reply = process.ask("wgpu", "run_wgpu.py", text=text, vertex=_VERTEX, fragment=_FRAGMENT)
        if "unavailable" in reply:
            raise GLError(f"wgpu found no GL device to compile WGSL with: {reply['unavailable']}")
        if "log" in reply:
            raise CompileError(_report(reply["log"], lines, self.name))
        return str(reply["code"])

    def _source(self, code: str) -> glsl.Source:
        # Where the device has only GLSL ES, highp would keep precision="half" from rounding.
        source = glsl.load(code.replace("precision highp float;", ""))
        lines = tuple(Line(f"{self.name}, as GLSL", 0, x.text, x.code) for x in source.lines)
        return source._replace(given=self.given, name=self.name, lines=lines)

    def _with_calls(self, wanted: Sequence[Call]) -> glsl.Source:
        wrappers = []
        for call in wanted:
            listed = ", ".join(f"{PREFIX}{p.name}: {p.type}" for p in call.parameters)
            # As variables, they can be passed by pointer.
            copies = "".join(f"var {p.name} = {PREFIX}{p.name}; " for p in call.parameters)
            # WGSL has no overloads to take a result of any width, so the GLSL converts it.
            code = (
                f"fn {call.function}({listed}) {{ {copies}var {call.function}_f = {call.text}; }}"
            )
            tokens = tokens_of([Line(call.keyword, 0, call.text, code)])
            wrappers.append(Declaration("fn", call.function, tokens, self._linker.root))
        uses = "".join(_use(call.function, call.parameters) for call in wanted)
        code, _ = self._translate(self._link(wrappers), (), uses, {})
        wrapper = rf"(?s)void ({PREFIX}\w+)(\(.*?)return;\n\}}"
        return self._source(re.sub(wrapper, r"vec3 \1\2return vec3(\1_f);\n}", code))

    def _with_function(self, name: str, signature: Signature) -> tuple[glsl.Source, str]:
        function = self._find(name)
        assert function
        named = {f"{PREFIX}{i}p": parameter for i, parameter in enumerate(signature.parameters)}
        listed = ", ".join(
            f"{own}: {p.type}" if p.direction == "in" else f"{own}: ptr<function, {p.type} >"
            for own, p in named.items()
        )
        head = f"fn {FUNCTION}({listed}) " + (
            f"-> {signature.result} {{ return" if signature.result else "{"
        )
        wrapper = Line(
            f"the call of {name}", 0, "", f"{head} {function.linked_name}({', '.join(named)}); }}"
        )
        names = {own: p.name for own, p in named.items()} | {FUNCTION: function.name}
        uses = _use(FUNCTION, signature.parameters)
        code, given = self._translate(self._link([function]), [wrapper], uses, names)
        return self._source(code), given[FUNCTION]
