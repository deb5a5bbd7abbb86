"""A Python function as a model."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pbrpy._base.arguments import FloatArray, bounded_array, flag, real_array
from pbrpy._base.colors import as_color
from pbrpy.models.external import External, color_names
from pbrpy.models.labels import labels_of
from pbrpy.models.model import literal

_LARGEST = 1e30


class Function(External):
    """A BRDF written in Python: `function(n, v, l, **parameters)` returns f as (N, 3) or (N,).

    It is called on batches of (N, 3) unit vectors above the surface, with `tangent` too if it has
    such an argument. Each parameter arrives with N rows. Those named `*color`, listed in `colors`,
    or given as a string or a tuple of three are colours; the others are numbers.

    transmits: it is also called with `v` or `l` below the surface, as glass must be.
    """

    backends: ClassVar[tuple[str, ...]] = ("cpu",)

    function: Callable[..., ArrayLike]
    _takes_tangent: bool

    def __init__(
        self,
        function: Callable[..., ArrayLike],
        *,
        colors: Collection[str] = (),
        transmits: bool = False,
        **parameters: Any,
    ) -> None:
        if not callable(function):
            raise TypeError(f"function must be callable, not {function!r}")
        colors = color_names(parameters, colors)
        values = {
            name: as_color(name, value, -_LARGEST, _LARGEST)
            if name in colors
            else bounded_array(name, value, -_LARGEST, _LARGEST)
            for name, value in parameters.items()
        }
        readable = {name: value if value.ndim else float(value) for name, value in values.items()}
        widths = {name: 3 if name in colors else 1 for name in values}
        self._keep_labels(labels_of(parameters, widths))
        own = {"function": function, "colors": colors, "transmits": flag("transmits", transmits)}
        self._define_external(values, widths, own | readable)
        takes_tangent = "tangent" in inspect.signature(function).parameters
        vars(self).update(function=function, _takes_tangent=takes_tangent)

    def _evaluate(
        self,
        n: FloatArray,
        v: FloatArray,
        l: FloatArray,
        tangent: FloatArray,
        values: Mapping[str, FloatArray],
    ) -> NDArray[Any]:
        keywords = {
            name: np.broadcast_to(value.astype(n.dtype), n.shape[: 1 + (self._widths[name] > 1)])
            for name, value in values.items()
        }
        if self._takes_tangent:
            keywords["tangent"] = tangent
        # With exactly three rows, a lone colour could not be told from a grey for each row.
        if len(n) == 3:
            rows = [0, 1, 2, 0]
            padded = {name: keywords[name][rows] for name in values}
            return self._evaluate(n[rows], v[rows], l[rows], tangent[rows], padded)[:3]
        f = real_array("the function's result", self.function(n, v, l, **keywords))
        if f.shape not in ((), (3,), (len(n),), (len(n), 1), (len(n), 3)):
            raise ValueError(
                f"the function returned shape {f.shape} for {len(n)} directions; "
                f"it must return ({len(n)}, 3) or ({len(n)},)"
            )
        return np.broadcast_to(f[:, None] if f.shape == (len(n),) else f, n.shape)

    def __repr__(self) -> str:
        name = getattr(self.function, "__name__", repr(self.function))
        shown = (f", {key}={literal(self._arguments[key])}" for key in self._values)
        return f"Function({name}{', transmits=True' * self._transmits}{''.join(shown)})"
