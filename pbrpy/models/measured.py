"""Measured reflectance as a model, and any model as a MERL table."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pbrpy._base import schema
from pbrpy._base.arguments import FloatArray
from pbrpy._base.files import PathLike, as_path, replacing
from pbrpy._base.kernel import MODEL_NAMES, Kernel, encode
from pbrpy.backends import Backend
from pbrpy.directions import from_half_difference
from pbrpy.measured_files import Measurement, merl, read_measurement
from pbrpy.models.fitted_sampler import RING_LIGHTS, fit_sampler
from pbrpy.models.model import Model
from pbrpy.models.stacks import single

_UP = (0.0, 0.0, 1.0)


def _flatten(measurement: Measurement, fit: FloatArray) -> Kernel:
    known = {"roughness": fit[0], "specular_share": fit[1], "base_color": fit[2:]}
    known.update(measurement.layout)
    parameters = tuple(
        np.array(known.get(field.name, (0, 0, 0) if field.width == 3 else 0), np.float64)
        for field in schema.MODELS["measured"]
    )
    # No data need be symmetric about the plane of incidence, so the albedo integrates both sides.
    options = encode(schema.OPTIONS, {"uses_tangent": True, "anisotropy": "azimuths" in known})
    return Kernel(MODEL_NAMES.index("measured"), options, parameters, measurement.table)


class Measured(Model):
    """A BRDF from a MERL `.binary` file, or from an RGL `.bsdf` file.

    The file is read once. Models are equal when their data are, and a pickle holds the data.
    """

    _is_analytic = False
    _reads_tangent = True
    _has_lobes = False
    _measurement: Measurement

    path: str
    """The file's absolute path."""

    def __init__(self, path: PathLike) -> None:
        file = Path(path).absolute()
        self._adopt(str(file), read_measurement(file))

    def _adopt(self, path: str, measurement: Measurement) -> None:
        measurement.table.flags.writeable = False
        unfitted = _flatten(measurement, np.zeros(5))
        vars(self).update(path=path, shape=(), _arguments={"path": path}, _kernel=unfitted)
        (fit,) = fit_sampler(self.eval(_UP, _UP, RING_LIGHTS)[None])
        vars(self).update(_measurement=measurement, _kernel=_flatten(measurement, fit))

    @property
    def format(self) -> str:
        """Either "merl" or "rgl"."""
        return self._measurement.format

    @property
    def description(self) -> str:
        """What the file says of its material. A MERL file says nothing."""
        return self._measurement.description

    def _check_exportable(self) -> None:
        raise TypeError(
            "a Measured cannot be exported, because it is a table and not a formula: "
            "export a model that is fitted to it, or write the table with pbrpy.write_merl"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.path, self._measurement)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Measured):
            return NotImplemented
        mine, theirs = self._measurement, other._measurement
        return mine.layout == theirs.layout and np.array_equal(mine.table, theirs.table)

    def __hash__(self) -> int:
        return hash(self._measurement.table[::997].sum(dtype=np.float64))


def _restore(path: str, measurement: Measurement) -> Measured:
    model = object.__new__(Measured)
    model._adopt(path, measurement)
    return model


def _check_isotropic_reflection(model: Model, backend: Backend) -> None:
    """Goes by its values, since a user's model does not declare what it does."""
    low, high = (0.02, 0, 0, 0), (1, 2 * np.pi, 1, np.pi)
    v, l = from_half_difference(*np.random.default_rng(0).uniform(low, high, (1024, 4)).T)
    f = partial(model.eval, _UP, v, backend=backend)
    if (f(-abs(l)) > 0).any():
        raise ValueError("a MERL table cannot hold transmission: write the model without it")
    # A few samples may differ by rounding, as at the edges of a table's cells.
    if (abs(f(l, tangent=(0.6, 0.8, 0)) - f(l)) > 0.01 * abs(f(l)) + 1e-6).mean() > 0.02:
        raise ValueError("a MERL table cannot hold anisotropy: write the model without it")


def write_merl(path: PathLike, model: Model, *, backend: Backend = "auto") -> None:
    """Writes one model as a MERL `.binary` table. The file appears whole or not at all.

    The format is reciprocal, so it gets the mean of f(v, l) and f(l, v). It cannot hold anisotropy
    or transmission, and a model that has either is a ValueError.
    """
    target, model = as_path("path", path), single(model)
    _check_isotropic_reflection(model, backend)
    data = merl.encode(partial(model.eval, _UP, backend=backend))
    with replacing(target) as file:
        file.write(data)
