"""The bytes of a .gltf or .glb file: its JSON, and where its binary chunk lies."""

import json
import struct
from pathlib import Path
from typing import Any, NamedTuple

from pbrpy._base.files import regular_size

MAX_JSON_BYTES = 2**28
MAX_JSON_VALUES = 2**23
MAX_READ_BYTES = 2**30

_HEADER = struct.Struct("<4sII")
_CHUNK = struct.Struct("<I4s")


class Span(NamedTuple):
    """A run of bytes in a file or in memory. Only `read` touches them."""

    source: Path | bytes
    start: int
    length: int

    def part(self, start: int, length: int) -> "Span":
        if start + length > self.length:
            raise ValueError(
                f"it is cut short: {start + length:,} bytes are needed, and there are "
                f"{self.length:,}"
            )
        return Span(self.source, self.start + start, length)

    def read(self, limit: int = MAX_READ_BYTES) -> bytes:
        if self.length > limit:
            raise ValueError(f"its {self.length:,} bytes are over the limit of {limit:,}")
        if isinstance(self.source, bytes):
            return self.source[self.start : self.start + self.length]
        with self.source.open("rb") as file:
            file.seek(self.start)
            data = file.read(self.length)
        if len(data) < self.length:
            raise ValueError(f"{str(self.source)!r} has become shorter since it was opened")
        return data


def whole_file(path: Path) -> Span:
    return Span(path, 0, regular_size(path))


def read_container(path: Path) -> tuple[Any, Span | None]:
    """The parsed JSON and the binary chunk. It goes by content, whatever the name."""
    text, binary = whole_file(path), None
    if not text.length:
        raise ValueError("it is empty")
    if text.part(0, min(4, text.length)).read() == b"glTF":
        text, binary = _split(text)
    return _parse(text.read(MAX_JSON_BYTES)), binary


def _split(file: Span) -> tuple[Span, Span | None]:
    _, version, length = _HEADER.unpack(file.part(0, _HEADER.size).read())
    if version != 2:
        raise ValueError(f"it is version {version} of GLB, and only version 2 is read")
    file = file.part(0, length)
    kind, text = _chunk(file, _HEADER.size)
    if kind != b"JSON":
        raise ValueError(f"its first chunk is {kind!r}, not JSON")
    if text.start + text.length + _CHUNK.size > length:
        return text, None
    kind, binary = _chunk(file, text.start + text.length)
    return text, binary if kind == b"BIN\0" else None


def _chunk(file: Span, start: int) -> tuple[bytes, Span]:
    length, kind = _CHUNK.unpack(file.part(start, _CHUNK.size).read())
    return kind, file.part(start + _CHUNK.size, length)


def _parse(text: bytes) -> Any:
    # A parsed value can take twenty times its text, so the size alone does not bound memory.
    if sum(map(text.count, (b",", b"[", b"{"))) > MAX_JSON_VALUES:
        raise ValueError(f"its JSON is over the limit of {MAX_JSON_VALUES:,} values")
    try:
        # Some exporters pad the chunk with zeros instead of spaces.
        return json.loads(text.rstrip(b"\0").decode("utf-8-sig"))
    except RecursionError:
        raise ValueError("its JSON is nested too deeply") from None
    except ValueError as error:
        raise ValueError(f"it is neither GLB nor valid JSON ({error})") from None
