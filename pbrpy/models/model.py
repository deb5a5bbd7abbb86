"""What every model can do."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from sys import modules
from typing import Any, ClassVar, NamedTuple, NoReturn, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from pbrpy._base import schema
from pbrpy._base.arguments import FloatArray, bounded_array, broadcast_shape, choice
from pbrpy._base.colors import as_color
from pbrpy._base.kernel import (
    MODEL_NAMES,
    NO_TABLE,
    OPERATION_NAMES,
    Kernel,
    LinkedShader,
    Rows,
    decode_named,
    encode,
    pack_rows,
)
from pbrpy._base.pictured import Pictured
from pbrpy._core import are_plain
from pbrpy.backends import BACKENDS, RUN, Backend, Implementation, for_render
from pbrpy.models import labelled
from pbrpy.models.jacobian import jacobian
from pbrpy.models.labels import Labels, checked_labels, labels_of
from pbrpy.models.mapping import VECTOR_MAPS, Mapped, texture_hint
from pbrpy.tensors.holder import DYNAMO, Holder, Recipe, is_compiling, is_tensor, uncompiled

Scalar: TypeAlias = float | FloatArray

_EVAL, _PDF, _SAMPLE = map(OPERATION_NAMES.index, ("eval", "pdf", "sample"))
_ALBEDO, _FITTED_ALBEDO = map(OPERATION_NAMES.index, ("albedo", "fitted_albedo"))
_UNUSED = {1: np.zeros(()), 3: np.zeros(3)}
SAVING_METHODS = "save", "to_json"


def check_parameter(field: schema.Field, value: object) -> FloatArray:
    """Read-only, and so shared: most of a model's parameters are defaults that others have too."""
    if type(value) is float:
        return _checked_once(field, value + 0.0)  # -0 would be remembered in place of 0
    return (_checked_once if type(value) in (int, str) else _checked)(field, value)


def _checked(field: schema.Field, value: object) -> FloatArray:
    try:
        if field.width == 3:
            return as_color(field.name, value, field.low, field.high)
        return bounded_array(field.name, value, field.low, field.high)
    except (TypeError, ValueError) as error:
        if hint := texture_hint(field.name, value):
            raise type(error)(f"{error}. {hint}") from None
        raise


_checked_once = lru_cache(maxsize=256)(_checked)


@lru_cache(maxsize=64)
def _argument_names(cls: type) -> frozenset[str]:
    return frozenset(inspect.signature(cls).parameters)


def literal(value: object) -> str:
    if not isinstance(value, np.ndarray):
        return "float('inf')" if value == np.inf else repr(value)
    if value.size > 48:
        return f"<array of shape {value.shape}>"
    return repr(tuple(value.tolist()) if value.ndim == 1 else value.tolist())


def rebuild(cls: type["Model"], arguments: dict[str, Any]) -> "Model":
    return cls(**arguments)


class Sample(NamedTuple):
    """Directions toward the light, their pdf per solid angle, and f |n·l| / pdf."""

    l: FloatArray
    pdf: FloatArray
    weight: FloatArray


