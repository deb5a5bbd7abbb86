"""Hands constants to a fragment shader as flat inputs, through the vertex shader.

llvmpipe in Mesa 22 reads a uniform once for each lane, in some 25 instructions a component, and a
flat input in one. A card reads uniforms for nothing, so there they are not relayed.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

# Drivers pass 32 vectors from one stage to the next, and the shaders have a few of their own.
MAX_VECTORS = 28


class Place(NamedTuple):
    """Some channels of one of several vec4s."""

    vector: int
    channel: int
    width: int

    @property
    def swizzle(self) -> str:
        return "xyzw"[self.channel : self.channel + self.width]

    @property
    def relayed(self) -> str:
        return f"pbr_relayed[{self.vector}].{self.swizzle}"


def pack(widths: Mapping[int, int], vectors: int = MAX_VECTORS) -> dict[int, Place]:
    """Puts each item in the first vector that has room, and leaves out those that find none."""
    filled, places = [0] * vectors, {}
    for key, width in widths.items():
        vector = next((k for k, used in enumerate(filled) if used + width <= 4), None)
        if vector is not None:
            places[key] = Place(vector, filled[vector], width)
            filled[vector] += width
    return places


def declare(storage: str, places: Iterable[Place]) -> str:
    count = 1 + max((place.vector for place in places), default=0)
    return f"flat {storage} vec4 pbr_relayed[{count}];\n"


def writer(places: Mapping[int, Place]) -> str:
    """The vertex shader's `relay_rows()`, which takes each row from `vec4 row_to_relay(int)`."""
    writes = "".join(
        f"    {place.relayed} = row_to_relay({row}).{'xyzw'[: place.width]};\n"
        for row, place in places.items()
    )
    prototype = "vec4 row_to_relay(int row);\n"
    return f"{declare('out', places.values())}{prototype}void relay_rows() {{\n{writes}}}\n"
