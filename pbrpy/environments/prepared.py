"""An environment's tables, each made once and kept in a bounded cache."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from pbrpy._base.cache import Cache
from pbrpy._base.kernel import Rows
from pbrpy.environments import filtering
from pbrpy.environments.environment import Environment
from pbrpy.environments.panorama import Image, as_table
from pbrpy.environments.samples import Samples, draw_samples
from pbrpy.environments.suns import Sun, take_suns

_Table = TypeVar("_Table")

# The model's samples need texels small enough that a row's solid angle is nearly even.
_FEWEST_ROWS = 32

cache: Cache[Any] = Cache(2**30, lambda made: getattr(made, "table", made).nbytes + 1024)


class Prefiltered(NamedTuple):
    table: Rows
    suns: tuple[Sun, ...]


def _once(environment: Environment, what: object, make: Callable[[Image], _Table]) -> _Table:
    owner = None if environment._image is None else environment._image.owner
    made: _Table = cache.get(
        (environment._identity, what), lambda: make(_pixels(environment)), owner
    )
    return made


def _pixels(environment: Environment) -> Image:
    image = environment._radiance()
    return (
        np.repeat(image, -(-_FEWEST_ROWS // len(image)), 0) if len(image) < _FEWEST_ROWS else image
    )


def _prefilter(image: Image) -> Prefiltered:
    image = filtering.reduced(image)
    suns = take_suns(image)
    return Prefiltered(filtering.prefilter(image), suns)


def prefiltered(environment: Environment) -> Prefiltered:
    return _once(environment, "prefiltered", _prefilter)


def panorama(environment: Environment, blur: float = 0.0) -> Rows:
    if blur < 0.03:
        return _once(environment, "panorama", as_table)
    return _once(
        environment,
        ("blur", blur),
        lambda image: as_table(filtering.blur(filtering.reduced(image), blur)),
    )


def samples(environment: Environment, pairs: int) -> Samples:
    return _once(environment, ("samples", pairs), lambda image: draw_samples(image, pairs))


def has_sun(environment: Environment) -> bool:
    found = _once(
        environment, "suns", lambda image: np.bool_(bool(take_suns(filtering.reduced(image))))
    )
    return bool(found)
