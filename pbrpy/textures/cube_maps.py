"""Cube maps from equirectangular panoramas, in the order and orientation of GL's faces."""

import numpy as np
from numpy.typing import NDArray

MAX_SIDE = 1024

Texels = NDArray[np.float32]


def face_directions(side: int) -> NDArray[np.float32]:
    """Toward each texel of the faces +X, -X, +Y, -Y, +Z and -Z, as (6, side, side, 3)."""
    s, t = np.meshgrid(*[(2 * np.arange(side, dtype=np.float32) + 1) / side - 1] * 2)
    one = np.ones_like(s)
    faces = (one, -t, -s), (-one, -t, s), (s, one, t), (s, -one, -t), (s, -t, one), (-s, -t, -one)
    directions: Texels = np.moveaxis(np.array(faces), 1, -1)
    directions /= np.linalg.norm(directions, axis=-1, keepdims=True)
    return directions


def side_for(rows: int) -> int:
    """The power of two at which a cube map is everywhere as sharp as such a panorama."""
    return min(1 << max(int(rows / 1.5) - 1, 15).bit_length(), MAX_SIDE)


def rotated(panorama: Texels, degrees: float) -> Texels:
    """Anticlockwise about +Y, seen from above."""
    whole, part = divmod(degrees / 360 * panorama.shape[1], 1)
    shifted = np.roll(panorama, -int(whole), 1)
    return shifted + np.float32(part) * (np.roll(shifted, -1, 1) - shifted) if part else shifted


def cube_of(panorama: Texels, side: int) -> Texels:
    """(6, side, side, C). The panorama's top is +Y, and its middle is -Z."""
    # Averaged first, so that a sun does not fall between the texels.
    while len(panorama) > 2 * side and not (len(panorama) | panorama.shape[1]) % 2:
        panorama = panorama.reshape(len(panorama) // 2, 2, -1, 2, panorama.shape[2]).mean((1, 3))
    height, width = panorama.shape[:2]
    cube = np.empty((6, side, side, panorama.shape[2]), np.float32)
    for face, (x, y, z) in zip(cube, np.moveaxis(face_directions(side), -1, 1), strict=True):
        left, across = np.divmod((np.arctan2(x, -z) / (2 * np.pi) + 0.5) * width - 0.5, 1)
        top, down = np.divmod(np.arctan2(np.hypot(x, z), y) / np.pi * height - 0.5, 1)
        face[...] = sum(
            panorama[(top + j).clip(0, height - 1).astype(int), (left + i).astype(int) % width]
            * (abs(1 - i - across) * abs(1 - j - down))[..., None]
            for i in (0, 1)
            for j in (0, 1)
        )
    return cube
