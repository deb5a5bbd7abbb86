"""A split-sum table, good to 1e-3 in every texel."""

import numpy as np

import pbrpy

from ..cases import Call, Peer, SpeedCase, lazy


def prepare_dfg(size: int) -> Call:
    return lambda: pbrpy.bake.dfg(size).values


def same_table(ours: np.ndarray, theirs: np.ndarray) -> None:
    np.testing.assert_allclose(theirs, ours, rtol=0, atol=1e-3)


CASES = [
    SpeedCase(
        "bake dfg 128",
        lambda: 128,
        prepare_dfg,
        [Peer("numba", lazy("bake_with_numba:dfg"), same_table)],
    )
]
