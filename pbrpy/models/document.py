"""The JSON form of one `Material` or `OpenPBR`. docs/loading.md describes it."""

import base64
import inspect
import json
import math
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from pbrpy._base import schema
from pbrpy._base.arguments import choice, suggestion
from pbrpy._base.errors import prefixed
from pbrpy._base.files import PathLike, replacing
from pbrpy._base.paths import real, relative, resolve
from pbrpy._base.text import MAX_BYTES, parse_json, read_text
from pbrpy.models.mapping import VECTOR_MAPS
from pbrpy.textures.texture import Texture

FORMATS = {"pbrpy.material": "Material", "pbrpy.openpbr": "OpenPBR"}
VERSION = 1
COLORS = {
    field.name
    for model in ("material", "openpbr")
    for field in schema.MODELS[model]
    if field.width == 3 and field.name not in VECTOR_MAPS
}

_KEYS = ("format", "version", "parameters", "images")
_DTYPES = ("uint8", "uint16", "float32", "float64")
_MOST_LISTED = 256  # Larger arrays are packed.


class Savable(Protocol):
    _format: ClassVar[str]

    @property
    def parameters(self) -> dict[str, Any]: ...


_Material = TypeVar("_Material", bound=Savable)


@cache
def defaults_of(constructor: Callable[..., object]) -> dict[str, Any]:
    return {name: p.default for name, p in inspect.signature(constructor).parameters.items()}


def changed(material: Savable) -> dict[str, Any]:
    """The parameters that differ from their defaults."""

    def is_default(name: str, value: Any) -> bool:
        default = defaults_of(type(material))[name]
        if not isinstance(value, np.ndarray):
            return bool(value == default)
        return name in COLORS and value.shape == (3,) and bool(np.all(value == default))

    return {name: x for name, x in material.parameters.items() if not is_default(name, x)}


def save(material: Savable, path: PathLike, *, embed: bool = False) -> None:
    target = Path(path)
    data = to_json(material, None if embed else target.parent).encode()
    if len(data) > MAX_BYTES:
        raise ValueError(
            f"this material needs more than the {MAX_BYTES // 2**20} MiB that a file may have: "
            "keep its textures in files of their own"
        )
    with replacing(target) as file:
        file.write(data)


def load(make: type[_Material], path: PathLike, *, root: PathLike | None = None) -> _Material:
    source = Path(path)
    with prefixed(f"cannot load {str(source)!r}"):
        return from_json(make, read_text(source), source.parent, root=root)


def to_json(material: Savable, folder: PathLike | None = None) -> str:
    images: list[object] = []
    lines = []
    for name, value in changed(material).items():
        if isinstance(value, Texture):
            value = {"texture": _reference(value, folder, images), **value.options}
        elif isinstance(value, np.ndarray):
            value = _array(value, name in COLORS)
        value = "inf" if value == math.inf else value
        lines.append(f'\n    "{name}": {json.dumps(value, allow_nan=False)}')
    embedded = f',\n  "images": {json.dumps(images)}' if images else ""
    return (
        f'{{\n  "format": "{material._format}",\n  "version": {VERSION},\n'
        f'  "parameters": {{{",".join(lines)}\n  }}{embedded}\n}}\n'
    )


def from_json(
    make: type[_Material],
    text: str,
    folder: PathLike = ".",
    *,
    root: PathLike | None = None,
) -> _Material:
    base = real(folder)
    return _build(make, _checked(parse_json(text)), base, base if root is None else real(root))


def is_document(data: object) -> bool:
    return isinstance(data, dict) and data.get("format") in tuple(FORMATS)


def texture_files(data: object, base: Path, root: Path) -> list[Path]:
    """The files that a parsed document refers to, each once."""
    values = _checked(data)["parameters"].values()
    names = (value.get("texture") for value in values if isinstance(value, dict))
    return list(dict.fromkeys(resolve(x, base, root) for x in names if isinstance(x, str)))


