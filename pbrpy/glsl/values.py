"""Checks the values that users give for uniforms and arguments."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy._base.arguments import FloatArray, bounded_array, real_array
from pbrpy._base.colors import as_color, refuse_srgb_levels
from pbrpy.backends.gl.runtime.texture import FilteredTexture
from pbrpy.glsl import samplers
from pbrpy.glsl.types import NUMERIC, is_matrix, split_array, split_type

_LARGEST = float(np.finfo(np.float32).max)
_RANGES = {"int": (-(2**31), 2**31 - 1), "uint": (0, 2**32 - 1), "bool": (0, 1)}


class Value(NamedTuple):
    """Width 0 is for what is the same for every element: a matrix, an array or a sampler."""

    type: str
    width: int
    array: FloatArray
    image: Any = None
    """What a sampler's `textures` were made from."""
    textures: tuple[FilteredTexture, ...] = ()
    transposed: bool = False
    """If it is a matrix, GL gets its transpose."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape[: {0: 0, 1: None}.get(self.width, -1)]

    @property
    def readable(self) -> Any:
        if self.textures:
            return self.image
        if self.array.ndim:
            return self.array != 0 if self.type == "bool" else self.array
        return {"bool": bool, "int": int, "uint": int}.get(self.type, float)(self.array)

    @property
    def for_gl(self) -> Any:
        if self.transposed and is_matrix(self.type):
            shape = NUMERIC[split_array(self.type)[0]].shape
            return self.array.reshape(-1, *shape[::-1]).swapaxes(-1, -2)
        return self.textures or self.array

    def equals(self, other: "Value") -> bool:
        images: set[Hashable] = {samplers.identity(value.image) for value in (self, other)}
        return len(images) == 1 and np.array_equal(self.array, other.array)


def with_width(name: str, glsl_type: str, array: NDArray[Any]) -> NDArray[Any]:
    """A lone number fills a vector."""
    width = (split_type(glsl_type) or ("", 1))[1]
    if width > 1 and array.shape[-1:] not in ((), (1,), (width,)):
        raise ValueError(
            f"{name} is a {glsl_type}, so its last axis has length {width}; "
            f"the value has shape {array.shape}"
        )
    return np.broadcast_to(array, (*array.shape[:-1], width)) if width > 1 else array


def _sampler(name: str, glsl_type: str, value: object) -> Value:
    kind, length = split_array(glsl_type)
    if kind not in samplers.SHAPES:
        raise ValueError(unsupported(name, kind))
    if not length:
        image = samplers.frozen(name, value)
        return Value(glsl_type, 0, np.zeros(0), image, (samplers.texture_for(name, kind, image),))
    if not isinstance(value, list | tuple) or len(value) < length:
        raise ValueError(f"{name} is a {glsl_type}, so it takes a list of {length} textures")
    elements = [_sampler(f"{name}[{i}]", kind, item) for i, item in enumerate(value)]
    textures = tuple(element.textures[0] for element in elements)
    return Value(glsl_type, 0, np.zeros(0), tuple(element.image for element in elements), textures)


def unsupported(name: str, glsl_type: str) -> str:
    return (
        f"{name!r} is declared {glsl_type}, and pbrpy can fill only numbers, vectors, matrices "
        f"and these samplers: {', '.join(samplers.SHAPES)}"
    )


def checked_value(name: str, glsl_type: str, value: object) -> Value:
    element = split_array(glsl_type)[0]
    if element not in NUMERIC:
        return _sampler(name, glsl_type, value)
    if glsl_type == "vec3":
        return Value(glsl_type, 3, as_color(name, value, -_LARGEST, _LARGEST))
    if glsl_type == "vec4" and isinstance(value, str):
        value = (*as_color(name, value), 1.0)
    elif element == "vec3" and isinstance(value, list | tuple):
        value = [as_color(name, item) if isinstance(item, str) else item for item in value]
    scalar, width = NUMERIC[element].scalar, (split_type(glsl_type) or ("", 0))[1]
    if glsl_type.startswith("vec"):
        refuse_srgb_levels(name, real_array(name, value), _LARGEST)
    array = bounded_array(name, value, *_RANGES.get(scalar, (-_LARGEST, _LARGEST)))
    if scalar != "float" and (array != np.round(array)).any():
        raise ValueError(f"{name} is declared {glsl_type}, and takes only whole numbers")
    return Value(glsl_type, width, with_width(name, glsl_type, array) if width else array)


def flattened(name: str, value: object) -> Iterator[tuple[str, Any]]:
    """A dict is a struct, and a list of dicts is an array of them."""
    if isinstance(value, Mapping):
        for member, item in value.items():
            yield from flattened(f"{name}.{member}", item)
    elif isinstance(value, list | tuple) and value and isinstance(value[0], Mapping):
        for index, item in enumerate(value):
            yield from flattened(f"{name}[{index}]", item)
    else:
        yield name, value


def merged(uniforms: Mapping[str, object] | None, keywords: Mapping[str, object]) -> dict[str, Any]:
    """Each by its full name, such as "lights[0].color"."""
    if uniforms is None:
        uniforms = {}
    if not isinstance(uniforms, Mapping) or not all(isinstance(name, str) for name in uniforms):
        raise TypeError(f"uniforms must be a dict of names and values, not {uniforms!r}")
    listed, named = (
        dict(pair for item in given.items() for pair in flattened(*item))
        for given in (uniforms, keywords)
    )
    if twice := sorted(listed.keys() & named.keys()):
        raise TypeError(f"{twice[0]!r} is given both as a keyword and in uniforms=")
    return listed | named
