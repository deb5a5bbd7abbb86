"""An environment's tables, each made once and kept in a bounded cache."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import Vector
from pbrpy._base.cache import Cache
from pbrpy._base.kernel import Rows
from pbrpy._base.levels import level_header, pack_levels
from pbrpy._base.schema import LAMP_ROWS, ROUGHNESS_LEVELS
from pbrpy.environments import filtering
from pbrpy.environments.distribution import Distribution, distribution as _distribution
from pbrpy.environments.environment import Environment
from pbrpy.environments.lamps import take_lamps
from pbrpy.environments.panorama import Image, as_table
from pbrpy.environments.samples import Samples, draw_samples, draw_texels, needed_pairs
from pbrpy.environments.suns import Sun, take_suns

_Table = TypeVar("_Table")

# The model's samples need texels small enough that a row's solid angle is nearly even.
_FEWEST_ROWS = 32
_LAMPS_WIDTH = 1024
# A larger sun shows its shape in a highlight, and is one of the lamps instead.
_SUN_ALPHA = 0.005
# The built-in environments' errors are measured. An image's are only predicted.
_MARGIN = 1.7

cache: Cache[Any] = Cache(2**30, lambda made: getattr(made, "table", made).nbytes + 1024)


class Prefiltered(NamedTuple):
    table: Rows
    suns: tuple[Sun, ...]
    lamps: Vector  # as the Lighting record has them


def _once(environment: Environment, what: object, make: Callable[[Image], _Table]) -> _Table:
    owner = None if environment._image is None else environment._image.owner
    made: _Table = cache.get(
        (environment._identity, what),
        lambda: make(_with_enough_rows(environment._radiance())),
        owner,
    )
    return made


def _with_enough_rows(image: Image) -> Image:
    return (
        np.repeat(image, -(-_FEWEST_ROWS // len(image)), 0) if len(image) < _FEWEST_ROWS else image
    )


def _prefilter(image: Image, margin: float) -> Prefiltered:
    image = filtering.reduced(image)
    suns = take_suns(image, _SUN_ALPHA)
    levels = filtering.prefilter(image)
    image = filtering.reduced(image, _LAMPS_WIDTH)
    lamps = take_lamps(image, levels[ROUGHNESS_LEVELS], margin)
    if lamps is None:
        return Prefiltered(pack_levels(levels, filtering.fold_border), suns, (0.0, 0.0, 0.0))
    table = pack_levels(levels + filtering.prefilter(image), filtering.fold_border, lamps.tree)
    rows = len(lamps.tree)
    return Prefiltered(table, suns, (len(table) - rows, rows // LAMP_ROWS, lamps.harshness))


def prefiltered(environment: Environment) -> Prefiltered:
    margin = 1.0 if environment._image is None else _MARGIN
    return _once(environment, "prefiltered", partial(_prefilter, margin=margin))


def panorama(environment: Environment, blur: float = 0.0) -> Rows:
    if blur < 0.03:
        return _once(environment, "panorama", as_table)
    return _once(
        environment,
        ("blur", blur),
        lambda image: as_table(filtering.blur(filtering.reduced(image), blur)),
    )


def default_pairs(environment: Environment) -> int:
    return int(_once(environment, "pairs", lambda image: np.int64(needed_pairs(image))))


def samples(environment: Environment, pairs: int) -> Samples:
    return _once(environment, ("samples", pairs), lambda image: draw_samples(image, pairs))


def distribution(environment: Environment) -> Distribution:
    return _once(environment, "distribution", _distribution)


def panorama_places(height: int, width: int) -> tuple[Rows, NDArray[np.intp]]:
    """For an image that is a tensor: its table's header, and the flat index of each other row."""
    places = np.moveaxis(np.indices((height, width, 1), np.float32)[..., 0], 0, -1)
    table = as_table(_with_enough_rows(places))
    header, _ = level_header([(height, width)])
    rows, columns = table[len(header) :, :2].astype(np.intp).T
    return table[: len(header)], rows * width + columns


def sampled_texels(image: Image, pairs: int) -> Rows:
    """For the values of an image that is a tensor: what `draw_texels` gives."""
    repeated = _with_enough_rows(np.nan_to_num(np.asarray(image, np.float32)))
    table = draw_texels(repeated, pairs)
    table[:, 1, 0] //= len(repeated) // len(image)
    return table


def has_sun(environment: Environment) -> bool:
    def find(image: Image) -> np.bool_:
        return np.bool_(bool(take_suns(filtering.reduced(image), _SUN_ALPHA)))

    return bool(_once(environment, "suns", find))
