"""Many small least-squares problems at once, solved by csrc/cpu/kernels/fitting.c."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy import _core
from pbrpy._base import schema
from pbrpy.fitting.problem import has_separate_channels
from pbrpy.fitting.samples import Floats
from pbrpy.models import parameters
from pbrpy.models.model import Model
from pbrpy.models.parameters import Parameter

MAX_UNKNOWNS = 32
NORMAL = "n"


class _Slopes(Parameter):
    """Of a fitted normal, along the tangent and the bitangent of the one that was given."""

    def usual_range(self) -> tuple[float, float]:
        return max(self.low, -0.35), min(self.high, 0.35)


SLOPES = _Slopes(NORMAL, np.zeros(2), -3.0, 3.0)


class _Unknown(NamedTuple):
    field: int  # among the kernel's, or -1 for the normal
    channel: int
    group: int  # One evaluation steps all of a group.
    is_separate: bool  # whether it reaches only its own channel of f
    implied_field: int  # one that follows from it by `term`, or -1
    term: int
    low: float
    high: float
    span: float  # of its usual range
    scale: float  # A difference steps a share of this, or of the value if that is larger.


class Items(NamedTuple):
    """Each is (items, samples, 3), with any strides."""

    n: Floats
    v: Floats
    l: Floats
    tangent: Floats
    target: Floats  # f |n·l|, with NaN for a sample to leave out
    weight: Floats  # of a residual, not of its square


class Solutions(NamedTuple):
    x: Floats  # (items, unknowns)
    cost: Floats
    residual_count: Floats
    converged: NDArray[np.bool_]


def _unknowns(model: Model, chosen: Sequence[Parameter]) -> tuple[_Unknown, ...]:
    fields = [field.name for field in model._kernel.fields]
    names = [p.name for p in chosen]
    unknowns: list[_Unknown] = []
    group = -1
    for p in chosen:
        low, high = p.usual_range()
        field, implied, term, is_separate, scale = -1, -1, 0, False, 0.3
        if p.name != NORMAL:
            field = fields.index(p.name)
            is_separate = p.width == 3 and has_separate_channels(model, p.name, names)
            scale = max(float(parameters.scale(model, p.name, np.array(low))), 0.05 * (high - low))
        if other := model._implied.get(p.name):
            implied, term = fields.index(other), list(schema.TERMS).index(f"{other}_from_{p.name}")
        for channel in range(p.width):
            group += channel == 0 or not is_separate
            place = field, channel, group, is_separate, implied, term
            unknowns.append(_Unknown(*place, p.low, p.high, high - low, scale))
    return tuple(unknowns)


def _take(array: Floats, rows: NDArray[np.intp]) -> Floats:
    """Some of the items. An axis that was broadcast stays so."""
    compact = array if array.strides[1] else array[:, :1]
    taken = compact[rows] if array.strides[0] else compact[:1]
    return np.broadcast_to(taken, (len(rows), *array.shape[1:]))


class Batch:
    """A problem for each item. The model's parameters broadcast to `shape`, that of the items."""

    def __init__(
        self,
        model: Model,
        chosen: Sequence[Parameter],
        items: Items,
        shape: tuple[int, ...],
        *,
        floor: float,
        tilts_cosine: bool = False,
    ) -> None:
        """`floor` is 0 for the linear loss. `tilts_cosine` takes n·l with the fitted normal."""
        model._check_textures()
        # A layer whose weight starts at 0 must be among the kernel's options.
        inside = {p.name: np.mean(p.usual_range()) for p in chosen if p.name != NORMAL}
        self._kernel = model.replace(**inside)._kernel
        self._unknowns = _unknowns(model, chosen)
        self._loss = floor, tilts_cosine
        self.size = len(items.target)
        fixed = []
        for field, value in zip(self._kernel.fields, self._kernel.parameters, strict=True):
            with np.errstate(over="ignore"):
                channels = np.asarray(value if field.width > 1 else value[..., None], np.float32)
            full = np.broadcast_to(channels, (*shape, field.width))
            fixed.append(full.reshape(self.size, 1, field.width))
        self._arrays = (*items, *fixed)

    def _run(self, arrays: tuple[Floats, ...], x: Floats, steps: int, *out: Floats) -> Solutions:
        x = np.array(x, np.float32, order="C")
        statistics = np.empty((len(x), 3), np.float32)
        shape = len(x), arrays[0].shape[1]
        _core.fit(
            self._kernel, shape, arrays, self._unknowns, *self._loss, steps, x, statistics, *out
        )
        cost, count, converged = statistics.T
        return Solutions(x, cost, count, converged > 0)

    def descend(self, x: Floats, steps: int, rows: NDArray[np.intp] | None = None) -> Solutions:
        """From a start for each item, or for each of `rows`."""
        arrays = self._arrays if rows is None else tuple(_take(a, rows) for a in self._arrays)
        return self._run(arrays, x, steps)

    def examine(self, x: Floats) -> tuple[Floats, Floats]:
        """The residuals, and (JᵀJ)⁻¹ with infinity on its diagonal where it has no bound."""
        residuals = np.empty(self._arrays[0].shape, np.float32)
        inverse = np.empty((*x.shape, x.shape[1]), np.float32)
        self._run(self._arrays, x, 0, residuals, inverse)
        return residuals, inverse