class Model(Holder, Pictured):
    """A BRDF with its parameters. Immutable; each parameter reads back as an attribute.

    Directions are `(..., 3)`, point away from the surface, and need not be unit vectors. They
    broadcast against each other and against the parameters. Masked arrays give masked results,
    Dask arrays lazy ones, and xarray's labelled ones. If any direction or parameter is a PyTorch or
    JAX array, so is the result, and it is differentiable.
    """

    shape: tuple[int, ...]
    """The broadcast shape of the parameters."""

    backends: ClassVar[tuple[str, ...]] = ("cpu", "gl")
    """The backends that this kind of model runs on."""

    _arguments: dict[str, Any]
    _kernel: Kernel
    _labels: Labels = {}  # noqa: RUF012 (replaced, never changed)

    _is_analytic = True  # whether shaders/ holds all of its formula
    _fixed_in_exports: tuple[str, ...] = ()  # parameters whose other values need other code
    _implied: ClassVar[Mapping[str, str]] = {}  # the field that each of these gives, by a term
    # Its own names for "base_color", "metallic" and "roughness", where they differ.
    _roles: ClassVar[Mapping[str, str]] = {}
    _is_external = False  # whether its BRDF is the user's
    _has_fitted_albedo = False  # whether its lobes' fitted albedos are as exact as the integral

    # What a render needs to know.
    _maps: tuple[Mapped, ...] = ()
    _is_prefiltered = False  # whether an environment's prefiltered levels describe its lobes
    _reads_tangent = False
    _tilts_normals = False  # without a map
    _has_lobes = True  # a diffuse and a specular one, to show apart
    _has_terms = False  # D, G and F
    _transmits = False  # whether the light may be on the other side from the eye
    _is_clear = False  # whether the scene shows through it
    _is_two_sided = False  # whether the eye may be below the surface, as it is inside glass
    _is_solid = False  # whether it has a thickness, which an instance's scale then multiplies
    _blends = False  # whether its opacity can be less than 1
    _vertex_colors = "none"  # what they tint, as in `schema.MATERIAL_SETTINGS`

    def _define(
        self,
        shader: str,
        values: Mapping[str, object],
        arguments: Mapping[str, object],
        options: Mapping[str, object],
        table: Rows = NO_TABLE,
    ) -> None:
        """Sets the model up from shaders/models/`shader`.h.

        `values` are the constructor's arguments that are fields of that file's `Parameters`,
        `arguments` are its others, and `options` are what the shader branches on.
        """
        fields = schema.MODELS[shader]
        given = [field for field in fields if field.name in values]
        arrays = {field.name: check_parameter(field, values[field.name]) for field in given}
        if "xarray" in modules:
            self._keep_labels(labels_of(values, {field.name: field.width for field in given}))
        shapes = {f.name: arrays[f.name].shape[: -1 if f.width > 1 else None] for f in given}
        everything = {**arrays, **self._derive(arrays)}
        parameters = tuple(everything.get(f.name, _UNUSED[f.width]) for f in fields)
        readable = {name: a if a.ndim else float(a) for name, a in everything.items()}
        codes = encode(schema.OPTIONS, {**options, **self._options(arrays)})
        vars(self).update(
            readable,
            **arguments,
            shape=broadcast_shape(shapes),
            _arguments={**{name: readable[name] for name in arrays}, **arguments},
            _kernel=Kernel(MODEL_NAMES.index(shader), codes, parameters, table),
        )

    def _hold(self, construct: Callable[..., None], tensors: Mapping[str, Any]) -> None:
        from pbrpy.models.differentiable import hold

        hold(self, construct, tensors)

    def _missing(self, name: str) -> Any:
        if name in SAVING_METHODS:
            raise AttributeError(
                f"{type(self).__name__} has no file format: only Material and OpenPBR have "
                f"{name}(). Pickle this model, or fit one of those to it with pbrpy.fit"
            )
        if name != "_kernel" or not self._tensors:
            return super()._missing(name)
        from pbrpy.models.differentiable import kernel

        return kernel(self)

    @property
    def _template_kernel(self) -> Kernel:
        """For the options and the fields. It has stand-ins where the model has tensors."""
        return self._plain()._kernel

    def _keep_labels(self, labels: Labels) -> Self:
        if labels:
            vars(self)["_labels"] = checked_labels(self._labels | labels)
        return self

    def _derive(self, given: Mapping[str, FloatArray]) -> dict[str, FloatArray]:
        """Fields that follow from the given ones."""
        return {}

    def _options(self, given: Mapping[str, FloatArray]) -> dict[str, object]:
        """Options that follow from the given fields."""
        return {}

    def _check_backend(self, backend: str) -> None:
        if choice("backend", backend, BACKENDS) not in ("auto", *self.backends):
            raise ValueError(
                f"a {type(self).__name__} runs only on backend={self.backends[0]!r}, "
                f"and backend={backend!r} was asked for"
            )

    def _check_single(self, name: str) -> None:
        if self.shape:
            raise ValueError(
                f"{name} must be one model, not a stack of shape {self.shape}: "
                "give each parameter a single value"
            )

    def _variable_fields(self) -> list[schema.Field]:
        """The parameters that a derivative or a fit could vary, with their ranges."""
        cls: type = type(self)
        arguments = _argument_names(cls)
        return [field for field in self._template_kernel.fields if field.name in arguments]

    def _breakpoints(self, name: str, low: float) -> list[float]:
        """The lowest value of a parameter at which f is smooth, then where it has kinks."""
        return [low]

    def _map_parameters(self, change: Callable[[Any, int], Any]) -> Self:
        """A model whose parameters are `change(array, width)`, unchecked."""
        # Not `replace`, which would choose the layers anew and so let chunks show in a result.
        kernel = self._kernel
        parameters = tuple(map(change, kernel.parameters, (f.width for f in kernel.fields)))
        changed = object.__new__(type(self))
        vars(changed).update(vars(self), _kernel=kernel._replace(parameters=parameters))
        return changed

    def _inspectable_fields(self) -> dict[str, int]:
        """The parameters that a render can show, and where each is among the shader's."""
        return {
            field.name: index
            for index, field in enumerate(self._kernel.fields)
            if isinstance(self._arguments.get(field.name), float | np.ndarray)
            or any(
                mapped.field == field and mapped.field.name not in VECTOR_MAPS
                for mapped in self._maps
            )
        }

    def _linked(self) -> LinkedShader | None:
        """The GLSL that a render on GL links to, for a model whose BRDF is not in shaders/."""
        return None

    def _check_textures(self) -> None:
        """Refuses those that `eval` would have to read."""

    def _run(self, operation: int, inputs: tuple[object, ...], out: object, backend: str) -> Any:
        if backend != "auto":
            self._check_backend(backend)
        return RUN[backend](operation, self._kernel, inputs, out)

    def _run_any(self, operation: int, inputs: tuple[Any, ...], out: Any, backend: str) -> Any:
        """`_run`, for tensors and for masked, Dask and xarray arrays too."""
        if is_compiling():
            from pbrpy.tensors.with_compile import call

            return call(f"{__name__}:Model._dispatch", self, operation, inputs, out, backend)
        return uncompiled(self._dispatch, operation, inputs, out, backend)

    def _dispatch(self, operation: int, inputs: tuple[Any, ...], out: Any, backend: str) -> Any:
        self._completed()
        if operation == _ALBEDO and self._has_fitted_albedo:
            operation = _FITTED_ALBEDO
        if not self._tensors and are_plain(*inputs, out):
            return self._run(operation, inputs, out, backend)
        if self._tensors or any(map(is_tensor, inputs)):
            from pbrpy.models.differentiable import run

            return run(self, operation, inputs, out, backend)
        return labelled.run(self, operation, inputs, out, backend)

    def eval(
        self,
        n: ArrayLike,
        v: ArrayLike,
        l: ArrayLike,
        *,
        tangent: ArrayLike | None = None,
        out: FloatArray | None = None,
        backend: Backend = "auto",
    ) -> FloatArray:
        """The BRDF f, without the cosine, as `(..., 3)`.

        `n` is the normal, `v` points to the eye and `l` to the light. The result is float32 when
        every direction given as an array is float32, and on GL; otherwise it is float64.
        """
        is_plain = DYNAMO not in modules and not self._recipe and are_plain(n, v, l, tangent, out)
        run = self._run if is_plain else self._run_any
        result: FloatArray = run(_EVAL, (n, v, l, tangent), out, backend)
        return result

    def sample(
        self,
        n: ArrayLike,
        v: ArrayLike,
        u: ArrayLike,
        *,
        tangent: ArrayLike | None = None,
        out: tuple[FloatArray, FloatArray, FloatArray] | None = None,
        backend: Backend = "auto",
    ) -> Sample:
        """Draws a direction toward the light for each `u`, which is `(..., 3)` in [0, 1).

        The first two numbers choose the direction and the third the lobe. A draw that the model
        loses, below the surface say, has a pdf and a weight of 0.
        """
        is_plain = DYNAMO not in modules and not self._recipe and are_plain(n, v, u, tangent, out)
        run = self._run if is_plain else self._run_any
        return Sample(*run(_SAMPLE, (n, v, u, tangent), out, backend))

    def pdf(
        self,
        n: ArrayLike,
        v: ArrayLike,
        l: ArrayLike,
        *,
        tangent: ArrayLike | None = None,
        out: FloatArray | None = None,
        backend: Backend = "auto",
    ) -> FloatArray:
        """The probability density per solid angle with which `sample` draws `l`, as `(...)`."""
        is_plain = DYNAMO not in modules and not self._recipe and are_plain(n, v, l, tangent, out)
        run = self._run if is_plain else self._run_any
        result: FloatArray = run(_PDF, (n, v, l, tangent), out, backend)
        return result

    def albedo(
        self,
        n_dot_v: ArrayLike,
        *,
        azimuth: ArrayLike = 0.0,
        out: FloatArray | None = None,
        backend: Backend = "auto",
    ) -> FloatArray:
        """The integral of f |n·l| over every l, as `(..., 3)`: deterministic, and good to 1e-3.

        `n_dot_v` is negative for an eye inside glass. `azimuth` is the view's angle from the
        tangent, in radians, for an anisotropic model.
        """
        result: FloatArray = self._run_any(_ALBEDO, (n_dot_v, azimuth), out, backend)
        return result

    def _integrate(self, n_dot_v: ArrayLike, azimuth: ArrayLike, backend: str) -> FloatArray:
        """`albedo` from `eval` itself, as a check needs it."""
        result: FloatArray = self._run(_ALBEDO, (n_dot_v, azimuth), None, backend)
        return result

    def jacobian(
        self,
        n: ArrayLike,
        v: ArrayLike,
        l: ArrayLike,
        params: str | Iterable[str],
        *,
        tangent: ArrayLike | None = None,
    ) -> dict[str, FloatArray]:
        """The derivatives of f by each named parameter, in float64 and good to 1e-6.

        A number gives `(..., 3)`. A colour gives `(..., 3, 3)`, its own channel last.
        """
        return dict(jacobian(self.detach(), n, v, l, params, tangent))

    def to_source(self, language: str = "glsl", *, sampling: bool = False) -> str:
        """A self-contained `BRDF(L, V, N, X, Y)` for this model, as shader code.

        language: "glsl", "glsl_es", "hlsl", "slang", "wgsl" or "metal". The last two need the
            `slang` extra.
        sampling: adds `BRDF_sample(V, N, X, Y, U)` and `BRDF_pdf(L, V, N, X, Y)`.
        """
        from pbrpy.export import to_source

        if self._recipe:
            return self.detach().to_source(language, sampling=sampling)
        self._check_single("model")
        self._check_exportable()
        return to_source(
            self._kernel, language, f"pbrpy.{self!r}", sampling, self._fixed_in_exports
        )

    def _check_exportable(self) -> None:
        if maps := [mapped.field.name for mapped in self._maps]:
            raise ValueError(
                f"a texture cannot be exported: replace {' and '.join(maps)} with a plain value, "
                "and sample the texture in your own shader"
            )

    @property
    def parameters(self) -> dict[str, Any]:
        """The constructor's arguments: `type(model)(**model.parameters)` equals the model."""
        return dict(self._arguments)

    def replace(self, **changes: Any) -> Self:
        """A model like this one, with some arguments changed."""
        if is_compiling():
            return object.__new__(type(self))._defer(Recipe(changes, self))
        kept = {name: axes for name, axes in self._labels.items() if name not in changes}
        return type(self)(**{**self._arguments, **changes})._keep_labels(kept)

    @property
    def _has_interior(self) -> bool:
        """Whether a traced path can go beneath its surface."""
        return self._is_solid or self._is_two_sided

    @cached_property
    def _render_kernel(self) -> Kernel:
        """A render sees a solid from outside, and bends light through the whole of it at once."""
        if not self._is_two_sided:
            return self._kernel
        options = decode_named(schema.OPTIONS, self._kernel.options) | {"two_sided": 0}
        return self._kernel._replace(options=encode(schema.OPTIONS, options))

    @cached_property
    def _parameter_rows(self) -> Rows:
        """The constants of each image of a render."""
        fields = self._kernel.fields
        with np.errstate(over="ignore"):  # A distance beyond float32 is as good as infinite.
            rows = pack_rows(fields, self._kernel.parameters, self.shape)
        rows.flags.writeable = False
        return rows.reshape(-1, len(fields), 4)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a model is immutable; use model.replace({name}=...)")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("a model is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return rebuild, (type(self), self._arguments)

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        mine, theirs = self.detach()._arguments, other.detach()._arguments
        return mine.keys() == theirs.keys() and all(
            np.array_equal(value, theirs[name]) for name, value in mine.items()
        )

    def __hash__(self) -> int:
        plain = (
            value for value in self.detach()._arguments.values() if isinstance(value, float | str)
        )
        return hash((type(self), self.shape, *plain))

    def __repr__(self) -> str:
        colors = {field.name for field in self._template_kernel.fields if field.width == 3}
        shown = []
        for name, parameter in inspect.signature(type(self)).parameters.items():
            value = self._arguments.get(name, parameter.default)
            if name in self._tensors:
                shown.append(f"{name}=<tensor of shape {tuple(value.shape)}>")
                continue
            if name in colors and np.shape(value) == (3,) and np.ptp(value) == 0:
                value = float(value[0])  # a grey
            is_default = np.array_equal(value, parameter.default)
            if parameter.kind is not parameter.KEYWORD_ONLY or not is_default:
                shown.append(f"{name}={literal(value)}")
        return f"{type(self).__name__}({', '.join(shown)})"


def choose_backend(models: Iterable[Model], backend: str) -> Implementation:
    """For a render, among those that all the models run on."""
    offered = {"cpu", "gl"}
    for model in models:
        model._check_backend(backend)
        offered.intersection_update(model.backends)
    return for_render(backend, offered)
