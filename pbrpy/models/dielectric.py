"""Rough glass, as a textbook has it."""

from numpy.typing import ArrayLike

from pbrpy._base.arguments import choice
from pbrpy.models.model import Model, Scalar
from pbrpy.tensors.holder import takes_tensors

TERMS = {
    "distribution": ("ggx", "beckmann", "blinn_phong"),
    "masking": ("smith_separable", "smith_correlated"),
}
_OPTIONS = {"fresnel": "exact"} | dict.fromkeys(
    ("transmission", "two_sided", "single_scattering", "volume"), True
)


class Dielectric(Model):
    """The rough boundary of a clear solid, which reflects and refracts: Walter et al. 2007.

    `n` points out of the solid, and `v` and `l` may be on either side. Glass that loses nothing
    has an albedo of 1. This model scatters light once, so it loses some when it is rough.

    ior: the index inside over the index outside.
    distribution: "ggx", "beckmann" or "blinn_phong".
    masking: "smith_separable" or "smith_correlated".
    """

    _has_terms = True
    _transmits = True
    _is_clear = True
    _is_two_sided = True

    ior: Scalar
    roughness: Scalar
    distribution: str
    masking: str

    @takes_tensors
    def __init__(
        self,
        ior: ArrayLike = 1.5,
        roughness: ArrayLike = 0.2,
        *,
        distribution: str = "ggx",
        masking: str = "smith_separable",
    ) -> None:
        given = {"distribution": distribution, "masking": masking}
        named = {name: choice(name, given[name], offered) for name, offered in TERMS.items()}
        values = {"ior": ior, "roughness": roughness}
        self._define("dielectric", values, named, named | _OPTIONS)
        vars(self)["_is_prefiltered"] = distribution == "ggx"
