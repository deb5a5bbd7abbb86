"""Models whose BRDF pbrpy can evaluate but not see into. It samples and integrates them itself."""

import math
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pbrpy import _core
from pbrpy._base import schema
from pbrpy._base.arguments import FloatArray, broadcast_shape
from pbrpy._base.conversions import packed
from pbrpy._base.kernel import MODEL_NAMES, NO_TABLE, OPERATION_NAMES, Kernel, encode
from pbrpy.models.fitted_sampler import RING_LIGHTS, find_ior, fit_sampler
from pbrpy.models.model import SAVING_METHODS, Model
from pbrpy.models.parameters import FRACTIONS

# float32 counts a stack's models exactly up to here.
MAX_STACK = 1 << 24

_OPTIONS = {
    both: encode(schema.OPTIONS, {"uses_tangent": True, "transmission": both, "two_sided": both})
    for both in (False, True)
}
_UP = np.array([0.0, 0, 1])
_EVAL, _ALBEDO = map(OPERATION_NAMES.index, ("eval", "albedo"))


def color_names(parameters: Mapping[str, object], listed: Collection[str]) -> tuple[str, ...]:
    """Those that are listed, named `*color`, or given as a string or a tuple of three."""
    listed = (listed,) if isinstance(listed, str) else tuple(listed)
    return tuple(
        name
        for name, value in parameters.items()
        if name in listed
        or name.lower().endswith(("color", "colour"))
        or isinstance(value, str)
        or (isinstance(value, tuple) and len(value) == 3)
    )


