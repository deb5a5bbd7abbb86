"""GLSL's types, by their names."""

from typing import NamedTuple


class Numeric(NamedTuple):
    scalar: str
    rows: int = 1
    columns: int = 1

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one value in NumPy, where a matrix is given row by row."""
        return tuple(side for side in (self.rows, self.columns) if side > 1)


_PREFIXES = {"float": "", "int": "i", "uint": "u", "bool": "b"}
_SIDES = (2, 3, 4)

NUMERIC = {
    **{scalar: Numeric(scalar) for scalar in _PREFIXES},
    **{f"{p}vec{n}": Numeric(scalar, n) for scalar, p in _PREFIXES.items() for n in _SIDES},
    **{f"mat{n}": Numeric("float", n, n) for n in _SIDES},
    **{f"mat{c}x{r}": Numeric("float", r, c) for c in _SIDES for r in _SIDES},
}
FLOAT_VECTORS = ("float", "vec2", "vec3", "vec4")


def split_type(glsl_type: str) -> tuple[str, int] | None:
    """The scalar type and the width of a number or a vector; None for anything else."""
    kind = NUMERIC.get(glsl_type)
    return (kind.scalar, kind.rows) if kind and kind.columns == 1 else None


def split_array(glsl_type: str) -> tuple[str, int]:
    """The type of the elements, and their number, which is 0 if it is not an array."""
    element, _, size = glsl_type.partition("[")
    return element, int(size[:-1] or 0)


def is_matrix(glsl_type: str) -> bool:
    """Or an array of them."""
    return glsl_type.startswith("mat")


def root_of(name: str) -> str:
    """The variable that holds "lights[0].color", for example."""
    return name.partition(".")[0].partition("[")[0]
