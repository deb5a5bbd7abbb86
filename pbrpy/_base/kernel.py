"""A model or a scene, flattened into what the backends read.

The build gives C the position of each member of these tuples.
"""

import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pbrpy._base import schema

MODEL_NAMES = tuple(schema.MODELS)
OPERATION_NAMES = tuple(schema.OPERATIONS)

# The shaders' floor on alpha, and the roughness that reaches it.
MIN_ALPHA, SMOOTHEST = 1e-4, 0.01

Rows = NDArray[np.float32]

NO_TABLE: Rows = np.zeros((1, 4), np.float32)
NO_TABLE.flags.writeable = False


class Kernel(NamedTuple):
    model: int
    options: bytes
    parameters: tuple[NDArray[np.floating], ...]
    table: Rows
    # Answers the queries of csrc/cpu/tape.h, for a BRDF that C does not have.
    callback: Callable[[NDArray[np.floating]], NDArray[Any]] | None = None

    @property
    def fields(self) -> tuple[schema.Field, ...]:
        return schema.MODELS[MODEL_NAMES[self.model]]


class LinkedShader(NamedTuple):
    """A shader object that defines `pbr_user_brdf`, and its uniforms for each model of a stack."""

    text: str
    uniforms: Callable[[int], dict[str, Any]]


class BoundTexture(NamedTuple):
    settings: bytes
    sampler: Rows
    table: Rows


class MaterialBinding(NamedTuple):
    """Materials that differ only in `parameters`, which is (materials, fields, 4)."""

    kernel: Kernel
    settings: bytes
    parameters: Rows
    textures: tuple[BoundTexture, ...]
    shader: LinkedShader | None


class EnvironmentTables(NamedTuple):
    prefiltered: Rows  # the environment, as one integrator reads it
    panorama: Rows  # and as the other does, with its samples
    samples: Rows
    background: Rows


class MeshTables(NamedTuple):
    vertices: Rows = NO_TABLE
    triangles: Rows = NO_TABLE
    scales: Rows = NO_TABLE
    materials: Rows = NO_TABLE  # for each group of triangles: a binding, and a material in it
    bounds: Rows = NO_TABLE  # for each binding: the low corner of its box, then the high one
    opaque_pass: Rows = NO_TABLE  # the opaque part of a scene, for glass to show


class FlatScene(NamedTuple):
    """A built-in shape has one binding, and an image for each of its materials."""

    settings: bytes
    constants: Rows
    outline: NDArray[np.float32]
    bindings: tuple[MaterialBinding, ...]
    environment: EnvironmentTables
    mesh: MeshTables


class Window(NamedTuple):
    """A rectangle of a picture of a mesh. The corner is in pixels from the picture's centre."""

    clip_matrix: NDArray[np.float64]
    left: float
    top: float
    pixel_size: float


class MeshFrame(NamedTuple):
    """A picture of a mesh. `flags` holds each group's `schema.GROUP_FLAGS`.

    `window_at` takes a rectangle's left, top, width and height. A backend first draws
    `opaque_pass`, if there is one, and puts its mip chain among the scene's tables.
    """

    scene: FlatScene
    flags: bytes
    width: int
    height: int
    window_at: Callable[[int, int, int, int], Window]
    opaque_pass: "MeshFrame | None" = None

    def windows(self, side: int) -> Iterator[tuple[tuple[slice, slice], Window]]:
        """The rows and the columns of each part of the picture, and its window."""
        for top in range(0, self.height, side):
            for left in range(0, self.width, side):
                width, height = min(side, self.width - left), min(side, self.height - top)
                part = slice(top, top + height), slice(left, left + width)
                yield part, self.window_at(left, top, width, height)

    def with_tables(self, **tables: Any) -> "MeshFrame":
        return self._replace(scene=self.scene._replace(mesh=self.scene.mesh._replace(**tables)))


class LightTables(NamedTuple):
    """What shaders/integrators/path/lights.h draws from."""

    environment_grid: Rows = NO_TABLE
    emitter_grid: Rows = NO_TABLE
    emitters: Rows = NO_TABLE  # the triangle in each of that grid's cells


class Bvh(NamedTuple):
    """The tree of csrc/cpu/bvh.h, for C, and its two tables."""

    capsule: object
    nodes: Rows
    leaves: Rows


class TracedScene(NamedTuple):
    """A scene for the path tracer.

    Each row of its mesh's `materials` goes on with the group's `schema.TRACED_FLAGS`, and the pdf
    per area of an emitter's sample there.
    """

    scene: FlatScene
    settings: bytes  # schema.PATH_SETTINGS
    tracing: Rows  # schema.TRACING
    lights: LightTables
    tree: Callable[[int], Bvh]  # with 4, 8 or 16 children to a node


def encode(table: Mapping[str, tuple[str, ...]], values: Mapping[str, object]) -> bytes:
    """The C struct of `table`: a choice's position, or an integer. What is left out is 0."""
    codes = dict.fromkeys(table, 0)
    for name, value in values.items():
        codes[name] = value if isinstance(value, int) else table[name].index(str(value).lower())
    return struct.pack(f"{len(table)}i", *codes.values())


def decode(codes: bytes) -> list[int]:
    return list(memoryview(codes).cast("i"))


def decode_named(table: Mapping[str, tuple[str, ...]], codes: bytes) -> dict[str, int]:
    return dict(zip(table, decode(codes), strict=True))


def pack_rows(
    fields: Sequence[schema.Field], values: Sequence[Any], shape: tuple[int, ...] = ()
) -> Rows:
    """A `(*shape, fields, 4)` array of constants: one row of four floats per field."""
    rows = np.zeros((*shape, len(fields), 4), np.float32)
    for index, (field, value) in enumerate(zip(fields, values, strict=True)):
        rows[..., index, slice(3) if field.width == 3 else 0] = value
    return rows


def pack_record(record: str, **values: object) -> Rows:
    fields = schema.RECORDS[record]
    return pack_rows(fields, [values.get(field.name, 0.0) for field in fields])
