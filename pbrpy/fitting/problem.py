"""A model's residuals over samples, and their normal equations."""

from collections.abc import Iterable, Sequence

import numpy as np

from pbrpy.fitting.samples import Floats, Samples
from pbrpy.models import parameters
from pbrpy.models.material import Material
from pbrpy.models.model import Model
from pbrpy.models.parameters import Doubles, Parameter

LOSSES = ("log", "linear")

# The share of a parameter's scale that a forward difference steps. Its error of about this size
# slows the search no more than Gauss-Newton's own, and moves the optimum far less than noise does.
_STEP = 1e-3
# Sums run down this many columns at once, which is quick and keeps float32's digits.
_COLUMNS = 3 * 128


def spans(chosen: Sequence[Parameter]) -> list[slice]:
    """Where each parameter lies in the vector of unknowns."""
    ends = np.cumsum([parameter.width for parameter in chosen]).tolist()
    return [slice(end - p.width, end) for p, end in zip(chosen, ends, strict=True)]


def model_at(model: Model, chosen: Sequence[Parameter], x: Doubles) -> Model:
    pairs = zip(chosen, spans(chosen), strict=True)
    return model.replace(**{p.name: p.argument(x[span]) for p, span in pairs})


def has_separate_channels(model: Model, name: str, varying: Iterable[str]) -> bool:
    """Whether each channel of a colour reaches that channel of f alone."""
    if isinstance(model, Material):
        has_film = "iridescence" in varying or np.any(model.parameters["iridescence"])
        return name == "base_color" and not has_film
    return not model._is_external


def _channel_sums(a: Floats, b: Floats) -> Doubles:
    sums = np.einsum("ij,ij->j", a, b).reshape(-1, 3).T
    return np.asarray(sums.sum(1, np.float64))


def _positive_sum(f: Floats, offset: Floats, out: Floats) -> Floats:
    """f + offset, kept positive: noise, or a faulty model, may give an f below 0."""
    np.add(f, offset, out=out)
    return out if out.min() > 0 else np.maximum(out, offset / 16, out=out)


class Problem:
    """Least squares in log(f |n·l| + floor), or in f |n·l|."""

    def __init__(
        self, model: Model, chosen: Sequence[Parameter], samples: Samples, loss: str, floor: float
    ) -> None:
        self._model, self._chosen, self._samples = model, chosen, samples
        self._weights = None if samples.weights is None else np.sqrt(samples.weights)
        self._offset: Floats | None = None
        if loss == "log":
            # The cosine cancels from the difference of two logarithms, all but here.
            self._offset = (np.float32(floor) / samples.cosine).repeat(3, 1)
            self._target = _positive_sum(
                samples.values, self._offset, np.empty_like(samples.values)
            )
            np.log(self._target, out=self._target)
        else:
            cosine = samples.cosine.repeat(3, 1)
            self._weights = cosine if self._weights is None else cosine * self._weights
            self._target = samples.values

        # One evaluation steps all of a group's unknowns: a colour's three, if they stay apart.
        names = [parameter.name for parameter in chosen]
        self._groups: list[tuple[Parameter, slice]] = []
        for p, span in zip(chosen, spans(chosen), strict=True):
            if has_separate_channels(model, p.name, names):
                self._groups.append((p, span))
            else:
                self._groups += [(p, slice(k, k + 1)) for k in range(span.start, span.stop)]

        count = len(samples.values)
        self._padded = np.zeros(
            (len(self._groups) + 1, -(-3 * count // _COLUMNS), _COLUMNS), np.float32
        )
        rows = self._padded.reshape(len(self._padded), -1, 3)[:, :count]
        self._changes, self.residuals = rows[:-1], rows[-1]
        self._f, self._shifted, self._slope = np.empty((3, count, 3), np.float32)
        self._at: Doubles | None = None
        self._cost = 0.0

    def _evaluate(self, x: Doubles, out: Floats) -> None:
        n, v, l, tangent = self._samples[:4]
        model_at(self._model, self._chosen, x).eval(n, v, l, tangent=tangent, out=out)

    @property
    def count(self) -> int:
        """How many residuals have weight."""
        return int(
            self.residuals.size if self._weights is None else np.count_nonzero(self._weights)
        )

    def signal(self) -> float:
        """About the length of the residuals, were each f wrong by its own size."""
        if self._weights is None:
            return float(self.count**0.5)
        sizes = self._weights * self._target if self._offset is None else self._weights
        return float(np.linalg.norm(sizes.astype(np.float64)))

    def cost(self, x: Doubles) -> float:
        """The sum of squares. It leaves `residuals` at x."""
        if self._at is None or not np.array_equal(x, self._at):
            self._evaluate(x, self._f)
            with np.errstate(all="ignore"):
                shown = self._f
                if self._offset is not None:
                    shown = np.log(
                        _positive_sum(shown, self._offset, self._shifted), out=self.residuals
                    )
                np.subtract(shown, self._target, out=self.residuals)
                if self._weights is not None:
                    self.residuals *= self._weights
                self._cost = float(_channel_sums(self._padded[-1], self._padded[-1]).sum())
            self._at = x.copy()
        return self._cost

    def normal_equations(self, x: Doubles) -> tuple[Doubles, Doubles]:
        """JᵀJ and Jᵀr."""
        self.cost(x)
        slope = self._weights
        if self._offset is not None:
            slope = np.divide(1 if slope is None else slope, self._shifted, out=self._slope)
        # Row i of `weights` turns a group's change in each channel into a derivative by unknown i.
        weights = np.zeros((len(x) + 1, len(self._padded), 3))
        weights[-1, -1] = 1
        for index, (parameter, span) in enumerate(self._groups):
            step = _STEP * parameters.scale(self._model, parameter.name, x[span])
            step = np.minimum(step, (parameter.high - parameter.low) / 2)
            step = np.where(x[span] + step > parameter.high, -step, step)
            moved, change = x.copy(), self._changes[index]
            moved[span] += step
            self._evaluate(moved, change)
            change -= self._f
            change *= slope
            weights[span, index] = np.diag(1 / step) if len(step) == 3 else 1 / step
        sums = np.empty((len(self._padded), len(self._padded), 3))
        for a, first in enumerate(self._padded):
            for b, second in enumerate(self._padded[: a + 1]):
                sums[a, b] = sums[b, a] = _channel_sums(first, second)
        gram = np.einsum("iac,abc,jbc->ij", weights, sums, weights)
        return gram[:-1, :-1], gram[:-1, -1]
