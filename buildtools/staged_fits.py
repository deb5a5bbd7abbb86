"""Writes polynomials as a shader, in two stages: what follows from the material, then the rest."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from buildtools.sparse_polynomials import Terms, horner


def _arguments(names: Sequence[str]) -> str:
    return ", ".join(f"real {name}" for name in names)


def function(name: str, terms: Terms, variables: Sequence[str]) -> str:
    body = horner(terms, list(variables))
    return f"FUNCTION real {name}({_arguments(variables)}) {{ return {body}; }}\n"


class _Member(float):
    """A coefficient that is read from a struct. GLSL links rows of four faster than floats."""

    def __repr__(self) -> str:
        return f"fit.row{int(self) // 4}.{'xyzw'[int(self) % 4]}"


def staged(
    name: str, polynomials: Mapping[str, Terms], direction: Sequence[str], material: Sequence[str]
) -> str:
    """A struct, `name`_prepare, and a function for each polynomial in those variables."""
    struct = name.title().replace("_", "")
    coefficients: list[str] = []
    functions = ""
    for part, terms in polynomials.items():
        grouped: dict[tuple[int, ...], Terms] = defaultdict(dict)
        for powers, value in terms.items():
            grouped[powers[: len(direction)]][powers[len(direction) :]] = value
        members: Terms = {
            powers: _Member(len(coefficients) + k) for k, powers in enumerate(grouped)
        }
        coefficients += [horner(group, list(material)) for group in grouped.values()]
        functions += (
            f"\nFUNCTION real {name}_{part}({struct} fit, {_arguments(direction)}) {{\n"
            f"    return {horner(members, list(direction))};\n}}\n"
        )
    coefficients += ["0.0"] * (-len(coefficients) % 4)
    rows = {f"row{k // 4}": coefficients[k : k + 4] for k in range(0, len(coefficients), 4)}
    return (
        f"STRUCT({struct}) {{\n{''.join(f'    real4 {row};{chr(10)}' for row in rows)}}};\n\n"
        f"FUNCTION {struct} {name}_prepare({_arguments(material)}) {{\n    {struct} fit;\n"
        + "".join(f"    fit.{row} = real4({', '.join(four)});\n" for row, four in rows.items())
        + f"    return fit;\n}}\n{functions}"
    )
