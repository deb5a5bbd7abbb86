"""Joins bindings that differ only in the texels of small textures, so that they share a draw.

Their tables have one layout, so an atlas is just those tables end to end. The third number of a
group's row in `MeshTables.materials` then says which of them its material reads.
"""

import weakref
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pbrpy._base.kernel import MaterialBinding, MeshFrame, Rows

# Fewer draws cost less than reading each pixel's parameters from a table would.
_FEWEST_BINDINGS = 16
_MOST_ROWS = 1 << 22


class _Joined(NamedTuple):
    signature: object
    tables: list[Rows]  # kept alive, because the signature has their ids
    bindings: dict[int, MaterialBinding]  # those that are made of several
    materials: Rows
    bounds: Rows


# By the id of a scene's table of materials and by its flags, for as long as that table lives.
_kept: dict[tuple[int, bytes], _Joined] = {}


def _kind(binding: MaterialBinding) -> Hashable:
    """Equal for bindings that can be joined."""
    kernel = binding.kernel
    if binding.shader or not binding.textures:
        return id(binding.parameters)
    textures = ((t.settings, t.sampler.tobytes(), len(t.table)) for t in binding.textures)
    return kernel.model, kernel.options, id(kernel.table), binding.settings, *textures


def _sets(
    bindings: Sequence[MaterialBinding], kinds: Sequence[Hashable], most_rows: int
) -> Iterator[list[int]]:
    alike: dict[Hashable, list[int]] = {}
    for index, kind in enumerate(kinds):
        alike.setdefault(kind, []).append(index)
    for members in alike.values():
        step = most_rows // max((len(t.table) for t in bindings[members[0]].textures), default=1)
        step = step if min(step, len(members)) >= _FEWEST_BINDINGS else 1
        yield from (members[first : first + step] for first in range(0, len(members), step))


def _table(parts: Sequence[Rows]) -> Rows:
    table = np.concatenate(parts)
    table.flags.writeable = False
    return table


def _binding(members: Sequence[MaterialBinding]) -> MaterialBinding:
    fields = zip(*(member.textures for member in members), strict=True)
    textures = (same[0]._replace(table=_table([t.table for t in same])) for same in fields)
    parameters = _table([member.parameters for member in members])
    return members[0]._replace(parameters=parameters, textures=tuple(textures))


def _join(
    frame: MeshFrame, sets: list[list[int]], signature: object, tables: list[Rows]
) -> _Joined:
    old, mesh = frame.scene.bindings, frame.scene.mesh
    boxes, bounds = mesh.bounds.reshape(-1, 2, 4), []
    moves = np.zeros((len(old), 4), np.float32)
    for index, members in enumerate(sets):
        sizes = [len(old[member].parameters) for member in members]
        moves[members, 0], moves[members, 1] = index, np.cumsum(sizes) - sizes
        moves[members, 2] = range(len(members))
        bounds += [boxes[members, 0].min(0), boxes[members, 1].max(0)]
    materials = moves[mesh.materials[:, 0].astype(np.intp)]
    materials[:, 1] += mesh.materials[:, 1]
    bindings = {
        k: _binding([old[m] for m in members]) for k, members in enumerate(sets) if members[1:]
    }
    return _Joined(signature, tables, bindings, _table([materials]), np.array(bounds))


def with_atlases(frame: MeshFrame, max_texels: int) -> tuple[MeshFrame, list[int]]:
    """The frame, and for each of its bindings the number that were joined in it."""
    bindings, materials = frame.scene.bindings, frame.scene.mesh.materials
    kinds = list(map(_kind, bindings))
    sets = list(_sets(bindings, kinds, min(_MOST_ROWS, max_texels)))
    counts = list(map(len, sets))
    if len(sets) == len(bindings):
        return frame, counts
    tables = [
        t.table for members in sets if members[1:] for m in members for t in bindings[m].textures
    ]
    key, signature = (id(materials), frame.flags), (sets, kinds, list(map(id, tables)))
    joined = _kept.get(key)
    if joined is None:
        weakref.finalize(materials, _kept.pop, key, None)
    if joined is None or joined.signature != signature:
        joined = _kept[key] = _join(frame, sets, signature, tables)
    fewer = (joined.bindings.get(k) or bindings[members[0]] for k, members in enumerate(sets))
    frame = frame._replace(scene=frame.scene._replace(bindings=tuple(fewer)))
    return frame.with_tables(materials=joined.materials, bounds=joined.bounds), counts
