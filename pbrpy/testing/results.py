"""What a check found, and the words that it is told in."""

import math
import textwrap
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from pbrpy import gl
from pbrpy.backends import cpu
from pbrpy.models.model import Model
from pbrpy.testing.faults import Fault

Status = Literal["pass", "fail", "note"]

_NAMED_FACTORS = {"π": math.pi, "2π": 2 * math.pi, "π²": math.pi**2, "4/π": 4 / math.pi}


@dataclass(frozen=True)
class CheckResult:
    """`summary` is one line, and `details` any number. It is false only if it failed.

    A "note" passes, but is worth reading. A failed comparison has the `faults` of its diagnosis.
    """

    name: str
    status: Status
    summary: str
    details: str = ""
    faults: tuple[Fault, ...] = ()

    def __bool__(self) -> bool:
        return self.status != "fail"

    def __str__(self) -> str:
        return f"{self.name}: {self.summary}\n{textwrap.indent(self.details, '  ')}".rstrip()


def require(result: CheckResult) -> CheckResult:
    __tracebackhide__ = True
    if not result:
        raise AssertionError(str(result))
    return result


def paragraphs(*parts: str) -> str:
    return "\n".join(part for part in parts if part)


def table(rows: dict[str, str]) -> str:
    return "\n".join(f"{label + ':':<13}{text}" for label, text in rows.items())


def numbers(values: ArrayLike) -> str:
    shown = ", ".join(f"{x:.6g}" for x in np.ravel(values).tolist())
    return f"({shown})" if np.ndim(values) else shown


def percent(fraction: float) -> str:
    return f"{fraction:.0%}" if fraction >= 0.1 else f"{100 * fraction:.2g}%"


def factor(ratio: float) -> str:
    """How far a positive ratio is from 1, either way: "π", "a factor of 4" or "2%"."""
    larger = max(ratio, 1 / ratio)
    for name, value in _NAMED_FACTORS.items():
        if math.isclose(larger, value, rel_tol=2e-3):
            return name
    if larger < 1.995:
        return percent(abs(ratio - 1))
    return f"a factor of {larger:,.0f}" if 100 < larger < 1e6 else f"a factor of {larger:.3g}"


def brightness(actual: float, expected: float) -> str:
    if not 0 < actual < math.inf or not 0 < expected < math.inf:
        return f"{actual:.4g} in place of {expected:.4g}"
    return f"too {'bright' if actual > expected else 'dark'} by {factor(actual / expected)}"


def title(model: Model) -> str:
    return textwrap.shorten(repr(model), 300, placeholder=" ...)")


def backend_of(model: Model, backend: str) -> str:
    return model.backends[0] if backend == "auto" else backend


def device(backend: str) -> str:
    if backend == "gl":
        return f"GL ({gl.current_device().name})"
    return f"CPU ({cpu.instruction_set()})"
