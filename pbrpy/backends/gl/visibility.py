"""Which triangle each sample sees: one depth-tested pass, or several that peel layers."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import count, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pbrpy._base import schema
from pbrpy._base.kernel import NO_TABLE, Rows
from pbrpy.backends.gl.render_program import plain_shader
from pbrpy.backends.gl.runtime.program import Run, Triangles
from pbrpy.backends.gl.runtime.queue import Queue
from pbrpy.backends.gl.runtime.storage import Image

_VERTEX_ROWS = len(schema.VERTEX)
# In evaluations of a BRDF: what a sample costs, and what a triangle does however small it is.
_SAMPLE_COST, _TRIANGLE_COST = 1 / 8, 8
_PROBE_STEP = 31  # a prime, so that it does not fall in step with a mesh's pattern


def has_layers(flags: bytes) -> bool:
    return bool((np.frombuffer(flags, np.uint8) & schema.GROUP_FLAGS["blended"]).any())


def layers(
    queue: Queue,
    vertices: Rows,
    triangles: Rows,
    flags: bytes,
    matrix: NDArray[Any],
    width: int,
    height: int,
    materials: Rows | None = None,
    multiple: int = 1,
) -> Iterator[Image]:
    """Images of the codes of shaders/entry/sample_codes.glsl, front to back.

    Triangles are ordered by depth and then by index. Only the first layer can be empty. `flags`
    holds each group's `schema.GROUP_FLAGS`, and `matrix` takes positions to GL's clip space, in
    which the image's top is at y = -1. `materials` starts with each group's binding, if there are
    several. The images are padded with empty samples to a `multiple` on each side.
    """
    peels, bits = has_layers(flags), np.frombuffer(flags, np.uint8)
    vertex, fragment = (
        plain_shader(f"visibility.{stage}", peels=peels, has_bindings=materials is not None)
        for stage in ("vert", "frag")
    )
    inputs: dict[str, Any] = {"pbr_vertices": vertices, "pbr_triangles": triangles}
    inputs["pbr_materials"] = materials
    if peels:
        inputs["pbr_group_flags"] = np.repeat(bits[:, None], 4, axis=1).astype(np.float32)
        inputs["pbr_group_flags"].flags.writeable = False
        inputs["pbr_last_keys"] = NO_TABLE
    spans = _spans(triangles[:, 3], bits)
    work = _cumulative_work(vertices, triangles, matrix.astype(np.float32), width * height)
    size = height + -height % multiple, width + -width % multiple
    for layer in count():
        visible, depth = Image(*size, 1), Image(*size, 1, "depth")
        keys = [Image(*size, 2)] * peels
        any_kept = False
        for runs, share in _batches(spans, work, queue.work_per_draw(fragment, vertex)):
            any_kept |= queue.draw(
                fragment,
                [visible, *keys],
                cost=share / (width * height),
                triangles=Triangles(vertex, len(triangles), runs),
                viewport=(0, 0, width, height),
                uniforms={"pbr_clip_matrix": matrix, "pbr_last_width": size[1] if layer else 0},
                inputs=inputs,
                depth=depth,
                counts=layer > 0,
            )
        if layer > 0 and not any_kept:
            return
        if layer == schema.MAX_LAYERS:
            raise ValueError(schema.TOO_MANY_LAYERS)
        yield visible
        if not peels:
            return
        inputs["pbr_last_keys"] = queue.as_table(keys[0], 2)


def _spans(groups: NDArray[np.float32], flags: NDArray[np.uint8]) -> list[tuple[int, int, bool]]:
    """The (start, stop, double_sided) of each stretch of triangles that are drawn alike."""
    drawn, double_sided = schema.GROUP_FLAGS["drawn"], schema.GROUP_FLAGS["double_sided"]
    firsts = [0, *(np.flatnonzero(np.diff(flags & (drawn | double_sided))) + 1).tolist()]
    bounds = pairwise([*(bisect_left(groups, first) for first in firsts), len(groups)])
    return [
        (start, stop, bool(flags[first] & double_sided))
        for first, (start, stop) in zip(firsts, bounds, strict=True)
        if flags[first] & drawn
    ]


def _batches(
    spans: list[tuple[int, int, bool]], work: NDArray[np.float64], work_per_draw: int
) -> Iterator[tuple[tuple[Run, ...], float]]:
    """The runs of each draw, and its work."""
    cuts = (np.flatnonzero(np.diff(work // work_per_draw)) + 1).tolist()
    stops = [stop for _, stop, _ in spans]
    for first, end in pairwise([0, *cuts, len(work)]):
        low, high = _PROBE_STEP * first, _PROBE_STEP * end
        met = spans[bisect_right(stops, low) : bisect_left(stops, high) + 1]
        parts = ((max(start, low), min(stop, high), both) for start, stop, both in met)
        runs = tuple(Run(start, stop - start, both) for start, stop, both in parts if stop > start)
        yield runs, work[end - 1] - (work[first - 1] if first else 0)


def _cumulative_work(
    vertices: Rows, triangles: Rows, matrix: NDArray[np.float32], samples: int
) -> NDArray[np.float64]:
    """For each `_PROBE_STEP` triangles, from the screen bounds of the first of them."""
    corners = triangles[::_PROBE_STEP, :3].T.astype(np.intp)
    positions = np.moveaxis(vertices.take(_VERTEX_ROWS * corners, axis=0), 2, 0).copy()
    positions[3] = 1
    with np.errstate(all="ignore"):
        clip = np.einsum("ij,jct->ict", matrix, positions)
        screen = np.clip(clip[:2] / clip[3], -1, 1)
        share = np.ptp(screen, axis=1).prod(axis=0) / 4
    # One that passes beside the eye has no bounds.
    ahead = clip[3] > 0
    share = np.where(ahead.all(axis=0) & np.isfinite(share), share, ahead.any(axis=0))
    each = share * (samples * _SAMPLE_COST) + _TRIANGLE_COST
    return np.cumsum(_PROBE_STEP * each, dtype=np.float64)
