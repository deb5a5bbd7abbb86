"""Which triangle each sample sees: one depth-tested pass, or several that peel layers."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from pbrpy._base import schema
from pbrpy.backends.gl.runtime import drawing
from pbrpy.backends.gl.runtime.program import Run, Triangles

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

_VERTEX_ROWS = len(schema.VERTEX)
_MOST_LAYER_SAMPLES = 1 << 28
_SAMPLES_PER_PAUSE = 1 << 27  # about half a second on llvmpipe
_SAMPLES_PER_SETUP = 64  # what a triangle costs however small it is
_PROBE_STEP = 31  # a prime, so that it does not fall in step with a mesh's pattern

# On llvmpipe, fetching corners from the tables is as fast as attributes, and needs no other copy
# of the mesh. An index buffer would need gl_PrimitiveID, which makes the pass half as long again.
_VERTEX = f"""
uniform samplerBuffer vertices, triangles, blended;
uniform mat4 matrix;
flat out int index;
#ifdef PEEL
flat out float opens;
#endif
void main() {{
    index = gl_VertexID / 3;
    int corner = gl_VertexID - 3 * index;
    vec4 triangle = texelFetch(triangles, index);
    int vertex = int(corner == 0 ? triangle.x : corner == 1 ? triangle.y : triangle.z);
    gl_Position = matrix * vec4(texelFetch(vertices, {_VERTEX_ROWS} * vertex).xyz, 1.0);
#ifdef PEEL
    opens = texelFetch(blended, int(triangle.w)).x;
#endif
}}
"""
_VERSION = "#version 330 core\n"
_NEAREST_VERTEX = _VERSION + _VERTEX
_NEAREST = f"""{_VERSION}
flat in int index;
out int nearest;
void main() {{ nearest = index; }}
"""

# Everitt, "Interactive Order-Independent Transparency" (2001), with the index to break ties.
# Every layer runs this one program, so a triangle has exactly the same depth in each.
_PEEL_VERTEX = _VERSION + "#define PEEL\n" + _VERTEX
_PEEL = f"""{_VERSION}{drawing.stream_source("peeled", 2)}
uniform bool first_layer;
flat in int index;
flat in float opens;
layout(location = 0) out int nearest;
layout(location = 1) out vec4 opening;  // depth and index + 1 if blended, else zeros
void main() {{
    vec2 key = vec2(clamp(gl_FragCoord.z, 0.0, 1.0), index + 1);
    if (!first_layer) {{
        vec2 last = read_peeled().xy;
        if (last.y == 0.0 || key.x < last.x || (key.x == last.x && key.y <= last.y)) discard;
    }}
    gl_FragDepth = key.x;
    nearest = index;
    opening = vec4(opens * key, 0.0, 0.0);
}}
"""


def layers(
    vertices: NDArray[np.float32],
    triangles: NDArray[np.float32],
    flags: bytes,
    matrix: ArrayLike,
    width: int,
    height: int,
) -> tuple[NDArray[np.int32], ...] | None:
    """(height, width) images of triangle indices, front to back, with -1 for no triangle.

    Triangles are ordered by depth and then by index. Only the first layer can be empty. None means
    that the layers would take too much memory.

    Args:
        vertices: the table of a `FlatGeometry`.
        triangles: its other table.
        flags: each group's `schema.GROUP_FLAGS`.
        matrix: from positions to GL's clip space. Row 0, the image's top, is at clip y = -1.
        width: in samples.
        height: in samples.
    """
    bits = np.frombuffer(flags, np.uint8)
    pauses = _pauses(vertices, triangles, np.asarray(matrix, np.float32), width * height)
    runs = _runs(_spans(triangles[:, 3], bits), pauses)
    tables = {"vertices": vertices, "triangles": triangles}
    blended = bits & schema.GROUP_FLAGS["blended"] > 0
    if blended.any():
        tables["blended"] = np.repeat(blended[:, None], 4, axis=1).astype(np.float32)
        tables["blended"].flags.writeable = False
        return _peel(Triangles(_PEEL_VERTEX, len(triangles), runs), tables, matrix, width, height)
    nearest = np.empty((height, width), np.int32)
    drawing.draw(
        _NEAREST,
        [nearest[..., None]],
        triangles=Triangles(_NEAREST_VERTEX, len(triangles), runs),
        uniforms={"matrix": matrix},
        tables=tables,
    )
    return (nearest,)


def _peel(
    triangles: Triangles,
    tables: dict[str, NDArray[np.float32]],
    matrix: ArrayLike,
    width: int,
    height: int,
) -> tuple[NDArray[np.int32], ...] | None:
    found: list[NDArray[np.int32]] = []
    peeled = np.zeros((1, 2), np.float32)
    while len(found) * width * height < _MOST_LAYER_SAMPLES:
        nearest = np.empty((height, width), np.int32)
        opening = np.empty((height, width, 2), np.float32)
        drawing.draw(
            _PEEL,
            [nearest[..., None], opening],
            triangles=triangles,
            uniforms={"matrix": matrix, "first_layer": not found},
            streams={"peeled": peeled},
            tables=tables,
        )
        if not found or nearest.max() >= 0:
            found.append(nearest)
        if opening.max(initial=0) == 0 or len(found) > schema.MAX_LAYERS:
            return tuple(found)
        peeled = opening.reshape(-1, 2)
    return None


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


def _runs(spans: list[tuple[int, int, bool]], pauses: list[int]) -> tuple[Run, ...]:
    runs = []
    passed = 0
    for start, stop, double_sided in spans:
        inside = pauses[bisect_right(pauses, start) : bisect_left(pauses, stop)]
        for first, end in pairwise([start, *inside, stop]):
            earlier, passed = passed, bisect_right(pauses, first)
            runs.append(Run(first, end - first, double_sided, pause=passed > earlier))
    return tuple(runs)


def _pauses(
    vertices: NDArray[np.float32],
    triangles: NDArray[np.float32],
    matrix: NDArray[np.float32],
    samples: int,
) -> list[int]:
    """The triangles before which to let Ctrl-C in, from the screen bounds of a few of them."""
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
    cost = np.cumsum(_PROBE_STEP * (share * samples + _SAMPLES_PER_SETUP), dtype=np.float64)
    steps = np.flatnonzero(np.diff(cost // _SAMPLES_PER_PAUSE)) + 1
    return [_PROBE_STEP * int(step) for step in steps]
