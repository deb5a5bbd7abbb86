"""Cube maps, with their faces in the order of GL and Direct3D: +X, −X, +Y, −Y, +Z, −Z."""

import numpy as np
from numpy.typing import NDArray

# For each face, the directions of its middle, of its columns and of its rows.
_FACES = np.array(
    [
        [(1, 0, 0), (0, 0, -1), (0, -1, 0)],
        [(-1, 0, 0), (0, 0, 1), (0, -1, 0)],
        [(0, 1, 0), (1, 0, 0), (0, 0, 1)],
        [(0, -1, 0), (1, 0, 0), (0, 0, -1)],
        [(0, 0, 1), (1, 0, 0), (0, -1, 0)],
        [(0, 0, -1), (-1, 0, 0), (0, -1, 0)],
    ],
    np.float32,
)


def _looked_up(padded: NDArray[np.float32], direction: NDArray[np.float32]) -> NDArray[np.float32]:
    """Bilinearly, in a panorama with a border of one texel."""
    x, y, z = np.moveaxis(direction, -1, 0)
    row = np.arctan2(np.hypot(x, z), y) / np.pi * (padded.shape[0] - 2) + 0.5
    column = (np.arctan2(x, -z) / (2 * np.pi) + 0.5) * (padded.shape[1] - 2) + 0.5
    (down, j), (across, i) = (np.modf(at) for at in (row, column))
    j, i, down, across = j.astype(int), i.astype(int), down[..., None], across[..., None]
    upper, lower = (padded[k, i] * (1 - across) + padded[k, i + 1] * across for k in (j, j + 1))
    return np.asarray(upper * (1 - down) + lower * down)


def from_panorama(image: NDArray[np.float32], size: int, samples: int = 1) -> NDArray[np.float32]:
    """`(6, size, size, C)`. A texel is the mean of `samples` by `samples` points within it."""
    padded = np.pad(
        np.pad(image, [(0, 0), (1, 1), (0, 0)], "wrap"), [(1, 1), (0, 0), (0, 0)], "edge"
    )
    count = size * samples
    steps = (2 * np.arange(count, dtype=np.float32)[:, None] + 1) / count - 1
    faces = np.empty((6, size, size, image.shape[-1]), np.float32)
    for face, (middle, columns, rows) in zip(faces, _FACES, strict=True):
        for row, down in zip(face, steps.reshape(size, samples, 1, 1), strict=True):
            points = _looked_up(padded, middle + steps * columns + down * rows)
            row[:] = points.reshape(samples, size, samples, -1).mean((0, 2))
    return faces
