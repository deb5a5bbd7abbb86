"""A user's shader as a model."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, partial
from keyword import iskeyword
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pbrpy import _core
from pbrpy._base import schema
from pbrpy._base.arguments import FloatArray, flag
from pbrpy._base.files import PathLike
from pbrpy._base.kernel import OPERATION_NAMES, Kernel, LinkedShader
from pbrpy._base.masks import unmasked
from pbrpy.directions import normalize
from pbrpy.glsl import brdf, calls, uniforms as glsl_uniforms
from pbrpy.glsl.half import asks_for_half
from pbrpy.glsl.reading import read
from pbrpy.glsl.source import Source, folders
from pbrpy.glsl.types import root_of
from pbrpy.glsl.unit import Unit
from pbrpy.glsl.values import Value, merged
from pbrpy.glsl.writing import ARGUMENT
from pbrpy.languages import Foreign, load
from pbrpy.models.external import External, color_names
from pbrpy.models.labels import labels_of
from pbrpy.models.model import literal, rebuild

_EVAL, _PDF, _SAMPLE = map(OPERATION_NAMES.index, ("eval", "pdf", "sample"))
_DEFAULTS: dict[str, object] = {
    "call": None,
    "includes_cosine": False,
    "transmits": False,
    "sample": None,
    "pdf": None,
    "language": None,
    "precision": "single",
    "defines": None,
    "include_dirs": (),
    "colors": (),
}
_OWN_KEYWORDS = {"source", "uniforms", *_DEFAULTS}


def _numbers_among(keywords: Mapping[str, object]) -> dict[str, object]:
    """A number given as `sample`, `pdf` or `language` is for a uniform of that name."""
    named = {name: keywords.get(name) for name in ("sample", "pdf", "language")}
    return {k: v for k, v in named.items() if isinstance(v, Real | np.ndarray | list | tuple)}


def _checked_texts(expressions: Mapping[str, object]) -> dict[str, str]:
    texts = {k: calls.checked_expression(k, v) for k, v in expressions.items() if v is not None}
    if ("sample" in texts) != ("pdf" in texts):
        raise TypeError("sample= and pdf= go together: one draws L, and one gives its density")
    return texts


def _entry_for(
    unit: Unit,
    texts: Mapping[str, str],
    includes_cosine: bool,
    given: Mapping[str, object],
    colors: Collection[str],
) -> brdf.Entry:
    if "call" not in texts:
        texts = {"call": calls.default_call(unit), **texts}
    own = [*calls.DIRECTIONS, *map(root_of, given)]
    tokens = [token for item in texts.items() for token in unit.expression(*item, own)]
    names = calls.keywords_read(unit, tokens, given)
    arguments = (calls.argument_for(unit, tokens, name, given, colors) for name in sorted(names))
    return brdf.Entry(unit, tuple(texts.items()), tuple(arguments), includes_cosine)


class Shader(External):
    """A BRDF in GLSL, HLSL, Slang or WGSL: text, or the path of a file. It is compiled at once.

    The source defines `vec3 BRDF(vec3 L, vec3 V, vec3 N, vec3 X, vec3 Y)`, where X and Y are the
    tangent and bitangent. Keywords set its uniforms: numbers may be arrays, a struct is a dict, and
    a sampler takes a `Texture`, an array, a baked table or an `Environment`.

    call: an expression to use instead, over L, V, N, X, Y, the uniforms and any other keywords.
    includes_cosine: the result is f times |n·l|.
    transmits: it is also called with V or L below the surface, as glass must be.
    sample, pdf: the shader's own sampler. `sample` is an expression for L from a vec3 U of numbers
        in [0, 1), and `pdf` one for the density of L per solid angle.
    language: "glsl", "hlsl", "slang" or "wgsl", which is also that of the expressions. By default
        it follows from the file's suffix, and text is GLSL.
    precision: "half" rounds to 16-bit floats as a phone does, wherever the source is not highp.
    defines: macros, as a dict.
    include_dirs: where `#include` looks, after the folder of the file that has it.
    colors: the keywords of `call` that are vec3, where neither their use nor their value shows it.
    uniforms: values whose names cannot be keywords, such as "material.roughness".
    """

    backends: ClassVar[tuple[str, ...]] = ("gl",)

    _source: Source | Foreign
    _entry: brdf.Entry
    _uniforms: dict[str, Value]

    def __init__(
        self,
        /,
        source: PathLike | Source | Foreign,
        *,
        call: str | None = None,
        includes_cosine: bool = False,
        transmits: bool = False,
        sample: str | None = None,
        pdf: str | None = None,
        language: str | None = None,
        precision: str = "single",
        defines: Mapping[str, object] | None = None,
        include_dirs: PathLike | Iterable[PathLike] = (),
        colors: Collection[str] = (),
        uniforms: Mapping[str, object] | None = None,
        **uniform_values: Any,
    ) -> None:
        include_dirs = folders(include_dirs)
        numbers = _numbers_among({"sample": sample, "pdf": pdf, "language": language})
        expressions = {"call": call, "sample": sample, "pdf": pdf}
        expressions = {k: None if k in numbers else text for k, text in expressions.items()}
        language = None if "language" in numbers else language
        source = load(source, language, defines, include_dirs)
        given = merged(uniforms, uniform_values | numbers)
        texts, colors = _checked_texts(expressions), color_names(given, colors)
        if isinstance(source, Foreign):
            translated, texts = source.with_calls(texts, given, colors)
            unit = glsl_uniforms.unit_for(translated, precision, given)
            given = source.still_read(given, unit.variables)
        else:
            unit = glsl_uniforms.unit_for(source, precision, given)
        entry = _entry_for(unit, texts, flag("includes_cosine", includes_cosine), given, colors)
        advice = "" if call is None else ", and call does not use that name"
        values = glsl_uniforms.bind(unit, brdf.uniforms_of(entry), given, entry.arguments, advice)

        readable = {name: value.readable for name, value in values.items()}
        hidden = {name: readable.pop(name) for name in values if name in _OWN_KEYWORDS}
        numeric = {name: value for name, value in values.items() if value.width}
        self._define_external(
            {name: value.array for name, value in numeric.items()},
            {name: value.width for name, value in numeric.items()},
            {
                "source": source.given,
                **expressions,
                "includes_cosine": entry.includes_cosine,
                "transmits": flag("transmits", transmits),
                "language": language,
                "precision": precision,
                "defines": dict(defines) if defines else None,
                "include_dirs": include_dirs,
                "colors": tuple(str(a.name) for a in entry.arguments if a.full_type == "vec3"),
                **({"uniforms": hidden} if hidden else {}),
                **readable,
            },
        )
        self._keep_labels(labels_of(given, self._widths))
        vars(self).update(_source=source, _entry=entry, _uniforms=values)
        vars(self).update(_has_own_sampler=expressions["sample"] is not None)

    @property
    def slider_ranges(self) -> dict[str, tuple[float, float]]:
        """The minimum and maximum that a .brdf file gives each float. They are not enforced."""
        return dict(self._entry.unit.source.ranges)

    @property
    def _says_mediump(self) -> bool:
        return asks_for_half(read(self._entry.unit.source, on_a_phone=True).tokens)

    def eval_unmasked(
        self, n: ArrayLike, v: ArrayLike, l: ArrayLike, *, tangent: ArrayLike | None = None
    ) -> FloatArray:
        """What the shader itself returns, on either side of the surface, cosine and all.

        It is NaN also where the shader normalised a zero vector and went on to return anything
        but 0, because a driver's max() can hide that NaN.
        """
        directions = tuple(unmasked("a direction", d) for d in (n, v, l, tangent))
        return self._eval(directions, None, "unmasked")

    @cached_property
    def _blank_kernel(self) -> Kernel:
        """Enough to check and broadcast arguments with."""
        return self._flatten({}, np.broadcast_to(np.float32(0), self.shape))

    def _run(self, operation: int, inputs: tuple[object, ...], out: object, backend: str) -> Any:
        self._check_backend(backend)
        if operation == _EVAL:
            return self._eval(inputs, out, "call")
        if operation == _PDF and self._has_own_sampler:
            return self._eval(inputs, out, "pdf")
        if operation == _SAMPLE:
            return (self._sample_itself if self._has_own_sampler else self._sample)(inputs, out)
        return super()._run(operation, inputs, out, backend)

    def _sample_itself(self, inputs: tuple[object, ...], out: object) -> tuple[FloatArray, ...]:
        planned = _core.plan(_SAMPLE, self._blank_kernel, inputs, out)
        (n, v, u, tangent), outputs = planned[:4], planned[-3:]
        l, pdf, f = (np.empty(output.shape, np.float32) for output in outputs)
        self._map("sample", (n, v, u, tangent), l, {})
        self._map("pdf", (n, v, l, tangent), pdf, {})
        self._map("call", (n, v, l, tangent), f, {})
        with np.errstate(all="ignore"):
            cosine = np.abs(np.vecdot(normalize(n), normalize(l)))
            weight = np.where(pdf[..., None] == 0, 0, f * (cosine / pdf)[..., None])
        for output, result in zip(outputs, (l, pdf, weight), strict=True):
            output[...] = result
        return outputs

    def _sample(self, inputs: tuple[object, ...], out: object) -> tuple[FloatArray, ...]:
        # Only the sampler's parameters are read, so only they may take up streams.
        kernel, sample = self._kernel, schema.OPERATIONS["sample"]
        planned = _core.plan(_SAMPLE, kernel, inputs, out)
        unread = {field: np.zeros(field.width).squeeze() for field in kernel.fields}
        read = schema.FITTED_SAMPLER[: None if self._transmits else 2]
        unread = {field: value for field, value in unread.items() if field not in read}
        fields = (*sample.inputs, *kernel.fields, *sample.outputs)
        operands = [(unread.get(f, a), f) for a, f in zip(planned, fields, strict=True)]
        split = -len(sample.outputs)
        program = partial(brdf.sample_program, self._entry, kernel.model, kernel.options)
        glsl_uniforms.run(program, operands[:split], operands[split:], self._in_glsl({}))
        return planned[split:]

    def _eval(self, inputs: tuple[object, ...], out: object, kind: str) -> FloatArray:
        arrays = _core.plan(_PDF if kind == "pdf" else _EVAL, self._blank_kernel, inputs, out)
        self._map(kind, arrays[: len(inputs)], arrays[-1], {})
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
        self._map("call", (n, v, l, tangent), f, values)
        return f

    def _map(
        self,
        kind: str,
        inputs: Iterable[FloatArray],
        out: FloatArray,
        arrays: Mapping[str, FloatArray],
    ) -> None:
        """`kind` is one of `brdf.program`'s."""
        kernel = self._blank_kernel
        fields = schema.OPERATIONS.get(kind, schema.OPERATIONS["eval"])
        glsl_uniforms.run(
            partial(brdf.program, self._entry, kind, kernel.model, kernel.options),
            list(zip(inputs, fields.inputs, strict=True)),
            [(out, fields.outputs[0])],
            self._in_glsl(arrays),
        )

    def _in_glsl(self, arrays: Mapping[str, FloatArray]) -> dict[str, Value]:
        """The values by their names in the program, with `arrays` in place of the model's own."""
        of_call = {argument.name for argument in self._entry.arguments}
        return self._entry.unit.own_values | {
            ARGUMENT * (root_of(name) in of_call) + name: value._replace(
                array=arrays.get(name, value.array)
            )
            for name, value in self._uniforms.items()
        }

    def _linked(self) -> LinkedShader:
        def uniforms(index: int) -> dict[str, Any]:
            values = self._in_glsl(self._values_at(np.array(index)))
            return {name: value.for_gl for name, value in values.items()}

        return LinkedShader(brdf.linked_text(self._entry), uniforms)

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("_uniforms", ()) and name not in _OWN_KEYWORDS:
            return self._uniforms[name].readable
        if name in vars(self).get("_arguments", ()):
            return self._arguments[name]
        return super().__getattr__(name)

    def replace(self, /, **changes: Any) -> Self:
        """A shader like this one, with some arguments changed.

        Files are read again only for a new `source`, `language`, `defines` or `include_dirs`.
        """
        numbers = {name: changes.pop(name) for name in _numbers_among(changes)}
        settings = {name: changes.pop(name, self._arguments[name]) for name in _DEFAULTS}
        unchanged = all(
            settings[name] is self._arguments[name]
            for name in ("language", "defines", "include_dirs")
        )
        source = changes.pop("source", self._source if unchanged else self._source.given)
        values = {name: value.readable for name, value in self._uniforms.items()}
        changes = merged(changes.pop("uniforms", None), changes | numbers)
        kept = {name: axes for name, axes in self._labels.items() if name not in changes}
        return type(self)(source, **settings, uniforms=values | changes)._keep_labels(kept)

    def __reduce__(self) -> tuple[Any, ...]:
        return rebuild, (type(self), {**self._arguments, "source": self._source})

    def _identity(self) -> tuple[object, ...]:
        entry = self._entry
        code = entry.unit.source, entry.unit.is_half, entry[1:], self._transmits
        return *code, frozenset(self._uniforms), self.shape

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        return self._identity() == other._identity() and all(
            value.equals(other._uniforms[name]) for name, value in self._uniforms.items()
        )

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        given = self._source.given
        language = (self._arguments["language"] or "glsl").upper()
        shown = [
            repr(given) if len(given) <= 240 else f"<{len(given.splitlines())} lines of {language}>"
        ]
        shown += [
            f"{name}={self._arguments[name]!r}"
            for name, default in _DEFAULTS.items()
            if self._arguments[name] != default
        ]
        awkward = []
        for name, value in self._uniforms.items():
            text = f"<{value.type}>" if type(value.image) is tuple else literal(value.readable)
            if name.isidentifier() and name not in _OWN_KEYWORDS and not iskeyword(name):
                shown.append(f"{name}={text}")
            else:
                awkward.append(f"{name!r}: {text}")
        shown += [f"uniforms={{{', '.join(awkward)}}}"] if awkward else []
        return f"Shader({', '.join(shown)})"
