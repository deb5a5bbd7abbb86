"""The expressions with which users call their shaders, and the keywords that those read."""

import re
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from pbrpy._base.arguments import real_array
from pbrpy.glsl.declarations import Variable
from pbrpy.glsl.tokens import Tokens, after_brackets, names_in, split, token_at, tokenize
from pbrpy.glsl.types import root_of
from pbrpy.glsl.unit import Unit
from pbrpy.textures.texture import Texture

DIRECTIONS = ("L", "V", "N", "X", "Y")
DEFAULT_CALL = f"BRDF({', '.join(DIRECTIONS)})"
_EXAMPLES = {"call": "shade(N, V, L)", "sample": "draw(N, V, U.xy)", "pdf": "density(N, V, L)"}


def checked_expression(keyword: str, text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"{keyword} must be an expression in a string, not {text!r}")
    expression = " ".join(text.split()).removesuffix(";")
    if not expression or re.search(r"[;{}#]|//|/\*|[^ -~]", expression):
        raise ValueError(
            f"{keyword} must be one expression, as in {_EXAMPLES[keyword]!r}, not {text!r}"
        )
    return expression


def no_brdf(source: str, functions: Collection[str]) -> ValueError:
    names = [name for name in functions if name != "main"]
    defined = f"It defines {', '.join(names)}" if names else "It defines no other function"
    return ValueError(
        f"{source} does not define vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y)"
        f". {defined}. Say how to call yours, as in "
        f'call="{names[-1] if names else "shade"}(N, V, L, roughness)"'
    )


def default_call(unit: Unit) -> str:
    if not unit.defines("BRDF"):
        raise no_brdf(unit.source.name, unit.functions)
    return DEFAULT_CALL


def _parameters_given(unit: Unit, tokens: Tokens) -> Iterator[tuple[str, Variable]]:
    """Each name that is a whole argument, with every parameter that it may be passed to."""
    for index, callee in enumerate(tokens):
        overloads = [function.parameters for function in unit.functions.get(callee, ())]
        overloads += [unit.structs[callee].members] if callee in unit.structs else []
        if overloads and token_at(tokens, index + 1) == "(":
            arguments = split(tokens[index + 2 : after_brackets(tokens, index + 1) - 1])
            for parameters in (each for each in overloads if len(each) == len(arguments)):
                pairs = zip(arguments, parameters, strict=True)
                yield from ((given[0], parameter) for given, parameter in pairs if len(given) == 1)


def keywords_read(unit: Unit, tokens: Tokens, given: Collection[str]) -> list[str]:
    """Those of `given`, or the structs that hold them, that the source does not declare."""
    read = names_in(tokens) - {*DIRECTIONS, *unit.variables}
    return [root for root in dict.fromkeys(map(root_of, given)) if root in read]


def argument_for(
    unit: Unit, tokens: Tokens, name: str, given: Mapping[str, object], colors: Collection[str]
) -> Variable:
    """A keyword has the type of the parameter that it is passed to, or else that of its value."""
    (token,) = tokenize(name)
    found = {p.full_type: p for passed, p in _parameters_given(unit, tokens) if passed == name}
    if name not in given:
        found = {key: p for key, p in found.items() if p.type in unit.structs}
    if len(found) == 1:
        (parameter,) = found.values()
        return Variable(token, parameter.type, parameter.size)
    return Variable(token, tokenize(type_of_value(name, given, colors))[0])


def type_of_value(name: str, given: Mapping[str, object], colors: Collection[str]) -> str:
    if name not in given:
        raise TypeError(
            f"{name} has members, but nothing says which struct it is: pass it by itself to a "
            "function that takes one"
        )
    if name in colors or isinstance(given[name], Texture):
        return "sampler2D" if isinstance(given[name], Texture) else "vec3"
    return "bool" if real_array(name, given[name]).dtype == np.bool_ else "float"
