"""Moves long constant arrays into a texture, because Mesa takes minutes to compile them."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pbrpy.backends.gl.runtime.texture import FilteredTexture
from pbrpy.glsl.declarations import Declaration, Function, Variable, declarations_in
from pbrpy.glsl.tokens import END, Token, Tokens, after_brackets, names_in, tokenize
from pbrpy.glsl.types import split_type
from pbrpy.glsl.values import Value

_SAMPLER = "pbr_user_arrays"
_FEWEST, _WIDTH = 256, 1024
_WHOLE = r"[-+]?(?:0|[1-9]\d{0,6})[uU]?"  # and so exact in float32
_DECIMAL = rf"(?:{_WHOLE}|[-+]?(?=\d*[.eE])(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?[fF]?)"


def _texels(variable: Variable) -> NDArray[np.float32] | None:
    """The elements, if there are many and they are all plain numbers."""
    kind, tokens = split_type(variable.type), variable.initializer
    if not kind or variable.storage != "const" or len(tokens) < 2 * _FEWEST:
        return None
    opening = 0 if tokens[0] == "{" else after_brackets(tokens, 1)
    text = "".join(tokens[opening + 1 : -1]).removesuffix(",") + ","
    number = _DECIMAL if kind[0] == "float" else _WHOLE
    element = number if kind[1] == 1 else rf"{variable.type}\({','.join([number] * kind[1])}\)"
    if variable.size.count("[") != 1 or re.sub(f"{element},|(.+)", r"\1", text):
        return None
    numbers = re.sub(rf"{variable.type}\(|[)fFuU]", "", text).split(",")[:-1]
    with np.errstate(over="ignore"):
        values = np.array(numbers, np.float32).reshape(-1, kind[1])
    return np.pad(values, [(0, 0), (0, 4 - kind[1])]) if len(values) >= _FEWEST else None


def _used_otherwise(declaration: Declaration, names: set[str]) -> set[str]:
    """Those of `names` that it needs as constants, passes whole, or declares again."""
    if isinstance(declaration, Variable):
        return names & names_in([*declaration.size, *declaration.initializer])
    if not isinstance(declaration, Function):
        return set()
    tokens = (END, *declaration.head, *declaration.body, END)
    return {
        name
        for before, name, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if name in names
        and (after != "[" or before == "." or (before.isidentifier() and before != "return"))
    }


def _as_calls(tokens: Tokens, names: set[str]) -> tuple[Token, ...]:
    changes: dict[int, str] = {}
    for index in (index for index, token in enumerate(tokens) if token in names):
        changes |= {index + 1: "(int(", after_brackets(tokens, index + 1) - 1: "))"}
    pieces = (tokenize(changes[i]) if i in changes else (t,) for i, t in enumerate(tokens))
    return tuple(token for piece in pieces for token in piece)


def moved(declarations: Sequence[Declaration]) -> tuple[list[Declaration], dict[str, Value]]:
    """With a function in place of each such array, and the value of the sampler that they read."""
    found = ((str(d.name), _texels(d)) for d in declarations if isinstance(d, Variable))
    arrays = {name: texels for name, texels in found if texels is not None}
    names = set(arrays)
    for declaration in declarations:
        names -= _used_otherwise(declaration, names) if names else set()
    if not names:
        return list(declarations), {}
    out = declarations_in(tokenize(f"uniform highp sampler2D {_SAMPLER};"))
    parts: list[NDArray[np.float32]] = []
    for d in declarations:
        if isinstance(d, Variable) and d.name in names:
            text = (
                f"{d.precision} {d.type} {d.name}(int i) {{ "
                f"i = {sum(map(len, parts))} + clamp(i, 0, {len(arrays[d.name]) - 1}); return "
                f"{d.type}(texelFetch({_SAMPLER}, ivec2(i % {_WIDTH}, i / {_WIDTH}), 0)); }}"
            )
            out += declarations_in(tokenize(text, d.name.line))
            parts.append(arrays[d.name])
        else:
            out.append(d._replace(body=_as_calls(d.body, names)) if isinstance(d, Function) else d)
    parts.append(np.zeros((-sum(map(len, parts)) % _WIDTH, 4), np.float32))
    texture = FilteredTexture("sampler2D", (np.concatenate(parts).reshape(1, -1, _WIDTH, 4),))
    return out, {_SAMPLER: Value("sampler2D", 0, np.zeros(0), textures=(texture,))}
