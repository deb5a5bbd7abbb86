"""Hands constants to a fragment shader as flat inputs, through the vertex shader.

llvmpipe in Mesa 22 reads a uniform once for each lane, in some 25 instructions a component, and a
flat input in one. A card reads uniforms for nothing, so there they are not relayed.
"""

from collections.abc import Mapping

# Drivers pass 32 vectors from one stage to the next, and the shaders have a few of their own.
_MAX_COMPONENTS = 4 * 28

Places = Mapping[int, range]  # the components of `pbr_relayed` that each row of constants takes


def allocate(widths: Mapping[int, int]) -> Places:
    """Places for as many of the rows as fit, in order."""
    places, used = {}, 0
    for row, width in widths.items():
        if used + width <= _MAX_COMPONENTS:
            places[row] = range(used, used + width)
            used += width
    return places


def _component(index: int) -> str:
    return f"pbr_relayed[{index // 4}][{index % 4}]"


def value(place: range) -> str:
    """GLSL for a float or a vector."""
    kind = f"vec{len(place)}" if len(place) > 1 else "float"
    return f"{kind}({', '.join(map(_component, place))})"


def declare(storage: str, places: Places) -> str:
    vectors = -(-sum(map(len, places.values())) // 4)
    return f"flat {storage} vec4 pbr_relayed[{vectors or 1}];\n"


def writer(places: Places) -> str:
    """The vertex shader's `relay_rows()`, which takes each row from `vec4 row_to_relay(int)`."""
    writes = "".join(
        f"    row = row_to_relay({row});"
        + "".join(f" {_component(index)} = row[{k}];" for k, index in enumerate(place))
        + "\n"
        for row, place in places.items()
    )
    start = f"{declare('out', places)}vec4 row_to_relay(int row);\n"
    return f"{start}void relay_rows() {{\n    vec4 row;\n{writes}}}\n"
