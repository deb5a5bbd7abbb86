"""Writing PNG files quickly."""

import struct
import zlib
from collections.abc import Iterable

import numpy as np

from pbrpy._base.pixels import Pixels

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
_FILTER_UP = 2
_CHUNK_BYTES = 2**24
_SRGB = ((b"sRGB", b"\0"),)  # Tells colour-managed viewers the encoding; 0 is "perceptual".


def encode_png(pixels: Pixels, metadata: Iterable[tuple[bytes, bytes]] = _SRGB) -> bytes:
    """The file for a uint8 or uint16 image of shape (H, W, 1 to 4), with these extra chunks.

    One fixed filter and ISA-L's deflate take a twentieth of the time of Pillow's search.
    """
    from isal import isal_zlib

    height, width, channels = pixels.shape
    rows = np.ascontiguousarray(pixels, f">u{pixels.itemsize}").reshape(height, -1).view(np.uint8)
    filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0] = _FILTER_UP
    filtered[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    data = isal_zlib.compress(filtered.data, 2)
    chunks = [
        (
            b"IHDR",
            struct.pack(">IIBB3x", width, height, 8 * pixels.itemsize, _COLOR_TYPES[channels]),
        ),
        *metadata,
        *((b"IDAT", data[i : i + _CHUNK_BYTES]) for i in range(0, len(data), _CHUNK_BYTES)),
    ]
    return b"".join([_SIGNATURE, *(_chunk(*each) for each in chunks), _chunk(b"IEND", b"")])


def _chunk(name: bytes, data: bytes) -> bytes:
    body = name + data
    return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))
