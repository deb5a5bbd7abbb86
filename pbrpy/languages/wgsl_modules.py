"""Joins WGSL files that import each other, as Bevy's do, into one. Only what is needed is read."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pbrpy._base.errors import CompileError
from pbrpy._base.files import PathLike
from pbrpy.glsl import source as glsl
from pbrpy.glsl.lines import Line, made_lines
from pbrpy.languages.wgsl_conditions import preprocessed, selected
from pbrpy.languages.wgsl_syntax import (
    Token,
    after_attributes,
    after_brackets,
    after_node,
    text_at,
    tokens_of,
    without_comments,
)

MANGLING = r"_pbr\d+m\b"

_SUFFIXES = (".wesl", ".wgsl")
_SAMPLER = "sampler_pbr0m"
_NAMED = ("fn", "struct", "const", "var", "override", "alias")

Route = tuple[str, ...]


class Declaration(NamedTuple):
    kind: str
    """Its keyword."""
    name: str
    tokens: list[Token]
    module: "Module"

    @property
    def linked_name(self) -> str:
        # GL cannot read a texture through two samplers, and a texture brings its own filter anyway.
        if [token.text for token in self.tokens[-3:]] == [":", "sampler", ";"]:
            return _SAMPLER
        return f"{self.name}_pbr{self.module.number}m" if self.module.number else self.name


def _imports(tokens: Sequence[Token]) -> Iterator[tuple[str, Route]]:
    """Each name that an import brings into scope, with its full path."""
    prefixes: list[Route] = [()]
    route: Route = ()
    name = previous = ""
    for text, *_ in tokens:
        if text in (",", "}", ";"):
            if name:
                yield name, route
            if text == "}":
                prefixes.pop()
            name, route = "", prefixes[-1]
        elif text == "{":
            prefixes.append(route)
            name = ""
        elif text not in ("::", "as"):
            name, route = text, route if previous == "as" else (*route, text)
        previous = text


class Module:
    def __init__(self, number: int, folder: Path, tokens: list[Token]) -> None:
        self.number, self.folder = number, folder
        self.imports: dict[str, Route] = {}
        self.declarations: list[Declaration] = []
        at, depth = 0, 0
        while at < len(tokens):
            # WESL puts declarations in braces, to give them one condition.
            if tokens[at].text in ("{", ";") or (tokens[at].text == "}" and depth):
                depth += (tokens[at].text == "{") - (tokens[at].text == "}")
                at += 1
                continue
            keyword, end = after_attributes(tokens, at), max(after_node(tokens, at), at + 1)
            kind = text_at(tokens, keyword)
            if kind == "import":
                self.imports.update(_imports(tokens[keyword + 1 : end]))
            else:
                name = text_at(tokens, after_brackets(tokens, keyword + 1, "<>")) * (kind in _NAMED)
                self.declarations.append(Declaration(kind, name, tokens[at:end], self))
            at = end
        self.named = {d.name: d for d in self.declarations if d.name}


class Linker:
    """It keeps each file that it has read."""

    def __init__(self, source: PathLike, macros: Mapping[str, str], folders: Sequence[str]) -> None:
        lines, path = glsl.read(source)
        self.name = lines[0].file
        self._macros = dict(macros)
        self._folders = [Path(folder) for folder in folders]
        self._modules: dict[Path | None, Module] = {}
        self._found: dict[tuple[Path, Route], Module] = {}
        self.root = self._add(path, lines)

    def _add(self, path: Path | None, lines: list[Line]) -> Module:
        folder, included = path.parent if path else Path.cwd(), {path}

        def include(line: Line, name: str) -> list[Line]:
            """Once, because the order of declarations does not matter."""
            beside = Path(line.file).parent if line.file != self.name else folder
            file = _first_file([place / name for place in (beside, *self._folders)])
            if not file:
                raise _not_found(line, name)
            is_new = file not in included
            included.add(file)
            if len(included) > 8 * glsl.MAX_INCLUDE_DEPTH:
                raise CompileError(line.report("error: there are too many includes"))
            return without_comments(glsl.read(file)[0]) if is_new else []

        # Only the first file's #define reaches the others.
        macros = dict(self._macros) if self._modules else self._macros
        tokens = tokens_of(list(preprocessed(without_comments(lines), macros, include, {})))
        self._modules[path] = Module(len(self._modules), folder, selected(tokens, macros))
        return self._modules[path]

    @cached_property
    def _declared_paths(self) -> dict[Route, Path]:
        """A module of naga_oil's may be in any file, and names itself."""
        files = [
            *self.root.folder.glob("*.wgsl"),
            *(f for d in self._folders for f in sorted(d.rglob("*.wgsl"))),
        ]
        paths: dict[Route, Path] = {}
        for file in filter(Path.is_file, files):
            with file.open(errors="replace") as text:
                declared = re.search(r"(?m)^\W*#define_import_path\s+([\w:]+)", text.read(1 << 16))
            if declared:
                paths.setdefault(tuple(declared[1].split("::")), file.resolve())
        return paths

    def _candidates(self, folder: Path, route: Route) -> list[Path]:
        first, *rest = route
        if first.startswith('"'):
            return [
                place / first.strip('"')
                for place in (folder, *self._folders, *folder.parents)
                if not rest
            ]
        if first == "super":
            ups = route.count("super")
            stems = [folder.joinpath(*[".."] * (ups - 1), *route[ups:])]
        elif first == "package":
            stems = [place.joinpath(*rest) for place in (folder, *folder.parents, *self._folders)]
        else:
            packages = [place / first for place in (folder, *self._folders)]
            packages += [place for place in self._folders if place.name == first]
            stems = [p.joinpath(inner, *rest) for p in packages for inner in ("", "src")]
        return [Path(f"{stem}{suffix}") for stem in stems for suffix in _SUFFIXES]

    def _module(self, importer: Module, route: Route) -> Module | None:
        key = importer.folder, route
        if route and key not in self._found:
            file = self._declared_paths.get(route) or _first_file(self._candidates(*key))
            if file:
                self._found[key] = self._modules.get(file) or self._add(file, glsl.read(file)[0])
            elif route == ("constants",):  # where WESL has the defines
                text = "\n".join(
                    f"const {name} = {value or 1};" for name, value in self._macros.items()
                )
                self._found[key] = self._modules.get(Path()) or self._add(
                    Path(), made_lines("defines", text)
                )
        return self._found.get(key)

    def find(self, module: Module, route: Route, line: Line) -> Declaration | None:
        """What a name or a path means in `module`. None is for what WGSL itself must resolve."""
        first, *rest = route
        if not rest and (first in module.named or first not in module.imports):
            return module.named.get(first)
        *home, name = (*module.imports.get(first, (first,)), *rest)
        owner = self._module(module, tuple(home))
        if owner and name in owner.named:
            return owner.named[name]
        if owner:
            problem = f"error: {'::'.join(home)} has no {name}, with these defines"
            raise CompileError(line.report(problem))
        raise _not_found(line, f"the module {'::'.join(home or [name])}")

    def _resolved(self, declaration: Declaration, needed: list[Declaration]) -> Iterator[Token]:
        """Its tokens with linked names. What they name is added to `needed`."""
        tokens, at, parentheses = declaration.tokens, 0, 0
        # The last scope is that of the next block: parameters, or the variable of a `for`.
        scopes: list[set[str]] = [set(), set()]
        declared, is_named = "", False
        while at < len(tokens):
            token, before, end = tokens[at], text_at(tokens, at - 1), at + 1
            while text_at(tokens, end) == "::":
                end += 2
            route, after = tuple(t.text for t in tokens[at:end:2]), text_at(tokens, end)
            is_local = len(scopes) > 2
            if token.text == "@" and after in ("group", "binding", "builtin", "interpolate", "id"):
                end = after_brackets(tokens, at + 2, "()")
                yield from tokens[at:end] if after in ("builtin", "interpolate") else ()
                at = end
                continue
            parentheses += (token.text == "(") - (token.text == ")")
            if token.text == "{":
                scopes.append(set())
            elif token.text == "}" and is_local:
                scopes[-2:] = [set()]
            elif token.text == ";" and declared:
                scopes[-1 if parentheses else -2].add(declared)
                declared = ""
            elif token.text == declaration.name and not is_named and before not in ("@", "<"):
                token, is_named = token._replace(text=declaration.linked_name), True
            elif not (token.text.isidentifier() or len(route) > 1) or before in (".", "@"):
                pass
            elif is_local and before in ("let", "var", "const"):
                declared = token.text
            elif after == ":" and (declaration.kind == "struct" or not is_local):
                scopes[-1].update([token.text] * (declaration.kind == "fn"))
            elif len(route) == 1 and any(token.text in scope for scope in scopes):
                pass
            elif found := self.find(declaration.module, route, token.line):
                needed.append(found)
                token = token._replace(text=found.linked_name)
            yield token
            at = end

    def link(self, roots: Sequence[Declaration]) -> list[Declaration]:
        """`roots` and all that they need, with linked names and without bindings."""
        needed, linked = list(roots), {}
        for declaration in needed:
            key = _SAMPLER if declaration.linked_name == _SAMPLER else id(declaration)
            if key not in linked:
                tokens = list(self._resolved(declaration, needed))
                linked[key] = declaration._replace(tokens=tokens)
        return list(linked.values())


def _first_file(candidates: Sequence[Path]) -> Path | None:
    return next((file.resolve() for file in candidates if os.path.isfile(file)), None)  # noqa: PTH113


def _not_found(line: Line, what: str) -> CompileError:
    return CompileError(line.report(f"error: cannot find {what}; add its folder to include_dirs"))
