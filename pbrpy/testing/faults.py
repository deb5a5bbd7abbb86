"""Where a model differs from its reference."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pbrpy._base.arguments import FloatArray

_LOBES = {
    "specular": "the specular lobe",
    "diffuse": "the diffuse lobe",
    "anisotropy": "the anisotropic lobe",
    "coat": "the coat",
    "sheen": "the sheen",
    "film": "the thin film",
    "transmission": "the transmission",
    "base": "the base",
    "layers": "the layering",
}
_TERMS = {
    "D": "distribution D",
    "G": "masking term G",
    "F": "Fresnel term F",
    "D or G": "distribution D or masking term G",
    "alpha": "width α",
    "weight": "weight",
    "scale": "scale",
    "shape": "shape",
    "color": "colour",
    "attenuation": "attenuation of the layers beneath",
    "multiple scattering": "multiple scattering",
    "half vector": "half vector",
    "tangent": "tangent frame",
    "frame": "frame of directions",
}


class Place(NamedTuple):
    """Either is empty if it is not known, or if every lobe or term is affected."""

    lobe: str = ""
    term: str = ""

    def __str__(self) -> str:
        lobe, term = _LOBES.get(self.lobe), _TERMS.get(self.term)
        return f"{lobe}'s {term}" if lobe and term else lobe or (f"the {term}" if term else "")


class Curve(NamedTuple):
    """A term's values in the model and in the reference, sorted by `x`."""

    name: str
    axis: str
    x: FloatArray
    actual: FloatArray
    expected: FloatArray


@dataclass(frozen=True)
class Fault:
    """The `lobe` and the `term` that differ. `summary` says how much, and over which angles."""

    lobe: str
    term: str
    summary: str = ""
    evidence: str = ""
    curve: Curve | None = field(default=None, repr=False, compare=False)
    cause: str = ""
    """The known change that accounts for this fault, even if none does for the others."""
    approximation: str = ""
    """That change's name in `accept`, if engines make it on purpose."""
    angles: tuple[str, ...] | None = None
    """The cosines that the difference is a function of, if it is one of fewer than three."""

    @property
    def place(self) -> Place:
        return Place(self.lobe, self.term)

    def table(self) -> str:
        """A few points of the curve."""
        if self.curve is None or self.curve.x.size < 2 or not np.ptp(self.curve.x):
            return ""
        name, axis, x, *values = self.curve
        rows = np.unique(np.abs(x - np.linspace(x[0], x[-1], 6)[:, None]).argmin(1))
        lines = zip((axis, f"{name}, model", f"{name}, reference"), (x, *values), strict=True)
        width = max(len(axis), len(name) + 11)
        return "\n".join(
            f"  {label:<{width}}" + "".join(f"{value:>11.4g}" for value in array[rows])
            for label, array in lines
        )