def make_texture(source: Any, entry: Mapping[str, Any]) -> Texture:
    """The texture of `{"texture": ..., option: ...}`, whose image is `source`."""
    if "source" in entry:  # `replace` would take it, past the check on paths.
        raise ValueError("a texture has no option 'source': name its image with 'texture'")
    return Texture(source).replace(**{key: entry[key] for key in entry if key != "texture"})


def _reference(texture: Texture, folder: PathLike | None, images: list[object]) -> str | int:
    source = texture.source
    if isinstance(source, Path):
        if folder is not None:
            return relative(source, folder)
        source = source.read_bytes()
    image = base64.b64encode(source).decode() if isinstance(source, bytes) else _pack(source)
    if image not in images:
        images.append(image)
    return images.index(image)


def _array(array: NDArray[Any], is_color: bool) -> object:
    if array.dtype != np.float64 or not 0 < array.size <= _MOST_LISTED or np.isinf(array).any():
        return _pack(array)
    if is_color and array.ndim == 1 and np.all(array == array[0]):
        return float(array[0])
    return array.tolist()


def _pack(array: NDArray[Any]) -> dict[str, object]:
    data = array.astype(array.dtype.newbyteorder("<")).tobytes()
    return {
        "dtype": array.dtype.name,
        "shape": list(array.shape),
        "data": base64.b64encode(data).decode(),
    }


def _unpack(packed: object) -> NDArray[Any]:
    if not isinstance(packed, dict) or packed.keys() != {"dtype", "shape", "data"}:
        raise ValueError("an object needs 'texture', or 'dtype', 'shape' and 'data'")
    dtype = np.dtype(choice("dtype", packed["dtype"], _DTYPES)).newbyteorder("<")
    data = base64.b64decode(packed["data"], validate=True)
    return np.frombuffer(data, dtype).reshape(packed["shape"])


def _checked(data: Any) -> dict[str, Any]:
    if not is_document(data):
        raise ValueError(
            f'it is not a saved Material or OpenPBR, whose "format" is {" or ".join(FORMATS)}; '
            "pbrpy.load_materials reads tables"
        )
    version = data.get("version")
    if type(version) not in (int, float) or version < 1 or version % 1:
        raise ValueError(f"its version must be a whole number from 1, not {version!r}")
    if version > VERSION:
        raise ValueError(
            f"it is version {version} of {data['format']}, and this pbrpy reads up to "
            f"version {VERSION}: upgrade pbrpy"
        )
    for key in data:
        choice("a key", key, _KEYS)
    document = {"images": [], **data}
    if not isinstance(data.get("parameters"), dict) or not isinstance(document["images"], list):
        raise ValueError("'parameters' must be an object, and 'images' a list")
    return document


def _build(make: type[_Material], document: Mapping[str, Any], base: Path, root: Path) -> _Material:
    model = FORMATS[document["format"]]
    if document["format"] != make._format:
        raise ValueError(f"it holds a pbrpy.{model}, so read it with that class")
    known = defaults_of(make)
    arguments: dict[str, Any] = {}
    for name, value in document["parameters"].items():
        if name not in known:
            raise ValueError(f"{model} has no parameter {name!r}.{suggestion(name, known)}")
        with prefixed(name, TypeError):
            arguments[name] = _decode(name, value, document["images"], base, root)
    try:
        return make(**arguments)
    except TypeError as error:
        raise ValueError(str(error)) from None


def _decode(name: str, value: Any, images: list[Any], base: Path, root: Path) -> object:
    if name in VECTOR_MAPS and isinstance(value, str):
        value = {"texture": value}
    if not isinstance(value, dict):
        return math.inf if value == "inf" else value
    if "texture" not in value:
        return _unpack(value)
    reference = value["texture"]
    if isinstance(reference, str):
        return make_texture(resolve(reference, base, root), value)
    if type(reference) is not int or not 0 <= reference < len(images):
        raise ValueError(f"'texture' must be a path or an index into 'images', not {reference!r}")
    image = images[reference]
    source = base64.b64decode(image, validate=True) if isinstance(image, str) else _unpack(image)
    return make_texture(source, value)
