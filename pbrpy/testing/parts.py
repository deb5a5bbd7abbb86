"""A reference taken apart into D, V, F and its diffuse lobe, so that one of them can be swapped."""

from typing import NamedTuple

import numpy as np

from pbrpy import terms
from pbrpy._base.arguments import FloatArray
from pbrpy.models.cook_torrance import CookTorrance
from pbrpy.models.model import Model
from pbrpy.models.phong import BlinnPhong, Phong
from pbrpy.testing.probes import Probes, dot, half_vector
from pbrpy.testing.trial import evaluate


class Site(NamedTuple):
    """float64 probes, and their cosines as `(N, 1)`. Those of an unlit probe are positive too."""

    probes: Probes
    n_dot_v: FloatArray
    n_dot_l: FloatArray
    n_dot_h: FloatArray
    foreshortening: FloatArray
    """4 n·l n·v."""

    @classmethod
    def at(cls, probes: Probes) -> "Site":
        n, v, l, _ = probes
        n_dot_v, n_dot_l = dot(n, v), np.abs(dot(n, l))
        return cls(probes, n_dot_v, n_dot_l, dot(n, half_vector(probes)), 4 * n_dot_v * n_dot_l)


class Parts(NamedTuple):
    """f = d v f + diffuse. A model that does not come apart is all in `f`."""

    model: Model
    site: Site
    alpha: FloatArray
    d: FloatArray
    v: FloatArray
    f: FloatArray
    diffuse: FloatArray

    @property
    def total(self) -> FloatArray:
        return self.d * self.v * self.f + self.diffuse


def alpha_of(roughness: object) -> FloatArray:
    return np.square(np.asarray(roughness, np.float64))[..., None]


def distribution(model: CookTorrance, alpha: FloatArray, site: Site) -> FloatArray:
    if model.distribution is None:
        return np.ones(1)
    return np.asarray(getattr(terms, f"d_{model.distribution}")(site.n_dot_h, alpha))


def visibility(model: CookTorrance, roughness: object, site: Site) -> FloatArray:
    masking = model.masking
    if masking and masking.startswith("smith"):
        slopes = "ggx" if model.distribution in ("ggx", None) else "beckmann"
        term = getattr(terms, f"v_{masking}_{slopes}")
        return np.asarray(term(site.n_dot_v, site.n_dot_l, alpha_of(roughness)))
    bare = CookTorrance(
        roughness=np.asarray(roughness), distribution=None, masking=masking, fresnel=None
    )
    return evaluate(bare, site.probes)


def take_apart(model: Model, site: Site) -> Parts:
    whole, one = evaluate(model, site.probes), np.ones(1)
    if isinstance(model, CookTorrance):
        alpha = alpha_of(model.roughness)
        d, v = distribution(model, alpha, site), visibility(model, model.roughness, site)
        bare = model.replace(distribution=None, masking=None, diffuse=None)
        f = evaluate(bare, site.probes) * site.foreshortening
        return Parts(model, site, alpha, d, v, f, whole - d * v * f)
    specular = whole
    if isinstance(model, Phong | BlinnPhong):
        specular = evaluate(model.replace(base_color=0), site.probes)
    return Parts(model, site, one, one, one, specular, whole - specular)
