"""Write api.md from the package's signatures, docstrings and parsers. `make api` runs this."""

import argparse
import inspect
import textwrap
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import pbrpy
from pbrpy import cli
from pbrpy._base import schema
from pbrpy.models.layered import Layered
from pbrpy.rendering.options import check_options
from pbrpy.tensors.holder import Holder

PAGE = Path(__file__).with_name("api.md")

# Each module, and the page that explains it.
GUIDES = {
    "pbrpy": "conventions.md",
    "pbrpy.bake": "engines.md#lookup-tables",
    "pbrpy.batch": "batch.md",
    "pbrpy.directions": "conventions.md#pbrpydirections",
    "pbrpy.gl": "gl.md",
    "pbrpy.images": "textures.md#files",
    "pbrpy.loading": "loading.md",
    "pbrpy.materials": "material.md#named-materials",
    "pbrpy.plot": "plots.md#pbrpyplot",
    "pbrpy.terms": "models.md#terms",
    "pbrpy.testing": "checking-shaders.md#the-checks",
}


def wrapped(text: str, first: str = "", rest: str = "") -> str:
    return textwrap.fill(
        text, 100, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )


def item(head: str, about: str, indent: str = "") -> str:
    return wrapped(f"`{head}`" + f": {about}" * bool(about), f"{indent}- ", f"{indent}  ")


def summary(value: Any) -> str:
    """A docstring's first paragraph, unless Python made it up from the fields."""
    text = inspect.cleandoc(value.__doc__ or "").partition("\n\n")[0]
    return "" if text.startswith(f"{getattr(value, '__name__', '')}(") else text


def shown_default(value: Any) -> Any:
    is_plain = isinstance(value, str | int | float | type | None) or type(value) is tuple
    return value if is_plain else ...


def arguments(function: Any) -> str:
    parameters = [
        p.replace(annotation=p.empty, default=shown_default(p.default))
        for p in inspect.signature(function).parameters.values()
        if p.name != "self"
    ]
    text = str(inspect.Signature(parameters)).replace("Ellipsis", "...")
    return text.replace("<class 'numpy.", "np.").replace("'>", "")


def class_items(name: str, cls: type) -> Iterator[str]:
    is_called = inspect.isfunction(cls.__init__) or issubclass(cls, tuple)
    yield item(name + (arguments(cls) if is_called else ""), summary(cls))
    shared = vars(Layered) if issubclass(cls, Layered) else {}
    shared = vars(Holder) if Holder in cls.__bases__ else shared
    for key, member in {**shared, **vars(cls)}.items():
        if not key.startswith("_") and isinstance(member, property):
            yield item(f".{key}", summary(member), "  ")
        elif not key.startswith("_") and callable(bound := getattr(cls, key)):
            yield item(f".{key}{arguments(bound)}", summary(bound), "  ")


def module_items(module: ModuleType) -> Iterator[str]:
    for name in module.__all__:
        value = getattr(module, name)
        is_listed_above = module is not pbrpy and name in pbrpy.__all__
        if inspect.ismodule(value) or is_listed_above or isinstance(value, pbrpy.Material):
            continue
        if name in schema.TERMS:
            yield item(f"{name}({schema.TERMS[name][0]})", schema.TERMS[name][1])
        elif isinstance(value, type):
            yield from class_items(name, value)
        elif callable(value):
            yield item(name + arguments(value), summary(value))
        else:
            yield item(f"{name} = {value!r}", "")
    if module is pbrpy.materials:
        yield wrapped(", ".join(f"`{name}`" for name in module.names()), "- ", "  ")


def option(action: argparse.Action) -> str:
    takes = "|".join(action.choices or ()) or action.metavar or action.dest.upper()
    words = [", ".join(action.option_strings), "" if action.nargs == 0 else str(takes)]
    return item(" ".join(filter(None, words)), (action.help or "") % vars(action))


def command_sections(parser: argparse.ArgumentParser) -> Iterator[str]:
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from command_sections(command)
            return
    about = (parser.description or "").partition("\n")[0]
    yield f"### {parser.prog}\n\n{about[0].upper()}{about[1:].rstrip('.')}."
    if options := [option(action) for action in parser._actions if action.dest != "help"]:
        yield "\n".join(options)


def page() -> str:
    scene = arguments(check_options).partition("*, ")[2].replace("**unknown)", "turntable=None")
    parts = [
        "# API reference",
        "`make api` writes this page from the code. `help()` and `--help` say more of each entry.",
        wrapped(f"`**scene` stands for [a render's keywords](rendering.md): `{scene}`."),
    ]
    for name, guide in GUIDES.items():
        module = import_module(name)
        about = wrapped(f"{summary(module)} See [the manual]({guide}).")
        parts += [f"## {name}", about, "\n".join(module_items(module))]
    parts += ["## Commands", *command_sections(cli.parser_for(cli.COMMANDS))]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
