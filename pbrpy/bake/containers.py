"""KTX2 and DDS, the files that hold a whole texture: its faces and its mip levels."""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Each level is RGBA in float16 or float32, of shape (faces, height, width, 4).
Chain = Sequence[NDArray[Any]]

_KTX_IDENTIFIER = b"\xabKTX 20\xbb\r\n\x1a\n"
# By the bytes in a channel.
_VULKAN_FORMATS = {2: 97, 4: 109}
_DXGI_FORMATS = {2: 10, 4: 2}


def _padded(data: bytes, multiple: int) -> bytes:
    return data + bytes(-len(data) % multiple)


def _data_format_descriptor(size: int) -> bytes:
    """Khronos Data Format 1.3: four signed floats, linear, with the primaries of Rec. 709."""
    samples = b"".join(
        struct.pack("<HBB4xff", 8 * size * i, 8 * size - 1, 0xC0 | channel, -1, 1)
        for i, channel in enumerate((0, 1, 2, 15))
    )
    block = struct.pack("<4xHH4B4xB7x", 2, 24 + len(samples), 1, 1, 1, 0, 4 * size) + samples
    return struct.pack("<I", 4 + len(block)) + block


def ktx2(levels: Chain, description: str) -> bytes:
    faces, height, width, _ = levels[0].shape
    size = levels[0].itemsize
    descriptor = _data_format_descriptor(size)
    pairs = (b"KTXwriter\0pbrpy\0", f"description\0{description}\0".encode())
    metadata = b"".join(_padded(struct.pack("<I", len(pair)) + pair, 4) for pair in pairs)
    start = 80 + 24 * len(levels)
    end = start + len(descriptor) + len(metadata)
    gap = bytes(-end % (4 * size))
    # The smallest level is stored first, and listed last.
    offsets = end + len(gap) + np.cumsum([0, *(level.nbytes for level in levels[:0:-1])])[::-1]
    shape = width, height, 0, 0, faces, len(levels)
    places = start, len(descriptor), start + len(descriptor), len(metadata)
    return b"".join(
        [
            _KTX_IDENTIFIER,
            struct.pack("<13I16x", _VULKAN_FORMATS[size], size, *shape, 0, *places),
            *(
                struct.pack("<3Q", at, x.nbytes, x.nbytes)
                for at, x in zip(offsets, levels, strict=True)
            ),
            descriptor + metadata + gap,
            *(level.tobytes() for level in reversed(levels)),
        ]
    )


def dds(levels: Chain) -> bytes:
    """With the header of Direct3D 10. Each face is followed by its own smaller levels."""
    faces, height, width, _ = levels[0].shape
    is_cube, has_mips = faces == 6, len(levels) > 1
    # DDSD_CAPS, HEIGHT, WIDTH, PITCH and PIXELFORMAT, then MIPMAPCOUNT.
    flags = 0x100F | 0x20000 * has_mips
    # DDSCAPS_TEXTURE, COMPLEX and MIPMAP, then DDSCAPS2_CUBEMAP with all its faces.
    capabilities = 0x1000 | 0x8 * (is_cube or has_mips) | 0x400000 * has_mips, 0xFE00 * is_cube
    pitch = levels[0][0, 0].nbytes
    return b"".join(
        [
            struct.pack("<4s7I44x", b"DDS ", 124, flags, height, width, pitch, 0, len(levels)),
            struct.pack("<2I4s20x2I12x", 32, 0x4, b"DX10", *capabilities),
            struct.pack("<5I", _DXGI_FORMATS[levels[0].itemsize], 3, 0x4 * is_cube, 1, 0),
            *(level[face].tobytes() for face in range(faces) for level in levels),
        ]
    )
