"""A reference taken apart into D, V, F and its diffuse lobe, so that one of them can be swapped."""

from typing import NamedTuple

import numpy as np

from pbrpy import terms
from pbrpy._base.arguments import FloatArray
from pbrpy.models.cook_torrance import CookTorrance
from pbrpy.models.model import Model
from pbrpy.models.phong import BlinnPhong, Phong
from pbrpy.testing.inputs import Directions, dot, half_vector
from pbrpy.testing.trial import evaluate


class Geometry(NamedTuple):
    """float64 directions, and their cosines as `(N, 1)`. All are positive, even if unlit."""

    directions: Directions
    n_dot_v: FloatArray
    n_dot_l: FloatArray
    n_dot_h: FloatArray
    foreshortening: FloatArray
    """4 n·l n·v."""

    @classmethod
    def at(cls, directions: Directions) -> "Geometry":
        n, v, l, _ = directions
        n_dot_v, n_dot_l = dot(n, v), np.abs(dot(n, l))
        return cls(
            directions, n_dot_v, n_dot_l, dot(n, half_vector(directions)), 4 * n_dot_v * n_dot_l
        )


class Parts(NamedTuple):
    """f = d v f + diffuse. A model that does not come apart is all in `f`."""

    model: Model
    geometry: Geometry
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


def distribution(model: CookTorrance, alpha: FloatArray, geometry: Geometry) -> FloatArray:
    if model.distribution is None:
        return np.ones(1)
    return np.asarray(getattr(terms, f"d_{model.distribution}")(geometry.n_dot_h, alpha))


def visibility(model: CookTorrance, roughness: object, geometry: Geometry) -> FloatArray:
    masking = model.masking
    if masking and masking.startswith("smith"):
        slopes = "ggx" if model.distribution in ("ggx", None) else "beckmann"
        term = getattr(terms, f"v_{masking}_{slopes}")
        return np.asarray(term(geometry.n_dot_v, geometry.n_dot_l, alpha_of(roughness)))
    bare = CookTorrance(
        roughness=np.asarray(roughness), distribution=None, masking=masking, fresnel=None
    )
    return evaluate(bare, geometry.directions)


def take_apart(model: Model, geometry: Geometry) -> Parts:
    total, one = evaluate(model, geometry.directions), np.ones(1)
    if isinstance(model, CookTorrance):
        alpha = alpha_of(model.roughness)
        d, v = distribution(model, alpha, geometry), visibility(model, model.roughness, geometry)
        bare = model.replace(distribution=None, masking=None, diffuse=None)
        f = evaluate(bare, geometry.directions) * geometry.foreshortening
        return Parts(model, geometry, alpha, d, v, f, total - d * v * f)
    specular = total
    if isinstance(model, Phong | BlinnPhong):
        specular = evaluate(model.replace(base_color=0), geometry.directions)
    return Parts(model, geometry, one, one, one, specular, total - specular)
