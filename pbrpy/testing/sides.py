"""Takes a check's directions to both sides of a model that can be seen from both."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pbrpy.models.model import Model
from pbrpy.testing.inputs import dot, generator
from pbrpy.testing.trial import DEFAULT_MIN_COSINE, Trial

_UP = np.array([0, 0, 1], np.float32)


def has_back(model: Model, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """For each model of the stack, flat. A thin wall among solids is black from behind."""
    if not model._is_two_sided or model._is_external:
        return np.full(np.prod(shape, dtype=int), model._is_two_sided)
    density = model.pdf(_UP, -_UP, -_UP) + model.pdf(_UP, -_UP, _UP)
    return np.broadcast_to(density > 0, shape).ravel()


def on_both_sides(
    trial: Trial, model: Model, seed: int, min_cosine: float = DEFAULT_MIN_COSINE
) -> Trial:
    """Half of the eyes go below the surface, and a third of the lights where the model sends them.

    Nothing else would find a refracted highlight.
    """
    if not model._is_two_sided:
        return trial
    n, v, l, tangent = trial.directions
    rng = generator(seed).spawn(1)[0]
    below = (rng.random(len(n)) < 0.5) & has_back(model, trial.shape)[trial.members]
    n = np.where(below[:, None], -n, n)
    drawn = trial.flatten(model).sample(n, v, rng.random(n.shape, np.float32), tangent=tangent).l
    chosen = (rng.random((len(n), 1)) < 1 / 3) & (np.abs(dot(n, drawn)) >= min_cosine)
    return replace(trial, directions=trial.directions._replace(n=n, l=np.where(chosen, drawn, l)))
