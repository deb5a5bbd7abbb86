"""Vulkan's GLSL and WebGL 1's, in the words of desktop GLSL."""

import re

from pbrpy.glsl.tokens import Token, Tokens, after_brackets, token_at, tokenize, with_calls

_SHAPES = ("1D", "2D", "3D", "Cube", "2DArray")
# A texture carries its own filter here, so a separate sampler is a number that nothing reads.
_VULKAN_TYPES = {f"texture{shape}": f"sampler{shape}" for shape in _SHAPES} | {"sampler": "int"}
_VULKAN_CALLS = {f"sampler{shape}": "$0" for shape in _SHAPES} | {"nonuniformEXT": "($0)"}
_HALF_TYPE = re.compile(r"float16_t|f16((?:vec|mat)[234x]+)")
_HALF_NUMBER = re.compile(r"([\d.][-+\d.eE]*)(?:hf|HF)")

OLD_TEXTURES = ("texture2D", "texture3D", "textureCube")
# They get a function of their own, because old shaders often call their sampler `texture`.
OLD_TEXTURE = "".join(
    f"vec4 pbr_user_texture({sampler} s, {place} p{', float b' * biased}) "
    f"{{ return texture(s, p{', b' * biased}); }} "
    for sampler, place in (("sampler2D", "vec2"), ("sampler3D", "vec3"), ("samplerCube", "vec3"))
    for biased in (False, True)
)
OLD_FUNCTIONS = dict.fromkeys(OLD_TEXTURES, "pbr_user_texture") | {
    f"{name}{kind}{suffix}": f"texture{kind}"
    for name in OLD_TEXTURES
    for kind in ("Lod", "Proj", "Grad")
    for suffix in ("", "EXT")
}
# GLSL ES 1.00 leaves these free for users' names.
RESERVED_LATER = ("active", "centroid", "common", "filter", "flat", "partition", "smooth")


def from_vulkan(tokens: Tokens) -> list[Token]:
    """Without [[attributes]] and separate samplers. A 16-bit type becomes a mediump one."""
    out: list[Token] = []
    index = 0
    while index < len(tokens):
        token, following = tokens[index], token_at(tokens, index + 1)
        index += 1
        if token == following == "[":
            index = after_brackets(tokens, index - 1)
        elif token in _VULKAN_TYPES and following.isidentifier():
            out += tokenize(_VULKAN_TYPES[token], token.line)
        elif token[0] == "f" and (half := _HALF_TYPE.fullmatch(token)):
            out += tokenize("mediump " * (following != "(") + (half[1] or "float"), token.line)
        elif token[-1] in "fF" and (half := _HALF_NUMBER.fullmatch(token)):
            out += tokenize(half[1], token.line)
        else:
            out.append(token)
    return with_calls(out, _VULKAN_CALLS)