class External(Model):
    """A subclass calls `_define_external`, and supplies `_evaluate`."""

    _is_external = True
    _is_analytic = False
    _reads_tangent = True
    _has_lobes = False
    _has_own_sampler = False  # or else `sample` and `pdf` are pbrpy's
    _values: dict[str, FloatArray]
    _widths: dict[str, int]

    def _define_external(
        self,
        values: Mapping[str, FloatArray],
        widths: Mapping[str, int],
        arguments: Mapping[str, object],
    ) -> None:
        """`values` are checked, read-only parameters; one wider than 1 has a last axis that wide.

        `arguments` are everything that the constructor needs to make this model again. With
        `transmits` among them, both directions may be on either side of the surface.
        """
        transmits = bool(arguments.get("transmits"))
        shapes = {name: a.shape[: -1 if widths[name] > 1 else None] for name, a in values.items()}
        vars(self).update(
            shape=broadcast_shape(shapes),
            _values=dict(values),
            _widths=dict(widths),
            _arguments=dict(arguments),
            _transmits=transmits,
            _is_two_sided=transmits,
        )

    def _evaluate(
        self,
        n: FloatArray,
        v: FloatArray,
        l: FloatArray,
        tangent: FloatArray,
        values: Mapping[str, FloatArray],
    ) -> NDArray[Any]:
        """f as (N, 3), for (N, 3) unit vectors on its lit sides. A value has no rows or N."""
        raise TypeError(f"{type(self).__name__} does not say how to evaluate its BRDF")

    def __getattr__(self, name: str) -> Any:
        values = vars(self).get("_values", {})
        if name not in values:
            if name in SAVING_METHODS:
                return self._missing(name)
            raise AttributeError(f"{type(self).__name__} has no attribute or parameter {name!r}")
        return values[name] if values[name].ndim else float(values[name])

    def _check_exportable(self) -> None:
        raise TypeError(
            f"a {type(self).__name__} cannot be exported: only the built-in models are written "
            "in a form that pbrpy can translate"
        )

    def _variable_fields(self) -> list[schema.Field]:
        """Their ranges are guessed from their names."""
        positive = (*FRACTIONS, *self._arguments.get("colors", ()))
        return [
            schema.Field(
                name,
                width=width,
                low=0.0 if name in positive else -math.inf,
                high=1.0 if name in FRACTIONS else math.inf,
            )
            for name, width in self._widths.items()
        ]

    def _map_parameters(self, change: Callable[[Any, int], Any]) -> Self:
        stacked = [name for name, a in self._values.items() if a.ndim > (self._widths[name] > 1)]
        return self.replace(**{n: change(getattr(self, n), self._widths[n]) for n in stacked})

    def _inspectable_fields(self) -> dict[str, int]:
        return {}

    def _values_at(self, index: NDArray[Any]) -> dict[str, FloatArray]:
        """The parameters of the stack's models at these flat indices."""
        at = np.unravel_index(index.astype(np.intp), self.shape) if self.shape else ()
        picked = {}
        for name, value in self._values.items():
            channels = value.shape[-1:] if self._widths[name] > 1 else ()
            varies = value.shape != channels
            picked[name] = np.broadcast_to(value, self.shape + channels)[at] if varies else value
        return picked

    def _answer(self, queries: FloatArray) -> NDArray[Any]:
        n, v, l, tangent = (packed(queries[:, k : k + 3], queries.dtype) for k in (0, 3, 6, 9))
        return self._evaluate(n, v, l, tangent, self._values_at(queries[:, 12]))

    def _indices(self) -> FloatArray:
        count = math.prod(self.shape)
        if count > MAX_STACK:
            raise ValueError(f"the parameters hold {count:,} models; the limit is {MAX_STACK:,}")
        return np.arange(count, dtype=np.float32).reshape(self.shape)

    def _flatten(self, fitted: Mapping[str, Any], index: FloatArray | None = None) -> Kernel:
        """What `fitted` leaves out is 0."""
        known = {"index": self._indices() if index is None else index, **fitted}
        parameters = tuple(
            np.asarray(known.get(field.name, np.zeros(field.width).squeeze()))
            for field in schema.MODELS["external"]
        )
        options = _OPTIONS[self._transmits]
        return Kernel(MODEL_NAMES.index("external"), options, parameters, NO_TABLE, self._answer)

    def _measure_lobes(self, index: NDArray[Any]) -> NDArray[np.float64]:
        """`fit_sampler`'s rows, then transmitted light's roughness, share and index."""

        def toward(v: FloatArray, lights: FloatArray) -> NDArray[Any]:
            """f as (models, lights, 3)."""
            l = np.broadcast_to(lights, (len(index), *lights.shape[-2:])).reshape(-1, 3).copy()
            n, v, along = (np.tile(axis, (len(l), 1)) for axis in (_UP, v, (1.0, 0, 0)))
            values = self._values_at(index.repeat(lights.shape[-2]))
            return self._evaluate(n, v, l, along, values).reshape(len(index), -1, 3)

        reflected = fit_sampler(toward(_UP, RING_LIGHTS))
        if not self._transmits:
            return reflected
        through = fit_sampler(toward(_UP, -RING_LIGHTS))
        return np.column_stack([reflected, through[:, :2], find_ior(toward)])

    @cached_property
    def _kernel(self) -> Kernel:  # type: ignore[override]
        """With its sampler fitted, which costs some fifty evaluations per model of the stack."""
        names = ["transmitted_roughness", "transmitted_share", "ior"] * self._transmits
        index, step = np.arange(math.prod(self.shape)), 256 if self._transmits else 2048
        parts = [self._measure_lobes(index[at : at + step]) for at in range(0, len(index), step)]
        rows = np.concatenate([np.empty((0, 5 + len(names))), *parts])
        rows = rows.reshape(*self.shape, rows.shape[-1])
        fitted = {"roughness": rows[..., 0], "specular_share": rows[..., 1]}
        fitted |= {name: rows[..., 5 + k] for k, name in enumerate(names)}
        return self._flatten(fitted | {"base_color": rows[..., 2:5]})

    def _run(self, operation: int, inputs: tuple[object, ...], out: object, backend: str) -> Any:
        self._check_backend(backend)
        unfitted = operation == _EVAL or (operation == _ALBEDO and not self._transmits)
        kernel = self._flatten({}) if unfitted else self._kernel
        if "cpu" in self.backends:
            return _core.run(operation, kernel, inputs, out)
        arrays = _core.plan(operation, kernel, inputs, out)
        outputs = arrays[len(inputs) + len(kernel.parameters) :]
        return _core.run(operation, kernel, inputs, outputs)
