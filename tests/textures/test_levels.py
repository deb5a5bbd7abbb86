import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from pbrpy._base.levels import pack_levels
from pbrpy._base.mips import Texels, mipmap


def border_of_nines(padded):
    padded[[0, -1]] = padded[:, [0, -1]] = 9


def test_levels_follow_their_directory():
    large = np.random.default_rng(0).random((70, 80, 3), np.float32)
    table = pack_levels([large, np.array([[[1, 2, 3]]])], border_of_nines)
    second = 3 + 72 * 82
    assert table[:3].tolist() == [[80, 70, 0, 3], *[[1, 1, 1, second - 4096]] * 2]
    expected = np.pad(large, [(1, 1), (1, 1), (0, 0)], constant_values=9)
    np.testing.assert_array_equal(table[3:second, :3], expected.reshape(-1, 3))
    assert table[second:].tolist() == [*[[9] * 4] * 4, [1, 2, 3, 0], *[[9] * 4] * 4]
    assert (table.dtype, table.flags.c_contiguous, table.flags.writeable) == ("f4", True, False)


@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (1, 37), (301, 517)])
@pytest.mark.parametrize("repeats", [(False, True), (True, False)])
def test_gathered_rows_hold_a_texel_and_its_neighbours(instruction_set, rng, shape, repeats):
    plane = rng.random(shape, np.float32)
    levels = mipmap(Texels(plane[..., None], repeats=repeats), gathered=True)
    across, down = ("wrap" if repeat else "edge" for repeat in repeats)
    padded = np.pad(np.pad(plane, [(0, 0), (1, 1)], across), [(1, 1), (0, 0)], down)
    expected = sliding_window_view(np.pad(padded, (0, 1), "edge"), (2, 2)).reshape(-1, 4)
    np.testing.assert_array_equal(levels.table[levels.count + 1 :][: len(expected)], expected)


@pytest.mark.parametrize("skipped", [0, 2])
def test_no_mean_leaves_the_range_of_its_values(instruction_set, rng, skipped):
    for value in rng.random(8, np.float32):
        levels = mipmap(Texels(np.full((187, 375, 4), value)), skipped)
        assert (levels.table[levels.count + 1 :] == value).all()


def test_too_many_texels_are_refused():
    with pytest.raises(ValueError, match="134,217,728"):
        pack_levels([np.broadcast_to(0.0, (2**14, 2**13, 3))], border_of_nines)
