"""A user's GLSL as a model."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, partial
from keyword import iskeyword
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pbrpy import _core
from pbrpy._base import schema
from pbrpy._base.arguments import FloatArray, flag, real_array
from pbrpy._base.files import PathLike
from pbrpy._base.kernel import OPERATION_NAMES, Kernel, LinkedShader
from pbrpy._base.masks import unmasked
from pbrpy.glsl import brdf, uniforms as glsl_uniforms
from pbrpy.glsl.source import Source, folders, load
from pbrpy.glsl.uniforms import Value
from pbrpy.glsl.unit import Unit, compiled
from pbrpy.models.external import External, color_names
from pbrpy.models.labels import labels_of
from pbrpy.models.model import literal, rebuild

_EVAL, _SAMPLE = map(OPERATION_NAMES.index, ("eval", "sample"))
_FIELDS = schema.OPERATIONS["eval"]
_DEFAULTS: dict[str, object] = {
    "call": None,
    "includes_cosine": False,
    "defines": None,
    "include_dirs": (),
    "colors": (),
}
_OWN_KEYWORDS = {"source", "uniforms", *_DEFAULTS}


def _checked_call(call: object) -> str:
    if not isinstance(call, str):
        raise TypeError(f"call must be a GLSL expression in a string, not {call!r}")
    expression = " ".join(call.split()).removesuffix(";")
    if not expression or re.search(r"[;{}#]|//|/\*", expression):
        raise ValueError(f"call must be one GLSL expression, as in 'shade(N, V, L)', not {call!r}")
    return expression


def _call_values(
    unit: Unit, call: str, given: Mapping[str, object], colors: Collection[str]
) -> dict[str, Value]:
    """Those of `given` that the source does not declare and `call` reads."""
    read = set(re.findall(r"(?<![.\w])[A-Za-z_]\w*", call)) - {*brdf.DIRECTIONS, *unit.variables}
    mine = {name: value for name, value in given.items() if name in read}
    colors = color_names(mine, colors)
    values = {}
    for name, value in mine.items():
        is_bool = name not in colors and real_array(name, value).dtype == np.bool_
        kind = "vec3" if name in colors else "bool" if is_bool else "float"
        values[name] = glsl_uniforms.checked_value(name, kind, value)
    return values


class Shader(External):
    """A BRDF in GLSL: text, or the path of a .glsl or .brdf file. It is compiled at once.

    The source defines `vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y)`, where X and Y are the
    tangent and bitangent. Keywords set its uniforms, and may be arrays.

    call: an expression to use instead, over L, V, N, X, Y, the uniforms and any other keywords.
    includes_cosine: the result is f times n·l.
    defines: macros, as a dict.
    include_dirs: where `#include` looks, after the folder of the file that has it.
    colors: the keywords of `call` that are vec3, besides those that look like colours.
    uniforms: values whose names cannot be keywords, such as "material.roughness".
    """

    backends: ClassVar[tuple[str, ...]] = ("gl",)

    _source: Source
    _entry: brdf.Entry
    _uniforms: dict[str, Value]

    def __init__(
        self,
        /,
        source: PathLike | Source,
        *,
        call: str | None = None,
        includes_cosine: bool = False,
        defines: Mapping[str, object] | None = None,
        include_dirs: PathLike | Iterable[PathLike] = (),
        colors: Collection[str] = (),
        uniforms: Mapping[str, object] | None = None,
        **uniform_values: Any,
    ) -> None:
        include_dirs = folders(include_dirs)
        if not isinstance(source, Source):
            source = load(source, defines, include_dirs)
        given = glsl_uniforms.merged(uniforms, uniform_values)
        unit = compiled(source)
        expression = brdf.default_call(unit) if call is None else _checked_call(call)
        of_call = _call_values(unit, expression, given, colors)
        kinds = tuple((name, value.type) for name, value in of_call.items())
        entry = brdf.Entry(unit, expression, kinds, flag("includes_cosine", includes_cosine))
        rest = {name: value for name, value in given.items() if name not in of_call}
        advice = "" if call is None else ", and call does not use that name"
        values = glsl_uniforms.bind(unit, entry.uniforms(), rest, advice) | of_call

        readable = {name: value.readable for name, value in values.items()}
        hidden = {name: readable.pop(name) for name in values if name in _OWN_KEYWORDS}
        self._define_external(
            {name: value.array for name, value in values.items() if value.width},
            {name: value.width for name, value in values.items()},
            {
                "source": source.given,
                "call": call,
                "includes_cosine": entry.includes_cosine,
                "defines": dict(defines) if defines else None,
                "include_dirs": include_dirs,
                "colors": tuple(name for name, kind in kinds if kind == "vec3"),
                **({"uniforms": hidden} if hidden else {}),
                **readable,
            },
        )
        self._keep_labels(labels_of(given, self._widths))
        vars(self).update(_source=source, _entry=entry, _uniforms=values)

    @property
    def slider_ranges(self) -> dict[str, tuple[float, float]]:
        """The minimum and maximum that a .brdf file gives each float. They are not enforced."""
        return dict(self._source.ranges)

    def eval_unmasked(
        self, n: ArrayLike, v: ArrayLike, l: ArrayLike, *, tangent: ArrayLike | None = None
    ) -> FloatArray:
        """What the shader itself returns, on either side of the surface, cosine and all.

        It is NaN also where the shader normalised a zero vector and went on to return anything
        but 0, because a driver's max() can hide that NaN.
        """
        directions = tuple(unmasked("a direction", d) for d in (n, v, l, tangent))
        return self._eval(directions, None, masked=False)

    @cached_property
    def _blank_kernel(self) -> Kernel:
        """Enough to check and broadcast arguments with."""
        return self._flatten(0.0, 0.0, np.zeros(3), np.broadcast_to(np.float32(0), self.shape))

    def _run(self, operation: int, inputs: tuple[object, ...], out: object, backend: str) -> Any:
        if operation not in (_EVAL, _SAMPLE):
            return super()._run(operation, inputs, out, backend)
        self._check_backend(backend)
        if operation == _SAMPLE:
            return self._sample(inputs, out)
        return self._eval(inputs, out, masked=True)

    def _sample(self, inputs: tuple[object, ...], out: object) -> tuple[FloatArray, ...]:
        # Only the sampler's parameters are read, so only they may take up streams.
        kernel, sample = self._kernel, schema.OPERATIONS["sample"]
        planned = _core.plan(_SAMPLE, kernel, inputs, out)
        unread = {field: np.zeros(field.width).squeeze() for field in kernel.fields}
        unread = {f: v for f, v in unread.items() if f.name not in ("roughness", "specular_share")}
        fields = (*sample.inputs, *kernel.fields, *sample.outputs)
        operands = [(unread.get(f, a), f) for a, f in zip(planned, fields, strict=True)]
        split = -len(sample.outputs)
        program = partial(brdf.sample_program, self._entry, kernel.model, kernel.options)
        glsl_uniforms.run(program, operands[:split], operands[split:], self._in_glsl({}))
        return planned[split:]

    def _eval(self, inputs: tuple[object, ...], out: object, *, masked: bool) -> FloatArray:
        arrays = _core.plan(_EVAL, self._blank_kernel, inputs, out)
        self._map(arrays[: len(inputs)], arrays[-1], {}, masked=masked)
        return arrays[-1]

    def _evaluate(
        self,
        n: FloatArray,
        v: FloatArray,
        l: FloatArray,
        tangent: FloatArray,
        values: Mapping[str, FloatArray],
    ) -> NDArray[Any]:
        f = np.empty(n.shape, np.float32)
        self._map((n, v, l, tangent), f, values, masked=True)
        return f

    def _map(
        self,
        directions: Iterable[FloatArray],
        f: FloatArray,
        arrays: Mapping[str, FloatArray],
        *,
        masked: bool,
    ) -> None:
        kernel = self._blank_kernel
        glsl_uniforms.run(
            partial(brdf.eval_program, self._entry, kernel.model, kernel.options, masked),
            list(zip(directions, _FIELDS.inputs, strict=True)),
            [(f, _FIELDS.outputs[0])],
            self._in_glsl(arrays),
        )

    def _in_glsl(self, arrays: Mapping[str, FloatArray]) -> dict[str, Value]:
        """The values by their names in the program, with `arrays` in place of the model's own."""
        renamed = {name: brdf.ARGUMENT + name for name, _ in self._entry.arguments}
        return {
            renamed.get(name, name): value._replace(array=arrays.get(name, value.array))
            for name, value in self._uniforms.items()
        }

    def _linked(self) -> LinkedShader:
        def uniforms(index: int) -> dict[str, Any]:
            values = self._in_glsl(self._values_at(np.array(index)))
            return {name: value.array for name, value in values.items()}

        return LinkedShader(brdf.linked_text(self._entry), uniforms)

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("_uniforms", ()) and name not in _OWN_KEYWORDS:
            return self._uniforms[name].readable
        if name in vars(self).get("_arguments", ()):
            return self._arguments[name]
        return super().__getattr__(name)

    def replace(self, /, **changes: Any) -> Self:
        """A shader like this one, with some arguments changed.

        Files are read again only for a new `source`, `defines` or `include_dirs`.
        """
        settings = {name: changes.pop(name, self._arguments[name]) for name in _DEFAULTS}
        unchanged = all(
            settings[name] is self._arguments[name] for name in ("defines", "include_dirs")
        )
        source = changes.pop("source", self._source if unchanged else self._source.given)
        values = {name: value.readable for name, value in self._uniforms.items()}
        changes = glsl_uniforms.merged(changes.pop("uniforms", None), changes)
        kept = {name: axes for name, axes in self._labels.items() if name not in changes}
        return type(self)(source, **settings, uniforms=values | changes)._keep_labels(kept)

    def __reduce__(self) -> tuple[Any, ...]:
        return rebuild, (type(self), {**self._arguments, "source": self._source})

    def _identity(self) -> tuple[object, ...]:
        return self._source, self._entry[1:], frozenset(self._uniforms), self.shape

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return self._identity() == other._identity() and all(
            np.array_equal(value.array, other._uniforms[name].array)
            for name, value in self._uniforms.items()
        )

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        given = self._source.given
        shown = [repr(given) if len(given) <= 240 else f"<{len(given.splitlines())} lines of GLSL>"]
        shown += [
            f"{name}={self._arguments[name]!r}"
            for name, default in _DEFAULTS.items()
            if self._arguments[name] != default
        ]
        awkward = []
        for name, value in self._uniforms.items():
            if name.isidentifier() and name not in _OWN_KEYWORDS and not iskeyword(name):
                shown.append(f"{name}={literal(value.readable)}")
            else:
                awkward.append(f"{name!r}: {literal(value.readable)}")
        shown += [f"uniforms={{{', '.join(awkward)}}}"] if awkward else []
        return f"Shader({', '.join(shown)})"
