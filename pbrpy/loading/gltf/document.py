"""A glTF document, and the buffers and images that it refers to."""

import base64
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes
from weakref import WeakValueDictionary

from pbrpy._base.errors import prefixed
from pbrpy._base.files import file_identity
from pbrpy._base.paths import resolve
from pbrpy.loading.gltf.container import MAX_READ_BYTES, Span, read_container, whole_file
from pbrpy.loading.gltf.values import Value
from pbrpy.textures.source import Source, as_source

MAX_IMAGE_BYTES = 2**32


class Document:
    """A .gltf or .glb file whose references must lead inside `root`, by default its own folder.

    Only the JSON is read at once. Methods take the `Value` of an object, such as `follow` gives.
    """

    def __init__(self, path: Path, root: Path | None = None) -> None:
        self.path = path.absolute()
        self.root = self.path.parent if root is None else root
        with prefixed(f"{path}: cannot be read as glTF"):
            raw, self._binary = read_container(path)
        self.json = Value(raw, str(path))
        self._buffers: dict[str, Span] = {}
        self._images: WeakValueDictionary[str, Source] = WeakValueDictionary()
        version, least = self.json["asset"]["version"], self.json["asset"]["minVersion"]
        if version.text().partition(".")[0] != "2":
            version.fail(f"is {version.text()!r}, and only glTF 2 is read")
        least.choice({"2.0": True}, True)

    def follow(self, index: Value, array: str) -> Value:
        """The object that `index` picks from a top-level array, such as "textures"."""
        count, position = self.json[array].length(), index.integer()
        if position >= count:
            index.fail(f"is {position}, but the number of {array} is {count}")
        return self.json[array].at(position)

    def file(self, holder: Value) -> Path | None:
        """The other file that holds a buffer, a buffer view or an image. It may not exist."""
        if holder["bufferView"]:
            holder = self.follow(holder["bufferView"], "bufferViews")
        if holder["buffer"]:
            holder = self.follow(holder["buffer"], "buffers")
        uri = holder["uri"]
        if not uri or _is_data(uri):
            return None
        text = uri.text()
        with naming(uri):
            path = resolve(unquote(text), self.path.parent, self.root)
            if "%" in text and not os.path.lexists(path):
                # Some exporters leave a name's own percent signs as they are.
                literal = resolve(text, self.path.parent, self.root)
                return literal if os.path.lexists(literal) else path
        return path

    def view(self, view: Value) -> bytes:
        """The bytes of a buffer view: any object with `buffer`, `byteOffset` and `byteLength`."""
        buffer = self._buffer(self.follow(view["buffer"], "buffers"))
        start, length = view["byteOffset"].integer(0), view["byteLength"].integer()
        if start + length > buffer.length:
            view.fail(f"ends at byte {start + length:,} of a buffer of {buffer.length:,}")
        with naming(view):
            return buffer.part(start, length).read()

    def image(self, image: Value) -> Source:
        """Materials share an image of the document's own for as long as one of them lives."""
        if source := self._images.get(image.place):
            return source
        stored = self._stored_image(image)
        with naming(image):
            source = as_source(stored, f"{image.file}: {image.place}").ignoring_exif()
        if self.file(image) is None:  # Another file may change while the document is kept.
            self._images[image.place] = source
        return source

    def _stored_image(self, image: Value) -> Path | bytes:
        if not image["uri"]:
            view = self.follow(image["bufferView"], "bufferViews")
            if self._image_bytes > MAX_IMAGE_BYTES:
                self.json["images"].fail(f"take more than the limit of {MAX_IMAGE_BYTES:,} bytes")
            return self.view(view)
        return _decode(image["uri"]) if _is_data(image["uri"]) else self._existing(image)

    @cached_property
    def _image_bytes(self) -> int:
        """Of the images in buffer views, which may overlap and so outgrow the file."""
        total = 0
        for index in range(self.json["images"].length()):
            with suppress(ValueError):  # A bad image fails only the materials that use it.
                view = self.follow(self.json["images"].at(index)["bufferView"], "bufferViews")
                total += min(view["byteLength"].integer(), MAX_READ_BYTES)
        return total

    def _buffer(self, buffer: Value) -> Span:
        if buffer.place not in self._buffers:
            length, contents = buffer["byteLength"].integer(), self._contents(buffer)
            with naming(buffer):
                span = contents.part(0, length)
            if isinstance(span.source, Path):  # It may change while the document is kept.
                return span
            self._buffers[buffer.place] = span
        return self._buffers[buffer.place]

    def _contents(self, buffer: Value) -> Span:
        if not buffer["uri"]:
            if self._binary is None or buffer.place != "buffers[0]":
                buffer.fail("has no uri, and is not the binary chunk of a GLB file")
            return self._binary
        if _is_data(buffer["uri"]):
            data = _decode(buffer["uri"])
            return Span(data, 0, len(data))
        path = self._existing(buffer)
        with naming(buffer["uri"]):
            return whole_file(path)

    def _existing(self, holder: Value) -> Path:
        path = self.file(holder)
        with naming(holder["uri"]):
            if path is None or not path.exists():
                raise ValueError(f"{str(path)!r} does not exist")
        return path


def open_document(path: Path, root: Path) -> Document:
    """A `Document`, shared while its file is unchanged, so that its materials parse it once."""
    return _open(path.absolute(), root.absolute(), file_identity(path))


@lru_cache(maxsize=2)
def _open(path: Path, root: Path, identity: tuple[int, ...]) -> Document:
    return Document(path, root)


@contextmanager
def naming(value: Value) -> Iterator[None]:
    """Blames `value` for a ValueError or an OSError."""
    try:
        yield
    except (ValueError, OSError) as error:
        problem = f"cannot be used: {error}"
    else:
        return
    value.fail(problem)


def _is_data(uri: Value) -> bool:
    return uri.text()[:5].lower() == "data:"


def _decode(uri: Value) -> bytes:
    header, comma, payload = uri.text().partition(",")
    if not comma:
        uri.fail("is a data URI without a comma")
    data = unquote_to_bytes(payload)
    if not header.lower().endswith(";base64"):
        return data
    data = data.translate(None, b" \t\r\n").rstrip(b"=")
    with naming(uri):
        return base64.b64decode(data + b"=" * (-len(data) % 4), validate=True)
